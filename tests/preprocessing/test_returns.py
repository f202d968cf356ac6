"""Computing returns from prices, and converting between units."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_prices, assert_close, fit_slope, simulate_rates, simulate_returns
from tests.support.diagnostics import expect_error

PRICES, MARKET_PRICES = map(as_prices, simulate_returns(1500))


def compute_simple_returns(prices):
    return prices / prices.shift() - 1


@pytest.mark.parametrize(
    ("freq", "pandas_freq"), [("W", "W-FRI"), ("W-MON", "W-MON"), ("M", "ME"), ("Y", "YE")]
)
def test_each_period_uses_its_last_valid_price(freq, pandas_freq):
    prices = PRICES[:"2020-09-15"].copy()
    prices.loc[["2015-03-31", "2015-05-01"], "s0"] = np.nan  # A month end and a Friday.
    expected = compute_simple_returns(prices.resample(pandas_freq).last()).iloc[1:-1]
    actual = prices.capm.returns(freq)
    assert_close(actual, expected)
    assert actual.index.tolist() == expected.index.tolist()
    market_returns = compute_simple_returns(MARKET_PRICES.resample(pandas_freq).last())
    betas = prices.capm.beta(MARKET_PRICES, units="prices", freq=freq)
    assert_close(betas["s0"], fit_slope(expected["s0"], market_returns))


@pytest.mark.parametrize(
    ("last_price_date", "freq", "expected_last_label"),
    [
        ("2018-03-29", "M", "2018-03-31"),  # 2018-03-30 was Good Friday.
        ("2018-03-29", "W", "2018-03-30"),
        ("2018-06-29", "M", "2018-06-30"),
        ("2018-06-28", "M", "2018-05-31"),
        ("2018-06-28", "W", "2018-06-22"),
    ],
)
def test_last_period_is_dropped_only_if_incomplete(last_price_date, freq, expected_last_label):
    returns = PRICES[:last_price_date].capm.returns(freq)
    assert returns.index[-1] == pd.Timestamp(expected_last_label)


def test_mid_month_delisting_gives_no_partial_month_return():
    prices = PRICES.copy()
    prices.loc["2017-06-10":, "s0"] = np.nan
    assert prices.capm.returns("M")["s0"].last_valid_index() == pd.Timestamp("2017-05-31")


def test_absent_month_gives_two_missing_returns():
    monthly_prices = PRICES["s0"].resample("ME").last()[:"2019"]
    assert monthly_prices.drop(monthly_prices.index[5]).capm.returns().isna().sum() == 2


@pytest.mark.parametrize("price", [0.0, -3.0])
def test_non_positive_price_raises(price):
    prices = PRICES.copy()
    prices.loc["2015-02-02", "s1"] = price
    with expect_error(contains=["'s1'", "2015-02-02"]):
        prices.capm.returns()
    with expect_error(contains=["'s1'", "2015-02-02"]):
        prices.capm.beta(MARKET_PRICES, units="prices")


@pytest.mark.parametrize("freq", [None, "M"])
def test_every_combination_of_units_gives_the_same_fit(freq):
    returns, market = simulate_returns(1826)
    rf = simulate_rates(market)
    asset_converters = {
        "decimal": lambda decimals: decimals[1:],
        "percent": lambda decimals: 100 * decimals[1:],
        "prices": as_prices,
    }
    market_converters = asset_converters | {"log": lambda decimals: np.log1p(decimals[1:])}
    expected = returns[1:].capm.summary(market, rf, freq=freq, start="2015-02")[["beta", "alpha"]]
    for asset_units, convert_assets in asset_converters.items():
        alpha_scale = 100 if asset_units == "percent" else 1
        for market_units, convert_market in market_converters.items():
            # rf has the units of the market, or is decimal if the market is given as prices.
            converted_rf = rf if market_units == "prices" else convert_market(rf)
            actual = convert_assets(returns).capm.summary(
                convert_market(market),
                converted_rf,
                freq=freq,
                units={"assets": asset_units, "market": market_units},
                start="2015-02",
            )
            assert_close(actual[["beta", "alpha"]], expected * [1, alpha_scale], rtol=1e-8)


def test_log_returns_annualize_by_summation():
    returns, market = simulate_returns()
    daily_rf = np.log(1.04) / 252
    expected = 252 * np.polyfit(market - daily_rf, returns - daily_rf, 1)[1]
    assert_close(returns.capm.alpha(market, units="log", rf_annual=0.04, annualize=True), expected)
