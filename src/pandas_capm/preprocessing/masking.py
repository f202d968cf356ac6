"""Set ranges of a sample's asset returns to NaN."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.regression_data import RegressionData


class AssetRange(NamedTuple):
    """A range of the sample's calendar, for one asset or for all."""

    asset_index: int | None  # None for every asset
    start: int
    stop: int


def exclude_ranges(sample: Sample, ranges: Sequence[AssetRange]) -> Sample:
    """Return the sample without the returns in `ranges`, and with their count recorded."""
    if not ranges:
        return sample
    data = replace(sample.data, y=sample.data.y.copy())
    _write_nan(sample, data, ranges)
    indices = np.flatnonzero(mark_affected_assets(ranges, sample.asset_count))
    excluded_counts = np.zeros(sample.asset_count)
    excluded_counts[indices] = (
        fit_ols(sample.data.select_series(indices)).n - fit_ols(data.select_series(indices)).n
    )
    if sample.excluded_counts is not None:
        excluded_counts += sample.excluded_counts
    return replace(sample, data=data, excluded_counts=excluded_counts)


def mark_affected_assets(ranges: Iterable[AssetRange], asset_count: int) -> BoolArray:
    """Return whether any of `ranges` applies to each asset."""
    is_affected = np.zeros(asset_count, bool)
    for asset_index, _, _ in ranges:
        is_affected[slice(None) if asset_index is None else asset_index] = True
    return is_affected


def mask_ranges(sample: Sample, ranges: Iterable[AssetRange]) -> RegressionData:
    """Return regression data without the returns in `ranges`, for a temporary fit.

    Only the sample's own assets are copied, so this is cheap after `Sample.select_assets`.
    """
    data = sample.data.copy_response()
    _write_nan(sample, data, ranges)
    return data


def mark_returns_spanning(sample: Sample, start: Any, stop: Any, rows: Any) -> BoolArray:
    """Mark the returns on `rows` that are dated after a calendar range but begin within it.

    `start` and `stop` are integers, or arrays with one value per row.
    """
    date_indices = sample.layout.date_indices[rows]
    start_ordinals = sample.auxiliary.start_ordinals
    if start_ordinals is None:
        return np.zeros(len(date_indices), bool)
    begins_before_stop = start_ordinals[0, rows] < sample.calendar.ordinals[stop - 1]
    return np.asarray(begins_before_stop & (date_indices >= stop) & (start < stop))


def _write_nan(sample: Sample, data: RegressionData, ranges: Iterable[AssetRange]) -> None:
    """Write NaN into `data.y`, which must be the caller's own copy."""
    per_asset_ranges = []
    for asset_index, start, stop in ranges:
        asset_indices = range(data.series_count) if asset_index is None else [asset_index]
        per_asset_ranges += [(index, start, stop) for index in asset_indices]
    series_indices, starts, stops = np.array(per_asset_ranges, np.int64).reshape(-1, 3).T

    selected = data.select_series(series_indices)
    start_rows = sample.layout.count_rows_before(selected, starts)
    stop_rows = sample.layout.count_rows_before(selected, stops)
    values = data.y.ravel()
    start_offsets, stop_offsets = selected.y_start + start_rows, selected.y_start + stop_rows
    for start, stop in zip(start_offsets.tolist(), stop_offsets.tolist(), strict=True):
        values[start:stop] = np.nan

    # The first return after a range also includes it if that return was compounded across it.
    has_next_row = (stop_rows < selected.length) & (starts < stops)
    next_rows = (selected.x_start + stop_rows)[has_next_row]
    is_spanning = mark_returns_spanning(
        sample, starts[has_next_row], stops[has_next_row], next_rows
    )
    values[stop_offsets[has_next_row][is_spanning]] = np.nan
