"""Parse the cells of an event table's time column: clock times and session codes."""

from __future__ import annotations

import datetime as dt
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.numeric import is_missing_marker
from pandas_capm.timeseries.clock_times import parse_time_of_day, parse_time_zone, split_time_zone
from pandas_capm.timeseries.session_codes import normalize_text, parse_session_code

SECONDS_PER_HOUR = 3600
NOON_SECONDS = 12 * SECONDS_PER_HOUR
# From 1:00 until 6:00, a time without AM or PM is more likely to be in the afternoon.
_MIN_AMBIGUOUS_SECONDS = 1 * SECONDS_PER_HOUR
_MAX_AMBIGUOUS_SECONDS = 6 * SECONDS_PER_HOUR

_UNKNOWN_TIME_PATTERN = re.compile(r"tns|tbd|tba|unknown|unconfirmed|(time )?not supplied")
# "1605", "160500", "16.05" or "16h05", which may be followed by AM, PM or a time zone.
_COMPACT_TIME_PATTERN = re.compile(
    r"\s*(?P<hour>\d\d?)[.h]?(?P<minute>\d\d)(?P<second>\d\d)??(?:\s*(?:h|hrs|uhr))?"
    r"(?P<suffix>\s*[a-z].*|\s*)",
    re.IGNORECASE,
)
_YEAR_PATTERN = re.compile(r"(19[6-9]\d|20[0-3]\d)(\.0)?")
_MERIDIEM_PATTERN = re.compile(r"\d\s*[ap]\.?m\b", re.IGNORECASE)
_ONE_DIGIT_HOUR_PATTERN = re.compile(r"(?<![\d:])\d:\d\d")


class CellTimes(NamedTuple):
    """The contents of a time column, with one value per event."""

    seconds: FloatArray  # since midnight, or 0 if there is no clock time
    zones: NDArray[np.object_]  # a zone, its name or None
    codes: NDArray[np.object_]  # a `SessionCode` or None
    is_unrecognized: BoolArray
    cells: NDArray[np.object_]  # with a time such as 1605 rewritten as "16:05"


def parse_time_cells(cells: pd.Series[Any]) -> CellTimes:
    """Parse a time column. A column of years, such as 2016, has no times."""
    indices, unique_cells = pd.factorize(cells)
    cell_list = unique_cells.tolist()
    if not all(_YEAR_PATTERN.fullmatch(str(cell)) for cell in cell_list):
        has_hours = normalize_text(cells.name) == "hour"
        cell_list = [_insert_colons(cell, has_hours) for cell in cell_list]
    # `factorize` gives a missing cell the index -1, which selects the appended blank.
    parsed_cells = [_parse_time_cell(cell) for cell in [*cell_list, ""]]
    seconds, zones, codes, is_unrecognized, values = np.array(parsed_cells, object)[indices].T
    return CellTimes(seconds.astype(float), zones, codes, is_unrecognized.astype(bool), values)


def is_ambiguous_hour(seconds: Any) -> Any:
    """Return whether each time of day could be an afternoon time that lacks its PM."""
    return (seconds >= _MIN_AMBIGUOUS_SECONDS) & (seconds < _MAX_AMBIGUOUS_SECONDS)


def has_explicit_clock(cell: Any, zone: Any) -> bool:
    """Return whether a time has AM or PM, or is in UTC or at a fixed offset from it."""
    is_fixed_offset = zone is not None and isinstance(parse_time_zone(zone), dt.timezone)
    return is_fixed_offset or bool(_MERIDIEM_PATTERN.search(str(cell)))


def has_one_digit_hour(cell: Any) -> bool:
    """Return whether `cell` is text with a time such as "4:05", as opposed to "04:05"."""
    return isinstance(cell, str) and bool(_ONE_DIGIT_HOUR_PATTERN.search(cell))


def _insert_colons(cell: Any, has_hours: bool) -> Any:
    """Rewrite a time such as 1605 or 16.05 as "16:05", and return any other cell unchanged."""
    text = str(cell).strip()
    if re.fullmatch(r"0\.\d+", text):  # a fraction of a day
        return float(text)
    text = re.sub(r"^(\d+)\.0$", r"\1", text)
    if re.fullmatch(r"\d\d?\.\d", text):  # The number 8.30 has lost its last digit.
        text += "0"
    elif re.fullmatch(r"\d\d?", text) and (has_hours or isinstance(cell, float)):
        text += "00"
    match = _COMPACT_TIME_PATTERN.fullmatch(text)
    if match is None:
        return cell
    fields = filter(None, match.group("hour", "minute", "second"))
    time_text = ":".join(fields) + match["suffix"]
    return cell if parse_time_of_day(split_time_zone(time_text)[0]) is None else time_text


def _parse_time_cell(cell: Any) -> tuple[float, Any, str | None, bool, Any]:
    """Return one event's value for each field of `CellTimes`."""
    local_time, zone = split_time_zone(cell)
    seconds = parse_time_of_day(local_time)
    if seconds is not None:
        return seconds, zone, None, False, cell
    code = parse_session_code(cell)
    is_blank = is_missing_marker(str(cell)) or _UNKNOWN_TIME_PATTERN.fullmatch(normalize_text(cell))
    return 0.0, None, code, code is None and not is_blank, cell
