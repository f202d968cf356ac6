"""The layouts of return ranges that the CAPM_ functions accept, and the errors for invalid ones."""

import datetime as dt

import pandas as pd
import pytest

from pandas_capm.excel import CAPM_ALPHA, CAPM_BETA, CAPM_CHECK
from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns, to_excel_cells
from tests.support.diagnostics import assert_contains

RETURNS, MARKET = simulate_returns(missing_fraction=0.05)
ASSET_CELLS = to_excel_cells(RETURNS["s0"])
MARKET_CELLS = to_excel_cells(MARKET)
WORKSHEET_ROW_COUNT = 1_048_576


def transpose_rows(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def replace_blanks(rows, marker):
    return [[marker if cell is None else cell] for (cell,) in rows]


def pad_to_entire_column(rows):
    return rows + [[None]] * (WORKSHEET_ROW_COUNT - len(rows))


def replace_tenth_cell(cell):
    return [*ASSET_CELLS[:9], [cell], *ASSET_CELLS[10:]]


LAYOUTS = {
    "row": transpose_rows,
    "header": lambda rows: [["Header"], *rows],
    "missing-value markers": lambda rows: replace_blanks(rows, "n/a"),
    "empty strings": lambda rows: replace_blanks(rows, ""),
    "entire column": lambda rows: pad_to_entire_column([["Title"], [None], ["Header"], *rows]),
}


@pytest.mark.parametrize("layout_name", LAYOUTS)
def test_layout_does_not_change_beta(layout_name):
    apply_layout = LAYOUTS[layout_name]
    actual = CAPM_BETA(apply_layout(ASSET_CELLS), apply_layout(MARKET_CELLS))
    assert_close(actual, fit_slope(RETURNS["s0"], MARKET))


def test_betas_spill_in_the_direction_of_the_asset_range():
    expected_row = [fit_slope(RETURNS[name], MARKET) for name in RETURNS]
    ranges = to_excel_cells(RETURNS), MARKET_CELLS
    assert_close(CAPM_BETA(*ranges), [expected_row])
    assert_close(CAPM_BETA(*map(transpose_rows, ranges)), transpose_rows([expected_row]))


def test_unit_row_does_not_replace_excess_market_header():
    asset = [["Fund"], ["%"], *ASSET_CELLS]
    excess_market = [["Mkt-RF"], ["%"], *to_excel_cells(MARKET - 1e-4)]
    expected = CAPM_ALPHA(ASSET_CELLS, MARKET_CELLS, 1e-4)
    assert_close(CAPM_ALPHA(asset, excess_market, 1e-4), expected)


INVALID_ASSET_RANGES = {
    "numeric text": (replace_tenth_cell("0.01"), "#VALUE!", ["cell 10 of the asset", "'0.01'"]),
    "boolean": (replace_tenth_cell(True), "#VALUE!", ["cell 10 of the asset", "TRUE"]),
    "error value": (replace_tenth_cell("#REF!"), "#REF!", ["cell 10 of the asset", "#REF!"]),
    "too short": (ASSET_CELLS[1:], "#N/A", ["asset range has 299", "market range has 300"]),
    "unmatched header": (
        [["Header"], *ASSET_CELLS[:-1]],
        "#N/A",
        ["header", f"{MARKET.iloc[0]:g}"],
    ),
    "prices": (to_excel_cells(as_prices(RETURNS["s0"])), "#VALUE!", ["CAPM_PRICE_BETA"]),
    "dates": ([[dt.datetime(2024, 1, 2)]] * 300, "#VALUE!", ["cell 1 of the asset", "2024-01-02"]),
    "serial dates": ([[45293.0 + day] for day in range(300)], "#VALUE!", ["asset", "45293"]),
    "ragged rows": ([*ASSET_CELLS[1:], [0.01, 0.02]], "#VALUE!", ["rows of asset"]),
}


@pytest.mark.parametrize("case_name", INVALID_ASSET_RANGES)
def test_invalid_asset_range_gives_an_error_that_check_explains(case_name):
    asset, code, fragments = INVALID_ASSET_RANGES[case_name]
    assert CAPM_BETA(asset, MARKET_CELLS) == code
    message = CAPM_CHECK(asset, MARKET_CELLS)
    assert message.startswith("Problem:")
    assert_contains(message, *fragments)


@pytest.mark.parametrize(
    ("market", "code", "fragment"),
    [
        pytest.param([[0.01]] * 300, "#DIV/0!", "the market does not vary", id="constant"),
        pytest.param(to_excel_cells(100 * MARKET), "#VALUE!", "percent by 100", id="percent"),
    ],
)
def test_invalid_market_range_gives_an_error_that_check_explains(market, code, fragment):
    assert CAPM_BETA(ASSET_CELLS, market) == code
    message = CAPM_CHECK(ASSET_CELLS, market)
    assert message.startswith("Problem:")
    assert fragment in message


def test_price_column_among_returns_is_not_described_as_percent():
    assets = to_excel_cells(RETURNS.assign(s1=as_prices(RETURNS["s1"])))
    message = CAPM_CHECK(assets, MARKET_CELLS)
    assert_contains(message, "Problem:", "asset 2", "prices")
    assert "percent" not in message


def test_text_rf_is_an_error():
    result = CAPM_BETA(ASSET_CELLS, MARKET_CELLS, "low")
    assert result == "#VALUE!"
    assert_contains(result.message, "rf", "'low'")


@pytest.mark.parametrize("convert_date", [pd.Timestamp.to_pydatetime, "{:%Y-%m-%d}".format])
def test_date_column_in_the_asset_range_is_not_to_be_cleared(convert_date):
    rows = [[convert_date(date), value] for date, value in MARKET.items()]
    assert_contains(CAPM_CHECK(rows, MARKET_CELLS), "Problem:", "Select only the returns")


@pytest.mark.parametrize("heading", ["MSFT", "Return"])
def test_tables_of_dates_and_returns_refer_to_the_function_for_returns(heading):
    rows = [["Date", heading], *([date.to_pydatetime(), value] for date, value in MARKET.items())]
    assert_contains(CAPM_CHECK(rows, rows), "Problem:", "without the dates", "CAPM_BETA")
