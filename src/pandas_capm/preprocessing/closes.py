"""Select the closing price of each week, month or longer period."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pandas_capm.data.layout import Layout
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.kernels.arrays import BoolArray, IntArray, find_asof_indices
from pandas_capm.preprocessing.period_groups import (
    PeriodGroups,
    count_allowed_holidays,
    count_expected_rows,
    find_period_indices,
    mark_closed_periods,
)
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS


class _CloseQuality(NamedTuple):
    """For each date: why a price on that date could not close its period."""

    is_stale: BoolArray  # the date is too long before the period's end
    has_later_trading: BoolArray  # the period has further trading days
    is_period_incomplete: BoolArray  # the trading calendar ends before the period does


def select_closes(
    prices: SeriesBlock,
    periods: TimeIndex,
    trading_days: TimeIndex,
    close_day: int | None,
    *,
    is_for_windows: bool,
) -> SeriesBlock:
    """Return each period's last price.

    A close is NaN if it is stale or, unless `is_for_windows`, if the series ends before the period
    does. Incomplete periods at the end of the data are dropped. `close_day` is the result of
    `resolve_close_day`.
    """
    layout = prices.layout
    groups = PeriodGroups.from_layout(layout, periods)
    block, close_rows = groups.select_last_values(prices)
    closes = block.values

    quality = _assess_close_dates(prices, periods, trading_days, close_day)
    is_stale = layout.broadcast_to_rows(quality.is_stale)
    if is_stale.any():
        closes[is_stale[close_rows]] = np.nan
    close_days = layout.broadcast_to_rows(prices.dates.days.astype(float))[close_rows.clip(min=0)]
    block = replace(block, auxiliary=replace(block.auxiliary, close_days=close_days))

    is_partial = quality.is_period_incomplete[layout.date_indices[groups.last_rows]]
    if is_for_windows:
        is_partial &= ~mark_closed_periods(prices, periods, close_day)[groups.period_indices]
        return block.select_rows(~is_partial)

    has_later_trading = layout.broadcast_to_rows(quality.has_later_trading)
    series_indices, group_indices = _find_final_closes(close_rows, layout, groups)
    ends_early = has_later_trading[close_rows[series_indices, group_indices]]
    closes[series_indices[ends_early], group_indices[ends_early]] = np.nan
    if layout.has_per_asset_calendar:
        ends_segment = np.append(layout.mark_segment_starts(), True)[groups.last_rows + 1]
        is_partial |= ends_segment & (is_stale | has_later_trading)[groups.last_rows]
    return block.select_rows(~is_partial)


def _assess_close_dates(
    prices: SeriesBlock, periods: TimeIndex, trading_days: TimeIndex, close_day: int | None
) -> _CloseQuality:
    dates = prices.dates
    period_indices = find_period_indices(dates, periods)
    period_ends = periods.days[period_indices]
    _, price_days = dates.compute_bounds()
    allowed_holidays = count_allowed_holidays(prices, periods, close_day)[period_indices]

    _, trading_end_days = trading_days.compute_bounds()
    first_unlisted_days = np.maximum(price_days, trading_end_days[-1]) + 1
    unlisted_counts = count_expected_rows(trading_days, first_unlisted_days, period_ends)
    if dates.frequency.periods_per_year:
        is_period_incomplete = unlisted_counts > 0
        is_stale = count_expected_rows(trading_days, price_days + 1, period_ends) > 0
    else:
        is_period_incomplete = unlisted_counts > allowed_holidays
        is_stale = period_ends - price_days > MAX_CLOSURE_DAYS

    last_trading_indices = find_asof_indices(trading_days.days, period_ends)
    later_day_counts = last_trading_indices - find_asof_indices(trading_days.days, price_days)
    return _CloseQuality(is_stale, later_day_counts > allowed_holidays, is_period_incomplete)


def _find_final_closes(
    close_rows: IntArray, layout: Layout, groups: PeriodGroups
) -> tuple[IntArray, IntArray]:
    """Return the series index and the group index of each asset's last price."""
    first_groups = np.flatnonzero(layout.mark_segment_starts()[groups.first_rows])
    final_rows = np.maximum.reduceat(close_rows, first_groups, axis=1)
    series_indices, segment_indices = np.nonzero(final_rows >= 0)
    group_indices = find_asof_indices(
        groups.first_rows, final_rows[series_indices, segment_indices]
    )
    return series_indices, group_indices
