"""Narrow a file's series to those that suit a role, before they are extracted."""

from __future__ import annotations

import numpy as np

from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.classification.column_relations import (
    are_nearly_proportional,
    compute_log_history,
)
from pandas_capm.io.classification.index_variants import parse_index_variant
from pandas_capm.io.extraction.rate_columns import contains_rates, is_rf_name
from pandas_capm.io.selection import TableSelection

# A column of rates above this is in percent. A column of decimals can serve as rf by its name.
_MAX_DECIMAL_RATE = 0.25


def skip_yields(selection: TableSelection, *, needs_warning: bool) -> TableSelection:
    """Skip the interest rates in percent that are beside prices, so that they get no beta."""
    has_prices = any(info.kind is ColumnKind.PRICES for info in selection.series)
    if selection.requested is not None or not has_prices:
        return selection
    updates = [
        info.mark_skipped("it contains interest rates", needs_warning=needs_warning)
        for info in selection.series
        if info.kind is ColumnKind.RATES and _contains_percent_yields(info)
    ]
    return selection.update_columns(updates) if updates else selection


def _contains_percent_yields(info: ColumnInfo) -> bool:
    is_percent = np.nanmax(np.abs(info.column.values), initial=0) > _MAX_DECIMAL_RATE
    return bool(is_percent) and contains_rates(info) and not is_rf_name(info.name)


def select_market_variant(selection: TableSelection) -> TableSelection:
    """If the only prices are versions of one index, keep the version with the most dividends."""
    prices = [info for info in selection.series if info.kind is ColumnKind.PRICES]
    columns_by_variant = {
        variant: info for info in prices if (variant := parse_index_variant(info.column))
    }
    if selection.requested is not None or not 1 < len(columns_by_variant) == len(prices):
        return selection
    preferred = columns_by_variant[min(columns_by_variant)]
    others = [info for info in prices if info is not preferred]
    if not all(_is_version_of(info, preferred) for info in others):
        return selection
    reason = f"{preferred.column.label!r} is the preferred version of the index"
    return selection.update_columns([info.mark_skipped(reason) for info in others])


def _is_version_of(info: ColumnInfo, other: ColumnInfo) -> bool:
    return info.table is other.table and are_nearly_proportional(
        compute_log_history(info.table, info.column), compute_log_history(other.table, other.column)
    )
