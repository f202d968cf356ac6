"""Parse times of day and time zones, which `parsing.py` does not return."""

from __future__ import annotations

import datetime as dt
import re
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd

from pandas_capm.timeseries.date_fields import SECONDS_PER_DAY

# A time, after any date, and then the name or the UTC offset of a time zone.
_ZONED_TIME_PATTERN = re.compile(
    r"(?P<local>.*?\d(?>:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[ap]\.?m\b\.?)?|\s*[ap]\.?m\b\.?))"
    r"\s*(?P<zone>[a-z+-].*?)\s*",
    re.IGNORECASE,
)
_TIME_PATTERN = re.compile(
    r"\s*(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r"\s*(?:(?P<meridiem>[ap])\.?m\.?)?\s*",
    re.IGNORECASE,
)
_OFFSET_PATTERN = re.compile(r"(?:UTC|GMT)?(?P<sign>[+-])(?P<hour>[01]?\d):?(?P<minute>[0-5]\d)?")
_UTC_NAMES = ("Z", "UTC", "GMT")
# Vendors write "EST" in summer too. Other abbreviations, such as "CST", name several zones.
_NEW_YORK_NAMES = ("ET", "EST", "EDT")
ZONE_ABBREVIATIONS = _UTC_NAMES + _NEW_YORK_NAMES
_MAX_TEXT_LENGTH = 100
_SECONDS_PER_HOUR = 3600
_SECONDS_PER_MINUTE = 60
_HOURS_PER_HALF_DAY = 12


def split_time_zone(cell: Any) -> tuple[Any, str | dt.tzinfo | None]:
    """Return a date or a time without its time zone, and that zone or its name, or None."""
    if isinstance(cell, dt.datetime | dt.time) and cell.tzinfo is not None:
        return cell.replace(tzinfo=None), cell.tzinfo
    is_short_text = isinstance(cell, str) and len(cell) <= _MAX_TEXT_LENGTH
    if is_short_text and (match := _ZONED_TIME_PATTERN.fullmatch(cell)):
        return match["local"], match["zone"]
    return cell, None


def parse_time_zone(zone: str | dt.tzinfo) -> dt.tzinfo | None:
    """Return the zone of an IANA name, a UTC offset or a known abbreviation, or else None."""
    if not isinstance(zone, str):
        return zone
    name = zone.strip().upper()
    if name in _UTC_NAMES:
        return dt.UTC
    if name in _NEW_YORK_NAMES:
        return ZoneInfo("America/New_York")
    if match := _OFFSET_PATTERN.fullmatch(name):
        offset = dt.timedelta(hours=int(match["hour"]), minutes=int(match["minute"] or 0))
        return dt.timezone(-offset if match["sign"] == "-" else offset)
    if "/" not in zone:
        return None
    try:
        return ZoneInfo(zone.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def parse_time_of_day(cell: Any) -> float | None:
    """Return the seconds from midnight to a time without a zone, or None if `cell` is not one.

    A time is text such as "16:05" or "4pm", a time, the time of a datetime, or a duration of up to
    one day. A float below 1 is a fraction of a day, as in Excel.
    """
    if cell is pd.NaT:
        return None
    if isinstance(cell, dt.datetime | dt.time):
        seconds = _count_seconds(cell.hour, cell.minute, cell.second + cell.microsecond / 1e6)
    elif isinstance(cell, dt.timedelta):
        seconds = cell.total_seconds()
    elif isinstance(cell, float) and 0 <= cell < 1:
        seconds = round(cell * SECONDS_PER_DAY)
    elif isinstance(cell, str):
        return _parse_time_text(cell)
    else:
        return None
    return seconds if 0 <= seconds <= SECONDS_PER_DAY else None


def _parse_time_text(text: str) -> float | None:
    match = _TIME_PATTERN.fullmatch(text)
    if match is None or not (match["minute"] or match["meridiem"]):
        return None
    hour = int(match["hour"])
    if match["meridiem"]:
        if hour > _HOURS_PER_HALF_DAY:
            return None
        hour %= _HOURS_PER_HALF_DAY
        if match["meridiem"].lower() == "p":
            hour += _HOURS_PER_HALF_DAY
    seconds = _count_seconds(hour, int(match["minute"] or 0), float(match["second"] or 0))
    return seconds if seconds <= SECONDS_PER_DAY else None


def _count_seconds(hour: int, minute: int, second: float) -> float:
    return _SECONDS_PER_HOUR * hour + _SECONDS_PER_MINUTE * minute + second
