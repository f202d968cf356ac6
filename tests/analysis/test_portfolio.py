"""The beta, hedge and returns of a portfolio with constant or dated weights."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.analysis.factor_model import RF, fit_factor_model, fit_statsmodels
from tests.support.data import as_long, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error


def test_portfolio_beta_equals_the_beta_of_its_returns():
    returns, market = simulate_returns()
    fit = returns.capm.fit(market)
    portfolio = fit.portfolio({"s2": 0.7, "s0": -0.2})
    expected = fit_slope(0.7 * returns["s2"] - 0.2 * returns["s0"], market)
    assert_close(
        [portfolio.beta, portfolio.hedge, portfolio.holdings["contribution"].sum()],
        [expected, -expected, expected],
    )
    for invalid_weights in ({"other": 1}, [1, 2], [1, np.nan, 0]):
        with pytest.raises(capm.CapmError):
            fit.portfolio(invalid_weights)


def test_portfolio_can_hold_cash_and_the_market():
    returns, market = simulate_returns(120, freq="ME")
    fit = returns.capm.fit(market, RF)
    portfolio = fit.portfolio({"s2": 0.5, "s1": 0.2, "s0": 0.3, "Cash": 0.4, "index": -0.4})
    expected_returns = returns @ [0.3, 0.2, 0.5] + 0.4 * RF - 0.4 * market
    assert_close(portfolio.returns, expected_returns)
    assert_close(portfolio.beta, fit_slope(expected_returns - RF, market - RF))

    # Any unallocated weight earns the risk-free rate.
    assert_close(fit.portfolio({"s0": 0.6}).returns, 0.6 * returns["s0"] + 0.4 * RF)
    reversed_weights = pd.DataFrame({"weight": [0.5, 0.2, 0.3]}, ["s2", "s1", "s0"])
    assert_close(fit.portfolio(reversed_weights).returns, returns @ [0.3, 0.2, 0.5])
    hedged_weights = {"s0": 1, "market": fit.portfolio({"s0": 1}).hedge}
    assert_close(fit.portfolio(hedged_weights).returns.capm.beta(market, RF), 0)


def test_dated_weights_apply_to_the_returns_after_their_date():
    returns, market = simulate_returns(130, missing_fraction=0.02)
    dates = pd.to_datetime(["2014-12-31", "2015-02-28", "2015-04-15"])  # The second is a Saturday.
    weights = pd.DataFrame(
        {"s0": [1, 0.5, 0.2], "s2": [np.nan, 0.3, 0.8], "cash": [0, 0.2, 0]}, dates
    )
    betas = [fit_slope(returns["s0"], market), fit_slope(returns["s2"], market), 0]
    expected_returns = []
    for date, asset_returns in returns.iterrows():
        latest_weights = weights[weights.index < date].iloc[-1][["s0", "s2"]].dropna()
        expected_returns.append(latest_weights @ asset_returns[latest_weights.index])

    panel = as_long(returns, market, keep_missing=True).capm.panel("id", "date", "ret")
    for fit in (returns.capm.fit(market), panel.fit()):
        portfolio = fit.portfolio(weights[::-1])
        assert_close(portfolio.beta, weights.fillna(0) @ betas)
        assert_close(portfolio.holdings["contribution"].groupby("date").sum(), -portfolio.hedge)
        assert_close(portfolio.returns, expected_returns)


@pytest.mark.parametrize(
    ("date", "holding", "fragments"),
    [
        ("2013-05-31", "s0", ["'s0'", "2013-05-31"]),
        ("2031-01-31", "cash", ["2031-01-31"]),
        ("2015-06-30", "s2", ["'s2'", "2015-06-30"]),
        ("2018-06-30", "s9", ["'s9'"]),
    ],
    ids=["before the sample", "after the sample", "before the listing", "unknown asset"],
)
def test_weight_without_matching_returns_raises(date, holding, fragments):
    fit = fit_factor_model()
    with expect_error(contains=fragments):
        fit.portfolio(pd.DataFrame({holding: [1.0]}, [date]))


def test_currency_amounts_give_a_hedge_but_no_returns():
    portfolio = fit_factor_model().portfolio({"s0": 2e6})
    assert_close(portfolio.hedge, -2e6 * fit_statsmodels("s0").params["index"])
    with expect_error(contains=["weights", "2,000,000"]):
        _ = portfolio.returns


def test_dated_weights_are_restricted_to_the_sample_period():
    returns, market = simulate_returns(400)
    weights = pd.DataFrame({"s0": np.linspace(0.1, 1, 6)}, returns.index[::70])
    full_returns = returns.capm.fit(market).portfolio(weights).returns
    portfolio = returns.capm.fit(market, start="2015-06-01", as_of="2016-01-31").portfolio(weights)
    assert_close(portfolio.returns, full_returns["2015-06-01":"2016-01-31"])


def test_weights_after_as_of_are_not_read():
    returns, market = simulate_returns(400)
    weights = pd.DataFrame({"s0": np.linspace(0.1, 1, 3)}, returns.index[:210:70])
    later_weights = pd.DataFrame({"s0": ["n/a", 1], "unlisted": 1.0}, returns.index[[300, 300]])
    fit = returns.capm.fit(market, as_of="2015-12-31")
    actual, expected = fit.portfolio(pd.concat([weights, later_weights])), fit.portfolio(weights)
    assert_close(actual.beta, expected.beta)
    assert_close(actual.returns, expected.returns)
    with expect_error(subject="as_of", contains=["weights"]):
        fit.portfolio(later_weights[1:])
