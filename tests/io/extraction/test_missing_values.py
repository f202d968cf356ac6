"""Tests of telling missing-value codes from real values."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices, read_rates, read_returns
from tests.support.diagnostics import expect_error
from tests.support.sample_files import (
    CLOSE,
    PRICES,
    RETURNS,
    assert_frame_values,
    read_price_notes,
    to_long_rows,
    to_rows,
)

CODES = [-99, -99.9, -99.99, -999, -999.9, -999.99, -9999.99, -99999, -9999999]


def replace_cells(frame, rows, value):
    frame = frame.copy()
    frame.iloc[rows, 0] = value
    return frame


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize(("scale", "units"), [(1, None), (100, "percent")])
def test_code_in_returns_is_missing(code, scale, units, write_rows):
    path = write_rows(to_rows(replace_cells(scale * RETURNS, range(20), code)))
    assert_frame_values(read_returns(path, units=units), replace_cells(RETURNS, range(20), np.nan))


@pytest.mark.parametrize("code", CODES)
def test_code_in_prices_and_rates_is_missing(code, write_rows):
    path = write_rows(to_rows(replace_cells(PRICES, range(5, 25), code)))
    assert_frame_values(read_prices(path), replace_cells(PRICES, range(5, 25), np.nan))
    assert f"cells of {code} treated as missing: 20" in read_price_notes(path)
    rates = replace_cells(pd.DataFrame({"DGS10": 4.0}, CLOSE.index), [7], code)
    assert read_rates(write_rows(to_rows(rates))).tolist() == [0.04] * 59


def test_real_loss_of_99_percent_is_kept(write_rows):
    expected = replace_cells(RETURNS, [59], -0.99)
    assert_frame_values(read_returns(write_rows(to_rows(expected))), expected)
    percent = (100 * expected).round(10)
    assert_frame_values(read_returns(write_rows(to_rows(percent)), units="percent"), expected)
    path = write_rows(to_long_rows(percent, "Ticker", "Date", "Return"))
    assert read_returns(path, units="percent")["Return"].min() == -0.99


def test_single_minus_99_in_percent_is_ambiguous(write_rows):
    path = write_rows(to_rows(replace_cells(100 * RETURNS, [9], -99)))
    with expect_error(contains=["-99", "'AAA'", "-99.000001"]):
        read_returns(path, units="percent")
    path = write_rows(to_rows(replace_cells(100 * RETURNS, [9], -99.000001)))
    assert read_returns(path, units="percent").iloc[9, 0] == pytest.approx(-0.99)


def test_crsp_midpoint_of_99_is_a_price(write_rows):
    frame = replace_cells(pd.DataFrame({"PRC": CLOSE, "CFACPR": 1.0}), [9], -99)
    assert read_prices(write_rows(to_rows(frame))).iloc[9, 0] == 99
