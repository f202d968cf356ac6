"""The currency of each market index, and the currency of the study."""

import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm.valuation.index_groups import group_peers
from tests.support.data import assert_close, fit_slope
from tests.support.diagnostics import expect_error
from tests.support.peers import compute_weekly_returns, simulate_peer_group

PEERS, PRICES, INDEX = simulate_peer_group()
FX = pd.DataFrame({"EURUSD": (PRICES["s3"] / PRICES["s3"].iloc[0]) ** 0.2, "CHFEUR": 0.9})


def build_grouping(currencies, markets, market=INDEX, fx=None, currency=None):
    """Group three peers. Each name in `markets` becomes a column of the prices."""
    peers = pd.DataFrame({"currency": currencies, "market": markets}, ["s0", "s1", "s2"])
    prices = PRICES.assign(**dict.fromkeys(filter(None, markets), PRICES["s4"]))
    return group_peers(peers, prices, market, fx, currency)


@pytest.mark.parametrize(
    ("currencies", "markets", "options", "expected_template"),
    [
        (["GBP"] * 3, [""] * 3, {}, "CODE"),
        (["GBP", "GBP", "CHF"], [""] * 3, {}, "CODE"),
        (["GBP"] * 3, ["local"] * 3, {"market": None}, "CODE"),
        (["GBP"] * 3, ["local"] * 3, {"currency": "USD"}, {"index": "USD", "local": "CODE"}),
        (["GBP", "GBP", "CHF"], ["", "local", "local"], {}, {"index": "CODE", "local": "CODE"}),
        (
            ["GBP", "GBP", "CHF"],
            ["", "local", "local"],
            {"currency": {"INDEX": "USD"}},
            {"index": "USD", "local": "CODE"},
        ),
        (["GBP", "GBP", "CHF"], ["a", "a", "b"], {"fx": FX}, {"a": "CODE", "b": "CODE"}),
        (["GBP", "CHF", "CHF"], ["UKX", "DAX", "STOXX"], {}, {"DAX": "CODE", "STOXX": "CODE"}),
    ],
)
def test_one_error_lists_every_missing_currency(currencies, markets, options, expected_template):
    with expect_error(fixes=[]) as raised:
        build_grouping(currencies, markets, **options)
    assert raised.value.subject == ("currency", expected_template)
    assert not any(code in str(raised.value) for code in ("GBP", "CHF", "EUR"))
    with expect_error(contains=["'CODE'"]):
        build_grouping(currencies, markets, **options | {"currency": expected_template})


@pytest.mark.parametrize(
    ("name", "peer_currency"),
    [
        ("^GDAXI", "CHF"),
        ("DAX Index", "CHF"),
        ("S&P 500", "CAD"),
        ("SP500", "GBP"),
        ("^FTSE", "EUR"),
        ("^N225", "KRW"),
        ("DAX_USD", "EUR"),
        ("^STOXX50E", "EUR"),
        ("SX5E Index", "EUR"),
        ("MSCI Germany", "EUR"),
        ("FTSE All-World", "GBP"),
    ],
)
def test_index_name_rules_out_the_currency_of_its_peers(name, peer_currency):
    with expect_error(subject="currency", contains=[repr(name)]):
        build_grouping(["USD", "USD", peer_currency], ["", "", name], currency="USD")


@pytest.mark.parametrize(
    ("name", "peer_currency", "expected_currency"),
    [
        ("^GDAXI", "EUR", "EUR"),
        ("FTSE MIB", "EUR", "EUR"),
        ("FTSE 100", "GBX", "GBP"),
        ("S&P/TSX Composite", "CAD", "CAD"),
        ("OMXS30", "SEK", "SEK"),
        ("^MXX", "MXN", "MXN"),
        ("local", "CZK", "CZK"),
    ],
)
def test_local_index_has_the_currency_of_its_peers(name, peer_currency, expected_currency):
    grouping = build_grouping(["USD", "USD", peer_currency], ["", "", name], currency="USD")
    actual = [(item.market_currency, item.is_market_currency_assumed) for item in grouping.groups]
    assert actual == [("USD", False), (expected_currency, True)]


def test_local_currency_is_assumed_if_the_exchange_rates_have_another_use():
    grouping = build_grouping(["EUR", "USD", "CHF"], ["", "", "SMI"], fx=FX, currency="USD")
    assert grouping.groups[1].market_currency == "CHF"


def test_plain_currency_states_that_of_the_only_index():
    peers = PEERS[:3].assign(currency="EUR", market="world")
    study = capm.study(peers, PRICES.assign(world=INDEX), fx=FX, currency="USD")
    returns = compute_weekly_returns(PRICES.mul(FX["EURUSD"], axis=0))
    expected = [
        fit_slope(returns[name], compute_weekly_returns(INDEX)) for name in study.peers.index
    ]
    assert_close(study.peers["beta"], expected)


@pytest.mark.parametrize(
    ("currencies", "markets", "options", "expected"),
    [
        ([""] * 3, [""] * 3, {}, ""),
        ([""] * 3, [""] * 3, {"currency": "usd"}, "USD"),
        (["USD", "USD", "EUR"], ["", "", "DAX"], {"currency": {"index": "USD"}}, "USD"),
        (["EUR"] * 3, ["CAC", "CAC", "DAX"], {}, "EUR"),
        (["CHF", "CHF", "EUR"], ["SMI", "SMI", "DAX"], {}, ""),
        (["CHF", "CHF", "EUR"], ["SMI", "SMI", "DAX"], {"market": None, "currency": "GBP"}, "GBP"),
    ],
)
def test_study_currency(currencies, markets, options, expected):
    assert build_grouping(currencies, markets, **options).currency == expected


def test_exchange_rates_with_a_blank_currency_column_raise():
    fx = pd.DataFrame({"EURUSD": 1.1}, INDEX.index)
    with expect_error(contains=["Fill in the column 'currency'"], fixes=[("fx", None)]):
        capm.study(PEERS.assign(currency=None), PRICES, INDEX, fx=fx)


def test_currency_of_an_unknown_index_raises():
    with expect_error(subject="currency", contains=["'DAX'"]):
        capm.study(PEERS, PRICES, INDEX, currency={"DAX": "EUR"})
