"""Measure how often validation rejects corrupted price histories, and how often valid ones.

Run: python -m benchmarks.findings [tuning]. It prints the figures in docs/methodology/checks.md.

The thresholds were tuned on the tickers at even indices of each sorted panel. The script uses the
held-out tickers, unless the argument `tuning` is given.
"""

import sys
import warnings
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

import pandas_capm as capm
from tests.support.data import read_dated_csv, require_public_data

MIN_PRICE_COUNT = 252
# Stocks above this percentile of median dollar volume count as the most traded.
HIGH_VOLUME_PERCENTILE = 0.6


class PriceSample(NamedTuple):
    """Five calendar years of daily prices."""

    first_year: int
    asset_prices: pd.DataFrame
    market_prices: pd.Series


def read_prices(relative_path, use_tuning_set):
    """Read the tuning half or the held-out half of a panel's tickers."""
    prices = read_dated_csv(relative_path)
    first_index = 0 if use_tuning_set else 1
    return prices[sorted(prices)[first_index::2]]


def generate_five_year_samples(asset_prices, market_prices, first_years):
    """Yield a sample for each first year, without the assets that have too few prices in it."""
    for first_year in first_years:
        period = slice(str(first_year), str(first_year + 4))
        prices = asset_prices.loc[period]
        has_enough_prices = prices.count() >= MIN_PRICE_COUNT
        yield PriceSample(first_year, prices.loc[:, has_enough_prices], market_prices.loc[period])


def classify_assets(asset_prices, market_prices):
    """Return whether each asset is "rejected", and whether it is "warned": fitted with a note."""
    try:
        with warnings.catch_warnings(action="ignore", category=capm.CapmWarning):
            summary = asset_prices.capm.summary(market_prices, units="prices")
    except capm.CapmError:
        return pd.DataFrame({"rejected": True, "warned": False}, asset_prices.columns)
    is_rejected = summary["beta"].isna()
    return pd.DataFrame({"rejected": is_rejected, "warned": summary["note"].ne("") & ~is_rejected})


def classify_unadjusted_assets(use_tuning_set):
    """Yield the outcomes of the unadjusted histories that contain a split of 2-for-1 or more."""
    closes = read_prices("panels/sp500_unadjusted/closes.csv.gz", use_tuning_set)
    market_prices = read_dated_csv("panels/sp500_2000_2012/index.csv")["SPY"]
    splits_path = require_public_data("panels/sp500_unadjusted/splits.csv")
    splits = pd.read_csv(splits_path, parse_dates=["date"])
    large_splits = splits[(splits["ratio"] >= 2) | (splits["ratio"] <= 0.5)]
    for sample in generate_five_year_samples(closes, market_prices, (2000, 2004, 2008)):
        prices = sample.asset_prices
        is_in_sample = large_splits["date"].between(prices.index[1], prices.index[-1])
        has_split = prices.columns.isin(large_splits.loc[is_in_sample, "asset"])
        yield classify_assets(prices.loc[:, has_split], sample.market_prices)


def generate_adjusted_samples(use_tuning_set):
    """Yield each sample of adjusted US prices, with a mask of its most traded assets."""
    directory = "panels/us_all_2000_2019"
    asset_prices = read_prices(f"{directory}/prices.csv.gz", use_tuning_set)
    market_prices = read_dated_csv(f"{directory}/index.csv")["GSPC"]
    volumes = pd.read_csv(require_public_data(f"{directory}/dollar_volume.csv"), index_col=0)
    for sample in generate_five_year_samples(asset_prices, market_prices, (2000, 2005, 2010, 2015)):
        years = slice(sample.first_year, sample.first_year + 4)
        percentiles = volumes.loc[years, sample.asset_prices.columns].median().rank(pct=True)
        yield sample, percentiles > HIGH_VOLUME_PERCENTILE


def inject_at_random_dates(prices, corrupt_series):
    """Call `corrupt_series(series, date)` on each column, with a random date away from its ends."""
    rng = np.random.default_rng(0)
    return prices.apply(
        lambda series: corrupt_series(series, rng.choice(series.dropna().index[20:-60]))
    )


def apply_scale_jump(series, date):
    return series.where(series.index < date, series / 100)


def apply_forward_fill(series, date):
    return series[:date].reindex(series.index).ffill()


# Each function returns a corrupted copy of a table of prices.
ANOMALY_INJECTORS = {
    "100-fold jump": lambda prices: inject_at_random_dates(prices, apply_scale_jump),
    "dates one day early": lambda prices: prices.set_axis(prices.index - pd.Timedelta(days=1)),
    "prices one row late": lambda prices: prices.shift(1),
    "prices one row early": lambda prices: prices.shift(-1),
    "forward-filled prices": lambda prices: inject_at_random_dates(prices, apply_forward_fill),
}


def classify_corrupted_assets(valid_prices, market_prices, inject_anomaly):
    """Classify a corrupted copy of each column of `valid_prices`."""
    prices = inject_anomaly(valid_prices)
    if prices.index.equals(valid_prices.index):
        # With two valid columns for each corrupted one, no anomaly is common to most of the
        # table, so each must be detected from its own column.
        valid_copies = [valid_prices.add_suffix(" 1"), valid_prices.add_suffix(" 2")]
        prices = pd.concat([prices, *valid_copies], axis=1)
    return classify_assets(prices, market_prices).loc[valid_prices.columns]


def compute_rejection_rates(use_tuning_set=False):
    """Return each data set's number of histories, and the fractions rejected and warned."""
    outcomes_by_dataset = defaultdict(list)
    outcomes_by_dataset["unadjusted, with a split"] += classify_unadjusted_assets(use_tuning_set)
    for sample, is_high_volume in generate_adjusted_samples(use_tuning_set):
        outcomes = classify_assets(sample.asset_prices, sample.market_prices)
        outcomes_by_dataset["adjusted, most traded"].append(outcomes[is_high_volume])
        outcomes_by_dataset["adjusted, all"].append(outcomes)
        high_volume_prices = sample.asset_prices.loc[:, is_high_volume]
        for anomaly_name, inject_anomaly in ANOMALY_INJECTORS.items():
            outcomes_by_dataset[f"injected: {anomaly_name}"].append(
                classify_corrupted_assets(high_volume_prices, sample.market_prices, inject_anomaly)
            )
    rows = {}
    for dataset_name, outcome_tables in outcomes_by_dataset.items():
        outcomes = pd.concat(outcome_tables)
        rows[dataset_name] = {"histories": len(outcomes), **outcomes.mean()}
    return pd.DataFrame.from_dict(rows, orient="index")


def main():
    rates = compute_rejection_rates(use_tuning_set="tuning" in sys.argv)
    format_percent = "{:.1%}".format
    formatters = {"histories": "{:,}".format, "rejected": format_percent, "warned": format_percent}
    print(rates.to_string(formatters=formatters))


if __name__ == "__main__":
    main()
