"""Find the series that may follow the market's previous or next row, reading as little as possible.

Each end of a series is read over ever more rows until the same row is clearly the best match. A
series that is aligned with the market is therefore seldom read in full.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.kernels.lag_sums import correlate_with_neighbors
from pandas_capm.kernels.regression_data import RegressionData

_INITIAL_ROW_COUNT = 48
_ROW_COUNT_GROWTH = 4
# The number of evenly spaced rows that are probed to skip a late start or an early end.
_PROBE_COUNT = 24


class LagScreeningLimits(NamedTuple):
    """Each Z is a difference between correlations, in standard errors."""

    clip_multiple: float  # returns are clipped to this multiple of the market's mean size
    aligned_z: float  # reading stops once the same row is better by this much
    shifted_z: float  # an end is reported if a neighboring row is better by this much
    mixed_correlation: float  # or if its correlation exceeds this, and that many standard errors


class LagScreening(NamedTuple):
    """The result of `screen_lags`, with one value per series on the last axis of each array."""

    # Rows of counts, and of correlations with the same, previous and next market row over the
    # whole series. They are 0 for a series that did not have to be read in full.
    correlations: FloatArray
    end_lags: IntArray  # 1 or -1 if that lag clearly fits one end of the series, or else 0

    def find_suspects(self) -> IntArray:
        """Return the series that, as a whole, correlate more with a neighboring row."""
        same, previous, following = np.abs(self.correlations[1:])
        return np.flatnonzero(np.maximum(previous, following) > same)


def screen_lags(data: RegressionData, limits: LagScreeningLimits) -> LagScreening:
    """Compare each series with the market's same, previous and next row."""
    series_count = data.series_count
    # The first and last row of each series lack a neighbor.
    inner_data = data.slice_rows(1, np.maximum(data.length - 1, 1))
    if inner_data.length.max(initial=0) < 2 * _INITIAL_ROW_COUNT:  # Each is read in full at once.
        correlations = correlate_with_neighbors(inner_data, limits.clip_multiple)
        return LagScreening(correlations, _classify_lags(correlations, limits)[1])

    screening = LagScreening(np.zeros((4, series_count)), np.zeros(series_count, np.int64))
    start_rows, stop_rows = _find_data_ranges(inner_data)
    is_long = stop_rows - start_rows >= 2 * _INITIAL_ROW_COUNT
    # Each task is one end of one series. A short series has only one, which reads it in full.
    series_indices = np.append(np.flatnonzero(inner_data.length), np.flatnonzero(is_long))
    is_from_end = np.arange(len(series_indices)) >= np.count_nonzero(inner_data.length)
    end_lags = np.zeros((2, series_count), np.int64)
    row_count = _INITIAL_ROW_COUNT
    while len(series_indices):
        task_data = inner_data.select_series(series_indices)
        starts, stops = start_rows[series_indices], stop_rows[series_indices]
        is_full = 2 * row_count > stops - starts
        starts = np.where(is_full, 0, np.where(is_from_end, stops - row_count, starts))
        stops = np.where(is_full, task_data.length, starts + row_count)
        correlations = correlate_with_neighbors(
            task_data.slice_rows(starts, stops), limits.clip_multiple
        )
        screening.correlations[:, series_indices[is_full]] = correlations[:, is_full]
        is_aligned, lags = _classify_lags(correlations, limits)
        has_lag = lags != 0
        end_lags[is_from_end[has_lag].astype(np.int64), series_indices[has_lag]] = lags[has_lag]
        is_pending = ~is_aligned & ~is_full
        series_indices, is_from_end = series_indices[is_pending], is_from_end[is_pending]
        row_count *= _ROW_COUNT_GROWTH
    return screening._replace(end_lags=np.where(end_lags[1] != 0, end_lags[1], end_lags[0]))


def compare_lags(correlations: FloatArray) -> tuple[FloatArray, IntArray]:
    """Return the Z by which the same row beats both neighbors, and the better neighbor's lag."""
    same, previous, following = np.abs(correlations[1:])
    z_scores = (same - np.maximum(previous, following)) * np.sqrt(correlations[0])
    return z_scores, np.where(previous >= following, 1, -1)


def _classify_lags(
    correlations: FloatArray, limits: LagScreeningLimits
) -> tuple[BoolArray, IntArray]:
    """Return whether the same row is clearly best, and any lag that clearly fits, or 0."""
    z_scores, lags = compare_lags(correlations)
    # If only some of the rows are shifted, a neighboring row matches well without being the best.
    neighbors = np.abs(correlations[2:]).max(axis=0)
    is_significant = neighbors * np.sqrt(correlations[0]) > limits.shifted_z
    is_mixed = is_significant & (neighbors > limits.mixed_correlation)
    lags[(z_scores >= -limits.shifted_z) & ~is_mixed] = 0
    return z_scores > limits.aligned_z, lags


def _find_data_ranges(data: RegressionData) -> tuple[IntArray, IntArray]:
    """Return roughly where each series' values start and stop, from a few evenly spaced rows."""
    values, spacings = data.y.ravel(), 1 + (data.length + 2) // _PROBE_COUNT
    last_positions = data.y_start + data.length - 1
    stop_rows = data.length - _count_missing_rows(values, last_positions, -spacings, data.length)
    return _count_missing_rows(values, data.y_start, spacings, stop_rows), stop_rows


def _count_missing_rows(
    values: FloatArray, first_positions: IntArray, steps: IntArray, max_counts: IntArray
) -> IntArray:
    """Return the distance to the first probe that has a value, or that reaches `max_counts`."""
    counts = np.zeros(len(steps), np.int64)
    pending = np.isnan(values.take(first_positions, mode="clip")).nonzero()[0]
    if len(pending):
        offsets = steps[pending, None] * np.arange(_PROBE_COUNT + 1)
        has_value = ~np.isnan(values.take(first_positions[pending, None] + offsets, mode="clip"))
        first_probes = (has_value | (np.abs(offsets) >= max_counts[pending, None])).argmax(axis=1)
        counts[pending] = first_probes * np.abs(steps[pending])
    return counts
