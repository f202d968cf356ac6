"""Properties of a column's values that do not depend on its heading."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pandas_capm.io.classification import missing_codes
from pandas_capm.io.classification.column_relations import compute_median_magnitude
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray

MAX_PRICE_NEGATIVE_FRACTION = 0.05
_SAMPLE_SIZE = 256
_MIN_CHANGE_COUNT = 7
_MAX_TYPICAL_RETURN = 1.5  # Returns are seldom steadily above this, even in percent.
_MIN_TYPICAL_PRICE = 0.03
_MAX_TYPICAL_LOG_PRICE_CHANGE = 0.4
_NEARLY_ALL = 0.95
_MIN_DIRECTION_FRACTION = 0.1


class ColumnStatistics(NamedTuple):
    """Properties of most of the values in a sample of a column."""

    has_negatives: bool = False  # more than prices can have
    is_price_like: bool = False  # too large for returns, and changing slowly
    is_small: bool = False  # small enough for returns
    is_tiny: bool = False  # too small for typical prices
    is_volume_like: bool = False
    is_counter: bool = False  # consecutive integers, or one large integer throughout
    is_integer: bool = False
    is_random_walk: bool = False  # positive, and both rising and falling by small fractions


NO_STATISTICS = ColumnStatistics()


def compute_column_statistics(
    table: DetectedTable, columns: Sequence[Column]
) -> list[ColumnStatistics]:
    """Compute the statistics of all columns at once, from pairs of consecutive rows."""
    values, previous_values = _sample_consecutive_values(table, columns)
    with np.errstate(all="ignore"):
        signed_changes = values - previous_values
        changes = np.abs(signed_changes)
        log_changes = np.abs(np.log(values / previous_values))
        is_integer = (np.floor(values) == values) & np.isfinite(values)
    value_counts = _count_per_column(values == values)
    change_counts = _count_per_column(changes == changes)

    def is_most_values(mask: BoolArray, fraction: float = 0.5) -> BoolArray:
        return _count_per_column(mask) > fraction * value_counts

    def is_most_changes(mask: BoolArray, fraction: float = 0.5) -> BoolArray:
        return _count_per_column(mask) > fraction * change_counts

    has_enough_rows = change_counts >= _MIN_CHANGE_COUNT
    are_integers = is_most_values(is_integer, _NEARLY_ALL)
    volume_change = _get_min_volume_change(table)
    are_volatile_integers = (
        are_integers & is_most_values(values >= 1e4) & is_most_changes(log_changes > volume_change)
    )
    are_very_volatile = is_most_values(values >= 100) & is_most_changes(
        log_changes > 2 * volume_change
    )
    are_consecutive = is_most_changes(changes == 1, _NEARLY_ALL)
    are_large_constants = is_most_changes(changes == 0, _NEARLY_ALL) & is_most_values(
        values >= 1000
    )
    are_erratic = is_most_changes(log_changes > _MAX_TYPICAL_LOG_PRICE_CHANGE)
    rise_counts = _count_per_column(signed_changes > 0)
    fall_counts = _count_per_column(signed_changes < 0)
    move_in_both_directions = np.minimum(rise_counts, fall_counts) > _MIN_DIRECTION_FRACTION * (
        rise_counts + fall_counts
    )
    are_positive = is_most_values(values > 0, _NEARLY_ALL)

    masks = {
        "has_negatives": is_most_values(values < 0, MAX_PRICE_NEGATIVE_FRACTION),
        "is_price_like": is_most_values(values > _MAX_TYPICAL_RETURN) & ~are_erratic,
        "is_small": is_most_values(values <= _MAX_TYPICAL_RETURN),
        "is_tiny": is_most_values(values < _MIN_TYPICAL_PRICE),
        "is_volume_like": has_enough_rows & (are_volatile_integers | are_very_volatile),
        "is_counter": has_enough_rows & are_integers & (are_consecutive | are_large_constants),
        "is_integer": are_integers,
        "is_random_walk": are_positive & move_in_both_directions & ~are_erratic,
    }
    rows = np.column_stack([masks[name] for name in ColumnStatistics._fields]).tolist()
    return list(map(ColumnStatistics._make, rows))


def _count_per_column(mask: BoolArray) -> IntArray:
    # A narrow accumulator is several times faster, and a sample has at most 511 rows.
    return np.asarray(mask.sum(axis=1, dtype=np.uint16), np.int64)


def _sample_consecutive_values(
    table: DetectedTable, columns: Sequence[Column]
) -> tuple[FloatArray, FloatArray]:
    """Return values that are spread evenly over one asset's history, and the value before each.

    Both arrays have a row for each of `columns`.
    """
    history_rows = table.history_rows
    stride = max(1, len(history_rows) // _SAMPLE_SIZE)
    positions = np.arange(len(history_rows) - 1, -1, -stride)
    rows = np.stack([history_rows[positions], history_rows[np.maximum(positions - 1, 0)]])
    pairs = np.array([column.values[rows] for column in columns]).reshape(-1, *rows.shape)
    pairs = missing_codes.mask_missing_codes(
        pairs, missing_codes.NINES_CODES + missing_codes.CRSP_MISSING_CODES
    )
    return pairs[:, 0], np.where(positions > 0, pairs[:, 1], np.nan)


def _get_min_volume_change(table: DetectedTable) -> float:
    """Return the typical log change per row above which large integers are volumes."""
    dates = table.dates.to_numpy()[table.history_rows[:50]]
    days_between_rows = np.diff(dates) / np.timedelta64(1, "D")
    typical_days = compute_median_magnitude(days_between_rows) if len(dates) > 1 else 1
    if typical_days <= 4:
        return 0.05
    return 0.10 if typical_days <= 8 else 0.20
