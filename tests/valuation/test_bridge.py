"""The attribution of the change in the discount rate to its drivers."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import assert_contains, expect_error
from tests.support.peers import (
    RATES,
    average_dated_peers,
    build_dated_peers,
    compute_reference_build_up,
    compute_reference_summary,
    compute_weekly_returns,
    simulate_peer_group,
)

PEERS, PRICES, INDEX = simulate_peer_group()
PEERS = PEERS.assign(debt=PEERS["debt"] + 30, segment=list("ABABA"))
EARLIER_DATE, AS_OF = "2017-12-29", "2018-12-28"
DATES = {"as_of": AS_OF, "compare_to": EARLIER_DATE}
DATED_PEERS = build_dated_peers(PEERS, ["2016-06-30", "2017-06-30", "2018-06-30", "2019-01-31"])
EARLIER_RATES = {"rf_annual": 0.02, "premium": 0.06, "credit_spread": 0.01}
CURRENT_RATES = {"rf_annual": 0.03, "premium": 0.05, "credit_spread": 0.015}
RATE_SERIES = {
    name: pd.Series([EARLIER_RATES[name], rate], pd.to_datetime([EARLIER_DATE, AS_OF]))
    for name, rate in CURRENT_RATES.items()
}


def compute_summary_on(date, peers, **options):
    returns, market = compute_weekly_returns(PRICES, date), compute_weekly_returns(INDEX, date)
    return compute_reference_summary(peers, returns, market, **options)


def list_changed_drivers(bridge):
    assert (bridge.loc[bridge["held_constant"], "change"] == 0).all()
    return bridge.index[~bridge["held_constant"]].tolist()


def assert_changes_sum_to_the_group(study):
    changes = study.changes.set_index("what")["change"]
    assert_close(changes.drop(["group", "peer"]).sum(), changes["group"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"statistic": "mean", "unlever": "harris-pringle", "debt_beta": 0.1, "size_premium": 0.01},
        {"segment_weights": {"A": 0.3, "B": 0.7}},
    ],
)
def test_each_driver_matches_a_stepwise_reference(options):
    study = capm.study(DATED_PEERS, PRICES, INDEX, **DATES, **RATE_SERIES, **options)
    earlier_peers = average_dated_peers(DATED_PEERS, EARLIER_DATE)
    peers = average_dated_peers(DATED_PEERS, AS_OF)
    inputs = options | EARLIER_RATES
    earlier = compute_summary_on(EARLIER_DATE, earlier_peers, **inputs)
    steps = {
        "peer_betas": {
            "asset_beta": compute_summary_on(AS_OF, earlier_peers, **inputs)["unlevered"]
        },
        "peer_leverage": {"asset_beta": compute_summary_on(AS_OF, peers, **inputs)["unlevered"]},
        "debt_to_equity": {"debt_to_equity": peers["debt"].median()},
        "tax_rate": {"tax_rate": peers["tax"].median()},
        **{name: {name: rate} for name, rate in CURRENT_RATES.items()},
    }
    assert list_changed_drivers(study.bridge) == list(steps)

    inputs |= {
        "asset_beta": earlier["unlevered"],
        "debt_to_equity": earlier_peers["debt"].median(),
        "tax_rate": earlier_peers["tax"].median(),
    }
    previous_wacc = earlier["wacc"]
    for driver, replacement in steps.items():
        ((name, value),) = replacement.items()
        earlier_value, inputs[name] = inputs[name], value
        wacc = compute_reference_build_up(**inputs)["wacc"]
        actual = study.bridge.loc[driver, ["then", "now", "change"]]
        assert_close(actual, [earlier_value, value, wacc - previous_wacc])
        previous_wacc = wacc
    assert_close(study.wacc, previous_wacc)
    assert_changes_sum_to_the_group(study)


def test_undated_inputs_are_held_constant():
    rates = RATES | {"rf_annual": RATE_SERIES["rf_annual"].iloc[1:], "country_premium": 0.01}
    study = capm.study(PEERS, PRICES, INDEX, **DATES, **rates)
    assert list_changed_drivers(study.bridge) == ["peer_betas"]
    assert {"rf_annual", "country_premium", "cost_of_debt"} < set(study.bridge.index)
    earlier = compute_summary_on(EARLIER_DATE, PEERS, **RATES, country_premium=0.01)
    assert_close(study.bridge["change"].sum(), study.wacc - earlier["wacc"])
    assert_contains(study.assumptions["Bridge"], EARLIER_DATE, "risk-free rate")


def test_selected_beta_and_target_structure_are_held_constant():
    target = {"selected_beta": 1, "debt_to_equity": 1, "tax_rate": 0.2}
    study = capm.study(DATED_PEERS, PRICES, INDEX, **DATES, **RATE_SERIES, **target)
    assert list_changed_drivers(study.bridge) == list(RATE_SERIES)
    assert_close(study.bridge["change"].iloc[-3:], [0.009, -0.009, 0.002])


def test_peer_that_enters_is_absent_from_the_earlier_rate():
    prices = PRICES.assign(s0=PRICES["s0"]["2016-12":])
    study = capm.study(PEERS, prices, INDEX, **DATES, **RATES)
    assert study.peers["included"].all()
    earlier = compute_summary_on(EARLIER_DATE, PEERS.drop("s0"), **RATES)
    assert_close(study.bridge["change"].sum(), study.wacc - earlier["wacc"])
    assert "debt_to_equity" in list_changed_drivers(study.bridge)
    assert_changes_sum_to_the_group(study)


def test_peer_that_leaves_is_in_the_earlier_rate():
    prices = PRICES.assign(s0=PRICES["s0"][:"2018-06"])
    study = capm.study(PEERS, prices, INDEX, **DATES, **RATES)
    earlier = compute_summary_on(EARLIER_DATE, PEERS, **RATES)
    current = compute_summary_on(AS_OF, PEERS.drop("s0"), **RATES)
    assert_close(study.bridge["change"].sum(), current["wacc"] - earlier["wacc"])
    assert_changes_sum_to_the_group(study)


def test_peer_without_an_earlier_row_keeps_its_leverage_and_is_named():
    rows = DATED_PEERS[(DATED_PEERS["asset"] != "s3") | (DATED_PEERS["date"] > EARLIER_DATE)]
    study = capm.study(rows, PRICES, INDEX, **DATES, **RATES)
    peers = average_dated_peers(rows, EARLIER_DATE).combine_first(average_dated_peers(rows, AS_OF))
    earlier = compute_summary_on(EARLIER_DATE, peers, **RATES)
    assert_close(study.bridge["change"].sum(), study.wacc - earlier["wacc"])
    assert_contains(study.assumptions["Bridge"], "s3")


def test_bank_with_dated_supplied_betas():
    dates = [EARLIER_DATE, AS_OF, "2019-06-30", AS_OF]
    rows = pd.DataFrame({"asset": list("AAAB"), "date": dates, "beta_override": [1, 1.4, 3, 0.8]})
    rates = {name: RATE_SERIES[name] for name in ("rf_annual", "premium")}
    study = capm.study(rows, unlever="none", **DATES, **rates)
    assert study.bridge.index.tolist() == ["peer_betas", "rf_annual", "premium"]
    assert_close(study.bridge["change"], [0.2 * 0.06, 0.01, -0.01 * 1.1])
    assert_contains(study.assumptions["Bridge"], "of B")
    assert_changes_sum_to_the_group(study)


def test_dated_supplied_beta_among_fitted_ones():
    rows = DATED_PEERS.assign(beta_override=DATED_PEERS["date"].dt.year / 2 - 1007.5)
    rows["beta_override"] = rows["beta_override"].where(rows["asset"] == "s1")
    options = RATES | {"statistic": "mean"}
    study = capm.study(rows, PRICES, INDEX, **DATES, **options)
    earlier, current = (
        compute_summary_on(date, average_dated_peers(rows, date), **options)
        for date in (EARLIER_DATE, AS_OF)
    )
    assert_close(study.bridge["change"].sum(), current["wacc"] - earlier["wacc"])
    assert_changes_sum_to_the_group(study)


@pytest.mark.parametrize("option", ["compare_to", "rf_annual", "premium", "cost_of_debt"])
def test_bridge_names_a_missing_option(option):
    study = capm.study(PEERS, PRICES, INDEX, **(DATES | RATES | {option: None}))
    with expect_error(subject=option):
        _ = study.bridge


def test_bridge_requires_a_cost_of_debt_if_there_was_debt_on_the_earlier_date():
    rows = pd.DataFrame({"asset": "A", "date": ["2020-12-31", "2024-12-31"], "debt": [50, 0]})
    rows = rows.assign(equity=100, tax=0.25, beta_override=[1.0, 1.2])
    dates = {"as_of": "2024-12-31", "compare_to": "2021-12-31"}
    study = capm.study(rows, rf_annual=0.03, premium=0.05, **dates)
    with expect_error(subject="cost_of_debt"):
        _ = study.bridge


def test_later_peer_rows_do_not_change_the_bridge():
    rows = build_dated_peers(PEERS, ["2017-06-30", "2019-01-31"])
    options = {"as_of": "2018-12-28", "compare_to": "2017-12-29", **RATES}
    bridges = [capm.study(table, PRICES, INDEX, **options).bridge for table in (rows, rows[:5])]
    pd.testing.assert_frame_equal(*bridges)
