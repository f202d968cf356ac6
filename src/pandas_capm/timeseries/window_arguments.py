"""Parse the arguments of `rolling`, `expanding` and `ewm`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from pandas_capm.argument_checks import build_value_error, parse_positive_number
from pandas_capm.errors import CapmError, Fix
from pandas_capm.numeric import is_number
from pandas_capm.timeseries.frequency import DAYS_PER_WEEK, MONTHS_PER_PERIOD, Frequency
from pandas_capm.timeseries.intervals import (
    NANOSECONDS_PER_DAY,
    Interval,
    parse_interval,
)
from pandas_capm.timeseries.time_index import INTRADAY, TimeIndex

MEAN_DAYS_PER_MONTH = 365.25 / 12
_MAX_DURATION_YEARS = 250
_MAX_DURATION_DAYS = _MAX_DURATION_YEARS * 366
_DAYS_PER_UNIT = {"D": 1, "W": DAYS_PER_WEEK}


class Duration(NamedTuple):
    """A length of time in exactly one of days, months and nanoseconds."""

    argument: Any  # the value that was parsed, for error messages
    days: int = 0
    months: int = 0
    nanoseconds: int = 0

    @property
    def approximate_days(self) -> float:
        return (
            self.days + self.months * MEAN_DAYS_PER_MONTH + self.nanoseconds / NANOSECONDS_PER_DAY
        )


class CalendarStep(NamedTuple):
    """A window ends at the last row of every `period_count` periods of `frequency`."""

    argument: Any  # the value that was parsed, for error messages
    frequency: Frequency
    period_count: int


def resolve_halflife(halflife: Any, span: Any, alpha: Any, com: Any) -> Any:
    """Return `halflife`, or its equivalent for whichever one of pandas' other decays is given."""
    decays = {"halflife": halflife, "span": span, "alpha": alpha, "com": com}
    passed = [f"{name}={value!r}" for name, value in decays.items() if value is not None]
    if len(passed) != 1:
        raise CapmError(
            "ewm() requires exactly one of halflife, span, alpha and com, but got "
            f"{' and '.join(passed) or 'none'}.",
            'For example, call ewm(halflife=126), ewm(halflife="6M") or ewm(span=60).',
        )
    if halflife is not None:
        return halflife

    if span is not None:
        if not (is_number(span) and 1 < span < math.inf):
            raise build_value_error("span", span, "a finite number greater than 1")
        alpha = 2 / (float(span) + 1)
    elif com is not None:
        alpha = 1 / (1 + parse_positive_number("com", com))
    if not (is_number(alpha) and 0 < alpha < 1):
        raise build_value_error("alpha", alpha, "a number greater than 0 and less than 1")
    return math.log(0.5) / math.log1p(-alpha)


def parse_duration(option: str, value: object) -> Duration:
    """Parse a duration such as "2h", "104W" or "5Y"."""
    interval = parse_interval(value)
    if interval is not None:
        _check_not_business_days(option, value, interval)
        if interval.code == "intraday":
            duration = Duration(value, nanoseconds=interval.count)
        elif interval.code in _DAYS_PER_UNIT:
            duration = Duration(value, days=interval.count * _DAYS_PER_UNIT[interval.code])
        else:
            duration = Duration(value, months=interval.count * MONTHS_PER_PERIOD[interval.code])
        if duration.approximate_days <= _MAX_DURATION_DAYS:
            return duration
    raise build_value_error(
        option,
        value,
        f"a number of periods, or a duration of up to {_MAX_DURATION_YEARS} years such as 2h, "
        "90D, 104W, 60M or 5Y",
    )


def parse_calendar_step(value: object) -> CalendarStep:
    """Parse a step such as "M", "2W" or "30min"."""
    interval = parse_interval(value)
    period_count = 1
    if interval is not None and interval.code != "intraday":
        period_count = interval.count
        if period_count > 1:
            _check_not_business_days("step", value, interval)
        interval = interval._replace(count=1)
    return CalendarStep(value, Frequency.from_interval(interval, "step", value), period_count)


def _check_not_business_days(option: str, value: object, interval: Interval) -> None:
    if interval.code == "B":
        raise CapmError(
            "counts business days, which include the market's holidays.",
            f"Pass the number {interval.count} to count the market's trading days.",
            subject=(option, value),
        )


def check_calendar(calendar: TimeIndex, option: str, value: Any, *, is_intraday: bool) -> None:
    """Raise CapmError unless the calendar has the dates or the times that an argument requires."""
    if not calendar.is_dated:
        raise CapmError(
            "requires dates, but the rows have no dates.",
            "Use a number of periods, or index the data by date.",
            subject=(option, value),
        )
    if is_intraday and calendar.frequency != INTRADAY:
        raise CapmError(
            f"requires intraday rows, but the sample is {calendar.frequency.description}.",
            "Use a number of periods, or a whole number of days.",
            subject=(option, value),
        )
    is_lowercase_month = isinstance(value, str) and value.strip().lstrip("0123456789 ") == "m"
    if is_lowercase_month and calendar.frequency == INTRADAY:
        raise CapmError(
            "is ambiguous for intraday rows.",
            "",
            Fix(option, f"{value.strip()}in", "for minutes"),
            Fix(option, value.upper(), "for months"),
            subject=(option, value),
        )
