"""Construction of a `TimeIndex` from pandas indexes with known frequencies."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from pandas_capm.errors import CapmError
from pandas_capm.timeseries.frequency import to_day_number
from pandas_capm.timeseries.time_index import DateRange, build_time_index

MONTH_ENDS = pd.date_range("2020-01-31", periods=12, freq="ME")


@pytest.mark.parametrize(
    ("pandas_alias", "code"),
    [
        ("5min", "intraday"),
        ("6h", "intraday"),
        ("B", "D"),
        ("W-WED", "W"),
        ("2W", "irregular"),
        ("BME", "M"),
        ("QS", "Q"),
        ("YE", "Y"),
    ],
)
def test_frequency_is_inferred_from_shuffled_incomplete_dates(pandas_alias, code):
    all_dates = pd.date_range("1960-01-01", periods=60, freq=pandas_alias)
    dates = all_dates[np.random.default_rng(0).permutation(60)[:45]]
    time_index = build_time_index(dates, "the assets")
    assert time_index.frequency.code == code
    assert time_index.labels.equals(dates.sort_values())
    assert dates[time_index.source_rows].equals(time_index.labels)


def test_days_are_local_dates():
    dates = pd.bdate_range("2020-01-06", periods=5)
    time_index = build_time_index(dates.tz_localize("Asia/Tokyo"), "the assets")
    assert time_index.timestamps.tolist() == dates.tolist()


def test_time_index_is_frozen():
    time_index = build_time_index(MONTH_ENDS, "the assets")
    with pytest.raises(dataclasses.FrozenInstanceError):
        time_index.days = time_index.ordinals


def test_fill_missing_periods_keeps_offset_from_period_end():
    dates = MONTH_ENDS - pd.Timedelta(days=10)
    time_index = build_time_index(dates.delete([3, 4]), "the assets")
    assert time_index.fill_missing_periods().labels.tolist() == dates.tolist()
    assert len(time_index) == 10


def test_start_dated_period_is_incomplete_until_its_last_trading_day():
    month_starts = pd.date_range("2020-01-01", periods=12, freq="MS")
    for as_of, expected in [("2020-10-29", 9), ("2020-10-30", 10)]:
        date_range = DateRange(as_of=to_day_number(pd.Timestamp(as_of)))
        time_index = build_time_index(month_starts, "the assets", date_range)
        assert date_range.count_complete_rows(time_index, "the assets") == expected


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (MONTH_ENDS.insert(0, pd.NaT), "a row of the assets has no date"),
        (MONTH_ENDS.append(MONTH_ENDS[:1]), "2020-01-31 appears more than once"),
        (MONTH_ENDS.insert(0, pd.Timestamp("2020-01-15")), "2020-01-15 and 2020-01-31 fall in"),
        (pd.Index(["2020-01-31", "Total"]), "include 'Total', which is not a valid date"),
        (pd.MultiIndex.from_product([MONTH_ENDS, ["A", "B"]]), "more than one varies"),
    ],
)
def test_invalid_index_raises(index, message):
    with pytest.raises(CapmError, match=message):
        build_time_index(index, "the assets")
