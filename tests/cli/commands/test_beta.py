"""Tests of `capm beta`."""

import io
import json
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pandas_capm import excel
from tests.cli.sample_data import MARKET, RETURNS, RF
from tests.support.data import (
    as_prices,
    assert_close,
    fit_slope,
    simulate_factors,
    simulate_rates,
    simulate_returns,
    to_excel_cells,
)
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")


def run_beta(command_line):
    """Return the JSON output of a successful `capm beta` as a table indexed by asset."""
    result = run_capm("beta", *command_line.split(), "--format", "json")
    assert result.exit_code == 0, result.stderr
    return pd.DataFrame(json.loads(result.stdout)).set_index("asset")


def test_pandas_excel_and_the_command_return_the_same_summary():
    returns, market = simulate_returns(missing_fraction=0.1)
    rf = simulate_rates(market)
    returns.assign(SPY=market, bills=rf).to_csv("incomplete.csv")
    expected = returns.capm.summary(market, rf, cov="newey-west").select_dtypes("number")

    cli_summary = run_beta("incomplete.csv --market SPY --rf bills --cov newey-west")
    assert_close(cli_summary[expected.columns], expected, rtol=1e-9)

    excel_rows = excel.CAPM_SUMMARY(
        to_excel_cells(returns), to_excel_cells(market), to_excel_cells(rf), 252, "newey-west"
    )
    excel_summary = pd.DataFrame({row[0]: row[1:] for row in excel_rows})
    assert_close(excel_summary[expected.columns], expected, rtol=1e-12)


def test_monthly_fit_of_price_files_converts_a_file_of_annual_rates():
    pd.Series(4.0, pd.date_range("2014-12-01", "2017-06-01"), name="DGS3MO").to_csv("rates.csv")
    summary = run_beta("s0.csv s1.csv --market index.csv --rf rates.csv --freq M")

    monthly_rf = 1.04 ** (1 / 12) - 1
    asset_excess, market_excess = (
        as_prices(returns).resample("ME").last().pct_change()[1:-1] - monthly_rf
        for returns in (RETURNS["s1"], MARKET)
    )
    expected_beta = fit_slope(asset_excess, market_excess)
    expected_alpha = asset_excess.mean() - expected_beta * market_excess.mean()
    assert_close(summary.loc["s1", ["beta", "alpha"]], [expected_beta, expected_alpha])


def test_ken_french_file_supplies_the_market_rf_and_factors():
    factors = simulate_factors(MARKET)
    french_table = 100 * factors.assign(**{"Mkt-RF": MARKET - RF, "RF": RF})
    french_table.rename_axis(None).to_csv("french.csv", date_format="%Y%m%d")

    summary = run_beta("s0.csv --market french.csv")
    assert_close(summary["beta"], fit_slope((RETURNS["s0"] - RF)[1:], MARKET - RF))

    summary = run_beta("s0.csv --market french.csv --factors SMB,HML")
    assert_close(summary["beta"], RETURNS["s0"][1:].capm.beta(MARKET, RF, factors=factors))
    assert "forecast" not in summary

    design = np.column_stack([np.ones(len(MARKET)), MARKET - RF, factors])[1:]
    expected_loadings = np.linalg.lstsq(design, (RETURNS["s0"] - RF)[1:], rcond=None)[0][2:]
    assert_close(summary.loc["s0", ["beta_SMB", "beta_HML"]], expected_loadings)
    output = run_capm("beta", "s0.csv", "--market", "french.csv", "--factors", "SMB,HML").stdout
    for expected_text in ("SMB beta", "HML t", f"{expected_loadings[1]:.4f}"):
        assert expected_text in output


def test_table_lists_beta_the_assumptions_and_the_source_column():
    output = run_capm("beta", "s0.csv", "--market", "index.csv", "--rf-annual", "0.04").stdout
    expected_beta = fit_slope(RETURNS["s0"][1:], MARKET)
    for expected_text in (f"{expected_beta:.4f}", "daily", "4.00%", "'Adj Close'"):
        assert expected_text in output


def test_csv_escapes_an_asset_name_that_looks_like_a_formula():
    RETURNS.rename(columns={"s0": "=CMD()"}).assign(market=MARKET).to_csv("formula.csv")
    table = pd.read_csv(io.StringIO(run_capm("beta", "formula.csv", "--format", "csv").stdout))
    forecast_columns = ["forecast", "forecast_low", "forecast_high"]
    assert list(table) == ["asset", *RETURNS.capm.summary(MARKET), *forecast_columns]
    assert table["asset"].tolist() == ["'=CMD()", "s1", "s2"]


@pytest.mark.parametrize(
    ("flags", "is_daily"),
    [([], True), (["--preset", "1Y D"], True), (["--freq=W"], False), (["--preset=yahoo"], False)],
)
def test_forecast_is_shown_only_for_a_daily_fit(flags, is_daily):
    for output_format in ("table", "csv", "json"):
        result = run_capm("beta", "--example", *flags, "--format", output_format)
        assert result.exit_code == 0
        assert ("forecast" in (result.stdout + result.stderr).lower()) == is_daily
    assert run_capm("report", "--example", *flags, "-o", "forecast.xlsx", "--force").exit_code == 0
    summary_rows = openpyxl.load_workbook("forecast.xlsx").worksheets[0].values
    assert any("Forecast beta" in row for row in summary_rows)


def test_percent_returns_are_printed_as_decimals():
    (100 * RETURNS).to_csv("assets_percent.csv")
    (100 * MARKET).to_csv("market_percent.csv")
    summary = run_beta("assets_percent.csv --market market_percent.csv --units percent")
    assert_close(summary[["beta", "alpha"]].T, np.polyfit(MARKET, RETURNS, 1))


def test_percent_units_are_rejected_for_a_decimal_market():
    (100 * RETURNS).to_csv("assets_percent.csv")
    MARKET.to_csv("market_decimal.csv")
    result = run_capm(
        "beta", "assets_percent.csv", "--market", "market_decimal.csv", "--units", "percent"
    )
    assert result.exit_code == 1
    assert "--units assets=percent,market=decimal" in result.stderr


def test_percent_units_do_not_apply_to_a_price_file():
    (100 * MARKET).to_csv("market_percent.csv")
    summary = run_beta("s0.csv --market market_percent.csv --units percent")
    assert_close(summary["beta"], fit_slope(RETURNS["s0"][1:], MARKET))


def test_excess_flag_without_a_value_applies_to_all_assets():
    summary = run_beta("returns.csv --market SPY --excess --rf bills")
    assert_close(summary[["beta", "alpha"]].T, np.polyfit(MARKET - RF, RETURNS, 1))


def test_wildcard_selects_files_in_sorted_order(data_directory):
    directory = data_directory / "peers [old]"
    directory.mkdir()
    for name in ("s1.csv", "s0.csv"):
        shutil.copy(name, directory)
    result = run_capm("beta", directory / "*.csv", "--market", "index.csv", "--format", "json")
    assert [row["asset"] for row in json.loads(result.stdout)] == ["s0", "s1"]
