"""Numerical tests of whether one series is a particular function of others.

Every series is in order of date, and may have NaN.
"""

from __future__ import annotations

import itertools

import numpy as np

from pandas_capm.io.classification.column_relations import compute_median_magnitude
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray

_MIN_ROW_COUNT = 8
_MAX_ROW_COUNT = 64
_MIN_MATCH_FRACTION = 0.9
_TOLERANCE = 0.02  # relative to the typical change of the series
LOGARITHM_TOLERANCE = 0.0051  # the rounding error of two decimals
_MAX_ERROR_TO_CHANGE_RATIO = 0.5
_MAX_MOVING_AVERAGE_WINDOW = 520
_MAX_FACTOR_COUNT = 6


def _select_rows(values: FloatArray) -> IntArray:
    """Return the latest rows that have a value, as does the row before each."""
    return np.flatnonzero(np.isfinite(np.diff(values)))[-_MAX_ROW_COUNT:] + 1


def _find_matches(values: FloatArray, predictions: FloatArray, tolerance: float) -> BoolArray:
    """Return whether each row of `predictions` equals nearly all of `values`."""
    match_counts = np.count_nonzero(np.abs(predictions - values) < tolerance, axis=-1)
    return np.asarray(match_counts >= _MIN_MATCH_FRACTION * len(values))


def find_pointwise_source(values: FloatArray, sources: FloatArray) -> tuple[int, str] | None:
    """Find a row of `sources` that gives `values` by a simple formula.

    Return its position and the formula's name, or None. A source is taken for prices if it is
    positive, and for returns if it has both signs.
    """
    rows = _select_rows(values)
    if len(rows) < _MIN_ROW_COUNT:
        return None
    actual, previous_actual = values[rows], values[rows - 1]
    current, previous = sources[:, rows], sources[:, rows - 1]
    typical_change = compute_median_magnitude(actual - previous_actual)
    has_negatives = (current < 0).any(axis=1, keepdims=True)
    is_level = typical_change < 0.5 * np.std(actual)
    prices = np.where(has_negatives, np.nan, current)
    returns = np.where(has_negatives & (current > 0).any(axis=1, keepdims=True), current, np.nan)
    predictions = {"change": prices - previous, "square": returns**2}
    if is_level:
        predictions["logarithm"] = np.log(prices)
        predictions["base-10 logarithm"] = np.log10(prices)
    else:
        predictions["ratio to the previous value"] = prices / previous
        predictions["growth factor"] = 1 + returns
    for name, prediction in predictions.items():
        tolerance = _TOLERANCE * typical_change
        if "logarithm" in name:
            tolerance = max(tolerance, LOGARITHM_TOLERANCE)
        positions = np.flatnonzero(_find_matches(actual, prediction, tolerance))
        if len(positions) > 0:
            return int(positions[0]), name
    return None


def is_cumulative_return(values: FloatArray, source: FloatArray) -> bool:
    """Return whether `values` accumulate the source's returns, or are its gain or its drawdown."""
    rows = _select_rows(values)
    if len(rows) < _MIN_ROW_COUNT:
        return False
    source_returns = source[rows]
    if not (source_returns < 0).any():
        source_returns = source[rows] / source[rows - 1] - 1
    actual, previous = values[rows], values[rows - 1]
    errors = np.array([actual - previous, (1 + actual) / (1 + previous) - 1]) - source_returns
    typical_errors = np.sort(np.abs(errors), axis=1)[:, len(rows) // 2]
    return bool((typical_errors < _TOLERANCE * compute_median_magnitude(source_returns)).any())


def find_enclosing_sources(values: FloatArray, sources: FloatArray) -> BoolArray:
    """Return whether `values` stay near or inside the range of each row of `sources`.

    This quick test must pass for any average, maximum or minimum of a source.
    """
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    margin = _TOLERANCE * (highest - lowest)
    is_above_minimum = np.fmin.reduce(sources, axis=1) <= lowest + margin
    return np.asarray(is_above_minimum & (np.fmax.reduce(sources, axis=1) >= highest - margin))


def is_moving_average(values: FloatArray, source: FloatArray) -> bool:
    """Return whether `values` are a simple or an exponential moving average of `source`."""
    has_source = np.isfinite(source)
    values, source = values[has_source], source[has_source]
    rows = _select_rows(values)
    if len(rows) < _MIN_ROW_COUNT:
        return False
    previous = values[rows - 1]
    changes = values[rows] - previous
    # The second bound keeps a constant, such as a frozen return of 0, from matching any average.
    tolerance = min(
        _TOLERANCE * compute_median_magnitude(source[rows] - source[rows - 1]),
        _MAX_ERROR_TO_CHANGE_RATIO * min(float(np.std(changes)), compute_median_magnitude(changes)),
    )

    sums = np.concatenate([[0], np.cumsum(source)])

    def compute_averages(windows: IntArray, end_rows: IntArray) -> FloatArray:
        starts = np.maximum(end_rows + 1 - windows[:, np.newaxis], 0)
        return np.asarray((sums[end_rows + 1] - sums[starts]) / (end_rows + 1 - starts))

    # Two rows are enough to exclude nearly all window lengths.
    windows = np.arange(2, min(_MAX_MOVING_AVERAGE_WINDOW, len(source)) + 1)
    last_rows = rows[-2:]
    windows = windows[
        _find_matches(values[last_rows], compute_averages(windows, last_rows), tolerance)
    ]
    if _find_matches(values[rows], compute_averages(windows, rows), tolerance).any():
        return True

    gaps = source[rows] - previous
    weight = (gaps @ changes) / (gaps @ gaps)
    is_weight_plausible = 1 / _MAX_MOVING_AVERAGE_WINDOW < weight < 0.9
    return bool(is_weight_plausible and _find_matches(changes, weight * gaps, tolerance))


def is_running_maximum(values: FloatArray, source: FloatArray) -> bool:
    """Return whether `values` are the highest of `source` so far, or in a moving window."""
    has_both = np.isfinite(values + source)
    values, source = values[has_both], source[has_both]
    if len(values) < _MIN_ROW_COUNT or (values < source).any():
        return False
    is_reached = values == source
    is_reached_at_rises = is_reached[1:][np.diff(values) > 0]
    is_mostly_a_copy = np.mean(is_reached) > _MIN_MATCH_FRACTION
    return bool(is_reached.any() and is_reached_at_rises.all() and not is_mostly_a_copy)


def is_formula_of(values: FloatArray, sources: FloatArray) -> bool:
    """Return whether `values` are a linear function of `sources`, or of a product of two."""
    rows = _select_rows(values)
    current, previous = sources[:, rows], sources[:, rows - 1]
    is_complete = np.isfinite(current + previous).all(axis=1)
    current, previous = current[is_complete], previous[is_complete]
    actual = values[rows]
    # Changes are compared, because unrelated levels are often highly correlated.
    if _is_linear(actual - values[rows - 1], current - previous):
        return True
    if _is_linear(actual, previous) or _is_linear(actual / values[rows - 1], current):
        return True  # It is a lagged copy, or an index of returns.
    factors = [series for series in current if (series < 0).any()][-_MAX_FACTOR_COUNT:]
    return any(
        _is_linear(actual, np.array([first, second, first * second]))
        for first, second in itertools.combinations_with_replacement(factors, 2)
    )


def _is_linear(response: FloatArray, regressors: FloatArray) -> bool:
    """Return whether least squares on the last rows of `regressors` leaves no residual."""
    max_regressor_count = (len(response) - 2) // 2
    if max_regressor_count < 2 or len(regressors) == 0 or not np.isfinite(response).all():
        return False
    design = np.column_stack([np.ones(len(response)), regressors[-max_regressor_count:].T])
    design /= np.maximum(np.abs(design).max(axis=0), np.finfo(float).tiny)
    coefficients = np.linalg.lstsq(design, response, rcond=None)[0]
    return bool(np.std(response - design @ coefficients) < _TOLERANCE * np.std(response))
