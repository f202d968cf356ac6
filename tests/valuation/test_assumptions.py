"""Validation of a study's rates and target capital structure."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import assert_contains, expect_error
from tests.support.peers import build_supplied_peers, simulate_peer_group

PEERS, PRICES, INDEX = simulate_peer_group()


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("tax_rate", 35),
        ("premium", 5.5),
        ("cost_of_debt", "high"),
        ("unlever", "miles"),
        ("statistic", "mode"),
        ("credit_spread", 150),
        ("size_premium", 2),
        ("country_premium", 3),
        ("inflation", 2),
        ("selected_beta", 85),
        ("tax_rate", 1),
    ],
)
def test_invalid_assumption_raises(option, value):
    with expect_error(subject=option, contains=[str(value)]):
        capm.study(PEERS, PRICES, INDEX, **{option: value})


def test_implausible_rate_raises():
    with expect_error(subject="rf_annual", contains=["90%"], fixes=[("accept", "rate")]):
        capm.study(PEERS, PRICES, INDEX, rf_annual=0.9)


def test_risk_free_series_is_read_on_the_valuation_date():
    rates = pd.Series(
        [0.02, 0.03, 0.04], pd.to_datetime(["2018-11-01", "2018-12-01", "2019-01-01"])
    )
    study = capm.study(PEERS, PRICES, INDEX, as_of="2018-12-31", rf_annual=rates, premium=0.05)
    assert_close(study.cost_of_equity, 0.03 + 0.05 * study.beta)


def test_outdated_risk_free_series_raises():
    rates = pd.Series([0.02], pd.to_datetime(["2018-11-01"]))
    with expect_error(contains=["2018-12-31"]):
        capm.study(PEERS, PRICES, INDEX, as_of="2018-12-31", rf_annual=rates)


def test_spread_and_cost_of_debt_conflict_and_each_fix_resolves_it():
    options = {"rf_annual": 0.03, "premium": 0.05, "cost_of_debt": 0.06, "credit_spread": 0.01}
    peers, fixes = (
        build_supplied_peers(debt=100, tax=0),
        [("cost_of_debt", None), ("credit_spread", None)],
    )
    with expect_error(subject="credit_spread", fixes=fixes):
        capm.study(peers, as_of="2024-12-31", **options)
    waccs = [capm.study(peers, as_of="2024-12-31", **(options | dict([fix]))).wacc for fix in fixes]
    assert_close(waccs, [0.06, 0.07])


def test_target_inflation_requires_inflation():
    with expect_error(subject="inflation"):
        capm.study(PEERS, PRICES, INDEX, target_inflation=0.08)


@pytest.mark.parametrize("option", ["rf_annual", "premium", "cost_of_debt", "credit_spread"])
def test_dated_rate_equals_its_last_quote_and_names_it(option):
    dates = pd.to_datetime(["2025-01-02", "2024-11-16", "2024-12-30", "2024-11-01"])
    quotes = pd.Series([0.09, 0.04, None, 0.01], dates, name="QUOTES")
    options = {"as_of": "2024-12-31", "rf_annual": 0.03, "premium": 0.05}
    peers = build_supplied_peers(debt=30)
    study = capm.study(peers, **(options | {option: quotes}))
    assert study.summary().equals(capm.study(peers, **(options | {option: 0.04})).summary())
    assert_contains(study.assumptions["Rates"], "QUOTES", "2024-11-16")


@pytest.mark.parametrize("option", ["rf_annual", "cost_of_debt", "credit_spread"])
def test_quote_that_is_46_days_old_raises(option):
    quotes = pd.Series([0.04], pd.to_datetime(["2024-11-15"]))
    with expect_error(contains=["2024-12-31"]):
        capm.study(build_supplied_peers(), as_of="2024-12-31", **{option: quotes})


def test_dated_premium_has_no_maximum_age():
    quotes = pd.Series([0.04], pd.to_datetime(["2020-01-01"]))
    study = capm.study(build_supplied_peers(), as_of="2024-12-31", rf_annual=0.03, premium=quotes)
    assert_close(study.cost_of_equity, 0.07)
