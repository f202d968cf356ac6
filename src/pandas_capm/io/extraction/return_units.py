"""Convert returns to decimals. Percent is never assumed from the size of the values alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pandas_capm.argument_checks import parse_choice
from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo
from pandas_capm.io.detection.table import DetectedTable
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.validation.series_statistics import compute_series_statistics
from pandas_capm.validation.unit_evidence import find_percent_evidence

PERCENT_FIX = Fix("units", "percent")
DECIMAL_FIX = Fix("units", "decimal")


def is_percent_option(units: str) -> bool:
    """Validate the `units` option of a reader, and return whether it is "percent"."""
    return parse_choice("units", units, ("percent", "decimal")) == "percent"


def has_percent_heading(info: ColumnInfo) -> bool:
    """Return whether the heading says percent, or names a field that is always in percent."""
    text = info.column.heading.text.lower()
    mentions_percent = "%" in text or "percent" in text or text.endswith("pct")
    return mentions_percent or info.field in vendor_aliases.PERCENT_RETURNS


def convert_to_decimals(
    columns: Sequence[ColumnInfo], values: FloatArray, units: str | None
) -> tuple[FloatArray, BoolArray, list[str]]:
    """Return `values` as decimals, which of its rows were divided by 100, and a note on that.

    `values` has a row for each of `columns`.
    """
    # Cells with a percent sign were converted when they were parsed.
    has_signs = np.array([info.column.cells.has_percent_signs for info in columns])
    if units is None:
        is_percent = _infer_percent_columns(columns, values, has_signs)
    else:
        is_percent = ~has_signs & is_percent_option(units)
    if is_percent.any():
        values = values / np.where(is_percent, 100, 1)[:, np.newaxis]
    notes = ["percent converted to decimals"] if (is_percent | has_signs).any() else []
    return values, is_percent, notes


def _infer_percent_columns(
    columns: Sequence[ColumnInfo], values: FloatArray, has_signs: BoolArray
) -> BoolArray:
    """Determine the units from source prices, from headings, or from the text above the table."""
    table = columns[0].table
    has_source_prices = np.array([info.source_prices is not None for info in columns])
    is_percent_of_source = np.array([info.return_scale == 100 for info in columns])
    is_undetermined = ~has_signs & ~has_source_prices
    is_headed_percent = is_undetermined & np.array([has_percent_heading(info) for info in columns])
    if not table.sheet.is_text and is_headed_percent.any():
        _check_not_formatted_as_percent(columns, values, is_headed_percent)

    is_percent: BoolArray = is_headed_percent | (is_percent_of_source & ~has_signs)
    is_unmarked = is_undetermined & ~is_headed_percent
    evidence = _find_percent_evidence(columns, values, is_unmarked)
    if not evidence:
        return is_percent
    if _states_percent(table) or is_percent_of_source.any():
        return np.asarray(is_percent | is_unmarked)
    raise CapmError(
        f"the values look like percent or prices ({evidence}), and the file does not say which.",
        "If they are prices, read the file as prices.",
        PERCENT_FIX,
        DECIMAL_FIX,
    )


def _states_percent(table: DetectedTable) -> bool:
    has_percent_sign = not {"%", "(%)"}.isdisjoint(table.preamble.split())
    return has_percent_sign or "in percent" in table.preamble or table.is_french_library


def _check_not_formatted_as_percent(
    columns: Sequence[ColumnInfo], values: FloatArray, is_headed_percent: BoolArray
) -> None:
    """Raise an error if cells under a percent heading may store 0.015 and display 1.5%."""
    if not _find_percent_evidence(columns, values, is_headed_percent):
        label = columns[int(is_headed_percent.argmax())].column.label
        raise CapmError(
            f"the heading {label!r} says percent, but the values are as small as decimals, which "
            "is what cells formatted as percent contain.",
            "",
            DECIMAL_FIX,
            PERCENT_FIX,
        )


def _find_percent_evidence(
    columns: Sequence[ColumnInfo], values: FloatArray, column_mask: BoolArray
) -> str:
    """Describe why the columns in `column_mask` look like percent, or return an empty string.

    The evidence must cover at least half as many columns as have a negative value.
    """
    positions = np.flatnonzero(column_mask)
    if len(positions) == 0:
        return ""
    table = columns[0].table
    row_count = values.shape[1]

    def format_series(series_index: int) -> str:
        return f"column {columns[positions[series_index]].column.label!r}"

    def format_location(flat_index: int) -> str:
        position, row = divmod(flat_index, row_count)
        return table.format_cell_location(row, columns[position].column.index)

    periods_per_year = table.build_time_index().periods_per_year
    statistics = compute_series_statistics(
        values.ravel(),
        row_count * positions,
        np.full(len(positions), row_count),
        format_series,
        format_location,
    )
    evidence = [
        description
        for series_index in statistics.suspect_indices
        if (description := find_percent_evidence(statistics, series_index, periods_per_year))
    ]
    negative_column_count = np.count_nonzero((values < 0)[positions].any(axis=1))
    return evidence[0] if evidence and 2 * len(evidence) >= negative_column_count else ""
