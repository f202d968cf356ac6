"""Detect outliers, thin trading and short samples, which only a fit reveals."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import Finding, Severity
from pandas_capm.data.presets import ADJUSTMENTS
from pandas_capm.data.sample import Sample
from pandas_capm.errors import Fix
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import shift_values
from pandas_capm.kernels.influence import (
    compute_effect_thresholds,
    compute_studentized_residuals,
    find_most_influential_rows,
)
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.outlier_screening import find_outlier_suspects
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.timeseries.trading_calendar import TRADING_DAYS_PER_YEAR
from pandas_capm.validation import thresholds

# With fewer values, reading every asset is faster than first working out which ones to read.
_MIN_VALUES_FOR_SCREENING = 10_000
_ZERO_RETURN_TOLERANCE = 1e-12
_OUTLIER_FIXES = (
    Fix("exclude", "outlier", "to exclude it"),
    Fix("accept", "outlier", "if it is real"),
)


def detect_outliers(result: FitResult) -> list[Finding]:
    """Find each asset's most influential return, if it changes beta materially."""
    return find_outliers(result.sample, result.data, result.ols)


def find_outliers(sample: Sample, data: RegressionData, ols: OLSResults) -> list[Finding]:
    """Like `detect_outliers`, given the rows that the estimator uses and their OLS fit."""
    min_change = thresholds.MIN_OUTLIER_BETA_CHANGE
    asset_indices = np.arange(data.series_count)
    if data.y.size > _MIN_VALUES_FOR_SCREENING and ols.k == 1:
        statistics = sample.statistics
        asset_indices = find_outlier_suspects(
            data, ols, min_change, statistics.max_abs_returns, statistics.max_abs_market_return
        )
        data, ols = data.select_series(asset_indices), ols.select_fits(asset_indices)
    beta_changes, rows = find_most_influential_rows(data, ols, min_change)

    positions = (rows >= 0).nonzero()[0].tolist()
    if not positions:
        return []
    t_values = compute_studentized_residuals(data, ols, np.maximum(rows, 0))

    weight, shift = adjustment = get_estimator(sample.options).adjustment
    beta_label = "least-squares beta" if adjustment == ADJUSTMENTS["raw"] else "adjusted beta"

    findings = []
    for position in positions:
        if ols.n[position] < thresholds.MIN_OBS_FOR_ANOMALIES:
            continue
        asset_index, row = int(asset_indices[position]), rows[position]
        date_index = int(sample.layout.date_indices[data.x_start[position] + row])
        value = data.y.ravel()[data.y_start[position] + row] / sample.units.apparent_unit.scale
        beta, change = ols.beta[position], beta_changes[position]
        min_dominant_change = thresholds.MIN_DOMINANT_OUTLIER_SHARE * abs(beta - change)
        is_extreme = abs(t_values[position]) > thresholds.MIN_DOMINANT_OUTLIER_T
        is_dominant = is_extreme and abs(change) > min_dominant_change
        message = (
            f"one return of {sample.format_asset_name(asset_index)}, {value:+.1%} "
            f"{sample.calendar.format_location(date_index)}, moves its {beta_label} from "
            f"{weight * (beta - change) + shift:.2f} to {weight * beta + shift:.2f}"
        )
        day = int(sample.calendar.days[date_index])
        findings.append(
            Finding(
                kind="outlier",
                asset_index=asset_index,
                message=message,
                fixes=_OUTLIER_FIXES,
                day_range=(day, day),
                severity=Severity.WARNING if is_dominant else Severity.NOTE,
                calendar_range=(date_index, date_index + 1),
            )
        )
    return findings


def detect_thin_or_short_series(result: FitResult) -> list[Finding]:
    """Find the assets that have very few returns, or many returns of zero."""
    sample, options = result.sample, result.sample.options
    ols = result.ols if result.data is sample.data else fit_ols(sample.data)
    market_row_count = sample.statistics.market_row_count
    min_count: float = 0
    if not (options.min_obs or options.preset):  # These options set their own minimum.
        min_count = min(
            thresholds.get_short_sample_size(sample.calendar.frequency.code),
            thresholds.SHORT_SAMPLE_SHARE * market_row_count,
        )
    counts = ols.n
    is_short = counts < min_count
    may_be_thin = sample.statistics.max_zero_counts > thresholds.MIN_THIN_ZERO_SHARE * counts

    findings = []
    for index in (is_short | may_be_thin).nonzero()[0].tolist():
        if np.isnan(ols.r2[index]):
            continue
        if is_short[index]:
            description = (
                f"has only {counts[index]:.0f} returns, but the market has {market_row_count:,}"
            )
            fix = Fix("min_obs", math.ceil(min_count), "to get NaN for such assets")
            finding = _build_warning("short", sample, index, description, fix)
            findings.append(replace(finding, severity=Severity.NOTE))
            continue
        zero_share = _compute_zero_share(sample, index)
        if zero_share > thresholds.MIN_THIN_ZERO_SHARE:
            findings.append(_build_thin_finding(sample, index, zero_share))
    return findings


def _build_thin_finding(sample: Sample, asset_index: int, zero_share: float) -> Finding:
    """Return a warning if the asset follows the market late, and otherwise a note."""
    market, returns = sample.data.extract_series(asset_index)
    regressors = np.stack([shift_values(market, 1), market])
    ols = fit_ols(RegressionData.from_arrays(returns[None], regressors))
    lagged_slope, lagged_error = ols.beta[0], compute_effect_thresholds(ols, 0.0)[0]
    is_late = abs(lagged_slope) > max(
        thresholds.MIN_THIN_LAG_T * lagged_error, thresholds.MATERIAL_BETA_CHANGE
    )
    effect = "bias beta toward zero" if is_late else "lower beta if they are days without trading"
    description = f"has {zero_share:.0%} zero returns, which {effect}"
    can_use_months = sample.calendar.frequency.code in ("D", "W") and not sample.options.preset
    fixes = [Fix("freq", "M", "to use monthly returns")] if can_use_months else []
    finding = _build_warning("thin", sample, asset_index, description, *fixes)
    return finding if is_late else replace(finding, severity=Severity.NOTE)


def detect_early_preset_windows(result: FitResult) -> list[Finding]:
    """Find the assets whose preset window ends, with their data, long before the market does."""
    sample = result.sample
    if sample.options.preset is None:
        return []
    ols = result.ols if result.data is sample.data else fit_ols(sample.data)
    end_indices = sample.find_end_indices()
    end_days = sample.calendar.compute_bounds()[1][end_indices]
    ends_early = end_days < sample.statistics.market_end_day - thresholds.MAX_EARLY_END_DAYS
    findings = []
    for index in np.flatnonzero(ends_early & ~np.isnan(ols.beta)).tolist():
        end_date = sample.calendar.format_row(end_indices[index])
        description = f"ends on {end_date}, long before the market"
        findings.append(_build_warning("short", sample, index, description))
    return findings


def _build_warning(
    kind: str, sample: Sample, asset_index: int, description: str, *fixes: Fix
) -> Finding:
    return Finding(
        kind=kind,
        asset_index=asset_index,
        message=f"{sample.format_asset_name(asset_index)} {description}",
        fixes=(*fixes, Fix("accept", kind, "to keep it without a warning")),
        severity=Severity.WARNING,
    )


def _compute_zero_share(sample: Sample, asset_index: int) -> float:
    """Return the share of an asset's returns that are zero although the market moved."""
    data = sample.data
    market_excess, asset_excess = data.extract_series(asset_index)
    is_used = ~np.isnan(asset_excess)
    returns = data.y.ravel()[data.y_start[asset_index] :][: len(is_used)][is_used]
    rf = returns - asset_excess[is_used]
    market_returns = market_excess[is_used] + rf

    sizes = np.abs(returns[returns != 0]) / sample.units.apparent_unit.scale
    if len(sizes) == 0:
        return 0.0
    periods_per_year = sample.periods_per_year or TRADING_DAYS_PER_YEAR[5]
    if np.median(sizes) * periods_per_year**0.5 < thresholds.MAX_CASH_VOLATILITY:
        return 0.0
    return float(np.mean((returns == 0) & (np.abs(market_returns) > _ZERO_RETURN_TOLERANCE)))
