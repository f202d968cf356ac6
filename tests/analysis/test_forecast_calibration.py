"""The bias of the forecast and the coverage of its interval, for constant betas."""

import numpy as np
import pandas as pd
import pytest

HISTORY_DAYS = 750
HORIZON_DAYS = 252
DATES = pd.bdate_range("2015-01-01", periods=HISTORY_DAYS + HORIZON_DAYS)
BETAS = np.repeat([-4, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 4, 5], 20)
MARKET_COUNT = 5


def simulate_forecasts(rng, market_volatility, noise):
    """Return each asset's forecast, its true beta, and whether the interval covers the outcome."""
    market = pd.Series(rng.normal(0.0003, market_volatility, len(DATES)), DATES)
    values = np.outer(market, BETAS) + rng.normal(0, noise, (len(DATES), len(BETAS)))
    returns = pd.DataFrame(values, DATES)
    table = returns[:HISTORY_DAYS].capm.forecast(market, interval=0.8, accept="all")
    outcomes = pd.Series(np.polyfit(market[HISTORY_DAYS:], returns[HISTORY_DAYS:], 1)[0])
    return table.assign(beta=BETAS, is_covered=outcomes.between(table["low"], table["high"]))


def summarize_by_beta(market_volatility, noise):
    rng = np.random.default_rng(0)
    tables = [simulate_forecasts(rng, market_volatility, noise) for _ in range(MARKET_COUNT)]
    return pd.concat(tables).groupby("beta").mean()


@pytest.mark.parametrize("market_volatility", [0.005, 0.01, 0.025])
@pytest.mark.parametrize("noise", [0.001, 0.01, 0.02, 0.05])
def test_constant_beta_has_a_bounded_bias_and_is_covered(market_volatility, noise):
    summary = summarize_by_beta(market_volatility, noise)
    one_year_standard_error = noise / market_volatility / np.sqrt(HORIZON_DAYS)
    bias = summary["forecast"] - summary.index
    assert bias.abs().max() < 2.5 * one_year_standard_error
    assert bias[[-4, 5]].abs().max() < one_year_standard_error
    assert summary["is_covered"].min() > 0.6
    assert summary["is_covered"].mean() > 0.77


@pytest.mark.parametrize("market_volatility", [0.005, 0.01])
def test_coverage_is_near_80_percent_if_sampling_error_dominates(market_volatility):
    summary = summarize_by_beta(market_volatility, noise=10 * market_volatility)
    assert summary["is_covered"].mean() == pytest.approx(0.8, abs=0.06)
