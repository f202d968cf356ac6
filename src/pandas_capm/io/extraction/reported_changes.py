"""Find corporate actions from a column of changes, returns or previous closes.

A *correction* is what must be added to the log return of a step to include its action.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_capm.io.extraction.price_history import (
    PriceHistory,
    estimate_volatility,
    infer_rounding_error,
)
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.timeseries.frequency import FRIDAY, Frequency, compute_weekdays
from pandas_capm.timeseries.frequency_inference import infer_frequency_code
from pandas_capm.timeseries.trading_calendar import count_trading_days

_MIN_STEP_COUNT = 8
_MIN_ACTIONS_FOR_HOLIDAYS = 3
_MIN_AGREEMENT = 0.8
# Vendors truncate a percentage to two decimals on some rows.
_MIN_TOLERANCE = 1e-4
_MIN_CORRECTION = 5e-4
_MAX_WEEKEND_FRACTION = 0.1
# A difference that missing rows or an error cannot plausibly explain exceeds both of these.
_MIN_JUMP = np.log(1.25)
_MIN_JUMP_VOLATILITIES = 6
_FRACTIONAL_SPLIT_RATIOS = np.array([1.1, 1.2, 1.25, 4 / 3, 1.5, 2.5])


class ReportedActions(NamedTuple):
    """The differences between a column of changes and the closes."""

    corrections: FloatArray  # for each step, and 0 if there is no action
    is_unexplained: BoolArray  # the steps that differ, but are not known to be actions


def find_reported_actions(
    history: PriceHistory, reference: FloatArray, dividends: FloatArray, *, is_from_vendor: bool
) -> ReportedActions | None:
    """Compare a table's column `reference` with the closes. Return None if they are unrelated.

    A difference is an action if it equals the step's `dividends`, or a split ratio. Only if the
    column `is_from_vendor`, and so is not a user's formula, can it have any other size.
    """
    reported, tolerances = _convert_to_log_returns(history, reference[history.priced_rows[1:]])
    differences = reported - history.log_returns
    is_compared = np.isfinite(differences)
    differs = is_compared & (np.abs(differences) > np.maximum(tolerances, _MIN_CORRECTION))
    is_dividend = differs & (
        np.abs(differences - np.log1p(dividends / history.closes[1:])) <= tolerances
    )
    # Most rows would agree by chance if the tolerance were as large as the returns.
    is_informative = is_compared & (np.abs(history.log_returns) > 2 * tolerances)
    informative_count = np.count_nonzero(is_informative)
    agreement_count = np.count_nonzero(is_informative & (is_dividend | ~differs))
    if informative_count < _MIN_STEP_COUNT or agreement_count < _MIN_AGREEMENT * informative_count:
        return None

    is_action = is_dividend.copy()
    is_candidate = differs & ~is_dividend
    if is_candidate.any():
        differences = np.where(differs, differences, 0)
        is_action |= is_candidate & _mark_actions(
            history, np.where(is_candidate, differences, 0), tolerances, is_from_vendor
        )
    return ReportedActions(np.where(is_action, differences, 0), differs & ~is_action)


def _convert_to_log_returns(
    history: PriceHistory, values: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the log returns that `values` report, and the tolerance of each for rounding.

    A heading such as "Change" does not give the unit, so the one that fits best is used.
    """
    closes = history.closes[1:]

    def convert_in_each_unit(numbers: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            simple_returns = [np.log1p(numbers), np.log1p(numbers / 100)]
            from_prices = [np.log(closes / numbers), np.log(closes / (closes - numbers))]
        log_returns = np.array([*simple_returns, numbers, numbers / 100, *from_prices])
        return np.where(np.isfinite(log_returns), log_returns, np.nan)

    candidates = convert_in_each_unit(values)
    errors = np.abs(candidates - history.log_returns)
    # The cap keeps the actions themselves from deciding the unit.
    best = np.fmin(errors, 10 * _MIN_CORRECTION).sum(axis=1).argmin()
    shifted = convert_in_each_unit(values + infer_rounding_error(values))[best]
    value_errors = np.abs(shifted - candidates[best])
    return candidates[best], value_errors + history.rounding_errors + _MIN_TOLERANCE


def _mark_actions(
    history: PriceHistory, differences: FloatArray, tolerances: FloatArray, is_from_vendor: bool
) -> BoolArray:
    """Mark the steps whose nonzero `differences` are actions, not errors or missing rows."""
    log_returns = history.log_returns
    reported = log_returns + differences
    sizes = np.abs(differences)
    missing_counts = _count_missing_periods(history)
    noise = _MIN_JUMP_VOLATILITIES * estimate_volatility(log_returns)
    # The step after a mistyped close also differs from its previous close.
    reverses_error = (sizes > noise) & (np.append(0, log_returns[:-1]) * differences > sizes**2 / 2)
    removes_jump = (np.abs(reported) < np.abs(log_returns) / 2) & ~reverses_error
    is_jump = removes_jump & (sizes > np.maximum(_MIN_JUMP, noise * np.sqrt(missing_counts)))
    is_split = removes_jump & _mark_split_ratios(sizes, tolerances)
    is_action: BoolArray = is_split & (is_jump | (missing_counts == 0))
    if not is_from_vendor:
        return is_action

    # A reported change of exactly zero is often a placeholder.
    is_plausible = (np.abs(reported) > _MIN_TOLERANCE / 10) & ~reverses_error
    is_action |= is_jump & is_plausible
    is_consecutive = (missing_counts == 0) & (sizes > 0) & ~is_action
    # A distribution can only raise a return, whereas errors go in both directions.
    is_raised = is_consecutive & is_plausible & (differences > 0)
    if np.count_nonzero(is_raised) > 4 * np.count_nonzero(is_consecutive & (differences < 0)):
        is_action |= is_raised
    # Missing rows would also lower some returns, so without those the gaps are holidays.
    if np.count_nonzero(is_action) >= _MIN_ACTIONS_FOR_HOLIDAYS and (differences >= 0).all():
        is_action |= is_plausible & (differences > 0)
    return is_action


def _mark_split_ratios(log_ratios: FloatArray, tolerances: FloatArray) -> BoolArray:
    """Mark the ratios that are an integer above 1, or that of a common bonus issue."""
    integers = np.maximum(2, np.exp(log_ratios).round())
    errors = np.abs(log_ratios[:, np.newaxis] - np.log(_FRACTIONAL_SPLIT_RATIOS)).min(axis=1)
    return np.asarray(np.minimum(errors, np.abs(log_ratios - np.log(integers))) <= tolerances)


def _count_missing_periods(history: PriceHistory) -> FloatArray:
    """Count the trading days or periods that each step skips. A local holiday counts as one."""
    days = history.dates.astype("M8[D]").view(np.int64)
    frequency = Frequency(infer_frequency_code(days, 1, is_unique=False))
    if frequency.code == "irregular" or not np.diff(days).all():
        return np.ones(len(days) - 1)
    if frequency.code == "D" and np.mean(compute_weekdays(days) > FRIDAY) < _MAX_WEEKEND_FRACTION:
        return count_trading_days(days[:-1] + 1, days[1:] - 1).astype(np.float64)
    return np.asarray(np.maximum(0.0, np.diff(frequency.compute_ordinals(days)) - 1))
