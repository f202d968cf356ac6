"""Exchange rates between any two currencies, derived from the quoted currency pairs."""

from __future__ import annotations

import itertools
import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import build_value_error
from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.currency_units import CURRENCY_BY_SUBUNIT
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.numeric import format_value
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.time_index import build_time_index
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS
from pandas_capm.validation import thresholds
from pandas_capm.valuation.quotes import lookup_exchange_rates

# The currencies through which a price is converted, from the source to the target.
ConversionPath = tuple[str, ...]

_PAIR_PATTERN = re.compile(r"(?P<base>[A-Z]{3})/?(?P<quote>[A-Z]{3})(=X)?")


def parse_currency_code(value: Any, series_name: object) -> str:
    """Return the three-letter code in `value`, which is the currency of `series_name`."""
    code = str(value).strip().upper()
    if not re.fullmatch("[A-Z]{3}", code):
        raise CapmError(
            f"the currency of {series_name!r} is {format_value(value)}.",
            "Use the three-letter ISO 4217 code of the currency in which it is quoted.",
        )
    # Prices in a subunit, such as pence, have the same returns as prices in the main currency.
    return CURRENCY_BY_SUBUNIT.get(code, code)


@dataclass(frozen=True)
class _CurrencyPair:
    """The quotes that convert one currency to another."""

    quotes: pd.Series[Any]
    is_inverted: bool  # True if the quotes convert in the opposite direction

    @property
    def description(self) -> str:
        return f"the exchange rate {self.quotes.name}"

    def lookup_quotes(self, days: IntArray) -> FloatArray:
        """Return the latest quote on each day, or NaN if it is older than a market closure."""
        return lookup_exchange_rates(self.quotes, days, self.description, MAX_CLOSURE_DAYS)

    def check_no_jumps(self, first_day: int, last_day: int) -> None:
        """Raise a CapmError for a misplaced decimal point or an inversion of the quotation."""
        dates = self.quotes.dropna().index
        if dates.empty:  # The caller reports missing rates.
            return
        days = build_time_index(dates, self.description).days
        days = days[(days >= first_day) & (days <= last_day)]
        quotes = self.lookup_quotes(days)
        logs = np.log(quotes)
        is_reciprocal = np.abs(logs[1:] + logs[:-1]) < thresholds.INVERTED_QUOTE_LOG_TOLERANCE
        max_changes = np.where(
            is_reciprocal,
            thresholds.MIN_INVERTED_QUOTE_LOG_CHANGE,
            np.log(thresholds.MIN_JUMP_RATIO),
        )
        jump_indices = np.flatnonzero(np.abs(np.diff(logs)) > max_changes)
        if len(jump_indices):
            index = jump_indices[0]
            raise CapmError(
                f"{self.description} jumps from {quotes[index]:.6g} to {quotes[index + 1]:.6g} on "
                f"{format_day(days[index + 1])}.",
                "Correct the quote, or remove it.",
                Fix("accept", "spike", "if the jump is real"),
            )


@dataclass(frozen=True)
class ExchangeRates:
    """A graph of currencies. `pairs[source][target]` converts `source` to `target`."""

    pairs: Mapping[str, Mapping[str, _CurrencyPair]]

    def find_path(self, source: str, target: str) -> ConversionPath | None:
        """Return the shortest path from `source` to `target`, or None if there is none."""
        queue: deque[ConversionPath] = deque([(source,)])
        visited = {source}
        while queue:
            path = queue.popleft()
            if path[-1] == target:
                return path
            neighbors = [code for code in self.pairs.get(path[-1], ()) if code not in visited]
            queue.extend((*path, code) for code in neighbors)
            visited.update(neighbors)
        return None

    def compute_rates(self, path: ConversionPath, days: IntArray) -> FloatArray:
        """Return the rate along `path` on each day, or NaN if a quote is missing or too old."""
        rates = np.ones(len(days))
        for pair in self._list_pairs(path):
            quotes = pair.lookup_quotes(days)
            rates *= 1 / quotes if pair.is_inverted else quotes
        return rates

    def check_no_jumps(self, path: ConversionPath, first_day: int, last_day: int) -> None:
        """Raise a CapmError if a quote along `path` jumps between the two days."""
        for pair in self._list_pairs(path):
            pair.check_no_jumps(first_day, last_day)

    def _list_pairs(self, path: ConversionPath) -> list[_CurrencyPair]:
        return [self.pairs[source][target] for source, target in itertools.pairwise(path)]


def parse_exchange_rates(fx: Any) -> ExchangeRates:
    """Parse the argument `fx`, which has a column for each currency pair, or is None."""
    if fx is None:
        return ExchangeRates({})
    if not isinstance(fx, pd.DataFrame | pd.Series):
        raise build_value_error("fx", fx, "a DataFrame of exchange rates, as read_fx() returns")
    pairs: dict[str, dict[str, _CurrencyPair]] = {}
    for name, quotes in pd.DataFrame(fx).items():
        match = _PAIR_PATTERN.fullmatch(str(name).upper())
        if match is None:
            raise CapmError(
                f"the exchange rate column {name!r} does not name a currency pair.",
                "Use a name such as EURUSD, for the price of one euro in dollars.",
            )
        base, quote = match["base"], match["quote"]
        pairs.setdefault(base, {})[quote] = _CurrencyPair(quotes, is_inverted=False)
        # A direct quote takes precedence over the inverse of the opposite one.
        pairs.setdefault(quote, {}).setdefault(base, _CurrencyPair(quotes, is_inverted=True))
    return ExchangeRates(pairs)
