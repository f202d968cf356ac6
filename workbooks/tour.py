"""Build tour.xlsx, which shows every add-in function on simulated data."""

from typing import NamedTuple

import numpy as np
from scipy import stats

import pandas_capm as capm
from workbooks.addin_writer import ADD_IN_NOTICE, AddInWorkbookWriter

# The ranges that `_write_data` fills.
MARKET = "Returns!B1:B61"
TECH = "Returns!C1:C61"
ALL_ASSETS = "Returns!C1:E61"
BANK_AND_POWER = "Returns!D1:E61"
PAIR = f"{TECH},{MARKET}"
PRICE_TABLES = "Prices!A1:B559,Prices!D1:E561"

_MONTH_COUNT = 60
_DAY_COUNT = 560
_HEADER_ROW = 5
_FIRST_TABLE_ROW = 3


class Example(NamedTuple):
    """A row of the Functions sheet, with Excel's equivalent function and its value, if any."""

    label: str
    formula: str
    built_in_name: str = ""
    built_in_value: float = np.nan


def write_tour(path):
    """Write tour.xlsx to `path`."""
    series_names = ("INDEX", "TECH", "BANK", "POWER")
    prices = capm.read_prices(*(capm.example_file(f"{name}.csv") for name in series_names))
    returns = prices.capm.returns("M").tail(_MONTH_COUNT).round(4)
    returns.loc[returns.index[20], "TECH"] = np.nan

    writer = AddInWorkbookWriter(path)
    functions_sheet = writer.add_sheet("Functions")
    tables_sheet = writer.add_sheet("Tables")
    returns_sheet = writer.add_sheet("Returns")
    prices_sheet = writer.add_sheet("Prices")
    # The data come first, since the results of the formulas are computed from them.
    _write_data(writer, returns_sheet, prices_sheet, returns, prices)
    _write_functions_sheet(writer, functions_sheet, _list_examples(returns.dropna()))
    _write_tables_sheet(writer, tables_sheet)
    _write_row_results(writer, returns_sheet)
    writer.close()


def _write_data(writer, returns_sheet, prices_sheet, returns, prices):
    """Write the returns, and two price tables that differ in their order and their holidays."""
    writer.write_dated_frame(returns_sheet, 0, returns, "0.00%")
    recent_prices = prices.tail(_DAY_COUNT)
    asset_prices = recent_prices[["TECH"]].drop(prices.index[[-40, -200]])
    writer.write_dated_frame(prices_sheet, 0, asset_prices, "0.00")
    writer.write_dated_frame(prices_sheet, 3, recent_prices[["INDEX"]].iloc[::-1], "#,##0.00")
    for sheet in (returns_sheet, prices_sheet):
        sheet.freeze_panes(1, 0)
        sheet.print_area("A1:I25")


def _list_examples(returns):
    """Return the scalar examples. SciPy provides the stored values of Excel's functions."""
    fit = stats.linregress(returns["INDEX"], returns["TECH"])
    residual_std = fit.stderr * returns["INDEX"].std() * (len(returns) - 1) ** 0.5
    forecast = fit.intercept + 0.05 * fit.slope
    return [
        Example("Beta", f"=CAPM_BETA({PAIR})", "SLOPE", fit.slope),
        Example("Monthly alpha", f"=CAPM_ALPHA({PAIR})", "INTERCEPT", fit.intercept),
        Example("R²", f"=CAPM_R2({PAIR})", "RSQ", fit.rvalue**2),
        Example("Slope", f"=OLS_SLOPE({PAIR})", "SLOPE", fit.slope),
        Example("Intercept", f"=OLS_INTERCEPT({PAIR})", "INTERCEPT", fit.intercept),
        Example("R²", f"=OLS_RSQ({PAIR})", "RSQ", fit.rvalue**2),
        Example("Correlation", f"=OLS_CORREL({PAIR})", "CORREL", fit.rvalue),
        Example("Residual volatility", f"=OLS_STEYX({PAIR})", "STEYX", residual_std),
        Example(
            "Predicted return at a 5% market return",
            f"=OLS_FORECAST(0.05,{PAIR})",
            "FORECAST",
            forecast,
        ),
        Example("Annual alpha at a monthly rf of 0.2%", f"=CAPM_ALPHA({PAIR},0.002,12)"),
        Example("Blume-adjusted beta", f'=CAPM_BETA({PAIR},,"blume")'),
        Example("Daily beta from prices", f"=CAPM_PRICE_BETA({PRICE_TABLES})"),
        Example("Beta by Bloomberg's preset", f'=CAPM_PRICE_BETA({PRICE_TABLES},"bloomberg")'),
        Example("Unlevered beta at 25% debt to equity", "=CAPM_UNLEVER(B7,0.25,0.21)"),
        Example("Relevered beta at 50% debt to equity", "=CAPM_RELEVER(B20,0.5,0.21)"),
        Example("Cost of equity", "=CAPM_COST_OF_EQUITY(B21,0.04,0.05)"),
    ]


def _write_functions_sheet(writer, sheet, examples):
    subtitle = f"All data are simulated, and TECH has one missing return. {ADD_IN_NOTICE}"
    writer.write_title(sheet, "A tour of pandas-capm", subtitle)
    writer.write_link_remedies(sheet, 2, last_column=4, line_length=150)
    headers = ["TECH against INDEX", "pandas-capm", "Excel", "Excel function"]
    writer.write_header(sheet, _HEADER_ROW, headers)
    writer.write_text(sheet, _HEADER_ROW, 4, "Formula", "header", "indent")
    sheet.set_column("A:A", 38)
    sheet.set_column("B:D", 14)
    sheet.set_column("E:E", 66)
    for row, example in enumerate(examples, _HEADER_ROW + 1):
        _write_example(writer, sheet, row, example)

    section_row = _HEADER_ROW + len(examples) + 2
    writer.write_text(sheet, section_row, 0, "Data checks with CAPM_CHECK", "section")
    ranges_by_label = {
        "Valid data": PAIR,
        "Prices passed as returns": "Prices!B2:B61,Returns!B2:B61",
    }
    for row, (label, ranges) in enumerate(ranges_by_label.items(), section_row + 1):
        writer.write_text(sheet, row, 0, label)
        writer.write_call(sheet, row, 1, f"=CAPM_CHECK({ranges})")


def _write_example(writer, sheet, row, example):
    writer.write_text(sheet, row, 0, example.label, "rule")
    writer.write_call(sheet, row, 1, example.formula, "0.0000", "rule", "bold")
    if example.built_in_name:
        _, _, arguments = example.formula.partition("(")
        formula = f"={example.built_in_name}({arguments}"
        value = example.built_in_value
        writer.write_number(sheet, row, 2, value, "0.0000", "rule", formula=formula)
    else:
        sheet.write_blank(row, 2, None, writer.get_format("rule"))
    writer.write_text(sheet, row, 3, example.built_in_name, "rule", "right", "muted")
    writer.write_text(sheet, row, 4, example.formula, "rule", "muted", "indent")


def _write_tables_sheet(writer, sheet):
    writer.write_title(
        sheet, "Spilled results", "Each table is the result of the formula above it."
    )
    sheet.set_column("A:H", 13)
    sheet.set_portrait()
    formulas = (
        f"=CAPM_BETA({ALL_ASSETS},{MARKET})",
        f'=CAPM_PRICE_SUMMARY({PRICE_TABLES},"2Y W")',
        f"=CAPM_FACTORS({TECH},{MARKET},{BANK_AND_POWER})",
        "=OLS_LINEST(Returns!D2:D61,Returns!B2:B61,TRUE,TRUE)",
        f"=CAPM_SUMMARY({ALL_ASSETS},{MARKET},0.002,12)",
    )
    row = _FIRST_TABLE_ROW
    for formula in formulas:
        writer.write_text(sheet, row, 0, formula, "section")
        row_count = writer.write_call(sheet, row + 1, 0, formula, "0.0000", "right", "rule")
        row += row_count + 2


def _write_row_results(writer, sheet):
    """Write the functions that return a value for each row beside the returns."""
    columns = {
        "TECH: OLS residual": ("=OLS_RESIDUALS(C2:C61,B2:B61)", "0.00%"),
        "TECH: CAPM residual": ("=CAPM_RESIDUALS(C2:C61,B2:B61,0.002)", "0.00%"),
        "TECH: 24-month beta": ("=CAPM_ROLLING_BETA(C2:C61,B2:B61,24)", "0.00"),
    }
    first_column = 6
    writer.write_header(sheet, 0, list(columns), first_column=first_column, left_aligned_count=0)
    sheet.set_column(first_column, first_column + len(columns) - 1, 15)
    for column, (formula, number_format) in enumerate(columns.values(), first_column):
        writer.write_call(sheet, 1, column, formula, number_format, "right")
