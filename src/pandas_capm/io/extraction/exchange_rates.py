"""Extract exchange rates, and name each after its currency pair."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.extraction.merge import merge_frames
from pandas_capm.io.extraction.prices import extract_prices
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.series import describe_column
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import SkippedItem, format_list
from pandas_capm.kernels.arrays import FloatArray

_FRED_CURRENCIES = {
    "AL": "AUD",
    "BZ": "BRL",
    "CA": "CAD",
    "CH": "CNY",
    "DN": "DKK",
    "EU": "EUR",
    "HK": "HKD",
    "IN": "INR",
    "JP": "JPY",
    "KO": "KRW",
    "MA": "MYR",
    "MX": "MXN",
    "NO": "NOK",
    "NZ": "NZD",
    "SD": "SEK",
    "SF": "ZAR",
    "SI": "SGD",
    "SL": "LKR",
    "SZ": "CHF",
    "TA": "TWD",
    "TH": "THB",
    "UK": "GBP",
    "US": "USD",
}
_PAIR_PATTERN = re.compile(r"([A-Z]{3}) ?[-/_.:\u2013]? ?([A-Z]{3})(?:[=_]X| CURNCY)?(?: \(\d\))?")
_YAHOO_DOLLAR_RATE_PATTERN = re.compile(r"([A-Z]{3})[=_]X")
_ECB_SERIES_PATTERN = re.compile(r"EXR\.D\.([A-Z]{3})\.([A-Z]{3})\.")
# Units per euro of the currencies that are pegged to it. No other base gives these values.
_EURO_PEGS = {"DKK": 7.45, "BGN": 1.9558}
_PEG_TOLERANCE = 0.01
_MIN_PEGGED_FRACTION = 0.9
# One euro has always bought several units of each of these currencies.
_LOW_VALUE_CURRENCIES = frozenset(
    {"CNY", "CZK", "HKD", "HUF", "IDR", "INR", "ISK", "JPY", "KRW", "MXN", "NOK", "PLN", "SEK"}
)


def extract_exchange_rates(selection: TableSelection) -> Extraction[pd.DataFrame]:
    """Extract a column for each currency pair. "EURUSD" is the price of one euro in dollars."""
    from babel.numbers import list_currencies

    currencies = list_currencies()
    quotes_by_currency = _collect_single_currency_quotes(selection, currencies)
    is_per_euro = _is_quoted_per_euro(quotes_by_currency, selection.default_name)
    pair_columns = []
    skipped_items = []
    for info in selection.requested or selection.columns:
        if pair := _find_pair(info, currencies, is_per_euro):
            pair_columns.append(replace(info, name=pair, kind=ColumnKind.PRICES))
        elif not np.isnan(info.column.values).all():
            skipped_items.append(_describe_skipped_column(info))
    if not pair_columns:
        raise _build_no_pair_error(list(quotes_by_currency))
    prices = extract_prices(selection.request(pair_columns))
    rates = merge_frames(prices.data).dropna(axis=1, how="all")
    rates.attrs = {}
    return Extraction(rates, prices.notes, (*prices.skipped_items, *skipped_items))


def _describe_skipped_column(info: ColumnInfo) -> SkippedItem:
    """Describe a numeric column that is not read. Any series may be an exchange rate."""
    if not info.is_skipped:
        info = info.mark_skipped("its heading is not a currency pair", needs_warning=True)
    return describe_column(info, info.needs_warning)


def _collect_single_currency_quotes(
    selection: TableSelection, currencies: Set[str]
) -> dict[str, FloatArray]:
    """Return the non-missing values of each column whose heading is one currency code."""
    quotes_by_currency = {}
    for info in selection.columns:
        if info.column.label in currencies:
            quotes = info.column.values[info.column.values > 0]
            if len(quotes) > 0:
                quotes_by_currency[info.column.label] = quotes
    return quotes_by_currency


def _is_quoted_per_euro(quotes_by_currency: Mapping[str, FloatArray], file_name: str) -> bool:
    """Return whether the quotes are units of each currency per euro, as in the ECB's history.

    A pegged currency or the ECB's file name must identify the base, and no value may contradict it.
    """
    has_inverted_quotes = any(
        np.median(quotes) < 1
        for currency, quotes in quotes_by_currency.items()
        if currency in _LOW_VALUE_CURRENCIES
    )
    if has_inverted_quotes or "EUR" in quotes_by_currency:
        return False
    pegged_fractions = [
        np.isclose(quotes, _EURO_PEGS[currency], rtol=_PEG_TOLERANCE).mean()
        for currency, quotes in quotes_by_currency.items()
        if currency in _EURO_PEGS
    ]
    if pegged_fractions:
        return bool(min(pegged_fractions) >= _MIN_PEGGED_FRACTION)
    return "eurofxref" in file_name.lower()


def _build_no_pair_error(single_currencies: Sequence[str]) -> CapmError:
    advice = "Use headings such as EURUSD, for the price of one euro in US dollars"
    if not single_currencies:
        return CapmError("no column names a pair of currencies.", f"{advice}.")
    return CapmError(
        f"the headings {format_list(map(repr, single_currencies))} each name one currency, and "
        "the values do not confirm that they are units per euro, as in the ECB's history file.",
        f"{advice}, or USDEUR, for the price of one US dollar in euros.",
    )


def _find_pair(info: ColumnInfo, currencies: Set[str], is_per_euro: bool) -> str | None:
    """Return the pair of valid currencies that the column's name or heading denotes."""
    column = info.column
    is_secondary_field = info.is_skipped and info.has_generic_heading
    if is_secondary_field or column.skip_reason or not column.cells.is_numeric:
        return None
    for name in (info.name, column.label):
        pair = _parse_pair(name.upper().strip(), is_per_euro)
        if pair and pair[:3] in currencies and pair[3:] in currencies:
            return pair
    return None


def _parse_pair(name: str, is_per_euro: bool) -> str | None:
    # FRED's DEXUSEU is dollars per euro: the quote currency comes first.
    if name.startswith("DEX") and name[3:5] in _FRED_CURRENCIES and name[5:] in _FRED_CURRENCIES:
        return _FRED_CURRENCIES[name[5:]] + _FRED_CURRENCIES[name[3:5]]
    if match := _ECB_SERIES_PATTERN.search(name):
        return match[2] + match[1]
    if match := _PAIR_PATTERN.fullmatch(name):
        return match[1] + match[2]
    if match := _YAHOO_DOLLAR_RATE_PATTERN.fullmatch(name):
        return "USD" + match[1]
    return "EUR" + name if is_per_euro and len(name) == 3 else None
