"""Intraday windows, steps and frequencies, over several sessions."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import assert_close, fit_slope
from tests.support.diagnostics import expect_error

pytestmark = pytest.mark.filterwarnings("error::pandas_capm.CapmWarning")


def simulate_sessions(seed=0, tz=None):
    """Return minute prices of two assets and a market, whose overnight returns are unrelated."""
    sessions = [
        pd.date_range(f"{day:%Y-%m-%d} 09:30", periods=390, freq="min", tz=tz)
        for day in pd.bdate_range("2024-03-06", periods=5)
    ]
    index = sessions[0].append(sessions[1:]).rename("time")
    rng = np.random.default_rng(seed)
    returns = rng.normal(0, 4e-4, (len(index), 3))
    returns[:, :2] += returns[:, 2:] * [1.2, 0.5]
    returns[::390] = rng.normal(0, 0.01, (5, 3))
    return 100 * (1 + pd.DataFrame(returns, index, ["a", "b", "market"])).cumprod()


def compute_bar_returns(prices, freq):
    closes = prices.resample(freq, label="right").last()
    return (closes / closes.shift() - 1).dropna()


@pytest.mark.parametrize("tz", [None, "America/New_York", "Asia/Kolkata"])
@pytest.mark.parametrize("freq", ["1min", "5min", pd.Timedelta("30min"), pd.offsets.Hour()])
def test_bars_match_pandas_without_overnight_returns(freq, tz):
    prices = simulate_sessions(tz=tz)
    bars = compute_bar_returns(prices, freq)
    expected = [fit_slope(bars[name], bars["market"]) for name in "ab"]
    for table, options in [(prices, {"units": "prices"}), (prices.pct_change(), {})]:
        long = table.reset_index().melt(["time", "market"]).sample(frac=1, random_state=0)
        panel = long.capm.panel("variable", "time", "value")
        options = {"freq": freq, "accept": "all", **options}
        assert_close(table.capm.beta(**options), expected)
        assert_close(panel.beta("market", **options), expected)
        assert_close(panel.beta(table["market"], **options), expected)
        assert list(table.capm.residuals(**options).index) == list(bars.index)
    assert_close(prices.capm.returns(freq), bars)


def test_bar_that_one_side_does_not_close_is_missing():
    prices = simulate_sessions()
    stock = prices["a"].drop(pd.Timestamp("2024-03-07 10:04"))
    bars = compute_bar_returns(prices, "5min")
    bars = bars.drop(pd.to_datetime(["2024-03-07 10:05", "2024-03-07 10:10"]))
    expected = fit_slope(bars["a"], bars["market"])
    assert_close(stock.capm.beta(prices["market"], units="prices", freq="5min"), expected)
    assert_close(stock.pct_change().capm.beta(prices["market"].pct_change(), freq="5min"), expected)


def test_asynchronous_trades_use_the_last_price_of_each_bar():
    prices = simulate_sessions()
    stock, market = prices["a"].shift(freq="7s"), prices["market"].shift(freq="31s")
    bars = compute_bar_returns(prices, "30min")
    beta = stock.capm.beta(market, units="prices", freq="30min")
    assert_close(beta, fit_slope(bars["a"], bars["market"]))


def test_incompatible_intervals_raise():
    prices = simulate_sessions()
    with expect_error(contains=["5min apart", "1min apart", 'closed="left"']):
        prices["a"][::5].capm.beta(prices["market"], units="prices", freq="5min")
    with expect_error(contains=["30s", "1min"]):
        prices.capm.beta(units="prices", freq="30s")
    with expect_error(contains=["12h", "no two consecutive"]):
        prices.capm.beta(units="prices", freq="12h")
    with expect_error(contains=["daily", 'freq="D"']):
        prices.resample("B").last().capm.beta(units="prices", freq="5min")
    with expect_error(contains=['"60min" for minutes']):
        prices.capm.rolling("60m").beta(units="prices")


@pytest.mark.parametrize("window", ["2h", pd.Timedelta("45min"), pd.offsets.Hour(20)])
def test_clock_window_matches_pandas(window):
    returns = simulate_sessions().pct_change().dropna()
    stock, market = returns["a"], returns["market"]
    expected = stock.rolling(window).cov(market) / market.rolling(window).var()
    actual = stock.capm.rolling(window, min_periods=2).beta(market, accept="all")
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_clock_window_needs_more_than_the_first_rows_of_a_session():
    returns = simulate_sessions().pct_change().fillna(0)
    betas = returns.capm.rolling("2h").beta(accept="all")["a"]
    assert betas.first_valid_index() == pd.Timestamp("2024-03-06 11:29")
    assert betas["2024-03-07"].first_valid_index() == pd.Timestamp("2024-03-07 10:30")


def test_clock_halflife_and_step():
    returns = simulate_sessions().pct_change().dropna()[:"2024-03-06"]
    stock, market = returns["a"], returns["market"]
    expected = stock.ewm(halflife=30).cov(market) / market.ewm(halflife=30).var()
    actual = stock.capm.ewm("30min", step="1h").beta(market)
    assert_close(actual, expected[expected.index.minute == 59])


@pytest.mark.parametrize("seed", range(3))
def test_later_rows_change_no_bar(seed):
    prices = simulate_sessions(seed)
    rng = np.random.default_rng(seed)
    prices = prices.mask(rng.random(prices.shape) < 0.01)
    options = {"units": "prices", "freq": "15min", "accept": "all"}
    full = prices.capm.rolling(20).beta(**options)
    for cutoff in rng.choice(prices.index[600:], 5):
        truncated = prices[:cutoff].capm.rolling(20).beta(**options)
        pd.testing.assert_frame_equal(truncated[:cutoff], full[:cutoff])
