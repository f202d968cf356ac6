"""The Python server of the add-in, which evaluates worksheet functions for its VBA code.

An installed add-in imports this module by its path, and calls `serve` and `answer`. It is not
rewritten when the package is upgraded, so these names and their protocol must not change.
"""

from __future__ import annotations

import inspect
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, NamedTuple

import xlwings

from pandas_capm.errors import CapmError
from pandas_capm.excel.cells import (
    ERROR_NUMBERS,
    LONG_RANGE_ROW_COUNT,
    NA,
    NUM,
    VALUE,
    AddinRange,
    ErrorValue,
    format_count,
    parse_error_code,
)
from pandas_capm.excel.messages import format_problem, truncate_text
from pandas_capm.excel.register import FUNCTIONS
from pandas_capm.timeseries.parsing import EPOCH_1904, EXCEL_EPOCH

MAX_CELL_COUNT = 20_000_000
# COM's value for an omitted argument, DISP_E_PARAMNOTFOUND.
OMITTED_ARGUMENT = -2147352572
_MAX_RECORDED_ERROR_COUNT = 50_000
# The causes of error cells that a function returns without a message, which are parts of a table.
_DEFAULT_EXPLANATIONS = {
    NA: "A cell has no value if its input is missing or excluded, if too few rows precede it to "
    "fill its window, or if its statistic is undefined. Use IFNA to replace such cells.",
    NUM: "A value is undefined or too large, as the F statistic of a perfect fit is. Use IFERROR "
    "to replace such cells.",
    VALUE: "The corresponding cells of the input are not numbers. Enter numbers in them.",
}

# The most recent error of each formula, keyed by cell and ordered from oldest to newest.
_errors_by_cell_key: OrderedDict[str, ErrorValue] = OrderedDict()


class PackedArgument(NamedTuple):
    """An argument as `PackArgument` in Runtime.bas sends it.

    Attributes
    ----------
    values : object
        A scalar, one row or a sequence of rows. A large range lacks its trailing blank cells.
    row_count, column_count : int
        Dimensions of the range in the worksheet, or 0 if the argument is not a reference.
    area_count : int
        Number of separate rectangles in the reference.
    uses_1904_dates : bool
        Whether the workbook uses the 1904 date system.
    cell_key : str
        Address and formula of the range's first cell, or of the calling cell for a non-reference.
    """

    values: Any
    row_count: int
    column_count: int
    area_count: int
    uses_1904_dates: bool
    cell_key: str


def serve(class_id: str) -> None:
    """Run xlwings' COM server under `class_id`, until Excel exits."""
    xlwings.serve(class_id)


def answer(function_name: str, cell_key: str, arguments: Sequence[Sequence[Any]]) -> list[Any]:
    """Evaluate one call of a worksheet function.

    Parameters
    ----------
    function_name : str
        Name of the worksheet function.
    cell_key : str
        Address and formula of the calling cell, under which an error's message is recorded.
    arguments : sequence
        The fields of a `PackedArgument` for each argument.

    Returns
    -------
    list
        The number of error cells, and the rows of the result. pywin32 cannot send an error value,
        so each is replaced by its integer in `ERROR_NUMBERS`.
    """
    packed_arguments = [PackedArgument(*fields) for fields in arguments]
    result = _call_function(function_name, packed_arguments)
    grid = result if isinstance(result, list) else [[result]]
    errors = [
        cell for row in grid for cell in row if isinstance(cell, str) and cell in ERROR_NUMBERS
    ]
    if errors:
        _record_error(cell_key, _explain_error(function_name, errors, packed_arguments))
        grid = [[ERROR_NUMBERS.get(cell, cell) for cell in row] for row in grid]
    return [len(errors), grid]


def _disable_xlwings_conversions() -> None:
    """Make xlwings pass the arguments and the result of `answer` unchanged."""
    for parameter_name in inspect.signature(answer).parameters:
        xlwings.arg(parameter_name, "raw")(answer)
    xlwings.ret("raw")(answer)


_disable_xlwings_conversions()


def _call_function(function_name: str, packed_arguments: list[PackedArgument]) -> Any:
    """Return the function's result, or an error value in place of any exception."""
    try:
        entry = FUNCTIONS[function_name]
        # An add-in from an earlier release passes fewer arguments than the function accepts.
        arguments = [
            _unpack_argument(packed, parameter.name, keep_blank=function_name == "OLS_LINEST")
            for parameter, packed in zip(entry.arguments, packed_arguments, strict=False)
        ]
        return entry.function(*arguments)
    except CapmError as error:
        message = format_problem(error)
    except Exception as error:  # A cell cannot display a traceback.
        message = truncate_text(
            f"Problem: {function_name} raised {error!r}. Please report this as a pandas-capm bug."
        )
    if function_name == "CAPM_CHECK":
        return message
    return ErrorValue(VALUE, message)


def _unpack_argument(packed: PackedArgument, name: str, *, keep_blank: bool) -> AddinRange | None:
    """Return an argument's rows, or None if it is omitted.

    One blank cell counts as omitted unless `keep_blank` is true.
    """
    if packed.area_count > 1:
        raise CapmError(
            f"{name} refers to {packed.area_count} separate ranges.",
            "Select one contiguous range.",
        )
    values = packed.values
    if not isinstance(values, tuple | list):
        is_blank_cell = values is None and packed.row_count * packed.column_count <= 1
        is_kept = keep_blank and packed.row_count == 1
        if (is_blank_cell and not is_kept) or values == OMITTED_ARGUMENT:
            return None
        values = (values,)

    rows = AddinRange(values if isinstance(values[0], tuple | list) else [values])
    rows.row_count = packed.row_count or len(rows)
    rows.epoch = EPOCH_1904 if packed.uses_1904_dates else EXCEL_EPOCH
    rows.last_error = _errors_by_cell_key.get(packed.cell_key)
    column_count = packed.column_count or len(rows[0])
    if len(rows) * column_count > MAX_CELL_COUNT:
        raise CapmError(
            f"{name} has {len(rows) * column_count:,} cells; the maximum is {MAX_CELL_COUNT:,}.",
            "Select only the cells that contain data.",
        )
    _restore_blank_cells(rows, column_count)
    return rows


def _restore_blank_cells(rows: AddinRange, column_count: int) -> None:
    """Append the blank columns that VBA omitted, and the blank rows of a short range, in place."""
    omitted_column_count = column_count - len(rows[0])
    if omitted_column_count > 0:
        blank_cells = (None,) * omitted_column_count
        rows[:] = [(*row, *blank_cells) for row in rows]

    is_short = rows.row_count <= LONG_RANGE_ROW_COUNT
    if is_short and rows.row_count * column_count < MAX_CELL_COUNT:
        min_row_count = rows.row_count  # A result spills in the shape of the range.
    else:
        min_row_count = 2  # With one row, the range could be mistaken for a single cell.
    rows.extend([(None,) * column_count] * (min_row_count - len(rows)))


def _explain_error(
    function_name: str, errors: list[str], packed_arguments: list[PackedArgument]
) -> ErrorValue:
    """Return the first of a result's `errors` with a message.

    An error that was propagated from an argument keeps the message of the formula that caused it.
    """
    error = errors[0]
    for packed in packed_arguments:
        upstream_error = _errors_by_cell_key.get(packed.cell_key)
        if upstream_error == error and parse_error_code(packed.values) == error:
            return upstream_error
    if isinstance(error, ErrorValue):
        return error
    cell_count = format_count(errors.count(error), "cell")
    explanation = _DEFAULT_EXPLANATIONS.get(error, "Correct the input that contains this error.")
    return ErrorValue(error, f"{function_name} returned {error} in {cell_count}. {explanation}")


def _record_error(cell_key: str, error: ErrorValue) -> None:
    """Store `error` for CAPM_CHECK, and evict the oldest entry if the store is full."""
    _errors_by_cell_key[cell_key] = error
    _errors_by_cell_key.move_to_end(cell_key)
    if len(_errors_by_cell_key) > _MAX_RECORDED_ERROR_COUNT:
        _errors_by_cell_key.popitem(last=False)
