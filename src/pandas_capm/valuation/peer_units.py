"""Detect debt or cash that is stated in smaller numbers than equity, such as millions and dollars.

Each amount is divided by equity. A small ratio alone can be real, so the evidence also includes the
peer's other amount, its other dates and the other peers. If none of these confirms that the units
differ, the amount is only a finding. Amounts that are too large put net debt to equity out of its
valid range, which `peer_financials` checks.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.validation import thresholds


class Amounts(NamedTuple):
    """The valid figures of the included peers, with an element for each row that is used."""

    peer_indices: IntArray
    debt: FloatArray
    cash: FloatArray
    equity: FloatArray
    debt_components: Mapping[str, FloatArray]  # by label
    is_net: bool  # whether `debt` and `cash` are the two signs of net debt


def check_amount_units(amounts: Amounts, describe_row: Callable[[int], str]) -> None:
    """Raise a CapmError if the amounts appear to have different units."""

    def check_rows(label: str, values: FloatArray, is_implausible: BoolArray) -> None:
        rows = np.flatnonzero(is_implausible & (values != 0))
        if len(rows) == 0:
            return
        others = f" {len(rows):,} rows have such a ratio." if len(rows) > 1 else ""
        raise CapmError(
            f"{label} is {values[rows[0]]:,.12g} and equity is {amounts.equity[rows[0]]:,.12g} for "
            f"{describe_row(rows[0])} in the peers table, which suggests different units.{others}",
            "State debt, cash and equity in the same units, such as millions. "
            f"If {label} really is negligible, enter 0.",
        )

    if amounts.is_net:
        net_debt = amounts.debt - amounts.cash
        check_rows("net debt", net_debt, _find_implausible_net_debt(amounts))
    else:
        check_rows("debt", amounts.debt, _find_implausible_debt(amounts))
        check_rows("cash", amounts.cash, _find_implausible_cash(amounts))
    if len(amounts.debt_components) > 1:
        for label, values in amounts.debt_components.items():
            ratios = values / amounts.equity
            check_rows(
                label,
                values,
                _find_small_column(ratios, thresholds.MIN_PLAUSIBLE_DEBT_RATIO, np.inf),
            )


def find_small_debt(ratios: FloatArray, cash_ratios: FloatArray) -> BoolArray:
    """Mark the ratios of debt to equity that may be real, but are far below the other peers'."""
    lacks_cash = cash_ratios < thresholds.MIN_ORDINARY_CASH_RATIO
    is_trace = ratios < thresholds.MIN_PLAUSIBLE_DEBT_RATIO
    return _find_outliers(ratios, thresholds.MIN_ORDINARY_DEBT_RATIO) & (lacks_cash | is_trace)


def find_small_cash(ratios: FloatArray) -> BoolArray:
    """Mark the ratios of cash to equity that may be real, but are unusually small."""
    is_in_small_column = _find_small_column(ratios, *thresholds.MIN_COLUMN_CASH_RATIOS)
    is_outlier = _find_outliers(ratios, thresholds.MIN_ORDINARY_CASH_RATIO)
    return (ratios > 0) & (is_in_small_column | is_outlier)


def find_large_components(ratios: FloatArray) -> BoolArray:
    """Mark the ratios of one component of debt to equity that are far above the others."""
    median = float(np.median(ratios[ratios > 0])) if ratios.any() else 0
    limit = thresholds.MAX_COMPONENT_RATIO_MULTIPLE * median
    return ratios > max(limit, thresholds.MAX_TYPICAL_COMPONENT_RATIO)


def _find_implausible_debt(amounts: Amounts) -> BoolArray:
    ratios, cash_ratios = amounts.debt / amounts.equity, amounts.cash / amounts.equity
    # Ordinary cash shows that equity has the units of the balance sheet.
    has_ordinary_cash = cash_ratios >= thresholds.MIN_ORDINARY_CASH_RATIO
    has_small_cash = (cash_ratios > 0) & ~has_ordinary_cash
    is_small = ratios < thresholds.MIN_ORDINARY_DEBT_RATIO
    is_implausible = _find_unit_changes(ratios, amounts.peer_indices) | (is_small & has_small_cash)
    is_implausible |= ~has_ordinary_cash & _find_equity_outliers(
        ratios, amounts.equity, thresholds.MIN_ORDINARY_DEBT_RATIO
    )
    if has_ordinary_cash.sum() * 2 < len(ratios):
        is_implausible |= _find_small_column(ratios, *thresholds.MIN_COLUMN_DEBT_RATIOS)
    elif ratios.all() and len(set(amounts.peer_indices)) > 2:
        # A real group with so little debt would have a peer with none.
        is_implausible |= _find_small_column(ratios, *thresholds.MIN_COLUMN_DEBT_RATIOS_WITH_CASH)

    # A trace of debt is real if the peer has cash and is in a group with little debt.
    is_low_debt_group = np.median(ratios) < thresholds.MIN_MATERIAL_AMOUNT_RATIO
    min_ratio_with_cash = 0 if is_low_debt_group else thresholds.MIN_PLAUSIBLE_DEBT_RATIO_WITH_CASH
    is_implausible |= ratios < np.where(
        has_ordinary_cash, min_ratio_with_cash, thresholds.MIN_PLAUSIBLE_DEBT_RATIO
    )
    return is_implausible | _find_small_column(ratios, thresholds.MIN_PLAUSIBLE_DEBT_RATIO, np.inf)


def _find_implausible_cash(amounts: Amounts) -> BoolArray:
    ratios = amounts.cash / amounts.equity
    # Ordinary debt shows that equity has the units of the balance sheet.
    lacks_debt = amounts.debt / amounts.equity < thresholds.MIN_ORDINARY_DEBT_RATIO
    is_in_small_column = _find_small_column(ratios, *thresholds.MIN_COLUMN_CASH_RATIOS)
    has_several_peers = len(set(amounts.peer_indices)) >= thresholds.MIN_PEER_COUNT
    is_outlier = _find_equity_outliers(ratios, amounts.equity, thresholds.MIN_ORDINARY_CASH_RATIO)
    return (
        (ratios < thresholds.MIN_PLAUSIBLE_CASH_RATIO)
        | (is_in_small_column & (lacks_debt | has_several_peers))
        | (is_outlier & lacks_debt)
        | _find_unit_changes(ratios, amounts.peer_indices)
    )


def _find_implausible_net_debt(amounts: Amounts) -> BoolArray:
    ratios = np.abs(amounts.debt - amounts.cash) / amounts.equity
    return np.asarray(
        (ratios < thresholds.MIN_PLAUSIBLE_DEBT_RATIO)
        | _find_small_column(ratios, *thresholds.MIN_COLUMN_DEBT_RATIOS)
        | _find_equity_outliers(ratios, amounts.equity, thresholds.MIN_ORDINARY_DEBT_RATIO)
    )


def _find_equity_outliers(
    ratios: FloatArray, equity: FloatArray, min_ordinary_ratio: float
) -> BoolArray:
    """Mark the ratios that are low outliers, and whose equity is far above the ordinary peers'."""
    max_ordinary_equity = equity[ratios >= min_ordinary_ratio].max(initial=0)
    has_large_equity = equity > thresholds.MIN_OUTLIER_GAP_FACTOR * max_ordinary_equity
    return np.asarray(_find_outliers(ratios, min_ordinary_ratio) & has_large_equity)


def _find_small_column(ratios: FloatArray, min_median: float, min_maximum: float) -> BoolArray:
    """Mark the small ratios, if most ratios are positive and the column is below both limits."""
    positive_ratios = ratios[ratios > 0]
    if len(positive_ratios) * 2 <= len(ratios):
        return np.zeros(len(ratios), bool)
    is_small = np.median(positive_ratios) < min_median and positive_ratios.max() < min_maximum
    return np.asarray((ratios < min_median) & is_small)


def _find_outliers(ratios: FloatArray, min_ordinary_ratio: float) -> BoolArray:
    """Mark the ratios that are far below the ordinary ones, and below a gap in the sorted ratios.

    None is marked if half of the ratios are neither outliers nor ordinary, as in a low-debt group.
    """
    ordinary_ratios = ratios[ratios >= min_ordinary_ratio]
    median = float(np.median(ordinary_ratios)) if len(ordinary_ratios) else 0
    if median < thresholds.MIN_MATERIAL_AMOUNT_RATIO:
        return np.zeros(len(ratios), bool)
    sorted_ratios = np.sort(ratios[ratios > 0])
    lower, upper = sorted_ratios[:-1], sorted_ratios[1:]
    limit = min(median / thresholds.MIN_OUTLIER_RATIO_FACTOR, min_ordinary_ratio)
    is_below_gap = (lower < limit) & (upper > lower * thresholds.MIN_OUTLIER_GAP_FACTOR)
    is_outlier = (ratios > 0) & (ratios <= lower[is_below_gap].max(initial=0))
    is_bimodal = (is_outlier.sum() + len(ordinary_ratios)) * 2 > len(ratios)
    return np.asarray(is_outlier & is_bimodal)


def _find_unit_changes(ratios: FloatArray, peer_indices: IntArray) -> BoolArray:
    """Mark the ratios that are below the peer's ratio on an adjacent date by a power of 1,000."""
    lower, upper = np.minimum(ratios[:-1], ratios[1:]), np.maximum(ratios[:-1], ratios[1:])
    is_comparable = (
        (np.diff(peer_indices) == 0) & (lower > 0) & (upper >= thresholds.MIN_MATERIAL_AMOUNT_RATIO)
    )
    pairs = np.flatnonzero(is_comparable)
    digits = np.log10(upper[pairs]) - np.log10(lower[pairs])
    nearest_unit_digits = 3 * np.maximum(np.round(digits / 3), 1)
    pairs = pairs[np.abs(digits - nearest_unit_digits) < np.log10(thresholds.UNIT_CHANGE_TOLERANCE)]
    is_changed = np.zeros(len(ratios), bool)
    is_changed[pairs + (ratios[pairs] > ratios[pairs + 1])] = True
    return is_changed
