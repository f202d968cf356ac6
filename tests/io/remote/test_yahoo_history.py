"""Prices from the real yfinance client, on recorded and simulated replies."""

import logging
import sys

import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm.io.remote.yahoo_history import fetch_yahoo_history
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error
from tests.support.downloads import PRICES

CLOSES = PRICES["AAA"][:30]


def test_recorded_beta_of_apple(yahoo):
    yahoo.add_recordings("AAPL", "VFINX")
    fit = capm.read_prices("yahoo:AAPL,VFINX").capm.fit("VFINX", units="prices")
    summary = fit.summary().loc["AAPL"]
    assert (summary["beta"], summary["n"]) == (pytest.approx(0.893631, abs=5e-7), 123)


def test_recorded_close_of_apple(yahoo):
    yahoo.add_recordings("AAPL")
    history = fetch_yahoo_history("AAPL", refresh=False)
    assert history.closes[history.dates.index("2026-03-31")] == pytest.approx(253.79)


def test_recorded_open_session_in_pence(yahoo):
    yahoo.add_recordings("TSCO.L")
    prices = capm.read_prices("yahoo:TSCO.L")
    assert prices.index[-1] == pd.Timestamp("2026-06-09")
    assert prices["TSCO.L"].iloc[-1] == pytest.approx(455.9)
    assert prices.attrs["currency"] == {"TSCO.L": "GBX"}


def test_recorded_split(yahoo):
    yahoo.add_recordings("NVDA")
    assert fetch_yahoo_history("NVDA", refresh=False).split_ratios == {"2021-07-20": 4}


def test_prices_are_adjusted_closes(yahoo):
    yahoo.add_chart("AAA", 2 * CLOSES, adjusted_closes=CLOSES)
    prices = capm.read_prices("yahoo:aaa")
    assert prices["AAA"].to_dict() == CLOSES.to_dict()
    assert prices.attrs["adjusted"] == ["AAA"]


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "Asia/Tokyo", "UTC", "America/Vancouver"])
@pytest.mark.parametrize("is_open", [False, True])
def test_dates_are_the_exchanges_completed_sessions(zone, is_open, yahoo):
    yahoo.add_chart("AAA", CLOSES, time_zone=zone, is_session_open=is_open)
    expected_dates = CLOSES.index[:-1] if is_open else CLOSES.index
    assert list(capm.read_prices("yahoo:AAA").index) == list(expected_dates)


@pytest.mark.parametrize(
    ("minutes_since_close", "last_trade_minutes", "is_final"),
    [
        (-60, -61, False),
        (-60, -1440, False),  # A fund's bar repeats the previous day's value until the close.
        (5, -10, False),  # a delayed quote
        (5, 0, True),
        (120, -90, True),  # a thinly traded stock
    ],
)
def test_last_bar_depends_on_the_clock(minutes_since_close, last_trade_minutes, is_final, yahoo):
    close_time = pd.Timestamp.now("UTC").floor("s") - pd.Timedelta(minutes=minutes_since_close)
    end = int(close_time.timestamp())
    dates = pd.date_range(end=pd.Timestamp(end - 1, unit="s").normalize(), periods=len(CLOSES))
    session = {"timezone": "", "start": end - 6 * 3600, "end": end, "gmtoffset": 0}
    yahoo.add_chart(
        "AAA",
        CLOSES.set_axis(dates),
        time_zone="UTC",
        currentTradingPeriod={"regular": session},
        regularMarketTime=end + 60 * last_trade_minutes,
    )
    # yfinance drops a bar whose time is in the future.
    result = yahoo.bodies["chart_AAA"]["chart"]["result"][0]
    result["timestamp"] = [int(date.timestamp()) for date in dates]
    assert capm.read_prices("yahoo:AAA").index[-1] == dates[-1 if is_final else -2]


@pytest.mark.parametrize(
    ("currency", "expected"),
    [("GBp", "GBX"), ("GBP", "GBP"), ("ZAc", "ZAC"), ("ILA", "ILA"), (None, None)],
)
def test_currency_keeps_its_subunit(currency, expected, yahoo):
    yahoo.add_chart("AAA", CLOSES, currency=currency)
    assert capm.read_prices("yahoo:AAA").attrs.get("currency", {}).get("AAA") == expected


def test_null_and_zero_prices_are_missing(yahoo):
    closes = CLOSES.copy()
    closes.iloc[[3, 7]] = [float("nan"), 0]
    yahoo.add_chart("AAA", closes)
    assert capm.read_prices("yahoo:AAA")["AAA"].to_dict() == closes[closes > 0].to_dict()


def test_prices_up_to_a_negative_adjustment_are_missing(yahoo):
    factors = pd.Series([0.2] * 5 + [-0.5] * 10 + [1] * 15, CLOSES.index)
    yahoo.add_chart("AAA", CLOSES, adjusted_closes=CLOSES * factors)
    yahoo.add_chart("BBB", CLOSES)
    assert capm.read_prices("yahoo:AAA,BBB")["AAA"].dropna().to_dict() == CLOSES[15:].to_dict()


def test_yield_may_be_zero_or_negative(yahoo):
    quotes = pd.Series([1.5] * 20 + [0, -0.03] * 5, CLOSES.index)
    yahoo.add_chart("^IRX", quotes, instrument_type="INDEX")
    assert_close(capm.read_rates("yahoo:^IRX"), (1 - quotes / 100 * 91 / 360) ** (-365 / 91) - 1)


@pytest.mark.parametrize("is_time_zone_cached", [False, True])
@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("404", "Yahoo Finance"),
        ("429", "rate limit"),
        ("connection", "Could not connect"),
        ("timeout", "timed out"),
        ("500", "error page"),
        ("html", "error page"),
        ("empty", "not valid"),
    ],
)
def test_failure_is_an_error_and_is_not_cached(failure, cause, is_time_zone_cached, yahoo, caplog):
    yahoo.add_charts(PRICES[:30])
    if is_time_zone_cached:
        import yfinance

        yfinance.Ticker("BBB").history(period="max")
    yahoo.add_failure("BBB", failure)
    with expect_error(contains=[" BBB ", cause]):
        capm.read_prices("yahoo:AAA,BBB")
    assert caplog.records == []

    yahoo.failures.clear()
    yahoo.requests.clear()
    assert capm.read_prices("yahoo:AAA,BBB").notna().all(axis=None)
    assert yahoo.list_requested_symbols() == ["BBB"]


def test_all_unknown_symbols_are_named_and_the_others_are_cached(yahoo):
    yahoo.add_charts(PRICES[:30])
    with expect_error(contains=["XXX is unknown", "YYY is unknown", "ZZZ is unknown"]):
        capm.read_prices("yahoo:XXX,AAA,YYY,ZZZ,BBB")
    yahoo.add_failure(None, "connection")
    assert list(capm.read_prices("yahoo:AAA,BBB")) == ["AAA", "BBB"]


def test_rate_limit_stops_further_requests(yahoo):
    yahoo.add_failure(None, "429")
    with expect_error(contains=["429"]):
        capm.read_prices("yahoo:AAA,BBB")
    assert yahoo.list_requested_symbols() == ["AAA"]
    assert len(yahoo.requests) <= 2


@pytest.mark.parametrize(
    ("closes", "is_open"), [(CLOSES * float("nan"), False), (CLOSES[:1], True)]
)
def test_chart_without_a_completed_bar_is_an_error(closes, is_open, yahoo, cache_directory):
    yahoo.add_chart("AAA", closes, is_session_open=is_open)
    with expect_error(contains=["for AAA", "has no data"]):
        capm.read_prices("yahoo:AAA")
    assert not cache_directory.exists()


def test_client_settings_are_restored_and_requests_have_timeouts(yahoo):
    import yfinance

    yahoo.add_chart("AAA", CLOSES)
    with expect_error(contains=["XXX is unknown"]):
        capm.read_prices("yahoo:AAA,XXX")
    assert yfinance.config.debug.hide_exceptions is True
    assert logging.getLogger("yfinance").level == logging.NOTSET
    assert {request.timeout for request in yahoo.requests} == {30}


def test_missing_yfinance_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "yfinance", None)
    with expect_error(contains=["yfinance", "[download]"]):
        capm.read_prices("yahoo:AAA")
