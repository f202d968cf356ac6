"""Interpret the `exclude` option for the policy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pandas_capm.data.findings import (
    Finding,
)
from pandas_capm.data.options import Exclusion, FitOptions
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.column_names import find_column_index
from pandas_capm.preprocessing.masking import AssetRange
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.validation.calendar_ranges import locate_days
from pandas_capm.validation.context import SampleContext


def is_excluded(finding: Finding, sample: Sample) -> bool:
    """Return whether `exclude` names a finding's kind, for its asset or for all."""
    return any(
        _find_asset_index(exclusion, sample) in (None, finding.asset_index)
        for exclusion in sample.options.exclude
        if exclusion.kind == finding.kind
    )


def has_outlier_exclusion(options: FitOptions) -> bool:
    """Return whether `exclude` names outliers for any asset."""
    return any(exclusion.kind == "outlier" for exclusion in options.exclude)


def check_no_outlier_exclusion(options: FitOptions, reason: str) -> None:
    """Raise CapmError for exclude="outlier", in a call that cannot apply it because of `reason`."""
    if has_outlier_exclusion(options):
        raise CapmError(reason, "Exclude the dates instead.", subject=("exclude", "outlier"))


def locate_excluded_dates(context: SampleContext) -> tuple[list[AssetRange], tuple[str, ...]]:
    """Return the calendar ranges of the dates in `exclude`, and a note for each item."""
    sample = context.sample
    all_ranges, notes = [], []
    for exclusion in sample.options.exclude:
        # This raises for a misspelled name even if the asset has nothing to exclude.
        asset_index = _find_asset_index(exclusion, sample)
        if exclusion.kind:
            continue
        dates = _format_days(exclusion)
        if not sample.calendar.is_dated:
            raise CapmError(
                f"contains {dates}, but the data have no dates.",
                "Give the data a date index, or exclude only kinds of finding.",
                subject=("exclude", None),
            )
        ranges = locate_days(exclusion.first_day, exclusion.last_day, asset_index, context)
        all_ranges += ranges
        target = "" if asset_index is None else f" for {sample.format_asset_name(asset_index)}"
        is_in_sample = any(start < stop for _, start, stop in ranges)
        notes.append(f"Excluded{target}: {dates}{'' if is_in_sample else ', not in the sample'}.")
    return all_ranges, tuple(notes)


def build_exclude_value(
    finding: Finding, sample: Sample
) -> str | list[str] | dict[str, str] | None:
    """Return an `exclude` that also removes this finding, or None if no short one does."""
    exclusions = sample.options.exclude
    if any(item.asset_name is not None or item.first_day != item.last_day for item in exclusions):
        return None
    item = finding.kind
    if finding.is_probably_real or is_excluded(finding, sample):
        if finding.day_range is None or not sample.calendar.is_dated:
            return None
        item = format_day(finding.day_range[0])
        if finding.asset_index is not None and sample.asset_count > 1:
            # A date without a name would also remove the other assets' returns.
            name = sample.asset_labels[finding.asset_index]
            return {name: item} if isinstance(name, str) and not exclusions else None
    items = [exclusion.kind or format_day(exclusion.first_day) for exclusion in exclusions]
    return [*items, item] if items else item


def map_exclusions(
    options: FitOptions, transform: Callable[[Exclusion], Exclusion | None]
) -> FitOptions:
    """Return options in which each exclusion is transformed, or dropped if that gives None.

    A study uses this to pass each group of peers its own exclusions.
    """
    exclusions = map(transform, options.exclude)
    return replace(options, exclude=tuple(item for item in exclusions if item is not None))


def describe_requests(options: FitOptions) -> dict[str, str]:
    """Return what the caller excluded and accepted, as entries for a table of assumptions."""
    exclusions = []
    for exclusion in options.exclude:
        name = exclusion.asset_name
        target = exclusion.kind or _format_days(exclusion)
        exclusions.append(target if name is None else f"{target} for {name}")
    return {"Excluded": "; ".join(exclusions), "Accepted": ", ".join(options.accept)}


def _find_asset_index(exclusion: Exclusion, sample: Sample) -> int | None:
    if exclusion.asset_name is None:
        return None
    return find_column_index(sample.asset_labels, exclusion.asset_name, "an asset")


def _format_days(exclusion: Exclusion) -> str:
    if exclusion.first_day == exclusion.last_day:
        return format_day(exclusion.first_day)
    return f"{format_day(exclusion.first_day)} to {format_day(exclusion.last_day)}"
