"""Find the rows of windows whose length is a duration instead of a number of rows.

The starts of a window are its first row, and the last row at which an asset's data can start and
still fill it. The latter is negative if the window starts before the calendar.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import BoolArray, IntArray, find_asof_indices
from pandas_capm.timeseries.frequency import to_datetime_index
from pandas_capm.timeseries.intervals import NANOSECONDS_PER_DAY, NANOSECONDS_PER_HOUR
from pandas_capm.timeseries.time_index import INTRADAY, MONTHLY, TimeIndex
from pandas_capm.timeseries.window_arguments import CalendarStep, Duration


def find_window_starts_by_date(
    length: Duration, step: int | CalendarStep | None, calendar: TimeIndex, last_indices: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the starts of windows of days or months, on intraday, daily or irregular rows."""
    # A window covers the days after its cutoff day, up to and including its last day.
    last_days = calendar.days[last_indices]
    if length.months > 0 and isinstance(step, CalendarStep) and step.frequency.month_count > 0:
        # Cover complete calendar months, even if the last trading day is not the month's last day.
        cutoff_months = MONTHLY.compute_ordinals(last_days) - length.months
        cutoff_days = MONTHLY.compute_end_days(cutoff_months)
    else:
        shifted_dates = to_datetime_index(last_days) - pd.DateOffset(months=length.months)
        cutoff_days = shifted_dates.to_numpy().astype("datetime64[D]").view(np.int64) - length.days

    if calendar.frequency == INTRADAY:
        window_nanoseconds = (last_days - cutoff_days) * NANOSECONDS_PER_DAY
        cutoff_times = calendar.ordinals[last_indices] - window_nanoseconds
        first_indices = find_asof_indices(calendar.ordinals, cutoff_times) + 1
    else:
        first_indices = find_asof_indices(calendar.days, cutoff_days) + 1

    # A window can start on a weekend or holiday, so data may start on its second business day.
    start_dates = (cutoff_days + 1).view("datetime64[D]")
    second_business_days = np.busday_offset(start_dates, 1, roll="forward").view(np.int64)
    latest_start_indices = find_asof_indices(calendar.days, second_business_days)

    # Subtracting months maps several days to one month end, which can reorder intraday cutoffs.
    return np.maximum.accumulate(first_indices), np.maximum.accumulate(latest_start_indices)


def find_window_starts_by_time(
    nanoseconds: int, calendar: TimeIndex, last_indices: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the starts of windows of clock time, on intraday rows."""
    instants = calendar.ordinals
    cutoff_times = instants[last_indices] - nanoseconds
    first_indices = find_asof_indices(instants, cutoff_times) + 1
    first_interval = np.diff(instants[:2]).sum()
    starts_before_calendar = cutoff_times < instants[0] - first_interval
    return first_indices, np.where(starts_before_calendar, -1, first_indices)


def mark_short_windows(
    length: Duration, calendar: TimeIndex, first_indices: IntArray, last_indices: IntArray
) -> BoolArray:
    """Mark the windows of clock time that contain only the first rows of a session.

    Their rows span less than half of `length`. An hour is always enough, because a window can be
    more than twice as long as a session.
    """
    spans = calendar.ordinals[last_indices] - calendar.ordinals[first_indices]
    return np.asarray(spans < min(length.nanoseconds // 2, NANOSECONDS_PER_HOUR))
