"""Search sheets for tables, and apply the options that choose among them."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.io.address import CellRange
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.asset_ids import find_id_column
from pandas_capm.io.detection.date_cells import is_likely_serial_date
from pandas_capm.io.detection.table import Column, DetectedTable, build_uncalculated_error
from pandas_capm.io.detection.table_builder import select_table_rows
from pandas_capm.io.detection.tables import find_sheet_tables
from pandas_capm.io.detection.undated_series import (
    describe_undated_columns,
    describe_undated_sheets,
)
from pandas_capm.io.formats.sheet import Sheet, cell_to_text
from pandas_capm.io.formats.text import MAX_LEADING_LINES
from pandas_capm.io.options import ReadOptions
from pandas_capm.io.skipped_items import SkippedItem
from pandas_capm.timeseries.parsing import parse_date

_MAX_COLUMN_INDEX = 10**6
_MIN_GRID_MONTH_COUNT = 6
_MAX_GRID_YEAR_COUNT = 200


@dataclass(frozen=True)
class Detection:
    """The tables that were found, and the sheets and tables that were skipped."""

    tables: tuple[DetectedTable, ...]
    skipped_items: tuple[SkippedItem, ...] = ()
    # The columns inside the requested range, if the dates are outside it.
    requested_columns: frozenset[Column] | None = None


def detect_tables(
    sheets: Sequence[Sheet], options: ReadOptions, cell_range: CellRange | None = None
) -> Detection:
    """Find the tables on `sheets`, within `cell_range` if it is given.

    A range without dates takes them from the table that it is part of.
    """
    cropped_sheets = [sheet.crop(cell_range) for sheet in sheets] if cell_range else sheets
    detection = _search_both_orientations(cropped_sheets, options)
    if detection.tables:
        return _apply_table_options(detection, options)

    enclosing_tables = _find_enclosing_tables(sheets, options, cell_range) if cell_range else ()
    if cell_range and enclosing_tables:
        detection = _apply_table_options(replace(detection, tables=enclosing_tables), options)
        requested_columns = frozenset(
            column
            for table in detection.tables
            for column in table.columns
            if column is not table.id_column and table.get_column_range(column).overlaps(cell_range)
        )
        if requested_columns:
            return replace(detection, requested_columns=requested_columns)
    raise _build_no_table_error(cropped_sheets)


def _search_both_orientations(sheets: Sequence[Sheet], options: ReadOptions) -> Detection:
    """Find tables with dates in a column. Use dates in a row only if there are no others."""
    tables = [
        _reject_month_grid(table) for sheet in sheets for table in find_sheet_tables(sheet, options)
    ]
    used_names = {table.sheet.name for table in tables if len(table.line_numbers) > 2}
    horizontal_sheets = [
        sheet for sheet in sheets if sheet.name not in used_names and _has_row_of_dates(sheet)
    ]
    if horizontal_sheets and not used_names:
        transposed_sheets = map(Sheet.transpose, horizontal_sheets)
        tables = [
            table for sheet in transposed_sheets for table in find_sheet_tables(sheet, options)
        ]
        return Detection(tuple(tables))
    skipped_items = tuple(
        SkippedItem(f"sheet {sheet.name!r}", "its dates are in a row", needs_warning=True)
        for sheet in horizontal_sheets
    )
    other_sheets = [
        sheet for sheet in sheets if sheet.name not in used_names and sheet not in horizontal_sheets
    ]
    if tables:
        skipped_items += describe_undated_sheets(other_sheets) + describe_undated_columns(tables)
    return Detection(tuple(tables), skipped_items)


def _reject_month_grid(table: DetectedTable) -> DetectedTable:
    """Give an error to a table with a row per year and a column per month, as on a fact sheet."""
    has_row_per_year = len(table.dates) <= _MAX_GRID_YEAR_COUNT and table.dates.year.is_unique
    if has_row_per_year and _has_month_names(column.heading.text for column in table.columns):
        return replace(table, error=_build_month_grid_error())
    return table


def _has_month_names(texts: Iterable[str]) -> bool:
    words = filter(str.isalpha, texts)
    return sum(parse_date(f"{word} 2000") is not None for word in words) >= _MIN_GRID_MONTH_COUNT


def _build_month_grid_error() -> CapmError:
    return CapmError(
        "the table is a grid with a column for each month, not a list of dates.",
        "Download or rearrange it with one row for each date.",
    )


def _list_first_rows(sheet: Sheet, row_count: int, column_count: int) -> list[list[object]]:
    column_indices = sorted(sheet.columns)[:column_count]
    rows = range(min(len(sheet.line_numbers), row_count))
    return [sheet.get_row(row, column_indices) for row in rows]


def _has_row_of_dates(sheet: Sheet) -> bool:
    rows = _list_first_rows(sheet, row_count=20, column_count=12)
    return any(sum(map(_may_be_date, cells)) > max(2, len(cells) / 2) for cells in rows)


def _may_be_date(cell: object) -> bool:
    if isinstance(cell, float):
        return is_likely_serial_date(cell)
    return isinstance(cell, dt.date) or (isinstance(cell, str) and parse_date(cell) is not None)


def _find_enclosing_tables(
    sheets: Sequence[Sheet], options: ReadOptions, cell_range: CellRange
) -> tuple[DetectedTable, ...]:
    """Find the tables that overlap `cell_range`, and restrict them to its lines."""
    search_range = CellRange(1, 0, cell_range.bottom, _MAX_COLUMN_INDEX)
    return tuple(
        select_table_rows(table, table.line_numbers >= cell_range.top)
        for sheet in sheets
        for table in find_sheet_tables(sheet.crop(search_range), options)
        if table.cell_range.overlaps(cell_range)
    )


def _apply_table_options(detection: Detection, options: ReadOptions) -> Detection:
    """Apply the `table` and `asset` options."""
    tables, skipped_items = detection.tables, detection.skipped_items
    table_option = options.get("table")
    if table_option is None:
        if len(tables) > 1 and tables[0].is_french_library:
            # The later tables contain the same portfolios with other weights or frequencies.
            reason = "only the first table of a Ken French file is read by default"
            label = "1 more table" if len(tables) == 2 else f"{len(tables) - 1} more tables"
            skipped_items += (SkippedItem(label, reason),)
            tables = tables[:1]
    elif table_option != "all":
        tables = (_find_table(tables, table_option),)
    if (id_heading := options.get("asset")) is not None:
        tables = _set_id_columns(tables, str(id_heading))
    return Detection(tables, skipped_items)


def _find_table(tables: Sequence[DetectedTable], title_or_number: str | int) -> DetectedTable:
    """Return the table with this one-based number, or the first with this text in its caption."""
    text = str(title_or_number)
    if text.isdecimal():
        if 1 <= int(text) <= len(tables):
            return tables[int(text) - 1]
    else:
        for table in tables:
            if vendor_aliases.normalize_heading(text) in vendor_aliases.normalize_heading(
                table.caption
            ):
                return table
    choices = [f"{number}: {table.caption[:50]}" for number, table in enumerate(tables, 1)]
    raise CapmError(f"there is no table {title_or_number!r}.", suggest_names("", choices))


def _set_id_columns(tables: Sequence[DetectedTable], heading: str) -> tuple[DetectedTable, ...]:
    """Make the column with this heading the id column of each table that has one."""
    key = heading.strip().casefold()
    id_columns = [
        next((column for column in table.columns if column.label.casefold() == key), None)
        for table in tables
    ]
    if not any(id_columns):
        labels = [column.label for table in tables for column in table.columns]
        raise CapmError(
            f"there is no column {heading!r} to identify the assets.",
            suggest_names(heading, labels),
        )
    return tuple(
        replace(table, id_column=id_column or find_id_column(table))
        for table, id_column in zip(tables, id_columns, strict=True)
    )


def _build_no_table_error(sheets: Sequence[Sheet]) -> CapmError:
    """Explain from their first rows why the sheets have no table."""
    for sheet in sheets:
        if sheet.uncalculated_cells:
            return build_uncalculated_error(sheet, *min(sheet.uncalculated_cells))
    rows = [row for sheet in sheets for row in sheet.leading_rows.values()]
    for sheet in sheets:
        rows += _list_first_rows(sheet, row_count=10, column_count=40)
    if not any(cell_to_text(cell) for row in rows for cell in row):
        return CapmError(
            "the file or the selected range is empty.", "Choose one that has dates and numbers."
        )
    for row in rows:
        if _has_month_names(map(cell_to_text, row)):
            return _build_month_grid_error()
    scope = f" in the first {MAX_LEADING_LINES} lines" if sheets[0].is_text else ""
    return CapmError(
        f"no rows with a date and a number were found{scope}.",
        "Provide one row for each date, with the dates in a column.",
    )
