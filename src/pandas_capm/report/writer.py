"""A wrapper of an XlsxWriter workbook that applies the shared styles and page setup."""

from __future__ import annotations

import itertools
import math
import shutil
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname, xl_range_abs
from xlsxwriter.worksheet import Worksheet

from pandas_capm.io.address import format_column_letters
from pandas_capm.report.buffered_worksheet import BufferedWorksheet
from pandas_capm.report.styles import CELL_STYLES
from pandas_capm.report.tables import Column, RowCallback, StreamingWorksheet

# Excel's limits.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_MAX_TEXT_LENGTH = 32_767

DATE_FORMAT = "yyyy-mm-dd"
UNIX_EPOCH_SERIAL = 25_569  # Excel's serial number of 1970-01-01, which is day number 0

_MAX_BUFFER_BYTES = 1 << 24
_A4_PAPER = 9
_HIDE_PRINTED_GRIDLINES = 1
_HIDE_ALL_GRIDLINES = 2
_COLUMNS_PER_PAGE = 20
_MAX_PORTRAIT_COLUMNS = 12
_BLANK_ROW = 2  # below the title and the subtitle
_LINE_HEIGHT = 15  # points
_ROW_PADDING = 3  # points


class WorkbookWriter:
    """Writes styled cells to a workbook. Rows and columns are zero-based.

    A `style` argument is any number of names from `CELL_STYLES` and at most one number format.
    With `temp_directory`, each row is flushed to a file there when the next row starts. Memory is
    then bounded, but the rows of each sheet must be written in ascending order.
    """

    workbook_class: Any = xlsxwriter.Workbook

    def __init__(self, path: Path, title: str = "", temp_directory: str | None = None) -> None:
        self._path = path
        self._title = title
        # XlsxWriter leaves its output file open if the disk is full, so it writes to a buffer.
        self._buffer = SpooledTemporaryFile(_MAX_BUFFER_BYTES, dir=temp_directory)  # noqa: SIM115
        options: dict[str, Any] = {"in_memory": True}
        self._worksheet_class: type[Worksheet] = BufferedWorksheet
        if temp_directory:
            options = {"constant_memory": True, "tmpdir": temp_directory}
            self._worksheet_class = StreamingWorksheet
        self.workbook = self.workbook_class(self._buffer, options)
        self.get_format = cache(self._create_format)

    def _create_format(self, *style: str) -> Any:
        properties: dict[str, Any] = {}
        for name in style:
            properties |= CELL_STYLES.get(name, {"num_format": name})
        return self.workbook.add_format(properties)

    def add_sheet(self, name: str, *, gridlines: bool = False) -> Any:
        """Add a worksheet that prints in landscape, one page wide, with a footer."""
        sheet = self.workbook.add_worksheet(name, self._worksheet_class)
        sheet.hide_gridlines(_HIDE_PRINTED_GRIDLINES if gridlines else _HIDE_ALL_GRIDLINES)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_paper(_A4_PAPER)
        sheet.set_margins(left=0.5, right=0.5, top=0.6, bottom=0.7)
        sheet.set_footer(f"&L&8{self._title}&C&8&A&R&8Page &P of &N")
        return sheet

    def write_text(self, sheet: Any, row: int, column: int, text: object, *style: str) -> None:
        """Write a string cell, even if the text looks like a formula or a number."""
        text = str(text)[: _MAX_TEXT_LENGTH - 1]
        if text.endswith("</r>"):  # XlsxWriter would treat it as rich text markup.
            text += " "
        sheet.write_string(row, column, text, self.get_format(*style))

    def write_number(
        self, sheet: Any, row: int, column: int, value: float, *style: str, formula: str = ""
    ) -> None:
        """Write a number, or `formula` with that result. NaN gives the constant text "n/a"."""
        if not math.isfinite(value):
            self.write_text(sheet, row, column, "n/a", *style, "right", "muted")
        elif formula:
            sheet.write_formula(row, column, formula, self.get_format(*style), float(value))
        else:
            sheet.write_number(row, column, value, self.get_format(*style))

    def write_formula(
        self, sheet: Any, row: int, column: int, formula: str, value: Any, *style: str
    ) -> None:
        """Write a formula with the result `value`, which is stored as "n/a" if it is NaN.

        A formula in braces is an array formula.
        """
        if not isinstance(value, str):
            value = float(value) if math.isfinite(value) else "n/a"
            style = ("right", *style)
        sheet.write_formula(row, column, formula, self.get_format(*style), value)

    def write_input(
        self,
        sheet: Any,
        row: int,
        column: int,
        value: float | None,
        number_format: str,
        limits: tuple[float, float],
        *,
        is_integer: bool = False,
        formula: str = "",
    ) -> None:
        """Write an editable cell that Excel restricts to `limits`. None or NaN leaves it blank.

        With `formula`, the cell has that formula until it is edited, and `value` is its result.
        """
        cell_value = value if value is not None and math.isfinite(value) else None
        cell_format = self.get_format(number_format, "editable", "rule")
        if formula:
            sheet.write_formula(row, column, formula, cell_format, cell_value)
        else:
            sheet.write(row, column, cell_value, cell_format)
        low, high = limits
        validation = {
            "validate": "integer" if is_integer else "decimal",
            "criteria": "between",
            "minimum": low,
            "maximum": high,
            "error_message": f"Enter a number from {low:g} to {high:g}.",
        }
        sheet.data_validation(row, column, row, column, validation)

    def write_choice(
        self, sheet: Any, row: int, column: int, value: str, choices: Sequence[str]
    ) -> None:
        """Write an editable cell with a drop-down list."""
        self.write_text(sheet, row, column, value, "editable", "rule", "right")
        validation = {
            "validate": "list",
            "source": list(choices),
            "ignore_blank": False,
            "error_message": f"Select one of {', '.join(choices)}.",
        }
        sheet.data_validation(row, column, row, column, validation)

    def write_merged(
        self, sheet: Any, row: int, first_column: int, last_column: int, text: str, *style: str
    ) -> None:
        """Write text across adjacent cells of a row."""
        if last_column > first_column:
            sheet.merge_range(row, first_column, row, last_column, "", self.get_format(*style))
        self.write_text(sheet, row, first_column, text, *style)

    def define_name(
        self,
        name: str,
        sheet: Any,
        row: int,
        column: int,
        row_count: int = 1,
        column_count: int = 1,
    ) -> None:
        """Define a name for a cell, or for the range that starts with it."""
        cells = xl_range_abs(row, column, row + row_count - 1, column + column_count - 1)
        self.workbook.define_name(name, f"={quote_sheetname(sheet.name)}!{cells}")

    def exclude_from_printout(self, sheet_name: str) -> None:
        """Make a sheet's print area one blank cell, since a visible sheet must have one."""
        sheet = self.workbook.get_worksheet_by_name(sheet_name)
        if sheet is not None:
            sheet.print_area(_BLANK_ROW, 0, _BLANK_ROW, 0)
            sheet.set_footer("")

    def write_blank_row(self, sheet: Any, row: int, last_column: int, *style: str) -> None:
        """Apply a style to the cells of a row, from column 0 to `last_column`."""
        for column in range(last_column + 1):
            sheet.write_blank(row, column, None, self.get_format(*style))

    def write_column(
        self,
        sheet: Any,
        first_row: int,
        column: int,
        values: Collection[Any],
        *style: str,
        formulas: Iterable[str] | None = None,
    ) -> None:
        """Write a table of one `Column`."""
        self.write_table(sheet, first_row, [Column(values, style, formulas)], column)

    def write_table(
        self,
        sheet: Any,
        first_row: int,
        columns: Sequence[Column],
        first_column: int = 0,
        on_row: RowCallback | None = None,
    ) -> None:
        """Write adjacent columns, which may differ in length, one row at a time."""
        if isinstance(sheet, StreamingWorksheet) and sheet.can_stream_table(first_row, columns):
            sheet.stream_table(first_row, first_column, columns, self.get_format, on_row)
            return
        if on_row is None and isinstance(sheet, BufferedWorksheet) and sheet.can_store(columns):
            for column_index, column in enumerate(columns, first_column):
                sheet.store_column(first_row, column_index, column, self.get_format)
            return
        cell_iterators = [column.iter_cells() for column in columns]
        rows = itertools.zip_longest(*cell_iterators, fillvalue=(math.nan, ""))
        for row_index, cells in enumerate(rows):
            for offset, (value, formula) in enumerate(cells):
                position = first_row + row_index, first_column + offset
                self._write_table_cell(sheet, position, columns[offset], value, formula)
            if on_row is not None:
                on_row(row_index)

    def _write_table_cell(
        self, sheet: Any, position: tuple[int, int], column: Column, value: Any, formula: str
    ) -> None:
        if isinstance(value, str):
            self.write_text(sheet, *position, value, *column.style)
        elif formula:
            result = value if math.isfinite(value) else ""
            sheet.write_formula(*position, formula, self.get_format(*column.style), result)
        elif math.isfinite(value):
            sheet.write_number(*position, value, self.get_format(*column.constant_style))

    def write_paragraph(
        self, sheet: Any, row: int, text: str, last_column: int, line_length: int, *style: str
    ) -> None:
        """Write wrapped text across the columns up to `last_column`.

        `line_length` is the approximate number of characters that fit in those columns.
        """
        self.write_merged(sheet, row, 0, last_column, text, "wrap", *style)
        sheet.set_row(row, compute_row_height(text, line_length))

    def format_long_table(self, sheet: Any, first_row: int, column_count: int) -> None:
        """Freeze a table's header row and first column, and repeat them on every page."""
        sheet.freeze_panes(first_row, 1)
        sheet.repeat_rows(first_row - 1)
        sheet.repeat_columns(0)
        sheet.set_column(0, 0, 13)
        sheet.set_column(1, column_count - 1, 11.5)
        sheet.fit_to_pages(math.ceil((column_count - 1) / _COLUMNS_PER_PAGE), 0)
        if column_count <= _MAX_PORTRAIT_COLUMNS:
            sheet.set_portrait()

    def write_header(
        self,
        sheet: Any,
        row: int,
        names: Sequence[object],
        first_column: int = 0,
        left_aligned_count: int = 1,
        height: int = 32,
    ) -> None:
        """Write a header row. Names after the first `left_aligned_count` are right-aligned."""
        sheet.set_row(row, height)
        for offset, name in enumerate(names):
            alignment = "left" if offset < left_aligned_count else "right"
            self.write_text(sheet, row, first_column + offset, name, "header", alignment)

    def write_title(self, sheet: Any, title: str, subtitle: str) -> None:
        """Write the first two rows of a sheet."""
        self.write_text(sheet, 0, 0, title, "title")
        self.write_text(sheet, 1, 0, subtitle, "muted")

    def close(self) -> None:
        """Finish the workbook, and write it to its path."""
        self.workbook.close()
        with self._buffer, self._path.open("wb") as file:
            self._buffer.seek(0)
            shutil.copyfileobj(self._buffer, file)


def compute_row_height(text: str, line_length: int, line_height: int = _LINE_HEIGHT) -> int:
    """Return the height in points of a row that wraps `text` at about `line_length` characters."""
    return _ROW_PADDING + line_height * math.ceil(len(text) / line_length)


def compute_column_width(labels: Iterable[object], minimum: float, maximum: float) -> float:
    """Return a width between `minimum` and `maximum` that fits the longest of `labels`."""
    longest_length = max(len(str(label)) for label in labels)
    return min(maximum, max(minimum, longest_length + 2))


def to_excel_serials(dates: Any) -> Any:
    """Convert a Series or an index of dates to an array of Excel's serial numbers."""
    return dates.to_numpy().astype("M8[D]").astype(int) + UNIX_EPOCH_SERIAL


def to_cell_reference(row: int, column: int) -> str:
    """Return the relative reference of a zero-based cell, such as "B1" for (0, 1)."""
    return f"{format_column_letters(column)}{row + 1}"


def to_column_range(sheet_name: str, column: int, first_row: int, row_count: int) -> str:
    """Return the absolute reference of cells in one column, such as "Data!$B$2:$B$9"."""
    letters = format_column_letters(column)
    cells = f"${letters}${first_row + 1}:${letters}${first_row + row_count}"
    return f"{quote_sheetname(sheet_name)}!{cells}"
