"""A fast path for wide text tables in which each line is a date followed by numbers.

pandas has an overhead for each column, and converts a wide table with poor memory locality. So
the numbers are given to it as a single column, in batches that fit in the CPU cache. Its parser
releases the GIL, so the batches of a large table run on several threads.
"""

from __future__ import annotations

import csv
import io
import threading
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.io.formats import size_limits
from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.io.formats.text_parser import MISSING_MARKERS, build_text_sheet
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.numeric import MISSING_VALUE_MARKERS

_MIN_WIDTH = 50
_CELLS_PER_BATCH = 1 << 17
# This value follows each row, so that a row with too few or too many cells is detected.
_SENTINEL = -np.inf
# These include R's NA and Excel's #N/A.
_ALL_MISSING_MARKERS = [*MISSING_VALUE_MARKERS, *map(str.upper, MISSING_VALUE_MARKERS), "NaN"]
# With fewer numbers, a column of markers could be text, such as the ticker NA.
_MIN_NUMBERS_AMONG_MARKERS = 3


class _Notation(NamedTuple):
    separator: str
    decimal: str
    missing_markers: list[str]


class _Lines(NamedTuple):
    first_cells: list[str]
    remainders: list[memoryview]  # the other cells of each line, without the line ending


def parse_numeric_matrix(
    data: bytes, offset: int, separator: str, width: int, decimal: str
) -> Sheet | None:
    """Parse the lines from `offset` on, with the same result as `parse_delimited_text`.

    Return None unless the table is wide, and each line is a label and `width - 1` missing
    values or ungrouped numbers with the decimal separator `decimal`.
    """
    lines = _split_first_cells(data, offset, separator) if width >= _MIN_WIDTH else None
    if lines is None:
        return None
    line_count = len(lines.first_cells)
    if line_count * width > min(len(data), size_limits.MAX_TABLE_CELLS):
        return None
    matrix = _parse_numbers(lines.remainders, width - 1, separator, decimal)
    if matrix is None:
        return None
    columns = [np.array(lines.first_cells, object), *matrix]
    return replace(build_text_sheet(np.arange(1, line_count + 1), columns), decimal=decimal)


def _split_first_cells(data: bytes, offset: int, separator: str) -> _Lines | None:
    """Split each line at its first separator. Return None if a first cell is empty or quoted."""
    view = memoryview(data)
    separator_bytes = separator.encode()
    lines = _Lines([], [])
    start = offset
    while start < len(data):
        newline = data.find(b"\n", start)
        if newline < 0:
            newline = len(data)
        end = newline - 1 if data.endswith(b"\r", start, newline) else newline
        first_end = data.find(separator_bytes, start, end)
        if first_end < 0:
            return None
        first_cell = data[start:first_end].decode().lstrip(" ")
        if first_cell in MISSING_MARKERS or '"' in first_cell:
            return None
        lines.first_cells.append(first_cell)
        lines.remainders.append(view[first_end + 1 : end])
        start = newline + 1
    return lines


def _parse_numbers(
    rows: list[memoryview], width: int, separator: str, decimal: str
) -> FloatArray | None:
    """Parse the rows, with markers such as NA as missing values if every column has numbers."""
    matrix = _parse_in_batches(rows, width, _Notation(separator, decimal, MISSING_MARKERS))
    if matrix is not None:
        return matrix
    matrix = _parse_in_batches(rows, width, _Notation(separator, decimal, _ALL_MISSING_MARKERS))
    if matrix is None or np.isfinite(matrix).sum(axis=1).min() < _MIN_NUMBERS_AMONG_MARKERS:
        return None
    return matrix


def _parse_in_batches(rows: list[memoryview], width: int, notation: _Notation) -> FloatArray | None:
    """Return an array of shape (width, row_count), or None if a batch cannot be parsed."""
    matrix = np.empty((width, len(rows)))
    has_failed = threading.Event()

    def parse_batch(start: int, stop: int) -> None:
        if has_failed.is_set():
            return
        values = _parse_number_rows(rows[start:stop], width, notation)
        if values is None:
            has_failed.set()
        else:
            matrix[:, start:stop] = values.T

    run_in_parallel(parse_batch, len(rows), matrix.size, matrix.size // _CELLS_PER_BATCH)
    return None if has_failed.is_set() else matrix


def _parse_number_rows(
    rows: list[memoryview], width: int, notation: _Notation
) -> FloatArray | None:
    """Parse rows of exactly `width` finite numbers each. Return None if any row differs."""
    separator = notation.separator
    row_end = f"{separator}{_SENTINEL}{separator}".encode()
    try:
        values = pd.read_csv(
            io.BytesIO(row_end.join([*rows, b""])),
            sep="\0",  # It never occurs, so each cell is a line.
            lineterminator=separator,
            quoting=csv.QUOTE_NONE,
            header=None,
            names=[0],
            dtype=np.float64,
            decimal=notation.decimal,
            keep_default_na=False,
            na_values=notation.missing_markers,
            skip_blank_lines=False,
            low_memory=False,
        ).to_numpy()
    except ValueError:
        return None
    if values.size != len(rows) * (width + 1):
        return None
    values = values.reshape(len(rows), width + 1)
    if (values[:, -1] != _SENTINEL).any() or np.isinf(values[:, :-1]).any():
        return None
    return values[:, :-1]
