"""Out-of-sample residuals and hedged returns, from the last window before each return.

Every `RollingFitResult` here must come from `fit_rolling` with `is_for_next_period=True`.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import FloatArray, IntArray


def compute_window_residuals(result: RollingFitResult, sample: Sample) -> FloatArray:
    """Return each excess return of `sample` minus its prediction, in the shape of `data.y`."""
    data = result.estimator.select_rows(sample.data)
    alphas, *slopes = _compute_regression_lines(result)
    residuals = _subtract_exposures(data.y, data.x, slopes, result.windows)
    residuals -= _expand_to_rows(alphas, result.windows)
    residuals -= data.rf
    return residuals


def compute_hedged_returns(
    result: RollingFitResult, sample: Sample, excess_asset_indices: IntArray
) -> FloatArray:
    """Return each return of `sample` minus its loadings times the terms, in the shape of `data.y`.

    The assets at `excess_asset_indices` were passed as excess returns, and stay excess returns.
    """
    result.validation.require_valid_alpha()
    data, windows = sample.data, result.windows
    hedged_returns = _subtract_exposures(data.y, data.x, list(result.compute_slopes()), windows)
    if len(excess_asset_indices) > 0:
        # The sample has rf added back to these assets.
        rf_multiples = np.zeros(sample.asset_count)
        rf_multiples[excess_asset_indices] = 1.0
        multiples_by_fit = np.repeat(rf_multiples, windows.fit_counts)
        hedged_returns -= _expand_to_rows(multiples_by_fit, windows) * data.rf
    return hedged_returns


def _compute_regression_lines(result: RollingFitResult) -> list[FloatArray]:
    """Return alpha and then each slope of the regression that a fit's residuals come from."""
    windows, data = result.windows, result.sample.data
    estimate = None
    if not result.estimator.is_shrinkage:
        estimate = result.compute_estimate(compute_inference=True)
    if estimate is None:
        term_count = len(data.x)
        rows = [fit_table.get_swept_row(term_count, term, term_count) for term in range(term_count)]
        return list(windows.compute_table_rows(data, [fit_table.ALPHA, *rows]))
    assert estimate.alpha is not None
    is_undefined = np.isnan(windows.compute_betas(data))
    return [estimate.alpha, np.where(is_undefined, np.nan, estimate.beta)]


def _subtract_exposures(
    returns: FloatArray, terms: FloatArray, slopes: Sequence[FloatArray], windows: RollingWindows
) -> FloatArray:
    """Return a new array of `returns` minus the sum of each term times its slope."""
    exposures: FloatArray = _expand_to_rows(slopes[0], windows) * terms[0]
    for term_returns, term_slopes in zip(terms[1:], slopes[1:], strict=True):
        exposures += _expand_to_rows(term_slopes, windows) * term_returns
    np.subtract(returns, exposures, out=exposures)
    return exposures


def _expand_to_rows(values_by_fit: FloatArray, windows: RollingWindows) -> FloatArray:
    """Return the value of the fit that is reported for each row, in the shape of `data.y`."""
    data, layout = windows.sample.data, windows.sample.layout
    is_in_table_order = data.value_count == data.y.size and (np.diff(data.y_start) >= 0).all()
    if is_in_table_order and len(values_by_fit) == data.y.size:
        return values_by_fit.reshape(data.y.shape)

    values = np.full(data.y.shape, np.nan)
    if layout.is_long:
        asset_indices, rows = data.enumerate_rows()
        rows += data.x_start[asset_indices]
        fit_indices = windows.find_fit_indices(asset_indices, layout.date_indices[rows])
        values[0, rows] = values_by_fit[fit_indices]
    else:
        table = values_by_fit.reshape(data.series_count, -1)
        date_counts = np.diff(windows.bounds.result_indices, prepend=-1)
        values[data.y_start // data.y.shape[1]] = np.repeat(table, date_counts, axis=1)
    return values
