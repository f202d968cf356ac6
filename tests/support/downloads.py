"""Simulated data for the vendors' fixtures, and helpers for tests of downloads."""

import io

import numpy as np
import openpyxl
import pandas as pd

from tests.support.data import as_prices, fit_slope, simulate_returns
from tests.support.programs import run_capm

_RETURNS, _MARKET = simulate_returns(1400, 3, seed=30)
# They end on 2020-05-13, and have no more digits than a download keeps.
PRICES = as_prices(_RETURNS.set_axis(["AAA", "BBB", "CCC"], axis=1).assign(SPY=_MARKET)).round(6)
_STEPS = np.random.default_rng(30).normal(0, 0.003, (len(PRICES), 2)).cumsum(axis=0)
YIELDS = pd.Series(3 + 3 * _STEPS[:, 0], PRICES.index).round(2)  # in percent
EURO_RATES = pd.DataFrame(
    {"USD": 1.1 * np.exp(_STEPS[:, 0]), "GBP": 0.85 * np.exp(_STEPS[:, 1]), "DKK": 7.45},
    PRICES.index,
).round(4)


def compute_beta(asset_prices, market_prices):
    """Return NumPy's slope for the returns between the dates that have both prices."""
    prices = pd.concat([asset_prices, market_prices], axis=1, sort=True).dropna()
    returns = prices.pct_change()
    return fit_slope(returns.iloc[:, 0], returns.iloc[:, 1])


def run_successfully(*arguments):
    """Run `capm`, require exit code 0, and return its standard output."""
    result = run_capm(*arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def run_beta(*arguments):
    """Return the table of `capm beta`, by asset."""
    text = run_successfully("beta", *arguments, "--format", "csv")
    return pd.read_csv(io.StringIO(text), index_col=0, keep_default_na=False, na_values=[""])


def read_sheet_texts(path):
    """Return the text cells of each sheet as one string, in the workbook's order."""
    workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    return [
        "\n".join(cell for row in sheet.values for cell in row if isinstance(cell, str))
        for sheet in workbook
    ]
