"""The option `period_close`, for assets and markets that trade on different days."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    fit_slope,
    require_public_data,
    simulate_returns,
)
from tests.support.diagnostics import expect_error

PANDAS_FREQUENCIES = {"W": "W-FRI", "M": "ME"}


def simulate_two_exchanges(seed):
    """Return asset prices and market prices, each with its own holidays, to 2019-12-31."""
    prices, market = (as_prices(returns)[:"2019"] for returns in simulate_returns(1400, seed=seed))
    rng = np.random.default_rng(seed)
    is_open = rng.random((2, len(market))) > 0.04
    is_open[:, :5] = is_open[:, -5:] = True
    return prices[is_open[0]], market[is_open[1]]


def compute_expected_beta(prices, market, freq):
    asset_returns, market_returns = (
        series.resample(PANDAS_FREQUENCIES[freq]).last()[:"2019"].pct_change()
        for series in (prices, market)
    )
    return fit_slope(asset_returns, market_returns)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("freq", ["W", "M"])
def test_own_close_equals_resampling_each_series_separately(freq, seed):
    prices, market = simulate_two_exchanges(seed)
    expected = [compute_expected_beta(prices[name], market, freq) for name in prices]
    options = {"units": "prices", "freq": freq, "period_close": "own"}
    joined_table = prices.join(market, how="outer")
    panel = as_long(prices, market).capm.panel("id", "date", "ret")
    assert_close(prices.capm.beta(market, **options), expected)
    assert_close(joined_table.capm.beta("index", **options), expected)
    assert_close(panel.beta(market, **options), expected)
    assert_close(prices.capm.expanding().beta(market, **options).iloc[-1], expected)


@pytest.mark.parametrize("period_close", [None, "market"])
def test_default_close_uses_only_the_market_trading_days(period_close):
    prices, market = simulate_two_exchanges(0)
    stock = prices["s0"]
    actual = stock.capm.beta(market, units="prices", freq="W", period_close=period_close)
    assert_close(actual, compute_expected_beta(stock.reindex(market.index), market, "W"))
    assert abs(actual - compute_expected_beta(stock, market, "W")) > 1e-3


@pytest.mark.parametrize("preset", ["2Y W", "3Y M", "bloomberg", "1Y D"])
def test_own_close_reproduces_the_betas_of_a_study(preset):
    prices, market = simulate_two_exchanges(1)
    peers = pd.DataFrame({"debt": 1, "equity": 4, "tax": 0.25}, prices.columns)
    study = capm.study(peers, prices, market, preset=preset, as_of="2019-11-30")
    betas = prices.capm.beta(
        market, units="prices", preset=preset, as_of="2019-11-30", period_close="own"
    )
    assert_close(betas, study.peers["beta"])


def test_own_close_keeps_a_last_month_that_ends_on_the_asset_holiday():
    prices, market = simulate_two_exchanges(0)
    prices = prices[:"2019-12-30"]  # The market also trades on December 31.
    peers = pd.DataFrame({"debt": 1, "equity": 4, "tax": 0.25}, prices.columns)
    expected = [compute_expected_beta(prices[name], market, "M") for name in prices]
    options = {"units": "prices", "period_close": "own"}
    panel = as_long(prices, market).capm.panel("id", "date", "ret")
    assert_close(capm.study(peers, prices, market, preset="5Y M").peers["beta"], expected)
    assert_close(prices.capm.beta(market, preset="5Y M", **options), expected)
    assert_close(prices.join(market, how="outer").capm.beta("index", freq="M", **options), expected)
    assert_close(panel.beta(market, freq="M", **options), expected)
    assert_close(prices.capm.expanding().beta(market, freq="M", **options).iloc[-1], expected)


def test_own_close_matches_statsmodels_for_a_us_stock_against_the_dax():
    prices = capm.read_prices(require_public_data("downloads/yahoo_daily/MSFT.csv"))
    dax = capm.read_prices(require_public_data("downloads/stooq_english/^dax_d.csv"))
    beta = prices["MSFT"].capm.beta(
        dax, units="prices", preset="5Y M", as_of="2018-12-31", period_close="own"
    )
    assert beta == pytest.approx(0.446964, abs=6e-7)


def test_sensitivity_table_uses_the_own_close():
    prices, market = simulate_two_exchanges(2)
    options = {"units": "prices", "period_close": "own"}
    table = prices["s0"].capm.sensitivity(market, **options)
    beta = prices["s0"].capm.beta(market, preset="3Y M", **options)
    assert np.isclose(table["beta"], beta, rtol=1e-12).sum() == 1


def test_own_close_changes_neither_a_daily_fit_nor_its_assumptions():
    prices, market = simulate_two_exchanges(0)
    default_fit = prices.capm.fit(market, units="prices", freq="D")
    own_fit = prices.capm.fit(market, units="prices", freq="D", period_close="own")
    assert own_fit.beta().equals(default_fit.beta())
    assert own_fit.assumptions == default_fit.assumptions


def test_report_states_the_own_close(tmp_path):
    prices, market = simulate_two_exchanges(0)
    fit = prices.capm.fit(market, units="prices", freq="M", period_close="own")
    fit.to_excel(tmp_path / "report.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "report.xlsx")
    texts = [str(value) for sheet in workbook for row in sheet.values for value in row]
    assert any("its own last trading day" in text for text in texts)


def test_unknown_period_close_raises():
    prices, market = simulate_two_exchanges(0)
    with expect_error(contains=["period_close", "'asset'", "own"]):
        prices.capm.beta(market, units="prices", freq="M", period_close="asset")
