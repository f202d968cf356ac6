"""Assign intraday timestamps to bars of clock time.

As in pandas' `resample`, bars are counted from local midnight, and a bar includes the timestamp at
its start but not the one at its end.
"""

from __future__ import annotations

import datetime as dt

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import IntArray
from pandas_capm.timeseries.intervals import NANOSECONDS_PER_DAY
from pandas_capm.timeseries.time_index import INTRADAY, TimeIndex

# A low quantile of the intervals gives their grid, despite missing rows and a few extra ones.
_RESOLUTION_QUANTILE = 0.05


def get_time_zone(dates: TimeIndex) -> dt.tzinfo | None:
    """Return the time zone of the input's labels."""
    return getattr(dates.source_labels, "tz", None)


def compute_bar_ends(instants: IntArray, bar_length: int, time_zone: dt.tzinfo | None) -> IntArray:
    """Return the instant at which the bar of each instant ends. All three are nanoseconds."""
    return instants - _to_local_time(instants, time_zone) % bar_length + bar_length


def build_bar_index(bar_ends: IntArray, source_dates: TimeIndex) -> TimeIndex:
    """Return an index that labels each bar with its end, in the time zone of `source_dates`."""
    time_zone = get_time_zone(source_dates)
    labels = _to_timestamps(bar_ends, time_zone).rename(source_dates.labels.name)
    # A bar that ends at midnight belongs to the day before.
    days = _to_local_time(bar_ends - 1, time_zone) // NANOSECONDS_PER_DAY
    return TimeIndex(bar_ends, days, INTRADAY, labels)


def infer_resolution(dates: TimeIndex) -> int:
    """Return the nanoseconds between consecutive intraday rows where none is missing."""
    intervals = np.sort(np.diff(dates.ordinals))
    return int(intervals[int(_RESOLUTION_QUANTILE * len(intervals))])


def _to_timestamps(instants: IntArray, time_zone: dt.tzinfo | None) -> pd.DatetimeIndex:
    timestamps = pd.DatetimeIndex(instants.view("datetime64[ns]"))
    if time_zone is None:
        return timestamps
    return timestamps.tz_localize("UTC").tz_convert(time_zone)


def _to_local_time(instants: IntArray, time_zone: dt.tzinfo | None) -> IntArray:
    if time_zone is None:
        return instants
    return np.asarray(_to_timestamps(instants, time_zone).tz_localize(None).asi8)
