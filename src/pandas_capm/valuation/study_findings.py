"""Present a study's findings about its prices and its inputs, as a table and as one warning."""

from __future__ import annotations

import pandas as pd

from pandas_capm.data.findings import Action
from pandas_capm.errors import CapmWarning, Fix
from pandas_capm.validation.reporting import build_warning
from pandas_capm.valuation.group_beta import MAX_PEERS_IN_MESSAGE, GroupBeta
from pandas_capm.valuation.study import StudyResult

_EARLY_END_ADVICE = (
    "If the peer still trades, supply its later prices, including any under a new ticker. If it "
    "was delisted, set include to 0 for it in the peers table."
)


def build_study_findings(result: StudyResult) -> pd.DataFrame:
    """Return the table of `Study.check`."""
    price_findings = result.group.peer_betas.findings
    input_findings = [
        {
            "asset": finding.check.option,
            "kind": "input",
            "detail": finding.check.format_message(finding.values).removesuffix("."),
        }
        for finding in result.input_findings
    ]
    if not input_findings:
        return price_findings.copy()
    records = [*input_findings, *price_findings.to_dict("records")]
    return pd.DataFrame(records, columns=price_findings.columns).astype(price_findings.dtypes)


def build_study_warning(result: StudyResult) -> CapmWarning | None:
    """Return one warning about the doubtful inputs and the peers, or None."""
    peers_warning = _build_peers_warning(result.group)
    findings = [finding for finding in result.input_findings if finding.check.is_warning]
    if not findings:
        return peers_warning

    (_, values), check = findings[0], findings[0].check
    sentences = [f"{check.problem} ({values}). {check.advice}"]
    sentences += [finding.check.format_message(finding.values) for finding in findings[1:]]
    subject = (check.option, None) if check.option else None
    if peers_warning is None:
        return CapmWarning(" ".join(sentences), subject=subject)
    problem = " ".join([*sentences, f"Also, {peers_warning.problem}"])
    return CapmWarning(problem, peers_warning.advice, *peers_warning.fixes, subject=subject)


def _build_peers_warning(group: GroupBeta) -> CapmWarning | None:
    """Return a warning about the peers that have no beta, or else about the findings."""
    validations = [fit.result.validation for fit in group.peer_betas.fits]
    rejections = [finding for validation in validations for finding in validation.rejections]
    cautions = [finding for validation in validations for finding in validation.warnings]
    cautions.sort(key=lambda finding: finding.kind == "outlier")  # The advice is for the first.
    findings_warning = build_warning(rejections, cautions)

    peers = group.peers
    reasons = peers.loc[peers["include"] & (peers["reason"] != ""), "reason"]
    if reasons.empty:
        if findings_warning is not None and not rejections and cautions[0].kind == "outlier":
            return _add_outlier_fixes(findings_warning, group)
        return findings_warning
    listed_reasons = reasons.head(MAX_PEERS_IN_MESSAGE).items()
    details = "; ".join(f"{peer!r} ({reason})" for peer, reason in listed_reasons)
    verb = "is" if len(reasons) == 1 else "are"
    problem = f"{len(reasons)} of {len(peers)} peers {verb} excluded: {details}."
    if findings_warning is None or not rejections:
        return CapmWarning(problem)
    if any(fix.option == "as_of" for fix in findings_warning.fixes):
        # One peer's prices are no reason to move the valuation date.
        return CapmWarning(problem, _EARLY_END_ADVICE)
    return CapmWarning(problem, findings_warning.advice, *findings_warning.fixes)


def _add_outlier_fixes(warning: CapmWarning, group: GroupBeta) -> CapmWarning:
    """If several peers have an outlier, offer to exclude each peer's separately."""
    names = [
        fit.result.sample.asset_labels.tolist()[decision.finding.asset_index]
        for fit in group.peer_betas.fits
        for decision in fit.result.validation.decisions
        if decision.finding.kind == "outlier"
        and decision.finding.asset_index is not None
        and decision.action not in (Action.EXCLUDE, Action.ACCEPT)
    ]
    if len(names) < 2:
        return warning
    fixes = [
        Fix("exclude", {name: "outlier"}, f"to exclude that return of {name!r}")
        for name in names[:MAX_PEERS_IN_MESSAGE]
    ]
    fixes.append(Fix("accept", "outlier", "if they are all real"))
    return CapmWarning(warning.problem, "", *fixes)
