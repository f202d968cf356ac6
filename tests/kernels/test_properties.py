"""Identities that every least-squares fit satisfies, and the plain regression functions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pandas_capm as capm
from tests.support.data import assert_close, simulate_returns

pytestmark = pytest.mark.usefixtures("each_backend")

seeds = st.integers(0, 10**6)


def center_exactly(values):
    fractions = np.array([Fraction(value) for value in values])
    return fractions - fractions.sum() / len(fractions)


@given(seeds, st.integers(30, 200))
def test_least_squares_identities(seed, row_count):
    returns, market = simulate_returns(row_count, seed=seed, missing_fraction=0.1)
    fit = returns.capm.fit(market)
    table, residuals = fit.summary(), fit.residuals()
    assert_close(residuals.sum(), 0)
    assert_close(residuals.mul(market, axis=0).sum(), 0)
    assert_close(residuals + fit.fitted(), returns)
    correlation = returns.corrwith(market)
    vol_ratio = returns.apply(lambda column: column.std() / market[column.notna()].std())
    assert_close(
        table[["r2", "beta", "corr", "vol_ratio"]],
        np.transpose([correlation**2, correlation * vol_ratio, correlation, vol_ratio]),
    )


@given(seeds, st.floats(-1e-4, 3e-4))
def test_constant_rf_changes_only_alpha(seed, rf):
    returns, market = simulate_returns(60, seed=seed)
    beta = returns.capm.beta(market)
    assert_close(returns.capm.beta(market, rf), beta)
    assert_close(returns.capm.alpha(market, rf), returns.capm.alpha(market) - rf * (1 - beta))
    assert_close(market.capm.beta(market, rf), 1, 1e-15)


@given(seeds)
def test_beta_is_independent_of_other_columns(seed):
    returns, market = simulate_returns(80, seed=seed, missing_fraction=0.2)
    assert_close(
        returns.capm.beta(market),
        [column.capm.beta(market) for _, column in returns.items()],
        1e-13,
    )


@given(seeds, st.sampled_from([0, 1e4, 1e9]))
def test_slope_equals_exact_arithmetic_with_a_large_offset(seed, offset):
    x, noise = np.random.default_rng(seed).normal(size=(2, 20))
    x, y = x + offset, 2 * x + noise + offset
    centered_x, centered_y = center_exactly(x), center_exactly(y)
    exact = (centered_x @ centered_y) / (centered_x @ centered_x)
    assert_close(capm.ols_fit(x, y)[1], float(exact), 1e-14)


@pytest.mark.parametrize("level", [0.0, 0.001, 0.1, 1e9])
def test_constant_market_gives_nan(level):
    returns, market = simulate_returns(37)
    table = returns.capm.summary(market * 0 + level, units="decimal")
    assert table[["beta", "alpha", "r2", "corr", "vol_ratio"]].isna().all(axis=None)
    assert set(table["note"]) == {"the market does not vary"}


def test_gradient_descent_follows_the_textbook_update():
    x, y = np.random.default_rng(0).normal(1, 1, (2, 30))
    theta, costs = np.zeros(2), []
    for _ in range(6):
        errors = theta[0] + theta[1] * x - y
        costs.append((errors**2).mean() / 2)
        final_theta, theta = theta, theta - 0.1 * np.array([errors.mean(), (errors * x).mean()])
    with pytest.warns(RuntimeWarning, match="not converged"):
        descent = capm.gradient_descent(x, y, step=0.1, max_iter=5)
    assert_close([*descent.costs, descent.alpha, descent.beta], [*costs, *final_theta])
    assert not descent.converged


def test_gradient_descent_converges_to_least_squares_on_raw_returns():
    returns, market = simulate_returns()
    descent = capm.gradient_descent(market, returns["s0"])
    assert_close([descent.beta, descent.alpha], np.polyfit(market, returns["s0"], 1))
    assert descent.converged
    assert (np.diff(descent.costs) <= 1e-18).all()
    with pytest.raises(capm.CapmError, match="smaller step"):
        capm.gradient_descent(market, returns["s0"], step=3)


def test_plain_functions_pair_series_by_label_and_skip_unit_checks():
    x = pd.Series([100.0, 101, 105, 103], list("abcd"))
    y = pd.Series([207.0, 211, 203, np.nan], list("dcba"))
    assert_close(capm.ols_fit(x, y), (1, 2))
    assert capm.residuals(x, y).index.equals(y.index)


@pytest.mark.parametrize(
    ("x", "y", "expected_message"),
    [
        ([1, 2], [1, 2, 3], "2 values"),
        ([], [], "no rows"),
        ([1, "a"], [1, 2], "'a'"),
        ([1, np.inf], [1, 2], "inf"),
        (3, 4, "column of numbers"),
    ],
)
def test_plain_functions_reject_invalid_input(x, y, expected_message):
    with pytest.raises(capm.CapmError, match=expected_message):
        capm.ols_fit(x, y)
