"""The change in the group's unlevered beta since an earlier valuation date."""

import pandas as pd

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import assert_contains
from tests.support.peers import compute_expected_results, simulate_peer_group

PEERS, PRICES, INDEX = simulate_peer_group()


def test_period_changes_sum_to_the_total_and_name_the_largest():
    crash = pd.Series(1.0, INDEX.index).mask(INDEX.index >= "2019-02-05", 0.85)
    prices, index_prices, earlier_date = PRICES.mul(crash**2, axis=0), INDEX * crash, "2018-12-28"
    study = capm.study(PEERS, prices, index_prices, compare_to=earlier_date, accept="all")
    earlier_beta, *_ = compute_expected_results(
        PEERS, prices[:earlier_date], index_prices[:earlier_date]
    )
    changes = study.changes.set_index("what")
    assert_close(changes.loc["group", ["then", "now"]], [earlier_beta, study.unlevered])
    assert_close(changes.loc[["entered", "left"], "change"].sum(), study.unlevered - earlier_beta)
    assert sorted(changes.loc["peer", "name"]) == list(PEERS.index)
    assert_contains(study.assumptions["Change"], "week ending 2019-02-08 entered")


def test_description_names_a_peer_that_has_no_earlier_beta():
    earlier_date = PRICES.index[-260]
    prices = PRICES.assign(s0=PRICES["s0"].iloc[-540:])
    study = capm.study(PEERS, prices, INDEX, compare_to=earlier_date)
    common_peers_study = capm.study(PEERS.drop("s0"), PRICES, INDEX, compare_to=earlier_date)
    earlier_beta, current_beta = common_peers_study.changes.loc[0, ["then", "now"]]
    assert_contains(
        study.assumptions["Change"], "s0", f"from {earlier_beta:.2f} to {current_beta:.2f}"
    )
