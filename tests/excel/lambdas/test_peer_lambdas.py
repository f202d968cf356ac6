"""The formulas behind the peers sheets give the betas and the errors of `capm.study`."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm.excel.lambdas.peer_constants import RESULT_LABELS
from tests.excel.peer_cases import (
    INDEX_NAME,
    LAYOUTS,
    build_download_layout,
    build_pairs_layout,
    build_peer_case,
    build_stockhistory_layout,
    build_wide_layout,
)
from tests.support.capm_workbook import to_cell
from tests.support.data import fit_slope
from tests.support.engines import ENGINE_PARAMETERS, ENGINES, evaluate_calls
from tests.support.peers import compute_weekly_returns, simulate_peer_group

BATCH_SIZE = 6
SIMULATED_SEEDS = range(36)
REAL_SEEDS = range(36, 60)
MIN_AREA_ROWS = 70
STATISTICS = ["raw_beta", "raw_beta_se", "n", "r2"]


def build_fit_call(price_rows, peer_names, preset="2Y W", as_of="", exclude="", accept=""):
    """Return a call of ZCAPM_FIT_PEERS, whose area must end with a blank row and a blank column."""
    width = len(price_rows[0]) + 1
    area = [[*map(to_cell, cells), None] for cells in price_rows]
    area += [[None] * width] * max(1, MIN_AREA_ROWS - len(area))
    names = [[name] for name in [*peer_names, None]]
    return "ZCAPM_FIT_PEERS", [area, names, INDEX_NAME, preset, to_cell(as_of), exclude, accept]


def parse_results(rows):
    """Return a table with a row for the index and for each peer, and a column for each field."""
    columns = [cells[1:-1] for cells in rows[: len(RESULT_LABELS)]]
    return pd.DataFrame(dict(zip(RESULT_LABELS, columns, strict=True)))


def assert_matches_study(case, rows, context):
    results = parse_results(rows)
    index_row, peers = results.iloc[0], results.iloc[1:]
    actual = peers[STATISTICS].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    try:
        study = case.run_study()
    except capm.CapmError:
        assert np.isnan(actual).all(), context
        return
    expected = study.peers.loc[case.peers.index, ["raw_beta", "beta_se", "n", "r2"]].astype(float)
    expected[expected["raw_beta"].isna()] = np.nan
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-12, err_msg=str(context))
    assert (peers["message"][np.isnan(actual[:, 0])] != "").all(), context
    valuation_date = pd.Timestamp(study.assumptions["Valuation date"])
    assert index_row["valuation_date"] == to_cell(valuation_date), context


def assert_cases_match_study(case_by_seed, output_directory, engines=tuple(ENGINES)):
    calls = [
        build_fit_call(case.price_rows, case.peers.index, **case.options)
        for case in case_by_seed.values()
    ]
    for engine in engines:
        results = evaluate_calls(engine, calls, output_directory)
        for (seed, case), rows in zip(case_by_seed.items(), results, strict=True):
            assert_matches_study(case, rows, (engine, seed))


@pytest.fixture(scope="module")
def prices():
    _, peer_prices, index_prices = simulate_peer_group(peer_count=2, day_count=530)
    return peer_prices.assign(**{INDEX_NAME: index_prices})


def compute_expected_beta(prices, name):
    returns = compute_weekly_returns(prices)
    return pytest.approx(fit_slope(returns[name], returns[INDEX_NAME]), rel=1e-9)


def fit_peers(price_rows, peer_names, output_directory, **options):
    [rows] = evaluate_calls(
        "ironcalc", [build_fit_call(price_rows, peer_names, **options)], output_directory
    )
    return parse_results(rows)


@pytest.mark.parametrize("build_layout", LAYOUTS)
def test_each_layout_gives_the_betas_of_pandas(build_layout, prices, tmp_path):
    results = fit_peers(build_layout(prices), ["s1", " S0 "], tmp_path)
    expected = [compute_expected_beta(prices, name) for name in ("s1", "s0")]
    assert results["raw_beta"][1:].tolist() == expected


@pytest.mark.parametrize("name", [7203, "LOW", "Open", "DAY", "BRK.B"])
def test_ticker_is_not_read_as_a_price_or_a_field(name, prices, tmp_path):
    results = fit_peers(build_wide_layout(prices.rename(columns={"s0": name})), [name], tmp_path)
    assert results["raw_beta"][1] == compute_expected_beta(prices, "s0")


def test_exchange_code_and_failed_stockhistory_do_not_affect_a_peer(prices, tmp_path):
    rows = build_stockhistory_layout(prices.rename(columns={"s0": "XNAS:s0"}))
    for cells in rows:
        cells[2:4] = [None, None]
    rows[0][2] = "#VALUE!"
    results = fit_peers(rows, ["s0", "s1"], tmp_path)
    assert results["raw_beta"][1:].tolist() == [compute_expected_beta(prices, "s0"), ""]


def test_ticker_is_preferred_to_a_heading_with_the_same_letters(prices, tmp_path):
    rows = build_download_layout(prices.rename(columns={"s0": "LOW"}))
    rows[1] = ["Low" if heading == "Close" else heading for heading in rows[1]]
    results = fit_peers(rows, ["LOW"], tmp_path)
    assert results["raw_beta"][1] == compute_expected_beta(prices, "s0")


def test_titles_and_a_column_of_tickers_are_ignored(prices, tmp_path):
    header, *rows = build_wide_layout(prices)
    title = [None, 2024, None, None]
    request = ["Start Date", prices.index[0], None, None]
    header_rows = [title, [None] * 4, header, request]
    rows = [[*cells, None] for cells in header_rows] + [[*cells, "s0"] for cells in rows]
    results = fit_peers(rows, ["s0"], tmp_path)
    assert results["raw_beta"][1] == compute_expected_beta(prices, "s0")


def test_names_one_column_too_far_left_give_no_beta(prices, tmp_path):
    rows = build_wide_layout(prices)
    rows[0] = [*rows[0][1:], None]
    results = fit_peers(rows, ["s1"], tmp_path)
    assert results["raw_beta"][1] == ""
    assert "one column too far left" in results["message"][0]


def test_whole_prices_in_the_range_of_dates_are_not_read_as_dates(prices, tmp_path):
    prices = (prices / prices.iloc[0] * 40_000).round()
    results = fit_peers(build_wide_layout(prices), ["s1"], tmp_path)
    assert results["raw_beta"][1] == compute_expected_beta(prices, "s1")


@pytest.mark.parametrize(
    "convert_date",
    [
        lambda date: f"{date:%d.%m.%Y}",
        lambda date: f"{date:%b %d, %Y}",
        lambda date: int(f"{date:%Y%m%d}"),
    ],
)
def test_prices_beside_unreadable_dates_do_not_take_other_dates(convert_date, prices, tmp_path):
    rows = build_pairs_layout(prices)
    for cells in rows[1:]:
        cells[2] = convert_date(cells[2])
    results = fit_peers(rows, ["s0", "s1"], tmp_path)
    assert results["raw_beta"][1:].tolist() == [compute_expected_beta(prices, "s0"), ""]
    assert "date" in results["message"][2]


@pytest.mark.parametrize(
    ("convert_prices", "expected_text"),
    [
        (lambda table: table.rename(columns={"s1": "other"}), "is headed s1"),
        (lambda table: table[["s0", "s1", "s1", INDEX_NAME]], "several columns"),
        (lambda table: table.assign(s1=table["s1"].iloc[::5]), "are not daily"),
        (lambda table: table.assign(s1=table["s1"].map("{:.2f}".format)), "stored as text"),
    ],
)
def test_invalid_peer_has_a_reason_and_does_not_affect_another(
    convert_prices, expected_text, prices, tmp_path
):
    table = convert_prices(prices).iloc[:, ::-1]
    results = fit_peers(build_wide_layout(table), ["s0", "s1"], tmp_path)
    assert results["raw_beta"][1:].tolist() == [compute_expected_beta(prices, "s0"), ""]
    assert expected_text in results["message"][2]


@pytest.mark.parametrize("preset", ["W", "bloomberg", "2Y W adjusted", "", "weekly 2"])
def test_preset_must_be_a_window_and_a_frequency(preset, prices, tmp_path):
    results = fit_peers(build_wide_layout(prices), ["s0"], tmp_path, preset=preset)
    assert results["raw_beta"][1] == ""
    assert "preset is" in results["message"][0]


def test_prices_that_fill_the_area_are_rejected(prices, tmp_path):
    function_name, (area, *arguments) = build_fit_call(build_wide_layout(prices), ["s0"])
    [rows] = evaluate_calls("ironcalc", [(function_name, [area[:-1], *arguments])], tmp_path)
    assert "exceed the limit" in parse_results(rows)["message"][0]


def test_peer_with_a_constant_price_has_no_beta(tmp_path):
    _, prices, index_prices = simulate_peer_group(peer_count=2, day_count=540)
    table = prices.assign(s1=10.0, **{INDEX_NAME: index_prices})
    price_rows = [["Date", *table.columns], *map(list, table.itertuples())]
    (rows,) = evaluate_calls("ironcalc", [build_fit_call(price_rows, ["s0", "s1"])], tmp_path)
    results = parse_results(rows).set_index("name")
    assert results.loc["s0", "raw_beta"] > 0
    assert "does not change" in results.loc["s1", "message"]


def simulate_amounts(seed):
    """Return a peers table in which some debt, cash or equity is in other units, or is zero."""
    rng = np.random.default_rng(seed)
    peer_count = rng.integers(1, 9)
    amounts = np.exp(rng.normal([-1.5, -3, 0], [1.5, 1.5, 0.3], (peer_count, 3))) * 1000
    amounts[:, :2] *= rng.random((peer_count, 2)) > 0.15
    is_scaled = rng.random(peer_count) < rng.choice([0, 0.3, 1])
    amounts[is_scaled, rng.integers(3)] *= rng.choice([1e-6, 1e-3, 1e3])
    names = [f"s{index}" for index in range(peer_count)]
    return pd.DataFrame(amounts, names, ["debt", "cash", "equity"]).assign(tax=0.25)


def is_rejected_by_study(peers):
    try:
        capm.study(peers.assign(beta_override=1.0), as_of="2024-06-30")
    except capm.CapmError:
        return True
    return False


@pytest.mark.parametrize("engine", ENGINE_PARAMETERS)
def test_amounts_are_rejected_as_in_a_study(engine, tmp_path):
    tables = [simulate_amounts(seed) for seed in range(40)]
    inputs = [
        table.reset_index().assign(include=1, beta="").to_numpy().tolist() for table in tables
    ]
    calls = [("ZCAPM_CHECK_PEER_INPUTS", [rows, INDEX_NAME, "", 1]) for rows in inputs]
    row_messages = evaluate_calls(engine, calls, tmp_path)
    calls = [
        ("ZCAPM_CHECK_AMOUNT_UNITS", list(arguments))
        for arguments in zip(inputs, row_messages, strict=True)
    ]
    unit_messages = evaluate_calls(engine, calls, tmp_path)
    actual = [
        any(message for [message] in [*row_results, *unit_result])
        for row_results, unit_result in zip(row_messages, unit_messages, strict=True)
    ]
    assert actual == list(map(is_rejected_by_study, tables))
    assert 10 < sum(actual) < 30


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", [*SIMULATED_SEEDS, *REAL_SEEDS][::BATCH_SIZE])
def test_seeded_peers_match_the_study(first_seed, request, tmp_path):
    source_prices = request.getfixturevalue("real_prices") if first_seed in REAL_SEEDS else None
    seeds = range(first_seed, first_seed + BATCH_SIZE)
    case_by_seed = {seed: build_peer_case(seed, source_prices) for seed in seeds}
    assert_cases_match_study(case_by_seed, tmp_path)
