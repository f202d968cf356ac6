"""Date each finding, so that a window is judged only by the rows up to its own end.

A detector is run on the history up to each of a few checkpoints. A finding holds from the
checkpoint at which it appears to the one at which it disappears. A checkpoint's position must not
depend on any later row.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from pandas_capm.data.findings import Finding, Severity
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.timeseries.time_index import INTRADAY, TICKS_PER_DAY, TimeIndex

_Item = TypeVar("_Item", bound=Hashable)
_Time = TypeVar("_Time")

NEVER = math.inf
# A row's UTC time is within one day of its local date, so it lies in a span of this many days.
_UTC_SPAN_DAYS = 3


def compute_known_days(dates: TimeIndex, rows: IntArray) -> FloatArray:
    """Return the `known_day` of these rows: the day, plus a fraction that orders intraday rows."""
    days = dates.days[rows].astype(float)
    if dates.frequency != INTRADAY:
        return days
    utc_days = dates.ordinals[rows] / TICKS_PER_DAY["ns"]
    return np.asarray(days + (utc_days - days + 1) / _UTC_SPAN_DAYS)


def locate_known_ranges(
    findings: Sequence[Finding], calendar: TimeIndex
) -> tuple[IntArray, IntArray]:
    """Return the start and the stop of the calendar rows at whose end each finding holds."""
    if calendar.frequency == INTRADAY:
        row_ends = compute_known_days(calendar, np.arange(len(calendar)))
    else:
        row_ends = np.nextafter(calendar.compute_bounds()[1] + 1.0, -np.inf)
    known_days = [-np.inf if f.known_day is None else f.known_day for f in findings]
    retracted_days = [NEVER if f.retracted_day is None else f.retracted_day for f in findings]
    first_rows = [f.calendar_range[0] if f.calendar_range else 0 for f in findings]
    starts = np.maximum(np.searchsorted(row_ends, known_days), first_rows).astype(np.int64)
    return starts, np.searchsorted(row_ends, retracted_days)


def trace_items(
    checkpoints: Iterable[tuple[_Time, list[_Item]]],
) -> list[tuple[_Item, _Time, _Time | None]]:
    """Return each item, the checkpoint at which it appears, and any at which it disappears."""
    traced: list[tuple[_Item, _Time, _Time | None]] = []
    current_indices: dict[_Item, int] = {}
    for time, items in checkpoints:
        for item in [item for item in current_indices if item not in items]:
            index = current_indices.pop(item)
            traced[index] = item, traced[index][1], time
        for item in items:
            if item not in current_indices:
                current_indices[item] = len(traced)
                traced.append((item, time, None))
    return traced


def assign_known_ranges(checkpoints: Iterable[tuple[float, list[Finding]]]) -> list[Finding]:
    """Date the judgments about the first part of a series, each valid until the next checkpoint.

    They all have a `retracted_day`, so they reject windows but never the whole call.
    """
    days_and_findings = [*checkpoints, (NEVER, [])]
    return [
        replace(finding, known_day=day, retracted_day=next_day)
        for (day, findings), (next_day, _) in pairwise(days_and_findings)
        for finding in findings
    ]


def generate_doubling_counts(first_count: int, max_count: int) -> Iterator[int]:
    """Yield the row counts at which a judgment about a whole series is repeated."""
    count = first_count
    while count <= max_count:
        yield count
        count *= 2


def mark_hindsight(finding: Finding, *, had_valid_start: bool) -> Finding:
    """Mark a judgment about all rows of a series, which therefore rejects no window.

    It can still stop the call, unless the first part of the series was found to be valid.
    """
    severity = Severity.WARNING if had_valid_start else finding.severity
    return replace(finding, known_day=NEVER, severity=severity)
