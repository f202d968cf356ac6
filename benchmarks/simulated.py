"""Simulated returns for the timing benchmarks."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd


class WideReturns(NamedTuple):
    """A table of returns with one column per asset, and the market's returns, named "mkt"."""

    assets: pd.DataFrame
    market: pd.Series


@cache
def generate_returns(row_count=5040, asset_count=2000, missing_fraction=0.01, freq="B"):
    """Simulate returns from a one-factor model. The result is cached, so do not modify it.

    If `missing_fraction` is positive, that fraction of the asset returns is NaN, and about half of
    the assets also start on a random row in the first half of the sample.
    """
    rng = np.random.default_rng(row_count + asset_count)
    dates = pd.date_range("2004-01-01", periods=row_count, freq=freq, name="date")
    market = rng.normal(0.0004, 0.011, row_count)
    betas = rng.uniform(0.3, 1.8, (asset_count, 1))
    values = betas * market + rng.normal(0, 0.018, (asset_count, row_count))
    if missing_fraction:
        values[rng.random(values.shape) < missing_fraction] = np.nan
        random_rows = rng.integers(0, row_count // 2, asset_count)
        first_rows = np.where(rng.random(asset_count) < 0.5, random_rows, 0)
        values[np.arange(row_count) < first_rows[:, None]] = np.nan
    names = [f"S{asset_index:05}" for asset_index in range(asset_count)]
    return WideReturns(
        assets=pd.DataFrame(values.T, dates, names, copy=False),
        market=pd.Series(market, dates, name="mkt"),
    )


def generate_factors(market):
    """Simulate two independent factors, "SMB" and "HML", on the dates of `market`."""
    values = np.random.default_rng(1).normal(0, 0.006, (len(market), 2))
    return pd.DataFrame(values, market.index, ["SMB", "HML"])


def build_long_table(returns, market):
    """Return a table sorted by asset, with a row for each date from the asset's first return."""
    values = returns.to_numpy().T
    has_started = np.maximum.accumulate(~np.isnan(values), axis=1)
    asset_indices, row_indices = np.nonzero(has_started)
    columns = {
        "id": asset_indices + 10_000,
        "date": returns.index[row_indices],
        "ret": values[asset_indices, row_indices],
        "mkt": market.to_numpy()[row_indices],
    }
    return pd.DataFrame(columns)


def shuffle_rows(table):
    """Return the rows in a random order that is the same for all tables of the same length."""
    return table.sample(frac=1, random_state=0)
