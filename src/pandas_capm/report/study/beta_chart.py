"""The chart of the peers' betas on the WACC sheet."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pandas_capm.report import chart_style
from pandas_capm.report.study.layout import StudyLayout
from pandas_capm.report.styles import GRAY, NAVY, ORANGE
from pandas_capm.report.writer import WorkbookWriter

_AXIS_MARGIN = 2.2  # in standard errors, so that the axis covers each 95% confidence interval
_AXIS_STEP = 0.5
# Sizes in pixels
_BASE_HEIGHT = 300
_CHARACTER_WIDTH = 6
_ROTATED_CHARACTER_HEIGHT = 4
_MAX_LABEL_HEIGHT = 240


class ChartSource(NamedTuple):
    """The peers and the fields that the chart shows."""

    peer_count: int
    beta_field: str
    asset_beta_field: str
    axis_bounds: dict[str, Any]  # empty for an automatic axis
    extent_field: str = ""  # values that are not drawn, but that an automatic axis must cover


def select_chart_source(layout: StudyLayout) -> ChartSource:
    """Return the source for a study, which omits the peers that have no unlevered beta."""
    peer_count = int(layout.peers["unlevered"].notna().sum())
    return ChartSource(peer_count, "beta", "unlevered", _compute_axis_bounds(layout, peer_count))


def compute_chart_height(layout: StudyLayout, source: ChartSource, width: int) -> int:
    """Return a height with room for the peers' labels, which are rotated if a word is too wide."""
    labels = [str(label) for label in layout.peers["chart_label"].head(source.peer_count)]
    word_length = max((len(word) for label in labels for word in label.split()), default=0)
    if _CHARACTER_WIDTH * word_length * source.peer_count <= width:
        return _BASE_HEIGHT
    label_height = _ROTATED_CHARACTER_HEIGHT * max(map(len, labels))
    return _BASE_HEIGHT + min(label_height, _MAX_LABEL_HEIGHT)


def create_beta_chart(
    book: WorkbookWriter, layout: StudyLayout, source: ChartSource, width: int, height: int
) -> Any:
    """Return a chart of each peer's equity beta and unlevered beta, and of the group's beta."""
    chart = book.workbook.add_chart({"type": "line"})
    chart.show_blanks_as("span")  # LibreOffice would otherwise draw #N/A as 0.

    def get_range(field: str) -> str:
        return f"={layout.get_field_range(field, source.peer_count)}"

    def add_series(name: str, field: str, **options: Any) -> None:
        ranges = {"categories": get_range("chart_label"), "values": get_range(field)}
        chart.add_series({"name": name, **ranges, **options})

    error_bars = {
        "type": "custom",
        "plus_values": get_range("beta_margin_of_error"),
        "minus_values": get_range("beta_margin_of_error"),
        "line": {"color": NAVY},
    }
    beta_name = "Equity beta"
    if layout.peer_betas.fits:
        beta_name += " with 95% confidence interval"
    markers = _build_markers("circle", NAVY)
    add_series(beta_name, source.beta_field, y_error_bars=error_bars, **markers)
    if layout.has_leverage:
        add_series("Unlevered beta", source.asset_beta_field, **_build_markers("diamond", ORANGE))
    group_name = f"{'Unlevered' if layout.has_leverage else 'Equity'} beta of the peers"
    add_series(group_name, "group_beta", line={"color": GRAY, "width": 1, "dash_type": "dash"})
    if source.extent_field:
        add_series("Axis extent", source.extent_field, line={"none": True})
    chart.set_x_axis(chart_style.build_axis("", "General", text_axis=True, interval_unit=1))
    chart.set_y_axis(chart_style.build_axis("", "0.0", has_gridlines=True, **source.axis_bounds))
    chart_style.apply_chart_frame(chart, "Peer betas", width, height, has_legend=True)
    if source.extent_field:
        chart_style.show_legend(chart, delete_series=[len(chart.series) - 1])
    return chart


def _build_markers(shape: str, color: str) -> dict[str, Any]:
    """Return the options of a line chart series that has markers and no line."""
    marker = {"type": shape, "size": 7, "fill": {"color": color}, "border": {"none": True}}
    return {"line": {"none": True}, "marker": marker}


def _compute_axis_bounds(layout: StudyLayout, peer_count: int) -> dict[str, Any]:
    """Return bounds that include zero and the error bars, which an automatic axis would clip."""
    peers = layout.peers.head(peer_count)
    margins = _AXIS_MARGIN * peers["raw_beta_se"].fillna(0)
    betas = [np.zeros(1), peers["unlevered"].to_numpy()]
    for name in ("raw_beta", "adjusted_beta"):  # The workbook can switch between them.
        centers = peers[name].fillna(peers["beta"])
        betas += [(centers - margins).to_numpy(), (centers + margins).to_numpy()]
    values = np.concatenate(betas)
    return {
        "min": _AXIS_STEP * math.floor(values.min() / _AXIS_STEP),
        "max": _AXIS_STEP * math.ceil(values.max() / _AXIS_STEP),
    }
