"""Period arithmetic, compared with pandas' `Period`."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm.errors import CapmError
from pandas_capm.timeseries.frequency import (
    WEEKDAYS,
    Frequency,
    compute_weekdays,
    format_day,
    to_datetime_index,
    to_day_number,
)

# The range includes negative day numbers and the leap years 1968 and 1972.
DATES = pd.date_range("1967-11-15", "1973-02-15")
ALIASES = ["D", "M", "Q", "Y", *(f"W-{weekday}" for weekday in WEEKDAYS)]


def to_day_numbers(dates):
    return (dates - pd.Timestamp("1970-01-01")).days.to_numpy(np.int64)


@pytest.mark.parametrize("alias", ALIASES)
def test_periods_match_pandas(alias):
    frequency = Frequency.from_alias(alias)
    ordinals = frequency.compute_ordinals(to_day_numbers(DATES))
    periods = DATES.to_period(alias)

    assert frequency.alias == alias
    np.testing.assert_array_equal(np.diff(ordinals), np.diff(periods.asi8))
    expected_starts = to_day_numbers(periods.start_time)
    np.testing.assert_array_equal(frequency.compute_start_days(ordinals), expected_starts)
    expected_ends = to_day_numbers(periods.end_time.normalize())
    np.testing.assert_array_equal(frequency.compute_end_days(ordinals), expected_ends)


def test_day_number_conversions_match_pandas():
    days = to_day_numbers(DATES)
    np.testing.assert_array_equal(compute_weekdays(days), DATES.day_of_week)
    assert to_datetime_index(days).tolist() == DATES.tolist()
    assert format_day(days[0]) == "1967-11-15"


def test_day_number_uses_local_date():
    assert to_day_number(pd.Timestamp("1970-01-02 01:00", tz="Asia/Tokyo")) == 1


@pytest.mark.parametrize(
    ("text", "expected_alias"),
    [
        ("B", "D"),
        ("W", "W-FRI"),
        (" weekly-wed ", "W-WED"),
        ("ME", "M"),
        ("BMS", "M"),
        ("quarterly", "Q"),
        ("annual", "Y"),
    ],
)
def test_alias_is_normalized(text, expected_alias):
    assert Frequency.from_alias(text).alias == expected_alias


@pytest.mark.parametrize("text", ["", "SME", "W-DEC", "Q-FRI", "M-FRI", "7min", 12, None])
def test_unsupported_alias_raises(text):
    with pytest.raises(CapmError, match=f"step must be .*, not {text!r}"):
        Frequency.from_alias(text, "step")
