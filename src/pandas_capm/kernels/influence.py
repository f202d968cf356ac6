"""The effect of each observation on the estimates."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData, RegressionTile
from pandas_capm.kernels.residuals import compute_tile_residuals
from pandas_capm.kernels.tiles import TileIndices, process_tiles, reduce_rows, write_tile

# With a leverage this close to 1, the fit without the observation is undefined.
MAX_LEVERAGE = 1 - 1e-12


def compute_slope_weights(deviations: list[FloatArray], ols: OLSResults) -> list[FloatArray]:
    """Return, for each slope, how much it changes per unit of the response on each row."""
    all_weights = []
    for first in range(ols.k):
        weights = ols.get_inverse_moment(first, 0) * deviations[0]
        for second in range(1, ols.k):
            weights += ols.get_inverse_moment(first, second) * deviations[second]
        all_weights.append(weights)
    return all_weights


def compute_intercept_weights(slope_weights: list[FloatArray], ols: OLSResults) -> FloatArray:
    """Like `compute_slope_weights`, for the intercept."""
    intercept_weights = 1 / ols.n
    for term, weights in enumerate(slope_weights):
        intercept_weights = intercept_weights - ols.get_mean(term) * weights
    return intercept_weights


def compute_leverage(
    deviations: list[FloatArray], slope_weights: list[FloatArray], ols: OLSResults
) -> FloatArray:
    """Return the diagonal of the hat matrix."""
    leverage = slope_weights[0] * deviations[0]
    leverage += 1 / ols.n
    for term in range(1, ols.k):
        leverage += slope_weights[term] * deviations[term]
    return leverage


def _compute_tile_effects(tile: RegressionTile, ols: OLSResults, coefficient: int) -> FloatArray:
    effects, deviations = compute_tile_residuals(tile, ols)
    slope_weights = compute_slope_weights(deviations, ols)
    leverage = compute_leverage(deviations, slope_weights, ols)
    if coefficient == 0:
        effects *= compute_intercept_weights(slope_weights, ols)
    else:
        effects *= slope_weights[coefficient - 1]
    np.putmask(effects, leverage >= MAX_LEVERAGE, np.nan)
    effects /= np.subtract(1, leverage, out=leverage)
    return effects


def compute_leave_one_out_effects(
    data: RegressionData, ols: OLSResults, coefficient: int
) -> FloatArray:
    """Return a coefficient minus its value without each row, in the shape of `data.y`.

    `coefficient` is 0 for alpha and 1 for beta.
    """
    result = np.full(data.y.shape, np.nan)

    def process_tile(indices: TileIndices, width: int) -> None:
        tile = data.read_tile(indices, width)
        effects = _compute_tile_effects(tile, ols.select_for_tile(indices), coefficient)
        write_tile(result.ravel(), data.y_start[indices], data.length[indices], effects)

    process_tiles(data.length, process_tile)
    return result


def find_most_influential_rows(
    data: RegressionData, ols: OLSResults, min_effect: float
) -> tuple[FloatArray, IntArray]:
    """Return each series' largest effect of one row on beta, and that row.

    The row is -1 unless the effect exceeds both `min_effect` and beta's standard error.
    """
    max_effects = np.zeros(data.series_count)
    max_rows = np.full(data.series_count, -1)
    thresholds = compute_effect_thresholds(ols, min_effect)

    def process_tile(indices: TileIndices, width: int) -> None:
        tile, tile_ols = data.read_tile(indices, width), ols.select_for_tile(indices)
        effects = _compute_tile_effects(tile, tile_ols, 1)
        sizes = np.abs(effects)
        np.fmax(sizes, 0.0, out=sizes)  # This replaces NaN with 0.
        positions = (reduce_rows(np.maximum, sizes) > thresholds[indices]).nonzero()[0]
        if len(positions) == 0:
            return
        rows = sizes[positions].argmax(axis=1)
        series_indices = (
            indices.start + positions if isinstance(indices, slice) else indices[positions]
        )
        max_effects[series_indices] = effects[positions, rows]
        max_rows[series_indices] = rows

    process_tiles(data.length, process_tile)
    return max_effects, max_rows


def compute_studentized_residuals(
    data: RegressionData, ols: OLSResults, rows: IntArray
) -> FloatArray:
    """Return, for one row of each series, its error as predicted by the others, as a t-value."""
    x_rows = data.x_start + rows
    regressors = data.x.take(x_rows, axis=1, mode="clip")
    responses = data.y.take(data.y_start + rows, mode="clip") - data.rf.take(x_rows, mode="clip")
    residuals = responses - ols.alpha
    for term in range(ols.k):
        residuals -= ols.get_slope(term) * regressors[term]
    deviations = [regressors[term] - ols.get_mean(term) for term in range(ols.k)]
    with np.errstate(all="ignore"):
        leverage = compute_leverage(deviations, compute_slope_weights(deviations, ols), ols)
        own_ss = residuals**2 / (1 - leverage)
        other_variance = np.maximum(ols.residual_ss - own_ss, 0) / (ols.n - ols.k - 2)
        return np.asarray(np.sign(residuals) * np.sqrt(own_ss / other_variance))


def compute_effect_thresholds(ols: OLSResults, min_effect: float) -> FloatArray:
    """Return the larger of `min_effect` and beta's standard error, or NaN or inf if it has none."""
    degrees_of_freedom = np.maximum(ols.n - ols.k - 1, 0)
    with np.errstate(all="ignore"):
        variances = ols.get_inverse_moment(0, 0) * ols.residual_ss / degrees_of_freedom
        return np.maximum(np.sqrt(variances), min_effect)
