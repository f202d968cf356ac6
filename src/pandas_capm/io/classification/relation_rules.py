"""Classification rules that compare a column with the others in its table."""

from __future__ import annotations

import itertools
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import (
    OTHER_FIELD,
    ClassifiedTable,
    ColumnInfo,
    ColumnKind,
    Columns,
    apply_updates,
)
from pandas_capm.io.classification.column_relations import (
    MAX_COMPARED_COLUMNS,
    are_proportional,
    are_same_bar_prices,
    compute_log_history,
    find_close_position,
    find_return_scale,
    has_high_and_low,
)
from pandas_capm.io.classification.value_rules import has_return_word
from pandas_capm.io.detection.headings import is_ticker_like
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.kernels.arrays import FloatArray

_BAR_PRICE_COUNT = 4  # the open, high, low and close


def link_returns_to_prices(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """Link returns to the prices on their left, and skip an index of the returns on its left."""
    # Both are ordered from the nearest column to the farthest.
    recent_prices: deque[ColumnInfo] = deque(maxlen=MAX_COMPARED_COLUMNS)
    unlinked_returns: deque[ColumnInfo] = deque(maxlen=MAX_COMPARED_COLUMNS)
    for info in columns:
        if info.kind is ColumnKind.RETURNS:
            if linked_info := _link_to_source(info, recent_prices):
                yield linked_info
            else:
                unlinked_returns.appendleft(info)
        elif info.kind is ColumnKind.PRICES:
            if unlinked_returns and _is_cumulative_index(info, unlinked_returns):
                yield info.mark_skipped("it is computed from the returns")
            else:
                recent_prices.appendleft(info)


def _link_to_source(returns: ColumnInfo, candidates: Iterable[ColumnInfo]) -> ColumnInfo | None:
    for prices in candidates:
        if scale := find_return_scale(returns.table, returns.column, prices.table, prices.column):
            return replace(returns, source_prices=prices.column, return_scale=scale)
    return None


def _is_cumulative_index(prices: ColumnInfo, candidates: Iterable[ColumnInfo]) -> bool:
    if prices.field or is_ticker_like(prices.column.label):
        return False
    return any(
        find_return_scale(returns.table, returns.column, prices.table, prices.column)
        for returns in candidates
        if not returns.field
    )


def skip_unrecognized_asset_fields(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """In a table with a close, skip the columns that are unknown fields of the same asset."""
    closes = (
        info
        for info in columns
        if info.field and info.kind is ColumnKind.PRICES and info.has_generic_heading
    )
    close = next(closes, None)
    if close is None:
        return
    fields = {info.field for info in columns if info.field}.difference(vendor_aliases.RETURNS)
    is_single_asset_download = len(fields) > 1 and not close.column.heading.ticker
    is_comparable = len(columns) <= MAX_COMPARED_COLUMNS
    for info in columns:
        if info.field or info.is_skipped:
            continue
        is_price = info.kind is ColumnKind.PRICES
        if info.kind is ColumnKind.RETURNS:
            if not (info.source_prices or has_return_word(info.column.heading.text)):
                yield info.mark_skipped(OTHER_FIELD)
        elif table.id_column is not None or info.column.cells.is_empty:
            yield info.mark_skipped(OTHER_FIELD)
        elif is_price and is_comparable and _is_tracking_close(table, info.column, close.column):
            yield info.mark_skipped(f"it tracks {close.column.label!r}")
        elif is_single_asset_download and info.kind is not ColumnKind.RATES:
            may_be_asset = is_price and is_ticker_like(info.column.label)
            yield info.mark_skipped("it is among one asset's fields", needs_warning=may_be_asset)


def skip_repeated_asset_fields(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """Skip an unknown field that a header of two rows repeats beside several assets' closes."""
    tickers = {
        info.column.heading.ticker
        for info in columns
        if info.field and info.kind is ColumnKind.PRICES and info.column.heading.ticker
    }
    details = {
        info: info.column.heading.detail
        for info in columns
        if not (info.field or info.is_skipped or info.kind is ColumnKind.RETURNS)
        if info.has_generic_heading and info.column.heading.ticker in tickers
    }
    detail_counts = Counter(details.values())
    for info, detail in details.items():
        if detail_counts[detail] > 1:
            yield info.mark_skipped(OTHER_FIELD)


def _is_tracking_close(table: DetectedTable, column: Column, close: Column) -> bool:
    close_logs = compute_log_history(table, close)
    logs = compute_log_history(table, column)
    if are_same_bar_prices(close_logs, logs):
        return True
    return not is_ticker_like(column.label) and are_proportional(close_logs, logs)


def identify_unnamed_closes(table: DetectedTable, columns: Columns) -> ClassifiedTable:
    """If no heading names a close, find it from the values, or record that it is ambiguous."""
    if any(info.field and info.kind is ColumnKind.PRICES for info in columns):
        return ClassifiedTable(table, columns)
    price_kinds = (ColumnKind.PRICES, ColumnKind.PRICES_OR_RETURNS)
    candidates = {
        info.column: info for info in columns if info.kind in price_kinds and not info.field
    }
    if len(candidates) == 1 and any(info.field in vendor_aliases.OPEN_HIGH_LOW for info in columns):
        # It is the close, under a heading that is not in `vendor_aliases`.
        (close_info,) = candidates.values()
        columns = apply_updates(columns, [replace(close_info, has_generic_heading=True)])
        return ClassifiedTable(table, columns)

    ambiguous_columns: list[Column] = []
    if 1 < len(candidates) <= MAX_COMPARED_COLUMNS:
        candidates, ambiguous_columns = _keep_close_of_each_asset(table, candidates)
    if table.id_column is not None and not ambiguous_columns:
        # Each row of a long table has only one price.
        remaining_columns = [column for column, info in candidates.items() if not info.is_skipped]
        ambiguous_columns = remaining_columns if len(remaining_columns) > 1 else []
    columns = apply_updates(columns, candidates.values())
    return ClassifiedTable(table, columns, tuple(ambiguous_columns))


def _keep_close_of_each_asset(
    table: DetectedTable, candidates: Mapping[Column, ColumnInfo]
) -> tuple[dict[Column, ColumnInfo], list[Column]]:
    """Return the updated candidates, and the first group of prices whose close is ambiguous."""
    updated = dict(candidates)
    logs = {
        column: compute_log_history(table, column)
        for column, info in candidates.items()
        if not info.statistics.is_tiny
    }
    for group in _group_by_asset(logs):
        group_logs = [logs[column] for column in group]
        are_tickers = all(is_ticker_like(column.label) for column in group)
        if are_tickers and not (len(group) > 2 and has_high_and_low(group_logs)):
            continue  # These are assets whose prices happen to be similar.
        position = find_close_position(group_logs)
        if position is None:
            if len(group) < _BAR_PRICE_COUNT:
                continue  # They may be similar assets, so each keeps its heading.
            return updated, group
        close = group[position]
        updated[close] = replace(updated[close], has_generic_heading=True)
        # If the group is most of the table, the other columns are fields of the same asset.
        asset_columns = list(candidates) if 2 * len(group) > len(candidates) else group
        for column in asset_columns:
            if column is not close:
                reason = f"{close.label!r} behaves like the close"
                updated[column] = updated[column].mark_skipped(reason)
    return updated, []


def _group_by_asset(logs: Mapping[Column, FloatArray]) -> list[list[Column]]:
    """Return the groups of columns that are different prices of one asset."""
    groups = {column: [column] for column in logs}
    bar_columns: set[Column] = set()
    for first, second in itertools.combinations(logs, 2):
        # Two tickers can be proportional, as two share classes are.
        has_ticker = is_ticker_like(first.label) or is_ticker_like(second.label)
        if are_same_bar_prices(logs[first], logs[second]):
            bar_columns.update((first, second))
        elif has_ticker or not are_proportional(logs[first], logs[second]):
            continue
        merged = sorted({*groups[first], *groups[second]}, key=lambda column: column.index)
        groups |= dict.fromkeys(merged, merged)
    return [
        group
        for column, group in groups.items()
        if column is group[0] and bar_columns.intersection(group)
    ]
