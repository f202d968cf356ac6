"""Tests of reading Parquet files."""

import io
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices, read_returns
from pandas_capm.io.formats import size_limits
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, assert_frame_values

WIDE = PRICES.rename_axis("Date")
LONG = WIDE.reset_index().melt("Date", var_name="ticker", value_name="close")
FIELDS = {"Close": WIDE, "High": 1.01 * WIDE, "Open": 0.99 * WIDE, "Volume": 0 * WIDE + 1000}
DOWNLOAD = pd.concat(FIELDS, axis=1, names=["Price", "Ticker"])
LAYOUTS = {
    "date index": WIDE,
    "unnamed index": WIDE.rename_axis(None),
    "date column": WIDE.reset_index(),
    "row numbers": WIDE.reset_index().set_axis(np.arange(len(WIDE)) ** 2),
    "date objects": WIDE.set_axis(WIDE.index.date),
    "integer dates": WIDE.set_axis(WIDE.index.strftime("%Y%m%d").astype(int)).rename_axis("date"),
    "Tokyo": WIDE.tz_localize("Asia/Tokyo"),
    "New York": WIDE.tz_localize("America/New_York").reset_index(),
    "nullable": WIDE.astype("Float64"),
    "decimals": WIDE.map(lambda price: Decimal(f"{price:.12f}")),
    "two levels": DOWNLOAD,
    "two levels and a date column": DOWNLOAD.reset_index(),
    "ticker level first": DOWNLOAD.swaplevel(axis=1).sort_index(axis=1),
    "long": LONG,
    "long with categories": LONG.astype({"ticker": "category"}),
    "long with an index": LONG.set_index(["ticker", "Date"]),
}


def convert_to_parquet(frame):
    return io.BytesIO(frame.to_parquet())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_gives_the_prices(layout):
    assert_frame_values(read_prices(convert_to_parquet(LAYOUTS[layout])), PRICES)


def test_values_are_exact_and_nulls_are_missing():
    prices = WIDE / 3
    prices.iloc[3, 0] = np.nan
    np.testing.assert_array_equal(read_prices(convert_to_parquet(prices)), prices)


def test_long_returns_keep_integer_ids():
    returns = WIDE.pct_change().dropna().set_axis(10_001 + np.arange(WIDE.shape[1]), axis=1)
    expected = returns.reset_index().melt("Date", var_name="permno", value_name="ret")
    actual = read_returns(convert_to_parquet(expected), units="decimal")
    assert actual["permno"].tolist() == expected["permno"].tolist()
    np.testing.assert_array_equal(actual["ret"], expected["ret"])


def test_missing_pyarrow_raises_error(monkeypatch):
    file = convert_to_parquet(WIDE)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with expect_error(contains=["requires pyarrow", "pip install"]):
        read_prices(file)


def test_size_limit_applies_to_the_unpacked_cells(monkeypatch):
    file = convert_to_parquet(pd.DataFrame({"AAA": np.zeros(1_000_000)}))
    monkeypatch.setattr(size_limits, "MAX_FILE_BYTES", 1 << 20)
    with expect_error(contains=["8,000,000 bytes"]):
        read_prices(file)


def test_truncated_file_raises_error():
    with expect_error(contains=["not a readable Parquet file"]):
        read_prices(io.BytesIO(WIDE.to_parquet()[:-10]))
