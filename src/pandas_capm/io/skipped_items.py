"""Records of the sheets, tables and columns that a reader skipped, and their descriptions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

_MAX_ITEMS_PER_REASON = 6


class SkippedItem(NamedTuple):
    """A sheet, table or column that was not read."""

    description: str
    reason: str  # a clause that can follow "because"
    needs_warning: bool = False  # whether it may contain data that the user expects


def format_list(texts: Iterable[str], max_count: int = 12) -> str:
    """Join the first `max_count` unique texts with commas, and count the others."""
    unique_texts = list(dict.fromkeys(texts))
    listing = ", ".join(unique_texts[:max_count])
    if len(unique_texts) > max_count:
        return f"{listing} and {len(unique_texts) - max_count} more"
    return listing


def describe_skipped_items(items: Iterable[SkippedItem]) -> list[str]:
    """Return one phrase for each reason, such as "'Open', 'High' (it is another field)"."""
    descriptions_by_reason: dict[str, list[str]] = {}
    for item in items:
        descriptions_by_reason.setdefault(item.reason, []).append(item.description)
    return [
        f"{format_list(descriptions, _MAX_ITEMS_PER_REASON)} ({reason})"
        for reason, descriptions in descriptions_by_reason.items()
    ]
