"""Fit an estimator to a full sample, and hold the results as arrays with one value per asset."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.presets import ADJUSTMENTS
from pandas_capm.data.sample import Sample, ValidatedSample
from pandas_capm.errors import CapmError, Fix
from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.windows import FullSampleWindow
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.residuals import compute_residuals, refine_residual_ss


@dataclass(frozen=True, eq=False)
class FitResult:
    """A full-sample fit."""

    sample: Sample  # rejected assets have no rows in it
    unmasked_sample: Sample  # the same, with their rows
    validation: ValidationResult
    estimator: Estimator
    data: RegressionData  # the rows of the sample that the estimator uses
    ols: OLSResults
    estimate: Estimate | None  # None if the estimator is least squares
    regression: OLSResults  # the line from which alpha, R² and the residuals are reported

    @property
    def beta(self) -> FloatArray:
        if self.estimate is None:
            return self.ols.beta
        return np.where(np.isnan(self.ols.beta), np.nan, self.estimate.beta)

    @property
    def slopes(self) -> FloatArray:
        """One row for the market, then one for each factor."""
        return np.stack([self.beta, *map(self.ols.get_slope, range(1, self.ols.k))])

    @property
    def adjusted_beta(self) -> FloatArray:
        """Beta with Bloomberg's adjustment, unless the estimator has already shrunk it."""
        weight, shift = ADJUSTMENTS["raw" if self.estimator.is_shrinkage else "adjusted"]
        return weight * self.beta + shift

    def compute_alpha(self, *, annualize: bool = False) -> FloatArray:
        """Return alpha per period, or compounded to a year."""
        alpha = self.regression.alpha
        return finalize_alpha(alpha, self.sample, self.validation, annualize=annualize)

    def compute_residuals(self) -> FloatArray:
        """Return the residuals in the shape of `data.y`, with NaN on unused rows."""
        return compute_residuals(self.data, self.regression)

    def compute_fitted_values(self) -> FloatArray:
        """Return the fitted excess returns in the shape of `data.y`."""
        self.validation.require_valid_alpha()
        return self.data.compute_excess_returns() - self.compute_residuals()

    def require_all_rows(self, operation_name: str) -> None:
        """Raise CapmError if the estimator uses only some rows, as the one-sided betas do."""
        if self.estimator.row_filter is not None:
            raise CapmError(
                f"{operation_name} requires a fit on all rows, but the method "
                f"{self.estimator.name!r} uses only some.",
                "",
                Fix("method", None, "when you fit"),
            )

    def require_ols(self, operation_name: str, *, allows_factors: bool = False) -> None:
        """Raise CapmError unless this is an OLS fit, by default on the market alone."""
        if self.estimator.name != OLS.name:
            option = "preset" if self.sample.options.preset else "method"
            problem = f"requires least squares, but the fit uses {self.estimator.name!r}"
        elif self.ols.k > 1 and not allows_factors:
            option = "factors"
            problem = "requires a fit on the market alone, but this one has factors"
        else:
            return
        raise CapmError(f"{operation_name} {problem}.", "", Fix(option, None, "when you fit"))


def fit_estimator(
    validated: ValidatedSample, estimator: Estimator, *, compute_inference: bool
) -> FitResult:
    """Fit each asset that validation has not rejected.

    Without `compute_inference`, only beta is guaranteed to be that of the estimator.
    """
    unmasked_sample, validation = validated
    sample = mask_rejected_assets(unmasked_sample, validation.rejected_mask)
    min_obs = sample.min_obs_per_asset
    data = estimator.select_rows(sample.data)
    ols = fit_ols(data, min_obs)
    if compute_inference:
        refine_residual_ss(data, ols)

    estimate, regression = None, ols
    if estimator.fit is not None:
        window = FullSampleWindow(replace(sample, data=data), min_obs)
        estimate = estimator.fit(window, compute_inference)
        if compute_inference:
            regression = estimator.build_regression(ols, estimate)
    return FitResult(
        sample, unmasked_sample, validation, estimator, data, ols, estimate, regression
    )


def mask_rejected_assets(sample: Sample, rejected_mask: BoolArray | None) -> Sample:
    """Return the sample with no rows for the rejected assets, so that their results are NaN."""
    if rejected_mask is None:
        return sample
    lengths = np.where(rejected_mask, 0, sample.data.length)
    return replace(sample, data=replace(sample.data, length=lengths))


def finalize_alpha(
    alpha: FloatArray, sample: Sample, validation: ValidationResult, *, annualize: bool = False
) -> FloatArray:
    """Return alpha for the caller, or raise CapmError if validation rejected it.

    Every reported alpha passes through this function.
    """
    validation.require_valid_alpha()
    if not annualize:
        return alpha
    periods_per_year = sample.require_periods_per_year("an annual alpha")
    return sample.units.return_unit.compound_periods(alpha, periods_per_year)
