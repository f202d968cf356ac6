"""Forecast beta at the end of a sample, for the assets that have enough recent returns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.forecast_features import ForecastFeatures, compute_forecast_features
from pandas_capm.analysis.forecast_formula import compute_forecast, compute_prediction_interval
from pandas_capm.argument_checks import build_value_error
from pandas_capm.data.sample import Sample, ValidatedSample
from pandas_capm.errors import CapmWarning
from pandas_capm.estimators.results import mask_rejected_assets
from pandas_capm.estimators.windows import FullSampleWindow
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.numeric import is_number
from pandas_capm.pipeline import validate_full_sample
from pandas_capm.validation.analysis_policy import (
    defer_dated_rejections,
    evaluate_forecast_findings,
)
from pandas_capm.validation.reporting import build_warning
from pandas_capm.validation.requirements import check_daily_data

DEFAULT_INTERVAL = 0.8
_MIN_INTERVAL = 0.5
_MAX_INTERVAL = 0.99

# Old returns have so little weight that, after a long interruption, a few new ones would determine
# the forecast. An asset therefore needs enough recent returns.
_RECENT_DAYS = 252
_MIN_RECENT_OBS = 60
_MAX_DAYS_SINCE_LAST_RETURN = 21


@dataclass(frozen=True, eq=False)
class ForecastResult:
    """The forecast of each asset's beta."""

    asset_labels: pd.Index[Any]
    features: ForecastFeatures
    beta: FloatArray
    warning: CapmWarning | None

    def build_table(self, interval: float = DEFAULT_INTERVAL) -> pd.DataFrame:
        """Return the forecasts with a prediction interval of the probability `interval`."""
        with np.errstate(all="ignore"):
            low, high = compute_prediction_interval(self.features, self.beta, interval)
        return pd.DataFrame({"forecast": self.beta, "low": low, "high": high}, self.asset_labels)


def parse_interval(value: Any) -> float:
    """Return the `interval` argument as a probability, or raise CapmError."""
    if not (is_number(value) and _MIN_INTERVAL <= value <= _MAX_INTERVAL):
        expected = (
            f"a probability from {_MIN_INTERVAL} to {_MAX_INTERVAL}, such as {DEFAULT_INTERVAL}"
        )
        raise build_value_error("interval", value, expected)
    return float(value)


def check_forecast_requirements(validated: ValidatedSample, operation_name: str) -> None:
    """Raise CapmError unless the returns are daily, with a known scale and a valid mean."""
    check_daily_data(validated.sample, operation_name)
    validated.sample.units.require_known_scale(operation_name)
    validated.validation.require_valid_alpha()


def forecast_betas(validated: ValidatedSample) -> ForecastResult:
    """Forecast each asset's beta for the year after the sample."""
    check_forecast_requirements(validated, "forecast()")
    validation, dated_findings = defer_dated_rejections(validated.validation)
    # A report passes the sample of a fit, whose estimator is irrelevant to the forecast.
    ols_options = replace(
        validated.sample.options, method="ols", cov="classical", lags=None, prior=None
    )
    sample = replace(validated.sample, options=ols_options)
    sample, validation = validate_full_sample(ValidatedSample(sample, validation))
    sample = mask_rejected_assets(sample, validation.rejected_mask)

    features, forecasts = _compute_features_and_forecasts(sample)
    has_too_few_returns = np.isnan(forecasts) & (sample.data.length > 0)
    forecasts, rejections = evaluate_forecast_findings(
        dated_findings, sample, forecasts, _compute_forecasts
    )
    warning = (
        build_warning([*validation.rejections, *rejections])
        or _build_missing_forecast_warning(sample, has_too_few_returns)
        or _build_early_end_warning(sample)
    )
    return ForecastResult(sample.asset_labels, features, forecasts, warning)


def _compute_features_and_forecasts(sample: Sample) -> tuple[ForecastFeatures, FloatArray]:
    """Return the features and the forecasts, which are NaN without enough recent returns."""
    has_enough_returns = _count_observations(sample, _RECENT_DAYS) >= _MIN_RECENT_OBS
    has_enough_returns &= _count_observations(sample, _MAX_DAYS_SINCE_LAST_RETURN + 1) > 0
    if sample.min_obs > _MIN_RECENT_OBS:
        has_enough_returns &= _count_observations(sample) >= sample.min_obs
    with np.errstate(all="ignore"):
        features = compute_forecast_features(FullSampleWindow(sample))
        return features, np.where(has_enough_returns, compute_forecast(features), np.nan)


def _compute_forecasts(sample: Sample) -> FloatArray:
    _, forecasts = _compute_features_and_forecasts(sample)
    return forecasts


def _count_observations(sample: Sample, day_count: int | None = None) -> FloatArray:
    """Count each asset's observations in its last `day_count` days, or in the full sample."""
    window = FullSampleWindow(sample, max_length=day_count)
    return fit_ols(window.select_rows(sample.data)).n


def _build_missing_forecast_warning(sample: Sample, is_missing: BoolArray) -> CapmWarning | None:
    missing_count = int(is_missing.sum())
    if missing_count == 0:
        return None
    asset_names = sample.format_asset_name(int(is_missing.argmax()))
    if missing_count > 1:
        asset_names += f" and {missing_count - 1:,} more"
    return CapmWarning(
        f"there is no forecast for {asset_names}.",
        f"A forecast requires {_MIN_RECENT_OBS} returns in the last {_RECENT_DAYS} days, and one "
        f"in the last {_MAX_DAYS_SINCE_LAST_RETURN}.",
    )


def _build_early_end_warning(sample: Sample) -> CapmWarning | None:
    """Return a warning about the first asset whose dates end well before the sample's, or None."""
    end_indices = sample.find_end_indices()
    ends_early = end_indices < len(sample.calendar) - 1 - _MAX_DAYS_SINCE_LAST_RETURN
    if not ends_early.any():
        return None
    asset_index = int(ends_early.argmax())
    end_date = sample.calendar.format_row(end_indices[asset_index])
    return CapmWarning(
        f"{sample.format_asset_name(asset_index)} ends on {end_date}, so its forecast is for the "
        "year after that date.",
        "For a current forecast, pass data that extend to the end of the sample.",
    )
