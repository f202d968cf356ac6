"""Huber's robust regression, against statsmodels' RLM."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.support.data import (
    as_long,
    assert_close,
    read_panel_prices,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1400, 4, missing_fraction=0.01)
RF = simulate_rates(MARKET)


def test_huber_matches_statsmodels_in_every_layout():
    skewed_returns = RETURNS[:200] + 0.05 * (RETURNS[:200] > 0.02)
    design = sm.add_constant((MARKET - RF)[:200])
    model = sm.RLM(skewed_returns["s0"] - RF[:200], design, missing="drop")
    reference = model.fit(tol=1e-12, conv="coefs")

    fit = skewed_returns.capm.fit(MARKET, RF, method="huber")
    rolling = skewed_returns.capm.rolling(200, step=199)
    panel = as_long(skewed_returns, MARKET, rf=RF).capm.panel("id", "date", "ret")
    summary_rows = [
        fit.summary().loc["s0"],
        rolling.summary(MARKET, RF, method="huber").loc["s0"].iloc[-1],
        panel.summary(method="huber").loc["s0"],
    ]
    expected = [*reference.params, *reference.bse]
    for row in summary_rows:
        assert_close(row[["alpha", "beta", "alpha_se", "beta_se"]], expected, rtol=1e-6)
    assert_close(fit.residuals()["s0"].dropna(), reference.resid, rtol=0, atol=1e-9)


@pytest.mark.parametrize("row_count", [12, 61, 400])
def test_huber_matches_statsmodels_for_many_heavy_tailed_assets(row_count):
    returns, market = simulate_returns(row_count, 700, seed=row_count, missing_fraction=0.05)
    returns += 0.003 * np.random.default_rng(row_count).standard_t(3, returns.shape)
    betas = returns.capm.beta(market, method="huber", accept="all")
    for name in returns.columns[::50]:
        model = sm.RLM(returns[name], sm.add_constant(market), missing="drop")
        reference = model.fit(maxiter=500, tol=1e-12, conv="coefs")
        assert_close(betas[name], reference.params.iloc[1], rtol=1e-6)


def test_huber_matches_reference_values_for_aapl():
    prices, market_prices = read_panel_prices("sp500_2013_2018")
    row = prices["AAPL"].capm.summary(market_prices, units="prices", method="huber").iloc[0]
    assert_close(row[["alpha", "beta", "beta_se"]], [0.00036033, 1.078967, 0.036888], rtol=2e-5)


def test_huber_handles_an_exact_fit_and_returns_nan_for_mostly_zero_returns():
    thin_returns = RETURNS["s0"].where(np.arange(len(MARKET)) % 4 == 0, 0.0)
    returns = pd.DataFrame({"thin": thin_returns, "exact": 2 * MARKET})
    summary = returns.capm.summary(MARKET, method="huber")
    assert_close(summary[["beta", "beta_se"]], [[np.nan, np.nan], [2, 0]])
    assert "huber" in summary.loc["thin", "note"].lower()


def test_huber_does_not_accept_cov():
    with expect_error(subject="cov", fixes=[("cov", None), ("method", None)]):
        RETURNS.capm.summary(MARKET, method="huber", cov="hc1")
