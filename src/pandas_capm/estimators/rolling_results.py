"""The results of an estimator over rolling windows, computed on demand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.labels import PerDate, WindowPositions, label_windows
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.results import finalize_alpha
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.kernels import fit_table
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData


@dataclass(frozen=True, eq=False)
class RollingFitResult:
    """Rolling fits. Arrays have one value per window, ordered by asset and then by date."""

    windows: RollingWindows
    unfiltered_sample: Sample  # including the rows that the estimator does not use
    validation: ValidationResult
    estimator: Estimator
    has_step: bool  # whether only some dates are reported

    @property
    def sample(self) -> Sample:
        """The sample, with only the rows that the estimator uses."""
        return self.windows.sample

    def compute_estimate(self, *, compute_inference: bool) -> Estimate | None:
        """Return the estimator's results, or None if it is least squares."""
        if self.estimator.fit is None:
            return None
        return self.estimator.fit(self.windows, compute_inference)

    def compute_beta(self) -> FloatArray:
        """Return the estimator's beta in each window."""
        ols_beta = self.windows.compute_betas(self.sample.data)
        estimate = self.compute_estimate(compute_inference=False)
        if estimate is None:
            return ols_beta
        return np.where(np.isnan(ols_beta), np.nan, estimate.beta)

    def compute_slopes(self) -> FloatArray:
        """Return one row for the market, then one for each factor."""
        term_count = len(self.sample.term_names)
        if term_count == 1:
            return self.compute_beta()[None]
        rows = [fit_table.get_swept_row(term_count, term, term_count) for term in range(term_count)]
        return self.windows.compute_table_rows(self.sample.data, rows)

    def compute_alpha(self, *, annualize: bool = False) -> FloatArray:
        """Return alpha in each window, per period or compounded to a year."""
        alpha = self._compute_table_row(fit_table.ALPHA)
        return finalize_alpha(alpha, self.sample, self.validation, annualize=annualize)

    def compute_r2(self) -> FloatArray:
        """Return R² in each window."""
        return self._compute_table_row(fit_table.R2)

    def label_values(self, values: FloatArray, name: str) -> PerDate:
        """Label one value per window like the caller's table."""
        windows = self.windows
        positions = WindowPositions(
            result_indices=windows.bounds.result_indices,
            has_step=self.has_step,
            window_counts=windows.fit_counts,
            periods=windows.row_windows.periods,
            end_rows=windows.end_rows,
        )
        return label_windows(self.sample, values, positions, name)

    def _compute_table_row(self, table_row: int) -> FloatArray:
        """Return one row of the fit table of the regression that is reported."""
        estimator, data = self.estimator, self.sample.data
        if estimator.fit is None or estimator.is_shrinkage:
            values: FloatArray = self.windows.compute_table_rows(data, [table_row])[0]
            return values
        estimate = estimator.fit(self.windows, True)

        def read_row(
            ols: OLSResults, _get_data: Callable[[], RegressionData], fits: slice
        ) -> list[FloatArray]:
            return [estimator.build_regression(ols, estimate.select_fits(fits)).table[table_row]]

        return self.windows.measure_in_batches(data, read_row)[0]
