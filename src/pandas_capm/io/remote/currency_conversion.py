"""Find Yahoo's exchange rates on a valuation date."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.remote.failures import SymbolError
from pandas_capm.io.remote.point_in_time import Close, MissingFigureError, find_close
from pandas_capm.io.remote.yahoo_history import fetch_yahoo_history


class ExchangeRate(NamedTuple):
    """A factor that converts an amount, and the quote from which it comes."""

    factor: float
    description: str  # "" if no conversion is needed


class ExchangeRateSource:
    """The rates of one valuation date. Each currency pair is requested at most once."""

    def __init__(self, valuation_date: date, options: DownloadOptions) -> None:
        self._valuation_date = valuation_date
        self._options = options
        self._close_by_symbol: dict[str, Close | None] = {}

    def fetch_rate(self, source_currency: str, target_currency: str) -> ExchangeRate:
        """Return the rate from the direct quote, or else from the inverse quote."""
        if source_currency == target_currency:
            return ExchangeRate(1.0, "")
        exponent_by_symbol = {
            f"{source_currency}{target_currency}=X": 1,
            f"{target_currency}{source_currency}=X": -1,
        }
        for symbol, exponent in exponent_by_symbol.items():
            if symbol not in self._close_by_symbol:
                self._close_by_symbol[symbol] = self._fetch_close(symbol)
            if close := self._close_by_symbol[symbol]:
                quote = f"{symbol} {close.price:.7g} of {close.price_date}"
                return ExchangeRate(
                    close.price**exponent, f"converted from {source_currency} at {quote}"
                )
        raise MissingFigureError(
            f"the balance sheet is in {source_currency}, and Yahoo has no exchange rate to "
            f"{target_currency} on or shortly before {self._valuation_date}"
        )

    def _fetch_close(self, symbol: str) -> Close | None:
        if self._options.on_status is not None:
            self._options.on_status(f"Downloading {symbol}")
        try:
            history = fetch_yahoo_history(symbol, refresh=self._options.refresh)
        except SymbolError:
            return None
        return find_close(history, self._valuation_date)
