"""Classification rules that use the fields that `fields.assign_fields` has confirmed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import OTHER_FIELD, ColumnInfo, ColumnKind, Columns
from pandas_capm.io.detection.headings import is_ticker_like
from pandas_capm.io.detection.table import NO_HEADING, OUTSIDE_TABLE, DetectedTable


def skip_non_series(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """Skip side tables, text, and fields such as the volume."""
    for info in columns:
        column = info.column
        text = column.heading.text
        if column.skip_reason:
            may_be_asset = column.skip_reason != OUTSIDE_TABLE and is_ticker_like(text)
            yield info.mark_skipped(column.skip_reason, needs_warning=may_be_asset)
        elif not column.cells.is_numeric:
            yield info.mark_skipped("it contains no numbers", needs_warning=info.has_series_field)
        elif info.field and not info.has_series_field:
            yield info.mark_skipped(OTHER_FIELD)


def skip_non_preferred_fields(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """Keep only each ticker's preferred price field and preferred return field."""
    for kind in (ColumnKind.PRICES, ColumnKind.RETURNS):
        # A price field heads returns if they were computed from that field.
        candidates = [info for info in columns if info.field and info.kind is kind]
        yield from _skip_all_but_preferred(candidates, vendor_aliases.PRICE_FIELDS, "price")
        yield from _skip_all_but_preferred(candidates, vendor_aliases.RETURNS, "return")


def skip_columns_without_heading(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """In a table with a header, skip a column without a heading, unless it is a price's return."""
    if not any(info.column.heading.text for info in columns):
        return
    has_prices = any(info.kind is ColumnKind.PRICES for info in columns)
    for info in columns:
        if not (info.column.heading.text or info.source_prices or info.is_skipped):
            may_be_asset = info.kind is ColumnKind.PRICES or not has_prices
            yield info.mark_skipped(NO_HEADING, needs_warning=may_be_asset)


def _skip_all_but_preferred(
    columns: Sequence[ColumnInfo], fields: tuple[str, ...], noun: str
) -> Iterator[ColumnInfo]:
    """Skip the columns whose field is not the first of `fields` that their ticker has."""

    def rank_column(info: ColumnInfo) -> tuple[bool, int]:
        # A vendor's preferred column may be empty.
        has_formulas = info.column.index in info.table.uncalculated_lines
        is_empty = bool(np.isnan(info.column.values).all()) and not has_formulas
        return is_empty, fields.index(info.field)

    preferred_by_ticker: dict[str, ColumnInfo] = {}
    for info in sorted((info for info in columns if info.field in fields), key=rank_column):
        preferred = preferred_by_ticker.setdefault(info.column.heading.ticker, info)
        if preferred.field != info.field:
            yield info.mark_skipped(f"{preferred.column.label!r} is the preferred {noun}")
