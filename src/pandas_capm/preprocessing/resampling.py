"""Compound returns into the target periods."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import AlignmentPlan, BarPlan, ModelInputs
from pandas_capm.data.layout import Layout
from pandas_capm.data.series_block import ASSETS, MARKET, SeriesBlock
from pandas_capm.data.units import InferredUnits
from pandas_capm.kernels.arrays import BoolArray, IntArray, match_keys
from pandas_capm.preprocessing.calendar_checks import check_same_frequency
from pandas_capm.preprocessing.intraday import compound_bars
from pandas_capm.preprocessing.period_groups import (
    PeriodGroups,
    count_allowed_holidays,
    count_expected_rows,
    find_period_indices,
    mark_closed_periods,
    resolve_close_day,
)
from pandas_capm.preprocessing.target_periods import is_finer
from pandas_capm.timeseries.time_index import DAILY
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS


def resample_returns(
    inputs: ModelInputs,
    source_market: SeriesBlock,
    plan: AlignmentPlan,
    units: InferredUnits,
    as_of: int | None,
) -> ModelInputs:
    """Compound every block of returns that is finer than the target periods.

    `source_market` is the market at its original frequency, which defines the trading days.
    """
    if plan.bars is not None:
        return _resample_to_bars(inputs, plan.bars, units)
    periods = plan.target_periods
    if periods is None:
        return inputs

    def compound_block(block: SeriesBlock) -> SeriesBlock:
        if not is_finer(block, periods.frequency):
            return block
        units.require_known_scale("compounding")
        if block.role != MARKET:
            block = _fill_market_holidays(block, source_market)
        elif block.dates.frequency == DAILY and block.mark_rows_with_data().any():
            block = block.drop_empty_rows()
        groups = PeriodGroups.from_layout(block.layout, periods)
        values = units.return_unit.compound_groups(block.values, groups.first_rows)
        close_day = resolve_close_day(block, source_market.dates, as_of)
        holidays = count_allowed_holidays(block, periods, close_day)
        is_closed = None
        if inputs.is_for_windows and block.role == ASSETS:
            is_closed = mark_closed_periods(block, periods, close_day)[groups.period_indices]
        lacks_rows, is_partial = _assess_groups(
            block.layout, groups, source_market, holidays, is_closed
        )
        values[:, lacks_rows] = np.nan
        return groups.build_block(block, values).select_rows(~is_partial)

    inputs = replace(inputs, assets=compound_block(inputs.assets)).map_regressors(compound_block)
    check_same_frequency(inputs.assets, inputs.market)
    return inputs


def _resample_to_bars(inputs: ModelInputs, plan: BarPlan, units: InferredUnits) -> ModelInputs:
    def compound_block(block: SeriesBlock) -> SeriesBlock:
        if block.source_prices is not None:  # `compute_returns` has used the bars' closes.
            return block
        units.require_known_scale("compounding")
        return compound_bars(block, plan, units.return_unit)

    return replace(inputs, assets=compound_block(inputs.assets)).map_regressors(compound_block)


def _fill_market_holidays(block: SeriesBlock, market: SeriesBlock) -> SeriesBlock:
    """Set missing daily returns to zero where the market has none either, as on a holiday.

    An asset's return on a day when the market's value is NaN becomes NaN instead, because the
    market's return for that period is then incomplete.
    """
    if block.dates.frequency != DAILY or market.dates.frequency != DAILY:
        return block
    market_rows, is_market_date = match_keys(market.dates.ordinals, block.dates.ordinals)
    is_market_nan = is_market_date & np.isnan(market.values[0, market_rows])
    lacks_market = is_market_nan | ~is_market_date
    if not lacks_market.any():
        return block

    rows = np.flatnonzero(block.layout.broadcast_to_rows(lacks_market))
    returns = block.values[:, rows]
    is_holiday = np.isnan(returns)
    if block.role == ASSETS:
        returns = np.where(block.layout.broadcast_to_rows(is_market_nan)[rows], np.nan, returns)
    values = block.values.copy()
    values[:, rows] = np.where(is_holiday, 0, returns)
    return block.replace_values(values)


def _assess_groups(
    layout: Layout,
    groups: PeriodGroups,
    source_market: SeriesBlock,
    allowed_holidays: IntArray,
    is_closed: BoolArray | None,
) -> tuple[BoolArray, BoolArray]:
    """Return which groups lack rows, and which are cut off by the start or the end of the data.

    `is_closed` is passed for windows, and marks the groups whose period has ended. The rows after
    such a group do not affect its result.
    """
    starts_late, ends_early = _find_short_groups(layout, groups, allowed_holidays)
    is_segment_start = np.append(layout.mark_segment_starts(), True)
    starts_segment = is_segment_start[groups.first_rows]
    ends_segment = is_segment_start[groups.last_rows + 1]
    if is_closed is not None:
        ends_segment = ends_segment & ~is_closed
    is_partial = (starts_segment & starts_late) | (ends_segment & ends_early)
    if not layout.has_per_asset_calendar:
        return _mark_incomplete_groups(layout, groups, source_market), is_partial

    follows_break = is_segment_start | np.append(_mark_rows_after_breaks(layout), True)
    starts_after_break = follows_break[groups.first_rows]
    is_periodic = layout.dates.frequency.periods_per_year is not None
    if is_closed is None or is_periodic:
        ends_before_break = follows_break[groups.last_rows + 1]
    else:
        last_days = layout.dates.days[layout.date_indices[groups.last_rows]]
        ends_before_break = (
            groups.periods.days[groups.period_indices] - last_days > MAX_CLOSURE_DAYS
        )
    # A break just before a group is not inside it, except in daily data: there the first return
    # after a break may cover the whole break.
    break_counts = np.add.reduceat(follows_break[:-1], groups.first_rows, dtype=np.int64)
    break_counts -= starts_after_break & (starts_segment | is_periodic)
    lacks_rows = break_counts > 0
    lacks_rows |= (starts_after_break & starts_late) | (ends_before_break & ends_early)
    return lacks_rows, is_partial


def _find_short_groups(
    layout: Layout, groups: PeriodGroups, allowed_holidays: IntArray
) -> tuple[BoolArray, BoolArray]:
    """Return which groups start after their period does, and which end before it does."""
    dates = layout.dates
    start_days, end_days = dates.compute_bounds()
    if layout.has_per_asset_calendar:
        first_days = start_days[layout.date_indices[groups.first_rows]]
        last_days = end_days[layout.date_indices[groups.last_rows]]
    else:  # All assets share the table's calendar, so only the table itself starts and ends.
        first_days, last_days = start_days[0], end_days[-1]

    period_starts = groups.periods.days[groups.period_indices - 1] + 1
    period_ends = groups.periods.days[groups.period_indices]
    missing_before = count_expected_rows(dates, period_starts, first_days - 1)
    missing_after = count_expected_rows(dates, last_days + 1, period_ends)
    if dates.frequency.periods_per_year is None:
        missing_after = missing_after - allowed_holidays[groups.period_indices]
    return missing_before > 0, missing_after > 0


def _mark_incomplete_groups(layout: Layout, groups: PeriodGroups, market: SeriesBlock) -> BoolArray:
    """Return which groups have fewer rows than the market has trading days in their period."""
    dates = layout.dates
    if dates.frequency == DAILY:
        is_trading_day = ~np.isnan(market.align_to_dates(dates))
    else:
        is_trading_day = np.ones(len(dates), bool)
    period_by_date = find_period_indices(dates, groups.periods)
    expected_counts = np.bincount(period_by_date, is_trading_day, len(groups.periods))
    row_counts = np.add.reduceat(
        layout.broadcast_to_rows(is_trading_day), groups.first_rows, dtype=np.int64
    )
    return np.asarray(row_counts < expected_counts[groups.period_indices])


def _mark_rows_after_breaks(layout: Layout) -> BoolArray:
    """Mark the rows that follow a missing period, or more days than an exchange closes for."""
    dates = layout.dates
    if dates.frequency.periods_per_year:
        positions, max_step = dates.ordinals, 1
    else:
        positions, max_step = dates.days, MAX_CLOSURE_DAYS
    positions = layout.broadcast_to_rows(positions)
    return np.asarray(np.diff(positions, prepend=positions[:1]) > max_step)
