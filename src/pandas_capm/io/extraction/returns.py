"""Extract returns from classified tables, with a column per asset."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import missing_codes, vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.detection.table import Column
from pandas_capm.io.extraction.duplicates import reconcile_tables
from pandas_capm.io.extraction.frames import TableFrame, build_frame
from pandas_capm.io.extraction.missing_values import read_decimal_returns, read_values
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.series import select_series
from pandas_capm.io.selection import TableSelection
from pandas_capm.kernels.arrays import FloatArray


def extract_returns(
    selection: TableSelection, units: str | None = None
) -> Extraction[list[pd.DataFrame]]:
    """Extract a frame of decimal returns from each table, since each has its own dates."""
    columns_by_table, skipped_items = select_series(selection, ColumnKind.RETURNS)
    table_frames = []
    for columns in columns_by_table.values():
        are_closes = all(info.field and info.kind is ColumnKind.PRICES for info in columns)
        if are_closes and selection.requested is None:
            raise CapmError(
                f"column {columns[0].column.label!r} contains prices.", "Read it as prices."
            )
        table_frames.append(_extract_table_returns(columns, units))
    return reconcile_tables(table_frames, skipped_items)


def _extract_table_returns(columns: Sequence[ColumnInfo], units: str | None) -> TableFrame:
    values, notes = read_decimal_returns(columns, units)
    if columns[0].table.id_column is not None:
        values[0], delisting_notes = compound_delisting_returns(columns[0], values[0], units)
        notes += delisting_notes
    return build_frame(columns, values, notes, ColumnKind.RETURNS)


def find_delisting_column(info: ColumnInfo) -> Column | None:
    """Return CRSP's DLRET column if `info` is its RET column, which excludes it."""
    if info.field != "ret":
        return None
    for column in info.table.columns:
        if vendor_aliases.normalize_heading(column.label) == vendor_aliases.DELISTING_RETURN:
            return column
    return None


def compound_delisting_returns(
    info: ColumnInfo, returns: FloatArray, units: str | None
) -> tuple[FloatArray, list[str]]:
    """Return the decimal `returns` of `info` including any delisting returns, and a note on it."""
    column = find_delisting_column(info)
    if column is None:
        return returns, []
    (values,) = read_values(info.table, [column], vendor_aliases.CRSP_MISSING_LETTERS)
    delisting_returns = missing_codes.mask_missing_codes(
        values, missing_codes.NINES_CODES + missing_codes.CRSP_MISSING_CODES
    )
    if units == "percent":
        delisting_returns = delisting_returns / 100
    compounded = (1 + np.nan_to_num(returns)) * (1 + delisting_returns) - 1
    note = f"{column.label} compounded into {info.column.label}"
    return np.where(np.isnan(delisting_returns), returns, compounded), [note]
