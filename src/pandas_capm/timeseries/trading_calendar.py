"""Estimate the days on which a market was open, without knowing its exchange.

A *weekmask* is NumPy's string of seven digits from Monday to Sunday, with 1 for a trading day.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.kernels.arrays import IntArray
from pandas_capm.timeseries.frequency import DAYS_PER_WEEK, SUNDAY, Frequency, compute_weekdays

# The longest exchange holiday, in calendar days. A longer interval without rows is missing data.
MAX_CLOSURE_DAYS = 12
FIVE_DAY_WEEKMASK = "1111100"
# Keyed by the number of trading days in a week.
TRADING_DAYS_PER_YEAR = {5: 252.0, 6: 303.0, 7: 365.0}

_MIN_TRADING_DAYS_PER_WEEK = 5
# A trading weekday has more than this fraction of the rows of the most frequent weekday.
_MIN_WEEKDAY_FRACTION = 0.25
# The quantile of trading days per week that represents a week without holidays.
_FULL_WEEK_QUANTILE = 0.75
_CALENDAR_WEEKS = Frequency("W", SUNDAY)
_FIRST_HOLIDAY_YEAR = 1900
_LAST_HOLIDAY_YEAR = 2099


def infer_weekmask(days: IntArray) -> str:
    """Return the weekmask of the weekdays that occur regularly in the day numbers `days`.

    If fewer than five do, as in weekly data, the result is Monday to Friday.
    """
    row_counts = np.bincount(compute_weekdays(days), minlength=DAYS_PER_WEEK).tolist()
    threshold = _MIN_WEEKDAY_FRACTION * max(row_counts)
    weekmask = "".join("1" if row_count > threshold else "0" for row_count in row_counts)
    if weekmask.count("1") < _MIN_TRADING_DAYS_PER_WEEK:
        return FIVE_DAY_WEEKMASK
    return weekmask


def infer_trading_days_per_year(days: IntArray) -> float:
    """Return the annualization factor for daily data with the day numbers `days`."""
    days_per_week = infer_weekmask(days).count("1")
    if days_per_week > _MIN_TRADING_DAYS_PER_WEEK:
        # An exchange that changed its weekend has more weekdays in its weekmask than in any week.
        week_ordinals = _CALENDAR_WEEKS.compute_ordinals(np.unique(days))
        _, day_counts = np.unique(week_ordinals, return_counts=True)
        full_week_length = round(np.quantile(day_counts, _FULL_WEEK_QUANTILE))
        days_per_week = min(days_per_week, max(_MIN_TRADING_DAYS_PER_WEEK, full_week_length))
    return TRADING_DAYS_PER_YEAR[days_per_week]


def count_trading_days(first: Any, last: Any, week: str = FIVE_DAY_WEEKMASK) -> IntArray:
    """Count the trading days from `first` to `last` inclusive, or 0 where `last` is earlier.

    `first` and `last` are day numbers, or arrays of them that broadcast. `week` is a weekmask.
    Common holidays are not counted, unless the market trades on all seven days.
    """
    start_dates = np.asarray(first, "datetime64[D]")
    stop_dates = np.asarray(np.maximum(first, last + 1), "datetime64[D]")
    return np.asarray(np.busday_count(start_dates, stop_dates, busdaycal=_build_calendar(week)))


@cache
def _build_calendar(weekmask: str) -> np.busdaycalendar:
    if "0" not in weekmask:
        return np.busdaycalendar(weekmask)
    return np.busdaycalendar(weekmask, _list_common_holidays())


def _list_common_holidays() -> NDArray[np.datetime64]:
    """Return the widely observed holidays that can be the first or last day of a week or month."""
    years = np.arange(str(_FIRST_HOLIDAY_YEAR), str(_LAST_HOLIDAY_YEAR + 1), dtype="datetime64[Y]")

    def build_dates(month: int, day: int) -> NDArray[np.datetime64]:
        months = years.astype("datetime64[M]") + np.timedelta64(month - 1, "M")
        month_starts: NDArray[np.datetime64] = months.astype("datetime64[D]")
        return month_starts + np.timedelta64(day - 1, "D")

    new_years_day = build_dates(month=1, day=1)
    # New Year's Day is observed on Monday when it falls on a Sunday.
    observed_new_years_day = np.busday_offset(new_years_day, 0, "forward", weekmask="1111110")
    easter_offset = pd.offsets.Easter()
    easter = np.array([pd.Timestamp(year) + easter_offset for year in years], "datetime64[D]")
    good_friday = easter - np.timedelta64(2, "D")
    memorial_day = np.busday_offset(build_dates(month=5, day=31), 0, "backward", weekmask="Mon")
    labor_day = np.busday_offset(build_dates(month=9, day=1), 0, "forward", weekmask="Mon")
    christmas_day = build_dates(month=12, day=25)
    return np.concatenate(
        [new_years_day, observed_new_years_day, good_friday, memorial_day, labor_day, christmas_day]
    )
