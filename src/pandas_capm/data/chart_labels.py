"""The labels that matplotlib plots and the workbooks' charts share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from pandas_capm.data.sample import Sample

_MAX_LABEL_LENGTH = 24
_LABEL_SUFFIX_LENGTH = 7  # The end of a name often holds its share class or currency.
_PERIOD_NAMES = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}


def shorten_label(label: Hashable) -> str:
    """Return `label` as text, with an ellipsis in place of the middle of a long one."""
    text = str(label)
    if len(text) <= _MAX_LABEL_LENGTH:
        return text
    prefix_length = _MAX_LABEL_LENGTH - _LABEL_SUFFIX_LENGTH - 1
    return f"{text[:prefix_length]}…{text[-_LABEL_SUFFIX_LENGTH:]}"


def shorten_unique_labels(labels: Sequence[Hashable]) -> list[str]:
    """Shorten each label, except those that would then be the same as another."""
    short_texts = [shorten_label(label) for label in labels]
    text_counts = Counter(short_texts)
    return [
        short_text if text_counts[short_text] == 1 else str(label)
        for label, short_text in zip(labels, short_texts, strict=True)
    ]


def describe_period(sample: Sample) -> str:
    """Return the time that one return of `sample` covers, such as "month"."""
    return _PERIOD_NAMES.get(sample.calendar.frequency.code, "period")


def describe_event_axis(sample: Sample) -> str:
    """Return the title of an axis that counts the periods from an event."""
    period = describe_period(sample)
    time_unit = "Trading days" if period == "day" else f"{period.capitalize()}s"
    return f"{time_unit} relative to the event"
