"""`DetectedTable` and its columns.

The cached properties are pure functions of the fields, and are computed on demand because most
columns need few of them.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.address import CellRange, format_column_letters
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.headings import Heading
from pandas_capm.io.formats.missing_cells import UNDEFINED_RESULTS
from pandas_capm.io.formats.numerals import (
    is_blank,
    is_numeric_text,
    parse_number,
    parse_simple_numbers,
)
from pandas_capm.io.formats.sheet import CellArray, Sheet, cell_to_text
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.timeseries.time_index import TimeIndex, build_time_index

# Values of `Column.skip_reason`.
OUTSIDE_TABLE = "it is outside the table"
TOO_FEW_VALUES = "it has too few values"
NO_HEADING = "it has no heading"

# A table with fewer unique dates than this fraction of its rows has a row per asset and date.
_MAX_LONG_UNIQUE_FRACTION = 0.9
_TYPE_SAMPLE_SIZE = 50
_MAX_INTEGER_ID_DIGITS = 17
_MIN_CELLS_TO_VECTORIZE = 100


class Factorized(NamedTuple):
    """The result of `pd.factorize`: row i has the value `uniques[codes[i]]`, or none for -1."""

    codes: IntArray
    uniques: Any


@dataclass(frozen=True, eq=False)
class ColumnCells:
    """The cells of one column in the rows of a table."""

    array: CellArray

    @property
    def is_float(self) -> bool:
        """Whether the cells are stored as floats, and so need no parsing."""
        return self.array.dtype.kind == "f"

    @property
    def is_empty(self) -> bool:
        """Whether no row has a cell."""
        # The last cell usually decides it.
        return bool(self.is_float and np.isnan(self.array[-1]) and np.isnan(self.array).all())

    @cached_property
    def factorized(self) -> Factorized:
        """The code of each row, and the list of unique cells."""
        codes, uniques = pd.factorize(self.array)
        return Factorized(codes, uniques.tolist())

    @property
    def is_numeric(self) -> bool:
        """Whether the column contains numbers or nothing, as opposed to names or comments."""
        return self.is_float or self._has_numeric_sample

    @cached_property
    def _has_numeric_sample(self) -> bool:
        values = filter(_is_value, self.factorized.uniques)
        sample = list(itertools.islice(values, _TYPE_SAMPLE_SIZE))
        return not sample or any(map(is_numeric_text, sample))

    @cached_property
    def has_percent_signs(self) -> bool:
        """Whether any cell contains "%"."""
        if self.is_float:
            return False
        return any(isinstance(cell, str) and "%" in cell for cell in self.factorized.uniques)

    @cached_property
    def asset_ids(self) -> Factorized:
        """The cells as an index of asset ids, which are integers if all of them can be."""
        cell_codes, cells = self.factorized
        text_codes, texts = pd.factorize(np.array([cell_to_text(cell) for cell in cells], object))
        are_integers = all(
            text.isdecimal() and text[0] != "0" and len(text) <= _MAX_INTEGER_ID_DIGITS
            for text in texts
        )
        ids = pd.Index([int(text) for text in texts] if are_integers else texts.tolist())
        codes = np.append(text_codes, -1)[cell_codes]
        filled_rows = np.flatnonzero(cell_codes >= 0)
        if len(filled_rows) == len(ids) < len(codes) and filled_rows[0] == 0:
            # Each id is written only in the first row of its asset.
            codes = np.maximum.accumulate(codes)
        return Factorized(codes, ids)


def _is_value(cell: Any) -> bool:
    """Return False for a blank cell, or for text that stands for a missing value."""
    if isinstance(cell, str) and (
        cell in UNDEFINED_RESULTS or vendor_aliases.NO_VALUE_PATTERN.fullmatch(cell[:100])
    ):
        return False
    return not is_blank(cell)


class _ParsedCells(NamedTuple):
    values: FloatArray
    invalid_codes: list[int]  # of the unique cells that are neither numbers nor missing values


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a table, other than its dates. Columns compare and hash by identity."""

    index: int  # in the sheet
    cells: ColumnCells
    heading: Heading
    skip_reason: str  # set if its position or length shows that it is not a series
    decimal: str  # the table's decimal separator
    is_from_text_file: bool

    @property
    def label(self) -> str:
        """The heading, or a substitute such as "column C"."""
        return self.heading.text or f"column {format_column_letters(self.index)}"

    @property
    def values(self) -> FloatArray:
        """The numbers, with NaN for an invalid cell. See also `DetectedTable.read_numbers`."""
        return self.cells.array if self.cells.is_float else self._parsed_cells.values

    @property
    def invalid_codes(self) -> list[int]:
        """The codes in `cells.factorized` of the cells that are not numbers or missing values."""
        return [] if self.cells.is_float else self._parsed_cells.invalid_codes

    @cached_property
    def _parsed_cells(self) -> _ParsedCells:
        codes, cells = self.cells.factorized
        numbers = np.full(len(cells) + 1, np.nan)  # The last is for the code -1.
        if self.is_from_text_file and len(cells) > _MIN_CELLS_TO_VECTORIZE:
            numbers[:-1] = _parse_in_bulk(cells, self.decimal)
        invalid_codes = []
        for code in np.flatnonzero(np.isnan(numbers[:-1])).tolist():
            number = parse_number(cells[code], self.decimal)
            if number is not None:
                numbers[code] = number
            elif _is_value(cells[code]):
                invalid_codes.append(code)
        return _ParsedCells(numbers[codes], invalid_codes)


def _parse_in_bulk(cells: list[Any], decimal: str) -> FloatArray:
    """Return the numbers in the common notations, and NaN for any other cell."""
    array = np.array(cells, object)
    numbers = np.full(len(cells), np.nan)
    if decimal == ".":
        numbers[:] = pd.to_numeric(array, errors="coerce")
    is_pending = np.isnan(numbers)
    numbers[is_pending] = parse_simple_numbers(list(map(str, array[is_pending])), decimal)
    return numbers


def build_uncalculated_error(sheet: Sheet, line: int, column_index: int) -> CapmError:
    """Build the error for a formula that was saved without its value."""
    return CapmError(
        f"{sheet.format_cell_location(line, column_index)} has a formula with no saved value.",
        "Open the file in Excel and save it, so that its formulas are calculated.",
    )


@dataclass(frozen=True, eq=False)
class DetectedTable:
    """A date column and the columns that it dates. Tables compare and hash by identity."""

    sheet: Sheet
    line_numbers: IntArray
    dates: pd.DatetimeIndex
    date_column_index: int
    date_heading: str
    columns: tuple[Column, ...]
    top_line: int  # of the title or the header
    title: str
    is_title_labeled: bool  # whether the title follows a label such as "Ticker:"
    caption: str  # the line above the header, of any length
    preamble: str  # the text above the data, in lower case
    default_decimal: str | None  # the decimal separator to assume if the numbers are ambiguous
    notes: tuple[str, ...]  # on how the cells were interpreted
    error: CapmError | None  # raised only if the table is used
    undated_location: str = ""  # of the first row of undated numbers below the table
    id_column: Column | None = None  # the column that identifies each row's asset

    @property
    def cell_range(self) -> CellRange:
        """The range of the title, the header and the data."""
        indices = [column.index for column in self.columns if not column.skip_reason]
        indices.append(self.date_column_index)
        return CellRange(self.top_line, min(indices), int(self.line_numbers[-1]), max(indices))

    @property
    def address(self) -> str:
        """The selector of this table, such as "Sheet1!A5:F300"."""
        return self.sheet.format_range(self.cell_range)

    @property
    def is_french_library(self) -> bool:
        """Whether the table is from Ken French's data library."""
        phrases = vendor_aliases.FRENCH_LIBRARY_PHRASES
        return self.sheet.is_text and any(phrase in self.preamble for phrase in phrases)

    @cached_property
    def factorized_dates(self) -> Factorized:
        """The code of each row's date, and a DatetimeIndex of the unique dates."""
        codes, unique_dates = pd.factorize(self.dates)
        return Factorized(codes, pd.DatetimeIndex(unique_dates))

    @cached_property
    def is_long(self) -> bool:
        """Whether the dates repeat so often that there must be a row per asset and date."""
        if self.dates.is_monotonic_increasing and self.dates.is_unique:
            return False
        return len(self.factorized_dates.uniques) < _MAX_LONG_UNIQUE_FRACTION * len(self.dates)

    @cached_property
    def history_rows(self) -> IntArray:
        """The rows of the asset that has the most, in order of date."""
        rows = np.arange(len(self.dates))
        if self.id_column is not None:
            codes = self.id_column.cells.asset_ids.codes
            rows = rows[codes == np.bincount(codes + 1).argmax() - 1]
        return rows[np.argsort(self.dates.asi8[rows], kind="stable")]

    def build_time_index(self) -> TimeIndex:
        """Build the time index of the unique dates, which gives their frequency."""
        return build_time_index(self.factorized_dates.uniques, "the table", allow_duplicates=True)

    def get_column_range(self, column: Column) -> CellRange:
        """Return the range of a column's data."""
        first_line, last_line = int(self.line_numbers[0]), int(self.line_numbers[-1])
        return CellRange(first_line, column.index, last_line, column.index)

    def format_cell_location(self, row: int, column_index: int) -> str:
        """Format the location of a cell in one of the table's rows for a message."""
        return self.sheet.format_cell_location(int(self.line_numbers[row]), column_index)

    @cached_property
    def uncalculated_lines(self) -> Mapping[int, int]:
        """The first line of the data that has a formula with no saved value, by column index."""
        first_line, last_line = int(self.line_numbers[0]), int(self.line_numbers[-1])
        return {
            index: line
            for line, index in sorted(self.sheet.uncalculated_cells, reverse=True)
            if first_line <= line <= last_line
        }

    def locate_invalid_cell(self, column: Column, code: int) -> tuple[str, str]:
        """Return the location and the text of the first cell with one of `column.invalid_codes`."""
        codes, cells = column.cells.factorized
        location = self.format_cell_location(int(np.argmax(codes == code)), column.index)
        return location, cell_to_text(cells[code])[:60]

    def read_numbers(self, column: Column, missing_markers: Collection[str] = ()) -> FloatArray:
        """Return `column.values`. Raise an error for an invalid cell not in `missing_markers`."""
        if line := self.uncalculated_lines.get(column.index):
            raise build_uncalculated_error(self.sheet, line, column.index)
        for code in column.invalid_codes:
            if column.cells.factorized.uniques[code] in missing_markers:
                continue
            location, text = self.locate_invalid_cell(column, code)
            column_name = f"column {column.label!r}" if column.heading.text else column.label
            expected = "a number with a decimal comma" if column.decimal == "," else "a number"
            raise CapmError(
                f"{location} has {text!r} in {column_name}, which is not {expected}.",
                "Correct or clear the cell.",
            )
        return column.values
