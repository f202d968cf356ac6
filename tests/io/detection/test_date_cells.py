"""Tests of dates without separators, and of dates whose day and month are swapped."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error
from tests.support.sample_files import read_price_notes


def build_rows(cells):
    closes = (50 * np.exp(np.random.default_rng(0).normal(0, 0.01, len(cells)).cumsum())).round(2)
    return [["Date", "Close"], *map(list, zip(cells, closes.tolist(), strict=True))]


def format_integers(dates, date_format):
    return [int(text) for text in dates.strftime(date_format)]


def swap_day_and_month(dates):
    return [date.replace(month=date.day, day=date.month) for date in dates.to_pydatetime()]


@pytest.mark.parametrize("date_format", ["%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y"])
@pytest.mark.parametrize(
    ("start", "freq"),
    [
        ("2006-11-01", "B"),
        ("2000-01-03", "B"),
        ("1999-12-01", "B"),
        ("2009-12-01", "B"),
        ("2020-01-02", "B"),
        ("2003-02-07", "W-FRI"),
        ("2001-03-01", "MS"),
    ],
)
def test_integer_dates_without_leading_zeros(start, freq, date_format, write_table):
    dates = pd.date_range(start, periods=60, freq=freq)
    path = write_table(build_rows(format_integers(dates, date_format)))
    assert read_prices(path).index.tolist() == dates.tolist()


@pytest.mark.parametrize("seed", range(25))
def test_serial_numbers_and_yyyymm_keep_their_meaning(seed, write_rows):
    generator = np.random.default_rng(seed)
    start = pd.Timestamp("2009-10-01") + pd.Timedelta(days=int(generator.integers(1100)))
    row_count = int(generator.integers(12, 40))
    dates = pd.date_range(start, periods=row_count, freq=["B", "D", "W", "MS"][seed % 4])
    serials = (dates - pd.Timestamp("1899-12-30")).days.tolist()
    assert read_prices(write_rows(build_rows(serials))).index.tolist() == dates.tolist()
    months = pd.period_range(start, periods=row_count, freq="M")
    prices = read_prices(write_rows(build_rows(format_integers(months, "%Y%m"))))
    assert prices.index.to_period("M").tolist() == months.tolist()


def test_ambiguous_integer_dates_raise(write_rows):
    with expect_error(contains=["200101", "2001-01-31", "2020-01-01"]):
        read_prices(write_rows(build_rows(range(200101, 201202, 100))))
    path = write_rows(build_rows([1022021, 3052021, 4112021, 7122021]))
    with expect_error(fixes=[("dayfirst", True), ("dayfirst", False)]):
        read_prices(path)
    assert read_prices(path, dayfirst=False).index[0] == pd.Timestamp("2021-01-02")


@pytest.mark.parametrize(
    ("start", "row_count", "freq"),
    [("2019-01", 60, "MS"), ("2023-09", 7, "MS"), ("2023-01", 4, "QS"), ("2023-01", 9, "BMS")],
)
def test_day_and_month_swapped_in_every_row(start, row_count, freq, write_table):
    dates = pd.date_range(start, periods=row_count, freq=freq)
    path = write_table(build_rows(swap_day_and_month(dates)[::-1]))
    assert read_prices(path).index.tolist() == dates.tolist()
    assert "swapped back in every date" in read_price_notes(path)


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%m/%d/%Y"])
def test_month_starts_determine_the_order_of_day_and_month(date_format, write_rows):
    dates = pd.date_range("2022-03", periods=20, freq="MS")
    path = write_rows(build_rows(dates.strftime(date_format)))
    assert read_prices(path).index.tolist() == dates.tolist()


@pytest.mark.parametrize(
    "dates",
    [
        pd.bdate_range("2024-01-02", "2024-01-12"),
        pd.bdate_range("2024-01-02", "2024-01-05"),
        pd.date_range("2024-01-01", "2024-01-12"),
        pd.bdate_range("2023-01-03", "2023-01-12").append(pd.bdate_range("2024-01-02", periods=9)),
        pd.date_range("2023-01", periods=12, freq="BMS"),
    ],
)
def test_real_dates_early_in_the_month_are_unchanged(dates, write_table):
    prices = read_prices(write_table(build_rows(dates.to_pydatetime())))
    assert prices.index.tolist() == dates.tolist()


def test_first_rows_without_a_date_heading_are_not_dropped(write_rows):
    _, *rows = build_rows(format_integers(pd.bdate_range("2016-12-01", periods=70), "%y%m%d"))
    with expect_error(contains=["161230", '"Date"']):
        read_prices(write_rows([["", "Close"], *rows]))
