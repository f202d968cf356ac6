"""Choose the action for each finding. Only this and exclusions.py read `accept` or `exclude`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import (
    ALL_VALID,
    Action,
    Affects,
    Decision,
    Finding,
    Severity,
    ValidationResult,
)
from pandas_capm.data.options import FitOptions
from pandas_capm.data.sample import Sample, ValidatedSample
from pandas_capm.data.units import InferredUnits
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.results import FitResult
from pandas_capm.estimators.windows import FullSampleWindow
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.preprocessing.masking import AssetRange, exclude_ranges
from pandas_capm.validation import thresholds
from pandas_capm.validation.calendar_ranges import locate_findings
from pandas_capm.validation.context import InputContext, SampleContext
from pandas_capm.validation.evaluation import find_material_findings, raise_if_no_asset_remains
from pandas_capm.validation.exclusions import (
    build_exclude_value,
    has_outlier_exclusion,
    is_excluded,
    locate_excluded_dates,
)
from pandas_capm.validation.fit_diagnostics import find_outliers
from pandas_capm.validation.kinds import UNUSABLE_RF_KIND
from pandas_capm.validation.point_in_time import locate_known_ranges


def apply_input_policy(
    findings: list[Finding], context: InputContext, *, is_check: bool
) -> tuple[list[Finding], InferredUnits]:
    """Stop the call if the units are so wrong that preprocessing would be meaningless.

    Return the findings that still apply, and the units with which to continue. If `is_check`,
    assets in the wrong units are to be listed, so they do not stop the call.
    """
    if not findings:
        return findings, context.units
    options = context.options
    findings = _raise_for_call_findings(findings, options)
    unit_findings = [
        finding
        for finding in findings
        if finding.kind == "scale"
        and finding.day_range is None
        and finding.severity is Severity.ERROR
        and finding.retracted_day is None
    ]
    if not unit_findings:
        return findings, context.units

    if not is_accepted("scale", options):
        if not is_check:
            asset_count = int(np.count_nonzero(context.statistics.assets.summaries.valid_count))
            raise_if_no_asset_remains(unit_findings, asset_count, thresholds.MAX_WRONG_UNITS_SHARE)
        if not context.is_point_in_time:  # In the wrong units, ordinary returns look like jumps.
            misread = {finding.asset_index for finding in unit_findings}
            findings = [f for f in findings if not (f.day_range and f.asset_index in misread)]
    if is_check:  # Otherwise a later stage would raise because the scale is unknown.
        return findings, replace(context.units, percent_evidence="")
    return findings, context.units


def apply_sample_policy(findings: list[Finding], context: SampleContext) -> ValidatedSample:
    """Choose an action for each finding that touches the sample, and remove what is excluded."""
    sample, options = context.sample, context.sample.options
    if not findings and not options.exclude:
        return ValidatedSample(sample, ALL_VALID)
    findings = locate_findings(_raise_for_call_findings(findings, options), context)
    excluded_dates, notes = locate_excluded_dates(context)
    if context.is_point_in_time:  # A full-sample fit finds that these have no material effect.
        findings = [f for f in findings if not _is_warning_within(f, excluded_dates)]
    decisions = [Decision(finding, choose_action(finding, sample)) for finding in findings]
    first_findings = {decision.action: decision.finding for decision in reversed(decisions)}
    validation = ValidationResult(
        decisions=tuple(
            replace(decision, finding=adapt_fixes(decision.finding, sample))
            for decision in decisions
            if decision.finding.kind != UNUSABLE_RF_KIND
        ),
        alpha_finding=first_findings.get(Action.REJECT_ALPHA),
        standard_error_finding=first_findings.get(Action.REJECT_ERRORS),
    )

    excluded = to_asset_ranges(validation.select_findings(Action.EXCLUDE)) + excluded_dates
    sample = replace(
        exclude_ranges(sample, excluded),
        invalid_market_ranges=_locate_invalid_market(validation, excluded, sample),
        notes=sample.notes + notes,
    )
    return ValidatedSample(sample, validation)


def _is_warning_within(finding: Finding, ranges: Sequence[AssetRange]) -> bool:
    """Return whether a finding is only a warning, and one of `ranges` contains all of its rows."""
    if finding.severity is not Severity.WARNING or finding.calendar_range is None:
        return False
    first_index, stop_index = finding.calendar_range
    return any(
        asset_index in (None, finding.asset_index) and start <= first_index and stop_index <= stop
        for asset_index, start, stop in ranges
    )


def _locate_invalid_market(
    validation: ValidationResult, excluded: Sequence[AssetRange], sample: Sample
) -> tuple[tuple[int, int], ...]:
    """Return the market's excluded ranges, and its rejected ones from when they were known."""
    ranges = [(start, stop) for asset_index, start, stop in excluded if asset_index is None]
    for finding in validation.select_findings(Action.REJECT):
        if finding.asset_index is None and finding.calendar_range is not None:
            known_start = int(locate_known_ranges([finding], sample.calendar)[0][0])
            ranges.append((known_start, max(known_start, finding.calendar_range[1])))
    return tuple(ranges)


def choose_action(finding: Finding, sample: Sample) -> Action:
    """Return the action for one finding: what the caller requested, or else its default."""
    options = sample.options
    if finding.calendar_range and not finding.is_probably_real and is_excluded(finding, sample):
        # The caller asked for the errors to be removed, and later rows show that this is not one.
        return Action.EXCLUDE if finding.retracted_day is None else Action.ACCEPT
    if is_accepted(finding.kind, options):
        return Action.ACCEPT
    if finding.is_lagged_response and get_estimator(options).allows_lagged_response:
        return Action.ACCEPT
    return _choose_default_action(finding)


def _choose_default_action(finding: Finding) -> Action:
    if finding.severity is Severity.NOTE:
        return Action.NOTE
    if finding.severity is Severity.WARNING:
        return Action.WARN
    if finding.affects is Affects.ALPHA:
        return Action.REJECT_ALPHA
    return Action.REJECT_ERRORS if finding.affects is Affects.ERRORS else Action.REJECT


def adapt_fixes(finding: Finding, sample: Sample) -> Finding:
    """Make a finding's fixes keep what the caller already passed as `accept` or `exclude`."""
    options = sample.options
    if not (options.accept or options.exclude or finding.is_probably_real):
        return finding
    fixes = []
    for fix in finding.fixes:
        if fix.option == "accept" and options.accept:
            fix = fix._replace(value=[*options.accept, fix.value])
        elif fix.option == "exclude":
            value = build_exclude_value(finding, sample)
            if value is None:
                continue
            fix = fix._replace(value=value)
        fixes.append(fix)
    return replace(finding, fixes=tuple(fixes))


def is_accepted(kind: str, options: FitOptions) -> bool:
    """Return whether the caller declared findings of this kind to be real."""
    return kind in options.accept


def exclude_outliers(validated: ValidatedSample) -> ValidatedSample:
    """Remove each asset's most influential return, if `exclude` asks for that."""
    sample, validation = validated
    if not has_outlier_exclusion(sample.options):
        return validated
    if any(finding.kind == "outlier" for finding in validation.select_findings(Action.EXCLUDE)):
        return validated  # A report fits the sample again, which must not remove a second return.
    data = get_estimator(sample.options).select_rows(sample.data)
    outliers = [f for f in find_outliers(sample, data, fit_ols(data)) if is_excluded(f, sample)]
    decisions = tuple(Decision(outlier, Action.EXCLUDE) for outlier in outliers)
    return ValidatedSample(
        exclude_ranges(sample, to_asset_ranges(outliers)),
        replace(validation, decisions=validation.decisions + decisions),
    )


def apply_fit_policy(findings: list[Finding], result: FitResult) -> ValidationResult:
    """Add the findings about a full-sample fit, and choose which findings to warn about."""
    validation, sample = result.validation, result.sample
    if not findings and not validation.decisions:
        return validation
    earlier_findings = defaultdict(list)
    for decision in validation.decisions:
        earlier_findings[decision.finding.asset_index].append(decision.finding)
    decisions = []
    for finding in findings:
        related = earlier_findings[finding.asset_index] + earlier_findings[None]
        if any(_is_explained_by(finding, earlier, sample.options) for earlier in related):
            continue
        # The fit is final, so even an outlier that `exclude` names can only be reported.
        is_real = is_accepted(finding.kind, sample.options)
        action = Action.ACCEPT if is_real else _choose_default_action(finding)
        decisions.append(Decision(adapt_fixes(finding, sample), action))
    warnings = [decision.finding for decision in decisions if decision.action is Action.WARN]
    warnings += find_material_findings(FullSampleWindow(sample), validation, Action.WARN).findings
    return replace(
        validation, decisions=(*validation.decisions, *decisions), warnings=tuple(warnings)
    )


def to_asset_ranges(findings: Iterable[Finding]) -> list[AssetRange]:
    """Return the calendar range of each finding that has one."""
    return [AssetRange(f.asset_index, *f.calendar_range) for f in findings if f.calendar_range]


def _raise_for_call_findings(findings: Sequence[Finding], options: FitOptions) -> list[Finding]:
    """Raise for the first finding that affects the whole call, and return the other findings."""
    for finding in findings:
        if finding.affects is Affects.CALL and not is_accepted(finding.kind, options):
            raise finding.to_error()
    return [finding for finding in findings if finding.affects is not Affects.CALL]


def _is_explained_by(later: Finding, earlier: Finding, options: FitOptions) -> bool:
    """Return whether a finding about the fit merely repeats one about its asset or the market."""
    if later.kind == "thin":
        is_same_asset = earlier.asset_index == later.asset_index
        is_real = earlier.severity is Severity.NOTE or is_accepted("frozen", options)
        return is_same_asset and earlier.kind == "frozen" and is_real
    if earlier.calendar_range is None or later.calendar_range is None:
        return False
    start, stop = earlier.calendar_range
    return start <= later.calendar_range[0] < stop
