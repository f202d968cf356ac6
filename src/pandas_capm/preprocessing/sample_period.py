"""Limit the sample to the periods that `start` and a preset select."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import Preset
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.preprocessing.alignment import AlignedReturns
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.time_index import DAILY, TimeIndex
from pandas_capm.timeseries.trading_calendar import (
    FIVE_DAY_WEEKMASK,
    count_trading_days,
    infer_weekmask,
)


def select_sample_period(
    aligned: AlignedReturns, source_market_dates: TimeIndex, options: FitOptions
) -> AlignedReturns:
    """Keep the complete periods from `start`, and only the last years if there is a preset.

    Rows after `as_of` were dropped when the data were read.
    """
    start, preset = options.date_range.start, options.preset
    if start is None and preset is None:
        return aligned
    inputs = aligned.inputs
    assets = inputs.assets
    is_selected = np.ones(len(assets.layout.date_indices), bool)
    if start is not None:
        is_after_start = _mark_periods_from(assets.dates, start, source_market_dates)
        is_selected &= assets.layout.broadcast_to_rows(is_after_start)
    if preset is not None:
        is_selected &= _mark_preset_window(inputs, preset)
    if not is_selected.any():
        raise CapmError(
            f"leaves no complete period, because the data end on {assets.dates.format_row(-1)}.",
            "Choose an earlier date.",
            subject=("start", format_day(start or 0)),
        )

    def select_long_rows(block: SeriesBlock) -> SeriesBlock:
        # A wide regressor keeps its dates, and is aligned to the assets' rows later.
        return block.select_rows(is_selected) if block.layout.is_long else block

    assets = assets.select_rows(is_selected)
    inputs = replace(inputs, assets=assets).map_regressors(select_long_rows)
    if preset is not None:
        return replace(aligned, inputs=inputs, result_dates=assets.dates)
    ordinals = aligned.result_dates.ordinals
    is_in_sample = (ordinals >= assets.dates.ordinals[0]) & (ordinals <= assets.dates.ordinals[-1])
    result_dates = aligned.result_dates.select_rows(is_in_sample)
    return replace(aligned, inputs=inputs, result_dates=result_dates)


def _mark_periods_from(dates: TimeIndex, start: int, market_dates: TimeIndex) -> BoolArray:
    """Mark the periods that have no trading day before `start`."""
    is_daily_market = market_dates.frequency == DAILY
    weekmask = infer_weekmask(market_dates.days) if is_daily_market else FIVE_DAY_WEEKMASK
    start_days, end_days = dates.compute_bounds()
    earlier_day_counts = count_trading_days(start_days, start - 1, weekmask)
    return np.asarray((end_days >= start) & (earlier_day_counts == 0))


def _mark_preset_window(inputs: ModelInputs, preset: Preset) -> BoolArray:
    """Mark the rows of the window that ends on each segment's last date with a market return."""
    layout = inputs.assets.layout
    has_market = ~np.isnan(inputs.market.align_to_dates(layout.dates))
    last_market_index = np.flatnonzero(has_market).max(initial=0)
    window_ends = np.minimum(layout.find_final_date_indices(), last_market_index)
    periods_to_end = np.repeat(window_ends, np.diff(layout.segment_offsets)) - layout.date_indices
    window_length = preset.count_periods(layout.dates.periods_per_year)
    return np.asarray((periods_to_end >= 0) & (periods_to_end < window_length))
