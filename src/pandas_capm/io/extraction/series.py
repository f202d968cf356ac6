"""Select the series of one kind from classified tables, and record what is skipped."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification.column_info import ClassifiedTable, ColumnInfo, ColumnKind
from pandas_capm.io.detection.table import OUTSIDE_TABLE, DetectedTable
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import SkippedItem, format_list

# A table is a summary if it has fewer rows than this, and under a tenth of those of the longest.
_MIN_ROW_COUNT = 12


class SelectedSeries(NamedTuple):
    """The columns to extract from each table, and everything that is skipped."""

    columns_by_table: dict[DetectedTable, list[ColumnInfo]]
    skipped_items: tuple[SkippedItem, ...]


def select_series(selection: TableSelection, kind: ColumnKind) -> SelectedSeries:
    """Select the requested columns, or else all series of this kind.

    If there are none of this kind, the first table's series are selected, so that the caller can
    check their values. An error that is stored in a selected table is raised.
    """
    skipped_items: list[SkippedItem] = []
    if selection.requested is not None:
        columns = _prefer_kind(selection.requested, kind)
    else:
        columns, skipped_items = _find_series(selection, kind)
    columns_by_table: dict[DetectedTable, list[ColumnInfo]] = {}
    for info in columns:
        if info.table.error:
            raise info.table.error
        columns_by_table.setdefault(info.table, []).append(info)
    return SelectedSeries(columns_by_table, (*selection.skipped_items, *skipped_items))


def check_has_series(selection: TableSelection) -> None:
    """If every column is skipped, raise the most specific error that explains it."""
    if selection.series:
        return
    for classified in selection.tables:
        if classified.table.error:
            raise classified.table.error
    for info in selection.columns:
        if info.needs_warning:
            info.table.read_numbers(info.column)  # This raises an error for an invalid cell.
    labels = [
        info.column.label
        for info in selection.columns
        if info.column.cells.is_numeric and not info.column.skip_reason
    ]
    if not labels:
        raise CapmError("there is no column of numbers.", "Put the values next to their dates.")
    raise build_column_choice_error("no column is a close or a return", labels)


def build_column_choice_error(problem: str, names: Sequence[str]) -> CapmError:
    """Build an error that lists `names`, and suggests the first as the `column` option."""
    return CapmError(
        f"{problem}. The candidates are {format_list(map(repr, names))}.",
        "",
        Fix("column", names[0], "or another"),
    )


def _prefer_kind(requested: Sequence[ColumnInfo], kind: ColumnKind) -> list[ColumnInfo]:
    """Where a name matches both an asset's prices and its returns, keep only this kind."""
    matching_names = {info.name for info in requested if info.kind is kind}
    return [
        info
        for info in requested
        if info.kind is kind or info.is_skipped or info.name not in matching_names
    ]


def _list_candidates(classified: ClassifiedTable, kind: ColumnKind) -> list[ColumnInfo]:
    """List a table's columns of this kind. An ambiguous column has the kind of the others."""
    kinds = {info.kind for info in classified.columns}
    opposite_kind = ColumnKind.RETURNS if kind is ColumnKind.PRICES else ColumnKind.PRICES
    if kind not in kinds and (opposite_kind in kinds or ColumnKind.PRICES_OR_RETURNS not in kinds):
        return []
    accepted_kinds = (kind, ColumnKind.PRICES_OR_RETURNS, ColumnKind.RATES)
    return [info for info in classified.columns if info.kind in accepted_kinds]


def _find_series(
    selection: TableSelection, kind: ColumnKind
) -> tuple[list[ColumnInfo], list[SkippedItem]]:
    """Return the series of this kind in all usable tables, and the items that are skipped."""
    candidates = {classified: _list_candidates(classified, kind) for classified in selection.tables}
    definite_tables = {
        classified
        for classified, columns in candidates.items()
        if any(info.kind is kind for info in columns)
    }
    reference_tables = definite_tables or filter(candidates.get, selection.tables)
    max_row_count = max((len(classified.table.dates) for classified in reference_tables), default=0)

    selected: list[ColumnInfo] = []
    skipped_items: list[SkippedItem] = []
    for classified, columns in candidates.items():
        if not columns:
            skipped_items += _list_unused_table(classified)
            continue
        is_uncertain = bool(definite_tables) and classified not in definite_tables
        if reason := _find_table_skip_reason(columns, kind, max_row_count, is_uncertain):
            skipped_items.append(SkippedItem(classified.table.address, reason, needs_warning=True))
        else:
            _check_close_is_unambiguous(classified, columns, kind)
            skipped_items += _list_unused_columns(classified, columns)
            invalid_items = _describe_invalid_columns(columns)
            skipped_items += invalid_items.values()
            selected += [info for info in columns if info not in invalid_items]
    if selected:
        return selected, skipped_items

    check_has_series(selection)
    fallback_table = selection.series[0].table
    selected = [info for info in selection.series if info.table is fallback_table]
    fallback_address = fallback_table.address
    return selected, [item for item in skipped_items if item.description != fallback_address]


def _find_table_skip_reason(
    columns: list[ColumnInfo], kind: ColumnKind, max_row_count: int, is_uncertain: bool
) -> str:
    """Return the reason to skip the table of `columns`, or an empty string.

    `is_uncertain` means that only other tables have columns that are definitely of this kind.
    """
    row_count = len(columns[0].table.dates)
    if all(info.column.cells.is_empty for info in columns):
        return "it has no values"
    if row_count < min(_MIN_ROW_COUNT, max_row_count / 10):
        return f"it has only {row_count} rows"
    apparent_kind = ColumnKind.RETURNS if columns[0].statistics.is_tiny else ColumnKind.PRICES
    if is_uncertain and apparent_kind is not kind:
        return f"its values do not look like {kind}"
    return ""


def _describe_invalid_columns(columns: Sequence[ColumnInfo]) -> dict[ColumnInfo, SkippedItem]:
    """Describe the columns to skip for a cell that is not a number, so that the others are read.

    If half of the columns have one, none is skipped, and reading them raises an error.
    """
    table = columns[0].table
    invalid_columns = [info for info in columns if info.column.invalid_codes]
    if table.id_column is not None or 2 * len(invalid_columns) >= len(columns):
        return {}
    items = {}
    for info in invalid_columns:
        location, text = table.locate_invalid_cell(info.column, info.column.invalid_codes[0])
        reason = f"{location} has {text!r}, which is not a number"
        items[info] = describe_column(info.mark_skipped(reason), needs_warning=True)
    return items


def _check_close_is_unambiguous(
    classified: ClassifiedTable, selected: list[ColumnInfo], kind: ColumnKind
) -> None:
    ambiguous = classified.ambiguous_columns
    if not ambiguous:
        return
    if kind is ColumnKind.PRICES or any(info.column is ambiguous[0] for info in selected):
        labels = [column.label for column in ambiguous]
        raise build_column_choice_error(f"it is unclear which column contains the {kind}", labels)


def _list_unused_table(classified: ClassifiedTable) -> list[SkippedItem]:
    """Describe a table with no series of the requested kind, and its possible assets."""
    kinds = dict.fromkeys(info.kind for info in classified.columns if not info.is_skipped)
    reason = f"it contains {' and '.join(kinds) or 'no series'}"
    items = [SkippedItem(classified.table.address, reason)]
    if len(classified.table.dates) >= _MIN_ROW_COUNT:
        items += [item for item in _list_unused_columns(classified, ()) if item.needs_warning]
    return items


def _list_unused_columns(
    classified: ClassifiedTable, selected: Collection[ColumnInfo]
) -> list[SkippedItem]:
    """Describe the non-empty columns that are not selected, and the numbers around the table."""
    table = classified.table
    selected_set = set(selected)
    unused = [
        info
        for info in classified.columns
        if info not in selected_set and not info.column.cells.is_empty
    ]
    items = []
    if table.undated_location:
        reason = "the rows below the table have no dates"
        items.append(SkippedItem(f"from {table.undated_location}", reason))
    if outside_ranges := [info.cell_range for info in unused if info.skip_reason == OUTSIDE_TABLE]:
        cell_range = outside_ranges[0]._replace(right=outside_ranges[-1].right)
        items.append(SkippedItem(table.sheet.format_range(cell_range), OUTSIDE_TABLE))

    outliers = _find_outliers(unused, selected)
    for info in unused:
        if info.skip_reason != OUTSIDE_TABLE:
            items.append(describe_column(info, info.needs_warning or info in outliers))
    return items


def _find_outliers(
    unused: Iterable[ColumnInfo], selected: Collection[ColumnInfo]
) -> set[ColumnInfo]:
    """Return the series of another kind, if they are so few that they may be misclassified."""
    other_series = {
        info for info in unused if not (info.is_skipped or info.field or info.source_prices)
    }
    if 3 * len(other_series) > len(selected) or any(info.source_prices for info in selected):
        return set()
    return other_series


def describe_column(info: ColumnInfo, needs_warning: bool) -> SkippedItem:
    """Describe a column that is not read, with its address if it needs a warning."""
    heading = info.column.heading.text
    if not heading:
        description = info.address
    elif needs_warning:
        description = f"{heading!r} in {info.address}"
    else:
        description = repr(heading)
    return SkippedItem(description, info.skip_reason or f"it contains {info.kind}", needs_warning)
