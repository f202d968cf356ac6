"""The plot of the convergence of a gradient descent."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from pandas_capm.kernels.gradient_descent import Descent
from pandas_capm.plotting.axes import DATA_COLOR, draw_line, prepare_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_costs(descent: Descent, ax: Axes | None = None) -> Axes:
    """Plot the cost at each iteration of a gradient descent.

    Parameters
    ----------
    descent : Descent
        A result of `gradient_descent`.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that contain the plot.

    Raises
    ------
    CapmError
        If matplotlib is not installed.

    Examples
    --------
    >>> plot_costs(gradient_descent(market, stock)).get_xlabel()
    'Iteration'
    """
    ax = prepare_axes(
        ax,
        title="Gradient descent" if descent.converged else "Gradient descent (not converged)",
        x_label="Iteration",
        y_label="Cost (half the mean squared error)",
    )
    draw_line(ax, pd.Series(descent.costs), color=DATA_COLOR)
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.locator_params(axis="x", integer=True)
    return ax
