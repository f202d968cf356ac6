"""Tests of `capm report`. tests/report covers the contents of the workbook."""

from pathlib import Path

import openpyxl
import pytest

from tests.cli.sample_data import MARKET, RETURNS, RF
from tests.support.data import assert_close, fit_slope
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")

ARGUMENTS = "report", "s0.csv", "--market", "index.csv", "-o", "beta.xlsx"


def test_report_applies_the_preset_and_adds_a_sensitivity_analysis():
    assert run_capm(*ARGUMENTS, "--preset", "bloomberg").exit_code == 0
    workbook = openpyxl.load_workbook("beta.xlsx", data_only=True)
    expected_sheets = ["Summary", "Sensitivity", "Method", "Data", "Prices", "Chart data"]
    assert workbook.sheetnames == expected_sheets

    adjusted_beta, raw_beta = workbook["Summary"]["B5"].value, workbook["Summary"]["L5"].value
    assert_close(adjusted_beta, 0.67 * raw_beta + 0.33)
    one_year_beta = workbook["Sensitivity"]["C5"].value
    assert_close(one_year_beta, fit_slope(RETURNS["s0"][-252:], MARKET))


def test_sensitivity_uses_the_risk_free_rate():
    arguments = "report", "returns.csv", "--market=SPY", "--rf=bills", "-o", "beta.xlsx"
    assert run_capm(*arguments).exit_code == 0
    sheet = openpyxl.load_workbook("beta.xlsx", data_only=True)["Sensitivity"]
    assert_close(sheet["C5"].value, fit_slope((RETURNS["s0"] - RF)[-252:], MARKET - RF))
    assert not sheet["A3"].value


def test_sensitivity_omits_the_rate_only_where_it_is_unavailable():
    # The first rate is dated a month after the first daily return.
    (12 * RF.resample("ME").sum()).rename("rate").to_csv("rates.csv")
    flags = "--rf=rates.csv", "--rf-units=decimal", "--preset=2Y M"
    assert run_capm(*ARGUMENTS, *flags).exit_code == 0
    book = openpyxl.load_workbook("beta.xlsx", data_only=True)
    sheet = book["Sensitivity"]
    assert_close(sheet["C5"].value, fit_slope(RETURNS["s0"][-252:], MARKET))
    assert_close(sheet["D11"].value, book["Summary"]["B5"].value)
    assert "omit the risk-free rate" in sheet["A3"].value


def test_existing_file_is_overwritten_only_with_force():
    output_path = Path("beta.xlsx")
    output_path.write_bytes(b"original")
    assert "--force" in run_capm(*ARGUMENTS).stderr
    assert output_path.read_bytes() == b"original"
    assert run_capm(*ARGUMENTS, "--force").exit_code == 0
    assert "Summary" in openpyxl.load_workbook(output_path)
