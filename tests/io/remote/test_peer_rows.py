"""Tests of the figures in a peers template, through the real yfinance client."""

from datetime import date
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import curl_cffi
import numpy as np
import pandas as pd
import pytest
import requests

from pandas_capm import CapmError
from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.remote.peer_rows import build_peer_rows, fetch_peer_data
from tests.support.diagnostics import assert_contains

DATES = pd.bdate_range("2024-01-01", "2026-05-29")
CASH_ITEM = "CashCashEquivalentsAndShortTermInvestments"


def build_sheet(debt=400, cash=50, shares=100, **other_items):
    """Return a balance sheet's line items, given millions. None omits an item."""
    items = {"TotalDebt": debt, CASH_ITEM: cash, "OrdinarySharesNumber": shares, **other_items}
    return {name: value * 1e6 for name, value in items.items() if value is not None}


def add_company(yahoo, sheets=None, *, symbol="X", reports_in="USD", close=20.0, **chart_options):
    yahoo.add_chart(symbol, pd.Series(close, DATES), **chart_options)
    yahoo.add_balance_sheets(symbol, sheets or {"2025-12-31": build_sheet()}, currency=reports_in)


def fetch_row(symbol="X", as_of="2026-03-31", refresh=False):
    options = DownloadOptions(refresh)
    data = fetch_peer_data([symbol], options)
    (row,) = build_peer_rows(data, date.fromisoformat(as_of), options)
    return row


def test_recorded_apple_has_the_known_figures(yahoo):
    yahoo.add_recordings("AAPL")
    row = fetch_row("AAPL")
    assert row.amounts == {"debt": 90_509, "cash": 66_907, "equity": round(253.79 * 14_697.926, 2)}
    assert (row.company, row.currency) == ("Apple Inc.", "USD")
    assert row.statement_date == date(2025, 12, 31)


def test_recorded_microsoft_has_blank_debt_and_narrow_cash(yahoo):
    yahoo.add_recordings("MSFT")
    row = fetch_row("MSFT")
    assert (row.amounts.keys(), row.amounts["cash"]) == ({"cash", "equity"}, 30_242)
    assert_contains(row.note, "Blank debt", "excludes any short-term investments")


@pytest.mark.parametrize(
    ("as_of", "debt", "lease_note"),
    [("2022-06-30", None, ""), ("2023-06-30", 132_480, "12,411"), ("2024-06-28", 111_088, "")],
)
def test_recorded_fragment_is_skipped_and_leases_are_noted(yahoo, as_of, debt, lease_note):
    yahoo.add_recordings("AAPL")
    row = fetch_row("AAPL", as_of)
    assert row.amounts.get("debt") == debt
    assert ("leases" in row.note) == bool(lease_note)
    assert lease_note in row.note


@pytest.mark.parametrize("uses_recording", [False, True])
def test_fund_has_blank_amounts_with_a_reason(yahoo, uses_recording):
    if uses_recording:
        yahoo.add_recordings("QQQ")
    yahoo.add_chart("QQQ", pd.Series(500.0, DATES), instrument_type="ETF")
    row = fetch_row("QQQ")
    assert (row.amounts, row.statement_date) == ({}, None)
    assert_contains(row.note, "no balance sheet", "blank cash as 0")


def test_recorded_tesco_quote_confirms_a_market_value_in_pounds(yahoo):
    yahoo.add_recordings("TSCO.L")
    yahoo.add_balance_sheets("TSCO.L", {"2026-02-28": build_sheet(shares=6400)}, currency="GBP")
    chart = yahoo.bodies["chart_TSCO.L"]["chart"]["result"][0]
    last_finished_close = chart["indicators"]["quote"][0]["close"][-2]
    row = fetch_row("TSCO.L", "2026-06-10")
    assert row.amounts["equity"] == pytest.approx(64 * last_finished_close)
    assert (row.currency, row.note) == ("GBP", "")


def test_recorded_sap_quote_supplies_the_currency_of_unmarked_statements(yahoo):
    yahoo.add_recordings("SAP")
    add_company(yahoo, {"2025-12-31": build_sheet(shares=1167)}, symbol="SAP", reports_in=None)
    yahoo.add_chart("EURUSD=X", pd.Series(1.25, DATES))
    assert fetch_row("SAP").amounts == {"debt": 500, "cash": 62.5, "equity": 23_340}


def test_recorded_nvidia_split_is_undone(yahoo):
    yahoo.add_recordings("NVDA")
    sheets = {"2021-01-31": build_sheet(shares=620), "2022-01-31": build_sheet(shares=2506)}
    yahoo.add_balance_sheets("NVDA", sheets, freq="annual")
    chart = yahoo.bodies["chart_NVDA"]["chart"]["result"][0]
    dates = pd.to_datetime(chart["timestamp"], unit="s").normalize()
    close = pd.Series(chart["indicators"]["quote"][0]["close"], dates)["2021-06-30"]
    equity = fetch_row("NVDA", "2021-06-30").amounts["equity"]
    assert equity == pytest.approx(4 * 620 * close)


@pytest.mark.parametrize(
    ("as_of", "expected_date"),
    [
        ("2025-11-13", "2025-06-30"),
        ("2025-11-14", "2025-09-30"),
        ("2026-03-30", "2025-09-30"),  # The fourth quarter has the lag of the annual report.
        ("2026-03-31", "2025-12-31"),
        ("2025-06-30", "2024-12-31"),
    ],
)
def test_statement_is_used_only_after_its_lag(yahoo, as_of, expected_date):
    quarter_ends = ["2025-06-30", "2025-09-30", "2025-12-31", "2026-03-31"]
    add_company(yahoo, dict.fromkeys(quarter_ends, build_sheet()))
    yahoo.add_balance_sheets("X", {"2024-12-31": build_sheet()}, freq="annual")
    assert fetch_row(as_of=as_of).statement_date.isoformat() == expected_date


@pytest.mark.parametrize(
    ("statement_date", "reason"), [("2024-06-30", "550 days old"), ("2026-03-31", "2026-05-15")]
)
def test_old_or_unpublished_statement_is_not_used(yahoo, statement_date, reason):
    add_company(yahoo, {statement_date: build_sheet()})
    row = fetch_row()
    assert row.amounts == {}
    assert reason in row.note


def test_fragment_is_skipped(yahoo):
    add_company(yahoo, {"2025-09-30": build_sheet(), "2025-12-31": build_sheet(999, None, None)})
    assert fetch_row().amounts == {"debt": 400, "cash": 50, "equity": 2000}


@pytest.mark.parametrize(
    ("omitted_item", "column"), [("debt", "debt"), ("cash", "cash"), ("shares", "equity")]
)
def test_missing_item_is_not_taken_from_another_date(yahoo, omitted_item, column):
    sheets = {"2025-09-30": build_sheet(), "2025-12-31": build_sheet(**{omitted_item: None})}
    add_company(yahoo, sheets)
    yahoo.add_quote("X", marketCap=2e9, regularMarketPrice=20, sharesOutstanding=1e8)
    row = fetch_row()
    assert row.amounts.keys() == {"debt", "cash", "equity"} - {column}
    assert f"Blank {column}:" in row.note
    assert ("blank cash as 0" in row.note) == (column == "cash")


def test_reported_zero_is_kept_and_a_small_amount_is_not_rounded_to_zero(yahoo):
    add_company(yahoo, {"2025-12-31": build_sheet(debt=0, cash=0.004)})
    assert fetch_row().amounts == {"debt": 0, "cash": 0.004, "equity": 2000}


def test_market_value_uses_the_last_close_and_not_the_adjusted_close(yahoo):
    closes = pd.Series(np.arange(len(DATES)) + 10.0, DATES)
    add_company(yahoo, close=closes, adjusted_closes=closes * 0.9)
    row = fetch_row(as_of="2026-03-29")
    assert row.amounts["equity"] == 100 * closes["2026-03-27"]
    assert row.source == (
        "Yahoo Finance; quarterly balance sheet of 2025-12-31; close of 2026-03-27; USD millions"
    )
    assert "Blank equity" in fetch_row(as_of="2026-06-30").note


@pytest.mark.parametrize(("subunit", "currency"), [("GBp", "GBP"), ("ZAc", "ZAR"), ("ILA", "ILS")])
def test_price_in_hundredths_gives_amounts_in_the_main_unit(yahoo, subunit, currency):
    add_company(yahoo, currency=subunit, reports_in=currency, close=2000.0)
    yahoo.add_quote("X", marketCap=3e9, regularMarketPrice=3000)
    row = fetch_row()
    assert (row.currency, row.amounts) == (currency, {"debt": 400, "cash": 50, "equity": 2000})


@pytest.mark.parametrize(("pair", "quote"), [("EURUSD=X", 1.25), ("USDEUR=X", 0.8)])
def test_statement_is_converted_at_the_rate_of_the_valuation_date(yahoo, pair, quote):
    add_company(yahoo, reports_in="EUR")
    yahoo.add_chart(pair, pd.Series(quote, DATES).where(DATES <= "2026-03-31", 9.0))
    row = fetch_row()
    assert row.amounts == {"debt": 500, "cash": 62.5, "equity": 2000}
    assert f"{pair} {quote} of 2026-03-31" in row.source


@pytest.mark.parametrize(
    ("reports_in", "reason"),
    [("EUR", "no exchange rate"), ("CHF", "no exchange rate"), (None, "one currency")],
)
def test_currencies_are_never_mixed(yahoo, reports_in, reason):
    add_company(yahoo, reports_in=reports_in)
    yahoo.add_chart("EURUSD=X", pd.Series(1.25, DATES[:100]))
    row = fetch_row()
    assert row.amounts == {"equity": 2000}
    assert_contains(row.note, reason, "blank cash as 0")


def test_unknown_price_currency_leaves_every_amount_blank(yahoo):
    add_company(yahoo, currency=None)
    assert fetch_row().amounts == {}


@pytest.mark.parametrize("evidence", ["statement", "market cap", "shares outstanding"])
@pytest.mark.parametrize("split_date", ["2026-02-02", "2026-04-15"])
@pytest.mark.parametrize("ratio", [1.5, 15, 0.1])
@pytest.mark.parametrize("is_restated", [False, True])
def test_market_value_is_independent_of_splits(yahoo, evidence, split_date, ratio, is_restated):
    sheets = {"2025-12-31": build_sheet(shares=100 * ratio if is_restated else 100)}
    later_count = 97 * ratio
    if evidence == "statement":
        sheets["2026-04-30"] = build_sheet(shares=later_count)
    elif evidence == "market cap":
        yahoo.add_quote("X", marketCap=later_count * 7e6, regularMarketPrice=7)
    else:
        yahoo.add_quote("X", sharesOutstanding=later_count * 1e6)
    add_company(yahoo, sheets, close=30 / ratio, splits={split_date: ratio})
    assert fetch_row().amounts["equity"] == 3000


@pytest.mark.parametrize("reported_count", [100, 500, 1500])
def test_count_can_be_restated_for_some_of_several_splits(yahoo, reported_count):
    sheets = {"2025-12-31": build_sheet(shares=reported_count)}
    add_company(yahoo, sheets, close=2.0, splits={"2026-04-15": 5, "2026-05-15": 3})
    yahoo.add_quote("X", sharesOutstanding=1550e6)
    assert fetch_row().amounts["equity"] == 3000


def test_count_without_later_evidence_is_that_of_its_own_date(yahoo):
    add_company(yahoo, close=2.0, splits={"2025-06-02": 2, "2026-04-15": 15})
    row = fetch_row()
    assert row.amounts["equity"] == 3000
    assert_contains(row.note, "multiplied by 15", "assumed")


@pytest.mark.parametrize(
    ("ratio", "current_count", "reason"), [(0.1, 60e6, "restated"), (1.281, 100e6, "spin-off")]
)
def test_ambiguous_split_basis_leaves_equity_blank(yahoo, ratio, current_count, reason):
    add_company(yahoo, splits={"2026-04-15": ratio})
    yahoo.add_quote("X", sharesOutstanding=current_count)
    row = fetch_row()
    assert "equity" not in row.amounts
    assert reason in row.note


def test_spin_off_before_the_valuation_date_does_not_change_the_count(yahoo):
    add_company(yahoo, splits={"2026-02-02": 1.281})
    yahoo.add_quote("X", sharesOutstanding=100e6)
    assert fetch_row().amounts["equity"] == 2000


@pytest.mark.parametrize("shares_per_receipt", [5, 2, 0.5, 1 / 1500])
def test_count_in_another_unit_than_the_quote_leaves_equity_blank(yahoo, shares_per_receipt):
    add_company(yahoo)
    yahoo.add_quote("X", marketCap=25 * 100e6 / shares_per_receipt, regularMarketPrice=25)
    row = fetch_row()
    assert row.amounts == {"debt": 400, "cash": 50}
    assert "depositary receipt" in row.note


def test_share_classes_are_valued_together_if_the_market_cap_agrees(yahoo):
    add_company(yahoo)
    yahoo.add_quote("X", marketCap=2.5e9, regularMarketPrice=25, sharesOutstanding=48e6)
    assert fetch_row().amounts["equity"] == 2000


@pytest.mark.parametrize("current_count", [100, 200])
def test_later_share_issue_changes_nothing(yahoo, current_count):
    sheets = {"2025-12-31": build_sheet(), "2026-04-30": build_sheet(shares=200)}
    add_company(yahoo, sheets)
    yahoo.add_quote("X", marketCap=current_count * 25e6, regularMarketPrice=25)
    assert fetch_row().amounts["equity"] == 2000


@pytest.mark.parametrize("failure", ["429", "500", "html", "empty", "connection", "timeout"])
@pytest.mark.parametrize(
    ("symbol", "endpoint"), [("X", "timeseries"), ("X", "quote"), ("EURUSD=X", "chart")]
)
def test_failed_request_is_an_error_and_is_not_cached(yahoo, failure, symbol, endpoint):
    add_company(yahoo, reports_in="EUR")
    yahoo.add_chart("EURUSD=X", pd.Series(1.25, DATES))
    yahoo.add_failure(symbol, failure, endpoint)
    with pytest.raises(CapmError, match=rf"\b{symbol}\b"):
        fetch_row()
    yahoo.failures.clear()
    assert fetch_row().amounts["debt"] == 500


def test_error_field_in_a_successful_reply_is_an_error(yahoo):
    add_company(yahoo)
    yahoo.bodies["quote_X"] = {"quoteResponse": {"result": [], "error": {"code": "Internal"}}}
    with pytest.raises(CapmError, match="not valid"):
        fetch_row()


def test_statements_are_cached_until_a_refresh(yahoo):
    add_company(yahoo)
    first_row = fetch_row()
    add_company(yahoo, {"2025-12-31": build_sheet(debt=700)})
    yahoo.requests.clear()
    assert (fetch_row(), yahoo.requests) == (first_row, [])
    assert fetch_row(refresh=True).amounts["debt"] == 700


def test_ampersand_is_escaped_in_the_statement_url(yahoo):
    add_company(yahoo, symbol="M&M.NS")
    session_class = curl_cffi.requests.Session
    with mock.patch.object(
        session_class, "request", autospec=True, side_effect=session_class.request
    ) as send_request:
        assert fetch_row("M&M.NS").amounts["debt"] == 400
    arguments = next(
        call.kwargs for call in send_request.mock_calls if "timeseries" in call.kwargs["url"]
    )
    url = urlsplit(
        requests.Request("GET", arguments["url"], params=arguments["params"]).prepare().url
    )
    assert url.path.endswith("/M%26M.NS")
    assert parse_qs(url.query)["symbol"] == ["M&M.NS"]


@pytest.mark.parametrize(("as_of", "is_blank"), [("2025-12-15", False), ("2026-01-15", True)])
def test_share_count_before_a_merger_is_noted_or_blank(yahoo, as_of, is_blank):
    add_company(yahoo, {"2025-09-30": build_sheet(), "2025-12-31": build_sheet(shares=180)})
    row = fetch_row(as_of=as_of)
    assert row.amounts.get("equity") == (None if is_blank else 2000)
    assert "1.8 times" in row.note
