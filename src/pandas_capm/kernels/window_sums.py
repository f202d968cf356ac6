"""Formulas on the sums of one regressor x and one response y, for arrays and compiled loops."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.backend import jitable
from pandas_capm.kernels.solver import has_variance

# The total weight and the sums of x, y, x², xy and y², with x and y measured from anchors.
Sums: TypeAlias = tuple[Any, Any, Any, Any, Any, Any]
# The total weight, the means of x and y, and the centered sums of x², xy and y².
Moments: TypeAlias = tuple[Any, Any, Any, Any, Any, Any]


class WindowedPair(NamedTuple):
    """A regressor, a response and their windows. A row counts if neither x nor y is NaN."""

    x: FloatArray  # shape (row_count,)
    y: FloatArray  # the same in compiled loops; (series_count, row_count) in NumPy
    start_rows: IntArray  # per window; neither bound ever decreases
    stop_rows: IntArray


class Coefficient(NamedTuple):
    """Which coefficient to compute directly, which is much faster than filling a fit table."""

    is_intercept: bool
    response_offset: float  # a constant rf that has not been subtracted from y
    noise: float  # as in `RegressionData`


@jitable
def center_sums(sums: Sums, anchor_x: Any, anchor_y: Any) -> Moments:
    """Convert sums about anchors to moments. Without observations, the moments are NaN."""
    size, sum_x, sum_y, sum_xx, sum_xy, sum_yy = sums
    mean_x = sum_x / size
    mean_y = sum_y / size
    return (
        size,
        anchor_x + mean_x,
        anchor_y + mean_y,
        sum_xx - sum_x * mean_x,
        sum_xy - sum_x * mean_y,
        sum_yy - sum_y * mean_y,
    )


@jitable
def compute_coefficient(
    sums: Sums, anchor_x: Any, anchor_y: Any, coefficient: Coefficient
) -> tuple[Any, Any]:
    """Return the slope or the intercept, and whether x varies."""
    size, sum_x, sum_y, sum_xx, sum_xy, _ = sums
    denominator = size * sum_xx - sum_x * sum_x
    does_vary = has_variance(denominator, size * size, anchor_x, coefficient.noise)
    slope = (size * sum_xy - sum_x * sum_y) / denominator
    if coefficient.is_intercept:
        anchor_residual = anchor_y - coefficient.response_offset - slope * anchor_x
        return anchor_residual + (sum_y - slope * sum_x) / size, does_vary
    return slope, does_vary


@jitable
def store_moments(moments: Moments, out: FloatArray, rows: Any, column: Any) -> None:
    """Write one window's moments to six `rows` of a fit table, in a compiled loop."""
    for field in range(6):
        out[rows[field], column] = moments[field]
