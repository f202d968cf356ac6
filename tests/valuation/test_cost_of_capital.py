"""The build-up from the unlevered beta to each basis of the WACC, and its required rates."""

import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error
from tests.support.peers import (
    RATES,
    build_supplied_peers,
    compute_expected_results,
    simulate_peer_group,
)

PEERS, PRICES, INDEX = simulate_peer_group()
AS_OF = "2024-12-31"


def test_missing_rate_raises_only_for_results_that_need_it():
    study = capm.study(PEERS, PRICES, INDEX, rf_annual=0.03, premium=0.055)
    *_, expected_cost_of_equity, _ = compute_expected_results(PEERS, PRICES, INDEX)
    assert_close(study.cost_of_equity, expected_cost_of_equity)
    assert study.summary().index.tolist() == ["unlevered", "beta", "cost_of_equity"]
    with expect_error(subject="cost_of_debt", fixes=[]):
        _ = study.wacc


def test_wacc_without_debt_needs_no_cost_of_debt():
    study = capm.study(PEERS, PRICES, INDEX, rf_annual=0.03, premium=0.055, debt_to_equity=0)
    assert_close(study.wacc, 0.03 + 0.055 * study.unlevered)


def test_build_up_matches_exact_arithmetic():
    premiums = {"size_premium": 0.01, "country_premium": 0.02, "extra_premium": 0.005}
    target = {"debt_to_equity": 0.25, "tax_rate": 0.2, "inflation": 0.025, "target_inflation": 0.1}
    rates = {"rf_annual": 0.03, "premium": 0.05, "credit_spread": 0.02}
    study = capm.study(build_supplied_peers(), as_of=AS_OF, **rates, **premiums, **target)
    expected = {
        "unlevered": 1,
        "beta": 1.2,
        "cost_of_equity": 0.125,
        "wacc": 0.108,
        "vanilla_wacc": 0.11,
        "pretax_wacc": 0.135,
        "real_wacc": 1.108 / 1.025 - 1,
        "converted_wacc": 1.108 * 1.1 / 1.025 - 1,
    }
    assert study.summary()["value"].to_dict() == pytest.approx(expected)
    assert study.summary()[["low", "high"]].isna().all(axis=None)


def test_peers_with_net_cash_give_a_target_without_debt():
    study = capm.study(build_supplied_peers(cash=20), as_of=AS_OF, **RATES)
    assert_close([study.unlevered, study.beta], [1 / 0.85, 1 / 0.85])
    assert study.wacc == study.cost_of_equity


def test_bank_needs_no_balance_sheet_and_has_no_wacc():
    peers = build_supplied_peers()[["beta_override"]]
    study = capm.study(peers, as_of=AS_OF, unlever="none", inflation=0.02, **RATES)
    expected = {"beta": 1, "cost_of_equity": 0.085, "real_cost_of_equity": 1.085 / 1.02 - 1}
    assert study.summary()["value"].to_dict() == pytest.approx(expected)
    with expect_error(subject="unlever"):
        _ = study.wacc


def test_selected_beta_is_shown_beside_the_statistic():
    peers = build_supplied_peers([0.6, 0.7, 1.4])
    study = capm.study(peers, as_of=AS_OF, statistic="mean", selected_beta=1.1)
    expected = {"group_unlevered": 0.9, "unlevered": 1.1, "beta": 1.1}
    assert study.summary()["value"].to_dict() == pytest.approx(expected)
