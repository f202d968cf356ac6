"""The exponentially weighted statistics of daily returns from which beta is forecast."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.estimators.welch import compute_recency_weights, winsorize_slopes
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import NO_RF, RegressionData

# Half-lives, in trading days.
_SHORT_HALFLIFE = 21
_MEDIUM_HALFLIFE = 63
_LONG_HALFLIFE = 168

_DAYS_PER_WEEK = 5
_MIN_SLOPE = -2
_MAX_SLOPE = 4

# Daily returns, in percent.
_MARKET_RETURN_OFFSET = 0.3  # bounds the weight of a day on which the market barely moves
_MAX_ABS_RETURN = 10.0
_ZERO_RETURN_TOLERANCE = 1e-9


class ForecastFeatures(NamedTuple):
    """The inputs of the forecast formula, with one value per fit. Returns are in percent."""

    daily_slope: FloatArray  # winsorized
    weekly_slope: FloatArray  # winsorized, on overlapping five-day sums
    raw_slope: FloatArray  # with the weights of `daily_slope`, but not winsorized
    r2: FloatArray
    noise_ratio: FloatArray  # residual variance / market variance
    effective_count: FloatArray  # Kish's effective number of observations
    residual_fraction: FloatArray  # residual variance / (asset variance + market variance)
    mean_abs_return: FloatArray
    volatility_trend: FloatArray  # recent against long-run `mean_abs_return`, from -1 to 1
    zero_fraction: FloatArray  # the fraction of returns that are zero
    sign_agreement: FloatArray  # the mean product of the asset's and the market's signs
    momentum: FloatArray  # the mean of the asset's return minus the market's


class _RecencyWeights(NamedTuple):
    """Each row's weight, for each half-life."""

    short: FloatArray
    medium: FloatArray
    long: FloatArray
    long_squared: FloatArray


def compute_forecast_features(windows: FitWindows) -> ForecastFeatures:
    """Compute the features at the end of each window."""
    data = windows.sample.data
    weights = _compute_recency_weights(windows)

    long_data = replace(data, weights=weights.long)
    r2, noise_ratio, weight_sum = windows.measure_fits(long_data, _read_precision_features)
    (squared_weight_sum,) = windows.measure_fits(
        replace(data, weights=weights.long_squared), lambda ols, _: [ols.n]
    )
    (residual_fraction,) = windows.measure_fits(
        replace(data, weights=weights.medium), _read_residual_fraction
    )

    daily_data = _downweight_large_market_returns(windows.sample, data, weights.long)
    weekly_data = _downweight_large_market_returns(
        windows.sample, _build_weekly_data(windows.sample), weights.medium
    )
    mean_abs_return, volatility_trend = _compute_volatility_features(windows, weights)
    zero_fraction, sign_agreement = _compute_sign_features(windows, weights.medium)

    return ForecastFeatures(
        daily_slope=windows.compute_betas(winsorize_slopes(daily_data, _MIN_SLOPE, _MAX_SLOPE)),
        weekly_slope=windows.compute_betas(winsorize_slopes(weekly_data, _MIN_SLOPE, _MAX_SLOPE)),
        raw_slope=windows.compute_betas(daily_data),
        r2=np.nan_to_num(r2),
        noise_ratio=noise_ratio,
        effective_count=weight_sum**2 / squared_weight_sum,
        residual_fraction=residual_fraction,
        mean_abs_return=mean_abs_return,
        volatility_trend=volatility_trend,
        zero_fraction=zero_fraction,
        sign_agreement=sign_agreement,
        momentum=_compute_momentum(windows, weights.medium),
    )


def _compute_percent_factor(sample: Sample) -> float:
    """Return the factor that converts the sample's returns to percent."""
    return 100 / sample.units.return_unit.scale


def _compute_recency_weights(windows: FitWindows) -> _RecencyWeights:
    short, medium, long_squared = (
        compute_recency_weights(
            windows.sample, math.log(2) / halflife, is_for_last_date=windows.is_full_sample
        )
        for halflife in (_SHORT_HALFLIFE, _MEDIUM_HALFLIFE, _LONG_HALFLIFE / 2)
    )
    return _RecencyWeights(short, medium, np.sqrt(long_squared), long_squared)


def _read_precision_features(
    ols: OLSResults, _get_data: Callable[[], RegressionData]
) -> Sequence[FloatArray]:
    """Return `r2`, `noise_ratio` and the sum of the weights."""
    return [ols.r2, ols.residual_ss / ols.get_moment(0, 0), ols.n]


def _read_residual_fraction(
    ols: OLSResults, _get_data: Callable[[], RegressionData]
) -> Sequence[FloatArray]:
    return [ols.residual_ss / (ols.total_ss + ols.get_moment(0, 0))]


def _compute_volatility_features(
    windows: FitWindows, weights: _RecencyWeights
) -> tuple[FloatArray, FloatArray]:
    """Return `mean_abs_return` and `volatility_trend`."""
    percent_factor = _compute_percent_factor(windows.sample)
    abs_returns = np.abs(windows.sample.data.y)
    np.minimum(abs_returns, _MAX_ABS_RETURN / percent_factor, out=abs_returns)
    long_run_mean = percent_factor * _compute_weighted_mean(windows, abs_returns, weights.long)
    recent_mean = percent_factor * _compute_weighted_mean(windows, abs_returns, weights.short)
    mean_sum = np.maximum(recent_mean + long_run_mean, _ZERO_RETURN_TOLERANCE)
    return long_run_mean, (recent_mean - long_run_mean) / mean_sum


def _compute_sign_features(windows: FitWindows, weights: FloatArray) -> Sequence[FloatArray]:
    """Return `zero_fraction` and `sign_agreement`, from one regression of sign on sign."""
    data = windows.sample.data
    tolerance = _ZERO_RETURN_TOLERANCE / _compute_percent_factor(windows.sample)
    sign_data = data.replace_response(_compute_signs(data.y, tolerance))
    sign_data = replace(sign_data, x=_compute_signs(data.x, tolerance), weights=weights)
    return windows.measure_fits(sign_data, _read_sign_features)


def _compute_signs(values: FloatArray, tolerance: float) -> FloatArray:
    """Return -1, 1, NaN for a missing value, or 0 for a value within `tolerance` of zero."""
    signs = np.subtract(values > tolerance, values < -tolerance, dtype=np.float64)
    np.copyto(signs, np.nan, where=np.isnan(values))
    return np.asarray(signs)


def _read_sign_features(
    ols: OLSResults, _get_data: Callable[[], RegressionData]
) -> Sequence[FloatArray]:
    mean_square = ols.total_ss / ols.n + ols.mean_y**2
    mean_product = ols.get_moment(0, 1) / ols.n + ols.get_mean(0) * ols.mean_y
    return [1 - mean_square, mean_product]


def _compute_momentum(windows: FitWindows, weights: FloatArray) -> FloatArray:
    data = windows.sample.data
    percent_factor = _compute_percent_factor(windows.sample)
    max_abs_return = _MAX_ABS_RETURN / percent_factor
    active_returns = data.y - (data.x[0] + data.rf)
    np.clip(active_returns, -max_abs_return, max_abs_return, out=active_returns)
    return percent_factor * _compute_weighted_mean(windows, active_returns, weights)


def _compute_weighted_mean(
    windows: FitWindows, values: FloatArray, weights: FloatArray
) -> FloatArray:
    """Return the weighted mean in each window of `values`, which has the shape of `data.y`."""
    data = replace(windows.sample.data.replace_response(values), weights=weights)
    (means,) = windows.measure_fits(data, lambda ols, _: [ols.mean_y])
    return means


def _downweight_large_market_returns(
    sample: Sample, data: RegressionData, recency_weights: FloatArray
) -> RegressionData:
    """Return `data` weighted by `recency_weights` / (|market return| + the offset)."""
    percent_factor = _compute_percent_factor(sample)
    # One row per market series: in weekly data, each asset of a wide table has its own.
    divisors = np.abs(data.x[0]).reshape(-1, len(recency_weights))
    np.fmax(divisors, 0, out=divisors)  # This replaces NaN with 0.
    divisors += _MARKET_RETURN_OFFSET / percent_factor
    # Scale the weights to 1 or more, so that their sum is not below the minimum observation count.
    weights = np.divide(100 / percent_factor * recency_weights, divisors, out=divisors)
    return replace(data, weights=weights.ravel())


def _build_weekly_data(sample: Sample) -> RegressionData:
    """Return trailing five-day sums of the assets' and the market's excess returns.

    A sum includes only days on which both have a return, so each asset has its own market series.
    """
    data = sample.data
    returns = np.empty((2, *data.y.shape))
    np.subtract(data.y, data.rf, out=returns[0])
    returns[1] = data.x[0]
    is_missing = np.isnan(returns).any(axis=0)
    np.copyto(returns, 0, where=is_missing)
    asset_sums, market_sums = sample.layout.compute_trailing_sums(returns, _DAYS_PER_WEEK)
    asset_sums[is_missing] = np.nan
    return replace(
        data,
        y=asset_sums.reshape(1, -1),
        x=market_sums.reshape(1, -1),
        x_start=data.y_start,
        rf=NO_RF,
    )
