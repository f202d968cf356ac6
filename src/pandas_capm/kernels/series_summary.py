"""Summarize each series in one pass, so that slower checks need to read only the suspects."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.kernels.backend import Kernel, jitable
from pandas_capm.kernels.tiles import TileIndices, process_tiles, read_tile, reduce_rows

# Missing-value codes and losses of 100% or more are at least this large.
_MIN_CODE_SIZE = 0.999
# A value this close to the code -99.99 is that code.
MISSING_CODE_TOLERANCE = 1e-5


class SeriesSummary(NamedTuple):
    """The statistics of one series, or of several if the fields are arrays."""

    valid_count: float
    nonpositive_count: float
    mean_abs_value: float
    zero_count: float  # returns of zero, or unchanged prices
    max_unchanged_count: float  # the longest sequence of those; 0 if it is below the limit
    max_abs_return: float  # for prices, a fall counts as the rise that would reverse it
    impossible_loss_count: float
    missing_code_count: float


VALID_COUNT, _NONPOSITIVE_COUNT, _MEAN_ABS_VALUE, ZERO_COUNT = range(4)
_MAX_UNCHANGED_COUNT, MAX_ABS_RETURN, _IMPOSSIBLE_LOSS_COUNT, _MISSING_CODE_COUNT = range(4, 8)


class SuspectLimits(NamedTuple):
    """The statistics from which a series is a suspect. So is one of only positive returns."""

    mean_abs_value: float
    max_abs_return: float
    unchanged_count: int
    impossible_loss: float


def summarize_series(
    values: FloatArray, starts: IntArray, lengths: IntArray, is_prices: bool, limits: SuspectLimits
) -> tuple[FloatArray, IntArray]:
    """Return a table with one row per series and one column per field of `SeriesSummary`.

    The second result holds the indices of the suspects.
    """
    table = np.zeros((len(SeriesSummary._fields), len(starts)))
    min_unchanged = limits.unchanged_count
    if _KERNEL.is_selected(values.size, values.size * (4 if is_prices else 1)):
        _KERNEL.run_tasks(
            len(starts), values.size, values, starts, lengths, is_prices, min_unchanged, table
        )
    else:

        def process_tile(indices: TileIndices, width: int) -> None:
            tile = read_tile(values, starts[indices], lengths[indices], width)
            table[:_IMPOSSIBLE_LOSS_COUNT, indices] = _summarize_tile(
                tile, is_prices, min_unchanged
            )

        process_tiles(lengths, process_tile)

    has_nonpositive = table[_NONPOSITIVE_COUNT] > 0
    if is_prices:
        is_suspect = has_nonpositive | np.isinf(table[_MEAN_ABS_VALUE])
    else:
        is_suspect = table[_MEAN_ABS_VALUE] > limits.mean_abs_value
        is_suspect |= (table[VALID_COUNT] > 0) & ~has_nonpositive
    is_suspect |= table[MAX_ABS_RETURN] > limits.max_abs_return
    is_suspect |= table[_MAX_UNCHANGED_COUNT] > 0
    suspect_indices = is_suspect.nonzero()[0]
    if len(suspect_indices):
        may_have_codes = has_nonpositive & (is_prices | (table[MAX_ABS_RETURN] > _MIN_CODE_SIZE))
        _count_losses(values, starts, np.where(may_have_codes, lengths, 0), limits, table)
    return table.T, suspect_indices


def score_missing_code(values: Any) -> Any:
    """Return 1 for a missing-value code. -99.99 / 100 could be a real loss once, so it gets 0.5."""
    is_decimal_code = abs(values + 99.99) < MISSING_CODE_TOLERANCE
    is_code = is_decimal_code | (values == -999.0) | (values == -9999.0)
    return 1.0 * is_code + 0.5 * (abs(values + 0.9999) < 1e-7)


def _count_losses(
    values: FloatArray, starts: IntArray, lengths: IntArray, limits: SuspectLimits, out: FloatArray
) -> None:
    def process_tile(indices: TileIndices, width: int) -> None:
        tile = read_tile(values, starts[indices], lengths[indices], width)
        rows, columns = np.divmod(np.flatnonzero(tile < -_MIN_CODE_SIZE), width)
        losses = tile[rows, columns]
        is_impossible = losses < limits.impossible_loss
        out[_IMPOSSIBLE_LOSS_COUNT, indices] = np.bincount(rows, is_impossible, len(tile))
        out[_MISSING_CODE_COUNT, indices] = np.bincount(rows, score_missing_code(losses), len(tile))

    process_tiles(lengths, process_tile)


# --- NumPy version


def _summarize_tile(tile: FloatArray, is_prices: bool, min_unchanged: int) -> FloatArray:
    summary = np.zeros((_IMPOSSIBLE_LOSS_COUNT, len(tile)))
    sizes = np.abs(tile)
    np.fmax(sizes, 0.0, out=sizes)  # This replaces NaN with 0.
    valid_counts = _count_per_row(tile == tile)
    summary[VALID_COUNT] = valid_counts
    summary[_NONPOSITIVE_COUNT] = _count_per_row(tile <= 0)
    summary[_MEAN_ABS_VALUE] = reduce_rows(np.add, sizes) / np.maximum(valid_counts, 1)
    if is_prices:
        is_unchanged, summary[MAX_ABS_RETURN] = _compare_prices(tile)
    else:
        is_unchanged, summary[MAX_ABS_RETURN] = tile == 0, reduce_rows(np.maximum, sizes)
    if np.count_nonzero(is_unchanged):
        summary[ZERO_COUNT] = _count_per_row(is_unchanged)
        if summary[ZERO_COUNT].max() >= min_unchanged:
            is_changed = ~is_unchanged if is_prices else sizes > 0
            longest = _find_longest_sequences(is_unchanged, is_changed)
            summary[_MAX_UNCHANGED_COUNT] = np.where(longest >= min_unchanged, longest, 0)
    return summary


def _count_per_row(mask: BoolArray) -> Any:
    """Count each row's True values, several times faster than `mask.sum(axis=1)`."""
    if len(mask) == 1:
        return np.count_nonzero(mask)
    dtype = np.min_scalar_type(mask.shape[1])
    return np.einsum("ij->i", mask.view(np.uint8), dtype=dtype).astype(np.int64)


def _compare_prices(tile: FloatArray) -> tuple[BoolArray, FloatArray]:
    """Return where each price equals the last one, and each row's largest move."""
    is_price = tile > 0
    counts = np.reshape(_count_per_row(is_price), -1)
    if counts.min() < tile.shape[1]:  # Move each row's prices to its start, without the gaps.
        prices = np.full(tile.shape, np.nan)
        prices[np.arange(tile.shape[1]) < counts[:, None]] = tile[is_price]
    else:
        prices = tile
    ratios = prices[:, 1:] / prices[:, :-1]
    max_rise = np.fmax.reduce(ratios, axis=1, initial=1.0)
    max_fall = np.fmin.reduce(ratios, axis=1, initial=1.0)
    return prices[:, 1:] == prices[:, :-1], np.maximum(max_rise, 1 / max_fall) - 1


def _find_longest_sequences(is_unchanged: BoolArray, is_changed: BoolArray) -> IntArray:
    """Return each row's longest sequence of unchanged values. Missing values do not end one."""
    positions = np.flatnonzero(is_unchanged)
    rows = positions // is_unchanged.shape[1]
    ends_sequence = np.logical_or.reduceat(is_changed.ravel(), positions)
    ends_sequence[:-1] |= rows[1:] != rows[:-1]
    ends_sequence[-1] = True
    ends = np.flatnonzero(ends_sequence)
    longest = np.zeros(len(is_unchanged), np.int64)
    np.maximum.at(longest, rows[ends], np.diff(ends, prepend=-1))
    return longest


# --- numba version


def _summarize_loop(
    start: int,
    stop: int,
    values: FloatArray,
    starts: IntArray,
    lengths: IntArray,
    is_prices: bool,
    min_unchanged: int,
    out: FloatArray,
) -> None:
    for series in range(start, stop):
        rows = values[starts[series] : starts[series] + lengths[series]]
        valid_count = nonpositive_count = zero_count = longest = 0
        total_size = 0.0
        # Positive floats are ordered like their bits, and only an integer maximum uses SIMD.
        max_bits = np.int64(0)
        for row in range(len(rows)):
            value = rows[row]
            size = abs(value) if value == value else 0.0
            valid_count += value == value
            nonpositive_count += value <= 0
            zero_count += value == 0
            total_size += size
            max_bits = max(max_bits, np.float64(size).view(np.int64))
        max_abs_return: Any = np.int64(max_bits).view(np.float64)
        if is_prices:
            zero_count, longest, max_abs_return = _scan_prices(rows)
        elif zero_count >= min_unchanged:
            longest = _scan_zero_returns(rows, min_unchanged)

        out[VALID_COUNT, series] = valid_count
        out[_NONPOSITIVE_COUNT, series] = nonpositive_count
        out[_MEAN_ABS_VALUE, series] = total_size / max(valid_count, 1)
        out[ZERO_COUNT, series] = zero_count
        out[_MAX_UNCHANGED_COUNT, series] = longest if longest >= min_unchanged else 0
        out[MAX_ABS_RETURN, series] = max_abs_return


@jitable
def _scan_prices(prices: FloatArray) -> tuple[int, int, float]:
    """Return the number of unchanged prices, their longest sequence, and the largest move."""
    unchanged_count = sequence_length = longest = 0
    previous = np.nan
    max_ratio = 1.0
    for price in prices:
        if price > 0:
            sequence_length = sequence_length + 1 if price == previous else 0
            unchanged_count += sequence_length > 0
            longest = max(longest, sequence_length)
            if price > max_ratio * previous or previous > max_ratio * price:
                max_ratio = max(price / previous, previous / price)
            previous = price
    return unchanged_count, longest, max_ratio - 1


@jitable
def _scan_zero_returns(returns: FloatArray, min_length: int) -> int:
    """Return the longest sequence of zeros, if any reaches `min_length`.

    Such a sequence contains one of every `min_length` rows, so only those rows are tried.
    """
    longest = row = 0
    while row < len(returns):
        if not abs(returns[row]) > 0:
            while row > 0 and not abs(returns[row - 1]) > 0:
                row -= 1
            zero_count = 0
            while row < len(returns) and not abs(returns[row]) > 0:
                zero_count += returns[row] == 0
                row += 1
            longest = max(longest, zero_count)
        row += min_length
    return longest


_KERNEL = Kernel(_summarize_loop, numpy_nanoseconds_per_value=2)
