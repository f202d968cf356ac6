"""Detection of a risk-free rate in the wrong units or for the wrong period."""

import numpy as np
import pandas as pd

from tests.support.data import assert_close, simulate_rates, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(36, freq="ME")
ASSET = RETURNS["s0"]
ANNUAL_QUOTES = pd.Series(
    np.random.default_rng(5).uniform(0.01, 0.08, 1200), pd.date_range("2014-12-01", periods=1200)
)


def fit_alpha(rf):
    """Return the reference alpha of `ASSET` on `MARKET`, both in excess of the monthly `rf`."""
    return np.polyfit(MARKET - rf, ASSET - rf, 1)[1]


def test_annual_rate_passed_as_rf_raises_for_results_that_depend_on_it():
    # A constant rate does not change the OLS beta.
    fit = ASSET.capm.fit(MARKET, 0.04)
    assert_close(fit.beta(), np.polyfit(MARKET, ASSET, 1)[0])
    assert fit.assumptions["Risk-free"].startswith("unresolved")
    assert fit.assumptions["Risk-free"] in repr(fit)
    for call in (fit.alpha, fit.summary, lambda: ASSET.capm.beta(MARKET, 0.04, method="upside")):
        with expect_error(contains=["60%"], fixes=[("rf_annual", 0.04), ("accept", "rate")]):
            call()
    with expect_error(kind="rate"):
        ASSET.capm.beta(MARKET, simulate_rates(MARKET) * 400)
    assert_close(ASSET.capm.alpha(MARKET, 0.04, accept="rate"), fit_alpha(0.04))


def test_rf_annual_in_percent_raises():
    for rf_annual in (4, ANNUAL_QUOTES * 100):
        with expect_error(subject="rf_annual", contains=["0.04", "4%"]):
            ASSET.capm.alpha(MARKET, rf_annual=rf_annual)


def test_implausible_rate_raises_unless_accepted():
    low_rates_in_percent = pd.Series(np.resize([0.0, 0.01, 0.0, 0.02, 0.01], 36), MARKET.index)
    for options in (
        {"rf": 0.015},
        {"rf": low_rates_in_percent},
        {"rf_annual": 0.5},
        {"rf": 0.015, "units": "decimal"},
    ):
        with expect_error(kind="rate"):
            ASSET.capm.alpha(MARKET, **options)
        assert ASSET.capm.check(MARKET, **options)["kind"].tolist() == ["rate"]
    expected = fit_alpha(1.5 ** (1 / 12) - 1)
    assert_close(ASSET.capm.alpha(MARKET, rf_annual=0.5, accept="rate"), expected)
    # The same rate as a Series raises no error.
    assert_close(ASSET.capm.alpha(MARKET, rf_annual=pd.Series(0.5, ANNUAL_QUOTES.index)), expected)


def test_decimal_rf_with_percent_returns_raises():
    rates = pd.Series(np.linspace(0.001, 0.003, len(MARKET)), MARKET.index)
    for decimal_rf in (rates, 0.002):
        with expect_error(kind="rate", contains=["decimal"]):
            (100 * ASSET).capm.alpha(100 * MARKET, decimal_rf)
    assert_close((100 * ASSET).capm.alpha(100 * MARKET, 100 * rates), 100 * fit_alpha(rates))
