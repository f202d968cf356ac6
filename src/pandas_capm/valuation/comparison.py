"""Compare a study with the same study on an earlier valuation date."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from pandas_capm.timeseries.frequency import format_day
from pandas_capm.valuation.assumptions import read_rates_on
from pandas_capm.valuation.beta_changes import build_changes_table
from pandas_capm.valuation.bridge import Bridge, PeerGroupChange, build_bridge
from pandas_capm.valuation.cost_of_capital import CostOfCapital, build_cost_of_capital
from pandas_capm.valuation.group_beta import GroupBeta, estimate_group_beta
from pandas_capm.valuation.peer_betas import PeerBetas


@dataclass(frozen=True)
class Comparison:
    """The changes since an earlier valuation date."""

    earlier_date: str
    changes: pd.DataFrame  # as documented in `Study.changes`
    bridge: Bridge
    earlier_debt_to_equity: pd.Series[float]  # of each peer
    # The included peers that had no earlier value of their leverage, or of their supplied beta.
    constant_leverage_peers: Sequence[Hashable]
    constant_beta_peers: Sequence[Hashable]

    def select_changes(self, *kinds: str) -> pd.DataFrame:
        """Return the rows of `changes` whose column "what" is one of `kinds`."""
        return self.changes[self.changes["what"].isin(kinds)]


def compare_dates(
    earlier_betas: PeerBetas,
    earlier_financials: pd.DataFrame,
    current_inputs: pd.DataFrame,
    current: GroupBeta,
    capital: CostOfCapital,
) -> Comparison:
    """Repeat the study on the date of `earlier_betas`, keeping inputs that had no value then.

    `earlier_financials` is `PeerFinancials.peers`, and `current_inputs` is the argument of
    `estimate_group_beta` that gave `current`.
    """
    is_supplied = current_inputs["beta_override"].notna()
    is_dated = current_inputs["is_dated"]
    has_leverage = is_dated & earlier_financials["debt_to_equity"].notna()
    has_supplied_beta = is_dated & is_supplied & earlier_financials["beta_override"].notna()

    inputs = current_inputs.copy()
    for name in ("debt_to_equity", "tax"):
        inputs[name] = inputs[name].mask(has_leverage, earlier_financials[name])
    intermediate = estimate_group_beta(inputs, current.peer_betas, current.assumptions)
    inputs["beta_override"] = inputs["beta_override"].mask(
        has_supplied_beta, earlier_financials["beta_override"]
    )
    earlier_assumptions = read_rates_on(current.assumptions, earlier_betas.valuation_day)
    earlier = estimate_group_beta(inputs, earlier_betas, earlier_assumptions)

    is_included = current.peers["included"]
    has_beta = has_supplied_beta | ~is_supplied
    peer_change = PeerGroupChange(
        beta_at_earlier_leverage=intermediate.unlevered_beta,
        has_earlier_betas=bool(has_beta[is_included].any()),
        has_earlier_leverage=bool(has_leverage[is_included].any()),
    )
    earlier_capital = build_cost_of_capital(earlier, earlier_assumptions)
    return Comparison(
        earlier_date=format_day(earlier_betas.valuation_day),
        changes=build_changes_table(earlier, current),
        bridge=build_bridge(earlier_capital, capital, peer_change),
        earlier_debt_to_equity=earlier.peers["debt_to_equity"],
        constant_leverage_peers=list(inputs.index[is_included & ~has_leverage]),
        constant_beta_peers=list(inputs.index[is_included & ~has_beta]),
    )
