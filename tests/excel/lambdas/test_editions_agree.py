"""The named LAMBDAs, in two engines, give the same numbers and errors as the Python functions."""

import pytest

from pandas_capm import excel
from pandas_capm.excel.lambdas.definitions import list_public_names
from tests.excel.exclusion_cases import build_exclusion_call, build_invalid_column_call
from tests.excel.finding_cases import CASES, build_price_tables, build_return_ranges
from tests.support.data import simulate_rates, simulate_returns, to_excel_cells
from tests.support.engines import ENGINE_PARAMETERS, ENGINES, evaluate_calls, to_approximate_row
from tests.support.worksheet_cases import build_call

BATCH_SIZE = 10  # formulon's time per call grows with the number of sheets.
SIMULATED_SEEDS = range(240)
REAL_SEEDS = range(240, 400)
# One call of each function that returns numbers, and two that return errors.
QUICK_SEEDS = (1, 2, 3, 4, 5, 9, 10, 12, 15, 18, 23, 34, 39, 50)
# The LAMBDAs detect a cell that was deleted from this short sample, and Python does not.
SEEDS_REJECTED_ONLY_BY_LAMBDAS = {24}
# These have so many jumps that the engines take several seconds to date them.
SLOW_CASES = ("volatile with errors", "later percent")
CASE_PARAMETERS = [
    pytest.param(name, marks=pytest.mark.slow) if name in SLOW_CASES else name for name in CASES
]


def remove_messages(function_name, result):
    """Return the rows of a result, without the text that each edition words differently."""
    rows = result if isinstance(result, list) else [[result]]
    if function_name != "CAPM_CHECK":
        return [row for row in rows if row[0] not in ("note", "findings")]
    message = rows[0][0]
    if message.startswith("OK"):
        return [[message.split(". ")[0].removesuffix(".")]]
    return [[message.split(":")[0]]]


def assert_editions_agree(calls_by_seed, output_directory, engines=tuple(ENGINES)):
    """Compare the result of each call in each engine with that of the Python function."""
    calls = list(calls_by_seed.values())
    results_by_engine = {
        engine: evaluate_calls(engine, calls, output_directory) for engine in engines
    }
    for index, (seed, (function_name, arguments)) in enumerate(calls_by_seed.items()):
        if seed in SEEDS_REJECTED_ONLY_BY_LAMBDAS:
            python_result = "#VALUE!"
        else:
            python_result = getattr(excel, function_name)(*arguments)
        expected = list(map(to_approximate_row, remove_messages(function_name, python_result)))
        for engine, results in results_by_engine.items():
            actual = remove_messages(function_name, results[index])
            assert actual == expected, (engine, seed, function_name)


def test_editions_agree_on_a_call_of_every_function(tmp_path):
    calls_by_seed = {seed: build_call(seed) for seed in QUICK_SEEDS}
    capm_names = {name for name in list_public_names() if name.startswith("CAPM_")}
    assert {name for name, _ in calls_by_seed.values()} == capm_names
    assert_editions_agree(calls_by_seed, tmp_path, engines=["ironcalc"])


@pytest.mark.parametrize("first_values", [(37.4, 1848.0), (1e20, 0.01)])
def test_editions_reject_an_impossible_first_return(first_values, tmp_path):
    returns, market = simulate_returns(120, 1)
    returns.iloc[0], market.iloc[0] = first_values
    arguments = [to_excel_cells(returns), to_excel_cells(market)]
    assert excel.CAPM_BETA(*arguments) == "#VALUE!"
    assert_editions_agree({0: ("CAPM_BETA", arguments)}, tmp_path, engines=["ironcalc"])


@pytest.mark.parametrize("engine", ENGINE_PARAMETERS)
@pytest.mark.parametrize("case_name", CASE_PARAMETERS)
def test_editions_agree_on_each_kind_of_finding(case_name, engine, tmp_path):
    ranges, tables = build_return_ranges(case_name), build_price_tables(case_name)
    calls = [
        ("CAPM_BETA", ranges),
        ("CAPM_SUMMARY", ranges),
        ("CAPM_CHECK", ranges),
        ("CAPM_ROLLING_BETA", [*ranges, 40]),
        ("CAPM_PRICE_BETA", [*tables, "1Y W"]),
        ("CAPM_PRICE_SUMMARY", tables),
        ("CAPM_CHECK", tables),
    ]
    assert_editions_agree(dict(enumerate(calls)), tmp_path, engines=[engine])


def test_editions_agree_on_constant_prices_and_an_excluded_small_split(tmp_path):
    split_tables = build_price_tables("3-for-2 split")
    calls = [("CAPM_PRICE_BETA", [*split_tables, None, None, "split"])]
    asset_table, market_table = split_tables
    for price, expected_beta in [(1.0, 0), (10.0, 0), (37.5, "#VALUE!")]:
        tables = [[[date, price] for date, _ in asset_table], market_table]
        assert excel.CAPM_PRICE_BETA(*tables) == expected_beta
        calls.append(("CAPM_PRICE_BETA", tables))
    assert "3-for-2" in excel.CAPM_CHECK(*split_tables)
    assert_editions_agree(dict(enumerate(calls)), tmp_path, engines=["ironcalc"])


def test_editions_agree_on_accepted_findings(tmp_path):
    calls = [
        ("CAPM_SUMMARY", [*build_return_ranges("21-row overlap"), *[None] * 4, "overlap"]),
        ("CAPM_CHECK", [*build_return_ranges("cash strategy"), *[None] * 4, "frozen"]),
        ("CAPM_BETA", [*build_return_ranges("constant growth"), *[None] * 3, "all"]),
        ("CAPM_ROLLING_BETA", [*build_return_ranges("spike"), 40, None, None, "spike"]),
        ("CAPM_ROLLING_BETA", [*build_return_ranges("later shift"), 40, None, None, "shift"]),
    ]
    assert_editions_agree(dict(enumerate(calls)), tmp_path, engines=["ironcalc"])


@pytest.mark.parametrize("missing_rows", [slice(10), slice(-15, None)])
def test_editions_agree_on_a_short_rate_history(missing_rows, tmp_path):
    returns, market = simulate_returns(120, 2)
    returns.iloc[:30, 1] = None
    rates = simulate_rates(market)
    rates.iloc[missing_rows] = None
    assets, market, rates = map(to_excel_cells, (returns, market, rates))
    calls = [
        ("CAPM_BETA", [assets, market, rates]),
        ("CAPM_SUMMARY", [assets, market, rates]),
        ("CAPM_CHECK", [assets, market, rates]),
        ("CAPM_ROLLING_BETA", [assets, market, 40, rates]),
    ]
    assert_editions_agree(dict(enumerate(calls)), tmp_path, engines=["ironcalc"])


@pytest.mark.parametrize("missing_count", [2, 3])
def test_editions_agree_on_an_asset_that_ends_within_the_last_week(missing_count, tmp_path):
    asset_table, market_table = build_price_tables("clean")
    # The market ends on a Wednesday, so this many days are missing from the week before.
    arguments = [asset_table[: -3 - missing_count], market_table, "W"]
    assert_editions_agree({0: ("CAPM_PRICE_SUMMARY", arguments)}, tmp_path, engines=["ironcalc"])


@pytest.mark.parametrize(
    "case_name", ["slow reversal", "repeated jumps", "frozen", "cash strategy", "later shift"]
)
def test_rolling_beta_is_the_same_without_later_rows(case_name, tmp_path):
    asset, market = build_return_ranges(case_name)
    # The changes that begin within the series begin in row 117.
    row_counts = [len(asset), 45, 116, 117, 119, 125, 127, 140, 200]
    calls = [("CAPM_ROLLING_BETA", [asset[:count], market[:count], 40]) for count in row_counts]
    python_results = [excel.CAPM_ROLLING_BETA(*arguments) for _, arguments in calls]
    for full_rows, *shorter_results in (
        python_results,
        evaluate_calls("ironcalc", calls, tmp_path),
    ):
        for rows in shorter_results:
            assert rows == list(map(to_approximate_row, full_rows[: len(rows)]))


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", SIMULATED_SEEDS[::BATCH_SIZE])
def test_editions_agree_on_simulated_prices(first_seed, tmp_path):
    seeds = range(first_seed, first_seed + BATCH_SIZE)
    assert_editions_agree({seed: build_call(seed) for seed in seeds}, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", REAL_SEEDS[::BATCH_SIZE])
def test_editions_agree_on_real_prices(first_seed, real_prices, tmp_path):
    seeds = range(first_seed, first_seed + BATCH_SIZE)
    assert_editions_agree({seed: build_call(seed, real_prices) for seed in seeds}, tmp_path)


@pytest.mark.slow
def test_editions_agree_on_each_excluded_kind(tmp_path):
    exclude = "scale, spike, shift, frozen, split"
    calls = []
    for case_name in ("slow reversal", "frozen start", "cash strategy", "later shift"):
        ranges = build_return_ranges(case_name)
        calls.append(("CAPM_SUMMARY", [*ranges, None, None, None, exclude]))
        calls.append(("CAPM_ROLLING_BETA", [*ranges, 40, None, exclude]))
    calls.append(("CAPM_RESIDUALS", [*build_return_ranges("outlier"), None, "outlier"]))
    calls.append(("CAPM_ROLLING_BETA", [*build_return_ranges("outlier"), 40, None, "outlier"]))
    assert_editions_agree(dict(enumerate(calls)), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("build_seeded_call", [build_exclusion_call, build_invalid_column_call])
@pytest.mark.parametrize("first_seed", range(0, 20, BATCH_SIZE))
def test_editions_agree_on_exclusions_and_invalid_columns(first_seed, build_seeded_call, tmp_path):
    seeds = range(first_seed, first_seed + BATCH_SIZE)
    assert_editions_agree({seed: build_seeded_call(seed) for seed in seeds}, tmp_path)


def test_editions_reject_annual_alpha_for_a_table_in_percent(tmp_path):
    ranges = [to_excel_cells(100 * returns) for returns in simulate_returns(60, 2)]
    assert_editions_agree({0: ("CAPM_ALPHA", [*ranges, None, 252])}, tmp_path, engines=["ironcalc"])
