"""The study workbook's stored values, and their recalculation by LibreOffice."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support.data import assert_close
from tests.support.peers import (
    RATES,
    build_dated_peers,
    compute_reference_study,
    compute_weekly_returns,
)
from tests.support.programs import assert_same_values, recalculate_formulas
from tests.support.study_workbooks import (
    DEFINED_NAME_BY_RESULT,
    INDEX,
    PEERS,
    PRICES,
    find_formula_cells,
    get_formula,
    get_named_cell,
    list_cells,
    read_number,
    write_study,
)

pytestmark = pytest.mark.filterwarnings("ignore:Unable to read chart")  # in LibreOffice's copy
WEEK_END_DATES = compute_weekly_returns(INDEX).index
FX = pd.DataFrame({"EURUSD": 1.1 + 0.05 * np.sin(np.arange(len(INDEX)) / 9)}, INDEX.index)
INCOMPLETE_PRICES = PRICES.mask(np.random.default_rng(0).random(PRICES.shape) < 0.05)
EXCEL_2016_FUNCTIONS = {
    *("ABS", "AND", "AVERAGE", "COUNT", "FIXED", "IF", "IFERROR", "INDEX", "ISFORMULA", "ISNUMBER"),
    *("MATCH", "MAX", "MEDIAN", "MIN", "N", "NOT", "OR", "QUARTILE", "ROUND", "ROWS", "RSQ"),
    *("SLOPE", "SQRT", "STEYX", "SUM", "SUMIF", "SUMPRODUCT", "TINV", "REPLACE", "ROW"),
}
STUDY_ARGUMENTS = {
    "comparison date": {"compare_to": "2018-06-30"},
    "currencies and a local index": {
        "peers": PEERS[:4].assign(currency=["USD", "EUR", "CHF", "USD"], market=["", "", "s4", ""]),
        "prices": INCOMPLETE_PRICES,
        "fx": FX,
        "currency": "USD",
        "preset": "3Y M adjusted",
        "debt_beta": 0.1,
    },
    "excluded peers": {
        "peers": PEERS.assign(include=[1, 0, 1, 1, 1], debt=[5, None, 20, 30, 0]),
        "prices": INCOMPLETE_PRICES.drop(columns="s0").assign(
            s2=INCOMPLETE_PRICES["s2"][:"2018-09"]
        ),
        "exclude": [("2018-03-05", "2018-03-30")],
        "unlever": "harris-pringle",
    },
    "daily returns": {
        "prices": INCOMPLETE_PRICES,
        "preset": "1Y D",
        "debt_to_equity": 0.4,
        "tax_rate": 0.2,
    },
    "bank": {
        "peers": PEERS[[]].assign(beta_override=[None, 1.2, None, None, None]),
        "unlever": "none",
        "inflation": 0.02,
        "compare_to": "2018-06-30",
    },
    "segments": {
        "peers": PEERS.assign(segment=list("BABAC"), beta_override=[None, None, 1.2, None, None]),
        "segment_weights": {"A": 300, "B": 500, "C": 0},
        "statistic": "mean",
        "cost_of_debt": None,
        "credit_spread": -0.01,
        "size_premium": 0.01,
        "country_premium": 0.02,
        "inflation": 0.02,
        "target_inflation": 0.08,
    },
    "dated rows": {
        "peers": build_dated_peers(
            PEERS.assign(leases=[4, 0, None, 9, 2]), ["2016-12-31", "2017-12-31", "2018-12-31"]
        ),
        "debt_columns": ["debt", "leases"],
        "rf_annual": pd.Series(0.03, INDEX.index, name="DGS3MO"),
        "compare_to": "2018-06-30",
        "selected_beta": 2.5,
    },
    "only supplied betas": {
        "peers": PEERS.assign(beta_override=[0.7, 0.9, 1, 1.1, 1.5]),
        "prices": None,
        "market": None,
        "as_of": "2018-12-31",
        "compare_to": "2018-06-30",
    },
    "missing rates": {**dict.fromkeys(RATES), "compare_to": "2018-06-30"},
}


@pytest.fixture
def workbook_path(tmp_path):
    return tmp_path / "study.xlsx"


@pytest.fixture(scope="module")
def recalculations(tmp_path_factory):
    """Return each case's workbook path, and the workbook as computed from its formulas only."""
    directory = tmp_path_factory.mktemp("recalculations")
    path_by_case = {case: directory / f"{case}.xlsx" for case in STUDY_ARGUMENTS}
    for case, path in path_by_case.items():
        write_study(path, **(RATES | STUDY_ARGUMENTS[case]))
    books = {case: openpyxl.load_workbook(path) for case, path in path_by_case.items()}
    books = recalculate_formulas(books, directory)
    return {case: (path, books[case]) for case, path in path_by_case.items()}


def assert_results_equal_study(book, study):
    for result_name, expected in study.summary().iterrows():
        cell = get_named_cell(book, DEFINED_NAME_BY_RESULT[result_name])
        assert_close([read_number(cell.offset(0, offset)) for offset in range(3)], expected)
    assert_close(read_number(get_named_cell(book, "Unlevered_beta_se")), study.se)


@pytest.mark.parametrize("case", STUDY_ARGUMENTS)
def test_results_are_stored_and_computed_by_excel_2016_formulas(case, workbook_path):
    study = write_study(workbook_path, **(RATES | STUDY_ARGUMENTS[case]))
    stored_values = openpyxl.load_workbook(workbook_path, data_only=True)
    assert_results_equal_study(stored_values, study)

    book = openpyxl.load_workbook(workbook_path)
    if "Portfolio_return" in book.defined_names:
        first_cell = get_named_cell(book, "Portfolio_return")
        rows = first_cell.parent.iter_rows(min_row=first_cell.row, min_col=2)
        assert {cell.data_type for row in rows for cell in row if cell.value is not None} == {"f"}
    formula_text = " ".join(map(get_formula, list_cells(*book)))
    assert set(re.findall(r"([A-Z]+)\(", formula_text)) <= EXCEL_2016_FUNCTIONS


@pytest.mark.slow
@pytest.mark.parametrize("case", STUDY_ARGUMENTS)
def test_recalculation_reproduces_the_stored_values(case, recalculations):
    assert assert_same_values(*recalculations[case]) > 100


def test_results_that_need_missing_rates_are_not_available(workbook_path):
    write_study(workbook_path)
    book = openpyxl.load_workbook(workbook_path, data_only=True)
    names = "Cost_of_equity", "WACC", "Discount_rate"
    assert {get_named_cell(book, name).value for name in names} == {"n/a"}


def compute_sample_results(freq, period_count, as_of):
    """Return the adjusted unlevered beta, its standard error and the WACC of one sample."""
    closes = PRICES.assign(market=INDEX)[:as_of].resample(freq).last()[:as_of]
    returns = closes.pct_change().tail(period_count)
    results = compute_reference_study(
        PEERS, returns, returns["market"], adjust=(0.67, 0.33), statistic="mean"
    )
    return [results[0], results[1], results[-1]]


def test_sensitivity_sheet_matches_statsmodels(workbook_path):
    as_of = "2019-03-01"
    write_study(workbook_path, as_of=as_of, preset="2Y W adjusted", statistic="mean", **RATES)
    book, values = (openpyxl.load_workbook(workbook_path, data_only=flag) for flag in (False, True))
    sheet = get_named_cell(values, "Sample_beta").parent
    tables = [
        [sheet[cell.coordinate] for cell in find_formula_cells(book[sheet.title], name)]
        for name in ("Peer_used", "Portfolio_is_unchanged", "Risk_free")
    ]
    # The axes are the result, the frequency (daily, weekly, weekday mean, monthly) and the length.
    actual = np.reshape([list(map(read_number, cells[:16])) for cells in tables], (3, 4, 4))
    for column, years in enumerate((1, 2, 3)):
        weekday_results = [
            compute_sample_results(f"W-{weekday}", 52 * years, as_of)
            for weekday in ("MON", "TUE", "WED", "THU", "FRI")
        ]
        expected = [
            compute_sample_results("B", 252 * years, as_of),
            weekday_results[-1],
            np.mean(weekday_results, axis=0),
            compute_sample_results(pd.offsets.MonthEnd(), 12 * years, as_of),
        ]
        assert_close(actual[:, :, column].T, expected)


def test_price_from_before_the_period_end_shows_its_date(workbook_path):
    friday = WEEK_END_DATES[0]
    thursday = friday - pd.Timedelta(days=1)
    write_study(workbook_path, PEERS[:1], PRICES.drop(friday))
    row = [cell.value for cell in openpyxl.load_workbook(workbook_path)["Prices"][6]]
    index_price, peer_price = pytest.approx(INDEX[friday]), pytest.approx(PRICES["s0"][thursday])
    assert row == [friday, index_price, thursday, peer_price]
