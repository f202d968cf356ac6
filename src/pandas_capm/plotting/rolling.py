"""The plots of a rolling fit: coefficients over time."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from pandas_capm.analysis.coefficients import build_rolling_coefficients
from pandas_capm.data.chart_labels import describe_period, shorten_label
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.plotting import rolling_lines
from pandas_capm.plotting.axes import (
    REFERENCE_LINE_COLOR,
    prepare_axes,
    set_date_ticks,
    set_percent_ticks,
)
from pandas_capm.plotting.labels import prefix_frequency
from pandas_capm.plotting.legend import add_legend
from pandas_capm.preprocessing.column_names import find_column_index
from pandas_capm.timeseries.window_arguments import Duration
from pandas_capm.timeseries.window_bounds import WindowSpec

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_BAND_COUNT = 3  # More bands hide each other.
_MAX_LINE_COUNT = 10  # the number of colors in matplotlib's default cycle
# The terms of a coefficient table are alpha, beta and then the factor loadings.
_ALPHA_INDEX = 0
_BETA_INDEX = 1


def plot_rolling_fit(
    result: RollingFitResult, spec: WindowSpec, term: Hashable, ax: Axes | None
) -> Axes:
    """Plot one coefficient of each asset, or all loadings of a single asset if `term` is None."""
    sample = result.sample
    term_index = _find_term_index(sample, term)
    coefficients = build_rolling_coefficients(result)
    if coefficients["estimate"].isna().all():
        raise CapmError(
            "the rolling fit cannot be plotted, because no window has an estimate.",
            "Use a shorter window or a lower min_periods, or call check() for rejected data.",
        )
    if term is None and sample.asset_count == 1 and len(sample.term_names) > 1:
        ax = _plot_all_loadings(sample, spec, coefficients, ax)
    else:
        ax = _plot_one_term(sample, spec, coefficients, term_index, ax)
    if sample.calendar.is_dated:
        set_date_ticks(ax.xaxis)
    add_legend(ax)
    return ax


def _find_term_index(sample: Sample, term: Hashable) -> int:
    if term in (None, "beta"):
        return _BETA_INDEX
    term_labels = pd.Index(["alpha", *sample.term_names], dtype=object)
    return find_column_index(term_labels, term, "the term to plot")


def _select_term_rows(sample: Sample, coefficients: pd.DataFrame, term_index: int) -> pd.DataFrame:
    """Select by position, since a factor can have the same label as another term."""
    term_count = 1 + len(sample.term_names)
    return coefficients.iloc[term_index::term_count]


def _index_by_date(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep only the date level of the index of a coefficient table."""
    dates = rows.index.get_level_values(-2)
    if isinstance(dates, pd.PeriodIndex):
        dates = dates.to_timestamp(how="end")
    return rows.set_axis(dates)


def _plot_all_loadings(
    sample: Sample, spec: WindowSpec, coefficients: pd.DataFrame, ax: Axes | None
) -> Axes:
    """Plot a line for each loading of the sample's only asset."""
    tables = [
        _index_by_date(_select_term_rows(sample, coefficients, term_index))
        for term_index in range(_BETA_INDEX, _BETA_INDEX + len(sample.term_names))
    ]
    ax = _plot_lines(
        ax,
        sample.term_names,
        tables,
        title=f"{sample.asset_labels[0]}: rolling factor loadings",
        x_label=_describe_window(sample, spec),
        y_label="Factor loading",
    )
    _draw_reference_line(ax, 0)
    return ax


def _plot_one_term(
    sample: Sample, spec: WindowSpec, coefficients: pd.DataFrame, term_index: int, ax: Axes | None
) -> Axes:
    """Plot one coefficient, with a line for each asset or with percentiles of many assets."""
    description = _describe_term(sample, term_index)
    term_rows = _select_term_rows(sample, coefficients, term_index)
    title = f"Rolling {description}"
    axis_labels = {
        "x_label": _describe_window(sample, spec),
        "y_label": description[0].upper() + description[1:],
    }
    # The last two index levels are the date and the term. The others identify the asset.
    asset_level_count = coefficients.index.nlevels - 2
    asset_levels = list(range(asset_level_count)) if asset_level_count > 1 else 0
    by_asset = term_rows.groupby(level=asset_levels, sort=False)
    dated_rows = _index_by_date(term_rows)
    if sample.asset_count > _MAX_LINE_COUNT:
        asset_count = (by_asset["estimate"].count() > 0).sum()
        ax = prepare_axes(ax, title=f"{title} of {asset_count:,} assets", **axis_labels)
        percentiles = rolling_lines.compute_percentiles(dated_rows["estimate"])
        with rolling_lines.limit_y_axis(ax, [percentiles], ["low", "high"]):
            rolling_lines.draw_percentiles(ax, percentiles)
    else:
        all_dates = dated_rows.index.unique().sort_values()
        labels = [label for label, _ in by_asset]
        tables = [rolling_lines.mark_gaps(_index_by_date(rows), all_dates) for _, rows in by_asset]
        ax = _plot_lines(ax, labels, tables, title=title, **axis_labels)
    _draw_reference_line(ax, 1 if term_index == _BETA_INDEX else 0)
    if term_index == _ALPHA_INDEX:
        set_percent_ticks(ax.yaxis, sample)
    return ax


def _plot_lines(
    ax: Axes | None,
    labels: Sequence[Hashable],
    tables: Sequence[pd.DataFrame],
    *,
    title: str,
    **axis_labels: str,
) -> Axes:
    """Plot a line for each table, with its confidence band if there are few lines."""
    band_count = len([table for table in tables if table["se"].notna().any()])
    has_bands = 0 < band_count <= _MAX_BAND_COUNT
    if has_bands:
        title += f" with 95% confidence {'band' if band_count == 1 else 'bands'}"
    ax = prepare_axes(ax, title=title, **axis_labels)
    with rolling_lines.limit_y_axis(
        ax, tables, ["estimate", "low", "high"] if has_bands else ["estimate"]
    ):
        rolling_lines.draw_estimates(ax, labels, tables, has_bands=has_bands)
    return ax


def _describe_window(sample: Sample, spec: WindowSpec) -> str:
    returns = prefix_frequency("returns", sample)
    if isinstance(spec.halflife, Duration):
        return f"End of window ({returns}, half-life {spec.halflife.argument})"
    if spec.halflife is not None:
        return f"End of window ({returns}, half-life {spec.halflife:.4g} periods)"
    if isinstance(spec.length, Duration):
        return f"End of window ({spec.length.argument} of {returns})"
    if spec.length is not None:
        return f"End of window ({spec.length:,} {returns})"
    return f"End of expanding window ({returns})"


def _describe_term(sample: Sample, term_index: int) -> str:
    if term_index == _ALPHA_INDEX:
        return f"alpha per {describe_period(sample)}"
    if term_index == _BETA_INDEX:
        method = get_estimator(sample.options).name
        return "beta" if method == OLS.name else f"beta ({method})"
    return f"loading on {shorten_label(sample.term_names[term_index - _BETA_INDEX])}"


def _draw_reference_line(ax: Axes, y: float) -> None:
    ax.axhline(y, color=REFERENCE_LINE_COLOR, linewidth=0.8, linestyle=":")
