"""The Calculations sheet: intermediate values, the checks, and the inputs as they were written."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.kernels.inference import compute_critical_value
from pandas_capm.report.study import formulas
from pandas_capm.report.study.checks import WorkbookCheck
from pandas_capm.report.study.input_rows import NO_SOURCE
from pandas_capm.report.study.layout import (
    CALCULATIONS_SHEET,
    EXCLUDED_SUFFIX,
    FIRST_CALCULATION_ROW,
    StudyLayout,
    select_adjustment,
)
from pandas_capm.report.study.row_types import BuildUpRow, InputRow
from pandas_capm.report.study.wacc_grid import write_live_text
from pandas_capm.report.writer import DATE_FORMAT, UNIX_EPOCH_SERIAL, WorkbookWriter

_HEADERS = {
    "name": "Peer",
    "is_used": "Used",
    "segment_number": "Segment number",
    "supplied_beta": "Supplied beta",
    "leverage": "Leverage",
    "unlevered": "Beta",
    "is_in_portfolio": "In the portfolio",
    "portfolio_weight": "Portfolio weight",
    "unlevered_weight": "Weight / (1 + leverage)",
    "original_unlevered_weight": "The same, as generated",
    "original_raw_beta": "Raw beta, as generated",
    "data_age": "Age of data in days",
    "beta_margin_of_error": "95% margin of error",
    "group_beta": "Beta of the peers",
    "flags": "Data flags",
    "chart_label": "Chart label",
    "beta_bound": "Upper bound of beta",
    "chart_beta": "Chart: equity beta",
    "chart_asset_beta": "Chart: unlevered beta",
    "scatter_chart_title": "Chart title",
}
_FIELD_BY_DEFINED_NAME = {
    "Peer_used": "is_used",
    "Peer_segment": "segment_number",
    "Peer_supplied_beta": "supplied_beta",
    "Peer_leverage": "leverage",
    "Peer_asset_beta": "unlevered",
    "Peer_weight": "portfolio_weight",
    "Peer_debt_to_equity": "debt_to_equity",
    "Peer_tax_rate": "tax",
    "Peer_raw_beta": "raw_beta",
    "Peer_original_raw_beta": "original_raw_beta",
    "Peer_data_age": "data_age",
}
_INTEGER_FIELDS = ("is_used", "segment_number", "is_in_portfolio", "data_age")


class Scalar(NamedTuple):
    """The formula of a named cell, and its stored result."""

    formula: str
    value: float | str


def write_calculations_sheet(
    book: WorkbookWriter,
    layout: StudyLayout,
    build_up_rows: Sequence[BuildUpRow],
    checks: Sequence[WorkbookCheck],
) -> None:
    """Add the Calculations sheet, and define the names of the peers' columns."""
    sheet = add_calculations_sheet(book, layout)
    peers = compute_stored_values(layout).to_dict("records")
    write_peer_table(book, sheet, layout, peers, [build_templates(layout, peer) for peer in peers])
    row = FIRST_CALCULATION_ROW + len(peers) + 1
    row = write_scalars(book, sheet, _list_scalars(layout), row)
    row = _write_original_inputs(book, sheet, layout, build_up_rows, row + 1)
    write_checks(book, sheet, checks, row + 1)


def add_calculations_sheet(book: WorkbookWriter, layout: StudyLayout) -> Any:
    """Add the sheet with its title and column widths, and return it."""
    sheet = book.add_sheet(CALCULATIONS_SHEET, gridlines=True)
    book.write_title(sheet, "Calculations", "Other sheets refer to these values. None is an input.")
    sheet.set_column(0, 0, 37)
    sheet.set_column(1, len(layout.calculation_fields) - 1, 13)
    return sheet


def write_peer_table(
    book: WorkbookWriter,
    sheet: Any,
    layout: StudyLayout,
    peers: Sequence[Mapping[Any, Any]],
    templates_by_peer: Sequence[Mapping[str, str]],
) -> None:
    """Write each peer's stored values and formulas, and define the names of the columns."""
    fields = layout.calculation_fields
    book.write_header(sheet, FIRST_CALCULATION_ROW - 1, [_HEADERS[field] for field in fields])
    for defined_name, field in _FIELD_BY_DEFINED_NAME.items():
        if field in (*fields, *layout.wacc_fields):
            book.workbook.define_name(defined_name, f"={layout.get_field_range(field)}")

    for peer_index, (peer, templates) in enumerate(zip(peers, templates_by_peer, strict=True)):
        row = FIRST_CALCULATION_ROW + peer_index
        cells = layout.get_peer_cells(peer_index, CALCULATIONS_SHEET)
        for column, field in enumerate(fields):
            value, number_format = peer[field], "0" if field in _INTEGER_FIELDS else "0.0000"
            if field in templates:
                formula = templates[field].format(**cells)
                book.write_formula(sheet, row, column, formula, value, number_format)
            elif isinstance(value, str):
                book.write_text(sheet, row, column, value)
            else:
                book.write_number(sheet, row, column, value, number_format)


def compute_stored_values(layout: StudyLayout) -> pd.DataFrame:
    """Return the peers, with a column for each of `StudyLayout.calculation_fields`."""
    peers = layout.peers
    titles = [
        f"{peer['chart_label']}: beta {peer['raw_beta']:,.2f}, R² {peer['r2']:.2f}"
        if peer["is_fitted"]
        else ""
        for peer in peers.to_dict("records")
    ]
    unlevered_weights = peers["portfolio_weight"] / (1 + peers["leverage"].fillna(0))
    margins = compute_critical_value(peers["n"].to_numpy(float) - 2) * peers["beta_se"]
    return peers.assign(
        name=[str(name) for name in peers.index],
        supplied_beta=["" if math.isnan(beta) else beta for beta in peers["beta_override"]],
        is_in_portfolio=peers["is_used"] & peers["is_fitted"],
        unlevered_weight=unlevered_weights,
        original_unlevered_weight=unlevered_weights,
        beta_margin_of_error=margins.fillna(0),
        group_beta=layout.result.group.unlevered_beta,
        flags=peers["reason"].where(peers["reason"] != "", peers["flags"]),
        original_raw_beta=peers["raw_beta"],
        data_age=layout.result.financials.compute_ages(layout.result.valuation_day),
        scatter_chart_title=titles,
    )


def build_templates(layout: StudyLayout, peer: Mapping[Any, Any]) -> dict[str, str]:
    """Return a peer's formulas by field. A field in braces stands for that cell of the peer."""
    is_formula = formulas.build_is_formula("{beta}")
    templates = {
        # The comparison propagates an error value to the WACC, where ISNUMBER would drop the peer.
        "is_used": '=IF({include_input}=1,IF({unlevered}="n/a",0,1),0)',
        "supplied_beta": f'=IF(OR({is_formula},NOT(ISNUMBER({{beta}}))),"",{{beta}})',
        "unlevered": '=IF({beta}="","n/a",{beta})',
        "portfolio_weight": "={is_in_portfolio}",
        "unlevered_weight": "={portfolio_weight}/(1+N({leverage}))",
        "group_beta": "=Group_beta",
        "chart_label": f'={{name}}&IF({{is_used}}=1,"","{EXCLUDED_SUFFIX}")',
    }
    if layout.has_leverage:
        leverage = formulas.build_leverage("{debt_to_equity}", "{tax}")
        has_inputs = "COUNT({debt_to_equity},{tax})=2"
        templates["leverage"] = f'=IF({formulas.IS_LEVERED},IF({has_inputs},{leverage},"n/a"),0)'
    if layout.segment_count:
        positions = "ROW(Segment_name)-MIN(ROW(Segment_name))+1"
        templates["segment_number"] = f'=SUMPRODUCT((Segment_name={{segment}}&"")*({positions}))'
        has_weight = "IF({segment_number}=0,0,INDEX(Segment_weight,{segment_number}))>0"
        templates["is_used"] = f"=IF({has_weight},{templates['is_used'].removeprefix('=')},0)"
        members = layout.get_field_range("is_in_portfolio")
        member_count = f"SUMIF(Peer_segment,{{segment_number}},{members})"
        share = "INDEX(Segment_share,{segment_number})"
        templates["portfolio_weight"] = f"=IF({{is_in_portfolio}}=1,{share}/{member_count},0)"
    if not peer["is_fitted"]:
        return templates
    margin = "TINV(0.05,{n}-2)*Beta_weight*{raw_beta_se}"
    return templates | {
        "is_in_portfolio": "=IF(ISNUMBER({supplied_beta}),0,{is_used})",
        "beta_margin_of_error": f"=IF(ISNUMBER({{supplied_beta}}),0,{margin})",
        "scatter_chart_title": '={chart_label}&": beta "&FIXED({raw_beta},2)&", R² "&FIXED({r2},2)',
    }


def list_adjustment_scalars(layout: StudyLayout) -> dict[str, Scalar]:
    """Return the weight and the shift that convert a raw beta to the beta that is used."""
    weight, shift = select_adjustment(layout.peer_betas)
    used_weight, used_shift = layout.peer_betas.adjustment
    return {
        "Beta_weight": Scalar(f'=IF(Beta_basis="Adjusted",{weight!r},1)', used_weight),
        "Beta_shift": Scalar(f'=IF(Beta_basis="Adjusted",{shift!r},0)', used_shift),
    }


def _list_scalars(layout: StudyLayout) -> dict[str, Scalar]:
    if not layout.peer_betas.fits:
        return {}
    weights, original_weights = map(
        layout.get_field_range, ("unlevered_weight", "original_unlevered_weight")
    )
    is_original = f"=IF(SUMPRODUCT(ABS({weights}-{original_weights}))<{formulas.TOLERANCE},1,0)"
    return list_adjustment_scalars(layout) | {"Portfolio_is_unchanged": Scalar(is_original, 1)}


def write_scalars(
    book: WorkbookWriter, sheet: Any, scalars: Mapping[str, Scalar], first_row: int
) -> int:
    """Write a row for each value under its defined name, and return the next row."""
    for row, (defined_name, (formula, value)) in enumerate(scalars.items(), first_row):
        book.write_text(sheet, row, 0, defined_name.replace("_", " "))
        book.write_formula(sheet, row, 1, formula, value)
        book.define_name(defined_name, sheet, row, 1)
    return first_row + len(scalars)


def _write_original_inputs(
    book: WorkbookWriter,
    sheet: Any,
    layout: StudyLayout,
    build_up_rows: Sequence[BuildUpRow],
    header_row: int,
) -> int:
    """Write each input's value, source and date as a named range, and return the next row."""
    book.write_header(
        sheet, header_row, ["Inputs as generated", "Value", "Source", "Date"], height=18
    )
    inputs = [
        (row.defined_name, row.label, row.value, formulas.get_text(row.source), row.day)
        for row in build_up_rows
        if isinstance(row, InputRow)
    ]
    weights = layout.result.assumptions.segment_weights or {}
    source = layout.result.documentation.sources.get("segment_weights", NO_SOURCE)
    for number, (segment, weight) in enumerate(weights.items(), 1):
        inputs.append((f"segment_{number}", segment, weight, source, None))

    for row, (defined_name, label, value, source, day) in enumerate(inputs, header_row + 1):
        book.write_text(sheet, row, 0, label)
        if value is not None:
            book.write_number(sheet, row, 1, value)
        book.write_text(sheet, row, 2, source)
        if day is not None:
            book.write_number(sheet, row, 3, day + UNIX_EPOCH_SERIAL, DATE_FORMAT)
        book.define_name(f"Original_{defined_name}", sheet, row, 1, column_count=3)
    return header_row + 1 + len(inputs)


def write_checks(
    book: WorkbookWriter, sheet: Any, checks: Sequence[WorkbookCheck], header_row: int
) -> None:
    """Write the checks. Those that apply are numbered from 1, and the others have the rank 0."""
    book.write_header(sheet, header_row, ["Checks", "Rank, or 0", "Finding"], height=18)
    book.define_name("Check_rank", sheet, header_row + 1, 1, row_count=len(checks))
    book.define_name("Check_text", sheet, header_row + 1, 2, row_count=len(checks))
    ranks = np.cumsum([check.is_active for check in checks])
    for row, (check, rank) in enumerate(zip(checks, ranks, strict=True), header_row + 1):
        next_rank = f"MAX(B${header_row + 1}:B{row})+1"
        formula = f"{{=IFERROR(IF({check.condition},{next_rank},0),0)}}"
        book.write_formula(sheet, row, 1, formula, rank if check.is_active else 0)
        write_live_text(book, sheet, row, 2, check.text)
