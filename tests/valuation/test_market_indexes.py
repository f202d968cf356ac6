"""The market index of each peer."""

import pandas_capm as capm
from tests.support.data import assert_close, fit_slope
from tests.support.diagnostics import expect_error
from tests.support.peers import compute_weekly_returns, replace_peer_value, simulate_peer_group

PEERS, PRICES, INDEX = simulate_peer_group()


def test_peer_can_name_a_local_index():
    peers = PEERS[:3].assign(market=[None, "s4", ""], currency=["USD", "EUR", "USD"])
    returns, market = compute_weekly_returns(PRICES), compute_weekly_returns(INDEX)
    market_by_peer = {"s0": market, "s1": returns["s4"], "s2": market}
    expected = [fit_slope(returns[peer], index) for peer, index in market_by_peer.items()]
    assert_close(capm.study(peers, PRICES, INDEX, currency="USD").peers["beta"], expected)


def test_unknown_local_index_raises():
    with expect_error(contains=["'DAX'", "'s2'"]):
        capm.study(replace_peer_value(PEERS, "market", "DAX"), PRICES, INDEX)


def test_missing_default_index_raises():
    with expect_error(subject="market", contains=["'s0'"]):
        capm.study(PEERS, PRICES)
