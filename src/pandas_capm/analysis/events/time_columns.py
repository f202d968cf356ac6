"""Find the columns that give the time of day of each event, and its zone."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.events.time_cells import CellTimes, parse_time_cells
from pandas_capm.errors import CapmError, CapmWarning
from pandas_capm.numeric import NUMERIC_DTYPE_KINDS
from pandas_capm.timeseries.clock_times import (
    ZONE_ABBREVIATIONS,
    parse_time_of_day,
    split_time_zone,
)
from pandas_capm.timeseries.session_codes import normalize_text, parse_session_code

# These patterns match the result of `normalize_text`.
_HEADER_ZONE_PATTERN = re.compile(rf" ({'|'.join(ZONE_ABBREVIATIONS)})$", re.IGNORECASE)
_TIME_HEADER_PATTERN = re.compile(
    r"(event|announce(ment)?|release|report|earnings|filing|local)? ?(time( of day)?|timing|hour)"
    r"|anntims"
)
# A column with such a header is a time column if its cells are times.
_POSSIBLE_TIME_HEADER_PATTERN = re.compile(
    r"time(?! ?(period|frame|window))|timing|session|^when$|am ?/? ?pm|amc|bmo"
    r"|(before|after).*(close|open|market)|before ?/ ?after"
)
_ZONE_HEADER_PATTERN = re.compile(r"time ?zone|tz")
# AMC and BMO are also tickers.
_COMPANY_HEADER_PATTERN = re.compile(r"name|company|issuer|ticker|symbol|peer|acquirer|target")
_MAX_EXAMINED_CELLS = 100


def read_time_columns(date_header: Any, other_columns: pd.DataFrame) -> CellTimes:
    """Read the columns of times, codes and time zones. A header may end in a zone, as "UTC"."""
    date_name, header_zone = _split_header(date_header)
    # A "Filing date" may have a "Filing time".
    paired_name = re.sub(r"date|\bday\b", "time", date_name)
    time_indices, zone_indices = [], []
    for index, header in enumerate(other_columns.columns):
        name, zone = _split_header(header)
        if name == paired_name or _TIME_HEADER_PATTERN.fullmatch(name):
            time_indices.append(index)
            header_zone = zone or header_zone
        elif _ZONE_HEADER_PATTERN.fullmatch(name):
            zone_indices.append(index)
    allow_clock_times = not time_indices
    for index, (_, cells) in enumerate(other_columns.items()):
        name, zone = _split_header(cells.name)
        is_possible = bool(_POSSIBLE_TIME_HEADER_PATTERN.search(name))
        if index not in time_indices and _contains_times(
            cells, allow_generic=is_possible, allow_clock_times=is_possible and allow_clock_times
        ):
            time_indices.append(index)
            header_zone = zone or header_zone

    zones = np.full(len(other_columns), header_zone, object)
    if zone_indices:
        zone_cells = other_columns.iloc[:, zone_indices[0]]
        zone_names = zone_cells.astype(str).str.strip().to_numpy(object)
        zones = np.where(zone_cells.notna() & (zone_names != ""), zone_names, zones)
    times = _merge_time_columns(other_columns.iloc[:, time_indices])
    return times._replace(zones=np.where(pd.isna(times.zones), zones, times.zones))


def build_unused_column_warning(other_columns: pd.DataFrame) -> CapmWarning | None:
    """Return a warning if a column seems to have times. Call this if no event has a time."""
    for header, cells in other_columns.items():
        if _TIME_HEADER_PATTERN.fullmatch(_split_header(header)[0]):
            continue  # The column was read, and has only midnights or unrecognized cells.
        if _contains_times(cells, allow_generic=True, allow_clock_times=True):
            return CapmWarning(
                f"the closing time has no effect, because the column {header!r} is not read as "
                "times of day.",
                f'If {header!r} has the times of the events, rename it to "time".',
            )
    return None


def _contains_times(cells: pd.Series[Any], *, allow_generic: bool, allow_clock_times: bool) -> bool:
    """Return whether most cells of a column with an unfamiliar header are times or their codes."""
    is_numeric = cells.dtype.kind in NUMERIC_DTYPE_KINDS
    if is_numeric or _COMPANY_HEADER_PATTERN.search(normalize_text(cells.name)):
        return False
    texts = [str(cell).strip() for cell in cells.dropna().head(_MAX_EXAMINED_CELLS)]
    match_count = sum(
        parse_session_code(text, allow_generic=allow_generic) is not None
        or (allow_clock_times and parse_time_of_day(split_time_zone(text)[0]) is not None)
        for text in texts
    )
    return 2 * match_count > len(texts) - texts.count("")


def _split_header(header: Any) -> tuple[str, str | None]:
    """Return a normalized header without the time zone at its end, and that zone or None."""
    name = normalize_text(header)
    match = _HEADER_ZONE_PATTERN.search(name)
    return (name[: match.start()], match[1].upper()) if match else (name, None)


def _merge_time_columns(candidates: pd.DataFrame) -> CellTimes:
    """Return the clock times of one column, together with the first code that each event has."""
    columns = [parse_time_cells(cells) for _, cells in candidates.items()]
    if not columns:
        return parse_time_cells(pd.Series(np.nan, candidates.index))
    timed_indices = [index for index, column in enumerate(columns) if column.seconds.any()]
    if len(timed_indices) > 1:
        first_header, second_header = candidates.columns[timed_indices[:2]]
        raise CapmError(
            f"both {first_header!r} and {second_header!r} could be the time column of the event "
            "table.",
            'Remove one of them, or give it an unrelated name such as "note".',
        )
    times = columns[timed_indices[0] if timed_indices else 0]
    codes = times.codes
    for column in columns:
        codes = np.where(pd.isna(codes), column.codes, codes)
    return times._replace(codes=codes, is_unrecognized=times.is_unrecognized & pd.isna(codes))
