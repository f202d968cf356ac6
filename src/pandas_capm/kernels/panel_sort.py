"""Sort the rows of a long table by asset and date."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pandas_capm.kernels.arrays import FloatArray, IntArray, compute_prefix_sums
from pandas_capm.kernels.backend import Buffer, Kernel
from pandas_capm.kernels.copying import gather_rows
from pandas_capm.kernels.parallel import run_in_parallel

# Rows are sorted in chunks that fit in the cache, with enough rows per asset to copy efficiently.
_MIN_CHUNK_SIZE = 1 << 16
_MIN_CHUNK_ROWS_PER_ASSET = 32


def find_segment_starts(ids: IntArray, max_count: int) -> IntArray | None:
    """Return the rows at which a new id starts, or None if it changes over `max_count` times."""
    is_change = np.empty(len(ids) - 1, bool)

    def compare_rows(start: int, stop: int) -> None:
        np.not_equal(ids[start + 1 : stop + 1], ids[start:stop], out=is_change[start:stop])

    run_in_parallel(compare_rows, len(is_change), len(ids))
    if np.count_nonzero(is_change) > max_count:
        return None
    return np.append(0, np.flatnonzero(is_change) + 1)


def find_unordered_segments(date_indices: IntArray, starts: IntArray) -> IntArray:
    """Return the adjacent segments in which the dates do not strictly increase."""
    rows = np.flatnonzero(date_indices[1:] <= date_indices[:-1]) + 1
    segments = np.searchsorted(starts, rows, side="right") - 1
    return np.unique(segments[rows != starts[segments]])


def sort_by_asset_and_date(
    asset_codes: IntArray, date_indices: IntArray, asset_count: int
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the row order, the date indices in that order, and each asset's row count."""
    if _GROUPING_KERNEL.is_selected(len(asset_codes)):
        order, sorted_dates, row_counts = _group_rows_compiled(
            asset_codes, date_indices, asset_count
        )
    else:
        # NumPy's stable sort is a radix sort for small integer types.
        small_codes = asset_codes.astype(np.min_scalar_type(asset_count))
        order = np.argsort(small_codes, kind="stable").astype(np.int32)
        sorted_dates = gather_rows(date_indices, order)
        row_counts = np.bincount(asset_codes, minlength=asset_count)
    if (date_indices[1:] < date_indices[:-1]).any():
        _sort_dates_within_assets(order, sorted_dates, compute_prefix_sums(row_counts))
    return order, sorted_dates, row_counts


def _sort_dates_within_assets(order: IntArray, dates: IntArray, offsets: IntArray) -> None:
    """Sort both arrays in place by date within each asset's rows."""

    def sort_assets(start: int, stop: int) -> None:
        rows = slice(offsets[start], offsets[stop])
        keys = (dates[rows].astype(np.int64) << 32) | order[rows]
        # Sorting each asset separately is faster than one sort that also compares assets.
        for first, last in pairwise((offsets[start : stop + 1] - offsets[start]).tolist()):
            keys[first:last].sort()
        order[rows] = keys & 0xFFFF_FFFF
        dates[rows] = keys >> 32

    run_in_parallel(sort_assets, len(offsets) - 1, len(order), len(order) // _MIN_CHUNK_SIZE)


def gather_segments(values: FloatArray, order: IntArray, offsets: IntArray) -> FloatArray:
    """Return `values[order]`, where `offsets` divides `order` into one segment per asset."""
    if not _GATHER_KERNEL.is_selected(len(order)):
        return np.asarray(gather_rows(values, order))
    result = np.empty(len(order))
    asset_count = len(offsets) - 1
    chunk_size = _choose_chunk_size(asset_count)
    positions = Buffer(asset_count, np.uint64)
    _GATHER_KERNEL.run_tasks(
        asset_count, len(order), values, order, offsets, chunk_size, positions, result
    )
    return result


# --- numba versions


def _choose_chunk_size(asset_count: int) -> int:
    return max(_MIN_CHUNK_SIZE, _MIN_CHUNK_ROWS_PER_ASSET * asset_count)


def _group_rows_compiled(
    asset_codes: IntArray, date_indices: IntArray, asset_count: int
) -> tuple[IntArray, IntArray, IntArray]:
    """Do a counting sort in which each chunk is sorted separately, and then copied out."""
    chunk_size = _choose_chunk_size(asset_count)
    chunk_counts = np.empty((-(-len(asset_codes) // chunk_size), asset_count), np.int64)

    def count_rows(start: int, stop: int) -> None:
        for chunk in range(start, stop):
            codes = asset_codes[chunk * chunk_size : (chunk + 1) * chunk_size]
            chunk_counts[chunk] = np.bincount(codes, minlength=asset_count)

    run_in_parallel(count_rows, len(chunk_counts), len(asset_codes))
    row_counts = chunk_counts.sum(axis=0)
    targets = compute_prefix_sums(row_counts)[:-1] + chunk_counts.cumsum(axis=0) - chunk_counts
    result = np.empty((2, len(asset_codes)), np.int32)
    _GROUPING_KERNEL.run_tasks(
        len(chunk_counts),
        len(asset_codes),
        asset_codes,
        date_indices,
        chunk_counts,
        targets,
        Buffer(chunk_size, np.uint32),
        Buffer(asset_count, np.uint64),
        result,
    )
    return result[0], result[1], row_counts


def _group_rows_loop(
    start: int,
    stop: int,
    asset_codes: IntArray,
    date_indices: IntArray,
    chunk_counts: IntArray,
    targets: IntArray,
    chunk_order: NDArray[np.uint32],
    next_positions: NDArray[np.uint64],
    out: IntArray,
) -> None:
    """Write each row's index to `out[0]` and its date to `out[1]`, starting at `targets`."""
    chunk_size, asset_count = len(chunk_order), len(next_positions)
    for chunk in range(start, stop):
        first_row = chunk * chunk_size
        codes = asset_codes[first_row : first_row + chunk_size]
        dates = date_indices[first_row : first_row + chunk_size]
        position = 0
        for asset in range(asset_count):
            next_positions[asset] = position
            position += chunk_counts[chunk, asset]
        for row in range(len(codes)):
            code = np.uint32(codes[row])
            chunk_order[next_positions[code]] = row
            next_positions[code] += np.uint64(1)

        position = 0
        for asset in range(asset_count):
            rows = chunk_order[position : position + chunk_counts[chunk, asset]]
            target_rows = out[0, targets[chunk, asset] :]
            target_dates = out[1, targets[chunk, asset] :]
            for index in range(len(rows)):
                target_rows[index] = first_row + rows[index]
                target_dates[index] = dates[rows[index]]
            position += len(rows)


def _gather_segments_loop(
    start: int,
    stop: int,
    values: FloatArray,
    order: IntArray,
    offsets: IntArray,
    chunk_size: int,
    positions: NDArray[np.uint64],
    out: FloatArray,
) -> None:
    """Advance through all assets one chunk of `values` at a time, so that it stays in the cache."""
    for asset in range(start, stop):
        positions[asset] = offsets[asset]
    for chunk_stop in range(chunk_size, len(values) + chunk_size, chunk_size):
        for asset in range(start, stop):
            position, end = positions[asset], np.uint64(offsets[asset + 1])
            while position < end and order[position] < chunk_stop:
                out[position] = values[np.uint64(order[position])]
                position += np.uint64(1)
            positions[asset] = position


_GROUPING_KERNEL = Kernel(_group_rows_loop, numpy_nanoseconds_per_value=20)
_GATHER_KERNEL = Kernel(_gather_segments_loop, numpy_nanoseconds_per_value=5)
