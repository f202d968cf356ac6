"""Seeded returns that are faulty, or unusual but valid, for comparing the two editions."""

import numpy as np

from tests.support.data import as_prices, simulate_returns, to_excel_cells
from tests.support.worksheet_cases import to_serial_dates

ROW_COUNT = 320
ASSET_CASES = (
    "clean",
    "spike",
    "slow reversal",
    "repeated jumps",
    "continued jumps",
    "frequent jumps",
    "volatile with errors",
    "huge rise",
    "missing-value code",
    "total loss",
    "split",
    "3-for-2 split",
    "constant asset",
    "frozen",
    "frozen start",
    "repeated stale prices",
    "cash strategy",
    "outlier",
    "thin trading",
    "short history",
    "delisting",
    "suspension",
    "later percent",
    "early percent",
    "percent",
    "shift",
    "later shift",
)
MARKET_CASES = (
    "market spike",
    "frozen market",
    "constant market",
    "constant growth",
    "treasury bills",
    "smooth market",
    "two-row overlap",
    "21-row overlap",
)
CASES = ASSET_CASES + MARKET_CASES
# The start of CAPM_CHECK's message in both editions, a part of its description, and its remedy.
CHECK_MESSAGES = {
    "outlier": ("Warning:", "beta ", '"outlier" as accept'),
    "thin trading": ("Warning:", "zero return", '"thin" as accept'),
    "short history": ("Warning:", "has only 11", '"short" as accept'),
    "cash strategy": ("Warning:", "consecutive zero returns", '"frozen" as accept'),
    "repeated jumps": ("Problem:", "in row 118", '"spike" as accept'),
    "constant growth": ("Problem:", "does not vary, apart from rounding", "Select a market"),
    "21-row overlap": ("Problem:", "look as if they overlap", '"overlap" as accept'),
}


def build_case(name, seed=0, row_count=ROW_COUNT):
    """Return an asset's and the market's daily returns as Series, with the change `name`."""
    returns, market = simulate_returns(row_count, seed=seed)
    asset_values, market_values = returns["s1"].to_numpy(copy=True), market.to_numpy(copy=True)
    rng = np.random.default_rng(seed + 1000)
    row = int(rng.integers(row_count // 3, row_count // 2))
    change = _change_market if name in MARKET_CASES else _change_asset
    change(name, asset_values, market_values, row, rng)
    return 0 * market + asset_values, 0 * market + market_values


def build_return_ranges(name, seed=0, row_count=ROW_COUNT):
    """Return the case as two ranges of returns."""
    return [to_excel_cells(series) for series in build_case(name, seed, row_count)]


def build_price_tables(name, seed=0):
    """Return the case as two tables of dates and prices."""
    return [
        to_excel_cells(np.column_stack([to_serial_dates(series.index), as_prices(series)]))
        for series in build_case(name, seed)
    ]


def _change_asset(name, asset, market, row, rng):
    match name:
        case "spike":
            asset[row : row + 2] = 9, -0.9
        case "slow reversal":
            asset[[row, row + 3]] = 4, -0.8
        case "repeated jumps":
            asset[[row, row + 15, row + 40]] = 12.4, 15.5, 19.3
        case "continued jumps":
            asset[row : row + 3] = 12.4, 15.5, 19.3
        case "frequent jumps":
            asset[row : row + 150 : 7] = 0.9
        case "volatile with errors":
            factors = np.where(rng.random(len(asset) + 1) < 0.5, rng.uniform(2, 30), 1)
            asset[:] = (1 + asset) * factors[1:] / factors[:-1] - 1
        case "huge rise":
            asset[row] = 499
        case "missing-value code":
            asset[row] = 1e10
        case "total loss":
            asset[row] = -1
        case "split":
            asset[row] = -0.5
        case "3-for-2 split":
            asset[row : row + 6] = -1 / 3, *[0.005] * 5
        case "constant asset":
            asset[:] = 0
        case "frozen":
            asset[row : row + 25] = 0
        case "frozen start":
            asset[3:40] = 0
        case "repeated stale prices":
            for start in range(30, len(asset) - 50, 70):
                asset[start + 40] += 0.08
                asset[start : start + 40] = 0
        case "cash strategy":
            for start in range(30, len(asset), 45):
                asset[start : start + rng.integers(8, 25)] = 0
        case "outlier":
            asset[row], market[row] = -0.01, 0.09
        case "thin trading":
            asset[rng.random(len(asset)) < 0.35] = 0
        case "short history":
            asset[:-11] = np.nan
        case "delisting":
            asset[row:] = np.nan
        case "suspension":
            asset[rng.random(len(asset)) < 0.15] = np.nan
            asset[row : row + 17] = np.nan
        case "later percent":
            asset[row:] *= 100
        case "early percent":
            asset[:20] *= 100
        case "percent":
            asset *= 100
        case "shift":
            asset[:] = np.roll(asset, 1)
        case "later shift":
            asset[row:-1] = asset[row + 1 :]


def _change_market(name, asset, market, row, rng):
    match name:
        case "market spike":
            market[row : row + 2] = 9, -0.9
        case "frozen market":
            market[row : row + 25] = 0
        case "constant market":
            market[:] = 0
        case "constant growth":
            prices = np.round(100 * 1.02 ** (np.arange(len(market) + 1) / 252), rng.integers(2, 7))
            market[:] = prices[1:] / prices[:-1] - 1
        case "treasury bills":
            market[:] = 1e-4 * (1.2 + np.sin(np.arange(len(market)) / 50))
            asset[:] = 0.9 * market + 1e-4 * asset
        case "smooth market":
            for returns in (asset, market):
                returns[:] = np.convolve(returns, 0.2 * 0.8 ** np.arange(40))[: len(returns)]
        case "two-row overlap" | "21-row overlap":
            weights = np.ones(2 if name == "two-row overlap" else 21)
            for returns in (asset, market):
                returns[:] = np.convolve(returns, weights)[: len(returns)]
