"""Conversion of the peers' prices to the currency of their index."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close, require_public_data
from tests.support.diagnostics import expect_error
from tests.support.peers import (
    RATES,
    compute_expected_results,
    get_headline_results,
    replace_peer_value,
    simulate_peer_group,
)
from tests.support.sample_files import to_rows, write_csv

PEERS, PRICES, INDEX = simulate_peer_group()
DATES = INDEX.index
CONSTANT_FX = pd.DataFrame({"EURUSD": 1.1}, DATES)


def run_study_with_foreign_peer(peer_currency, fx):
    """Run a study against a dollar index in which only "s2" is priced in `peer_currency`."""
    peers = replace_peer_value(PEERS.assign(currency="USD"), "currency", peer_currency)
    return capm.study(peers, PRICES, INDEX, fx=fx, currency="USD")


def test_us_stock_against_the_dax_in_dollars_and_in_euros():
    prices = capm.read_prices(require_public_data("downloads/yahoo_daily/MSFT.csv"))
    dax = capm.read_prices(require_public_data("downloads/stooq_english/^dax_d.csv"))
    fx = capm.read_fx(require_public_data("downloads/ecb/eurofxref-hist.csv"))
    peers = pd.DataFrame({"debt": 0, "equity": 1, "tax": 0.2, "currency": "USD"}, ["MSFT"])
    betas = [
        capm.study(peers, prices, dax, as_of="2018-12-31", preset="5Y M", **options).beta
        for options in ({"currency": "USD"}, {"fx": fx, "currency": "EUR"})
    ]
    assert betas == pytest.approx([0.446964, 0.575922], abs=6e-7)


def test_prices_are_converted_at_the_latest_cross_rate():
    random_walks = np.exp(np.random.default_rng(1).normal(0, 0.005, (len(DATES), 2)).cumsum(axis=0))
    fx = pd.DataFrame(random_walks, DATES, ["EURUSD", "EURGBP"]).drop(DATES[5::7])
    peers = PEERS.assign(currency=["USD", "GBX", "EUR", "usd", "GBP"])
    study = capm.study(peers, PRICES, INDEX, fx=fx, currency="USD", **RATES)

    filled_fx = fx.reindex(DATES).ffill()
    euro, pound = filled_fx["EURUSD"], filled_fx["EURUSD"] / filled_fx["EURGBP"]
    dollar_prices = PRICES * pd.DataFrame({"s0": 1, "s1": pound, "s2": euro, "s3": 1, "s4": pound})
    assert_close(get_headline_results(study), compute_expected_results(PEERS, dollar_prices, INDEX))


@pytest.mark.parametrize("is_joined_to_daily_prices", [False, True])
@pytest.mark.parametrize(("period", "preset"), [("M", "3Y M"), ("W", "2Y W")])
def test_start_dated_periods_use_the_rate_at_their_end(period, preset, is_joined_to_daily_prices):
    fx = pd.DataFrame({"EURUSD": 1.1 + 0.05 * np.sin(np.arange(len(DATES)) / 9)}, DATES)
    peers = PEERS[:2].assign(currency="EUR")
    options = {"fx": fx, "currency": "USD", "preset": preset, "as_of": "2018-12-31"}
    prices = PRICES.groupby(DATES.to_period(period)).last().to_timestamp()
    if is_joined_to_daily_prices:
        prices = prices[["s0"]].join(PRICES["s1"], how="outer")
    expected = capm.study(peers, PRICES, INDEX, **options).peers["beta"]
    assert_close(capm.study(peers, prices, INDEX, **options).peers["beta"], expected)


@pytest.mark.parametrize(
    ("peer_currency", "fx", "fragment"),
    [
        (None, None, "currency is missing"),
        ("JPY", CONSTANT_FX, "JPY"),
        ("EUR", CONSTANT_FX[:-60], "2019-03-20"),
        ("EUR", CONSTANT_FX * np.nan, "EUR to USD"),
    ],
)
def test_missing_currency_or_rate_raises(peer_currency, fx, fragment):
    with expect_error(contains=["'s2'", fragment]):
        run_study_with_foreign_peer(peer_currency, fx)


@pytest.mark.parametrize("later_rate", [110, 0.91], ids=["decimal point", "inversion"])
def test_jump_in_a_rate_raises(later_rate):
    fx = CONSTANT_FX.assign(EURUSD=np.where(DATES < "2018-06-06", 1.1, later_rate))
    with expect_error(kind="spike", contains=["EURUSD", "1.1", str(later_rate), "2018-06-06"]):
        run_study_with_foreign_peer("EUR", fx)


def test_rates_without_peer_currencies_raise():
    with expect_error(contains=["'currency'"], fixes=[("fx", None)]):
        capm.study(PEERS, PRICES, INDEX, fx=CONSTANT_FX)


@pytest.mark.parametrize(
    ("file_name", "headings", "pair"),
    [
        ("fred.csv", ["observation_date", "DEXUSEU"], "EURUSD"),
        ("fred.csv", ["DATE", "DEXJPUS"], "USDJPY"),
        ("GBPUSD=X.csv", ["Date", "Close"], "GBPUSD"),
        ("JPY=X.csv", ["Date", "Adj Close"], "USDJPY"),
        ("eurofxref-hist.csv", ["Date", "CHF"], "EURCHF"),
        ("custom.csv", ["Date", "EUR/SEK"], "EURSEK"),
    ],
)
def test_read_fx_names_the_pair_of_each_source(file_name, headings, pair, tmp_path):
    quotes = (INDEX / 80).round(4)
    fx = capm.read_fx(write_csv(tmp_path / file_name, to_rows(quotes, *headings)))
    assert list(fx) == [pair]
    assert_close(fx[pair], quotes)
