"""Put each regressor of a daily call on the dates on which it really has observations."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.data.statistics import InputStatistics, SeriesStatistics
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.timeseries.frequency import compute_weekdays
from pandas_capm.timeseries.sparse import detect_sparse_frequency, is_sparse
from pandas_capm.timeseries.time_index import DAILY
from pandas_capm.timeseries.trading_calendar import TRADING_DAYS_PER_YEAR

# A series trades on a weekday that has more than the first share of its observations, and does
# not trade on one that has less than the second.
_MIN_TRADING_WEEKDAY_SHARE = 0.08
_MAX_CLOSED_WEEKDAY_SHARE = 0.02
# Shares are taken of at least this many observations, so that a very short series decides nothing.
_MIN_WEEKDAY_SAMPLE_SIZE = 12
_MAX_WEEKEND_DAYS = 2


def normalize_calendars(inputs: ModelInputs, statistics: InputStatistics) -> ModelInputs:
    """Undo the effects of joining series with different calendars into one daily table.

    A weekly or monthly regressor gets its own frequency back, and a market that is listed on
    weekends without moving loses those rows.
    """
    if inputs.assets.dates.frequency != DAILY:
        return inputs
    rf = inputs.rf
    if isinstance(rf, SeriesBlock) and statistics.rf is not None:
        rf = _restore_own_frequency(rf, statistics.rf)
    inputs = replace(
        inputs,
        market=_restore_own_frequency(inputs.market, statistics.market),
        factors=tuple(map(_restore_own_frequency, inputs.factors, statistics.factors)),
        rf=rf,
    )
    if has_daily_weekend_rows(inputs):
        return _drop_closed_weekdays(inputs)
    return inputs


def has_daily_weekend_rows(inputs: ModelInputs) -> bool:
    """Return whether the assets and the market are daily, and either lists a Saturday or Sunday."""
    asset_dates, market_dates = inputs.assets.dates, inputs.market.dates
    if asset_dates.frequency != DAILY or market_dates.frequency != DAILY:
        return False
    if asset_dates.has_weekend_days:
        return True
    return market_dates is not asset_dates and market_dates.has_weekend_days


def compute_weekday_shares(block: SeriesBlock, mask: BoolArray) -> FloatArray:
    """Return each weekday's share of each series' masked values, with shape (7, series_count)."""
    weekdays = block.layout.broadcast_to_rows(compute_weekdays(block.dates.days))
    counts = np.stack([block.count_per_series(mask & (weekdays == day)) for day in range(7)])
    return np.asarray(counts / np.maximum(counts.sum(axis=0), _MIN_WEEKDAY_SAMPLE_SIZE))


def is_trading_weekday(weekday_shares: FloatArray) -> BoolArray:
    """Return whether each share shows regular trading on its weekday."""
    return weekday_shares > _MIN_TRADING_WEEKDAY_SHARE


def is_closed_weekday(weekday_shares: FloatArray) -> BoolArray:
    """Return whether each share shows that there is no trading on its weekday."""
    return weekday_shares < _MAX_CLOSED_WEEKDAY_SHARE


def infer_days_per_year(weekday_shares: FloatArray) -> float:
    """Return the trading days per year that all series have in common, or NaN if they differ."""
    weekday_counts = np.count_nonzero(is_trading_weekday(weekday_shares), axis=0).clip(min=5)
    has_data = weekday_shares.any(axis=0)
    distinct_counts = set(weekday_counts[has_data].tolist())
    if len(distinct_counts) != 1:
        return np.nan
    return TRADING_DAYS_PER_YEAR[distinct_counts.pop()]


def mark_closed_weekday_rows(block: SeriesBlock, is_active: BoolArray) -> BoolArray:
    """Mark the rows of a wide block on weekdays that a series lists but is never active on."""
    listed_shares = compute_weekday_shares(block, np.ones_like(is_active))
    active_shares = compute_weekday_shares(block, is_active)
    has_enough_data = np.isclose(active_shares.sum(axis=0), 1)
    is_closed = is_trading_weekday(listed_shares) & is_closed_weekday(active_shares)
    is_closed &= has_enough_data
    is_closed &= np.count_nonzero(is_closed, axis=0) <= _MAX_WEEKEND_DAYS
    return np.asarray(is_closed[compute_weekdays(block.dates.days)].T)


def _restore_own_frequency(block: SeriesBlock, statistics: SeriesStatistics) -> SeriesBlock:
    value_count = statistics.get_summary(0).valid_count
    if block.dates.frequency != DAILY or not is_sparse(value_count, int(statistics.lengths[0])):
        return block
    by_date = block.reduce_to_dates(strict=False)
    has_data = by_date.mark_rows_with_data()
    periods = detect_sparse_frequency(by_date.dates, np.flatnonzero(has_data), value_count)
    if periods is None or not periods.has_unique_periods:
        return block
    return replace(by_date.select_rows(has_data), layout=WideLayout(periods))


def _drop_closed_weekdays(inputs: ModelInputs) -> ModelInputs:
    """Drop the market's rows on weekdays when it never moves.

    Such rows come from forward filling over weekends, or from a join with a cryptocurrency.
    """
    market = inputs.market.reduce_to_dates(strict=False)
    changes = market.drop_empty_rows()
    if market.is_prices:
        changes = changes.replace_values(np.diff(changes.values, prepend=np.nan))
    has_moved = np.abs(changes.align_values(market.layout)) > 0
    is_closed = mark_closed_weekday_rows(market, has_moved)[0]
    if not is_closed.any():
        return inputs

    inputs = replace(inputs, market=inputs.market.reduce_to_dates().select_rows(~is_closed))
    was_filled = (market.mark_rows_with_data() & is_closed).any()
    if not was_filled:
        return inputs
    inputs = inputs.add_note(
        "The market never moves on weekends, so they do not count as trading days."
    )
    assets = inputs.assets
    if assets.is_prices:
        return inputs
    closed_weekdays = compute_weekdays(market.dates.days[is_closed])
    is_closed_date = np.isin(compute_weekdays(assets.dates.days), closed_weekdays)
    is_filled_zero = (assets.values == 0) & assets.layout.broadcast_to_rows(is_closed_date)
    values = np.where(is_filled_zero, np.nan, assets.values)
    return replace(inputs, assets=assets.replace_values(values))
