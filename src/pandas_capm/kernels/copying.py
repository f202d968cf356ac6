"""Copy, transpose and permute large arrays, on several threads."""

from functools import partial
from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.parallel import run_in_parallel

_MIN_BLOCKED_TRANSPOSE_VALUES = 1_000_000
# The shape of the blocks in which a large array is transposed, so that each stays in the cache.
_BLOCK_ROWS = 64
_BLOCK_COLUMNS = 512


def make_contiguous(table: FloatArray) -> FloatArray:
    """Return a 2-D array in row-major order, faster than NumPy does for a transposed one."""
    is_transposed = table.flags.f_contiguous and not table.flags.c_contiguous
    if not is_transposed or table.size < _MIN_BLOCKED_TRANSPOSE_VALUES:
        return np.ascontiguousarray(table)
    result = np.empty(table.shape)
    block_rows = max(_BLOCK_ROWS, _BLOCK_ROWS * _BLOCK_COLUMNS // table.shape[1])

    def copy_rows(start: int, stop: int) -> None:
        for first_row in range(start, stop, block_rows):
            rows = slice(first_row, min(first_row + block_rows, stop))
            for first_column in range(0, table.shape[1], _BLOCK_COLUMNS):
                columns = slice(first_column, first_column + _BLOCK_COLUMNS)
                result[rows, columns] = table[rows, columns]

    run_in_parallel(copy_rows, len(table), table.size)
    return result


def take_columns(table: FloatArray, columns: IntArray) -> FloatArray:
    """Return `table[:, columns]` in row-major order."""
    table = make_contiguous(table)
    result = np.empty((len(table), len(columns)))

    def copy_rows(start: int, stop: int) -> None:
        table[start:stop].take(columns, axis=1, out=result[start:stop], mode="clip")

    run_in_parallel(copy_rows, len(table), result.size)
    return result


def gather_rows(values: Any, indices: IntArray) -> Any:
    """Return `values[..., indices]`, for a 1-D or 2-D array of any type."""
    result = np.empty((*values.shape[:-1], len(indices)), values.dtype)

    def copy_range(source: Any, target: Any, start: int, stop: int) -> None:
        np.take(source, indices[start:stop], out=target[start:stop], mode="clip")

    for source, target in zip(np.atleast_2d(values), np.atleast_2d(result), strict=True):
        run_in_parallel(partial(copy_range, source, target), len(indices), len(indices))
    return result


def scatter_rows(values: FloatArray, indices: IntArray, size: int) -> FloatArray:
    """Return an array of `size` with `values` at the distinct `indices`, and NaN elsewhere."""
    result = np.empty(size) if len(indices) == size else np.full(size, np.nan)

    def copy_range(start: int, stop: int) -> None:
        result[indices[start:stop]] = values[start:stop]

    run_in_parallel(copy_range, len(indices), len(indices))
    return result
