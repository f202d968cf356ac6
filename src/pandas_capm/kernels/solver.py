"""Compute slopes, intercepts and R² from centered moments, for every kind of fit.

The method is the sweep operator. Each step works on one row of a fit table, and so on all fits.
Callers turn floating-point warnings off, because an undefined fit is simply NaN.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.backend import jitable
from pandas_capm.kernels.fit_table import (
    ALPHA,
    DROPPED,
    R2,
    RESIDUAL_SS,
    SIZE,
    get_mean_row,
    get_moment_row,
    get_swept_row,
)

# A regressor is collinear if the earlier ones leave less than this share of its variance.
COLLINEARITY_TOLERANCE = 1e-11
RELATIVE_ROUNDING_ERROR = 1e-15


@jitable
def has_variance(sum_of_squares: Any, size: Any, mean: Any, noise: float) -> Any:
    """Return whether a variable varies by more than rounding error."""
    max_rounding_error = noise + RELATIVE_ROUNDING_ERROR * abs(mean)
    return sum_of_squares > size * max_rounding_error * max_rounding_error


def solve_table_rows(
    table: FloatArray,
    k: int,
    noise: float,
    min_obs: FloatArray | float,
    table_rows: list[int],
    out: FloatArray,
) -> None:
    """Solve a table whose moments are set, as far as `table_rows` need, and copy those to `out`."""
    with np.errstate(all="ignore"):
        solve_slopes(table, k, noise)
        mask_undefined_slopes(table, k, min_obs)
        if not {ALPHA, R2, RESIDUAL_SS}.isdisjoint(table_rows):
            solve_fit_statistics(table, k, noise)
    for index, row in enumerate(table_rows):
        out[index] = table[row].reshape(out.shape[1:])


def solve_slopes(table: FloatArray, k: int, noise: float) -> None:
    """Fill the swept rows of a table whose moments are set.

    A constant or collinear regressor gets a slope of 0, as in Excel's LINEST.
    """
    first_moment, first_swept = get_moment_row(k, 0, 0), get_swept_row(k, 0, 0)
    table[first_swept:] = table[first_moment : first_swept - 1]
    table[DROPPED] = 0
    for pivot_term in range(k):
        total_ss = table[get_moment_row(k, pivot_term, pivot_term)]
        remaining_ss = table[get_swept_row(k, pivot_term, pivot_term)]
        is_usable = has_variance(total_ss, table[SIZE], table[get_mean_row(pivot_term)], noise)
        if pivot_term:
            is_usable &= remaining_ss > COLLINEARITY_TOLERANCE * total_ss
        pivot = remaining_ss
        if np.count_nonzero(is_usable) < len(is_usable):
            pivot = np.where(is_usable, remaining_ss, np.inf)
            np.copyto(table[DROPPED], pivot_term + 1, where=~is_usable & (table[DROPPED] == 0))
        _sweep_term(table, k, pivot_term, pivot)


def _sweep_term(table: FloatArray, k: int, pivot_term: int, pivot: FloatArray) -> None:
    other_terms = [term for term in range(k + 1) if term != pivot_term]
    products = {term: table[get_swept_row(k, term, pivot_term)] for term in other_terms}
    for second in other_terms:
        for first in other_terms:
            if first <= second and first < k:
                table[get_swept_row(k, first, second)] -= products[first] * products[second] / pivot
    for product in products.values():
        product /= pivot
    table[get_swept_row(k, pivot_term, pivot_term)] = -1.0 / pivot


def mask_undefined_slopes(table: FloatArray, k: int, min_obs: FloatArray | float) -> None:
    """Set the slopes to NaN where a regressor was dropped or there are too few observations."""
    is_undefined = (table[SIZE] < min_obs) | (table[DROPPED] > 0)
    if np.count_nonzero(is_undefined):
        np.copyto(table[get_swept_row(k, 0, k) :], np.nan, where=is_undefined)


def solve_fit_statistics(table: FloatArray, k: int, noise: float) -> None:
    """Fill in the intercept, R² and the residual sum of squares, once the slopes are set."""
    mean_y, total_ss = table[get_mean_row(k)], table[get_moment_row(k, k, k)]
    alpha = mean_y
    explained_ss: Any = 0.0
    for term in range(k):
        slope = table[get_swept_row(k, term, k)]
        alpha = alpha - slope * table[get_mean_row(term)]
        explained_ss = explained_ss + slope * table[get_moment_row(k, term, k)]
    explained_ss = np.minimum(explained_ss, total_ss)
    table[ALPHA] = alpha
    table[RESIDUAL_SS] = total_ss - explained_ss
    does_vary = has_variance(total_ss, table[SIZE], mean_y, noise)
    table[R2] = explained_ss / total_ss
    if np.count_nonzero(does_vary) < len(does_vary):
        np.copyto(table[R2], np.nan, where=~does_vary)
        _fit_constant_responses(table, k, noise, np.flatnonzero(~does_vary & ~np.isnan(alpha)))


def _fit_constant_responses(table: FloatArray, k: int, noise: float, fits: IntArray) -> None:
    """Make these fits exact, so that the rounding error in a constant cannot look significant."""
    for term in range(k):
        table[get_swept_row(k, term, k), fits] = 0.0
    table[RESIDUAL_SS, fits] = 0.0
    mean_y = table[get_mean_row(k), fits]
    table[ALPHA, fits] = np.where(np.abs(mean_y) > noise, mean_y, 0.0)
