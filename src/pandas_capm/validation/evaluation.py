"""Work out which full-sample fits the findings invalidate, and raise if none remains."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_capm.data.findings import Action, Finding, Severity, ValidationResult
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.windows import FullSampleWindow
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.validation.impact import add_betas_to_fixes, compute_materiality_mask

NO_FINDING = -1


class MaterialFindings(NamedTuple):
    """The findings that affect at least one fit."""

    findings: tuple[Finding, ...] = ()
    indices: IntArray | None = None  # per fit: an index into `findings`, or -1; None if no findings


def evaluate_findings(window: FullSampleWindow, validation: ValidationResult) -> ValidationResult:
    """Determine which assets each rejected finding invalidates.

    A finding with a `calendar_range` invalidates a fit only if removing those rows changes the
    estimate by more than the materiality thresholds.
    """
    rejections, rejection_indices = find_material_findings(window, validation, Action.REJECT)
    return replace(validation, rejections=rejections, rejection_indices=rejection_indices)


def find_material_findings(
    window: FullSampleWindow, validation: ValidationResult, action: Action
) -> MaterialFindings:
    """Assign to each asset the first finding with `action` that affects its fit."""
    findings = validation.select_findings(action)
    if not findings:
        return MaterialFindings()
    asset_count = window.sample.asset_count
    first_dates, last_dates = window.compute_date_bounds()
    is_material = np.zeros(asset_count, bool)
    is_flagged = np.zeros(asset_count, bool)
    for finding in findings:
        if finding.calendar_range is not None:
            is_flagged[_select_assets(finding)] = True
    if is_flagged.any():  # Only the assets that have findings are fitted again.
        asset_indices = np.flatnonzero(is_flagged)
        is_material[asset_indices] = compute_materiality_mask(
            window.select_assets(asset_indices), asset_indices.tolist(), validation, action
        )

    # In reverse order, the first finding wins. One about a whole series takes precedence.
    finding_indices = np.full(asset_count, NO_FINDING, np.int32)
    for index, finding in reversed(list(enumerate(findings))):
        if finding.calendar_range is not None:
            assets, (start, stop) = _select_assets(finding), finding.calendar_range
            assigned = finding_indices[assets]
            # A fit that starts after the range can still contain it, if its first return was
            # compounded across it. Such a fit takes this finding only if it has none yet.
            may_contain = (first_dates[assets] < stop) | (assigned == NO_FINDING)
            assigned[is_material[assets] & may_contain & (last_dates[assets] >= start)] = index
    for index, finding in reversed(list(enumerate(findings))):
        if finding.calendar_range is None:
            finding_indices[_select_assets(finding)] = index
    return select_used_findings(findings, finding_indices)


def _select_assets(finding: Finding) -> slice:
    index = finding.asset_index
    return slice(None) if index is None else slice(index, index + 1)


def select_used_findings(
    findings: Sequence[Finding], finding_indices: NDArray[np.int32]
) -> MaterialFindings:
    """Keep the findings that `finding_indices` assigns to a fit, and renumber them."""
    affected_fits = np.flatnonzero(finding_indices != NO_FINDING)
    if len(affected_fits) == 0:
        return MaterialFindings()
    used_indices, positions = np.unique(finding_indices[affected_fits], return_inverse=True)
    renumbered = np.full(len(finding_indices), NO_FINDING)
    renumbered[affected_fits] = positions
    return MaterialFindings(tuple(findings[index] for index in used_indices), renumbered)


def raise_if_no_fit_remains(sample: Sample, validation: ValidationResult) -> None:
    """Raise the error of a rejected finding if it leaves the call without any result."""
    indices = validation.rejection_indices
    if indices is None or (indices == NO_FINDING).any():
        return
    finding = validation.rejections[indices[0]]
    if finding.severity is not Severity.UNDEFINED:
        raise add_betas_to_fixes(finding, sample, validation).to_error()


def raise_if_no_asset_remains(
    findings: Sequence[Finding], asset_count: int, max_share: float = 1.0
) -> None:
    """Raise the first finding's error if they concern every asset, or more than `max_share`."""
    findings = [finding for finding in findings if finding.severity is not Severity.UNDEFINED]
    asset_indices = {finding.asset_index for finding in findings}
    affects_all = None in asset_indices or len(asset_indices) >= asset_count
    if findings and (affects_all or len(asset_indices) > max_share * asset_count):
        raise findings[0].to_error()
