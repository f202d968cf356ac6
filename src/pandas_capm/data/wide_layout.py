"""The layout of a table with one row per date."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pandas_capm.data.layout import DateOrder, Layout
from pandas_capm.data.long_layout import LongLayout
from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    RowSelector,
    match_keys,
    shift_values,
)
from pandas_capm.kernels.copying import take_columns
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.row_windows import RowWindows
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.window_bounds import WindowBounds


@dataclass(frozen=True, eq=False)
class WideLayout(Layout):
    """One row per date, shared by all series. `Layout` documents the methods."""

    dates: TimeIndex
    is_long = False
    has_per_asset_calendar = True
    source_index = None
    source_rows = None

    @cached_property
    def date_indices(self) -> IntArray:  # type: ignore[override]
        return np.arange(len(self.dates))

    @cached_property
    def segment_offsets(self) -> IntArray:  # type: ignore[override]
        return np.array([0, len(self.dates)])

    def locate_series(self, selected_series: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        row_count = len(self.dates.ordinals)
        first_rows = np.zeros(len(selected_series), np.int64)
        return selected_series * row_count, first_rows, first_rows + row_count

    def select_rows(self, rows: RowSelector) -> Layout:
        return WideLayout(self.dates.select_rows(rows))

    def replace_dates(self, dates: TimeIndex, date_indices: IntArray) -> Layout:
        return WideLayout(dates.select_rows(date_indices))

    def reindex(
        self, calendar: TimeIndex, arrays: list[FloatArray]
    ) -> tuple[Layout, list[FloatArray]]:
        return WideLayout(calendar), [self._reindex_values(values, calendar) for values in arrays]

    def _reindex_values(self, values: FloatArray, calendar: TimeIndex) -> FloatArray:
        if calendar is self.dates:
            return values
        if len(self.dates) == 0:
            return np.full((len(values), len(calendar)), np.nan)
        rows, is_match = match_keys(self.dates.ordinals, calendar.ordinals)
        if len(rows) and is_match.all() and rows[-1] - rows[0] == len(rows) - 1:
            return values[:, rows[0] : rows[-1] + 1]
        reindexed = take_columns(values, rows)
        reindexed[:, ~is_match] = np.nan
        return reindexed

    def drop_missing_rows(self, arrays: list[FloatArray]) -> tuple[Layout, list[FloatArray]]:
        series_count, row_count = arrays[0].shape
        if series_count == 1 or not np.isnan(arrays[0]).any():
            is_present = ~np.isnan(arrays[0][0])
            return self.select_rows(is_present), [values[:, is_present] for values in arrays]
        # The series keep different dates, which only a long layout can represent.
        long_layout = LongLayout(
            self.dates,
            date_indices=np.tile(self.date_indices, series_count),
            segment_offsets=row_count * np.arange(series_count + 1),
        )
        stacked = [np.broadcast_to(values, arrays[0].shape).reshape(1, -1) for values in arrays]
        return long_layout.drop_missing_rows(stacked)

    def align_values(self, values: FloatArray, target: Layout) -> FloatArray:
        aligned: FloatArray = target.broadcast_to_rows(self._reindex_values(values, target.dates))
        return aligned

    def broadcast_to_rows(self, values_by_date: Any) -> Any:
        return values_by_date

    def reduce_to_dates(self, values: FloatArray, series_label: str | None = None) -> FloatArray:
        return values

    def lag_values(self, values: FloatArray, lag: int) -> FloatArray:
        return shift_values(values, lag)

    def to_dense(self, values: FloatArray, data: RegressionData) -> FloatArray:
        series_indices = data.y_start // values.shape[1]
        if np.array_equal(series_indices, np.arange(len(values))):
            return values
        return np.asarray(values[series_indices])

    def sort_by_date(self, data: RegressionData) -> DateOrder:
        date_count = len(self.date_indices)
        date_indices = np.repeat(self.date_indices, data.series_count)
        return DateOrder(
            asset_indices=np.tile(np.arange(data.series_count), date_count),
            x_indices=date_indices,
            y_indices=np.add.outer(self.date_indices, data.y_start).ravel(),
            date_indices=date_indices,
            date_offsets=data.series_count * np.arange(date_count + 1),
        )

    def find_dates_with_data(self, data: RegressionData) -> BoolArray:
        return np.asarray(~np.isnan(self.to_dense(data.y, data)).all(axis=0))

    def count_rows_before(self, data: RegressionData, date_indices: IntArray) -> IntArray:
        return np.clip(date_indices, 0, data.length)

    def build_row_windows(
        self, bounds: WindowBounds, data: RegressionData, first_valid_periods: IntArray
    ) -> tuple[RowWindows, IntArray | None]:
        window_count = len(bounds.first_indices)
        windows = RowWindows(
            start_rows=bounds.first_indices.astype(np.int32),
            stop_rows=(bounds.last_indices + 1).astype(np.int32),
            periods=np.arange(window_count, dtype=np.int32),
            offsets=np.zeros_like(first_valid_periods),
            window_counts=np.full_like(first_valid_periods, window_count),
            first_valid_periods=first_valid_periods,
            min_obs=bounds.min_obs,
        )
        return windows, None
