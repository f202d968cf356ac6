"""Find the days near an event on which its asset's price changed but the market has no data.

Both searches advance all events together, by one such day per iteration.
"""

from __future__ import annotations

import numpy as np

from pandas_capm.analysis.events.abnormal_returns import EventRegressions
from pandas_capm.analysis.events.offsets import OffsetRange
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.kernels.arrays import IntArray, match_keys
from pandas_capm.timeseries.time_index import DAILY, TimeIndex


def find_trades_on_closed_dates(
    regressions: EventRegressions, calendar: TimeIndex, window: OffsetRange
) -> IntArray:
    """Return each event's first date index with a nonzero return that the schedule skips, or -1.

    The search covers the event window, day 0 and the date of the event.
    """
    schedule = regressions.schedule
    trade_indices = np.full(len(schedule.event_days), -1)
    if len(schedule.trading_indices) == len(calendar):
        return trade_indices
    # The last item, len(calendar), is a sentinel that ends every event's search.
    closed_indices = np.delete(np.arange(len(calendar) + 1), schedule.trading_indices)
    window_with_day0 = OffsetRange(min(window.first, 0), max(window.last, 0))
    starts, stops = schedule.compute_calendar_ranges(window_with_day0)
    _, period_ends = calendar.compute_bounds()
    starts = np.minimum(starts, np.searchsorted(period_ends, schedule.event_days))

    returns = regressions.data.y.ravel()
    cursors = np.searchsorted(closed_indices, starts)
    while len(event_indices := np.flatnonzero(closed_indices[cursors] < stops)) > 0:
        date_indices = closed_indices[cursors[event_indices]]
        observations = regressions.locate_observations(event_indices, date_indices)
        has_traded = observations.is_present & (np.abs(returns[observations.y_indices]) > 0)
        is_first_trade = has_traded & (trade_indices[event_indices] < 0)
        trade_indices[event_indices[is_first_trade]] = date_indices[is_first_trade]
        cursors[event_indices] += 1
    return trade_indices


def count_unmatched_price_changes(
    source_assets: SeriesBlock,
    calendar: TimeIndex,
    asset_indices: IntArray,
    calendar_ranges: tuple[IntArray, IntArray],
) -> IntArray:
    """Count each event's weekdays with a price change that are absent from `calendar`.

    Alignment merges such a day into the next return. `source_assets` has the assets before
    alignment, and `calendar_ranges` has each event's start and stop date index.
    """
    counts = np.zeros(len(asset_indices), np.int64)
    is_daily = source_assets.dates.frequency == calendar.frequency == DAILY
    if not (source_assets.is_prices and is_daily):
        return counts

    source_days = source_assets.dates.days
    _, is_matched = match_keys(calendar.days, source_days)
    unmatched_indices = np.flatnonzero(~is_matched & np.is_busday(source_days.view("M8[D]")))
    # The date index of the return that includes each unmatched day, then a sentinel.
    return_indices = np.searchsorted(calendar.days, source_days[unmatched_indices])
    return_indices = np.append(return_indices, len(calendar))

    layout = source_assets.layout
    unused_regressor = np.zeros((1, source_assets.values.shape[1]))
    data = source_assets.to_regression_data(unused_regressor).select_series(asset_indices)
    prices = data.y.ravel()
    starts, stops = calendar_ranges
    cursors = np.searchsorted(return_indices, starts)
    while len(event_indices := np.flatnonzero(return_indices[cursors] < stops)) > 0:
        event_data = data.select_series(event_indices)
        source_indices = unmatched_indices[cursors[event_indices]]
        rows = layout.count_rows_before(event_data, source_indices)
        is_same_date = layout.find_date_indices(event_data, rows) == source_indices
        is_present = (rows > 0) & (rows < event_data.length) & is_same_date
        current_prices = prices.take(event_data.y_start + rows, mode="clip")
        previous_prices = prices.take(event_data.y_start + rows - 1, mode="clip")
        has_changed = ~np.isnan(current_prices) & (current_prices != previous_prices)
        counts[event_indices] += is_present & has_changed
        cursors[event_indices] += 1
    return counts
