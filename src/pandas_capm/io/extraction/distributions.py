"""Find the dividends and capital gains distributions that a price does not yet include.

Yahoo's "Dividends" sometimes includes its "Capital Gains", and its adjusted close may omit the
capital gains or count them twice. A *correction* is added to the log return of a step.
"""

from __future__ import annotations

import numpy as np

from pandas_capm.io.extraction.price_history import (
    PriceHistory,
    compute_rounding_errors,
    estimate_volatility,
)
from pandas_capm.kernels.arrays import FloatArray

# In standard deviations: a return that is not chance, and a return that is ordinary.
_MIN_SIGNIFICANT_Z = 4
_MAX_ORDINARY_Z = 3
_MIN_STEP_COUNT = 10
# On average, a price that omits its distributions falls by at least this fraction of them.
_MIN_DROP_FRACTION = 0.6
_MIN_TOLERANCE = 1e-5
_RELATIVE_TOLERANCE = 0.02


def find_omitted_from_closes(
    history: PriceHistory,
    log_returns: FloatArray,
    dividends: FloatArray,
    gains: FloatArray,
    *,
    is_adjusted: bool,
) -> FloatArray:
    """Return the corrections for the distributions by which the price is seen to fall.

    `log_returns` are those of `history` after any earlier corrections. `dividends` and `gains` are
    the amounts per share in each step. `is_adjusted` means that the closes should include them.
    """
    corrections = np.zeros(len(log_returns))
    is_event = dividends + gains > 0
    if np.count_nonzero(~is_event) < _MIN_STEP_COUNT:
        return corrections
    volatility = estimate_volatility(log_returns[~is_event])
    returns = (log_returns - np.median(log_returns[~is_event]))[is_event]
    dividends, gains = dividends[is_event], gains[is_event]
    previous_closes = history.closes[:-1][is_event]
    if is_adjusted:
        corrections[is_event] = _find_adjustment_errors(
            previous_closes, returns, dividends, gains, volatility
        )
        return corrections
    totals = _convert_to_corrections(_sum_distributions(dividends, gains), previous_closes)
    if not _is_omitted(totals, returns, volatility):
        totals = _choose_corrections(totals[np.newaxis], returns, volatility)
    corrections[is_event] = totals
    return corrections


def _find_adjustment_errors(
    previous_closes: FloatArray,
    returns: FloatArray,
    dividends: FloatArray,
    gains: FloatArray,
    volatility: float,
) -> FloatArray:
    """Return the correction for each distribution of an adjusted close that has no raw close.

    The amounts are in the units of the raw close, which is rebuilt from the last event backward.
    """
    totals, both = _sum_distributions(dividends, gains), dividends + gains
    # The possible pairs of an included and an actual amount. The first needs no correction.
    included = np.column_stack([totals, np.zeros(len(totals)), dividends, both])
    actual = np.column_stack([totals, totals, both, totals])
    corrections = np.zeros(len(returns))
    adjustment_factor = 1.0
    for event in reversed(range(len(returns))):
        raw_closes = previous_closes[event] / adjustment_factor + included[event]
        choice = 0
        if abs(returns[event]) > _MIN_SIGNIFICANT_Z * volatility:
            candidates = _convert_to_corrections(actual[event], raw_closes)
            candidates -= _convert_to_corrections(included[event], raw_closes)
            (corrections[event],) = _choose_corrections(
                candidates[:, np.newaxis], returns[[event]], volatility
            )
            choice = int(np.argmax(candidates == corrections[event]))
        adjustment_factor *= 1 - included[event, choice] / raw_closes[choice]
    return corrections


def find_omitted_from_adjusted(
    history: PriceHistory, raw_closes: FloatArray, dividends: FloatArray, gains: FloatArray
) -> FloatArray:
    """Return the corrections for an adjusted close, given the unadjusted close on each date.

    The ratio of the two closes shows how much of each distribution is included.
    """
    log_returns = history.log_returns
    is_event = dividends + gains > 0
    included = log_returns - np.diff(np.log(raw_closes))
    tolerances = history.rounding_errors + compute_rounding_errors(raw_closes) + _MIN_TOLERANCE
    dividends_only, totals, both = (
        _convert_to_corrections(amounts, raw_closes[:-1])
        for amounts in (dividends, _sum_distributions(dividends, gains), dividends + gains)
    )
    is_unadjusted, has_dividends, has_both = (
        np.abs(included - expected) <= tolerances + _RELATIVE_TOLERANCE * expected
        for expected in (0, dividends_only, both)
    )
    # An adjustment on the next or the previous row may be this distribution with another date.
    is_undeclared = np.pad(~is_event & ~is_unadjusted, 1)
    is_open = (
        is_event
        & ~is_undeclared[:-2]
        & ~is_undeclared[2:]
        & (is_unadjusted | has_dividends | has_both)
    )
    candidates = np.where(is_open, np.array([totals, both]) - included, 0)
    candidates[np.abs(candidates) <= 2 * tolerances + _RELATIVE_TOLERANCE * np.abs(included)] = 0
    volatility = estimate_volatility(log_returns)
    corrections = _choose_corrections(candidates, log_returns, volatility)

    # One match shows that the amounts are in the units of the close, and that the close is raw.
    if (is_event & ~is_unadjusted & (has_dividends | has_both)).any():
        omitted = np.maximum(candidates[0], 0)
        residuals = np.abs(log_returns + omitted)
        is_consistent = residuals < np.maximum(np.abs(log_returns), _MAX_ORDINARY_Z * volatility)
        return np.where((corrections == 0) & is_consistent, omitted, corrections)
    if not corrections.any() and _is_omitted(candidates[0], log_returns, volatility):
        return np.asarray(candidates[0])
    return corrections


def _sum_distributions(dividends: FloatArray, gains: FloatArray) -> FloatArray:
    """Return the least total that the columns allow, since the dividends may include the gains."""
    return np.where(dividends >= gains, dividends, dividends + gains)


def _convert_to_corrections(amounts: FloatArray, previous_closes: FloatArray) -> FloatArray:
    """Deduct `amounts` from the previous closes as Yahoo does. An impossible amount gives 0."""
    yields = amounts / previous_closes
    return -np.log1p(-np.where(yields < 1, yields, 0))


def _is_omitted(corrections: FloatArray, returns: FloatArray, volatility: float) -> bool:
    """Return whether `returns` fall by the `corrections` as a whole, and by no more than that.

    Many small distributions can show together what none of them shows alone. The largest is left
    out, so that a single drop does not decide for the others.
    """
    is_event = corrections > 0
    corrections, returns = corrections[is_event], returns[is_event]
    limit = _MAX_ORDINARY_Z * volatility
    is_contradicted = (corrections > 2 * limit) & (returns > -corrections / 2)
    if len(corrections) < 2 or is_contradicted.any():
        return False
    is_other = np.arange(len(corrections)) != corrections.argmax()
    corrections, returns = corrections[is_other], returns[is_other]
    drops = np.minimum(-returns, corrections + limit)
    norm = float(np.linalg.norm(corrections))
    score = float(corrections @ drops) / norm
    min_score = max(_MIN_SIGNIFICANT_Z * volatility, _MIN_DROP_FRACTION * norm)
    return min_score < score < norm + limit


def _choose_corrections(
    candidates: FloatArray, returns: FloatArray, volatility: float
) -> FloatArray:
    """For each column of `candidates`, return the one that makes an outlier ordinary, or else 0."""
    residuals = np.abs(returns + candidates)
    best = np.take_along_axis(candidates, residuals.argmin(axis=0)[np.newaxis], axis=0)[0]
    sizes = np.abs(returns)
    is_outlier = sizes > _MIN_SIGNIFICANT_Z * volatility
    is_explained = np.abs(returns + best) < np.clip(
        _MAX_ORDINARY_Z * volatility, sizes / 4, sizes / 2
    )
    return np.where(is_outlier & is_explained, best, 0)
