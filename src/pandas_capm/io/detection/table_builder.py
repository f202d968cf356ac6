"""Build a `DetectedTable` from its dates, its columns and the rows above them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.asset_ids import find_id_column
from pandas_capm.io.detection.date_cells import DateColumn
from pandas_capm.io.detection.headers import parse_header
from pandas_capm.io.detection.headings import Heading
from pandas_capm.io.detection.table import NO_HEADING, Column, ColumnCells, DetectedTable
from pandas_capm.io.detection.table_columns import TableColumns
from pandas_capm.io.formats.numerals import infer_decimal_separator
from pandas_capm.io.formats.sheet import Row, Sheet, cell_to_text
from pandas_capm.kernels.arrays import BoolArray

_MAX_HEADER_ROWS = 14
_MAX_PREAMBLE_COLUMNS = 20


class _DecimalFormat(NamedTuple):
    separator: str
    error: CapmError | None = None  # set if the separator is ambiguous

    @property
    def notes(self) -> tuple[str, ...]:
        return ("decimal comma",) if self.separator == "," else ()


def build_table(
    sheet: Sheet,
    date_column: DateColumn,
    table_columns: TableColumns,
    after_line: int,
    default_decimal: str | None,
) -> DetectedTable:
    """Read the header above the columns, and determine the decimal separator and the id column.

    The header is below `after_line`.
    """
    date_index = date_column.column_index
    first_row = date_column.rows[0]
    member_indices = sorted({date_index, *table_columns.cells} - table_columns.skip_reasons.keys())
    date_position = member_indices.index(date_index)
    header_rows = _read_header_rows(sheet, first_row, member_indices, date_position, after_line)
    header_cells = list(header_rows.values())
    header = parse_header(header_cells, date_position)
    headings = dict(zip(member_indices, header.headings, strict=False))
    headings |= _read_single_headings(sheet, first_row, table_columns.skip_reasons, after_line)

    skip_reasons = dict(table_columns.skip_reasons)
    for index, heading in headings.items():
        if heading.text.lower().startswith("unnamed:"):  # written by pandas
            skip_reasons[index] = NO_HEADING
    member_cells = (
        cells for index, cells in table_columns.cells.items() if index not in skip_reasons
    )
    decimal = _infer_decimal_format(sheet, member_cells, default_decimal)
    no_heading = Heading()
    columns = tuple(
        Column(
            index=index,
            cells=cells,
            heading=headings.get(index, no_heading),
            skip_reason=skip_reasons.get(index, ""),
            decimal=decimal.separator,
            is_from_text_file=sheet.is_text,
        )
        for index, cells in table_columns.cells.items()
    )

    line_numbers = sheet.line_numbers[date_column.rows]
    table = DetectedTable(
        sheet=sheet,
        line_numbers=line_numbers,
        dates=date_column.dates,
        date_column_index=date_index,
        date_heading=headings.get(date_index, no_heading).text,
        columns=columns,
        top_line=[*header_rows, int(line_numbers[0])][header.title.row_index],
        title=header.title.text,
        is_title_labeled=header.title.is_labeled,
        caption=_format_caption(header_cells),
        preamble=_format_preamble([*sheet.leading_rows.values(), *header_cells]),
        default_decimal=default_decimal,
        notes=date_column.notes + decimal.notes,
        error=decimal.error,
    )
    return replace(table, id_column=find_id_column(table))


def select_table_rows(table: DetectedTable, row_mask: BoolArray) -> DetectedTable:
    """Return a table with only the rows for which `row_mask` is true."""
    cells = {column: ColumnCells(column.cells.array[row_mask]) for column in table.columns}
    member_cells = (cells[column] for column in table.columns if not column.skip_reason)
    decimal = _infer_decimal_format(table.sheet, member_cells, table.default_decimal)
    new_columns = {
        column: replace(column, cells=cells[column], decimal=decimal.separator)
        for column in table.columns
    }
    subset = replace(
        table,
        line_numbers=table.line_numbers[row_mask],
        dates=table.dates[row_mask],
        columns=tuple(new_columns.values()),
        error=table.error or decimal.error,
    )
    id_column = new_columns[table.id_column] if table.id_column else find_id_column(subset)
    return replace(subset, id_column=id_column)


def _read_header_rows(
    sheet: Sheet, first_row: int, column_indices: list[int], date_position: int, after_line: int
) -> dict[int, list[Any]]:
    """Return the rows above the table's data, by line number."""
    rows = sheet.find_rows_above(first_row, column_indices, _MAX_HEADER_ROWS, after_line)
    if sheet.is_text and rows and date_position == 0:
        last_line = max(rows)
        if _is_shifted_left(rows[last_line]):
            rows[last_line] = [None, *rows[last_line][:-1]]
    return rows


def _is_shifted_left(row: Row) -> bool:
    """Return whether the header has no cell for the first column, as R writes row names."""
    if len(row) <= 2 or cell_to_text(row[-1]):
        return False
    texts = [cell_to_text(cell) for cell in row[:-1]]
    return all(texts) and not vendor_aliases.is_date_heading(texts[0])


def _read_single_headings(
    sheet: Sheet, first_row: int, column_indices: Iterable[int], after_line: int
) -> Mapping[int, Heading]:
    """Parse the nearest cell above each column on its own, apart from the table's header."""
    indices = sorted(column_indices)
    rows = sheet.find_rows_above(first_row, indices, 1, after_line) if indices else {}
    return {
        index: parse_header([[None, cell]], date_position=0).headings[1]
        for row in rows.values()
        for index, cell in zip(indices, row, strict=True)
    }


def _infer_decimal_format(
    sheet: Sheet, columns: Iterable[ColumnCells], default: str | None
) -> _DecimalFormat:
    if sheet.decimal:
        return _DecimalFormat(sheet.decimal)
    text_columns = (cells for cells in columns if not cells.is_float)
    unique_cells = (cell for cells in text_columns for cell in cells.factorized.uniques)
    try:
        return _DecimalFormat(infer_decimal_separator(unique_cells, default))
    except CapmError as error:
        return _DecimalFormat(".", error)


def _format_caption(header_rows: list[list[Any]]) -> str:
    if len(header_rows) < 2:
        return ""
    return " ".join(filter(None, map(cell_to_text, header_rows[-2])))


def _format_preamble(rows: list[Row]) -> str:
    texts = (cell_to_text(cell) for row in rows for cell in row[:_MAX_PREAMBLE_COLUMNS])
    return " ".join(texts).lower()
