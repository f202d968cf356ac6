"""Each value of `method`, against a slow, direct implementation of its formula."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.support.data import assert_close, fit_slope, simulate_rates, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1400, 4, missing_fraction=0.01)
RF = simulate_rates(MARKET)
EXCESS_RETURNS, EXCESS_MARKET = RETURNS.sub(RF, axis=0), MARKET - RF
ROW_AGE = pd.Series(np.arange(len(MARKET))[::-1], MARKET.index)  # Zero for the last row.


def fit_wls(response, *regressors, weights=1.0):
    design = sm.add_constant(pd.concat(regressors, axis=1))
    return sm.WLS(response, design, weights, missing="drop").fit()


def compute_blume_beta(asset):
    return 2 / 3 * fit_slope(asset, EXCESS_MARKET) + 1 / 3


def compute_vasicek_beta(asset, prior=None):
    """Shrink toward `prior`, a (mean, standard deviation) pair, or else the cross-section."""
    if prior is None:
        all_betas = EXCESS_RETURNS.apply(fit_slope, x=EXCESS_MARKET)
        prior_mean, prior_variance = all_betas.mean(), all_betas.var()
    else:
        prior_mean, prior_variance = prior[0], prior[1] ** 2
    sampling_variance = fit_wls(asset, EXCESS_MARKET).bse.iloc[1] ** 2
    weight = prior_variance / (prior_variance + sampling_variance)
    return weight * fit_slope(asset, EXCESS_MARKET) + (1 - weight) * prior_mean


def compute_dimson_beta(asset, lag_count=1):
    lagged_markets = [EXCESS_MARKET.shift(lag) for lag in range(lag_count + 1)]
    return fit_wls(asset, *lagged_markets).params[1:].sum()


def compute_scholes_williams_beta(asset):
    autocorrelation = EXCESS_MARKET.where(asset.notna()).corr(EXCESS_MARKET.shift())
    slope_sum = sum(fit_slope(asset, EXCESS_MARKET.shift(lag)) for lag in (-1, 0, 1))
    return slope_sum / (1 + 2 * autocorrelation)


def compute_welch_beta(asset):
    lower_bound = np.minimum(-2 * EXCESS_MARKET, 4 * EXCESS_MARKET)
    upper_bound = np.maximum(-2 * EXCESS_MARKET, 4 * EXCESS_MARKET)
    winsorized = asset.clip(lower_bound, upper_bound)
    return fit_wls(winsorized, EXCESS_MARKET, weights=np.exp(-2 * ROW_AGE / 252)).params.iloc[1]


def compute_frazzini_pedersen_beta(asset):
    log_returns = np.log1p(pd.concat([asset, EXCESS_MARKET], axis=1))
    asset_volatility, market_volatility = log_returns[-252:].dropna().std()
    correlation = log_returns.rolling(3).sum()[-1260:].corr().iloc[0, 1]
    return 0.6 * correlation * asset_volatility / market_volatility + 0.4


# The options of a call, and a function from one asset's excess returns to its expected beta.
REFERENCE_IMPLEMENTATIONS = [
    ({"method": "blume"}, compute_blume_beta),
    ({"method": "vasicek"}, compute_vasicek_beta),
    (
        {"method": "vasicek", "prior": (1.0, 0.1)},
        lambda asset: compute_vasicek_beta(asset, prior=(1.0, 0.1)),
    ),
    ({"method": "dimson"}, compute_dimson_beta),
    ({"method": "dimson", "lags": 2}, lambda asset: compute_dimson_beta(asset, lag_count=2)),
    ({"method": "scholes-williams"}, compute_scholes_williams_beta),
    ({"method": "welch"}, compute_welch_beta),
    ({"method": "frazzini-pedersen"}, compute_frazzini_pedersen_beta),
    ({"method": "upside"}, lambda asset: fit_slope(asset, EXCESS_MARKET[EXCESS_MARKET > 0])),
    ({"method": "downside"}, lambda asset: fit_slope(asset, EXCESS_MARKET[EXCESS_MARKET < 0])),
]


@pytest.mark.parametrize(
    ("options", "compute_expected_beta"),
    REFERENCE_IMPLEMENTATIONS,
    ids=[str(options) for options, _ in REFERENCE_IMPLEMENTATIONS],
)
def test_method_matches_its_reference_implementation(options, compute_expected_beta):
    expected = [compute_expected_beta(EXCESS_RETURNS[name]) for name in RETURNS]
    assert_close(RETURNS.capm.beta(MARKET, RF, **options), expected)
    assert_close(RETURNS.capm.expanding().beta(MARKET, RF, **options).iloc[-1], expected)
    fit = RETURNS.capm.fit(MARKET, RF, **options)
    assert_close(fit.summary()["beta"], expected)
    assert_close(fit.residuals().mean(), 0)


def test_methods_reject_data_that_do_not_meet_their_requirements():
    monthly_returns, monthly_market = simulate_returns(60, freq="ME")
    with expect_error(contains=["daily", "monthly"]):
        monthly_returns.capm.beta(monthly_market, method="welch")
    with expect_error(contains=["daily", "monthly"]):
        monthly_returns.capm.forecast(monthly_market)
    with expect_error(contains=["daily", "monthly"]):
        monthly_returns.capm.backtest(monthly_market)
    with expect_error(fixes=[("prior", (1.0, 0.5))]):  # One asset has no cross-sectional prior.
        monthly_returns["s0"].capm.beta(monthly_market, method="vasicek")
    short_summary = RETURNS[:500].capm.summary(MARKET, method="frazzini-pedersen")
    assert short_summary["beta"].isna().all()
    assert "750" in short_summary["note"].iloc[0]


@pytest.mark.parametrize("cov", ["classical", "hc1"])
@pytest.mark.parametrize("method", ["blume", "vasicek"])
def test_shrinkage_changes_only_beta_and_its_standard_error(method, cov):
    model = sm.OLS(EXCESS_RETURNS["s0"], sm.add_constant(EXCESS_MARKET), missing="drop")
    reference = model.fit(cov_type="HC1" if cov == "hc1" else "nonrobust", use_t=True)
    raw_beta, raw_beta_se = reference.params.iloc[1], reference.bse.iloc[1]
    options = {"method": method, "cov": cov}
    if method == "vasicek":
        options["prior"] = (1.0, 0.03)
        weight = 0.03**2 / (0.03**2 + raw_beta_se**2)
        beta_se = weight**0.5 * raw_beta_se
    else:
        weight = 2 / 3
        beta_se = weight * raw_beta_se
    beta = weight * raw_beta + 1 - weight
    expected = {
        "beta": beta,
        "beta_se": beta_se,
        "beta_low": beta - stats.t.ppf(0.975, reference.df_resid) * beta_se,
        "beta_t": reference.tvalues.iloc[1],
        "alpha": reference.params.iloc[0],
        "alpha_se": reference.bse.iloc[0],
        "r2": reference.rsquared,
        "raw_beta": raw_beta,
        "raw_beta_se": raw_beta_se,
    }
    fit = RETURNS.capm.fit(MARKET, RF, **options)
    last_window = RETURNS.capm.expanding().summary(MARKET, RF, **options).loc["s0"].iloc[-1]
    for row in (fit.summary().loc["s0"], last_window):
        assert_close(row[list(expected)], list(expected.values()))
    assert_close(fit.coefficients().loc["s0"].iloc[1, :3], [beta, beta_se, expected["beta_t"]])
    assert_close(fit.residuals()["s0"].dropna(), reference.resid)


def test_vasicek_prior_ignores_extreme_betas_from_very_short_histories():
    returns = RETURNS.assign(
        two_rows=30 * MARKET[-2:], three_rows=-40 * MARKET[-3:] + [0.01, 0, -0.01]
    )
    betas = returns.capm.beta(MARKET, RF, method="vasicek", units="decimal")
    assert_close(betas[:4], [compute_vasicek_beta(EXCESS_RETURNS[name]) for name in RETURNS])


def test_dimson_standard_error_is_that_of_the_sum_of_slopes():
    reference = fit_wls(EXCESS_RETURNS["s0"], EXCESS_MARKET, EXCESS_MARKET.shift())
    summary = RETURNS.capm.summary(MARKET, RF, method="dimson")
    assert_close(summary.loc["s0", "beta_se"], reference.t_test([0, 1, 1]).sd.item())


@pytest.mark.parametrize("lags", [1, 3])
def test_exponentially_weighted_dimson_matches_weighted_least_squares(lags):
    regressors = [EXCESS_MARKET[:100].shift(lag) for lag in range(lags + 1)]
    weights = 0.5 ** (ROW_AGE[:100] / 20)
    reference = fit_wls(EXCESS_RETURNS["s0"][:100], *regressors, weights=weights)
    for row_count in (100, 150):
        betas = RETURNS[:row_count].capm.ewm(20).beta(MARKET, RF, method="dimson", lags=lags)
        assert_close(betas["s0"].iloc[99], reference.params[1:].sum())


def test_r2_is_clipped_at_zero():
    # The true beta is zero, so the shrunk beta fits worse than a constant.
    uncorrelated_returns = RETURNS["s0"] - 0.6 * MARKET
    assert uncorrelated_returns.capm.r2(MARKET, method="frazzini-pedersen") == 0


@pytest.mark.parametrize(
    ("last_year_count", "earlier_count", "has_beta"),
    [(119, 1000, False), (120, 1000, True), (252, 499, False), (252, 500, True)],
)
def test_frazzini_pedersen_minimum_observations(last_year_count, earlier_count, has_beta):
    returns, market = simulate_returns(1300, 1)
    asset = returns["s0"].copy()
    last_year_start = 1300 - 252
    asset.iloc[: last_year_start - earlier_count] = np.nan
    asset.iloc[last_year_start : 1300 - last_year_count] = np.nan
    assert np.isfinite(asset.capm.beta(market, method="frazzini-pedersen")) == has_beta


@pytest.mark.parametrize("up_day_count", [9, 10])
def test_upside_window_requires_a_quarter_of_its_rows(up_day_count):
    returns, market = simulate_returns(40, 1)
    market = market.abs() * np.where(np.arange(40) < up_day_count, 1, -1)
    beta = returns["s0"].capm.rolling(40).beta(market, method="upside").iloc[-1]
    expected = fit_slope(returns["s0"][:10], market) if up_day_count == 10 else np.nan
    assert_close(beta, expected)
