"""Rolling, expanding and exponentially weighted windows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeAlias

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.estimators.inactivity import find_inactive_periods
from pandas_capm.estimators.windows import FitReader
from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_prefix_sums,
    find_asof_indices,
    match_keys,
)
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.kernels.regression_data import UNWEIGHTED, RegressionData
from pandas_capm.kernels.rolling_ols import fit_ols_windows, refine_window_residual_ss
from pandas_capm.kernels.row_windows import PeriodRanges, RowWindows
from pandas_capm.timeseries.window_bounds import WindowBounds

# A `FitReader` that also receives the slice of all fits that its batch covers.
BatchReader: TypeAlias = Callable[
    [OLSResults, Callable[[], RegressionData], slice], Sequence[FloatArray]
]
_WINDOWS_PER_BATCH = 40_000


@dataclass(frozen=True, eq=False)
class RollingWindows:
    """One fit per asset and reporting period. `FitWindows` documents the shared methods."""

    is_full_sample: ClassVar[bool] = False
    sample: Sample
    bounds: WindowBounds
    row_windows: RowWindows
    end_rows: IntArray | None  # each window's last row; None if every asset has every window
    decay_factors: FloatArray  # per row: the share of its weight that the past keeps, for ewm
    rejected_mask: BoolArray | None = None  # the fits whose results are NaN

    @classmethod
    def from_bounds(cls, sample: Sample, bounds: WindowBounds) -> RollingWindows:
        """Convert windows on the sample's calendar to windows on each asset's rows."""
        bounds = _move_steps_to_asset_dates(sample, bounds)
        inactive_periods = None
        if bounds.requires_recent_return:
            inactive_periods = find_inactive_periods(sample, bounds.last_indices)
        return cls._locate_rows(sample, bounds, inactive_periods)

    @classmethod
    def _locate_rows(
        cls, sample: Sample, bounds: WindowBounds, inactive_periods: PeriodRanges | None
    ) -> RollingWindows:
        data, layout = sample.data, sample.layout
        if bounds.required_start_indices is None:
            first_valid_periods = np.zeros(data.series_count, np.int64)
        else:
            first_rows, _ = data.find_complete_bounds()
            first_dates = np.maximum(layout.find_date_indices(data, first_rows), 0)
            first_valid_periods = np.searchsorted(bounds.required_start_indices, first_dates)
        row_windows, end_rows = layout.build_row_windows(bounds, data, first_valid_periods)
        row_windows = row_windows._replace(inactive_periods=inactive_periods)

        decay_factors = UNWEIGHTED
        if bounds.ages is not None:
            ages = layout.broadcast_to_rows(bounds.ages)
            decay_factors = 0.5 ** np.maximum(np.diff(ages, prepend=ages[0]), 0)
        return cls(sample, bounds, row_windows, end_rows, decay_factors)

    @property
    def fit_counts(self) -> IntArray:
        return self.row_windows.window_counts

    @property
    def period_indices(self) -> IntArray:
        periods = self.row_windows.periods
        return np.tile(periods, self.sample.asset_count) if self.end_rows is None else periods

    def compute_date_bounds(self) -> tuple[IntArray, IntArray]:
        periods = self.period_indices
        return (
            self.bounds.first_indices.take(periods, mode="clip"),
            self.bounds.last_indices.take(periods, mode="clip"),
        )

    def find_fit_indices(self, asset_indices: IntArray, date_indices: IntArray) -> IntArray:
        """Return the index of the fit that is reported for each pair of asset and date."""
        period_count = len(self.bounds.last_indices)
        all_dates = np.arange(len(self.sample.calendar))
        periods = np.searchsorted(self.bounds.result_indices, all_dates).take(date_indices)
        keys = asset_indices * period_count + periods
        if self.end_rows is None:
            return np.asarray(keys)
        asset_keys = np.repeat(np.arange(self.sample.asset_count) * period_count, self.fit_counts)
        return np.searchsorted(asset_keys + self.period_indices, keys)

    def compute_table_rows(self, data: RegressionData, table_rows: list[int]) -> FloatArray:
        """Return only these rows of the fit table, which is faster than computing all of it."""
        values = fit_ols_windows(data, self.row_windows, table_rows, self.decay_factors)
        if self.rejected_mask is not None:
            values[:, self.rejected_mask] = np.nan
        return values

    def compute_betas(self, data: RegressionData) -> FloatArray:
        term_count = len(data.x)
        beta_row = fit_table.get_swept_row(term_count, 0, term_count)
        betas: FloatArray = self.compute_table_rows(data, [beta_row])[0]
        return betas

    def measure_fits(self, data: RegressionData, read: FitReader) -> Sequence[FloatArray]:
        return self.measure_in_batches(data, lambda ols, get_data, _: read(ols, get_data))

    def measure_in_batches(self, data: RegressionData, read: BatchReader) -> list[FloatArray]:
        """Like `measure_fits`, for a few assets at a time, which bounds the memory used."""
        fit_offsets = compute_prefix_sums(self.fit_counts)
        fit_count = int(fit_offsets[-1])

        def measure_batch(start: int, stop: int) -> Sequence[FloatArray]:
            batch_data = data.select_series(slice(start, stop))
            batch_windows = self.row_windows.select_series(slice(start, stop))
            fits = slice(fit_offsets[start], fit_offsets[stop])
            ols = self._fit_batch(batch_data, batch_windows, fits)
            return read(ols, lambda: batch_windows.to_regression_data(batch_data), fits)

        # An empty batch shows how many arrays `read` returns, and their types.
        results = [np.empty(fit_count, values.dtype) for values in measure_batch(0, 0)]

        def store_batch(start: int, stop: int) -> None:
            for result, values in zip(results, measure_batch(start, stop), strict=True):
                result[fit_offsets[start] : fit_offsets[stop]] = values

        value_count = data.value_count + fit_count
        run_in_parallel(
            store_batch, data.series_count, value_count, fit_count // _WINDOWS_PER_BATCH
        )
        return results

    def _fit_batch(self, data: RegressionData, windows: RowWindows, fits: slice) -> OLSResults:
        row_counts = None
        if len(self.decay_factors):  # With weights, `n` is an effective size and not a count.
            row_counts = fit_ols_windows(data, windows, [fit_table.SIZE])[0]
        table = fit_ols_windows(data, windows, decay_factors=self.decay_factors)
        ols = OLSResults(table, len(data.x), row_counts)
        refine_window_residual_ss(data, windows, self.decay_factors, ols)
        if self.rejected_mask is not None:
            is_rejected = self.rejected_mask[fits]
            ols.table[:, is_rejected] = np.nan
            ols.n[is_rejected] = 0
            ols.rows_used[is_rejected] = 0
        return ols

    def trim_windows(
        self, skip_first: int = 0, skip_last: int = 0, max_length: int | None = None
    ) -> RollingWindows:
        bounds = self.bounds.trim_windows(skip_first, skip_last, max_length)
        windows = self._locate_rows(self.sample, bounds, self.row_windows.inactive_periods)
        return replace(windows, rejected_mask=self.rejected_mask)

    def select_assets(self, asset_indices: IntArray) -> RollingWindows:
        inactive_periods = self.row_windows.select_series(asset_indices).inactive_periods
        sample = self.sample.select_assets(asset_indices)
        return self._locate_rows(sample, self.bounds, inactive_periods)


def _move_steps_to_asset_dates(sample: Sample, bounds: WindowBounds) -> WindowBounds:
    """End a step's window at the row that reports it, if an asset lacks the step's last date.

    A window that ended after that row would depend on later dates.
    """
    layout, calendar = sample.layout, sample.calendar
    if bounds.move_ends is None:
        return bounds
    step_ends = bounds.last_indices
    if layout.source_index is not None:
        row_bounds = bounds.move_ends(np.arange(len(calendar)))
        return replace(row_bounds, step_ends=step_ends)
    if sample.result_dates is calendar:
        return bounds
    _, is_asset_date = match_keys(sample.result_dates.ordinals, calendar.ordinals)
    asset_dates = np.flatnonzero(is_asset_date)
    last_positions = np.unique(find_asof_indices(asset_dates, step_ends))
    return bounds.move_ends(asset_dates[last_positions[last_positions >= 0]])
