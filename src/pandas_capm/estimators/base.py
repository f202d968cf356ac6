"""The definition of an estimator: its fit function, its requirements and its properties."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData


class Estimate(NamedTuple):
    """One value per fit. Only beta is required unless inference was requested."""

    beta: FloatArray
    alpha: FloatArray | None = None
    beta_se: FloatArray | None = None  # None if the estimator has no such standard error
    alpha_se: FloatArray | None = None

    def select_fits(self, fits: slice) -> Estimate:
        """Return the estimates of only these fits."""
        others = (None if values is None else values[fits] for values in self[1:])
        return Estimate(self.beta[fits], *others)


@dataclass(frozen=True)
class Estimator:
    """A value of the `method` option. Its functions must be picklable, as results hold it."""

    name: str
    # Takes the windows and `compute_inference`. If that is True, it must also return alpha.
    # None means ordinary least squares, for which results have a faster path.
    fit: Callable[[FitWindows, bool], Estimate] | None = None
    row_filter: Callable[[RegressionData], RegressionData] | None = None  # None uses every row
    supported_options: tuple[str, ...] = ()  # any of "factors", "lags" and "prior"

    requires_daily_data: bool = False
    requires_scale: bool = False  # its beta differs between percent and decimal returns
    requires_rf_level: bool = False  # its beta changes even with a constant rf

    has_standard_errors: bool = True
    has_own_standard_errors: bool = False  # the method defines them, so `cov` does not apply
    is_shrinkage: bool = False  # it changes only beta; alpha, R² and the tests stay those of OLS
    adjustment: tuple[float, float] = (1.0, 0.0)  # (weight, shift), if it is a fixed shrinkage
    supports_ewm: bool = True
    allows_lagged_response: bool = False  # an asset may follow the market one period late
    min_window_length: int = 0  # a rolling window of fewer rows can never have a result
    min_window_share: float = 0.5  # the share of a rolling window that needs data by default
    nan_reason: str = "too few observations"  # why it can be NaN where OLS is not

    @property
    def is_least_squares(self) -> bool:
        """Whether its results are those of OLS on the rows that it selects."""
        return self.fit is None

    def select_rows(self, data: RegressionData) -> RegressionData:
        """Return `data` with NaN on the rows that this estimator does not use."""
        return data if self.row_filter is None else self.row_filter(data)

    def build_regression(self, ols: OLSResults, estimate: Estimate) -> OLSResults:
        """Return the regression from which alpha, R² and the residuals are reported."""
        assert estimate.alpha is not None, f"{self.name} returned no intercept"
        return ols if self.is_shrinkage else ols.replace_line(estimate.alpha, estimate.beta)
