"""Each check of a study's inputs, on both sides of its threshold."""

import warnings

import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm.valuation.check_definitions import CHECKS
from tests.support.data import as_prices, assert_close, simulate_returns
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error
from tests.support.peers import (
    build_supplied_peers,
    compute_weekly_returns,
    fit_reference_ols,
    simulate_peer_group,
)

AS_OF = pd.Timestamp("2024-12-31")
# The unlevered betas are 0.8, 1 and 1.2. The target's beta is 1.5 and its cost of equity 10.5%.
OPTIONS = {
    "peers": build_supplied_peers(),
    "as_of": AS_OF,
    "rf_annual": 0.03,
    "premium": 0.05,
    "debt_to_equity": 0.5,
    "tax_rate": 0,
}
PEER_TARGET = {"debt_to_equity": None, "tax_rate": None}


def build_peers_option(**columns):
    return {"peers": build_supplied_peers(**columns)}


def build_cash_option(heading):
    return {"peers": build_supplied_peers().rename(columns={"cash": heading})}


def build_close_option(price_date):
    return build_peers_option(source=f"Yahoo Finance; close of {price_date}; USD millions")


def build_age_option(day_count):
    return build_peers_option(date=[AS_OF, AS_OF - pd.Timedelta(days=day_count), AS_OF])


# Each case has a check's name, options that pass it and options that fail it.
CASES = [
    ("debt_below_rf", {"cost_of_debt": 0.03}, {"cost_of_debt": 0.0299}),
    ("debt_below_rf", {"cost_of_debt": 0.01, "debt_to_equity": 0}, {"cost_of_debt": 0.01}),
    ("negative_spread", {"credit_spread": 0}, {"credit_spread": -0.0001}),
    ("small_spread", {"credit_spread": 0.001}, {"credit_spread": 0.00099}),
    ("small_spread", {"cost_of_debt": 0.031}, {"cost_of_debt": 0.03015}),
    (
        "small_spread",
        {"rf_annual": 0.00024, "credit_spread": 0.004},
        {"rf_annual": 0.00024, "credit_spread": 0.00015},
    ),
    ("small_tax_rate", {"tax_rate": 0.01}, {"tax_rate": 0.0025}),
    ("small_tax_rate", build_peers_option(tax=0), build_peers_option(tax=[0, 0.0035, 0])),
    ("unusual_added_premium", {"size_premium": 0.001}, {"size_premium": 0.0002}),
    ("unusual_added_premium", {"country_premium": 0.099}, {"country_premium": 0.1}),
    (
        "peer_leverage_outlier",
        build_peers_option(debt=[30, 30, 299]),
        build_peers_option(debt=[30, 30, 301]),
    ),
    (
        "peer_leverage_outlier",
        build_peers_option(debt=[10, 10, 199]),
        build_peers_option(debt=[10, 10, 201]),
    ),
    (
        "debt_component_outlier",
        {"debt_columns": ["debt", "leases"], **build_peers_option(debt=20, leases=[1, 1, 99])},
        {"debt_columns": ["debt", "leases"], **build_peers_option(debt=20, leases=[1, 1, 101])},
    ),
    ("debt_above_equity", {"cost_of_debt": 0.1049}, {"cost_of_debt": 0.1051}),
    ("spread_above_equity", {"credit_spread": 0.0749}, {"credit_spread": 0.0751}),
    ("debt_beta_above_equity", {"debt_beta": 0.99}, {"debt_beta": 1.01}),
    (
        "high_peer_leverage",
        build_peers_option(debt=199),
        build_peers_option(debt=201),
    ),
    (
        "high_peer_leverage",
        build_peers_option(debt=300, beta_override=1.7),
        build_peers_option(debt=300, beta_override=1.6),
    ),
    ("small_debt", build_peers_option(debt=[50, 1, 50]), build_peers_option(debt=[50, 0.05, 50])),
    ("small_cash", build_peers_option(cash=[9, 1, 9]), build_peers_option(cash=[9, 0.026, 9])),
    ("high_leverage", {"debt_to_equity": 2}, {"debt_to_equity": 2.01}),
    ("high_leverage", {"debt_to_equity": 0}, {"debt_to_equity": 4.99}),
    (
        "high_leverage",
        {"debt_to_equity": 6, **build_peers_option(debt=[50, 50, 300])},
        {"debt_to_equity": 4.01, **build_peers_option(debt=[50, 50, 200])},
    ),
    ("equity_below_rf", {"extra_premium": -0.0749}, {"extra_premium": -0.0751}),
    ("negative_leverage", {"debt_to_equity": 0}, {"debt_to_equity": -0.01}),
    ("net_cash_peers", PEER_TARGET, PEER_TARGET | build_peers_option(cash=5)),
    ("net_cash_peers", build_peers_option(cash=5), PEER_TARGET | build_peers_option(cash=5)),
    ("short_rf", {"sources": {"rf": "20-year bond"}}, {"sources": {"rf": "3-month bill"}}),
    ("high_rf", {"rf_annual": 0.15}, {"rf_annual": 0.1501}),
    ("unusual_premium", {"premium": 0.02}, {"premium": 0.0199}),
    ("unusual_premium", {"premium": 0.15}, {"premium": 0.1501}),
    ("unusual_selection", {"selected_beta": 0.8}, {"selected_beta": 0.79}),
    ("unusual_selection", {"selected_beta": 1.2}, {"selected_beta": 1.21}),
    ("few_peers", {}, build_peers_option(include=[1, 0, 1])),
    ("late_peer_data", build_age_option(0), build_age_option(-1)),
    ("old_peer_data", build_age_option(550), build_age_option(551)),
    ("unused_inputs", {"unlever": "none", **PEER_TARGET}, {"unlever": "none"}),
    ("price_date", build_close_option("2024-12-31"), build_close_option("2025-01-02")),
    ("price_date", build_close_option("2024-12-19"), build_close_option("2024-12-18")),
    ("blank_cash", build_peers_option(cash=[5, 0, 0]), build_peers_option(cash=[5, None, 0])),
    ("unused_leases", build_peers_option(employees=1), build_peers_option(leases=1)),
    ("unused_preferred", {}, build_peers_option(preferred=1)),
    ("unused_cash", {}, build_cash_option("csah")),
    ("unused_cash", build_peers_option(IQ_CASH_EQUIV=0), build_cash_option("IQ_CASH_EQUIV")),
    ("unused_currency", {}, build_peers_option(CRNCY="USD")),
    (
        "omitted_debt",
        {"debt_columns": ["debt", "leases"], **build_peers_option(debt=20, leases=5)},
        {"debt_columns": ["leases"], **build_peers_option(debt=20, leases=5)},
    ),
]
WARNING_SUBJECTS = {
    "debt_below_rf": "cost_of_debt",
    "negative_spread": "credit_spread",
    "debt_above_equity": "cost_of_debt",
    "spread_above_equity": "credit_spread",
    "debt_beta_above_equity": "debt_beta",
    "high_leverage": "debt_to_equity",
    **dict.fromkeys(
        ("equity_below_rf", "unused_cash", "unused_currency", "omitted_debt", "price_date")
    ),
    **dict.fromkeys(("high_peer_leverage", "peer_leverage_outlier", "debt_component_outlier")),
    **dict.fromkeys(("small_debt", "small_spread", "small_tax_rate", "unusual_added_premium")),
    "high_rf": "rf_annual",
    "unusual_premium": "premium",
}


def list_failed_checks(study):
    """Return the names of the checks that `Study.check` reports."""
    findings = study.check()
    records = findings[findings["kind"] == "input"].to_dict("records")
    return [
        name
        for name, check in CHECKS.items()
        for record in records
        if record["asset"] == check.option and check.problem in record["detail"]
    ]


def test_every_check_has_a_test():
    price_checks = {"insignificant_beta", "index_currency", "early_window"}
    assert {name for name, *_ in CASES} | price_checks == set(CHECKS)


@FAIL_ON_WARNING
@pytest.mark.parametrize(("check_name", "passing_options", "failing_options"), CASES)
def test_check_fails_only_beyond_its_threshold(check_name, passing_options, failing_options):
    assert list_failed_checks(capm.study(**(OPTIONS | passing_options))) == []
    with warnings.catch_warnings(record=True, action="always") as records:
        study = capm.study(**(OPTIONS | failing_options))
    assert list_failed_checks(study) == [check_name]
    diagnostics = [item.message for item in records if item.category is capm.CapmWarning]
    subjects = [warning.subject and warning.subject[0] for warning in diagnostics]
    assert subjects == ([WARNING_SUBJECTS[check_name]] if check_name in WARNING_SUBJECTS else [])


@pytest.mark.parametrize("option", ["size_premium", "country_premium", "extra_premium"])
@pytest.mark.parametrize("premium", [0.2, 0.25, 0.2521])
def test_added_premium_in_percent_requires_accept(option, premium):
    with pytest.raises(capm.CapmError, match=f"{option} is {premium}, which means"):
        capm.study(**OPTIONS, **{option: premium})
    with pytest.warns(capm.CapmWarning, match="unusually small or large"):
        study = capm.study(**OPTIONS, **{option: premium}, accept="rate")
    assert_close(study.cost_of_equity, 0.105 + premium)


@pytest.mark.parametrize(("t_statistic", "is_finding"), [(1.95, True), (1.97, False)])
def test_group_beta_is_insignificant_below_the_critical_value(t_statistic, is_finding):
    returns, market = simulate_returns(105, 1, freq="W-FRI")
    index_prices = as_prices(market)
    ols = fit_reference_ols(returns["s0"].iloc[1:], compute_weekly_returns(index_prices))
    returns["s0"] += (t_statistic * ols.bse.iloc[1] - ols.params.iloc[1]) * market
    study = capm.study(
        pd.DataFrame({"asset": ["s0"]}), as_prices(returns), index_prices, unlever="none"
    )
    assert_close(study.unlevered / study.se, t_statistic)
    assert ("insignificant_beta" in list_failed_checks(study)) == is_finding


def test_several_doubtful_inputs_cause_one_warning():
    with pytest.warns(capm.CapmWarning) as records:
        study = capm.study(**(OPTIONS | {"cost_of_debt": 0.02, "debt_to_equity": 3}))
    assert len(records) == 1
    assert study.check()["asset"].tolist() == ["cost_of_debt", "debt_to_equity"]


@pytest.mark.parametrize("ratio", [5, 15])
def test_debt_to_equity_in_percent_raises_and_each_fix_resolves_it(ratio):
    options = OPTIONS | {"debt_to_equity": ratio}
    fixes = [("debt_to_equity", ratio / 100), ("accept", "rate")]
    with expect_error(subject="debt_to_equity", fixes=fixes):
        capm.study(**options)
    betas = [capm.study(**(options | dict([fix]))).beta for fix in fixes]
    assert_close(betas, [1 + ratio / 100, 1 + ratio])


def test_debt_beta_above_every_included_peer_raises():
    options = OPTIONS | {"peers": build_supplied_peers([0.8, 1.2, 2], include=[1, 1, 0])}
    assert_close(capm.study(**options, debt_beta=1.2).beta, 0.9)
    with expect_error(subject="debt_beta", contains=["1.21"]):
        capm.study(**options, debt_beta=1.21)


SHORT_RATE_NAMES = [
    *("DGS3MO", "DGS1", "DTB3", "TB3MS", "^IRX", "USGG3M Index", "SOFR", "DFF", "FEDFUNDS"),
    *("3 Mo", "US 3m TR", "13 WEEKS BANK DISCOUNT", "T-bill", "Euribor 6M", "three_month_yield"),
]
OTHER_RATE_NAMES = [
    *("DGS10", "DGS2", "GS20", "^TNX", "^TYX", "USGG10YR Index", "10 Yr", "rf", None),
    *("20-year SOFR swap", "3-month average of the 10-year yield", "Bund 30Y, 12 month mean"),
]


@pytest.mark.parametrize("name", SHORT_RATE_NAMES + OTHER_RATE_NAMES)
def test_name_of_the_risk_free_series_identifies_a_short_rate(name):
    study = capm.study(**(OPTIONS | {"rf_annual": pd.Series([0.03], [AS_OF], name=name)}))
    assert list_failed_checks(study) == (["short_rf"] if name in SHORT_RATE_NAMES else [])


@pytest.mark.parametrize(
    ("index_name", "code", "is_finding"),
    [("SPY", "USD", False), ("SPY", "EUR", True), ("SPY in EUR", "EUR", False)],
)
def test_known_index_in_an_unusual_currency_is_a_finding(index_name, code, is_finding):
    peers, prices, index_prices = simulate_peer_group()
    study = capm.study(peers, prices, index_prices.rename(index_name), currency=code)
    assert ("index_currency" in list_failed_checks(study)) == is_finding


@pytest.mark.parametrize(("as_of", "is_finding"), [("2019-03-14", False), ("2019-03-18", True)])
def test_window_that_lacks_a_complete_week_is_a_finding(as_of, is_finding):
    peers, prices, index_prices = simulate_peer_group()
    study = capm.study(peers, prices[:"2019-03-08"], index_prices[:"2019-03-08"], as_of=as_of)
    assert ("early_window" in list_failed_checks(study)) == is_finding


@pytest.mark.parametrize(
    ("name", "is_short"),
    [
        *((name, True) for name in ("1 Yr", "1-year Treasury", "EURIBOR3M", "US0003M Index")),
        *((name, False) for name in ("Banque de France, 4e trimestre", "Billing memo")),
    ],
)
def test_source_identifies_a_short_rate(name, is_short):
    study = capm.study(**OPTIONS, sources={"rf": name})
    assert ("short_rf" in list_failed_checks(study)) == is_short
