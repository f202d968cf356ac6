"""The Sensitivity sheet: each asset's beta by return frequency and sample length."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pandas_capm.analysis.sensitivity import SAMPLE_YEARS, has_full_history
from pandas_capm.report.labels import FREQUENCY_NAMES, format_years
from pandas_capm.report.styles import get_beta_format
from pandas_capm.report.writer import WorkbookWriter

_REMARK_ROW = 2
_FIRST_ROW = 4
_FIRST_BETA_COLUMN = 2
_FIRST_ERROR_COLUMN = _FIRST_BETA_COLUMN + len(SAMPLE_YEARS)
_COLOR_SCALE = {"type": "2_color_scale", "min_color": "#FFFFFF", "max_color": "#9DC3E6"}


def write_sensitivity_sheet(book: WorkbookWriter, table: pd.DataFrame) -> None:
    """Add the Sensitivity sheet for a result of `sensitivity`, one row per asset and frequency."""
    sheet = book.add_sheet("Sensitivity")
    _write_header(book, sheet, table.attrs.get("remark", ""))
    length_count, frequency_count = len(SAMPLE_YEARS), table["freq"].nunique()
    betas = table["beta"].to_numpy().reshape(-1, length_count)
    standard_errors = table["beta_se"].to_numpy().reshape(-1, length_count)
    is_complete = has_full_history(table).reshape(-1, length_count)

    for row_index, (asset, alias) in enumerate(table["freq"].iloc[::length_count].items()):
        row, frequency_index = _FIRST_ROW + row_index, row_index % frequency_count
        is_last_of_asset = frequency_index == frequency_count - 1
        border = ("rule",) if is_last_of_asset else ()
        book.write_text(sheet, row, 0, asset if frequency_index == 0 else "", "bold", *border)
        book.write_text(sheet, row, 1, _describe_frequency(alias), *border)
        for offset in range(length_count):
            beta, error = betas[row_index, offset], standard_errors[row_index, offset]
            beta_format = get_beta_format(is_complete=is_complete[row_index, offset])
            book.write_number(sheet, row, _FIRST_BETA_COLUMN + offset, beta, beta_format, *border)
            error_column = _FIRST_ERROR_COLUMN + offset
            book.write_number(sheet, row, error_column, error, "0.00", "muted", *border)
        if is_last_of_asset:
            first_row, last_column = row - frequency_index, _FIRST_ERROR_COLUMN - 1
            sheet.conditional_format(first_row, _FIRST_BETA_COLUMN, row, last_column, _COLOR_SCALE)


def _write_header(book: WorkbookWriter, sheet: Any, remark: str) -> None:
    book.write_title(
        sheet,
        "Sensitivity analysis",
        "OLS betas by return frequency and sample length, as fixed values. "
        "* The history is shorter than the sample length.",
    )
    book.write_text(sheet, _REMARK_ROW, 0, remark, "muted")
    headers = ["Asset", "Frequency"]
    for statistic in ("Beta", "Std. error"):
        headers += [f"{statistic},\n{format_years(years)}" for years in SAMPLE_YEARS]
    book.write_header(sheet, _FIRST_ROW - 1, headers, left_aligned_count=_FIRST_BETA_COLUMN)
    sheet.set_column(0, _FIRST_BETA_COLUMN - 1, 18)
    sheet.set_column(_FIRST_BETA_COLUMN, len(headers) - 1, 10.5)
    sheet.freeze_panes(_FIRST_ROW, 0)
    sheet.repeat_rows(_FIRST_ROW - 1)


def _describe_frequency(alias: str) -> str:
    """Return a label such as "Monthly" for "M", or "Weekly, ending Fri" for "W-FRI"."""
    code, _, weekday = alias.partition("-")
    name = FREQUENCY_NAMES[code]
    return f"{name}, ending {weekday.title()}" if weekday else name
