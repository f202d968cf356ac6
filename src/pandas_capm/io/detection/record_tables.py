"""Find tables of records, such as peers or events, by their header instead of by their dates."""

from __future__ import annotations

import datetime as dt
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.io.address import (
    FileSource,
    add_filename_to_errors,
    is_remote_address,
    split_address,
)
from pandas_capm.io.formats.numerals import is_blank, is_text
from pandas_capm.io.formats.sheet import Row, Sheet, cell_to_text
from pandas_capm.io.formats.source_file import SourceFile, open_source_file
from pandas_capm.io.formats.text import MAX_LEADING_LINES, split_with_each_separator
from pandas_capm.io.skipped_items import format_list
from pandas_capm.timeseries.parsing import EXCEL_EPOCH

MAX_RECORD_COLUMNS = 200
_MAX_TEXT_BYTES = 1 << 25
_MIN_COMMENT_WORDS = 6
# A code fence, or a cell of the rule below a table's header.
_MARKDOWN_PATTERN = re.compile(r"(```+|~~~+)\w*|:?-+:?")
# This replaces the cell, so that the error about its value tells the user what to do.
_UNCALCULATED_TEXT = "a formula with no value (save the file in Excel)"


class RecordTable(NamedTuple):
    """A header and the rows below it, which have the same length."""

    header: Row
    rows: list[list[Any]]
    epoch: dt.datetime


class _SheetRows(NamedTuple):
    sheet_name: str
    rows: Iterator[Row]
    epoch: dt.datetime


@contextmanager
def open_record_file(address: FileSource, encoding: str | None) -> Iterator[tuple[SourceFile, str]]:
    """Yield the file and the selector, and add the file's name to any error in the context."""
    _, selector = split_address(address)
    with add_filename_to_errors(address):
        if is_remote_address(address):
            raise CapmError(
                "the table of peers or events must be a file, and not a vendor's address.",
                "Pass that file first. For peers, capm study --template writes one.",
            )
        file = open_source_file(address, encoding=encoding)
        with file.add_encoding_to_errors():
            yield file, selector


def find_record_table(
    file: SourceFile, selector: str, is_header: Callable[[Row], bool], content: str
) -> RecordTable | None:
    """Return the table under the first header, and raise an error if several sheets have one.

    `content` is a plural noun for the records, which the error uses.
    """
    tables: dict[str, RecordTable] = {}
    for sheet_name, rows, epoch in _iterate_sheet_rows(file, selector):
        if sheet_name in tables:
            continue
        if header := next(filter(is_header, itertools.islice(rows, MAX_LEADING_LINES)), None):
            width = len(header)
            padded_rows = [[*row[:width], *[None] * (width - len(row))] for row in rows]
            tables[sheet_name] = RecordTable(header, padded_rows, epoch)
    if len(tables) > 1:
        raise CapmError(
            f"the sheets {' and '.join(map(repr, tables))} each have a table of {content}.",
            "Combine them, or append :: and the name of one sheet to the file's name.",
        )
    return next(iter(tables.values()), None)


def find_closest_headings(
    file: SourceFile, selector: str, count_matches: Callable[[list[str]], int]
) -> list[str]:
    """Return the headings of the row that most resembles a header, for an error message.

    That is the first row with the highest `count_matches`, and then with the most text cells.
    """
    heading_rows = (
        [cell_to_text(cell) for cell in row[:MAX_RECORD_COLUMNS] if is_text(cell)]
        for sheet_rows in _iterate_sheet_rows(file, selector)
        for row in itertools.islice(sheet_rows.rows, MAX_LEADING_LINES)
    )
    return max(heading_rows, key=lambda row: (count_matches(row), len(row)), default=[])


def describe_missing_columns(headings: Sequence[str], missing_names: Sequence[str]) -> str:
    """Return a sentence that names the `headings` that were found and the missing columns."""
    problem = f"no table has a column named {' or '.join(missing_names)}"
    if not headings:
        return f"{problem}."
    return f"{problem}. The headings are {format_list(map(repr, headings))}."


def is_comment_row(cells: Iterable[Any], *, allows_long_name: bool = False) -> bool:
    """Return whether the row is Markdown syntax, a sentence or a label such as "Source: ...".

    If `allows_long_name`, a record can consist of one name, so its length is no evidence.
    """
    remaining_texts = (cell_to_text(cell) for cell in cells if not is_blank(cell))
    texts = list(itertools.islice(remaining_texts, 2))
    if all(map(_MARKDOWN_PATTERN.fullmatch, itertools.chain(texts, remaining_texts))):
        return True
    is_sentence = not allows_long_name and len(texts[0].split()) >= _MIN_COMMENT_WORDS
    return len(texts) == 1 and (": " in texts[0] or is_sentence)


def _iterate_sheet_rows(file: SourceFile, selector: str) -> Iterator[_SheetRows]:
    """Yield the rows of each selected sheet, or those of a text file once for each separator."""
    if file.text is not None:
        if len(file.text) > _MAX_TEXT_BYTES:
            raise CapmError(
                f"the file is over {_MAX_TEXT_BYTES >> 20} MiB, which is too large for a list of "
                "peers or events.",
                "Give that list first, and then the prices.",
            )
        for rows in split_with_each_separator(file.text):
            yield _SheetRows("", rows, EXCEL_EPOCH)
        return

    all_names = file.sheet_visibility
    names = [name for name in all_names if not selector or name.casefold() == selector.casefold()]
    if not names:
        raise CapmError(
            f"the workbook has no sheet {selector!r}.", suggest_names(selector, all_names)
        )
    for name in names:
        sheet = file.load_sheet(name)
        yield _SheetRows(name, _iterate_rows(sheet), sheet.epoch)


def _iterate_rows(sheet: Sheet) -> Iterator[Row]:
    """Yield the rows that have a value or an uncalculated formula."""
    yield from sheet.leading_rows.values()
    filled_indices = {*sheet.columns, *(index for _, index in sheet.uncalculated_cells)}
    first_index = 0 if sheet.leading_rows else min(filled_indices, default=0)
    column_indices = range(first_index, max(filled_indices, default=0) + 1)[:MAX_RECORD_COLUMNS]
    rows_by_line = {line: row for row, line in enumerate(sheet.line_numbers.tolist())}
    for line in sorted({*rows_by_line, *(line for line, _ in sheet.uncalculated_cells)}):
        cells = [None] * len(column_indices)
        if line in rows_by_line:
            cells = sheet.get_row(rows_by_line[line], column_indices)
        yield [
            _UNCALCULATED_TEXT if (line, index) in sheet.uncalculated_cells else cell
            for index, cell in zip(column_indices, cells, strict=True)
        ]
