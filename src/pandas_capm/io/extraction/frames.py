"""Convert the selected columns of one table to a DataFrame with a date index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.detection.table import Column, DetectedTable, Factorized
from pandas_capm.io.formats.size_limits import MAX_TABLE_CELLS
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.timeseries.extra_rows import describe_extra_rows, remove_extra_rows
from pandas_capm.timeseries.time_index import (
    TimeIndex,
    build_quote_index,
    build_time_index,
    check_unique_dates,
)


@dataclass(frozen=True, eq=False)
class TableFrame:
    """Series from one table."""

    frame: pd.DataFrame
    sources: tuple[ColumnInfo, ...]  # the table's column for each column of `frame`
    notes: tuple[str, ...]

    @property
    def table(self) -> DetectedTable:
        """The table that the series are from."""
        return self.sources[0].table


class _SeriesMatrix(NamedTuple):
    values: FloatArray  # of shape (series_count, date_count)
    dates: pd.DatetimeIndex
    names: list[Any]
    duplicate_count: int  # of the rows that were removed


def read_asset_ids(table: DetectedTable, id_column: Column) -> Factorized:
    """Return the asset of each row. Raise an error if a row has none."""
    asset_ids = id_column.cells.asset_ids
    is_missing = asset_ids.codes < 0
    if is_missing.any():
        location = table.format_cell_location(int(is_missing.argmax()), id_column.index)
        raise CapmError(f"{location} has no {id_column.label}.", "Fill it in, or remove that row.")
    return asset_ids


def describe_duplicate_rows(row_count: int) -> tuple[str, ...]:
    """Return the note on removed duplicate rows, if there are any."""
    return (f"duplicate rows removed: {row_count:,}",) if row_count > 0 else ()


def build_frame(
    columns: Sequence[ColumnInfo], values: FloatArray, notes: Sequence[str], kind: ColumnKind
) -> TableFrame:
    """Build a frame in order of date, without the dates on which no series has a value.

    `values` has a row for each of `columns`, and `notes` describe how it was computed. A long
    table is pivoted to a column per asset. `kind` decides whether a period may have two rows.
    """
    table = columns[0].table
    names = [info.name for info in columns]
    rows = np.flatnonzero(~np.isnan(values).all(axis=0))
    if len(rows) == 0:
        raise CapmError(f"column {names[0]!r} has no values.", "Choose another column or file.")
    if len(rows) < values.shape[1]:
        values = values[:, rows]

    id_column = table.id_column
    if id_column is None or (
        len(names) > 1 and not table.is_long and len(id_column.cells.asset_ids.uniques) == 1
    ):
        matrix = _index_by_date(table, values, rows, names)
    else:
        matrix = _pivot_long_table(table, id_column, values, rows, names)
    frame, sorting_notes = _sort_by_date(matrix, kind)
    asset_count = len(matrix.names) // len(columns)
    return TableFrame(
        frame,
        sources=tuple(info for info in columns for _ in range(asset_count)),
        notes=(
            *table.notes,
            *notes,
            *describe_duplicate_rows(matrix.duplicate_count),
            *sorting_notes,
        ),
    )


def _index_by_date(
    table: DetectedTable, values: FloatArray, rows: IntArray, names: list[Any]
) -> _SeriesMatrix:
    dates = table.dates[rows]
    if not dates.is_unique:
        values, positions = _merge_duplicate_rows(table, values, dates.asi8, rows)
        dates = dates[positions]
    return _SeriesMatrix(values, dates, names, len(rows) - len(dates))


def _pivot_long_table(
    table: DetectedTable, id_column: Column, values: FloatArray, rows: IntArray, names: list[Any]
) -> _SeriesMatrix:
    asset_codes, asset_ids = read_asset_ids(table, id_column)
    date_codes, dates = table.factorized_dates
    cell_count = len(names) * len(asset_ids) * len(dates)
    if cell_count > MAX_TABLE_CELLS:
        raise CapmError(
            f"the table's assets and dates span {cell_count:,} cells, and the limit is "
            f"{MAX_TABLE_CELLS:,}.",
            "Keep the table long, and use .capm.panel().",
        )
    keys = (asset_codes * len(dates) + date_codes)[rows]
    values, positions = _merge_duplicate_rows(table, values, keys, rows)
    wide_values = np.full((len(names), len(asset_ids) * len(dates)), np.nan)
    wide_values[:, keys[positions]] = values
    wide_values = wide_values.reshape(-1, len(dates))
    has_value = ~np.isnan(wide_values).all(axis=0)
    if len(names) == 1:
        labels = asset_ids.tolist()
    else:
        labels = [f"{asset_id} {name}" for name in names for asset_id in asset_ids]
    duplicate_count = len(rows) - len(positions)
    return _SeriesMatrix(wide_values[:, has_value], dates[has_value], labels, duplicate_count)


def _merge_duplicate_rows(
    table: DetectedTable, values: FloatArray, keys: IntArray, rows: IntArray
) -> tuple[FloatArray, IntArray]:
    """Merge the rows that have the same key, and raise an error if their values conflict.

    Return the merged values, and the position in `keys` of each unique key.
    """
    codes, unique_keys = pd.factorize(keys)
    if len(unique_keys) == len(keys):
        return values, np.arange(len(keys))
    _, first_positions = np.unique(codes, return_index=True)
    merged_values = np.full((len(values), len(unique_keys)), np.nan)
    for merged, series in zip(merged_values, values, strict=True):
        filled = np.flatnonzero(~np.isnan(series))
        # Assigning in reverse keeps the first value of each key.
        merged[codes[filled[::-1]]] = series[filled[::-1]]
        conflicts = filled[merged[codes[filled]] != series[filled]]
        if len(conflicts) > 0:
            first_position = filled[codes[filled] == codes[conflicts[0]]][0]
            raise _build_conflict_error(table, rows[first_position], rows[conflicts[0]])
    return merged_values, first_positions


def _build_conflict_error(table: DetectedTable, first_row: int, second_row: int) -> CapmError:
    first_location = table.format_cell_location(first_row, table.date_column_index)
    second_location = table.format_cell_location(second_row, table.date_column_index)
    id_fixes = [
        Fix("asset", column.label, "if that column identifies the assets")
        for column in table.columns
        if table.is_long and column is not table.id_column and not column.cells.is_numeric
    ]
    return CapmError(
        f"{table.dates[first_row]:%Y-%m-%d} appears more than once with different values, "
        f"at {first_location} and {second_location}.",
        "Keep one row for each asset and date.",
        *id_fixes[:1],
    )


def _sort_by_date(matrix: _SeriesMatrix, kind: ColumnKind) -> tuple[pd.DataFrame, list[str]]:
    """Return the frame in order of date, and notes on the rows that are removed."""
    values = matrix.values
    if kind is ColumnKind.RATES:
        time_index = build_quote_index(matrix.dates, "the table")
    else:
        time_index = build_time_index(matrix.dates, "the table", allow_duplicates=True)
    if time_index.source_rows is not None:
        values = values[:, time_index.source_rows]
    notes = []
    if _has_trailing_partial_bar(time_index):
        last_date = time_index.format_row(-1)
        notes.append(
            f"the last row, {last_date}, removed because it is in the previous row's period"
        )
        values = values[:, :-1]
        time_index = time_index.select_rows(slice(None, -1))
    if kind is ColumnKind.PRICES and not time_index.has_unique_periods:
        time_index = remove_extra_rows(replace(time_index, source_rows=None), values, "the table")
        values = values[:, time_index.source_rows]
        notes.append(describe_extra_rows(time_index))
    check_unique_dates(time_index, "the table")
    index = time_index.timestamps.rename("date")
    return pd.DataFrame(values.T, index, matrix.names, copy=False), notes


def _has_trailing_partial_bar(time_index: TimeIndex) -> bool:
    """Detect the row for the day of download that Yahoo appends to weekly and monthly bars."""
    periods = time_index.ordinals
    if len(periods) <= 3:
        return False
    return periods[-1] == periods[-2] != periods[-3] and time_index.is_start_dated
