"""Select the asset column and the date column of an event table."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pandas_capm.errors import CapmError, CapmWarning
from pandas_capm.numeric import NUMERIC_DTYPE_KINDS
from pandas_capm.timeseries.clock_times import split_time_zone
from pandas_capm.timeseries.parsing import parse_dates
from pandas_capm.timeseries.session_codes import normalize_text, split_session_code

# The patterns match the whole of a normalized header. The asset's are in order of priority.
_ASSET_PATTERNS = (
    "asset",
    "ticker|symbol|permno|ric|isin|cusip",
    "stock|security|id",
    "firm|company|name",
)
# These take priority over all other date headers, in this order.
_STANDARD_DATE_PATTERNS = ("event ?date", "date")
# These identify a date column whatever its cells contain, as they may be row labels.
_DATE_PATTERN = r".*\b(date|day)\b.*|.*date|anndats|rdq|datum|fecha"
_PREFIX = r"(date ?(of )?)?((first|deal|earnings|event|press) ?)?"
_SUFFIX = r"( ?(date|day|dt|on|at|time|datetime|timestamp|act|utc|gmt|et))*"
_ANNOUNCEMENT_PATTERN = (
    rf"{_PREFIX}(announce(d|ment)?|ann|anndats|rdq|earnings|news|released?){_SUFFIX}"
)
_OTHER_EVENT_PATTERN = (
    rf"{_PREFIX}(reported|filed|published|disclosed|declared){_SUFFIX}"
    r"|(event )?(datetime|timestamp)( .*)?"
)
# The dates that follow an announcement.
_FOLLOW_UP_PATTERN = r".*\b(complet|clos|effective|fil(ed|ing)|record|pay|settle|withdraw).*"
# The dates of an accounting period, or of the table itself.
_METADATA_PATTERN = r".*(fiscal|period|(quarter|qtr|year|fy) ?end|datadate|pends|update).*"
_MAX_EXAMINED_CELLS = 20
_MIN_EVENT_YEAR = 1925  # A smaller serial number is more likely to be an amount.
_RENAME_ADVICE = 'Rename the column that has the dates of the events to "event date".'


class DateColumn(NamedTuple):
    """The column that has the dates of the events."""

    column_index: int
    other_headers: list[Hashable]  # of the other columns that contain dates
    warning: CapmWarning | None  # if one of those could be the intended column


def find_role_columns(role: str, headers: Sequence[Any]) -> list[int]:
    """Return the indices of the headers that can denote `role`, which is "asset" or "date"."""
    if role == "date":
        return _match_headers(headers, _DATE_PATTERN, _ANNOUNCEMENT_PATTERN, _OTHER_EVENT_PATTERN)
    return _match_first_pattern(headers, _ASSET_PATTERNS)


def select_asset_column(frame: pd.DataFrame, preferred_header: Hashable) -> int | None:
    """Return the index of the asset column, or None. Raise CapmError if it is ambiguous.

    `preferred_header`, such as the name of a panel's asset column, overrides the patterns.
    """
    headers = list(frame.columns)
    if preferred_header is not None and preferred_header in headers:
        return headers.index(preferred_header)
    indices = find_role_columns("asset", headers)
    if len(indices) > 1:
        raise CapmError(
            _describe_candidates(frame, indices, "asset"),
            'Keep one of them, and give the others an unrelated name such as "note".',
        )
    return indices[0] if indices else None


def select_date_column(frame: pd.DataFrame) -> DateColumn | None:
    """Return the date column, or None. Raise CapmError if several are equally likely."""
    headers = list(frame.columns)
    named_indices = find_role_columns("date", headers)
    if len(named_indices) == 0:
        return None
    standard_indices = _match_first_pattern(headers, _STANDARD_DATE_PATTERNS)
    dated_indices = [
        index
        for index, (_, cells) in enumerate(frame.items())
        if [index] == standard_indices or _contains_dates(cells, index in named_indices)
    ]
    candidates = [index for index in named_indices if index in dated_indices]
    candidates = _remove_secondary_dates(headers, candidates) or named_indices
    # A header with the word "date" is preferred to one without, such as "Announced".
    explicit_indices = [
        index for index in _match_headers(headers, _DATE_PATTERN) if index in candidates
    ]
    best_indices = standard_indices or explicit_indices or candidates
    if len(best_indices) > 1:
        raise CapmError(_describe_candidates(frame, best_indices, "date"), _RENAME_ADVICE)

    (date_index,) = best_indices
    other_indices = [index for index in dated_indices if index != date_index]
    warning = _build_alternative_warning(frame, date_index, other_indices)
    return DateColumn(date_index, [headers[index] for index in other_indices], warning)


def _match_headers(headers: Sequence[Any], *patterns: str) -> list[int]:
    """Return the indices of the headers that match any of `patterns`."""
    pattern = "|".join(patterns)
    return [
        index
        for index, header in enumerate(headers)
        if re.fullmatch(pattern, normalize_text(header))
    ]


def _match_first_pattern(headers: Sequence[Any], patterns: Sequence[str]) -> list[int]:
    """Return the indices of the headers that match the first pattern that has any match."""
    for pattern in patterns:
        if indices := _match_headers(headers, pattern):
            return indices
    return []


def _remove_secondary_dates(headers: Sequence[Any], indices: list[int]) -> list[int]:
    """Remove period ends, and the dates that follow an announcement, unless no other remains."""
    secondary_indices = _match_headers(headers, _METADATA_PATTERN)
    if set(indices) & set(_match_headers(headers, _ANNOUNCEMENT_PATTERN)):
        secondary_indices += _match_headers(headers, _FOLLOW_UP_PATTERN)
    return [index for index in indices if index not in secondary_indices] or indices


def _build_alternative_warning(
    frame: pd.DataFrame, date_index: int, other_indices: list[int]
) -> CapmWarning | None:
    """Return a warning if another column could be the events' dates, and has different days."""
    headers = list(frame.columns)
    if date_index in _match_headers(headers, _STANDARD_DATE_PATTERNS[0]):
        return None
    alternatives = _remove_secondary_dates(headers, [date_index, *other_indices])
    if date_index in _match_headers(headers, *_STANDARD_DATE_PATTERNS, _ANNOUNCEMENT_PATTERN):
        announcement_indices = _match_headers(headers, _ANNOUNCEMENT_PATTERN)
        alternatives = [index for index in alternatives if index in announcement_indices]
    for index in alternatives:
        if index == date_index:
            continue
        if not _parse_days(frame.iloc[:, index]).equals(_parse_days(frame.iloc[:, date_index])):
            return CapmWarning(
                f"the dates of the events are from the column {headers[date_index]!r}, but "
                f"{headers[index]!r} has different dates.",
                _RENAME_ADVICE,
            )
    return None


def _contains_dates(cells: pd.Series[Any], allow_numbers: bool) -> bool:
    """Return whether most of the first cells of a column denote a day."""
    if cells.dtype.kind in NUMERIC_DTYPE_KINDS and not allow_numbers:
        return False
    first_cells = cells.dropna().head(_MAX_EXAMINED_CELLS)
    first_cells = first_cells[[str(cell).strip() != "" for cell in first_cells]]
    days = _parse_days(first_cells, allow_numbers)
    return bool(2 * (days.year >= _MIN_EVENT_YEAR).sum() > len(days))


def _parse_days(cells: pd.Series[Any], allow_numbers: bool = True) -> pd.DatetimeIndex:
    """Return each cell's day, or NaT. The result is only for comparing the columns."""
    texts = [split_time_zone(split_session_code(str(cell))[0])[0] for cell in cells]
    options: dict[str, Any] = {"dayfirst": False, "serials": allow_numbers}
    try:
        last_days = parse_dates(texts, numbers=allow_numbers, **options)
        first_days = parse_dates(texts, numbers=allow_numbers, period_starts=True, **options)
    except CapmError:  # The column mixes day-first and month-first dates.
        return pd.DatetimeIndex([pd.Timestamp.max] * len(texts))
    return pd.DatetimeIndex(last_days.where(first_days == last_days)).normalize()


def _describe_candidates(frame: pd.DataFrame, indices: list[int], role: str) -> str:
    *headers, last_header = (repr(frame.columns[index]) for index in indices)
    return f"{', '.join(headers)} or {last_header} could be the {role} column of the event table."
