"""pandas' aliases, offsets, timedeltas and decay parameters as arguments."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1400, seed=3)
STOCK = RETURNS["s0"]


@pytest.mark.parametrize("decay", [{"span": 60}, {"alpha": 0.06}, {"com": 20}, {"halflife": 30}])
def test_ewm_decay_matches_pandas(decay):
    expected = STOCK.ewm(**decay).cov(MARKET) / MARKET.ewm(**decay).var()
    assert_close(STOCK.capm.ewm(**decay).beta(MARKET)[5:], expected[5:])


@pytest.mark.parametrize("decay", [{"span": 1}, {"alpha": 1}, {"com": 0}, {"span": "6M"}])
def test_invalid_decay_raises(decay):
    with expect_error(contains=list(decay)):
        STOCK.capm.ewm(**decay)


def test_two_decays_raise():
    with expect_error(contains=["halflife=60 and span=60"]):
        STOCK.capm.ewm(60, span=60)


@pytest.mark.parametrize(
    ("value", "alias"),
    [
        (pd.Timedelta(days=90), "90D"),
        (dt.timedelta(weeks=8), "8W"),
        (np.timedelta64(90, "D"), "90D"),
        (pd.offsets.Day(90), "90D"),
        (pd.offsets.Week(8), "8W"),
        (pd.offsets.MonthEnd(6), "6M"),
        (pd.DateOffset(months=6), "6M"),
        (2 * pd.DateOffset(years=1), "2Y"),
        ("6MS", "6M"),
        ("48h", "2D"),
    ],
)
def test_duration_object_equals_its_alias(value, alias):
    assert STOCK.capm.rolling(value).beta(MARKET).equals(STOCK.capm.rolling(alias).beta(MARKET))
    assert STOCK.capm.ewm(value).beta(MARKET).equals(STOCK.capm.ewm(alias).beta(MARKET))


@pytest.mark.parametrize(
    ("freq", "pandas_freq"),
    [
        (pd.offsets.MonthEnd(), "ME"),
        (pd.offsets.BMonthEnd(), "ME"),
        (pd.offsets.Week(weekday=2), "W-WED"),
        (pd.offsets.QuarterEnd(startingMonth=11), "QE-NOV"),
        ("1ME", "ME"),
        ("QE-DEC", "QE"),
        ("QS-JAN", "QE"),
        ("QE-JAN", "QE-JAN"),
        ("QS-DEC", "QE-NOV"),
        ("YE-JUN", "YE-JUN"),
    ],
)
def test_freq_and_step_match_pandas_periods(freq, pandas_freq):
    stock_prices, market_prices = as_prices(STOCK), as_prices(MARKET)
    closes = pd.concat([stock_prices, market_prices], axis=1).resample(pandas_freq).last()
    expected = closes[: STOCK.index[-1]].pct_change()
    beta = stock_prices.capm.beta(market_prices, units="prices", freq=freq, accept="all")
    assert_close(beta, fit_slope(expected.iloc[:, 0], expected.iloc[:, 1]))

    last_dates = STOCK.index.to_series().resample(pandas_freq).last()
    assert list(STOCK.capm.rolling(60, step=freq).beta(MARKET).index) == list(last_dates)


def test_fiscal_freq_must_match_quarterly_data():
    quarterly = as_prices(STOCK).resample("QE-NOV").last()[:-1]
    options = {"market": as_prices(MARKET), "units": "prices", "accept": "all"}
    assert quarterly.capm.beta(freq="QE-NOV", **options) == quarterly.capm.beta(freq="Q", **options)
    with expect_error(contains=["Q-OCT", "quarterly"]):
        quarterly.capm.beta(freq="QE-OCT", **options)


def test_step_of_several_periods_keeps_every_nth_period():
    weekly = STOCK.capm.rolling(60, step="W").beta(MARKET)
    assert_close(STOCK.capm.rolling(60, step="2W").beta(MARKET)[:-1], weekly[1:-1:2])


@pytest.mark.parametrize(("freq", "fix"), [("2W", "W"), ("3ME", "Q"), ("7D", "W"), ("12M", "Y")])
def test_freq_of_several_periods_offers_a_single_period(freq, fix):
    with expect_error(contains=["depend on the period", f'freq="{fix}"']):
        STOCK.capm.beta(MARKET, freq=freq)


@pytest.mark.parametrize(
    ("window", "cause"),
    [
        ("20B", "business days"),
        ("2h", "requires intraday rows"),
        (pd.Timedelta(0), "must be"),
        (pd.DateOffset(month=6), "must be"),
        (pd.DateOffset(months=1, days=3), "must be"),
    ],
)
def test_unsupported_window_names_the_cause(window, cause):
    with expect_error(contains=["window", cause]):
        STOCK.capm.rolling(window).beta(MARKET)


def test_constant_row_level_is_dropped():
    stacked = RETURNS.rename_axis(index="date", columns="ticker").stack()
    betas = stacked.groupby("ticker").apply(lambda group: group.capm.beta(MARKET))
    assert_close(betas, [fit_slope(RETURNS[name], MARKET) for name in RETURNS])
    table = stacked.to_frame("ret").assign(market=np.repeat(MARKET.to_numpy(), RETURNS.shape[1]))
    assert_close(
        table.groupby("ticker").apply(lambda group: group.ret.capm.beta(group.market)), betas
    )
    with expect_error(contains=["MultiIndex", ".capm.panel("]):
        stacked.capm.beta(MARKET)
