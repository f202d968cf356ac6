"""The Change sheet: the bridge from an earlier valuation date, and the change in each beta."""

from __future__ import annotations

import math
from typing import Any

from pandas_capm.report.labels import capitalize_first
from pandas_capm.report.study.layout import StudyLayout, format_peer_name
from pandas_capm.report.study.row_types import BETA_FORMAT, RATE_FORMAT, RATIO_FORMAT
from pandas_capm.report.writer import WorkbookWriter, to_cell_reference
from pandas_capm.valuation.comparison import Comparison
from pandas_capm.valuation.descriptions import describe_changes, describe_constant_inputs
from pandas_capm.valuation.labels import LABELS

_BRIDGE_ROW = 3
_CHANGE_COLUMN = 3
_LAST_COLUMN = 4
_LINE_LENGTH = 118
_MAX_PEERS_ON_ONE_PAGE = 45
_RATE_CHANGE_FORMAT = "+0.00%;-0.00%;0.00%"
_FORMAT_BY_DRIVER = {
    **dict.fromkeys(("peer_betas", "peer_leverage", "selected_beta", "debt_beta"), BETA_FORMAT),
    **dict.fromkeys(("debt_to_equity", "tax_rate"), RATIO_FORMAT),
}


def write_change_sheet(book: WorkbookWriter, layout: StudyLayout, comparison: Comparison) -> None:
    """Add the Change sheet, which contains fixed values."""
    sheet = book.add_sheet("Change")
    subtitle = "Fixed values, for the inputs with which this workbook was generated."
    book.write_title(sheet, f"Change since {comparison.earlier_date}", subtitle)
    sheet.set_portrait()
    sheet.fit_to_pages(1, 1 if len(layout.peers) <= _MAX_PEERS_ON_ONE_PAGE else 0)
    sheet.set_column(0, 0, 42)
    sheet.set_column(1, _CHANGE_COLUMN, 12)
    sheet.set_column(_LAST_COLUMN, _LAST_COLUMN, 38)

    if math.isnan(comparison.bridge.table["change"].sum(skipna=False)):
        row, text = _BRIDGE_ROW, "The bridge requires rates that were not passed to the study."
    else:
        row = _write_bridge(book, sheet, layout, comparison)
        text = (
            "The earlier rate is recomputed with this study's method, so it can differ from a rate "
            "that was reported then. The drivers are changed in the order shown."
        )
        if constant_inputs := describe_constant_inputs(comparison):
            text += f" {capitalize_first(constant_inputs)}."
    book.write_paragraph(sheet, row, text, _LAST_COLUMN, _LINE_LENGTH, "muted")

    row = _write_peer_changes(book, sheet, layout, comparison, row + 2)
    description = capitalize_first(describe_changes(comparison, layout.result.group))
    book.write_paragraph(sheet, row, f"{description}.", _LAST_COLUMN, _LINE_LENGTH, "muted")


def _write_bridge(
    book: WorkbookWriter, sheet: Any, layout: StudyLayout, comparison: Comparison
) -> int:
    """Write the earlier rate, each driver and the current rate, and return the next row."""
    result, (earlier_rate, table) = layout.result, comparison.bridge
    label = LABELS[result.cost_of_capital.result_name]
    book.write_header(sheet, _BRIDGE_ROW, ["Bridge", "Before", "After", "Effect", ""], height=18)

    def write_label(row: int, text: str, style: str) -> None:
        book.write_blank_row(sheet, row, _LAST_COLUMN, style)
        book.write_text(sheet, row, 0, text, style)

    first_row = _BRIDGE_ROW + 1
    write_label(first_row, f"{label} on {comparison.earlier_date}", "total")
    book.write_number(sheet, first_row, _CHANGE_COLUMN, earlier_rate, RATE_FORMAT, "total")
    for row, (driver, step) in enumerate(table.to_dict("index").items(), first_row + 1):
        write_label(row, LABELS[str(driver)], "rule")
        number_format = _FORMAT_BY_DRIVER.get(str(driver), RATE_FORMAT)
        book.write_number(sheet, row, 1, step["then"], number_format, "rule")
        book.write_number(sheet, row, 2, step["now"], number_format, "rule")
        book.write_number(sheet, row, _CHANGE_COLUMN, step["change"], _RATE_CHANGE_FORMAT, "rule")
        note = ""
        if step["held_constant"]:
            note = "Held constant: no earlier value"
        elif driver in ("peer_betas", "peer_leverage") and layout.has_leverage:
            note = "Values are the peers' unlevered beta"
        book.write_text(sheet, row, _LAST_COLUMN, note, "rule", "muted", "indent")

    row = first_row + len(table) + 1
    first_cell, last_cell, total_cell = (
        to_cell_reference(index, _CHANGE_COLUMN) for index in (first_row, row - 1, row)
    )
    write_label(row, f"{label} on {result.valuation_date}, as generated", "total")
    rate, formula = earlier_rate + table["change"].sum(), f"=SUM({first_cell}:{last_cell})"
    book.write_formula(sheet, row, _CHANGE_COLUMN, formula, rate, RATE_FORMAT, "total")
    write_label(row + 1, "Later edits in this workbook", "rule")
    formula = f'=IF(ISNUMBER(Discount_rate),ROUND(Discount_rate-{total_cell},10),"n/a")'
    book.write_formula(sheet, row + 1, _CHANGE_COLUMN, formula, 0, _RATE_CHANGE_FORMAT, "rule")
    return row + 2


def _write_peer_changes(
    book: WorkbookWriter, sheet: Any, layout: StudyLayout, comparison: Comparison, header_row: int
) -> int:
    """Write the group's beta and each peer's on both dates, and return the next row."""
    title = "Unlevered beta" if layout.has_leverage else "Equity beta"
    headers = [title, comparison.earlier_date, layout.result.valuation_date, "Change", ""]
    book.write_header(sheet, header_row, headers, height=18)
    if layout.has_leverage:
        book.write_text(sheet, header_row, _LAST_COLUMN, "Net debt / equity", "header", "indent")
    records = comparison.select_changes("group", "peer").to_dict("records")
    for row, record in enumerate(records, header_row + 1):
        label, style = "Peer group", "total"
        if record["what"] == "peer":
            company = layout.peers["company"][record["name"]]
            label, style = format_peer_name(record["name"], company), "rule"
        book.write_blank_row(sheet, row, _LAST_COLUMN, style)
        book.write_text(sheet, row, 0, label, style, "shrink")
        book.write_number(sheet, row, 1, record["then"], BETA_FORMAT, style)
        book.write_number(sheet, row, 2, record["now"], BETA_FORMAT, style)
        book.write_number(sheet, row, _CHANGE_COLUMN, record["change"], "+0.00;-0.00;0.00", style)
        if record["what"] == "peer" and layout.has_leverage:
            earlier_ratio = comparison.earlier_debt_to_equity[record["name"]]
            ratio = layout.peers["debt_to_equity"][record["name"]]
            text = f"{earlier_ratio:.1%} to {ratio:.1%}"
            book.write_text(sheet, row, _LAST_COLUMN, text, style, "muted", "indent")
    return header_row + 1 + len(records)
