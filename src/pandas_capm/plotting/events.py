"""The plot of an event study's mean cumulative abnormal return (CAR)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pandas_capm.analysis.events.results import EventStudyResult
from pandas_capm.data.chart_labels import describe_event_axis
from pandas_capm.plotting.axes import (
    DATA_COLOR,
    REFERENCE_LINE_COLOR,
    draw_band,
    draw_line,
    prepare_axes,
    set_percent_ticks,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_MARKER_COUNT = 29


def plot_mean_car(result: EventStudyResult, car_path: pd.DataFrame, ax: Axes | None) -> Axes:
    """Plot `car_path`, the table of `Events.path`, with its 95% confidence band."""
    event_count = np.count_nonzero(result.has_car)
    description = f"Mean CAR of {event_count:,} events" if event_count > 1 else "CAR of one event"
    ax = prepare_axes(
        ax,
        title=f"{description} with 95% confidence band",
        x_label=describe_event_axis(result.sample),
        y_label="Cumulative abnormal return (CAR)",
    )
    marker = "o" if len(car_path) <= _MAX_MARKER_COUNT else ""
    draw_line(ax, car_path["mean_car"], color=DATA_COLOR, marker=marker, markersize=4)
    draw_band(ax, car_path["low"], car_path["high"], color=DATA_COLOR)
    ax.axhline(0, color=REFERENCE_LINE_COLOR, linewidth=0.8)
    ax.axvline(0, color=REFERENCE_LINE_COLOR, linewidth=0.8, linestyle=":")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    set_percent_ticks(ax.yaxis, result.sample)
    return ax
