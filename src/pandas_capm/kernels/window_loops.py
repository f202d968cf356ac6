"""The numba version of the loop over series for window fits. `window_batches.py` has NumPy's."""

from __future__ import annotations

import numpy as np

from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import FloatArray, IntArray, compute_prefix_sums
from pandas_capm.kernels.backend import Buffer, Kernel, jitable
from pandas_capm.kernels.ewm_moments import fill_ewm_coefficients, fill_ewm_moments
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.kernels.regression_data import (
    RegressionArrays,
    RegressionData,
    fill_response,
    has_plain_response,
)
from pandas_capm.kernels.rolling_loops import (
    BUFFER_ROW_COUNT,
    fill_rolling_coefficients,
    fill_rolling_moments,
)
from pandas_capm.kernels.row_windows import RowWindows
from pandas_capm.kernels.solver import solve_table_rows
from pandas_capm.kernels.window_sums import Coefficient, WindowedPair

# Each batch's fit table is solved while it is in the processor's cache.
_FITS_PER_BATCH = 20_000


def select_window_kernel(
    data: RegressionData, *, is_ewm: bool, has_coefficient: bool
) -> Kernel | None:
    """Return the compiled loop for a call, or None to use NumPy."""
    term_count = len(data.x)
    kernel = _KERNELS[is_ewm, has_coefficient]
    work = data.value_count * term_count * (term_count + 1) // 2
    return kernel if kernel.is_selected(data.y.size, work) else None


def fit_windows_compiled(
    kernel: Kernel,
    data: RegressionData,
    windows: RowWindows,
    decay_factors: FloatArray,
    request: Coefficient | list[int],
    out: FloatArray,
) -> None:
    """Write a coefficient, or some rows of the fit table, with a column per series and window."""
    fit_offsets = compute_prefix_sums(windows.window_counts)
    optional_decay = decay_factors if len(decay_factors) else None
    # The caller masks the inactive periods. Without them, one compiled signature serves all calls.
    loop_windows = windows._replace(inactive_periods=None)
    inputs = data.arrays, loop_windows, fit_offsets, optional_decay
    # The rows of the first buffer hold a response, a regressor and each window's `min_obs`.
    series_buffer = Buffer((3, max(data.max_length, int(windows.window_counts.max()))))
    sums_buffer = Buffer((BUFFER_ROW_COUNT, _bound_window_length(data, windows) + 1))
    buffers = series_buffer, sums_buffer
    work = 4 * data.value_count * len(data.x)
    if isinstance(request, Coefficient):
        kernel.run_tasks(data.series_count, work, *inputs, request, *buffers, out[0])
        return

    term_count = len(data.x)

    def process_batch(start: int, stop: int) -> None:
        fits = slice(fit_offsets[start], fit_offsets[stop])
        table = np.empty((fit_table.get_row_count(term_count), fits.stop - fits.start))
        min_obs = np.empty(table.shape[1])
        kernel.call(start, stop, *inputs, *buffers, table, min_obs)
        if data.response_offset:
            table[fit_table.get_mean_row(term_count)] -= data.response_offset
        # An exponentially weighted size is not a count, so its accumulation applies `min_obs`.
        min_sizes = 0.0 if len(decay_factors) else min_obs
        solve_table_rows(table, term_count, data.noise, min_sizes, request, out[:, fits])

    run_in_parallel(process_batch, data.series_count, work, out.shape[1] // _FITS_PER_BATCH)


def _bound_window_length(data: RegressionData, windows: RowWindows) -> int:
    """Return an upper bound, which is exact if the series are so long that this saves memory."""
    if data.max_length <= _FITS_PER_BATCH:
        return data.max_length
    used = slice(windows.offsets.min(), (windows.offsets + windows.window_counts).max())
    return int((windows.stop_rows[used] - windows.start_rows[used]).max())


def _compute_coefficients_loop(
    start: int,
    stop: int,
    data: RegressionArrays,
    windows: RowWindows,
    fit_offsets: IntArray,
    decay_factors: FloatArray | None,
    coefficient: Coefficient,
    series_buffer: FloatArray,
    sums_buffer: FloatArray,
    out: FloatArray,
) -> None:
    previous_range = (-1, -1)
    for series in range(start, stop):
        row_count, first_window = data.length[series], windows.offsets[series]
        stop_window = first_window + windows.window_counts[series]
        rows = slice(data.x_start[series], data.x_start[series] + row_count)
        response = data.y[data.y_start[series] : data.y_start[series] + row_count]
        if not has_plain_response(data):
            fill_response(data, series, series_buffer[0])
            response = series_buffer[0, :row_count]
        if (first_window, stop_window) != previous_range:  # A wide table's series share windows.
            _fill_min_obs(windows, series, series_buffer[2])
            previous_range = first_window, stop_window

        start_rows = windows.start_rows[first_window:stop_window]
        stop_rows = windows.stop_rows[first_window:stop_window]
        pair = WindowedPair(data.x[0, rows], response, start_rows, stop_rows)
        min_obs, results = series_buffer[2], out[fit_offsets[series] : fit_offsets[series + 1]]
        if decay_factors is None:
            fill_rolling_coefficients(pair, min_obs, coefficient, sums_buffer, results)
        else:
            fill_ewm_coefficients(pair, decay_factors[rows], min_obs, coefficient, results)


def _compute_moments_loop(
    start: int,
    stop: int,
    data: RegressionArrays,
    windows: RowWindows,
    fit_offsets: IntArray,
    decay_factors: FloatArray | None,
    series_buffer: FloatArray,
    sums_buffer: FloatArray,
    out_table: FloatArray,
    out_min_obs: FloatArray,
) -> None:
    """Accumulate each pair of variables in turn. The outputs start at the fits of `start`."""
    term_count = len(data.x)
    for series in range(start, stop):
        row_count, first_window = data.length[series], windows.offsets[series]
        stop_window = first_window + windows.window_counts[series]
        rows = slice(data.x_start[series], data.x_start[series] + row_count)
        start_rows = windows.start_rows[first_window:stop_window]
        stop_rows = windows.stop_rows[first_window:stop_window]
        first_column = fit_offsets[series] - fit_offsets[start]
        min_obs = out_min_obs[first_column:]
        _fill_min_obs(windows, series, min_obs)
        response = series_buffer[0, :row_count]
        fill_response(data, series, response)

        for second in range(1, term_count + 1):
            y = response
            if second < term_count:
                y, regressor = series_buffer[1, :row_count], data.x[second, rows]
                for row in range(row_count):
                    y[row] = np.nan if np.isnan(response[row]) else regressor[row]
            for first in range(second):
                pair = WindowedPair(data.x[first, rows], y, start_rows, stop_rows)
                table_rows = fit_table.get_pair_rows(term_count, first, second)
                if decay_factors is None:
                    fill_rolling_moments(
                        pair, data.weights[rows], sums_buffer, out_table, table_rows, first_column
                    )
                else:
                    fill_ewm_moments(
                        pair, decay_factors[rows], min_obs, out_table, table_rows, first_column
                    )


@jitable
def _fill_min_obs(windows: RowWindows, series: int, out: FloatArray) -> None:
    periods, min_obs, first_window = windows.periods, windows.min_obs, windows.offsets[series]
    for window in range(windows.window_counts[series]):
        out[window] = min_obs[np.uint64(periods[np.uint64(first_window + window)])]


# numba compiles a separate version for `decay_factors` of None, without the unused branch. The key
# is (is exponentially weighted, computes only a coefficient).
_KERNELS = {
    (is_ewm, has_coefficient): Kernel(
        _compute_coefficients_loop if has_coefficient else _compute_moments_loop,
        numpy_nanoseconds_per_value=80,
        relative_compile_cost=2,
    )
    for is_ewm in (False, True)
    for has_coefficient in (False, True)
}
