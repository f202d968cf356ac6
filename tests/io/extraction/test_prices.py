"""Tests of extracting prices, and of adjusting them with the file's own columns."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error
from tests.support.sample_files import BARS, CLOSE, assert_frame_values, to_rows


@pytest.mark.parametrize(("freq", "day_count"), [("MS", 16), ("W-MON", 3)])
def test_partial_bar_for_the_download_date_is_removed(freq, day_count, write_rows):
    bars = CLOSE.set_axis(pd.date_range("2015-01-01", periods=60, freq=freq))
    partial_bar = to_rows(pd.Series([99.0], bars.index[-1:] + pd.Timedelta(days=day_count)))[1]
    assert_frame_values(
        read_prices(write_rows([*to_rows(bars, "Date", "Close"), partial_bar])), bars
    )


def test_yahoo_dividend_and_split_rows_are_ignored(write_rows):
    header, *rows = to_rows(BARS)
    events = [[rows[9][0], "0.23 Dividend"], [rows[20][0], *["4:1 Stock Splits"] * 5]]
    assert_frame_values(read_prices(write_rows([header, *rows[:30], *events, *rows[30:]])), CLOSE)


@pytest.mark.parametrize("ratio", [4, "4:1", 0.25])
@pytest.mark.parametrize("is_adjusted", [False, True])
def test_split_ratio_is_applied_only_where_the_price_jumps(ratio, is_adjusted, write_rows):
    unadjusted = CLOSE.where(np.arange(60) >= (0 if is_adjusted else 30), 4 * CLOSE)
    splits = pd.Series([0] * 30 + [ratio] + [0] * 29, CLOSE.index)
    rows = to_rows(pd.concat([unadjusted, splits], axis=1), "Date", "Close", "Stock Splits")
    assert_frame_values(read_prices(write_rows(rows[:1] + rows[:0:-1])), CLOSE)


def test_compustat_and_crsp_factors_are_applied(write_rows):
    splits, dividends = np.repeat([4.0, 1.0], 30), np.repeat([1.0, 1.02, 1.05], 20)
    unadjusted = CLOSE * splits / dividends
    frame = pd.DataFrame({"tic": "AAA", "prccd": unadjusted, "ajexdi": splits, "trfd": dividends})
    frame.loc[frame.index[25], "trfd"] = None
    assert_frame_values(read_prices(write_rows(to_rows(frame))), CLOSE)
    assert_frame_values(
        read_prices(write_rows(to_rows(frame.assign(trfd=None)))), (CLOSE / dividends).rename("AAA")
    )
    crsp = pd.DataFrame({"PRC": -CLOSE * splits, "CFACPR": splits})
    assert_frame_values(read_prices(write_rows(to_rows(crsp))), CLOSE)
    with expect_error(fixes=[("column", "DlyClose")]):
        read_prices(write_rows(to_rows(CLOSE, "DlyCalDt", "DlyClose")))
