"""The plot of mean excess return against beta, with the security market line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pandas_capm.data.chart_labels import describe_period
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.plotting.axes import (
    DATA_COLOR,
    MODEL_COLOR,
    prepare_axes,
    set_percent_ticks,
)
from pandas_capm.plotting.labels import describe_returns, format_series_labels
from pandas_capm.plotting.legend import add_legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation

_MAX_LABEL_COUNT = 60
_LABEL_PADDING = 2  # pixels
# The x label notes that the dates differ if the observation counts differ by more than this share.
_MAX_COUNT_DIFFERENCE = 0.01


class _LabelPosition(NamedTuple):
    """The position of a label relative to its marker. The offset is in typographic points."""

    offset: tuple[int, int]
    horizontal_alignment: str
    vertical_alignment: str


# In order of preference.
_LABEL_POSITIONS = (
    _LabelPosition((7, 5), "left", "bottom"),
    _LabelPosition((7, -5), "left", "top"),
    _LabelPosition((-7, 5), "right", "bottom"),
    _LabelPosition((-7, -5), "right", "top"),
)


def plot_security_market_line(result: FitResult, ax: Axes | None) -> Axes:
    """Plot the assets and the market, the line that the CAPM predicts, and the fitted line."""
    result.validation.require_valid_alpha()
    sample = result.sample
    has_beta = ~np.isnan(result.beta)
    if not has_beta.any():
        raise CapmError(
            "the security market line cannot be plotted, because every asset's beta is NaN.",
            "The 'note' column of summary() gives the reason for each asset.",
        )
    betas = result.beta[has_beta]
    data = sample.data.select_series(np.flatnonzero(has_beta))
    # This includes the rows that an upside or downside beta omits.
    moments = fit_ols(data, strict=False)
    mean_returns = moments.mean_y
    market_premium = _compute_market_premium(sample, data)

    x_label = _describe_betas(result)
    if np.ptp(moments.n) > _MAX_COUNT_DIFFERENCE * moments.n.max():
        x_label += "\nEach asset's mean is over its own dates, which differ"
    ax = prepare_axes(
        ax,
        title="Security market line",
        x_label=x_label,
        y_label=f"Mean {describe_returns(sample)} per {describe_period(sample)}",
    )
    _draw_lines(ax, betas, mean_returns, market_premium, sample.units.apparent_unit.scale)
    (market_label,) = format_series_labels(sample.term_names[:1])
    ax.scatter([1], [market_premium], marker="D", color=MODEL_COLOR, label=market_label, zorder=3)
    marker_size = 24 if len(betas) <= _MAX_LABEL_COUNT else 9
    ax.scatter(
        betas, mean_returns, s=marker_size, alpha=0.8, color=DATA_COLOR, linewidths=0, zorder=3
    )
    ax.margins(y=0.08)
    set_percent_ticks(ax.yaxis, sample)
    add_legend(ax)
    points = np.column_stack([betas, mean_returns])
    labels = format_series_labels(sample.asset_labels[has_beta].tolist())
    _annotate_points(ax, labels, points, np.array([1, market_premium]))
    return ax


def _compute_market_premium(sample: Sample, data: RegressionData) -> float:
    """Return the market's mean excess return over the dates that any asset of `data` uses."""
    layout = sample.layout
    market_returns = sample.compute_market_by_date(strict=not sample.has_per_asset_spans)
    has_all_terms = ~np.isnan(layout.reduce_to_dates(data.x)).any(axis=0)
    return float(np.nanmean(market_returns[has_all_terms & layout.find_dates_with_data(data)]))


def _describe_betas(result: FitResult) -> str:
    if result.ols.k > 1:
        return "Beta, controlling for the factors"
    return "Beta" if result.estimator.name == OLS.name else f"Beta ({result.estimator.name})"


def _draw_lines(
    ax: Axes, betas: FloatArray, mean_returns: FloatArray, market_premium: float, unit_scale: float
) -> None:
    """Draw the CAPM's line and, for three or more assets, the cross-sectional regression line."""
    line_x = np.array([min(0, betas.min()), 1.1 * max(1, betas.max())])
    capm_label = f"CAPM: slope {market_premium / unit_scale:.3%}"
    ax.plot(line_x, market_premium * line_x, color=MODEL_COLOR, label=capm_label)
    cross_section = fit_ols(RegressionData.from_arrays(mean_returns[None], betas[None]), min_obs=3)
    slope = cross_section.beta[0]
    if not np.isnan(slope):
        line_y = cross_section.alpha[0] + slope * line_x
        fitted_label = f"Fitted: slope {slope / unit_scale:.3%}"
        ax.plot(line_x, line_y, color=DATA_COLOR, linestyle="--", label=fitted_label)


def _annotate_points(
    ax: Axes, labels: Sequence[str], points: FloatArray, market_point: FloatArray
) -> None:
    """Label the outermost points, each in the first position where the label overlaps nothing.

    A point is not labeled if every position would overlap a marker, another label or the legend,
    or extend outside the axes.
    """
    from matplotlib.transforms import Bbox

    figure: Any = ax.figure
    figure.draw_without_rendering()  # The pixel coordinates depend on the final layout.
    legend = ax.get_legend()
    occupied_boxes = [legend.get_window_extent()] if legend else []
    marker_pixels = ax.transData.transform(np.vstack([points, market_point]))
    for point_index in _rank_by_distance_from_mean(points)[:_MAX_LABEL_COUNT]:
        for position in _LABEL_POSITIONS:
            annotation = _draw_label(ax, labels[point_index], points[point_index], position)
            box = annotation.get_window_extent().padded(_LABEL_PADDING)
            is_inside_axes = Bbox.union([box, ax.bbox]).bounds == ax.bbox.bounds
            has_overlap = box.count_overlaps(occupied_boxes) or box.count_contains(marker_pixels)
            if is_inside_axes and not has_overlap:
                occupied_boxes.append(box)
                _draw_leader_line(ax, points[point_index], position)
                break
            annotation.remove()


def _draw_label(ax: Axes, label: str, point: FloatArray, position: _LabelPosition) -> Annotation:
    from matplotlib.patheffects import withStroke

    return ax.annotate(
        label,
        xy=tuple(point),
        xytext=position.offset,
        textcoords="offset points",
        size=8,
        horizontalalignment=position.horizontal_alignment,
        verticalalignment=position.vertical_alignment,
        in_layout=False,
        path_effects=[withStroke(linewidth=2, foreground=ax.get_facecolor())],
    )


def _draw_leader_line(ax: Axes, point: FloatArray, position: _LabelPosition) -> None:
    """Connect a marker to its label, which can be as close to other markers."""
    ax.annotate(
        "",
        xy=tuple(point),
        xytext=position.offset,
        textcoords="offset points",
        arrowprops={"arrowstyle": "-", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2},
        in_layout=False,
    )


def _rank_by_distance_from_mean(points: FloatArray) -> IntArray:
    """Return the row indices of `points`, in descending order of standardized distance."""
    with np.errstate(all="ignore"):
        z_scores = (points - points.mean(axis=0)) / points.std(axis=0)
        distances = np.hypot(z_scores[:, 0], z_scores[:, 1])
    return np.argsort(-distances)
