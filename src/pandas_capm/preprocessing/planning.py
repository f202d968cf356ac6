"""Decide the frequency of the sample and the dates on which prices are compared."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import NO_ALIGNMENT, AlignmentPlan, ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.calendar_checks import (
    check_dates_overlap,
    check_same_closing_days,
    check_same_frequency,
)
from pandas_capm.preprocessing.calendars import compute_weekday_shares, has_daily_weekend_rows
from pandas_capm.preprocessing.close_dates import find_close_dates, plan_close_periods
from pandas_capm.preprocessing.intraday import plan_bars
from pandas_capm.preprocessing.selected_rows import match_selected_rows
from pandas_capm.preprocessing.target_periods import (
    build_frequency_fix,
    build_target_periods,
    check_can_resample,
    is_finer,
)
from pandas_capm.timeseries.frequency import Frequency
from pandas_capm.timeseries.time_index import DAILY, INTRADAY, TimeIndex
from pandas_capm.timeseries.trading_calendar import count_trading_days


def plan_alignment(inputs: ModelInputs, options: FitOptions) -> tuple[ModelInputs, AlignmentPlan]:
    """Return the inputs and their plan.

    If returns must be computed or compounded, the returned regressors have one row per date, and a
    market of daily prices has no missing rows.
    """
    assets = inputs.assets
    periods = None
    if options.freq is not None and options.freq.bar_nanoseconds:
        return _plan_intraday_bars(inputs, options.freq, options)
    if options.freq is not None:
        inputs, periods = _plan_target_periods(inputs, options.freq, options)
    elif (close_dates := find_close_dates(inputs, options)) is not None:
        _list_blocks_to_resample(inputs, close_dates.frequency, options)
        inputs, periods = plan_close_periods(inputs, close_dates)
    elif assets.dates is not inputs.market.dates or options.unmatched == "pair":
        inputs = match_selected_rows(inputs, options)
        check_same_frequency(inputs.assets, inputs.market)
    assets = inputs.assets
    if options.unmatched != "pair":
        for regressor in (inputs.market, *inputs.factors):
            if regressor.dates is not assets.dates:
                check_same_closing_days(assets, regressor)

    weekday_shares = None
    if has_daily_weekend_rows(inputs):
        weekday_shares = compute_weekday_shares(assets, ~np.isnan(assets.values))
    if periods is None and not inputs.has_prices:
        if weekday_shares is None:
            return inputs, NO_ALIGNMENT
        return inputs, AlignmentPlan(asset_weekday_shares=weekday_shares)

    inputs = inputs.map_regressors(SeriesBlock.reduce_to_dates)
    if inputs.market.is_prices and inputs.market.dates.frequency.periods_per_year is None:
        inputs = replace(inputs, market=inputs.market.drop_empty_rows())
    is_compounded = (
        periods is not None and not assets.is_prices and is_finer(assets, periods.frequency)
    )
    return inputs, AlignmentPlan(
        target_periods=periods,
        trading_days=_choose_trading_days(inputs, periods, options),
        source_periods_per_year=assets.dates.periods_per_year if is_compounded else None,
        asset_weekday_shares=weekday_shares,
    )


def _list_blocks_to_resample(
    inputs: ModelInputs, frequency: Frequency, options: FitOptions
) -> list[SeriesBlock]:
    """Return the assets, the market and the other series. Raise CapmError if one is too coarse."""
    blocks = inputs.list_blocks()
    for block in blocks:
        check_can_resample(block, frequency, options)
    return blocks


def _plan_intraday_bars(
    inputs: ModelInputs, frequency: Frequency, options: FitOptions
) -> tuple[ModelInputs, AlignmentPlan]:
    inputs = inputs.map_regressors(SeriesBlock.reduce_to_dates)
    assets, market, *others = _list_blocks_to_resample(inputs, frequency, options)
    bars = plan_bars(market, [assets, *others], frequency)
    inputs = inputs.add_note(
        f"Returns cover complete bars of {frequency.alias}, except the first bar of each session."
    )
    return inputs, AlignmentPlan(bars=bars)


def _plan_target_periods(
    inputs: ModelInputs, frequency: Frequency, options: FitOptions
) -> tuple[ModelInputs, TimeIndex | None]:
    blocks = _list_blocks_to_resample(inputs, frequency, options)

    source_frequencies = inputs.assets.dates.frequency, inputs.market.dates.frequency
    weekly_count = sum(source.code == "W" for source in source_frequencies)
    if frequency.month_count and weekly_count == 1:
        can_use_weeks = not any(source.month_count for source in source_frequencies)
        fixes = [build_frequency_fix(options, "W")] if can_use_weeks else []
        asset_frequency, market_frequency = source_frequencies
        raise CapmError(
            f"the returns are {asset_frequency.description} and the market is "
            f"{market_frequency.description}, but weeks do not align with "
            f"{frequency.description} periods.",
            "Use daily data.",
            *fixes,
        )
    if frequency.month_count and weekly_count == 2:
        inputs = inputs.add_note(
            f"The data are weekly, so each {frequency.description} period consists of whole weeks."
        )
    return inputs, build_target_periods(blocks, frequency, options)


def _choose_trading_days(
    inputs: ModelInputs, periods: TimeIndex | None, options: FitOptions
) -> TimeIndex | None:
    """Return the dates whose asset prices are used, or None if all of them are.

    These are the market's dates, so that both returns of a pair span the same days.
    """
    assets, market = inputs.assets, inputs.market
    frequency = market.dates.frequency
    if not assets.is_prices or frequency.periods_per_year or assets.dates.frequency != frequency:
        return None
    check_dates_overlap(assets, market)
    if options.uses_own_period_close and periods is not None and periods.frequency != DAILY:
        return None
    if market.is_prices:
        return market.dates

    # The market's first return runs from the previous trading day, which it does not list.
    earlier_dates = assets.dates.select_rows(assets.dates.ordinals < market.dates.ordinals[0])
    if len(earlier_dates) == 0:
        return market.dates
    if count_trading_days(earlier_dates.days[-1] + 1, market.dates.days[0] - 1):
        return market.dates
    return merge_calendars(earlier_dates.select_rows(slice(-1, None)), market.dates, slice(None))


def merge_calendars(
    asset_dates: TimeIndex, market_dates: TimeIndex, market_rows: slice
) -> TimeIndex:
    """Return the market's dates at `market_rows`, plus asset dates outside the market's range."""
    parts = [
        asset_dates.select_rows(asset_dates.ordinals < market_dates.ordinals[0]),
        market_dates.select_rows(market_rows),
        asset_dates.select_rows(asset_dates.ordinals > market_dates.ordinals[-1]),
    ]
    ordinals = np.concatenate([part.ordinals for part in parts])
    if np.array_equal(ordinals, asset_dates.ordinals):
        return asset_dates
    labels = None
    if asset_dates.frequency == INTRADAY:  # Days alone do not identify intraday rows.
        first_labels, *other_labels = (part.labels for part in parts if len(part))
        labels = first_labels.append(other_labels)
    days = np.concatenate([part.days for part in parts])
    return TimeIndex(ordinals, days, asset_dates.frequency, labels)
