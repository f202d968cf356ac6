"""Extract a long table of returns, which has a row per asset and date, without pivoting it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ClassifiedTable, ColumnInfo, ColumnKind
from pandas_capm.io.detection.asset_ids import compute_duplicate_fraction
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.io.extraction.frames import describe_duplicate_rows, read_asset_ids
from pandas_capm.io.extraction.missing_values import read_decimal_returns
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.returns import compound_delisting_returns, find_delisting_column
from pandas_capm.io.formats.sheet import cell_to_text
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import SkippedItem

# The columns that are converted to decimals together with the assets' returns.
_RETURN_HEADINGS = frozenset(vendor_aliases.RETURNS + vendor_aliases.LONG_TABLE_RETURNS) - {
    vendor_aliases.DELISTING_RETURN
}
_MAX_EXACT_INTEGER = 2**53


class PanelColumns(NamedTuple):
    """The names of the main columns of a long table."""

    asset: str
    date: str
    returns: str


@dataclass(frozen=True)
class LongTable:
    """A frame with a row per asset and date."""

    frame: pd.DataFrame
    panel_columns: PanelColumns


def has_long_returns(selection: TableSelection) -> bool:
    """Return whether any table has an id column and the assets' returns."""
    return any(map(_find_asset_returns, selection.tables))


def extract_long_returns(
    selection: TableSelection, units: str | None = None
) -> Extraction[LongTable]:
    """Concatenate the long tables. Every column is kept, as any may be a factor or a weight."""
    long_tables: dict[DetectedTable, LongTable] = {}
    notes: list[str] = []
    skipped_items = list(selection.skipped_items)
    for classified in selection.tables:
        table = classified.table
        if default_returns := _find_asset_returns(classified):
            requested = (info for info in selection.requested or () if info.table is table)
            returns = next(requested, default_returns)
            long_tables[table], table_notes = _build_long_table(classified, returns, units)
            notes += table_notes
        else:
            reason = "it is not part of the long table"
            skipped_items.append(SkippedItem(table.address, reason, needs_warning=True))

    frame, panel_columns = _concatenate_tables(long_tables)
    if _may_have_duplicates(list(long_tables)):
        row_count = len(frame)
        frame = frame.drop_duplicates(list(panel_columns), ignore_index=True)
        notes += describe_duplicate_rows(row_count - len(frame))
    return Extraction(LongTable(frame, panel_columns), tuple(notes), tuple(skipped_items))


def _find_asset_returns(classified: ClassifiedTable) -> ColumnInfo | None:
    """Return a long table's column of asset returns, as opposed to market or factor returns."""
    if classified.table.id_column is None:
        return None
    candidates = [
        info
        for info in classified.columns
        if info.kind is ColumnKind.RETURNS
        and vendor_aliases.normalize_heading(info.column.label)
        not in vendor_aliases.LONG_TABLE_RETURNS
    ]
    preferred = (
        [info for info in candidates if info.field]
        or [info for info in candidates if "ret" in info.column.label.lower()]
        or candidates
    )
    return preferred[0] if preferred else None


def _concatenate_tables(
    long_tables: dict[DetectedTable, LongTable],
) -> tuple[pd.DataFrame, PanelColumns]:
    first_table, first = next(iter(long_tables.items()))
    for table, long_table in long_tables.items():
        if long_table.panel_columns != first.panel_columns:
            raise CapmError(
                f"the long tables in {first_table.address} and {table.address} have different "
                "columns.",
                "",
                Fix("cells", first_table.address),
                Fix("cells", table.address),
            )
    frames = [long_table.frame for long_table in long_tables.values()]
    frame = pd.concat(frames, ignore_index=True) if len(frames) > 1 else first.frame
    return frame, first.panel_columns


def _may_have_duplicates(tables: Sequence[DetectedTable]) -> bool:
    """Return False if it is cheap to show that no asset has two rows for one date."""
    table = tables[0]
    assert table.id_column is not None
    return len(tables) > 1 or compute_duplicate_fraction(table, table.id_column) > 0


def _build_long_table(
    classified: ClassifiedTable, returns: ColumnInfo, units: str | None
) -> tuple[LongTable, list[str]]:
    """Return one table as a frame whose columns are in the file's order, and the notes on it."""
    table = classified.table
    assert table.id_column is not None
    infos = [info for info in classified.columns if not info.column.skip_reason]
    arrays, notes = _read_return_columns(infos, returns, units)
    asset_codes, asset_ids = read_asset_ids(table, table.id_column)
    arrays[table.id_column.index] = asset_ids[asset_codes]
    arrays[table.date_column_index] = table.dates
    # The delisting return is already compounded, and using it again would count it twice.
    delisting_column = find_delisting_column(returns)
    for info in infos:
        if info.column.index not in arrays and info.column is not delisting_column:
            arrays[info.column.index] = _read_other_column(table, info.column)

    date_label = table.date_heading or "date"
    labels = {column.index: column.label for column in table.columns}
    labels[table.date_column_index] = date_label
    frame = pd.DataFrame({labels[index]: arrays[index] for index in sorted(arrays)})
    panel_columns = PanelColumns(table.id_column.label, date_label, returns.column.label)
    return LongTable(frame, panel_columns), [*table.notes, *notes]


def _read_return_columns(
    infos: Sequence[ColumnInfo], returns: ColumnInfo, units: str | None
) -> tuple[dict[int, Any], list[str]]:
    """Return all columns of returns as decimals, by column index, and the notes on them."""
    table = returns.table
    return_infos = [
        info
        for info in infos
        if info is returns
        or vendor_aliases.normalize_heading(info.column.label) in _RETURN_HEADINGS
    ]
    if table.error:
        raise table.error
    values, unit_notes = read_decimal_returns(return_infos, units)
    arrays = {info.column.index: row for info, row in zip(return_infos, values, strict=True)}
    index = returns.column.index
    arrays[index], delisting_notes = compound_delisting_returns(returns, arrays[index], units)
    return arrays, unit_notes + delisting_notes


def _read_other_column(table: DetectedTable, column: Column) -> Any:
    """Read a column as integers, floats or text, without converting its units."""
    cells = column.cells
    if cells.is_numeric and not vendor_aliases.is_id_heading(column.label):
        try:
            numbers = table.read_numbers(column, vendor_aliases.CRSP_MISSING_LETTERS)
        except CapmError:  # Some codes mix digits and letters.
            return cells.array
        are_integers = (np.abs(numbers) < _MAX_EXACT_INTEGER).all() and not (numbers % 1).any()
        return numbers.astype(np.int64) if are_integers else numbers
    if cells.is_float:
        return cells.array
    codes, unique_cells = cells.factorized
    # The appended None is for the code -1 of an empty cell.
    return np.array([*map(cell_to_text, unique_cells), None], object)[codes]
