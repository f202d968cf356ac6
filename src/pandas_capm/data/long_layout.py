"""The layout of a table with one row per asset and date."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.layout import DateOrder, Layout
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    RowSelector,
    compute_offsets,
    compute_prefix_sums,
    match_keys,
)
from pandas_capm.kernels.copying import gather_rows
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.row_windows import PeriodBounds, RowWindows, compute_row_windows
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.window_bounds import WindowBounds


def build_row_keys(segment_starts: IntArray, date_indices: IntArray) -> IntArray:
    """Pack each row's segment and date into one integer that ascends along the table."""
    return (segment_starts << 32) + date_indices


@dataclass(frozen=True, eq=False)
class LongLayout(Layout):
    """Rows sorted by asset and then by date. `Layout` documents the fields and methods."""

    dates: TimeIndex
    date_indices: IntArray
    segment_offsets: IntArray
    source_index: pd.Index[Any] | None = None
    source_rows: IntArray | None = None
    has_per_asset_calendar: bool = True
    has_merged_dates: bool = False  # whether assets gave one period different dates
    is_long = True

    @cached_property
    def _row_keys(self) -> IntArray:
        segment_starts = np.repeat(self.segment_offsets[:-1], np.diff(self.segment_offsets))
        return build_row_keys(segment_starts, self.date_indices)

    def locate_series(self, selected_series: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        first_rows = self.segment_offsets[selected_series]
        return first_rows, first_rows, self.segment_offsets[selected_series + 1] - first_rows

    def select_rows(self, rows: RowSelector) -> LongLayout:
        row_indices = np.arange(len(self.date_indices))[rows]
        date_indices = self.date_indices[row_indices]
        used_dates = slice(0, 0)
        if len(date_indices):
            used_dates = slice(int(date_indices.min()), int(date_indices.max()) + 1)
        return replace(
            self,
            dates=self.dates.select_rows(used_dates),
            date_indices=date_indices - used_dates.start,
            segment_offsets=np.searchsorted(row_indices, self.segment_offsets),
            source_rows=row_indices if self.source_rows is None else self.source_rows[row_indices],
        )

    def replace_dates(self, dates: TimeIndex, date_indices: IntArray) -> Layout:
        is_used = np.bincount(date_indices, minlength=len(dates)) > 0
        new_indices = is_used.cumsum(dtype=np.int32) - 1
        return replace(
            self, dates=dates.select_rows(is_used), date_indices=new_indices[date_indices]
        )

    def reindex(
        self, calendar: TimeIndex, arrays: list[FloatArray]
    ) -> tuple[Layout, list[FloatArray]]:
        # A row that is off the calendar stays as NaN, so that it still gets a rolling result.
        calendar_indices, is_match = match_keys(calendar.ordinals, self.dates.ordinals)
        if not is_match.all():
            is_row_on_calendar = self.broadcast_to_rows(is_match)
            arrays = [np.where(is_row_on_calendar, values, np.nan) for values in arrays]
        date_indices = self.broadcast_to_rows(calendar_indices.astype(np.int32))
        return replace(self, dates=calendar, date_indices=date_indices), arrays

    def drop_missing_rows(self, arrays: list[FloatArray]) -> tuple[Layout, list[FloatArray]]:
        is_present = ~np.isnan(arrays[0][0])
        layout = replace(self.select_rows(is_present), has_per_asset_calendar=True)
        return layout, [values[:, is_present] for values in arrays]

    def align_values(self, values: FloatArray, target: Layout) -> FloatArray:
        # A long series is always a column of the assets' table, so it already has their rows.
        return values

    def broadcast_to_rows(self, values_by_date: Any) -> Any:
        return gather_rows(values_by_date, self.date_indices)

    def reduce_to_dates(self, values: FloatArray, series_label: str | None = None) -> FloatArray:
        if values.ndim == 2:
            return np.stack([self.reduce_to_dates(series, series_label) for series in values])
        date_indices = self.date_indices
        is_present = ~np.isnan(values)
        if not is_present.all():
            date_indices, values = date_indices[is_present], values[is_present]
        values_by_date = np.full(len(self.dates), np.nan)
        values_by_date[date_indices] = values
        if series_label is not None:
            is_equal = np.isclose(values_by_date[date_indices], values, rtol=1e-9, atol=1e-12)
            if not is_equal.all():
                location = self.dates.format_location(date_indices[is_equal.argmin()])
                raise CapmError(
                    f"this call requires one value of {series_label} per date, but it differs "
                    f"between assets {location}.",
                    "Fit each group of assets separately.",
                )
        return values_by_date

    def lag_values(self, values: FloatArray, lag: int) -> FloatArray:
        target_keys = self._row_keys - lag
        rows = np.minimum(np.searchsorted(self._row_keys, target_keys), len(target_keys) - 1)
        return np.where(self._row_keys[rows] == target_keys, values[..., rows], np.nan)

    def to_dense(self, values: FloatArray, data: RegressionData) -> FloatArray:
        asset_indices, rows = _enumerate_table_rows(data)
        is_present = ~np.isnan(values[0, rows])
        asset_indices, rows = asset_indices[is_present], rows[is_present]
        dense = np.full((data.series_count, len(self.dates)), np.nan)
        dense[asset_indices, self.date_indices[rows]] = values[0, rows]
        return dense

    def sort_by_date(self, data: RegressionData) -> DateOrder:
        asset_indices, rows = _enumerate_table_rows(data)
        date_indices = self.date_indices[rows]
        # NumPy uses a radix sort for small integer types.
        order = np.argsort(date_indices.astype(np.min_scalar_type(len(self.dates))), kind="stable")
        rows = rows[order]
        return DateOrder(
            asset_indices=asset_indices[order],
            x_indices=rows,
            y_indices=rows,
            date_indices=date_indices[order],
            date_offsets=compute_prefix_sums(np.bincount(date_indices, minlength=len(self.dates))),
        )

    def find_dates_with_data(self, data: RegressionData) -> BoolArray:
        _, rows = _enumerate_table_rows(data)
        is_present = ~np.isnan(data.y[0, rows])
        return np.bincount(self.date_indices[rows], is_present, len(self.dates)) > 0

    def count_rows_before(self, data: RegressionData, date_indices: IntArray) -> IntArray:
        rows = np.searchsorted(self._row_keys, build_row_keys(data.x_start, date_indices))
        return np.asarray(np.clip(rows - data.x_start, 0, data.length))

    def build_row_windows(
        self, bounds: WindowBounds, data: RegressionData, first_valid_periods: IntArray
    ) -> tuple[RowWindows, IntArray | None]:
        step_ends = bounds.result_indices if bounds.step_ends is None else bounds.step_ends
        period_by_date = np.searchsorted(step_ends, np.arange(len(self.dates)))
        first_indices, last_indices = bounds.first_indices, bounds.last_indices
        min_obs = bounds.min_obs
        if period_by_date[-1] == len(last_indices):
            # Dates after the last step belong to an extra period, which never has a result.
            first_indices = np.append(first_indices, first_indices[-1])
            last_indices = np.append(last_indices, last_indices[-1])
            min_obs = np.append(min_obs, np.inf)
        window_by_date = period_by_date if bounds.step_ends is None else np.arange(len(self.dates))
        window_counts, (start_rows, stop_rows, periods, end_rows) = compute_row_windows(
            self.date_indices.astype(np.int32, copy=False),
            data.x_start,
            data.length,
            PeriodBounds(period_by_date, window_by_date, first_indices, last_indices),
        )
        windows = RowWindows(
            start_rows=start_rows,
            stop_rows=stop_rows,
            periods=periods,
            offsets=compute_offsets(window_counts),
            window_counts=window_counts,
            first_valid_periods=first_valid_periods,
            min_obs=min_obs,
        )
        return windows, end_rows


def _enumerate_table_rows(data: RegressionData) -> tuple[IntArray, IntArray]:
    """Return the asset index and the table row of every observation in `data`."""
    asset_indices, rows = data.enumerate_rows()
    rows += data.x_start[asset_indices]
    return asset_indices, rows
