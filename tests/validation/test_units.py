"""Detection of prices or percentages that are passed as decimal returns."""

import numpy as np
import pytest

from benchmarks import unit_checks
from tests.support.data import (
    as_prices,
    assert_close,
    fit_slope,
    require_public_data,
    simulate_factors,
    simulate_returns,
)
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns()
BETAS, ALPHAS = np.polyfit(MARKET, RETURNS, 1)

ALL_PRICES_FIXES = [("units", "prices"), ("units", "decimal")]
ASSET_PRICES_FIXES = [("units", {"assets": "prices", "market": "decimal"}), ("units", "decimal")]
ASSET_PERCENT_FIXES = [("units", {"assets": "percent", "market": "decimal"}), ("accept", "scale")]
MARKET_PERCENT_FIXES = [("units", {"assets": "decimal", "market": "percent"}), ("accept", "scale")]


@pytest.mark.parametrize(
    ("returns", "market", "fragments", "fixes"),
    [
        pytest.param(as_prices(RETURNS), as_prices(MARKET), [], ALL_PRICES_FIXES, id="prices"),
        pytest.param(as_prices(RETURNS) / 1000, MARKET, [], ASSET_PRICES_FIXES, id="low prices"),
        pytest.param(RETURNS + 1, MARKET + 1, ["1 +"], ALL_PRICES_FIXES, id="gross returns"),
        pytest.param(RETURNS * 100, MARKET, ["'s0'"], ASSET_PERCENT_FIXES, id="percent assets"),
        pytest.param(RETURNS, MARKET * 100, ["'index'"], MARKET_PERCENT_FIXES, id="percent market"),
        pytest.param(
            RETURNS,
            (MARKET * 100).clip(-1),
            ["volatility"],
            MARKET_PERCENT_FIXES,
            id="percent market with no value below -1",
        ),
    ],
)
def test_suspected_units_raise_unless_declared(returns, market, fragments, fixes):
    with expect_error(contains=fragments, fixes=fixes):
        returns.capm.beta(market)
    assert_close(returns.capm.beta(market, units="decimal"), np.polyfit(market, returns, 1)[0])


def test_r2_allows_mixed_units_because_it_is_scale_invariant():
    assert_close(RETURNS.capm.r2(MARKET * 100), RETURNS.corrwith(MARKET) ** 2)


def test_undeclared_percent_raises_only_if_the_result_depends_on_the_scale():
    returns, market = RETURNS * 100, MARKET * 100
    summary = returns.capm.summary(market)
    assert_close(summary[["beta", "alpha"]], np.transpose([BETAS, ALPHAS * 100]))
    assert summary["alpha_annual"].isna().all()
    assert_close(returns.capm.beta(market, rf_annual=0.04), BETAS)
    for options in ({"annualize": True}, {"rf_annual": 0.04}, {"freq": "M"}):
        with expect_error(fixes=[("units", "percent"), ("units", "decimal")]):
            returns.capm.alpha(market, **options)
        expected = 100 * RETURNS.capm.alpha(MARKET, **options)
        assert_close(returns.capm.alpha(market, units="percent", **options), expected)


@pytest.mark.parametrize("options", [{"freq": "M"}, {"method": "frazzini-pedersen"}])
def test_check_lists_mixed_units_when_the_fit_needs_the_scale(options):
    returns, market = simulate_returns(600, 1)
    findings = returns.capm.check(100 * market, **options)
    assert "scale" in findings["kind"].tolist()


def test_percent_factors_with_a_decimal_market_raise():
    units_fix = ("units", {"market": "decimal", "factors": "percent"})
    with expect_error(contains=["'SMB'"], fixes=[units_fix, ("accept", "scale")]):
        RETURNS.capm.beta(MARKET, factors=simulate_factors(MARKET) * 100)


def test_column_in_wrong_units_invalidates_only_that_asset():
    frame = RETURNS.assign(a=RETURNS["s0"] * 100, b=as_prices(RETURNS["s0"]))
    summary = frame.capm.summary(MARKET)
    assert_close(summary["beta"], [*BETAS, np.nan, np.nan])
    assert "percent" in summary.loc["a", "note"]
    assert "prices" in summary.loc["b", "note"]
    assert frame.capm.residuals(MARKET)["a"].isna().all()
    rolling_summary = frame.capm.rolling(50).summary(MARKET).loc["a"]
    assert rolling_summary["beta"].isna().all()
    assert rolling_summary["note"][49:].str.contains("percent").all()


@pytest.mark.parametrize("scenario", unit_checks.SCENARIOS)
def test_unusual_but_valid_data_do_not_raise(scenario):
    for sample in unit_checks.simulate_samples(scenario, 40):
        assert np.isfinite(sample.asset.capm.alpha(sample.market, **sample.options))


@pytest.mark.slow
def test_real_data_have_no_false_positives_and_wrong_units_are_detected():
    require_public_data("panels")
    counts = unit_checks.count_real_data_rejections()
    assert (counts["false_positives"] == 0).all()
    assert (counts["detected"] >= 0.97 * counts["mis_scaled"]).all()


def test_market_returns_beside_prices_get_a_fix_that_works():
    returns, market = simulate_returns(300, 1)
    prices = as_prices(returns["s0"])
    with expect_error(fixes=[("units", {"assets": "prices"})]):
        prices.capm.beta(market, units="prices")
    beta = prices.capm.beta(market, units={"assets": "prices"})
    assert_close(beta, fit_slope(returns["s0"][1:], market[1:]))
