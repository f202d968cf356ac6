"""Infer the frequency of a series from the intervals between its timestamps."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels.arrays import IntArray

# The typical interval between rows, in days, for each frequency code.
INTERVAL_DAYS = {
    "D": range(1, 5),
    "W": range(6, 9),
    "M": range(27, 35),
    "Q": range(87, 96),
    "Y": range(360, 371),
}
_MAX_INTRADAY_INTERVAL_DAYS = 0.5
# With more rows per day than this, most intervals must be intraday.
_DENSE_ROWS_PER_DAY = 10
_MIN_MONTHLY_INTERVAL_COUNT = 2


def infer_frequency_code(ticks: IntArray, ticks_per_day: int, *, is_unique: bool) -> str:
    """Return "intraday", "D", "W", "M", "Q", "Y" or "irregular".

    `ticks` are sorted integer timestamps. `is_unique` is true if they are known to contain no
    duplicates, which allows dense data to be classified without sorting its intervals.
    """
    if is_unique:
        day_count = (int(ticks[-1]) - int(ticks[0]) + ticks_per_day) / ticks_per_day
        if len(ticks) > _DENSE_ROWS_PER_DAY * day_count:
            return "intraday"

    intervals = ticks[1:] - ticks[:-1]
    intervals.sort()
    if len(intervals) > 0 and intervals[0] == 0:
        intervals = intervals[intervals > 0]
    if len(intervals) == 0:
        return "D"

    # Missing rows lengthen intervals, so the lower tercile is more robust than the median.
    typical_days = int(intervals[len(intervals) // 3]) / ticks_per_day
    if typical_days < _MAX_INTRADAY_INTERVAL_DAYS:
        return "intraday"
    if typical_days > INTERVAL_DAYS["M"].stop and _has_adjacent_months(intervals, ticks_per_day):
        return "M"  # A subset of months, such as those in which the market fell.

    rounded_days = max(1, round(typical_days))
    for code, interval_days in INTERVAL_DAYS.items():
        if rounded_days in interval_days:
            return code
    return "irregular"


def _has_adjacent_months(intervals: IntArray, ticks_per_day: int) -> bool:
    min_ticks = INTERVAL_DAYS["M"].start * ticks_per_day
    stop_ticks = INTERVAL_DAYS["M"].stop * ticks_per_day
    monthly_count = np.count_nonzero((intervals >= min_ticks) & (intervals < stop_ticks))
    return bool(monthly_count >= _MIN_MONTHLY_INTERVAL_COUNT)
