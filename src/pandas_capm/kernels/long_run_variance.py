"""Accumulate Newey-West variances: sums of squares plus Bartlett-weighted autocovariances."""

from __future__ import annotations

from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.backend import Buffer, Kernel, jitable


@jitable
def compute_bartlett_weight(lag: Any, lag_count: Any) -> Any:
    """Return the weight of the autocovariance at `lag`, which is at most `lag_count`."""
    return 1 - lag / (lag_count + 1)


def compute_long_run_covariance(scores: FloatArray, lag_count: int) -> FloatArray:
    """Return the covariance matrix of the sums of the rows of `scores`, which have no NaN."""
    covariance = scores @ scores.T
    for lag in range(1, min(lag_count, scores.shape[1] - 1) + 1):
        lagged = scores[:, lag:] @ scores[:, :-lag].T
        covariance += compute_bartlett_weight(lag, lag_count) * (lagged + lagged.T)
    return covariance


def is_compiled_version_selected(input_size: int, value_count: int) -> bool:
    """Choose the version once for all the tiles of a call."""
    return _KERNEL.is_selected(input_size, value_count)


def sum_long_run_variances(
    scores: FloatArray, lag_counts: IntArray, *, is_compiled: bool
) -> FloatArray:
    """Return the variance of the sum of each row of `scores`.

    NaN values are removed first, so a lag counts observations rather than dates.
    """
    if is_compiled:
        variances = np.empty(len(scores))
        _KERNEL.call(scores, lag_counts, Buffer(scores.shape[1] + 1), variances)
        return variances
    return _sum_variances_numpy(scores, lag_counts)


def _sum_variances_numpy(scores: FloatArray, lag_counts: IntArray) -> FloatArray:
    width = scores.shape[1]
    max_lag = min(int(lag_counts.max()), width - 1)
    is_present = ~np.isnan(scores)
    if max_lag == 0:
        scores = np.where(is_present, scores, 0.0)
    elif not is_present.all():
        compacted = np.zeros(scores.shape)
        compacted[np.arange(width) < is_present.sum(axis=1, keepdims=True)] = scores[is_present]
        scores = compacted
    variances: FloatArray = np.einsum("ij,ij->i", scores, scores)
    for lag in range(1, max_lag + 1):
        weights = np.maximum(compute_bartlett_weight(lag, lag_counts), 0)
        variances += 2 * weights * np.einsum("ij,ij->i", scores[:, lag:], scores[:, :-lag])
    return variances


def _sum_variances_loop(
    scores: FloatArray, lag_counts: IntArray, compacted: FloatArray, out: FloatArray
) -> None:
    for series in range(len(scores)):
        count = 0
        for score in scores[series]:  # The next score overwrites a NaN, which avoids a branch.
            compacted[np.uint64(count)] = score
            count += score == score
        variance = 0.0
        for lag in range(min(lag_counts[series], count - 1) + 1):
            later = compacted[lag:count]
            total = 0.0
            for row in range(len(later)):
                total += later[row] * compacted[row]
            variance += (
                2 * compute_bartlett_weight(lag, lag_counts[series]) * total if lag else total
            )
        out[series] = variance


_KERNEL = Kernel(_sum_variances_loop, numpy_nanoseconds_per_value=5)
