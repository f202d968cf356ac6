"""The segments table of the WACC sheet: each segment's weight and its peers' beta."""

from __future__ import annotations

from pandas_capm.report.study import formulas
from pandas_capm.report.study.formulas import LiveText
from pandas_capm.report.study.input_rows import NO_SOURCE
from pandas_capm.report.study.row_types import BETA_FORMAT, RATIO_FORMAT
from pandas_capm.report.study.wacc_grid import WaccGrid
from pandas_capm.report.writer import to_cell_reference
from pandas_capm.valuation.study import StudyResult

_WEIGHT_COLUMN, _SHARE_COLUMN, _COUNT_COLUMN, _BETA_COLUMN, _SOURCE_COLUMN = range(1, 6)
_WEIGHT_RANGE = (0, 1e18)


def count_segment_rows(result: StudyResult) -> int:
    """Return the number of rows of the section, including a blank one below it."""
    segment_count = len(result.group.segments)
    return segment_count + 2 if segment_count else 0


def write_segment_section(grid: WaccGrid, header_row: int, result: StudyResult) -> None:
    """Write the table, and define a name such as Segment_weight for each of its columns."""
    book, sheet, segments = grid.book, grid.sheet, result.group.segments
    weights = result.assumptions.segment_weights or {}
    beta_header = "Unlevered beta" if result.assumptions.has_leverage else "Equity beta"
    headers = ["Segment", "Weight", "Share", "Peers", beta_header]
    grid.write_header(header_row, headers, "Source of the weight", height=18)
    for column, name in enumerate(("name", "weight", "share", "peer_count", "beta")):
        book.define_name(f"Segment_{name}", sheet, header_row + 1, column, row_count=len(segments))

    weight_format = RATIO_FORMAT if max(weights.values()) <= 1 else "#,##0.0"
    source = result.documentation.sources.get("segment_weights", NO_SOURCE)
    for number, (segment, values) in enumerate(segments.to_dict("index").items(), 1):
        row = header_row + number
        weight_cell, count_cell = (
            to_cell_reference(row, column) for column in (_WEIGHT_COLUMN, _COUNT_COLUMN)
        )
        is_member = f"Peer_used*(Peer_segment={number})"
        statistic = formulas.build_statistic("Peer_asset_beta", is_member)
        # A segment that has a weight but no peers gives an error, which reaches the WACC.
        beta = f'{{=IF(AND({count_cell}=0,{weight_cell}=0),"n/a",{statistic})}}'
        cells = [
            (_SHARE_COLUMN, f"={weight_cell}/SUM(Segment_weight)", "weight", RATIO_FORMAT),
            (_COUNT_COLUMN, f"=SUMPRODUCT({is_member})", "peer_count", "0"),
            (_BETA_COLUMN, beta, "unlevered", BETA_FORMAT),
        ]
        book.write_text(sheet, row, 0, segment, "bold", "rule", "shrink")
        weight = weights[str(segment)]
        book.write_input(sheet, row, _WEIGHT_COLUMN, weight, weight_format, _WEIGHT_RANGE)
        for column, formula, name, number_format in cells:
            book.write_formula(sheet, row, column, formula, values[name], number_format, "rule")
        original = f"Original_segment_{number}"
        description = LiveText(
            f'IF({weight_cell}=INDEX({original},1),INDEX({original},2),"Entered in this workbook")',
            source,
        )
        grid.write_to_last_column(row, _SOURCE_COLUMN, description, "rule", "muted", "indent")
