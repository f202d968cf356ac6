"""Recognize the price return, total return and net return versions of one index."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.table import Column, DetectedTable


class IndexVariant(IntEnum):
    """How an index treats dividends. A lower value is preferred for the market."""

    TOTAL_RETURN = 1
    NET_RETURN = 2
    PRICE_RETURN = 3


# The first match applies, because "Net Total Return" and "Total Return Price" match several.
_VARIANT_PATTERNS = {
    IndexVariant.NET_RETURN: re.compile(r"\b(net|nr|ntr)\b"),
    IndexVariant.TOTAL_RETURN: re.compile(r"\b(tot(al)? ?returns?|gross|tr|tri|gr|ri)\b"),
    IndexVariant.PRICE_RETURN: re.compile(r"\b(price|pr|pi)\b"),
}
_PRICE_RETURN_PATTERN = re.compile(r"price.?return", re.IGNORECASE)


def parse_index_variant(column: Column) -> IndexVariant | None:
    """Return the variant that the heading names, apart from its ticker, or None."""
    words = column.heading.detail.lower()
    for variant, pattern in _VARIANT_PATTERNS.items():
        if pattern.search(words):
            return variant
    return None


def find_index_variants(table: DetectedTable, columns: Sequence[Column]) -> set[Column]:
    """Return the columns of levels that are versions of an index, and so keep their headings.

    A share's price beside its total return index is not such a case: the latter is its adjusted
    close. A net return or a heading "Price Return" shows that the table compares versions.
    """
    if table.id_column is not None or not any(column.heading.field for column in columns):
        return set()
    variants = {
        column: variant
        for column in columns
        if _may_be_level(column) and (variant := parse_index_variant(column))
    }
    is_comparison = any(
        variant is IndexVariant.NET_RETURN or _PRICE_RETURN_PATTERN.search(column.heading.text)
        for column, variant in variants.items()
    )
    if not is_comparison:
        return set()
    levels = {
        column: variant for column, variant in variants.items() if not (column.values <= 0).any()
    }
    return set(levels) if len(set(levels.values())) > 1 else set()


def _may_be_level(column: Column) -> bool:
    field = column.heading.field
    is_other_field = field not in ("", "net") and field not in vendor_aliases.SERIES_FIELDS
    return not is_other_field and column.cells.is_numeric and not column.cells.is_empty
