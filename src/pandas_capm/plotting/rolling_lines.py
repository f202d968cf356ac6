"""Draw coefficients over time: as lines with bands, as lines alone, or as percentiles.

Each table here is indexed by date, and has the columns "estimate", "low" and "high".
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pandas_capm.plotting.axes import DATA_COLOR, draw_band, draw_line
from pandas_capm.plotting.labels import format_series_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A line is interrupted where an asset of a panel has no row for more than this many dates.
_MAX_BRIDGED_DATE_COUNT = 5
# The first windows of an expanding or weighted fit hold few rows. A window in this initial fraction
# does not set the y limits if its band is wider than this multiple of the median band.
_MAX_INITIAL_FRACTION = 0.05
_MAX_INITIAL_WIDTH_RATIO = 3


def mark_gaps(table: pd.DataFrame, all_dates: pd.Index[Any]) -> pd.DataFrame:
    """Insert a row of NaN wherever `table` omits a long run of the sorted `all_dates`."""
    date_indices = all_dates.get_indexer(table.index)
    precedes_gap = np.diff(date_indices) - 1 > _MAX_BRIDGED_DATE_COUNT
    gap_indices = date_indices[:-1][precedes_gap] + 1
    return table.reindex(all_dates[np.union1d(date_indices, gap_indices)])


def draw_estimates(
    ax: Axes, labels: Sequence[Hashable], tables: Sequence[pd.DataFrame], *, has_bands: bool
) -> None:
    """Draw a labeled line for each table."""
    for label, table in zip(format_series_labels(labels), tables, strict=True):
        suffix = "" if table["estimate"].notna().any() else " (no estimate)"
        color = draw_line(ax, table["estimate"], label=label + suffix)
        if has_bands:
            draw_band(ax, table["low"], table["high"], color=color)


def compute_percentiles(estimates: pd.Series[float]) -> pd.DataFrame:
    """Return the median and percentiles on each date of `estimates`, whose dates repeat."""
    quantiles = {"low": 0.05, "q1": 0.25, "estimate": 0.5, "q3": 0.75, "high": 0.95}
    by_date = estimates.groupby(level=0)
    return pd.DataFrame({name: by_date.quantile(value) for name, value in quantiles.items()})


def draw_percentiles(ax: Axes, table: pd.DataFrame) -> None:
    """Draw a result of `compute_percentiles`."""
    draw_line(ax, table["estimate"], color=DATA_COLOR, label="Median")
    draw_band(
        ax, table["q1"], table["q3"], color=DATA_COLOR, alpha=0.3, label="25th to 75th percentile"
    )
    draw_band(
        ax,
        table["low"],
        table["high"],
        color=DATA_COLOR,
        alpha=0.12,
        label="5th to 95th percentile",
    )


@contextmanager
def limit_y_axis(ax: Axes, tables: Sequence[pd.DataFrame], columns: list[str]) -> Iterator[None]:
    """Scale the y axis to `columns` of the `tables` drawn in the block, except imprecise starts."""
    earlier_limits = [y for y in ax.dataLim.intervaly if np.isfinite(y)]
    yield
    values = [_drop_imprecise_start(table)[columns].to_numpy().ravel() for table in tables]
    y_values = np.concatenate([earlier_limits, *values])
    ax.dataLim.intervaly = np.nanmin(y_values), np.nanmax(y_values)
    ax.autoscale_view()


def _drop_imprecise_start(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the initial rows, up to the last one whose band is far wider than the median band."""
    widths = (table["high"] - table["low"]).dropna()
    if widths.empty:
        return table
    initial_widths = widths.head(math.ceil(_MAX_INITIAL_FRACTION * len(widths)))
    imprecise_widths = initial_widths[initial_widths > _MAX_INITIAL_WIDTH_RATIO * widths.median()]
    return table if imprecise_widths.empty else table[table.index > imprecise_widths.index[-1]]
