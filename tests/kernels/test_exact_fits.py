"""In an exact or nearly exact fit, rounding error is never reported as a result."""

import numpy as np
import pytest
import statsmodels.api as sm

from tests.support.data import as_prices, assert_close, simulate_factors, simulate_returns

pytestmark = pytest.mark.usefixtures("each_backend")

RETURNS, MARKET = simulate_returns(300, 1)
NOISE = RETURNS["s0"] - 0.6 * MARKET


@pytest.mark.parametrize("cov", ["classical", "hc1", "hc3", "newey-west"])
@pytest.mark.parametrize("beta", [1, 1.7, -0.3])
def test_multiple_of_the_market_has_no_significant_alpha(beta, cov):
    asset = beta * MARKET
    full_sample = asset.capm.summary(MARKET, cov=cov)
    rolling = asset.capm.rolling(60).summary(MARKET, cov=cov).dropna(subset="beta")
    for summary in (full_sample, rolling):
        assert_close(summary["beta"], np.full(len(summary), beta))
        assert (summary[["alpha", "alpha_se", "beta_se"]] == 0).all(axis=None)
        assert summary[["alpha_t", "alpha_p"]].isna().all(axis=None)


def test_rescaled_prices_have_no_significant_alpha():
    prices = as_prices(MARKET)
    summary = (prices / 7).capm.summary(prices, units="prices", rf_annual=0.03)
    assert summary["alpha"].item() == 0
    assert np.isnan(summary["alpha_p"].item())


def test_exact_fit_keeps_a_real_alpha():
    summary = (MARKET - 1e-6).capm.ewm(30).summary(MARKET).iloc[10:]
    assert_close(summary["alpha"], np.full(len(summary), -1e-6))
    assert (summary["alpha_p"] == 0).all()


def test_unused_factor_of_an_exact_fit_is_not_significant():
    table = (1.3 * MARKET).capm.fit(MARKET, factors=simulate_factors(MARKET)).coefficients()
    assert_close(table["estimate"], [0, 1.3, 0, 0], atol=0)
    assert table["p"].isna().tolist() == [True, False, True, True]


@pytest.mark.parametrize("noise_scale", [1e-4, 1e-6, 1e-8])
def test_nearly_exact_fit_matches_statsmodels(noise_scale):
    asset = 1.2 * MARKET + noise_scale * NOISE
    for summary, rows in (
        (asset.capm.summary(MARKET), slice(None)),
        (asset.capm.rolling(60).summary(MARKET), slice(-60, None)),
    ):
        expected = sm.OLS(asset[rows], sm.add_constant(MARKET[rows])).fit()
        actual = summary.iloc[-1]
        assert_close(actual[["alpha_se", "beta_se"]], expected.bse, rtol=1e-6, atol=0)
        assert_close(actual[["alpha_t", "beta_t"]], expected.tvalues, rtol=1e-5)


@pytest.mark.parametrize("row", [0, 17, 299])
def test_hc3_is_undefined_for_a_coefficient_that_one_row_determines(row):
    """The other coefficients have the errors of a fit without that row."""
    dummy = (0 * MARKET).rename("dummy")
    dummy.iloc[row] = 0.01
    fit = RETURNS["s0"].capm.fit(MARKET, factors=dummy.to_frame(), cov="hc3", accept="all")
    is_kept = dummy == 0
    reference = sm.OLS(RETURNS["s0"][is_kept], sm.add_constant(MARKET[is_kept])).fit(cov_type="HC3")
    assert_close(fit.coefficients()["se"], [*reference.bse, np.nan])


@pytest.mark.parametrize("spread", [0, 1e-4])
@pytest.mark.parametrize(
    "options", [{}, {"cov": "hc3"}, {"cov": "newey-west"}, {"method": "huber"}], ids=str
)
def test_constant_spread_over_rf_has_a_beta_of_zero(spread, options):
    rf = 0 * MARKET + np.linspace(1e-4, 2e-4, len(MARKET))
    asset = (1 + rf + spread) - 1
    accessors = [asset.capm, asset.capm.rolling(60)]
    if not options:
        accessors.append(asset.capm.ewm(60))
    for accessor in accessors:
        summary = accessor.summary(MARKET, rf, **options).tail(200)
        assert (summary[["beta", "beta_se"]] == 0).all(axis=None)
        assert summary["beta_p"].isna().all()
        assert_close(summary["alpha"], np.full(len(summary), spread))
        assert summary["alpha_p"].isna().all() == (spread == 0)


@pytest.mark.parametrize("decimals", range(6, 17))
def test_huber_converges_on_a_rounded_multiple_of_the_market(decimals):
    betas = (1.3 * MARKET).round(decimals).capm.rolling(60).beta(MARKET, method="huber").iloc[59:]
    assert_close(betas, np.full(len(betas), 1.3), atol=100 * 10.0**-decimals)


def test_undefined_hc3_error_has_a_note():
    market = 0 * MARKET + 0.001
    market.iloc[40] = 0.02
    summary = RETURNS["s0"].capm.summary(market, cov="hc3", units="decimal", accept="all")
    assert np.isnan(summary["beta_se"].item())
    assert "leverage of 1" in summary["note"].item()
