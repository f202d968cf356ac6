"""Tests of text that has an unusual separator, or that a spreadsheet did not split into cells."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error
from tests.support.sample_files import CLOSE, PRICES, assert_frame_values, to_rows, write_workbook

LINES = PRICES.to_csv(index_label="Date").splitlines()


@pytest.mark.parametrize("width", [0, 14])
def test_columns_separated_by_spaces(width, write_text):
    lines = [" ".join(cell.rjust(width) for cell in line.split(",")) for line in LINES]
    assert_frame_values(read_prices(write_text("\n".join(lines))), PRICES)


@pytest.mark.parametrize(("old", "new"), [("BBB", "S&P 500"), (f",{CLOSE.iloc[30]},", ",")])
def test_spaced_lines_of_unequal_length_raise_error(old, new, write_text):
    with expect_error(contains=["separated by spaces"]):
        read_prices(write_text("\n".join(LINES).replace(old, new).replace(",", " ")))


def test_header_in_angle_brackets_is_not_markup(write_text):
    lines = [f"AAA,{date:%Y%m%d},{price}" for date, price in CLOSE.items()]
    path = write_text("\n".join(["<TICKER>,<DTYYYYMMDD>,<CLOSE>", *lines]))
    assert_frame_values(read_prices(path), CLOSE)


def test_each_line_quoted_as_one_cell(write_text):
    assert_frame_values(read_prices(write_text("".join(f'"{line}"\r\n' for line in LINES))), PRICES)


def test_lines_in_one_column_of_a_worksheet(tmp_path):
    sheets = {"Data": [[line] for line in LINES], "Notes": [["Prices, in dollars"]]}
    assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), PRICES)


@pytest.mark.parametrize("heading", ["Code", "Stkcd"])
def test_codes_keep_their_leading_zeros(heading, write_text):
    prices = PRICES.set_axis(["600519", "000001", "000300", "005930"], axis=1)
    text = prices.rename_axis(index="Date", columns=heading).stack().rename("Close").to_csv()
    assert_frame_values(read_prices(write_text(text)), prices)


@pytest.mark.parametrize("date_format", ["%y/%m/%d", "%d/%m/%y", "%m/%d/%y"])
@pytest.mark.parametrize(("start", "frequency"), [("2010-01-04", "B"), ("1997-01-31", "ME")])
def test_two_digit_year_in_any_position(date_format, start, frequency, write_text):
    prices = PRICES.set_axis(pd.date_range(start, periods=len(PRICES), freq=frequency))
    assert_frame_values(read_prices(write_text(prices.to_csv(date_format=date_format))), prices)


def test_london_midnights_in_utc_keep_their_dates(write_text):
    prices = PRICES.set_axis(pd.bdate_range("2010-03-01", periods=len(PRICES)))
    utc_prices = prices.tz_localize("Europe/London").tz_convert("UTC")
    assert_frame_values(read_prices(write_text(utc_prices.to_csv())), prices)
    returns = prices.pct_change().dropna()
    beta = utc_prices["AAA"].capm.beta(prices["BBB"], units="prices")
    assert beta == pytest.approx(np.polyfit(returns["BBB"], returns["AAA"], 1)[0])


@pytest.mark.parametrize("frequency", ["ME", "QE"])
def test_months_and_quarters_written_as_numbers(frequency, write_table):
    prices = PRICES.set_axis(pd.date_range("1995-01-01", periods=len(PRICES), freq=frequency))
    header, *rows = to_rows(prices)
    for row, date in zip(rows, prices.index, strict=True):
        row[0] = float(f"{date:%Y.%m}") if frequency == "ME" else 10 * date.year + date.quarter
    assert_frame_values(read_prices(write_table([header, *rows])), prices)
