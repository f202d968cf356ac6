"""Accumulate the moments of rolling windows in NumPy. `rolling_loops.py` has numba's version.

Windows are divided into blocks, in which all windows contain the same split row. Each window is
the sum of two partial sums, one backward and one forward from that row. Nothing is subtracted, so
an outlier leaves no trace once it is outside the window. Values are measured from an anchor, which
is an observation inside the window. All series share the blocks, so each partial sum needs an
anchor of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.window_sums import Coefficient, Moments, center_sums, compute_coefficient

# The indices of two variables. The regressors come first, and the response is last.
VariablePair: TypeAlias = tuple[int, int]


class WindowBatch(NamedTuple):
    """Series that share their regressors and windows. The caller must not write to the arrays."""

    y: FloatArray  # shape (series_count, row_count)
    x: FloatArray  # shape (term_count, row_count)
    rf: FloatArray  # one value, or one per row
    weights: FloatArray  # one per row, or empty
    decay_factors: FloatArray  # likewise
    start_rows: IntArray  # per window
    stop_rows: IntArray
    min_obs: FloatArray


class _WindowSums(NamedTuple):
    """Weighted sums about the anchors. Each array has shape (series_count, window_count)."""

    size: FloatArray
    anchors: list[FloatArray]  # per variable
    totals: list[FloatArray]  # per variable
    products: dict[VariablePair, FloatArray]


def compute_rolling_coefficients(
    batch: WindowBatch, response: FloatArray, coefficient: Coefficient
) -> FloatArray:
    """Return one coefficient of a fit on one regressor, with shape (series_count, window_count).

    `response` has the shape of `batch.y`, and is NaN on every incomplete row.
    """
    size, anchors, totals, products = _sum_windows(batch, response, [(0, 0), (0, 1)])
    sums = size, totals[0], totals[1], products[0, 0], products[0, 1], 0.0
    values, does_vary = compute_coefficient(sums, anchors[0], anchors[1], coefficient)
    return np.where(does_vary & (size >= batch.min_obs), values, np.nan)


def generate_rolling_moments(
    batch: WindowBatch, response: FloatArray
) -> Iterator[tuple[VariablePair, Moments]]:
    """Yield each pair of different variables and its moments. `response` is as above."""
    variables = range(len(batch.x) + 1)
    pairs = list(combinations_with_replacement(variables, 2))
    size, anchors, totals, products = _sum_windows(batch, response, pairs)
    for x, y in combinations(variables, 2):
        sums = size, totals[x], totals[y], products[x, x], products[x, y], products[y, y]
        yield (x, y), center_sums(sums, anchors[x], anchors[y])


def _sum_windows(
    batch: WindowBatch, response: FloatArray, pairs: Sequence[VariablePair]
) -> _WindowSums:
    """Return each window's sums, including those of the products of `pairs`."""
    split_rows, blocks = _plan_blocks(batch.start_rows, batch.stop_rows)
    window_splits = split_rows[blocks]
    backward = _sum_from_splits(
        batch, response, pairs, split_rows - 1, -1, blocks, window_splits - batch.start_rows
    )
    forward = _sum_from_splits(
        batch, response, pairs, split_rows, 1, blocks, batch.stop_rows - window_splits
    )
    return _add_partial_sums(backward, forward)


def _add_partial_sums(backward: _WindowSums, forward: _WindowSums) -> _WindowSums:
    """Move the forward sums to the backward anchors, where those exist, and add the two."""
    has_backward_rows = backward.size > 0
    anchors, shifts, shifted_totals, totals = [], [], [], []
    for variable, forward_anchor in enumerate(forward.anchors):
        anchors.append(np.where(has_backward_rows, backward.anchors[variable], forward_anchor))
        shifts.append(forward_anchor - anchors[variable])
        shifted_totals.append(forward.totals[variable] + forward.size * shifts[variable])
        totals.append(backward.totals[variable] + shifted_totals[variable])

    products = {}
    for (x, y), forward_products in forward.products.items():
        product_sums = forward_products + shifts[x] * forward.totals[y]
        product_sums += shifts[y] * shifted_totals[x]
        product_sums += backward.products[x, y]
        products[x, y] = product_sums
    return _WindowSums(backward.size + forward.size, anchors, totals, products)


def _plan_blocks(start_rows: IntArray, stop_rows: IntArray) -> tuple[IntArray, IntArray]:
    """Return each block's split row, which is its first window's stop, and each window's block."""
    first_windows = []
    window = 0
    while window < len(start_rows):
        first_windows.append(window)
        window = max(window + 1, int(start_rows.searchsorted(stop_rows[window])))
    is_first = np.zeros(len(start_rows), np.int64)
    is_first[first_windows] = 1
    return stop_rows[first_windows], is_first.cumsum() - 1


def _sum_from_splits(
    batch: WindowBatch,
    response: FloatArray,
    pairs: Sequence[VariablePair],
    first_rows: IntArray,
    direction: int,
    blocks: IntArray,
    row_counts: IntArray,
) -> _WindowSums:
    """Return each window's sums over `row_counts` rows from its block's first row."""
    # Step 0 of each block is a placeholder, which gives the sums over no rows.
    step_count = int(row_counts.max()) + 1
    rows = first_rows[:, None] + direction * np.arange(-1, step_count - 1)
    variables = [*batch.x.take(rows, axis=1, mode="clip")[:, None]]
    variables.append(response.take(rows, axis=1, mode="clip"))
    is_missing = np.isnan(variables[-1])
    is_missing[:, :, 0] = True
    anchor_steps = is_missing.argmin(axis=2)
    anchor_indices = np.arange(len(rows)) * step_count + anchor_steps

    anchors, deviations = [], []
    for values in variables:
        series_offsets = rows.size * np.arange(len(values))[:, None]
        anchor = np.where(anchor_steps > 0, values.take(series_offsets + anchor_indices), 0.0)
        anchors.append(anchor.take(blocks, axis=1))
        deviations.append(values - anchor[:, :, None])
        np.putmask(deviations[-1], is_missing, 0.0)

    sizes, weighted_deviations = 1.0 - is_missing, deviations
    if len(batch.weights):
        sizes *= batch.weights.take(rows, mode="clip")
        weighted_deviations = [sizes * values for values in deviations]
    products = [weighted_deviations[x] * deviations[y] for x, y in pairs]
    sums = _take_cumulative_sums(
        [sizes, *weighted_deviations, *products], blocks * step_count + row_counts
    )
    totals, product_sums = sums[1 : 1 + len(variables)], sums[1 + len(variables) :]
    return _WindowSums(sums[0], anchors, totals, dict(zip(pairs, product_sums, strict=True)))


def _take_cumulative_sums(terms: Sequence[FloatArray], indices: IntArray) -> list[FloatArray]:
    """Accumulate each term along its last axis, and select `indices` from each series' sums.

    `np.cumsum` takes as long for a complex number as for a real one, so two terms share a pass.
    """
    sums = []
    packed = np.empty(terms[0].shape, np.complex128)
    for index in range(0, len(terms), 2):
        packed.real = terms[index]
        packed.imag = terms[index + 1] if index + 1 < len(terms) else 0.0
        np.cumsum(packed, axis=-1, out=packed)
        selected = packed.reshape(len(packed), -1).take(indices, axis=1)
        sums += [selected.real, selected.imag]
    return sums[: len(terms)]
