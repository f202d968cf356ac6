"""The event study workbook: from `capm events`, and as LibreOffice recalculates it."""

import io

import openpyxl
import pandas as pd
import pytest

from tests.support.data import as_prices, assert_close, simulate_returns
from tests.support.diagnostics import assert_contains
from tests.support.programs import assert_same_values, recalculate_workbook, run_capm
from tests.support.sample_files import write_workbook

pytestmark = pytest.mark.filterwarnings("ignore:Unable to read chart")  # in LibreOffice's copy
RETURNS, MARKET = simulate_returns(500, 3)
PRICES = as_prices(RETURNS.assign(INDEX=MARKET)).rename(columns={"s0": "=s0"})
EVENTS = [
    ("=s0", "2016-03-14"),
    ("s1", "2016-03-15"),
    ("s2", "2015-02-02"),  # too early to have an estimation period
    ("s2", "2016-07-09"),
    ("s1", "2016-10-20"),
]


@pytest.fixture
def workbook_path(tmp_path):
    return tmp_path / "output.xlsx"


def run_event_study(events=EVENTS):
    return PRICES.capm.events(events, "INDEX", units="prices", window=(-2, 2))


def run_events_command(events_path, workbook_path, *arguments):
    prices_path = workbook_path.with_name("prices.csv")
    PRICES.to_csv(prices_path)
    options = "--market", "INDEX", "--window", -2, 2, "-o", workbook_path
    return run_capm("events", events_path, prices_path, *options, *arguments)


def write_events_file(directory, file_type):
    """Write `EVENTS` with an extra column "What", and return the path."""
    rows = [[asset, pd.Timestamp(date), "@news"] for asset, date in EVENTS]
    if file_type == "workbook":
        escaped_rows = [[f"'{asset}", *cells] for asset, *cells in rows]
        table = [["Deals"], [], ["Ticker", "Event date", "What"], *escaped_rows]
        return write_workbook(directory / "events.xlsx", {"About": [["x"]], "List": table})
    if file_type == "csv":
        header, template = "asset,date,What", "{},{:%Y-%m-%d},{}"
    else:
        header, template = "Deals\nASSET;DATE_FORMAT;What", "\n{};{:%d.%m.%Y};{}"
    path = directory / "events.csv"
    path.write_text("\n".join([header, *(template.format(*row) for row in rows), "Source: us"]))
    return path


def read_values(sheet, cell_range):
    return [[cell.value for cell in row] for row in sheet[cell_range]]


@pytest.mark.parametrize("file_type", ["csv", "european csv", "workbook"])
def test_command_prints_the_cars_and_keeps_names_as_text(file_type, workbook_path, tmp_path):
    events_path = write_events_file(tmp_path, file_type)
    result = run_events_command(events_path, workbook_path, "--format", "csv")
    table = pd.read_csv(io.StringIO(result.stdout))
    assert_close(table[["car", "se", "p"]], run_event_study().cars[["car", "se", "p"]])
    assert table.loc[0, ["asset", "What"]].tolist() == ["'=s0", "'@news"]
    assert openpyxl.load_workbook(workbook_path)["Events"]["A2"].data_type == "s"


def test_command_without_an_events_file_fails(workbook_path, tmp_path):
    result = run_events_command(tmp_path / "prices.csv", workbook_path)
    assert result.exit_code == 1
    assert_contains(result.stderr, "prices.csv", "events", "first")


def test_stored_values_equal_the_results(workbook_path):
    study = run_event_study()
    study.to_excel(workbook_path)
    book = openpyxl.load_workbook(workbook_path, data_only=True)
    assert_close(read_values(book["Summary"], "B9:C12"), study.summary()[["statistic", "p"]])
    assert_close(read_values(book["Summary"], "B33:D37"), study.path())
    assert_close(read_values(book["Events"], "E2:H6"), study.cars[["car", "se", "t", "p"]])


@pytest.mark.slow
@pytest.mark.parametrize("events", [EVENTS, EVENTS[:1]])
def test_recalculation_reproduces_the_stored_values(events, workbook_path, tmp_path):
    run_event_study(events).to_excel(workbook_path)
    assert assert_same_values(workbook_path, recalculate_workbook(workbook_path, tmp_path)) > 20


@pytest.mark.slow
def test_event_without_a_car_cannot_be_included(workbook_path, tmp_path):
    study = run_event_study()
    study.to_excel(workbook_path)
    sheet = recalculate_workbook(workbook_path, tmp_path, "Events", "D4", "1")["Summary"]
    assert_close(read_values(sheet, "B9:B12"), study.summary()[["statistic"]])
    assert not sheet["A13"].value


@pytest.mark.slow
def test_event_can_be_excluded(workbook_path, tmp_path):
    run_event_study().to_excel(workbook_path)
    sheet = recalculate_workbook(workbook_path, tmp_path, "Events", "D3", "0")["Summary"]
    expected = run_event_study([EVENTS[0], *EVENTS[2:]]).summary()
    assert_close(sheet["B4"].value, expected["mean_car"].iloc[0])
    # The fourth test uses the correlation of all the events, which is a fixed value.
    assert_close(read_values(sheet, "B9:C11"), expected[["statistic", "p"]][:3])
    assert "approximate" in sheet["A13"].value


def test_events_of_undated_returns_show_their_row_numbers(tmp_path):
    returns, market = simulate_returns(400)
    frame = returns.assign(market=market).reset_index(drop=True)
    frame.capm.events([("s0", 300), ("s1", 350)]).to_excel(tmp_path / "rows.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "rows.xlsx")["Events"]
    assert [[cell.value for cell in row] for row in sheet["B2:C3"]] == [[300, 300], [350, 350]]
