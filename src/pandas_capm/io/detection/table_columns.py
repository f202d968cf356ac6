"""Determine which columns near a date column belong to its table."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pandas_capm.io.detection.date_cells import DateColumn
from pandas_capm.io.detection.table import OUTSIDE_TABLE, TOO_FEW_VALUES, ColumnCells
from pandas_capm.io.formats.numerals import is_numeric_text, is_text
from pandas_capm.io.formats.sheet import CellArray, Sheet

_MIN_VALUE_COUNT = 3
_MIN_DETACHED_VALUE_COUNT = 12


@dataclass(frozen=True)
class TableRegion:
    """The part of a sheet that is available to one table."""

    column_indices: list[int]  # the non-empty columns between the neighboring date columns
    stop_index: int  # after the last column that may have a heading
    after_line: int  # the last line of the table above, or 0
    shares_left_columns: bool  # whether the columns left of the dates can be another table's


@dataclass(frozen=True)
class TableColumns:
    """The columns of a table, by their index in the sheet, before their headings are known."""

    cells: Mapping[int, ColumnCells]
    skip_reasons: Mapping[int, str]


def collect_columns(
    sheet: Sheet, date_column: DateColumn, region: TableRegion
) -> TableColumns | None:
    """Collect the columns of a table. Return None if the dates are part of a title."""
    row_count = len(date_column.rows)
    first_row, last_row = date_column.rows[[0, -1]]
    is_contiguous = last_row - first_row == row_count - 1
    rows = slice(first_row, last_row + 1) if is_contiguous else date_column.rows
    value_counts = {
        index: int(np.count_nonzero(sheet.get_filled_mask(index)[rows]))
        for index in region.column_indices
    }

    def read_cells(index: int) -> ColumnCells:
        if not value_counts.get(index):
            return ColumnCells(np.full(row_count, np.nan))
        return ColumnCells(_convert_to_floats_if_possible(sheet.columns[index][rows]))

    leftward_indices = range(date_column.column_index - 1, -1, -1)
    left_indices = sorted(itertools.takewhile(value_counts.get, leftward_indices))
    cells = {index: read_cells(index) for index in left_indices}
    if region.shares_left_columns:
        # Only a column of ids that is separated from the previous table can belong to this one.
        is_separated = bool(left_indices) and left_indices[0] > region.column_indices[0]
        cells = {
            index: cells[index] for index in cells if is_separated and not cells[index].is_numeric
        }
    for index in _find_right_indices(sheet, date_column, region, value_counts):
        cells[index] = read_cells(index)
    if not cells:
        return None

    first_line, last_line = sheet.line_numbers[[first_row, last_row]].tolist()
    formula_counts = Counter(
        index for line, index in sheet.uncalculated_cells if first_line <= line <= last_line
    )
    value_counts = {index: value_counts.get(index, 0) + formula_counts[index] for index in cells}
    skip_reasons = _find_skip_reasons(cells, value_counts, date_column)
    min_row_count = 2 if date_column.heading else _MIN_VALUE_COUNT
    if row_count < min_row_count and not any(
        value_counts[index] > 0 and index not in skip_reasons and _has_number(cells[index])
        for index in cells
    ):
        return None
    return TableColumns(cells, skip_reasons)


def _find_right_indices(
    sheet: Sheet, date_column: DateColumn, region: TableRegion, value_counts: Mapping[int, int]
) -> list[int]:
    """Return the columns right of the dates that have a value or a heading."""
    span = range(region.column_indices[0], region.stop_index)
    indices = {index for index, count in value_counts.items() if count > 0}
    rows = list(sheet.find_rows_above(date_column.rows[0], span, 3, region.after_line).values())
    for position, index in enumerate(span):
        # yfinance names a failed ticker in two rows, above a row that has only "Date".
        has_text = [row[position] is not None for row in rows]
        if any(has_text[-1:]) or has_text[:2] == [True, True]:
            indices.add(index)
    return sorted(index for index in indices if index > date_column.column_index)


def _convert_to_floats_if_possible(cells: CellArray) -> CellArray:
    if cells.dtype == object and pd.api.types.infer_dtype(cells) in ("floating", "empty"):
        return cells.astype(np.float64)
    return cells


def _has_number(cells: ColumnCells) -> bool:
    return cells.is_float or any(map(is_numeric_text, cells.factorized.uniques))


def _find_skip_reasons(
    cells: Mapping[int, ColumnCells], value_counts: Mapping[int, int], date_column: DateColumn
) -> dict[int, str]:
    """Return the reason for each column whose position or length shows that it is no series."""
    row_count = len(date_column.rows)
    outside_indices = _find_outside_columns(cells, value_counts, date_column)
    skip_reasons = dict.fromkeys(outside_indices, OUTSIDE_TABLE)
    for index in reversed(list(cells)):
        if index in skip_reasons or value_counts[index] == 0:
            continue
        if value_counts[index] >= min(_MIN_VALUE_COUNT, row_count / 2):
            break
        skip_reasons[index] = TOO_FEW_VALUES
    return skip_reasons


def _find_outside_columns(
    cells: Mapping[int, ColumnCells], value_counts: Mapping[int, int], date_column: DateColumn
) -> list[int]:
    """Return the columns of side tables and comments.

    A column is detached if it follows an empty column or a few labels. A detached column belongs
    to the table only if it is filled like a series.
    """
    row_count = len(date_column.rows)

    def is_dense(index: int) -> bool:
        return 2 * value_counts.get(index, 0) >= row_count

    detached_indices: list[int] = []
    previous_index = date_column.column_index
    for index in cells:
        if index < date_column.column_index:
            continue
        is_sparse_text = not is_dense(index) and not cells[index].is_numeric
        # Occasional text before a series, such as "2:1" under "Split", is a field of the table.
        starts_side_table = is_sparse_text and not is_dense(index + 1)
        if detached_indices or index > previous_index + 1 or starts_side_table:
            detached_indices.append(index)
        previous_index = index

    candidates = [
        index for index in detached_indices if not _has_labels(cells[index], value_counts[index])
    ]
    member_indices = set(filter(is_dense, candidates))
    if any(cells[index].is_numeric for index in member_indices):
        member_indices.update(
            index for index in candidates if value_counts[index] >= _MIN_DETACHED_VALUE_COUNT
        )
    return [index for index in detached_indices if index not in member_indices]


def _has_labels(cells: ColumnCells, value_count: int) -> bool:
    """Return whether the column has words among numbers or blanks, as regression output does."""
    may_be_ids = not cells.is_numeric and value_count == len(cells.array)
    if cells.is_float or may_be_ids:
        return False
    return any(
        is_text(cell) and cell[0] not in "#$" and len(cell) > 1
        for cell in cells.factorized.uniques[:300]
    )
