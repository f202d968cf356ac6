"""Write the simulated data that the package bundles. Run: python -m workbooks.simulate_examples

All files share one random generator, so a change to the order of the draws changes the files.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "src" / "pandas_capm" / "examples"
DATES = pd.bdate_range("2018-12-31", "2024-12-31", name="Date")
ELAPSED_FRACTION = np.linspace(0, 1, len(DATES))


class Stock(NamedTuple):
    """A stock whose beta changes linearly over the sample."""

    first_beta: float
    last_beta: float
    residual_std: float  # daily
    first_price: float


class Fund(NamedTuple):
    """The parameters of a fund's monthly returns."""

    alpha: float
    beta: float
    residual_std: float


class Financials(NamedTuple):
    """A peer's row in peers.csv."""

    debt: int
    equity: int
    tax: float
    cash: int
    currency: str


class Peer(NamedTuple):
    """A comparable company, with a constant beta."""

    beta: float
    residual_std: float  # daily
    first_price: float  # in US dollars
    financials: Financials


STOCKS = {
    "TECH": Stock(1.15, 1.55, 0.013, 48.0),
    "BANK": Stock(1.2, 0.95, 0.010, 31.0),
    "POWER": Stock(0.5, 0.55, 0.008, 62.0),
}
FUNDS = {"GROWTH": Fund(0.002, 1.1, 0.012), "INCOME": Fund(0.0, 0.6, 0.008)}
PEERS = {
    "ALDER": Peer(1.05, 0.011, 54.0, Financials(1200, 4800, 0.25, 300, "USD")),
    "BIRCH": Peer(1.30, 0.014, 21.0, Financials(2600, 3900, 0.25, 150, "USD")),
    "CEDAR": Peer(0.85, 0.009, 88.0, Financials(400, 7600, 0.24, 520, "USD")),
    "ELM": Peer(1.15, 0.012, 6.4, Financials(950, 2100, 0.25, 80, "GBP")),
    "HAZEL": Peer(0.95, 0.010, 37.0, Financials(1500, 5200, 0.26, 210, "USD")),
    "LARCH": Peer(1.40, 0.016, 12.0, Financials(1900, 2300, 0.25, 90, "USD")),
    "MAPLE": Peer(0.45, 0.026, 9.0, Financials(120, 640, 0.25, 30, "USD")),
}
EVENTS_PER_STOCK = 4


def write_csv(file_name, title, table, decimals=2):
    """Write `table` below a title line, with the same bytes on every platform."""
    text = table.to_csv(float_format=f"%.{decimals}f", lineterminator="\n")
    (OUTPUT_DIRECTORY / file_name).write_text(f"{title}\n{text}", encoding="utf-8", newline="\n")


def write_prices(name, prices):
    table = pd.DataFrame({"Adj Close": prices}, DATES)
    write_csv(f"{name}.csv", "Simulated prices: not a real security", table)


def simulate_market_returns(rng):
    """Return daily returns with fat tails and a cyclical volatility."""
    volatility = 0.007 * (1.2 + 0.35 * np.sin(14 * ELAPSED_FRACTION))
    return 0.0004 + volatility * rng.standard_t(6, len(DATES))


def simulate_prices(rng, market_returns, beta, residual_std, first_price):
    """Return daily prices that follow the market model. `beta` may have a value for each date."""
    residuals = residual_std * rng.standard_normal(len(DATES))
    return first_price * np.cumprod(1 + beta * market_returns + residuals)


def write_stocks(rng, market_returns):
    for name, stock in STOCKS.items():
        betas = stock.first_beta + (stock.last_beta - stock.first_beta) * ELAPSED_FRACTION
        prices = simulate_prices(rng, market_returns, betas, stock.residual_std, stock.first_price)
        write_prices(name, prices)


def write_funds(rng, market_returns, annual_percent_rates):
    """Write monthly returns, with each month's rf taken from the end of the month before."""
    market = pd.Series(1 + market_returns, DATES).resample("ME").prod().iloc[1:] - 1
    previous_rates = annual_percent_rates.resample("ME").last().iloc[:-1].to_numpy()
    rf = (1 + previous_rates / 100) ** (1 / 12) - 1
    returns = {}
    for name, fund in FUNDS.items():
        residuals = fund.residual_std * rng.standard_normal(len(market))
        returns[name] = rf + fund.alpha + fund.beta * (market - rf) + residuals
    table = pd.DataFrame(returns).assign(market=market, rf=rf)
    write_csv("funds.csv", "Simulated monthly returns", table, decimals=5)


def write_peers(rng, market_returns):
    """Write the exchange rate, the peers' prices in their own currencies and their financials."""
    gbp_usd = simulate_prices(rng, market_returns, beta=0.1, residual_std=0.004, first_price=1.3)
    exchange_rates = pd.Series(gbp_usd, DATES, name="GBPUSD")
    write_csv("FX.csv", "Simulated exchange rate", exchange_rates, decimals=4)

    prices = pd.DataFrame(index=DATES)
    for name, peer in PEERS.items():
        closes = simulate_prices(
            rng, market_returns, peer.beta, peer.residual_std, peer.first_price
        )
        prices[name] = closes / gbp_usd if peer.financials.currency == "GBP" else closes
    write_csv("peer_prices.csv", "Simulated prices: not real securities", prices)

    financials = [peer.financials for peer in PEERS.values()]
    write_csv("peers.csv", "Made-up peers", pd.DataFrame(financials, pd.Index(PEERS, name="asset")))


def write_events(rng):
    """Write random events, each with room for an estimation window and an event window."""
    assets = pd.Index(list(STOCKS) * EVENTS_PER_STOCK, name="asset")
    dates = np.sort(rng.choice(DATES[300:-20], len(assets), replace=False))
    write_csv("events.csv", "Made-up events", pd.DataFrame({"date": dates}, assets))


def main():
    rng = np.random.default_rng(11)
    market_returns = simulate_market_returns(rng)
    write_prices("INDEX", 2500.0 * np.cumprod(1 + market_returns))
    write_stocks(rng, market_returns)

    rates = pd.Series(2.6 + 1.6 * np.cos(5.5 * ELAPSED_FRACTION), DATES, name="Yield %")
    write_csv("RATES.csv", "Simulated yearly bill rate", rates[DATES.day_name() == "Monday"])
    write_funds(rng, market_returns, rates)
    write_peers(rng, market_returns)
    write_events(rng)


if __name__ == "__main__":
    main()
