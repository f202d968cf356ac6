"""The Summary sheet: a row of estimates for each asset, followed by the findings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pandas_capm.analysis.assumptions import describe_fit_assumptions
from pandas_capm.analysis.summary import compute_summary_columns
from pandas_capm.estimators.results import FitResult
from pandas_capm.loading_names import build_loading_names
from pandas_capm.report.beta.data_layout import DataLayout
from pandas_capm.report.beta.summary_formulas import build_summary_templates
from pandas_capm.report.labels import CONFIDENCE_BOUND_HEADERS, describe_finding
from pandas_capm.report.writer import (
    WorkbookWriter,
    compute_column_width,
    compute_row_height,
    to_cell_reference,
)
from pandas_capm.validation.reporting import build_findings_table

FIRST_ASSET_ROW = 4
_HEADER_ROW = FIRST_ASSET_ROW - 1
_BETA_HEADERS = {
    "beta": "Beta",
    "beta_se": "Standard error",
    "beta_t": "Beta t statistic",
    "beta_low": CONFIDENCE_BOUND_HEADERS[0],
    "beta_high": CONFIDENCE_BOUND_HEADERS[1],
}
# These follow the loadings of any factors.
_OTHER_HEADERS = {
    "alpha": "Alpha per period",
    "alpha_annual": "Annual alpha",
    "r2": "R²",
    "resid_vol": "Residual volatility",
    "n": "Observations",
}
_OLS_HEADERS = {"raw_beta": "OLS beta", "raw_beta_se": "OLS std. error"}
_FORECAST_HEADERS = {
    "forecast": "Forecast beta",
    "low": "80% lower bound",
    "high": "80% upper bound",
}
_DATE_HEADERS = {"start": "Start date", "end": "End date"}
_ALPHA_TEST_HEADERS = {"alpha_t": "Alpha t statistic"}
_MAX_ALPHA_AS_PERCENTAGE = 100  # as a decimal; a larger value would not fit its column
_LAST_FINDING_COLUMN = 12
_FINDING_LINE_LENGTH = 100


@dataclass(frozen=True)
class SummaryTable:
    """The contents of the Summary sheet."""

    result: FitResult
    ols_result: FitResult  # the same sample, fitted by OLS on the market alone
    data: DataLayout
    headers: Mapping[str, str]  # of the columns between the asset and the note, by column name
    values: Mapping[str, Any]  # an array for each column name
    notes: Sequence[str]  # one per asset, or empty if no asset has a note


def build_summary_table(
    result: FitResult, ols_result: FitResult, data: DataLayout, forecast: pd.DataFrame | None
) -> SummaryTable:
    """Select the columns. The OLS beta is added if the requested fit is not the same."""
    values = compute_summary_columns(result)
    ols_values = compute_summary_columns(ols_result)
    values |= {"raw_beta": ols_values["beta"], "raw_beta_se": ols_values["beta_se"]}
    headers = _BETA_HEADERS | _build_loading_headers(result) | _OTHER_HEADERS
    if _describe_method(result):
        headers |= _OLS_HEADERS
    if forecast is not None and forecast["forecast"].notna().any():
        if not forecast.index.equals(result.sample.asset_labels):
            forecast = forecast.reindex(result.sample.asset_labels)
        values |= {name: forecast[name].to_numpy() for name in _FORECAST_HEADERS}
        headers |= _FORECAST_HEADERS
    headers |= _DATE_HEADERS | _ALPHA_TEST_HEADERS
    notes = _list_notes(result, values["note"])
    return SummaryTable(result, ols_result, data, headers, values, notes)


def _build_loading_headers(result: FitResult) -> dict[str, str]:
    """Return the headers of each factor's loading and t statistic, by column name."""
    factor_names = result.sample.term_names[1:]
    headers = {}
    for factor_name, name_pair in zip(factor_names, build_loading_names(factor_names), strict=True):
        loading_name, t_name = name_pair
        headers[loading_name] = f"{factor_name} loading"
        headers[t_name] = f"{factor_name} t statistic"
    return headers


def write_summary_sheet(book: WorkbookWriter, sheet: Any, table: SummaryTable, remark: str) -> int:
    """Write the Summary sheet, and return the first row that is available for charts."""
    _write_title(book, sheet, table, remark)
    _write_header(book, sheet, table)
    first_date_column = 1 + list(table.headers).index("start")
    sample, ols_data = table.result.sample, table.ols_result.data
    start_and_end_indices = [
        sample.layout.find_date_indices(ols_data, rows) for rows in ols_data.find_complete_bounds()
    ]
    for asset_index, name in enumerate(sample.asset_labels):
        row = FIRST_ASSET_ROW + asset_index
        book.write_text(sheet, row, 0, name, "bold", "rule")
        _write_estimates(book, sheet, table, asset_index)
        for column, date_indices in enumerate(start_and_end_indices, first_date_column):
            _write_date(book, sheet, row, column, table.data, date_indices[asset_index])
        if table.notes:
            note, note_column = table.notes[asset_index], 1 + len(table.headers)
            book.write_text(sheet, row, note_column, note, "rule", "muted", "indent")
    return _write_findings(book, sheet, table.result, FIRST_ASSET_ROW + sample.asset_count + 1)


def _describe_method(result: FitResult) -> str:
    """Describe how the fit differs from OLS on the market with classical errors, or return ""."""
    differences = []
    if result.estimator.name != "ols":
        differences.append(result.estimator.name)
    if result.ols.k > 1:
        differences.append("with factors")
    if result.sample.options.cov != "classical":
        differences.append(f"{result.sample.options.cov} standard errors")
    return ", ".join(differences)


def _list_notes(result: FitResult, summary_notes: Sequence[str]) -> list[str]:
    """Return the assets' notes. One about a finding only refers to the findings table."""
    findings = (*result.validation.rejections, *result.validation.warnings)
    flagged_assets = {finding.asset_index for finding in findings}
    notes = [
        "see Findings" if asset_index in flagged_assets else note
        for asset_index, note in enumerate(summary_notes)
    ]
    return notes if any(notes) else []


def _write_title(book: WorkbookWriter, sheet: Any, table: SummaryTable, remark: str) -> None:
    sample, assumptions = table.result.sample, describe_fit_assumptions(table.result)
    book.write_title(
        sheet,
        f"CAPM beta and alpha against {sample.term_names[0]}",
        f"{sample.calendar.frequency.description.capitalize()} returns, {assumptions['Dates']}. "
        f"Risk-free rate: {assumptions['Risk-free']}.",
    )
    sentences = []
    if method := _describe_method(table.result):
        sentences.append(f"Method: {method}. The OLS beta is from the market alone.")
    templates = build_summary_templates(table.result, table.data, 0)
    if table.headers.keys() - templates.keys() - _DATE_HEADERS.keys():
        sentences.append("Values in italics are fixed.")
    book.write_text(sheet, 2, 0, " ".join([*sentences, *sample.notes, remark]).strip(), "muted")


def _write_header(book: WorkbookWriter, sheet: Any, table: SummaryTable) -> None:
    book.write_header(sheet, _HEADER_ROW, ["Asset", *table.headers.values()])
    special_widths = {"n": 12.5} | dict.fromkeys(_DATE_HEADERS, len(table.data.date_format) + 1)
    widths = [
        compute_column_width(table.result.sample.asset_labels, 13, 40),
        *(special_widths.get(name, 10) for name in table.headers),
    ]
    if table.notes:
        book.write_text(sheet, _HEADER_ROW, len(widths), "Note", "header", "indent")
        widths.append(min(70, 3 + max(map(len, table.notes))))
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)


def _write_estimates(
    book: WorkbookWriter, sheet: Any, table: SummaryTable, asset_index: int
) -> None:
    row = FIRST_ASSET_ROW + asset_index
    templates = build_summary_templates(table.result, table.data, asset_index)
    cells = {name: to_cell_reference(row, column) for column, name in enumerate(table.headers, 1)}
    for column, name in enumerate(table.headers, 1):
        if name in _DATE_HEADERS:
            continue
        value = table.values[name][asset_index]
        formula = templates.get(name, "").format(**cells)
        style = [_select_number_format(name, value, table.data), "rule"]
        if name == "beta":
            style.append("bold")
        if not formula:
            style.append("italic")
        book.write_number(sheet, row, column, value, *style, formula=formula)


def _select_number_format(column_name: str, value: float, data: DataLayout) -> str:
    max_alpha = _MAX_ALPHA_AS_PERCENTAGE * data.sample.units.apparent_unit.scale
    if column_name in ("alpha", "alpha_annual") and abs(value) > max_alpha:
        return "0.0E+00"
    if column_name == "alpha":
        return data.get_return_format(decimals=3)
    if column_name in ("alpha_annual", "resid_vol"):
        return data.get_return_format()
    return {"beta_t": "0.0", "n": "#,##0"}.get(column_name, "0.00")


def _write_date(
    book: WorkbookWriter, sheet: Any, row: int, column: int, data: DataLayout, date_index: int
) -> None:
    """Write one of the sample's dates, or "n/a" if `date_index` is negative."""
    date: Any = data.dates[date_index] if date_index >= 0 else "n/a"
    write_cell = book.write_text if isinstance(date, str) else book.write_number
    write_cell(sheet, row, column, date, data.date_format, "rule", "right")


def _write_findings(book: WorkbookWriter, sheet: Any, result: FitResult, title_row: int) -> int:
    """Write the findings, if any, and return the first available row below them."""
    findings = build_findings_table(result).to_dict("records")
    if not findings:
        return title_row
    book.write_text(sheet, title_row, 0, "Findings", "section")
    for row, finding in enumerate(findings, title_row + 1):
        text = describe_finding(finding["detail"], finding["beta_without"])
        book.write_text(sheet, row, 0, finding["asset"], "bold", "wrap", "rule")
        book.write_text(sheet, row, 1, finding["kind"], "wrap", "rule")
        sheet.merge_range(row, 2, row, _LAST_FINDING_COLUMN, "", book.get_format("wrap", "rule"))
        book.write_text(sheet, row, 2, text, "wrap", "rule")
        sheet.set_row(row, compute_row_height(text, _FINDING_LINE_LENGTH))
    return title_row + len(findings) + 2
