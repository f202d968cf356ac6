"""Explain an event study in which no event has a cumulative abnormal return (CAR)."""

from __future__ import annotations

from pandas_capm.analysis.events.offsets import MIN_ESTIMATION_LENGTH
from pandas_capm.analysis.events.results import EventStudyResult
from pandas_capm.analysis.events.status import TOO_FEW_OBSERVATIONS
from pandas_capm.errors import CapmError, Fix

_MAX_LISTED_EVENTS = 3
_PERIOD_NAMES = {"D": "trading days", "W": "weeks", "M": "months", "Q": "quarters", "Y": "years"}


def require_any_car(result: EventStudyResult) -> None:
    """Raise a CapmError with the first events' reasons if no event has a CAR."""
    if result.car_count:
        return
    problem = f"no event has a CAR. {_list_reasons(result)}"
    if result.validation.rejections:
        finding = result.validation.rejections[0]
        raise CapmError(problem, finding.advice, *finding.fixes)
    period_name = _PERIOD_NAMES.get(result.sample.calendar.frequency.code, "return periods")
    raise CapmError(
        f"{problem} The estimation period, {result.estimation}, and the event window, "
        f"{result.window}, count {period_name} from the event.",
        "Supply returns that cover both, or correct the events' dates.",
        *_suggest_shorter_estimation(result),
    )


def _list_reasons(result: EventStudyResult) -> str:
    """Return a sentence for each of the first events, and a count of the others."""
    sentences = []
    for event_index, note in enumerate(result.notes[:_MAX_LISTED_EVENTS]):
        asset_name = result.sample.format_asset_name(result.table.asset_indices[event_index])
        sentences.append(f"Event {event_index + 1}, of {asset_name}: {note}.")
    unlisted_count = result.table.event_count - len(sentences)
    if unlisted_count:
        sentences.append(f"Events not listed: {unlisted_count:,}.")
    return " ".join(sentences)


def _suggest_shorter_estimation(result: EventStudyResult) -> list[Fix]:
    """Return a fix that shortens the estimation period to the most returns that an event has."""
    sample, estimation = result.sample, result.estimation
    observation_counts = [
        int(count)
        for count, note in zip(result.regressions.ols.n, result.notes, strict=True)
        if note.startswith(TOO_FEW_OBSERVATIONS)
    ]
    length = max(observation_counts, default=0)
    if length < max(MIN_ESTIMATION_LENGTH, sample.min_obs + 1, sample.options.min_obs or 0):
        return []
    bounds = (estimation.last - length + 1, estimation.last)
    if estimation.first > 0:  # The estimation period follows the event.
        bounds = (estimation.first, estimation.first + length - 1)
    return [Fix("estimation", bounds, "to use a shorter estimation period")]
