"""Simulated daily prices, and the anomalies that the validation tests insert into them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tests.support.data import as_prices, simulate_returns

RETURNS, MARKET = simulate_returns(1300)
# A stock with a low beta and a low correlation with the market.
RETURNS["utility"] = 0.2 * MARKET + 0.9 * simulate_returns(1300, seed=9)[1]
PRICES, MARKET_PRICES = as_prices(RETURNS), as_prices(MARKET)
DATES = MARKET.index
ANOMALY_DATE = DATES[700]


class Anomaly(NamedTuple):
    insert: Callable  # Takes a Series of prices and returns a copy with the anomaly.
    kind: str  # The expected kind of finding.
    invalid_rows: Sequence[int]  # The positions of the returns that the anomaly invalidates.


def scale_prices(prices, start_row, stop_row, multiplier):
    scaled_prices = prices.copy()
    scaled_prices.iloc[start_row:stop_row] *= multiplier
    return scaled_prices


ANOMALIES = {
    "permanent scale change": Anomaly(
        lambda prices: scale_prices(prices, 700, None, 100), "scale", [700]
    ),
    "three-day scale change": Anomaly(
        lambda prices: scale_prices(prices, 700, 703, 0.01), "scale", range(700, 704)
    ),
    "price spike": Anomaly(lambda prices: scale_prices(prices, 700, 701, 10), "spike", [700, 701]),
    "2-for-1 split": Anomaly(lambda prices: scale_prices(prices, 700, None, 1 / 2), "split", [700]),
    "7-for-1 split": Anomaly(lambda prices: scale_prices(prices, 700, None, 1 / 7), "split", [700]),
    "1-for-35 split": Anomaly(lambda prices: scale_prices(prices, 700, None, 35), "split", [700]),
    "forward fill": Anomaly(
        lambda prices: prices[:700].reindex(DATES).ffill(), "frozen", range(700, 1300)
    ),
    "backward fill": Anomaly(
        lambda prices: prices[700:].reindex(DATES).bfill(), "frozen", range(1, 701)
    ),
}


def insert_anomaly(prices, anomaly_name):
    return ANOMALIES[anomaly_name].insert(prices)
