"""Describe how each file of a dataset was read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pandas_capm.io.address import format_file_name, split_address
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import describe_skipped_items

_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, eq=False)
class SourceDescription:
    """What was read from an address."""

    short_address: str
    content: str  # a plural noun, such as "prices"
    date_indices: Sequence[pd.Index[Any]]  # one for each table
    notes: Sequence[str]
    retrieval_note: str = ""  # empty unless the data were downloaded

    def format_text(self, last_date: str | None = None) -> str:
        """Return one line that mentions no row or data after the ISO date `last_date`."""
        date_indices, notes = self.date_indices, self.notes
        if last_date is not None:
            end_time = pd.Timestamp(last_date) + pd.Timedelta(days=1)
            date_indices = [
                dates[pd.DatetimeIndex(dates).tz_localize(None) < end_time]
                for dates in date_indices
            ]
            notes = [_remove_later_dates(note, last_date) for note in notes]
        clauses = [_describe_rows(self.content, date_indices), *notes, self.retrieval_note]
        return "; ".join(filter(None, clauses))


def _describe_rows(content: str, date_indices: Sequence[pd.Index[Any]]) -> str:
    row_count = max(map(len, date_indices))
    if row_count == 0:
        return f"no rows of {content} up to the valuation date"
    first_date = min(dates.min() for dates in date_indices if len(dates))
    last_date = max(dates.max() for dates in date_indices if len(dates))
    if row_count == 1:
        return f"1 row of {content}, {last_date:%Y-%m-%d}"
    return f"{row_count:,} rows of {content}, {first_date:%Y-%m-%d} to {last_date:%Y-%m-%d}"


def _remove_later_dates(note: str, last_date: str) -> str:
    """If `note` has a date after `last_date`, return the text before its list of dates, or ""."""
    if all(date <= last_date for date in _DATE_PATTERN.findall(note)):
        return note
    return _DATE_PATTERN.split(note)[0].rpartition(": ")[0]


def shorten_address(address: str) -> str:
    """Remove the directory from an address."""
    _, selector = split_address(address)
    return "::".join(filter(None, [format_file_name(address), selector]))


def describe_source(
    address: str,
    selection: TableSelection,
    extraction: Extraction[Any],
    content: str,
    date_indices: Sequence[pd.Index[Any]],
) -> SourceDescription:
    """Describe the rows, sheets, conversions and skipped items. `content` is a plural noun."""
    clauses = []
    sheet_names = list(filter(None, selection.sheet_names))
    if len(sheet_names) == 1:
        clauses.append(f"sheet {sheet_names[0]!r}")
    elif sheet_names:
        clauses.append(f"{len(sheet_names)} sheets")
    clauses += selection.tables[0].table.sheet.encoding.notes
    clauses += dict.fromkeys(extraction.notes)
    if extraction.skipped_items:
        clauses.append(f"skipped: {'; '.join(describe_skipped_items(extraction.skipped_items))}")
    return SourceDescription(
        shorten_address(address), content, date_indices, clauses, selection.retrieval_note
    )


def index_descriptions(
    descriptions: Iterable[SourceDescription], last_date: str | None = None
) -> dict[str, str]:
    """Map each short address to the text of its first description, up to `last_date`."""
    texts: dict[str, str] = {}
    for description in descriptions:
        texts.setdefault(description.short_address, description.format_text(last_date))
    return texts
