"""`TimeIndex`, the sorted row labels on which series are aligned, and its construction.

Throughout, `data_name` names the data in error messages, as in "the market".
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import IntArray, RowSelector, match_keys
from pandas_capm.timeseries.frequency import (
    FRIDAY,
    MONDAY,
    Frequency,
    compute_weekdays,
    format_day,
    to_datetime_index,
)
from pandas_capm.timeseries.frequency_inference import infer_frequency_code
from pandas_capm.timeseries.index_labels import compute_calendar_days, parse_index_dates
from pandas_capm.timeseries.trading_calendar import (
    MAX_CLOSURE_DAYS,
    count_trading_days,
    infer_trading_days_per_year,
)

# Keyed by `DatetimeIndex.unit`.
TICKS_PER_DAY = {"s": 86_400, "ms": 86_400_000, "us": 86_400_000_000, "ns": 86_400_000_000_000}

UNDATED = Frequency("undated")
INTRADAY = Frequency("intraday")
DAILY = Frequency("D")
WEEKLY = Frequency("W")
MONTHLY = Frequency("M")

# Weekends and holidays move a period's last trading day by up to this many days.
HOLIDAY_TOLERANCE_DAYS = 4
# An index is start-dated if its median date is fewer than this many days into its period.
WEEK_START_DAYS = 1
MONTH_START_DAYS = 5
# Periods close mid-month if more than this fraction of them close earlier than holidays explain,
# and the median period closes fewer than this many days early.
_MIN_EARLY_CLOSE_FRACTION = 0.7
_EARLY_CLOSE_LIMIT_DAYS = 27

_WEEKLY_OR_LONGER_CODES = "WMQY"
_NAT_TICKS = np.iinfo(np.int64).min


@dataclass(frozen=True, slots=True)
class TimeIndex:
    """The rows of a series in ascending time order, with their frequency.

    Attributes
    ----------
    ordinals : IntArray
        The ascending keys on which rows are aligned: nanoseconds for intraday data, day numbers for
        daily and irregular data, period ordinals for longer periods, and row numbers if undated.
    days : IntArray
        The day number of each row's local date. Equal to `ordinals` if undated.
    frequency : Frequency
    source_labels : Index, optional
        The input's labels, in the order of `ordinals`.
    source_rows : IntArray or slice, optional
        The input row that each row came from. None if all input rows are in their original order.
    extra_dates : tuple
        For each period that had two input rows, the removed date and the retained date.
    is_close_dated : bool
        Whether the caller declared that each period closes on its own date, even if that is the
        first day of a calendar week or month.
    """

    ordinals: IntArray
    days: IntArray
    frequency: Frequency
    source_labels: pd.Index[Any] | None = None
    source_rows: IntArray | slice | None = None
    extra_dates: tuple[tuple[str, str], ...] = ()
    is_close_dated: bool = False

    @classmethod
    def from_periods(cls, keys: IntArray, frequency: Frequency) -> TimeIndex:
        """Build an index from the period ordinals `keys`, dating each period at its last day."""
        return cls(keys, frequency.compute_end_days(keys), frequency)

    def __len__(self) -> int:
        return len(self.ordinals)

    @property
    def is_dated(self) -> bool:
        return self.frequency.code != "undated"

    @property
    def has_weekend_days(self) -> bool:
        """Whether any row is dated on a Saturday or a Sunday."""
        return bool(compute_weekdays(self.days).max(initial=MONDAY) > FRIDAY)

    @property
    def has_unique_periods(self) -> bool:
        return int(np.count_nonzero(self.ordinals[1:] <= self.ordinals[:-1])) == 0

    @property
    def labels(self) -> pd.Index[Any]:
        """The input's labels if there are any, otherwise dates or row numbers."""
        if self.source_labels is not None:
            return self.source_labels
        if self.is_dated:
            return to_datetime_index(self.days)
        return pd.Index(self.ordinals)

    @property
    def timestamps(self) -> pd.Index[Any]:
        """Dates without a time or time zone, or `labels` if the rows are intraday or undated."""
        if self.is_dated and self.frequency != INTRADAY:
            return to_datetime_index(self.days)
        return self.labels

    @property
    def periods_per_year(self) -> float | None:
        """The annualization factor, or None for intraday, irregular and undated rows."""
        if self.frequency == DAILY:
            return infer_trading_days_per_year(self.days)
        return self.frequency.periods_per_year

    @property
    def is_start_dated(self) -> bool:
        """Whether periods are labelled with their first day, although their values are closes."""
        if self.frequency.periods_per_year is None or len(self) == 0 or self.is_close_dated:
            return False
        days_into_period = np.median(self.days - self.frequency.compute_start_days(self.ordinals))
        limit = WEEK_START_DAYS if self.frequency.code == "W" else MONTH_START_DAYS
        return bool(days_into_period < limit)

    @property
    def modal_weekday(self) -> int:
        """The most frequent weekday, where Monday is 0."""
        return int(np.bincount(compute_weekdays(self.days)).argmax())

    @property
    def days_before_period_end(self) -> int:
        """The median number of days by which a month, quarter or year closes before its end.

        It is 0 if weekends and holidays explain the difference, and for other frequencies.
        """
        if self.frequency.month_count == 0 or self.is_start_dated:
            return 0
        days_early = self.frequency.compute_end_days(self.ordinals) - self.days
        median_days_early = int(np.median(days_early))
        if not HOLIDAY_TOLERANCE_DAYS < median_days_early < _EARLY_CLOSE_LIMIT_DAYS:
            return 0
        if np.mean(days_early > HOLIDAY_TOLERANCE_DAYS) <= _MIN_EARLY_CLOSE_FRACTION:
            return 0
        return median_days_early

    @property
    def closing_weekday(self) -> int:
        """The weekday on which weekly periods close.

        Vendors label a week that closes on Friday with any day from Friday to Monday.
        """
        weekday = self.modal_weekday
        if MONDAY < weekday < FRIDAY:
            return weekday
        return FRIDAY

    @property
    def closing_month(self) -> int:
        """The zero-based month within a calendar quarter or year in which periods close.

        A date in the first month is taken to label the start of a calendar period, which closes in
        the last month. The frequency must be M, Q or Y.
        """
        month_count = self.frequency.month_count
        month_in_period = int(MONTHLY.compute_ordinals(self.days[:1])[0]) % month_count
        if month_in_period == 0:
            return month_count - 1
        return month_in_period

    def describe_close_mismatch(self, other: TimeIndex) -> str:
        """Return a phrase to follow "the periods end" if two indexes close at different times.

        The result is "" if they close together, or do not share a frequency of W, M, Q or Y.
        """
        if self.frequency.periods_per_year is None or self.frequency.code != other.frequency.code:
            return ""
        if self.frequency.code == "W":
            if self.closing_weekday != other.closing_weekday:
                return "on different weekdays"
            return ""
        if self.closing_month != other.closing_month:
            return "in different months"
        if abs(self.days_before_period_end - other.days_before_period_end) > HOLIDAY_TOLERANCE_DAYS:
            return "on different days"
        return ""

    def find_different_date(self, other: TimeIndex) -> int | None:
        """Return the first row whose period has another date in `other`, or None."""
        other_rows, is_shared = match_keys(other.ordinals, self.ordinals)
        rows = np.flatnonzero(is_shared & (other.days[other_rows] != self.days))
        return int(rows[0]) if len(rows) else None

    def compute_bounds(self) -> tuple[IntArray, IntArray]:
        """Return the day numbers of the first and the last day that each row covers."""
        frequency = self.frequency
        if frequency.periods_per_year is None:
            return self.days, self.days
        if self.is_close_dated and len(self) > 0:
            start_days = frequency.compute_start_days(self.ordinals[0] + np.arange(-1, 1))
            first_close = self.days[0] - (start_days[1] - start_days[0])
            return np.append(first_close, self.days[:-1]) + 1, self.days
        if frequency == WEEKLY and len(self) > 0:
            # Inferred weeks end on Sunday whatever their labels, so find the actual last weekday.
            week_end_day = FRIDAY if self.is_start_dated else self.modal_weekday
            frequency = Frequency("W", week_end_day)

        start_days = frequency.compute_start_days(self.ordinals)
        days_early = self.days_before_period_end if len(self) > 0 else 0
        if days_early > 0:
            # Periods close mid-month, so each starts on the day after the previous close.
            return np.append(start_days[0] - days_early, self.days[:-1] + 1), self.days
        return start_days, frequency.compute_end_days(self.ordinals)

    def select_rows(self, rows: RowSelector) -> TimeIndex:
        """Return an index of `rows`. Its `source_rows` is None."""
        labels = None if self.source_labels is None else self.source_labels[rows]
        return TimeIndex(
            self.ordinals[rows],
            self.days[rows],
            self.frequency,
            labels,
            is_close_dated=self.is_close_dated,
        )

    def select_source_rows(self, rows: IntArray | slice) -> TimeIndex:
        """Return an index of `rows` whose `source_rows` still refer to the input."""
        source_rows = self.source_rows
        if not isinstance(source_rows, np.ndarray):
            source_rows = np.arange(len(self)) + (0 if source_rows is None else source_rows.start)
        return replace(
            self.select_rows(rows), source_rows=source_rows[rows], extra_dates=self.extra_dates
        )

    def fill_missing_periods(self) -> TimeIndex:
        """Insert the missing weekly or longer periods, so that n rows always span n periods."""
        ordinals = self.ordinals
        if self.frequency.periods_per_year is None:
            return self
        if ordinals[-1] - ordinals[0] == len(ordinals) - 1:
            return self

        # Date the inserted periods at the same offset from their end as the existing periods.
        median_days_early = int(np.median(self.frequency.compute_end_days(ordinals) - self.days))
        filled_ordinals = np.arange(ordinals[0], ordinals[-1] + 1)
        filled_days = self.frequency.compute_end_days(filled_ordinals) - median_days_early
        filled_days[ordinals - ordinals[0]] = self.days
        return TimeIndex(
            filled_ordinals, filled_days, self.frequency, is_close_dated=self.is_close_dated
        )

    def format_row(self, row: int | np.integer) -> str:
        """Identify a row in a message, as in "2024-01-31" or "row 7"."""
        if not self.is_dated:
            return f"row {self.labels[int(row)]}"
        if self.frequency == INTRADAY:
            return str(self.labels[int(row)])
        return format_day(self.days[row])

    def format_location(self, row: int | np.integer) -> str:
        """Identify a row with its preposition, as in "on 2024-01-31" or "in row 7"."""
        preposition = "on" if self.is_dated else "in"
        return f"{preposition} {self.format_row(row)}"

    def format_range(self) -> str:
        """Identify the first and last rows, as in "2020-01-31 to 2024-12-31"."""
        if len(self) == 0:
            return "no dates"
        return f"{self.format_row(0)} to {self.format_row(-1)}"


class DateRange(NamedTuple):
    """The `start` and `as_of` options as day numbers, where None means unbounded.

    Rows outside the range are dropped as the input is read, so they cannot affect validation.
    """

    start: int | None = None
    as_of: int | None = None

    def find_rows(self, days: IntArray, data_name: str) -> slice:
        """Return the rows of the sorted day numbers `days` that are needed for this range.

        They begin before `start`, because the first return needs the preceding price, which a
        market closure may have moved earlier still.
        """
        stop_row = len(days)
        if self.as_of is not None:
            stop_row = int(np.searchsorted(days, self.as_of, side="right"))

        first_row = 0
        if self.start is not None:
            earlier_row_count = int(np.searchsorted(days, self.start))
            if earlier_row_count > 0:
                preceding_day = days[earlier_row_count - 1]
                first_row = int(np.searchsorted(days, preceding_day - MAX_CLOSURE_DAYS))

        if first_row >= stop_row:
            raise self._build_empty_range_error(data_name, days)
        return slice(first_row, stop_row)

    def count_complete_rows(self, time_index: TimeIndex, data_name: str) -> int:
        """Return the number of rows of `time_index` whose periods had closed by `as_of`.

        `time_index` is already limited to this range. Only its last row can be incomplete, and only
        if it is labelled with the start of its period.
        """
        row_count = len(time_index)
        if self.as_of is None or not time_index.is_start_dated:
            return row_count
        _, end_days = time_index.compute_bounds()
        if count_trading_days(self.as_of + 1, end_days[-1]) > 0:
            row_count -= 1
        if row_count == 0:
            raise self._build_empty_range_error(data_name, time_index.days)
        return row_count

    def _build_empty_range_error(self, data_name: str, days: IntArray) -> CapmError:
        return CapmError(
            f"is too early for {data_name}, whose first date is {format_day(days[0])}.",
            "Use a later date, or data that start earlier.",
            subject=("as_of", format_day(self.as_of or 0)),
        )


UNBOUNDED = DateRange()


def build_time_index(
    index: pd.Index[Any],
    data_name: str,
    date_range: DateRange = UNBOUNDED,
    *,
    allow_duplicates: bool = False,
    frequency: Frequency | None = None,
) -> TimeIndex:
    """Sort the labels of a pandas index and infer their frequency.

    Parameters
    ----------
    index : Index
        The labels, of which there must be at least one. If they are not dates, the result is
        undated and keeps their order.
    data_name : str
        The name of the data in error messages.
    date_range : DateRange
        The range of dates to keep.
    allow_duplicates : bool
        Whether to allow more than one row in a period.
    frequency : Frequency, optional
        The frequency to use instead of inferring one.
    """
    dates = index if isinstance(index, pd.DatetimeIndex) else parse_index_dates(index, data_name)
    if dates is None:
        return build_undated_index(len(index), data_name, date_range, index)
    labels: pd.Index[Any] = dates
    if isinstance(index, pd.PeriodIndex):
        labels = index
        if frequency is None and index.freqstr[0] in _WEEKLY_OR_LONGER_CODES:
            frequency = Frequency(index.freqstr[0])

    # Rows are ordered by UTC time, but belong to the date of their local time.
    ticks = dates.asi8
    local_ticks = ticks if dates.tz is None else dates.tz_localize(None).asi8
    ticks_per_day = TICKS_PER_DAY[dates.unit]
    days = compute_calendar_days(local_ticks, ticks_per_day)

    source_rows: IntArray | slice | None = None
    # On short arrays, `count_nonzero` is faster than `all`.
    is_strictly_increasing = int(np.count_nonzero(ticks[1:] <= ticks[:-1])) == 0
    if not is_strictly_increasing:
        source_rows = np.argsort(ticks, kind="stable")
        ticks = ticks[source_rows]
        days = days[source_rows]
        labels = labels[source_rows]
    if ticks[0] == _NAT_TICKS:  # NaT is the smallest int64, so it sorts first.
        raise CapmError(
            f"a row of {data_name} has no date: its label is NaT.",
            "Remove that row or give it a date.",
        )

    if date_range != UNBOUNDED:
        rows = date_range.find_rows(days, data_name)
        if rows != slice(0, len(days)):
            ticks = ticks[rows]
            days = days[rows]
            labels = labels[rows]
            source_rows = source_rows[rows] if isinstance(source_rows, np.ndarray) else rows

    if frequency is None:
        code = infer_frequency_code(ticks, ticks_per_day, is_unique=is_strictly_increasing)
        frequency = Frequency(code)

    if frequency == INTRADAY:
        nanoseconds_per_tick = TICKS_PER_DAY["ns"] // ticks_per_day
        ordinals = ticks * nanoseconds_per_tick
        is_known_unique = is_strictly_increasing
    else:
        ordinals = frequency.compute_ordinals(days)
        is_known_unique = False

    time_index = TimeIndex(ordinals, days, frequency, labels, source_rows)
    if not allow_duplicates and not is_known_unique:
        check_unique_dates(time_index, data_name)
    return time_index


def build_quote_index(
    index: pd.Index[Any], data_name: str, date_range: DateRange = UNBOUNDED
) -> TimeIndex:
    """Build the index of interest rate quotes, of which a week or a month may have any number."""
    time_index = build_time_index(index, data_name, date_range, allow_duplicates=True)
    if time_index.has_unique_periods:
        return time_index
    return build_time_index(index, data_name, date_range, frequency=DAILY)


def build_undated_index(
    row_count: int, data_name: str, date_range: DateRange, labels: pd.Index[Any] | None = None
) -> TimeIndex:
    """Return an index of row numbers, or raise an error if `date_range` requires dates."""
    if date_range != UNBOUNDED:
        option = "start" if date_range.as_of is None else "as_of"
        raise CapmError(
            f"requires dates, but the rows of {data_name} have no dates.",
            "",
            Fix(option, None),
            subject=(option, None),
        )
    row_numbers = np.arange(row_count)
    return TimeIndex(row_numbers, row_numbers, UNDATED, labels)


def check_unique_dates(time_index: TimeIndex, data_name: str) -> None:
    """Raise an error if two rows have the same date or fall in the same period."""
    duplicate_rows = (time_index.ordinals[1:] == time_index.ordinals[:-1]).nonzero()[0]
    if len(duplicate_rows) == 0:
        return
    first_label = time_index.format_row(duplicate_rows[0])
    second_label = time_index.format_row(duplicate_rows[0] + 1)
    if first_label == second_label:
        raise CapmError(
            f"{first_label} appears more than once in {data_name}.",
            "Keep one row for each date. If the table has a row for each asset and date, read it "
            "as a panel. If the rows were drawn with replacement, remove the dates.",
        )
    raise build_shared_period_error(first_label, second_label, time_index.frequency, data_name)


def build_shared_period_error(
    first_label: str, second_label: str, frequency: Frequency, data_name: str
) -> CapmError:
    """Return the error for two different dates in one period."""
    return CapmError(
        f"{first_label} and {second_label} fall in the same period of {data_name}, whose inferred "
        f"frequency is {frequency.description}.",
        "Keep one row for each period.",
    )
