"""The titles, labels and axes of the workbooks' native charts."""

import zipfile
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import as_prices, fit_slope, simulate_returns

RETURNS, MARKET = simulate_returns(600, 20)
LONG_NAME = " International Holdings Group plc"


@pytest.fixture
def report_path(tmp_path):
    return tmp_path / "report.xlsx"


def read_xml(path, part_name):
    with zipfile.ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read(part_name))


def read_chart(path, chart_number):
    return read_xml(path, f"xl/charts/chart{chart_number}.xml")


def test_rolling_chart_states_that_it_omits_assets_and_shortens_names(report_path):
    RETURNS.add_suffix(LONG_NAME).capm.fit(MARKET).to_excel(report_path)
    chart = read_chart(report_path, 1)
    assert chart.find(".//{*}title//{*}t").text.endswith("(6 of 20 assets)")
    assert chart.find(".//{*}ser/{*}tx//{*}v").text == "s0 International…oup plc"


def test_scatter_chart_title_states_the_slope(report_path):
    RETURNS[["s0", "s9"]].capm.fit(MARKET, method="blume").to_excel(report_path)
    title = read_chart(report_path, 3).find("{*}chart/{*}title")
    _, _, cell = title.find(".//{*}f").text.replace("$", "").partition("!")
    sheet = openpyxl.load_workbook(report_path, data_only=True)["Chart data"]
    expected = f"s9: OLS beta {fit_slope(RETURNS['s9'], MARKET):.2f}"
    assert sheet[cell].value == expected
    assert title.find(".//{*}v").text == expected


@pytest.mark.parametrize(("scale", "expected"), [(3, "0%"), (0.3, "0.0%"), (0.03, "0.00%")])
def test_scatter_axis_has_enough_decimals_for_small_returns(report_path, scale, expected):
    (scale * RETURNS["s0"]).capm.fit(MARKET).to_excel(report_path)
    _, y_axis = read_chart(report_path, 2).iterfind(".//{*}valAx")
    assert y_axis.find("{*}numFmt").get("formatCode") == expected


@pytest.mark.parametrize(
    ("window", "expected"), [((-1, 1), [-1, 1, 1]), ((0, 0), [-1, 1, 1]), ((-7, 58), [-10, 60, 5])]
)
def test_event_chart_labels_the_event_day(report_path, window, expected):
    RETURNS["s0"].capm.events(MARKET.index[[300, 400]], MARKET, window=window).to_excel(report_path)
    x_axis = read_chart(report_path, 1).find(".//{*}valAx")
    values = [x_axis.find(f".//{{*}}{tag}").get("val") for tag in ("min", "max", "majorUnit")]
    assert list(map(float, values)) == expected


def test_peer_chart_is_taller_for_long_names(tmp_path):
    row_counts = []
    for suffix in ("", LONG_NAME):
        prices, path = as_prices(RETURNS.add_suffix(suffix)), tmp_path / f"study{suffix}.xlsx"
        peers = pd.DataFrame({"debt": 1, "equity": 4, "tax": 0.25}, prices.columns)
        study = capm.study(
            peers, prices, as_prices(MARKET), rf_annual=0.04, premium=0.05, cost_of_debt=0.06
        )
        study.to_excel(path)
        first_row, last_row = read_xml(path, "xl/drawings/drawing1.xml").iterfind(".//{*}row")
        row_counts.append(int(last_row.text) - int(first_row.text))
    assert row_counts[1] > 1.3 * row_counts[0]
