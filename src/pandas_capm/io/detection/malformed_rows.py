"""Detect values that belong to a table but have no valid date or no heading."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.detection.table import OUTSIDE_TABLE, DetectedTable
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.io.formats.sheet import Row, cell_to_text
from pandas_capm.kernels.arrays import IntArray

# More unlabeled rows than this directly below a table are data, not summary statistics.
_MAX_STATISTICS_ROWS = 4


class RowCheck(NamedTuple):
    """The result of `check_table_rows`."""

    error: CapmError | None = None
    undated_location: str = ""  # of the summary statistics below the table


class _UndatedRow(NamedTuple):
    """A row that has a number in one of the table's columns, but no date."""

    line: int
    label: str  # the text in the date column


def check_table_rows(table: DetectedTable, rows: IntArray, stop_row: int) -> RowCheck:
    """Look for the first malformed row in or next to a table.

    `rows` are the table's rows in its sheet, and `stop_row` is the first row of the next table.
    A row above or below the table is malformed only if it appears to be meant as data.
    """
    if error := _detect_extra_values(table):
        return RowCheck(error)
    rows_above = table.sheet.find_rows_above(rows[0], _list_column_indices(table), max_count=1)
    for line, cells in rows_above.items():
        label = cell_to_text(cells[0])
        if _resembles_date(label) and _has_number(cells):
            return RowCheck(_build_undated_error(table, _UndatedRow(line, label)))
    for position in np.flatnonzero(np.diff(rows) > 1).tolist():
        if rows_inside := _find_undated_rows(table, range(rows[position] + 1, rows[position + 1])):
            return RowCheck(_build_undated_error(table, rows_inside[0]))

    stop_row = min(rows[-1] + 2 + _MAX_STATISTICS_ROWS, stop_row)
    rows_below = _find_undated_rows(table, range(rows[-1] + 1, stop_row))
    if not rows_below:
        return RowCheck()
    if _resembles_date(rows_below[0].label) or _is_continuation(table, rows_below, stop_row):
        return RowCheck(_build_undated_error(table, rows_below[0]))
    location = table.sheet.format_cell_location(rows_below[0].line, table.date_column_index)
    return RowCheck(undated_location=location)


def _detect_extra_values(table: DetectedTable) -> CapmError | None:
    """Return an error if a line of a text file has a number just after the last heading."""
    headed_indices = [
        column.index
        for column in table.columns
        if column.heading.text and column.skip_reason != OUTSIDE_TABLE
    ]
    if not table.sheet.is_text or not headed_indices:
        return None
    extra_index = max(table.date_column_index, *headed_indices) + 1
    extra_column = next((column for column in table.columns if column.index == extra_index), None)
    if extra_column is None or not extra_column.cells.is_numeric:
        return None
    lines = table.line_numbers[~np.isnan(extra_column.values)]
    if len(lines) == 0:
        return None
    return CapmError(
        f"line {lines[0]} has more values than the header has names.",
        "If its numbers contain commas, quote them or use semicolons as the separator. "
        "Otherwise give that column a heading.",
    )


def _list_column_indices(table: DetectedTable) -> list[int]:
    """Return the index of the date column, followed by those of the table's other columns."""
    indices = [column.index for column in table.columns if not column.skip_reason]
    return [table.date_column_index, *indices]


def _has_number(cells: Row) -> bool:
    return any(map(is_numeric_text, cells[1:]))


def _find_undated_rows(table: DetectedTable, rows: Iterable[int]) -> list[_UndatedRow]:
    sheet = table.sheet
    column_indices = _list_column_indices(table)
    undated_rows = []
    for row in rows:
        cells = sheet.get_row(row, column_indices)
        if _has_number(cells):
            undated_rows.append(_UndatedRow(int(sheet.line_numbers[row]), cell_to_text(cells[0])))
    return undated_rows


def _is_continuation(table: DetectedTable, rows_below: list[_UndatedRow], stop_row: int) -> bool:
    """Return whether many rows of numbers without labels follow the table directly."""
    is_contiguous = rows_below[-1].line - table.line_numbers[-1] == len(rows_below)
    if len(rows_below) <= _MAX_STATISTICS_ROWS or not is_contiguous:
        return False
    if any(row.label for row in rows_below):
        return False
    numeric_indices = [
        column.index
        for column in table.columns
        if not column.skip_reason and column.cells.is_numeric
    ]
    return all(
        cell is None or is_numeric_text(cell)
        for row in range(stop_row - len(rows_below), stop_row)
        for cell in table.sheet.get_row(row, numeric_indices)
    )


def _resembles_date(text: str) -> bool:
    """Return whether `text` consists mostly of digits, and is not an amount."""
    digit_count = sum(map(str.isdigit, text))
    is_yyyymmdd = digit_count == len(text) == 8
    is_amount = is_numeric_text(text) and not is_yyyymmdd
    return digit_count >= 4 and 2 * digit_count >= len(text) and not is_amount


def _build_undated_error(table: DetectedTable, row: _UndatedRow) -> CapmError:
    location = table.sheet.format_cell_location(row.line, table.date_column_index)
    problem = f"{row.label[:60]!r} is not a date" if row.label else "no date"
    return CapmError(f"{location} has values, but {problem}.", "Correct or remove that row.")
