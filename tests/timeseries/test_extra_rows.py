"""Tests of weekly and monthly prices with two rows in one period."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices, study
from tests.support.data import as_prices, simulate_returns
from tests.support.diagnostics import expect_error
from tests.support.sample_files import read_price_notes, to_rows, write_csv

RETURNS, MARKET = simulate_returns(60, 1)
PRICES = as_prices(pd.DataFrame({"AAA": RETURNS.iloc[:, 0], "IDX": MARKET}))


def build_dates(first_freq, second_freq, row_count):
    """Change the dating convention after `row_count` rows, the last of which is extra."""
    first_dates = pd.date_range("2015-01-01", periods=row_count, freq=first_freq)
    return first_dates.append(
        pd.date_range(first_dates[-1], periods=60 - row_count, freq=second_freq)
    )


def compute_beta(prices):
    returns = prices.pct_change().dropna()
    return np.polyfit(returns["IDX"], returns["AAA"], 1)[0]


@pytest.mark.parametrize("row_count", [5, 57])
@pytest.mark.parametrize(
    ("first_freq", "second_freq", "freq"),
    [("W-MON", "W-FRI", "W"), ("W-MON", "W-FRI", None), ("MS", pd.offsets.MonthEnd(), "M")],
)
def test_change_of_dating_convention(first_freq, second_freq, freq, row_count, tmp_path):
    prices = PRICES.set_axis(build_dates(first_freq, second_freq, row_count).rename("date"))
    extra_date = prices.index[row_count - 1]
    expected = pytest.approx(compute_beta(prices.drop(extra_date)))
    options = {"units": "prices", "freq": freq}
    path = write_csv(tmp_path / "prices.csv", to_rows(prices))
    assert f"period has another: {extra_date:%Y-%m-%d}" in read_price_notes(path)
    assert read_prices(path).capm.beta("IDX", **options)["AAA"] == expected
    assert prices[::-1].capm.beta("IDX", **options)["AAA"] == expected
    assert prices["AAA"].capm.beta(prices["IDX"][::-1], **options) == expected
    panel = (
        prices.reset_index().melt("date").capm.panel(asset="variable", date="date", returns="value")
    )
    assert panel.beta("IDX", **options)["AAA"] == expected
    assert f"{extra_date:%Y-%m-%d}" in str(prices.capm.fit("IDX", **options).assumptions)


def test_row_that_breaks_the_convention_is_removed():
    prices = PRICES.set_axis(pd.date_range("2015-01-01", periods=60, freq="MS"))
    extra_row = prices.iloc[[20]].shift(14, freq="D") * 1.1
    beta = pd.concat([prices, extra_row]).capm.beta("IDX", units="prices")["AAA"]
    assert beta == pytest.approx(compute_beta(prices))


def test_two_returns_in_one_period_raise():
    returns = PRICES.pct_change().set_axis(build_dates("W-MON", "W-FRI", 30).rename("date"))
    with expect_error(contains=["same period"]):
        returns.capm.beta("IDX")
    panel = (
        returns.reset_index()
        .melt("date")
        .capm.panel(asset="variable", date="date", returns="value")
    )
    with expect_error(contains=["same period"]):
        panel.beta("IDX")


def test_four_weekly_prices_are_not_reduced_to_months():
    prices = PRICES[:18].set_axis(pd.date_range("2015-01-09", periods=18, freq="28D"))
    with expect_error(contains=["same period"]):
        prices.capm.beta("IDX", units="prices")


def test_only_price_of_an_asset_is_not_removed():
    prices = PRICES.set_axis(build_dates("W-MON", "W-FRI", 30))
    prices.iloc[30, 0] = np.nan
    with expect_error(contains=["same period"]):
        prices.capm.beta("IDX", units="prices")


def test_study_accepts_two_prices_in_one_week():
    dates = pd.date_range("2022-01-07", periods=110, freq="W-FRI")
    returns = np.random.default_rng(0).normal(0, 0.02, (len(dates), 2)) @ [[1, 0], [1.2, 1]]
    prices = pd.DataFrame(100 * (1 + returns).cumprod(axis=0), dates, ["AAA", "IDX"])
    extra_row = prices.iloc[[50]].shift(-3, freq="D") * 1.01
    peers = pd.DataFrame({"asset": ["AAA"], "debt": 0, "equity": 1, "tax": 0.2})
    result = study(peers, pd.concat([prices, extra_row]).sort_index(), "IDX")
    expected = np.polyfit(returns[-104:, 1], returns[-104:, 0], 1)[0]
    assert result.summary().loc["unlevered", "value"] == pytest.approx(expected)
