"""The texts of a study: its assumptions, the note on each peer and its comparison."""

from __future__ import annotations

import pandas as pd

from pandas_capm.argument_checks import join_truncated
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.validation.exclusions import describe_requests
from pandas_capm.valuation.beta_changes import PERIOD_EVENTS
from pandas_capm.valuation.comparison import Comparison
from pandas_capm.valuation.group_beta import GroupBeta
from pandas_capm.valuation.labels import LABELS
from pandas_capm.valuation.peer_betas import PeerBetas
from pandas_capm.valuation.peer_table import PeerTable
from pandas_capm.valuation.study import StudyResult

SUPPLIED_BETA_NOTE = "supplied beta"
_PERIOD_NAMES = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}
_MAX_LISTED_LABELS = 20


def describe_peers(group: GroupBeta) -> list[str]:
    """Return, for each peer, the reason for its exclusion or else the caveats about its beta."""
    peers = group.peers
    notes = []
    caveats = peers["flags"].mask(peers["beta_override"].notna(), SUPPLIED_BETA_NOTE)
    for peer, caveat in zip(peers.to_dict("records"), caveats, strict=True):
        if peer["included"]:
            notes.append(caveat)
        elif peer["reason"]:
            notes.append(f"excluded: {peer['reason']}")
        elif peer["include"]:
            notes.append("excluded: its segment has a weight of 0")
        else:
            notes.append("excluded: as specified in the peers table")
    return notes


def describe_study_assumptions(result: StudyResult) -> dict[str, str]:
    """Return the value of `Study.assumptions`. Topics that do not apply are omitted."""
    group, peer_betas, comparison = result.group, result.group.peer_betas, result.comparison
    remarks = [note for fit in peer_betas.fits for note in fit.result.sample.notes]
    remarks += result.download_notes
    descriptions = {
        "Entity": result.documentation.title,
        "Valuation date": result.valuation_date,
        "Betas": _describe_betas(group),
        "Index": _describe_indexes(peer_betas),
        "Converted": _describe_conversions(peer_betas),
        "Peers": _describe_group(group),
        "Peers table": _describe_peer_table(result.peer_table),
        "Unlevering": _describe_unlevering(result),
        "Target": _describe_target(result),
        "Rates": _describe_rate_origins(result),
        **describe_requests(result.options),
        "Prices not used": join_truncated(
            map(str, result.grouping.unused_columns), _MAX_LISTED_LABELS
        ),
        "Remarks": " ".join(dict.fromkeys(remarks)),
        "Change": describe_changes(comparison, group) if comparison else "",
        "Bridge": describe_constant_inputs(comparison) if comparison else "",
    }
    return {topic: text for topic, text in descriptions.items() if text}


def describe_changes(comparison: Comparison, group: GroupBeta) -> str:
    """Describe the change in the group's beta, any change of peers, and the largest effect."""
    group_row = comparison.select_changes("group").iloc[0]
    beta_name = "unlevered beta" if group.assumptions.has_leverage else "beta"
    sentences = [
        f"the peers' {beta_name} changed from {group_row['then']:.2f} on "
        f"{comparison.earlier_date} to {group_row['now']:.2f}"
    ]
    peer_rows = comparison.select_changes("peer")
    unmatched_names = peer_rows.loc[peer_rows["change"].isna(), "name"]
    if len(unmatched_names):
        matched_rows = (
            peer_rows.dropna(subset="change").set_index("name").reindex(group.peers.index)
        )
        earlier_beta, beta = (group.combine_betas(matched_rows[name]) for name in ("then", "now"))
        sentences.append(
            f"The peer group changed: {', '.join(map(str, unmatched_names))} had a beta on only "
            "one of the dates"
        )
        if pd.notna(beta):
            sentences.append(
                f"For the other peers, it changed from {earlier_beta:.2f} to {beta:.2f}"
            )
    period_rows = comparison.select_changes(*PERIOD_EVENTS).dropna(subset="change")
    if len(period_rows):
        largest, period_name = period_rows.iloc[0], _get_period_name(group.peer_betas)
        sentences.append(
            f"The largest single change, {largest['change']:+.2f}, occurred when the {period_name} "
            f"ending {largest['name']} {largest['what']} the estimation window; in that "
            f"{period_name} the index returned {largest['market_return']:+.1%} and the peers "
            f"{largest['peers_return']:+.1%}"
        )
    return ". ".join(sentences)


def describe_constant_inputs(comparison: Comparison) -> str:
    """List the inputs that had no value on the earlier date, or return "" if there are none."""
    is_constant = comparison.bridge.table["held_constant"]
    names = [LABELS[driver].lower() for driver in is_constant.index[is_constant]]
    peers_by_driver = {
        "peer_betas": ("supplied beta", comparison.constant_beta_peers),
        "peer_leverage": ("leverage", comparison.constant_leverage_peers),
    }
    for driver, (quantity, peers) in peers_by_driver.items():
        if peers and not is_constant.get(driver, True):
            names.append(f"the {quantity} of {join_truncated(map(str, peers), _MAX_LISTED_LABELS)}")
    if not names:
        return ""
    return (
        f"these inputs had no value on {comparison.earlier_date}, and are held constant: "
        f"{'; '.join(names)}"
    )


def describe_sample(peer_betas: PeerBetas) -> str:
    """Describe the returns of the regressions, or return "" if every beta was supplied."""
    if not peer_betas.fits:
        return ""
    dates = peer_betas.period_end_dates
    return (
        f"{peer_betas.frequency.description} returns for the {_get_period_name(peer_betas)}s "
        f"ending {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}"
    )


def _get_period_name(peer_betas: PeerBetas) -> str:
    """Return the noun for one period of the returns, such as "week"."""
    return _PERIOD_NAMES[peer_betas.frequency.code]


def _describe_betas(group: GroupBeta) -> str:
    peer_betas = group.peer_betas
    if not peer_betas.fits:
        return "supplied in the peers table"
    weight, shift = peer_betas.adjustment
    adjustment = f"adjusted as {weight:g} x raw beta + {shift:g}" if shift else "not adjusted"
    description = f"{peer_betas.preset.name}, from {describe_sample(peer_betas)}, {adjustment}"
    if group.peers["beta_override"].notna().any():
        description += ". Supplied betas are used as they are, and not in the standard error"
    return description


def _describe_indexes(peer_betas: PeerBetas) -> str:
    descriptions = []
    for fit in peer_betas.fits:
        name, currency = fit.group.market_name, fit.group.market_currency
        if not currency:
            descriptions.append(str(name))
        elif fit.group.is_market_currency_assumed:
            descriptions.append(f"{name}, assumed to be in {currency} like its peers")
        else:
            descriptions.append(f"{name}, in {currency}")
    return "; ".join(dict.fromkeys(descriptions))


def _describe_group(group: GroupBeta) -> str:
    is_included, statistic = group.peers["included"], group.assumptions.statistic
    description = f"{is_included.sum()} of {len(is_included)} are included in the {statistic}"
    if not group.segments.empty:
        weights = [f"{name} {weight:.1%}" for name, weight in group.segments["weight"].items()]
        description += f" of each segment, weighted {', '.join(weights)}"
    if group.assumptions.selected_beta is not None:
        description += (
            f". The selected beta of {group.assumptions.selected_beta:g} is used in place of their "
            f"{group.unlevered_beta:.2f}"
        )
    return description


def _describe_unlevering(result: StudyResult) -> str:
    assumptions = result.assumptions
    if not assumptions.has_leverage:
        return "none, so the result is a cost of equity"
    description = (
        f"{assumptions.unlever.title()} formula at each peer's net debt to equity, with a debt "
        f"beta of {assumptions.debt_beta:g}"
    )
    if result.financials.rows["peer"].duplicated().any():
        description += ". The ratio is the mean of a peer's rows in the estimation window"
    if "tax" not in result.peer_table.headings:
        description += ". Every peer has the target's tax rate"
    return description


def _describe_rate_origins(result: StudyResult) -> str:
    return "; ".join(
        f"the {LABELS[name].lower()} is {origin.series_name or 'the quote'} on "
        f"{format_day(origin.day)}"
        for name, origin in result.assumptions.rate_origins.items()
    )


def _describe_conversions(peer_betas: PeerBetas) -> str:
    return "; ".join(
        f"{peer} from {' to '.join(path)}"
        for fit in peer_betas.fits
        for peer, path in fit.group.conversion_paths.items()
    )


def _describe_peer_table(peer_table: PeerTable) -> str:
    """List the columns that have nonstandard headings, and the columns and rows not used."""
    descriptions = [
        f"{name} is the column {heading!r}"
        for name, heading in peer_table.headings.items()
        if str(heading).lower() != name
    ]
    if peer_table.unused_labels:
        unused_labels = join_truncated(map(repr, peer_table.unused_labels), _MAX_LISTED_LABELS)
        descriptions.append(f"not used: {unused_labels}")
    return "; ".join(descriptions)


def _describe_target(result: StudyResult) -> str:
    """State the target's debt to equity and tax rate, and which of them come from the peers."""
    assumptions, capital = result.assumptions, result.cost_of_capital
    if not assumptions.has_leverage:
        return ""
    ratio_text, tax_text = f"{capital.debt_to_equity:.1%}", f"{capital.tax_rate:.1%}"
    if assumptions.debt_to_equity is None:
        is_negative = result.group.compute_median("debt_to_equity") < 0
        ratio_text += " (the peer median is negative)" if is_negative else " (peer median)"
    if assumptions.tax_rate is None:
        tax_text += " (peer median)"
    return f"debt to equity {ratio_text}; tax rate {tax_text}"
