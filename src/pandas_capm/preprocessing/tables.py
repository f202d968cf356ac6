"""The table that a call is made on, which supplies the assets and any named columns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.data.row_levels import ConstantLevels
from pandas_capm.data.series_block import ASSETS, SeriesBlock
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.errors import CapmError
from pandas_capm.numeric import format_value
from pandas_capm.preprocessing.blocks import build_block, check_row_count, extract_values
from pandas_capm.preprocessing.frames import (
    drop_constant_levels,
    get_adjusted_names,
    is_pandas,
    list_download_notes,
    normalize_price_frame,
)
from pandas_capm.timeseries.time_index import UNBOUNDED, DateRange, TimeIndex


class ColumnSource(NamedTuple):
    """Series that an argument such as `market` can select by label."""

    labels: pd.Index[Any]
    extract_column: Callable[[int, str], SeriesBlock]  # takes an index in `labels` and a role
    contains_assets: bool = False  # whether `labels` are the assets' names, in the same order

    @classmethod
    def from_block(cls, block: SeriesBlock, *, contains_assets: bool = False) -> ColumnSource:
        """Return a source of the columns of a block that was built from a DataFrame."""
        assert isinstance(block.names, pd.Index)
        return cls(block.names, partial(_extract_column, block), contains_assets)


def _extract_column(block: SeriesBlock, index: int, role: str) -> SeriesBlock:
    values = block.values[index : index + 1]
    return SeriesBlock.from_values(values, [block.names[index]], block.layout, role)


class Table(ABC):
    """The caller's data, converted to numbers and limited to the requested dates."""

    assets: SeriesBlock
    is_single_asset = False
    adjusted_names: frozenset[Hashable] = frozenset()
    download_notes: tuple[str, ...] = ()
    constant_levels: ConstantLevels | None = None

    @abstractmethod
    def list_column_sources(self) -> list[ColumnSource]:
        """Return the sources in which to look up a label, in order of precedence."""

    @abstractmethod
    def convert_argument(self, data: Any, role: str) -> SeriesBlock:
        """Convert other data, on the table's rows if they have the same labels or none."""


class WideTable(Table):
    """A Series, an array, or a DataFrame with one column per asset."""

    def __init__(self, data: Any, date_range: DateRange) -> None:
        self._date_range = date_range
        data, self.constant_levels = drop_constant_levels(data)
        self._index = data.index if is_pandas(data) else None
        self._is_frame = isinstance(data, pd.DataFrame)
        if self._is_frame:
            data = normalize_price_frame(data)
        self.assets = build_block(data, ASSETS, date_range)
        self._row_count = len(data)
        self.is_single_asset = not self._is_frame and len(self.assets.names) == 1
        self.adjusted_names = get_adjusted_names(data)
        self.download_notes = list_download_notes(data)

    def list_column_sources(self) -> list[ColumnSource]:
        if not self._is_frame:
            return []
        return [ColumnSource.from_block(self.assets, contains_assets=True)]

    def convert_argument(self, data: Any, role: str) -> SeriesBlock:
        layout = self.assets.layout
        if is_pandas(data):
            data, _ = drop_constant_levels(data)
            has_table_rows = self._has_table_index(data)
            if isinstance(data, pd.DataFrame):
                data = normalize_price_frame(data)
                has_table_rows = has_table_rows and self._has_table_index(data)
            # Rate quotes keep their own dates, because a quote on an incomplete period counts.
            keeps_own_dates = role == "rf_annual" and self._date_range != UNBOUNDED
            if keeps_own_dates or not has_table_rows:
                return _align_by_label(build_block(data, role, self._date_range), layout.dates)
        check_row_count(data, self._row_count, role)
        values, names = extract_values(data, role, layout.dates.source_rows)
        return SeriesBlock.from_values(values, names, layout, role)

    def _has_table_index(self, data: pd.DataFrame | pd.Series[Any]) -> bool:
        """Return whether `data` pair with the table by position."""
        table_index, index = self._index, data.index
        if table_index is None or table_index is index or table_index.is_(index):
            return True
        # Equal instants in two time zones can have different local dates, so dtypes must match.
        return bool(table_index.dtype == index.dtype and table_index.equals(index))


def _align_by_label(block: SeriesBlock, asset_dates: TimeIndex) -> SeriesBlock:
    """Pair undated labels by equality. Dated blocks are returned as is and aligned later."""
    role = block.role
    if block.dates.is_dated and asset_dates.is_dated:
        return block
    if block.dates.is_dated or asset_dates.is_dated:
        dated_role, undated_role = (ASSETS, role) if asset_dates.is_dated else (role, ASSETS)
        raise CapmError(
            f"the rows of {dated_role} have dates, but those of {undated_role} do not.",
            f"Give both a date index, or pair by position by passing {role} as .to_numpy().",
        )

    asset_labels, block_labels = asset_dates.labels, block.dates.labels
    if _is_default_index(asset_labels) and _is_default_index(block_labels):
        check_row_count(block_labels, len(asset_labels), role)
    _check_unique_labels(asset_labels, ASSETS)
    _check_unique_labels(block_labels, role)
    rows = block_labels.get_indexer(asset_labels)
    if (rows < 0).all():
        raise CapmError(
            f"the returns and {role} share no labels; their first labels are "
            f"{format_value(asset_labels[0])} and {format_value(block_labels[0])}.",
            "Give both the same row labels or dates.",
        )
    values = np.where(rows < 0, np.nan, block.values[:, rows])
    return replace(block, values=values, layout=WideLayout(asset_dates))


def _is_default_index(labels: pd.Index[Any]) -> bool:
    return isinstance(labels, pd.RangeIndex) and labels.start == 0


def _check_unique_labels(labels: pd.Index[Any], role: str) -> None:
    if not labels.is_unique:
        label = labels[labels.duplicated()][0]
        raise CapmError(
            f"the label {format_value(label)} appears more than once in {role}.",
            "Keep one row for each label.",
        )
