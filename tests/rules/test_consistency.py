"""Every data layout and every interface gives the same estimates, or else raises an error."""

import json
import warnings
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd

from pandas_capm import CapmError, CapmWarning, excel
from pandas_capm.cli.formatting import format_flag
from tests.support import programs
from tests.support.cases import (
    RESULT_COLUMNS,
    assert_same_estimates,
    build_panel,
    generate_case,
    is_error,
)
from tests.support.data import assert_close, to_excel_cells


def find_common_dates(case, *results):
    """Return the window end dates that all `results` report, or None to compare every row.

    A long table reports a window only on the dates where the asset has a row.
    """
    date_sets = [
        set(result.index.get_level_values(-1)) for result in results if not is_error(result)
    ]
    if case.window and date_sets:
        return list(set.intersection(*date_sets))
    return None


def assert_wide_matches_long(case, wide_result, long_result):
    assert is_error(wide_result) == is_error(long_result)
    for name in case.assets:
        dates = None
        if not is_error(long_result) and name in long_result.index:
            dates = find_common_dates(case, long_result.loc[[name]])
        assert_same_estimates(wide_result, long_result, name, dates)


def test_single_asset_matches_as_series_frame_and_panel(seed):
    case = generate_case(seed)
    case = replace(case, assets={"A": case.assets["A"].rename("A")})
    expected = case.run_summary(case.assets["A"].capm)
    for accessor in (case.to_wide_table().capm, case.to_panel(seed)):
        actual = case.run_summary(accessor)
        assert is_error(actual) == is_error(expected)
        if is_error(expected):
            assert actual.fixes == expected.fixes
        assert_same_estimates(expected, actual, "A", find_common_dates(case, expected, actual))


def test_wide_table_matches_long_table(seed):
    case = generate_case(seed).with_shared_dates()
    wide_result = case.run_summary(case.to_wide_table().capm)
    long_result = case.run_summary(case.to_panel(seed))
    assert_wide_matches_long(case, wide_result, long_result)


def test_market_can_be_a_column_or_an_asset_id(seed):
    case = generate_case(seed)
    wide_table = case.to_wide_table().join(case.market, how="outer")
    shared_columns = ["date", "index"]
    rf_column = None
    if isinstance(case.rf, pd.Series):
        rf_column = "rate"
        wide_table = wide_table.assign(rate=case.rf)
        shared_columns.append(rf_column)
    long_table = wide_table.reset_index().melt(shared_columns, var_name="id", value_name="ret")
    # The market column defines the calendar, so an absent row counts as a missing value.
    # Asset A keeps all its rows, so that the table has every market date.
    long_table = long_table[long_table["ret"].notna() | (long_table["id"] == "A")]
    wide_result = case.run_summary(wide_table.capm, "index", rf_column)
    long_result = case.run_summary(build_panel(long_table), "index", rf_column)
    assert_wide_matches_long(case, wide_result, long_result)

    panel_with_market = replace(case, assets=case.assets | {"index": case.market}).to_panel()
    series_market_result = case.run_summary(case.to_panel())
    id_market_result = case.run_summary(panel_with_market, "index")
    for name in case.assets:
        assert_same_estimates(series_market_result, id_market_result, name)


def build_cli_flags(options):
    """Convert Python keyword arguments to command-line arguments."""
    flags = []
    for option, value in options.items():
        if value is None:
            continue
        if isinstance(value, pd.Timestamp):
            value = f"{value:%Y-%m-%d}"
        elif isinstance(value, list):
            value = ",".join(value)
        value_count = 2 if option == "prior" else 1
        tokens = format_flag(option, value).split(" ", value_count)
        flags += [token.strip('"') for token in tokens]
    return flags


def test_cli_and_report_match_pandas(seed, tmp_path, monkeypatch):
    case = replace(generate_case(seed), window=None).map_series(pd.Series.dropna)
    if isinstance(case.options.get("rf_annual"), pd.Series) or isinstance(case.rf, pd.Series):
        case = replace(case, rf=None, options=case.options | {"rf_annual": 0.02})
    units = case.options.get("units", "decimal")
    case.options["units"] = units if isinstance(units, dict) else {"assets": units, "market": units}
    monkeypatch.chdir(tmp_path)
    for name, series in (case.assets | {"index": case.market}).items():
        series.rename(name).to_csv(f"{name}.csv")
    arguments = [f"{name}.csv" for name in case.assets] + ["--market", "index.csv"]
    arguments += build_cli_flags(case.options | {"rf": case.rf})

    expected = case.run_summary(case.to_panel())
    result = programs.run_capm("beta", *arguments, "--format", "json")
    assert bool(result.exit_code) == is_error(expected), result.stderr
    if result.exit_code:
        return
    if case.options["units"]["assets"] == "percent":  # The CLI always prints decimals.
        expected[["alpha", "alpha_se"]] /= 100
    actual = pd.DataFrame(json.loads(result.stdout))[RESULT_COLUMNS].astype(float)
    assert_close(actual, expected, rtol=1e-7)

    if seed % 8 == 1:
        assert programs.run_capm("report", *arguments).exit_code == 0
        sheet = openpyxl.load_workbook("beta.xlsx", data_only=True)["Summary"]
        beta_cells = [sheet[f"B{row}"].value for row in (5, 6, 7)]
        report_betas = [np.nan if cell == "n/a" else cell for cell in beta_cells]
        assert_close(report_betas, expected["beta"], rtol=1e-7)


def call_or_nan(function, *args, **kwargs):
    """Return the result of the call, or NaN if it raises CapmError."""
    try:
        with warnings.catch_warnings(action="ignore", category=CapmWarning):
            return function(*args, **kwargs)
    except CapmError:
        return np.nan


def flatten_cells(result):
    """Flatten a worksheet function's result, with NaN for text such as "#VALUE!"."""
    cells = np.ravel(np.array(result, object))
    return [np.nan if isinstance(cell, str) else cell for cell in cells]


def to_dated_range(prices):
    return [[date.to_pydatetime(), price] for date, price in prices.items()]


def assert_price_function_matches_pandas(case, options):
    options = options | {"as_of": case.options.get("as_of")}
    # The worksheet function's `recipe` argument takes either a preset or a frequency.
    recipe_option = "preset" if "preset" in case.options else "freq"
    recipe = case.options[recipe_option]
    prices, market_prices = case.assets["A"].dropna(), case.market.dropna()
    actual = excel.CAPM_PRICE_BETA(
        to_dated_range(prices), to_dated_range(market_prices), recipe, **options
    )
    options[recipe_option] = recipe
    expected = call_or_nan(prices.capm.beta, market_prices, units="prices", **options)
    assert_close(flatten_cells(actual), expected)


def assert_return_functions_match_pandas(case, options):
    returns = case.to_wide_table().join(case.market).reset_index(drop=True)
    market = returns.pop("index")
    method = case.options.get("method")
    ranges = to_excel_cells(returns), to_excel_cells(market)

    actual = excel.CAPM_BETA(*ranges, None, method, **options)
    expected = call_or_nan(returns.capm.beta, market, method=method, **options)
    assert_close(flatten_cells(actual), np.ravel(expected))

    actual = excel.CAPM_ALPHA(*ranges, 1e-4, **options)
    expected = call_or_nan(returns.capm.alpha, market, 1e-4, **options)
    assert_close(flatten_cells(actual), np.ravel(expected))

    actual = excel.CAPM_ROLLING_BETA(*ranges, 30, **options)
    expected = call_or_nan(returns.capm.rolling(30).beta, market, **options)
    assert_close(flatten_cells(actual), np.ravel(expected))


def test_worksheet_functions_match_pandas(seed):
    case = generate_case(seed)
    options = {name: case.options.get(name) for name in ("exclude", "accept")}
    if case.options.get("units") == "prices":
        assert_price_function_matches_pandas(case, options)
    else:
        assert_return_functions_match_pandas(case, options)
