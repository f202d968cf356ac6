"""Unlever the peers' betas, and combine them into the unlevered beta of the peer group."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.inference import compute_standard_errors
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.valuation.assumptions import ValuationAssumptions
from pandas_capm.valuation.leverage import compute_leverage, compute_unlevered_beta
from pandas_capm.valuation.paired_returns import PairedReturns
from pandas_capm.valuation.peer_betas import PeerBetas

MAX_PEERS_IN_MESSAGE = 5
_QUANTILE_BY_LABEL = {"lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75}


@dataclass(frozen=True)
class GroupBeta:
    """The unlevered beta of the peer group on one valuation date.

    `peers` has the columns of `PeerTable.data`, `PeerFinancials.peers` and `PeerBetas.table`, and
    also "leverage", "unlevered" and "included". A peer is included if its row says so, it has a
    beta and any segment has a weight. Its "beta" is its "beta_override" if it has one.
    """

    peer_betas: PeerBetas
    peers: pd.DataFrame
    assumptions: ValuationAssumptions

    @cached_property
    def included_peers(self) -> pd.DataFrame:
        return self.peers[self.peers["included"]]

    @cached_property
    def unlevered_beta(self) -> float:
        """The statistic of the included peers' unlevered betas, weighted across any segments."""
        return self.combine_betas(self.peers["unlevered"].where(self.peers["included"]))

    @cached_property
    def standard_error(self) -> float:
        """The standard error of `unlevered_beta`, or NaN if every beta was supplied."""
        return self.estimate_standard_error(self.peer_betas.returns)

    @cached_property
    def segments(self) -> pd.DataFrame:
        """The table of `Study.segments`, which is empty without `segment_weights`."""
        if self.assumptions.segment_weights is None:
            return pd.DataFrame()
        weights = pd.Series(self.assumptions.segment_weights, dtype=float)
        betas = self.included_peers.groupby("segment")["unlevered"]
        columns = {
            "weight": weights / weights.sum(),
            "peer_count": betas.size().reindex(weights.index, fill_value=0),
            "unlevered": betas.agg(self.assumptions.statistic).reindex(weights.index),
        }
        return pd.DataFrame(columns).rename_axis("segment")

    @cached_property
    def portfolio_weights(self) -> pd.Series[float]:
        """Each peer's relative weight in the portfolio whose regression gives `standard_error`."""
        is_member = self.peers["included"] & self.peers["beta_override"].isna()
        if self.segments.empty:
            return is_member.astype(float)
        segments = self.peers["segment"]
        member_counts = is_member.groupby(segments).transform("sum")
        return (segments.map(self.segments["weight"]) / member_counts).where(is_member, 0.0)

    def compute_median(self, column_name: str) -> float:
        """Return the included peers' median of a column, or NaN if it has no values."""
        values = self.included_peers[column_name].dropna()
        return float(values.median()) if len(values) else np.nan

    def compute_quartiles(self, column_names: list[str]) -> pd.DataFrame:
        """Return the included peers' quartiles, as in Excel's QUARTILE.INC, and their mean."""
        values = self.included_peers[column_names]
        quartiles = values.quantile(list(_QUANTILE_BY_LABEL.values()))
        quartiles = quartiles.set_axis(list(_QUANTILE_BY_LABEL))
        return pd.concat([quartiles, values.mean().to_frame("mean").T])

    def combine_betas(self, unlevered_betas: pd.Series[float]) -> float:
        """Return the group's beta for these betas of the peers, ignoring NaN."""
        return float(self._combine_rows(np.asarray(unlevered_betas, np.float64)[None])[0])

    def aggregate_raw_betas(
        self, raw_betas: FloatArray, is_included: pd.Series[bool] | None = None
    ) -> FloatArray:
        """Return the group's unlevered beta for each row of `raw_betas`, ignoring NaN.

        `raw_betas` has a column per peer. Supplied betas are the same in every row, and a row of
        only NaN gives NaN. `is_included` overrides the column "included".
        """
        if is_included is None:
            is_included = self.peers["included"]
        weight, shift = self.peer_betas.adjustment
        supplied_betas = self.peers["beta_override"].to_numpy(float)
        betas = np.where(np.isnan(supplied_betas), weight * raw_betas + shift, supplied_betas)
        unlevered_betas = compute_unlevered_beta(
            betas, self.peers["leverage"].to_numpy(), self.assumptions.debt_beta
        )
        group_betas = self._combine_rows(np.where(is_included, unlevered_betas, np.nan))
        return np.where(np.isnan(raw_betas).all(axis=1), np.nan, group_betas)

    def _combine_rows(self, betas: FloatArray) -> FloatArray:
        compute_statistic = np.nanmean if self.assumptions.statistic == "mean" else np.nanmedian
        with warnings.catch_warnings(action="ignore"):  # NumPy warns about rows with only NaN.
            if self.segments.empty:
                return np.asarray(compute_statistic(betas, axis=1))
            group_betas = np.zeros(len(betas))
            for segment, weight in self.segments["weight"].items():
                if weight > 0:
                    is_member = (self.peers["segment"] == segment).to_numpy()
                    group_betas += weight * compute_statistic(betas[:, is_member], axis=1)
            return group_betas

    def compute_portfolio_returns(self, returns: PairedReturns) -> pd.DataFrame:
        """Return the weighted means of the peers' unlevered returns and of their indexes' returns.

        The columns are "weight", the total weight of the peers that have a return in that period,
        "peers" and "market".
        """
        is_member = self.portfolio_weights.to_numpy() > 0
        weights = self.portfolio_weights.to_numpy()[is_member]
        leverages = self.peers["leverage"].to_numpy()[is_member]
        peer_returns = returns.peers.to_numpy(float)[:, is_member]
        market_returns = returns.market.to_numpy(float)[:, is_member]
        total_weights = ~np.isnan(peer_returns) @ weights
        divisors = np.where(total_weights > 0, total_weights, np.nan)
        columns = {
            "weight": total_weights,
            "peers": np.nan_to_num(peer_returns) @ (weights / (1 + leverages)) / divisors,
            "market": np.nan_to_num(market_returns) @ weights / divisors,
        }
        return pd.DataFrame(columns, returns.peers.index)

    def estimate_standard_error(self, returns: PairedReturns) -> float:
        """Return the standard error of the slope of `compute_portfolio_returns`, as adjusted."""
        portfolio = self.compute_portfolio_returns(returns)
        if not portfolio["weight"].any():
            return np.nan
        data = RegressionData.from_arrays(
            portfolio["peers"].to_numpy()[None], portfolio["market"].to_numpy()[None]
        )
        _, slope_errors = compute_standard_errors(fit_ols(data), lambda: data, "classical", None)
        adjustment_weight, _ = self.peer_betas.adjustment
        return adjustment_weight * float(slope_errors[0])


def estimate_group_beta(
    peer_inputs: pd.DataFrame, peer_betas: PeerBetas, assumptions: ValuationAssumptions
) -> GroupBeta:
    """Unlever each peer's beta. `peer_inputs` joins `PeerTable.data` and `PeerFinancials.peers`."""
    peers = peer_inputs.drop(columns="market").join(peer_betas.table)
    is_supplied = peers["beta_override"].notna()
    peers["beta"] = peers["beta"].mask(is_supplied, peers["beta_override"])
    peers["reason"] = peers["reason"].mask(is_supplied, "")
    peers["leverage"] = compute_leverage(peers["debt_to_equity"], peers["tax"], assumptions.unlever)
    peers["unlevered"] = compute_unlevered_beta(
        peers["beta"], peers["leverage"], assumptions.debt_beta
    )
    peers["included"] = peers["include"] & peers["unlevered"].notna()
    if assumptions.segment_weights is not None:
        peers["included"] &= peers["segment"].map(assumptions.segment_weights) > 0

    _check_any_included(peers, peer_betas, "every peer")
    for segment, weight in (assumptions.segment_weights or {}).items():
        if weight > 0:
            members = peers[peers["segment"] == segment]
            _check_any_included(members, peer_betas, f"every peer of the segment {segment!r}")
    return GroupBeta(peer_betas, peers, assumptions)


def _check_any_included(peers: pd.DataFrame, peer_betas: PeerBetas, description: str) -> None:
    """Raise a CapmError if no peer is included, with the remedies for the first that has any."""
    if peers["included"].any():
        return
    reasons = "; ".join(
        f"{peer!r} ({reason or 'excluded in the peers table'})"
        for peer, reason in peers["reason"].head(MAX_PEERS_IN_MESSAGE).items()
    )
    problem = f"{description} is excluded: {reasons}."
    for peer in peers.index[peers["include"]]:
        if error := peer_betas.error_by_peer.get(peer):
            raise CapmError(problem, error.advice, *error.fixes)
    raise CapmError(
        problem, "Include at least one peer that has valid prices for the estimation window."
    )
