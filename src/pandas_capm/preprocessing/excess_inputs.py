"""Identify inputs that are already excess returns, so that rf is subtracted exactly once."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.inputs import AlignmentPlan, ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import Preset
from pandas_capm.data.series_block import SeriesBlock, to_name_index
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.preprocessing.calendar_checks import check_same_frequency
from pandas_capm.preprocessing.column_names import (
    classify_excess_names,
    find_column_index,
    is_column_label,
    is_excess_name,
)
from pandas_capm.preprocessing.rate_coverage import RateCoverage
from pandas_capm.preprocessing.target_periods import is_finer
from pandas_capm.timeseries.time_index import TimeIndex


@dataclass(frozen=True, eq=False)
class ExcessAssets:
    """The assets that are already excess or long-short returns."""

    indices: IntArray
    ambiguous_indices: tuple[int, ...] = ()  # names that are both a factor and a ticker


NO_EXCESS_ASSETS = ExcessAssets(np.empty(0, np.int64))


def find_excess_assets(assets: SeriesBlock, options: FitOptions) -> ExcessAssets:
    """Return the assets that the `excess` option declares or, without it, their names indicate."""
    declared = options.excess
    if declared is None:
        if options.units.assets == "prices":
            return NO_EXCESS_ASSETS
        indices, ambiguous_indices = classify_excess_names(assets.names)
        return ExcessAssets(np.array(indices, np.int64), tuple(ambiguous_indices))
    if isinstance(declared, bool | np.bool_):
        return ExcessAssets(np.arange(len(assets.names))) if declared else NO_EXCESS_ASSETS

    is_single_name = is_column_label(declared) or not np.iterable(declared)
    declared_names = [declared] if is_single_name else list(declared)
    names = to_name_index(assets.names)
    indices = [find_column_index(names, name, "an excess return") for name in declared_names]
    return ExcessAssets(np.unique(indices).astype(np.int64))


def resolve_excess_market(
    inputs: ModelInputs, plan: AlignmentPlan, options: FitOptions
) -> ModelInputs:
    """Mark an excess market as such, and add rf back to it where a total return is required.

    Only total returns can be compounded, and some presets regress total returns.
    """
    is_excess = _is_market_excess(inputs.market, options)
    _check_finite_rate(inputs.rf, "rf")
    _check_finite_rate(inputs.rf_annual, "rf_annual")
    if is_excess:
        inputs = replace(inputs, market_was_excess=True, is_market_net_of_rf=True)
        periods = plan.target_periods
        is_resampled = periods is not None and is_finer(inputs.market, periods.frequency)
        if is_resampled or options.ignores_rf or options.unmatched == "compound":
            inputs = _add_rf_to_market(inputs, periods, is_resampled, options)
    if options.preset is not None and options.ignores_rf:
        inputs = _remove_unused_rf(inputs, options.preset, options)
    return inputs


def _is_market_excess(market: SeriesBlock, options: FitOptions) -> bool:
    if options.market_is_excess is None:
        return not market.is_prices and is_excess_name(market.names[0])
    if options.market_is_excess and market.is_prices:
        raise CapmError(
            "the market is declared as prices, which cannot be an excess return.",
            "",
            Fix("market_is_excess", None),
        )
    return bool(options.market_is_excess)


def _check_finite_rate(rate: SeriesBlock | float | None, option: str) -> None:
    if isinstance(rate, float) and not math.isfinite(rate):
        raise CapmError(f"is {rate}.", "Pass a finite number.", subject=(option, None))


def _add_rf_to_market(
    inputs: ModelInputs, periods: TimeIndex | None, is_market_resampled: bool, options: FitOptions
) -> ModelInputs:
    """Add rf to the market, unless there is no rf for the market's own periods."""
    market, rf = inputs.market, inputs.rf
    if rf is None:
        return inputs
    if isinstance(rf, SeriesBlock):
        check_same_frequency(market, rf)
        if periods is not None and not is_market_resampled and is_finer(rf, periods.frequency):
            return inputs
        if options.ignores_rf:  # The rate is dropped, so no detector sees the dates that it lacks.
            market_dates = _find_market_dates_within(market, inputs.assets.dates)
            RateCoverage.from_periodic_rate(rf, market_dates).require_all_dates()
        if market.layout.is_long != rf.layout.is_long:
            market, rf = market.reduce_to_dates(), rf.reduce_to_dates()
        total_returns = market.values + rf.align_values(market.layout)
    elif is_market_resampled:  # A constant rf is for the target periods.
        return inputs
    else:
        total_returns = market.values + rf
    return replace(inputs, market=market.replace_values(total_returns), is_market_net_of_rf=False)


def _find_market_dates_within(market: SeriesBlock, asset_dates: TimeIndex) -> TimeIndex:
    """Return the dates on which the market has a return, within the range of the assets' dates."""
    start_days, end_days = market.dates.compute_bounds()
    is_in_range = (end_days >= asset_dates.days[0]) & (start_days <= asset_dates.days[-1])
    has_return = market.reduce_to_dates(strict=False).mark_rows_with_data()
    return market.dates.select_rows(is_in_range & has_return)


def _remove_unused_rf(inputs: ModelInputs, preset: Preset, options: FitOptions) -> ModelInputs:
    """Drop rf for a preset that uses none, unless excess assets need it added back."""
    unused_option = None
    if inputs.rf_annual:
        unused_option = "rf_annual"
    elif inputs.rf and inputs.is_rf_explicit and not inputs.market_was_excess:
        unused_option = "rf"
    if unused_option is not None:
        raise CapmError(
            "uses no risk-free rate, but one was passed.",
            "",
            Fix(unused_option, None),
            subject=("preset", preset.name),
        )

    has_excess_assets = len(find_excess_assets(inputs.assets, options).indices) > 0
    market = inputs.market
    if inputs.market_was_excess and not inputs.is_market_net_of_rf:
        market = replace(market, names=[f"{market.names[0] or 'market'} + rf"])
    return replace(
        inputs,
        market=market,
        rf=inputs.rf if has_excess_assets else None,
        rf_annual=None,
        market_was_excess=inputs.is_market_net_of_rf,
    )
