"""Describe the windows of a rolling fit, and compute the rows that each one covers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from pandas_capm.argument_checks import parse_integer, parse_positive_number
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import (
    FloatArray,
    IntArray,
    find_group_ends,
)
from pandas_capm.timeseries.bars import compute_bar_ends, get_time_zone
from pandas_capm.timeseries.duration_windows import (
    find_window_starts_by_date,
    find_window_starts_by_time,
    mark_short_windows,
)
from pandas_capm.timeseries.frequency import DAYS_PER_WEEK, Frequency
from pandas_capm.timeseries.intervals import NANOSECONDS_PER_DAY, IntervalLike
from pandas_capm.timeseries.time_index import INTRADAY, TimeIndex
from pandas_capm.timeseries.window_arguments import (
    MEAN_DAYS_PER_MONTH,
    CalendarStep,
    Duration,
    check_calendar,
    parse_calendar_step,
    parse_duration,
)

MIN_WINDOW_PERIODS = 2


@dataclass(frozen=True)
class WindowSpec:
    """The parsed arguments of a rolling, expanding or exponentially weighted fit.

    Attributes
    ----------
    length : int or Duration, optional
        The rows or the time in a rolling window. If None, every window starts at row 0.
    min_periods : int, optional
        The minimum number of observations in a window.
    step : int or CalendarStep, optional
        A window ends at every `step` rows, or at the last row of each period.
    halflife : float or Duration, optional
        The rows or the time over which an observation's weight halves.
    requires_recent_return : bool
        Whether a window has no result if the asset's last return is long before its end.
    """

    length: int | Duration | None = None
    min_periods: int | None = None
    step: int | CalendarStep | None = None
    halflife: float | Duration | None = None
    requires_recent_return: bool = False

    @classmethod
    def from_arguments(
        cls, window: Any = None, min_periods: Any = None, step: Any = None, halflife: Any = None
    ) -> WindowSpec:
        """Validate and parse the arguments of `rolling`, `expanding` or `ewm`."""
        if isinstance(window, IntervalLike):
            window = parse_duration("window", window)
        elif window is not None:
            window = parse_integer("window", window, MIN_WINDOW_PERIODS)

        if min_periods is not None:
            min_periods = parse_integer("min_periods", min_periods, 0)
            if isinstance(window, int) and min_periods > window:
                raise CapmError(
                    f"exceeds the window length of {window}.",
                    f"Use at most {window}, or a longer window.",
                    subject=("min_periods", min_periods),
                )

        if isinstance(step, IntervalLike):
            step = parse_calendar_step(step)
        elif step is not None:
            step = parse_integer("step", step, 1)

        if isinstance(halflife, IntervalLike):
            halflife = parse_duration("halflife", halflife)
        elif halflife is not None:
            halflife = parse_positive_number("halflife", halflife)

        return cls(window, min_periods, step, halflife, requires_recent_return=True)


@dataclass(frozen=True)
class WindowBounds:
    """The windows of a fit, as row indices into its calendar.

    Attributes
    ----------
    first_indices, last_indices : IntArray
        The first and last row of each window, inclusive.
    result_indices : IntArray
        The row at which each window's estimate is reported.
    min_obs : FloatArray
        The minimum number of observations in each window.
    required_start_indices : IntArray or None
        For each window, the row at or before which an asset's data must start. It is negative if
        the window starts before the calendar. None if `min_obs` is the only requirement.
    ages : FloatArray or None
        For each calendar row, the half-lives elapsed since row 0. None for equal weights.
    requires_recent_return : bool
        As in `WindowSpec`.
    move_ends : callable or None
        With a step: returns the same kind of windows, ending at the given rows instead.
    step_ends : IntArray or None
        For a panel with a step: the last row of each step. A window then ends at every row, but
        each asset uses only that of its own last row in each step.
    """

    first_indices: IntArray
    last_indices: IntArray
    result_indices: IntArray
    min_obs: FloatArray
    required_start_indices: IntArray | None
    ages: FloatArray | None = None
    requires_recent_return: bool = False
    move_ends: Callable[[IntArray], WindowBounds] | None = None
    step_ends: IntArray | None = None

    def trim_windows(self, skip_first: int, skip_last: int, max_length: int | None) -> WindowBounds:
        """Drop `skip_first` rows from the start of each window and `skip_last` from its end.

        `min_obs` decreases by the rows dropped. If `max_length` is not None, each window is also
        limited to the last `max_length` of its original rows, and `min_obs` becomes 0.
        """
        first_indices = self.first_indices + skip_first
        last_indices = self.last_indices - skip_last
        if max_length is None:
            min_obs = self.min_obs - skip_first - skip_last
        else:
            first_indices = np.maximum(first_indices, self.last_indices - max_length + 1)
            min_obs = np.zeros_like(self.min_obs)
        # An empty window starts one row after its end.
        first_indices = np.minimum(first_indices, last_indices + 1)
        return replace(
            self, first_indices=first_indices, last_indices=last_indices, min_obs=min_obs
        )

    def shift_to_next_period(self, dates: int) -> WindowBounds:
        """Report each window at the next window's row, so that no estimate uses later data.

        `dates` is the number of rows in the calendar. The last result is at its final row. The
        first result has no earlier window, so its `min_obs` is more than any window can contain.
        """
        final_row = dates - 1
        result_indices = np.append(self.result_indices[self.result_indices < final_row], final_row)
        previous_windows = np.maximum(np.arange(len(result_indices)) - 1, 0)
        unreachable_min_obs = dates + 1.0

        required_start_indices = None
        if self.required_start_indices is not None:
            required_start_indices = self.required_start_indices[previous_windows]
        return WindowBounds(
            first_indices=self.first_indices[previous_windows],
            last_indices=self.last_indices[previous_windows],
            result_indices=result_indices,
            min_obs=np.append(unreachable_min_obs, self.min_obs[previous_windows[1:]]),
            required_start_indices=required_start_indices,
            ages=self.ages,
            requires_recent_return=self.requires_recent_return,
        )


def compute_window_bounds(
    spec: WindowSpec, calendar: TimeIndex, min_count: int, min_share: float = 0.5
) -> WindowBounds:
    """Compute the windows that `spec` describes on the rows of `calendar`.

    Every window requires at least `min_count` observations. Unless `spec.min_periods` is set, a
    rolling window also requires that the asset's data start by its first row, and that the
    fraction `min_share` of its rows have observations.
    """
    build_bounds = partial(_build_bounds, spec, calendar, min_count, min_share)
    bounds = build_bounds(_find_window_ends(spec.step, calendar))
    return bounds if spec.step in (None, 1) else replace(bounds, move_ends=build_bounds)


def _build_bounds(
    spec: WindowSpec, calendar: TimeIndex, min_count: int, min_share: float, last_indices: IntArray
) -> WindowBounds:
    min_obs = np.full(len(last_indices), float(max(min_count, spec.min_periods or 0)))
    required_start_indices = None
    ages = None

    if spec.length is None:
        first_indices = np.zeros_like(last_indices)
        if spec.halflife is not None:
            ages = _compute_ages(spec.halflife, calendar)
    else:
        first_indices, latest_start_indices = _find_window_starts(
            spec.length, spec.step, calendar, last_indices
        )
        if spec.min_periods is None:
            row_counts = last_indices - first_indices + 1
            min_obs = np.maximum(min_obs, np.ceil(min_share * row_counts))
            required_start_indices = latest_start_indices
            if isinstance(spec.length, Duration) and spec.length.nanoseconds:
                is_short = mark_short_windows(spec.length, calendar, first_indices, last_indices)
                min_obs[is_short] = len(calendar) + 1
        first_indices = np.maximum(first_indices, 0)

    return WindowBounds(
        first_indices=first_indices,
        last_indices=last_indices,
        result_indices=last_indices,
        min_obs=min_obs,
        required_start_indices=required_start_indices,
        ages=ages,
        requires_recent_return=spec.requires_recent_return,
    )


def _find_window_ends(step: int | CalendarStep | None, calendar: TimeIndex) -> IntArray:
    """Return the last row of each window."""
    if not isinstance(step, CalendarStep):
        return np.arange(0, len(calendar), step or 1)
    bar_length = step.frequency.bar_nanoseconds
    check_calendar(calendar, "step", step.argument, is_intraday=bar_length > 0)
    if bar_length:
        bar_ends = compute_bar_ends(calendar.ordinals, bar_length, get_time_zone(calendar))
        return find_group_ends(bar_ends)
    ordinals = step.frequency.compute_ordinals(calendar.days)
    return find_group_ends((ordinals - ordinals[0]) // step.period_count)


def _find_window_starts(
    length: int | Duration,
    step: int | CalendarStep | None,
    calendar: TimeIndex,
    last_indices: IntArray,
) -> tuple[IntArray, IntArray]:
    """Return each window's first row, and the last row at which data can start and still fill it.

    Either can be negative where a window starts before the calendar.
    """
    if isinstance(length, Duration):
        check_calendar(calendar, "window", length.argument, is_intraday=length.nanoseconds > 0)
        if length.nanoseconds:
            return find_window_starts_by_time(length.nanoseconds, calendar, last_indices)
        if calendar.frequency.periods_per_year is None:
            return find_window_starts_by_date(length, step, calendar, last_indices)
        row_count = _count_window_periods(length, calendar.frequency)
    else:
        row_count = length
    first_indices = last_indices - row_count + 1
    return first_indices, first_indices


def _count_window_periods(length: Duration, frequency: Frequency) -> int:
    """Round a duration to a number of weekly or longer periods."""
    if frequency.code == "W":
        days_per_period = float(DAYS_PER_WEEK)
    else:
        days_per_period = frequency.month_count * MEAN_DAYS_PER_MONTH
    period_count = round(length.approximate_days / days_per_period)
    if period_count < MIN_WINDOW_PERIODS:
        raise CapmError(
            f"spans fewer than {MIN_WINDOW_PERIODS} {frequency.description} periods.",
            "Use a longer window, or data of a higher frequency.",
            subject=("window", length.argument),
        )
    return period_count


def _compute_ages(halflife: float | Duration, calendar: TimeIndex) -> FloatArray:
    """Return the number of half-lives from the first row to each row."""
    if not isinstance(halflife, Duration):
        return np.arange(len(calendar)) / halflife
    check_calendar(calendar, "halflife", halflife.argument, is_intraday=halflife.nanoseconds > 0)
    days: FloatArray | IntArray = calendar.days
    if calendar.frequency == INTRADAY:
        days = (calendar.ordinals - calendar.ordinals[0]) / NANOSECONDS_PER_DAY
    return np.asarray((days - days[0]) / halflife.approximate_days, dtype=float)
