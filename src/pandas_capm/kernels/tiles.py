"""Process series of any lengths as 2-D arrays that fit in the processor's cache.

A tile has one row per series, padded with NaN to the length of the longest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.parallel import run_in_parallel

TileIndices: TypeAlias = slice | IntArray
TILE_VALUE_COUNT = 120_000


def process_tiles(lengths: IntArray, process: Callable[[TileIndices, int], None]) -> None:
    """Call `process(series_indices, width)` for each tile, with floating-point warnings off.

    Every series that has rows is in exactly one tile. Large inputs use several threads.
    """
    if len(lengths) == 1:  # A single series is common enough to skip the planning.
        if width := int(lengths[0]):
            with np.errstate(all="ignore"):
                process(slice(0, 1), width)
        return
    tiles = _plan_tiles(lengths)
    if len(tiles) > 1:
        retain_freed_memory()

    def process_batch(start: int, stop: int) -> None:
        with np.errstate(all="ignore"):
            for series_indices, width in tiles[start:stop]:
                process(series_indices, width)

    run_in_parallel(process_batch, len(tiles), int(lengths.sum()))


def retain_freed_memory() -> None:
    """Let each tile reuse the memory of the last one's temporary arrays.

    glibc returns free memory to the system beyond twice the largest block freed so far, and
    fetching it again can take most of a call's time. This block is never touched, so it is cheap.
    """
    np.empty(16 * TILE_VALUE_COUNT)


def _plan_tiles(lengths: IntArray) -> list[tuple[TileIndices, int]]:
    """Group series of similar length, so that little of a tile is padding."""
    max_length = int(lengths.max(initial=0))
    if max_length == 0:
        return []
    if lengths.min() == max_length:
        size = max(1, TILE_VALUE_COUNT // max_length)
        return [(slice(start, start + size), max_length) for start in range(0, len(lengths), size)]

    longest_first = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    tiles: list[tuple[TileIndices, int]] = []
    start = 0
    while start < len(longest_first):
        width = int(lengths[longest_first[start]])
        stop = start + max(1, TILE_VALUE_COUNT // width)
        tiles.append((longest_first[start:stop], width))
        start = stop
    return tiles


def read_tile(values: FloatArray, starts: IntArray, lengths: IntArray, width: int) -> FloatArray:
    """Return the segments of a contiguous 1-D array as a tile. The caller must not write to it."""
    view = _view_tile(values, starts, lengths, width)
    if view is not None:
        return view
    if starts.max() + width <= len(values):
        # Every possible segment is a row of this view, and copying whole rows is fast.
        shape = len(values) - width + 1, width
        segments: FloatArray = np.ndarray(shape, values.dtype, values, strides=values.strides * 2)
        tile = segments[starts]
    else:
        tile = values.take(starts[:, None] + np.arange(width), mode="clip")
    min_length = int(lengths.min())
    if min_length < width:
        tile[:, min_length:][np.arange(min_length, width) >= lengths[:, None]] = np.nan
    return tile


def read_shared_tile(
    values: FloatArray, starts: IntArray, lengths: IntArray, width: int
) -> FloatArray:
    """Read a tile from each row of 2-D `values`, with shape (len(values), series_count, width).

    If every series starts at the same column, the second axis has length 1 and is not padded.
    """
    if len(starts) == 1 or (starts == starts[0]).all():
        start = int(starts[0])
        return values[:, None, start : start + width]
    return np.stack([read_tile(row, starts, lengths, width) for row in values])


def write_tile(out: FloatArray, starts: IntArray, lengths: IntArray, tile: FloatArray) -> None:
    """Copy a tile, without its padding, to the segments of the 1-D array `out`."""
    width = tile.shape[1]
    view = _view_tile(out, starts, lengths, width)
    if view is not None:
        view[:] = tile
        return
    is_data = np.arange(width) < lengths[:, None]
    out[(starts[:, None] + np.arange(width))[is_data]] = tile[is_data]


def reduce_rows(operation: np.ufunc, tile: FloatArray) -> FloatArray:
    """Reduce each row. For short rows, this is twice as fast as `operation.reduce`."""
    results: FloatArray = operation.reduceat(tile.ravel(), np.arange(0, tile.size, tile.shape[1]))
    return results


def _view_tile(
    values: FloatArray, starts: IntArray, lengths: IntArray, width: int
) -> FloatArray | None:
    """Return the tile without copying if its segments are full and adjacent, or else None."""
    start, series_count = int(starts[0]), len(starts)
    if series_count > 1 and not (
        (starts[1:] - starts[:-1] == width).all() and lengths.min() == width
    ):
        return None
    return values[start : start + series_count * width].reshape(series_count, width)
