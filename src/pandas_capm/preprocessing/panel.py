"""A long table, with one row per asset and date, as the table of a call."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.data.series_block import ASSETS, SeriesBlock, SeriesNames, to_name_index
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.preprocessing.blocks import build_block, check_row_count, extract_values
from pandas_capm.preprocessing.column_names import find_column_index
from pandas_capm.preprocessing.frames import (
    drop_constant_levels,
    get_adjusted_names,
    is_pandas,
    list_download_notes,
    normalize_price_frame,
)
from pandas_capm.preprocessing.panel_layout import build_long_layout
from pandas_capm.preprocessing.tables import ColumnSource, Table
from pandas_capm.timeseries.time_index import DateRange


class PanelColumns(NamedTuple):
    """The labels of a long table's three columns or index levels."""

    asset: Hashable
    date: Hashable
    returns: Hashable


class LongTable(Table):
    """A long DataFrame whose rows may be in any order."""

    def __init__(self, frame: pd.DataFrame, columns: PanelColumns, date_range: DateRange) -> None:
        self._frame = frame
        self._date_range = date_range
        self.adjusted_names = get_adjusted_names(frame)
        self.download_notes = list_download_notes(frame)
        asset_ids = self._get_column(columns.asset, "asset")
        dates = self._get_column(columns.date, "date")
        returns = self._get_column(columns.returns, "returns")
        names, self._layout = build_long_layout(asset_ids, dates, date_range)
        try:
            name_order = names.argsort()
        except TypeError:  # Identifiers of mixed types keep their order of appearance.
            name_order = np.arange(len(names))
        values, _ = self._extract_sorted_values(returns, ASSETS)
        self.assets = SeriesBlock(values, names[name_order], self._layout, ASSETS, name_order)

    def list_column_sources(self) -> list[ColumnSource]:
        asset_names = to_name_index(self.assets.names)
        return [
            ColumnSource(self._frame.columns, self._extract_column),
            ColumnSource(asset_names, self._extract_asset, contains_assets=True),
        ]

    def convert_argument(self, data: Any, role: str) -> SeriesBlock:
        if not is_pandas(data) or data.index.equals(self._frame.index):
            check_row_count(data, len(self._frame), role)
            values, names = self._extract_sorted_values(data, role)
            return SeriesBlock.from_values(values, names, self._layout, role)

        data, _ = drop_constant_levels(data)
        if isinstance(data, pd.DataFrame):
            data = normalize_price_frame(data)
        block = build_block(data, role, self._date_range)
        if not (block.dates.is_dated and self.assets.dates.is_dated):
            raise CapmError(
                f"{role} has neither the table's index nor dates in common with it.",
                "Make it a column of the table.",
            )
        return block

    def _get_column(self, label: Hashable, role: str) -> pd.Series[Any]:
        """Return the column or the index level with this label."""
        frame = self._frame
        if label is not None and label not in frame.columns and label in frame.index.names:
            level_values = frame.index.get_level_values(label)  # type: ignore[arg-type]
            return pd.Series(level_values, frame.index, copy=False)
        return frame.iloc[:, find_column_index(frame.columns, label, role)]

    def _extract_column(self, column_index: int, role: str) -> SeriesBlock:
        return self.convert_argument(self._frame.iloc[:, column_index], role)

    def _extract_asset(self, asset_index: int, role: str) -> SeriesBlock:
        """Return one asset's rows as a dated series, for use as the market or a factor."""
        segment = self.assets.selected_series[asset_index]
        offsets = self._layout.segment_offsets
        rows = slice(offsets[segment], offsets[segment + 1])
        name = self.assets.names[asset_index]
        if rows.start == rows.stop:
            raise CapmError(
                f"{role} ({name!r}) has no rows in the requested date range.",
                "Widen the date range.",
            )
        dates = self._layout.dates.select_rows(self._layout.date_indices[rows])
        return SeriesBlock.from_values(self.assets.values[:, rows], [name], WideLayout(dates), role)

    def _extract_sorted_values(self, data: Any, role: str) -> tuple[FloatArray, SeriesNames]:
        return extract_values(data, role, self._layout.source_rows, self._layout.segment_offsets)
