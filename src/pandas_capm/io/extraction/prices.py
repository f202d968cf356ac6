"""Extract prices from classified tables."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.classification.column_statistics import MAX_PRICE_NEGATIVE_FRACTION
from pandas_capm.io.extraction.adjustments import apply_factors
from pandas_capm.io.extraction.corporate_actions import apply_corporate_actions, describe_actions
from pandas_capm.io.extraction.duplicates import reconcile_tables
from pandas_capm.io.extraction.frames import TableFrame, build_frame
from pandas_capm.io.extraction.missing_values import read_levels
from pandas_capm.io.extraction.related_columns import (
    RelatedColumns,
    find_related_columns,
    format_field,
)
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.series import select_series
from pandas_capm.io.provenance import parse_provenance
from pandas_capm.io.selection import TableSelection
from pandas_capm.kernels.arrays import FloatArray

READ_AS_RETURNS_ADVICE = "Read it as returns."
_MAX_FIELDS_IN_NOTE = 3


def extract_prices(selection: TableSelection) -> Extraction[list[pd.DataFrame]]:
    """Extract a frame of prices from each table, since each has its own dates.

    A frame's ``attrs["adjusted"]`` lists the columns that are known to be adjusted for splits.
    For a download, ``attrs["currency"]`` has the currency of each column.
    """
    columns_by_table, skipped_items = select_series(selection, ColumnKind.PRICES)
    table_columns = {classified.table: classified.columns for classified in selection.tables}
    is_requested = selection.requested is not None
    table_frames = [
        _extract_table_prices(columns, table_columns[table], is_requested=is_requested)
        for table, columns in columns_by_table.items()
    ]
    return reconcile_tables(table_frames, skipped_items)


def _extract_table_prices(
    columns: Sequence[ColumnInfo], table_columns: Sequence[ColumnInfo], *, is_requested: bool
) -> TableFrame:
    values, notes = read_levels(columns)
    adjusted_columns = set()
    events = []
    for position, related in enumerate(find_related_columns(columns, table_columns)):
        info = columns[position]
        is_adjusted = info.has_series_field
        if info.has_series_field and (count := _clear_untraded_rows(values[position], related)):
            notes.append(f"closes of 0 on days with no trading treated as missing: {count:,}")
        factor_notes: list[str] = []
        if info.field in vendor_aliases.CLOSES:
            values[position], is_adjusted, factor_notes = apply_factors(
                info, values[position], related, is_requested=is_requested
            )
            notes += factor_notes
        if not factor_notes and (info.has_series_field or not info.field):
            values[position], column_events = apply_corporate_actions(
                info, values[position], related
            )
            events += column_events
        if is_adjusted:
            adjusted_columns.add(info)
    _check_not_negative(values)
    notes += describe_actions(events)

    table_frame = build_frame(
        columns, values, [*notes, *_describe_fields(columns)], ColumnKind.PRICES
    )
    if adjusted_columns:
        is_adjusted_mask = [info in adjusted_columns for info in table_frame.sources]
        table_frame.frame.attrs["adjusted"] = table_frame.frame.columns[is_adjusted_mask].tolist()
    currency_by_symbol = parse_provenance(columns[0].table.preamble).currency_by_symbol
    if currency_by_symbol:
        names = [name for name in map(str, table_frame.frame) if name in currency_by_symbol]
        table_frame.frame.attrs["currency"] = {name: currency_by_symbol[name] for name in names}
    return table_frame


def _clear_untraded_rows(closes: FloatArray, related: RelatedColumns) -> int:
    """Set each close of 0 to NaN if the day's other price is also 0. Return their count."""
    other_prices = related.find_column(vendor_aliases.OPEN_HIGH_LOW)
    if other_prices is None:
        return 0
    is_untraded = (closes == 0) & (other_prices.values == 0)
    closes[is_untraded] = np.nan
    return int(np.count_nonzero(is_untraded))


def _check_not_negative(values: FloatArray) -> None:
    negative_count = np.count_nonzero(values < 0)
    if negative_count == 0:
        return
    value_count = np.count_nonzero(~np.isnan(values))
    if negative_count > MAX_PRICE_NEGATIVE_FRACTION * value_count:
        raise CapmError(
            f"{negative_count:,} of the table's {value_count:,} values are negative, so they are "
            "not prices.",
            READ_AS_RETURNS_ADVICE,
        )


def _describe_fields(columns: Sequence[ColumnInfo]) -> list[str]:
    """Return a note that names the fields that were read, such as "column 'Adj Close'"."""
    field_texts = dict.fromkeys(
        format_field(info.column)
        for info in columns
        if info.has_generic_heading and info.column.heading.text
    )
    if 0 < len(field_texts) <= _MAX_FIELDS_IN_NOTE:
        return [f"column {' and '.join(field_texts)}"]
    return []
