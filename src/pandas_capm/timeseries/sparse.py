"""Detect a weekly or monthly series that was joined to a table of daily rows."""

from __future__ import annotations

from typing import Any

from pandas_capm.kernels.arrays import IntArray
from pandas_capm.timeseries.time_index import TimeIndex, build_time_index

# A weekly series has one value per five daily rows, or per fewer where there are holidays.
MIN_ROWS_PER_SPARSE_VALUE = 3.5
MIN_SPARSE_VALUE_COUNT = 8


def is_sparse(value_count: Any, row_count: Any) -> Any:
    """Return whether `value_count` values are few enough for `row_count` rows to be sparse.

    The arguments are numbers or arrays. Callers use this to skip series without reading them.
    """
    has_enough_values = value_count >= MIN_SPARSE_VALUE_COUNT
    return has_enough_values & (value_count * MIN_ROWS_PER_SPARSE_VALUE < row_count)


def detect_sparse_frequency(
    dates: TimeIndex, value_indices: IntArray, value_count: float | None = None
) -> TimeIndex | None:
    """Return a series' own weekly or longer periods, or None if it is not sparse and periodic.

    `value_indices` are the ascending indices in `dates` at which the series has a value. Two
    values may fall in the same period of the result. `value_count` is the number of values if a
    date can have several, as in a column of a long table.
    """
    if (value_count or len(value_indices)) < MIN_SPARSE_VALUE_COUNT:
        return None
    if len(value_indices) * MIN_ROWS_PER_SPARSE_VALUE >= value_indices[-1] - value_indices[0]:
        return None
    periods = build_time_index(dates.timestamps[value_indices], "the series", allow_duplicates=True)
    return periods if periods.frequency.periods_per_year else None
