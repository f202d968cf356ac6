"""Trading days, compared with pandas' holiday rules and business-day ranges."""

import numpy as np
import pandas as pd
import pytest
from pandas.tseries import holiday

from pandas_capm.timeseries.trading_calendar import (
    count_trading_days,
    infer_trading_days_per_year,
    infer_weekmask,
)

HOLIDAY_RULES = [
    holiday.Holiday("New Year's Day", month=1, day=1, observance=holiday.sunday_to_monday),
    holiday.GoodFriday,
    holiday.USMemorialDay,
    holiday.USLaborDay,
    holiday.Holiday("Christmas Day", month=12, day=25),
]


def to_day_numbers(dates):
    return np.asarray(dates, dtype="datetime64[D]").view(np.int64)


def build_days(weekmask, start="2015-01-01", end="2016-12-31"):
    dates = pd.date_range(start, end)
    is_trading_day = [weekmask[weekday] == "1" for weekday in dates.day_of_week]
    return to_day_numbers(dates[is_trading_day])


def test_counts_match_pandas_holiday_rules():
    dates = pd.date_range("2000-01-01", "2030-12-31")
    holidays = holiday.AbstractHolidayCalendar(rules=HOLIDAY_RULES).holidays(dates[0], dates[-1])
    is_open = (dates.day_of_week < 5) & ~dates.isin(holidays)
    days = to_day_numbers(dates)
    np.testing.assert_array_equal(count_trading_days(days, days), is_open)

    bounds = np.sort(np.random.default_rng(0).integers(len(dates), size=(100, 2)))
    expected = [is_open[first : last + 1].sum() for first, last in bounds]
    assert count_trading_days(days[bounds[:, 0]], days[bounds[:, 1]]).tolist() == expected


def test_reversed_range_has_no_trading_days():
    assert count_trading_days(18_000, 17_990) == 0


def test_seven_day_market_has_no_holidays():
    first, last = to_day_numbers(["2020-01-01", "2020-12-31"])
    assert count_trading_days(first, last, "1111111") == 366


@pytest.mark.parametrize(
    ("weekmask", "days_per_year"),
    [("1111100", 252), ("1111001", 252), ("1111110", 303), ("1111111", 365)],
)
def test_infers_weekmask_and_annualization_factor(weekmask, days_per_year):
    days = build_days(weekmask)
    assert infer_weekmask(days) == weekmask
    assert infer_trading_days_per_year(days) == days_per_year


def test_occasional_saturdays_are_ignored():
    days = np.union1d(build_days("1111100"), build_days("0000010")[:10])
    assert infer_weekmask(days) == "1111100"


def test_weekly_data_default_to_five_day_weekmask():
    assert infer_weekmask(build_days("0010000")) == "1111100"


def test_changed_weekend_keeps_five_day_annualization_factor():
    sunday_to_thursday = build_days("1111001", end="2015-12-31")
    monday_to_friday = build_days("1111100", start="2016-01-01")
    days = np.concatenate([sunday_to_thursday, monday_to_friday])
    assert infer_weekmask(days) == "1111101"
    assert infer_trading_days_per_year(days) == 252
