"""Fit one regression per event, and compute abnormal returns and their standard errors."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pandas_capm.analysis.events.offsets import OffsetRange
from pandas_capm.analysis.events.schedule import EventSchedule
from pandas_capm.data.layout import Layout
from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.kernels.inference import compute_degrees_of_freedom
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData


class ObservationIndices(NamedTuple):
    """The location of observations in a `RegressionData`. Absent ones have the index 0."""

    x_indices: IntArray  # columns of `x`
    y_indices: IntArray  # indices into `y.ravel()`
    is_present: BoolArray


class AbnormalReturns(NamedTuple):
    """Excess returns minus the model's predictions."""

    values: FloatArray  # shape (event_count, day_count)
    # Each regressor minus its mean in the estimation period: (term_count, event_count, day_count).
    centered_regressors: FloatArray


@dataclass(frozen=True, eq=False)
class EventRegressions:
    """The OLS fit of each event on its estimation period."""

    schedule: EventSchedule
    layout: Layout
    data: RegressionData  # one series per event: all the rows of its asset
    start_rows: IntArray  # the estimation period within each series
    stop_rows: IntArray
    min_obs: int
    ols: OLSResults

    def locate_observations(
        self, event_indices: IntArray, date_indices: IntArray
    ) -> ObservationIndices:
        """Locate the events' returns on `date_indices`, whose last axis is the event."""
        data = self.data.select_series(event_indices)
        rows = self.layout.count_rows_before(data, date_indices)
        is_same_date = self.layout.find_date_indices(data, rows) == date_indices
        is_present = (rows < data.length) & is_same_date
        return ObservationIndices(
            np.where(is_present, data.x_start + rows, 0),
            np.where(is_present, data.y_start + rows, 0),
            is_present,
        )

    def compute_abnormal_returns(
        self, event_indices: IntArray, offset_range: OffsetRange
    ) -> AbnormalReturns:
        """Return the abnormal returns of these events, with NaN where a return is missing.

        In the estimation period, they are the residuals.
        """
        data = self.data
        schedule = self.schedule
        ols = self.ols.select_fits(event_indices)
        terms = range(ols.k)

        # These arrays have one row per day, so that per-event values broadcast against them.
        positions = schedule.day0_positions[event_indices] + offset_range.offsets[:, None]
        x_indices, y_indices, is_present = self.locate_observations(
            event_indices, schedule.to_date_indices(positions)
        )
        is_present &= (positions >= 0) & (positions < len(schedule.trading_indices))
        centered = np.stack([data.x[term, x_indices] - ols.get_mean(term) for term in terms])
        values = data.y.ravel()[y_indices] - data.rf.take(x_indices, mode="clip") - ols.mean_y
        values -= sum(ols.get_slope(term) * centered[term] for term in terms)
        return AbnormalReturns(np.where(is_present, values, np.nan).T, centered.transpose(0, 2, 1))

    def copy_estimation_data(self) -> EventRegressions:
        """Return regressions that are unaffected by later changes to the caller's data.

        Only the estimation periods can be read from the result, since only their returns are
        copied if that takes less memory than copying all of them.
        """
        data = self.data
        returns = data.y.ravel()
        max_row_count = max(int((self.stop_rows - self.start_rows).max()), 1)
        if max_row_count * data.series_count < returns.size:
            sources = np.minimum(data.y_start + self.start_rows, returns.size - max_row_count)
            destinations = max_row_count * np.arange(data.series_count)
            y = sliding_window_view(returns, max_row_count)[sources]
            y_start = data.y_start - sources + destinations
        else:
            y = returns.copy()
            y_start = data.y_start
        copied_data = replace(data, y=y, y_start=y_start, x=data.x.copy(), rf=data.rf.copy())
        return replace(self, data=copied_data)


def fit_event_regressions(
    sample: Sample, asset_indices: IntArray, schedule: EventSchedule, estimation: OffsetRange
) -> EventRegressions:
    """Fit each event's asset on the event's estimation period."""
    data = sample.data.select_series(asset_indices)
    start_indices, stop_indices = schedule.compute_calendar_ranges(estimation)
    start_rows = sample.layout.count_rows_before(data, start_indices)
    stop_rows = sample.layout.count_rows_before(data, stop_indices)
    # A standard error requires one observation more than the fit itself.
    min_obs = max(sample.min_obs + 1, sample.options.min_obs or estimation.length // 2)
    ols = fit_ols(data.slice_rows(start_rows, stop_rows), min_obs)
    return EventRegressions(schedule, sample.layout, data, start_rows, stop_rows, min_obs, ols)


def compute_car_standard_errors(
    ols: OLSResults, regressor_sums: FloatArray, day_counts: IntArray | int
) -> FloatArray:
    """Return the standard error of a sum of abnormal returns, including estimation error.

    `regressor_sums` has one row per term: its centered values, summed over the same days.
    """
    terms = range(ols.k)
    with np.errstate(all="ignore"):
        residual_variance = ols.residual_ss / compute_degrees_of_freedom(ols)
        # Both factors are multiples of the residual variance.
        mean_factor = day_counts**2 / ols.n
        slope_factor = sum(
            regressor_sums[row] * ols.get_inverse_moment(row, column) * regressor_sums[column]
            for row in terms
            for column in terms
        )
        return np.asarray(np.sqrt(residual_variance * (day_counts + mean_factor + slope_factor)))
