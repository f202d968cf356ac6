"""Attach the caller's asset names, dates and row labels to arrays of results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import FloatArray, IntArray, match_keys
from pandas_capm.kernels.copying import scatter_rows

PerAsset: TypeAlias = "float | pd.Series[float]"
PerDate: TypeAlias = "pd.Series[float] | pd.DataFrame"


@dataclass(frozen=True, eq=False)
class WindowPositions:
    """The date and asset of each value in an array of rolling results, ordered by asset."""

    result_indices: IntArray  # each reporting period's index in the calendar
    has_step: bool  # whether only some dates are reported
    window_counts: IntArray  # per asset
    # Per window: its reporting period and its last row. `end_rows` is None, and `periods` is
    # unused, if every asset has every window.
    periods: IntArray
    end_rows: IntArray | None


def label_assets(sample: Sample, values: FloatArray, name: str) -> PerAsset:
    """Return one value per asset as a Series, or as a float for a single Series' sample."""
    if sample.is_single_asset:
        return float(values[0])
    return pd.Series(values.copy(), sample.asset_labels, name=name, copy=False)


def label_rows(sample: Sample, values: FloatArray, name: str) -> PerDate:
    """Label an array that has the shape of `sample.data.y` like the caller's table."""
    layout = sample.layout
    if layout.source_index is not None:
        return _build_panel_series(layout.source_index, values[0], layout.source_rows, name)
    table = layout.to_dense(values, sample.data)
    if sample.result_dates is not sample.calendar:
        indices, is_match = match_keys(sample.calendar.ordinals, sample.result_dates.ordinals)
        table = np.where(is_match, table[:, indices], np.nan)
    return _build_frame(sample, table, sample.result_dates.labels)


def label_windows(
    sample: Sample, values: FloatArray, positions: WindowPositions, name: str
) -> PerDate:
    """Label one value per rolling window like the caller's table."""
    if sample.layout.source_index is None:
        return _label_wide_windows(sample, values, positions)
    return _label_panel_windows(sample, sample.layout.source_index, values, positions, name)


def _label_wide_windows(sample: Sample, values: FloatArray, positions: WindowPositions) -> PerDate:
    if positions.end_rows is None:
        table = values.reshape(sample.asset_count, -1)
    else:
        # The extra column receives the windows after the last step.
        table = np.full((sample.asset_count, len(positions.result_indices) + 1), np.nan)
        asset_indices = np.repeat(np.arange(sample.asset_count), positions.window_counts)
        table[asset_indices, positions.periods] = values
        table = table[:, :-1]

    labels = sample.result_dates.labels
    if sample.result_dates is sample.calendar:
        if positions.has_step:
            labels = labels[positions.result_indices]
        return _build_frame(sample, table, labels)

    calendar_ordinals = sample.calendar.ordinals
    asset_ordinals = sample.result_dates.ordinals
    if not positions.has_step:
        calendar_indices, _ = match_keys(calendar_ordinals, asset_ordinals)
        return _build_frame(sample, table[:, calendar_indices], labels)

    # A step on a date that the assets lack is reported on their last date within that step.
    step_ends = calendar_ordinals[positions.result_indices]
    previous_step_ends = np.append(asset_ordinals[0] - 1, step_ends[:-1])
    label_indices, _ = match_keys(asset_ordinals, step_ends)
    label_ordinals = asset_ordinals[label_indices]
    is_reported = (label_ordinals > previous_step_ends) & (label_ordinals <= step_ends)
    return _build_frame(sample, table[:, is_reported], labels[label_indices[is_reported]])


def _label_panel_windows(
    sample: Sample,
    source_index: pd.Index[Any],
    values: FloatArray,
    positions: WindowPositions,
    name: str,
) -> pd.Series[float]:
    assert positions.end_rows is not None
    source_rows = sample.layout.source_rows
    has_value_per_row = len(values) == len(sample.layout.date_indices)
    if has_value_per_row and (np.diff(sample.data.x_start) >= 0).all():
        target_rows = source_rows
    elif source_rows is None:
        target_rows = positions.end_rows
    else:
        target_rows = source_rows[positions.end_rows]

    if target_rows is None or not positions.has_step:
        return _build_panel_series(source_index, values, target_rows, name)
    order = np.argsort(target_rows, kind="stable")
    return pd.Series(values[order], source_index[target_rows[order]], name=name)


def _build_frame(sample: Sample, table: FloatArray, labels: pd.Index[Any]) -> PerDate:
    if sample.constant_levels is not None:
        labels = sample.constant_levels.restore(labels)
    if sample.is_single_asset:
        return pd.Series(table[0], labels, name=sample.asset_names[0], copy=False)
    return pd.DataFrame(table.T, labels, sample.asset_labels, copy=False)


def _build_panel_series(
    index: pd.Index[Any], values: FloatArray, target_rows: IntArray | None, name: str
) -> pd.Series[float]:
    if target_rows is not None:
        values = scatter_rows(values, target_rows, len(index))
    return pd.Series(values, index, name=name, copy=False)


def build_asset_index(sample: Sample) -> pd.Index[Any]:
    """Return the asset labels, named "asset" unless they have a name."""
    labels = sample.asset_labels
    if labels.nlevels == 1 and labels.name is None:
        return labels.rename("asset")
    return labels


def append_index_level(
    outer: pd.Index[Any], rows: IntArray, level: pd.Index[Any], codes: IntArray, name: str
) -> pd.MultiIndex:
    """Return `outer[rows]` with `level[codes]` as a further level called `name`.

    The index is built from integer codes, which stays fast for millions of rows.
    """
    if not isinstance(outer, pd.MultiIndex):
        outer = pd.MultiIndex.from_arrays([outer])
    if level.nlevels > 1:
        level = level.to_flat_index()
    level_codes, level_values = pd.factorize(level)
    all_levels: list[Any] = [*outer.levels, level_values]
    all_codes: list[Any] = [outer_codes[rows] for outer_codes in outer.codes]
    all_codes.append(level_codes.astype(np.int32)[codes])
    return pd.MultiIndex(all_levels, all_codes, names=[*outer.names, name], verify_integrity=False)


def label_dates(sample: Sample, date_indices: IntArray) -> Any:
    """Return the calendar's labels at `date_indices`, with a missing value for -1."""
    labels = sample.calendar.timestamps
    if isinstance(labels, pd.MultiIndex):
        labels = labels.to_flat_index()
    values = labels.array if labels.dtype.kind == "M" else labels.to_numpy()
    return pd.api.extensions.take(values, date_indices, allow_fill=True)
