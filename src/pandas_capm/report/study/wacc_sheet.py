"""The WACC sheet: the title, the build-up, the findings, the segments, the peers and a chart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pandas_capm.report.study.beta_chart import ChartSource, compute_chart_height, create_beta_chart
from pandas_capm.report.study.build_up_section import write_build_up
from pandas_capm.report.study.checks import WorkbookCheck, write_findings
from pandas_capm.report.study.layout import WACC_SHEET, StudyLayout
from pandas_capm.report.study.peer_formulas import PeerFormulas
from pandas_capm.report.study.peer_section import write_peer_section
from pandas_capm.report.study.row_types import BuildUpRow
from pandas_capm.report.study.segment_section import count_segment_rows, write_segment_section
from pandas_capm.report.study.title_section import TITLE_ROW_COUNT, Heading, write_title_section
from pandas_capm.report.study.wacc_grid import WaccGrid
from pandas_capm.report.writer import WorkbookWriter
from pandas_capm.valuation.study import StudyResult

# The first columns also hold the build-up's labels, estimates, bounds and dates.
_LEADING_WIDTHS = (33, 13, 8, 8.7, 12.3)
_DEFAULT_WIDTH = 8.7
_WIDTH_BY_FIELD = {
    "r2": 6,
    "beta": 7,
    "debt_to_equity": 9.5,
    "tax": 7,
    "unlevered": 10,
    "segment": 12,
}
_LAST_WIDTH = 18
_MIN_COLUMN_COUNT = 11
_ROW_HEIGHT = 17  # points
_MAX_PEERS_ON_ONE_PAGE = 12
_PIXELS_PER_CHARACTER = 7
_COLUMN_PADDING_PIXELS = 5
_POINTS_PER_PIXEL = 0.75
_FOOTNOTE = (
    "Blue values are inputs, and yellow cells are to be completed or changed. A source can be "
    "overtyped. {supplied_beta_hint} The lower and upper bounds follow from the 95% confidence "
    "interval of the peers' beta only."
)


@dataclass(frozen=True)
class WaccContent:
    """What the sections contain. A study and capm.xlsx have different contents in one layout."""

    heading: Heading
    build_up_rows: Sequence[BuildUpRow]
    checks: Sequence[WorkbookCheck]
    finding_row_count: int
    peer_formulas: Sequence[PeerFormulas]
    chart_source: ChartSource
    supplied_beta_hint: str = "A number typed over a peer's beta used is a supplied beta."


def locate_first_peer_row(
    result: StudyResult, build_up_rows: Sequence[BuildUpRow], finding_row_count: int
) -> int:
    """Return the row of the first peer, which is below the other sections and its header."""
    return _locate_segments_row(build_up_rows, finding_row_count) + count_segment_rows(result) + 1


def write_wacc_sheet(book: WorkbookWriter, layout: StudyLayout, content: WaccContent) -> None:
    """Add the WACC sheet."""
    sheet = book.add_sheet(WACC_SHEET)
    grid = WaccGrid(book, sheet, _compute_column_widths(layout), _ROW_HEIGHT)
    sheet.set_portrait()
    sheet.set_default_row(_ROW_HEIGHT)
    sheet.center_horizontally()
    for column, width in enumerate(grid.column_widths):
        sheet.set_column(column, column, width)

    build_up_rows, finding_row_count = content.build_up_rows, content.finding_row_count
    write_title_section(grid, layout.result, content.heading)
    write_build_up(grid, TITLE_ROW_COUNT, build_up_rows)
    write_findings(grid, _locate_findings_row(build_up_rows), content.checks, finding_row_count)
    if layout.segment_count:
        segments_row = _locate_segments_row(build_up_rows, finding_row_count)
        write_segment_section(grid, segments_row, layout.result)
    footnote_row = write_peer_section(grid, layout, content.peer_formulas)
    footnote = _FOOTNOTE.format(supplied_beta_hint=content.supplied_beta_hint)
    grid.write_to_last_column(footnote_row, 0, footnote, "muted", "small")

    padding = _COLUMN_PADDING_PIXELS * grid.last_column
    chart_width = round(_PIXELS_PER_CHARACTER * sum(grid.column_widths) + padding)
    chart_height = compute_chart_height(layout, content.chart_source, chart_width)
    chart = create_beta_chart(book, layout, content.chart_source, chart_width, chart_height)
    sheet.insert_chart(footnote_row + 1, 0, chart, {"y_offset": 6})
    chart_row_count = math.ceil(_POINTS_PER_PIXEL * chart_height / _ROW_HEIGHT)
    sheet.print_area(0, 0, footnote_row + 1 + chart_row_count, grid.last_column)
    if len(layout.peers) <= _MAX_PEERS_ON_ONE_PAGE:
        sheet.fit_to_pages(1, 1)
    else:
        sheet.set_h_pagebreaks([layout.first_peer_row - 1])
        sheet.repeat_rows(layout.first_peer_row - 1)


def _locate_findings_row(build_up_rows: Sequence[BuildUpRow]) -> int:
    """Return the row after the build-up's header, its rows and one blank row."""
    return TITLE_ROW_COUNT + len(build_up_rows) + 2


def _locate_segments_row(build_up_rows: Sequence[BuildUpRow], finding_row_count: int) -> int:
    """Return the row after the findings and their title."""
    return _locate_findings_row(build_up_rows) + 1 + finding_row_count


def _compute_column_widths(layout: StudyLayout) -> list[float]:
    column_count = max(len(layout.wacc_fields), _MIN_COLUMN_COUNT)
    middle_widths = [_DEFAULT_WIDTH] * (column_count - len(_LEADING_WIDTHS) - 1)
    widths = [*_LEADING_WIDTHS, *middle_widths, _LAST_WIDTH]
    for column, field in enumerate(layout.wacc_fields):
        minimum = _LEADING_WIDTHS[column] if column < len(_LEADING_WIDTHS) else 0
        widths[column] = max(minimum, _WIDTH_BY_FIELD.get(field, widths[column]))
    return widths
