"""Frequencies and period arithmetic.

A *day number* counts days from 1970-01-01. A period's *ordinal* numbers it consecutively among
the periods of its frequency.

The arithmetic uses NumPy directly: `PeriodIndex` gives the same periods, but adds 40 to 130 µs to
each conversion.
"""

from __future__ import annotations

import datetime as dt
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import build_value_error
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.timeseries.intervals import (
    NANOSECONDS_PER_DAY,
    Interval,
    format_nanoseconds,
    parse_interval,
)

WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
MONDAY = 0
FRIDAY = 4
SUNDAY = 6

DAYS_PER_WEEK = 7
MONTHS_PER_PERIOD = {"M": 1, "Q": 3, "Y": 12}
UNIX_EPOCH = dt.date(1970, 1, 1)
_UNIX_EPOCH_WEEKDAY = UNIX_EPOCH.weekday()
_MICROSECONDS_PER_DAY = 86_400_000_000

_PERIODS_PER_YEAR = {"W": 52.0, "M": 12.0, "Q": 4.0, "Y": 1.0}
_DESCRIPTIONS = {"D": "daily", "W": "weekly", "M": "monthly", "Q": "quarterly", "Y": "annual"}
_CODES_FINE_TO_COARSE = ("intraday", "D", "W", "irregular", "M", "Q", "Y")
_EXPECTED_ALIASES = (
    "D, W, M, Q, Y, an anchored alias such as W-WED or Q-NOV, or an intraday alias such as 5min"
)


class Frequency(NamedTuple):
    """The spacing of a series' rows.

    Attributes
    ----------
    code : str
        "D", "W", "M", "Q", "Y", "intraday", "irregular" or "undated".
    week_end_day : int
        The last weekday of a weekly period, where Monday is 0.
    months_early : int
        The months by which a fiscal quarter or year ends before the calendar one.
    bar_nanoseconds : int
        The length of a requested intraday period. It is 0 in the frequency of a series.
    """

    code: str
    week_end_day: int = SUNDAY
    months_early: int = 0
    bar_nanoseconds: int = 0

    @classmethod
    def from_alias(cls, value: object, option: str = "freq") -> Frequency:
        """Parse an offset, a timedelta or an alias such as "M", "monthly", "W-WED" or "5min".

        "W" means weeks that end on Friday. `option` names the argument in the error message.
        """
        return cls.from_interval(parse_interval(value), option, value)

    @classmethod
    def from_interval(cls, interval: Interval | None, option: str, value: object) -> Frequency:
        """Convert the result of `parse_interval(value)`, which must be a single period."""
        if interval is None:
            raise build_value_error(option, value, _EXPECTED_ALIASES)
        code, anchor = interval.code, interval.anchor
        if code == "intraday":
            if NANOSECONDS_PER_DAY % interval.count:
                raise build_value_error(option, value, "an interval that divides 24 hours evenly")
            return cls(code, bar_nanoseconds=interval.count)
        if anchor and anchor not in (WEEKDAYS if code == "W" else MONTHS):
            raise build_value_error(option, value, _EXPECTED_ALIASES)
        if interval.count > 1:
            raise _build_multiple_error(interval, option, value)

        if code == "W":
            return cls(code, WEEKDAYS.index(anchor) if anchor else FRIDAY)
        if not anchor:
            return cls("D" if code == "B" else code)
        first_month = MONTHS.index(anchor) + (0 if interval.is_anchored_at_start else 1)
        return cls(code, months_early=-first_month % MONTHS_PER_PERIOD[code])

    @property
    def alias(self) -> str:
        """The text that `from_alias` parses to this frequency."""
        if self.code == "W":
            return f"W-{WEEKDAYS[self.week_end_day]}"
        if self.months_early:
            return f"{self.code}-{MONTHS[-1 - self.months_early]}"
        if self.bar_nanoseconds:
            return format_nanoseconds(self.bar_nanoseconds)
        return self.code

    @property
    def description(self) -> str:
        """An adjective for messages, such as "monthly"."""
        return _DESCRIPTIONS.get(self.code, self.code)

    @property
    def periods_per_year(self) -> float | None:
        """The number of periods in a year, or None unless the frequency is W, M, Q or Y."""
        return _PERIODS_PER_YEAR.get(self.code)

    @property
    def month_count(self) -> int:
        """The number of months in a period, or 0 unless the frequency is M, Q or Y."""
        return MONTHS_PER_PERIOD.get(self.code, 0)

    def is_coarser_than(self, other: Frequency) -> bool:
        """Return whether this frequency has the longer periods. Neither may be undated."""
        return _CODES_FINE_TO_COARSE.index(self.code) > _CODES_FINE_TO_COARSE.index(other.code)

    def compute_ordinals(self, days: IntArray) -> IntArray:
        """Return the ordinal of the period that contains each day number.

        Unless the frequency is W, M, Q or Y, the ordinals are `days` itself.
        """
        if self.code == "W":
            first_day_of_week_zero = self.week_end_day - _UNIX_EPOCH_WEEKDAY - (DAYS_PER_WEEK - 1)
            return (days - first_day_of_week_zero) // DAYS_PER_WEEK
        month_count = self.month_count
        if month_count == 0:
            return days
        months = days.view("datetime64[D]").astype("datetime64[M]").view(np.int64)
        if month_count == 1:
            return months
        return (months + self.months_early) // month_count

    def compute_end_days(self, keys: IntArray) -> IntArray:
        """Return the day number of the last day of each period. `keys` are period ordinals."""
        if self.code == "W":
            last_day_of_week_zero = self.week_end_day - _UNIX_EPOCH_WEEKDAY
            return keys * DAYS_PER_WEEK + last_day_of_week_zero
        if self.month_count == 0:
            return keys
        next_period_starts = (keys + 1) * self.month_count - self.months_early
        return next_period_starts.view("datetime64[M]").astype("datetime64[D]").view(np.int64) - 1

    def compute_start_days(self, keys: IntArray) -> IntArray:
        """Return the day number of the first day of each period. `keys` are period ordinals."""
        return self.compute_end_days(keys - 1) + 1


def _build_multiple_error(interval: Interval, option: str, value: object) -> CapmError:
    """Return the error for a frequency of several periods, such as "2W"."""
    code = "D" if interval.code == "B" else interval.code
    fix = Fix(option, code)
    if code == "D" and interval.count in (5, DAYS_PER_WEEK):
        fix = Fix(option, "W", "for weeks that end on Friday")
    for longer_code, month_count in MONTHS_PER_PERIOD.items():
        if month_count == interval.count * MONTHS_PER_PERIOD.get(code, 0):
            fix = Fix(option, longer_code, "for periods that end in December")
    return CapmError(
        f"groups {interval.count} periods, so its result would depend on the period in which the "
        "data start.",
        "Resample the data first.",
        fix,
        subject=(option, value),
    )


def compute_weekdays(days: IntArray) -> IntArray:
    """Return the weekday of each day number, where Monday is 0."""
    return (days + _UNIX_EPOCH_WEEKDAY) % DAYS_PER_WEEK


def to_day_number(date: pd.Timestamp) -> int:
    """Return the day number of a timestamp's local date."""
    return (date.date() - UNIX_EPOCH).days


def format_day(day: int | np.integer) -> str:
    """Format a day number as YYYY-MM-DD."""
    return str(np.datetime64(int(day), "D"))


def to_datetime_index(days: IntArray) -> pd.DatetimeIndex:
    """Convert day numbers to midnight timestamps with microsecond resolution."""
    return pd.DatetimeIndex((days * _MICROSECONDS_PER_DAY).view("datetime64[us]"), copy=False)
