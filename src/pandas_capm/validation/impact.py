"""Measure whether flagged rows matter, by fitting with and without them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import Action, Finding, ValidationResult
from pandas_capm.data.presets import ADJUSTMENTS
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.windows import FitWindows
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.preprocessing.masking import AssetRange, mask_ranges
from pandas_capm.timeseries.trading_calendar import TRADING_DAYS_PER_YEAR
from pandas_capm.validation import thresholds

# Their messages give the betas already, or they have no second reading that changes beta.
_KINDS_WITHOUT_BETAS = ("outlier", "thin", "short", "rate", "overlap")
_VALUES_PER_BATCH = 2_000_000


def compute_materiality_mask(
    windows: FitWindows, asset_indices: Sequence[int], validation: ValidationResult, action: Action
) -> BoolArray:
    """Return, for each fit, whether the rows of the findings with `action` change it materially.

    `windows` holds only the assets that have `asset_indices` in the original sample. The rows of
    other unresolved findings are left out of both fits, so that one error cannot hide another.
    """
    decisions_by_asset = defaultdict(list)
    for decision in validation.decisions:
        if decision.action in (Action.REJECT, Action.WARN):
            decisions_by_asset[decision.finding.asset_index].append(decision)
    tested_ranges, other_ranges = [], []
    for position, asset_index in enumerate(asset_indices):
        for decision in decisions_by_asset[asset_index] + decisions_by_asset[None]:
            if decision.finding.calendar_range is None:
                continue
            asset_range = AssetRange(position, *decision.finding.calendar_range)
            if decision.action is action:
                tested_ranges.append(asset_range)
            else:
                other_ranges.append(asset_range)

    sample = windows.sample
    return compare_fits(
        windows,
        _mask_other_rows(sample, other_ranges, tested_ranges),
        mask_ranges(sample, tested_ranges + other_ranges),
    )


def compare_fits(
    windows: FitWindows, data: RegressionData, clean_data: RegressionData
) -> BoolArray:
    """Return whether each fit of `data` exists and differs materially from that of `clean_data`."""
    sample = windows.sample
    beta, alpha, volatility = windows.measure_fits(data, _read_compared_statistics)
    clean_beta, clean_alpha, clean_volatility = windows.measure_fits(
        clean_data, _read_compared_statistics
    )
    periods_per_year = sample.periods_per_year or TRADING_DAYS_PER_YEAR[5]
    to_annual_decimal = periods_per_year / sample.units.apparent_unit.scale
    max_volatility_change = thresholds.MATERIAL_VOLATILITY_SHARE * clean_volatility
    # A clean fit that is NaN compares as changed, since the rows then decide the whole result.
    is_unchanged = (
        (np.abs(beta - clean_beta) <= thresholds.MATERIAL_BETA_CHANGE)
        & (np.abs(alpha - clean_alpha) * to_annual_decimal <= thresholds.MATERIAL_ALPHA_CHANGE)
        & (np.abs(volatility - clean_volatility) <= max_volatility_change)
    )
    return np.asarray(~is_unchanged & ~np.isnan(beta))


def _mask_other_rows(
    sample: Sample, other_ranges: Sequence[AssetRange], tested_ranges: Sequence[AssetRange]
) -> RegressionData:
    """Mask `other_ranges`, except where they overlap `tested_ranges`.

    If a row with two findings were masked for each of them, neither would seem to matter.
    """
    data = mask_ranges(sample, other_ranges)
    if other_ranges:
        is_tested = np.isnan(mask_ranges(sample, tested_ranges).y)
        np.copyto(data.y, mask_ranges(sample, []).y, where=is_tested)
    return data


def _read_compared_statistics(
    ols: OLSResults, _get_data: Callable[[], RegressionData]
) -> list[FloatArray]:
    """Return beta, alpha and residual volatility. A `FitReader` need not read the data."""
    with np.errstate(all="ignore"):
        return [ols.beta, ols.alpha, np.sqrt(ols.residual_ss / ols.n)]


def compute_betas_without(findings: Sequence[Finding], sample: Sample) -> FloatArray:
    """Return the OLS beta without each finding's rows, with the estimator's fixed adjustment.

    A beta is NaN if its finding has no rows, or concerns several assets.
    """
    indices = [
        index
        for index, finding in enumerate(findings)
        if finding.calendar_range is not None and _concerns_one_asset(finding, sample)
    ]
    betas = np.full(len(findings), np.nan)
    batch_size = compute_batch_size(sample)
    for start in range(0, len(indices), batch_size):
        batch_indices = indices[start : start + batch_size]
        batch = [findings[index] for index in batch_indices]
        betas[batch_indices] = _compute_asset_betas(sample, batch, [[finding] for finding in batch])
    return betas


def compute_batch_size(sample: Sample) -> int:
    """Return how many copies of an asset's returns to fit at a time, which bounds the memory."""
    return max(1, _VALUES_PER_BATCH // max(sample.data.max_length, 1))


def _concerns_one_asset(finding: Finding, sample: Sample) -> bool:
    return finding.asset_index is not None or sample.asset_count == 1


def add_betas_to_fixes(finding: Finding, sample: Sample, validation: ValidationResult) -> Finding:
    """State the beta that excluding a finding would give, and the beta that accepting it would."""
    if not any(fix.option in ("exclude", "accept") for fix in finding.fixes):
        return finding
    if finding.kind in _KINDS_WITHOUT_BETAS or not _concerns_one_asset(finding, sample):
        return finding
    excluded = [finding]
    if not finding.is_probably_real:  # Excluding its kind also removes these.
        excluded += [
            other
            for other in validation.select_findings(Action.REJECT, Action.WARN)
            if (other.kind, other.asset_index) == (finding.kind, finding.asset_index)
            and not other.is_probably_real
        ]
    estimator = get_estimator(sample.options)
    is_exact = estimator.fit is None or estimator.adjustment != ADJUSTMENTS["raw"]
    fixes = []
    for fix in finding.fixes:
        if fix.option in ("exclude", "accept"):
            exclusions = [excluded if fix.option == "exclude" else []]
            [beta] = _compute_asset_betas(sample, [finding], exclusions)
            if not np.isnan(beta):
                label = "beta" if is_exact else "least-squares beta"
                fix = fix._replace(purpose=f"{fix.purpose} ({label} {beta:.2f})")
        fixes.append(fix)
    return replace(finding, fixes=tuple(fixes))


def _compute_asset_betas(
    sample: Sample, findings: Sequence[Finding], exclusions: Sequence[Sequence[Finding]]
) -> FloatArray:
    """Return the beta of each finding's asset without the rows of its item of `exclusions`."""
    estimator = get_estimator(sample.options)
    asset_indices = np.array([finding.asset_index or 0 for finding in findings])
    ranges = [
        AssetRange(position, *finding.calendar_range)
        for position, excluded in enumerate(exclusions)
        for finding in excluded
        if finding.calendar_range
    ]
    data = estimator.select_rows(mask_ranges(sample.select_assets(asset_indices), ranges))
    weight, shift = estimator.adjustment
    return weight * fit_ols(data).beta + shift
