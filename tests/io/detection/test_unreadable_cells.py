"""Tests of invalid cells, formulas with no saved value, and sheets with no dates."""

import openpyxl
import pytest

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error, expect_warning
from tests.support.sample_files import (
    BARS,
    CLOSE,
    INDEX,
    PRICES,
    RETURNS,
    assert_frame_values,
    to_long_rows,
    to_rows,
    write_workbook,
)


def test_invalid_cell_skips_only_its_column(write_table):
    rows = to_rows(PRICES)
    rows[5][2] = "see note"
    path = write_table(rows)
    with expect_warning(contains=["'BBB'", "'see note'"]):
        assert_frame_values(read_prices(path), PRICES.drop(columns="BBB"))
    with expect_error(contains=["'BBB'", "'see note'"]):
        read_prices(path, column="BBB")


def test_invalid_cells_in_half_of_the_columns_raise_error(write_table):
    rows = to_rows(PRICES)
    rows[5][1:3] = ["see note", "see note"]
    with expect_error(contains=["'AAA'", "'see note'"]):
        read_prices(write_table(rows))


@pytest.mark.parametrize(
    ("column_index", "first_row", "cell"),
    [(1, 30, "B31"), (4, 1, "E2"), (4, 2, "E3"), (0, 2, "A3"), (0, 40, "A41"), (0, 1, "A2")],
)
def test_formula_with_no_saved_value_raises_error(column_index, first_row, cell, tmp_path):
    rows = to_rows(PRICES)
    for row in rows[first_row:]:
        row[column_index] = "=1+1"
    with expect_error(contains=[f"Data!{cell} ", "Open the file in Excel and save it"]):
        read_prices(write_workbook(tmp_path / "a.xlsx", {"Data": rows}))


def test_uncalculated_adjusted_close_is_not_replaced_by_the_close(tmp_path):
    rows = to_rows(BARS.assign(**{"adj close": "=E2*0.9"}))
    with expect_error(contains=["Data!G2 "]):
        read_prices(write_workbook(tmp_path / "a.xlsx", {"Data": rows}))


@pytest.mark.parametrize("heading", ["Return", "Volume"])
def test_uncalculated_formulas_in_an_unused_column_are_ignored(heading, tmp_path):
    rows = to_rows(CLOSE.to_frame("Close").assign(**{heading: "=B3/B2-1"}))
    assert_frame_values(read_prices(write_workbook(tmp_path / "AAA.xlsx", {"Data": rows})), CLOSE)


def test_sheet_of_prices_with_no_dates_gives_a_warning(tmp_path):
    sheets = {"Data": to_rows(PRICES), "MKT": [row[1:] for row in to_rows(INDEX)]}
    with expect_warning(contains=["sheet 'MKT'", "no dates"]):
        assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), PRICES)


@pytest.mark.filterwarnings("error::pandas_capm.CapmWarning")
def test_sheet_of_regression_output_is_listed_with_no_warning(tmp_path):
    output = [["Observation", "Residuals"], *enumerate(RETURNS["AAA"], 1)]
    sheets = {"Data": to_rows(PRICES), "Regression": output}
    prices = read_prices(write_workbook(tmp_path / "a.xlsx", sheets))
    assert "sheet 'Regression'" in prices.attrs["set_aside"]


def test_long_table_with_an_empty_id_column_raises_error(write_table):
    header, *rows = to_long_rows(PRICES, "Name", "Date", "Close")
    with expect_error(contains=["more than once"]):
        read_prices(write_table([header, *([None, *row[1:]] for row in rows)]))


def test_error_suggests_a_hidden_sheet(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", {"Notes": [["Beta", 1.2]], "Data": to_rows(PRICES)})
    workbook = openpyxl.load_workbook(path)
    workbook["Data"].sheet_state = "hidden"
    workbook.save(path)
    with expect_error(fixes=[("sheet", "Data")]):
        read_prices(path)
    assert_frame_values(read_prices(path, sheet="Data"), PRICES)
