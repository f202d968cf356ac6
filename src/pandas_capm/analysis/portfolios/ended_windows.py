"""Find the last window that had ended when each row of weights was set."""

from __future__ import annotations

import numpy as np

from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.kernels.arrays import IntArray, find_asof_indices
from pandas_capm.timeseries.bars import compute_bar_ends, get_time_zone
from pandas_capm.timeseries.frequency import DAYS_PER_WEEK
from pandas_capm.timeseries.time_index import INTRADAY, TimeIndex
from pandas_capm.timeseries.trading_calendar import (
    FIVE_DAY_WEEKMASK,
    TRADING_DAYS_PER_YEAR,
    count_trading_days,
)
from pandas_capm.timeseries.window_arguments import CalendarStep
from pandas_capm.timeseries.window_bounds import WindowSpec

_SEVEN_DAY_WEEKMASK = "1111111"


def find_ended_windows(result: RollingFitResult, spec: WindowSpec, dates: TimeIndex) -> IntArray:
    """Return the index of the last window that had ended at each date or time, or -1."""
    calendar = result.sample.calendar
    if not dates.frequency == calendar.frequency == INTRADAY:
        return _find_windows_by_day(result, spec, dates.days)
    end_times = calendar.ordinals[result.windows.bounds.result_indices]
    if isinstance(spec.step, CalendarStep):
        bar_length = spec.step.frequency.bar_nanoseconds
        if not bar_length:
            # Only a later day shows that a row was the last of its day.
            return _find_windows_by_day(result, spec, dates.days - 1)
        end_times = compute_bar_ends(end_times, bar_length, get_time_zone(calendar))
    return find_asof_indices(end_times, dates.ordinals)


def _find_windows_by_day(result: RollingFitResult, spec: WindowSpec, days: IntArray) -> IntArray:
    """Return the index of the last window that had ended by the close of each day, or -1.

    A window has ended once its last period and its step have no trading day left. The calendar
    decides that, so that the answer does not depend on whether the sample has later rows.
    """
    sample, end_indices = result.sample, result.windows.bounds.result_indices
    calendar = sample.calendar
    start_days, end_days = calendar.compute_bounds()
    if calendar.is_start_dated:
        # Weights with the label of a row refer to the same close as that row.
        row_indices = find_asof_indices(calendar.days, days)
        days = np.where(calendar.days[row_indices] == days, end_days[row_indices], days)
    else:
        end_days = calendar.days
    start_days, end_days = start_days[end_indices], end_days[end_indices]
    if isinstance(spec.step, CalendarStep) and not spec.step.frequency.bar_nanoseconds:
        end_days = np.maximum(end_days, _compute_step_end_days(calendar, spec.step)[end_indices])

    trades_on_weekends = (sample.asset_days_per_year or 0) > TRADING_DAYS_PER_YEAR[5]
    weekmask = _SEVEN_DAY_WEEKMASK if trades_on_weekends else FIVE_DAY_WEEKMASK
    window_indices = find_asof_indices(start_days, days)
    is_open = count_trading_days(days + 1, end_days[window_indices], weekmask) > 0
    return np.maximum(window_indices - is_open, -1)


def _compute_step_end_days(calendar: TimeIndex, step: CalendarStep) -> IntArray:
    """Return the last day of each row's step, or the row's own day if no later row fits in it."""
    days, frequency = calendar.days, calendar.frequency
    ordinals = step.frequency.compute_ordinals(days)
    remaining_period_counts = (ordinals[0] - ordinals - 1) % step.period_count
    step_end_days = step.frequency.compute_end_days(ordinals + remaining_period_counts)
    if frequency.periods_per_year is None:
        return step_end_days
    if frequency.month_count:
        next_row_days = frequency.compute_end_days(calendar.ordinals + 1)
    else:
        next_row_days = days + DAYS_PER_WEEK
    return np.where(next_row_days > step_end_days, days, step_end_days)
