"""Decide whether a column named RF or CASH holds a rate, since both names are also tickers."""

from __future__ import annotations

import numpy as np

from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.kernels.arrays import FloatArray

_MAX_ROWS_READ = 100_000
_MIN_VALUE_COUNT = 3
_MIN_STOCK_PRICE = 0.25
# A rate changes little from row to row, relative to its own variation and to the market's.
_MIN_CHANGE_TO_STD_RATIO = 0.5
_MIN_STD_TO_MARKET_RATIO = 0.1
# A stock has losses of at least this many standard deviations, given enough rows to show one.
_MIN_LOSS_STDS = 0.1
_MIN_ROWS_TO_EXPECT_LOSS = 8
_MIN_LARGE_LOSS_STDS = 1.5


def is_stock_column(column: SeriesBlock, market: SeriesBlock, *, is_prices: bool) -> bool:
    """Return whether the column's values are a stock's prices or returns rather than a rate."""
    values = _select_finite_values(column)
    market_values = _select_finite_values(market)
    has_ticker_name = str(column.names[0]).isupper()
    if len(market_values) < _MIN_VALUE_COUNT:
        return False
    if len(values) < _MIN_VALUE_COUNT:  # A stock may not be listed yet, but a rate always exists.
        return has_ticker_name
    if is_prices:
        return bool(has_ticker_name and values.min() > 0 and np.median(values) > _MIN_STOCK_PRICE)

    is_market_prices = market_values.min() > 0 and np.median(market_values) > 1
    market_returns = np.diff(np.log(market_values)) if is_market_prices else market_values
    std = np.std(values)
    is_erratic = np.std(np.diff(values)) > _MIN_CHANGE_TO_STD_RATIO * std
    is_volatile = std > _MIN_STD_TO_MARKET_RATIO * np.std(market_returns)
    may_lose = values.min() < -_MIN_LOSS_STDS * std or len(values) < _MIN_ROWS_TO_EXPECT_LOSS
    # Overlapping returns are as smooth as a rate, but have far larger losses.
    has_large_loss = values.min() < -_MIN_LARGE_LOSS_STDS * max(std, np.std(market_returns))
    return bool(is_volatile and (has_large_loss or (is_erratic and may_lose)))


def _select_finite_values(block: SeriesBlock) -> FloatArray:
    values = block.values[0, :_MAX_ROWS_READ]
    finite_values: FloatArray = values[np.isfinite(values)]
    return finite_values
