"""Welch's slope-winsorized beta, with weights that decay with age."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.estimators.base import Estimate, Estimator
from pandas_capm.estimators.ols import complete_estimate
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.kernels.regression_data import RegressionData

_DAILY_DECAY = 2 / 252
_MIN_SLOPE = -2
_MAX_SLOPE = 4
_MAX_EXPONENT = 600  # A larger weight would overflow in the sums of squares.
_VALUES_PER_TASK = 50_000


def winsorize_slopes(data: RegressionData, min_slope: float, max_slope: float) -> RegressionData:
    """Clip each excess return to between `min_slope` and `max_slope` times the market's."""
    first_bound, second_bound = min_slope * data.x[0], max_slope * data.x[0]
    lower_bound = np.minimum(first_bound, second_bound)
    upper_bound = np.maximum(first_bound, second_bound, out=second_bound)
    clipped = np.empty(data.y.shape)

    def clip_series(start: int, stop: int) -> None:
        returns = np.subtract(data.y[start:stop], data.rf, out=clipped[start:stop])
        np.maximum(returns, lower_bound, out=returns)
        np.minimum(returns, upper_bound, out=returns)

    run_in_parallel(clip_series, len(clipped), clipped.size, clipped.size // _VALUES_PER_TASK)
    return data.replace_response(clipped)


def compute_recency_weights(
    sample: Sample, decay: float, *, is_for_last_date: bool = False
) -> FloatArray:
    """Return exp(decay * date index) for each row.

    The weights grow from the first date, so later data cannot change an earlier window. If only
    the last date's fit is needed, the oldest days of a very long history share the lowest weight.
    """
    day_count = len(sample.calendar)
    max_day_count = _MAX_EXPONENT / decay
    if day_count > max_day_count and not is_for_last_date:
        raise CapmError(
            f"the sample has {day_count:,} days, but the exponential weights overflow after "
            f"{int(max_day_count):,}.",
            "Use a shorter sample period.",
        )
    days_since_first = np.maximum(np.arange(day_count) - max(day_count - max_day_count, 0), 0)
    weights: FloatArray = sample.layout.broadcast_to_rows(np.exp(decay * days_since_first))
    return weights


def _estimate_welch(windows: FitWindows, compute_inference: bool) -> Estimate:
    weights = compute_recency_weights(windows.sample, _DAILY_DECAY)
    data = replace(winsorize_slopes(windows.sample.data, _MIN_SLOPE, _MAX_SLOPE), weights=weights)
    return complete_estimate(windows, compute_inference, windows.compute_betas(data))


WELCH = Estimator(
    "welch",
    _estimate_welch,
    requires_daily_data=True,
    requires_rf_level=True,
    has_standard_errors=False,
    supports_ewm=False,
)
