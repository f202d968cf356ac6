"""Detect data that do not cover the requested sample."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import Affects, Finding, Severity
from pandas_capm.data.series_block import ASSETS, SeriesBlock
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.preprocessing.alignment import align_to_asset_rows
from pandas_capm.preprocessing.period_groups import MAX_UNKNOWN_HOLIDAYS
from pandas_capm.preprocessing.rate_coverage import COVERAGE_ADVICE
from pandas_capm.preprocessing.unmatched import resolve_unmatched_dates
from pandas_capm.timeseries.frequency import Frequency, format_day
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS, count_trading_days
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import InputContext, SampleContext
from pandas_capm.validation.kinds import COVERAGE_KIND
from pandas_capm.validation.point_in_time import mark_hindsight

_DAYS_PER_MONTH = 30
_UNMATCHED_CONDITIONS = {
    "compound": "if each return runs from its own previous row",
    "drop": "to exclude those pairs",
    "pair": "if the rows were selected from a longer table of returns",
}


def detect_early_ends(context: InputContext) -> list[Finding]:
    """Find the series that end well before the last complete period up to `as_of`."""
    as_of, freq = context.options.date_range.as_of, context.options.freq
    if as_of is None:
        return []
    inputs = context.inputs
    regressors = [block.reduce_to_dates(strict=False) for block in (inputs.market, *inputs.factors)]
    return [
        finding
        for block in (*regressors, inputs.assets)
        for finding in _find_early_ends(block, as_of, freq)
    ]


def detect_outdated_market(context: InputContext) -> list[Finding]:
    """Find the assets whose preset window ends, with the market, long before their data do."""
    options, assets = context.options, context.inputs.assets
    if options.preset is None or options.date_range.as_of is not None:
        return []
    market = context.inputs.market.reduce_to_dates(strict=False)
    market_end_index = market.find_data_bounds()[1][0]
    market_end_day = market.dates.compute_bounds()[1][market_end_index]
    _, last_indices = assets.find_data_bounds()
    ends_late = assets.dates.days[last_indices] > market_end_day + thresholds.MAX_EARLY_END_DAYS
    return [
        Finding(
            kind="short",
            asset_index=index,
            message=(
                f"the sample of {assets.format_name(index)} ends with the market on "
                f"{market.dates.format_row(market_end_index)}, although its own data run to "
                f"{assets.dates.format_row(last_indices[index])}"
            ),
            advice="Use more recent data for the market.",
            fixes=(Fix("accept", "short", "to keep it without a warning"),),
            severity=Severity.WARNING,
        )
        for index in np.flatnonzero(ends_late & (last_indices >= 0)).tolist()
    ]


def _find_early_ends(block: SeriesBlock, as_of: int, freq: Frequency | None) -> list[Finding]:
    dates = block.dates
    frequency = freq or dates.frequency
    expected_end = as_of
    if frequency.periods_per_year:
        next_period = frequency.compute_ordinals(np.array([as_of + 1]))
        expected_end = int(frequency.compute_start_days(next_period)[0]) - 1

    _, last_indices = block.find_data_bounds()
    end_days = dates.compute_bounds()[1][last_indices]
    tolerance_days = MAX_CLOSURE_DAYS
    if dates.days_before_period_end:  # Periods that close mid-month can be a period behind.
        tolerance_days += _DAYS_PER_MONTH * frequency.month_count
    ends_early = expected_end - end_days > tolerance_days
    if block.role != ASSETS and frequency.month_count and not dates.frequency.periods_per_year:
        # A daily market that lacks the end of the last month would silently lose that month.
        missing_counts = count_trading_days(end_days + 1, expected_end)
        ends_early |= missing_counts > MAX_UNKNOWN_HOLIDAYS[frequency.code]

    return [
        Finding(
            kind=COVERAGE_KIND,
            asset_index=index if block.role == ASSETS else None,
            message=(
                f"{block.format_name(index)} ends on {dates.format_row(last_indices[index])}, "
                f"before the requested end date, {format_day(as_of)}"
            ),
            advice="Use data that extend to that date.",
            fixes=(Fix("as_of", format_day(end_days[index]), "to end the sample there"),),
            affects=Affects.FULL_SAMPLE_FIT,
        )
        for index in np.flatnonzero(ends_early & (last_indices >= 0)).tolist()
    ]


def detect_unmatched_dates(context: SampleContext) -> list[Finding]:
    """Find the assets that have too many dates that the market lacks, or any that rf lacks.

    Windows omit such returns, and only warn: whether they are too many depends on later rows.
    """
    findings = _find_unmatched_market_dates(context) + _find_short_rate_history(context)
    if context.is_point_in_time:
        return [mark_hindsight(finding, had_valid_start=True) for finding in findings]
    return findings


def _find_short_rate_history(context: SampleContext) -> list[Finding]:
    """Find the assets whose returns start before the rates do, or end after them."""
    rf = context.regressors.rf
    if rf is None or rf.coverage is None or rf.coverage.is_covered.all():
        return []
    coverage, assets = rf.coverage, context.aligned.inputs.assets
    data = assets.to_regression_data(_mask_rows_without_market(context))
    first_indices, last_indices = (
        assets.layout.find_date_indices(data, rows) for rows in data.find_complete_bounds()
    )
    is_covered = coverage.is_covered[first_indices] & coverage.is_covered[last_indices]
    findings = []
    for index in np.flatnonzero(~is_covered & (first_indices >= 0)).tolist():
        bounds = int(first_indices[index]), int(last_indices[index])
        findings.append(
            Finding(
                kind=COVERAGE_KIND,
                asset_index=index,
                message=coverage.describe_shortfall(assets.format_name(index), *bounds),
                advice=COVERAGE_ADVICE,
                fixes=coverage.build_fixes(*bounds),
            )
        )
    return findings


def _mask_rows_without_market(context: SampleContext) -> FloatArray:
    """Return a regressor on the assets' rows that is NaN where the market has no return."""
    inputs = context.aligned.inputs
    if not inputs.market_was_excess or inputs.is_market_net_of_rf:
        return context.regressors.market
    # Adding rf back to the market has removed the market's returns that have no rate.
    market = context.source_inputs.market.reduce_to_dates(strict=False).drop_empty_rows()
    start_days, end_days = market.dates.compute_bounds()
    days = inputs.assets.layout.broadcast_to_rows(inputs.assets.dates.days)
    has_market = (days >= start_days.min(initial=days.max() + 1)) & (
        days <= end_days.max(initial=0)
    )
    return np.where(has_market, 0.0, np.nan)[None]


def _find_unmatched_market_dates(context: SampleContext) -> list[Finding]:
    """Find the assets that lose many pairs to unmatched dates, if `unmatched` was not passed."""
    pairs = context.aligned.unmatched_pairs
    if pairs is None or context.sample.options.unmatched is not None:
        return []
    loses_too_many = pairs.counts > thresholds.MAX_UNMATCHED_SHARE * pairs.pair_counts
    if not loses_too_many.any():
        return []
    betas = _compute_unmatched_betas(context, pairs.assets)
    findings = []
    for index in np.flatnonzero(loses_too_many).tolist():
        message = (
            f"for {pairs.assets.format_name(index)}, {pairs.describe_count(index)} (the first is "
            f"{pairs.format_first_date(index)}), so their two returns cover different spans"
        )
        fixes = []
        for choice, condition in _UNMATCHED_CONDITIONS.items():
            beta = betas[choice][index]
            purpose = condition if np.isnan(beta) else f"{condition} (beta {beta:.2f})"
            fixes.append(Fix("unmatched", choice, purpose))
        findings.append(Finding(COVERAGE_KIND, index, message, fixes=tuple(fixes)))
    return findings


def _compute_unmatched_betas(context: SampleContext, assets: SeriesBlock) -> dict[str, FloatArray]:
    """Return the least-squares betas without rf for each choice, from the unaligned `assets`."""
    units, inputs = context.sample.units, context.aligned.inputs

    def compute_betas(block: SeriesBlock) -> FloatArray:
        market = align_to_asset_rows(inputs.market, block, units.return_unit)
        return fit_ols(block.to_regression_data(market)).beta

    betas = {"drop": compute_betas(inputs.assets), "pair": compute_betas(assets)}
    if units.looks_like_percent:  # Compounding requires a known scale.
        return {**betas, "compound": np.full(len(assets.names), np.nan)}
    compounded, _ = resolve_unmatched_dates(replace(inputs, assets=assets), units, compounds=True)
    return {**betas, "compound": compute_betas(compounded.assets)}
