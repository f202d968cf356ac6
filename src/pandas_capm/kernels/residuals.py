"""Residuals, and the treatment of fits that are exact except for rounding error."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData, RegressionTile
from pandas_capm.kernels.solver import RELATIVE_ROUNDING_ERROR
from pandas_capm.kernels.tiles import TileIndices, process_tiles, write_tile

# Above this R², subtracting the explained from the total sum of squares loses over two digits.
_MIN_R2_FOR_REFINEMENT = 0.99


def compute_tile_residuals(
    tile: RegressionTile, ols: OLSResults
) -> tuple[FloatArray, list[FloatArray]]:
    """Return a tile's residuals, and each regressor's deviations from its mean.

    `ols` comes from `OLSResults.select_for_tile`.
    """
    residuals = tile.response - (ols.mean_y + tile.response_offset)
    deviations = [regressor - ols.get_mean(term) for term, regressor in enumerate(tile.regressors)]
    for term, deviation in enumerate(deviations):
        residuals -= ols.get_slope(term) * deviation
    return residuals, deviations


def compute_residuals(data: RegressionData, ols: OLSResults) -> FloatArray:
    """Return the residuals in the shape of `data.y`, with NaN on the rows that are not used."""
    covers_all_values = data.value_count == data.y.size
    result = np.empty(data.y.shape) if covers_all_values else np.full(data.y.shape, np.nan)

    def process_tile(indices: TileIndices, width: int) -> None:
        tile = data.read_tile(indices, width)
        residuals, _ = compute_tile_residuals(tile, ols.select_for_tile(indices))
        write_tile(result.ravel(), data.y_start[indices], data.length[indices], residuals)

    process_tiles(data.length, process_tile)
    return result


def refine_residual_ss(data: RegressionData, ols: OLSResults) -> None:
    """Update `ols` in place where the fit is so close that its moments lose digits.

    The squared residuals are then summed directly. Weighted fits are left as they are.
    """
    fit_indices = (ols.r2 > _MIN_R2_FOR_REFINEMENT).nonzero()[0]
    if len(fit_indices) == 0 or len(data.weights):
        return
    close_data, close_ols = data.select_series(fit_indices), ols.select_fits(fit_indices)

    def process_tile(indices: TileIndices, width: int) -> None:
        tile = close_data.read_tile(indices, width)
        residuals, _ = compute_tile_residuals(tile, close_ols.select_for_tile(indices))
        ols.residual_ss[fit_indices[indices]] = np.nansum(residuals * residuals, axis=1)

    process_tiles(close_data.length, process_tile)
    remove_rounding_error(ols, fit_indices, data.noise)


def remove_rounding_error(ols: OLSResults, fit_indices: IntArray, noise: float) -> None:
    """Make fits exact, in place, if their residuals are no larger than rounding error.

    Their residual sum of squares becomes 0, and so does any coefficient that is itself rounding
    error. Otherwise the ratio of two such errors could look like a significant t statistic.
    """
    fits = ols.select_fits(fit_indices)
    response_size = np.sqrt(fits.total_ss / fits.n + fits.mean_y**2)
    max_error = noise + RELATIVE_ROUNDING_ERROR * response_size
    is_exact = fits.residual_ss <= fits.n * max_error**2
    ols.residual_ss[fit_indices[is_exact]] = 0.0
    ols.alpha[fit_indices[is_exact & (np.abs(fits.alpha) <= max_error)]] = 0.0
    for term in range(ols.k):
        effect = np.abs(fits.get_slope(term)) * np.sqrt(fits.get_moment(term, term) / fits.n)
        ols.get_slope(term)[fit_indices[is_exact & (effect <= max_error)]] = 0.0
