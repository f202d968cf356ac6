"""The text of titles, axis labels and legend entries."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from pandas_capm.data.chart_labels import shorten_unique_labels
from pandas_capm.data.sample import Sample


def escape_mathtext(label: object) -> str:
    """Escape dollar signs, since matplotlib parses the text between two of them as a formula."""
    return str(label).replace("$", r"\$")


def format_series_labels(labels: Sequence[Hashable]) -> list[str]:
    """Return the text of each label for a legend or a marker."""
    texts = [escape_mathtext(text) for text in shorten_unique_labels(labels)]
    # A legend omits a label that starts with an underscore.
    return [f" {text}" if text.startswith("_") else text for text in texts]


def describe_returns(sample: Sample) -> str:
    """Return the name of the quantity that `sample` regresses, such as "excess return"."""
    quantity = "log return" if sample.units.return_unit.is_log else "return"
    is_excess = sample.rf_description or sample.assets_were_excess
    return f"excess {quantity}" if is_excess else quantity


def prefix_frequency(noun: str, sample: Sample) -> str:
    """Return `noun` after the sample's frequency, if it has one, as in "monthly returns"."""
    frequency = sample.calendar.frequency
    if frequency.code in ("irregular", "undated"):
        return noun
    return f"{frequency.alias if frequency.bar_nanoseconds else frequency.description} {noun}"
