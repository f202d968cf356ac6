"""Build the tables on which benchmarks/forecast.py fits and scores the forecast."""

import numpy as np
import pandas as pd

from pandas_capm.analysis import backtest
from pandas_capm.analysis.forecast_features import compute_forecast_features
from pandas_capm.estimators.ols import compute_beta_estimate
from pandas_capm.estimators.welch import WELCH
from pandas_capm.pipeline import build_sample
from pandas_capm.preprocessing.inputs import resolve_inputs
from pandas_capm.preprocessing.tables import WideTable
from pandas_capm.validation.analysis_policy import exclude_rejected_data
from pandas_capm.validation.options import parse_options
from tests.support.data import PANELS, read_dated_csv, require_public_data

MARKET_PANEL = "us_all_2000_2019"
# Welch's winsorization cannot follow a -3x fund, so including it would favor the forecast.
LEVERAGED_TICKER = "SQQQ"
LEVERAGES = (-3, -1, 2, 3)
# Leveraged funds track indices, so they are simulated from the tickers with at least this mean R².
MIN_UNDERLYING_R2 = 0.4


def read_panel(panel):
    """Return the prices of the panel's stocks and of its market."""
    index_prices = read_dated_csv(f"panels/{panel}/index.csv")
    market_prices = index_prices["GSPC" if panel == MARKET_PANEL else "SPY"]
    return read_dated_csv(f"panels/{panel}/prices.csv.gz"), market_prices


def build_feature_table(prices, market_prices):
    """Return a row for each stock and quarter end that can be scored."""
    options = parse_options({"units": "prices", "accept": "all"})
    inputs = resolve_inputs(WideTable(prices, options.date_range), options, market_prices)
    sample = exclude_rejected_data(build_sample(inputs, options)).sample

    date_indices = backtest.find_forecast_date_indices(sample)
    windows = backtest.build_trailing_windows(sample, date_indices, len(sample.calendar))
    with np.errstate(all="ignore"):
        table = pd.DataFrame(compute_forecast_features(windows)._asdict())
    ticker_ranks = sample.asset_labels.argsort().argsort()
    table = table.assign(
        ticker=np.repeat(sample.asset_labels, len(date_indices)),
        date=np.tile(sample.calendar.timestamps[date_indices], sample.asset_count),
        held_out=np.repeat(ticker_ranks % 2 == 1, len(date_indices)),
        welch=compute_beta_estimate(WELCH, windows),
        outcome=backtest.compute_realized_betas(sample, date_indices),
    )
    table = table[table["ticker"] != LEVERAGED_TICKER].dropna()
    return table.assign(year=table["date"].dt.year)


def build_training_and_test_tables():
    """Split all panels by ticker. The column "volume" holds quintile numbers."""
    tables = [
        build_feature_table(*read_panel(panel)).assign(panel=panel)
        for panel in (MARKET_PANEL, *PANELS)
    ]
    table = pd.concat(tables, ignore_index=True)
    volume_path = require_public_data(f"panels/{MARKET_PANEL}/dollar_volume.csv")
    volumes = pd.read_csv(volume_path, index_col=0).stack()
    volume_keys = pd.MultiIndex.from_frame(table[["year", "ticker"]])
    table["volume"] = volumes.reindex(volume_keys).to_numpy()
    table["volume"] = np.ceil(5 * table.groupby(["panel", "date"])["volume"].rank(pct=True))
    test_tickers = table.loc[(table["panel"] == MARKET_PANEL) & table["held_out"], "ticker"]
    is_training = ~table["held_out"] & ~table["ticker"].isin(test_tickers)
    return table[is_training], table[table["held_out"]]


def build_leveraged_tables(market_rows):
    """Return, for each leverage, the table of funds that multiply real daily returns by it."""
    mean_r2 = market_rows.groupby("ticker")["r2"].mean()
    prices, market_prices = read_panel(MARKET_PANEL)
    prices = prices[mean_r2.index[mean_r2 >= MIN_UNDERLYING_R2]]
    returns = (prices / prices.shift() - 1).add_suffix(" fund")
    tables = {}
    for leverage in LEVERAGES:
        growth = 1 + leverage * returns
        # A fund ends when it loses its entire value.
        fund_prices = growth.mask((growth <= 0).cummax()).cumprod().dropna(axis=1, how="all")
        tables[leverage] = build_feature_table(fund_prices, market_prices)
    return tables


def simulate_constant_betas(rng, betas, noise_ratio):
    """Return the forecasts from five years of normal returns, and the next year's betas."""
    history_days = 5 * backtest.DAYS_PER_YEAR
    dates = pd.bdate_range("2000-01-03", periods=history_days + backtest.DAYS_PER_YEAR)
    market_volatility = 0.01
    market = pd.Series(rng.normal(0, market_volatility, len(dates)), dates)
    noise = rng.normal(0, noise_ratio * market_volatility, (len(dates), len(betas)))
    returns = pd.DataFrame(np.outer(market, betas) + noise, dates)
    table = returns[:history_days].capm.forecast(market, interval=0.8, accept="all")
    outcomes, _ = np.polyfit(market[history_days:], returns[history_days:], 1)
    return table.assign(beta=betas, outcome=outcomes)
