"""Parse pandas' aliases, offsets and timedeltas, as in `freq`, `step`, `window` and `halflife`.

`to_offset` cannot parse the aliases, because pandas 3 rejects "M", "Q" and "Y".
"""

from __future__ import annotations

import datetime as dt
import re
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

IntervalLike: TypeAlias = str | dt.timedelta | np.timedelta64 | pd.offsets.BaseOffset

NANOSECONDS_PER_SECOND = 10**9
NANOSECONDS_PER_HOUR = 3_600 * NANOSECONDS_PER_SECOND
NANOSECONDS_PER_DAY = 24 * NANOSECONDS_PER_HOUR
# From the longest unit to the shortest.
_NANOSECONDS_BY_UNIT = {
    "h": NANOSECONDS_PER_HOUR,
    "min": 60 * NANOSECONDS_PER_SECOND,
    "s": NANOSECONDS_PER_SECOND,
    "ms": 10**6,
    "us": 10**3,
    "ns": 1,
}
# pandas' business, period-start and period-end variants all denote the same periods. The plurals
# are the keywords of `pd.DateOffset`.
_ALIASES_BY_UNIT = {
    "h": ("H", "HOURLY", "HOUR", "HOURS"),
    "min": ("MIN", "T", "MINUTE", "MINUTES"),
    "s": ("S", "SECOND", "SECONDS"),
    "us": ("US",),
    "ns": ("NS",),
    "B": ("B",),
    "D": ("D", "DAILY", "DAY", "DAYS"),
    "W": ("W", "WEEKLY", "WEEK", "WEEKS"),
    "M": ("M", "ME", "MS", "BM", "BME", "BMS", "MONTHLY", "MONTH", "MONTHS"),
    "Q": ("Q", "QE", "QS", "BQ", "BQE", "BQS", "QUARTERLY"),
    "Y": ("Y", "YE", "YS", "BY", "BYE", "BYS", "YEARLY", "A", "ANNUAL", "YEAR", "YEARS"),
}
_UNITS_BY_ALIAS = {alias: unit for unit, aliases in _ALIASES_BY_UNIT.items() for alias in aliases}
_PERIOD_START_ALIASES = ("QS", "BQS", "YS", "BYS")
_PATTERN = re.compile(r"(?P<count>[1-9]\d{0,5})?\s*(?P<alias>[A-Za-z]+)(?:-(?P<anchor>[A-Za-z]+))?")


class Interval(NamedTuple):
    """A multiple of a calendar period, or a length of clock time.

    Attributes
    ----------
    count : int
        The number of periods, or of nanoseconds if `code` is "intraday".
    code : str
        "B" for business days, "D", "W", "M", "Q", "Y" or "intraday".
    anchor : str
        The weekday or the month after the hyphen, in upper case, as in "QE-NOV".
    is_anchored_at_start : bool
        Whether periods start in the month `anchor`, as with "QS-DEC", instead of ending in it.
    """

    count: int  # type: ignore[assignment]
    code: str
    anchor: str = ""
    is_anchored_at_start: bool = False


def parse_interval(value: object) -> Interval | None:
    """Return the interval that an alias, an offset or a timedelta denotes, or None."""
    if isinstance(value, dt.timedelta | np.timedelta64):
        return _parse_timedelta(value)
    if isinstance(value, pd.offsets.BaseOffset):
        value = _format_offset(value)
    match = _PATTERN.fullmatch(value.strip()) if isinstance(value, str) else None
    if match is None:
        return None

    alias, anchor = match["alias"].upper(), (match["anchor"] or "").upper()
    # Case is ignored, except that "500ms" is milliseconds and "3MS" is months, as in pandas.
    unit = "ms" if match["count"] and match["alias"] == "ms" else _UNITS_BY_ALIAS.get(alias)
    count = int(match["count"] or 1)
    if unit is None or (anchor and unit not in ("W", "Q", "Y")):
        return None
    if unit in _NANOSECONDS_BY_UNIT:
        return _build_clock_interval(count * _NANOSECONDS_BY_UNIT[unit])
    return Interval(count, unit, anchor, alias in _PERIOD_START_ALIASES)


def format_nanoseconds(nanoseconds: int) -> str:
    """Format a length of clock time as an alias, such as "5min"."""
    return next(
        f"{nanoseconds // length}{unit}"
        for unit, length in _NANOSECONDS_BY_UNIT.items()
        if nanoseconds % length == 0
    )


def _parse_timedelta(value: dt.timedelta | np.timedelta64) -> Interval | None:
    try:
        nanoseconds = pd.Timedelta(value).value
    except (OverflowError, ValueError):
        return None
    return _build_clock_interval(nanoseconds) if nanoseconds > 0 else None


def _build_clock_interval(nanoseconds: int) -> Interval:
    day_count, remainder = divmod(nanoseconds, NANOSECONDS_PER_DAY)
    return Interval(nanoseconds, "intraday") if remainder else Interval(day_count, "D")


def _format_offset(offset: pd.offsets.BaseOffset) -> str:
    """Return the alias of an offset. A `DateOffset` has one only if it has a single keyword."""
    if type(offset) is pd.DateOffset and len(offset.kwds) == 1:
        ((keyword, count),) = offset.kwds.items()
        # A singular keyword, such as month=6, replaces a field of a date instead of adding to it.
        return f"{offset.n * count}{keyword}" if keyword.endswith("s") else ""
    if isinstance(offset, pd.offsets.Tick):
        return f"{offset.n}{offset.rule_code}"
    return offset.freqstr
