"""Download a symbol's whole daily history from Yahoo Finance."""

from __future__ import annotations

from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.io.remote import failures
from pandas_capm.io.remote.cache import fetch_cached
from pandas_capm.io.remote.yahoo_client import VENDOR_NAME, open_ticker
from pandas_capm.kernels.arrays import FloatArray

_TIMEOUT_SECONDS = 30
# Yahoo distinguishes hundredths by letter case alone, which the usual codes do not.
_CODE_BY_YAHOO_CURRENCY = {"GBp": "GBX", "ZAc": "ZAC"}
# Spreadsheets and pandas' CSV parser both reproduce this many exactly. Yahoo's prices have 7.
_SIGNIFICANT_DIGITS = 13
# A yield or the price of a future can be zero or negative.
_SIGNED_INSTRUMENT_TYPES = ("INDEX", "FUTURE")
# Delayed quotes and closing auctions can change a bar for this long after its session.
_MAX_QUOTE_DELAY = pd.Timedelta(minutes=30)
# If the current session is older, the reply is stale, and the clock does not show its time.
_MAX_SESSION_AGE = pd.Timedelta(days=7)
# Arrays are cached in binary form, which loads far faster than JSON's numbers.
_DAY_DTYPE, _PRICE_DTYPE = "<M8[D]", "<f8"


@dataclass(frozen=True, eq=False)
class YahooHistory:
    """The completed daily bars of one symbol, on the dates at its exchange."""

    company: str
    currency: str  # of the prices, where GBX, ZAC and ILA are hundredths; "" if unknown
    instrument_type: str  # such as "EQUITY", "ETF" or "INDEX"
    days: NDArray[np.datetime64]  # in ascending order
    adjusted_closes: FloatArray  # adjusted for splits and dividends; NaN where invalid
    closes: FloatArray  # adjusted for every split up to the time of retrieval
    split_ratios: dict[str, float]  # new shares per old share, by ISO date
    retrieval_time: datetime

    @cached_property
    def dates(self) -> list[str]:
        """`days` as ISO dates."""
        dates: list[str] = np.datetime_as_string(self.days).tolist()
        return dates


def fetch_yahoo_history(symbol: str, *, refresh: bool) -> YahooHistory:
    """Return the history from today's cache, or else download it."""
    payload, retrieval_time = fetch_cached(
        "yahoo-history", symbol, lambda: _download_history(symbol), refresh=refresh
    )
    arrays = {
        "days": np.frombuffer(b64decode(payload["days"]), _DAY_DTYPE),
        "adjusted_closes": np.frombuffer(b64decode(payload["adjusted_closes"]), _PRICE_DTYPE),
        "closes": np.frombuffer(b64decode(payload["closes"]), _PRICE_DTYPE),
    }
    return YahooHistory(**payload | arrays, retrieval_time=retrieval_time)


def _download_history(symbol: str) -> dict[str, Any]:
    with open_ticker(symbol) as ticker:
        bars = ticker.history(period="max", auto_adjust=False, timeout=_TIMEOUT_SECONDS)
        if bars.empty:
            raise failures.build_empty_reply_error(VENDOR_NAME, symbol)
        metadata = ticker.history_metadata
        # The index is midnight at the exchange, so a conversion to UTC could change the date.
        bars = bars.set_axis(bars.index.tz_localize(None).normalize())
        splits = bars["Stock Splits"]
        bars = bars[bars["Adj Close"].notna() & ~bars.index.duplicated(keep="last")]
        if (open_date := _find_open_date(metadata)) is not None:
            bars = bars[bars.index < open_date]

        instrument_type = metadata.get("instrumentType") or ""
        adjusted_closes = _round_prices(bars["Adj Close"])
        if instrument_type not in _SIGNED_INSTRUMENT_TYPES:
            adjusted_closes = _mask_invalid_prices(adjusted_closes)
        if np.isnan(adjusted_closes).all():
            raise failures.build_empty_reply_error(VENDOR_NAME, symbol)
        currency = metadata.get("currency") or ""
        return {
            "company": metadata.get("longName") or metadata.get("shortName") or "",
            "currency": _CODE_BY_YAHOO_CURRENCY.get(currency, currency.upper()),
            "instrument_type": instrument_type,
            "days": _encode_array(bars.index.to_numpy(), _DAY_DTYPE),
            "adjusted_closes": _encode_array(adjusted_closes, _PRICE_DTYPE),
            "closes": _encode_array(bars["Close"].to_numpy(), _PRICE_DTYPE),
            "split_ratios": {f"{day:%Y-%m-%d}": ratio for day, ratio in splits[splits > 0].items()},
        }


def _encode_array(values: NDArray[Any], dtype: str) -> str:
    return b64encode(values.astype(dtype).tobytes()).decode()


def _round_prices(prices: pd.Series[float]) -> FloatArray:
    return np.array([float(f"{price:.{_SIGNIFICANT_DIGITS}g}") for price in prices])


def _mask_invalid_prices(adjusted_closes: FloatArray) -> FloatArray:
    """Replace each zero with NaN, and also every price up to the last negative one.

    A dividend that exceeds the price makes the adjustment factor of all earlier dates invalid.
    """
    precedes_negative = np.logical_or.accumulate(adjusted_closes[::-1] < 0)[::-1]
    return np.where(precedes_negative | (adjusted_closes == 0), np.nan, adjusted_closes)


def _find_open_date(metadata: Mapping[str, Any]) -> pd.Timestamp | None:
    """Return the date of the current session, unless its bar is final.

    The bar of an open market has an ordinary date, but its price is not a close.
    """
    session = metadata["currentTradingPeriod"]["regular"]
    time_since_close = pd.Timestamp.now("UTC") - session["end"]
    if _MAX_QUOTE_DELAY < time_since_close < _MAX_SESSION_AGE:
        return None  # A thinly traded stock may have had its last trade long before the close.
    trade_time = metadata.get("regularMarketTime") or session["start"]
    if time_since_close < pd.Timedelta(0) or session["start"] <= trade_time < session["end"]:
        last_second: pd.Timestamp = session["end"] - pd.Timedelta(seconds=1)
        return last_second.tz_localize(None).normalize()
    return None
