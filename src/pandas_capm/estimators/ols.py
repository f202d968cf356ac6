"""Ordinary least squares on all rows, or only on rows where the market rises or falls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.inference import compute_standard_errors
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData


def fit_least_squares(
    windows: FitWindows, compute_inference: bool, data: RegressionData | None = None
) -> Estimate:
    """Return the OLS estimates for `data`, which by default are the sample's own."""
    if data is None:
        data = windows.sample.data
    if not compute_inference:
        return Estimate(windows.compute_betas(data))
    options = windows.sample.options

    def read_estimates(ols: OLSResults, get_data: Callable[[], RegressionData]) -> list[FloatArray]:
        errors = compute_standard_errors(ols, get_data, options.cov, options.covariance_lags)
        alpha_se, beta_se = errors[:2]
        return [ols.beta, ols.alpha, beta_se, alpha_se]

    return Estimate(*windows.measure_fits(data, read_estimates))


def compute_beta_estimate(estimator: Estimator, windows: FitWindows) -> FloatArray:
    """Return any estimator's beta for each fit."""
    fit = estimator.fit or fit_least_squares
    return fit(windows, False).beta


def complete_estimate(
    windows: FitWindows,
    compute_inference: bool,
    beta: FloatArray,
    beta_se: FloatArray | None = None,
) -> Estimate:
    """Give a slope that has no intercept of its own the one that passes through the means."""
    if not compute_inference:
        return Estimate(beta)
    asset_means, market_means = windows.measure_fits(
        windows.sample.data, lambda ols, _: [ols.mean_y, ols.get_mean(0)]
    )
    return Estimate(beta, asset_means - beta * market_means, beta_se)


def select_market_side(data: RegressionData, sign: int) -> RegressionData:
    """Keep the rows where the market's excess return is positive, or negative if `sign` is -1."""
    market = data.x[0]
    return data.replace_regressors(np.where(sign * market > 0, market, np.nan), *data.x[1:])


def _build_one_sided_estimator(name: str, sign: int) -> Estimator:
    return Estimator(
        name,
        row_filter=partial(select_market_side, sign=sign),
        requires_rf_level=True,
        min_window_share=0.25,  # Only about half of a window's rows are on each side.
    )


OLS = Estimator("ols", supported_options=("factors",))
UPSIDE = _build_one_sided_estimator("upside", 1)
DOWNSIDE = _build_one_sided_estimator("downside", -1)
