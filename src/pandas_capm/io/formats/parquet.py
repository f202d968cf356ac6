"""Read a Parquet file as the `Sheet` that the same table would give as a CSV file."""

from __future__ import annotations

import csv
import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.formats import size_limits
from pandas_capm.io.formats.file_content import convert_parser_errors
from pandas_capm.io.formats.sheet import CellArray, Sheet
from pandas_capm.io.formats.text_parser import build_text_sheet

_BYTES_PER_CELL = 8


def is_parquet(data: bytes) -> bool:
    """Return whether `data` starts with Parquet's signature, and is not text that does so."""
    return data.startswith(b"PAR1") and 0 in data


def read_parquet_sheet(data: bytes) -> Sheet:
    """Read the table with its column labels as header rows, and its index as the first columns."""
    with convert_parser_errors("Parquet file", "Write it again, or save it as .csv."):
        frame = _read_frame(data)
        has_index = any(frame.index.names) or frame.index.dtype.kind not in "iu"
        header_text = frame.head(0).to_csv(index=has_index)
        header_rows = list(csv.reader(io.StringIO(header_text, newline="")))
        parts = [frame.index.to_frame(), frame] if has_index else [frame]
        columns = [_convert_column(column) for part in parts for _, column in part.items()]
    sheet = build_text_sheet(np.arange(len(frame)) + len(header_rows) + 1, columns)
    return replace(sheet, leading_rows=dict(enumerate(header_rows, 1)), decimal=".")


def _read_frame(data: bytes) -> pd.DataFrame:
    """Check the unpacked size that the file declares, and then read it."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise CapmError(
            f"reading a Parquet file requires pyarrow ({error}).",
            'Install it with pip install "pandas-capm[parquet]", or save the table as .csv.',
        ) from None

    metadata = pyarrow.parquet.read_metadata(pyarrow.BufferReader(data))
    row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    cell_count = metadata.num_columns * sum(group.num_rows for group in row_groups)
    size_limits.check_file_size(_BYTES_PER_CELL * cell_count)
    size_limits.check_file_size(sum(group.total_byte_size for group in row_groups))
    # As a dictionary, a text that is repeated in every row is stored once.
    file = pyarrow.parquet.ParquetFile(
        pyarrow.BufferReader(data),
        metadata=metadata,
        read_dictionary=metadata.schema.names,
        page_checksum_verification=True,
    )
    frame: pd.DataFrame = file.read(use_threads=False).to_pandas(use_threads=False)
    return frame


def _convert_column(column: pd.Series[Any]) -> CellArray:
    """Convert numbers to floats, and any other values to text with NaN for an empty cell."""
    if column.dtype.kind in "fiu":
        return column.to_numpy(np.float64, na_value=np.nan)
    codes, unique_values = pd.factorize(column)
    texts = [text or np.nan for text in unique_values.astype(str)]
    return np.array([*texts, np.nan], object)[codes]  # The code of a missing value is -1.
