"""The Scatters sheet: a chart of each peer's returns against its index's, on common axes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.report import chart_style
from pandas_capm.report.study.layout import StudyLayout
from pandas_capm.report.writer import WorkbookWriter

_FIRST_ROW = 3
_LAST_PRINTED_COLUMN = 13
_CHARTS_PER_ROW = 3
_CHART_ROWS_PER_PAGE = 4
_SHEET_ROWS_PER_CHART = 13
_CHART_WIDTH = 275  # pixels
_CHART_HEIGHT = 250
_CHART_SPACING = 7
_AXIS_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_MAX_STEP_COUNT = 3  # on each side of zero


def write_scatters_sheet(book: WorkbookWriter, layout: StudyLayout) -> None:
    """Add the Scatters sheet, with a chart for each peer that has a regression."""
    sheet = book.add_sheet("Scatters")
    sheet.set_portrait()
    y_returns, x_returns = layout.peer_betas.returns
    x_scale, y_scale = _compute_axis_scale(x_returns), _compute_axis_scale(y_returns)
    subtitle = "Raw betas. All charts have the same axes."
    is_clipped = (x_returns.abs() > x_scale["max"]) | (y_returns.abs() > y_scale["max"])
    if clipped_count := is_clipped.sum().sum():
        subtitle += (
            f" Observations outside the axes, which the regressions include: {clipped_count}."
        )
    book.write_title(sheet, "Peer returns against index returns", subtitle)

    peer_indices = np.flatnonzero(layout.peers["is_fitted"]).tolist()
    for chart_index, peer_index in enumerate(peer_indices):
        y_range, x_range = layout.get_regression_ranges(peer_index)
        chart = chart_style.create_scatter_chart(
            book, len(y_returns), categories=f"={x_range}", values=f"={y_range}"
        )
        chart.set_x_axis(chart_style.build_axis("", **x_scale))
        chart.set_y_axis(chart_style.build_axis("", **y_scale))
        title = f"={layout.get_peer_cells(peer_index)['scatter_chart_title']}"
        chart_style.apply_chart_frame(chart, title, _CHART_WIDTH, _CHART_HEIGHT)
        grid_row, grid_column = divmod(chart_index, _CHARTS_PER_ROW)
        position = {"x_offset": (_CHART_WIDTH + _CHART_SPACING) * grid_column}
        sheet.insert_chart(_FIRST_ROW + _SHEET_ROWS_PER_CHART * grid_row, 0, chart, position)

    stop_row = _FIRST_ROW + _SHEET_ROWS_PER_CHART * math.ceil(len(peer_indices) / _CHARTS_PER_ROW)
    rows_per_page = _SHEET_ROWS_PER_CHART * _CHART_ROWS_PER_PAGE
    sheet.set_h_pagebreaks(list(range(_FIRST_ROW + rows_per_page, stop_row, rows_per_page)))
    sheet.print_area(0, 0, stop_row - 1, _LAST_PRINTED_COLUMN)


def _compute_axis_scale(returns: pd.DataFrame) -> dict[str, Any]:
    """Return round, symmetric bounds, a step and a format for an axis that all columns share.

    The axis covers at most twice the median column's largest return, so that one extreme column
    does not compress the others.
    """
    largest_returns = returns.abs().max()
    extent = float(min(largest_returns.max(), 2 * largest_returns.median()))
    sufficient_steps = [step for step in _AXIS_STEPS if extent <= _MAX_STEP_COUNT * step]
    step = min(sufficient_steps, default=math.ceil(extent / _MAX_STEP_COUNT))
    bound = step * max(1, math.ceil(extent / step))
    number_format = "0.0%" if step < 0.01 else "0%"
    return {"min": -bound, "max": bound, "major_unit": step, "number_format": number_format}
