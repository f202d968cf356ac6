"""The numba version of `rolling_moments.py`, for one series and one pair of variables.

The split row is an observation, and is the only anchor. Unsigned indices skip numba's check for
negative ones.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.backend import jitable
from pandas_capm.kernels.window_sums import (
    Coefficient,
    Sums,
    WindowedPair,
    center_sums,
    compute_coefficient,
    store_moments,
)

# A buffer has this many rows: the six backward sums, and then the six forward sums.
BUFFER_ROW_COUNT = 12


@jitable
def fill_rolling_coefficients(
    pair: WindowedPair,
    min_obs: FloatArray,
    coefficient: Coefficient,
    buffer: FloatArray,
    out: FloatArray,
) -> None:
    """Write each window's coefficient. `buffer` has more columns than any window has rows."""
    window = searched_row = np.int64(0)
    while window < len(out):
        split_row, stop_window = _find_block(pair, window, searched_row)
        searched_row = np.int64(pair.stop_rows[window])
        results, min_sizes = out[window:stop_window], min_obs[window:stop_window]
        starts, stops = pair.start_rows[window:stop_window], pair.stop_rows[window:stop_window]
        window = stop_window
        if split_row < 0:
            for index in range(len(results)):
                results[index] = np.nan
            continue

        _fill_partial_sums(pair, None, starts[0], split_row, stops[-1], buffer)
        anchors = pair.x[split_row], pair.y[split_row]
        first_count = stops[0] - split_row - 1
        if _is_consecutive(starts, stops):  # This is the usual case, and its loop can use SIMD.
            for index in range(len(results)):
                sums = _load_sums(buffer, index, first_count + index)
                results[index] = _solve_window(sums, anchors, min_sizes[index], coefficient)
        else:
            for index in range(len(results)):
                sums = _load_sums(buffer, starts[index] - starts[0], stops[index] - split_row - 1)
                results[index] = _solve_window(sums, anchors, min_sizes[index], coefficient)


@jitable
def _solve_window(
    sums: Sums, anchors: tuple[float, float], min_obs: float, coefficient: Coefficient
) -> Any:
    value, does_vary = compute_coefficient(sums, anchors[0], anchors[1], coefficient)
    return value if does_vary & (sums[0] >= min_obs) else np.nan


@jitable
def fill_rolling_moments(
    pair: WindowedPair,
    weights: FloatArray,
    buffer: FloatArray,
    out: FloatArray,
    out_rows: Any,
    first_column: int,
) -> None:
    """Write each window's moments to `out_rows` of a fit table, from `first_column` on."""
    window = searched_row = np.int64(0)
    while window < len(pair.start_rows):
        split_row, stop_window = _find_block(pair, window, searched_row)
        searched_row = np.int64(pair.stop_rows[window])
        starts, stops = pair.start_rows[window:stop_window], pair.stop_rows[window:stop_window]
        if split_row >= 0:
            _fill_partial_sums(pair, weights, starts[0], split_row, stops[-1], buffer)
        for index in range(len(starts)):
            moments = (0.0, np.nan, np.nan, np.nan, np.nan, np.nan)
            if split_row >= 0:
                sums = _load_sums(buffer, starts[index] - starts[0], stops[index] - split_row - 1)
                moments = center_sums(
                    sums, pair.x[np.uint64(split_row)], pair.y[np.uint64(split_row)]
                )
            store_moments(moments, out, out_rows, np.uint64(first_column + window + index))
        window = stop_window


@jitable
def _find_block(pair: WindowedPair, window: Any, searched_row: Any) -> tuple[Any, Any]:
    """Return the split row of the block that starts at `window`, and the window after the block.

    The split row is that window's last observation, which cannot be before `searched_row`. If it
    has none, the split row is -1 and the block holds the windows that end before the next one.
    """
    first_row = max(np.int64(pair.start_rows[window]), searched_row)
    row = np.int64(pair.stop_rows[window]) - 1
    while row >= first_row and np.isnan(pair.x[row] + pair.y[row]):
        row -= 1
    if row >= first_row:
        return row, _count_at_most(pair.start_rows, row)
    row = np.int64(pair.stop_rows[window])
    while row < len(pair.y) and np.isnan(pair.x[np.uint64(row)] + pair.y[np.uint64(row)]):
        row += 1
    return -1, _count_at_most(pair.stop_rows, row)


@jitable
def _count_at_most(sorted_values: IntArray, limit: Any) -> int:
    """Do a binary search, which compiles much faster than `np.searchsorted`."""
    low, high = 0, len(sorted_values)
    while low < high:
        middle = (low + high) // 2
        if sorted_values[middle] <= limit:
            low = middle + 1
        else:
            high = middle
    return low


@jitable
def _is_consecutive(start_rows: IntArray, stop_rows: IntArray) -> bool:
    """Return whether each window is one row after the last."""
    mismatches = 0
    for index in range(len(start_rows)):
        mismatches |= start_rows[index] - start_rows[0] - index
        mismatches |= stop_rows[index] - stop_rows[0] - index
    return mismatches == 0


@jitable
def _fill_partial_sums(
    pair: WindowedPair,
    weights: FloatArray | None,
    start_row: Any,
    split_row: Any,
    stop_row: Any,
    buffer: FloatArray,
) -> None:
    """Store the sums from each row to the split row, and over each number of rows after it."""
    anchor_x, anchor_y = pair.x[split_row], pair.y[split_row]
    sums = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for step in range(split_row - start_row + 1):
        row = np.uint64(split_row - step)
        weight = 1.0 if weights is None or len(weights) == 0 else weights[row]
        sums = _add_row(sums, pair.x[row] - anchor_x, pair.y[row] - anchor_y, weight)
        for field in range(5 if weights is None else 6):
            buffer[field, np.uint64(split_row - step - start_row)] = sums[field]

    sums = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for field in range(6):
        buffer[6 + field, 0] = 0.0
    for step in range(1, stop_row - split_row):
        row = np.uint64(split_row + step)
        weight = 1.0 if weights is None or len(weights) == 0 else weights[row]
        sums = _add_row(sums, pair.x[row] - anchor_x, pair.y[row] - anchor_y, weight)
        for field in range(5 if weights is None else 6):
            buffer[6 + field, np.uint64(step)] = sums[field]


@jitable
def _add_row(sums: Sums, x: float, y: float, weight: float) -> Sums:
    if x != x or y != y:
        return sums
    weighted_x, weighted_y = weight * x, weight * y
    terms = weight, weighted_x, weighted_y, weighted_x * x, weighted_x * y, weighted_y * y
    return _add_sums(sums, terms)


@jitable
def _add_sums(first: Sums, second: Sums) -> Sums:
    return (
        first[0] + second[0],
        first[1] + second[1],
        first[2] + second[2],
        first[3] + second[3],
        first[4] + second[4],
        first[5] + second[5],
    )


@jitable
def _load_sums(buffer: FloatArray, backward_column: Any, forward_column: Any) -> Sums:
    back, forward = np.uint64(backward_column), np.uint64(forward_column)
    return (
        buffer[0, back] + buffer[6, forward],
        buffer[1, back] + buffer[7, forward],
        buffer[2, back] + buffer[8, forward],
        buffer[3, back] + buffer[9, forward],
        buffer[4, back] + buffer[10, forward],
        buffer[5, back] + buffer[11, forward],
    )
