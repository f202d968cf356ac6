"""As-of lookup in a dated series of interest rates or exchange rates."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.classification.vendor_aliases import (
    MONTHLY_RATE_CODE_PATTERN,
    is_quoted_rate_code,
    normalize_heading,
)
from pandas_capm.kernels.arrays import FloatArray, IntArray, find_asof_indices
from pandas_capm.numeric import convert_series
from pandas_capm.timeseries.frequency import format_day, to_datetime_index
from pandas_capm.timeseries.time_index import build_quote_index

# A month's last trading day is at most this long before its end.
_MAX_MONTH_END_CLOSURE_DAYS = 3


class Quote(NamedTuple):
    """One value of a dated series."""

    day: int
    value: float


def find_latest_quote(quotes: pd.Series[Any], day: int, description: str) -> Quote | None:
    """Return the latest quote that is known on `day`. `description` names the series in errors."""
    later_dates = pd.DatetimeIndex([])
    if isinstance(quotes.index, pd.DatetimeIndex):  # Later quotes need not be valid.
        is_later = quotes.index.tz_localize(None) >= pd.Timestamp(format_day(day + 1))
        later_dates, quotes = quotes.index[is_later], quotes[~is_later]
    quote_days, values = _parse_quotes(quotes, description)
    known_days = quote_days
    if _is_monthly_vendor_series(str(quotes.name), quote_days, later_dates):
        month_ends = to_datetime_index(quote_days) + pd.offsets.MonthEnd()
        quote_days = month_ends.to_numpy().astype("M8[D]").astype(np.int64)
        known_days = quote_days - _MAX_MONTH_END_CLOSURE_DAYS
    (index,) = find_asof_indices(known_days, np.array([day]))
    return Quote(min(int(quote_days[index]), day), float(values[index])) if index >= 0 else None


def _is_monthly_vendor_series(
    name: str, quote_days: IntArray, later_dates: pd.DatetimeIndex
) -> bool:
    """Return whether each quote is a month's average or close, but dated on its first day."""
    code = normalize_heading(name)
    if not (is_quoted_rate_code(code) and to_datetime_index(quote_days).is_month_start.all()):
        return False
    if len(quote_days) > 1 or MONTHLY_RATE_CODE_PATTERN.fullmatch(code):
        return True
    # A daily series can also start on the first day of a month.
    return len(later_dates) > 0 and bool(later_dates.is_month_start.all())


def lookup_exchange_rates(
    quotes: pd.Series[Any], days: IntArray, description: str, max_age_days: int
) -> FloatArray:
    """Return the latest quote on or before each of `days`, or NaN if it is too old."""
    quote_days, values = _parse_quotes(quotes, description)
    if not len(values):
        return np.full(len(days), np.nan)
    if values.min() <= 0:
        raise CapmError(
            f"{description} is {values.min():g} on {format_day(quote_days[values.argmin()])}, "
            "but must be positive.",
            "Correct the value, or remove it.",
        )
    indices = find_asof_indices(quote_days, days)
    is_current = (indices >= 0) & (days - quote_days[indices] <= max_age_days)
    return np.where(is_current, values[indices], np.nan)


def _parse_quotes(quotes: pd.Series[Any], description: str) -> tuple[IntArray, FloatArray]:
    """Return the days and the values of the quotes that are not missing, in ascending order."""
    quotes = quotes.dropna()
    if quotes.empty:
        return np.empty(0, np.int64), np.empty(0)
    dates = build_quote_index(quotes.index, description)
    values = convert_series(quotes, description)
    if not dates.is_dated:
        raise CapmError(f"{description} has no dates.", "Give it a date index.")
    if dates.source_rows is not None:
        values = values[dates.source_rows]
    return dates.days, values
