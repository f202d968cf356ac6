"""Blume's, Vasicek's and vendors' adjustments, which shrink the OLS beta toward a prior."""

from __future__ import annotations

from functools import partial

import numpy as np

from pandas_capm.errors import CapmError, Fix
from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.ols import fit_least_squares
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray, IntArray

_MIN_ASSETS_FOR_PRIOR = 3
# A beta further than this from the others is left out of the prior, which it would dominate.
_MAX_PRIOR_DEVIATION = 3.0


def build_adjusted_estimator(name: str, weight: float, shift: float) -> Estimator:
    """Return the estimator that reports weight * OLS beta + shift."""
    fit = partial(_estimate_adjusted, weight=weight, shift=shift)
    return Estimator(name, fit, is_shrinkage=True, adjustment=(weight, shift))


def _estimate_adjusted(
    windows: FitWindows, compute_inference: bool, *, weight: float, shift: float
) -> Estimate:
    ols = fit_least_squares(windows, compute_inference)
    beta_se = None if ols.beta_se is None else weight * ols.beta_se
    return ols._replace(beta=weight * ols.beta + shift, beta_se=beta_se)


def _estimate_vasicek(windows: FitWindows, compute_inference: bool) -> Estimate:
    """Return the average of the OLS beta and the prior mean, weighted by their precisions."""
    ols = fit_least_squares(windows, compute_inference=True)
    assert ols.beta_se is not None
    prior, asset_count = windows.sample.options.prior, windows.sample.asset_count
    if prior is not None:
        prior_mean, prior_variance = np.array(prior[0]), np.array(prior[1] ** 2)
    elif asset_count >= _MIN_ASSETS_FOR_PRIOR:
        usable_betas = np.where(np.isfinite(ols.beta_se), ols.beta, np.nan)
        prior_mean, prior_variance = _estimate_prior(usable_betas, windows.period_indices)
    else:
        raise CapmError(
            f"Vasicek's beta requires at least {_MIN_ASSETS_FOR_PRIOR} assets to estimate its "
            f"prior; got {asset_count}.",
            "Add assets.",
            Fix("prior", (1.0, 0.5), "or another mean and standard deviation"),
        )
    with np.errstate(all="ignore"):
        weight = prior_variance / (prior_variance + ols.beta_se**2)
    weight = np.where(ols.beta_se == 0, 1.0, weight)
    beta = weight * ols.beta + (1 - weight) * prior_mean
    return ols._replace(beta=beta, beta_se=np.sqrt(weight) * ols.beta_se)


def _estimate_prior(betas: FloatArray, period_indices: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return, for each fit, the mean and sample variance of the betas of its period."""

    def average_by_period(values: FloatArray, ddof: int = 0) -> FloatArray:
        is_present = ~np.isnan(values)
        counts = np.bincount(period_indices, is_present)
        counts[counts < _MIN_ASSETS_FOR_PRIOR] = np.nan
        sums = np.bincount(period_indices, np.where(is_present, values, 0))
        return np.asarray((sums / (counts - ddof))[period_indices])

    center = average_by_period(np.clip(betas, 1 - _MAX_PRIOR_DEVIATION, 1 + _MAX_PRIOR_DEVIATION))
    typical_betas = np.where(np.abs(betas - center) <= _MAX_PRIOR_DEVIATION, betas, np.nan)
    mean = average_by_period(typical_betas)
    return mean, average_by_period((typical_betas - mean) ** 2, ddof=1)


BLUME = build_adjusted_estimator("blume", 2 / 3, 1 / 3)
VASICEK = Estimator(
    "vasicek",
    _estimate_vasicek,
    supported_options=("prior",),
    is_shrinkage=True,
    nan_reason="Vasicek's beta requires a standard error and three assets on the date",
)
