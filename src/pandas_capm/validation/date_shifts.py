"""Detect assets that correlate with the market's previous or next row rather than the same row."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.sample import Sample
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_prefix_sums,
    shift_values,
)
from pandas_capm.kernels.lag_screening import LagScreeningLimits, screen_lags
from pandas_capm.kernels.ols import compute_pair_correlation, fit_ols
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.preprocessing.calendar_checks import build_own_date_fixes, sort_by_frequency
from pandas_capm.preprocessing.target_periods import is_finer
from pandas_capm.timeseries.time_index import DAILY, TimeIndex
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import SampleContext

_Values: TypeAlias = FloatArray | float

ACCEPT_DATES_FIX = Fix("accept", "shift", "if the dates are correct")
_CORRECT_DATES_ADVICE = "Correct the dates, or realign the values with them."
_SCREENING_LIMITS = LagScreeningLimits(
    thresholds.SHIFT_CLIP_MULTIPLE,
    thresholds.ALIGNED_SCREENING_Z,
    thresholds.SHIFTED_SCREENING_Z,
    thresholds.MIN_PARTIAL_SHIFT_SCREENING_CORRELATION,
)


def find_date_shifts(context: SampleContext) -> list[Finding]:
    """Find the assets that are one row out of step with the market, throughout or at one end."""
    sample = context.sample
    if not can_test_shifts(sample):
        return []
    screening = screen_lags(sample.data, _SCREENING_LIMITS)
    suspect_indices, end_lags = screening.find_suspects(), screening.end_lags
    findings = []
    if len(suspect_indices):
        findings = find_full_shifts(
            context,
            sample.data.select_series(suspect_indices),
            screening.correlations[:, suspect_indices],
            suspect_indices,
            may_be_shared=True,
        )
    fully_shifted = {finding.asset_index for finding in findings}
    for index in end_lags.nonzero()[0].tolist():
        if index not in fully_shifted:
            data = sample.data.select_series(slice(index, index + 1))
            finding = find_partial_shift(sample, data, index, int(end_lags[index]))
            if finding is not None:
                findings.append(finding)
    return findings


def can_test_shifts(sample: Sample) -> bool:
    """Return whether there are enough rows, and the caller has not vouched for their pairing."""
    has_enough_rows = sample.data.x.shape[1] >= thresholds.MIN_SHIFT_OBS
    # With `freq`, a date at a period's start is taken as its label, whatever `unmatched` says.
    is_relabeled = sample.options.freq is not None and sample.calendar.is_start_dated
    return has_enough_rows and (sample.options.unmatched != "pair" or is_relabeled)


def compute_z_score(
    alternative: _Values, baseline: _Values, observation_counts: _Values
) -> FloatArray:
    """Return by how many standard errors the `alternative` correlation is the stronger one."""
    alternative_z = np.arctanh(np.minimum(np.abs(alternative), thresholds.MAX_SHIFT_CORRELATION))
    baseline_z = np.arctanh(np.minimum(np.abs(baseline), thresholds.MAX_SHIFT_CORRELATION))
    precision = np.sqrt(np.maximum(observation_counts - 3, 0) / 2)
    return np.asarray((alternative_z - baseline_z) * precision)


def _is_clearly_stronger(
    shifted: _Values, aligned: _Values, observation_counts: _Values, min_z: float
) -> BoolArray:
    min_correlation = np.maximum(
        thresholds.MIN_SHIFT_CORRELATION_RATIO * np.abs(aligned), thresholds.MIN_SHIFT_CORRELATION
    )
    z_scores = compute_z_score(shifted, aligned, observation_counts)
    return np.asarray((np.abs(shifted) > min_correlation) & (z_scores > min_z))


def _describe_shift(
    sample: Sample, asset_index: int, lag: int, shifted: float, aligned: float, location: str = ""
) -> str:
    return (
        f"{sample.format_asset_name(asset_index)} correlates with the market one period "
        f"{'earlier' if lag > 0 else 'later'} ({shifted:.2f}) more than in the same period "
        f"({aligned:.2f}){location}, so one of them looks shifted by a period"
    )


def find_full_shifts(
    context: SampleContext,
    data: RegressionData,
    correlations: FloatArray,
    asset_indices: IntArray,
    *,
    may_be_shared: bool = False,
) -> list[Finding]:
    """Test the assets whose rows in `data` correlate more with a neighboring market row.

    If `may_be_shared`, a shift of most assets is evidence that the others are shifted as well.
    """
    sample = context.sample
    counts, aligned, earlier, later = correlations
    lags = np.where(np.abs(earlier) > np.abs(later), 1, -1)
    shifted = np.where(lags > 0, earlier, later)
    is_shifted = _is_clearly_stronger(shifted, aligned, counts, thresholds.MIN_SHIFT_Z)
    is_shifted &= counts >= thresholds.MIN_SHIFT_OBS
    if may_be_shared and is_shifted.sum() > thresholds.MIN_SHIFTED_TABLE_SHARE * sample.asset_count:
        is_shifted[:] = True

    asset_dates, market_dates = sample.calendar, context.aligned.inputs.market.dates
    has_mixed_dating = asset_dates.is_start_dated != market_dates.is_start_dated
    if has_mixed_dating:
        # A date at a period's start may label the period, or be the day of the close.
        start_dates, expected_lag = (
            (asset_dates, 1) if asset_dates.is_start_dated else (market_dates, -1)
        )
        # A negative correlation one row apart is usually chance, as most betas are positive.
        expected = np.maximum(earlier if expected_lag > 0 else later, 0)
        z_scores = compute_z_score(expected, aligned, counts)
        is_close_dated = ~is_shifted & (z_scores > _choose_start_dated_z(start_dates))
        lags[is_close_dated], shifted[is_close_dated] = expected_lag, expected[is_close_dated]
        is_shifted |= is_close_dated
        advice, fixes = _build_start_date_advice(context, start_dates)
    elif asset_dates.is_close_dated:
        purpose = "if the dates are only labels for the starts of periods"
        label_fix = Fix("freq", asset_dates.frequency.code, purpose, replaces="unmatched")
        advice, fixes = "", (label_fix, ACCEPT_DATES_FIX)
    else:
        advice, fixes = _CORRECT_DATES_ADVICE, (ACCEPT_DATES_FIX,)
        if asset_dates.frequency == DAILY:
            fixes = (Fix("freq", "W", "if the two close at different times of day"), *fixes)

    findings = []
    for position in np.flatnonzero(is_shifted).tolist():
        asset_index, lag = int(asset_indices[position]), int(lags[position])
        message = _describe_shift(sample, asset_index, lag, shifted[position], aligned[position])
        market, returns = data.extract_series(position)
        realigned_data = RegressionData.from_arrays(returns[None], shift_values(market, lag)[None])
        realigned_beta = fit_ols(realigned_data).beta[0]
        message += f" (beta is {realigned_beta:.2f} if they are realigned)"
        is_lagged = lag > 0 and not has_mixed_dating
        findings.append(
            Finding("shift", asset_index, message, advice, fixes, is_lagged_response=is_lagged)
        )
    return findings


def _choose_start_dated_z(dates: TimeIndex) -> float:
    """Return the evidence required that start-dated rows are closes on those very days."""
    if dates.frequency.code == "W":
        return thresholds.MIN_AMBIGUOUS_SHIFT_Z
    # Real closes never fall on a weekend, whereas the first day of a month sometimes does.
    return thresholds.MIN_SHIFT_Z if dates.has_weekend_days else 0.0


def _build_start_date_advice(
    context: SampleContext, dates: TimeIndex
) -> tuple[str, tuple[Fix, ...]]:
    accept_fix = Fix("accept", "shift", "if its rows are only labeled with their periods' starts")
    can_regroup = context.plan.target_periods is not None and not context.sample.options.preset
    if dates.frequency.code == "W" and can_regroup:
        return "", (Fix("freq", "W-MON", "if they are Monday's closes"), accept_fix)
    own_date_fixes = build_unresampled_fixes(context)
    if own_date_fixes:
        return "", (*own_date_fixes, accept_fix)
    advice = "If the values are the closes on those dates, use the same dates for both series."
    return advice, (accept_fix,)


def build_unresampled_fixes(context: SampleContext) -> list[Fix]:
    """Return the fixes that replace `freq`, for dates that are not labels of its periods."""
    inputs, options = context.source_inputs, context.sample.options
    coarser, finer = sort_by_frequency(inputs.assets, inputs.market)
    if options.freq is None or options.preset or is_finer(coarser, options.freq):
        return []
    return build_own_date_fixes(coarser, finer, replaces="freq")


def find_partial_shift(
    sample: Sample, data: RegressionData, asset_index: int, lag: int
) -> Finding | None:
    """Test the range of rows that most favors `lag`, such as a deleted cell leaves behind.

    `data` has the one asset's rows that are to be searched.
    """
    market, returns = data.extract_series(0)
    shifted_market = shift_values(market, lag)
    limit = thresholds.SHIFT_CLIP_MULTIPLE * _compute_mean(np.abs(market))
    returns = returns.clip(-limit, limit)
    rows = _find_shifted_range(returns, market, shifted_market)
    if rows.stop - rows.start < thresholds.MIN_PARTIAL_SHIFT_OBS:
        return None

    shifted, _ = compute_pair_correlation(shifted_market[rows], returns[rows])
    if not abs(shifted) > thresholds.MIN_PARTIAL_SHIFT_CORRELATION:
        return None
    aligned, count = compute_pair_correlation(market[rows], returns[rows])
    if not _is_clearly_stronger(shifted, aligned, count, thresholds.MIN_PARTIAL_SHIFT_Z):
        return None

    dates = sample.calendar
    table_rows = data.x_start[0] + np.array([rows.start, rows.stop - 1])
    first, last = sample.layout.date_indices[table_rows]
    location = f" from {dates.format_row(first)} to {dates.format_row(last)}"
    return Finding(
        kind="shift",
        asset_index=asset_index,
        message=_describe_shift(sample, asset_index, lag, shifted, aligned, location),
        advice=_CORRECT_DATES_ADVICE,
        fixes=(Fix("exclude", "shift", "to exclude those dates"), ACCEPT_DATES_FIX),
        day_range=(int(dates.days[first]), int(dates.days[last])),
    )


def _compute_mean(values: FloatArray) -> float:
    """Like `np.nanmean`, which takes several times as long on a few hundred values."""
    valid_values = values[~np.isnan(values)]
    return float(valid_values.sum()) / max(len(valid_values), 1)


def _find_shifted_range(
    returns: FloatArray, market: FloatArray, shifted_market: FloatArray
) -> slice:
    """Return the rows over which the covariance gains most from shifting the market."""
    deviations = returns - _compute_mean(returns)
    beta_sign = np.sign(np.nansum(deviations * (shifted_market + market)))
    gains = deviations * (shifted_market - market) * beta_sign
    gains[np.isnan(gains)] = 0.0
    # This is the maximum-subarray problem, solved with prefix sums.
    cumulative_gains = compute_prefix_sums(gains)
    stop = int((cumulative_gains - np.minimum.accumulate(cumulative_gains)).argmax())
    return slice(int(cumulative_gains[: stop + 1].argmin()), stop)
