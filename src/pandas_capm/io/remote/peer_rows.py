"""Fill in the rows of a peers template from Yahoo Finance."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from pandas_capm.io.currency_units import CURRENCY_BY_SUBUNIT, SUBUNITS_PER_UNIT
from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.peers_template import PeerRow, format_price_source
from pandas_capm.io.remote.currency_conversion import ExchangeRateSource
from pandas_capm.io.remote.point_in_time import (
    MissingFigureError,
    find_close,
    list_usable_statements,
    select_statement,
)
from pandas_capm.io.remote.progress import fetch_each
from pandas_capm.io.remote.share_counts import ShareHistory
from pandas_capm.io.remote.yahoo_client import VENDOR_NAME
from pandas_capm.io.remote.yahoo_history import YahooHistory, fetch_yahoo_history
from pandas_capm.io.remote.yahoo_statements import (
    Statement,
    YahooFundamentals,
    fetch_yahoo_fundamentals,
)

_MILLION = 1e6
_CURRENCY_CODE_PATTERN = re.compile("[A-Z]{3}")


class PeerData(NamedTuple):
    """Everything that is downloaded for one symbol."""

    history: YahooHistory
    fundamentals: YahooFundamentals


def fetch_peer_data(symbols: Sequence[str], options: DownloadOptions) -> dict[str, PeerData]:
    """Return the prices and the statements of each symbol."""

    def fetch_symbol(symbol: str) -> PeerData:
        return PeerData(
            fetch_yahoo_history(symbol, refresh=options.refresh),
            fetch_yahoo_fundamentals(symbol, refresh=options.refresh),
        )

    return fetch_each(symbols, fetch_symbol, options)


def build_peer_rows(
    data_by_symbol: Mapping[str, PeerData], valuation_date: date, options: DownloadOptions
) -> list[PeerRow]:
    """Return each symbol's row, and download the exchange rates that the rows require."""
    rates = ExchangeRateSource(valuation_date, options)
    return [
        _RowBuilder(data, valuation_date, rates).build_row(symbol)
        for symbol, data in data_by_symbol.items()
    ]


class _RowBuilder:
    """Collects one peer's amounts, their sources, and the reason for each blank cell."""

    def __init__(self, data: PeerData, valuation_date: date, rates: ExchangeRateSource) -> None:
        self._history, self._fundamentals = data
        self._valuation_date = valuation_date
        self._rates = rates
        price_unit = self._history.currency
        self._currency = CURRENCY_BY_SUBUNIT.get(price_unit, price_unit)
        self._price_divisor = SUBUNITS_PER_UNIT if price_unit in CURRENCY_BY_SUBUNIT else 1
        self._amounts: dict[str, float] = {}
        self._sources = [VENDOR_NAME]
        self._notes: list[str] = []

    def build_row(self, symbol: str) -> PeerRow:
        """Return the row. A builder can be used only once."""
        statement = None
        if not self._history.company:
            self._notes.append("Blank company: Yahoo has no name.")
        with self._record_blank_reason("debt, cash and equity"):
            if not self._currency:
                raise MissingFigureError("Yahoo does not state the currency of the prices")
            statement = select_statement(self._fundamentals.statements, self._valuation_date)
        if statement is not None:
            self._sources.append(f"{statement.frequency} balance sheet of {statement.end_date}")
            with self._record_blank_reason("debt and cash"):
                self._add_debt_and_cash(statement)
            with self._record_blank_reason("equity"):
                self._add_equity(statement)
            self._sources.append(f"{self._currency} millions")
        if "cash" not in self._amounts:
            self._notes.append("A study counts blank cash as 0.")
        return PeerRow(
            asset=symbol,
            company=self._history.company,
            currency=self._currency,
            statement_date=statement.end_date if statement else None,
            amounts={name: _convert_to_millions(value) for name, value in self._amounts.items()},
            source="; ".join(self._sources),
            note=" ".join(self._notes),
            retrieval_time=min(self._history.retrieval_time, self._fundamentals.retrieval_time),
        )

    @contextmanager
    def _record_blank_reason(self, column_names: str) -> Iterator[None]:
        """Convert a `MissingFigureError` to a note."""
        try:
            yield
        except MissingFigureError as error:
            self._notes.append(f"Blank {column_names}: {error}.")

    def _add_debt_and_cash(self, statement: Statement) -> None:
        rate = self._rates.fetch_rate(self._resolve_statement_currency(statement), self._currency)
        if rate.description:
            self._sources.append(rate.description)

        if statement.debt is None:
            self._notes.append(
                "Blank debt: Yahoo's balance sheet has no total debt. Enter 0 only if the "
                "company has none."
            )
        else:
            self._amounts["debt"] = statement.debt * rate.factor
            if leases := _find_leases_in_debt(statement):
                amount = _convert_to_millions(leases * rate.factor)
                self._notes.append(f"Debt includes leases of {amount:,.15g}.")

        if statement.cash is None:
            self._notes.append("Blank cash: Yahoo's balance sheet has no cash.")
        else:
            self._amounts["cash"] = statement.cash * rate.factor
            if statement.cash_and_investments is None:
                self._notes.append("Cash excludes any short-term investments.")

    def _resolve_statement_currency(self, statement: Statement) -> str:
        """Return the code that the amounts carry, or else the current reporting currency."""
        current_code = self._fundamentals.quote.financial_currency
        code, *other_codes = statement.currency_codes or [current_code]
        if other_codes or not _CURRENCY_CODE_PATTERN.fullmatch(code):
            raise MissingFigureError("Yahoo does not state one currency for the balance sheet")
        if current_code and current_code != code:
            self._notes.append(
                f"The balance sheet is marked as {code}, but Yahoo's current reporting currency "
                f"is {current_code}."
            )
        return code

    def _add_equity(self, statement: Statement) -> None:
        close = find_close(self._history, self._valuation_date)
        if close is None:
            raise MissingFigureError(
                f"Yahoo has no close on or shortly before {self._valuation_date}"
            )
        share_history = ShareHistory(
            list_usable_statements(self._fundamentals.statements),
            self._history.split_ratios,
            self._compute_current_share_count(),
        )
        shares = share_history.resolve_count(statement, close.price_date)
        self._amounts["equity"] = shares.value * close.price / self._price_divisor
        self._sources.append(format_price_source(close.price_date))
        self._notes.extend(shares.notes)

    def _compute_current_share_count(self) -> float | None:
        """Prefer the count that the market cap implies, which covers every share class."""
        quote = self._fundamentals.quote
        price = quote.price or self._history.closes[-1]
        if quote.market_cap and price > 0:
            return quote.market_cap * self._price_divisor / price
        return quote.share_count


def _find_leases_in_debt(statement: Statement) -> float | None:
    """Return the leases if the total debt includes them, which it does in some years only."""
    if not (statement.debt and statement.leases):
        return None
    borrowings = (statement.long_term_debt or 0) + (statement.current_debt or 0)
    includes_leases = math.isclose(statement.debt - borrowings, statement.leases, rel_tol=0.01)
    return statement.leases if includes_leases else None


def _convert_to_millions(amount: float) -> float:
    """Round to two decimals, or to whole currency units if the amount is small."""
    millions = amount / _MILLION
    return round(millions, 2 if millions >= 100 else 6)
