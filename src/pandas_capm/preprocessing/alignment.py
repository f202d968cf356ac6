"""Put the assets on the sample's calendar, and the regressors on the assets' rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.inputs import AlignmentPlan, ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.series_block import MARKET, SeriesBlock
from pandas_capm.data.units import InferredUnits
from pandas_capm.kernels.arrays import (
    FloatArray,
    compute_prefix_sums,
    find_asof_indices,
    match_keys,
)
from pandas_capm.preprocessing.calendar_checks import check_dates_overlap, check_same_frequency
from pandas_capm.preprocessing.planning import merge_calendars
from pandas_capm.preprocessing.unmatched import (
    UnmatchedPairs,
    extend_returns,
    resolve_unmatched_dates,
)
from pandas_capm.timeseries.time_index import TimeIndex


@dataclass(frozen=True, eq=False)
class AlignedReturns:
    """Returns at the sample's frequency, with the assets on the sample's calendar."""

    inputs: ModelInputs
    result_dates: TimeIndex  # the assets' own dates, on which per-date results are reported
    market_dates: TimeIndex  # including those before the sample period
    unmatched_pairs: UnmatchedPairs | None


def align_to_calendar(
    inputs: ModelInputs, plan: AlignmentPlan, units: InferredUnits, options: FitOptions
) -> AlignedReturns:
    """Move the assets onto the calendar: the market's dates, plus their own outside its range."""
    assets, market = inputs.assets, inputs.market
    asset_dates, market_dates = assets.dates, market.dates
    if asset_dates is not market_dates or len(asset_dates) == 0:
        check_same_frequency(assets, market)
        check_dates_overlap(assets, market)

    unmatched_pairs = None
    if _can_have_unmatched_dates(assets, market):
        # Returns from prices on the market's trading days already cover equal spans.
        has_equal_spans = inputs.has_per_asset_spans or plan.trading_days is not None
        if options.unmatched != "pair" and not has_equal_spans:
            compounds = options.unmatched == "compound"
            inputs, unmatched_pairs = resolve_unmatched_dates(inputs, units, compounds=compounds)
        (first, last), _ = match_keys(market_dates.ordinals, asset_dates.ordinals[[0, -1]])
        calendar = merge_calendars(asset_dates, market_dates, slice(first, last + 1))
    else:
        calendar = asset_dates.fill_missing_periods()

    if calendar is not asset_dates:
        inputs = replace(inputs, assets=inputs.assets.reindex(calendar))
    return AlignedReturns(inputs, asset_dates, market_dates, unmatched_pairs)


def _can_have_unmatched_dates(assets: SeriesBlock, market: SeriesBlock) -> bool:
    """Return whether a return can span a date that the other side lists.

    That is impossible for weeks and longer periods, where an absent row is a missing value.
    """
    dates = assets.dates
    if dates.frequency.periods_per_year or not dates.is_dated:
        return False
    layout = assets.layout
    if layout.is_long and layout.has_per_asset_calendar and not market.layout.is_long:
        return True
    return dates is not market.dates and not np.array_equal(dates.ordinals, market.dates.ordinals)


def align_to_asset_rows(
    regressor: SeriesBlock, assets: SeriesBlock, return_unit: ReturnUnit
) -> FloatArray:
    """Return the market, rf or a factor on the assets' rows, over each asset return's span."""
    layout = assets.layout
    if regressor.layout.is_long:
        return regressor.align_values(layout)
    # `align_to_calendar` has checked the market.
    if regressor.role != MARKET and regressor.dates is not layout.dates:
        check_same_frequency(assets, regressor)
        check_dates_overlap(assets, regressor)
    values = regressor.align_values(layout)
    start_ordinals = assets.auxiliary.start_ordinals
    if start_ordinals is None:
        return values

    # Compound each value with the regressor's returns since the asset return's start date.
    ordinals = regressor.dates.ordinals.astype(float)
    stop_rows = layout.broadcast_to_rows(
        np.searchsorted(ordinals, layout.dates.ordinals.astype(float))
    )
    start_rows = np.minimum(find_asof_indices(ordinals, start_ordinals[0]) + 1, stop_rows)
    log_sums = compute_prefix_sums(return_unit.to_finite_log(regressor.values))
    extended = extend_returns(values, log_sums[:, stop_rows] - log_sums[:, start_rows], return_unit)
    return np.where(np.isnan(start_ordinals), np.nan, extended)
