"""Accumulate exponentially weighted moments, with West's incremental update.

Each window starts at the first row of its series. `decay_factors` has, for each row, the share of
its weight that the past keeps. Moments are scaled so that their size is Kish's effective number of
observations. A window with fewer than `min_obs` observations gets NaN as its sum of xy.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, compute_prefix_sums
from pandas_capm.kernels.backend import jitable
from pandas_capm.kernels.window_sums import (
    Coefficient,
    Moments,
    WindowedPair,
    compute_coefficient,
    store_moments,
)


@jitable
def _compute_ewm_coefficient(moments: Moments, coefficient: Coefficient) -> tuple[Any, Any]:
    """Treat the moments as sums whose anchors are the means."""
    size, mean_x, mean_y, moment_xx, moment_xy, moment_yy = moments
    sums = size, 0.0, 0.0, moment_xx, moment_xy, moment_yy
    return compute_coefficient(sums, mean_x, mean_y, coefficient)


@jitable
def _scale_moments(moments: Moments, scale: Any) -> Moments:
    size, mean_x, mean_y, moment_xx, moment_xy, moment_yy = moments
    return size * scale, mean_x, mean_y, moment_xx * scale, moment_xy * scale, moment_yy * scale


# --- NumPy version


def compute_ewm_coefficients(
    pair: WindowedPair, decay_factors: FloatArray, min_obs: FloatArray, coefficient: Coefficient
) -> FloatArray:
    """Return one coefficient, with shape (series_count, window_count)."""
    moments = _accumulate_moments(pair, decay_factors, min_obs, is_complete=False)
    values, does_vary = _compute_ewm_coefficient(moments, coefficient)
    return np.where(does_vary, values, np.nan)


def compute_ewm_moments(
    pair: WindowedPair, decay_factors: FloatArray, min_obs: FloatArray
) -> Moments:
    """Return each moment with shape (series_count, window_count)."""
    return _accumulate_moments(pair, decay_factors, min_obs, is_complete=True)


def _accumulate_moments(
    pair: WindowedPair, decay_factors: FloatArray, min_obs: FloatArray, *, is_complete: bool
) -> Moments:
    """Unless `is_complete`, omit the scaling and the sum of y², which no coefficient needs."""
    is_present = ~np.isnan(pair.y + pair.x)
    # A long table's series are stored end to end, and none may see the one before it.
    decay_factors = decay_factors.copy()
    decay_factors[pair.start_rows[pair.start_rows < len(decay_factors)]] = 0.0

    values = np.zeros((3, *pair.y.shape))
    values[0] = is_present
    np.copyto(values[1], pair.x, where=is_present)
    np.copyto(values[2], pair.y, where=is_present)
    totals = _solve_recurrence(values, decay_factors)
    means = np.where(totals[0] > 0, totals[1:] / totals[0], 0.0)

    # An observation adds the product of its deviations from the previous means, times this share.
    shares = np.where(
        is_present[:, 1:], totals[0, :, :-1] * decay_factors[1:] / totals[0, :, 1:], 0.0
    )
    deviation_x, deviation_y = values[1:, :, 1:] - means[:, :, :-1]
    increments = np.zeros((3 if is_complete else 2, *pair.y.shape))
    increments[0, :, 1:] = shares * deviation_x * deviation_x
    increments[1, :, 1:] = shares * deviation_x * deviation_y
    if is_complete:
        increments[2, :, 1:] = shares * deviation_y * deviation_y
    products = _solve_recurrence(increments, decay_factors)

    # Each window reads the state at its last observation, as the weights may underflow after it.
    prefix_counts = compute_prefix_sums(is_present)
    counts = prefix_counts[:, pair.stop_rows] - prefix_counts[:, pair.start_rows]
    positions = np.arange(is_present.size).reshape(is_present.shape)
    last_positions = np.maximum.accumulate(np.where(is_present, positions, 0), axis=1)
    last_positions = last_positions.take(pair.stop_rows - 1, axis=1, mode="clip")

    def read_state(state: FloatArray) -> FloatArray:
        return np.where(counts > 0, state.ravel().take(last_positions), 0.0)

    size, mean_x, mean_y = read_state(totals[0]), read_state(means[0]), read_state(means[1])
    moment_xx = read_state(products[0])
    moment_xy = np.where(counts >= min_obs, read_state(products[1]), np.nan)
    if not is_complete:
        return size, mean_x, mean_y, moment_xx, moment_xy, 0.0
    squared_weights = read_state(_solve_recurrence(values[0], decay_factors**2))
    moments = size, mean_x, mean_y, moment_xx, moment_xy, read_state(products[2])
    return _scale_moments(moments, np.where(counts > 0, size / squared_weights, 0.0))


def _solve_recurrence(values: FloatArray, decay_factors: FloatArray) -> FloatArray:
    """Return s, where s[t] = decay_factors[t] * s[t - 1] + values[t] along the last axis.

    Combining adjacent steps gives a recurrence of half the length, so there is no loop over t.
    """
    step_count = values.shape[-1]
    if step_count < 2:
        return values
    odd_decay = decay_factors[1::2]
    odd_sums = _solve_recurrence(
        odd_decay * values[..., :-1:2] + values[..., 1::2], odd_decay * decay_factors[:-1:2]
    )
    sums = np.empty(values.shape)
    sums[..., 0] = values[..., 0]
    sums[..., 1::2] = odd_sums
    sums[..., 2::2] = (
        decay_factors[2::2] * odd_sums[..., : (step_count - 1) // 2] + values[..., 2::2]
    )
    return sums


# --- numba version, for one series


@jitable
def fill_ewm_coefficients(
    pair: WindowedPair,
    decay_factors: FloatArray,
    min_obs: FloatArray,
    coefficient: Coefficient,
    out: FloatArray,
) -> None:
    """Write each window's coefficient."""
    state, row = _INITIAL_STATE, 0
    for window in range(len(out)):
        while row < pair.stop_rows[window]:
            index = np.uint64(row)
            state = _add_row(state, pair.x[index], pair.y[index], decay_factors[index])
            row += 1
        moments, _, count, _ = state
        value, does_vary = _compute_ewm_coefficient(moments, coefficient)
        out[window] = value if does_vary & (count >= min_obs[window]) else np.nan


@jitable
def fill_ewm_moments(
    pair: WindowedPair,
    decay_factors: FloatArray,
    min_obs: FloatArray,
    out: FloatArray,
    out_rows: Any,
    first_column: int,
) -> None:
    """Write each window's moments to `out_rows` of a fit table, from `first_column` on."""
    state, row = _INITIAL_STATE, 0
    for window in range(len(pair.stop_rows)):
        while row < pair.stop_rows[window]:
            index = np.uint64(row)
            state = _add_row(state, pair.x[index], pair.y[index], decay_factors[index])
            row += 1
        (size, mean_x, mean_y, moment_xx, moment_xy, moment_yy), squared_weights, count, _ = state
        moment_xy = moment_xy if count >= min_obs[window] else np.nan
        moments = size, mean_x, mean_y, moment_xx, moment_xy, moment_yy
        moments = _scale_moments(moments, size / squared_weights if count else 0.0)
        store_moments(moments, out, out_rows, np.uint64(first_column + window))


# The moments, the sum of the squared weights, the number of observations, and the product of the
# decay factors since the last observation.
_State: TypeAlias = tuple[Moments, float, float, float]
_INITIAL_STATE = ((0.0, 0.0, 0.0, 0.0, 0.0, 0.0), 0.0, 0.0, 1.0)


@jitable
def _add_row(state: _State, x: float, y: float, decay_factor: float) -> _State:
    moments, squared_weights, count, decay = state
    decay *= decay_factor
    if x != x or y != y:
        return moments, squared_weights, count, decay
    size, mean_x, mean_y, moment_xx, moment_xy, moment_yy = moments
    old_size = size * decay
    new_share = 1.0 / (old_size + 1.0)
    old_share = old_size * new_share
    deviation_x, deviation_y = x - mean_x, y - mean_y
    moments = (
        old_size + 1.0,
        mean_x + deviation_x * new_share,
        mean_y + deviation_y * new_share,
        moment_xx * decay + old_share * deviation_x * deviation_x,
        moment_xy * decay + old_share * deviation_x * deviation_y,
        moment_yy * decay + old_share * deviation_y * deviation_y,
    )
    return moments, squared_weights * decay * decay + 1.0, count + 1.0, 1.0
