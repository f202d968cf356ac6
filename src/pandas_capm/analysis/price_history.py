"""The closing prices from which a sample's returns were computed, for reports to show."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.kernels.arrays import FloatArray, IntArray, match_keys
from pandas_capm.timeseries.time_index import TimeIndex


@dataclass(frozen=True)
class ClosingPrices:
    """The last price of each period. Arrays have the shape (series_count, period_count)."""

    prices: FloatArray  # in the currency in which the caller passed them
    days: FloatArray  # the day number of each price
    exchange_rates: FloatArray | None  # into the market's currency; None without conversion


@dataclass(frozen=True)
class PriceHistory:
    """The prices at the start and the end of each of a sample's returns."""

    period_end_days: IntArray
    assets: ClosingPrices
    market: ClosingPrices | None  # None unless the market has prices at the assets' frequency
    # For each date of the sample, the period whose price ends its return. The price of the
    # previous period starts it.
    period_indices: IntArray


def extract_price_history(sample: Sample) -> PriceHistory | None:
    """Return the sample's prices, or None unless the assets have a price period for each date."""
    asset_prices, calendar = sample.asset_prices, sample.calendar
    if asset_prices is None or not calendar.is_dated:
        return None
    frequency = asset_prices.dates.frequency
    if frequency.code == "intraday" or frequency != calendar.frequency:
        return None
    end_indices, is_matched = match_keys(asset_prices.dates.ordinals, calendar.ordinals)
    if not is_matched.all() or end_indices[0] == 0:  # The first return needs an earlier price.
        return None

    used_indices = np.union1d(end_indices - 1, end_indices)
    periods = asset_prices.dates.select_rows(used_indices)
    _, period_end_days = periods.compute_bounds()
    return PriceHistory(
        period_end_days=period_end_days,
        assets=_extract_closing_prices(asset_prices, used_indices),
        market=_extract_market_prices(sample.market_prices, periods),
        period_indices=np.searchsorted(used_indices, end_indices),
    )


def _extract_market_prices(block: SeriesBlock | None, periods: TimeIndex) -> ClosingPrices | None:
    """Return the market's price in each of `periods`, with NaN where it has no such period."""
    if block is None or block.dates.frequency != periods.frequency:
        return None
    date_indices, is_matched = match_keys(block.dates.ordinals, periods.ordinals)
    closes = _extract_closing_prices(block.reduce_to_dates(strict=False), date_indices)
    return ClosingPrices(np.where(is_matched, closes.prices, np.nan), closes.days, None)


def _extract_closing_prices(block: SeriesBlock, date_indices: IntArray) -> ClosingPrices:
    """Return the prices of `block` at `date_indices`, before any currency conversion."""
    auxiliary = block.auxiliary
    data = block.to_regression_data()

    def select_dates(values: FloatArray) -> FloatArray:
        values_by_row = np.broadcast_to(values, block.values.shape)
        return block.layout.to_dense(values_by_row, data)[:, date_indices]

    local_prices = block.values if auxiliary.local_prices is None else auxiliary.local_prices
    prices = select_dates(np.where(np.isnan(block.values), np.nan, local_prices))
    has_price = np.isfinite(prices)
    if auxiliary.close_days is None:
        days = np.where(has_price, block.dates.days[date_indices], np.nan)
    else:
        days = select_dates(auxiliary.close_days)
    exchange_rates = None
    if auxiliary.exchange_rates is not None:
        exchange_rates = np.where(has_price, select_dates(auxiliary.exchange_rates), np.nan)
    return ClosingPrices(prices, days, exchange_rates)
