"""A legend inside the axes and above the data.

A legend outside the axes would be clipped on a caller's figure that has no layout engine.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_COLUMN_COUNT = 5
_MAX_HEIGHT_FRACTION = 0.5  # the largest part of the y axis that is reserved for the legend
_LINE_WIDTH = 2.5  # A wide line shows its color better.


def add_legend(ax: Axes) -> None:
    """Add a legend in as many columns as fit, and extend the y axis so that it covers no data."""
    figure: Any = ax.figure
    figure.draw_without_rendering()  # The size of the axes depends on the final layout.
    for column_count in range(_MAX_COLUMN_COUNT, 0, -1):
        legend = ax.legend(
            loc="upper right",
            ncols=column_count,
            edgecolor="none",
            fontsize="small",
            columnspacing=1.2,
            handletextpad=0.5,
        )
        legend_box = legend.get_window_extent()
        if legend_box.x0 >= ax.bbox.x0:
            break
    legend.set_in_layout(False)
    for line in legend.get_lines():
        line.set_linewidth(_LINE_WIDTH)

    # Extending the data limits, unlike `set_ylim`, respects a caller's fixed or shared limits.
    height_fraction = min((ax.bbox.y1 - legend_box.y0) / ax.bbox.height, _MAX_HEIGHT_FRACTION)
    top = ax.dataLim.y0 + ax.dataLim.height / (1 - height_fraction)
    ax.update_datalim([(0, top)], updatex=False)
    ax.autoscale_view()
