"""Parse the cell values that Excel passes: numbers, blanks, text, booleans, dates and errors."""

from __future__ import annotations

import datetime as dt
import itertools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.numeric import format_value, is_number
from pandas_capm.timeseries.parsing import EXCEL_EPOCH

DIV0 = "#DIV/0!"
NA = "#N/A"
NULL = "#NULL!"
NUM = "#NUM!"
REF = "#REF!"
VALUE = "#VALUE!"
# The argument of VBA's CVErr for each error code.
ERROR_NUMBERS = {
    NULL: 2000,
    DIV0: 2007,
    VALUE: 2015,
    REF: 2023,
    "#NAME?": 2029,
    NUM: 2036,
    NA: 2042,
    "#GETTING_DATA": 2043,
    "#SPILL!": 2045,
    "#CONNECT!": 2046,
    "#BLOCKED!": 2047,
    "#UNKNOWN!": 2048,
    "#FIELD!": 2049,
    "#CALC!": 2050,
    "#BUSY!": 2051,
}
_ERROR_CODES_BY_NUMBER = {number: code for code, number in ERROR_NUMBERS.items()}
# COM represents an error cell as the sum of this offset and the error's number.
_COM_ERROR_OFFSET = -2146828288
_COM_ERROR_VALUES = range(_COM_ERROR_OFFSET + 2000, _COM_ERROR_OFFSET + 2100)

# A range with more rows than this, such as an entire column, loses its trailing blank rows.
LONG_RANGE_ROW_COUNT = 4096
_MAX_QUOTED_LENGTH = 40
_CELLS_PER_BLOCK = 256


class CellError(CapmError):
    """An error that a cell displays as `code`. Any other `CapmError` is displayed as #VALUE!."""

    def __init__(self, code: str, problem: str, advice: str = "") -> None:
        super().__init__(problem, advice)
        self.code = code


class ErrorValue(str):
    """An error code such as "#N/A", with the message that CAPM_CHECK displays for it."""

    message: str

    def __new__(cls, code: str, message: str = "") -> Self:
        error_value = super().__new__(cls, code)
        error_value.message = message
        return error_value


class AddinRange(list[Any]):
    """The rows of an argument from the add-in, which omits a long range's trailing blank rows.

    Attributes
    ----------
    row_count : int
        Number of rows in the worksheet, including the omitted ones.
    epoch : datetime
        The day that serial number 0 denotes in the range's workbook.
    last_error : ErrorValue or None
        The most recent error of the formula in the range's first cell.
    """

    row_count: int
    epoch: dt.datetime
    last_error: ErrorValue | None


@dataclass(slots=True)
class ParsedRange:
    """The cells of a range, separated into numbers and other values.

    Attributes
    ----------
    shape : tuple of (int, int)
        Number of rows and of columns in the worksheet.
    numbers : ndarray
        The cells in row-major order, with NaN for each cell that is not a number. The trailing
        blank rows of a long range are omitted.
    non_numeric_cells : dict of int to object
        The cells that are neither numbers nor blank, keyed by their index in `numbers`.
    """

    shape: tuple[int, int]
    numbers: FloatArray
    non_numeric_cells: dict[int, Any]

    @classmethod
    def from_argument(cls, argument: Any, name: str = "a range") -> ParsedRange:
        """Parse an argument of a worksheet function. `name` identifies it in error messages."""
        rows = normalize_to_rows(argument)
        row_count = rows.row_count if isinstance(rows, AddinRange) else len(rows)
        column_count = len(rows[0])
        if row_count > LONG_RANGE_ROW_COUNT:
            rows = rows[: count_used_rows(rows)]
        cells = _flatten_rows(rows, column_count, name)

        non_numeric_cells = _find_non_numeric_cells(cells)
        for index in non_numeric_cells:
            cells[index] = None
        return cls((row_count, column_count), np.array(cells, np.float64), non_numeric_cells)

    @property
    def size(self) -> int:
        """The number of cells in the worksheet."""
        return self.shape[0] * self.shape[1]

    def convert_dates(self) -> None:
        """Move each date from `non_numeric_cells` to `numbers`, as its serial number."""
        for index, cell in list(self.non_numeric_cells.items()):
            if isinstance(cell, dt.date):
                self.numbers[index] = to_serial_date(cell)
                del self.non_numeric_cells[index]

    def format_location(self, index: int) -> str:
        """Format the 1-based position of the cell at `index`, relative to the range."""
        if min(self.shape) == 1:
            return f"cell {index + 1}"
        row_index, column_index = divmod(index, self.shape[1])
        return f"row {row_index + 1}, column {column_index + 1}"

    def format_shape(self) -> str:
        """Format the dimensions for a message, such as "60 rows by 1 column"."""
        row_count, column_count = self.shape
        return f"{format_count(row_count, 'row')} by {format_count(column_count, 'column')}"

    def describe_cell(self, index: int, name: str) -> str:
        """Return a clause such as "cell 3 of rf is blank", where `name` identifies the range."""
        cell = self.non_numeric_cells.get(index)
        if index < len(self.numbers) and not np.isnan(self.numbers[index]):
            cell = self.numbers[index]
        location = name if self.size == 1 else f"{self.format_location(index)} of {name}"
        return f"{location} is {describe_value(cell)}"


def _find_non_numeric_cells(cells: list[Any]) -> dict[int, Any]:
    """Return the cells that are neither numbers nor blank, by their index.

    Most blocks have only floats and blanks, which is much faster to test than each cell.
    """
    non_numeric_cells = {}
    for start in range(0, len(cells), _CELLS_PER_BLOCK):
        block = cells[start : start + _CELLS_PER_BLOCK]
        if set(map(type, block)) <= {float, type(None)}:
            continue
        for index, cell in enumerate(block, start):
            if type(cell) is float or cell is None:
                continue
            if not is_number(cell) or parse_error_code(cell):
                non_numeric_cells[index] = cell
    return non_numeric_cells


def _flatten_rows(rows: Any, column_count: int, name: str) -> list[Any]:
    """Return the cells in row-major order, and raise an error if the rows are ragged."""
    try:
        # Unpacking is faster than chaining when there is one column.
        cells = [cell for (cell,) in rows] if column_count == 1 else list(itertools.chain(*rows))
    except (TypeError, ValueError):
        cells = []
    if len(cells) != len(rows) * column_count:
        raise CapmError(
            f"the rows of {name} differ in length; the first has "
            f"{format_count(column_count, 'cell')}.",
            "Pass rows of equal length, with None for blank cells.",
        )
    return cells


def normalize_to_rows(argument: Any) -> Any:
    """Return an argument as a sequence of rows. A scalar is one cell, and a flat list a column."""
    if hasattr(argument, "tolist"):
        argument = argument.tolist()
    if not isinstance(argument, list | tuple):
        return [[argument]]
    if not argument:
        return [[]]
    if isinstance(argument[0], list | tuple):
        return argument
    return [[cell] for cell in argument]


def count_used_rows(rows: Any) -> int:
    """Count the rows up to and including the last one that is not blank."""
    blank_row = type(rows[-1])([None] * len(rows[-1]))
    row_count = len(rows)
    # An entire column has a million blank rows, which are faster to skip in blocks.
    block_size = LONG_RANGE_ROW_COUNT
    while row_count >= block_size:
        if rows[row_count - block_size : row_count].count(blank_row) < block_size:
            break
        row_count -= block_size
    while row_count and rows[row_count - 1] == blank_row:
        row_count -= 1
    return row_count


def pad_with_nan(values: FloatArray, length: int) -> FloatArray:
    """Extend the last axis of `values` to `length` with NaN."""
    if values.shape[-1] == length:
        return values
    padded_values = np.full((*values.shape[:-1], length), np.nan)
    padded_values[..., : values.shape[-1]] = values
    return padded_values


def read_single_cell(argument: Any, name: str) -> Any:
    """Return the value of a one-cell argument, or None if it is omitted or blank.

    An error value in the cell is propagated as a `CellError`.
    """
    if argument is None:
        return None
    rows = normalize_to_rows(argument)
    if len(rows) != 1 or len(rows[0]) != 1:
        raise CapmError(
            f"{name} must be one cell, but it is {_describe_dimensions(rows)}.",
            "Select a single cell, or enter a value.",
        )
    cell = rows[0][0]
    if code := parse_error_code(cell):
        raise CellError(code, f"{name} is {code}.", "Correct the cell that it refers to.")
    if isinstance(cell, str) and not cell.strip():
        return None
    return strip_timezone(cell)


def _describe_dimensions(rows: Any) -> str:
    if len(rows) == 1:
        return f"a row of {format_count(len(rows[0]), 'cell')}"
    row_count = rows.row_count if isinstance(rows, AddinRange) else len(rows)
    return f"a range of {format_count(row_count, 'row')}"


def parse_error_code(cell: Any) -> str | None:
    """Return the code of an error cell, such as "#N/A", or None for any other cell."""
    if isinstance(cell, str):
        return str(cell) if cell in ERROR_NUMBERS else None
    if isinstance(cell, int) and cell in _COM_ERROR_VALUES:
        return _ERROR_CODES_BY_NUMBER.get(cell - _COM_ERROR_OFFSET, VALUE)
    return None


def get_date_epoch(argument: Any) -> dt.datetime:
    """Return the day that serial number 0 denotes in the argument's workbook."""
    return argument.epoch if isinstance(argument, AddinRange) else EXCEL_EPOCH


def strip_timezone(cell: Any) -> Any:
    """Remove a datetime's time zone, because pandas cannot use the one that pywin32 attaches."""
    return cell.replace(tzinfo=None) if isinstance(cell, dt.datetime) else cell


def to_serial_date(date: dt.date) -> float:
    """Convert a date or datetime to a serial number in Excel's 1900 date system."""
    timestamp = date if isinstance(date, dt.datetime) else dt.datetime.combine(date, dt.time())
    return (timestamp.replace(tzinfo=None) - EXCEL_EPOCH) / dt.timedelta(days=1)


def describe_value(cell: Any) -> str:
    """Describe a cell's value so that it completes a sentence such as "rf is ..."."""
    if cell is None:
        return "blank"
    if code := parse_error_code(cell):
        return code
    if isinstance(cell, bool):
        return f"the logical value {str(cell).upper()}"
    if isinstance(cell, dt.date):
        return f"a date, {cell.isoformat()[:10]}"
    if isinstance(cell, str):
        kind = "a number stored as text" if is_numeric_text(cell) else "text"
        return f"{kind}, {cell[:_MAX_QUOTED_LENGTH]!r}"
    return format_value(cell)


def format_count(count: int, noun: str) -> str:
    """Format a count with the singular or the plural of `noun`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
