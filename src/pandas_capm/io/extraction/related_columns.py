"""Find the other columns that describe the asset of a price column."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pandas_capm.io.classification import action_aliases, vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.detection.table import Column

_ACTION_FIELDS = "|".join(sorted(action_aliases.ACTION_FIELDS, key=len, reverse=True))
_FIELD_FIRST_PATTERN = re.compile(f"(?P<field>{_ACTION_FIELDS})(?P<ticker>.*)")
_FIELD_LAST_PATTERN = re.compile(f"(?P<ticker>.+?)(?P<field>{_ACTION_FIELDS})")


class RelatedColumns(NamedTuple):
    """The columns of one ticker, other than its selected prices."""

    by_field: dict[str, Column]
    linked_returns: Column | None  # returns that match the prices, under any heading

    def find_column(self, fields: Iterable[str]) -> Column | None:
        """Return the column of the first of `fields` that the ticker has."""
        return next((self.by_field[field] for field in fields if field in self.by_field), None)


def find_related_columns(
    prices: Sequence[ColumnInfo], table_columns: Sequence[ColumnInfo]
) -> list[RelatedColumns]:
    """Return the related columns of each of `prices`, in time linear in the column count."""
    price_columns = {info.column for info in prices}
    columns_by_ticker: dict[str, dict[str, Column]] = {}
    returns_by_source = {}
    for info in table_columns:
        column = info.column
        is_asset = info.kind is ColumnKind.PRICES and not info.field
        if is_asset or column in price_columns or column.cells.is_empty:
            continue
        if info.source_prices is not None:
            returns_by_source[info.source_prices] = column
        ticker, field = _split_heading(column)
        columns_by_ticker.setdefault(ticker, {}).setdefault(field, column)
    return [
        RelatedColumns(
            columns_by_ticker.get(_normalize_ticker(info), {}), returns_by_source.get(info.column)
        )
        for info in prices
    ]


def format_field(column: Column) -> str:
    """Return the heading without its ticker, in quotes, such as "'Adj Close'"."""
    text = column.heading.detail if column.heading.text else column.label
    return repr(text.strip(" ._-"))


def _normalize_ticker(info: ColumnInfo) -> str:
    heading = info.column.heading
    is_field = info.has_series_field or info.has_generic_heading
    return vendor_aliases.normalize_text(heading.ticker if is_field else heading.text)


def _split_heading(column: Column) -> tuple[str, str]:
    """Return the normalized ticker and field of a heading, such as "AAA pct_chg"."""
    heading = column.heading
    name = vendor_aliases.normalize_heading(heading.text)
    if name in action_aliases.ACTION_FIELDS:  # "Prev Close" is not the close of a ticker "Prev".
        return vendor_aliases.normalize_text(heading.ticker) if heading.field == name else "", name
    if heading.field:
        return vendor_aliases.normalize_text(heading.ticker), heading.field
    match = _FIELD_FIRST_PATTERN.fullmatch(name) or _FIELD_LAST_PATTERN.fullmatch(name)
    return (match["ticker"], match["field"]) if match else ("", "")
