"""Run the stages of a study in order: from the peers table and prices to the cost of capital."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pandas_capm.argument_checks import build_value_error, suggest_names
from pandas_capm.data.options import Exclusion, FitOptions
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.column_names import find_label_indices
from pandas_capm.preprocessing.frames import list_download_notes
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.time_index import DateRange, build_time_index
from pandas_capm.validation.exclusions import map_exclusions
from pandas_capm.validation.options import parse_day_range
from pandas_capm.validation.policy import is_accepted
from pandas_capm.valuation.assumptions import (
    ValuationAssumptions,
    parse_assumptions,
    require_rates_on,
)
from pandas_capm.valuation.check_definitions import CHECKS, InputFinding
from pandas_capm.valuation.comparison import Comparison, compare_dates
from pandas_capm.valuation.cost_of_capital import CostOfCapital, build_cost_of_capital
from pandas_capm.valuation.documentation import Documentation, parse_documentation
from pandas_capm.valuation.group_beta import GroupBeta, estimate_group_beta
from pandas_capm.valuation.index_groups import IndexGroup, PeerGrouping, group_peers, parse_prices
from pandas_capm.valuation.input_checks import (
    detect_input_findings,
    reject_impossible_inputs,
)
from pandas_capm.valuation.peer_betas import PeerBetas, estimate_peer_betas
from pandas_capm.valuation.peer_checks import detect_peer_findings
from pandas_capm.valuation.peer_financials import PeerFinancials, select_financials
from pandas_capm.valuation.peer_table import PeerTable, parse_peer_table
from pandas_capm.valuation.sample_periods import get_valuation_day
from pandas_capm.valuation.segments import match_segments


@dataclass(frozen=True)
class StudyArguments:
    """The arguments of `study` that are not `FitOptions`, before validation."""

    peers: Any
    prices: Any
    market: Any
    fx: Any
    currency: Any
    compare_to: Any
    debt_columns: Any
    title: Any
    sources: Any
    assumptions: Mapping[str, Any]  # by field name of `ValuationAssumptions`


@dataclass(frozen=True)
class StudyResult:
    """The output of each stage of a study."""

    options: FitOptions
    documentation: Documentation
    peer_table: PeerTable
    grouping: PeerGrouping
    financials: PeerFinancials
    group: GroupBeta
    cost_of_capital: CostOfCapital
    input_findings: Sequence[InputFinding]
    download_notes: Sequence[str]
    comparison: Comparison | None  # None without `compare_to`

    @property
    def assumptions(self) -> ValuationAssumptions:
        return self.cost_of_capital.assumptions

    @property
    def valuation_day(self) -> int:
        return get_valuation_day(self.options)

    @property
    def valuation_date(self) -> str:
        return format_day(self.valuation_day)


def run_study(arguments: StudyArguments, options: FitOptions) -> StudyResult:
    """Validate the arguments, estimate the unlevered beta and derive the cost of capital."""
    documentation = parse_documentation(arguments.title, arguments.sources)
    assumptions = parse_assumptions(
        arguments.assumptions, accepts_high_rates=is_accepted("rate", options)
    )
    prices = parse_prices(arguments.prices)
    peer_table = parse_peer_table(
        arguments.peers,
        prices.columns,
        debt_columns=arguments.debt_columns,
        default_tax_rate=assumptions.tax_rate,
        needs_balance_sheet=assumptions.has_leverage,
    )
    peers = peer_table.data
    if assumptions.segment_weights is not None:
        peers = peers.assign(segment=match_segments(peers, assumptions.segment_weights))
    is_supplied = _find_supplied_betas(peer_table, options.date_range.as_of)
    if arguments.prices is None:
        _check_no_prices_required(peers[~is_supplied])
    grouping = group_peers(
        peers[~is_supplied], prices, arguments.market, arguments.fx, arguments.currency
    )
    peers = peers.assign(
        currency=[
            grouping.currency_by_peer.get(peer, code) for peer, code in peers["currency"].items()
        ]
    )

    valuation_day = options.date_range.as_of
    if valuation_day is None:
        valuation_day = _find_last_index_day(grouping.groups, is_supplied)
    options = replace(
        _resolve_excluded_peers(options, peers.index),
        date_range=DateRange(None, valuation_day),
        uses_own_period_close=True,
    )
    assumptions = require_rates_on(assumptions, valuation_day)

    def estimate_peers_on(day: int) -> tuple[PeerBetas, PeerFinancials]:
        day_options = replace(options, date_range=DateRange(None, day))
        betas = estimate_peer_betas(grouping.groups, is_supplied, day_options)
        return betas, select_financials(peer_table, betas.first_day, day)

    peer_betas, financials = estimate_peers_on(valuation_day)
    peer_inputs = peers.join(financials.peers)
    _check_peers_have_data(peer_inputs, valuation_day)
    group = estimate_group_beta(peer_inputs, peer_betas, assumptions)
    reject_impossible_inputs(group, assumptions)
    capital = build_cost_of_capital(group, assumptions)

    comparison = None
    if arguments.compare_to is not None:
        earlier_day = _parse_earlier_day(arguments.compare_to, valuation_day)
        try:
            earlier_betas, earlier = estimate_peers_on(earlier_day)
            comparison = compare_dates(earlier_betas, earlier.peers, peer_inputs, group, capital)
        except CapmError as error:
            raise CapmError(
                f"cannot be used as a valuation date: {error.problem}",
                "Choose a date for which the data are complete.",
                *(fix for fix in error.fixes if fix.option in ("exclude", "accept")),
                subject=("compare_to", format_day(earlier_day)),
            ) from None

    findings = [
        *detect_input_findings(group, capital, documentation.sources),
        *detect_peer_findings(group, peer_table, financials),
    ]
    return StudyResult(
        options=options,
        documentation=documentation,
        peer_table=peer_table,
        grouping=grouping,
        financials=financials,
        group=group,
        cost_of_capital=capital,
        input_findings=sorted(findings, key=lambda item: list(CHECKS).index(item.check_name)),
        download_notes=list_download_notes(
            arguments.prices, arguments.market, arguments.fx, *assumptions.rate_series.values()
        ),
        comparison=comparison,
    )


def _find_supplied_betas(peer_table: PeerTable, valuation_day: int | None) -> pd.Series[bool]:
    """Return whether each peer has a beta in the peers table, so that its prices are not used."""
    has_override = peer_table.data["has_beta_override"].astype(bool)
    if valuation_day is None or not has_override.any():
        return has_override
    financials = select_financials(peer_table, valuation_day, valuation_day)
    return financials.peers["beta_override"].notna()


def _check_no_prices_required(peers_without_beta: pd.DataFrame) -> None:
    names = peers_without_beta.index[peers_without_beta["include"]]
    if len(names):
        raise CapmError(
            f"is required, because the peers table has no beta_override for {names[0]!r}.",
            "Pass the peers' prices, or enter each peer's equity beta in that column.",
            subject=("prices", None),
        )


def _check_peers_have_data(peer_inputs: pd.DataFrame, valuation_day: int) -> None:
    names = peer_inputs.index[peer_inputs["include"] & peer_inputs["is_missing"]]
    if len(names):
        raise CapmError(
            f"every row of {names[0]!r} in the peers table is dated after the valuation date, "
            f"{format_day(valuation_day)}.",
            "Add a row that is dated on or before it, or exclude the peer.",
        )


def _find_last_index_day(groups: Sequence[IndexGroup], is_supplied: pd.Series[bool]) -> int:
    """Return the default valuation date, which is the last day of any market index."""
    if not groups and is_supplied.any():
        raise CapmError(
            "is required, because every beta is supplied and no index gives a last date.",
            "Pass the valuation date.",
            subject=("as_of", None),
        )
    market_dates = (
        build_time_index(group.market_prices.index, "the market", allow_duplicates=True)
        for group in groups
        if len(group.market_prices)
    )
    last_days = [dates.compute_bounds()[1][-1] for dates in market_dates]
    return int(max(last_days, default=0))


def _resolve_excluded_peers(options: FitOptions, peer_names: pd.Index[Any]) -> FitOptions:
    """Replace each asset name in the option `exclude` by its spelling in the peers table."""

    def resolve_peer_name(exclusion: Exclusion) -> Exclusion:
        if exclusion.asset_name is None:
            return exclusion
        peer_indices = find_label_indices(peer_names, exclusion.asset_name)
        if not peer_indices:
            raise CapmError(
                f"names {exclusion.asset_name!r}, which is not in the peers table.",
                suggest_names(exclusion.asset_name, peer_names),
                subject=("exclude", None),
            )
        return replace(exclusion, asset_name=peer_names[peer_indices[0]])

    return map_exclusions(options, resolve_peer_name)


def _parse_earlier_day(compare_to: Any, valuation_day: int) -> int:
    _, earlier_day = parse_day_range("compare_to", compare_to)
    if earlier_day >= valuation_day:
        expected = f"a date before the valuation date, {format_day(valuation_day)}"
        raise build_value_error("compare_to", compare_to, expected)
    return earlier_day
