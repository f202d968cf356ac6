"""The plots of a full-sample fit: one asset's regression or residuals, or all assets' betas."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from pandas_capm.argument_checks import parse_choice
from pandas_capm.data.chart_labels import shorten_label
from pandas_capm.errors import CapmError, Fix
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.plotting.axes import (
    DATA_COLOR,
    MODEL_COLOR,
    REFERENCE_LINE_COLOR,
    prepare_axes,
    set_date_ticks,
    set_percent_ticks,
)
from pandas_capm.plotting.labels import describe_returns, prefix_frequency
from pandas_capm.plotting.security_market_line import plot_security_market_line
from pandas_capm.preprocessing.column_names import find_column_index

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

_PLOT_KINDS = ("scatter", "residuals", "sml")
_MAX_COUNT_FOR_LARGE_MARKERS = 300


def plot_fit(result: FitResult, kind: str | None, asset: Hashable, ax: Axes | None) -> Axes:
    """Validate the arguments of `Fit.plot`, and draw the plot that they select."""
    asset_labels = result.sample.asset_labels
    has_several_assets = asset is None and len(asset_labels) > 1
    default_kind = "sml" if has_several_assets else "scatter"
    kind = parse_choice("kind", kind or default_kind, _PLOT_KINDS)
    if kind == "sml":
        if asset is not None:
            raise CapmError(
                "cannot be used with the security market line, which shows all assets.",
                "",
                Fix("asset", None),
                subject=("asset", asset),
            )
        return plot_security_market_line(result, ax)
    if has_several_assets:
        raise CapmError(
            f"plots one asset, but the fit has {len(asset_labels):,}.",
            "",
            Fix("asset", asset_labels[0], "or another asset"),
            subject=("kind", kind),
        )
    asset_index = 0
    if asset is not None:
        asset_index = find_column_index(asset_labels, asset, "the asset to plot")
    if kind == "scatter":
        return _plot_regression(result, asset_index, ax)
    return _plot_residuals(result, asset_index, ax)


def _plot_regression(result: FitResult, asset_index: int, ax: Axes | None) -> Axes:
    """Plot an asset's excess returns against the market's, with the characteristic line.

    With factors, their terms are subtracted from the asset's returns, so that the line fits them.
    """
    result.validation.require_valid_alpha()
    sample = result.sample
    regression = result.regression
    market_returns, asset_returns = result.data.extract_series(asset_index)
    asset_label = sample.asset_labels[asset_index]
    beta = regression.beta[asset_index]
    quantity = describe_returns(sample).capitalize()
    y_label = f"{quantity} of {shorten_label(asset_label)}"
    if regression.k > 1:
        asset_returns = asset_returns - _compute_factor_terms(result, asset_index)
        y_label += " minus its factor terms"
    ax = prepare_axes(
        ax,
        title=f"{asset_label}: {_describe_regression(result, asset_index)}",
        x_label=f"{quantity} of {shorten_label(sample.term_names[0])}",
        y_label=y_label,
    )
    ax.axhline(0, color=REFERENCE_LINE_COLOR, linewidth=0.5)
    ax.axvline(0, color=REFERENCE_LINE_COLOR, linewidth=0.5)
    _draw_observations(ax, market_returns, asset_returns)
    if not np.isnan(beta):
        paired_market_returns = market_returns[~np.isnan(asset_returns)]
        line_x = np.array([np.nanmin(paired_market_returns), np.nanmax(paired_market_returns)])
        ax.plot(line_x, regression.alpha[asset_index] + beta * line_x, color=MODEL_COLOR)
    set_percent_ticks(ax.xaxis, sample)
    set_percent_ticks(ax.yaxis, sample)
    return ax


def _draw_observations(ax: Axes, x: ArrayLike, y: FloatArray) -> None:
    """Draw a marker for each observation. Many markers are smaller and more transparent."""
    is_dense = np.count_nonzero(~np.isnan(y)) > _MAX_COUNT_FOR_LARGE_MARKERS
    size, alpha = (12, 0.45) if is_dense else (24, 0.7)
    ax.scatter(x, y, s=size, alpha=alpha, color=DATA_COLOR, linewidths=0)


def _describe_regression(result: FitResult, asset_index: int) -> str:
    regression = result.regression
    beta = regression.beta[asset_index]
    if np.isnan(beta):
        return "no beta (see the note in summary())"
    observations = prefix_frequency("observations", result.sample)
    return (
        f"{_describe_slope(result)} {beta:.2f}, R² {regression.r2[asset_index]:.2f}, "
        f"{regression.n[asset_index]:,.0f} {observations}"
    )


def _describe_slope(result: FitResult) -> str:
    if result.estimator.is_shrinkage:
        return "raw beta"
    return "beta" if result.estimator.name == OLS.name else f"{result.estimator.name} beta"


def _compute_factor_terms(result: FitResult, asset_index: int) -> FloatArray:
    """Return the sum of each factor times the asset's loading on it, on the asset's rows."""
    data = result.data
    start_row = data.x_start[asset_index]
    factor_returns = data.x[1:, start_row : start_row + data.length[asset_index]]
    return np.asarray(result.slopes[1:, asset_index] @ factor_returns)


def _plot_residuals(result: FitResult, asset_index: int, ax: Axes | None) -> Axes:
    """Plot an asset's residuals by date, or by row if the sample has no dates."""
    sample = result.sample
    calendar = sample.calendar
    residuals = sample.layout.to_dense(result.compute_residuals(), result.data)[asset_index]
    title = f"{sample.asset_labels[asset_index]}: regression residuals"
    x_label = "" if calendar.is_dated else "Row"
    y_label = prefix_frequency("residual return", sample).capitalize()
    ax = prepare_axes(ax, title=title, x_label=x_label, y_label=y_label)
    ax.axhline(0, color=REFERENCE_LINE_COLOR, linewidth=0.8)
    x = calendar.timestamps if calendar.is_dated else calendar.ordinals
    _draw_observations(ax, x, residuals)
    set_percent_ticks(ax.yaxis, sample)
    if calendar.is_dated:
        set_date_ticks(ax.xaxis)
    return ax
