"""The `market_close` option, and the conversion of event times to the exchange's time zone."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.analysis.events.time_cells import (
    NOON_SECONDS,
    has_explicit_clock,
    has_one_digit_hour,
    is_ambiguous_hour,
)
from pandas_capm.argument_checks import build_value_error
from pandas_capm.errors import CapmError, CapmWarning, Fix
from pandas_capm.timeseries.clock_times import parse_time_of_day, parse_time_zone, split_time_zone
from pandas_capm.timeseries.date_fields import SECONDS_PER_DAY

_EXAMPLE_ZONE = "America/New_York"


@dataclass(frozen=True)
class MarketClose:
    """The time of day at which the exchange's closing prices are set."""

    time_text: str
    time: pd.Timedelta  # since midnight
    zone: dt.tzinfo | None
    warning: CapmWarning | None  # if the time is implausibly early

    def __str__(self) -> str:
        return self.time_text if self.zone is None else f"{self.time_text} {self.zone}"


def parse_market_close(value: Any) -> MarketClose | None:
    """Parse a `datetime.time`, or text such as "16:00" or "16:00 America/New_York"."""
    if value is None:
        return None
    local_time, zone_name = split_time_zone(value)
    seconds = parse_time_of_day(local_time) if isinstance(value, str | dt.time) else None
    zone = None if zone_name is None else parse_time_zone(zone_name)
    if seconds is None or (zone is None and zone_name is not None):
        expected = f"a time such as 16:00, or with a time zone, such as 16:00 {_EXAMPLE_ZONE}"
        raise build_value_error("market_close", value, expected)
    warning = _check_early_close(value, seconds, zone)
    # A market that closes at midnight closes at the end of its day.
    time = pd.Timedelta(seconds=seconds or SECONDS_PER_DAY)
    return MarketClose(str(local_time).strip(), time, zone, warning)


def _check_early_close(value: Any, seconds: float, zone: dt.tzinfo | None) -> CapmWarning | None:
    """Raise CapmError for text such as "4:00", and return a warning for "04:00".

    An early close is valid in UTC, in which Tokyo closes at 06:30 and Wellington as early as 03:45.
    """
    if seconds == 0 or seconds >= NOON_SECONDS or has_explicit_clock(value, zone):
        return None
    hour, minute = divmod(int(seconds) // 60, 60)
    zone_suffix = "" if zone is None else f" {zone}"
    fixes = (
        Fix("market_close", f"{hour + 12}:{minute:02}{zone_suffix}", "for the afternoon"),
        Fix("market_close", f"{hour}:{minute:02} AM{zone_suffix}", "for the morning"),
    )
    if has_one_digit_hour(value):
        raise CapmError("could be AM or PM.", "", *fixes, subject=("market_close", value))
    if is_ambiguous_hour(seconds):
        return CapmWarning(f"the closing time {value} is assumed to be AM.", "", *fixes)
    return None


def convert_to_exchange_time(
    times: pd.DatetimeIndex, zones: NDArray[np.object_], close: MarketClose
) -> pd.DatetimeIndex:
    """Convert each time from its zone to that of `close`. One whose zone is None is unchanged."""
    converted_times = times.to_numpy().copy()
    zone_codes, zone_names = pd.factorize(zones)
    for zone_code, zone_name in enumerate(zone_names):
        zone = parse_time_zone(zone_name)
        if zone is None:
            raise CapmError(
                f"the event table has the unknown or ambiguous time zone {zone_name!r}.",
                f"Replace it with a UTC offset such as -05:00, or a name such as {_EXAMPLE_ZONE}.",
            )
        if close.zone is None:
            raise _build_missing_zone_error(close, zone)
        is_in_zone = zone_codes == zone_code
        # A time that a clock change repeats or skips is at night, far from any close.
        aware_times = times[is_in_zone].tz_localize(
            zone, ambiguous=np.zeros(is_in_zone.sum(), bool), nonexistent="shift_forward"
        )
        converted_times[is_in_zone] = aware_times.tz_convert(close.zone).tz_localize(None)
    return pd.DatetimeIndex(converted_times)


def _build_missing_zone_error(close: MarketClose, event_zone: dt.tzinfo) -> CapmError:
    zone_name = str(event_zone)
    if "/" not in zone_name or parse_time_zone(zone_name) is None:
        zone_name = _EXAMPLE_ZONE
    return CapmError(
        f"has no time zone, but the event table has times in {event_zone}.",
        "Add the name of the exchange's time zone after the time.",
        Fix("market_close", f"{close} {zone_name}", "if the exchange is in that zone"),
        subject=("market_close", str(close)),
    )
