"""What findings do to analyses whose results are not one regression per asset or window."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pandas_capm.data.findings import Action, Affects, Finding, Severity, ValidationResult
from pandas_capm.data.sample import Sample, ValidatedSample
from pandas_capm.estimators.results import mask_rejected_assets
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.preprocessing.masking import AssetRange, exclude_ranges, mark_affected_assets
from pandas_capm.validation import thresholds
from pandas_capm.validation.evaluation import raise_if_no_asset_remains
from pandas_capm.validation.point_in_time import locate_known_ranges
from pandas_capm.validation.policy import to_asset_ranges


class EventFindings(NamedTuple):
    """What the findings do to each event of an event study."""

    validation: ValidationResult  # with `rejections` and `warnings` set
    is_rejected: BoolArray  # per event
    affected_events: list[tuple[Finding, IntArray]]  # in the order in which they were applied


def select_resampling_warnings(findings: Iterable[Finding]) -> list[Finding]:
    """Return the price anomalies that no later call could detect in longer-period returns."""
    advice = (
        "Longer periods hide this from later checks, so fit the prices themselves, with "
        'units="prices" and freq.'
    )
    return [
        replace(finding, advice=advice, fixes=())
        for finding in findings
        if finding.severity is Severity.ERROR and not finding.is_self_reversing
    ]


def exclude_rejected_data(validated: ValidatedSample) -> ValidatedSample:
    """Exclude the rejected rows and series instead of rejecting fits, and warn about each.

    In a backtest, one error would otherwise cost an asset years of forecasts.
    """
    sample, validation = validated
    findings = [
        finding
        for finding in validation.select_findings(Action.REJECT)
        if finding.affects is not Affects.FULL_SAMPLE_FIT
    ]
    undated_findings = [finding for finding in findings if finding.calendar_range is None]
    raise_if_no_asset_remains(undated_findings, sample.asset_count)
    ranges = to_asset_ranges(findings)
    ranges += [AssetRange(f.asset_index, 0, len(sample.calendar)) for f in undated_findings]
    warnings = tuple(
        replace(finding, message=f"{finding.message}, and is excluded", advice="", fixes=())
        for finding in findings
    )
    return ValidatedSample(exclude_ranges(sample, ranges), replace(validation, warnings=warnings))


def exclude_rejected_holding_returns(
    sample: Sample, validation: ValidationResult
) -> ValidatedSample:
    """Remove the values that cannot be returns from the periods that earlier betas are to explain.

    Every other flagged return is kept, with a warning. It may be a real crash, and a portfolio
    without its crashes would be biased.
    """
    findings = [
        finding
        for finding in validation.select_findings(Action.REJECT)
        if finding.calendar_range and finding.asset_index is not None
    ]
    if not findings:
        return ValidatedSample(sample, validation)
    known_starts, known_stops = locate_known_ranges(findings, sample.calendar)
    removed_ranges = []
    for flagged, start, stop in zip(
        to_asset_ranges(findings), known_starts, known_stops, strict=True
    ):
        known_range = flagged._replace(start=start, stop=min(stop, flagged.stop))
        removed_ranges += _find_impossible_returns(sample, known_range)

    note = (
        "Flagged returns are kept in holding periods, except for "
        f"{len(removed_ranges):,} that cannot be returns."
        if removed_ranges
        else "Flagged returns are kept in holding periods."
    )
    reported = {id(finding) for finding in validation.rejections}
    unreported = [f for f in findings if id(f) not in reported and f.retracted_day is None]
    return ValidatedSample(
        replace(exclude_ranges(sample, removed_ranges), notes=(*sample.notes, note)),
        replace(validation, warnings=(*unreported, *validation.warnings)),
    )


def _find_impossible_returns(sample: Sample, flagged: AssetRange) -> list[AssetRange]:
    """Return a range for each loss of more than everything, and each rise by a change of scale."""
    data = sample.data.select_series(np.array([flagged.asset_index] * 2))
    start, stop = sample.layout.count_rows_before(data, np.array([flagged.start, flagged.stop]))
    rows = np.arange(start, stop)
    unit = sample.units.apparent_unit
    returns = data.y.ravel()[data.y_start[0] + rows]
    is_impossible = returns > unit.from_log(np.log([thresholds.MIN_RESCALING_RATIO]))
    if not unit.is_log:
        is_impossible |= returns < thresholds.IMPOSSIBLE_LOSS * unit.scale
    date_indices = sample.layout.date_indices[data.x_start[0] + rows[is_impossible]]
    return [AssetRange(flagged.asset_index, index, index + 1) for index in date_indices.tolist()]


def defer_dated_rejections(validation: ValidationResult) -> tuple[ValidationResult, list[Finding]]:
    """Separate the rejected findings that have dates, for `evaluate_forecast_findings`.

    Their effect on a full-sample beta says nothing about a forecast, which weights recent days.
    """
    deferred, remaining = [], []
    for decision in validation.decisions:
        if decision.action is Action.REJECT and decision.finding.calendar_range:
            deferred.append(decision.finding)
        else:
            remaining.append(decision)
    return ValidationResult(tuple(remaining), validation.alpha_finding), deferred


def evaluate_forecast_findings(
    findings: Sequence[Finding],
    sample: Sample,
    forecasts: FloatArray,
    compute_forecasts: Callable[[Sample], FloatArray],
) -> tuple[FloatArray, list[Finding]]:
    """Return the forecasts, with NaN where flagged rows change them, and the findings responsible.

    Raise the first finding's error if no forecast remains.
    """
    if not findings:
        return forecasts, []
    ranges = to_asset_ranges(findings)
    is_flagged = mark_affected_assets(ranges, sample.asset_count)
    # Only the assets that have findings are fitted again.
    clean_sample = mask_rejected_assets(exclude_ranges(sample, ranges), ~is_flagged)
    changes = np.abs(compute_forecasts(clean_sample) - forecasts)
    is_unchanged = changes <= thresholds.MATERIAL_BETA_CHANGE
    is_rejected = is_flagged & ~is_unchanged & ~np.isnan(forecasts)
    forecasts = np.where(is_rejected, np.nan, forecasts)

    findings_by_date = sorted(findings, key=lambda finding: finding.calendar_range or ())
    latest_findings = {finding.asset_index: finding for finding in findings_by_date}
    # Assets without a finding of their own share the market's, which is listed once.
    responsible_keys = dict.fromkeys(
        index if index in latest_findings else None
        for index in np.flatnonzero(is_rejected).tolist()
    )
    rejections = [latest_findings[key] for key in responsible_keys]
    if rejections and np.isnan(forecasts).all():
        raise rejections[0].to_error()
    return forecasts, rejections


def exclude_possible_splits(validated: ValidatedSample) -> Sample:
    """Return the sample for the estimation periods of events, which is valid under either reading.

    An event's window keeps such a return, because a study without its crashes would be biased.
    """
    findings = validated.validation.select_findings(Action.REJECT)
    return exclude_ranges(validated.sample, to_asset_ranges(filter(_is_asset_split, findings)))


def _is_asset_split(finding: Finding) -> bool:
    return finding.kind == "split" and finding.asset_index is not None


def evaluate_event_findings(
    validated: ValidatedSample,
    asset_indices: IntArray,
    calendar_ranges: Sequence[tuple[IntArray, IntArray]],
    is_usable: BoolArray,
) -> EventFindings:
    """Apply each finding to the usable events whose estimation period or window contains it.

    `asset_indices` has each event's asset. Each item of `calendar_ranges` has the start and the
    stop of one range for every event.
    """
    sample, validation = validated
    is_rejected = np.zeros(len(asset_indices), bool)
    if not validation.decisions:
        return EventFindings(validation, is_rejected, [])
    events_by_asset = np.argsort(asset_indices, kind="stable")
    offsets = np.searchsorted(asset_indices[events_by_asset], np.arange(sample.asset_count + 1))

    rejections, warnings, affected_events = [], [], []
    for decision in validation.decisions:
        finding = decision.finding
        is_unresolved = decision.action in (Action.REJECT, Action.WARN)
        if not is_unresolved or finding.affects is Affects.FULL_SAMPLE_FIT:
            continue
        events = events_by_asset
        if finding.asset_index is not None:
            events = events[offsets[finding.asset_index] : offsets[finding.asset_index + 1]]
        start, stop = finding.calendar_range or (-1, len(sample.calendar))
        overlaps = np.zeros(len(events), bool)
        for event_starts, event_stops in calendar_ranges:
            overlaps |= (event_starts[events] < stop) & (event_stops[events] > start)
        events = events[overlaps & is_usable[events] & ~is_rejected[events]]
        if len(events) == 0:
            continue
        is_rejection = decision.action is Action.REJECT
        if is_rejection and _is_asset_split(finding):
            outcome = "it is kept in event windows and excluded from estimation periods"
            finding = replace(finding, message=f"{finding.message}; {outcome}")
            is_rejection = False
        affected_events.append((finding, events))
        if is_rejection:
            rejections.append(finding)
            is_rejected[events] = True
        else:
            warnings.append(finding)

    undated_findings = [finding for finding in rejections if finding.calendar_range is None]
    raise_if_no_asset_remains(undated_findings, int(np.count_nonzero(np.diff(offsets))))
    validation = replace(validation, rejections=tuple(rejections), warnings=tuple(warnings))
    return EventFindings(validation, is_rejected, affected_events)
