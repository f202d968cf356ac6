"""The Gibbons-Ross-Shanken test that every alpha is zero."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pandas_capm.analysis.lag_limit import check_lag_count
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError, Fix
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.inference import choose_lag_count
from pandas_capm.kernels.long_run_variance import compute_long_run_covariance
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.residuals import compute_residuals, refine_residual_ss

# With lags, the F approximation requires this many effective degrees of freedom per asset.
_MIN_DF_PER_ASSET = 2


class Grs(NamedTuple):
    """The result of the Gibbons-Ross-Shanken test that all alphas are zero.

    Attributes
    ----------
    statistic : float
        The F statistic.
    p : float
        The p-value. A small value is evidence that at least one alpha is not zero.
    df_num : int
        Numerator degrees of freedom, which is the number of assets.
    df_denom : int
        Denominator degrees of freedom.
    n : int
        Number of dates that all assets share.
    """

    statistic: float
    p: float
    df_num: int
    df_denom: int
    n: int


def run_grs_test(result: FitResult) -> Grs:
    """Test that all alphas are zero, on the dates that all assets share.

    The statistic is computed in Wald form, which equals the GRS formula for classical errors.
    """
    from scipy.special import fdtrc

    options, validation = result.sample.options, result.validation
    validation.require_valid_alpha()
    validation.require_valid_standard_errors()
    if not result.estimator.is_shrinkage:
        result.require_ols("grs()", allows_factors=True)
    validation.require_no_rejections()

    data = _build_balanced_data(result.sample)
    ols = fit_ols(data)
    asset_count = data.series_count
    date_count = int(ols.n.max())
    if date_count <= asset_count + ols.k or np.isnan(ols.alpha).any():
        raise CapmError(
            f"grs() requires more than {asset_count + ols.k} dates that all {asset_count} assets "
            f"share, on which the market is not constant; found {date_count} shared dates.",
            "Use fewer assets, such as portfolios, or a longer history.",
        )

    residuals = compute_residuals(data, ols)
    is_shared_date = ~np.isnan(residuals[0])
    residuals = residuals[:, is_shared_date]
    refine_residual_ss(data, ols)
    residuals[ols.residual_ss == 0] = 0.0  # An exact fit's residuals are only rounding error.
    _check_residual_rank(residuals)
    check_lag_count(options, date_count, "dates that all assets share")
    lag_count = int(choose_lag_count(options.cov, options.lags, date_count))
    covariance = _compute_alpha_covariance(
        residuals, data.x[:, is_shared_date], options.cov, lag_count
    )
    wald_statistic = ols.alpha @ np.linalg.solve(covariance, ols.alpha)

    effective_df = _compute_effective_df(date_count - ols.k - 1, lag_count, asset_count)
    denominator_df = effective_df - asset_count + 1
    statistic = wald_statistic * denominator_df / (asset_count * effective_df)
    p_value = fdtrc(asset_count, denominator_df, statistic)
    return Grs(float(statistic), float(p_value), asset_count, denominator_df, date_count)


def _build_balanced_data(sample: Sample) -> RegressionData:
    """Return regression data that omit every date on which any asset's return is missing."""
    excess_returns = sample.layout.to_dense(sample.data.compute_excess_returns(), sample.data)
    has_missing_return = np.isnan(excess_returns).any(axis=0)
    regressors = np.where(has_missing_return, np.nan, sample.compute_terms_by_date())
    data = RegressionData.from_arrays(excess_returns, regressors)
    return replace(data, noise=sample.data.noise)


def _check_residual_rank(residuals: FloatArray) -> None:
    """Raise CapmError if the covariance matrix of the assets' residuals is singular."""
    asset_count = len(residuals)
    rank = np.linalg.matrix_rank(residuals @ residuals.T, hermitian=True)
    if rank < asset_count:
        raise CapmError(
            f"grs() is undefined, because the residuals of the {asset_count} assets have rank "
            f"{rank}: an asset is a linear combination of the other assets and the regressors.",
            "Remove the redundant asset.",
        )


def _compute_effective_df(residual_df: int, lag_count: int, asset_count: int) -> int:
    """Reduce `residual_df` for the sampling variance that lags add to the covariance matrix.

    Without this correction, the test usually rejects 25 alphas that are truly zero in 120 months.
    Raise CapmError if too few degrees of freedom remain for `asset_count` assets.
    """
    # The sum of the squared Bartlett weights, from -lag_count to lag_count.
    variance_inflation = 1 + lag_count * (2 * lag_count + 1) / (3 * (lag_count + 1))
    effective_df = round(residual_df / variance_inflation)
    max_asset_count = effective_df // _MIN_DF_PER_ASSET
    if lag_count > 0 and asset_count > max_asset_count:
        raise CapmError(
            f"grs() with {lag_count} lags can test at most {max_asset_count} assets on these "
            f"dates; got {asset_count} assets.",
            "Use fewer assets.",
            Fix("cov", "hc3", "when you fit", replaces="lags"),
        )
    return effective_df


def _compute_alpha_covariance(
    residuals: FloatArray, regressors: FloatArray, cov: str, lag_count: int
) -> FloatArray:
    """Return the covariance matrix of the alphas. Its diagonal is the square of `alpha_se`.

    `residuals` has a row per asset and `regressors` a row per term. Both have a column per date.
    """
    date_count = residuals.shape[1]
    design = np.concatenate([np.ones((1, date_count)), regressors])
    residual_df = date_count - len(design)
    pseudoinverse = np.linalg.pinv(design.T)
    alpha_weights = pseudoinverse[0]  # An asset's alpha is `alpha_weights @ excess_returns`.
    if cov == "classical":
        residual_covariance = residuals @ residuals.T / residual_df
        return np.asarray(residual_covariance * (alpha_weights @ alpha_weights))

    if cov == "hc3":
        leverage = (pseudoinverse * design).sum(axis=0)
        small_sample_scale = 1 / (1 - leverage)
    else:
        small_sample_scale = (date_count / residual_df) ** 0.5
    return compute_long_run_covariance(residuals * alpha_weights * small_sample_scale, lag_count)
