"""Huber's regression on one regressor, by iteratively reweighted least squares."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData, RegressionTile
from pandas_capm.kernels.tiles import TileIndices, process_tiles

# A residual has full weight up to 1.345 standard deviations, estimated from the median residual.
_THRESHOLD_PER_MEDIAN = 1.345 / 0.6744897501960817
_MAX_ITERATIONS = 500
_CONVERGENCE_TOLERANCE = 1e-9
# A nearly exact fit has converged once it changes by less than this share of its responses.
_ROUNDING_TOLERANCE = 1e-13
# The threshold falls to this share of the mean residual only if the line passes through most rows.
_MIN_THRESHOLD_SHARE = 1e-6


def fit_huber(data: RegressionData, ols: OLSResults) -> FloatArray:
    """Return rows of beta, alpha and their standard errors, starting from the OLS fits."""
    estimates = np.full((3, data.series_count), np.nan)

    def process_tile(indices: TileIndices, width: int) -> None:
        tile = data.read_tile(indices, width)
        estimates[:, indices] = _fit_tile(tile, ols.select_for_tile(indices))

    process_tiles(np.where(np.isfinite(ols.alpha), data.length, 0), process_tile)
    beta, alpha, variance = estimates
    with np.errstate(all="ignore"):
        inverse_moment = ols.get_inverse_moment(0, 0)
        beta_se = np.sqrt(variance * inverse_moment)
        alpha_se = np.sqrt(variance * (1 / ols.n + ols.get_mean(0) ** 2 * inverse_moment))
    return np.stack([beta, alpha, beta_se, alpha_se])


def _fit_tile(tile: RegressionTile, ols: OLSResults) -> FloatArray:
    """Return rows of beta, alpha and the variance that replaces s² in their standard errors."""
    is_missing = np.isnan(tile.response)
    counts = ols.n[:, 0].astype(np.int64)
    response = tile.response - tile.response_offset
    max_abs_x = np.where(is_missing, 0.0, np.abs(tile.regressors[0])).max(axis=1)
    # The iteration works on deviations from the OLS means. A missing row has an infinite response,
    # which gives it a weight of zero and sorts it last.
    x = np.where(is_missing, 0.0, tile.regressors[0] - ols.get_mean(0))
    y = np.where(is_missing, np.inf, response - ols.mean_y)
    mean_x, mean_y = ols.get_mean(0)[:, 0], ols.mean_y[:, 0]
    beta, alpha = ols.beta[:, 0].copy(), ols.alpha[:, 0].copy()
    residual_sizes = np.abs(y - ols.beta * x)

    mean_size = np.where(is_missing, 0.0, residual_sizes).sum(axis=1) / counts
    response_size = np.nansum(np.abs(response), axis=1) / counts
    is_exact = (mean_size <= _CONVERGENCE_TOLERANCE * response_size) | (ols.residual_ss[:, 0] == 0)
    estimates = np.full((3, len(counts)), np.nan)
    estimates[:, is_exact] = np.stack([beta, alpha, np.where(counts > 2, 0.0, np.nan)])[:, is_exact]

    # `active` lists the series that are still iterating, and the 2-D arrays hold only their rows.
    active = np.flatnonzero(~is_exact)
    x, y, residual_sizes = x[active], y[active], residual_sizes[active]
    finite_y = np.where(is_missing[active], 0.0, y)
    changes = np.full(len(active), np.inf)
    for _ in range(_MAX_ITERATIONS):
        thresholds = _THRESHOLD_PER_MEDIAN * _compute_medians(residual_sizes, counts[active])
        is_valid = thresholds > _MIN_THRESHOLD_SHARE * mean_size[active]
        max_changes = np.maximum(
            _CONVERGENCE_TOLERANCE * thresholds, _ROUNDING_TOLERANCE * response_size[active]
        )
        has_converged = is_valid & (changes <= max_changes)
        if has_converged.any():
            indices = active[has_converged]
            variances = _compute_variances(
                residual_sizes[has_converged], thresholds[has_converged], counts[indices]
            )
            estimates[:, indices] = beta[indices], alpha[indices], variances
        continues = is_valid & ~has_converged
        if not continues.all():
            active, thresholds = active[continues], thresholds[continues]
            x, y, finite_y = x[continues], y[continues], finite_y[continues]
            residual_sizes = residual_sizes[continues]
        if len(active) == 0:
            break

        weights = np.minimum(thresholds[:, None] / residual_sizes, 1.0)
        slopes, levels = _fit_weighted_lines(x, finite_y, weights)
        intercepts = mean_y[active] + levels - slopes * mean_x[active]
        changes = np.abs(slopes - beta[active]) * max_abs_x[active]
        changes += np.abs(intercepts - alpha[active])
        beta[active], alpha[active] = slopes, intercepts
        residual_sizes = y - levels[:, None]
        residual_sizes -= slopes[:, None] * x
        np.abs(residual_sizes, out=residual_sizes)
    return estimates


def _compute_medians(values: FloatArray, counts: IntArray) -> FloatArray:
    """Return the median of the `counts` smallest values in each row."""
    sorted_values = np.sort(values, axis=1)
    rows = np.arange(len(values))
    return np.asarray(sorted_values[rows, (counts - 1) // 2] + sorted_values[rows, counts // 2]) / 2


def _fit_weighted_lines(
    x: FloatArray, y: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the slope and intercept of each row, whose variables are already nearly centered."""
    weighted_x = weights * x
    size, sum_x = weights.sum(axis=1), weighted_x.sum(axis=1)
    sum_y = np.einsum("ij,ij->i", weights, y)
    covariance = np.einsum("ij,ij->i", weighted_x, y) - sum_x * sum_y / size
    variance = np.einsum("ij,ij->i", weighted_x, x) - sum_x * sum_x / size
    slopes = covariance / variance
    return slopes, (sum_y - slopes * sum_x) / size


def _compute_variances(
    residual_sizes: FloatArray, thresholds: FloatArray, counts: IntArray
) -> FloatArray:
    """Return Huber's H1 variance, with his small-sample correction."""
    inside_share = (residual_sizes <= thresholds[:, None]).sum(axis=1) / counts
    clipped = np.where(
        np.isinf(residual_sizes), 0.0, np.minimum(residual_sizes, thresholds[:, None])
    )
    correction = (1 + 2 / counts * (1 - inside_share) / inside_share) / inside_share
    return np.asarray(correction**2 * (clipped * clipped).sum(axis=1) / (counts - 2))
