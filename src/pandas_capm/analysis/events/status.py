"""Determine which events have a cumulative abnormal return (CAR), and write each event's note."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pandas_capm.analysis.events.abnormal_returns import EventRegressions
from pandas_capm.analysis.events.offsets import OffsetRange
from pandas_capm.analysis.events.schedule import EventSchedule
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.validation.analysis_policy import EventFindings

TOO_FEW_OBSERVATIONS = "too few observations"  # the start of a note
_MAX_R2 = 1 - 1e-12  # Above this, the residuals are only rounding error.
# One unmatched day is usually a foreign holiday. More would make the standard error too small.
_MAX_UNMATCHED_DAYS = 1
_ASSET_KEY_SHIFT = 32  # bits that a sort key reserves for the position of day 0


@dataclass(frozen=True, eq=False)
class EventStatus:
    """Whether each event has a CAR, and its note."""

    has_car: BoolArray
    notes: NDArray[np.object_]  # the reason for a missing CAR, a caveat, or ""

    def exclude_events(self, mask: BoolArray, reason: str | Callable[[int], str]) -> EventStatus:
        """Exclude the events in `mask`. One that is already excluded keeps its first reason.

        `reason` is the note, or a function that formats the note from an event's index.
        """
        event_indices = np.flatnonzero(mask & self.has_car).tolist()
        if not event_indices:
            return self
        notes = self.notes.copy()
        for event_index in event_indices:
            notes[event_index] = reason if isinstance(reason, str) else reason(event_index)
        return EventStatus(self.has_car & ~mask, notes)

    def append_notes(self, additions: Iterable[tuple[IntArray, str]]) -> EventStatus:
        """For each (event_indices, text), append the text for the events that have a CAR."""
        notes = self.notes.copy()
        for event_indices, text in additions:
            for event_index in event_indices[self.has_car[event_indices]].tolist():
                existing_note = notes[event_index]
                notes[event_index] = f"{existing_note}; {text}" if existing_note else text
        return EventStatus(self.has_car, notes)


def build_initial_status(
    schedule: EventSchedule, calendar: TimeIndex, window: OffsetRange
) -> EventStatus:
    """Return a status that excludes the events whose date or window the sample does not cover."""
    positions = schedule.day0_positions
    status = EventStatus(np.ones(len(positions), bool), np.full(len(positions), "", object))
    sample_range = calendar.select_rows(schedule.trading_indices).format_range()
    status = status.exclude_events(
        schedule.is_outside_sample, f"the date is outside the sample, {sample_range}"
    )
    status = status.exclude_events(
        ~schedule.has_day0, "the date is within a long period without returns"
    )
    starts_too_early = positions + window.first < 0
    ends_too_late = positions + window.last >= len(schedule.trading_indices)
    return status.exclude_events(
        starts_too_early | ends_too_late,
        f"the event window extends beyond the sample, {sample_range}",
    )


def apply_event_findings(status: EventStatus, findings: EventFindings) -> EventStatus:
    """Add each finding to the notes of its events, and exclude those that validation rejected."""
    status = status.append_notes(
        (event_indices, finding.message) for finding, event_indices in findings.affected_events
    )
    return EventStatus(status.has_car & ~findings.is_rejected, status.notes)


def exclude_failed_fits(status: EventStatus, regressions: EventRegressions) -> EventStatus:
    """Exclude the events whose estimation period gives no beta or no residual variance."""
    ols = regressions.ols

    def format_observation_count(event_index: int) -> str:
        return (
            f"{TOO_FEW_OBSERVATIONS}: {ols.n[event_index]:.0f} in the estimation period, and the "
            f"minimum is {regressions.min_obs}"
        )

    status = status.exclude_events(ols.n < regressions.min_obs, format_observation_count)
    status = status.exclude_events(
        np.isnan(ols.beta), "the market or a factor is constant in the estimation period"
    )
    return status.exclude_events(
        np.isnan(ols.r2) | (ols.r2 >= _MAX_R2),
        "the asset has no residual variance in the estimation period",
    )


def exclude_incomplete_windows(
    status: EventStatus,
    abnormal_returns: FloatArray,
    schedule: EventSchedule,
    calendar: TimeIndex,
    window: OffsetRange,
) -> EventStatus:
    """Exclude the events that lack an abnormal return on any day of the event window."""
    first_missing_offsets = window.first + np.isnan(abnormal_returns).argmax(axis=1)
    date_indices = schedule.to_date_indices(schedule.day0_positions + first_missing_offsets)

    def format_reason(event_index: int) -> str:
        location = calendar.format_location(date_indices[event_index])
        return f"a return is missing or excluded {location}"

    return status.exclude_events(np.isnan(abnormal_returns.sum(axis=1)), format_reason)


def exclude_trades_on_closed_dates(
    status: EventStatus, trade_indices: IntArray, calendar: TimeIndex
) -> EventStatus:
    """Exclude the events whose asset moved on a date that was assumed to be a market holiday.

    `trade_indices` is the result of `find_trades_on_closed_dates`.
    """

    def format_reason(event_index: int) -> str:
        location = calendar.format_location(trade_indices[event_index])
        return f"the market return or rf is missing {location}"

    return status.exclude_events(trade_indices >= 0, format_reason)


def apply_unmatched_day_limit(status: EventStatus, day_counts: IntArray) -> EventStatus:
    """Exclude or annotate the events whose window includes days without a market price.

    `day_counts` is the result of `count_unmatched_price_changes`.
    """

    def format_reason(event_index: int) -> str:
        return f"the market has no price on {day_counts[event_index]} days of the event window"

    status = status.exclude_events(day_counts > _MAX_UNMATCHED_DAYS, format_reason)
    note = "the event window includes one additional day, on which the market has no price"
    return status.append_notes([(np.flatnonzero(day_counts), note)])


def mark_overlapping_windows(
    status: EventStatus, asset_indices: IntArray, schedule: EventSchedule, window: OffsetRange
) -> EventStatus:
    """Annotate the events whose window overlaps that of another event of the same asset."""
    event_indices = np.flatnonzero(status.has_car)
    asset_keys = asset_indices[event_indices] << _ASSET_KEY_SHIFT
    sort_keys = asset_keys + schedule.day0_positions[event_indices]
    order = np.argsort(sort_keys)
    pair_starts = np.flatnonzero(np.diff(sort_keys[order]) < window.length)
    overlapping_indices = event_indices[order[np.union1d(pair_starts, pair_starts + 1)]]
    note = "the event window overlaps another event window of this asset"
    return status.append_notes([(overlapping_indices, note)])


def mark_unrecognized_times(status: EventStatus, schedule: EventSchedule) -> EventStatus:
    """Annotate the events whose cell in the time column could not be read."""
    if schedule.dates is None:
        return status
    notes = schedule.dates.time_notes
    event_indices = np.flatnonzero(notes != "")
    return status.append_notes(zip(event_indices[:, np.newaxis], notes[event_indices], strict=True))
