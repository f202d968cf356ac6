"""How the CLI, the worksheet functions and the report show findings."""

import json

import openpyxl
import pandas as pd

from pandas_capm import excel
from tests.support import programs
from tests.support.data import assert_close, to_excel_cells
from tests.support.diagnostics import FAIL_ON_WARNING
from tests.validation.anomalies import MARKET_PRICES, PRICES, insert_anomaly

pytestmark = FAIL_ON_WARNING


def to_excel_table(frame):
    """Return a range with a header row and a date column."""
    rows = [["Date", *frame.columns]]
    for date, cells in zip(frame.index, to_excel_cells(frame), strict=True):
        rows.append([date.to_pydatetime(), *cells])
    return rows


def test_every_interface_lists_the_same_findings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prices = PRICES.assign(
        s0=insert_anomaly(PRICES["s0"], "7-for-1 split"),
        s1=insert_anomaly(PRICES["s1"], "forward fill"),
    )
    prices.join(MARKET_PRICES).to_csv("prices.csv")
    expected = prices.capm.check(MARKET_PRICES, units="prices")

    cli_arguments = "prices.csv", "--market", "index"
    cli_output = programs.run_capm("check", *cli_arguments, "--format", "json").stdout
    excel_tables = to_excel_table(prices), to_excel_table(MARKET_PRICES.to_frame())
    header, *rows = excel.CAPM_CHECK(*excel_tables, as_table=True)
    text_columns = ["asset", "kind", "detail"]
    for actual in (pd.DataFrame(json.loads(cli_output)), pd.DataFrame(rows, columns=header)):
        assert (
            actual[text_columns].to_numpy().tolist() == expected[text_columns].to_numpy().tolist()
        )
        assert_close(actual["beta_without"], expected["beta_without"])
    assert excel.CAPM_CHECK(*excel_tables).startswith("Problem")

    assert "--exclude split" in programs.run_capm("report", *cli_arguments).stdout
    sheet = openpyxl.load_workbook("beta.xlsx")["Summary"]
    sheet_text = " ".join(str(cell) for row in sheet.iter_rows(values_only=True) for cell in row)
    assert all(detail in sheet_text for detail in expected["detail"])


def test_cli_prints_an_extreme_accepted_alpha_in_scientific_notation(tmp_path):
    asset_path, market_path = tmp_path / "s0.csv", tmp_path / "index.csv"
    insert_anomaly(PRICES["s0"], "permanent scale change")[600:800].to_csv(asset_path)
    MARKET_PRICES.to_csv(market_path)
    output = programs.run_capm(
        "beta", asset_path, "--market", market_path, "--accept", "all"
    ).stdout
    fields = output.splitlines()[1].split()
    assert max(map(len, fields)) < 13
    assert "e+" in output
