"""The interface that hides whether a table is wide or long.

Values are always an array of shape (series_count, row_count). The rows are divided into segments,
each in ascending date order. A wide table has one segment and one series per asset. A long table
has one series and one segment per asset. Code that iterates over rows and stops at
`segment_offsets` therefore works for both.
"""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray, RowSelector, shift_values
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.row_windows import RowWindows
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.window_bounds import WindowBounds


class DateOrder(NamedTuple):
    """The observations of a `RegressionData`, sorted by date for cross-sectional analysis."""

    asset_indices: IntArray
    x_indices: IntArray  # each observation's column in `RegressionData.x`
    y_indices: IntArray  # each observation's index in `RegressionData.y.ravel()`
    date_indices: IntArray
    date_offsets: IntArray  # where each date's observations start, then the observation count


class Layout(ABC):
    """The mapping between the rows of a table and its dates."""

    dates: TimeIndex
    date_indices: IntArray  # each row's index in `dates`
    segment_offsets: IntArray  # where each segment starts, then the row count
    is_long: bool  # whether a date can have several rows
    # If True, a date that a segment lacks is a non-trading day. If False, it is a missing value.
    has_per_asset_calendar: bool
    source_index: pd.Index[Any] | None  # the index of the caller's long table, if there is one
    source_rows: IntArray | None  # each row's position in `source_index`; None if identical

    @abstractmethod
    def locate_series(self, selected_series: IntArray) -> tuple[IntArray, IntArray, IntArray]:
        """Return each series' offset in the flattened values, its first row and its row count."""

    @abstractmethod
    def select_rows(self, rows: RowSelector) -> Layout:
        """Return the layout of only these rows."""

    @abstractmethod
    def replace_dates(self, dates: TimeIndex, date_indices: IntArray) -> Layout:
        """Return the same rows, dated at `date_indices` in `dates`."""

    @abstractmethod
    def reindex(
        self, calendar: TimeIndex, arrays: list[FloatArray]
    ) -> tuple[Layout, list[FloatArray]]:
        """Move `arrays` onto `calendar`, discarding values on any other date."""

    @abstractmethod
    def drop_missing_rows(self, arrays: list[FloatArray]) -> tuple[Layout, list[FloatArray]]:
        """Remove from each series the rows on which `arrays[0]` is NaN."""

    @abstractmethod
    def align_values(self, values: FloatArray, target: Layout) -> FloatArray:
        """Return `values` on the rows of `target`, with NaN on dates that they lack."""

    @abstractmethod
    def broadcast_to_rows(self, values_by_date: Any) -> Any:
        """Repeat each date's value on every row of that date."""

    @abstractmethod
    def reduce_to_dates(self, values: FloatArray, series_label: str | None = None) -> FloatArray:
        """Invert `broadcast_to_rows`.

        If `series_label` is given, raise a CapmError that names it when a date's rows differ.
        """

    @abstractmethod
    def lag_values(self, values: FloatArray, lag: int) -> FloatArray:
        """Return each series' value `lag` dates earlier, or later if `lag` is negative."""

    @abstractmethod
    def to_dense(self, values: FloatArray, data: RegressionData) -> FloatArray:
        """Return `values` with one row per asset of `data` and one column per date."""

    @abstractmethod
    def sort_by_date(self, data: RegressionData) -> DateOrder:
        """Return the observations of `data` in date order, without making the table dense."""

    @abstractmethod
    def find_dates_with_data(self, data: RegressionData) -> BoolArray:
        """Return, for each date, whether any asset of `data` has a value."""

    @abstractmethod
    def count_rows_before(self, data: RegressionData, date_indices: IntArray) -> IntArray:
        """Return, for each asset of `data`, how many of its rows precede its date index."""

    @abstractmethod
    def build_row_windows(
        self, bounds: WindowBounds, data: RegressionData, first_valid_periods: IntArray
    ) -> tuple[RowWindows, IntArray | None]:
        """Convert windows of dates to windows of rows.

        The second result is each window's last row, or None if every asset has every window.
        """

    def mark_segment_starts(self) -> BoolArray:
        """Return, for each row, whether it is the first of its segment."""
        is_start = np.zeros(self.segment_offsets[-1] + 1, bool)
        is_start[self.segment_offsets] = True
        return is_start[:-1]

    def find_final_date_indices(self) -> IntArray:
        """Return the index of the date on which each segment's calendar ends."""
        if not self.has_per_asset_calendar:
            return np.full(len(self.segment_offsets) - 1, len(self.dates) - 1)
        return self.date_indices[np.maximum(self.segment_offsets[1:] - 1, 0)]

    def find_date_indices(self, data: RegressionData, rows: IntArray) -> IntArray:
        """Return the date index of one row per asset of `data`, or -1 where the row is -1."""
        return np.where(rows < 0, -1, self.date_indices.take(data.x_start + rows, mode="clip"))

    def lag_shared_series(self, values_by_date: FloatArray, lag: int) -> FloatArray:
        """Like `lag_values`, for a series that is known even on dates that a segment lacks."""
        lagged: FloatArray = self.broadcast_to_rows(shift_values(values_by_date, lag))
        if self.is_long and self.has_per_asset_calendar:
            # An asset fitted alone would have no market data beyond its own first or last date.
            offsets = self.segment_offsets
            boundary_rows = offsets[:-1] if lag > 0 else offsets[1:] - 1
            boundary_dates = self.date_indices.take(boundary_rows, mode="clip")
            distances = np.abs(self.date_indices - np.repeat(boundary_dates, np.diff(offsets)))
            lagged[distances < abs(lag)] = np.nan
        return lagged

    def compute_trailing_sums(self, values: FloatArray, date_count: int) -> FloatArray:
        """Sum each row's value and its segment's values over the last `date_count` dates."""
        sums = values.copy()
        segment_numbers = np.cumsum(self.mark_segment_starts())
        # Rows that are off the calendar share a date index, so the row lag can exceed date_count.
        for lag in itertools.count(1):
            is_in_window = self.date_indices[lag:] - self.date_indices[:-lag] < date_count
            is_in_window &= segment_numbers[lag:] == segment_numbers[:-lag]
            if not is_in_window.any():
                break
            if is_in_window.all():
                sums[..., lag:] += values[..., :-lag]
            else:
                sums[..., lag:] += is_in_window * values[..., :-lag]
        return sums
