"""CSV files of simulated prices, for the benchmarks of the readers and the commands."""

import pandas as pd

from benchmarks import simulated
from tests.support.data import as_prices

VENDOR_COLUMNS = ["Open", "High", "Low", "Close", "Adj Close", "Volume"]


def compute_quoted_prices(returns):
    """Compound returns into prices with four decimals, as a data vendor quotes them."""
    return as_prices(returns).round(4)


def write_wide_csv(directory, row_count, asset_count):
    """Write one file with a column for each asset and a column "market", and return its path."""
    returns, market = simulated.generate_returns(row_count, asset_count)
    path = directory / f"{row_count}x{asset_count}.csv"
    compute_quoted_prices(returns.assign(market=market)).to_csv(path)
    return path


def write_csv_per_series(directory, returns, column_names, date_column_name):
    """Write one file for each column of `returns`, and return the paths as strings.

    Each file repeats the series' prices under each of `column_names`.
    """
    directory.mkdir()
    paths = []
    for series_name, prices in compute_quoted_prices(returns).items():
        path = directory / f"{series_name}.csv"
        table = pd.DataFrame(dict.fromkeys(column_names, prices))
        table.to_csv(path, index_label=date_column_name)
        paths.append(str(path))
    return paths
