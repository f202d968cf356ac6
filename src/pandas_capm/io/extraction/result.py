"""The result of an extraction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from pandas_capm.io.skipped_items import SkippedItem

_Data = TypeVar("_Data")


@dataclass(frozen=True)
class Extraction(Generic[_Data]):
    """Extracted data, with what the user must be told about how they were read."""

    data: _Data
    notes: tuple[str, ...]  # the conversions and corrections that were applied
    skipped_items: tuple[SkippedItem, ...]  # from all four steps
