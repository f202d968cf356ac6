"""Timing cases for hedged backtests, beta sorts and intraday returns."""

from functools import partial
from operator import itemgetter

import numpy as np
import pandas as pd

import pandas_capm  # noqa: F401
from benchmarks import peers, simulated
from benchmarks.table_cases import COMPARED_ROWS, HALFLIFE, MIN_OBS, WINDOW
from benchmarks.timing import Case

PORTFOLIO_COUNT = 5


def _build_hedging_case(description, windows, compute_peer_betas):
    returns, market = simulated.generate_returns()

    def run_numbagg():
        betas = compute_peer_betas(returns, market)
        return peers.compute_numpy_hedged_returns(returns, market, betas)[COMPARED_ROWS]

    label = f"{description} `hedged_returns`, 5,040 days by 2,000 assets"
    return Case(
        label,
        partial(windows.hedged_returns, market),
        {"numbagg": run_numbagg},
        target_speedup=2,
        extract_values=itemgetter(COMPARED_ROWS),
        is_published=True,
    )


def _build_portfolio_case():
    returns, market = simulated.generate_returns(2520, 500, missing_fraction=0)
    weights = pd.Series(1 / len(returns.columns), returns.columns)

    def run_numbagg():
        betas = peers.compute_numbagg_rolling_beta(returns, market, WINDOW, MIN_OBS)
        return peers.compute_numpy_hedged_returns(returns, market, betas) @ weights.to_numpy()

    return Case(
        "rolling `portfolio`, hedged, 2,520 days by 500 assets",
        lambda: returns.capm.rolling(WINDOW, MIN_OBS).portfolio(weights, market).hedged_returns,
        {"numbagg": run_numbagg},
        target_speedup=2,
        is_published=True,
    )


def _build_sort_case():
    returns, market = simulated.generate_returns(2520, 500, missing_fraction=0)

    def run_numbagg():
        betas = peers.compute_numbagg_rolling_beta(returns, market, WINDOW, MIN_OBS)
        ranks = np.argsort(betas[COMPARED_ROWS.start - 1 : -1], axis=1)
        sorted_returns = np.take_along_axis(returns.to_numpy()[COMPARED_ROWS], ranks, axis=1)
        return sorted_returns.reshape(len(ranks), PORTFOLIO_COUNT, -1).mean(axis=2)

    return Case(
        "rolling `sort`, 2,520 days by 500 assets without missing values",
        lambda: returns.capm.rolling(WINDOW, MIN_OBS).sort(market, n=PORTFOLIO_COUNT),
        {"numbagg": run_numbagg},
        target_speedup=2,
        extract_values=lambda table: table.iloc[COMPARED_ROWS, :PORTFOLIO_COUNT],
    )


def generate_backtest_cases():
    returns, _ = simulated.generate_returns()
    yield _build_hedging_case(
        "rolling",
        returns.capm.rolling(WINDOW, MIN_OBS),
        partial(peers.compute_numbagg_rolling_beta, window=WINDOW, min_obs=MIN_OBS),
    )
    yield _build_hedging_case(
        "exponentially weighted",
        returns.capm.ewm(HALFLIFE),
        partial(peers.compute_numbagg_ewm_beta, halflife=HALFLIFE),
    )
    yield _build_portfolio_case()
    yield _build_sort_case()


def generate_intraday_cases():
    returns, market = simulated.generate_returns(100_000, 20, missing_fraction=0, freq="min")

    def compound_to_bars(minute_returns):
        # The first bar is omitted, because no complete bar precedes it.
        return (1 + minute_returns).resample("5min").prod().iloc[1:] - 1

    yield Case(
        '`beta`, `freq="5min"`, 100,000 minutes by 20 assets',
        lambda: returns.capm.beta(market, freq="5min"),
        {"pandas": lambda: peers.compute_numpy_beta(*map(compound_to_bars, (returns, market)))},
        target_speedup=2,
        is_published=True,
    )
    yield Case(
        "rolling `beta`, two-hour window, 100,000 minutes by 20 assets",
        lambda: returns.capm.rolling("2h", 60).beta(market),
        peers.build_pandas_rolling_calls(returns, market, "2h", 60),
        target_speedup=2,
        is_published=True,
    )
