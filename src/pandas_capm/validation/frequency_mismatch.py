"""Detect asset returns that cover longer or shorter periods than their dates imply."""

from __future__ import annotations

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import FloatArray, IntArray, match_keys, shift_values
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.series_summary import VALID_COUNT
from pandas_capm.preprocessing.calendar_checks import SELECTED_ROWS_ADVICE, build_own_date_fixes
from pandas_capm.timeseries.sparse import detect_sparse_frequency, is_sparse
from pandas_capm.timeseries.time_index import DAILY, TimeIndex
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import InputContext, SampleContext
from pandas_capm.validation.date_shifts import (
    ACCEPT_DATES_FIX,
    build_unresampled_fixes,
    can_test_shifts,
    compute_z_score,
)
from pandas_capm.validation.point_in_time import mark_hindsight

_FIRST_VALUE_COUNT = 24


def detect_sparse_returns(context: InputContext) -> list[Finding]:
    """Find weekly or monthly returns in a daily table, which would each be paired with one day."""
    assets, statistics = context.inputs.assets, context.statistics.assets
    if assets.is_prices or assets.dates.frequency != DAILY:
        return []
    may_be_sparse = is_sparse(statistics.table[:, VALID_COUNT], len(assets.dates))
    if not may_be_sparse.any():
        return []
    first_indices, last_indices = assets.find_data_bounds()
    may_be_sparse &= is_sparse(statistics.table[:, VALID_COUNT], last_indices - first_indices)
    _, first_rows, _ = assets.layout.locate_series(assets.selected_series)

    findings = []
    for index in np.flatnonzero(may_be_sparse).tolist():
        rows = first_rows[index] + np.flatnonzero(~np.isnan(statistics.get_values(index)))
        date_indices = assets.layout.date_indices[rows]
        finding = _find_periodic_returns(assets, index, date_indices)
        if finding is None:
            continue
        if context.is_point_in_time:
            # Returns that become sparse only later must not reject the earlier windows.
            first_finding = _find_periodic_returns(assets, index, date_indices[:_FIRST_VALUE_COUNT])
            finding = first_finding or mark_hindsight(finding, had_valid_start=True)
        findings.append(finding)
    return findings


def _find_periodic_returns(
    assets: SeriesBlock, asset_index: int, date_indices: IntArray
) -> Finding | None:
    periods = detect_sparse_frequency(assets.dates, date_indices)
    if periods is None:
        return None
    # A thinly traded asset is sparse too, but skips periods irregularly.
    if np.mean(np.diff(periods.ordinals) == 1) <= thresholds.MIN_CONSECUTIVE_PERIOD_SHARE:
        return None
    message = (
        f"{assets.format_name(asset_index)} has {periods.frequency.description} returns in a "
        "daily table"
    )
    fix = Fix("accept", "shift", "if each is the return of a single day")
    return Finding("shift", asset_index, message, "Fit it separately, on its own dates.", (fix,))


def detect_selected_rows(context: SampleContext) -> list[Finding]:
    """Find returns that look weekly or annual, but are those of each Friday or each January."""
    plan, sample, market = context.plan, context.sample, context.source_market
    if plan.target_periods is None or not can_test_shifts(sample):
        return []
    were_assets_resampled = plan.source_periods_per_year or sample.options.units.assets == "prices"
    if were_assets_resampled or market.dates.frequency.code == sample.calendar.frequency.code:
        return []

    data = sample.data
    single_rows = sample.layout.broadcast_to_rows(_select_market_rows(market, sample.calendar))
    row_fit = fit_ols(data.replace_regressors(single_rows), thresholds.MIN_SHIFT_OBS)
    period_fit = fit_ols(data.replace_regressors(data.x[0]), thresholds.MIN_SHIFT_OBS)
    row_correlations, period_correlations = row_fit.corr, period_fit.corr
    z_scores = compute_z_score(row_correlations, period_correlations, period_fit.n)
    follows_single_rows = (z_scores > thresholds.MIN_AMBIGUOUS_SHIFT_Z) & (
        np.abs(row_correlations) > thresholds.MIN_PARTIAL_SHIFT_CORRELATION
    )

    if not follows_single_rows.any():
        return []
    advice, fixes = _build_selected_rows_advice(context)
    findings = []
    for index in np.flatnonzero(follows_single_rows).tolist():
        message = (
            f"{sample.format_asset_name(index)} follows the {market.dates.frequency.description} "
            f"market on its own dates (correlation {row_correlations[index]:.2f}) better than "
            f"over whole periods ({period_correlations[index]:.2f})"
        )
        findings.append(Finding("shift", index, message, advice, (*fixes, ACCEPT_DATES_FIX)))
    if context.is_point_in_time:
        return [mark_hindsight(finding, had_valid_start=False) for finding in findings]
    return findings


def _build_selected_rows_advice(context: SampleContext) -> tuple[str, list[Fix]]:
    inputs = context.source_inputs
    fixes = build_unresampled_fixes(context)
    if context.sample.calendar.is_close_dated:
        fixes = build_own_date_fixes(inputs.assets, inputs.market)
        fixes = [fix for fix in fixes if fix.value != context.sample.options.unmatched]
    has_pairing_fix = any(fix.value == "pair" for fix in fixes)
    return "" if has_pairing_fix else SELECTED_ROWS_ADVICE, fixes


def _select_market_rows(market: SeriesBlock, dates: TimeIndex) -> FloatArray:
    """Return the market's return in the one row that contains each of `dates`."""
    returns = market.values[0]
    if market.is_prices:
        returns = returns / shift_values(returns, 1) - 1
    ordinals = market.dates.frequency.compute_ordinals(dates.days)
    rows, is_match = match_keys(market.dates.ordinals, ordinals)
    return np.where(is_match, returns[rows], np.nan)
