"""Fit one least-squares regression per series."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.product_sums import sum_products
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.solver import (
    has_variance,
    mask_undefined_slopes,
    solve_fit_statistics,
    solve_slopes,
)

# If centering leaves less than this share of a sum of squares, it has cost over one digit.
_MIN_CENTERED_SHARE = 0.1
# A second pass over so few rows is cheap, and makes textbook examples exact.
_MAX_ROWS_ALWAYS_RECENTERED = 40
# The second pass finds a constant's mean exactly, and the third then gives exact zeros.
_MAX_EXTRA_PASSES = 2


def fit_ols(
    data: RegressionData,
    min_obs: FloatArray | float = 0.0,
    *,
    strict: bool = True,
    intercept: bool = True,
) -> OLSResults:
    """Fit each series. Its slopes are NaN if it has fewer than `min_obs` complete rows.

    Unless `strict`, a constant or collinear regressor gets a slope of 0, and `min_obs` is ignored.
    """
    k = len(data.x)
    table = np.empty((fit_table.get_row_count(k), data.series_count))
    with np.errstate(all="ignore"):
        sizes, means, moments = compute_moments(data)
        if not intercept:
            moments = moments + sizes * means[:, None] * means
            means = np.zeros(means.shape)
        table[fit_table.SIZE] = sizes
        table[fit_table.get_mean_row(0) : fit_table.get_mean_row(k) + 1] = means
        for second in range(k + 1):
            first_row = fit_table.get_moment_row(k, 0, second)
            table[first_row : first_row + second + 1] = moments[: second + 1, second]

        solve_slopes(table, k, data.noise)
        if strict:
            mask_undefined_slopes(table, k, min_obs)
        solve_fit_statistics(table, k, data.noise)
    return OLSResults(table, k)


def compute_pair_correlation(x: FloatArray, y: FloatArray) -> tuple[float, int]:
    """Return the correlation of two series on their complete rows, and the number of those rows.

    The correlation is NaN if either is constant. This is much faster than `fit_ols` on one series.
    """
    is_complete = ~np.isnan(x + y)
    values = np.array([x[is_complete], y[is_complete]])
    count = values.shape[1]
    if count == 0:
        return np.nan, 0
    # Measuring from an observation first makes the deviations of a constant exactly zero.
    deviations = values - values[:, :1]
    deviations -= deviations.sum(axis=1, keepdims=True) / count
    (moment_xx, moment_xy), (_, moment_yy) = (deviations @ deviations.T).tolist()
    first_x, first_y = values[:, 0].tolist()
    if has_variance(moment_xx, count, first_x, 0.0) and has_variance(
        moment_yy, count, first_y, 0.0
    ):
        return moment_xy / (moment_xx**0.5 * moment_yy**0.5), count
    return np.nan, count


def compute_moments(data: RegressionData) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each series' size, means and centered sums of products. The series axis is last.

    One pass suffices when the means are small relative to the variation, as for returns. Other
    series are summed again about their means.
    """
    sums = sum_products(data)
    sizes = sums[0, 0]
    means, moments, is_accurate = center_sums(sums)
    is_accurate &= data.length > _MAX_ROWS_ALWAYS_RECENTERED
    if np.count_nonzero(is_accurate) < len(sizes):
        indices = np.flatnonzero(~is_accurate & (sizes > 0))
        for _ in range(_MAX_EXTRA_PASSES):
            if len(indices) == 0:
                break
            sums = sum_products(data.select_series(indices), anchors=means[:, indices])
            corrections, moments[:, :, indices], is_accurate = center_sums(sums)
            means[:, indices] += corrections
            indices = indices[~is_accurate]
    if data.response_offset:
        means[-1] -= data.response_offset
    return sizes, means, moments


def center_sums(sums: FloatArray) -> tuple[FloatArray, FloatArray, BoolArray]:
    """Convert the result of `sum_products` to means and centered sums of products.

    The third result says, for each series, whether that cost less than one digit.
    """
    totals, products = sums[0, 1:], sums[1:, 1:]
    means = totals / sums[0, 0]
    moments = products - totals[:, None] * means
    is_accurate = moments.diagonal().T >= _MIN_CENTERED_SHARE * products.diagonal().T
    return means, moments, np.logical_and.reduce(is_accurate, axis=0)
