"""Find the column that identifies the asset of each row."""

from __future__ import annotations

import itertools

import numpy as np
import pandas as pd

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.table import Column, DetectedTable

_MAX_DUPLICATE_FRACTION = 0.02


def find_id_column(table: DetectedTable) -> Column | None:
    """Return the id column, preferring one whose heading is in `vendor_aliases.IDS`."""
    # Reversed, so that the leftmost of several columns with the same heading is kept.
    columns_by_name = {
        vendor_aliases.normalize_heading(column.heading.text): column
        for column in reversed(table.columns)
        if not column.skip_reason and not column.cells.is_empty
    }
    headed_columns = [
        columns_by_name[name]
        for name in vendor_aliases.IDS
        if name in columns_by_name
        and (
            name in vendor_aliases.NUMERIC_IDS
            or not columns_by_name[name].cells.is_numeric
            or table.is_long
        )
    ]
    if not table.is_long:
        for column in headed_columns:
            # A ticker that is written only in the first row does not identify the other rows.
            if (column.cells.factorized.codes >= 0).mean() > 0.5 or not table.dates.is_unique:
                return column
        return None

    other_columns = (
        column for name, column in reversed(columns_by_name.items()) if _may_be_ids(name, column)
    )
    for column in itertools.chain(headed_columns, other_columns):
        if compute_duplicate_fraction(table, column) < _MAX_DUPLICATE_FRACTION:
            return column
    return headed_columns[0] if headed_columns else None


def compute_duplicate_fraction(table: DetectedTable, id_column: Column) -> float:
    """Return the fraction of rows that repeat the id and the date of an earlier row."""
    date_codes, unique_dates = table.factorized_dates
    keys = id_column.cells.asset_ids.codes * len(unique_dates) + date_codes
    return 1 - len(pd.unique(keys)) / len(keys)


def _may_be_ids(name: str, column: Column) -> bool:
    """Return whether the column consists of a few repeated words or integers."""
    if column.heading.field or vendor_aliases.is_date_heading(name):
        return False
    if column.cells.is_numeric and (np.floor(column.values) < column.values).any():
        return False
    return 1 < len(column.cells.factorized.uniques) <= len(column.cells.array) / 2
