"""Rule out the one-regressor fits in which no row can have a large effect on beta.

A row's effect is its score, the product of its residual and its regressor's deviation, times a
factor that is at most the one for the regressor's largest deviation.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.backend import Kernel, jitable
from pandas_capm.kernels.influence import compute_effect_thresholds
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionArrays, RegressionData
from pandas_capm.kernels.tiles import TileIndices, process_tiles, reduce_rows


def find_outlier_suspects(
    data: RegressionData,
    ols: OLSResults,
    min_effect: float,
    max_abs_responses: FloatArray,
    max_abs_regressor: float,
) -> IntArray:
    """Return the series in which `find_most_influential_rows` may find a row.

    The two maxima give a loose bound that needs no rows, and rules out almost every long series.
    """
    with np.errstate(all="ignore"):
        max_deviations = max_abs_regressor + np.abs(ols.get_mean(0))
        max_residuals = np.minimum(
            max_abs_responses + np.abs(ols.mean_y) + np.abs(ols.beta) * max_deviations,
            np.sqrt(ols.residual_ss),
        )
        effect_bounds = _bound_effects(ols, max_deviations, max_deviations * max_residuals)
    indices = np.flatnonzero(effect_bounds > min_effect)
    if len(indices) == 0:
        return indices

    lines = np.array([ols.get_mean(0), ols.mean_y + data.response_offset, ols.beta])
    max_scores = np.zeros(data.series_count)
    max_scores[indices] = compute_max_scores(data.select_series(indices), lines[:, indices])
    with np.errstate(all="ignore"):
        max_deviations = np.maximum(
            np.fmax.reduce(data.x[0]) - lines[0], lines[0] - np.fmin.reduce(data.x[0])
        )
        effect_bounds = _bound_effects(ols, max_deviations, max_scores)
    return np.flatnonzero(effect_bounds > compute_effect_thresholds(ols, min_effect))


def _bound_effects(
    ols: OLSResults, max_deviations: FloatArray, max_scores: FloatArray
) -> FloatArray:
    inverse_moment = ols.get_inverse_moment(0, 0)
    max_leverage = 1 / ols.n + inverse_moment * max_deviations**2
    return np.asarray(inverse_moment * max_scores / np.maximum(1 - max_leverage, 0))


def compute_max_scores(data: RegressionData, lines: FloatArray) -> FloatArray:
    """Return each series' largest absolute score.

    The rows of `lines` are the mean of x, the mean response with any constant rf, and the slope.
    """
    max_scores = np.zeros(data.series_count)
    if _KERNEL.is_selected(data.y.size, data.value_count):
        _KERNEL.run_tasks(data.series_count, data.value_count, data.arrays, lines, max_scores)
        return max_scores

    def process_tile(indices: TileIndices, width: int) -> None:
        tile = data.read_tile(indices, width)
        sizes = _compute_score_size(tile.regressors[0], tile.response, *lines[:, indices, None])
        np.fmax(sizes, 0.0, out=sizes)  # This replaces NaN with 0.
        max_scores[indices] = reduce_rows(np.maximum, sizes)

    process_tiles(data.length, process_tile)
    return max_scores


@jitable
def _compute_score_size(x: Any, y: Any, mean_x: Any, mean_y: Any, slope: Any) -> Any:
    deviation = x - mean_x
    score = y - mean_y
    score -= slope * deviation
    score *= deviation
    return abs(score)


def _compute_max_scores_loop(
    start: int, stop: int, data: RegressionArrays, lines: FloatArray, out: FloatArray
) -> None:
    returns, market, rates = data.y, data.x[0], data.rf
    for series in range(start, stop):
        y_start, x_start = np.uint64(data.y_start[series]), np.uint64(data.x_start[series])
        mean_x, mean_y, slope = lines[0, series], lines[1, series], lines[2, series]
        max_score = 0.0
        for row in range(np.uint64(data.length[series])):
            y = returns[y_start + row] - (rates[x_start + row] if len(rates) > 1 else 0.0)
            size = _compute_score_size(market[x_start + row], y, mean_x, mean_y, slope)
            max_score = size if size > max_score else max_score
        out[series] = max_score


_KERNEL = Kernel(_compute_max_scores_loop, numpy_nanoseconds_per_value=5)
