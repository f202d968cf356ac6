"""The NumPy version of the loop over series for window fits. `window_loops.py` has numba's.

The series of a batch share their regressors and their windows. A batch of a wide table is a few
series, or some windows of one long series. A batch of a long table is several series joined end to
end, which the accumulation treats as one.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import FloatArray, IntArray, compute_offsets, index_segments
from pandas_capm.kernels.ewm_moments import compute_ewm_coefficients, compute_ewm_moments
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.rolling_moments import (
    VariablePair,
    WindowBatch,
    compute_rolling_coefficients,
    generate_rolling_moments,
)
from pandas_capm.kernels.row_windows import RowWindows
from pandas_capm.kernels.solver import solve_table_rows
from pandas_capm.kernels.tiles import read_tile, retain_freed_memory
from pandas_capm.kernels.window_sums import Coefficient, Moments, WindowedPair

_VALUES_PER_BATCH = 60_000  # with one regressor


class BatchRange(NamedTuple):
    """Which fits a batch holds."""

    series: slice
    windows: slice | None  # None for a long table, where it holds every window of its series


def fit_windows_numpy(
    data: RegressionData,
    windows: RowWindows,
    decay_factors: FloatArray,
    request: Coefficient | list[int],
    out: FloatArray,
) -> None:
    """Write a coefficient, or some rows of the fit table, with a column per series and window."""
    batch_size = max(1, _VALUES_PER_BATCH // len(data.x))
    if _has_shared_windows(data, windows):
        batches = _plan_shared_batches(data, windows, batch_size)
    else:
        batches = _plan_joined_batches(data, batch_size)
    if len(batches) > 1:
        retain_freed_memory()
    fit_offsets = compute_offsets(windows.window_counts)

    def process_batches(start: int, stop: int) -> None:
        for batch_range in batches[start:stop]:
            batch_out = _select_output(out, windows, fit_offsets, batch_range)
            if batch_out.size == 0:
                continue
            batch = _read_batch(data, windows, decay_factors, batch_range)
            if batch.y.size == 0:
                batch = _add_missing_row(batch)
            with np.errstate(all="ignore"):
                if isinstance(request, Coefficient):
                    batch_out[0] = _compute_coefficients(batch, request)
                else:
                    _fill_table_rows(batch, data.noise, request, batch_out)

    run_in_parallel(process_batches, len(batches), 4 * data.value_count * len(data.x))


def _compute_coefficients(batch: WindowBatch, coefficient: Coefficient) -> FloatArray:
    is_rf_constant = len(batch.rf) == 1 and not np.isnan(batch.rf[0])
    response = _mask_incomplete_rows(batch.y if is_rf_constant else batch.y - batch.rf, batch.x)
    if len(batch.decay_factors):
        pair = WindowedPair(batch.x[0], response, batch.start_rows, batch.stop_rows)
        return compute_ewm_coefficients(pair, batch.decay_factors, batch.min_obs, coefficient)
    return compute_rolling_coefficients(batch, response, coefficient)


def _mask_incomplete_rows(response: FloatArray, x: FloatArray) -> FloatArray:
    """Return the response with NaN on the rows that lack a regressor."""
    is_missing = np.isnan(x).any(axis=0)
    return np.where(is_missing, np.nan, response) if is_missing.any() else response


def _fill_table_rows(
    batch: WindowBatch, noise: float, table_rows: list[int], out: FloatArray
) -> None:
    """Accumulate the moments of each pair of variables, and then solve the batch's fit table."""
    k, is_ewm = len(batch.x), len(batch.decay_factors) > 0
    response = _mask_incomplete_rows(batch.y - batch.rf, batch.x)
    generate_moments = _generate_ewm_moments if is_ewm else generate_rolling_moments
    table = np.empty((fit_table.get_row_count(k), *out.shape[1:]))
    for (first, second), moments in generate_moments(batch, response):
        for row, values in zip(fit_table.get_pair_rows(k, first, second), moments, strict=True):
            table[row] = values

    # An exponentially weighted size is not a count, so its accumulation applies `min_obs`.
    min_sizes = 0.0 if is_ewm else np.tile(batch.min_obs, out.shape[1])
    solve_table_rows(table.reshape(len(table), -1), k, noise, min_sizes, table_rows, out)


def _generate_ewm_moments(
    batch: WindowBatch, response: FloatArray
) -> Iterator[tuple[VariablePair, Moments]]:
    k = len(batch.x)
    for first, second in combinations(range(k + 1), 2):
        y = response if second == k else np.where(np.isnan(response), np.nan, batch.x[second])
        pair = WindowedPair(batch.x[first], y, batch.start_rows, batch.stop_rows)
        yield (first, second), compute_ewm_moments(pair, batch.decay_factors, batch.min_obs)


def _select_output(
    result: FloatArray, windows: RowWindows, fit_offsets: IntArray, batch: BatchRange
) -> FloatArray:
    """Return the part of `result` for one batch, with shape (rows, series_count, window_count)."""
    start = fit_offsets[batch.series.start]
    stop = fit_offsets[batch.series.stop - 1] + windows.window_counts[batch.series.stop - 1]
    if batch.windows is None:
        return result[:, None, start:stop]
    series_count = batch.series.stop - batch.series.start
    return result[:, start:stop].reshape(len(result), series_count, -1)[:, :, batch.windows]


def _has_shared_windows(data: RegressionData, windows: RowWindows) -> bool:
    """Return whether all series have the same regressors and the same windows."""
    per_series_arrays = data.x_start, data.length, windows.offsets, windows.window_counts
    return all((values == values[0]).all() for values in per_series_arrays)


def _plan_shared_batches(
    data: RegressionData, windows: RowWindows, batch_size: int
) -> list[BatchRange]:
    """Return the batches of series that share their windows, of about `batch_size` values."""
    first, window_count = int(windows.offsets[0]), int(windows.window_counts[0])
    own_windows = slice(first, first + window_count)
    series_per_batch = max(1, batch_size // max(int(data.length[0]), 1))
    windows_per_batch = window_count
    if data.length[0] > batch_size:
        # Consecutive batches overlap by one window's length, so each must be longer than that.
        max_length = int((windows.stop_rows[own_windows] - windows.start_rows[own_windows]).max())
        rows_per_batch = max(batch_size, 2 * max_length)
        windows_per_batch = max(1, window_count * rows_per_batch // int(data.length[0]))
    return [
        BatchRange(
            slice(first_series, min(first_series + series_per_batch, data.series_count)),
            slice(first_window, min(first_window + windows_per_batch, window_count)),
        )
        for first_series in range(0, data.series_count, series_per_batch)
        for first_window in range(0, window_count, windows_per_batch)
    ]


def _plan_joined_batches(data: RegressionData, batch_size: int) -> list[BatchRange]:
    """Return the batches of a long table, of about `batch_size` values."""
    batch_numbers = compute_offsets(data.length) // batch_size
    starts = np.flatnonzero(np.diff(batch_numbers, prepend=-1)).tolist()
    stops = [*starts[1:], data.series_count]
    return [BatchRange(slice(start, stop), None) for start, stop in zip(starts, stops, strict=True)]


def _read_batch(
    data: RegressionData, windows: RowWindows, decay_factors: FloatArray, batch: BatchRange
) -> WindowBatch:
    """Return the rows and the windows of one batch."""
    y_start, x_start = data.y_start[batch.series], data.x_start[batch.series]
    window_indices: slice | IntArray
    x_rows: slice | IntArray
    if batch.windows is None:
        lengths, window_counts = data.length[batch.series], windows.window_counts[batch.series]
        window_indices = index_segments(windows.offsets[batch.series], window_counts)
        row_shifts = np.repeat(compute_offsets(lengths), window_counts)
        x_rows = index_segments(x_start, lengths)
        y = data.y.ravel()[index_segments(y_start, lengths)][None]
    else:
        offset = int(windows.offsets[0])
        window_indices = slice(offset + batch.windows.start, offset + batch.windows.stop)
        first_row = int(windows.start_rows[window_indices.start])
        row_count = int(windows.stop_rows[window_indices.stop - 1]) - first_row
        row_shifts = np.array([-first_row])
        x_rows = slice(x_start[0] + first_row, x_start[0] + first_row + row_count)
        y = read_tile(
            data.y.ravel(), y_start + first_row, np.full(len(y_start), row_count), row_count
        )
    return WindowBatch(
        y=y,
        x=data.x[:, x_rows],
        rf=data.rf if len(data.rf) == 1 else data.rf[x_rows],
        weights=data.weights[x_rows] if len(data.weights) else data.weights,
        decay_factors=decay_factors[x_rows] if len(decay_factors) else decay_factors,
        start_rows=windows.start_rows[window_indices] + row_shifts,
        stop_rows=windows.stop_rows[window_indices] + row_shifts,
        min_obs=windows.min_obs.take(windows.periods[window_indices]),
    )


def _add_missing_row(batch: WindowBatch) -> WindowBatch:
    """Give a batch with no rows one that is missing, as NumPy cannot index an empty array."""
    return batch._replace(
        y=np.full((len(batch.y), 1), np.nan),
        x=np.full((len(batch.x), 1), np.nan),
        rf=np.zeros(1),
    )
