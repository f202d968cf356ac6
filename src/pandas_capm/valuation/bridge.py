"""Attribute the change in the cost of capital between two dates to its drivers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from pandas_capm.valuation.arguments import ADDED_PREMIUM_NAMES
from pandas_capm.valuation.cost_of_capital import CostOfCapital


@dataclass(frozen=True)
class PeerGroupChange:
    """What the peers contribute to the bridge, apart from the group's beta on the two dates."""

    beta_at_earlier_leverage: float  # the group's, from the current equity betas
    has_earlier_betas: bool
    has_earlier_leverage: bool


class Bridge(NamedTuple):
    """The change in the discount rate since an earlier date."""

    earlier_rate: float  # NaN if a rate is missing
    table: pd.DataFrame  # as documented in `Study.bridge`


class _Step(NamedTuple):
    """The replacement of one input by its current value."""

    driver: str
    earlier_value: float
    current_value: float
    is_held_constant: bool
    capital: CostOfCapital  # after this step and all the preceding ones


def build_bridge(
    earlier: CostOfCapital, current: CostOfCapital, peer_change: PeerGroupChange
) -> Bridge:
    """Replace the earlier inputs one at a time, and record the change that each one causes."""
    steps = list(_iter_beta_steps(earlier, current, peer_change))
    if current.assumptions.has_leverage:
        steps += _iter_target_steps(steps[-1].capital, current, peer_change)
    steps += _iter_rate_steps(steps[-1].capital, current)

    rates = [
        capital.compute_discount_rate(capital.equity_beta)
        for capital in [earlier, *(step.capital for step in steps)]
    ]
    columns = {
        "then": [step.earlier_value for step in steps],
        "now": [step.current_value for step in steps],
        "change": pd.Series(rates).diff().to_numpy()[1:],
        "held_constant": [step.is_held_constant for step in steps],
    }
    drivers = pd.Index([step.driver for step in steps], name="driver")
    return Bridge(float(rates[0]), pd.DataFrame(columns, drivers))


def _iter_beta_steps(
    capital: CostOfCapital, current: CostOfCapital, peer_change: PeerGroupChange
) -> Iterator[_Step]:
    selected_beta = current.assumptions.selected_beta
    if selected_beta is not None:
        yield _Step("selected_beta", selected_beta, selected_beta, True, capital)
        return
    drivers = [("peer_betas", peer_change.beta_at_earlier_leverage, peer_change.has_earlier_betas)]
    if current.assumptions.has_leverage:
        drivers.append(("peer_leverage", current.group_beta, peer_change.has_earlier_leverage))
    for driver, beta, has_earlier_value in drivers:
        earlier_beta, capital = capital.group_beta, replace(capital, group_beta=beta)
        yield _Step(driver, earlier_beta, beta, not has_earlier_value, capital)


def _iter_target_steps(
    capital: CostOfCapital, current: CostOfCapital, peer_change: PeerGroupChange
) -> Iterator[_Step]:
    for name in ("debt_to_equity", "tax_rate"):
        earlier_value, value = getattr(capital, name), getattr(current, name)
        is_peer_median = getattr(current.assumptions, name) is None
        # A median of constant values also changes if the set of peers does.
        has_earlier_value = is_peer_median and (
            peer_change.has_earlier_leverage or earlier_value != value
        )
        capital = replace(capital, **{name: value})
        yield _Step(name, earlier_value, value, not has_earlier_value, capital)


def _iter_rate_steps(capital: CostOfCapital, current: CostOfCapital) -> Iterator[_Step]:
    names = ["rf_annual", "premium", *ADDED_PREMIUM_NAMES]
    if current.assumptions.has_leverage:
        names += ["cost_of_debt", "credit_spread", "debt_beta"]
    for name in names:
        earlier_value, value = (getattr(item.assumptions, name) for item in (capital, current))
        is_unused = value == 0 and name in (*ADDED_PREMIUM_NAMES, "debt_beta")
        if value is None or is_unused:
            continue
        changes: dict[str, Any] = {name: value}
        capital = replace(capital, assumptions=replace(capital.assumptions, **changes))
        is_held_constant = name not in capital.assumptions.rate_origins
        yield _Step(name, earlier_value, value, is_held_constant, capital)
