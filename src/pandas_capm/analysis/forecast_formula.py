"""The formula for next year's beta and its prediction interval.

docs/methodology/forecast.md explains it. benchmarks/forecast.py fits the coefficients, and scores
them on stocks that it did not fit them to.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_capm.analysis.forecast_features import ForecastFeatures
from pandas_capm.kernels.arrays import FloatArray

HORIZON_DAYS = 252

_MAX_TARGET_DISTANCE = 0.5
# As the shrinkage rises through this range of standard errors, the raw slope replaces the formula.
_REJECTED_SHRINKAGE_RANGE = (2.0, 6.0)
_MIN_STANDARD_ERROR = 1e-9

# Forecast errors follow a Student t distribution.
ERROR_DEGREES_OF_FREEDOM = 7
# The 90th percentile of that distribution, so that the usual 80% interval does not need SciPy.
_QUANTILES_BY_PROBABILITY = {0.8: 1.4149239276505086}
_MIN_ERROR_SCALE = 0.01


class ForecastCoefficients(NamedTuple):
    """The coefficients of `compute_forecast`."""

    weekly_weight: float = 0.3
    target_weight: float = 0.4
    # The shrinkage target is
    # mean_abs_return ** exponent * (scale * exp(-decay * zero_fraction) + sign_agreement).
    target_exponent: float = 0.75
    target_scale: float = 0.65
    target_decay: float = 10.0
    volatility_trend_weight: float = 0.85
    momentum_weight: float = 0.35


class ErrorCoefficients(NamedTuple):
    """The coefficients of `compute_error_scale`."""

    drift_weight: float = 0.03
    adjustment_weight: float = 0.35


_FORECAST_COEFFICIENTS = ForecastCoefficients()
_ERROR_COEFFICIENTS = ErrorCoefficients()


def compute_forecast(
    features: ForecastFeatures, coefficients: ForecastCoefficients = _FORECAST_COEFFICIENTS
) -> FloatArray:
    """Return the forecast of the least-squares beta of the next `HORIZON_DAYS` days."""
    weekly_difference = features.weekly_slope - features.daily_slope
    slope = features.daily_slope + coefficients.weekly_weight * weekly_difference
    target_distance = np.clip(
        _compute_target(features, coefficients) - slope, -_MAX_TARGET_DISTANCE, _MAX_TARGET_DISTANCE
    )
    target_adjustment = features.residual_fraction * coefficients.target_weight * target_distance
    trend_adjustment = features.residual_fraction * (
        coefficients.volatility_trend_weight * features.volatility_trend * slope
        + coefficients.momentum_weight * features.momentum
    )
    adjusted_slope = slope + target_adjustment + trend_adjustment
    raw_weight = _compute_raw_slope_weight(features, target_adjustment)
    return np.asarray(adjusted_slope + raw_weight * (features.raw_slope - adjusted_slope))


def _compute_target(features: ForecastFeatures, coefficients: ForecastCoefficients) -> FloatArray:
    """Return the beta that is typical of stocks with these features."""
    liquidity = np.exp(-coefficients.target_decay * features.zero_fraction)
    comovement = coefficients.target_scale * liquidity + features.sign_agreement
    return np.asarray(features.mean_abs_return**coefficients.target_exponent * comovement)


def _compute_raw_slope_weight(
    features: ForecastFeatures, target_adjustment: FloatArray
) -> FloatArray:
    """Return a weight from 0 to 1, which rises as the asset's returns contradict the shrinkage.

    Winsorization and the target both shrink the slope toward a typical stock's beta. That would
    bias the forecast of an asset that is not a typical stock, such as an inverse fund.
    """
    shrinkage = features.daily_slope - features.raw_slope + target_adjustment
    standard_error = np.sqrt(features.noise_ratio / features.effective_count)
    z_score = np.abs(shrinkage) / np.maximum(standard_error, _MIN_STANDARD_ERROR)
    return np.asarray(np.interp(z_score, _REJECTED_SHRINKAGE_RANGE, (0, 1)))


def compute_error_scale(
    features: ForecastFeatures,
    forecasts: FloatArray,
    coefficients: ErrorCoefficients = _ERROR_COEFFICIENTS,
) -> FloatArray:
    """Return the scale parameter of the distribution of each forecast's error."""
    # Both the past slope and the future one have a sampling error.
    sampling_variance = features.noise_ratio * (1 / features.effective_count + 1 / HORIZON_DAYS)
    beta_magnitude = np.abs(forecasts) * (1 + np.abs(forecasts - 1))
    drift_variance = coefficients.drift_weight * np.sqrt(1 - features.r2) * beta_magnitude
    adjustment_variance = coefficients.adjustment_weight * (forecasts - features.raw_slope) ** 2
    variance = sampling_variance + drift_variance + adjustment_variance + _MIN_ERROR_SCALE**2
    return np.asarray(np.sqrt(variance))


def compute_prediction_interval(
    features: ForecastFeatures, forecasts: FloatArray, probability: float
) -> tuple[FloatArray, FloatArray]:
    """Return the lower and upper bounds that contain the future beta with `probability`."""
    half_width = compute_error_quantile(probability) * compute_error_scale(features, forecasts)
    return forecasts - half_width, forecasts + half_width


def compute_error_quantile(probability: float) -> float:
    """Return the upper bound of the central t interval that has `probability`."""
    if probability in _QUANTILES_BY_PROBABILITY:
        return _QUANTILES_BY_PROBABILITY[probability]
    from scipy.special import stdtrit  # Deferred, because SciPy is slow to import.

    return float(stdtrit(ERROR_DEGREES_OF_FREEDOM, (1 + probability) / 2))
