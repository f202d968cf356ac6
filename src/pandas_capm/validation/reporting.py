"""Present findings as a warning, as the table of check(), and as a line of the assumptions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.findings import Action, Decision, Finding, Severity, ValidationResult
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmWarning
from pandas_capm.estimators.results import FitResult
from pandas_capm.timeseries.frequency import to_datetime_index
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.validation.impact import add_betas_to_fixes, compute_betas_without
from pandas_capm.validation.kinds import EXCLUDABLE_KINDS
from pandas_capm.validation.point_in_time import NEVER

_MAX_FINDINGS_IN_WARNING = 3
_WINDOW_CONSEQUENCE = "affected windows are NaN from when this could be known"


def build_warning(
    rejections: Sequence[Finding],
    warnings: Sequence[Finding] = (),
    consequence: str = "the result is NaN",
) -> CapmWarning | None:
    """Return one warning for all of a call's findings, with the advice for the first, or None.

    `consequence` says what a rejection does in this call.
    """
    rejections = [finding for finding in rejections if finding.severity is not Severity.UNDEFINED]
    if not rejections and not warnings:
        return None
    findings = [*rejections, *warnings]
    sentences = []
    for index, finding in enumerate(findings[:_MAX_FINDINGS_IN_WARNING]):
        is_rejection = index < len(rejections)
        sentences.append(
            f"{finding.message}, so {consequence}." if is_rejection else f"{finding.message}."
        )
    if len(findings) > _MAX_FINDINGS_IN_WARNING:
        sentences.append(f"The check lists {len(findings) - _MAX_FINDINGS_IN_WARNING} more.")
    return CapmWarning(" ".join(sentences), findings[0].advice, *findings[0].fixes)


def build_fit_warning(result: FitResult) -> CapmWarning | None:
    """Return the warning for a full-sample fit, or None."""
    validation = result.validation
    rejections, warnings = list(validation.rejections), list(validation.warnings)
    if not rejections and not warnings:
        return None
    advised = rejections or warnings
    advised[0] = add_betas_to_fixes(advised[0], result.unmasked_sample, validation)
    return build_warning(rejections, warnings)


def build_window_warning(validation: ValidationResult) -> CapmWarning | None:
    """Return the warning for rolling windows, or None."""
    # A judgment about a whole series is repeated at each checkpoint, and is reported once.
    rejections = {_get_problem_key(finding): finding for finding in validation.rejections}
    warnings = [f for f in validation.warnings if _get_problem_key(f) not in rejections]
    standing, retracted = [], []
    for finding in rejections.values():
        if finding.retracted_day in (None, NEVER):
            standing.append(finding)
        else:
            message = f"{finding.message} (although later data suggest otherwise)"
            retracted.append(replace(finding, message=message))
    return build_warning(standing + retracted, warnings, _WINDOW_CONSEQUENCE)


def _get_problem_key(finding: Finding) -> tuple[Hashable, ...]:
    return finding.asset_index, finding.kind, finding.day_range and finding.day_range[0]


def build_holding_warning(validation: ValidationResult) -> CapmWarning | None:
    """Return the warning for returns that are paired with the betas of earlier windows, or None."""
    warning = build_window_warning(validation)
    findings = (*validation.rejections, *validation.warnings)
    has_flagged_return = any(
        finding.kind in EXCLUDABLE_KINDS and finding.day_range for finding in findings
    )
    if warning is None or not has_flagged_return:
        return warning
    problem = f"{warning.problem} Such returns are kept in the result, unless they are impossible."
    return CapmWarning(problem, warning.advice, *warning.fixes)


def summarize_findings(validation: ValidationResult) -> str:
    """Return the count of each kind and action. Rejected findings count only if they matter."""
    counts: Counter[tuple[str, Action]] = Counter(
        (decision.finding.kind, decision.action)
        for decision in validation.decisions
        if decision.action is not Action.REJECT
    )
    counts.update((finding.kind, Action.REJECT) for finding in validation.rejections)
    return "; ".join(f"{count} {kind}: {action.value}" for (kind, action), count in counts.items())


def build_findings_table(result: FitResult) -> pd.DataFrame:
    """Return the table of check(). A finding about the market or rf is listed once."""
    sample, validation = result.unmasked_sample, result.validation
    decisions = sorted(validation.decisions, key=_get_sort_key)
    findings = [decision.finding for decision in decisions]
    # An asset's dated findings are evaluated together, so they are material together.
    material_groups = {(finding.asset_index, Action.REJECT) for finding in validation.rejections}
    material_groups |= {(finding.asset_index, Action.WARN) for finding in validation.warnings}

    asset_names = sample.asset_labels.tolist()
    names = [_get_series_name(finding, sample, asset_names) for finding in findings]
    details = [
        f"{decision.finding.message}; {_describe_outcome(decision, material_groups)}"
        for decision in decisions
    ]
    start, end = _label_day_ranges(findings, sample.calendar)
    return pd.DataFrame(
        {
            "asset": pd.Series(names, dtype=object),
            "kind": pd.Series([finding.kind for finding in findings], dtype=object),
            "start": start,
            "end": end,
            "detail": pd.Series(details, dtype=object),
            "beta_without": compute_betas_without(findings, sample),
        }
    )


def _get_sort_key(decision: Decision) -> tuple[int, tuple[int, ...]]:
    """Order by asset and then by date, with shared and undated findings first."""
    finding = decision.finding
    return -1 if finding.asset_index is None else finding.asset_index, finding.day_range or ()


def _get_series_name(finding: Finding, sample: Sample, asset_names: list[Hashable]) -> Hashable:
    if finding.asset_index is not None:
        return asset_names[finding.asset_index]
    return finding.series_name or sample.term_names[0]


def _describe_outcome(decision: Decision, material_groups: set[tuple[int | None, Action]]) -> str:
    finding, action = decision.finding, decision.action
    was_evaluated = action in (Action.REJECT, Action.WARN) and finding.calendar_range is not None
    if was_evaluated and (finding.asset_index, action) not in material_groups:
        return "no material effect on the fit"
    return action.value


def _label_day_ranges(
    findings: Sequence[Finding], calendar: TimeIndex
) -> tuple[pd.Index[Any], pd.Index[Any]]:
    """Return each finding's first and last date or row label, missing if it has no dates."""
    has_days = np.array([finding.day_range is not None for finding in findings], bool)
    day_ranges = np.array([f.day_range or (0, 0) for f in findings], np.int64).reshape(-1, 2)
    if calendar.is_dated:
        start, end = (to_datetime_index(days).where(has_days) for days in day_ranges.T)
        return start, end
    labels = calendar.labels.to_flat_index()
    rows = np.searchsorted(calendar.ordinals, day_ranges).clip(max=len(labels) - 1)
    first, last = (labels[indices].astype(object).where(has_days, None) for indices in rows.T)
    return first, last
