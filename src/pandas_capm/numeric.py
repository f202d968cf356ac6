"""Convert numeric input to float64, and raise an error that names any non-numeric value."""

from __future__ import annotations

import itertools
import numbers
import reprlib
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray

# Text that denotes a missing value in vendors' exports and in spreadsheets, in lower case.
MISSING_VALUE_MARKERS = frozenset(
    {
        "",
        ".",
        "-",
        "--",
        "---",
        "\N{EN DASH}",
        "\N{EM DASH}",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "#na",
        "nan",
        "nd",
        "n/d",
        "null",
        "none",
        "missing",
    }
)

# The `dtype.kind` codes of floats, signed integers and unsigned integers.
NUMERIC_DTYPE_KINDS = "fiu"
# The results of `pandas.api.types.infer_dtype` for object arrays that contain only numbers.
_NUMERIC_INFERRED_TYPES = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
# A larger int, Fraction or Decimal may overflow a float64.
_MAX_MAGNITUDE = 10**308
# Below this many values, converting a frame costs less than listing its dtypes.
_SMALL_FRAME_SIZE = 20_000

# Messages show a longer int in scientific notation.
_MAX_FORMATTED_INT_BITS = 128
_MAX_FORMATTED_LENGTH = 80
_TRUNCATING_REPR = reprlib.Repr()
_TRUNCATING_REPR.maxstring = _MAX_FORMATTED_LENGTH
_TRUNCATING_REPR.maxother = _MAX_FORMATTED_LENGTH


def is_missing_marker(text: str) -> bool:
    """Return whether `text` denotes a missing value."""
    normalized = text.strip().lower()
    # Bloomberg appends a reason, as in "#N/A Invalid Security".
    return normalized in MISSING_VALUE_MARKERS or normalized.startswith("#n/a ")


def is_number(value: Any) -> bool:
    """Return whether `value` is a real number that converts to a float.

    A float NaN or infinity is a number. A bool and a non-finite Decimal are not.
    """
    if isinstance(value, float | np.number):
        return not isinstance(value, np.complexfloating | np.timedelta64)
    if isinstance(value, bool):
        return False
    if isinstance(value, Decimal):
        return value.is_finite() and abs(value) < _MAX_MAGNITUDE
    if isinstance(value, numbers.Real):
        return bool(abs(value) < _MAX_MAGNITUDE)  # type: ignore[operator]
    return False


def format_value(value: Any) -> str:
    """Return the repr of `value`, truncated for use in a message."""
    if isinstance(value, int) and value.bit_length() > _MAX_FORMATTED_INT_BITS:
        return f"{Decimal(value):.2e}"
    if isinstance(value, np.generic):
        value = value.item()
    return _TRUNCATING_REPR.repr(value)


def convert_series(series: pd.Series[Any], data_name: str | None = None) -> FloatArray:
    """Return the values as float64 with NaN for missing values, without a copy if possible.

    `data_name` names the series in error messages. It defaults to the column name.
    """
    values = series.values
    if isinstance(values, np.ndarray) and values.dtype.kind in NUMERIC_DTYPE_KINDS:
        return values.astype(np.float64, copy=False)

    if series.dtype.kind not in NUMERIC_DTYPE_KINDS:
        cells = series.to_numpy(object)
        if pd.api.types.infer_dtype(cells, skipna=True) not in _NUMERIC_INFERRED_TYPES:
            _check_numeric_cells(series, data_name)
        try:
            return np.where(pd.isna(cells), np.nan, cells).astype(np.float64)
        except OverflowError:
            _check_numeric_cells(series, data_name)
    return series.to_numpy(np.float64, na_value=np.nan)


def convert_frame(frame: pd.DataFrame) -> FloatArray:
    """Return a float64 array of shape (column_count, row_count), without a copy if possible."""
    if frame.size < _SMALL_FRAME_SIZE:
        values = frame.to_numpy()
        if values.dtype == np.float64:
            return values.T

    dtypes = set(frame.dtypes.tolist())
    if all(dtype.kind in NUMERIC_DTYPE_KINDS for dtype in dtypes):
        if all(isinstance(dtype, np.dtype) for dtype in dtypes):
            return frame.to_numpy(np.float64).T
        # Only extension dtypes need `na_value`, which costs a copy.
        return frame.to_numpy(np.float64, na_value=np.nan).T

    row_count, column_count = frame.shape
    converted = np.empty((column_count, row_count))
    for column_index, (_, column) in enumerate(frame.items()):
        converted[column_index] = convert_series(column)
    return converted


def convert_array(data: Any, data_name: str) -> FloatArray:
    """Return a list or array as a float64 array of shape (series_count, row_count).

    `data` is one series, or a table with a column for each series. `data_name` names it in error
    messages.
    """
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise CapmError(
            f"the rows of {data_name} differ in length: {format_value(data)}.",
            "Give every row the same number of values, with NaN for missing values.",
        ) from None
    if array.ndim not in (1, 2):
        raise CapmError(
            f"{data_name} must be a column of numbers or a 2-dimensional table; got a value of "
            f"type {type(data).__name__} with shape {array.shape}.",
            "Pass one row for each period, and one column for each series.",
        )
    if array.dtype.kind in NUMERIC_DTYPE_KINDS:
        return np.atleast_2d(array.astype(np.float64, copy=False).T)

    # Convert `data` again, because NumPy coerces a mix of numbers and text to text.
    columns = np.atleast_2d(np.asarray(data, dtype=object).T)
    return np.stack(
        [convert_series(pd.Series(column, dtype=object), data_name) for column in columns]
    )


def _check_numeric_cells(series: pd.Series[Any], data_name: str | None) -> None:
    """Raise an error for the first cell that is neither missing nor a number.

    Text such as a vendor's code is reported before a number stored as text, because one such code
    is the usual reason why a whole column was read as text.
    """
    cells = series[series.notna().to_numpy()].astype(object)
    text_items = ((label, cell) for label, cell in cells.items() if _is_non_numeric_text(cell))
    for label, cell in itertools.chain(text_items, cells.items()):
        if not is_number(cell):
            series_name = data_name or f"column {series.name!r}"
            raise CapmError(
                f"{series_name} contains {format_value(cell)} at {_format_row_label(label)}, "
                "which is not a valid number.",
                "Replace such cells with numbers or missing values, or drop the column if it is "
                "not data.",
            )


def _is_non_numeric_text(cell: Any) -> bool:
    return isinstance(cell, str) and not cell[-1:].isdigit()


def _format_row_label(label: Hashable) -> str:
    if isinstance(label, int):
        return f"row {label}"
    return str(label).removesuffix(" 00:00:00")
