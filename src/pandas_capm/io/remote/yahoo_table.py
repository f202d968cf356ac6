"""Join the histories of several symbols, in the layout in which yfinance saves a download."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.io.formats.text_lines import split_line
from pandas_capm.io.formats.text_parser import build_text_sheet
from pandas_capm.io.provenance import format_provenance_lines
from pandas_capm.io.remote.yahoo_client import VENDOR_NAME
from pandas_capm.io.remote.yahoo_history import YahooHistory


class YahooTable:
    """Adjusted closes with a row for each date of any symbol, below lines that state the source."""

    name = "yahoo"

    def __init__(self, history_by_symbol: Mapping[str, YahooHistory]) -> None:
        histories = history_by_symbol.values()
        retrieval_time = min(history.retrieval_time for history in histories)
        currencies = {symbol: history.currency for symbol, history in history_by_symbol.items()}
        self._header_lines = [
            *format_provenance_lines(VENDOR_NAME, retrieval_time, currencies),
            "",
            ",".join(["Price", *["Adj Close"] * len(histories)]),
            ",".join(["Ticker", *history_by_symbol]),
            "Date" + "," * len(histories),
        ]

        # A row for every calendar day avoids sorting the dates of all the symbols.
        first_day = min(history.days[0] for history in histories)
        days = np.arange(first_day, max(history.days[-1] for history in histories) + 1)
        prices = np.full((len(histories), len(days)), np.nan)
        for symbol_prices, history in zip(prices, histories, strict=True):
            symbol_prices[(history.days - first_day).astype(np.intp)] = history.adjusted_closes
        has_price = ~np.isnan(prices).all(axis=0)
        self._dates: list[str] = np.datetime_as_string(days[has_price]).tolist()
        self._prices = prices.compress(has_price, axis=1)

    def format_text(self) -> str:
        """Return the table as CSV text."""
        data_lines = (
            ",".join([date, *map(repr, prices.tolist())]).replace("nan", "")
            for date, prices in zip(self._dates, self._prices.T, strict=True)
        )
        return "\n".join([*self._header_lines, *data_lines, ""])

    def load_sheet(self) -> Sheet:
        """Return the sheet that parsing `format_text` would give, without that slow conversion."""
        line_numbers = np.arange(len(self._dates)) + len(self._header_lines) + 1
        sheet = build_text_sheet(line_numbers, [np.array(self._dates, object), *self._prices])
        header_rows = (split_line(line.encode(), ",") for line in self._header_lines)
        return replace(sheet, leading_rows=dict(enumerate(header_rows, 1)), decimal=".")
