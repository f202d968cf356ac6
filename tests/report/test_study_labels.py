"""The texts and dates of the study workbook, as written and after cells are overwritten."""

import datetime
import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from tests.support.diagnostics import assert_contains
from tests.support.peers import RATES, build_dated_peers
from tests.support.programs import recalculate_formulas
from tests.support.study_workbooks import (
    INDEX,
    PEERS,
    PRICES,
    edit_workbook,
    find_label_cell,
    get_formula,
    get_named_cell,
    list_cells,
    list_displayed_findings,
    list_named_cells,
    read_row_text,
    write_study,
)

pytestmark = pytest.mark.filterwarnings("ignore:Unable to read chart")  # in LibreOffice's copy
QUOTE_DATE = pd.Timestamp("2019-03-15")
DATA_SHEET_NAMES = ("Calculations", "Rolling", "Returns", "Prices")
EDITS = {
    "none": {},
    "inputs": {"Risk_free": 0.04, "Equity_premium": 0.06, "Segment_weight": 0.9},
    "formulas": {"Target_debt_to_equity": 0.5, "Relevered_beta": 1.2},
    "peers": {("WACC", "s2", "Include"): 0, ("WACC", "s3", "Beta used"): 1.1},
    "no unlevering": {"Unlevering": "None"},
    "peer formula": {("WACC", "s2", "Unlevered beta"): 0.7},
    "segment": {("WACC", "s1", "Segment"): "a"},
    "empty segment": {("WACC", "s1", "Include"): 0, ("WACC", "s3", "Include"): 0},
    "blank tax rate": {"Target_tax_rate": None},
    "units": {("Peers", "s2", "Total debt"): 25_000_000},
}


@pytest.fixture(scope="module")
def workbook_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "study.xlsx"
    write_study(
        path,
        PEERS.assign(segment=list("ABABA"), include=[0, 1, 1, 1, 1], currency="USD"),
        currency="USD",
        segment_weights={"A": 0.4, "B": 0.6},
        rf_annual=pd.Series([0.03], [QUOTE_DATE], name="DGS3MO"),
        premium=0.05,
        cost_of_debt=0.05,
        inflation=0.02,
        title="Alder Water",
        sources={"premium": "Survey", "cost_of_debt": "Loan", "segment_weights": "Budget"},
    )
    return path


@pytest.fixture(scope="module")
def edited_books(workbook_path):
    books = {
        case: edit_workbook(openpyxl.load_workbook(workbook_path), cells)
        for case, cells in EDITS.items()
    }
    return recalculate_formulas(books, workbook_path.parent)


def read_named_row(book, defined_name):
    return read_row_text(get_named_cell(book, defined_name))


def list_dates(cells):
    """Return the dates in `cells`, including ISO dates in strings."""
    texts = [str(cell.value) for cell in cells if isinstance(cell.value, str | datetime.date)]
    return pd.to_datetime(re.findall(r"\d{4}-\d\d-\d\d", " ".join(texts)))


def assert_peer_status(book, peer_name, *, is_excluded):
    for sheet_name in ("WACC", "Sensitivity", "Peers", "Calculations", "Rolling"):
        row_text = read_row_text(find_label_cell(book[sheet_name], peer_name))
        assert ("excluded" in row_text) == is_excluded, sheet_name


def test_first_sheet_has_the_entity_and_each_source_and_date(workbook_path):
    book = openpyxl.load_workbook(workbook_path, data_only=True)
    assert {"Alder Water", "USD"} <= {cell.value for cell in list_cells(book.worksheets[0])}
    assert "DGS3MO" in read_named_row(book, "Risk_free")
    assert "Survey" in read_named_row(book, "Equity_premium")
    assert "Budget" in read_named_row(book, "Segment_weight")
    cell = get_named_cell(book, "Risk_free")
    assert list_dates(cell.parent[cell.row]).tolist() == [QUOTE_DATE]
    assert ["DGS3MO" in text for text in list_displayed_findings(book)] == [True]
    assert_peer_status(book, "s0", is_excluded=True)
    assert_peer_status(book, "s2", is_excluded=False)


@pytest.mark.slow
def test_overwritten_input_loses_its_source_its_date_and_its_finding(edited_books):
    book = edited_books["inputs"]
    assert "DGS3MO" not in read_named_row(book, "Risk_free")
    assert "Survey" not in read_named_row(book, "Equity_premium")
    assert "Budget" not in read_named_row(book, "Segment_weight")
    assert "Loan" in read_named_row(book, "Cost_of_debt")
    cell = get_named_cell(book, "Risk_free")
    assert list_dates(cell.parent[cell.row]).empty
    assert list_displayed_findings(book) == []


@pytest.mark.slow
def test_overwritten_formula_loses_its_description_and_its_bounds(edited_books):
    book, original = edited_books["formulas"], edited_books["none"]
    for name in EDITS["formulas"]:
        assert "Entered" in read_named_row(book, name)
        assert "Entered" not in read_named_row(original, name)
    assert get_named_cell(book, "Cost_of_equity").value == pytest.approx(0.09)
    for name in ("Relevered_beta", "Cost_of_equity", "WACC"):
        assert get_named_cell(book, name).offset(0, 1).value == "n/a"


@pytest.mark.slow
def test_edited_peers_show_their_status(edited_books):
    book = edited_books["peers"]
    assert_peer_status(book, "s2", is_excluded=True)
    assert_peer_status(book, "s3", is_excluded=False)
    assert "supplied" in read_row_text(find_label_cell(book["WACC"], "s3"))
    assert_contains(read_named_row(book, "Group_beta"), "3", "5")


@pytest.mark.slow
def test_result_without_unlevering_is_not_called_a_wacc(edited_books):
    book = edited_books["no unlevering"]
    assert "WACC" not in read_named_row(book, "Discount_rate")
    assert "Unlevered beta" not in read_named_row(book, "Group_beta")
    assert get_named_cell(book, "WACC").value == "n/a"
    real_rate = (1 + get_named_cell(book, "Cost_of_equity").value) / 1.02 - 1
    assert get_named_cell(book, "Real_rate").value == pytest.approx(real_rate)


@pytest.mark.slow
def test_overwritten_formula_of_a_peer_is_marked(edited_books):
    sheet = edited_books["peer formula"]["WACC"]
    assert "overtyped" in read_row_text(find_label_cell(sheet, "s2"))
    assert "overtyped" not in read_row_text(find_label_cell(sheet, "s3"))


@pytest.mark.slow
def test_peer_can_move_to_another_segment(edited_books):
    cells = list_named_cells(edited_books["segment"], "Segment_peer_count")
    assert [cell.value for cell in cells] == [3, 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "fragment"),
    [("empty segment", "no included peer"), ("blank tax rate", "blank"), ("units", "implausible")],
)
def test_edit_that_python_would_reject_is_a_finding(case, fragment, edited_books):
    assert fragment in list_displayed_findings(edited_books[case])[0]


@pytest.mark.parametrize(
    ("as_of", "holiday", "preset"),
    [
        ("2018-03-29", "2018-03-30", "2Y W"),
        ("2018-03-29", "2018-03-30", "2Y M"),
        ("2018-09-28", "2018-09-03", "2Y M"),
        ("2015-12-31", "2016-01-01", "1Y W"),
    ],
)
def test_no_date_is_after_the_valuation_date(as_of, holiday, preset, tmp_path):
    rows = build_dated_peers(PEERS[:4], ["2015-06-30", "2018-12-31"])
    peers = pd.concat([rows, build_dated_peers(PEERS[4:], ["2019-01-31"])], ignore_index=True)
    prices = PRICES.assign(s0=PRICES["s0"]["2019":], index=INDEX).drop(pd.Timestamp(holiday))
    options = RATES | {"rf_annual": pd.Series(0.03, INDEX.index), "as_of": as_of, "preset": preset}
    compare_to = pd.Timestamp(as_of) - pd.Timedelta(days=35)
    write_study(tmp_path / "study.xlsx", peers, prices, "index", compare_to=compare_to, **options)
    for sheet in openpyxl.load_workbook(tmp_path / "study.xlsx", data_only=True):
        assert not (list_dates(list_cells(sheet)) > as_of).any(), sheet.title


def test_user_texts_are_never_formulas(tmp_path):
    path = tmp_path / "study.xlsx"
    fields = "peer", "index", "title", "company", "segment", "source", "series", "premium", "debt"
    texts = {field: f'=USER("{{{field}}}")' for field in fields} | {"title": '{=USER("title")}'}
    peers = PEERS.assign(**{field: texts[field] for field in ("company", "segment", "source")})
    write_study(
        path,
        peers.rename(index={"s0": texts["peer"]}, columns={"debt": texts["debt"]}).assign(lease=1),
        PRICES.rename(columns={"s0": texts["peer"]}),
        INDEX.rename(texts["index"]),
        rf_annual=pd.Series([0.03], [QUOTE_DATE], name=texts["series"]),
        premium=0.05,
        cost_of_debt=0.05,
        debt_columns=[texts["debt"], "lease"],
        segment_weights={texts["segment"]: 1},
        title=texts["title"],
        sources=dict.fromkeys(("premium", "segment_weights", "prices", "peers"), texts["premium"]),
        compare_to="2018-06-30",
    )
    cells = list_cells(*openpyxl.load_workbook(path))
    assert not any("USER" in get_formula(cell) for cell in cells)
    constants = " ".join(cell.value for cell in cells if cell.data_type == "s")
    assert [text for text in texts.values() if text not in constants] == []


def test_data_sheets_have_a_blank_print_area(workbook_path):
    for sheet in openpyxl.load_workbook(workbook_path):
        if sheet.title in DATA_SHEET_NAMES:
            assert sheet[sheet.print_area.split("!")[1]].value is None
        else:
            assert "&P" in sheet.oddFooter.right.text


def test_every_peer_has_a_scatter_chart(workbook_path):
    with zipfile.ZipFile(workbook_path) as archive:
        chart_parts = [part for part in archive.namelist() if part.startswith("xl/charts/")]
        charts = [archive.read(part).decode() for part in chart_parts]
    assert sum("trendline" in chart for chart in charts) == len(PEERS)
