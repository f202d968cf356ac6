"""Determine the weight of each return within its beta-sorted portfolio."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.analysis.cross_sections import CrossSections
from pandas_capm.analysis.weights import Weights, parse_weights
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.preprocessing.column_names import find_column_index, is_column_label
from pandas_capm.timeseries.time_index import HOLIDAY_TOLERANCE_DAYS, TimeIndex


class ObservationWeights(NamedTuple):
    """Weights that were known before the period of each return."""

    values: FloatArray  # one per observation, or a single value for equal weights
    description: str


def is_panel_column(weights: Any, assets: SeriesBlock) -> bool:
    """Return whether `weights` has a value per row of a long table, to be aligned with the returns.

    Raise CapmError if it is a column label and the table is wide.
    """
    if assets.layout.is_long:
        if is_column_label(weights):
            return True
        return isinstance(weights, pd.Series) and weights.index.equals(assets.layout.source_index)
    if is_column_label(weights):
        raise CapmError(
            f"can be a column label, such as {weights!r}, only for a panel.",
            "Pass a DataFrame of market values, with a column for each asset.",
            subject=("weights", None),
        )
    return False


def compute_observation_weights(cross_sections: CrossSections, weights: Any) -> ObservationWeights:
    """Convert the `weights` argument of `sort` to a weight for each observation."""
    if weights is None:
        return ObservationWeights(np.ones(1), "equal, rebalanced each period")

    sample = cross_sections.sample
    order = cross_sections.order
    if sample.auxiliary.weights is not None:
        lagged_weights = sample.layout.lag_values(sample.auxiliary.weights, 1)
        values = lagged_weights.ravel()[order.y_indices]
        description = "the values of the previous period"
    else:
        table = parse_weights(weights, sample)
        rows = _find_asset_rows(table, sample.asset_labels)[order.asset_indices]
        columns = _find_known_columns(table, sample.calendar)[order.date_indices]
        values = np.where(columns < 0, np.nan, table.values[rows, columns])
        description = "fixed" if table.dates is None else "the last values known before each period"
    _check_weight_values(values, cross_sections)
    return ObservationWeights(values, description)


def _find_asset_rows(weights: Weights, asset_labels: pd.Index[Any]) -> IntArray:
    """Return each asset's row in `weights.values`."""
    if weights.names.is_unique:
        rows = weights.names.get_indexer(asset_labels)
        if (rows >= 0).all():
            return rows
    # This search is slower, but it also matches inexact names.
    return np.array([_find_asset_row(weights, asset_label) for asset_label in asset_labels])


def _find_asset_row(weights: Weights, asset_label: Any) -> int:
    try:
        return find_column_index(weights.names, asset_label, "a weight")
    except CapmError:
        raise CapmError(
            f"weights must contain the asset {asset_label!r} exactly once.",
            "Give each asset one weight, or remove that asset from the data.",
        ) from None


def _find_known_columns(weights: Weights, calendar: TimeIndex) -> IntArray:
    """Return, for each period, the last column of `weights` that was known before it, or -1.

    Raise CapmError if the weights start after the returns, or end long before them.
    """
    dates = weights.dates
    if dates is None:
        return weights.find_effective_columns(calendar)

    known_days = dates.days
    if dates.is_start_dated:
        # A month's value may be dated at its first day, but is known only on its last.
        _, known_days = dates.compute_bounds()
    columns = weights.find_effective_columns(calendar, known_days)

    period_starts, _ = calendar.compute_bounds()
    max_spacing = np.diff(known_days).max(initial=0)
    expiry_day = known_days[-1] + max_spacing + HOLIDAY_TOLERANCE_DAYS
    is_stale = max_spacing > 0 and period_starts[-1] > expiry_day
    if columns[-1] < 0 or is_stale:
        overlaps_returns = columns[0] < columns[-1]
        fixes = [Fix("as_of", dates.format_row(-1))] if overlaps_returns else []
        raise CapmError(
            f"weights covers {dates.format_range()}, but the returns cover "
            f"{calendar.format_range()}.",
            "Pass weights up to the date of the last return.",
            *fixes,
        )
    return columns


def _check_weight_values(values: FloatArray, cross_sections: CrossSections) -> None:
    """Raise CapmError for the first negative or infinite weight."""
    is_invalid = (values < 0) | np.isinf(values)
    if not is_invalid.any():
        return
    sample = cross_sections.sample
    order = cross_sections.order
    index = is_invalid.argmax()
    raise CapmError(
        f"{sample.format_asset_name(order.asset_indices[index])} has a weight of "
        f"{values[index]:g} for its return "
        f"{sample.calendar.format_location(order.date_indices[index])}.",
        "Pass finite, non-negative market values. For CRSP prices, use the absolute values.",
    )
