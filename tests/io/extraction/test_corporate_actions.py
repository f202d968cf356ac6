"""Tests of adjusting prices for the actions that other columns reveal."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pandas_capm import read_prices
from tests.support.sample_files import read_price_notes

DATES = pd.bdate_range("2023-02-01", periods=200, name="Date")
# New shares for each old one, or the equivalent for a dividend, by row.
BONUS_AND_DIVIDEND = {60: 1.3127, 140: 1.021}


@pytest.fixture
def write_frame(tmp_path):
    def write_file(frame):
        frame.to_csv(tmp_path / "AAA.csv")
        return tmp_path / "AAA.csv"

    return write_file


def simulate_closes(ratios=None, seed=0, volatility=0.012):
    """Return the closes as traded, and the holder's returns."""
    returns = pd.Series(np.random.default_rng(seed).normal(0, volatility, len(DATES)), DATES)
    divisors = np.ones(len(DATES))
    for row, ratio in (ratios or {}).items():
        divisors[row] = ratio
    closes = (300 * ((1 + returns) / divisors).cumprod()).round(2)
    return closes, closes / closes.shift() * divisors - 1


def assert_returns(prices, expected):
    assert_allclose(prices.squeeze().pct_change()[1:], expected[1:], atol=2e-4)


def build_reference(heading, closes, returns):
    previous_closes = (closes / (1 + returns)).round(2)
    if heading in ("pre_close", "前收盘", "Prev Close"):
        return previous_closes
    return (closes - previous_closes if heading == "涨跌额" else 100 * returns).round(2)


@pytest.mark.parametrize(
    "heading", ["涨跌幅", "pct_chg", "등락률", "pre_close", "前收盘", "Prev Close", "涨跌额"]
)
def test_vendor_column_reveals_bonus_issue_and_dividend(heading, write_frame):
    closes, returns = simulate_closes(BONUS_AND_DIVIDEND)
    reference = build_reference(heading, closes, returns)
    path = write_frame(pd.DataFrame({"Close": closes, "Volume": 100, heading: reference})[::-1])
    prices = read_prices(path)
    assert_returns(prices, returns)
    assert prices.iloc[-1, 0] == closes.iloc[-1]
    assert f"{heading!r} shows: 2023-04-26, 2023-08-16" in read_price_notes(path)


@pytest.mark.parametrize("layout", ["long", "two rows", "suffixes"])
def test_each_asset_is_adjusted_by_its_own_column(layout, write_frame):
    assets = {"AAA": simulate_closes(BONUS_AND_DIVIDEND), "BBB": simulate_closes({30: 2}, seed=1)}
    tables = {
        name: pd.DataFrame({"Close": closes, "Prev Close": (closes / (1 + returns)).round(2)})
        for name, (closes, returns) in assets.items()
    }
    frame = pd.concat(tables, axis=1)
    if layout == "long":
        frame = pd.concat(tables, names=["Symbol"]).reset_index("Symbol").sort_index()
    elif layout == "suffixes":
        frame.columns = [f"{name} {field}" for name, field in frame.columns]
    prices = read_prices(write_frame(frame))
    for name, (_, returns) in assets.items():
        assert_returns(prices[name], returns)


@pytest.mark.parametrize("seed", range(8))
def test_missing_rows_are_not_actions(seed, write_frame):
    closes, returns = simulate_closes(seed=seed, volatility=0.03)
    frame = pd.DataFrame({"Close": closes, "pct_chg": (100 * returns).round(2)})
    frame = frame.drop([returns.idxmin(), *DATES[20 * seed + 5 : 21 * seed + 5]])
    assert_allclose(read_prices(write_frame(frame)).squeeze(), frame["Close"])


def test_split_after_a_holiday_is_applied(write_frame):
    closes, returns = simulate_closes({60: 2.03})
    frame = pd.DataFrame({"Close": closes, "pct_chg": (100 * returns).round(2)})
    frame.index = DATES[:60].append(DATES[60:] + pd.offsets.BDay(2))
    assert_returns(read_prices(write_frame(frame)), returns)


@pytest.mark.parametrize("heading", ["Return", "Change %"])
def test_return_column_reveals_an_exact_split(heading, write_frame):
    closes, returns = simulate_closes({60: 1.5, 90: 0.1})
    frame = pd.DataFrame({"Close": closes, heading: (100 * returns).round(4)})
    assert_returns(read_prices(write_frame(frame)), returns)


@pytest.mark.parametrize(
    "compute_returns",
    [
        lambda closes: closes.pct_change().clip(-0.03, 0.03),
        lambda closes: closes.pct_change().mask(closes.pct_change() < -0.1, 0),
        lambda closes: closes.diff() / closes,
        lambda closes: np.log(closes).diff(),
        lambda closes: closes.pct_change().shift(-1),
        lambda closes: closes.pct_change().mask(closes.index == DATES[9], 0.04),
    ],
)
def test_wrong_formula_does_not_change_prices(compute_returns, write_frame):
    closes, _ = simulate_closes({60: 1.41})
    frame = pd.DataFrame({"Close": closes, "Return": compute_returns(closes)})
    assert_allclose(read_prices(write_frame(frame)).squeeze(), closes)


def test_mistyped_close_does_not_rescale_the_earlier_prices(write_frame):
    closes, _ = simulate_closes()
    frame = pd.DataFrame({"Close": closes, "pre_close": closes.shift()})
    frame.iloc[50, 0] *= 10
    assert_allclose(read_prices(write_frame(frame)).squeeze(), frame["Close"])


def test_split_in_two_columns_is_applied_once(write_frame):
    closes, returns = simulate_closes({60: 2})
    frame = pd.DataFrame({"Close": closes, "pct_chg": 100 * returns, "Split": None})
    frame.iloc[60, 2] = "2:1"
    assert_returns(read_prices(write_frame(frame)), returns)
    assert_returns(read_prices(write_frame(frame.drop(columns="pct_chg"))), returns)


def build_fund_frame(dividend_yield, gain_yield, included_yield, reported_yield):
    """Return yfinance's columns for a fund with one distribution, and the holder's returns."""
    closes, returns = simulate_closes({120: 1 / (1 - dividend_yield - gain_yield)})
    is_event = np.arange(len(DATES)) == 120
    frame = pd.DataFrame(
        {
            "Close": closes,
            "Adj Close": closes * np.where(np.arange(len(DATES)) < 120, 1 - included_yield, 1),
            "Dividends": is_event * reported_yield * closes.iloc[119],
            "Stock Splits": 0.0,
            "Capital Gains": is_event * gain_yield * closes.iloc[119],
        }
    )
    return frame, returns


@pytest.mark.parametrize("is_auto_adjusted", [False, True])
@pytest.mark.parametrize(
    ("included_yield", "reported_yield"),
    [(0.01, 0.01), (0, 0.01), (0.13, 0.01), (0.13, 0.13), (0.25, 0.13)],
    ids=["gain omitted", "both omitted", "correct", "gain among dividends", "gain counted twice"],
)
def test_distribution_counts_exactly_once(
    included_yield, reported_yield, is_auto_adjusted, write_frame
):
    frame, returns = build_fund_frame(0.01, 0.12, included_yield, reported_yield)
    if is_auto_adjusted:
        frame = frame.assign(Close=frame.pop("Adj Close"))
    path = write_frame(frame)
    # Without the raw close, the dividend alone is too small to detect.
    tolerance = 0.015 if is_auto_adjusted and included_yield != 0.13 else 2e-4
    assert_allclose(read_prices(path).squeeze().pct_change()[1:], returns[1:], atol=tolerance)
    assert ("distributions" in read_price_notes(path)) == (included_yield != 0.13)


def test_small_capital_gain_is_detected_from_the_two_closes(write_frame):
    frame, returns = build_fund_frame(0.004, 0.015, 0.004, 0.004)
    assert_returns(read_prices(write_frame(frame)), returns)
    assert_allclose(read_prices(write_frame(frame), column="Close").squeeze(), frame["Close"])


@pytest.mark.parametrize("seed", range(10))
def test_auto_adjusted_closes_are_unchanged(seed, write_frame):
    generator = np.random.default_rng(seed)
    closes = pd.Series(50 * np.exp(np.cumsum(0.01 * generator.standard_t(4, len(DATES)))), DATES)
    rows = np.arange(len(DATES))
    frame = pd.DataFrame(
        {"Close": closes, "Dividends": (rows % 21 == 5) * 0.4, "Stock Splits": (rows == 77) * 1.02}
    )
    assert_allclose(read_prices(write_frame(frame)).squeeze(), closes)


def test_dividends_are_applied_if_the_return_column_includes_them(write_frame):
    closes, price_returns = simulate_closes()
    dividends = (np.arange(len(DATES)) % 3 == 1) * 1.5
    returns = (closes + dividends) / closes.shift() - 1
    frame = pd.DataFrame({"Price": closes, "Dividend": dividends, "Return": returns})
    assert_returns(read_prices(write_frame(frame)), returns)
    path = write_frame(frame.assign(Return=price_returns))
    assert_allclose(read_prices(path).squeeze(), closes)
    assert "not adjusted for the distributions in 'Dividend'" in read_price_notes(path)


def test_dividends_are_applied_if_the_close_falls_by_them(write_frame):
    rows = range(10, len(DATES), 20)
    closes, returns = simulate_closes(dict.fromkeys(rows, 1 / 0.975))
    dividends = np.isin(np.arange(len(DATES)), rows) * 0.025 * closes.shift()
    frame = pd.DataFrame({"Close": closes, "Dividend": dividends})
    assert_returns(read_prices(write_frame(frame)), returns)


def test_dividend_after_a_holiday_is_applied_if_no_gap_lowers_a_return(write_frame):
    closes, returns = simulate_closes({20: 1.02, 60: 1.04, 100: 1.02, 150: 1.03})
    frame = pd.DataFrame({"Close": closes, "pre_close": (closes / (1 + returns)).round(2)})
    frame.index = DATES[:60].append(DATES[60:] + pd.offsets.BDay(2))
    assert_returns(read_prices(write_frame(frame)), returns)


def test_zero_close_on_a_day_with_no_trading_is_missing(write_frame):
    closes, _ = simulate_closes()
    frame = pd.DataFrame({"High": closes + 1, "Close": closes})
    frame.iloc[[7, 90]] = 0
    assert_allclose(read_prices(write_frame(frame)).squeeze(), closes.drop(DATES[[7, 90]]))


@pytest.mark.parametrize("convention", ["multiply", "divide", "event", "included"])
def test_adjustment_factor_is_applied_as_the_prices_show(convention, write_frame):
    closes, returns = simulate_closes(BONUS_AND_DIVIDEND)
    ratios = pd.Series(BONUS_AND_DIVIDEND).reindex(range(len(DATES)), fill_value=1).to_numpy()
    factors = {"divide": 1 / ratios.cumprod(), "event": 1 / ratios}.get(
        convention, ratios.cumprod()
    )
    if convention == "included":
        closes = closes * factors
    frame = pd.DataFrame({"Close": closes, "adj_factor": factors})
    assert_returns(read_prices(write_frame(frame)), returns)
