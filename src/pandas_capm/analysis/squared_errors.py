"""Four mean squared errors of the regression line, which measure distance in different ways."""

from __future__ import annotations

import numpy as np

from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray


def compute_mean_squared_errors(result: FitResult) -> dict[str, FloatArray]:
    """Return the columns of `Fit.errors`, whose docstring has the formulas."""
    result.require_ols("errors()")
    ols = result.ols
    with np.errstate(all="ignore"):
        market_variance = ols.get_moment(0, 0) / ols.n
        asset_variance = ols.total_ss / ols.n
        variance_sum = market_variance + asset_variance
        mse = ols.residual_ss / ols.n
        unexplained_share = mse / asset_variance
        return {
            "mse": mse,
            "symmetric_mse": variance_sum / 2 * unexplained_share,
            "harmonic_mse": unexplained_share * market_variance * asset_variance / variance_sum,
            "perpendicular_mse": mse / (1 + ols.beta**2),
        }
