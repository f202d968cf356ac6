"""Simulated returns, readers for the optional public data, and shared assertions."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
BUNDLED_DATA_DIRECTORY = ROOT / "tests" / "data"
PUBLIC_DATA_DIRECTORY = Path(os.environ.get("CAPM_TEST_DATA", ROOT.parent / "shared" / "data"))
ABSENT_DATA_REASON = "the optional public test data are absent"
PANELS = ("sp500_2000_2012", "sp500_2013_2018")


def require_public_data(relative_path):
    """Return the full path of an optional data file or directory; skip the test if it is absent."""
    path = PUBLIC_DATA_DIRECTORY / relative_path
    if not path.exists():
        pytest.skip(ABSENT_DATA_REASON)
    return path


def read_dated_csv(relative_path):
    """Read a CSV file of the public data whose first column contains the dates."""
    return pd.read_csv(require_public_data(relative_path), index_col=0, parse_dates=True)


def read_panel_prices(name):
    """Return the stock prices and the SPY prices of one of `PANELS`."""
    asset_prices = read_dated_csv(f"panels/{name}/prices.csv.gz")
    market_prices = read_dated_csv(f"panels/{name}/index.csv")["SPY"]
    return asset_prices, market_prices


def read_nist_dataset(name):
    """Return a NIST regression dataset with one variable per row, the response first."""
    return np.loadtxt(BUNDLED_DATA_DIRECTORY / f"{name}.dat", skiprows=60).T


def read_nist_coefficients(name):
    """Return a NIST dataset's certified estimate and standard error for each coefficient."""
    lines = (BUNDLED_DATA_DIRECTORY / f"{name}.dat").read_text().splitlines()[:60]
    return np.array([line.split()[1:] for line in lines if re.match(r"\s*B\d ", line)], float)


def simulate_returns(row_count=300, asset_count=3, *, seed=0, freq="B", missing_fraction=0.0):
    """Return a DataFrame of asset returns and a Series of market returns, from 2015-01-01.

    The assets are named "s0", "s1" and so on, with true betas evenly spaced from 0.6 to 1.6.
    The market is named "index". If `missing_fraction` is positive, that fraction of the asset
    returns is NaN, and so is the first fifth of the last asset's history.
    """
    rng = np.random.default_rng(seed)
    volatility = 0.01 if freq in ("B", "D") else 0.04
    dates = pd.date_range("2015-01-01", periods=row_count, freq=freq, name="date")
    market = pd.Series(rng.normal(volatility / 20, volatility, row_count), dates, name="index")
    betas = np.linspace(0.6, 1.6, asset_count)
    values = np.outer(market, betas) + rng.normal(0, volatility, (row_count, asset_count))
    if missing_fraction:
        values[rng.random(values.shape) < missing_fraction] = np.nan
        values[: row_count // 5, -1] = np.nan
    asset_names = [f"s{asset_index}" for asset_index in range(asset_count)]
    return pd.DataFrame(values, dates, asset_names), market


def simulate_rates(market, seed=1):
    """Return per-period risk-free rates on the dates of `market`."""
    return pd.Series(np.random.default_rng(seed).uniform(5e-5, 2e-4, len(market)), market.index)


def simulate_factors(market, seed=2):
    """Return the returns of two factors, "SMB" and "HML", that are correlated with `market`."""
    values = np.random.default_rng(seed).normal(0, 0.006, (len(market), 2))
    return pd.DataFrame(values, market.index, ["SMB", "HML"]).add(0.2 * market, axis=0)


def as_prices(returns):
    """Compound decimal returns into prices, from a base of 100."""
    return 100 * (1 + returns).cumprod()


def as_long(returns, market, *, keep_missing=False, **extra_columns):
    """Return a long table with the columns "date", "mkt", `extra_columns`, "id" and "ret"."""
    wide_table = returns.assign(mkt=market, **extra_columns).reset_index()
    long_table = wide_table.melt(["date", "mkt", *extra_columns], var_name="id", value_name="ret")
    if keep_missing:
        return long_table
    return long_table.dropna(subset="ret").reset_index(drop=True)


def fit_slope(y, x):
    """Return NumPy's least-squares slope of `y` on `x`, over the labels where neither is NaN."""
    pairs = pd.concat([pd.Series(y), pd.Series(x)], axis=1, sort=True).dropna().to_numpy()
    return np.polyfit(pairs[:, 1], pairs[:, 0], 1)[0]


def assert_close(actual, expected, rtol=1e-9, atol=1e-13):
    """Compare by position, ignoring labels. NaN equals NaN."""
    np.testing.assert_allclose(np.asarray(actual, float), np.asarray(expected, float), rtol, atol)


def to_excel_cells(values):
    """Convert a Series or DataFrame to the list of rows that Excel passes, with None for NaN."""
    frame = pd.DataFrame(values)
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
