"""Estimate each peer's equity beta on one valuation date, or the reason why it has none."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.summary import compute_summary_columns
from pandas_capm.data.findings import Action
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import ADJUSTMENTS, Preset
from pandas_capm.errors import CapmError
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import BoolArray, IntArray
from pandas_capm.numeric import format_value
from pandas_capm.pipeline import build_sample, fit_sample
from pandas_capm.timeseries.frequency import Frequency, format_day
from pandas_capm.timeseries.time_index import build_time_index
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS
from pandas_capm.validation.policy import is_accepted
from pandas_capm.validation.reporting import build_findings_table
from pandas_capm.validation.thresholds import PEER_BETA_SIGNIFICANCE_LEVEL
from pandas_capm.valuation.index_groups import IndexGroup, compute_closing_days
from pandas_capm.valuation.paired_returns import (
    PairedReturns,
    extract_paired_returns,
    merge_paired_returns,
)
from pandas_capm.valuation.sample_periods import (
    MAX_DAYS_PER_YEAR,
    ROLLING_YEARS,
    SENSITIVITY_YEARS,
    clip_dates,
    get_preset,
    get_valuation_day,
)

_INSIGNIFICANT_BETA_NOTE = "beta not significantly different from 0"
_ESTIMATE_COLUMNS = ["beta", "raw_beta", "adjusted_beta", "beta_se", "raw_beta_se", "beta_t", "r2"]
_TABLE_COLUMNS = [*_ESTIMATE_COLUMNS, "n", "reason", "flags", "market"]
_FINDING_COLUMNS = ["asset", "kind", "start", "end", "detail", "beta_without"]
_DAYS_PER_YEAR = 365.25
# The kinds of finding that can also be real price changes.
_UNCERTAIN_KINDS = ("split", "spike")


@dataclass(frozen=True)
class GroupFit:
    """The regressions of the peers of one `IndexGroup`."""

    group: IndexGroup
    result: FitResult


@dataclass(frozen=True)
class PeerBetas:
    """The regressions of all the peers on one valuation date.

    `table` has a row per peer. Its columns are `_ESTIMATE_COLUMNS`, "n", "market" (the name of the
    index), "reason" (why the peer has no beta, or "") and "flags" (caveats about the beta).
    """

    table: pd.DataFrame
    fits: Sequence[GroupFit]
    findings: pd.DataFrame
    # For each peer whose fit failed or was rejected, an error with the remedies.
    error_by_peer: Mapping[Hashable, CapmError]
    returns: PairedReturns
    preset: Preset
    valuation_day: int

    @property
    def adjustment(self) -> tuple[float, float]:
        """The preset's (weight, shift), such that beta is ``weight * raw_beta + shift``."""
        return ADJUSTMENTS[self.preset.adjustment]

    @property
    def frequency(self) -> Frequency:
        return self.fits[0].result.sample.calendar.frequency

    @property
    def first_day(self) -> int:
        """The first day of the estimation window."""
        first_days = [fit.result.sample.calendar.compute_bounds()[0][0] for fit in self.fits]
        nominal_day = self.valuation_day - round(_DAYS_PER_YEAR * self.preset.years) + 1
        return int(min(first_days, default=nominal_day))

    @property
    def period_end_dates(self) -> pd.DatetimeIndex:
        """The date to display for each row of `returns`."""
        return clip_dates(self.returns.peers.index, self.valuation_day)


def estimate_peer_betas(
    groups: Sequence[IndexGroup], is_supplied: pd.Series[bool], options: FitOptions
) -> PeerBetas:
    """Fit every group. `is_supplied` says, for each peer, whether the peers table has its beta."""
    fits: list[GroupFit] = []
    error_by_peer: dict[Hashable, CapmError] = {}
    for group in groups:
        _check_exchange_rates(group, options)
        group_fits, group_errors = _fit_valid_peers(group, options)
        fits += group_fits
        error_by_peer |= group_errors
    if not fits and not is_supplied.any():
        if error_by_peer:
            raise next(iter(error_by_peer.values()))
        raise CapmError(
            f"none of the peers {format_value(is_supplied.index.tolist())} has a price column.",
            "List each peer in the peers table under the name of its price column.",
        )

    findings = pd.DataFrame(columns=_FINDING_COLUMNS)
    if fits:
        findings = pd.concat([build_findings_table(fit.result) for fit in fits])
    table = _build_peer_table(fits, is_supplied.index, error_by_peer)
    returns = [extract_paired_returns(fit.result.sample) for fit in fits]
    return PeerBetas(
        table=table,
        fits=fits,
        findings=findings.drop_duplicates(ignore_index=True),
        error_by_peer=error_by_peer | _collect_rejections(fits),
        returns=merge_paired_returns(returns, table["reason"] == ""),
        preset=get_preset(options),
        valuation_day=get_valuation_day(options),
    )


def check_exchange_rate_jumps(group: IndexGroup, options: FitOptions, years: int) -> None:
    """Raise a CapmError if an exchange rate jumps in the `years` up to the valuation date."""
    if is_accepted("spike", options):
        return
    last_day = get_valuation_day(options)
    for path in dict.fromkeys(group.conversion_paths.values()):
        group.exchange_rates.check_no_jumps(path, last_day - MAX_DAYS_PER_YEAR * years, last_day)


def _check_exchange_rates(group: IndexGroup, options: FitOptions) -> None:
    """Raise a CapmError if an exchange rate jumps, or is missing on a day that has a price."""
    if group.conversion_rates is None:
        return
    years, last_day = get_preset(options).years, get_valuation_day(options)
    # The sensitivity analysis and the rolling beta use earlier rates than the main estimate.
    check_exchange_rate_jumps(group, options, max(SENSITIVITY_YEARS, years + ROLLING_YEARS))
    days = compute_closing_days(group.prices)
    is_in_sample = (days > last_day - MAX_DAYS_PER_YEAR * years) & (days <= last_day)
    peers = list(group.conversion_paths)
    has_no_rate = (group.prices[peers].notna() & group.conversion_rates[peers].isna()).to_numpy()
    for peer_index, (peer, path) in enumerate(group.conversion_paths.items()):
        missing_days = days[is_in_sample & has_no_rate[:, peer_index]]
        if len(missing_days):
            raise CapmError(
                f"{peer!r} has no exchange rate from {path[0]} to {path[-1]} on "
                f"{len(missing_days):,} days, from {format_day(missing_days[0])} to "
                f"{format_day(missing_days[-1])}.",
                "Supply daily exchange rates that cover the estimation window.",
            )


def _fit_valid_peers(
    group: IndexGroup, options: FitOptions
) -> tuple[list[GroupFit], dict[Hashable, CapmError]]:
    """Return the group's fits, and the error of each peer that cannot be fitted.

    If the joint fit fails, the peers are fitted separately, so that one peer's invalid prices do
    not affect the others. An error that all of them share is about the index, and is raised.
    """
    peer_names = list(group.prices.columns)
    try:
        return [_fit_group(group, options)], {}
    except CapmError as error:
        if len(peer_names) == 1:
            return [], {peer_names[0]: error}
        group_error = error

    fits = []
    error_by_peer: dict[Hashable, CapmError] = {}
    for peer in peer_names:
        try:
            fits.append(_fit_group(group.select_peer(peer), options))
        except CapmError as error:
            error_by_peer[peer] = error
    if not fits and len({error.problem for error in error_by_peer.values()}) == 1:
        raise group_error
    return fits, error_by_peer


def _fit_group(group: IndexGroup, options: FitOptions) -> GroupFit:
    validated = build_sample(*group.resolve_inputs(options)).copy_arrays()
    decisions = validated.validation.decisions
    has_index_finding = any(decision.finding.asset_index is None for decision in decisions)
    return GroupFit(group, fit_sample(validated, raise_if_all_rejected=has_index_finding))


def _collect_rejections(fits: Sequence[GroupFit]) -> dict[Hashable, CapmError]:
    """Return, for each rejected peer, the error of the finding that rejected it."""
    error_by_peer = {}
    for fit in fits:
        validation = fit.result.validation
        if validation.rejection_indices is None:
            continue
        peers = fit.result.sample.asset_labels
        for peer, rejection_index in zip(peers, validation.rejection_indices, strict=True):
            if rejection_index >= 0:
                error_by_peer[peer] = validation.rejections[rejection_index].to_error()
    return error_by_peer


def _build_peer_table(
    fits: Sequence[GroupFit], peer_names: pd.Index[Any], error_by_peer: Mapping[Hashable, CapmError]
) -> pd.DataFrame:
    """Return `PeerBetas.table`."""

    def describe_missing_fit(peer: Hashable) -> str:
        if peer in error_by_peer:
            return error_by_peer[peer].problem.rstrip(".")
        return "no price column has this name"

    table = pd.DataFrame(np.nan, peer_names, _TABLE_COLUMNS)
    if fits:
        table = pd.concat([_summarize_fit(fit) for fit in fits]).reindex(peer_names)
    table["reason"] = [
        describe_missing_fit(peer) if pd.isna(reason) else reason
        for peer, reason in table["reason"].items()
    ]
    table["flags"] = table["flags"].astype(object).where(table["flags"].notna(), "")
    table["n"] = table["n"].fillna(0).astype(np.int64)
    table.loc[table["reason"] != "", _ESTIMATE_COLUMNS] = np.nan
    return table


def _summarize_fit(fit: GroupFit) -> pd.DataFrame:
    """Return the rows of `PeerBetas.table` for the peers of one fit."""
    columns = compute_summary_columns(fit.result)
    table = pd.DataFrame(columns, fit.result.sample.asset_labels)
    table["raw_beta"] = columns.get("raw_beta", columns["beta"])
    table["raw_beta_se"] = columns.get("raw_beta_se", columns["beta_se"])
    table["adjusted_beta"] = fit.result.adjusted_beta
    table["reason"] = _describe_missing_betas(fit, table)
    table["flags"] = [
        _describe_caveats(fit.result, asset_index, p_value)
        for asset_index, p_value in enumerate(table["beta_p"])
    ]
    table["market"] = pd.Series(fit.group.market_name, table.index, dtype=object)
    return table[_TABLE_COLUMNS]


def _describe_missing_betas(fit: GroupFit, summary: pd.DataFrame) -> list[str]:
    """Return, for each peer, the reason why it has no usable beta, or ""."""
    earliest_current_day = fit.result.sample.calendar.days[-1] - MAX_CLOSURE_DAYS
    last_days = _find_last_price_days(fit)
    rows = zip(last_days, _find_constant_prices(fit), summary["beta"], summary["note"], strict=True)
    reasons = []
    for last_day, is_constant, beta, note in rows:
        if 0 < last_day < earliest_current_day:
            reasons.append(f"its prices end on {format_day(last_day)}")
        elif np.isnan(beta):
            reasons.append(note)
        else:
            reasons.append("its price does not change" if is_constant else "")
    return reasons


def _find_constant_prices(fit: GroupFit) -> BoolArray:
    """Return whether each peer's price, in its own currency, is constant in the window."""
    options, days = fit.result.sample.options, compute_closing_days(fit.group.prices)
    ages = get_valuation_day(options) - days
    is_in_window = (ages >= 0) & (ages <= MAX_DAYS_PER_YEAR * get_preset(options).years)
    return np.asarray(fit.group.prices[is_in_window].nunique() == 1)


def _find_last_price_days(fit: GroupFit) -> IntArray:
    """Return the day of each peer's last price up to the valuation date, or 0 if it has none."""
    dates = build_time_index(fit.group.prices.index, "the prices")
    is_in_range = dates.days <= get_valuation_day(fit.result.sample.options)
    has_price = fit.group.prices.notna().to_numpy() & is_in_range[:, None]
    period_end_days = dates.compute_bounds()[1]
    return np.asarray(np.where(has_price, period_end_days[:, None], 0).max(axis=0))


def _describe_caveats(result: FitResult, asset_index: int, p_value: float) -> str:
    """List the findings about one peer or its index, and whether its beta is insignificant."""
    caveats = [_INSIGNIFICANT_BETA_NOTE] if p_value > PEER_BETA_SIGNIFICANCE_LEVEL else []
    for decision in result.validation.decisions:
        finding = decision.finding
        if finding.asset_index not in (asset_index, None):
            continue
        caveat = f"index {finding.kind}" if finding.asset_index is None else finding.kind
        if decision.action is Action.EXCLUDE:
            caveat += " excluded"
        elif decision.action is Action.ACCEPT:
            caveat += " accepted"
        elif finding.kind in _UNCERTAIN_KINDS:
            caveat += " suspected"
        caveats.append(caveat)
    return "; ".join(dict.fromkeys(caveats))
