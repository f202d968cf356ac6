"""Accumulate the correlations of a series with the market's same, previous and next row."""

from __future__ import annotations

from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.backend import Kernel, jitable
from pandas_capm.kernels.product_sums import sum_tile_products
from pandas_capm.kernels.regression_data import RegressionArrays, RegressionData, RegressionTile
from pandas_capm.kernels.tiles import TileIndices, process_tiles, read_shared_tile, read_tile

# If centering leaves less than this share of a sum of squares, the variable is constant.
_MIN_VARIANCE_SHARE = 1e-9


def correlate_with_neighbors(data: RegressionData, clip_multiple: float) -> FloatArray:
    """Return rows of counts, and of correlations with the same, previous and next market row.

    The market must have a row before and after each series. Returns are clipped to `clip_multiple`
    times the market's mean size, and rf is ignored. An undefined correlation is 0.
    """
    result = np.zeros((4, data.series_count))
    if _KERNEL.is_selected(data.y.size, data.value_count):
        _KERNEL.run_tasks(
            data.series_count, 4 * data.value_count, data.arrays, clip_multiple, result
        )
        return result

    def process_tile(indices: TileIndices, width: int) -> None:
        result[:, indices] = _correlate_tile(data, indices, width, clip_multiple)

    process_tiles(data.length, process_tile)
    return result


@jitable
def _compute_correlation(
    count: Any, sum_x: Any, sum_y: Any, sum_xx: Any, sum_xy: Any, sum_yy: Any
) -> tuple[Any, Any]:
    """Return a correlation, and whether it is defined."""
    mean_x = sum_x / count
    moment_xx = sum_xx - sum_x * mean_x
    moment_yy = sum_yy - sum_y * sum_y / count
    is_defined = (moment_xx > _MIN_VARIANCE_SHARE * sum_xx) & (
        moment_yy > _MIN_VARIANCE_SHARE * sum_yy
    )
    return (sum_xy - sum_y * mean_x) / np.sqrt(moment_xx * moment_yy), is_defined


# --- NumPy version


def _correlate_tile(
    data: RegressionData, indices: TileIndices, width: int, clip_multiple: float
) -> FloatArray:
    x_start, lengths = data.x_start[indices], data.length[indices]
    returns = read_tile(data.y.ravel(), data.y_start[indices], lengths, width)
    padded_market = read_shared_tile(data.x[:1], x_start - 1, lengths + 2, width + 2)[0]
    markets = np.array([padded_market[:, 1:-1], padded_market[:, :-2], padded_market[:, 2:]])

    is_missing = np.isnan(markets)
    has_missing = np.count_nonzero(is_missing) > 0
    sizes = np.abs(markets[0])
    if has_missing or (len(lengths) > 1 and lengths.min() < width):
        is_counted = ~is_missing[0] & (np.arange(width) < lengths[:, None])
        mean_sizes = np.where(is_counted, sizes, 0.0).sum(axis=1) / is_counted.sum(axis=1)
    else:
        mean_sizes = np.add.reduce(sizes, axis=1) / width
    limits = clip_multiple * mean_sizes[:, None]
    clipped = np.minimum(returns, limits)
    np.maximum(clipped, -limits, out=clipped)
    if has_missing:
        np.copyto(clipped, np.nan, where=is_missing.any(axis=0))

    sums = sum_tile_products(RegressionTile(clipped, markets, 0.0, None))
    correlations, is_defined = _compute_correlation(
        sums[0, 0], sums[0, 1:4], sums[0, 4], sums.diagonal().T[1:4], sums[4, 1:4], sums[4, 4]
    )
    return np.concatenate([sums[0, :1], np.where(is_defined, correlations, 0.0)])


# --- numba version


def _correlate_loop(
    start: int, stop: int, data: RegressionArrays, clip_multiple: float, out: FloatArray
) -> None:
    for series in range(start, stop):
        row_count, x_start = data.length[series], data.x_start[series]
        returns = data.y[data.y_start[series] : data.y_start[series] + row_count]
        same = data.x[0, x_start : x_start + row_count]
        previous = data.x[0, x_start - 1 : x_start + row_count - 1]
        following = data.x[0, x_start + 1 : x_start + row_count + 1]

        total_size = market_count = 0.0
        for row in range(row_count):
            total_size += abs(same[row]) if same[row] == same[row] else 0.0
            market_count += 1.0 if same[row] == same[row] else 0.0
        limit = clip_multiple * total_size / max(market_count, 1.0)

        count = sum_y = sum_yy = 0.0
        same_sums = previous_sums = following_sums = (0.0, 0.0, 0.0)
        for row in range(row_count):
            y = returns[row]
            total = y + previous[row] + same[row] + following[row]
            is_complete = total == total
            y = limit if y > limit else y
            y = -limit if y < -limit else y
            y = y if is_complete else 0.0
            count += 1.0 if is_complete else 0.0
            sum_y += y
            sum_yy += y * y
            same_sums = _add_row(same_sums, same[row] if is_complete else 0.0, y)
            previous_sums = _add_row(previous_sums, previous[row] if is_complete else 0.0, y)
            following_sums = _add_row(following_sums, following[row] if is_complete else 0.0, y)

        out[0, series] = count
        for index, sums in enumerate((same_sums, previous_sums, following_sums)):
            correlation, is_defined = _compute_correlation(
                count, sums[0], sum_y, sums[1], sums[2], sum_yy
            )
            out[index + 1, series] = correlation if is_defined else 0.0


@jitable
def _add_row(sums: tuple[float, float, float], x: float, y: float) -> tuple[float, float, float]:
    """Add one row to the sums of x, x² and xy."""
    return sums[0] + x, sums[1] + x * x, sums[2] + x * y


_KERNEL = Kernel(_correlate_loop, numpy_nanoseconds_per_value=5)
