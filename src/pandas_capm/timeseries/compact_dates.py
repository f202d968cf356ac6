"""Read integers as dates without separators, such as 61101 for YYMMDD without its leading zero."""

from __future__ import annotations

import datetime as dt
from typing import NamedTuple

import numpy as np

from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.timeseries.date_fields import (
    MAX_SERIAL,
    MIN_SERIAL,
    DateFields,
    DatetimeArray,
    expand_two_digit_years,
)
from pandas_capm.timeseries.frequency import DAYS_PER_WEEK, MONTHS_PER_PERIOD
from pandas_capm.timeseries.regularity import find_regular_frequency

COMPACT_FORMATS = ("YYMMDD", "DDMMYY", "MMDDYY", "DDMMYYYY", "MMDDYYYY")
# These are accepted only if they give every month or quarter. October 2020 is 2020.1 as a number.
PERIOD_FORMATS = ("YYYY.MM", "YYYYQ")
# The formats that `parse_dates` reads.
_STANDARD_FORMAT = "a serial number or YYYYMM"
# A date column may also contain a mistyped date, or statistics below the table.
_MIN_VALID_FRACTION = 0.9
# So many serial numbers are unlikely to be valid as YYMMDD by chance.
_MIN_IRREGULAR_COUNT = 6


class DateReading(NamedTuple):
    """The dates that a column of numbers denotes in one format."""

    date_format: str
    dates: DatetimeArray  # NaT where a number is invalid
    is_regular: bool


def extract_compact_fields(numbers: FloatArray, date_format: str) -> DateFields:
    """Split finite `numbers` as one of the formats above. Leading zeros are implied."""
    if date_format in PERIOD_FORMATS:
        return _extract_period_fields(numbers, is_quarterly=date_format == "YYYYQ")

    def extract_digits(letter: str) -> FloatArray:
        following_digit_count = len(date_format) - 1 - date_format.rindex(letter)
        return np.asarray(numbers // 10**following_digit_count % 10 ** date_format.count(letter))

    years = extract_digits("Y")
    if date_format.count("Y") == 2:
        years = expand_two_digit_years(years)
    is_valid = (numbers % 1 == 0) & (numbers > 0) & (numbers < 10 ** len(date_format))
    fields = DateFields.allocate_empty(len(numbers))
    fields.year[:] = np.where(is_valid, years, 0)
    fields.month[:] = extract_digits("M")
    fields.day[:] = extract_digits("D")
    fields.resolve_periods(period_starts=False)
    return fields


def _extract_period_fields(numbers: FloatArray, *, is_quarterly: bool) -> DateFields:
    month_count = MONTHS_PER_PERIOD["Q" if is_quarterly else "M"]
    digits = numbers if is_quarterly else (100 * numbers).round(6)
    years, periods = np.divmod(digits, 10 if is_quarterly else 100)
    fields = DateFields.allocate_empty(len(numbers))
    fields.year[:] = np.where(periods % 1 == 0, years, 0)
    fields.month[:] = month_count * periods
    fields.period_months[:] = month_count
    fields.resolve_periods(period_starts=False)
    return fields


def list_best_readings(
    numbers: FloatArray, standard_dates: DatetimeArray, *, has_date_heading: bool
) -> list[DateReading]:
    """Return the most plausible readings of `numbers`, or none if `standard_dates` are the best.

    `numbers` are finite and unique, and `standard_dates` are their dates from `parse_dates`. A
    result with several readings means that the column is ambiguous.
    """
    if numbers[0] < MIN_SERIAL and np.ptp(numbers) == len(numbers) - 1:
        return []  # These are a counter or years.
    readings = [
        reading
        for date_format in COMPACT_FORMATS + PERIOD_FORMATS
        if (reading := _read_compact_dates(numbers, date_format, has_date_heading))
    ]
    if readings and _is_plausible(standard_dates):
        is_regular = find_regular_frequency(standard_dates) is not None
        readings = [
            reading for reading in readings if _can_replace_standard(reading, is_regular, numbers)
        ]
        if readings:
            readings.insert(0, DateReading(_STANDARD_FORMAT, standard_dates, is_regular))
    return [reading for reading in readings if reading.is_regular] or readings


def choose_reading(
    readings: list[DateReading], number: float, dayfirst: bool | None
) -> DateReading:
    """Return the one of `readings` that `dayfirst` leaves. `number` is the column's first.

    Raises
    ------
    CapmError
        If readings with different dates remain.
    """
    has_both_orders = {"DD", "MM"} <= {reading.date_format[:2] for reading in readings}
    if has_both_orders and dayfirst is not None:
        prefix = "DD" if dayfirst else "MM"
        readings = [reading for reading in readings if reading.date_format.startswith(prefix)]
    if len({reading.dates.tobytes() for reading in readings}) == 1:
        return readings[0]
    alternatives = " or ".join(
        f"{reading.dates[0].astype('M8[D]')} (as {reading.date_format})" for reading in readings
    )
    raise CapmError(
        f"dates such as {number:.0f} are ambiguous: it can be {alternatives}.",
        "Write the dates as YYYY-MM-DD.",
        *([Fix("dayfirst", True), Fix("dayfirst", False)] if has_both_orders else []),
    )


def _read_compact_dates(
    numbers: FloatArray, date_format: str, has_date_heading: bool
) -> DateReading | None:
    """Return the reading in one format, or None if it is implausible."""
    dates = extract_compact_fields(numbers, date_format).to_timestamps()
    if not _is_plausible(dates):
        return None
    frequency_code = find_regular_frequency(dates)
    if date_format in PERIOD_FORMATS:
        is_complete = frequency_code in ("M", "Q") and len(numbers) >= _MIN_IRREGULAR_COUNT
        return DateReading(date_format, dates, is_regular=True) if is_complete else None
    # With a two-digit year last, any nearly consecutive integers give annual dates.
    is_spurious = frequency_code == "Y" and date_format in ("DDMMYY", "MMDDYY")
    is_regular = frequency_code is not None and not is_spurious
    if not is_regular and (np.isnat(dates).any() or not has_date_heading):
        return None
    return DateReading(date_format, dates, is_regular)


def _is_plausible(dates: DatetimeArray) -> bool:
    """Return whether nearly all `dates` are valid, and most are not after next year."""
    limit = np.datetime64(f"{dt.date.today().year + 2}-01-01")
    return bool(np.mean(~np.isnat(dates)) >= _MIN_VALID_FRACTION and np.mean(dates < limit) >= 0.5)


def _can_replace_standard(
    reading: DateReading, is_standard_regular: bool, numbers: FloatArray
) -> bool:
    """Return whether a compact reading is a serious alternative to a valid standard reading."""
    if reading.is_regular != is_standard_regular:
        return reading.is_regular
    are_serials = bool(((numbers > MIN_SERIAL) & (numbers < MAX_SERIAL)).all())
    if not reading.is_regular:
        is_yymmdd = reading.date_format == "YYMMDD"
        return are_serials and is_yymmdd and len(numbers) >= _MIN_IRREGULAR_COUNT
    if len(numbers) > DAYS_PER_WEEK and np.ptp(numbers) == len(numbers) - 1:
        return False  # As YYMMDD, these would be under a month of trading on all seven days.
    # 200101, 200201 and so on are each January, or the first day of each month of 2020.
    return are_serials or bool((numbers % 100 == 1).all())
