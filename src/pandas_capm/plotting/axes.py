"""The colors, lines, bands and tick formats that all plots share."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import pandas as pd

from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.plotting.labels import escape_mathtext

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.text import Text

DATA_COLOR = "#1f4e79"
MODEL_COLOR = "#c0392b"
REFERENCE_LINE_COLOR = "#999999"

_CHARACTER_WIDTH = 0.53  # the mean, as a fraction of the font size
_POINTS_PER_INCH = 72
_MIN_LINE_LENGTH = 20  # characters


def prepare_axes(ax: Axes | None, *, title: str, x_label: str = "", y_label: str = "") -> Axes:
    """Label and style `ax`, or the axes of a new figure if `ax` is None."""
    if ax is None:
        ax = _create_axes()
    _wrap_text(ax.set_title(escape_mathtext(title)), ax.bbox.width / ax.figure.dpi)
    _wrap_text(ax.set_xlabel(escape_mathtext(x_label)), ax.bbox.width / ax.figure.dpi)
    _wrap_text(ax.set_ylabel(escape_mathtext(y_label)), ax.bbox.height / ax.figure.dpi)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _create_axes() -> Axes:
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        raise CapmError(
            "plotting requires matplotlib, which could not be imported.",
            "Run: pip install matplotlib",
        ) from None
    _, ax = plt.subplots(figsize=(7.5, 4.5), layout="constrained")
    return ax


def _wrap_text(text: Text, width_inches: float) -> None:
    """Break the lines of `text` that are longer than about `width_inches`."""
    character_inches = _CHARACTER_WIDTH * float(text.get_fontsize()) / _POINTS_PER_INCH
    line_length = max(_MIN_LINE_LENGTH, int(width_inches / character_inches))
    lines = text.get_text().splitlines()
    text.set_text("\n".join(textwrap.fill(line, line_length) for line in lines))


def set_percent_ticks(axis: Axis, sample: Sample) -> None:
    """Format the ticks of `axis`, whose values are in the units of `sample`, as percentages."""
    from matplotlib.ticker import PercentFormatter

    axis.set_major_formatter(PercentFormatter(sample.units.apparent_unit.scale))


def set_date_ticks(axis: Axis) -> None:
    """Format the ticks of `axis` as dates, with labels few and short enough not to overlap."""
    import matplotlib.dates

    if hasattr(axis, "freq"):  # pandas drew on this axis, which therefore counts periods, not days.
        return
    dates_module: Any = matplotlib.dates  # Its classes have no type annotations.
    time_zone = axis.units
    locator = dates_module.AutoDateLocator(time_zone, minticks=3, maxticks=8)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates_module.ConciseDateFormatter(locator, time_zone))


def draw_line(ax: Axes, values: pd.Series[float], **properties: Any) -> Any:
    """Draw `values` against their index, and return the line's color.

    A value without neighbors gets a marker, since it is part of no line segment.
    """
    is_isolated = _find_isolated_values(values)
    if is_isolated.any():
        properties = {"marker": "o", "markersize": 4, "markevery": is_isolated, **properties}
    (line,) = ax.plot(values.index, values.to_numpy(), linewidth=1.3, **properties)
    return line.get_color()


def draw_band(
    ax: Axes, low: pd.Series[float], high: pd.Series[float], alpha: float = 0.18, **properties: Any
) -> None:
    """Shade the band from `low` to `high`. An interval without neighbors is drawn as a bar."""
    ax.fill_between(low.index, low, high, alpha=alpha, linewidth=0, **properties)
    is_isolated = _find_isolated_values(low)
    if is_isolated.any():
        x, color = low.index[is_isolated], properties["color"]
        ax.vlines(x, low[is_isolated], high[is_isolated], color=color, alpha=alpha, linewidth=8)


def _find_isolated_values(values: pd.Series[float]) -> BoolArray:
    """Return which of `values` are not NaN, and have NaN or no value on both sides."""
    return (values.notna() & values.shift(1).isna() & values.shift(-1).isna()).to_numpy()
