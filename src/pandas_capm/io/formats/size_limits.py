"""Limits on the size of input files, which are checked before the memory is allocated."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.address import CellRange
from pandas_capm.kernels.arrays import IntArray

MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 1 << 29
MAX_TABLE_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000
# A text table may have one cell per byte, and this many more. Any others would be padding.
_MAX_PADDING_CELLS = 2_000_000
# A sheet with more cells than this must not be almost empty.
_MAX_SPARSE_SHEET_CELLS = 1_000_000
_MAX_CELLS_PER_VALUE = 30

_CHUNK_BYTES = 1 << 20
_MAX_TAG_BYTES = 1000
_MAX_REFERENCE_BYTES = 12
_XLSX_REFERENCE_PATTERN = re.compile(rb""" r=["']([A-Z]*\d+)""")
_XLSX_FILLED_CELL_PATTERN = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Z]+\d+)[^<>]*(?<!/)>(?!\s*</)"""
)
_ODS_TAG_PATTERN = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_ODS_REPEAT_PATTERN = re.compile(rb"number-(?:rows|columns)-repeated=.(\d+)")
_ODS_MAX_VALUES_PER_TAG = 100
_XLSB_DIMENSIONS_RECORD = b"\x94\x01\x10"
_XLSB_BYTES_PER_CELL = 14


def check_file_size(byte_count: int) -> None:
    """Raise an error if a file, or the part that has been unpacked, is too large to read."""
    if byte_count > MAX_FILE_BYTES:
        raise CapmError(
            f"the file has at least {byte_count:,} bytes of data, and the limit is 1 GiB.",
            "Load it with pandas instead.",
        )


def check_unpacked_size(byte_count: int) -> None:
    """Raise an error if the contents of a zipped workbook are too large to read."""
    if byte_count > MAX_UNPACKED_BYTES:
        raise CapmError(
            f"the workbook unpacks to {byte_count:,} bytes, and the limit is 512 MiB.",
            "Save the table as .csv.",
        )


def check_text_table_size(line_count: int, column_count: int, byte_count: int) -> None:
    """Raise an error if a text table has too many cells, or consists mostly of padding."""
    max_cells = min(MAX_TABLE_CELLS, byte_count + _MAX_PADDING_CELLS)
    if line_count * column_count > max_cells:
        raise CapmError(
            f"the table's {line_count:,} lines and {column_count:,} columns span more than "
            f"{max_cells:,} cells.",
            "Remove stray values, or use a smaller table.",
        )


def check_formula_cell_count(cell_count: int, formula_count: int) -> None:
    """Raise an error if uncalculated array formulas span too many cells to list."""
    if cell_count > formula_count + _MAX_PADDING_CELLS:
        raise CapmError(
            f"array formulas that were saved with no values span {cell_count:,} cells.",
            "Open the file in Excel and save it.",
        )


class SheetExtent(NamedTuple):
    """The size of the grid that a sheet needs, and the approximate number of values in it."""

    row_count: int = 0
    column_count: int = 0
    value_count: int = 0

    @property
    def is_within_limits(self) -> bool:
        """Whether the grid is small enough, both absolutely and relative to its values."""
        relative_limit = max(_MAX_SPARSE_SHEET_CELLS, _MAX_CELLS_PER_VALUE * self.value_count)
        return self.row_count * self.column_count <= min(MAX_SHEET_CELLS, relative_limit)


def check_sheet_extent(extent: SheetExtent, sheet_name: str | None = None) -> None:
    """Raise an error if a sheet's grid is too large to allocate."""
    if extent.is_within_limits:
        return
    sheet = "a sheet" if sheet_name is None else f"sheet {sheet_name!r}"
    used_range = CellRange(1, 0, extent.row_count, extent.column_count - 1)
    raise CapmError(
        f"the values on {sheet} span {used_range}, which is too large "
        f"({extent.row_count * extent.column_count:,} cells).",
        "Clear any stray value far from the table, or save the table as .csv.",
    )


def measure_xlsx_extent(sheet_xml: IO[bytes]) -> SheetExtent:
    """Measure an .xlsx sheet from its cell references.

    Cells that have only a format need no memory. Excluding them is slow, so it is done only if
    the sheet is too large with them.
    """
    extent = _measure_references(sheet_xml, _XLSX_REFERENCE_PATTERN)
    if extent.is_within_limits:
        return extent
    return _measure_references(sheet_xml, _XLSX_FILLED_CELL_PATTERN)


def measure_xlsb_extent(sheet_records: IO[bytes], byte_count: int) -> SheetExtent:
    """Read the extent that an .xlsb sheet declares, which includes formatted empty cells."""
    _, record_header, record = sheet_records.read(4096).partition(_XLSB_DIMENSIONS_RECORD)
    last_row = last_column = 0
    if record_header:
        _, last_row, _, last_column = struct.unpack_from("<4I", record)
    return SheetExtent(last_row + 1, last_column + 1, byte_count // _XLSB_BYTES_PER_CELL)


def measure_ods_extents(content_xml: IO[bytes]) -> Iterator[SheetExtent]:
    """Measure each sheet of an .ods file, in which one tag can stand for many rows or cells."""
    extent = SheetExtent()
    row_count = row_repeats = column_count = 0
    for chunk in _iterate_xml_chunks(content_xml):
        for tag, attributes in _ODS_TAG_PATTERN.findall(chunk):
            repeat_match = _ODS_REPEAT_PATTERN.search(attributes)
            repeats = int(repeat_match[1][:_MAX_REFERENCE_BYTES]) if repeat_match else 1
            if tag == b"table":
                yield extent
                extent = SheetExtent()
                row_count = 0
            elif tag == b"table-row":
                row_count += repeats
                row_repeats = repeats
                column_count = 0
            else:
                column_count += repeats
                if b"value-type" in attributes:
                    extent = SheetExtent(
                        row_count,
                        max(column_count, extent.column_count),
                        extent.value_count + min(row_repeats * repeats, _ODS_MAX_VALUES_PER_TAG),
                    )
    yield extent


def _measure_references(sheet_xml: IO[bytes], pattern: re.Pattern[bytes]) -> SheetExtent:
    extent = SheetExtent()
    sheet_xml.seek(0)
    for chunk in _iterate_xml_chunks(sheet_xml):
        row_numbers, column_numbers = _parse_references(pattern.findall(chunk))
        extent = SheetExtent(
            int(row_numbers.max(initial=extent.row_count)),
            int(column_numbers.max(initial=extent.column_count)),
            extent.value_count + len(row_numbers),
        )
    return extent


def _parse_references(references: list[bytes]) -> tuple[IntArray, IntArray]:
    """Convert references such as b"AB12" to one-based row and column numbers, all at once."""
    padded = np.array(references, f"S{_MAX_REFERENCE_BYTES}")
    characters = padded.view(np.uint8).reshape(-1, _MAX_REFERENCE_BYTES)
    max_length = np.count_nonzero(characters.any(axis=0))
    rows, columns = np.zeros((2, len(references)), np.int64)
    for codes in characters.T[:max_length].astype(np.int64):
        is_digit = (codes >= ord("0")) & (codes <= ord("9"))
        columns = np.where(codes >= ord("A"), 26 * columns + codes - ord("A") + 1, columns)
        rows = np.where(is_digit, 10 * rows + codes - ord("0"), rows)
    return rows, columns


def _iterate_xml_chunks(xml: IO[bytes]) -> Iterator[bytes]:
    """Yield the XML in chunks that each end just before a tag."""
    remainder = b""
    while data := xml.read(_CHUNK_BYTES):
        chunk, bracket, last_tag = (remainder + data).rpartition(b"<")
        remainder = (bracket + last_tag)[:_MAX_TAG_BYTES]
        yield chunk
    yield remainder
