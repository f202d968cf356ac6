"""Decide whether the labels of a pandas index are dates, and convert them if so."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.numeric import NUMERIC_DTYPE_KINDS
from pandas_capm.timeseries.parsing import parse_date, parse_dates

# The values of `Index.inferred_type` that denote dates.
_DATE_INFERRED_TYPES = ("datetime64", "period", "date")
# The first letters of the `freqstr` of periods that last a day or longer.
_DAILY_OR_LONGER_CODES = "BDWMQY"
# A smaller numeric label is a row number, unless the index is named "year".
_MIN_NUMERIC_DATE = 10_000


def parse_index_dates(index: pd.Index[Any], data_name: str) -> pd.DatetimeIndex | None:
    """Return the labels as dates, or None if they are not dates, as with row numbers.

    `data_name` names the data in error messages.
    """
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return None
    if isinstance(index, pd.MultiIndex):
        _check_no_date_level(index, data_name)
        return None
    if isinstance(index, pd.PeriodIndex):
        if index.freqstr[0] in _DAILY_OR_LONGER_CODES:
            return index.to_timestamp(how="end").normalize()
        return index.to_timestamp()
    if index.dtype.kind == "M":
        return pd.DatetimeIndex(index)
    return _parse_text_or_numeric_labels(index, data_name)


def compute_calendar_days(ticks: IntArray, ticks_per_day: int) -> IntArray:
    """Return the day number of each local timestamp.

    London's midnights, converted to UTC, are at 00:00 in winter and at 23:00 of the day before in
    summer. If those are the only two times, the latter belong to the next day.
    """
    days = ticks // ticks_per_day
    times = ticks - days * ticks_per_day
    timed_count = np.count_nonzero(times)
    if timed_count in (0, len(times)):
        return days
    is_summer_midnight = times == ticks_per_day // 24 * 23
    if np.count_nonzero(is_summer_midnight) < timed_count:
        return days
    shifted_days: IntArray = days + is_summer_midnight
    return shifted_days if len(np.unique(shifted_days)) == len(np.unique(ticks)) else days


def find_date_levels(index: pd.MultiIndex) -> list[int]:
    """Return the numbers of the levels that contain dates."""
    levels = enumerate(index.levels)
    return [number for number, level in levels if level.inferred_type in _DATE_INFERRED_TYPES]


def _check_no_date_level(index: pd.MultiIndex, data_name: str) -> None:
    if find_date_levels(index):
        raise CapmError(
            f"the index of {data_name} is a MultiIndex with the levels {list(index.names)}, of "
            "which more than one varies.",
            "For a long table, use .capm.panel(asset=, date=, returns=) on a DataFrame; it takes "
            "the names of columns or index levels. Otherwise keep only the dates as the index.",
        )


def _parse_text_or_numeric_labels(index: pd.Index[Any], data_name: str) -> pd.DatetimeIndex | None:
    """Parse the labels if the first one is a date."""
    if parse_date(index[0]) is None:
        return None
    is_numeric = index.dtype.kind in NUMERIC_DTYPE_KINDS
    if is_numeric and index[0] < _MIN_NUMERIC_DATE and str(index.name).lower() != "year":
        return None

    try:
        dates = parse_dates(index)
    except CapmError as error:
        raise CapmError(
            f"in {data_name}, {error.problem}",
            "Convert the dates with pd.to_datetime and its dayfirst argument.",
        ) from None
    if not dates.hasnans:
        return dates.rename(index.name)
    if is_numeric:
        return None  # These are identifiers, of which the first resembles a date.
    first_invalid_label = index[dates.isna()][0]
    raise CapmError(
        f"the dates of {data_name} include {first_invalid_label!r}, which is not a valid date.",
        "Remove or correct that row.",
    )
