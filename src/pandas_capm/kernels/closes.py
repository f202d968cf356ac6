"""Find the last value of each series in each period."""

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.copying import take_columns
from pandas_capm.kernels.tiles import TileIndices, process_tiles, read_tile


def find_last_valid(values: FloatArray, offsets: IntArray) -> tuple[FloatArray, IntArray]:
    """Return each row's last value between each two `offsets`, and its column, or NaN and -1."""
    last_columns = offsets[1:] - 1
    last_values = take_columns(values, last_columns)
    columns = np.empty(last_values.shape, np.int32)
    columns[:] = last_columns

    # Most periods end with a value, so only the others are searched, each as a row of a tile.
    rows, periods = np.nonzero(np.isnan(last_values))
    starts = rows * values.shape[1] + offsets[periods]
    lengths = np.diff(offsets)[periods]

    def search_tile(indices: TileIndices, width: int) -> None:
        tile = read_tile(values.ravel(), starts[indices], lengths[indices], width)
        positions = width - 1 - np.isnan(tile)[:, ::-1].argmin(axis=1)
        found_values = tile[np.arange(len(tile)), positions]
        cells = rows[indices], periods[indices]
        last_values[cells] = found_values
        columns[cells] = np.where(np.isnan(found_values), -1, offsets[cells[1]] + positions)

    process_tiles(lengths, search_tile)
    return last_values, columns
