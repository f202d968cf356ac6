"""Numerical tests of whether one column is derived from, or tracks, another.

Parameters whose names end in `logs` are results of `compute_log_history`.
"""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Sequence

import numpy as np

from pandas_capm.io.classification.missing_codes import NINES_CODES, mask_missing_codes
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.kernels.arrays import FloatArray

MIN_ROWS_TO_COMPARE = 15
_MIN_ROWS_FOR_PROPORTION = 8
_MIN_ROWS_FOR_RETURNS = 3
_MAX_COMPARED_ROWS = 256
# This bounds the number of pairs, so that a wide table takes linear time.
MAX_COMPARED_COLUMNS = 12
_MAX_LEVEL_CHANGE_STDS = 0.5
_MAX_LEVEL_RELATIVE_CHANGE = 0.4
_PROPORTION_TOLERANCE = 0.02  # relative to a typical log return
_LOOSE_PROPORTION_TOLERANCE = 0.25
_RETURN_TOLERANCE = 0.05  # relative to a typical return
_MIN_EXTREME_FRACTION = 0.98


def compute_median_magnitude(values: FloatArray) -> float:
    """Return the median absolute value, or the upper of the two middle ones."""
    return float(np.sort(np.abs(values))[len(values) // 2])


def is_persistent(values: FloatArray) -> bool:
    """Return whether consecutive `values`, which have no NaN, change slowly, as yields do.

    The typical change in a series of returns is as large as both their size and their spread.
    """
    if len(values) < 2:
        return True
    max_change = max(
        _MAX_LEVEL_CHANGE_STDS * float(np.std(values)),
        _MAX_LEVEL_RELATIVE_CHANGE * compute_median_magnitude(values),
    )
    return compute_median_magnitude(np.diff(values)) <= max_change


def is_autocorrelated(values: FloatArray) -> bool:
    """Return whether consecutive `values`, which have no NaN, have a correlation above 0.5.

    Unlike `is_persistent`, it is false for returns that are mostly zero or have outliers.
    """
    return len(values) >= MIN_ROWS_TO_COMPARE and bool(np.std(np.diff(values)) < np.std(values))


def list_neighbors(table: DetectedTable, column: Column) -> list[Column]:
    """List the nearest columns with numbers on both sides of `column`, from left to right."""
    position = bisect.bisect_left(table.columns, column.index, key=lambda other: other.index)
    start = max(0, position - MAX_COMPARED_COLUMNS)
    return [
        other
        for other in table.columns[start : position + MAX_COMPARED_COLUMNS + 1]
        if other is not column and other is not table.id_column and not other.skip_reason
        if other.cells.is_numeric and not other.cells.is_empty
    ]


def select_history(table: DetectedTable, column: Column) -> FloatArray:
    """Return one asset's non-missing values in order of date."""
    values = mask_missing_codes(column.values[table.history_rows], NINES_CODES)
    return values[np.isfinite(values)]


def pair_by_date(
    first_table: DetectedTable, first: Column, second_table: DetectedTable, second: Column
) -> FloatArray:
    """Return a row with the values of both columns for each date on which both have one."""
    _, first_rows, second_rows = np.intersect1d(
        first_table.dates.to_numpy(), second_table.dates.to_numpy(), return_indices=True
    )
    pairs: FloatArray = np.column_stack([first.values[first_rows], second.values[second_rows]])
    return pairs[~np.isnan(pairs).any(axis=1)]


def compute_log_history(table: DetectedTable, column: Column) -> FloatArray:
    """Return the logarithms of one asset's values, in order of date."""
    with np.errstate(all="ignore"):
        return np.log(column.values[table.history_rows])


def _select_common_rows(column_logs: Sequence[FloatArray]) -> FloatArray:
    """Stack the latest rows in which every column has a finite logarithm."""
    logs = np.array(column_logs)
    rows = np.flatnonzero(np.isfinite(logs).all(axis=0))
    return logs[:, rows[-_MAX_COMPARED_ROWS:]]


def are_proportional(
    first_logs: FloatArray, second_logs: FloatArray, tolerance: float = _PROPORTION_TOLERANCE
) -> bool:
    """Return whether the ratio seldom changes, as between a close and an adjusted close."""
    first, second = _select_common_rows([first_logs, second_logs])
    if len(first) < _MIN_ROWS_FOR_PROPORTION:
        return False
    max_change = tolerance * compute_median_magnitude(np.diff(first))
    return compute_median_magnitude(np.diff(first - second)) < max_change


def are_nearly_proportional(first_logs: FloatArray, second_logs: FloatArray) -> bool:
    """Return whether the ratio changes little, as between a price and a total return index."""
    return are_proportional(first_logs, second_logs, _LOOSE_PROPORTION_TOLERANCE)


def are_same_bar_prices(first_logs: FloatArray, second_logs: FloatArray) -> bool:
    """Return whether the columns relate as a close does to its open, high or low.

    Their spread is then about as large as one period's return, and does not persist.
    """
    first, second = _select_common_rows([first_logs, second_logs])
    if len(first) < MIN_ROWS_TO_COMPARE:
        return False
    typical_return = compute_median_magnitude(np.diff(first))
    spreads = first - second
    typical_spread = compute_median_magnitude(spreads)
    spread_change = compute_median_magnitude(np.diff(spreads))
    return (
        typical_spread < 3 * typical_return
        and spread_change > 0.2 * typical_return
        and spread_change > 0.6 * typical_spread
        and spread_change > 0.9 * compute_median_magnitude(spreads - np.median(spreads))
    )


def has_high_and_low(column_logs: Sequence[FloatArray]) -> bool:
    """Return whether one column is nearly always the highest, and one the lowest."""
    logs = _select_common_rows(column_logs)
    return all(
        np.mean(logs == extremes, axis=1).max() > _MIN_EXTREME_FRACTION
        for extremes in (logs.max(axis=0), logs.min(axis=0))
    )


def find_close_position(column_logs: Sequence[FloatArray]) -> int | None:
    """Return the position of the close among one asset's prices, or None if it is ambiguous.

    The close is neither the high nor the low, and is the price that the next open is near.
    """
    logs = _select_common_rows(column_logs)
    positions = list(range(len(logs)))
    if len(positions) > 2:
        for extremes in (logs.max(axis=0), logs.min(axis=0)):
            for position in positions:
                if np.mean(logs[position] == extremes) > _MIN_EXTREME_FRACTION:
                    positions.remove(position)
                    break
    if len(positions) == 1:
        return positions[0]
    if len(positions) == 2:
        for close_position, open_position in itertools.permutations(positions):
            closes, opens = logs[close_position], logs[open_position]
            overnight_change = compute_median_magnitude(opens[1:] - closes[:-1])
            if overnight_change < 0.5 * compute_median_magnitude(closes[1:] - opens[:-1]):
                return close_position
    return None


def find_return_scale(
    return_table: DetectedTable, returns: Column, price_table: DetectedTable, prices: Column
) -> int | None:
    """Return 1 if `returns` are the returns of `prices` as decimals, and 100 if in percent.

    Both simple and logarithmic returns match. The result is None if they are unrelated.
    """
    price_history = prices.values[price_table.history_rows]
    actual = returns.values[return_table.history_rows]
    with np.errstate(all="ignore"):
        expected = price_history[1:] / price_history[:-1] - 1
        if return_table is price_table:
            actual = actual[1:]
        else:
            _, expected_rows, actual_rows = np.intersect1d(
                price_table.dates[price_table.history_rows][1:],
                return_table.dates[return_table.history_rows],
                return_indices=True,
            )
            expected, actual = expected[expected_rows], actual[actual_rows]
        is_usable = np.isfinite(expected + actual) & (expected > -1) & (expected != 0)
    if np.count_nonzero(is_usable) < _MIN_ROWS_FOR_RETURNS:
        return None
    expected, actual = expected[is_usable], actual[is_usable]
    for scale, candidate in itertools.product((1, 100), (expected, np.log1p(expected))):
        tolerance = _RETURN_TOLERANCE * compute_median_magnitude(candidate)
        if compute_median_magnitude(actual / scale - candidate) < tolerance:
            return int(scale)
    return None
