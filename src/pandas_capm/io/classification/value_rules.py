"""The rule that assigns each column a kind, from its heading and its own values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pandas_capm.io.classification import column_relations, missing_codes, vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind, Columns
from pandas_capm.io.classification.column_statistics import (
    ColumnStatistics,
    compute_column_statistics,
)
from pandas_capm.io.detection.headings import is_ticker_like
from pandas_capm.io.detection.table import Column, DetectedTable

_RETURN_WORD_PATTERN = re.compile(r"(?<![a-z])(ret|rets|returns?|excess)(?![a-z])|return")
_LOGARITHM_WORD_PATTERN = re.compile(r"\b(ln|log)\b")
# LN is Bloomberg's code for the London Stock Exchange.
_LONDON_LISTING_PATTERN = re.compile(r"\w\S* (LN\b|(?i:ln equity))")
# No series of returns stays above this, even in percent.
_MIN_INDEX_LEVEL = 20.0
MAX_YIELD_QUOTE = 20.0  # Larger values are the prices of a fund of bills or bonds.
_MAX_LOG_PRICE = 20.0  # a price of about 500 million


def assign_kinds(table: DetectedTable, columns: Columns) -> Iterator[ColumnInfo]:
    """Assign a kind to each remaining column, or skip it as a logarithm, a counter or a volume."""
    candidates = [info for info in columns if not info.is_skipped]
    all_statistics = compute_column_statistics(table, [info.column for info in candidates])
    is_price_table = not any(statistics.has_negatives for statistics in all_statistics) and any(
        statistics.is_price_like and not has_return_word(info.column.heading.text)
        for info, statistics in zip(candidates, all_statistics, strict=True)
    )
    for info, statistics in zip(candidates, all_statistics, strict=True):
        classified_info = _classify_by_heading(info, statistics, is_price_table=is_price_table)
        yield classified_info or _classify_by_values(
            info, statistics, is_only_candidate=len(candidates) == 1
        )


def has_return_word(heading: str) -> bool:
    """Return whether a heading contains a word such as "return" or "excess"."""
    return _RETURN_WORD_PATTERN.search(heading.lower()) is not None


def _classify_by_heading(
    info: ColumnInfo, statistics: ColumnStatistics, *, is_price_table: bool
) -> ColumnInfo | None:
    """Classify a column whose heading names a price, a return or a rate."""
    text = info.column.heading.text
    if info.field and info.field in vendor_aliases.PRICE_FIELDS:
        may_be_negative = info.field in vendor_aliases.UNADJUSTED_CLOSES
        is_return = statistics.has_negatives and not may_be_negative
        return info.assign_kind(ColumnKind.RETURNS if is_return else ColumnKind.PRICES, statistics)
    is_ticker_over_prices = statistics.is_random_walk and is_ticker_like(text)  # "RET LN Equity"
    if info.field or (has_return_word(text) and not is_ticker_over_prices):
        # FactSet's "Total Return" is an index.
        if statistics.is_price_like and not statistics.has_negatives and "total" in text.lower():
            field = "totalreturnindex" if info.field else ""
            return replace(info, field=field).assign_kind(ColumnKind.PRICES, statistics)
        if _contains_price_levels(info, statistics, is_price_table=is_price_table):
            named_info = replace(info, field="", has_generic_heading=False)
            return named_info.assign_kind(ColumnKind.PRICES, statistics)
        return info.assign_kind(ColumnKind.RETURNS, statistics)
    if vendor_aliases.is_rate_name(text) or _contains_yields(info):
        return info.assign_kind(ColumnKind.RATES, statistics)
    return None


def _contains_yields(info: ColumnInfo) -> bool:
    """Return whether the heading suggests a bill or a bond, and the values can be its yields."""
    if not vendor_aliases.suggests_yield(info.column.heading.text):
        return False
    values = column_relations.select_history(info.table, info.column)
    return (
        len(values) > 0
        and values.max() < MAX_YIELD_QUOTE
        and column_relations.is_persistent(values)
    )


def _contains_price_levels(
    info: ColumnInfo, statistics: ColumnStatistics, *, is_price_table: bool
) -> bool:
    """Return whether a column whose heading has a return word is an index or a fund's price.

    Low levels could be the steady returns of cash in percent, so they count only among prices.
    """
    if not statistics.is_price_like or statistics.has_negatives:
        return False
    values = missing_codes.mask_missing_codes(info.column.values, missing_codes.NINES_CODES)
    if (values <= 0).any():
        return False  # A cumulative return starts at zero.
    if np.nanmedian(values) > _MIN_INDEX_LEVEL:
        return True
    is_rate = vendor_aliases.is_rate_name(info.column.heading.text)
    return is_price_table and not info.field and not is_rate


def _classify_by_values(
    info: ColumnInfo, statistics: ColumnStatistics, *, is_only_candidate: bool
) -> ColumnInfo:
    text = info.column.heading.text
    has_log_word = _LOGARITHM_WORD_PATTERN.search(text.lower()) is not None
    if statistics.has_negatives:
        return info.assign_kind(ColumnKind.RETURNS, statistics)
    if has_log_word and statistics.is_price_like and _may_be_log_prices(info.column):
        return info.mark_skipped("it looks like a logarithm of prices", needs_warning=True)
    if statistics.is_counter and not is_only_candidate:
        return info.mark_skipped("it is a counter or an id")
    if statistics.is_volume_like and not is_only_candidate:
        return info.mark_skipped("it varies like a volume", needs_warning=is_ticker_like(text))
    kind = ColumnKind.PRICES if statistics.is_price_like else ColumnKind.PRICES_OR_RETURNS
    return info.assign_kind(kind, statistics)


def _may_be_log_prices(column: Column) -> bool:
    """Return whether a column headed "ln" or "log" can be log prices whose source is absent."""
    text = column.heading.text
    if is_ticker_like(text) or _LONDON_LISTING_PATTERN.search(text):
        return False
    return bool(np.nanmax(column.values) < _MAX_LOG_PRICE)
