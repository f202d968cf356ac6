"""`Sheet`, the grid of cells that every file format is converted to."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.io.address import CellRange
from pandas_capm.io.formats.decoding import UTF8, TextEncoding
from pandas_capm.kernels.arrays import BoolArray, IntArray
from pandas_capm.timeseries.parsing import EXCEL_EPOCH

Row = Sequence[Any]
CellArray = NDArray[Any]  # floats, or objects with None or NaN for an empty cell

_get_cell_types = np.frompyfunc(type, 1, 1)
# `find_rows_above` examines this many rows for each row that it may return.
_SEARCH_FACTOR = 4


def cell_to_text(cell: Any) -> str:
    """Convert a cell to text with normalized whitespace. An empty cell gives ""."""
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:.15g}"
    return "" if cell is None else " ".join(str(cell).split())


@dataclass(frozen=True, eq=False)
class Sheet:
    """The non-empty rows and columns of a worksheet or a text file.

    A *line* is a one-based row number as the user sees it. A *row* is an index into
    `line_numbers` and into each array in `columns`.
    """

    line_numbers: IntArray
    columns: Mapping[int, CellArray]  # by zero-based column index
    # The rows of a text file above its first data row, by line. They are kept apart, so that the
    # arrays in `columns` can be numeric.
    leading_rows: Mapping[int, Row] = field(default_factory=dict)
    name: str = ""
    is_text: bool = False
    decimal: str | None = None  # the decimal separator, if the format determines it
    encoding: TextEncoding = UTF8
    epoch: dt.datetime = EXCEL_EPOCH
    is_transposed: bool = False
    # The line and the column index of each formula that was saved with no value. These cells are
    # empty, so their rows and columns may be absent from `line_numbers` and `columns`.
    uncalculated_cells: frozenset[tuple[int, int]] = frozenset()

    @classmethod
    def from_rows(
        cls,
        rows: Sequence[Row],
        *,
        name: str = "",
        decimal: str | None = None,
        epoch: dt.datetime = EXCEL_EPOCH,
        origin: tuple[int, int] = (0, 0),
        error_type: Any = None,
    ) -> Sheet:
        """Build a sheet from rows of equal length, in which None is an empty cell.

        `origin` is the zero-based row and column of the first cell. A cell of the type
        `error_type` is replaced by its `value` attribute.
        """
        first_row, first_column = origin
        # `any` is a shortcut: it is false for a row of zeros, which is not empty.
        row_indices = [
            index for index, row in enumerate(rows) if any(row) or row.count(None) < len(row)
        ]
        columns = {}
        transposed_rows = zip(*(rows[index] for index in row_indices), strict=True)
        for column_index, cells in enumerate(transposed_rows, first_column):
            cell_types = set(map(type, cells))
            if cell_types & {int, Decimal}:
                cells = tuple(map(_convert_exact_number, cells))
            if error_type in cell_types:
                cells = tuple(cell.value if type(cell) is error_type else cell for cell in cells)
            if cell_types != {type(None)}:
                columns[column_index] = np.fromiter(cells, object, len(cells))
        line_numbers = np.array(row_indices, np.int64) + first_row + 1
        return cls(line_numbers, columns, name=name, decimal=decimal, epoch=epoch)

    @cached_property
    def _filled_masks(self) -> dict[int, BoolArray]:
        return {index: compute_filled_mask(cells) for index, cells in self.columns.items()}

    def get_filled_mask(self, column_index: int) -> BoolArray:
        """Return whether each row has a cell in this column, which may be absent."""
        mask = self._filled_masks.get(column_index)
        return np.zeros(len(self.line_numbers), bool) if mask is None else mask

    def find_non_float_rows(self, column_index: int) -> IntArray:
        """Return the rows whose cell in this column is filled but not stored as a number."""
        cells = self.columns[column_index]
        if cells.dtype != object:
            return np.zeros(0, np.int64)
        is_filled = self.get_filled_mask(column_index)
        if self.is_text:
            return np.flatnonzero(is_filled)
        return np.flatnonzero(is_filled & (_get_cell_types(cells) != float))  # noqa: E721

    def get_row(self, row: int, column_indices: Sequence[int]) -> list[Any]:
        """Return the cells of a row in these columns, with None for an empty cell."""
        columns = self.columns
        cells = (columns[index][row] if index in columns else None for index in column_indices)
        return [None if cell != cell else cell for cell in cells]

    def find_rows_above(
        self, row: int, column_indices: Sequence[int], max_count: int, after_line: int = 0
    ) -> dict[int, list[Any]]:
        """Return the nearest rows above `row` that have a cell in these columns.

        The result maps line numbers to cells, from top to bottom. Only lines greater than
        `after_line` are considered.
        """
        first_allowed_row = int(self.line_numbers.searchsorted(after_line, "right"))
        first_row = max(first_allowed_row, row - _SEARCH_FACTOR * max_count)
        rows_by_line: dict[int, list[Any]] = {}
        if first_row == 0:
            for line, cells in self.leading_rows.items():
                if line > after_line:
                    rows_by_line[line] = _select_cells(cells, column_indices)
        for index in range(first_row, row):
            rows_by_line[int(self.line_numbers[index])] = self.get_row(index, column_indices)
        filled_rows = [
            (line, cells) for line, cells in rows_by_line.items() if cells.count(None) < len(cells)
        ]
        return dict(filled_rows[-max_count:])

    def crop(self, cell_range: CellRange) -> Sheet:
        """Return the part of the sheet inside `cell_range`. Its cells keep their addresses."""
        top, left, bottom, right = cell_range
        rows = slice(*self.line_numbers.searchsorted([top, bottom + 1]))
        columns = {
            index: cells[rows] for index, cells in self.columns.items() if left <= index <= right
        }
        leading_rows = {
            line: [None] * left + list(cells[left : right + 1])
            for line, cells in self.leading_rows.items()
            if top <= line <= bottom
        }
        uncalculated_cells = frozenset(
            (line, index)
            for line, index in self.uncalculated_cells
            if top <= line <= bottom and left <= index <= right
        )
        return replace(
            self,
            line_numbers=self.line_numbers[rows],
            columns=columns,
            leading_rows=leading_rows,
            uncalculated_cells=uncalculated_cells,
        )

    def transpose(self) -> Sheet:
        """Exchange rows and columns. Formatted addresses still refer to the original sheet."""
        column_indices = sorted(self.columns)
        rows = np.array([self.columns[index] for index in column_indices], object).T
        return replace(
            self,
            line_numbers=np.array(column_indices, np.int64) + 1,
            columns=dict(zip((self.line_numbers - 1).tolist(), rows, strict=False)),
            is_transposed=True,
            uncalculated_cells=frozenset(
                (index + 1, line - 1) for line, index in self.uncalculated_cells
            ),
        )

    def format_range(self, cell_range: CellRange) -> str:
        """Format a range as the selector of an address, such as "Sheet1!A5:F300"."""
        if self.is_transposed:
            cell_range = cell_range.transpose()
        return f"{self.name}!{cell_range}" if self.name else str(cell_range)

    def format_cell_location(self, line: int, column_index: int) -> str:
        """Format a cell's location for a message: "line 5" in a text file, else "cell B5"."""
        if self.is_text and not self.is_transposed:
            return f"line {line}"
        return f"cell {self.format_range(CellRange(line, column_index, line, column_index))}"


def compute_filled_mask(cells: CellArray) -> BoolArray:
    """Return whether each cell is neither None nor NaN."""
    return np.asarray(pd.notna(cells) if cells.dtype == object else cells == cells)


def _select_cells(cells: Row, column_indices: Sequence[int]) -> list[Any]:
    """Return the cells in these columns, with None for an empty string or a missing cell."""
    width = len(cells)
    return [(cells[index] or None) if index < width else None for index in column_indices]


def _convert_exact_number(cell: Any) -> Any:
    """Convert an int or a Decimal to a float, and return any other cell unchanged."""
    if type(cell) not in (int, Decimal):
        return cell
    try:
        return float(cell)
    except (OverflowError, ValueError):
        return "a number too large to read"
