"""Work out which rolling windows the findings invalidate, without using any later row."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_capm.data.findings import Action, Affects, Finding, ValidationResult
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.kernels.arrays import BoolArray, compute_offsets, index_segments
from pandas_capm.preprocessing.masking import AssetRange, mask_ranges
from pandas_capm.validation.evaluation import (
    NO_FINDING,
    raise_if_no_asset_remains,
    select_used_findings,
)
from pandas_capm.validation.impact import compare_fits, compute_batch_size
from pandas_capm.validation.point_in_time import NEVER, locate_known_ranges


class _Reach(NamedTuple):
    """The windows of one asset that contain a finding's rows and end while it holds."""

    finding_index: int
    start: int
    stop: int
    calendar_range: tuple[int, int]
    # The windows at which the finding appears or disappears although its rows were there before.
    changes: tuple[int, ...]


class _Segment(NamedTuple):
    """Consecutive windows of one asset, which can be fitted without the same flagged rows."""

    asset_index: int
    start: int
    stop: int
    reaches: list[_Reach]


def evaluate_window_findings(
    windows: RollingWindows, validation: ValidationResult
) -> ValidationResult:
    """Determine which windows are rejected, and which findings to warn about.

    A window is rejected if it changes materially without the rows of the findings that hold at its
    end. Raise the first finding's error if findings about whole series concern every asset.
    """
    findings = [
        finding
        for finding in validation.select_findings(Action.REJECT)
        if finding.affects is not Affects.FULL_SAMPLE_FIT
    ]
    # A finding about a whole series is reported in preference to one about some rows.
    findings.sort(key=lambda finding: finding.calendar_range is not None)
    final_findings = [f for f in findings if f.calendar_range is None and f.retracted_day is None]
    raise_if_no_asset_remains(final_findings, windows.sample.asset_count)

    rejections, rejection_indices = select_used_findings(
        findings, _assign_findings(findings, windows)
    )
    # The windows are too many to test whether each warning is material.
    warnings = [f for f in final_findings if f.known_day == NEVER]
    warnings += [f for f in validation.select_findings(Action.WARN) if f.retracted_day is None]
    return replace(
        validation,
        rejections=rejections,
        rejection_indices=rejection_indices,
        warnings=tuple(warnings),
    )


def _assign_findings(findings: Sequence[Finding], windows: RollingWindows) -> NDArray[np.int32]:
    """Return, for each window, the index of the first finding that rejects it, or NO_FINDING."""
    if not findings:
        return np.empty(0, np.int32)
    finding_indices = np.full(int(windows.fit_counts.sum()), NO_FINDING, np.int32)
    fit_offsets = compute_offsets(windows.fit_counts)
    segments = [
        segment
        for asset_index, reaches in _find_reaches(findings, windows)
        for segment in _split_into_segments(asset_index, reaches)
    ]
    segments_per_batch = compute_batch_size(windows.sample)
    for first_segment in range(0, len(segments), segments_per_batch):
        batch = segments[first_segment : first_segment + segments_per_batch]
        for segment, is_material in zip(batch, _test_segments(batch, windows), strict=True):
            material_windows = segment.start + np.flatnonzero(is_material)
            for reach in reversed(segment.reaches):
                first, last = np.searchsorted(material_windows, (reach.start, reach.stop))
                fits = fit_offsets[segment.asset_index] + material_windows[first:last]
                finding_indices[fits] = reach.finding_index
    return finding_indices


def _find_reaches(
    findings: Sequence[Finding], windows: RollingWindows
) -> Iterator[tuple[int, list[_Reach]]]:
    """Yield the index of each asset that has findings, and the windows that each one reaches."""
    sample, row_windows = windows.sample, windows.row_windows
    date_count = len(sample.calendar)
    known_starts, known_stops = locate_known_ranges(findings, sample.calendar)
    calendar_ranges = np.array([f.calendar_range or (0, date_count) for f in findings])
    indices_by_asset = defaultdict(list)
    for index, finding in enumerate(findings):
        is_shared = finding.asset_index is None
        for asset_index in range(sample.asset_count) if is_shared else [finding.asset_index or 0]:
            indices_by_asset[asset_index].append(index)

    for asset_index, indices in indices_by_asset.items():
        offset = row_windows.offsets[asset_index]
        own_windows = slice(offset, offset + row_windows.window_counts[asset_index])
        last_dates = windows.bounds.last_indices.take(row_windows.periods[own_windows], mode="clip")
        data = sample.data.select_series(np.full(len(indices), asset_index))
        stop_rows = sample.layout.count_rows_before(data, calendar_ranges[indices, 1])
        if sample.auxiliary.start_ordinals is not None:
            stop_rows = stop_rows + 1  # The next return may have been compounded across the range.
        window_table = np.column_stack(
            [
                np.searchsorted(last_dates, calendar_ranges[indices, 0]),
                np.searchsorted(row_windows.start_rows[own_windows], stop_rows),
                np.searchsorted(last_dates, known_starts[indices]),
                np.searchsorted(last_dates, known_stops[indices]),
            ]
        )
        reaches = []
        for index, (entered, left, known, retracted) in zip(
            indices, window_table.tolist(), strict=True
        ):
            changes = tuple(window for window in (known, retracted) if entered < window < left)
            start, stop = calendar_ranges[index].tolist()
            reaches.append(_Reach(index, known, min(left, retracted), (start, stop), changes))
        yield asset_index, [reach for reach in reaches if reach.start < reach.stop]


def _split_into_segments(asset_index: int, reaches: list[_Reach]) -> Iterator[_Segment]:
    """Divide the windows that the findings reach wherever the set of flagged rows changes."""
    boundaries = {window for reach in reaches for window in reach.changes}
    covered_stop = -1
    for reach in sorted(reaches, key=lambda reach: reach.start):
        if reach.start > covered_stop:
            boundaries |= {covered_stop, reach.start}
        covered_stop = max(covered_stop, reach.stop)
    for start, stop in pairwise(sorted(boundaries | {covered_stop})):
        overlapping = [reach for reach in reaches if reach.start < stop and reach.stop > start]
        if overlapping:
            yield _Segment(asset_index, start, stop, overlapping)


def _test_segments(segments: Sequence[_Segment], windows: RollingWindows) -> list[BoolArray]:
    """Return, for each segment, whether each of its windows changes without the flagged rows."""
    asset_indices, starts, stops = np.array([segment[:3] for segment in segments]).T
    sample = windows.sample.select_assets(asset_indices)
    flagged_ranges = [
        AssetRange(position, *reach.calendar_range)
        for position, segment in enumerate(segments)
        for reach in segment.reaches
    ]

    # Each segment becomes a series of its own, with only the rows that its windows cover.
    row_windows = windows.row_windows.select_series(asset_indices)
    first_windows, window_counts = row_windows.offsets + starts, stops - starts
    first_rows = row_windows.start_rows[first_windows]
    stop_rows = row_windows.stop_rows[first_windows + window_counts - 1].astype(np.int64)
    selected = index_segments(first_windows, window_counts)
    row_shifts = np.repeat(first_rows, window_counts)
    segment_windows = row_windows._replace(
        start_rows=row_windows.start_rows[selected] - row_shifts,
        stop_rows=row_windows.stop_rows[selected] - row_shifts,
        periods=row_windows.periods[selected],
        offsets=compute_offsets(window_counts),
        window_counts=window_counts,
    )
    is_material = compare_fits(
        replace(windows, row_windows=segment_windows),
        sample.data.slice_rows(first_rows, stop_rows),
        mask_ranges(sample, flagged_ranges).slice_rows(first_rows, stop_rows),
    )
    return np.split(is_material, segment_windows.offsets[1:])
