"""Name each series after its heading, or else its table's title, its sheet or its file."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ClassifiedTable, ColumnInfo, ColumnKind
from pandas_capm.io.classification.column_relations import pair_by_date
from pandas_capm.io.detection.headings import is_ticker_like, may_be_short_ticker, parse_field
from pandas_capm.io.detection.table import DetectedTable

_NUMBERING_PATTERN = re.compile(r"^\d{1,2}[.)] ?(?=[^\W\d]{2})")
_BLOOMBERG_SUFFIX_PATTERN = re.compile(r" (Equity|Index|Curncy|Comdty)$")
_DEFAULT_SHEET_NAME_PATTERN = re.compile(r"[^\W\d]{4,} ?\d{1,2}|\d+")
_MIN_ROWS_TO_CORRELATE = 4
_MIN_COPY_CORRELATION = 0.98

_Tables = tuple[ClassifiedTable, ...]


def assign_names(tables: _Tables, file_name: str, has_multiple_sheets: bool) -> _Tables:
    """Set the `name` of every column.

    A sheet's name is more likely to be an asset's if the file has multiple sheets.
    """
    table_names = _name_tables(
        [classified.table for classified in tables], file_name, has_multiple_sheets
    )
    is_file_named = list(table_names.values()) == [file_name]
    tables = tuple(
        _name_columns(classified, table_names[classified.table], is_file_named)
        for classified in tables
    )
    if len(tables) > 1:
        tables = _update_tables(tables, _rename_shared_headings(tables, table_names))
    tables = _update_tables(tables, _rename_shared_fallback_names(tables))
    return _update_tables(tables, _rename_linked_returns(tables))


def _update_tables(tables: _Tables, updates: Iterable[ColumnInfo]) -> _Tables:
    updates_by_table = defaultdict(list)
    for info in updates:
        updates_by_table[info.table].append(info)
    return tuple(
        classified.update_columns(updates_by_table[classified.table]) for classified in tables
    )


def _strip_numbering(text: str) -> str:
    """Remove a prefix such as "2. "."""
    return _NUMBERING_PATTERN.sub("", text)


def _name_tables(
    tables: Sequence[DetectedTable], file_name: str, has_multiple_sheets: bool
) -> dict[DetectedTable, str]:
    """Return the name of each table's asset, for columns with a heading such as "Close"."""
    title_counts = Counter(table.title for table in tables)
    sheet_counts = Counter(table.sheet.name for table in tables)

    def choose_name(table: DetectedTable) -> str:
        title = _strip_numbering(table.title)
        if is_ticker_like(title) or table.is_title_labeled:
            return _BLOOMBERG_SUFFIX_PATTERN.sub("", title)

        sheet_name = _strip_numbering(table.sheet.name.strip())
        is_default_sheet = _DEFAULT_SHEET_NAME_PATTERN.fullmatch(sheet_name) is not None
        is_generic_sheet = is_default_sheet or vendor_aliases.is_generic_name(sheet_name)
        if len(sheet_counts) > 1 and _is_asset_like_generic_name(sheet_name):
            is_generic_sheet = False
        is_asset_sheet = not is_generic_sheet and (
            has_multiple_sheets or is_ticker_like(sheet_name)
        )
        is_only_table_on_sheet = sheet_counts[table.sheet.name] == 1
        if is_asset_sheet and is_only_table_on_sheet:
            return sheet_name

        is_repeated_title = title_counts[table.title] > 1 and is_only_table_on_sheet
        if len(tables) > 1 and not is_repeated_title and not vendor_aliases.is_generic_name(title):
            return title
        if is_asset_sheet or (is_default_sheet and len(sheet_counts) > 1):
            return sheet_name
        return file_name

    return {table: choose_name(table) for table in tables}


def _is_asset_like_generic_name(sheet_name: str) -> bool:
    """Return whether a sheet name such as "NET" or "Dividend" may also be an asset's name."""
    if may_be_short_ticker(sheet_name):
        return sheet_name != "data"
    return parse_field(sheet_name) in vendor_aliases.OTHER_FIELDS


def _name_columns(
    classified: ClassifiedTable, table_name: str, is_file_named: bool
) -> ClassifiedTable:
    """Name one table's columns. `is_file_named` means that it is alone and has the file's name."""
    columns = classified.columns
    kind_counts = Counter(info.kind for info in columns)
    headless_counts = Counter(info.kind for info in columns if not info.column.heading.text)
    generic_return_count = sum(
        info.has_generic_heading and info.kind is ColumnKind.RETURNS for info in columns
    )
    grouped_names = _name_grouped_columns(columns)
    named_columns = []
    price_name = ""  # the asset that a heading such as "Return" refers to
    for info in columns:
        heading = info.column.heading
        if not info.has_generic_heading:
            name = _strip_numbering(heading.text)
        elif heading.ticker:
            name = heading.ticker if info.field else grouped_names[info]
        elif not heading.text:
            is_only_one = headless_counts[info.kind] == 1 and not info.is_skipped
            name = table_name if is_only_one else f"column {info.column.index + 1}"
        elif info.kind is ColumnKind.RETURNS and price_name:
            name = price_name
        elif is_file_named and not info.is_skipped and kind_counts[info.kind] > 1:
            name = heading.text
        else:
            name = table_name
        if info.kind is ColumnKind.PRICES and (not price_name or generic_return_count > 1):
            price_name = name
        is_fallback = (
            info.has_generic_heading and name == table_name and name not in info.table.title
        )
        named_columns.append(replace(info, name=name, has_fallback_name=is_fallback))
    return replace(classified, columns=tuple(named_columns))


def _name_grouped_columns(columns: Sequence[ColumnInfo]) -> dict[ColumnInfo, str]:
    """Name the columns whose heading has two parts, of which neither is a known field.

    The name is the first part if that identifies the column, else the second, else both.
    """
    details = {info: info.column.heading.detail for info in columns if info.column.heading.ticker}
    group_counts = Counter((info.column.heading.ticker, info.kind) for info in details)
    detail_counts = Counter((detail, info.kind) for info, detail in details.items())

    def choose_name(info: ColumnInfo, detail: str) -> str:
        text, group, _ = info.column.heading
        if info.is_skipped:
            return text
        is_detail_unique = bool(detail) and detail_counts[detail, info.kind] == 1
        is_detail_better = is_detail_unique and is_ticker_like(detail) and not is_ticker_like(group)
        if group_counts[group, info.kind] == 1 and not is_detail_better:
            return group
        return detail if is_detail_unique and is_ticker_like(detail) else text

    return {info: choose_name(info, detail) for info, detail in details.items() if not info.field}


def _rename_shared_headings(
    tables: _Tables, table_names: dict[DetectedTable, str]
) -> Iterator[ColumnInfo]:
    """Treat a heading over unrelated series in several tables as a field, not as a name."""
    # An asset's prices and its returns share a name without being copies.
    columns_by_key: dict[tuple[str, bool], list[ColumnInfo]] = defaultdict(list)
    for classified in tables:
        for info in classified.columns:
            if not info.is_skipped and not info.has_generic_heading:
                columns_by_key[info.name, info.kind is ColumnKind.RETURNS].append(info)
    field_columns = []
    for (heading, _), columns in columns_by_key.items():
        is_shared = len({table_names[info.table] for info in columns}) > 1
        may_be_field = bool(parse_field(heading)) or not is_ticker_like(heading)
        if is_shared and may_be_field and _has_unrelated_series(columns):
            field_columns += columns
    field_counts = Counter((info.table, info.kind) for info in field_columns)
    for info in field_columns:
        table_name = table_names[info.table]
        is_only_field = field_counts[info.table, info.kind] == 1
        yield replace(info, name=table_name if is_only_field else f"{table_name} {info.name}")


def _rename_shared_fallback_names(tables: _Tables) -> Iterator[ColumnInfo]:
    """Name unrelated series that are side by side, and have no title, by caption or column."""
    groups: dict[tuple[str, ColumnKind, str], list[ColumnInfo]] = defaultdict(list)
    for classified in tables:
        for info in classified.columns:
            if info.has_fallback_name and not info.is_skipped:
                groups[info.name, info.kind, info.table.sheet.name].append(info)
    for columns in groups.values():
        are_side_by_side = len({info.column.index for info in columns}) == len(columns)
        if are_side_by_side and _has_unrelated_series(columns):
            captions = {info.table.caption for info in columns} - {""}
            for info in columns:
                name = f"{info.table.sheet.name} column {info.column.index + 1}".strip()
                has_own_caption = len(captions) == len(columns)
                yield replace(info, name=info.table.caption if has_own_caption else name)


def _rename_linked_returns(tables: _Tables) -> Iterator[ColumnInfo]:
    """Give returns with a generic heading the name of the prices that they were computed from."""
    for classified in tables:
        names = {info.column: info.name for info in classified.columns}
        for info in classified.columns:
            if info.source_prices and info.has_generic_heading and not info.column.heading.ticker:
                yield replace(info, name=names[info.source_prices])


def _has_unrelated_series(columns: Sequence[ColumnInfo]) -> bool:
    return any(_are_unrelated(columns[0], other) for other in columns[1:])


def _are_unrelated(first: ColumnInfo, second: ColumnInfo) -> bool:
    """Return False for copies of a series, even if one is rescaled or has a few cells changed."""
    pairs = pair_by_date(first.table, first.column, second.table, second.column)
    if len(pairs) < _MIN_ROWS_TO_CORRELATE or np.mean(pairs[:, 0] == pairs[:, 1]) > 0.5:
        return False
    with np.errstate(all="ignore"):
        changes = np.diff(pairs, axis=0) if first.kind is ColumnKind.PRICES else pairs
        return not np.asarray(np.corrcoef(changes.T))[0, 1] > _MIN_COPY_CORRELATION
