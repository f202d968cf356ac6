"""The Check sheet of capm.xlsx, which compares each LAMBDA with Excel's or Python's result."""

from __future__ import annotations

from typing import Any, NamedTuple

from pandas_capm import excel
from pandas_capm.excel.lambdas.constants import ERROR_DESCRIPTIONS, get_error_type
from pandas_capm.excel.lambdas.encoding import format_literal
from pandas_capm.excel.lambdas.sheets.example import ASSET_NAME, INDEX_NAME, PRESET, Example
from pandas_capm.excel.lambdas.sheets.messages import get_first_sentence
from pandas_capm.excel.lambdas.sheets.self_check_data import (
    SampleTable,
    build_sample_tables,
    write_sample_sheet,
)
from pandas_capm.excel.lambdas.writer import LambdaWorkbookWriter

NOT_RUN = "not run"  # the stored result, which a recalculation replaces
_SHEET_NAME = "Check"
_HEADER_ROW = 3
_COLUMN_WIDTHS = (44, 32, 32, 8, 16, 88)
_TOLERANCE = "0.000000001"


class _Case(NamedTuple):
    """One row of the self-check."""

    label: str
    function_name: str
    table_names: tuple[str, ...] = ()  # the ranges, from `build_sample_tables`
    other_arguments: tuple[float | str | None, ...] = ()
    reference_function: str = ""  # Excel's equivalent; without one, Python's result is stored
    spill_position: tuple[int, int] | None = None  # the 1-based row and column to compare
    leading_arguments: tuple[float, ...] = ()  # the arguments before the ranges


_RETURNS = ("asset_returns", "market_returns")
_COMPLETE_RETURNS = ("complete_asset_returns", "complete_market_returns")
_PRICES = ("asset_prices", "market_prices")
_SPLIT_PRICES = ("split_prices", "market_prices")
_CASES = (
    _Case("Beta, with a header and a missing value", "CAPM_BETA", _RETURNS, (), "SLOPE"),
    _Case("Monthly alpha", "CAPM_ALPHA", _RETURNS, (), "INTERCEPT"),
    _Case("R²", "CAPM_R2", _RETURNS, (), "RSQ"),
    _Case("Blume-adjusted beta", "CAPM_BETA", _RETURNS, (None, "blume")),
    _Case("Annual alpha, with a risk-free rate", "CAPM_ALPHA", _RETURNS, (0.002, 12)),
    _Case("Residual", "CAPM_RESIDUALS", _RETURNS, spill_position=(10, 1)),
    _Case("Standard error of beta", "CAPM_SUMMARY", _RETURNS, spill_position=(3, 2)),
    _Case("Last 24-month beta", "CAPM_ROLLING_BETA", _RETURNS, (24,), spill_position=(61, 1)),
    _Case("Daily beta from prices", "CAPM_PRICE_BETA", _PRICES),
    _Case("Monthly beta from prices", "CAPM_PRICE_BETA", _PRICES, ("M",)),
    _Case("Beta by Bloomberg's preset", "CAPM_PRICE_BETA", _PRICES, ("bloomberg",)),
    _Case(
        "Observations in a one-year weekly window",
        "CAPM_PRICE_SUMMARY",
        _PRICES,
        ("1Y W",),
        spill_position=(8, 2),
    ),
    _Case("Beta with a split excluded", "CAPM_PRICE_BETA", _SPLIT_PRICES, (None, None, "split")),
    _Case(
        "Beta with a date range excluded",
        "CAPM_PRICE_BETA",
        _PRICES,
        (None, None, "2024-03-01..2024-05-31"),
    ),
    _Case("Unlevered beta", "CAPM_UNLEVER", (), (1.2, 0.5, 0.25)),
    _Case("Relevered beta", "CAPM_RELEVER", (), (0.9, 0.3, 0.25)),
    _Case("Cost of equity", "CAPM_COST_OF_EQUITY", (), (1.1, 0.04, 0.055)),
    _Case("Data check", "CAPM_CHECK", _RETURNS),
    _Case("Error for percent beside decimals", "CAPM_BETA", ("percent_returns", "market_returns")),
    _Case("Error for misaligned rows", "CAPM_BETA", ("shifted_returns", "market_returns")),
    _Case("Error for an annual rate as rf", "CAPM_ALPHA", _RETURNS, (0.045,)),
    _Case("Error for an unadjusted split", "CAPM_PRICE_BETA", _SPLIT_PRICES),
    _Case("Error for too few observations", "CAPM_PRICE_BETA", _PRICES, ("5Y M",)),
    _Case("Slope, with a header and a missing value", "OLS_SLOPE", _RETURNS, (), "SLOPE"),
    _Case("Intercept", "OLS_INTERCEPT", _RETURNS, (), "INTERCEPT"),
    _Case("R² of a regression", "OLS_RSQ", _RETURNS, (), "RSQ"),
    _Case("Correlation", "OLS_CORREL", _RETURNS, (), "CORREL"),
    _Case("Standard error of a regression", "OLS_STEYX", _RETURNS, (), "STEYX"),
    _Case("Forecast", "OLS_FORECAST", _RETURNS, (), "FORECAST", leading_arguments=(0.05,)),
    _Case("Last regression residual", "OLS_RESIDUALS", _RETURNS, spill_position=(61, 1)),
    _Case("Residual of a missing value", "OLS_RESIDUALS", _RETURNS, spill_position=(22, 1)),
    _Case(
        "Standard error of the slope",
        "OLS_LINEST",
        _COMPLETE_RETURNS,
        (None, True),
        "LINEST",
        spill_position=(2, 1),
    ),
    _Case(
        "Intercept, with known_xs omitted",
        "OLS_LINEST",
        ("complete_asset_returns",),
        reference_function="LINEST",
        spill_position=(1, 2),
    ),
    _Case(
        "Slope, with a blank cell as use_const",
        "OLS_LINEST",
        (*_COMPLETE_RETURNS, "blank_cell"),
        spill_position=(1, 1),
    ),
)
# The estimate behind the Peers sheet, on the example's prices and so independent of the user's.
_PEER_LABEL = "Beta of a peer, as in a study"
_PEER_ARGUMENTS = ([ASSET_NAME, ""], INDEX_NAME, PRESET, "", "", "")
_PEER_FORMULA = (
    f"INDEX(ZCAPM_FIT_PEERS(Example_area,{','.join(map(format_literal, _PEER_ARGUMENTS))}),2,3)"
)
_ROW_COUNT = len(_CASES) + 1
_STATUS_RANGE = f"{_SHEET_NAME}!D{_HEADER_ROW + 2}:D{_HEADER_ROW + 1 + _ROW_COUNT}"
OVERALL_RESULT_FORMULA = f'=IF(COUNTIF({_STATUS_RANGE},"PASS")={_ROW_COUNT},"PASS","FAIL")'


def write_self_check_sheets(writer: LambdaWorkbookWriter, example: Example) -> None:
    """Add the Check sheet and the sheet with its data."""
    sheet = writer.add_sheet(_SHEET_NAME)
    tables = build_sample_tables()
    addresses = write_sample_sheet(writer, tables)

    writer.write_title(sheet, "Self-check", "Each row should say PASS. The data are simulated.")
    writer.write_header(sheet, _HEADER_ROW, ["Test", "Result", "Expected", "Status"])
    writer.write_text(sheet, _HEADER_ROW, 4, "Reference", "header", "indent")
    writer.write_text(sheet, _HEADER_ROW, 5, "Formula", "header", "indent")
    for column, width in enumerate(_COLUMN_WIDTHS):
        sheet.set_column(column, column, width)
    for row, case in enumerate(_CASES, _HEADER_ROW + 1):
        expected = _compute_expected_value(case, tables)
        arguments = _format_arguments(case, addresses)
        formula = _format_call(case.function_name, arguments, case.spill_position)
        reference = ""
        if case.reference_function:
            reference = _format_call(case.reference_function, arguments, case.spill_position)
        _write_row(writer, sheet, row, case.label, formula, expected, reference)
    peer_beta = example.study.group.peers["raw_beta"][ASSET_NAME]
    _write_row(writer, sheet, _HEADER_ROW + _ROW_COUNT, _PEER_LABEL, _PEER_FORMULA, peer_beta)


def _compute_expected_value(case: _Case, tables: dict[str, SampleTable]) -> float | str:
    """Return the add-in's result."""
    ranges = [tables[name].to_cells() for name in case.table_names]
    function = getattr(excel, case.function_name)
    result = function(*case.leading_arguments, *ranges, *case.other_arguments)
    if case.spill_position is not None:
        row_number, column_number = case.spill_position
        result = result[row_number - 1][column_number - 1]
    if not isinstance(result, str):
        return float(result)
    if result in ERROR_DESCRIPTIONS:
        return result
    return get_first_sentence(result)


def _format_arguments(case: _Case, addresses: dict[str, str]) -> str:
    ranges = [addresses[name] for name in case.table_names]
    literals = ["" if value is None else format_literal(value) for value in case.other_arguments]
    return ",".join([*map(format_literal, case.leading_arguments), *ranges, *literals])


def _format_call(function_name: str, arguments: str, spill_position: tuple[int, int] | None) -> str:
    """Return the formula for a function's result, or for one cell of it."""
    call = f"{function_name}({arguments})"
    if spill_position is None:
        return call
    row_number, column_number = spill_position
    return f"INDEX({call},{row_number},{column_number})"


def _write_row(
    writer: LambdaWorkbookWriter,
    sheet: Any,
    row: int,
    label: str,
    formula: str,
    expected: float | str,
    reference: str = "",
) -> None:
    """Write one test. `reference` is a call of Excel's own function that gives `expected`."""
    writer.write_text(sheet, row, 0, label, "rule")
    writer.write_spill_formula(sheet, row, 1, formula, expected, "0.0000", "rule", "right", "bold")
    if isinstance(expected, str):
        writer.write_text(sheet, row, 2, expected, "rule", "right")
    else:
        reference_formula = f"={reference}" if reference else ""
        writer.write_number(sheet, row, 2, expected, "0.0000", "rule", formula=reference_formula)
    status_formula = _build_status_formula(row, expected)
    writer.write_formula(sheet, row, 3, status_formula, NOT_RUN, "rule", "bold", "right")
    writer.write_text(sheet, row, 4, "Excel" if reference else "Stored value", "rule", "indent")
    writer.write_text(sheet, row, 5, f"={formula}", "rule", "muted", "indent")


def _build_status_formula(row: int, expected: float | str) -> str:
    """Return the formula that compares a row's result with its expected value."""
    result_cell = f"B{row + 1}"
    expected_cell = f"C{row + 1}"
    if not isinstance(expected, str):
        condition = f"ABS({result_cell}-{expected_cell})<{_TOLERANCE}"
    elif expected in ERROR_DESCRIPTIONS:
        condition = f"IFERROR(ERROR.TYPE({result_cell}),0)={get_error_type(expected)}"
    else:
        condition = f"{result_cell}={expected_cell}"
    return f'=IFERROR(IF({condition},"PASS","FAIL"),"FAIL")'
