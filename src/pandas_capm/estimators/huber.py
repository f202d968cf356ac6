"""Huber's robust regression, which gives large residuals less weight than least squares does."""

from __future__ import annotations

from collections.abc import Callable

from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.huber import fit_huber
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData


def _estimate_huber(windows: FitWindows, compute_inference: bool) -> Estimate:
    def refine_fits(ols: OLSResults, get_data: Callable[[], RegressionData]) -> list[FloatArray]:
        return list(fit_huber(get_data(), ols))

    return Estimate(*windows.measure_fits(windows.sample.data, refine_fits))


HUBER = Estimator(
    "huber",
    _estimate_huber,
    has_own_standard_errors=True,
    supports_ewm=False,
    nan_reason="Huber's regression does not converge, as happens when most returns are zero",
)
