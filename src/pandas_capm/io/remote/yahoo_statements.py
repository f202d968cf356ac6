"""Download a company's balance sheets and its current share count from Yahoo Finance.

The requests use yfinance's session, but not `Ticker.get_balance_sheet`. That method discards the
currency of each figure, ignores the HTTP status, and does not escape the symbol in its URL.
"""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from urllib.parse import quote

from pandas_capm.io.remote import failures
from pandas_capm.io.remote.cache import fetch_cached
from pandas_capm.io.remote.yahoo_client import VENDOR_NAME, open_ticker

_TIMESERIES_URL = (
    "https://query2.finance.yahoo.com/ws/fundamentals-timeseries/v1/finance/timeseries/{}"
)
_QUOTE_URL = "https://query1.finance.yahoo.com/v7/finance/quote"
_START_TIMESTAMP = 1_483_142_400  # 2016-12-31, as in yfinance's own request
_TIMEOUT_SECONDS = 30
_FIELD_BY_LINE_ITEM = {
    "TotalDebt": "debt",
    "LongTermDebt": "long_term_debt",
    "CurrentDebt": "current_debt",
    "CapitalLeaseObligations": "leases",
    "CashCashEquivalentsAndShortTermInvestments": "cash_and_investments",
    "CashAndCashEquivalents": "cash_equivalents",
    "TotalAssets": "total_assets",
    "OrdinarySharesNumber": "share_count",
}
_FIELD_BY_QUOTE_KEY = {
    "marketCap": "market_cap",
    "regularMarketPrice": "price",
    "sharesOutstanding": "share_count",
}


@dataclass(frozen=True)
class Statement:
    """One balance sheet, in whole units. A figure that Yahoo does not have is None."""

    end_date: date
    frequency: str  # "annual" or "quarterly"
    currency_codes: list[str]  # the distinct codes that its amounts carry
    debt: float | None = None
    long_term_debt: float | None = None
    current_debt: float | None = None
    leases: float | None = None
    cash_and_investments: float | None = None
    cash_equivalents: float | None = None
    total_assets: float | None = None
    share_count: float | None = None

    @property
    def cash(self) -> float | None:
        """Cash and short-term investments, or else cash and cash equivalents alone."""
        if self.cash_and_investments is None:
            return self.cash_equivalents
        return self.cash_and_investments


@dataclass(frozen=True)
class CurrentQuote:
    """Figures at the time of retrieval. They only verify those of the valuation date."""

    financial_currency: str = ""  # of the latest statements
    market_cap: float | None = None  # in the main unit of the prices' currency
    price: float | None = None  # in the unit of the prices, which can be hundredths
    share_count: float | None = None


@dataclass(frozen=True)
class YahooFundamentals:
    """The statements of one symbol, of which a fund has none, and its current quote."""

    statements: list[Statement]
    quote: CurrentQuote
    retrieval_time: datetime


def fetch_yahoo_fundamentals(symbol: str, *, refresh: bool) -> YahooFundamentals:
    """Return the fundamentals from today's cache, or else download them."""
    payload, retrieval_time = fetch_cached(
        "yahoo-fundamentals", symbol, lambda: _download_fundamentals(symbol), refresh=refresh
    )
    statements = [
        Statement(**fields | {"end_date": date.fromisoformat(fields["end_date"])})
        for fields in payload["statements"]
    ]
    return YahooFundamentals(statements, CurrentQuote(**payload["quote"]), retrieval_time)


def _download_fundamentals(symbol: str) -> dict[str, Any]:
    with open_ticker(symbol) as ticker:
        session = ticker._data
        statements = [
            *_download_statements(session, symbol, "annual"),
            *_download_statements(session, symbol, "quarterly"),
        ]
        quote_fields = _download_quote(session, symbol) if statements else {}
        return {"statements": statements, "quote": quote_fields}


def _download_statements(session: Any, symbol: str, frequency: str) -> list[dict[str, Any]]:
    """Return the fields of each `Statement`. A line item without data has an empty entry."""
    field_by_type = {frequency + item: field for item, field in _FIELD_BY_LINE_ITEM.items()}
    parameters = {
        "symbol": symbol,
        "type": ",".join(field_by_type),
        "period1": _START_TIMESTAMP,
        "period2": int(time.time()),
    }
    url = _TIMESERIES_URL.format(quote(symbol, safe=""))
    reply = session.get_raw_json(url, parameters, _TIMEOUT_SECONDS)
    entries = _extract_results(reply["timeseries"], symbol)
    if not entries:
        raise failures.build_empty_reply_error(VENDOR_NAME, symbol)

    figures_by_date: dict[date, dict[str, float]] = defaultdict(dict)
    codes_by_date: dict[date, set[str]] = defaultdict(set)
    for entry in entries:
        for type_name, field in field_by_type.items():
            for point in filter(None, entry.get(type_name) or ()):
                value: Any = (point.get("reportedValue") or {}).get("raw")
                if not _is_valid_figure(value, allows_zero=field != "share_count"):
                    continue
                end_date = date.fromisoformat(point["asOfDate"])
                figures_by_date[end_date][field] = value
                if field != "share_count" and point.get("currencyCode"):
                    codes_by_date[end_date].add(str(point["currencyCode"]))
    return [
        {
            "end_date": end_date.isoformat(),
            "frequency": frequency,
            "currency_codes": sorted(codes_by_date[end_date]),
            **figures,
        }
        for end_date, figures in figures_by_date.items()
    ]


def _download_quote(session: Any, symbol: str) -> dict[str, Any]:
    """Return the fields of a `CurrentQuote`."""
    parameters = {"symbols": symbol, "formatted": "false"}
    reply = session.get_raw_json(_QUOTE_URL, parameters, _TIMEOUT_SECONDS)
    values: Mapping[str, Any] = next(iter(_extract_results(reply["quoteResponse"], symbol)), {})
    figures = {
        field: values[key]
        for key, field in _FIELD_BY_QUOTE_KEY.items()
        if _is_valid_figure(values.get(key), allows_zero=False)
    }
    return {"financial_currency": str(values.get("financialCurrency") or ""), **figures}


def _extract_results(body: Mapping[str, Any], symbol: str) -> list[Any]:
    if body.get("error") is not None:
        raise failures.build_invalid_reply_error(VENDOR_NAME, symbol, "it has an error field")
    return list(body["result"])


def _is_valid_figure(value: object, *, allows_zero: bool) -> bool:
    if not isinstance(value, int | float) or not math.isfinite(value):
        return False
    return value >= 0 if allows_zero else value > 0
