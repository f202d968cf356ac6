"""Find the tables on one sheet, which may be side by side or stacked."""

from __future__ import annotations

import bisect
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.detection.date_cells import DateColumn
from pandas_capm.io.detection.date_columns import find_date_columns
from pandas_capm.io.detection.date_parts import combine_date_parts
from pandas_capm.io.detection.malformed_rows import RowCheck, check_table_rows
from pandas_capm.io.detection.merged_dates import fill_merged_dates
from pandas_capm.io.detection.table import DetectedTable, build_uncalculated_error
from pandas_capm.io.detection.table_builder import build_table
from pandas_capm.io.detection.table_columns import TableRegion, collect_columns
from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.io.options import ReadOptions
from pandas_capm.kernels.arrays import IntArray


def find_sheet_tables(sheet: Sheet, options: ReadOptions) -> list[DetectedTable]:
    """Return the sheet's tables in order of their first row, and then of their column."""
    sheet = fill_merged_dates(combine_date_parts(sheet))
    date_columns = find_date_columns(sheet, options.get("dayfirst"))
    date_columns.sort(key=lambda column: (column.rows[0], column.column_index))
    first_rows = np.array([column.rows[0] for column in date_columns])
    last_rows = np.array([column.rows[-1] for column in date_columns])
    date_indices = np.array([column.column_index for column in date_columns])
    sheet_indices = sorted(sheet.columns)

    tables = []
    last_used_lines: dict[int, int] = {}  # by column index
    for date_column in date_columns:
        first_row, last_row = date_column.rows[[0, -1]]
        parallel_indices = date_indices[(first_rows <= last_row) & (last_rows >= first_row)]
        region = _find_region(sheet, sheet_indices, date_column, parallel_indices, last_used_lines)
        columns = collect_columns(sheet, date_column, region)
        if columns is None:
            continue
        table = build_table(sheet, date_column, columns, region.after_line, options.get("decimal"))
        _, left, bottom, right = table.cell_range
        is_below = (first_rows > last_row) & (date_indices >= left) & (date_indices <= right)
        stop_row = int(first_rows[is_below].min(initial=len(sheet.line_numbers)))
        tables.append(_add_row_errors(table, date_column, stop_row))
        last_used_lines |= dict.fromkeys(range(left, right + 1), bottom)
    return tables


def _find_region(
    sheet: Sheet,
    sheet_indices: list[int],
    date_column: DateColumn,
    parallel_indices: IntArray,
    last_used_lines: Mapping[int, int],
) -> TableRegion:
    """Bound a table by `parallel_indices`, the date columns that share rows with it."""
    date_index = date_column.column_index
    left_index = int(parallel_indices[parallel_indices < date_index].max(initial=-1))
    right_index = int(
        parallel_indices[parallel_indices > date_index].min(initial=sheet_indices[-1] + 1)
    )
    has_dates_last = _has_dates_last(sheet, date_column, parallel_indices)
    if has_dates_last:
        right_index = date_index + 1
    start = bisect.bisect_right(sheet_indices, left_index)
    stop = bisect.bisect_left(sheet_indices, right_index)
    stop_index = sheet_indices[stop - 1] + 1
    if stop == len(sheet_indices):
        # The header of a text file may name columns that are entirely empty.
        stop_index = max([stop_index, *map(len, sheet.leading_rows.values())])
    return TableRegion(
        column_indices=sheet_indices[start:stop],
        stop_index=stop_index,
        after_line=max(last_used_lines.get(date_index, 0), last_used_lines.get(date_index + 1, 0)),
        shares_left_columns=left_index >= 0 and not has_dates_last,
    )


def _has_dates_last(sheet: Sheet, date_column: DateColumn, parallel_indices: IntArray) -> bool:
    """Return whether tables that are side by side have their values left of their dates."""
    if len(parallel_indices) < 2:
        return False
    has_values_before = sheet.get_filled_mask(parallel_indices.min() - 1)[date_column.rows].any()
    has_values_after = sheet.get_filled_mask(parallel_indices.max() + 1)[date_column.rows].any()
    return bool(has_values_before and not has_values_after)


def _detect_uncalculated_dates(table: DetectedTable) -> CapmError | None:
    """Return an error if a date in the table, or directly below it, is a formula with no value."""
    index = table.date_column_index
    line = table.uncalculated_lines.get(index, int(table.line_numbers[-1]) + 1)
    if (line, index) in table.sheet.uncalculated_cells:
        return build_uncalculated_error(table.sheet, line, index)
    return None


def _add_row_errors(table: DetectedTable, date_column: DateColumn, stop_row: int) -> DetectedTable:
    """Store the first error of the table's dates, its rows and its numbers, in that order."""
    if error := _detect_uncalculated_dates(table):
        return replace(table, error=error)
    if date_column.error:
        return replace(table, error=date_column.error)
    row_check = check_table_rows(table, date_column.rows, stop_row)
    if row_check == RowCheck():
        return table
    return replace(
        table, error=row_check.error or table.error, undated_location=row_check.undated_location
    )
