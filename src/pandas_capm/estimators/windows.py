"""The rows of each fit: the full sample, or each rolling window.

Estimators are written against `FitWindows`, so each works for full samples, windows and panels.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, TypeAlias

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.residuals import refine_residual_ss

# Takes OLS results and returns arrays with one value per fit. If it needs the observations, it
# calls its second argument, which returns them with one series per fit.
FitReader: TypeAlias = Callable[[OLSResults, Callable[[], RegressionData]], Sequence[FloatArray]]


class FitWindows(Protocol):
    """A set of fits. Results have one value per fit, ordered by asset and then by date."""

    is_full_sample: ClassVar[bool]

    @property
    def sample(self) -> Sample: ...

    @property
    def fit_counts(self) -> IntArray:
        """The number of fits of each asset."""

    @property
    def period_indices(self) -> IntArray:
        """Each fit's reporting period. Fits with the same value form a cross-section."""

    def compute_betas(self, data: RegressionData) -> FloatArray:
        """Return each fit's OLS slope on the first regressor of `data`."""

    def measure_fits(self, data: RegressionData, read: FitReader) -> Sequence[FloatArray]:
        """Fit `data` by OLS in each window, and return what `read` computes from the results."""

    def trim_windows(
        self, skip_first: int = 0, skip_last: int = 0, max_length: int | None = None
    ) -> FitWindows:
        """Return the same fits without their first or last dates, or on their last dates only."""

    def select_assets(self, asset_indices: IntArray) -> FitWindows:
        """Return the fits of only these assets."""

    def compute_date_bounds(self) -> tuple[IntArray, IntArray]:
        """Return the calendar index of each fit's first and last date."""


@dataclass(frozen=True, eq=False)
class FullSampleWindow:
    """One fit per asset. `FitWindows` documents the methods."""

    is_full_sample: ClassVar[bool] = True
    sample: Sample
    min_obs: FloatArray | int = 0
    max_length: int | None = None  # if set, only each asset's last dates are used

    @property
    def fit_counts(self) -> IntArray:
        return np.ones(self.sample.asset_count, np.int64)

    @property
    def period_indices(self) -> IntArray:
        return np.zeros(self.sample.asset_count, np.int64)

    def select_rows(self, data: RegressionData) -> RegressionData:
        """Return the rows of `data` that lie within each asset's window."""
        if self.max_length is None:
            return data
        first_indices, _ = self.compute_date_bounds()
        first_rows = self.sample.layout.count_rows_before(data, first_indices)
        return data.slice_rows(first_rows, data.length)

    def compute_betas(self, data: RegressionData) -> FloatArray:
        return fit_ols(self.select_rows(data), self.min_obs).beta

    def measure_fits(self, data: RegressionData, read: FitReader) -> Sequence[FloatArray]:
        window_data = self.select_rows(data)
        ols = fit_ols(window_data, self.min_obs)
        refine_residual_ss(window_data, ols)
        return read(ols, lambda: window_data)

    def trim_windows(
        self, skip_first: int = 0, skip_last: int = 0, max_length: int | None = None
    ) -> FullSampleWindow:
        if max_length is not None:
            return FullSampleWindow(self.sample, max_length=max_length)
        # A lagged series is already NaN at the ends of the sample, so only the minimum changes.
        return FullSampleWindow(self.sample, self.min_obs - skip_first - skip_last)

    def select_assets(self, asset_indices: IntArray) -> FullSampleWindow:
        return replace(self, sample=self.sample.select_assets(asset_indices))

    def compute_date_bounds(self) -> tuple[IntArray, IntArray]:
        if self.max_length is None:
            first_indices = np.zeros(self.sample.asset_count, np.int64)
            return first_indices, first_indices + len(self.sample.calendar) - 1
        last_indices = self.sample.find_end_indices()
        return np.maximum(last_indices - self.max_length + 1, 0), last_indices
