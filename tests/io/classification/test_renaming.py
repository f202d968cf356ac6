"""Renaming the assets of any layout changes only the names that are read."""

import random

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices, read_returns
from tests.support.sample_files import (
    assert_frame_values,
    place_side_by_side,
    to_long_rows,
    to_rows,
    write_csv,
    write_workbook,
)

pytestmark = pytest.mark.filterwarnings("error::pandas_capm.CapmWarning")

# Tickers and names that resemble fields, dates, units, statistics or working columns.
TICKERS = """
    PI P NAV NET LOW OPEN HIGH LAST UP RI MV VO VOL VAR BID ASK FLOW CHG PH PL PO RET PRC DAY TIME
    DATA YEAR MO DD MM MA EMA AVG LOG LN MAX PEAK ID CODE NAME RIC D W M Q Y USD NA BETA MEAN END
    UNIT GS SQ TR NR PR A2M AAPL BRK.B ^GSPC 7203.T LOG.MC AVG.AX OPEN.O LOW.N NET.DE VOL.L
""".split()  # noqa: SIM905
NAMES = [
    *("low", "net", "pi", "open", "time", "LOW US Equity", "NET US Equity", "OPEN US Equity"),
    *("VOD LN Equity", "Nikkei Stock Avg", "Dow Jones Industrial Average", "S&P 500", "Dividend"),
    *("Low Volatility", "High Beta", "Open Text", "Growth of America", "Rolling Hills", "Flow"),
]
DATES = pd.bdate_range("2021-01-04", periods=80)


def simulate_returns(generator, names):
    market = generator.normal(0, 0.01, (len(DATES), 1))
    noise = generator.normal(0, 0.012, (len(DATES), len(names)))
    return pd.DataFrame(market + noise, DATES, names).round(5)


def simulate_prices(generator, names):
    levels = np.exp(generator.uniform(1, 7, len(names)))
    return (levels * (1 + simulate_returns(generator, names)).cumprod()).round(3)


def simulate_fields(prices):
    generator = np.random.default_rng(0)
    opens = prices.shift().bfill() * generator.normal(1, 0.002, prices.shape)
    return {
        "Close": prices,
        "High": np.maximum(opens, prices) * 1.004,
        "Low": np.minimum(opens, prices) * 0.996,
        "Open": opens,
        "Volume": 0 * prices + generator.integers(10**5, 10**7, prices.shape),
    }


def build_two_rows(frame, labels, *, is_merged=False):
    upper, lower = zip(*frame.columns, strict=True)
    if is_merged:
        upper = [text if text != previous else None for previous, text in zip([0, *upper], upper)]  # noqa: B905
    return [[labels[0], *upper], [labels[1], *lower], *to_rows(frame)[1:]]


def build_fields_first(prices):
    rows = build_two_rows(pd.concat(simulate_fields(prices), axis=1), ("Price", "Ticker"))
    return {"Data": [*rows[:2], ["Date"], *rows[2:]]}


def group_by_ticker(prices):
    frame = pd.concat(simulate_fields(prices), axis=1).swaplevel(axis=1)
    return frame[list(prices)]


def build_tickers_first(prices):
    rows = build_two_rows(group_by_ticker(prices), ("Ticker", "Price"))
    return {"Data": [*rows[:2], ["Date"], *rows[2:]]}


def build_joined_headings(prices):
    frame = group_by_ticker(prices)
    return {"Data": to_rows(frame, "Date", *(".".join(column) for column in frame.columns))}


def build_tuple_headings(prices):
    frame = pd.concat(simulate_fields(prices), axis=1)
    return {"Data": to_rows(frame, "Date", *map(str, frame.columns))}


def build_titled_tables(prices):
    tables = [[["Ticker", name], *to_rows(prices[name], "Date", "Close")] for name in prices]
    return {"Data": place_side_by_side(*tables)}


LAYOUTS = {
    "wide": lambda prices: {"Data": to_rows(prices)},
    "wide with a title": lambda prices: {"Data": to_rows(prices, title="Peer group")},
    "transposed": lambda prices: {"Data": list(zip(*to_rows(prices), strict=True))},
    "long": lambda prices: {"Data": to_long_rows(prices, "Ticker", "Date", "Close")},
    "fields first": build_fields_first,
    "tickers first": build_tickers_first,
    "unlabeled fields first": lambda prices: {
        "Data": build_two_rows(pd.concat(simulate_fields(prices), axis=1), (None, "Date"))
    },
    "merged tickers": lambda prices: {
        "Data": build_two_rows(group_by_ticker(prices), (None, "Date"), is_merged=True)
    },
    "joined headings": build_joined_headings,
    "tuple headings": build_tuple_headings,
    "titled tables": build_titled_tables,
    "adjacent tables": lambda prices: {
        "Data": place_side_by_side(*(to_rows(prices[name]) for name in prices))
    },
    "sheet per asset": lambda prices: {
        name: to_rows(prices[name], "Date", "Adj Close") for name in prices
    },
}


def choose_names(seed):
    generator = random.Random(seed)
    candidates = generator.sample(TICKERS + NAMES, 12)
    unique_names = {name.lower(): name for name in candidates}
    return list(unique_names.values())[: generator.randint(2, 5)]


def write_sheets(sheets, directory, seed):
    if len(sheets) == 1 and seed % 4:
        return write_csv(directory / "book.csv", *sheets.values())
    return write_workbook(directory / "book.xlsx", sheets)


def assert_prices_are_read(layout, seed, directory):
    prices = simulate_prices(np.random.default_rng(seed), choose_names(seed))
    path = write_sheets(LAYOUTS[layout](prices), directory, seed)
    assert_frame_values(read_prices(path), prices)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_prices_keep_their_names(layout, tmp_path):
    for seed in range(12):
        assert_prices_are_read(layout, seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_prices_keep_their_names_for_many_seeds(layout, tmp_path):
    for seed in range(12, 150):
        assert_prices_are_read(layout, seed, tmp_path)


def test_returns_keep_their_names(tmp_path):
    for seed in range(100):
        returns = simulate_returns(np.random.default_rng(seed), choose_names(seed))
        assert_frame_values(read_returns(write_csv(tmp_path / "a.csv", to_rows(returns))), returns)
