"""Tests of selecting the closes of a download."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm.preprocessing.frames import normalize_price_frame
from tests.support.sample_files import BARS, PRICES, assert_frame_values


def build_download(closes, is_ticker_first, format_field=str):
    factors = {"Close": 1, "High": 1.004, "Low": 0.996, "Open": 1.001}
    frame = pd.concat({format_field(name): closes * factors[name] for name in factors}, axis=1)
    return frame.swaplevel(axis=1) if is_ticker_first else frame


@pytest.mark.parametrize("is_ticker_first", [False, True])
def test_failed_ticker_does_not_hide_the_others(is_ticker_first):
    closes = PRICES.assign(BBB=np.nan)
    frame = build_download(closes, is_ticker_first)
    frame[("BBB", "Adj Close") if is_ticker_first else ("Adj Close", "BBB")] = np.nan
    assert_frame_values(normalize_price_frame(frame), closes)


def test_close_is_chosen_for_each_ticker():
    frame = build_download(PRICES, is_ticker_first=False)
    frame["Adj Close", "AAA"] = np.nan
    frame["Adj Close", "CCC"] = PRICES["CCC"] / 2
    assert_frame_values(normalize_price_frame(frame), PRICES.assign(CCC=PRICES["CCC"] / 2))


@pytest.mark.parametrize("format_field", [str, str.upper, str.lower])
@pytest.mark.parametrize("is_ticker_first", [False, True])
def test_tickers_named_like_fields_in_two_levels(is_ticker_first, format_field):
    closes = PRICES.set_axis(["LOW", "OPEN", "CLOSE", "SPY"], axis=1)
    frame = build_download(closes, is_ticker_first, format_field)
    assert_frame_values(normalize_price_frame(frame), closes)


def test_tickers_named_like_fields_in_a_flat_frame():
    closes = PRICES.set_axis(["LOW", "OPEN", "CLOSE", "DAY"], axis=1)
    for frame in (closes, closes / closes.iloc[0], closes.pct_change()):
        assert_frame_values(normalize_price_frame(frame), frame)
    assert normalize_price_frame(closes.reset_index(drop=True)).shape == closes.shape


def test_upper_case_fields_of_one_ticker():
    bars = BARS.drop(columns="volume").rename(columns=str.upper)
    assert_frame_values(normalize_price_frame(bars), bars["CLOSE"])
