"""Parse the data rows of a UTF-8 text file with pandas."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.formats import size_limits
from pandas_capm.io.formats.sheet import CellArray, Sheet, compute_filled_mask
from pandas_capm.io.formats.text_lines import split_line
from pandas_capm.kernels.arrays import IntArray

# Other markers are interpreted later, by column, because NA is also a ticker.
MISSING_MARKERS = ["", "null", "."]
_MIN_TALL_ASPECT_RATIO = 1000
# The stride is prime, so that it is unlikely to be a multiple of a cell's length.
_PADDING_SAMPLE_STRIDE = 17


def parse_delimited_text(
    data: bytes,
    separator: str,
    *,
    min_width: int,
    parse_numbers: bool,
    text_columns: Sequence[int] = (),
) -> Sheet:
    """Parse lines of cells into a sheet whose line numbers start at 1.

    If `parse_numbers` is true, each column of numbers other than `text_columns` becomes a float
    array. All other columns contain strings.
    """
    data = _remove_padding(_normalize_line_endings(data), separator)
    first_row = split_line(data[: data.find(b"\n")], separator)
    width = max(min_width, len(first_row))
    line_numbers = _find_nonempty_lines(data)
    dtype = _choose_dtypes(first_row, len(line_numbers), text_columns) if parse_numbers else object
    frame = _parse_ragged_lines(data, separator, len(line_numbers), width, dtype)
    if len(line_numbers) > len(frame):  # pandas also skips lines of spaces.
        line_numbers = np.flatnonzero([bool(line.strip(b" \n")) for line in io.BytesIO(data)]) + 1
    columns = [
        np.asarray(column, np.float64 if column.dtype.kind in "fiu" else object)
        for _, column in frame.items()
    ]
    return build_text_sheet(line_numbers[: len(frame)], columns)


def _choose_dtypes(
    first_row: list[str], line_count: int, text_columns: Sequence[int]
) -> dict[int, type] | None:
    """Return the dtypes of the columns that pandas must not infer, or None for no columns.

    pandas 3 infers Arrow strings, which are slow to convert to objects. Any explicit dtype has a
    cost for every column, however, so other text columns are named only in a tall table.
    """
    indices = list(text_columns)
    if line_count >= _MIN_TALL_ASPECT_RATIO * len(first_row):
        indices += [index for index, cell in enumerate(first_row) if _is_inferred_as_text(cell)]
    return dict.fromkeys(indices, object) or None


def _is_inferred_as_text(cell: str) -> bool:
    """Return whether this cell prevents pandas from inferring numbers or booleans."""
    try:
        float(cell)
    except ValueError:
        return cell not in MISSING_MARKERS and cell.lower() not in ("true", "false")
    return False


def build_text_sheet(line_numbers: IntArray, columns: list[CellArray]) -> Sheet:
    """Build the sheet of a text file from its columns, without the empty ones."""
    filled_columns = {index: cells for index, cells in enumerate(columns) if _has_value(cells)}
    return Sheet(line_numbers, filled_columns, is_text=True)


def _has_value(cells: CellArray) -> bool:
    """Return whether any cell is filled. The last cell usually decides it."""
    return len(cells) > 0 and bool(cells[-1] == cells[-1] or compute_filled_mask(cells).any())


def _normalize_line_endings(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _remove_padding(data: bytes, separator: str) -> bytes:
    """If the text consists mostly of separators, remove the trailing ones to save memory."""
    sample = np.frombuffer(data, np.uint8)[::_PADDING_SAMPLE_STRIDE]
    if 2 * np.count_nonzero(sample == ord(separator)) <= len(sample):
        return data
    padding = f"{separator} \n".encode()
    return b"\n".join(line.rstrip(padding) for line in io.BytesIO(data))


def _find_nonempty_lines(data: bytes) -> IntArray:
    """Return the one-based numbers of the lines that pandas does not skip as empty."""
    line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return np.flatnonzero(np.diff(line_ends, prepend=-1, append=len(data)) > 1) + 1


def _parse_ragged_lines(
    data: bytes, separator: str, line_count: int, width: int, dtype: Any
) -> pd.DataFrame:
    """Parse lines of `width` cells, or of more if necessary. `detection` reports extra cells."""
    frame = _parse_lines(data, separator, line_count, width, dtype)
    if frame is None:
        max_separators = max(line.count(separator.encode()) for line in io.BytesIO(data))
        frame = _parse_lines(data, separator, line_count, max(width, max_separators + 1), dtype)
    if frame is None:
        raise CapmError(
            "a quotation mark is opened and never closed.", "Close it, or remove it from its cell."
        )
    return frame


def _parse_lines(
    data: bytes, separator: str, line_count: int, width: int, dtype: Any
) -> pd.DataFrame | None:
    """Parse the lines, or return None if one has over `width` cells or an unclosed quote."""
    size_limits.check_text_table_size(line_count, width, len(data))
    try:
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            header=None,
            names=range(width),
            dtype=dtype,
            keep_default_na=False,
            na_values=MISSING_MARKERS,
            skipinitialspace=b" " in data,  # It makes the parser slower.
            # With chunks, a column can change type midway, and pandas 2 accepts too wide a row.
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from None
        return None
    # pandas makes an index of the extra cells if the first row is too wide.
    return frame if isinstance(frame.index, pd.RangeIndex) else None
