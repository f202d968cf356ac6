"""Backtests with delistings, new listings and incomplete periods, against plain pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_long, as_prices, assert_close, simulate_returns
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning

pytestmark = FAIL_ON_WARNING

RETURNS, MARKET = simulate_returns(200, 3)
WEIGHTS = {"s0": 0.5, "s1": 0.3, "s2": 0.2}
RF = 0.0001
DELISTED = RETURNS.assign(s1=RETURNS["s1"].iloc[:150])


def compute_rolling_betas(returns, market, window):
    return returns.rolling(window).cov(market).div(market.rolling(window).var(), axis=0)


@pytest.mark.parametrize("attribute", ["returns", "hedged_returns"])
@pytest.mark.parametrize("is_rolling", [False, True])
def test_delisted_holding_warns_with_its_name_and_the_period_count(is_rolling, attribute):
    if is_rolling:
        portfolio = DELISTED.capm.rolling(40).portfolio(WEIGHTS, MARKET, RF)
    else:
        portfolio = DELISTED.capm.fit(MARKET, RF).portfolio(WEIGHTS)
    first_date = f"{RETURNS.index[150]:%Y-%m-%d}"
    with expect_warning(contains=["'s1'", "50", first_date], fixes=[("missing_returns", "cash")]):
        assert getattr(portfolio, attribute).iloc[150:].isna().all()


@pytest.mark.parametrize("is_long", [False, True])
def test_missing_returns_cash_holds_a_delisted_weight_in_cash(is_long):
    accessor, market = DELISTED.capm, MARKET
    if is_long:
        accessor, market = as_long(DELISTED, MARKET).capm.panel("id", "date", "ret"), "mkt"
    portfolio = accessor.rolling(40).portfolio(WEIGHTS, market, RF, missing_returns="cash")

    weights = pd.Series(WEIGHTS)
    assert_close(portfolio.returns, DELISTED.fillna(RF) @ weights)
    exposures = compute_rolling_betas(RETURNS, MARKET, 40).shift().mul(MARKET - RF, axis=0)
    assert_close(
        portfolio.hedged_returns, (RETURNS - exposures).mask(DELISTED.isna(), RF) @ weights
    )


def test_holding_without_any_return_warns():
    windows = RETURNS.assign(s2=np.nan).capm.rolling(40)
    with expect_warning(contains=["'s2'", "200"]):
        assert windows.portfolio(WEIGHTS, MARKET).returns.isna().all()


def test_new_listing_without_a_beta_warns_only_for_hedged_returns():
    returns = RETURNS.assign(s2=RETURNS["s2"].iloc[100:])
    weights = pd.DataFrame({"s0": [1.0, 0.9], "s2": [0.0, 0.1]}, RETURNS.index[[50, 110]])
    portfolio = returns.capm.rolling(40).portfolio(weights, MARKET)
    assert portfolio.returns.notna().all()
    with expect_warning(contains=["'s2'", "89", "min_periods"], fixes=[]):
        assert portfolio.hedged_returns.isna().sum() == 89


def test_periods_before_the_first_window_cause_no_warning():
    hedged_returns = RETURNS.capm.rolling(40).portfolio(WEIGHTS, MARKET).hedged_returns
    assert hedged_returns.isna().tolist() == [True] * 40 + [False] * 160


def test_invalid_missing_returns_is_rejected():
    with expect_error(subject="missing_returns"):
        RETURNS.capm.fit(MARKET).portfolio(WEIGHTS, missing_returns="zero")


def test_empty_rows_of_weights_are_skipped_only_at_the_start():
    weights = pd.DataFrame({"s0": [np.nan, 1.0, np.nan]}, RETURNS.index[[50, 100, 150]])
    windows = RETURNS.capm.rolling(40)
    assert_close(windows.portfolio(weights.iloc[:2], MARKET).returns, RETURNS["s0"].iloc[101:])
    with expect_error(contains=[f"{RETURNS.index[150]:%Y-%m-%d}", "cash"]):
        windows.portfolio(weights, MARKET)


@pytest.mark.parametrize("freq", ["W", "M"])
def test_weights_in_an_incomplete_period_use_the_last_complete_window(freq):
    returns, market = simulate_returns(400, 1)
    prices = as_prices(returns.assign(market=market))

    def compute_beta(data, date):
        weights = pd.DataFrame({"s0": 1.0}, [date])
        return data.capm.rolling(8).portfolio(weights, units="prices", freq=freq).beta

    for date in prices.index[330:356]:
        assert_close(compute_beta(prices[:date], date), compute_beta(prices, date))


def test_weights_with_the_label_of_a_month_start_row_use_the_window_of_that_row():
    returns, market = simulate_returns(40, 1, freq="MS")
    weights = pd.DataFrame({"s0": 1.0}, returns.index[15:])
    portfolio = returns.capm.rolling(12).portfolio(weights, market)
    betas = compute_rolling_betas(returns, market, 12)["s0"]
    assert_close(portfolio.beta, betas.iloc[15:])
    assert_close(portfolio.hedged_returns, (returns["s0"] - betas.shift() * market).iloc[16:])


def test_expanding_hedge_requires_twenty_observations_by_default():
    def count_missing(windows):
        return windows.hedged_returns(MARKET)["s0"].isna().sum()

    assert count_missing(RETURNS.capm.expanding()) == 20
    assert count_missing(RETURNS.capm.ewm(halflife=60)) == 20
    assert count_missing(RETURNS.capm.expanding(min_periods=5)) == 5


def test_window_that_is_too_short_for_the_estimator_is_rejected():
    returns, market = simulate_returns(760, 1)
    options = {"method": "frazzini-pedersen", "units": "decimal"}
    with expect_error(subject="method", contains=["752"]):
        returns.capm.rolling(751).beta(market, **options)
    assert returns.capm.rolling(752).beta(market, **options)["s0"].count() == 9


def test_advice_to_exclude_a_crash_affects_one_asset_and_resolves_the_warning():
    returns = RETURNS.assign(market=MARKET)
    crash_date = returns.index[120]
    returns.loc[crash_date, "s1"] = -0.6
    windows = as_prices(returns).capm.rolling(40)
    with expect_warning(kind="split") as records:
        windows.hedged_returns(units="prices")
    fix = records[0].message.fixes[0]
    assert (fix.option, fix.value) == ("exclude", {"s1": f"{crash_date:%Y-%m-%d}"})

    hedged_returns = windows.hedged_returns(**fix.applied_to({"units": "prices"}))
    assert hedged_returns.loc[crash_date].isna().tolist() == [False, True, False]
