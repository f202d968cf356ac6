"""The Rolling sheet, with the group's beta on earlier dates, and the chart of that beta."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pandas_capm.report import chart_style
from pandas_capm.report.study import formulas
from pandas_capm.report.study.layout import StudyLayout
from pandas_capm.report.styles import NAVY
from pandas_capm.report.writer import (
    DATE_FORMAT,
    WorkbookWriter,
    to_cell_reference,
    to_excel_serials,
)
from pandas_capm.valuation.beta_sensitivity import estimate_rolling_betas, find_missing_betas

ROLLING_SHEET = "Rolling"
_DATE_ROW = 3
_GROUP_ROW = 4
_FIRST_PEER_ROW = 5
_CHART_SIZE = (670, 270)  # pixels


def select_rolling_betas(layout: StudyLayout) -> pd.DataFrame | None:
    """Return the raw betas on the dates that have a group beta, or None for fewer than two."""
    raw_betas = estimate_rolling_betas(layout.peer_betas)
    raw_betas = raw_betas[pd.notna(layout.result.group.aggregate_raw_betas(raw_betas.to_numpy()))]
    return raw_betas if len(raw_betas) > 1 else None


def write_rolling_sheet(book: WorkbookWriter, layout: StudyLayout, raw_betas: pd.DataFrame) -> None:
    """Add the sheet. It has a column per date, so that its rows match the other peer tables."""
    sheet = book.add_sheet(ROLLING_SHEET, gridlines=True)
    subtitle = "The peers' raw betas are fixed values. The group's beta is at current leverage."
    book.write_title(sheet, "Rolling betas", subtitle)
    sheet.set_column(0, 0, 20)
    sheet.set_column(1, len(raw_betas), 11)
    sheet.freeze_panes(_FIRST_PEER_ROW, 1)
    book.write_text(sheet, _DATE_ROW, 0, "Window ending", "header")
    book.write_text(sheet, _GROUP_ROW, 0, "Peer group", "bold")
    for peer_index, label in enumerate(layout.peers["chart_label"]):
        formula = f"={layout.get_peer_cells(peer_index)['chart_label']}"
        book.write_formula(sheet, _FIRST_PEER_ROW + peer_index, 0, formula, label)

    group_betas = layout.result.group.aggregate_raw_betas(raw_betas.to_numpy())
    peer_betas = raw_betas[layout.peers.index].to_numpy()
    for date_index, serial in enumerate(to_excel_serials(raw_betas.index)):
        column = 1 + date_index
        first_cell = to_cell_reference(_FIRST_PEER_ROW, column)
        last_cell = to_cell_reference(_FIRST_PEER_ROW + len(layout.peers) - 1, column)
        formula = formulas.build_group_beta_formula(
            f"{first_cell}:{last_cell}", layout.segment_count, has_leverage=layout.has_leverage
        )
        book.write_number(sheet, _DATE_ROW, column, serial, DATE_FORMAT, "header")
        book.write_formula(
            sheet, _GROUP_ROW, column, formula, group_betas[date_index], "0.00", "bold"
        )
        book.write_column(sheet, _FIRST_PEER_ROW, column, peer_betas[date_index], "0.00")


def create_rolling_chart(book: WorkbookWriter, layout: StudyLayout, raw_betas: pd.DataFrame) -> Any:
    """Return a chart of the group's beta on the Rolling sheet."""
    chart = book.workbook.add_chart({"type": "line"})
    chart.add_series(
        {
            "categories": [ROLLING_SHEET, _DATE_ROW, 1, _DATE_ROW, len(raw_betas)],
            "values": [ROLLING_SHEET, _GROUP_ROW, 1, _GROUP_ROW, len(raw_betas)],
            "line": {"color": NAVY, "width": 1.75},
        }
    )
    dates = to_excel_serials(raw_betas.index).tolist()
    chart.set_x_axis(chart_style.build_date_axis(dates, DATE_FORMAT))
    chart.set_y_axis(chart_style.build_axis("", "0.00", has_gridlines=True))
    title = "Rolling equity beta of the peers"
    if layout.has_leverage:
        title = "Rolling unlevered beta of the peers, at current leverage"
    has_missing_peer = find_missing_betas(raw_betas, layout.result.group).any(axis=1)
    if has_missing_peer.any():
        last_date = raw_betas.index[has_missing_peer][-1]
        title += f" (fewer peers on some dates up to {last_date:%Y-%m-%d})"
    chart_style.apply_chart_frame(chart, title, *_CHART_SIZE)
    return chart
