"""Group intraday prices and returns into the bars of an intraday `freq`.

A series *closes* a bar if it has a row near the bar's end. It has a return for a bar only if it
closes both that bar and the one directly before it. The first bar of a session therefore has no
return, because that return would include the time for which the market was closed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import BarPlan
from pandas_capm.data.long_layout import LongLayout
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import BoolArray, RowSelector, match_keys
from pandas_capm.preprocessing.calendar_checks import check_dates_overlap, check_same_frequency
from pandas_capm.preprocessing.period_groups import PeriodGroups
from pandas_capm.timeseries.bars import (
    build_bar_index,
    compute_bar_ends,
    get_time_zone,
    infer_resolution,
)
from pandas_capm.timeseries.frequency import Frequency
from pandas_capm.timeseries.intervals import format_nanoseconds

# A row closes a bar if it is the last of a regular grid, or in the last tenth of the bar.
_CLOSE_TOLERANCE_DIVISOR = 10


def plan_bars(market: SeriesBlock, others: Sequence[SeriesBlock], frequency: Frequency) -> BarPlan:
    """Return the bars for which the market, which must be wide, has a return."""
    bar_length = frequency.bar_nanoseconds
    for block in others:
        check_same_frequency(block, market)
    tolerance = _choose_close_tolerance(market, others, frequency)

    instants = market.dates.ordinals[
        _mark_observed_rows(market, slice(None))[market.selected_series].any(axis=0)
    ]
    bar_ends = compute_bar_ends(instants, bar_length, get_time_zone(market.dates))
    closed_ends = bar_ends[bar_ends - instants <= tolerance]
    return_ends = closed_ends[1:][np.diff(closed_ends) == bar_length]
    if len(return_ends) == 0:
        raise CapmError(
            f"leaves no return, because {market.role} has no two consecutive complete bars.",
            "Use shorter bars.",
            Fix("freq", "D"),
            subject=("freq", frequency.alias),
        )
    return BarPlan(build_bar_index(return_ends, market.dates), bar_length, tolerance)


def _choose_close_tolerance(
    market: SeriesBlock, others: Sequence[SeriesBlock], frequency: Frequency
) -> int:
    """Return how many nanoseconds before a bar's end its closing row may be."""
    resolution = infer_resolution(market.dates)
    tolerance = max(resolution, frequency.bar_nanoseconds // _CLOSE_TOLERANCE_DIVISOR)
    if resolution > frequency.bar_nanoseconds:
        interval = format_nanoseconds(resolution)
        raise CapmError(
            f"is shorter than the interval of {interval} between the rows of {market.role}.",
            "Use data of a higher frequency.",
            Fix("freq", None),
            subject=("freq", frequency.alias),
        )
    for block in others:
        if block.dates is market.dates:
            continue
        block_resolution = infer_resolution(block.dates)
        if (
            max(block_resolution, resolution) * _CLOSE_TOLERANCE_DIVISOR
            <= frequency.bar_nanoseconds
        ):
            continue
        if block_resolution != resolution:
            raise _build_resolution_error(block, market)
        check_dates_overlap(block, market)
    return tolerance


def _build_resolution_error(block: SeriesBlock, market: SeriesBlock) -> CapmError:
    block_interval, market_interval = (
        format_nanoseconds(infer_resolution(item.dates)) for item in (block, market)
    )
    return CapmError(
        f"the rows of {block.role} are {block_interval} apart and those of {market.role} are "
        f"{market_interval} apart, so their bars can cover different periods.",
        'Resample the finer series to the interval of the other: with closed="left" if a timestamp '
        'is the start of its interval, or with closed="right" and label="right" if it is the end.',
    )


def select_bar_closes(prices: SeriesBlock, plan: BarPlan) -> SeriesBlock:
    """Return each bar's last price, which is NaN unless it closes the bar."""
    groups, is_closing_row = _group_rows(prices, plan)
    closes, close_rows = groups.select_last_values(prices)
    return closes.replace_values(np.where(is_closing_row[close_rows], closes.values, np.nan))


def select_price_return_bars(returns: SeriesBlock, plan: BarPlan) -> SeriesBlock:
    """Keep those returns between the closes of `select_bar_closes` that cover exactly one bar."""
    assert returns.source_prices is not None
    layout = returns.source_prices.layout
    bar_ends = layout.broadcast_to_rows(layout.dates.ordinals)
    is_single_bar = (np.diff(bar_ends) == plan.bar_length)[~layout.mark_segment_starts()[1:]]
    return _move_to_calendar(returns, is_single_bar, plan)


def compound_bars(returns: SeriesBlock, plan: BarPlan, return_unit: ReturnUnit) -> SeriesBlock:
    """Compound the returns of each bar. A bar with a missing value is NaN."""
    groups, is_closing_row = _group_rows(returns, plan)
    values = return_unit.compound_groups(returns.values, groups.first_rows)
    bars = groups.build_block(returns, values)
    is_closed = is_closing_row[groups.last_rows] & _mark_observed_rows(returns, groups.last_rows)
    bar_ends = groups.periods.ordinals[groups.period_indices]
    follows_bar = np.diff(bar_ends, prepend=0) == plan.bar_length
    follows_bar &= ~bars.layout.mark_segment_starts()
    return _move_to_calendar(bars, is_closed & np.roll(is_closed, 1, axis=1) & follows_bar, plan)


def _mark_observed_rows(block: SeriesBlock, rows: RowSelector) -> BoolArray:
    """Mark the values whose price is known, including the NaN with which `pct_change` starts."""
    is_observed = ~np.isnan(block.values[:, rows])
    if not block.is_prices:
        is_observed |= block.layout.mark_segment_starts()[rows]
    return is_observed


def _group_rows(block: SeriesBlock, plan: BarPlan) -> tuple[PeriodGroups, BoolArray]:
    """Return the rows of each bar, and whether each row is near enough to its end to close it."""
    instants = block.dates.ordinals
    bar_ends = compute_bar_ends(instants, plan.bar_length, get_time_zone(plan.calendar))
    is_bar_start = np.append(True, bar_ends[1:] != bar_ends[:-1])
    bars = build_bar_index(bar_ends[is_bar_start], block.dates)
    groups = PeriodGroups.from_period_indices(block.layout, bars, np.cumsum(is_bar_start) - 1)
    return groups, block.layout.broadcast_to_rows(bar_ends - instants <= plan.close_tolerance)


def _move_to_calendar(bars: SeriesBlock, is_valid: BoolArray, plan: BarPlan) -> SeriesBlock:
    """Put the valid rows on the market's bars, where an absent row is then a missing value."""
    calendar_indices, is_market_bar = match_keys(plan.calendar.ordinals, bars.dates.ordinals)
    if not is_market_bar.any():
        raise CapmError(
            f"{bars.role} ({bars.dates.format_range()}) and the market "
            f"({plan.calendar.format_range()}) share no complete bar.",
            "Use data that cover the same times.",
        )
    first_index, last_index = calendar_indices[is_market_bar][[0, -1]]
    calendar = plan.calendar.select_rows(slice(first_index, last_index + 1))
    bars = bars.replace_values(np.where(is_valid, bars.values, np.nan))
    bars = bars.select_rows(bars.layout.broadcast_to_rows(is_market_bar)).reindex(calendar)
    if isinstance(bars.layout, LongLayout):
        return replace(bars, layout=replace(bars.layout, has_per_asset_calendar=False))
    return bars
