"""Fit a least-squares regression in each window of each series."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import FloatArray, compute_offsets, index_segments
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import NO_RF, UNWEIGHTED, RegressionData
from pandas_capm.kernels.residuals import compute_residuals, remove_rounding_error
from pandas_capm.kernels.row_windows import RowWindows
from pandas_capm.kernels.window_batches import fit_windows_numpy
from pandas_capm.kernels.window_loops import fit_windows_compiled, select_window_kernel
from pandas_capm.kernels.window_sums import Coefficient

# Above this R², a residual sum of squares from the moments has lost six digits or more.
_MIN_R2_FOR_REFINEMENT = 1 - 1e-6
_MOMENT_PRECISION = 1e-13


def fit_ols_windows(
    data: RegressionData,
    windows: RowWindows,
    table_rows: list[int] | None = None,
    decay_factors: FloatArray = UNWEIGHTED,
) -> FloatArray:
    """Return the fit table, or only its `table_rows`, with one column per series and window.

    `decay_factors` gives exponential weights: the share of its weight that the past keeps at each
    row.
    """
    k = len(data.x)
    if table_rows is None:
        table_rows = list(range(fit_table.get_row_count(k)))
    result = np.empty((len(table_rows), int(windows.window_counts.sum())))
    if result.size == 0:
        return result
    request: Coefficient | list[int] = table_rows
    is_intercept = table_rows == [fit_table.ALPHA]
    is_slope = table_rows == [fit_table.get_swept_row(k, 0, k)]
    if k == 1 and (is_intercept or is_slope) and not len(data.weights):
        request = Coefficient(is_intercept, data.response_offset, float(data.noise))

    kernel = select_window_kernel(
        data, is_ewm=len(decay_factors) > 0, has_coefficient=isinstance(request, Coefficient)
    )
    if kernel is None:
        fit_windows_numpy(data, windows, decay_factors, request, result)
    else:
        fit_windows_compiled(kernel, data, windows, decay_factors, request, result)
    _mask_windows(result, table_rows, windows)
    return result


def _mask_windows(result: FloatArray, table_rows: list[int], windows: RowWindows) -> None:
    """Set the windows that have no result to NaN, except for their counts."""
    fit_indices = windows.find_fits_without_result()
    for index, row in enumerate(table_rows):
        if row not in (fit_table.SIZE, fit_table.DROPPED):
            result[index, fit_indices] = np.nan


def refine_window_residual_ss(
    data: RegressionData, windows: RowWindows, decay_factors: FloatArray, ols: OLSResults
) -> None:
    """Update `ols` in place for the windows whose fit is so close that its moments lose digits.

    Subtracting any line from a response leaves its residuals unchanged. Each such series is fitted
    again without the line of its first close window, which removes the cancellation.
    """
    is_close = ols.r2 > _MIN_R2_FOR_REFINEMENT
    close_fits = np.flatnonzero(is_close)
    if len(close_fits) == 0:
        return
    fit_offsets = compute_offsets(windows.window_counts)
    series_by_fit = np.searchsorted(fit_offsets + windows.window_counts, close_fits, side="right")
    series_indices, first_positions = np.unique(series_by_fit, return_index=True)

    close_data = data.select_series(series_indices).copy_response()
    residuals = compute_residuals(close_data, ols.select_fits(close_fits[first_positions]))
    close_windows = windows.select_series(series_indices)
    table = fit_ols_windows(
        replace(close_data, y=residuals, rf=NO_RF), close_windows, None, decay_factors
    )
    refit = OLSResults(table, ols.k)
    refitted_fits = np.arange(len(is_close))[
        index_segments(fit_offsets[series_indices], close_windows.window_counts)
    ]
    # A later window that follows another line exactly is still limited by the moments' precision.
    is_unresolved = refit.residual_ss < _MOMENT_PRECISION * refit.total_ss
    residual_ss = np.where(is_unresolved, 0.0, refit.residual_ss)
    ols.residual_ss[close_fits] = residual_ss[is_close[refitted_fits]]
    remove_rounding_error(ols, close_fits, data.noise)
