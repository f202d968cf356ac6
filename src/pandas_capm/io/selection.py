"""The classified tables of a file, and the columns among them that the user requested."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ClassifiedTable, ColumnInfo, apply_updates
from pandas_capm.io.classification.columns import classify_tables
from pandas_capm.io.detection.headings import is_ticker_like
from pandas_capm.io.detection.table import DetectedTable
from pandas_capm.io.detection.table_builder import select_table_rows
from pandas_capm.io.provenance import parse_provenance
from pandas_capm.io.skipped_items import SkippedItem

# The ways to compare a requested name, from the strictest to the most tolerant.
_NAME_NORMALIZERS = (str.casefold, vendor_aliases.normalize_text, vendor_aliases.normalize_heading)


@dataclass(frozen=True, eq=False)
class TableSelection:
    """The input of every function in `extraction`."""

    tables: tuple[ClassifiedTable, ...]
    default_name: str  # the asset name that the file's name implies
    requested: tuple[ColumnInfo, ...] | None = None  # None if the user did not name any columns
    skipped_items: tuple[SkippedItem, ...] = ()

    @cached_property
    def columns(self) -> tuple[ColumnInfo, ...]:
        """The columns of all the tables."""
        return tuple(info for classified in self.tables for info in classified.columns)

    @cached_property
    def series(self) -> tuple[ColumnInfo, ...]:
        """The columns that are not skipped."""
        return tuple(info for info in self.columns if not info.is_skipped)

    @property
    def sheet_names(self) -> list[str]:
        """The unique names of the tables' sheets. A text file has one sheet with an empty name."""
        return list(dict.fromkeys(classified.table.sheet.name for classified in self.tables))

    @property
    def is_french_library(self) -> bool:
        """Whether the file is from Ken French's data library."""
        return self.tables[0].table.is_french_library

    @property
    def retrieval_note(self) -> str:
        """The source and the time of a download, or "" for any other file."""
        return parse_provenance(self.tables[0].table.preamble).retrieval_note

    def get_table_columns(self, table: DetectedTable) -> tuple[ColumnInfo, ...]:
        """Return the columns of one of the tables."""
        return next(classified.columns for classified in self.tables if classified.table is table)

    def request(self, columns: Iterable[ColumnInfo]) -> TableSelection:
        """Return a selection in which exactly `columns` are requested."""
        return replace(self, requested=tuple(dict.fromkeys(columns)))

    def update_columns(self, updates: Sequence[ColumnInfo]) -> TableSelection:
        """Return a selection in which each of `updates` replaces the info of its column."""
        tables = tuple(classified.update_columns(updates) for classified in self.tables)
        requested = None if self.requested is None else apply_updates(self.requested, updates)
        return replace(self, tables=tables, requested=requested)

    def list_names(self) -> list[str]:
        """List the names that select a column, or an asset of a long table."""
        id_columns = (classified.table.id_column for classified in self.tables)
        names = [
            str(asset_id)
            for id_column in filter(None, id_columns)
            for asset_id in id_column.cells.asset_ids.uniques
        ]
        for info in self.columns:
            has_own_name = not info.is_skipped and info.table.id_column is None
            names.append(info.name if has_own_name else info.column.label)
        return names

    def find_columns(self, name: str) -> list[ColumnInfo]:
        """Return the series with this name, or else the columns with this heading or field."""
        for normalize in _NAME_NORMALIZERS:
            key = normalize(name.strip())
            matches = (
                [info for info in self.series if normalize(info.name) == key]
                or [info for info in self.columns if normalize(info.column.label) == key]
                or [info for info in self.columns if info.field == key]
                or [
                    info
                    for info in self.series
                    if info.has_generic_heading and normalize(info.table.title) == key
                ]
            )
            if key and matches:
                return matches
        # "SPY" matches Bloomberg's "SPY US Equity", unless several listings start with it.
        matches = [
            info
            for info in self.series
            if is_ticker_like(info.name) and info.name.startswith(f"{name} ")
        ]
        return matches if len({info.name for info in matches}) == 1 else []


def request_columns(selection: TableSelection, names: Sequence[str]) -> TableSelection:
    """Restrict `selection` to the named columns, or to the named assets of its long tables.

    Each name may also be a comma-separated list.
    """
    if not any(map(selection.find_columns, names)):
        asset_selection = _select_long_table_assets(selection, names)
        if asset_selection is not None:
            return asset_selection
    return selection.request(info for name in names for info in _resolve_name(selection, name))


def _resolve_name(selection: TableSelection, name: str) -> list[ColumnInfo]:
    if matches := selection.find_columns(name):
        return matches
    matches_per_item = [selection.find_columns(item) for item in name.split(",")]
    if all(matches_per_item):
        return [info for item_matches in matches_per_item for info in item_matches]
    raise CapmError(f"there is no column {name!r}.", suggest_names(name, selection.list_names()))


def _select_long_table_assets(
    selection: TableSelection, names: Sequence[str]
) -> TableSelection | None:
    """Keep only the rows of the named assets. Return None unless every asset is present."""
    requested_ids = {item.strip().casefold() for name in names for item in name.split(",")}
    matched_ids: set[str] = set()
    tables = []
    for classified in selection.tables:
        id_column = classified.table.id_column
        if id_column is None:
            continue
        codes, asset_ids = id_column.cells.asset_ids
        id_texts = [str(asset_id).casefold() for asset_id in asset_ids]
        matched_codes = [code for code, text in enumerate(id_texts) if text in requested_ids]
        if matched_codes:
            tables.append(select_table_rows(classified.table, np.isin(codes, matched_codes)))
            matched_ids.update(id_texts[code] for code in matched_codes)
    if matched_ids != requested_ids:
        return None
    return replace(
        selection, tables=classify_tables(tables, selection.default_name, has_multiple_sheets=False)
    )
