"""Tests of classifying columns by their headings and their values."""

import pandas as pd
import pytest

from pandas_capm import read_prices
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error, expect_warning
from tests.support.sample_files import (
    BARS,
    CLOSE,
    INDEX,
    PRICES,
    RETURNS,
    assert_frame_values,
    to_rows,
    write_csv,
)


@pytest.mark.parametrize(
    "headings",
    [
        "Date|OPEN_PRC|HIGH_1|LOW_1|TRDPRC_1|ACVOL_UNS",
        "Date|Price Open|Price High|Price Low|Price Close|Volume",
        "Date|IQ_OPENPRICE|IQ_HIGHPRICE|IQ_LOWPRICE|IQ_CLOSEPRICE|IQ_VOLUME",
        "Date|Open|High|Price|Total Return (Gross, Unhedged)|CVol",
        "Dates|PX_OPEN|PX_HIGH|PX_LAST|TOT_RETURN_INDEX_NET_DVDS|PX_VOLUME",
        "Name|AAA - PRICE HIGH|AAA - PRICE LOW|AAA - PRICE INDEX|AAA - TOT RETURN IND|AAA - VOLUME",
        "Code|AAA(PO)|AAA(PH)|AAA(P)|AAA(RI)|AAA(VO)",
        "Dates|AAA - Open|AAA - High|AAA - Low|AAA - Share Pricing|AAA - Volume",
        "日付|始値|高値|安値|終値|出来高",
        "Tarehe|Kufungua|Juu|Chini|Kufunga|Kiasi",
        "when|Open|High|Low|Kufunga|Kiasi",
    ],
)
def test_only_the_close_becomes_an_asset(headings, write_rows):
    assert_frame_values(read_prices(write_rows(to_rows(BARS, *headings.split("|")))), CLOSE)


def test_ambiguous_close_raises_error_that_lists_candidates(write_rows):
    path = write_rows(to_rows(BARS.assign(more=0.9 * CLOSE), "Date", *"uvwxyz"))
    with expect_error(contains=["'u', 'v', 'w', 'x', 'z'"], fixes=[("column", "u")]):
        read_prices(path)
    assert_close(read_prices(path, column="x").squeeze(), CLOSE)


def test_volumes_ids_and_derived_columns_are_skipped(write_rows):
    frame = PRICES.assign(Umsatz=BARS["volume"], Stkcd=900001, Seq=range(60), Change=1.5)
    frame = frame.assign(Residuals=1 + RETURNS["AAA"], Year=2015)
    assert_frame_values(read_prices(write_rows(to_rows(frame))), PRICES)


@pytest.mark.parametrize("names", [("LOW", "NAV", "HD", "OPEN"), ("LOW", "BBB"), ("7203", "6758")])
def test_tickers_that_resemble_fields_or_numbers_are_kept(names, write_rows):
    frame = PRICES.iloc[:, : len(names)].set_axis(names, axis=1)
    assert_frame_values(read_prices(write_rows(to_rows(frame))), frame)


def test_table_of_only_field_like_tickers_is_kept(tmp_path):
    prices = PRICES[["AAA", "BBB"]].set_axis(["LOW", "PI"], axis=1)
    assert_frame_values(read_prices(write_csv(tmp_path / "two.csv", to_rows(prices))), prices)


@pytest.mark.parametrize(
    "names",
    [
        ["Open Text", "High Yield Fund", "Dividend Kings", "AAA"],
        ["T. Rowe Price", "Close Brothers", "Last Minute", "AAA"],
    ],
)
def test_asset_name_that_contains_a_field_is_kept(names, tmp_path):
    prices = PRICES.set_axis(names, axis=1)
    assert_frame_values(read_prices(write_csv(tmp_path / "funds.csv", to_rows(prices))), prices)


def test_index_next_to_a_close_is_a_second_series(write_rows):
    rows = to_rows(pd.concat([CLOSE, INDEX], axis=1), "Date", "Close", "S&P 500", title="AAA")
    assert_frame_values(read_prices(write_rows(rows, "b.csv")), {"AAA": CLOSE, "S&P 500": INDEX})


def test_ticker_next_to_a_download_is_skipped_with_a_warning(tmp_path):
    asset_data = pd.DataFrame({"Open": 0.999 * PRICES["AAA"], "Close": PRICES["AAA"], "SPY": INDEX})
    with expect_warning(contains=["'SPY' in D2"]):
        assert list(read_prices(write_csv(tmp_path / "AAA.csv", to_rows(asset_data)))) == ["AAA"]


@pytest.mark.parametrize("level", [10, 12_000])
@pytest.mark.parametrize("heading", ["DAX Return Index", "DAX Net Return", "Absolute Return"])
def test_price_levels_under_a_return_word_are_prices(heading, level, write_rows):
    prices = pd.DataFrame({"SPX": INDEX, heading: level / 100 * CLOSE, "MSFT": PRICES["BBB"]})
    assert_frame_values(read_prices(write_rows(to_rows(prices.round(4)))), prices.round(4))


@pytest.mark.parametrize(
    ("heading", "values"),
    [("Risk-free return", CLOSE / 25), ("Fund return", 100 * (CLOSE - CLOSE.min()))],
)
def test_rates_and_cumulative_returns_are_not_prices(heading, values, write_rows):
    path = write_rows(to_rows(PRICES.assign(**{heading: values})))
    assert_frame_values(read_prices(path), PRICES)


def test_returns_under_a_price_field_do_not_replace_the_close(write_rows):
    rows = to_rows(pd.concat([CLOSE, 100 * CLOSE.pct_change()], axis=1), "Date", "Close", "Ri")
    assert_frame_values(read_prices(write_rows(rows)), CLOSE)
