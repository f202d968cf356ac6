"""Data that are unusual but valid are computed and listed, without a Python warning."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.support.data import (
    as_prices,
    assert_close,
    fit_slope,
    read_panel_prices,
    simulate_returns,
)
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.validation.anomalies import DATES, MARKET, MARKET_PRICES, PRICES, RETURNS

pytestmark = FAIL_ON_WARNING


def test_influential_return_warns_only_if_it_dominates_the_estimate():
    market = MARKET[:30].mask(DATES[:30] == DATES[7], -0.04)
    for size, is_dominant in ((0.04, False), (0.3, True)):
        returns = RETURNS["s0"][:30].mask(DATES[:30] == DATES[7], size)
        influence = sm.OLS(returns, sm.add_constant(market)).fit().get_influence()
        assert (influence.resid_studentized_external[7] > 8) == is_dominant
        if is_dominant:
            with expect_warning(kind="outlier"):
                fit = returns.capm.fit(market)
        else:
            fit = returns.capm.fit(market)
        assert fit.check()["kind"].tolist() == ["outlier"]
        assert f"{DATES[7]:%Y-%m-%d}" in fit.summary()["note"].iloc[0]


def test_groups_of_one_month_give_no_warning():
    betas = RETURNS.groupby(pd.Grouper(freq="QE")).apply(lambda rows: rows[:21].capm.beta(MARKET))
    assert_close(betas.loc["2016-03-31", "s1"], fit_slope(RETURNS["s1"]["2016":][:21], MARKET))


@pytest.mark.parametrize("average_length", [20, 50, 100])
@pytest.mark.parametrize("is_prices", [False, True])
def test_strategy_that_moves_in_and_out_of_cash_is_computed(average_length, is_prices):
    is_invested = MARKET_PRICES.gt(MARKET_PRICES.rolling(average_length).mean())
    returns = (RETURNS["s2"] * is_invested.shift(fill_value=False)).rename("trend")
    if is_prices:
        fit = as_prices(returns).capm.fit(MARKET_PRICES, units="prices")
        returns = returns[1:]
    else:
        fit = returns.capm.fit(MARKET)
    assert_close(fit.beta(), fit_slope(returns, MARKET))
    assert "zero returns" in fit.summary()["note"].iloc[0] or is_prices
    assert not fit.check().empty


def test_repeated_stale_prices_are_not_mistaken_for_cash():
    prices = PRICES["s2"].mask(DATES.month > 6).ffill()
    with expect_error(kind="frozen"):
        prices.capm.beta(MARKET_PRICES, units="prices")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pandas_capm.CapmWarning")
def test_few_large_stocks_warn_on_monthly_returns_through_2008():
    prices, market_prices = read_panel_prices("sp500_2000_2012")
    returns, market = (
        table.resample("ME").last().pct_change().loc["2006":"2010"]
        for table in (prices, market_prices)
    )
    returns = returns.dropna(axis=1, how="all")
    findings = returns.capm.check(market)
    is_reported = findings["detail"].str.endswith(("rejected", "warning"))
    assert findings.loc[is_reported, "asset"].nunique() <= 0.05 * returns.shape[1]


def test_smooth_or_sorted_market_is_not_taken_for_overlapping_returns():
    returns, market = simulate_returns(600, 1)
    smooth_market = market.ewm(alpha=0.2).mean()
    asset = returns["s0"] - 0.6 * market + smooth_market
    assert asset.capm.check(smooth_market).empty
    for key in (market, returns["s0"]):
        order = np.argsort(key.to_numpy())
        sorted_returns = pd.Series(returns["s0"].to_numpy()[order])
        assert "overlap" not in set(sorted_returns.capm.check(market.to_numpy()[order])["kind"])
