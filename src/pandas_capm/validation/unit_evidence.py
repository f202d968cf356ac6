"""Tests of whether one series' values look like percent, decimals or prices."""

from __future__ import annotations

import numpy as np

from pandas_capm.data.statistics import SeriesStatistics
from pandas_capm.validation import thresholds

_MAX_VALUES_FOR_MEDIAN = 20_000


def compute_robust_std(statistics: SeriesStatistics, series_index: int) -> float:
    """Estimate a series' standard deviation from its median absolute value."""
    values = statistics.get_values(series_index)
    stride = (len(values) // _MAX_VALUES_FOR_MEDIAN) | 1
    sizes = np.abs(values[::stride])
    sizes = sizes[~np.isnan(sizes)]
    return float(np.median(sizes)) / thresholds.NORMAL_MEDIAN_ABS if len(sizes) else 0.0


def annualize_std(std: float, periods_per_year: float | None) -> float:
    """Convert a standard deviation per period to an annual volatility."""
    return float(std * (periods_per_year or thresholds.UNDATED_PERIODS_PER_YEAR) ** 0.5)


def find_percent_evidence(
    statistics: SeriesStatistics,
    series_index: int,
    periods_per_year: float | None,
    min_volatility: float = 0.0,
) -> str:
    """Return a phrase that says why a series looks like percent, or "" if it does not.

    A high volatility counts only if it also exceeds `min_volatility`.
    """
    summary = statistics.get_summary(series_index)
    if summary.impossible_loss_count and (
        summary.valid_count < thresholds.MIN_OBS_FOR_ANOMALIES
        or compute_robust_std(statistics, series_index) > thresholds.MIN_PERCENT_ROBUST_STD
    ):
        return statistics.format_minimum(series_index)

    min_volatility = max(min_volatility, thresholds.PERCENT_VOLATILITY)
    # A median is at most twice the mean, so most series are cleared without being read again.
    max_robust_std = 2 * summary.mean_abs_value / thresholds.NORMAL_MEDIAN_ABS
    if annualize_std(max_robust_std, periods_per_year) > min_volatility:
        volatility = annualize_std(compute_robust_std(statistics, series_index), periods_per_year)
        if volatility > min_volatility:
            return f"as decimals, the annual volatility would be {volatility:.0%}"
    return ""


def is_decimal_like(
    statistics: SeriesStatistics,
    series_index: int,
    periods_per_year: float | None,
    max_volatility: float,
) -> bool:
    """Return whether a series beside a percent market is too calm to be percent as well."""
    summary = statistics.get_summary(series_index)
    is_short = summary.valid_count < thresholds.MIN_OBS_FOR_ANOMALIES
    if summary.impossible_loss_count > (0 if is_short else 1):
        return False
    values = statistics.get_valid_values(series_index)
    if np.count_nonzero(values < 0) <= thresholds.MAX_CASH_NEGATIVE_SHARE * len(values):
        return False
    # Days without trading are zeros, which say nothing about the scale.
    robust_std = np.median(np.abs(values[values != 0])) / thresholds.NORMAL_MEDIAN_ABS
    return annualize_std(float(robust_std), periods_per_year) < max_volatility


def is_price_like(
    statistics: SeriesStatistics,
    series_index: int,
    periods_per_year: float | None,
    *,
    is_market_percent: bool = False,
) -> bool:
    """Return whether a series that was passed as returns looks like prices or 1 + returns."""
    summary = statistics.get_summary(series_index)
    if summary.nonpositive_count or summary.valid_count < 2:
        return False
    values = statistics.get_valid_values(series_index)
    level = float(np.median(values))

    # A cash fund's returns are also positive and smooth, but sum to a plausible annual rate.
    annual_sum = level * (periods_per_year or thresholds.UNDATED_RATE_PERIODS_PER_YEAR)
    if is_market_percent and annual_sum < thresholds.MAX_CASH_ANNUAL_PERCENT:
        return False
    if annual_sum < thresholds.MAX_CASH_ANNUAL_DECIMAL:
        return False
    if np.median(np.abs(np.diff(values))) < thresholds.MAX_PRICE_CHANGE_SHARE * level:
        return True
    if is_market_percent and summary.valid_count < thresholds.MIN_OBS_FOR_POSITIVE_PERCENT:
        return False
    return level > thresholds.MIN_PRICE_LEVEL and periods_per_year != 1
