"""The heat map of beta by return frequency and estimation period."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pandas_capm.analysis.sensitivity import has_full_history
from pandas_capm.errors import CapmError
from pandas_capm.plotting.axes import prepare_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Above this position in the color map, from 0 to 1, a cell is too dark for black text.
_DARK_CELL_THRESHOLD = 0.6
# The colors span at least this range of beta, so that small differences do not look large.
_MIN_COLOR_RANGE = 0.5
_MAX_FONT_SIZE = 10
_FONT_SIZE_PER_CELL_INCH = 9.5  # A text such as "-1.23 (0.45)*" then fits in its cell.
_MISSING_CELL_COLOR = "#e0e0e0"


def plot_sensitivity(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a heat map of one asset's beta by frequency and sample length.

    Each cell shows beta, with its standard error in parentheses. An asterisk marks a cell whose
    data cover less than its estimation period.

    Parameters
    ----------
    table : DataFrame
        A result of `.capm.sensitivity()` for one asset. Select one from several with
        ``table.loc[[name]]``.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    CapmError
        If `table` does not contain exactly one asset, or matplotlib is not installed.

    Examples
    --------
    >>> plot_sensitivity(stock.capm.sensitivity(market)).get_xlabel()
    'Estimation period (years)'
    """
    asset_count = table.index.nunique()
    if asset_count != 1:
        raise CapmError(
            f"must contain exactly one asset; got {asset_count:,}.",
            "Select one with table.loc[[name]].",
            subject=("table", None),
        )
    betas = _pivot_to_grid(table, "beta")
    standard_errors = _pivot_to_grid(table, "beta_se").to_numpy()
    is_short = ~has_full_history(table) & table["beta"].notna().to_numpy()
    suffixes = _pivot_to_grid(table.assign(suffix=np.where(is_short, "*", "")), "suffix").to_numpy()
    x_label = "Estimation period (years)"
    if is_short.any():
        x_label += "\n* The data cover less than this period"
    ax = prepare_axes(
        ax,
        title=f"{table.index[0]}: sensitivity of beta (standard errors in parentheses)",
        x_label=x_label,
        y_label="Return frequency",
    )
    color_min = table["beta"].min()
    color_max = max(table["beta"].max(), color_min + _MIN_COLOR_RANGE)
    image = ax.imshow(betas, cmap="Blues", aspect="auto", vmin=color_min, vmax=color_max)
    ax.set_facecolor(_MISSING_CELL_COLOR)
    ax.set_xticks(range(len(betas.columns)), [str(years) for years in betas.columns])
    ax.set_yticks(range(len(betas.index)), list(betas.index))
    cell_inches = ax.bbox.width / ax.figure.dpi / len(betas.columns)
    font_size = min(_MAX_FONT_SIZE, _FONT_SIZE_PER_CELL_INCH * cell_inches)
    for (row, column), beta in np.ndenumerate(betas.to_numpy()):
        if np.isnan(beta):
            text = "n/a"
            is_dark = False
        else:
            standard_error = standard_errors[row, column]
            error_text = "n/a" if np.isnan(standard_error) else f"{standard_error:.2f}"
            text = f"{beta:.2f} ({error_text}){suffixes[row, column]}"
            is_dark = bool(np.asarray(image.norm(beta)) > _DARK_CELL_THRESHOLD)
        color = "white" if is_dark else "black"
        ax.text(column, row, text, ha="center", va="center", color=color, size=font_size)
    return ax


def _pivot_to_grid(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """Arrange `column` by frequency and years, keeping the frequencies in the table's order."""
    grid = table.pivot(index="freq", columns="years", values=column)
    return grid.reindex(table["freq"].unique())
