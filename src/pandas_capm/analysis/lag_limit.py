"""The limit on the lags of Newey-West standard errors.

Residuals sum to zero, so the errors shrink toward zero as the lags pass the observation count.
"""

from __future__ import annotations

from pandas_capm.data.options import FitOptions
from pandas_capm.errors import CapmError, Fix


def check_lag_count(options: FitOptions, observation_count: int, unit: str) -> None:
    """Raise CapmError unless `lags` is below `observation_count`, whose unit the message names."""
    lag_count = options.covariance_lags
    if lag_count is not None and 0 < observation_count <= lag_count:
        raise CapmError(
            f"must be less than the {observation_count:,} {unit}, or Newey-West standard errors "
            "are too small.",
            "Use far fewer lags.",
            Fix("lags", None, "for the default"),
            subject=("lags", lag_count),
        )
