"""The rule that skips a table of statistics or volumes for assets that are in another table."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pandas_capm.io.classification import column_relations, vendor_aliases
from pandas_capm.io.classification.column_info import ClassifiedTable, ColumnInfo, ColumnKind
from pandas_capm.io.detection.headings import parse_field
from pandas_capm.io.detection.table import DetectedTable

_STATISTIC_PATTERN = re.compile(
    r"\b(rolling|moving|betas?|alphas?|correlations?|volatilit(y|ies)|weights?|drawdowns?"
    r"|cumulative|rebased|normali[sz]ed|volumes?|market ?caps?|shares outstanding|dividends)\b",
    re.IGNORECASE,
)


def skip_auxiliary_tables(tables: tuple[ClassifiedTable, ...]) -> tuple[ClassifiedTable, ...]:
    """Skip the columns of a table such as "Rolling betas" or "Volume".

    Its title or sheet name is only a hint. A column is skipped if its heading also names a series
    in another table, and its values are neither returns nor that series' prices.
    """
    if len(tables) == 1:
        return tables
    labels = _find_auxiliary_labels([classified.table for classified in tables])
    series_by_key = defaultdict(list)
    for classified in tables:
        for info in classified.columns:
            if classified.table not in labels and not info.is_skipped and _get_key(info):
                series_by_key[_get_key(info)].append(info)
    return tuple(
        classified.update_columns(
            [
                info.mark_skipped(f"it is in the table {labels[info.table]!r}")
                for info in classified.columns
                if info.table in labels and _is_auxiliary(info, series_by_key[_get_key(info)])
            ]
        )
        for classified in tables
    )


def _find_auxiliary_labels(tables: Sequence[DetectedTable]) -> dict[DetectedTable, str]:
    """Return each title or sheet name that suggests something other than the assets' series."""
    labels = [(table, text) for table in tables for text in (table.sheet.name, table.title) if text]
    fields = {text: parse_field(text) for _, text in labels}
    has_adjusted_closes = not set(fields.values()).isdisjoint(vendor_aliases.ADJUSTED_CLOSES)

    def is_auxiliary_label(text: str) -> bool:
        if fields[text] in vendor_aliases.CLOSES:
            return has_adjusted_closes
        return fields[text] in vendor_aliases.OTHER_FIELDS or bool(_STATISTIC_PATTERN.search(text))

    return {table: text for table, text in labels if is_auxiliary_label(text)}


def _get_key(info: ColumnInfo) -> str:
    """Return the asset that the heading names, without a word such as "beta"."""
    text, ticker, _ = info.column.heading
    name = ticker if info.has_generic_heading else _STATISTIC_PATTERN.sub("", text)
    return vendor_aliases.normalize_text(name)


def _is_auxiliary(info: ColumnInfo, namesakes: Sequence[ColumnInfo]) -> bool:
    if not namesakes or info.field or not info.column.cells.is_numeric:
        return False
    if info.is_skipped:
        return info.needs_warning
    if info.kind is ColumnKind.RETURNS:
        history = column_relations.select_history(info.table, info.column)
        return column_relations.is_autocorrelated(history)
    levels = [namesake for namesake in namesakes if namesake.kind is not ColumnKind.RETURNS]
    return not any(_is_same_series(info, namesake) for namesake in levels or namesakes)


def _is_same_series(prices: ColumnInfo, namesake: ColumnInfo) -> bool:
    """Return whether `namesake` is a copy of `prices` or their returns, or shares no date."""
    pairs = column_relations.pair_by_date(
        prices.table, prices.column, namesake.table, namesake.column
    )
    if len(pairs) == 0:
        return True
    if namesake.kind is ColumnKind.RETURNS:
        scale = column_relations.find_return_scale(
            namesake.table, namesake.column, prices.table, prices.column
        )
        return scale is not None or prices.kind is ColumnKind.PRICES
    return bool(np.mean(np.isclose(pairs[:, 0], pairs[:, 1], rtol=1e-3)) > 0.9)
