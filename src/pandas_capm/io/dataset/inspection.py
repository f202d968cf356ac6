"""Describe the tables and columns of a file, with the selector that reads each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pandas_capm.argument_checks import join_truncated
from pandas_capm.errors import CapmError
from pandas_capm.io.address import format_column_letters
from pandas_capm.io.classification.column_info import ClassifiedTable, ColumnInfo
from pandas_capm.io.dataset.files import ASSETS, FileReader, StatusCallback
from pandas_capm.io.detection.table import OUTSIDE_TABLE, DetectedTable
from pandas_capm.io.options import ReadOptions
from pandas_capm.io.provenance import parse_provenance
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import SkippedItem, format_list

_MAX_LISTED_ERRORS = 3
_MAX_LISTED_ASSETS = 3


class ColumnSummary(NamedTuple):
    """One column of a table."""

    letter: str
    heading: str
    content: str  # its kind, or the reason that it is skipped
    asset: str
    value_count: int
    address: str  # the selector, which follows `::`


class TableSummary(NamedTuple):
    """One table of a file."""

    address: str  # the selector, which follows `::`
    dates: str
    columns: list[ColumnSummary]
    notes: list[str]


@dataclass(frozen=True)
class FileContents:
    """The tables of one file, and the items that are skipped by default."""

    tables: list[TableSummary]
    skipped_items: list[SkippedItem]


def inspect_file(
    address: str, *, read_options: ReadOptions, on_status: StatusCallback
) -> FileContents:
    """Describe every table and column of a file."""
    reader = FileReader(read_options | {"table": "all"}, on_status)
    with reader.open_tables(address, ASSETS) as selection:
        selectors = _choose_selectors(selection)
        tables = [_summarize_table(classified, selectors) for classified in selection.tables]
    return FileContents(tables, list(selection.skipped_items))


def _choose_selectors(selection: TableSelection) -> dict[ColumnInfo, str]:
    """Return the shortest selector for each column that matches only it and its copies."""
    names_and_kinds = {(info.name.casefold(), info.kind) for info in selection.series}
    kind_counts = Counter(name for name, _ in names_and_kinds)
    names_and_sheets = {(info.name, info.table.sheet.name) for info in selection.series}
    sheet_counts = Counter(name for name, _ in names_and_sheets)
    label_counts = Counter(info.column.label.casefold() for info in selection.columns)
    sheet_names = {name.casefold() for name in selection.sheet_names}

    def choose_selector(info: ColumnInfo) -> str:
        name = info.name.casefold()
        has_asset_name = not (info.is_skipped or info.has_fallback_name or info.table.id_column)
        if has_asset_name and kind_counts[name] == 1:
            needs_sheet = sheet_counts[info.name] > 1 or name in sheet_names
            return f"{info.table.sheet.name}!{info.name}" if needs_sheet else info.name
        label = info.column.label.casefold()
        is_unique = (
            label_counts[label] == 1 and label not in kind_counts and label not in sheet_names
        )
        return info.column.label if is_unique and info.column.heading.text else info.address

    return {info: choose_selector(info) for info in selection.columns}


def _summarize_table(classified: ClassifiedTable, selectors: dict[ColumnInfo, str]) -> TableSummary:
    columns = [
        _summarize_column(info, selectors[info])
        for info in classified.columns
        if not info.column.cells.is_empty and info.skip_reason != OUTSIDE_TABLE
    ]
    table = classified.table
    notes = _list_notes(classified)
    if retrieval_note := parse_provenance(table.preamble).retrieval_note:
        notes.append(f"The table was {retrieval_note}.")
    return TableSummary(table.address, _describe_dates(table), columns, notes)


def _summarize_column(info: ColumnInfo, selector: str) -> ColumnSummary:
    column, id_column = info.column, info.table.id_column
    value_count = int(np.count_nonzero(~np.isnan(column.values))) if column.cells.is_numeric else 0
    if info.is_skipped:
        content, asset = f"skipped: {info.skip_reason}", ""
    else:
        content = str(info.kind)
        asset = f"each {id_column.label}" if id_column else info.name
    return ColumnSummary(
        letter=format_column_letters(column.index),
        heading=column.heading.text,
        content=content,
        asset=asset,
        value_count=value_count,
        address=selector if value_count > 0 else "",
    )


def _describe_dates(table: DetectedTable) -> str:
    """Describe the rows' frequency and range, and the assets of a long table."""
    time_index = table.build_time_index()
    frequency = time_index.frequency.description
    text = f"{len(table.dates):,} {frequency} rows, {time_index.format_range()}"
    if table.id_column is None:
        return text
    asset_ids = table.id_column.cells.asset_ids.uniques
    examples = join_truncated(map(str, asset_ids), _MAX_LISTED_ASSETS)
    return f"{text}; {len(asset_ids):,} assets in {table.id_column.label!r}: {examples}"


def _list_errors(classified: ClassifiedTable) -> list[CapmError]:
    """Return the errors that reading the table would raise."""
    table = classified.table
    errors = [table.error] if table.error else []
    for info in classified.columns:
        # What is invalid in a long table depends on its vendor's codes for missing values.
        if not info.is_skipped and table.id_column is None:
            try:
                table.read_numbers(info.column)
            except CapmError as error:
                errors.append(error)
    return errors


def _list_notes(classified: ClassifiedTable) -> list[str]:
    notes = [f"Problem: {error.problem}" for error in _list_errors(classified)[:_MAX_LISTED_ERRORS]]
    notes += [f"Decoded with {note}." for note in classified.table.sheet.encoding.notes]
    if classified.ambiguous_columns:
        notes.append("It is unclear which column to read: name one.")
    outside_letters = [
        format_column_letters(info.column.index)
        for info in classified.columns
        if info.skip_reason == OUTSIDE_TABLE
    ]
    skipped_parts = []
    if outside_letters:
        skipped_parts.append(f"columns {format_list(outside_letters)} outside the table")
    if classified.table.undated_location:
        skipped_parts.append(f"undated numbers from {classified.table.undated_location}")
    if skipped_parts:
        notes.append(f"Skipped: {'; '.join(skipped_parts)}.")
    return notes
