"""Tests of extracting annual rates."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices, read_rates
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error
from tests.support.sample_files import CLOSE, PRICES, assert_frame_values, to_rows, write_workbook


def compute_bill_yield(discount, day_count):
    return (1 / (1 - discount * day_count / 360)) ** (365 / day_count) - 1


@pytest.mark.parametrize(
    ("name", "headings", "quote", "expected"),
    [
        ("a", "observation_date|IUDSOIA", 0.05, 0.0005),
        ("a", "observation_date|IR3TIB01JPM156N", 0.0534, 0.000534),
        ("a", "DATE|IUDBEDR", 0.1, 0.001),
        ("a", "observation_date|DTB1YR", 5.0, compute_bill_yield(0.05, 364)),
        ("a", "Date|13 WEEKS BANK DISCOUNT", 0.05, compute_bill_yield(0.0005, 91)),
        ("a", "Date|13 WEEKS COUPON EQUIVALENT", 0.05, 0.0005),
        ("a", "Date|3 Mo", 0.05, 0.0005),
        ("^IRX", "Date|Close", 1.5, compute_bill_yield(0.015, 91)),
        ("HistoricalData_IRX", "Date|Close/Last", 15.0, compute_bill_yield(0.015, 91)),
        ("HistoricalData_TNX", "Date|Close/Last", 41.0, 0.041),
        ("a", "Date|BAMLC0A4CBBB", 0.97, 0.0097),
        ("a", "Date|BAMLH0A0HYM2", 8.5, 0.085),
        ("a", "Date|BAA10Y", 0.9, 0.009),
        ("BAA10Y", "Date|Close", 0.9, 0.009),
        ("a", "Date|Spread (bp)", 18, 0.0018),
        ("a", "DATE|OAS_BPS", 150, 0.015),
        ("a", "Date|BP 2030 yield", 4.5, 0.045),
        ("a", "Date|Spread (%)", 18, 0.18),
        ("a", "Date|Spread", 1.5, 0.015),
        ("a", "DATE|SPREAD", 18, None),
        ("a", "Date|Close", 4.1, 0.041),
        ("a", "Date|Close", 0.04105063, None),
        ("a", "DATE|RATE", 0.041, None),
        ("TNX", "Date|Close", 15.0, None),
    ],
)
def test_rate_units_follow_the_source_or_raise_error(name, headings, quote, expected, write_rows):
    path = write_rows(to_rows(pd.Series(quote, CLOSE.index), *headings.split("|")), f"{name}.csv")
    if expected is None:
        with expect_error(contains=['units="percent"']):
            read_rates(path)
    else:
        assert_close(read_rates(path), np.full(60, expected))


def test_spread_in_unstated_basis_points_is_read_with_the_fix(write_rows):
    path = write_rows(to_rows(pd.Series(150, CLOSE.index), "Date", "BBB spread"), "a.csv")
    with expect_error(fixes=[("units", "bp")]):
        read_rates(path)
    assert_close(read_rates(path, units="bp"), np.full(60, 0.015))


@pytest.mark.parametrize("heading", ["Close", "PX_LAST", "VALUE"])
def test_series_under_a_generic_heading_is_named_for_its_file(heading, write_rows):
    path = write_rows(to_rows(pd.Series(0.9, CLOSE.index), "DATE", heading), "BAA10Y.csv")
    rates = read_rates(path)
    assert rates.name == "BAA10Y"
    assert_close(rates, np.full(60, 0.009))


def test_yield_is_preferred_to_a_spread(write_rows):
    rates = pd.DataFrame({"BAA10Y": 2.0, "DGS10": 4.0}, CLOSE.index)
    assert read_rates(write_rows(to_rows(rates), "a.csv")).name == "DGS10"


def test_rate_is_found_in_workbook_of_prices(tmp_path):
    rates = to_rows(pd.Series(4.5, CLOSE.index), "Date", "Yield")
    path = write_workbook(tmp_path / "a.xlsx", {"Peers": to_rows(PRICES), "Bills": rates})
    assert_frame_values(read_prices(path), PRICES)
    assert_close(read_rates(path), np.full(60, 0.045))


SHARE_PRICES = pd.Series(
    18 * np.exp(np.random.default_rng(0).normal(0, 0.02, 200).cumsum()),
    pd.bdate_range("2020-01-01", periods=200, name="Date"),
)


@pytest.mark.parametrize(
    "columns",
    [
        {"RF": SHARE_PRICES},
        {"RF": SHARE_PRICES, "KEY": SHARE_PRICES[::-1].to_numpy()},
        {"Close": SHARE_PRICES, "Volume": 1_000_000},
    ],
)
def test_share_prices_are_not_read_as_rates(tmp_path, columns):
    pd.DataFrame(columns).to_csv(tmp_path / "bank.csv")
    with expect_error(contains=["price of a security"]):
        read_rates(tmp_path / "bank.csv")
    assert_close(read_rates(tmp_path / "bank.csv", units="percent"), SHARE_PRICES / 100)


@pytest.mark.parametrize(
    "columns", [{"RF": SHARE_PRICES / 5}, {"Close": SHARE_PRICES / 5, "Volume": 0}]
)
def test_rates_that_resemble_share_prices_are_read(tmp_path, columns):
    pd.DataFrame(columns).to_csv(tmp_path / "yield.csv")
    assert_close(read_rates(tmp_path / "yield.csv"), SHARE_PRICES / 500)
