"""Score each estimator against the beta that was realized in the following year."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.analysis.forecast import check_forecast_requirements
from pandas_capm.analysis.forecast_features import compute_forecast_features
from pandas_capm.analysis.forecast_formula import compute_forecast, compute_prediction_interval
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError, CapmWarning
from pandas_capm.estimators.ols import compute_beta_estimate
from pandas_capm.estimators.registry import ESTIMATORS
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    find_asof_indices,
    find_group_ends,
)
from pandas_capm.pipeline import build_sample
from pandas_capm.timeseries.frequency import Frequency
from pandas_capm.timeseries.window_bounds import WindowBounds
from pandas_capm.validation.analysis_policy import exclude_rejected_data
from pandas_capm.validation.reporting import build_warning

DAYS_PER_YEAR = 252
_MIN_HISTORY_DAYS = 2 * DAYS_PER_YEAR
_MIN_DAILY_OBS = 200
_MIN_VASICEK_ASSETS = 3  # Its prior is estimated from the cross-section.


class _Convention(NamedTuple):
    """A conventional estimate from weekly or monthly returns."""

    freq: str
    period_count: int
    min_obs: int
    method: str


_CONVENTIONS = {
    "60 months": _Convention(freq="M", period_count=60, min_obs=9, method="ols"),
    "104 weeks, adjusted": _Convention(freq="W", period_count=104, min_obs=40, method="blume"),
}


class _Score(NamedTuple):
    """One estimator's errors. The field names are the columns of the result."""

    rmse: float
    mae: float
    bias: float
    n: int


def run_backtest(
    inputs: ModelInputs, options: FitOptions, interval: float
) -> tuple[pd.DataFrame, CapmWarning | None]:
    """Return the table of `backtest`, and the warning about any excluded observations."""
    validated = exclude_rejected_data(build_sample(inputs, options))
    check_forecast_requirements(validated, "backtest()")
    sample = validated.sample
    date_indices = find_forecast_date_indices(sample)
    realized_betas = compute_realized_betas(sample, date_indices)

    one_year_windows = build_trailing_windows(sample, date_indices, DAYS_PER_YEAR)
    expanding_windows = build_trailing_windows(sample, date_indices, len(sample.calendar))
    with np.errstate(all="ignore"):
        features = compute_forecast_features(expanding_windows)
        forecasts = compute_forecast(features)
        low, high = compute_prediction_interval(features, forecasts, interval)

    next_days = sample.calendar.days[date_indices + 1]
    predictions = {
        name: _estimate_by_convention(inputs, options, convention, next_days)
        for name, convention in _CONVENTIONS.items()
    }
    predictions |= _estimate_by_each_method(one_year_windows, expanding_windows)
    predictions["forecast"] = forecasts

    scores = {name: _score_errors(betas - realized_betas) for name, betas in predictions.items()}
    table = pd.DataFrame.from_dict(scores, orient="index", columns=list(_Score._fields))
    is_scored = ~np.isnan(forecasts) & ~np.isnan(realized_betas)
    is_covered = (low <= realized_betas) & (realized_betas <= high)
    table.loc["forecast", "coverage"] = is_covered[is_scored].mean() if is_scored.any() else np.nan
    table = table.rename_axis("method").sort_values("rmse", kind="stable")
    return table, build_warning([], validated.validation.warnings)


def find_forecast_date_indices(sample: Sample) -> IntArray:
    """Return the index of each quarter end with two years of data before it and one after it.

    Raise CapmError if there is none.
    """
    calendar = sample.calendar
    if not calendar.is_dated:
        raise CapmError(
            "backtest() requires dated returns, but the index of the data has no dates.",
            "Give the data a date index.",
        )
    quarter_ends = find_group_ends(Frequency("Q").compute_ordinals(calendar.days))
    has_history = quarter_ends + 1 >= _MIN_HISTORY_DAYS
    has_following_year = quarter_ends + DAYS_PER_YEAR < len(calendar)
    date_indices = quarter_ends[has_history & has_following_year]
    if len(date_indices) == 0:
        raise CapmError(
            f"backtest() requires a quarter end with {_MIN_HISTORY_DAYS} days of returns up to it "
            f"and {DAYS_PER_YEAR} after it, but the sample has {len(calendar):,} days, "
            f"{calendar.format_range()}.",
            "Pass more than three years of daily data.",
        )
    return date_indices


def build_trailing_windows(
    sample: Sample, last_indices: IntArray, length: int, min_obs: int = _MIN_DAILY_OBS
) -> RollingWindows:
    """Return the windows of up to `length` dates that end at `last_indices`."""
    bounds = WindowBounds(
        first_indices=np.maximum(last_indices - length + 1, 0),
        last_indices=last_indices,
        result_indices=last_indices,
        min_obs=np.full(len(last_indices), float(min_obs)),
        required_start_indices=None,
    )
    return RollingWindows.from_bounds(sample, bounds)


def compute_realized_betas(sample: Sample, date_indices: IntArray) -> FloatArray:
    """Return the beta of the year after each date, ordered by asset and then by date.

    It is NaN if that year or the previous one has too few observations or an extreme return.
    """
    next_year = build_trailing_windows(sample, date_indices + DAYS_PER_YEAR, DAYS_PER_YEAR)
    previous_year = build_trailing_windows(sample, date_indices, DAYS_PER_YEAR)
    has_previous_beta = ~np.isnan(previous_year.compute_betas(sample.data))
    is_scored = has_previous_beta & ~_has_extreme_return(sample, date_indices)
    return np.where(is_scored, next_year.compute_betas(sample.data), np.nan)


def _has_extreme_return(sample: Sample, date_indices: IntArray) -> BoolArray:
    """Return, by asset and date, whether the price doubles in one day within a year of the date.

    Such a return is usually an error in the data.
    """
    doubling_return = sample.units.return_unit.from_log(np.log([2.0]))
    returns = sample.layout.to_dense(sample.data.y, sample.data)
    asset_indices, return_indices = np.nonzero(returns >= doubling_return)
    distances = return_indices[:, None] - date_indices
    is_within_year = (distances > -DAYS_PER_YEAR) & (distances <= DAYS_PER_YEAR)
    has_extreme_return = np.zeros((sample.asset_count, len(date_indices)), bool)
    np.logical_or.at(has_extreme_return, asset_indices, is_within_year)
    return has_extreme_return.ravel()


def _estimate_by_convention(
    inputs: ModelInputs, options: FitOptions, convention: _Convention, next_days: IntArray
) -> FloatArray:
    """Estimate beta from the periods that end before the trading day after each forecast date."""
    resampled_options = replace(options, freq=Frequency.from_alias(convention.freq))
    sample = exclude_rejected_data(build_sample(inputs, resampled_options)).sample
    last_indices = find_asof_indices(sample.calendar.days, next_days - 1)
    windows = build_trailing_windows(
        sample, last_indices, convention.period_count, convention.min_obs
    )
    return compute_beta_estimate(ESTIMATORS[convention.method], windows)


def _estimate_by_each_method(
    one_year_windows: RollingWindows, expanding_windows: RollingWindows
) -> dict[str, FloatArray]:
    """Return the daily estimates of each applicable estimator, except the one-sided betas."""
    asset_count = one_year_windows.sample.asset_count
    estimates = {}
    for name, estimator in ESTIMATORS.items():
        if estimator.row_filter is not None:
            continue
        if name == "vasicek" and asset_count < _MIN_VASICEK_ASSETS:
            continue
        # The estimators for daily data define their own windows or weights.
        windows = expanding_windows if estimator.requires_daily_data else one_year_windows
        estimates[name] = compute_beta_estimate(estimator, windows)
    return estimates


def _score_errors(errors: FloatArray) -> _Score:
    errors = errors[~np.isnan(errors)]
    if len(errors) == 0:
        return _Score(rmse=np.nan, mae=np.nan, bias=np.nan, n=0)
    return _Score(
        rmse=float(np.sqrt(np.mean(errors**2))),
        mae=float(np.abs(errors).mean()),
        bias=float(errors.mean()),
        n=len(errors),
    )
