"""The Dimson and Scholes-Williams betas, for thinly traded assets that follow the market late."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pandas_capm.argument_checks import build_value_error
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.ols import complete_estimate, fit_least_squares
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.preprocessing.masking import mark_returns_spanning

_MAX_DIMSON_LAGS = 30


def _estimate_dimson(windows: FitWindows, compute_inference: bool) -> Estimate:
    """Return the sum of the slopes on the market and its lags."""
    sample = windows.sample
    lag_count = 1 if sample.options.lags is None else sample.options.lags
    if lag_count > _MAX_DIMSON_LAGS:
        raise build_value_error("lags", lag_count, f"at most {_MAX_DIMSON_LAGS} for Dimson's beta")
    market = sample.data.x[0]
    # If each lag enters as its difference from the current return, the first slope is the sum of
    # all slopes, and has that sum's standard error.
    differences = [lagged - market for lagged in _lag_market(sample, range(1, lag_count + 1))]
    estimate = fit_least_squares(
        windows.trim_windows(skip_first=lag_count),
        compute_inference,
        sample.data.replace_regressors(market, *differences),
    )
    return complete_estimate(windows, compute_inference, estimate.beta, estimate.beta_se)


def _estimate_scholes_williams(windows: FitWindows, compute_inference: bool) -> Estimate:
    """Return the sum of the lagged, current and leading slopes, over 1 + 2 * autocorrelation."""
    data = windows.sample.data
    previous_market, next_market = _lag_market(windows.sample, (1, -1))
    on_previous = data.replace_regressors(previous_market)
    without_first_date = windows.trim_windows(skip_first=1)
    without_last_date = windows.trim_windows(skip_last=1)
    slope_sum = (
        windows.compute_betas(data)
        + without_first_date.compute_betas(on_previous)
        + without_last_date.compute_betas(data.replace_regressors(next_market))
    )

    # The market's autocorrelation is measured over each asset's own rows.
    market_on_asset_rows = np.where(np.isnan(data.y) | np.isnan(data.rf), np.nan, data.x[0])
    (autocorrelation,) = without_first_date.measure_fits(
        on_previous.replace_response(market_on_asset_rows), lambda ols, _: [ols.corr]
    )
    denominator = 1 + 2 * autocorrelation
    with np.errstate(all="ignore"):
        beta = np.where(denominator > 0, slope_sum / denominator, np.nan)
    return complete_estimate(windows, compute_inference, beta)


def _lag_market(sample: Sample, lags: Iterable[int]) -> list[FloatArray]:
    """Return the market at each lag, on the rows that have a current market return."""
    market, layout = sample.data.x[0], sample.layout
    is_invalid_date = np.zeros(len(sample.calendar), bool)
    for start, stop in sample.invalid_market_ranges:
        is_invalid_date[start:stop] = True

    if sample.has_per_asset_spans:
        valid_market = np.where(layout.broadcast_to_rows(is_invalid_date), np.nan, market)
        for start, stop in sample.invalid_market_ranges:
            valid_market[mark_returns_spanning(sample, start, stop, slice(None))] = np.nan
        lagged_markets = [layout.lag_values(valid_market, lag) for lag in lags]
    else:
        valid_market = np.where(is_invalid_date, np.nan, sample.compute_market_by_date())
        lagged_markets = [layout.lag_shared_series(valid_market, lag) for lag in lags]
    return [np.where(np.isnan(market), np.nan, lagged) for lagged in lagged_markets]


DIMSON = Estimator(
    "dimson",
    _estimate_dimson,
    supported_options=("lags",),
    allows_lagged_response=True,
    nan_reason="too few observations for the lags",
)
SCHOLES_WILLIAMS = Estimator(
    "scholes-williams",
    _estimate_scholes_williams,
    has_standard_errors=False,
    supports_ewm=False,
    allows_lagged_response=True,
    nan_reason="too few observations, or the market's autocorrelation is below -0.5",
)
