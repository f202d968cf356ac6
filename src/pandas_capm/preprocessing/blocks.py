"""Convert a Series, a DataFrame or an array to a `SeriesBlock`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.series_block import ASSETS, SeriesBlock, SeriesNames
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.copying import take_columns
from pandas_capm.kernels.panel_sort import gather_segments
from pandas_capm.numeric import convert_array, convert_frame, convert_series
from pandas_capm.preprocessing.frames import is_pandas
from pandas_capm.timeseries.extra_rows import remove_extra_rows
from pandas_capm.timeseries.time_index import (
    UNBOUNDED,
    DateRange,
    TimeIndex,
    build_quote_index,
    build_time_index,
    build_undated_index,
)


def build_block(data: Any, role: str, date_range: DateRange) -> SeriesBlock:
    """Return the data on their own labels, oldest first and limited to `date_range`."""
    if not is_pandas(data) or data.empty:
        values, names = extract_values(data, role)
        dates = build_undated_index(values.shape[1], role, date_range)
        return SeriesBlock.from_values(values, names, WideLayout(dates), role)

    if role == "rf_annual":
        dates = build_quote_index(data.index, role, date_range)
    else:
        # Extra rows are valid only for prices, which `resolve_inputs` checks once it has the units.
        dates = build_price_index(data, role, date_range)
        # A period that is dated at its start may be incomplete at `as_of`. A rate quote never is.
        complete_count = date_range.count_complete_rows(dates, role)
        if complete_count < len(dates):
            dates = dates.select_source_rows(slice(complete_count))
    values, names = extract_values(data, role, dates.source_rows)
    return SeriesBlock.from_values(values, names, WideLayout(dates), role)


def build_price_index(data: Any, data_name: str, date_range: DateRange = UNBOUNDED) -> TimeIndex:
    """Build the index of a Series or a DataFrame, keeping one row of a period that has two."""
    dates = build_time_index(data.index, data_name, date_range, allow_duplicates=True)
    if dates.has_unique_periods:
        return dates
    values, _ = extract_values(data, data_name, dates.source_rows)
    return remove_extra_rows(dates, values, data_name)


def extract_values(
    data: Any,
    role: str,
    rows: IntArray | slice | None = None,
    segment_offsets: IntArray | None = None,
) -> tuple[FloatArray, SeriesNames]:
    """Return an array of shape (series_count, row_count), and the series' names.

    Only `rows` are returned, and values on other rows need not be numbers. For a long table,
    `segment_offsets` gives the start of each asset within `rows`, which speeds up the copy.
    """
    try:
        values, names = _convert_to_floats(data, role)
    except CapmError:
        if rows is None or not is_pandas(data):
            raise
        return extract_values(data.iloc[rows], role)
    if values.size == 0:
        missing_axis = "rows" if len(values) else "columns"
        raise CapmError(f"there are no {missing_axis} in {role}.", "Pass data that are not empty.")

    if rows is None:
        return values, names
    if isinstance(rows, slice):
        return values[:, rows], names
    if segment_offsets is not None and len(values) == 1:
        column = np.ascontiguousarray(values[0])
        sorted_column = gather_segments(column, rows.astype(np.int32, copy=False), segment_offsets)
        return sorted_column[None], names
    return take_columns(values, rows), names


def _convert_to_floats(data: Any, role: str) -> tuple[FloatArray, SeriesNames]:
    if isinstance(data, pd.Series):
        name = data.name
        if name is not None:
            return convert_series(data)[None], [name]
        return convert_series(data, "the asset" if role == ASSETS else role)[None], [None]
    if isinstance(data, pd.DataFrame):
        return convert_frame(data), data.columns
    values = convert_array(data, role)
    return values, [None] if len(values) == 1 else range(len(values))


def check_row_count(data: Any, expected_count: int, role: str) -> None:
    """Raise CapmError unless data that are paired by position have `expected_count` rows."""
    if hasattr(data, "__len__") and len(data) != expected_count:
        raise CapmError(
            f"the returns have {expected_count} rows but {role} has {len(data)}.",
            "Give them equal lengths, or label both with dates.",
        )


def check_single_column(column_count: int, role: str) -> None:
    """Raise CapmError unless the data for `role` have exactly one column."""
    if column_count != 1:
        raise CapmError(f"{role} has {column_count} columns.", "Pass exactly one column.")
