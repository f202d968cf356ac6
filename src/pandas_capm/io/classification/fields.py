"""Decide which headings name a field, such as the low, rather than an asset, such as LOW.

A heading counts as a field only if the table's structure or the column's values confirm it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pandas_capm.io.classification import column_relations, vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, Columns
from pandas_capm.io.classification.column_statistics import (
    ColumnStatistics,
    compute_column_statistics,
)
from pandas_capm.io.classification.index_variants import find_index_variants
from pandas_capm.io.detection.headings import is_ticker_like, may_be_short_ticker
from pandas_capm.io.detection.table import Column, DetectedTable

# The field of a column such as "Year" or "Time" beside the dates.
_DATE_FIELD = "date"
# The returns of assets in one table differ in size by less than this factor.
_MAX_RETURN_SIZE_RATIO = 10


def assign_fields(table: DetectedTable, *, is_named_by_headings: bool) -> Columns:
    """Create the info of each column, with the field that its heading names, if it is confirmed.

    `is_named_by_headings` means that only its headings distinguish the table from others.
    """
    columns = [column for column in table.columns if column is not table.id_column]
    members = [column for column in columns if not column.skip_reason]
    named_columns = find_index_variants(table, members)
    # A field that is repeated for many tickers is tested only once.
    columns_by_field = defaultdict(list)
    for column in _list_unconfirmed_fields(table, members):
        if column.cells.is_numeric:
            heading = column.heading
            columns_by_field[heading.field if heading.ticker else column].append(column)
    for field_columns in columns_by_field.values():
        if _is_independent_series(table, field_columns[0], is_named_by_headings):
            named_columns.update(field_columns)
    return tuple(
        ColumnInfo(table, column) if column in named_columns else _build_info(table, column)
        for column in columns
    )


def _build_info(table: DetectedTable, column: Column) -> ColumnInfo:
    heading = column.heading
    is_generic = (
        heading.field in vendor_aliases.SERIES_FIELDS or bool(heading.ticker) or not heading.text
    )
    return ColumnInfo(table, column, _get_field(column), has_generic_heading=is_generic)


def _get_field(column: Column) -> str:
    """Return the field that the heading suggests, or an empty string."""
    if column.heading.field:
        return column.heading.field
    return _DATE_FIELD if vendor_aliases.is_standard_date_heading(column.heading.text) else ""


def _list_unconfirmed_fields(table: DetectedTable, columns: Sequence[Column]) -> list[Column]:
    """List the columns whose heading suggests a field that the structure does not confirm."""
    if table.id_column is not None:
        return []  # The assets of a long table are in its rows.
    field_columns = [column for column in columns if _get_field(column)]
    tickers_with_series = {
        column.heading.ticker
        for column in field_columns
        if column.heading.field in vendor_aliases.SERIES_FIELDS
    }
    is_download = "" in tickers_with_series and 2 * len(field_columns) > len(columns)
    is_too_short = len(table.dates) < column_relations.MIN_ROWS_TO_COMPARE
    definite_headings = [
        column.heading for column in field_columns if not _has_ticker_heading(column)
    ]
    definite_cases = {_get_letter_case(heading.text) for heading in definite_headings}
    has_definite_series = any(
        heading.field in vendor_aliases.SERIES_FIELDS for heading in definite_headings
    )

    def is_confirmed(column: Column) -> bool:
        text, ticker, field = column.heading
        if ticker:
            return ticker in tickers_with_series
        if is_download and is_too_short:
            return True
        if may_be_short_ticker(text):
            # LOW is a field beside CLOSE, but may be a ticker beside Close or NAV.
            return is_download and _get_letter_case(text) in definite_cases
        return field in vendor_aliases.SERIES_FIELDS or (is_download and has_definite_series)

    return [column for column in field_columns if not is_confirmed(column)]


def _get_letter_case(text: str) -> tuple[bool, bool]:
    return text.isupper(), text.islower()


def _is_independent_series(
    table: DetectedTable, column: Column, is_named_by_headings: bool
) -> bool:
    """Return whether the values are an asset's own, and not a field of a neighboring column."""
    neighbors = column_relations.list_neighbors(table, column)
    statistics, *remaining_statistics = compute_column_statistics(table, [column, *neighbors])
    statistics_by_column = dict(zip(neighbors, remaining_statistics, strict=True))
    prices = [neighbor for neighbor in neighbors if _may_be_prices(statistics_by_column[neighbor])]
    if statistics.is_integer and not column.heading.field:
        return False  # It is a part of the date.
    if _is_among_tickers(column, neighbors):
        field_prices = (neighbor for neighbor in prices if neighbor.heading.field)
        return not any(_is_same_asset(table, column, neighbor) for neighbor in field_prices)
    if statistics.has_negatives and not statistics.is_price_like:
        returns = [
            neighbor for neighbor in neighbors if statistics_by_column[neighbor].has_negatives
        ]
        return _is_independent_returns(column, returns, has_prices=bool(prices))
    if not _may_be_prices(statistics):
        return False
    if not prices:
        if column.heading.field in vendor_aliases.SERIES_FIELDS:
            return is_named_by_headings
        return _has_ticker_heading(column) or not statistics.is_integer
    if statistics.is_integer and not any(
        statistics_by_column[neighbor].is_integer for neighbor in prices
    ):
        return False  # It is a count among prices.
    return not any(_is_same_asset(table, column, neighbor) for neighbor in prices)


def _has_ticker_heading(column: Column) -> bool:
    return may_be_short_ticker(column.heading.text)


def _is_among_tickers(column: Column, neighbors: Sequence[Column]) -> bool:
    """Return whether a heading such as "LOW" is in capitals, among mostly tickers."""
    if not (column.heading.text.isupper() and _has_ticker_heading(column)):
        return False
    ticker_count = sum(
        not neighbor.heading.field and is_ticker_like(neighbor.heading.text)
        for neighbor in neighbors
    )
    return 2 * ticker_count > len(neighbors)


def _may_be_prices(statistics: ColumnStatistics) -> bool:
    return statistics.is_random_walk and not statistics.is_volume_like


def _is_independent_returns(column: Column, returns: Sequence[Column], *, has_prices: bool) -> bool:
    """Return whether a column with negative values is an asset's, like those in `returns`."""
    if column.heading.field in vendor_aliases.RETURNS:
        return any(
            not neighbor.heading.field and _has_ticker_heading(neighbor) for neighbor in returns
        )
    if has_prices and not _has_ticker_heading(column):
        return False  # It is a change in price.
    if not returns:
        return not has_prices and column.heading.field not in vendor_aliases.PRICE_FIELDS
    size = np.nanstd(column.values)
    return any(size < _MAX_RETURN_SIZE_RATIO * np.nanstd(neighbor.values) for neighbor in returns)


def _is_same_asset(table: DetectedTable, column: Column, neighbor: Column) -> bool:
    """Return whether two columns of prices are fields of one asset."""
    logs = column_relations.compute_log_history(table, column)
    neighbor_logs = column_relations.compute_log_history(table, neighbor)
    if column_relations.are_same_bar_prices(neighbor_logs, logs):
        return True
    if neighbor.heading.field:
        return column_relations.are_nearly_proportional(neighbor_logs, logs)
    # Two tickers can be proportional, as two share classes are.
    return not _has_ticker_heading(column) and column_relations.are_proportional(
        neighbor_logs, logs
    )
