"""Split the first lines of a text file, to find its separator and the start of its data."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.formats.numerals import is_blank, is_numeric_text
from pandas_capm.io.formats.sheet import Row
from pandas_capm.timeseries.parsing import parse_date

# The comma is last, because it is the most likely to be part of a date or a number.
SEPARATORS = ("\t", ";", "|", ",")
_MAX_CANDIDATE_COLUMNS = 40
# A decimal number, unless it has the eight digits of YYYYMMDD.
_AMOUNT_PATTERN = re.compile(r"(?!\d{8}$)[-+]?\d*[.,]?\d*(e[-+]?\d+)?", re.IGNORECASE)
_LINE_PATTERN = re.compile(
    rb"""
    (?!\Z)
    (?:
        [^\r\n"]+
        # A quoted cell of up to 200 UTF-8 characters, such as a wrapped heading, may span lines.
      | (?<![^,;\t|\r\n]) " (?:[^"\x80-\xbf][\x80-\xbf]*){0,200} " (?![^,;\t|\r\n])
      | "
    )*+
    (?:\r*\n|\r|\Z)
    """,
    re.VERBOSE,
)


class DataStart(NamedTuple):
    """The zero-based position of the first date in a text file's data."""

    row: int
    date_column: int


def iterate_lines(data: bytes) -> Iterator[bytes]:
    """Yield the lines of UTF-8 text with their line endings."""
    return (match[0] for match in _LINE_PATTERN.finditer(data))


def split_line(line: bytes, separator: str) -> list[str]:
    """Split a line into cells. A line that is not valid CSV has none."""
    text = line.decode(errors="replace").strip("\r\n\ufeff")
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


class LazyRows:
    """Lines that are split into cells on first access, since a line can have thousands."""

    def __init__(self, lines: Sequence[bytes], separator: str) -> None:
        self.separator = separator
        self.lines = lines
        self._cache: dict[int, Row] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> Row:
        if index not in self._cache:
            self._cache[index] = split_line(self.lines[index], self.separator)
        return self._cache[index]


def find_data_start(rows: LazyRows, *, search_all_columns: bool = False) -> DataStart | None:
    """Find the first of several consecutive dated rows, as opposed to a title with a date.

    This only separates the leading rows from the data. `detection` parses the dates. Only the
    first columns are examined unless `search_all_columns` is true, which is slow in a wide table.
    """
    headed_columns: list[int] = []  # those under the latest date headings, best first
    for row_index in range(len(rows)):
        row = rows[row_index]
        filled_columns = _list_candidate_columns(row, search_all_columns)
        if not filled_columns:
            continue
        for column_index in [*headed_columns, *filled_columns]:
            candidate = _DateCandidate(
                column_index,
                has_date_heading=column_index in headed_columns,
                is_first_cell=column_index == filled_columns[0],
            )
            if candidate.has_date(row) and _is_first_data_row(rows, row_index, candidate):
                return DataStart(row_index, column_index)
        date_headings = [
            index for index in filled_columns if vendor_aliases.is_date_heading(row[index])
        ]
        if date_headings:
            headed_columns = sorted(
                date_headings, key=lambda index: vendor_aliases.rank_date_heading(row[index])
            )
    return None


def _list_candidate_columns(row: Row, search_all_columns: bool) -> list[int]:
    """Return the first filled columns, and optionally later ones that may be dates or head them."""
    filled_columns = (index for index, cell in enumerate(row) if cell)
    candidates = list(itertools.islice(filled_columns, _MAX_CANDIDATE_COLUMNS))
    if search_all_columns:
        later_columns = (index for index in filled_columns if _is_date_or_date_heading(row[index]))
        candidates += itertools.islice(later_columns, _MAX_CANDIDATE_COLUMNS)
    return candidates


def _is_date_or_date_heading(cell: str) -> bool:
    if _AMOUNT_PATTERN.fullmatch(cell) or is_blank(cell):
        return False
    return vendor_aliases.is_date_heading(cell) or parse_date(cell) is not None


class _DateCandidate(NamedTuple):
    """A column that may contain the dates."""

    column_index: int
    has_date_heading: bool
    is_first_cell: bool

    @property
    def is_likely(self) -> bool:
        """Whether the column's heading or position suggests dates."""
        return self.has_date_heading or self.is_first_cell

    def has_date(self, row: Row) -> bool:
        """Return whether the row has a date in this column."""
        if self.column_index >= len(row) or is_blank(row[self.column_index]):
            return False
        cell = row[self.column_index]
        # A number other than YYYYMMDD could be a year or a price.
        may_be_amount = is_numeric_text(cell) and not re.fullmatch(r"\d{8}(\.0)?", cell.strip())
        if may_be_amount and not self.is_likely:
            return False
        return parse_date(cell, serials=self.has_date_heading) is not None


def _is_first_data_row(rows: LazyRows, row_index: int, candidate: _DateCandidate) -> bool:
    """Return whether a dated row starts the data, given its other cells and the next two rows."""
    row = rows[row_index]
    other_cells = [*row[: candidate.column_index], *row[candidate.column_index + 1 :]]
    if not other_cells:
        return False
    later_rows = (rows[index] for index in range(row_index + 1, len(rows)))
    filled_rows = (cells for cells in later_rows if not all(map(is_blank, cells)))
    are_dated = map(candidate.has_date, filled_rows)
    if any(map(is_numeric_text, other_cells)):
        return candidate.has_date_heading or next(are_dated, True)
    if all(map(is_blank, other_cells)):
        return next(are_dated, False) and next(are_dated, False)
    # A first row with invalid values must not be mistaken for the header.
    return candidate.is_likely and next(are_dated, False)
