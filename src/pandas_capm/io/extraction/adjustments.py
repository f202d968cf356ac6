"""Adjust closes with the cumulative split and dividend factors of their own table."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.io.extraction.price_history import list_asset_rows
from pandas_capm.io.extraction.related_columns import RelatedColumns
from pandas_capm.kernels.arrays import FloatArray


class AdjustedCloses(NamedTuple):
    """The result of `apply_factors`."""

    values: FloatArray
    has_split_factors: bool  # if so, no split can remain in the values
    notes: list[str]


def apply_factors(
    info: ColumnInfo, closes: FloatArray, related: RelatedColumns, *, is_requested: bool
) -> AdjustedCloses:
    """Apply the factors among the `related` columns of the closes.

    A price that is known to be unadjusted, and that nothing adjusts, is an error unless the user
    requested that column.
    """
    table = info.table
    dividend_factors = related.find_column(vendor_aliases.DIVIDEND_FACTORS)
    split_factors = related.find_column(vendor_aliases.SPLIT_FACTORS)
    notes = []
    if dividend_factors:
        closes = closes * _read_factors(table, dividend_factors)
        notes.append(f"multiplied by {dividend_factors.label}")
    if split_factors:
        # CRSP's price is zero if it is missing, and negative if it is a bid-ask midpoint.
        closes = np.where(closes == 0, np.nan, np.abs(closes)) / _read_factors(table, split_factors)
        notes.append(f"divided by {split_factors.label}")
    elif info.field in vendor_aliases.UNADJUSTED_CLOSES and not (
        is_requested or related.find_column(vendor_aliases.SPLIT_RATIOS)
    ):
        raise CapmError(
            f"the column {info.column.label} is not adjusted for splits or dividends.",
            "Read the returns instead, or download the adjustment factor with it.",
            Fix("column", info.column.label),
        )
    return AdjustedCloses(closes, split_factors is not None, notes)


def _read_factors(table: DetectedTable, column: Column) -> FloatArray:
    """Read adjustment factors, and fill each missing one from the same asset's others.

    Compustat has no dividend factor for a stock without dividends, so the default is 1.
    """
    numbers = table.read_numbers(column)
    factors = np.where(numbers > 0, numbers, np.nan)
    if np.isnan(factors).any():
        asset_rows = list_asset_rows(table)
        rows = np.concatenate(asset_rows)
        asset_codes = np.repeat(np.arange(len(asset_rows)), list(map(len, asset_rows)))
        forward_filled = pd.Series(factors[rows]).groupby(asset_codes).ffill()
        factors[rows] = forward_filled.groupby(asset_codes).bfill().fillna(1)
    return factors
