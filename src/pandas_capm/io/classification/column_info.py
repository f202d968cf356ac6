"""The result of classifying a column."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from pandas_capm.io.address import CellRange
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_statistics import NO_STATISTICS, ColumnStatistics
from pandas_capm.io.detection.table import Column, DetectedTable

# A value of `ColumnInfo.skip_reason` that is used in several modules.
OTHER_FIELD = "it is not a close or a return"


class ColumnKind(StrEnum):
    """What a column contains. The values are shown to the user."""

    PRICES = "prices"
    RETURNS = "returns"
    PRICES_OR_RETURNS = "prices or returns"
    RATES = "rates"
    OTHER = "other"  # skipped, or not yet classified


@dataclass(frozen=True, eq=False)
class ColumnInfo:
    """A column and the decisions about it.

    A rule that changes a decision returns a new instance. `column` identifies all the versions.
    """

    table: DetectedTable
    column: Column
    field: str = ""  # the heading's field, unless the heading is more likely a ticker
    has_generic_heading: bool = False  # whether the heading's text alone is not the asset's name
    kind: ColumnKind = ColumnKind.OTHER
    statistics: ColumnStatistics = NO_STATISTICS
    skip_reason: str = ""
    needs_warning: bool = False  # whether it is skipped although it may be an asset
    source_prices: Column | None = None  # the prices that these returns were computed from
    return_scale: int | None = None  # 1 for decimals or 100 for percent, given `source_prices`
    name: str = ""
    has_fallback_name: bool = False  # whether it is named after its sheet or its file

    @property
    def is_skipped(self) -> bool:
        """Whether the column is read only if the user requests it."""
        return bool(self.skip_reason)

    @property
    def has_series_field(self) -> bool:
        """Whether the field is a close or a return."""
        return self.field in vendor_aliases.SERIES_FIELDS

    @property
    def cell_range(self) -> CellRange:
        """The range of the column's data."""
        return self.table.get_column_range(self.column)

    @property
    def address(self) -> str:
        """The selector of the column's data, such as "Sheet1!B2:B300"."""
        return self.table.sheet.format_range(self.cell_range)

    def assign_kind(self, kind: ColumnKind, statistics: ColumnStatistics) -> ColumnInfo:
        """Return a copy with this kind, and with the statistics that it is based on."""
        return replace(self, kind=kind, statistics=statistics)

    def mark_skipped(self, reason: str, *, needs_warning: bool = False) -> ColumnInfo:
        """Return a copy that is skipped for `reason`, a clause that can follow "because"."""
        return replace(self, kind=ColumnKind.OTHER, skip_reason=reason, needs_warning=needs_warning)


Columns = tuple[ColumnInfo, ...]


@dataclass(frozen=True, eq=False)
class ClassifiedTable:
    """A table and the classification of each column other than its dates and ids."""

    table: DetectedTable
    columns: Columns
    # If not empty, one of these columns is the close, but nothing determines which.
    ambiguous_columns: tuple[Column, ...] = ()

    def update_columns(self, updates: Sequence[ColumnInfo]) -> ClassifiedTable:
        """Return a copy in which each of `updates` replaces the info of its column."""
        return replace(self, columns=apply_updates(self.columns, updates))


def apply_updates(columns: Columns, updates: Iterable[ColumnInfo]) -> Columns:
    """Replace each of `columns` with the last of `updates` that describes the same column."""
    updates_by_column = {info.column: info for info in updates}
    if not updates_by_column:
        return columns
    return tuple(updates_by_column.get(info.column, info) for info in columns)
