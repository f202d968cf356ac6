"""Timing cases for reading price files and for writing the report."""

import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pandas as pd
import xlsxwriter

import pandas_capm as capm
from benchmarks import simulated
from benchmarks.price_files import VENDOR_COLUMNS, compute_quoted_prices, write_wide_csv
from benchmarks.timing import Case


class _Cell(NamedTuple):
    """A nonempty worksheet cell, with zero-based indices. A formula is a string."""

    row_index: int
    column_index: int
    value: object


def _read_dated_csv(path, **options):
    return pd.read_csv(path, index_col=0, parse_dates=True, **options)


def _build_vendor_csv_case(directory):
    """Use six simulated series as the open, high, low, close, adjusted close and volume."""
    path = write_wide_csv(directory, 5040, len(VENDOR_COLUMNS) - 1)
    pd.read_csv(path, index_col=0).set_axis(VENDOR_COLUMNS, axis=1).dropna().to_csv(path)
    return Case(
        "`read_prices`, OHLCV CSV, 20 years of one stock",
        partial(capm.read_prices, path),
        {"`read_csv`": lambda: _read_dated_csv(path)["Adj Close"]},
        target_speedup=1 / 1.5,
    )


def _build_csv_case(description, path, target_speedup, is_published=False):
    return Case(
        f"`read_prices`, {description}",
        partial(capm.read_prices, path),
        {"`read_csv`": partial(_read_dated_csv, path)},
        target_speedup=target_speedup,
        is_published=is_published,
    )


def _build_decimal_comma_case(directory):
    path = write_wide_csv(directory, 2520, 200)
    _read_dated_csv(path).to_csv(path, sep=";", decimal=",")
    return Case(
        "`read_prices`, decimal commas, 2,520 days by 200 assets",
        partial(capm.read_prices, path),
        {"`read_csv`": partial(_read_dated_csv, path, sep=";", decimal=",")},
        target_speedup=0.8,
    )


def _build_workbook_case(description, path, tables_by_sheet, is_published=False):
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        for sheet_name, table in tables_by_sheet.items():
            table.to_excel(writer, sheet_name=sheet_name)
    read_excel_call = partial(pd.read_excel, path, sheet_name=None, engine="calamine")
    return Case(
        f"`read_prices`, workbook, {description}",
        partial(capm.read_prices, path),
        {"`read_excel`, calamine": read_excel_call},
        target_speedup=0.8,
        extract_values=None,
        is_published=is_published,
    )


def _generate_workbook_cases(directory):
    prices = compute_quoted_prices(simulated.generate_returns(2520, 100).assets)
    recent_prices = prices.iloc[-1260:]
    yield _build_workbook_case(
        "2,520 days by 100 assets", directory / "large.xlsx", {"Prices": prices}, is_published=True
    )
    yield _build_workbook_case(
        "1,260 days by 5 assets", directory / "small.xlsx", {"Prices": recent_prices.iloc[:, :5]}
    )
    closes_by_ticker = {
        f"T{asset_index}X": recent_prices.iloc[:, asset_index].rename("Close")
        for asset_index in range(30)
    }
    yield _build_workbook_case(
        "30 sheets of 1,260 days", directory / "sheets.xlsx", closes_by_ticker
    )


def generate_reader_cases():
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        yield _build_vendor_csv_case(directory)
        yield _build_csv_case(
            "CSV, 1,260 days by 5 assets",
            write_wide_csv(directory, 1260, 5),
            target_speedup=1 / 1.5,
        )
        yield _build_csv_case(
            "wide CSV, 5,040 days by 500 assets",
            write_wide_csv(directory, 5040, 500),
            target_speedup=0.8,
            is_published=True,
        )
        yield _build_decimal_comma_case(directory)
        yield from _generate_workbook_cases(directory)


def _read_cells_by_sheet(path):
    """Return a list of the nonempty cells of each worksheet."""
    return [
        [
            _Cell(cell.row - 1, cell.column - 1, cell.value)
            for row in sheet
            for cell in row
            if cell.value is not None
        ]
        for sheet in openpyxl.load_workbook(path)
    ]


def _write_same_cells(cells_by_sheet, path):
    """Write the numbers, strings and formulas with XlsxWriter alone, all in one format."""
    with xlsxwriter.Workbook(path, {"in_memory": True}) as workbook:
        cell_format = workbook.add_format({"num_format": "0.00%"})
        for cells in cells_by_sheet:
            sheet = workbook.add_worksheet()
            for row_index, column_index, value in cells:
                sheet.write(row_index, column_index, value, cell_format)


def _write_numbers_only(cells_by_sheet, path):
    """Write an arbitrary unformatted number in each of the cells, with XlsxWriter alone."""
    with xlsxwriter.Workbook(path, {"in_memory": True}) as workbook:
        for cells in cells_by_sheet:
            sheet = workbook.add_worksheet()
            for row_index, column_index, _ in cells:
                sheet.write_number(row_index, column_index, row_index / 7e4 + column_index / 3e3)


def generate_report_cases():
    """Compare `Fit.to_excel` with writing the same number of cells directly."""
    returns, market = simulated.generate_returns(1260, 100)
    options_by_operation = {"`to_excel`": {}, "`to_excel` with `rf_annual`": {"rf_annual": 0.04}}
    writers = {
        "XlsxWriter, same cells": _write_same_cells,
        "XlsxWriter, numbers only": _write_numbers_only,
    }
    with tempfile.TemporaryDirectory() as directory_name:
        report_path = Path(directory_name, "report.xlsx")
        baseline_path = Path(directory_name, "baseline.xlsx")
        for operation, options in options_by_operation.items():
            fit = returns.capm.fit(market, **options)
            write_report = partial(fit.to_excel, report_path, force=True)
            write_report()
            cells_by_sheet = _read_cells_by_sheet(report_path)
            for peer_name, write_baseline in writers.items():
                yield Case(
                    f"{operation}, 1,260 days by 100 assets",
                    write_report,
                    {peer_name: partial(write_baseline, cells_by_sheet, baseline_path)},
                    target_speedup=1 / 1.5,
                    extract_values=None,
                )
