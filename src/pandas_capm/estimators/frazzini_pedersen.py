"""Frazzini and Pedersen's beta: a five-year correlation times a one-year volatility ratio."""

from __future__ import annotations

import numpy as np

from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.ols import complete_estimate
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray

_VOLATILITY_DAYS = 252
_MIN_VOLATILITY_DAYS = 120
_CORRELATION_DAYS = 1260
_MIN_CORRELATION_DAYS = 750
_SHRINKAGE_WEIGHT = 0.6
_SHRINKAGE_SHIFT = 0.4


def _estimate_frazzini_pedersen(windows: FitWindows, compute_inference: bool) -> Estimate:
    sample = windows.sample
    data, layout, return_unit = sample.data, sample.layout, sample.units.return_unit
    asset_logs = return_unit.to_log(data.compute_excess_returns())
    asset_logs[np.isinf(asset_logs)] = np.nan  # A total loss has no logarithm.
    market_logs = return_unit.to_log(data.x[0])

    def sum_three_days(logs: FloatArray) -> FloatArray:
        return logs + layout.lag_values(logs, 1) + layout.lag_values(logs, 2)

    volatility_windows = windows.trim_windows(max_length=_VOLATILITY_DAYS)
    (volatility_ratio,) = volatility_windows.measure_fits(
        data.replace_response(asset_logs).replace_regressors(market_logs),
        lambda ols, _: [np.where(ols.n >= _MIN_VOLATILITY_DAYS, ols.vol_ratio, np.nan)],
    )
    correlation_windows = windows.trim_windows(skip_first=2, max_length=_CORRELATION_DAYS)
    three_day_data = data.replace_response(sum_three_days(asset_logs))
    (correlation,) = correlation_windows.measure_fits(
        three_day_data.replace_regressors(sum_three_days(market_logs)),
        lambda ols, _: [np.where(ols.n >= _MIN_CORRELATION_DAYS, ols.corr, np.nan)],
    )
    beta = _SHRINKAGE_WEIGHT * correlation * volatility_ratio + _SHRINKAGE_SHIFT
    return complete_estimate(windows, compute_inference, beta)


FRAZZINI_PEDERSEN = Estimator(
    "frazzini-pedersen",
    _estimate_frazzini_pedersen,
    requires_daily_data=True,
    requires_scale=True,
    requires_rf_level=True,
    has_standard_errors=False,
    supports_ewm=False,
    min_window_length=_MIN_CORRELATION_DAYS + 2,  # The first three-day return ends on row 3.
    nan_reason=(
        f"too few observations: the method requires {_MIN_VOLATILITY_DAYS} days in the last year "
        f"and {_MIN_CORRELATION_DAYS} in the last five years"
    ),
)
