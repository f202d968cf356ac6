"""Test whether a set of dates resembles a calendar, to choose between two readings of them."""

from __future__ import annotations

import numpy as np

from pandas_capm.timeseries.date_fields import DatetimeArray
from pandas_capm.timeseries.frequency import FRIDAY, Frequency, compute_weekdays
from pandas_capm.timeseries.frequency_inference import infer_frequency_code

_MIN_DATE_COUNT = 3
_MIN_COVERAGE = 0.8
_MIN_UNIQUE_FRACTION = 0.9
# Some exchanges have an occasional session on a Saturday.
_MAX_WEEKEND_FRACTION = 0.05


def find_regular_frequency(dates: DatetimeArray) -> str | None:
    """Return the frequency code if `dates` fill most periods of their range once, or else None.

    Their order, exact repeats and NaT are ignored.
    """
    unique_dates = np.unique(dates[~np.isnat(dates)].astype("M8[D]"))
    if len(unique_dates) < _MIN_DATE_COUNT:
        return None
    days = unique_dates.view(np.int64)
    code = infer_frequency_code(days, 1, is_unique=True)
    ordinals = np.unique(Frequency(code).compute_ordinals(days))
    period_count = int(ordinals[-1] - ordinals[0]) + 1
    if code == "D" and np.mean(compute_weekdays(days) > FRIDAY) <= _MAX_WEEKEND_FRACTION:
        period_count = int(np.busday_count(unique_dates[0], unique_dates[-1] + 1))
    min_count = max(_MIN_COVERAGE * period_count, _MIN_UNIQUE_FRACTION * len(days))
    return code if len(ordinals) >= min_count else None
