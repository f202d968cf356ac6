"""The Gibbons-Ross-Shanken test that all alphas are zero."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.analysis.cross_section import (
    EXCESS_RETURNS,
    MARKET,
    REGRESSORS,
    RETURNS,
    STATSMODELS_COV_OPTIONS,
    fit_statsmodels,
)
from tests.support.data import assert_close, simulate_factors, simulate_returns
from tests.support.diagnostics import expect_error


def test_grs_matches_the_wilks_lambda_test_of_the_intercepts():
    returns, market = simulate_returns(250, missing_fraction=0.1)
    factors = simulate_factors(market)
    complete_rows = returns.dropna()
    regressors = pd.concat([market, factors], axis=1).loc[complete_rows.index]

    def compute_residual_determinant(design):
        coefficients = np.linalg.lstsq(design, complete_rows, rcond=None)[0]
        residuals = complete_rows.to_numpy() - design @ coefficients
        return np.linalg.det(residuals.T @ residuals)

    restricted = compute_residual_determinant(regressors.to_numpy())
    unrestricted = compute_residual_determinant(sm.add_constant(regressors).to_numpy())
    asset_count, regressor_count = 3, 3
    denominator_df = len(complete_rows) - asset_count - regressor_count
    statistic = (restricted / unrestricted - 1) * denominator_df / asset_count
    p_value = stats.f.sf(statistic, asset_count, denominator_df)
    assert_close(
        returns.capm.fit(market, factors=factors).grs(),
        [statistic, p_value, asset_count, denominator_df, len(complete_rows)],
    )
    # Three assets and one regressor require more than 4 common dates; these rows have 3.
    with expect_error(contains=["dates", "4", "3"]):
        returns[:54].capm.fit(market).grs()


@pytest.mark.parametrize("cov", STATSMODELS_COV_OPTIONS)
def test_grs_uses_the_requested_covariance_estimator(cov):
    returns = EXCESS_RETURNS.iloc[:, :3].dropna()
    regressors = REGRESSORS.loc[returns.index]
    lags = 3 if cov == "newey-west" else None
    residual_df = len(returns) - 4
    if lags:
        residual_df = round(residual_df / (np.bartlett(9) ** 2).sum())

    def run_grs(assets):
        factors = regressors[["SMB", "HML"]]
        return assets.capm.fit(regressors["index"], factors=factors, cov=cov, lags=lags).grs()

    def compute_alpha_variance(weights):
        return fit_statsmodels(returns @ weights, regressors, cov).bse.iloc[0] ** 2

    def compute_alpha_covariance(left_weights, right_weights):
        joint_variance = compute_alpha_variance(left_weights + right_weights)
        left_variance = compute_alpha_variance(left_weights)
        right_variance = compute_alpha_variance(right_weights)
        return (joint_variance - left_variance - right_variance) / 2

    # For one asset, the statistic is the square of alpha's t statistic.
    alpha_t = abs(fit_statsmodels(returns["s0"], regressors, cov).tvalues.iloc[0])
    assert_close(run_grs(returns["s0"])[:2], [alpha_t**2, 2 * stats.t.sf(alpha_t, residual_df)])

    unit_vectors = np.eye(3)
    alpha_covariance = [
        [compute_alpha_covariance(left, right) for left in unit_vectors] for right in unit_vectors
    ]
    alphas = [fit_statsmodels(returns[name], regressors).params.iloc[0] for name in returns]
    wald_statistic = alphas @ np.linalg.solve(alpha_covariance, alphas)
    assert_close(run_grs(returns).statistic, wald_statistic / 3 * (residual_df - 2) / residual_df)


@pytest.mark.parametrize("cov", STATSMODELS_COV_OPTIONS)
def test_grs_rejection_rate_is_near_five_percent_under_the_null(cov):
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(200):
        market = rng.normal(0.005, 0.04, 120)
        returns = pd.DataFrame(rng.normal(0, 0.03, (120, 12)) + market[:, None])
        p_values.append(returns.capm.fit(market, cov=cov).grs().p)
    assert 0.01 < np.mean(np.array(p_values) < 0.05) < 0.09


def test_grs_raises_if_newey_west_lags_leave_too_few_degrees_of_freedom():
    with expect_error(fixes=[("cov", "hc3")]):
        RETURNS.fillna(0.01).capm.fit(MARKET, cov="newey-west", accept="all").grs()
