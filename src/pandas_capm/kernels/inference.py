"""Standard errors, t statistics and confidence intervals."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np

from pandas_capm.kernels import influence, long_run_variance
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.residuals import compute_tile_residuals
from pandas_capm.kernels.tiles import TileIndices, process_tiles

Covariance = Literal["classical", "hc1", "hc3", "newey-west"]
# A row with less than this share of a coefficient's squared weights has no effect on it.
_MIN_WEIGHT_SHARE = 1e-12
SIGNIFICANCE_LEVEL = 0.05  # of the two-sided confidence intervals


def compute_degrees_of_freedom(ols: OLSResults) -> FloatArray:
    """Return the residual degrees of freedom, or NaN where there are none."""
    degrees_of_freedom = ols.n - ols.k - 1
    return np.where(degrees_of_freedom > 0, degrees_of_freedom, np.nan)


def compute_standard_errors(
    ols: OLSResults, get_data: Callable[[], RegressionData], cov: str, lags: int | None
) -> FloatArray:
    """Return one row for the intercept and one for each slope.

    `get_data` returns the observations of each fit, which only robust errors need.
    """
    if cov == "classical":
        return compute_classical_errors(ols, compute_degrees_of_freedom(ols))
    return _compute_robust_errors(get_data(), ols, cov, lags)


def compute_classical_errors(ols: OLSResults, degrees_of_freedom: FloatArray) -> FloatArray:
    """Return the square roots of the diagonal of s²(X'X)⁻¹."""
    terms = range(ols.k)
    with np.errstate(all="ignore"):
        intercept_entry = 1 / ols.n + sum(
            ols.get_mean(first) * ols.get_inverse_moment(first, second) * ols.get_mean(second)
            for first in terms
            for second in terms
        )
        slope_entries = [ols.get_inverse_moment(term, term) for term in terms]
        residual_variance = ols.residual_ss / degrees_of_freedom
        return np.asarray(np.sqrt(np.stack([intercept_entry, *slope_entries]) * residual_variance))


def _compute_robust_errors(
    data: RegressionData, ols: OLSResults, cov: str, lags: int | None
) -> FloatArray:
    """Return sandwich errors, which differ only in each row's weight and in the lags summed."""
    lag_counts = np.zeros(data.series_count, np.int64)
    lag_counts[:] = choose_lag_count(cov, lags, ols.n)
    variances = np.full((ols.k + 1, data.series_count), np.nan)
    is_compiled = long_run_variance.is_compiled_version_selected(
        data.y.size, data.value_count * len(variances)
    )

    def process_tile(indices: TileIndices, width: int) -> None:
        tile_ols = ols.select_for_tile(indices)
        residuals, deviations = compute_tile_residuals(data.read_tile(indices, width), tile_ols)
        slope_weights = influence.compute_slope_weights(deviations, tile_ols)
        all_weights = [influence.compute_intercept_weights(slope_weights, tile_ols), *slope_weights]
        is_undefined: BoolArray | bool = False
        if cov == "hc3":
            leverage = influence.compute_leverage(deviations, slope_weights, tile_ols)
            is_undefined = _scale_by_leverage(residuals, leverage, all_weights)
        tile_variances = [
            long_run_variance.sum_long_run_variances(
                weights * residuals, lag_counts[indices], is_compiled=is_compiled
            )
            for weights in all_weights
        ]
        variances[:, indices] = np.where(is_undefined, np.nan, tile_variances)

    is_fitted = ~np.isnan(ols.alpha)
    process_tiles(np.where(is_fitted, data.length, 0), process_tile)
    variances[:, is_fitted & (ols.residual_ss == 0)] = 0.0  # The residuals are rounding error.
    # Residuals sum to zero, so the errors shrink toward zero as the lags reach their count.
    variances[:, lag_counts >= ols.n] = np.nan
    degrees_of_freedom = compute_degrees_of_freedom(ols)
    correction = (degrees_of_freedom if cov == "hc3" else ols.n) / degrees_of_freedom
    return np.asarray(np.sqrt(np.maximum(variances, 0) * correction))


def _scale_by_leverage(
    residuals: FloatArray, leverage: FloatArray, all_weights: list[FloatArray]
) -> BoolArray:
    """Divide a tile's residuals by 1 - leverage in place, as HC3 requires.

    For a row with a leverage of 1, that is one rounding error over another. Return, by coefficient
    and series, whether such a row affects the coefficient, whose error is then undefined.
    """
    is_used = ~np.isnan(residuals)
    has_full_leverage = is_used & (leverage >= influence.MAX_LEVERAGE)
    residuals /= 1 - leverage
    if not has_full_leverage.any():
        return np.zeros((len(all_weights), len(residuals)), bool)
    residuals[has_full_leverage] = 0.0
    squares = np.square(all_weights)
    shares = squares.sum(axis=2, where=has_full_leverage) / squares.sum(axis=2, where=is_used)
    return np.asarray(shares > _MIN_WEIGHT_SHARE)


def choose_lag_count(cov: str, lags: int | None, row_count: FloatArray | int) -> FloatArray | int:
    """Return `lags`, or Newey and West's rule of thumb. Other kinds of error have no lags."""
    if cov != "newey-west":
        return 0
    return np.floor(4 * (row_count / 100) ** (2 / 9)) if lags is None else lags


def run_t_test(
    estimates: FloatArray, standard_errors: FloatArray, degrees_of_freedom: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return t and the two-sided p-value for the hypothesis that the true value is zero."""
    with np.errstate(all="ignore"):
        t = estimates / standard_errors
    return t, compute_p_values(t, degrees_of_freedom)


def compute_p_values(t: FloatArray, degrees_of_freedom: FloatArray) -> FloatArray:
    """Return the two-sided p-value of each t statistic."""
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(degrees_of_freedom, -np.abs(t)), np.float64)


def compute_critical_value(degrees_of_freedom: FloatArray) -> FloatArray:
    """Return the multiple of the standard error that gives a 95% confidence interval."""
    from scipy.special import stdtrit

    distinct_values, indices = np.unique(degrees_of_freedom, return_inverse=True)
    return np.asarray(stdtrit(distinct_values, 1 - SIGNIFICANCE_LEVEL / 2), np.float64)[indices]
