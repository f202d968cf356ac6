"""The linear annualization of means, variances and covariances."""

from __future__ import annotations

from typing import NamedTuple

from pandas_capm.data.sample import Sample


class Horizon(NamedTuple):
    """The length of time for which a result is stated."""

    period_count: float  # the multiplier of a result per period
    description: str  # a phrase for the result's assumptions


def resolve_horizon(sample: Sample, annualize: bool, result_name: str) -> Horizon:
    """Return one year if `annualize`, and otherwise one period.

    Raise CapmError, which mentions `result_name`, if the sample cannot be annualized.
    """
    if not annualize:
        return Horizon(1.0, "per period, in the units of the returns")
    periods_per_year = sample.require_periods_per_year(f"an annual {result_name}")
    return Horizon(periods_per_year, f"annual: {periods_per_year:g} times the value per period")
