"""Tests and confidence intervals for the mean cumulative abnormal return (CAR) of the events."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.analysis.events.abnormal_returns import compute_car_standard_errors
from pandas_capm.analysis.events.missing_cars import require_any_car
from pandas_capm.analysis.events.results import EventStudyResult
from pandas_capm.kernels.arrays import FloatArray, IntArray, find_group_starts
from pandas_capm.kernels.inference import compute_critical_value, run_t_test

_TEST_NAMES = ("cross-sectional t", "patell", "bmp", "kolari-pynnonen")
_RESIDUALS_PER_BATCH = 200_000
# Above this, the events are duplicates, and 1 minus their correlation is rounding error.
_MAX_MEAN_CORRELATION = 1 - 1e-9


def compute_mean_correlation(result: EventStudyResult) -> float:
    """Return the mean residual correlation over all pairs of events, or NaN if there is no pair.

    Each pair's correlation is multiplied by the fraction of their windows that overlaps. Events
    with the same day 0 are summed first, so the cost is linear in the number of events.
    """
    event_count = result.car_count
    if event_count < 2:
        return np.nan
    estimation_length = result.estimation.length
    window_length = result.window.length
    day0_positions, residual_sums = _sum_normalized_residuals_by_day0(result)

    # Pairs with the same day 0. Each event's correlation with itself, 1, is subtracted.
    correlation_sum = np.vdot(residual_sums, residual_sums) - event_count
    for lag in range(1, min(window_length, estimation_length)):
        _, earlier_rows, later_rows = np.intersect1d(
            day0_positions + lag, day0_positions, return_indices=True
        )
        products = np.vdot(residual_sums[earlier_rows, lag:], residual_sums[later_rows, :-lag])
        window_overlap = 1 - lag / window_length
        # Scale up for the days that the estimation periods do not share, by a factor of at most 2.
        shared_length = max(estimation_length - lag, estimation_length / 2)
        correlation_sum += 2 * window_overlap * products * estimation_length / shared_length
    return float(correlation_sum / (event_count * (event_count - 1)))


def build_test_table(result: EventStudyResult, mean_correlation: float) -> pd.DataFrame:
    """Return the table of `Events.summary`, with one row per test that the mean CAR is zero."""
    require_any_car(result)
    event_count = result.car_count
    cars = result.car[result.has_car]
    standardized_cars = cars / result.car_se[result.has_car]
    residual_df = result.degrees_of_freedom[result.has_car]

    with np.errstate(all="ignore"):
        t_variances = residual_df / np.maximum(residual_df - 2, 0)
        patell_z = standardized_cars.sum() / np.sqrt(np.sum(t_variances))
        cross_sectional_t = _compute_t_statistic(cars)
        bmp_t = _compute_t_statistic(standardized_cars)

    # These arrays follow `_TEST_NAMES`. The last test is the BMP test with a larger error.
    unadjusted_statistics = np.array([cross_sectional_t, patell_z, bmp_t, bmp_t])
    inflation_factors = np.array([1, 1, 1, _compute_se_inflation(mean_correlation, event_count)])
    test_df = np.array([event_count - 1, np.inf, event_count - 1, event_count - 1])
    statistics, p_values = run_t_test(unadjusted_statistics, inflation_factors, test_df)
    columns = {"mean_car": cars.mean(), "statistic": statistics, "p": p_values, "n": event_count}
    return pd.DataFrame(columns, pd.Index(_TEST_NAMES, name="test"))


def build_mean_car_path(result: EventStudyResult, mean_correlation: float) -> pd.DataFrame:
    """Return the mean CAR up to each day of the window, with its 95% confidence interval.

    The interval is based on the dispersion of the events, or on a single event's regression.
    """
    require_any_car(result)
    event_count = result.car_count
    event_indices = np.flatnonzero(result.has_car)
    paths = result.abnormal_returns[event_indices].cumsum(axis=1)
    if event_count > 1:
        inflation_factor = _compute_se_inflation(mean_correlation, event_count)
        standard_errors = paths.std(axis=0, ddof=1) / event_count**0.5 * inflation_factor
        degrees_of_freedom = np.array([event_count - 1.0])
    else:
        ols = result.ols.select_fits(event_indices)
        regressor_sums = result.centered_regressors[:, event_indices[0]].cumsum(axis=-1)
        day_counts = np.arange(1, result.window.length + 1)
        standard_errors = compute_car_standard_errors(ols, regressor_sums, day_counts)
        degrees_of_freedom = result.degrees_of_freedom[event_indices]

    mean_cars = paths.mean(axis=0)
    margins = compute_critical_value(degrees_of_freedom) * standard_errors
    columns = {"mean_car": mean_cars, "low": mean_cars - margins, "high": mean_cars + margins}
    return pd.DataFrame(columns, pd.Index(result.window.offsets, name="day"))


def _sum_normalized_residuals_by_day0(result: EventStudyResult) -> tuple[IntArray, FloatArray]:
    """Return the distinct positions of day 0, and for each the sum of its events' residuals.

    An event's residuals are scaled to a norm of 1, with 0 for missing values, so the dot product
    of two events' residuals is their correlation.
    """
    all_positions = result.schedule.day0_positions
    event_indices = np.flatnonzero(result.has_car)
    event_indices = event_indices[np.argsort(all_positions[event_indices], kind="stable")]
    day0_positions, sum_rows = np.unique(all_positions[event_indices], return_inverse=True)

    residual_sums = np.zeros((len(day0_positions), result.estimation.length))
    batch_size = 1 + _RESIDUALS_PER_BATCH // result.estimation.length
    for start in range(0, len(event_indices), batch_size):
        batch = slice(start, start + batch_size)
        residuals = np.nan_to_num(
            result.regressions.compute_abnormal_returns(
                event_indices[batch], result.estimation
            ).values
        )
        residuals /= np.sqrt(np.einsum("ij,ij->i", residuals, residuals))[:, None]
        group_starts = find_group_starts(sum_rows[batch])
        residual_sums[sum_rows[batch][group_starts]] += np.add.reduceat(residuals, group_starts)
    return day0_positions, residual_sums


def _compute_t_statistic(values: FloatArray) -> float:
    """Return the one-sample t statistic for a mean of zero, or NaN for a single value."""
    if len(values) < 2:
        return np.nan
    return float(values.mean() / values.std(ddof=1) * len(values) ** 0.5)


def _compute_se_inflation(mean_correlation: float, event_count: int) -> float:
    """Return Kolari and Pynnönen's multiplier for the standard error of a correlated mean."""
    if mean_correlation > _MAX_MEAN_CORRELATION:
        return np.nan
    with np.errstate(all="ignore"):
        variance_ratio = np.divide(1 + (event_count - 1) * mean_correlation, 1 - mean_correlation)
        return float(np.sqrt(variance_ratio))
