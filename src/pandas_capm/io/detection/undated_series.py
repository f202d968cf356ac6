"""Report the sheets and columns that have series of numbers, but belong to no dated table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from pandas_capm.io.address import CellRange
from pandas_capm.io.detection.table import DetectedTable
from pandas_capm.io.formats.numerals import parse_number
from pandas_capm.io.formats.sheet import CellArray, Sheet
from pandas_capm.io.skipped_items import SkippedItem
from pandas_capm.kernels.arrays import FloatArray

_UNDATED_PRICES = "it has prices but no dates"
_MIN_SERIES_LENGTH = 12
_MAX_EXAMINED_ROWS = 300
_MAX_EXAMINED_COLUMNS = 40
_MAX_TYPICAL_LOG_CHANGE = 0.2
_MIN_DIRECTION_FRACTION = 0.1


def describe_undated_sheets(sheets: Sequence[Sheet]) -> tuple[SkippedItem, ...]:
    """Describe each sheet that has a run of numbers. It needs a warning if they may be prices."""
    items = []
    for sheet in sheets:
        description = f"sheet {sheet.name!r}"
        all_series = _find_series(sheet, sheet.columns).values()
        if len(sheet.uncalculated_cells) >= _MIN_SERIES_LENGTH:
            reason = "its formulas have no saved values until it is opened and saved in Excel"
            items.append(SkippedItem(description, reason, needs_warning=True))
        elif any(map(_is_price_like, all_series)):
            items.append(SkippedItem(description, _UNDATED_PRICES, needs_warning=True))
        elif all_series:
            items.append(SkippedItem(description, "it has no dates"))
    return tuple(items)


def describe_undated_columns(tables: Sequence[DetectedTable]) -> tuple[SkippedItem, ...]:
    """Describe each column of prices that is on the sheet of a table, but is not part of one."""
    used_indices: dict[Sheet, set[int]] = {}
    for table in tables:
        indices = used_indices.setdefault(table.sheet, set())
        indices.update([table.date_column_index], (column.index for column in table.columns))
    items = []
    for sheet, indices in used_indices.items():
        for index, values in _find_series(sheet, sheet.columns.keys() - indices).items():
            if _is_price_like(values):
                first_line, last_line = sheet.line_numbers[[0, -1]].tolist()
                address = sheet.format_range(CellRange(first_line, index, last_line, index))
                items.append(SkippedItem(address, _UNDATED_PRICES, needs_warning=True))
    return tuple(items)


def _find_series(sheet: Sheet, column_indices: Iterable[int]) -> dict[int, FloatArray]:
    """Return the longest run of numbers in each of these columns, if it can be a series."""
    runs = {
        index: _find_longest_run(sheet.columns[index][:_MAX_EXAMINED_ROWS])
        for index in sorted(column_indices)[:_MAX_EXAMINED_COLUMNS]
    }
    return {index: values for index, values in runs.items() if len(values) >= _MIN_SERIES_LENGTH}


def _find_longest_run(cells: CellArray) -> FloatArray:
    """Return the longest run of consecutive cells that are numbers."""
    values = np.array([parse_number(cell, ".") for cell in cells.tolist()], np.float64)
    boundaries = np.flatnonzero(~np.isfinite(np.r_[np.nan, values, np.nan]))
    longest = int(np.diff(boundaries).argmax())
    return values[boundaries[longest] : boundaries[longest + 1] - 1]


def _is_price_like(values: FloatArray) -> bool:
    """Return whether `values` are positive, and both rise and fall by small fractions."""
    if (values <= 0).any():
        return False
    log_changes = np.diff(np.log(values))
    rarer_direction_fraction = min(np.mean(log_changes > 0), np.mean(log_changes < 0))
    has_small_changes = np.median(np.abs(log_changes)) < _MAX_TYPICAL_LOG_CHANGE
    return bool(has_small_changes and rarer_direction_fraction > _MIN_DIRECTION_FRACTION)
