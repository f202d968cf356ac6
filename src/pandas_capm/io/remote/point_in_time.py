"""Select the balance sheet and the closing price that were known on a valuation date."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from pandas_capm.io.remote.yahoo_history import YahooHistory
from pandas_capm.io.remote.yahoo_statements import Statement
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS

# Yahoo has no filing dates. These are the SEC's longest deadlines for Forms 10-Q and 10-K.
INTERIM_LAG_DAYS = 45
YEAR_END_LAG_DAYS = 90
MAX_STATEMENT_AGE_DAYS = 550
# A date with fewer of debt, cash, shares and total assets is a fragment of a balance sheet.
_MIN_FIGURE_COUNT = 2


class MissingFigureError(Exception):
    """A figure cannot be determined. The message is the reason for leaving its cell blank."""


class Close(NamedTuple):
    """A closing price, which is adjusted for all later splits and not for dividends."""

    price_date: date
    price: float


def list_usable_statements(statements: Sequence[Statement]) -> list[Statement]:
    """Return the most complete statement of each date in ascending order, without fragments."""
    ranked_statements = sorted(
        statements,
        key=lambda item: (item.end_date, _count_figures(item), item.frequency == "annual"),
    )
    statement_by_date = {
        statement.end_date: statement
        for statement in ranked_statements
        if _count_figures(statement) >= _MIN_FIGURE_COUNT
    }
    return list(statement_by_date.values())


def select_statement(statements: Sequence[Statement], valuation_date: date) -> Statement:
    """Return the latest statement whose publication lag had elapsed on `valuation_date`."""
    usable_statements = list_usable_statements(statements)
    if not usable_statements:
        raise MissingFigureError("Yahoo has no balance sheet, as for a fund or an index")
    # The fourth quarter is published with the annual report.
    year_end_months = {item.end_date.month for item in statements if item.frequency == "annual"}

    def compute_publication_date(statement: Statement) -> date:
        is_year_end = statement.end_date.month in year_end_months
        lag_days = YEAR_END_LAG_DAYS if is_year_end else INTERIM_LAG_DAYS
        return statement.end_date + timedelta(lag_days)

    public_statements = [
        item for item in usable_statements if compute_publication_date(item) <= valuation_date
    ]
    if not public_statements:
        earliest = usable_statements[0]
        raise MissingFigureError(
            f"Yahoo's earliest balance sheet, of {earliest.end_date}, counts as public only from "
            f"{compute_publication_date(earliest)}"
        )
    latest = public_statements[-1]
    if (valuation_date - latest.end_date).days > MAX_STATEMENT_AGE_DAYS:
        raise MissingFigureError(
            f"Yahoo's latest balance sheet that was public on {valuation_date}, of "
            f"{latest.end_date}, is over {MAX_STATEMENT_AGE_DAYS} days old"
        )
    return latest


def find_close(history: YahooHistory, valuation_date: date) -> Close | None:
    """Return the last close through `valuation_date`, unless it is older than any holiday."""
    end_index = bisect_right(history.dates, valuation_date.isoformat())
    for index in reversed(range(end_index)):
        price_date = date.fromisoformat(history.dates[index])
        if (valuation_date - price_date).days > MAX_CLOSURE_DAYS:
            break
        if history.closes[index] > 0:
            # Yahoo's prices have single precision, so 253.79 arrives as 253.789993.
            return Close(price_date, float(f"{history.closes[index]:.7g}"))
    return None


def _count_figures(statement: Statement) -> int:
    figures = (statement.debt, statement.cash, statement.share_count, statement.total_assets)
    return sum(figure is not None for figure in figures)
