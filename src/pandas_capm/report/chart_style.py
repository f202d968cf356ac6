"""The axes, series and frames that the workbooks' native charts share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.report.styles import GRAY, LIGHT_GRAY, NAVY, RED, get_return_format
from pandas_capm.report.writer import WorkbookWriter

_AXIS_FONT = {"size": 9, "color": GRAY, "bold": False}
_DATE_LABEL_COUNT = 6
_MAX_DAYS_PER_MONTH_STEP = 190  # the longest span, about six months, that has a label every month
_MAX_DAYS_FOR_DAILY_LABELS = 180
_MONTHS_PER_LABEL = (1, 2, 3, 6, 12, 24, 60, 240)
_MAX_POINTS_FOR_LARGE_MARKERS = 300
_MAX_STEP_COUNT = 10  # of an automatic axis
_MIN_PERCENT_STEP = 0.001


def build_axis(
    name: str, number_format: str, *, has_gridlines: bool = False, **options: Any
) -> dict[str, Any]:
    """Return the XlsxWriter options of an axis, extended by `options`."""
    return {
        "name": name,
        "name_font": _AXIS_FONT,
        "num_font": _AXIS_FONT,
        "num_format": number_format,
        "label_position": "low",
        "line": {"color": "#A6A6A6"},
        "major_tick_mark": "none",
        "major_gridlines": {"visible": has_gridlines, "line": {"color": "#EEEEEE"}},
        **options,
    }


def select_return_axis_format(returns: FloatArray, unit_scale: float) -> str:
    """Return a percentage format with enough decimals for the ticks of an automatic axis."""
    percent_range = 100 * (np.nanmax(returns) - np.nanmin(returns)) / unit_scale
    step = max(percent_range / _MAX_STEP_COUNT, _MIN_PERCENT_STEP)
    return get_return_format(unit_scale, decimals=max(0, -math.floor(math.log10(step))))


def build_date_axis(dates: Sequence[Any], number_format: str) -> dict[str, Any]:
    """Return an axis with about six labels. `dates` are serial numbers or strings."""
    has_serials = bool(dates) and not isinstance(dates[0], str)
    span_days = dates[-1] - dates[0] if has_serials else 0
    if span_days <= _MAX_DAYS_FOR_DAILY_LABELS:
        return build_axis("", number_format, interval_unit=max(1, len(dates) // _DATE_LABEL_COUNT))
    min_step = span_days / _MAX_DAYS_PER_MONTH_STEP
    step = next(
        (months for months in _MONTHS_PER_LABEL if months > min_step), _MONTHS_PER_LABEL[-1]
    )
    return build_axis("", "mmm yyyy", date_axis=True, major_unit=step, major_unit_type="months")


def create_scatter_chart(book: WorkbookWriter, point_count: int, **series_options: Any) -> Any:
    """Return a scatter chart with a trend line. `series_options` give the ranges of the series."""
    chart = book.workbook.add_chart({"type": "scatter"})
    marker = {
        "type": "circle",
        "size": 4 if point_count <= _MAX_POINTS_FOR_LARGE_MARKERS else 3,
        "fill": {"color": NAVY, "transparency": 40},
        "border": {"none": True},
    }
    trendline = {"type": "linear", "line": {"color": RED, "width": 1.75}}
    chart.add_series({"marker": marker, "trendline": trendline, **series_options})
    return chart


def apply_chart_frame(
    chart: Any,
    title: Any,
    width: int,
    height: int,
    *,
    has_legend: bool = False,
    stored_title: str = "",
) -> None:
    """Set the title (a text or a cell reference), the size in pixels, the legend and the border.

    `stored_title` is the text of the referenced cell, which XlsxWriter cannot read back in its
    constant-memory mode. LibreOffice and file previews show only that text.
    """
    title_data = [stored_title] if stored_title else None
    chart.set_title({"name": title, "data": title_data, "name_font": {"size": 11, "color": NAVY}})
    if has_legend:
        show_legend(chart)
    else:
        chart.set_legend({"none": True})
    chart.set_size({"width": width, "height": height})
    chart.set_chartarea({"border": {"color": LIGHT_GRAY}})


def show_legend(chart: Any, **options: Any) -> None:
    """Show the legend below the chart, with further XlsxWriter `options`."""
    chart.set_legend({"position": "bottom", "font": _AXIS_FONT, **options})
