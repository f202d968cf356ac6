"""The peers table of the WACC sheet, with the quartiles and the mean below it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pandas_capm.report.study.formulas import build_selection
from pandas_capm.report.study.layout import WACC_SHEET, StudyLayout, format_peer_name
from pandas_capm.report.study.peer_formulas import PeerFormulas
from pandas_capm.report.study.wacc_grid import WaccGrid
from pandas_capm.report.styles import CELL_STYLES
from pandas_capm.valuation.arguments import get_valid_range


class _NumericColumn(NamedTuple):
    """The presentation of one of `StudyLayout.wacc_fields`."""

    header: str
    number_format: str
    input_range: tuple[float, float] | None = None  # if a cell without a formula is editable
    has_statistics: bool = False


_NUMERIC_COLUMNS = {
    "include_input": _NumericColumn("Include\n(1 or 0)", "0", (0, 1)),
    "raw_beta": _NumericColumn("Raw\nbeta", "0.00", has_statistics=True),
    "raw_beta_se": _NumericColumn("Standard error", "0.00"),
    "n": _NumericColumn("Observations", "#,##0"),
    "r2": _NumericColumn("R²", "0.00"),
    "adjusted_beta": _NumericColumn("Adjusted beta", "0.00", has_statistics=True),
    "beta": _NumericColumn("Beta used", "0.00", get_valid_range("selected_beta"), True),
    "debt_to_equity": _NumericColumn("Net debt / equity", "0.0%", has_statistics=True),
    "tax": _NumericColumn("Tax\nrate", "0.0%", (0, 1), has_statistics=True),
    "unlevered": _NumericColumn("Unlevered beta", "0.00", has_statistics=True),
}
# The expression of each row of `GroupBeta.compute_quartiles`. The field stands for the values.
_STATISTIC_TEMPLATES = {
    "lower quartile": "QUARTILE({},1)",
    "median": "QUARTILE({},2)",
    "upper quartile": "QUARTILE({},3)",
    "mean": "AVERAGE({})",
}


def write_peer_section(
    grid: WaccGrid, layout: StudyLayout, peer_formulas: Sequence[PeerFormulas]
) -> int:
    """Write the section, and return the first row below it."""
    book, sheet, fields = grid.book, grid.sheet, layout.wacc_fields
    header_row = layout.first_peer_row - 1
    headers = [_NUMERIC_COLUMNS[field].header for field in fields if field in _NUMERIC_COLUMNS]
    has_segments = "segment" in fields
    grid.write_header(
        header_row, ["Peer", *headers, *(["Segment"] if has_segments else [])], "Notes"
    )
    if has_segments:
        book.write_text(sheet, header_row, fields.index("segment"), "Segment", "header", "indent")

    for peer_index, formulas in enumerate(peer_formulas):
        _write_peer(grid, layout, peer_index, formulas)
    _format_excluded_peers(grid, layout)
    _write_statistics(grid, layout)
    return layout.first_peer_row + len(layout.peers) + len(_STATISTIC_TEMPLATES)


def _write_peer(
    grid: WaccGrid, layout: StudyLayout, peer_index: int, formulas: PeerFormulas
) -> None:
    book, sheet = grid.book, grid.sheet
    row, peer = layout.first_peer_row + peer_index, layout.peers.iloc[peer_index]
    name = format_peer_name(peer.name, peer["company"])
    formula_by_field = formulas.formula_by_field
    name_style = "bold", "rule", "shrink"
    if "display_name" in formula_by_field:
        book.write_formula(sheet, row, 0, formula_by_field["display_name"], name, *name_style)
    else:
        book.write_text(sheet, row, 0, name, *name_style)
    segment_style = ["rule", "indent", "shrink", *(["editable"] if layout.segment_count else [])]
    for column, field in enumerate(layout.wacc_fields):
        if field == "segment":
            book.write_text(sheet, row, column, peer[field], *segment_style)
        if field not in _NUMERIC_COLUMNS:
            continue
        _, number_format, input_range, _ = _NUMERIC_COLUMNS[field]
        value = peer[field]
        if field in formula_by_field:
            style = ("right", "rule", "bold") if field == "unlevered" else ("right", "rule")
            formula = formula_by_field[field]
            book.write_formula(sheet, row, column, formula, value, number_format, *style)
        elif input_range is not None:
            is_integer = field == "include_input"
            book.write_input(
                sheet, row, column, float(value), number_format, input_range, is_integer=is_integer
            )
        else:
            book.write_number(sheet, row, column, math.nan, "rule")

    note_column = layout.wacc_fields.index("note")
    grid.write_to_last_column(row, note_column, formulas.note, "rule", "muted", "small", "indent")


def _format_excluded_peers(grid: WaccGrid, layout: StudyLayout) -> None:
    """Add a conditional format that grays each peer that is not used."""
    first_row, last_row = layout.first_peer_row, layout.first_peer_row + len(layout.peers) - 1
    note_cell = layout.get_peer_cells(0, WACC_SHEET)["note"]
    rule = {
        "type": "formula",
        "criteria": f'=LEFT(${note_cell},8)="excluded"',
        "format": grid.book.workbook.add_format(CELL_STYLES["unused"]),
    }
    last_column = layout.wacc_fields.index("note") - 1
    grid.sheet.conditional_format(first_row, 0, last_row, last_column, rule)


def _write_statistics(grid: WaccGrid, layout: StudyLayout) -> None:
    book, sheet = grid.book, grid.sheet
    fields = [
        field
        for field in layout.wacc_fields
        if field in _NUMERIC_COLUMNS and _NUMERIC_COLUMNS[field].has_statistics
    ]
    statistics = layout.result.group.compute_quartiles(fields)
    first_row = layout.first_peer_row + len(layout.peers)
    for row, (statistic, template) in enumerate(_STATISTIC_TEMPLATES.items(), first_row):
        book.write_blank_row(sheet, row, grid.last_column, "rule")
        book.write_text(sheet, row, 0, statistic.capitalize(), "rule")
        for field in fields:
            values = layout.get_field_range(field)
            expression = template.format(build_selection(values, f'Peer_used*({values}<>"")'))
            column, value = layout.wacc_fields.index(field), statistics.loc[statistic, field]
            formula = f'{{=IFERROR({expression},"n/a")}}'
            number_format = _NUMERIC_COLUMNS[field].number_format
            book.write_formula(sheet, row, column, formula, value, number_format, "rule")

    if not layout.segment_count:  # The statistics across segments are not used.
        rule = {
            "type": "formula",
            "criteria": f"=$A{first_row + 1}=Statistic",
            "format": book.workbook.add_format(CELL_STYLES["total"]),
        }
        last_row = first_row + len(_STATISTIC_TEMPLATES) - 1
        sheet.conditional_format(first_row, 0, last_row, grid.last_column, rule)
