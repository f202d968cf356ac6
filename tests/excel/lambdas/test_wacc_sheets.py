"""The peers and WACC sheets of capm.xlsx give the results and the errors of `capm.study`."""

import numpy as np
import pytest

import pandas_capm as capm
from tests.excel.peer_cases import INDEX_NAME, build_peer_case, build_wide_layout
from tests.support.capm_workbook import CapmWorkbook
from tests.support.data import assert_close, read_panel_prices
from tests.support.engines import ENGINES
from tests.support.peers import (
    RATES,
    compute_reference_summary,
    compute_weekly_returns,
    simulate_peer_group,
)
from tests.support.study_workbooks import DEFINED_NAME_BY_RESULT

pytestmark = pytest.mark.slow

NAME_BY_OPTION = {
    "rf_annual": "Risk_free",
    "premium": "Equity_premium",
    "size_premium": "Size_premium",
    "country_premium": "Country_premium",
    "extra_premium": "Extra_premium",
    "cost_of_debt": "Cost_of_debt",
    "debt_beta": "Beta_of_debt",
    "selected_beta": "Selected_beta",
    "debt_to_equity": "Selected_debt_to_equity",
    "tax_rate": "Selected_tax_rate",
    "statistic": "Statistic",
    "unlever": "Unlevering",
    "preset": "Peers_preset",
    "as_of": "Peers_as_of",
    "exclude": "Peers_exclude",
    "accept": "Peers_accept",
}
OPTIONAL_ASSUMPTIONS = {
    "size_premium": [0.02],
    "country_premium": [0.015],
    "extra_premium": [-0.01],
    "debt_beta": [0.1],
    "selected_beta": [0.8, 3.0],
    "debt_to_equity": [0.0, 0.6, 3.0],
    "tax_rate": [0.0, 0.3],
    "cost_of_debt": [0.02, 0.2],
    "premium": [0.01],
    "statistic": ["mean"],
    "unlever": ["harris-pringle", "none"],
}


def enter_options(workbook, **options):
    for option, value in options.items():
        is_choice = option in ("statistic", "unlever")
        workbook.enter_values(**{NAME_BY_OPTION[option]: value.title() if is_choice else value})


def fill_workbook(engine, peers, price_rows, **options):
    workbook = CapmWorkbook(engine)
    workbook.paste_rows("Peer_price_area", price_rows)
    workbook.enter_values(Peers_index=INDEX_NAME)
    columns = [name for name in ("debt", "cash", "equity", "tax", "include") if name in peers]
    workbook.paste_rows("Input_table", peers[columns].reset_index().to_numpy(object).tolist())
    enter_options(workbook, **options)
    return workbook


def fill_simulated_workbook(engine, **options):
    """Return the filled workbook, and the arguments of the same study."""
    peers, prices, index_prices = simulate_peer_group(peer_count=3, day_count=540)
    prices[INDEX_NAME] = index_prices
    return fill_workbook(engine, peers, build_wide_layout(prices), **options), peers, prices


def assert_matches_study(workbook, study):
    for result, expected in study.summary().iterrows():
        actual = [
            workbook.read_value(DEFINED_NAME_BY_RESULT[result], 0, offset) for offset in range(3)
        ]
        assert_close(actual, expected)
    asset_betas = workbook.read_column("Peer_asset_beta", len(study.peers))
    assert_close(
        [np.nan if beta == "n/a" else beta for beta in asset_betas], study.peers["unlevered"]
    )

    # The workbook's findings have no numbers, which Python puts in brackets.
    findings = study.check()
    details = findings["detail"][findings["kind"] == "input"]
    problems = {detail.split(" (")[0].split(". ")[0] for detail in details}
    texts = {text.split(". ")[0] for text in workbook.read_findings()}
    assert {
        text for text in texts if not text.startswith(("Some included", "Some peers have"))
    } == {problem for problem in problems if not problem.startswith("Some inputs")}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(100, 106))
def test_results_equal_those_of_a_study(seed, engine):
    case, rng = build_peer_case(seed), np.random.default_rng(seed)
    case.peers["include"] = [1, 1, 0, 1][: len(case.peers)]
    assumptions = dict(RATES)
    for option, values in OPTIONAL_ASSUMPTIONS.items():
        if rng.random() < 0.35:
            assumptions[option] = values[rng.integers(len(values))]
    workbook = fill_workbook(engine, case.peers, case.price_rows, **case.options, **assumptions)
    if seed % 2:
        workbook.enter_values(Beta_basis="Adjusted")
        assumptions["preset"] = f"{case.options['preset']} adjusted"
    assert_matches_study(workbook, case.run_study(**assumptions))


@pytest.mark.parametrize("engine", ENGINES)
def test_findings_about_units_equal_those_of_a_study(engine):
    peers, prices, index_prices = simulate_peer_group(peer_count=3, day_count=540)
    prices[INDEX_NAME] = index_prices
    peers = peers.assign(debt=peers["equity"] * [0.3, 0.3, 15], cash=0, tax=[0.25, 0.0035, 0])
    rates = RATES | {"cost_of_debt": RATES["rf_annual"] + 0.00015, "size_premium": 0.0002}
    with pytest.warns(capm.CapmWarning):
        study = capm.study(peers, prices, INDEX_NAME, **rates)
    assert len(study.check()) == 4
    assert_matches_study(fill_workbook(engine, peers, build_wide_layout(prices), **rates), study)


@pytest.mark.parametrize("engine", ENGINES)
def test_twenty_real_peers_match_a_study_and_statsmodels(engine):
    prices, index_prices = read_panel_prices("sp500_2013_2018")
    prices = prices.dropna(axis=1, thresh=len(prices) - 10).tail(530).iloc[:, :20]
    peers = simulate_peer_group(1, peer_count=20)[0].set_axis(prices.columns)
    prices[INDEX_NAME] = index_prices
    workbook = fill_workbook(engine, peers, build_wide_layout(prices), **RATES)
    assert_matches_study(workbook, capm.study(peers, prices, INDEX_NAME, **RATES))
    returns = compute_weekly_returns(prices)
    expected = compute_reference_summary(peers, returns, returns[INDEX_NAME], **RATES)
    actual = [workbook.read_value("Discount_rate"), workbook.read_value("Unlevered_beta_se")]
    assert_close(actual, [expected["wacc"], expected["se"]])


@pytest.mark.parametrize("engine", ENGINES)
def test_no_input_of_the_example_remains_beside_other_prices(engine):
    workbook, _, _ = fill_simulated_workbook(engine)
    assert workbook.read_column("Input_name", 5) == ["s0", "s1", "s2", "", ""]
    assert workbook.read_value("Discount_rate") == "n/a"
    assert isinstance(workbook.read_value("Relevered_beta"), float)
    [finding] = workbook.read_findings()
    assert finding.startswith("The WACC sheet needs the risk-free rate")


def test_invalid_input_gives_a_problem_and_no_result():
    """formulon recalculates only what an edit affects, so one workbook serves every case."""
    workbook, _, _ = fill_simulated_workbook("formulon", **RATES)
    wacc = workbook.read_value("Discount_rate")
    cases = [
        ("Risk_free", 4, "Risk-free rate must be a number"),
        ("Risk_free", 0.9, "Risk-free rate exceeds 25%"),
        ("Size_premium", 0.2, "Size premium exceeds 15%"),
        ("Size_premium", "2%", "Size premium must be a number"),
        ("Beta_of_debt", "none", "Debt beta must be a number"),
        ("Beta_of_debt", 2.9, "Debt beta is above"),
        ("Selected_debt_to_equity", 15, "far above every peer's"),
        ("Selected_tax_rate", "=1/0", "Selected tax rate must be a number"),
        ("Unlevering", "Miles", "Unlevering formula is not"),
        ("Input_debt", None, "Debt is blank"),
        ("Input_cash", -5, "Cash is -5"),
        ("Input_equity", 1e8, "units probably differ"),
        ("Input_equity", 0.1, "Net debt / equity is"),
        ("Input_tax", 25, "The tax rate is 25"),
        ("Input_include", "no", 'Include is "no"'),
        ("Input_supplied_beta", 115, "The supplied beta is 115"),
        ("Input_supplied_beta", 0, "The supplied beta is 0"),
        ("Peer_price_margin", "Date", "paste them into cell C1"),
        ("Input_name", "S1", "listed twice"),
        ("Input_name", None, "The name is blank"),
        ("Input_name", INDEX_NAME, "This is the index"),
        ("Input_header", "s9", "headings of the table on Peers were overwritten"),
        ("Input_overflow", "s21", "names below the table"),
        ("Peers_as_of", 60_000, "enter an earlier valuation date"),
        ("Peers_index", "DAX", "is headed DAX"),
        ("Peers_preset", "5Y M", "No included peer has a beta"),
        ("Peers_exclude", "splits", 'exclude contains "splits"'),
    ]
    for name, value, expected_text in cases:
        original_value = workbook.read_value(name)
        workbook.enter_values(**{name: value})
        assert (
            workbook.read_value("Discount_rate") == workbook.read_value("Relevered_beta") == "n/a"
        ), name
        assert (
            expected_text in f"{workbook.read_findings()[0]} {workbook.read_value('Input_message')}"
        )
        workbook.enter_values(**{name: original_value})
    assert workbook.read_value("Discount_rate") == wacc


def test_small_amount_gives_a_finding_and_a_result():
    workbook, _, _ = fill_simulated_workbook("formulon", **RATES)
    assert "very small" not in " ".join(workbook.read_findings())
    equity = workbook.read_value("Input_equity")
    workbook.enter_values(Input_cash=2e-5 * equity)
    assert "cash is very small" in " ".join(workbook.read_findings())
    workbook.enter_values(Input_cash=0, Input_debt=1e-4 * equity)
    assert "debt is very small" in " ".join(workbook.read_findings())
    assert workbook.read_value("Discount_rate") > 0


def test_remedies_give_the_result_of_a_study():
    options = {"rf_annual": 0.3, "premium": 0.08, "cost_of_debt": 0.33, "tax_rate": 0.2}
    workbook, peers, prices = fill_simulated_workbook("formulon", accept="rate", **options)
    workbook.paste_rows("Input_tax", [[None]] * len(peers))
    study = capm.study(peers.drop(columns="tax"), prices, INDEX_NAME, accept="rate", **options)
    assert_matches_study(workbook, study)

    workbook.paste_rows("Input_debt", [[None] * 3] * len(peers))
    enter_options(workbook, unlever="none")
    rates = {"rf_annual": 0.3, "premium": 0.08, "accept": "rate"}
    study = capm.study(peers[[]], prices, INDEX_NAME, unlever="none", **rates)
    assert_close(workbook.read_value("Discount_rate"), study.cost_of_equity)
    values = workbook.read_labeled_values("WACC").values()
    assert not any(str(value).startswith("#") for value in values)


def test_own_prices_beside_the_example_give_no_result():
    workbook = CapmWorkbook("formulon")
    workbook.paste_rows("Peer_price_area", [["MINE"], [10], [11]], column_offset=7)
    assert workbook.read_value("Discount_rate") == "n/a"
    assert "beside the simulated example" in workbook.read_findings()[0]


def test_overtyped_result_that_has_no_consistent_effect_is_a_finding():
    workbook, _, _ = fill_simulated_workbook("formulon", **RATES)
    assert workbook.read_findings() == []
    workbook.enter_values(Debt_share=0.4, Displayed_date=42_000, Input_raw_beta=1.5)
    subjects = [text.split(" was overtyped")[0] for text in workbook.read_findings()]
    assert subjects == ["Debt / total capital", "The valuation date on WACC", "A raw beta on Peers"]


@pytest.mark.parametrize("engine", ENGINES)
def test_supplied_beta_replaces_the_estimate(engine):
    workbook, peers, prices = fill_simulated_workbook(engine, **RATES)
    workbook.enter_values(Input_name="unlisted", Input_supplied_beta=1.4)
    peers = peers.rename({"s0": "unlisted"}).assign(beta_override=[1.4, None, None])
    assert_matches_study(workbook, capm.study(peers, prices, INDEX_NAME, **RATES))
    assert workbook.read_findings() == []


def test_beta_typed_on_the_wacc_sheet_is_reported_and_checked():
    workbook, _, _ = fill_simulated_workbook("formulon", **RATES)
    beta_offset = 5  # from the raw beta to the beta used
    for beta, expected_text in ((1.4, "stays in its row"), (140, "must be from"), ("1;4", "error")):
        workbook.paste_rows("Peer_raw_beta", [[beta]], column_offset=beta_offset)
        assert expected_text in workbook.read_findings()[0]
