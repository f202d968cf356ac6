"""Input files for the tests of the `capm` command."""

import pytest

from tests.cli.sample_data import MARKET, RETURNS, RF
from tests.support.data import as_prices


@pytest.fixture
def data_directory(tmp_path, monkeypatch):
    """Change to a directory with a price file for each series, and all returns in one table."""
    monkeypatch.chdir(tmp_path)
    for name, returns in RETURNS.assign(index=MARKET).items():
        as_prices(returns).rename("Adj Close").to_csv(f"{name}.csv")
    RETURNS.assign(SPY=MARKET, bills=RF).to_csv("returns.csv")
    return tmp_path
