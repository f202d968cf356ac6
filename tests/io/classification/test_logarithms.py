"""A heading that contains "ln" or "log" marks a logarithm only if the values agree."""

import numpy as np
import pytest

import pandas_capm as capm
from pandas_capm import excel
from tests.support.data import as_prices, simulate_returns

RETURNS, MARKET_RETURNS = simulate_returns(120, 2)
PRICES = as_prices(RETURNS).set_axis(["first", "SAP GY Equity"], axis=1)
INDEX = as_prices(MARKET_RETURNS)
EXPECTED_BETAS = np.polyfit(MARKET_RETURNS.iloc[1:], RETURNS.iloc[1:], 1)[0]
TICKERS = [
    "VOD LN Equity",
    "BP/ LN Equity",
    "BT/A LN",
    "vod ln equity",
    "Vodafone LN",
    "LOG.MC",
    "LOG SM Equity",
    "LOG",
    "RET LN Equity",
]


def build_range(frame):
    rows = [[date.to_pydatetime(), *values] for date, *values in frame.itertuples()]
    return [["Date", *frame], *rows]


def write_and_read_prices(frame, directory):
    frame.to_csv(directory / "prices.csv")
    return capm.read_prices(directory / "prices.csv")


@pytest.mark.parametrize("price_scale", [1, 0.05], ids=["pence", "pounds"])
@pytest.mark.parametrize("ticker", TICKERS)
def test_ticker_is_read_as_prices(ticker, price_scale, tmp_path):
    prices = price_scale * PRICES.rename(columns={"first": ticker})
    assert list(write_and_read_prices(prices, tmp_path)) == [ticker, "SAP GY Equity"]
    betas = excel.CAPM_PRICE_BETA(build_range(prices), build_range(INDEX.to_frame()))
    assert np.ravel(betas) == pytest.approx(EXPECTED_BETAS)


def test_name_with_log_is_kept_if_values_are_too_large_for_logarithms(tmp_path):
    prices = PRICES.rename(columns={"first": "Log Homes Inc"})
    assert list(write_and_read_prices(prices, tmp_path)) == ["Log Homes Inc", "SAP GY Equity"]


@pytest.mark.parametrize("price_scale", [100, 0.02, 0.007])
@pytest.mark.parametrize("logarithm", [np.log, np.log10])
@pytest.mark.parametrize("heading", ["ln(first)", "Log price", "FIRST LN"])
def test_logarithm_of_another_column_is_skipped(heading, logarithm, price_scale, tmp_path):
    prices = price_scale * PRICES
    prices[heading] = logarithm(prices["first"]).round(2)
    assert list(write_and_read_prices(prices, tmp_path)) == list(PRICES)


def test_log_prices_without_their_source_are_skipped_with_a_warning(tmp_path):
    prices = PRICES.assign(**{"ln(IBM)": np.log(INDEX)})
    with pytest.warns(capm.CapmWarning, match=r"ln\(IBM\)"):
        assert list(write_and_read_prices(prices, tmp_path)) == list(PRICES)


@pytest.mark.parametrize("heading", ["ln(first)", "first 20d MA"])
def test_skipped_column_keeps_its_cell_in_a_spill(heading):
    prices = PRICES.copy()
    prices.insert(1, heading, np.log(prices["first"]))
    (cells,) = excel.CAPM_PRICE_BETA(build_range(prices), build_range(INDEX.to_frame()))
    assert [cells[0], cells[2]] == pytest.approx(EXPECTED_BETAS)
    assert str(cells[1]).startswith("#")
    reason = excel.CAPM_CHECK(build_range(prices), build_range(INDEX.to_frame()))
    assert f"skipped: {heading!r}" in reason
