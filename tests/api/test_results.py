"""The types, immutability and display of results."""

import dataclasses

import pandas as pd
import pytest

from tests.support.data import assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import assert_contains

RETURNS, MARKET = simulate_returns(80, missing_fraction=0.05)


def test_series_returns_a_float_and_frame_returns_a_series():
    assert type(RETURNS["s0"].capm.beta(MARKET)) is float
    assert isinstance(RETURNS[["s0"]].capm.beta(MARKET), pd.Series)


def test_fit_is_immutable_and_does_not_modify_its_inputs():
    returns, market = RETURNS.copy(), MARKET.copy()
    fit = returns.capm.fit(market, 1e-4)
    original_residuals = fit.residuals()
    returns.capm.rolling(20).summary(market, freq="W")
    pd.testing.assert_frame_equal(returns, RETURNS)

    # Overwrite both the inputs and the returned results.
    returns.iloc[:] = 0.0
    market.iloc[:] = 0.0
    betas = fit.beta()
    betas.iloc[0] = 9.0
    summary = fit.summary()
    summary.iloc[0, 0] = 9.0

    pd.testing.assert_frame_equal(fit.residuals(), original_residuals)
    assert_close(fit.beta(), [fit_slope(RETURNS[name], MARKET) for name in RETURNS])
    assert not returns.attrs
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.anything = 1


def test_repr_shows_assumptions_and_html_escapes_names():
    returns = RETURNS.rename(columns={"s0": "<b>"})
    fit = returns.capm.fit(MARKET.rename("<i>"), rf_annual=0.04)
    for text in (repr(fit), fit._repr_html_()):
        # The start date, the frequency, the risk-free rate and the treatment of missing values.
        assert_contains(text, "2015-01-01", "daily", "252", "4.00%", "left out")
    assert "<i>" not in fit._repr_html_()


def test_summary_without_p_values_keeps_the_other_columns():
    returns, market = simulate_returns()
    fit = returns.capm.fit(market, method="blume")
    expected = fit.summary().drop(columns=["beta_p", "beta_low", "beta_high", "alpha_p"])
    assert fit.summary(p_values=False).equals(expected)
