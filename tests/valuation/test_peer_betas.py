"""The peers' equity betas, and the exclusion of peers that have none."""

import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error, expect_warning
from tests.support.peers import (
    RATES,
    compute_expected_results,
    get_headline_results,
    simulate_peer_group,
)

PEERS, PRICES, INDEX = simulate_peer_group()
PEER_PRICES = PRICES["s2"]


@pytest.mark.parametrize("preset", ["2Y W", "3Y M", "1Y D", "bloomberg", "2Y W-WED"])
def test_betas_on_one_calendar_equal_those_of_the_accessor(preset):
    study = capm.study(PEERS, PRICES, INDEX, preset=preset)
    assert_close(study.peers["beta"], PRICES.capm.beta(INDEX, units="prices", preset=preset))
    assert_close(study.rolling().iloc[-1], study.unlevered)


@pytest.mark.parametrize(
    ("prices", "reason"),
    [
        (PRICES.drop(columns="s2"), "no price column"),
        (PRICES.assign(s2=PEER_PRICES[:"2018-10"]), "2018-10-31"),
        (PRICES.assign(s2=PEER_PRICES["2019":]), "too few observations"),
        (PRICES.assign(s2=PEER_PRICES.mask(PRICES.index > "2018-06-05", PEER_PRICES / 4)), "split"),
        (PRICES.assign(s2=PEER_PRICES.mask(PRICES.index == "2018-06-05", -3)), "-3"),
        (PRICES.assign(s2=37.5), "constant price of 37.5"),
        (PRICES.assign(s2=1.0), "its price does not change"),
        (PRICES.assign(s2=10.0), "its price does not change"),
    ],
)
def test_peer_without_a_valid_beta_is_excluded_with_a_warning(prices, reason):
    with expect_warning(contains=["1 of 5", "'s2'"]):
        study = capm.study(PEERS, prices, INDEX, **RATES)
    assert reason in study.peers.loc["s2", "note"]
    assert study.peers["included"].tolist() == [True, True, False, True, True]
    assert_close(
        get_headline_results(study), compute_expected_results(PEERS.drop("s2"), PRICES, INDEX)
    )


def test_peers_without_any_price_column_raise():
    with expect_error(contains=["'s0'"]):
        capm.study(PEERS, PRICES.add_prefix("x"), INDEX)
