"""Every symbol of an address is read under its own name, whatever its name or its prices."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm.io.remote import tables
from pandas_capm.io.remote.yahoo_history import YahooHistory
from tests.support.data import assert_close, fit_slope
from tests.support.downloads import PRICES, YIELDS, compute_beta, run_beta, run_successfully

AAA, BBB, SPY = (PRICES[symbol][:300] for symbol in ("AAA", "BBB", "SPY"))
RNG = np.random.default_rng(0)
EVERY_DAY = pd.date_range(AAA.index[0], AAA.index[-1])
MISLEADING_SYMBOLS = "LOW RF PI VOL OPEN DATE CASH NA IN BILL 7203.T 0700.HK M&M.NS CL=F ^GSPC"
PRICES_BY_SYMBOL = dict.fromkeys(MISLEADING_SYMBOLS.split(), AAA) | {
    "COPY": BBB,
    "BBBL": (BBB * RNG.normal(1.01, 1e-4, len(BBB))).round(6),
    "BBB-A": (BBB * 1500).round(2),
    "TINY-USD": (AAA * 1e-7).round(14),
    "BTC-USD": pd.Series(np.exp(RNG.normal(0, 0.01, len(EVERY_DAY)).cumsum()), EVERY_DAY).round(8),
    "RECENT": AAA[-60:],
    "DELISTED": AAA[:60],
}


@pytest.fixture
def price_by_symbol(monkeypatch):
    """Return a dict of Series that replaces the client, which takes far longer than the readers."""
    prices = {"BBB": BBB, "SPY": SPY} | PRICES_BY_SYMBOL

    def fetch_history(symbol, refresh):
        days, closes = prices[symbol].index.to_numpy("M8[D]"), prices[symbol].to_numpy()
        currency = "EUR" if symbol in PRICES_BY_SYMBOL else "USD"
        return YahooHistory("", currency, "EQUITY", days, closes, closes, {}, datetime.now(UTC))

    monkeypatch.setattr(tables, "fetch_yahoo_history", fetch_history)
    return prices


@pytest.mark.parametrize("symbol", PRICES_BY_SYMBOL)
@pytest.mark.parametrize("others", [[], ["BBB", "SPY"]])
def test_symbol_keeps_its_name_currency_and_beta(symbol, others, price_by_symbol):
    symbols = [symbol, *others]
    address = f"yahoo:{','.join(symbols)}"
    prices = capm.read_prices(address)
    assert list(prices) == prices.attrs["adjusted"] == symbols
    assert prices.attrs["currency"] == {symbol: "EUR"} | dict.fromkeys(others, "USD")
    assert prices[symbol].dropna().to_dict() == price_by_symbol[symbol].to_dict()

    betas = run_beta(address, "--market", "SPY" if others else "yahoo:SPY")["beta"]
    assert list(betas.index) == symbols[:2]
    assert_close(betas, [compute_beta(price_by_symbol[name], SPY) for name in symbols[:2]])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("symbols", [[*PRICES_BY_SYMBOL], ["LOW"], ["DATE"], ["0700.HK"]])
def test_saved_file_has_identical_prices(symbols, suffix, price_by_symbol, tmp_path):
    address, path = f"yahoo:{','.join(symbols)}", tmp_path / f"saved{suffix}"
    run_successfully("download", address, "-o", path)
    actual, expected = capm.read_prices(path), capm.read_prices(address)
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)
    assert actual.attrs["currency"] == expected.attrs["currency"]
    assert actual.attrs["adjusted"] == symbols


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_thousand_symbols(suffix, price_by_symbol, tmp_path):
    expected = {f"S{index}.AX": (AAA[:15] + index).round(6) for index in range(1000)}
    price_by_symbol.update(expected)
    address, path = f"yahoo:{','.join(expected)}", tmp_path / f"saved{suffix}"
    run_successfully("download", address, "-o", path)
    for prices in map(capm.read_prices, (address, path)):
        assert list(prices) == list(prices.attrs["currency"]) == list(expected)
        assert_close(prices, pd.DataFrame(expected), rtol=0)


@pytest.mark.parametrize("others", ["", ",BBB,BTC-USD"])
def test_returns_after_a_local_holiday_are_omitted(others, price_by_symbol):
    price_by_symbol["AAA.DE"] = AAA.drop(AAA.index[20::40])
    prices = price_by_symbol["AAA.DE"].reindex(SPY.index)
    beta = run_beta(f"yahoo:AAA.DE{others}", "--market", "yahoo:SPY").loc["AAA.DE", "beta"]
    assert_close(beta, fit_slope(prices / prices.shift(), SPY / SPY.shift()))


def test_selector_chooses_a_symbol(price_by_symbol):
    prices = capm.read_prices("yahoo:LOW,BBB,SPY::LOW")
    assert list(prices) == list(prices.attrs["currency"]) == ["LOW"]


def test_yield_among_the_assets_can_be_rf(price_by_symbol):
    price_by_symbol["^TNX"] = YIELDS[:300]
    actual = run_beta("yahoo:BBB,SPY,^TNX", "--market", "SPY", "--rf", "^TNX")
    expected = run_beta("yahoo:BBB", "--market", "yahoo:SPY", "--rf", "yahoo:^TNX")
    pd.testing.assert_frame_equal(actual, expected)


def test_every_magnitude_is_saved_exactly(yahoo, tmp_path):
    prices = pd.DataFrame({f"S{power}": AAA[:50] / 7e10 * 10**power for power in range(15)})
    yahoo.add_charts(prices)
    address = f"yahoo:{','.join(prices)}"
    run_successfully("download", address, "-o", tmp_path / "saved.csv")
    actual = capm.read_prices(tmp_path / "saved.csv")
    pd.testing.assert_frame_equal(actual, capm.read_prices(address), check_exact=True)
    assert_close(actual, prices, rtol=1e-12, atol=0)
