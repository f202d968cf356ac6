"""Tests of yields among prices, and of the versions of one index."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import excel, read_prices, read_rates
from pandas_capm.io.dataset import load_dataset
from tests.support.diagnostics import expect_warning
from tests.support.sample_files import CLOSE, INDEX, PRICES, assert_frame_values, to_rows

YIELDS = pd.Series(2 + np.random.default_rng(0).normal(0, 0.04, 60).cumsum(), PRICES.index).round(2)
DIVIDEND_GROWTH = 1.0001 ** np.arange(60)
VARIANTS = pd.concat([INDEX, 2 * INDEX * DIVIDEND_GROWTH**2, 1.5 * INDEX * DIVIDEND_GROWTH], axis=1)
VARIANTS = VARIANTS.round(2)


def load_files(path, market):
    return load_dataset(
        [str(path)],
        columns=(),
        market=str(market),
        rf=None,
        factors=[],
        has_annual_rate=False,
        units=None,
        rf_units=None,
        read_options={},
        on_status=lambda _: None,
    )


@pytest.mark.parametrize("offset", [0, -2.5], ids=["positive", "negative"])
@pytest.mark.parametrize(
    "heading",
    [
        "USTB3M",
        "US 10Y",
        "Bund 10Y",
        "10Y Treasury",
        "DGS10",
        "3M Libor",
        "Gilt yield",
        "US10YT=RR",
        "GT10 Govt",
    ],
)
def test_yield_among_prices_is_not_an_asset(heading, offset, write_rows):
    path = write_rows(to_rows(PRICES.assign(**{heading: YIELDS + offset})))
    with expect_warning(contains=[repr(heading), "interest rates"]):
        assert_frame_values(read_prices(path), PRICES)
    assert list(load_files(path, "AAA").frame) == list(PRICES)
    rates = read_rates(path, units="percent")
    assert rates.to_numpy() == pytest.approx((YIELDS + offset).to_numpy() / 100)


@pytest.mark.parametrize(
    ("heading", "level"), [("3M", 5), ("A2M", 5), ("High Yield Fund", 8), ("Treasury 10Y", 95)]
)
def test_prices_under_a_similar_heading_are_kept(heading, level, write_rows):
    prices = PRICES.assign(**{heading: level * INDEX / INDEX.iloc[0]}).round(4)
    assert_frame_values(read_prices(write_rows(to_rows(prices))), prices)


@pytest.mark.parametrize(
    "headings",
    [
        ("Price Return", "Total Return", "Net Total Return"),
        ("Price Index", "Total Return Index", "Net Return Index"),
        ("Price", "Gross", "Net"),
        ("MKT PR", "MKT TR", "MKT NR"),
        ("MKT - PRICE INDEX", "MKT - TOT RETURN IND", "MKT - NET RETURN IND"),
    ],
)
def test_each_version_of_an_index_keeps_its_name(headings, write_rows):
    variants = VARIANTS.set_axis(headings, axis=1)
    index_path = write_rows(to_rows(variants), "MKT.csv")
    assert_frame_values(read_prices(index_path), variants)

    market = load_files(write_rows(to_rows(CLOSE)), index_path).arguments["market"]
    assert_frame_values(market, variants[[headings[1]]])
    returns = pd.concat([variants[headings[1]], CLOSE], axis=1).pct_change().dropna().to_numpy()
    beta = excel.CAPM_PRICE_BETA(to_rows(CLOSE), to_rows(variants))
    assert beta == pytest.approx(np.polyfit(*returns.T, 1)[0])


def test_changes_beside_yields_are_not_a_second_rate(write_rows):
    rows = to_rows(pd.concat([YIELDS, YIELDS.pct_change()], axis=1), "Date", "Price", "R")
    assert read_rates(write_rows(rows)).to_numpy() == pytest.approx(YIELDS.to_numpy() / 100)


def test_week_may_have_two_rate_quotes(write_rows):
    quotes = YIELDS.set_axis(pd.date_range("2014-12-20", periods=len(YIELDS), freq="6D"))
    rates = read_rates(write_rows(to_rows(quotes, "Date", "Rate")))
    assert rates.to_numpy() == pytest.approx(quotes.to_numpy() / 100)
    expected = CLOSE.capm.alpha(INDEX, units="prices", rf_annual=rates.resample("D").ffill())
    assert CLOSE.capm.alpha(INDEX, units="prices", rf_annual=rates) == pytest.approx(expected)
