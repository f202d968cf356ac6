"""Read a delimited text file as a `Sheet`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.formats.decoding import build_binary_file_error
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.io.formats.numeric_matrix import parse_numeric_matrix
from pandas_capm.io.formats.sheet import Row, Sheet
from pandas_capm.io.formats.text_lines import (
    SEPARATORS,
    DataStart,
    LazyRows,
    find_data_start,
    iterate_lines,
    split_line,
)
from pandas_capm.io.formats.text_parser import parse_delimited_text
from pandas_capm.timeseries.parsing import parse_date

MAX_LEADING_LINES = 200
_PREVIEW_ROW_COUNT = 10
_PREVIEW_COLUMN_COUNT = 8
_CODE_HEADINGS = ("code", "ticker", "symbol")
_PADDED_CODE_PATTERN = re.compile(rb'"?0\d{3,}"?\s*')
# MetaStock's header, "<TICKER>,<DATE>", is not markup.
_MARKUP_PATTERN = re.compile(rb"\s*<(?!\w+>[\t;|,]<)")


def read_text_sheet(data: bytes, decimal: str | None) -> Sheet:
    """Read UTF-8 text. The separator is the first one that gives a column of dates."""
    lines = list(itertools.islice(iterate_lines(data), MAX_LEADING_LINES))
    # The last of these lines are the most likely to be data, so try their separators first.
    last_lines = b"".join(lines[-3:])
    separators = sorted(SEPARATORS, key=lambda separator: separator.encode() not in last_lines)
    rows_by_separator = [LazyRows(lines, separator) for separator in separators]
    sheet = _read_first_dated_table(data, rows_by_separator, decimal, search_all_columns=False)
    if sheet is not None:
        return sheet
    undated_sheet = _read_undated_rows(data, rows_by_separator[0])
    if undated_sheet.columns:
        return undated_sheet  # Its dates are in a row.
    sheet = _read_first_dated_table(data, rows_by_separator, decimal, search_all_columns=True)
    return (
        sheet or _read_space_separated_table(data, LazyRows(lines, " "), decimal) or undated_sheet
    )


def _read_space_separated_table(data: bytes, rows: LazyRows, decimal: str | None) -> Sheet | None:
    """Read columns that are separated by spaces, unless a cell may be absent or contain a space."""
    start = find_data_start(rows)
    if start is None:
        return None
    first_row = max(0, start.row - 1)
    lines = data[sum(map(len, rows.lines[:first_row])) :].splitlines()
    cell_counts = {len(line.split()) for line in lines} - {0}
    if len(cell_counts) > 1:
        raise CapmError(
            f"the columns are separated by spaces, but the lines have from {min(cell_counts)} to "
            f"{max(cell_counts)} cells, so it is unclear which column each belongs to.",
            "Separate the columns with commas or tabs.",
        )
    return _read_first_dated_table(data, [rows], decimal, search_all_columns=False)


def _read_first_dated_table(
    data: bytes, rows_by_separator: list[LazyRows], decimal: str | None, *, search_all_columns: bool
) -> Sheet | None:
    """Read the file with the first separator that gives a column of dates, if there is one."""
    for rows in rows_by_separator:
        if start := find_data_start(rows, search_all_columns=search_all_columns):
            offset = sum(map(len, rows.lines[: start.row]))
            return _read_dated_rows(data, offset, rows, start, decimal)
    return None


def split_with_each_separator(data: bytes) -> Iterator[Iterator[Row]]:
    """Yield the rows of a small text file once for each possible separator."""
    lines = list(iterate_lines(data))
    for separator in SEPARATORS:
        yield map(split_line, lines, itertools.repeat(separator))


def check_is_text_table(data: bytes) -> None:
    """Raise an error for binary data, HTML or XML."""
    if b"\0" in data:
        raise build_binary_file_error()
    if _MARKUP_PATTERN.match(data):
        raise CapmError("the file is a web page or XML.", "Open it in Excel and save it as .xlsx.")


def _read_dated_rows(
    data: bytes, offset: int, rows: LazyRows, start: DataStart, decimal: str | None
) -> Sheet:
    """Parse the data rows, which begin at byte `offset`, and attach the rows above them."""
    has_plain_numbers = _has_plain_numbers(data, offset, rows.separator, decimal)
    header = rows[start.row - 1] if start.row > 0 else []
    header_width = max((number for number, cell in enumerate(header, 1) if cell), default=1)
    sheet = None
    text_columns = _find_code_columns(rows, start, header)
    if start.date_column == 0 and not text_columns:
        if has_plain_numbers:
            sheet = parse_numeric_matrix(data, offset, rows.separator, header_width, decimal=".")
        elif _has_decimal_separator(data, offset, rows.separator, ","):
            sheet = parse_numeric_matrix(data, offset, rows.separator, header_width, decimal=",")
    if sheet is None:
        if is_numeric_text(rows[start.row][start.date_column]):
            text_columns.append(start.date_column)  # pandas would parse 10.2020 as a number.
        sheet = parse_delimited_text(
            data[offset:],
            rows.separator,
            min_width=max(header_width, start.date_column + 1),
            parse_numbers=has_plain_numbers,
            text_columns=text_columns,
        )
    return replace(
        sheet,
        line_numbers=sheet.line_numbers + start.row,
        leading_rows={index + 1: rows[index] for index in range(start.row)},
        decimal="." if has_plain_numbers else sheet.decimal,
    )


def _find_code_columns(rows: LazyRows, start: DataStart, header: Row) -> list[int]:
    """Return the first few columns that may have codes such as 000001, whose zeros matter."""
    sample_rows = range(start.row, min(len(rows), start.row + _PREVIEW_ROW_COUNT))
    return [
        index
        for index, heading in enumerate(header[:_PREVIEW_COLUMN_COUNT])
        if index != start.date_column
        and vendor_aliases.normalize_heading(heading) not in vendor_aliases.NUMERIC_IDS
        and (
            vendor_aliases.normalize_heading(heading) in _CODE_HEADINGS
            or any(_has_padded_code(rows.lines[row], rows.separator, index) for row in sample_rows)
        )
    ]


def _has_padded_code(line: bytes, separator: str, column_index: int) -> bool:
    cells = line.split(separator.encode(), column_index + 1)
    return any(map(_PADDED_CODE_PATTERN.fullmatch, cells[column_index : column_index + 1]))


def _has_plain_numbers(data: bytes, offset: int, separator: str, decimal: str | None) -> bool:
    """Return whether the numbers from `offset` on have a decimal point and no grouping."""
    # A comma-separated file can contain a decimal comma only in quotes.
    is_unquoted_csv = separator == "," and data.find(b'"', offset) < 0
    if is_unquoted_csv and decimal != ",":
        return True
    has_no_comma_in_cells = is_unquoted_csv or data.find(b",", offset) < 0
    return has_no_comma_in_cells and _has_decimal_separator(data, offset, separator, ".")


def _has_decimal_separator(data: bytes, offset: int, separator: str, decimal: str) -> bool:
    """Return whether a cell from `offset` on is a number such as 1.5 or 1.2345, with `decimal`.

    In 1.234, the point could separate thousands.
    """
    if separator == decimal:
        return False
    delimiters = re.escape("".join([*SEPARATORS, separator]).replace(decimal, ""))
    pattern = rf"[{delimiters}][-+]?\d+[{decimal}](\d\d?|\d{{4,}})[{delimiters}\r\n]"
    return re.compile(pattern.encode()).search(data, offset) is not None


def _read_undated_rows(data: bytes, rows: LazyRows) -> Sheet:
    """Read a file that has no column of dates.

    It is parsed in full only if it has a row of dates. Otherwise its first rows are enough for
    the error message.
    """
    first_rows = [rows[index] for index in range(min(len(rows), _PREVIEW_ROW_COUNT))]
    for row in first_rows:
        if sum(parse_date(cell) is not None for cell in row[:_PREVIEW_COLUMN_COUNT]) > 2:
            width = max(map(len, first_rows))
            return parse_delimited_text(data, rows.separator, min_width=width, parse_numbers=False)
    return Sheet(np.zeros(0, np.int64), {}, dict(enumerate(first_rows, 1)), is_text=True)
