"""Build a portfolio whose betas on each date come from the last window that had ended by then."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pandas_capm.analysis.portfolios.absent_rows import insert_absent_rows
from pandas_capm.analysis.portfolios.ended_windows import find_ended_windows
from pandas_capm.analysis.portfolios.holdings import (
    CASH_INDEX,
    Holdings,
    check_weight_dates,
    parse_holdings,
)
from pandas_capm.analysis.portfolios.loadings import Loadings, arrange_by_holding, select_columns
from pandas_capm.analysis.portfolios.portfolio import Portfolio
from pandas_capm.data.findings import Finding, ValidationResult
from pandas_capm.data.sample import ValidatedSample
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.kernels.arrays import (
    FloatArray,
    IntArray,
    compute_offsets,
    find_asof_indices,
    index_segments,
)
from pandas_capm.pipeline import fit_rolling
from pandas_capm.timeseries.window_bounds import WindowSpec
from pandas_capm.validation.analysis_policy import exclude_rejected_holding_returns


def build_rolling_portfolio(
    validated: ValidatedSample, spec: WindowSpec, raw_weights: Any, missing_returns: Any
) -> Portfolio:
    """Parse and validate the arguments of `Rolling.portfolio`, and fit the windows."""
    sample, validation = validated.copy_arrays()  # The portfolio outlives the call.
    holdings = parse_holdings(raw_weights, missing_returns, sample)
    # Only later rows could show that a holding's returns have ended, so the calendar is the limit.
    cash_indices = np.full_like(holdings.asset_indices, CASH_INDEX)
    check_weight_dates(sample, holdings._replace(asset_indices=cash_indices))
    held_asset_indices = holdings.held_asset_indices

    filled_sample = insert_absent_rows(sample, held_asset_indices)
    result = fit_rolling(ValidatedSample(filled_sample, validation), spec)
    loadings = _build_window_loadings(result, spec, holdings)
    sample, validation = exclude_rejected_holding_returns(sample, result.validation)
    return Portfolio(sample, _select_findings(validation, held_asset_indices), holdings, loadings)


def _build_window_loadings(
    result: RollingFitResult, spec: WindowSpec, holdings: Holdings
) -> Loadings:
    """Return a column for each window or, if the weights are dated, for each of their dates."""
    calendar, weights = result.sample.calendar, holdings.weights
    end_indices = result.windows.bounds.result_indices
    slopes = _compute_asset_slopes(result, holdings.asset_indices[holdings.asset_indices >= 0])
    if weights.dates is None:
        date_labels = calendar.labels[end_indices]
        effective_columns = find_asof_indices(end_indices, np.arange(len(calendar)) - 1)
    else:
        date_labels = weights.dates.labels
        effective_columns = weights.find_effective_columns(calendar)
        slopes = select_columns(slopes, find_ended_windows(result, spec, weights.dates))
    values = arrange_by_holding(slopes, holdings)
    return Loadings(values, date_labels, effective_columns, "the betas known on that date")


def _compute_asset_slopes(result: RollingFitResult, asset_indices: IntArray) -> FloatArray:
    """Return these assets' slopes, in an array of shape (term_count, asset_count, window_count)."""
    is_cross_sectional = "prior" in result.estimator.supported_options
    if 0 < len(asset_indices) < result.sample.asset_count and not is_cross_sectional:
        result = replace(result, windows=_select_assets(result.windows, asset_indices))
        asset_indices = np.arange(len(asset_indices))
    windows = result.windows
    slopes = result.compute_slopes()
    window_count = len(windows.bounds.result_indices)
    if windows.end_rows is None:
        return slopes.reshape(len(slopes), -1, window_count)[:, asset_indices]

    fit_indices = _index_fits(windows, asset_indices)
    rows = np.repeat(np.arange(len(asset_indices)), windows.fit_counts[asset_indices])
    # The extra column receives the dates after the last step.
    table = np.full((len(slopes), len(asset_indices), window_count + 1), np.nan)
    table[:, rows, windows.period_indices[fit_indices]] = slopes[:, fit_indices]
    return table[..., :-1]


def _select_assets(windows: RollingWindows, asset_indices: IntArray) -> RollingWindows:
    """Return the windows of only these assets, with the same rejections."""
    rejected_mask = windows.rejected_mask
    if rejected_mask is not None:
        rejected_mask = rejected_mask[_index_fits(windows, asset_indices)]
    return replace(windows.select_assets(asset_indices), rejected_mask=rejected_mask)


def _index_fits(windows: RollingWindows, asset_indices: IntArray) -> slice | IntArray:
    """Return an index that selects these assets' fits from all fits."""
    fit_counts = windows.fit_counts
    return index_segments(compute_offsets(fit_counts)[asset_indices], fit_counts[asset_indices])


def _select_findings(validation: ValidationResult, asset_indices: IntArray) -> ValidationResult:
    """Keep the rejections and warnings that concern these assets, the market or rf."""
    relevant_indices = {None, *asset_indices.tolist()}

    def select_relevant(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if finding.asset_index in relevant_indices)

    return replace(
        validation,
        rejections=select_relevant(validation.rejections),
        rejection_indices=None,
        warnings=select_relevant(validation.warnings),
    )
