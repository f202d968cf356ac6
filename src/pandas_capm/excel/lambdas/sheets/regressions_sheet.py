"""The Regressions sheet, with the formulas behind the two sheets that estimate one beta."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pandas_capm.excel.lambdas.sheets.beta_pages import BetaPage, DataRange
from pandas_capm.excel.lambdas.sheets.messages import (
    BETA_SHEET_PHRASES,
    SPILL_REMEDY,
    build_reworded_message,
)
from pandas_capm.excel.lambdas.writer import LambdaWorkbookWriter
from pandas_capm.io.address import format_column_letters
from pandas_capm.report.study.formulas import build_first_message
from pandas_capm.report.writer import to_column_range

_SHEET_NAME = "Regressions"
_HEADER_ROW = 3
_COLUMN_WIDTHS = (26, 14, 14, 14, 3)  # labels, values, the two coordinates of a point, a spacer
_POINTS_OFFSET = 2
_SUMMARY_ROW = 11
_MAX_CHART_POINTS = 30_000
_SUM_TOLERANCE = "0.000001"


def get_point_ranges(page_index: int) -> tuple[str, str]:
    """Return the ranges of the market's and the asset's returns, for a page's scatter chart."""
    column = page_index * len(_COLUMN_WIDTHS) + _POINTS_OFFSET
    return (
        to_column_range(_SHEET_NAME, column, _HEADER_ROW + 1, _MAX_CHART_POINTS),
        to_column_range(_SHEET_NAME, column + 1, _HEADER_ROW + 1, _MAX_CHART_POINTS),
    )


def write_regressions_sheet(writer: LambdaWorkbookWriter, pages: Sequence[BetaPage]) -> None:
    """Add the sheet, with a block of columns for each page."""
    sheet = writer.add_working_sheet(_SHEET_NAME)
    writer.write_title(sheet, _SHEET_NAME, "Other sheets refer to these values. None is an input.")
    for page_index, page in enumerate(pages):
        first_column = page_index * len(_COLUMN_WIDTHS)
        for column, width in enumerate(_COLUMN_WIDTHS, first_column):
            sheet.set_column(column, column, width)
        headers = [page.title, "", "Market return", "Asset return"]
        writer.write_header(sheet, _HEADER_ROW, headers, first_column, height=18)
        _write_status(writer, sheet, first_column, page)

        has_problem = f'{page.prefix}_problem<>""'
        formula = f"IF({has_problem},NA(),{page.summary_formula})"
        writer.write_spill_table(sheet, _SUMMARY_ROW, first_column, formula, page.summary)
        name = f"{page.prefix}_summary"
        writer.define_name(name, sheet, _SUMMARY_ROW, first_column + 1, len(page.summary))

        formula = f"IF({has_problem},NA(),ZCAPM_LIST_POINTS({page.sample_formula}))"
        column = first_column + _POINTS_OFFSET
        writer.write_spill_table(sheet, _HEADER_ROW + 1, column, formula, page.points)


def _write_status(
    writer: LambdaWorkbookWriter, sheet: Any, label_column: int, page: BetaPage
) -> None:
    """Write whether the data are the example's, any problem with pasting, and the data check."""
    prefix = page.prefix
    range_by_name = {data.name: data for data in page.data_ranges}
    asset, market = range_by_name["asset"], range_by_name["market"]
    check = build_reworded_message(f"ZCAPM_FORMAT_CHECK({page.sample_formula})", BETA_SHEET_PHRASES)
    cells: dict[str, tuple[str, object]] = {
        "asset_is_example": (_build_is_example(prefix, asset), 1),
        "market_is_example": (_build_is_example(prefix, market), 1),
        "is_example": (f"{prefix}_asset_is_example*{prefix}_market_is_example", 1),
        "problem": (_build_paste_problem(page, asset, market), ""),
        "check": (f'IF({prefix}_problem="",{check},{prefix}_problem)', page.check_message),
    }
    for row, (name, (formula, value)) in enumerate(cells.items(), _HEADER_ROW + 1):
        writer.write_named_formula(sheet, row, label_column, f"{prefix}_{name}", formula, value)


def _build_is_example(prefix: str, data: DataRange) -> str:
    """Return an expression that is 1 if a range has the same sum as the example's, and else 0."""
    difference = f"SUM({prefix}_{data.name})-SUM({data.example_formula})"
    return f"IFERROR(IF(ABS({difference})<{_SUM_TOLERANCE},1,0),0)"


def _build_paste_problem(page: BetaPage, asset: DataRange, market: DataRange) -> str:
    """Return an expression for the first mistake in pasting the data, or "" if there is none."""
    prefix = page.prefix
    margins = ",".join(f"{prefix}_margin_{column}" for column in page.margin_columns)
    message_by_condition = {
        f"COUNTA({margins})>0": "Problem: the pasted data have too many columns. Clear the cells "
        "in the columns that have no header in row 1, and paste only the columns that have one."
    }
    for data, paired_data in ((asset, market), (market, asset)):
        name, cell = f"{prefix}_{data.name}", f"{format_column_letters(data.first_column)}2"
        remedy = f"Paste the {data.name}'s data into {cell}."
        is_only_example = f"{name}_is_example>{prefix}_{paired_data.name}_is_example"
        message_by_condition |= {
            f"ISERROR(INDEX({name},2,1))": f"Problem: cell {cell} shows an error. {SPILL_REMEDY}",
            f"COUNTA({name})<=COLUMNS({name})": remedy,
            is_only_example: f"Problem: the {data.name} is still the simulated example. {remedy}",
        }
    message_by_condition |= page.problem_by_condition
    return build_first_message(message_by_condition, '""')
