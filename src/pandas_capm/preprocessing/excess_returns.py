"""Subtract rf exactly once, and assemble the `Sample`."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from pandas_capm.argument_checks import join_truncated
from pandas_capm.data.inputs import AlignmentPlan, ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.sample import Sample
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.data.statistics import InputStatistics, SampleStatistics
from pandas_capm.data.units import InferredUnits
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.copying import make_contiguous
from pandas_capm.kernels.regression_data import NO_RF, UNWEIGHTED, RegressionData
from pandas_capm.kernels.series_summary import MAX_ABS_RETURN, ZERO_COUNT
from pandas_capm.preprocessing.alignment import AlignedReturns
from pandas_capm.preprocessing.calendars import infer_days_per_year
from pandas_capm.preprocessing.regressors import Regressors
from pandas_capm.preprocessing.risk_free import AlignedRate

# Returns computed from prices have rounding errors of about this size, even in percent.
RETURN_ROUNDING_ERROR = 1e-13
_MAX_NAMES_IN_NOTE = 5


def compute_excess_returns(
    aligned: AlignedReturns,
    regressors: Regressors,
    plan: AlignmentPlan,
    units: InferredUnits,
    statistics: InputStatistics,
    options: FitOptions,
) -> Sample:
    """Return the sample in which the market, and through the kernels each asset, is net of rf."""
    inputs = aligned.inputs
    assets = inputs.assets
    rf = regressors.rf
    # A preset that ignores rf may still have one, to add back to excess assets.
    asset_rf = None if options.ignores_rf else rf
    market_rf = None if inputs.is_market_net_of_rf else asset_rf

    market = regressors.market if market_rf is None else regressors.market - market_rf.values
    terms = np.concatenate([market, *regressors.factors]) if regressors.factors else market
    data = RegressionData(
        make_contiguous(assets.values),
        np.ascontiguousarray(terms),
        *assets.layout.locate_series(assets.selected_series),
        rf=NO_RF if asset_rf is None else np.ascontiguousarray(asset_rf.values),
        weights=UNWEIGHTED,
        noise=RETURN_ROUNDING_ERROR,
    )

    notes = inputs.notes
    excess_indices = regressors.excess_assets.indices
    if rf is not None:
        notes += rf.notes
        if len(excess_indices):
            data = _add_rf_to_assets(data, excess_indices, rf.values)
            notes += (_describe_excess_assets(assets, excess_indices),)

    weekday_shares = plan.asset_weekday_shares
    return Sample(
        data=data,
        asset_names=assets.names,
        term_names=_build_term_names(inputs),
        layout=assets.layout,
        result_dates=aligned.result_dates,
        options=options,
        units=units,
        statistics=_build_sample_statistics(inputs, data, plan, statistics, options),
        auxiliary=assets.auxiliary,
        is_single_asset=inputs.is_single_asset,
        has_per_asset_spans=inputs.has_per_asset_spans,
        market_by_date=_compute_market_by_date(inputs, market_rf),
        asset_days_per_year=None if weekday_shares is None else infer_days_per_year(weekday_shares),
        rf_description="" if asset_rf is None else asset_rf.description,
        market_was_excess=inputs.market_was_excess,
        assets_were_excess=len(excess_indices) == len(assets.names),
        asset_prices=assets.source_prices,
        market_prices=inputs.market.source_prices,
        notes=notes,
        constant_levels=inputs.constant_levels,
        has_selected_rows=inputs.has_selected_rows,
    )


def _add_rf_to_assets(
    data: RegressionData, asset_indices: IntArray, rf: FloatArray
) -> RegressionData:
    """Turn these assets into total returns, since the kernels subtract rf from every asset."""
    selected = data.select_series(asset_indices)
    series_indices, rows = selected.enumerate_rows()
    rates = rf.take(selected.x_start[series_indices] + rows, mode="clip")
    total_returns = data.y.copy()
    total_returns.ravel()[selected.y_start[series_indices] + rows] += rates
    return replace(data, y=total_returns)


def _describe_excess_assets(assets: SeriesBlock, asset_indices: IntArray) -> str:
    names = join_truncated(map(assets.format_name, asset_indices), _MAX_NAMES_IN_NOTE)
    return f"Treated as excess returns: {names}."


def _compute_market_by_date(inputs: ModelInputs, rf: AlignedRate | None) -> FloatArray | None:
    """Return the excess market on every calendar date, if the assets' rows may lack some."""
    assets, market = inputs.assets, inputs.market
    if not assets.layout.is_long or market.layout.is_long or inputs.has_per_asset_spans:
        return None
    market_returns = market.align_to_dates(assets.dates)
    return market_returns if rf is None else market_returns - rf.align_to_dates(assets.dates)


def _build_term_names(inputs: ModelInputs) -> list[Hashable]:
    """Return the names of the market and the factors, with a default for each unnamed one."""
    market_name = inputs.market.names[0]
    term_names: list[Hashable] = ["market" if market_name is None else market_name]
    for factor in inputs.factors:
        for name in factor.names:
            is_unnamed = name is None or isinstance(name, int)
            term_names.append(f"factor {len(term_names)}" if is_unnamed else name)
    return term_names


def _build_sample_statistics(
    inputs: ModelInputs,
    data: RegressionData,
    plan: AlignmentPlan,
    statistics: InputStatistics,
    options: FitOptions,
) -> SampleStatistics:
    """Carry over the bounds from the raw inputs that still hold for the sample."""
    max_abs_returns = statistics.assets.table[:, MAX_ABS_RETURN]
    max_abs_market_return = statistics.market.table[0, MAX_ABS_RETURN]
    is_resampled = plan.target_periods is not None or plan.bars is not None
    is_compounded = is_resampled or inputs.has_per_asset_spans
    if is_compounded:
        max_abs_returns = np.full(len(max_abs_returns), np.inf)
    if is_compounded or options.units.is_per_role:
        max_abs_market_return = np.nanmax(np.abs(data.x[0]), initial=0.0)
    market_days = inputs.market.dates.days
    return SampleStatistics(
        max_zero_counts=statistics.assets.table[:, ZERO_COUNT],
        max_abs_returns=max_abs_returns,
        max_abs_market_return=max_abs_market_return,
        market_row_count=len(market_days),
        market_end_day=market_days[-1],
    )
