"""Compute returns from prices. Prices are paired first, so both returns span the same days."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import AlignmentPlan, ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.return_unit import DECIMAL, ReturnUnit, get_return_unit
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import BoolArray, FloatArray, match_keys
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.preprocessing.calendars import mark_closed_weekday_rows
from pandas_capm.preprocessing.closes import select_closes
from pandas_capm.preprocessing.intraday import (
    plan_bars,
    select_bar_closes,
    select_price_return_bars,
)
from pandas_capm.preprocessing.period_groups import resolve_close_day
from pandas_capm.preprocessing.target_periods import is_finer
from pandas_capm.timeseries.time_index import DAILY, HOLIDAY_TOLERANCE_DAYS, TimeIndex
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS, TRADING_DAYS_PER_YEAR

# Consecutive steps of at least this many days are weekly rows within daily data.
MIN_WEEKLY_STEP_DAYS = 6
_VALUES_PER_TASK = 50_000


def compute_returns(inputs: ModelInputs, plan: AlignmentPlan, options: FitOptions) -> ModelInputs:
    """Replace each block of prices by its returns, over the target periods if there are any."""
    if not inputs.has_prices:
        return inputs
    # If True, a return runs between consecutive prices even where dates are missing in between.
    spans_missing_dates = plan.trading_days is not None and options.unmatched in (
        "pair",
        "compound",
    )

    source_market = inputs.market

    def convert_block(block: SeriesBlock) -> SeriesBlock:
        if not block.is_prices:
            return block
        return _convert_prices(
            block,
            source_market.dates,
            plan,
            options,
            spans_missing_dates=spans_missing_dates,
            is_for_windows=inputs.is_for_windows,
        )

    inputs = inputs.map_regressors(convert_block)
    if not inputs.assets.is_prices:
        return inputs

    prices = _select_trading_days(inputs.assets, plan.trading_days)
    if spans_missing_dates:
        prices = _drop_missing_prices(prices, source_market, plan)
        has_per_asset_spans = plan.target_periods is None or source_market.is_prices
        inputs = replace(inputs, has_per_asset_spans=has_per_asset_spans)
    elif plan.target_periods is None:
        break_count = np.count_nonzero(_mark_dates_after_breaks(prices.dates))
        if break_count:
            inputs = inputs.add_note(
                f"Returns across {break_count} long breaks in the dates were excluded."
            )
    if plan.target_periods is not None and plan.trading_days is not None:
        prices = _count_missing_market_days(prices, source_market)

    assets = convert_block(prices)
    market_returns = assets.auxiliary.market_returns
    if market_returns is None:
        return replace(inputs, assets=assets)
    return replace(
        inputs,
        assets=replace(assets, auxiliary=replace(assets.auxiliary, market_returns=None)),
        market=replace(inputs.market, values=market_returns[:1], layout=assets.layout),
    )


def compute_standalone_returns(
    prices: SeriesBlock, target_periods: TimeIndex | None, options: FitOptions
) -> SeriesBlock:
    """Return the returns of a wide block of prices that has no market to be paired with."""
    plan = AlignmentPlan(target_periods)
    if options.freq is not None and options.freq.bar_nanoseconds:
        plan = AlignmentPlan(bars=plan_bars(prices, [], options.freq))
    dates = prices.dates
    has_weekend_trading = (
        dates.frequency == DAILY and dates.periods_per_year != TRADING_DAYS_PER_YEAR[5]
    )
    if target_periods is not None or not has_weekend_trading:
        return _convert_prices(prices, dates, plan, options)

    # Beside a cryptocurrency, a stock's weekend rows are not missing values: Monday's return
    # runs from Friday.
    is_missing = np.isnan(prices.values)
    is_closed = mark_closed_weekday_rows(prices, ~is_missing) & is_missing
    last_open_rows = np.where(is_closed, 0, prices.layout.date_indices)
    last_open_rows = np.maximum.accumulate(last_open_rows, axis=1)
    filled = prices.replace_values(np.take_along_axis(prices.values, last_open_rows, axis=1))
    returns = _convert_prices(filled, dates, plan, options)
    return returns.replace_values(np.where(is_closed[:, 1:], np.nan, returns.values))


def _drop_missing_prices(
    prices: SeriesBlock, market: SeriesBlock, plan: AlignmentPlan
) -> SeriesBlock:
    """Keep only each asset's priced days, with what is needed to span the market likewise."""
    prices = prices.drop_empty_rows()
    prices = prices.transform_rows(prices.layout.drop_missing_rows)
    auxiliary = prices.auxiliary
    if plan.target_periods is None:
        ordinals = prices.layout.broadcast_to_rows(prices.dates.ordinals)
        auxiliary = replace(auxiliary, start_ordinals=np.roll(ordinals, 1).astype(float)[None])
    elif market.is_prices:
        auxiliary = replace(auxiliary, market_prices=market.align_values(prices.layout))
    return replace(prices, auxiliary=auxiliary)


def _count_missing_market_days(prices: SeriesBlock, market: SeriesBlock) -> SeriesBlock:
    """Record the days on which an asset has a price and the market's return is missing."""
    if market.mark_rows_with_data().all():
        return prices
    _, is_market_date = match_keys(market.dates.ordinals, prices.dates.ordinals)
    lacks_market = prices.layout.broadcast_to_rows(is_market_date) & np.isnan(
        market.align_values(prices.layout)
    )
    counts = np.cumsum(lacks_market & ~np.isnan(prices.values), axis=1, dtype=float)
    return replace(prices, auxiliary=replace(prices.auxiliary, missing_market_counts=counts))


def _convert_prices(
    prices: SeriesBlock,
    market_dates: TimeIndex,
    plan: AlignmentPlan,
    options: FitOptions,
    *,
    spans_missing_dates: bool = False,
    is_for_windows: bool = False,
) -> SeriesBlock:
    """Select the prices that open and close each return, and compute the returns."""
    return_unit = get_return_unit(options.units.assets)
    if plan.bars is not None:
        closes = select_bar_closes(prices, plan.bars)
        returns = _compute_period_returns(closes, return_unit, spans_missing_dates=True)
        return select_price_return_bars(returns, plan.bars)

    prices = _select_trading_days(prices, plan.trading_days)
    trading_days = plan.trading_days
    if trading_days is None or trading_days.frequency != prices.dates.frequency:
        trading_days = prices.dates

    periods = plan.target_periods
    if len(prices.dates) > 1:
        if periods is not None and is_finer(prices, periods.frequency):
            close_day = resolve_close_day(prices, market_dates, options.date_range.as_of)
            prices = select_closes(
                prices, periods, trading_days, close_day, is_for_windows=is_for_windows
            )
            spans_missing_dates = False
        elif _is_last_period_incomplete(prices.dates):
            prices = prices.select_rows(prices.layout.date_indices < len(prices.dates) - 1)
        elif trading_days is not prices.dates and not spans_missing_dates:
            (first, last), _ = match_keys(trading_days.ordinals, prices.dates.ordinals[[0, -1]])
            prices = prices.reindex(trading_days.select_rows(slice(first, last + 1)))
    if len(prices.dates) < 2:
        raise CapmError(
            f"a return requires prices for 2 complete periods; found {len(prices.dates)} in "
            f"{prices.role}.",
            "Use a longer history or a higher frequency.",
        )
    prices = prices.reindex(prices.dates.fill_missing_periods())
    return _compute_period_returns(prices, return_unit, spans_missing_dates)


def _compute_period_returns(
    prices: SeriesBlock, return_unit: ReturnUnit, spans_missing_dates: bool
) -> SeriesBlock:
    """Return the change between consecutive rows of each segment."""
    layout, auxiliary = prices.layout, prices.auxiliary
    values = _compute_price_changes(prices.values, return_unit)
    if not spans_missing_dates:
        follows_break = layout.broadcast_to_rows(_mark_dates_after_breaks(prices.dates))[1:]
        follows_missing_date = np.diff(layout.date_indices) != 1
        values[:, follows_break | follows_missing_date] = np.nan
    if auxiliary.missing_market_counts is not None:
        values[np.diff(auxiliary.missing_market_counts) > 0] = np.nan
    market_returns = None
    if auxiliary.market_prices is not None:
        market_returns = _compute_price_changes(auxiliary.market_prices, return_unit)

    later_rows = prices.select_rows(slice(1, None))
    returns = replace(
        later_rows,
        values=values,
        is_prices=False,
        source_prices=prices,
        auxiliary=replace(
            later_rows.auxiliary,
            close_days=None,
            market_prices=None,
            missing_market_counts=None,
            market_returns=market_returns,
        ),
    )
    return returns.select_rows(~layout.mark_segment_starts()[1:])


def _select_trading_days(prices: SeriesBlock, trading_days: TimeIndex | None) -> SeriesBlock:
    if trading_days is None or trading_days is prices.dates:
        return prices
    if trading_days.frequency != prices.dates.frequency:
        return prices
    _, is_trading_day = match_keys(trading_days.ordinals, prices.dates.ordinals)
    return prices.select_rows(prices.layout.broadcast_to_rows(is_trading_day))


def _mark_dates_after_breaks(dates: TimeIndex) -> BoolArray:
    """Mark the daily dates that are too far from the previous one for a one-day return."""
    if dates.frequency != DAILY:
        return np.zeros(len(dates), bool)
    steps = np.diff(dates.days, prepend=dates.days[0])
    is_weekly_step = steps >= MIN_WEEKLY_STEP_DAYS
    has_weekly_neighbor = np.roll(is_weekly_step, 1) | np.roll(is_weekly_step, -1)
    return (steps > MAX_CLOSURE_DAYS) | (is_weekly_step & has_weekly_neighbor)


def _compute_price_changes(prices: FloatArray, return_unit: ReturnUnit) -> FloatArray:
    """Return P[t] / P[t - 1] - 1 along each row, in `return_unit`."""
    returns = np.empty((len(prices), prices.shape[1] - 1))

    def divide_prices(start: int, stop: int) -> None:
        output = returns[start:stop]
        with np.errstate(all="ignore"):
            np.divide(prices[start:stop, 1:], prices[start:stop, :-1], out=output)
        output -= 1

    run_in_parallel(divide_prices, len(prices), prices.size, prices.size // _VALUES_PER_TASK)
    return returns if return_unit == DECIMAL else return_unit.convert_from(returns, DECIMAL)


def _is_last_period_incomplete(dates: TimeIndex) -> bool:
    """Return whether month-end closes are followed by a mid-month price, as in a live download."""
    if not dates.frequency.month_count:
        return False
    days_to_end = dates.frequency.compute_end_days(dates.ordinals) - dates.days
    usually_closes_at_end = np.median(days_to_end[:-1]) < HOLIDAY_TOLERANCE_DAYS
    return bool(usually_closes_at_end and days_to_end[-1] >= HOLIDAY_TOLERANCE_DAYS)
