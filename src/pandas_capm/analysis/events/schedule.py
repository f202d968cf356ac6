"""Locate each event's day 0 among the market's trading periods."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.events.event_dates import EventDates, parse_event_dates
from pandas_capm.analysis.events.event_table import EventTable
from pandas_capm.analysis.events.market_close import MarketClose
from pandas_capm.analysis.events.offsets import OffsetRange
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import BoolArray, IntArray
from pandas_capm.numeric import format_value
from pandas_capm.timeseries.time_index import DAILY, TimeIndex
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS, TRADING_DAYS_PER_YEAR


@dataclass(frozen=True, eq=False)
class EventSchedule:
    """The position of each event in time.

    A date index refers to the sample's calendar. A position refers to `trading_indices`, so adding
    an offset to a position skips the dates on which the market is closed.
    """

    trading_indices: IntArray  # the date index of each trading period
    dates: EventDates | None  # None if the returns are undated

    # The other arrays have one value per event.
    event_days: IntArray  # the first day that can reflect the event, as in `TimeIndex.days`
    day0_positions: IntArray  # the first trading period that ends on or after the event
    is_outside_sample: BoolArray
    has_day0: BoolArray  # False outside the sample, or during a long interruption of it

    def to_date_indices(self, positions: IntArray) -> IntArray:
        """Convert positions to date indices, clipping them to the sample."""
        return self.trading_indices.take(positions, mode="clip")

    def compute_calendar_ranges(self, offset_range: OffsetRange) -> tuple[IntArray, IntArray]:
        """Return each event's start and stop date index for `offset_range`, within the sample."""
        boundaries = np.append(self.trading_indices, self.trading_indices[-1] + 1)
        starts = boundaries.take(self.day0_positions + offset_range.first, mode="clip")
        stops = boundaries.take(self.day0_positions + offset_range.last + 1, mode="clip")
        return starts, stops


def build_event_schedule(
    sample: Sample, table: EventTable, close: MarketClose | None
) -> EventSchedule:
    """Find each event's day 0. Raise CapmError if a date, such as a month, is too imprecise."""
    if sample.calendar.is_dated:
        dates = parse_event_dates(table.date_cells, table.extra_columns, close)
        event_days = _convert_to_days(dates.dates, dates.is_after_close, sample)
    else:
        dates = None
        event_days = _find_row_numbers(table.date_cells, sample.calendar, close)
    trading_indices = _find_trading_indices(sample)
    first_days, last_days = sample.calendar.compute_bounds()
    period_starts = first_days[trading_indices]
    period_ends = last_days[trading_indices]
    day0_positions = np.searchsorted(period_ends, event_days)
    if dates is not None:
        earliest_days = _convert_to_days(dates.earliest_dates, dates.is_after_close, sample)
        is_imprecise = (day0_positions > 0) & (earliest_days <= period_ends[day0_positions - 1])
        if is_imprecise.any():
            row = int(is_imprecise.argmax())
            raise CapmError(
                f"the date in row {table.row_labels[row]} of the event table, "
                f"{dates.earliest_dates[row]:%Y-%m-%d} to {dates.dates[row]:%Y-%m-%d}, spans "
                "several return periods.",
                "Specify the day of the event.",
            )

    days_until_day0 = period_starts.take(day0_positions, mode="clip") - event_days
    is_before_sample = (day0_positions == 0) & (days_until_day0 > 0)
    is_after_sample = day0_positions == len(trading_indices)
    is_outside_sample = is_before_sample | is_after_sample
    has_day0 = ~is_outside_sample & (days_until_day0 <= MAX_CLOSURE_DAYS)
    return EventSchedule(
        trading_indices, dates, event_days, day0_positions, is_outside_sample, has_day0
    )


def describe_day0(schedule: EventSchedule, calendar: TimeIndex) -> str:
    """Return the rule by which the schedule found day 0, for the assumptions."""
    if schedule.dates is None:
        return "the row that has the event's label"
    rule = "the first trading day on or after the date"
    if calendar.frequency.periods_per_year:
        rule = f"the period that contains {rule}"
    close = schedule.dates.close
    after_close_count = np.count_nonzero(schedule.dates.is_after_close)
    if close is None and after_close_count == 0:
        return f"{rule}; no event is marked as after the close"
    condition = "after the close" if close is None else f"at or after the close, {close},"
    return (
        f"{rule}; an event {condition} counts from the next day "
        f"({after_close_count:,} of {len(schedule.event_days):,})"
    )


def _find_trading_indices(sample: Sample) -> IntArray:
    """Return the date indices, except weekends and isolated weekdays with no market return.

    Consecutive weekdays with no market return remain as missing values, because a holiday with a
    NaN price also removes the next trading day's return.
    """
    calendar = sample.calendar
    is_market_missing = np.isnan(sample.compute_market_by_date(strict=False))
    if calendar.frequency != DAILY or is_market_missing.all():
        return np.arange(len(calendar))
    is_weekday = np.is_busday(calendar.days.view("M8[D]"))
    candidate_indices = np.flatnonzero(is_weekday | ~is_market_missing)
    is_missing = np.pad(is_market_missing[candidate_indices], 1)
    is_holiday = is_missing[1:-1] & ~is_missing[:-2] & ~is_missing[2:]
    return np.asarray(candidate_indices[~is_holiday])


def _find_row_numbers(
    cells: pd.Series[Any], calendar: TimeIndex, close: MarketClose | None
) -> IntArray:
    """Return the value of `calendar.days` for each row label of undated returns.

    In an ascending integer index, an absent label denotes the next row, as an absent date does.
    """
    if close is not None:
        raise CapmError(
            "requires dates, but the index of the data has none.",
            "",
            Fix("market_close", None),
            subject=("market_close", str(close)),
        )
    labels, event_labels = calendar.labels, pd.Index(cells.tolist())
    if not labels.is_unique:
        raise CapmError(
            f"the index of the data has no dates, and repeats the label "
            f"{format_value(labels[labels.duplicated()].tolist()[0])}.",
            "Give the data a date index, or unique row numbers.",
        )
    are_integers = labels.dtype.kind in "iu" and event_labels.dtype.kind in "iu"
    if are_integers and labels.is_monotonic_increasing:
        rows = np.searchsorted(labels.to_numpy(np.int64), event_labels.to_numpy(np.int64))
        row_numbers = np.append(calendar.days, calendar.days[-1] + 1)[rows]
        row_numbers[event_labels < labels[0]] = calendar.days[0] - 1
        return np.asarray(row_numbers)

    rows = labels.get_indexer(event_labels)
    if (rows < 0).any():
        row = int((rows < 0).argmax())
        raise CapmError(
            f"the index of the data has no dates, and no label {format_value(cells.iloc[row])} "
            f"for row {cells.index[row]} of the event table.",
            "Identify each event by a label of that index, or give the data a date index.",
        )
    return np.asarray(calendar.days[rows])


def _convert_to_days(
    dates: pd.DatetimeIndex, is_after_close: BoolArray, sample: Sample
) -> IntArray:
    """Return days since 1970-01-01, which for an event after the close is the following day.

    For weekly or longer returns of assets that do not trade on weekends, a weekend date moves to
    Monday. It then belongs to the next period, even if the previous one is dated on Sunday.
    """
    days = dates.to_numpy().astype("M8[D]") + is_after_close.astype("m8[D]")
    is_weekly_or_longer = bool(sample.calendar.frequency.periods_per_year)
    trades_on_weekends = (sample.asset_days_per_year or 0) > TRADING_DAYS_PER_YEAR[5]
    if is_weekly_or_longer and not trades_on_weekends:
        days = np.busday_offset(days, 0, roll="forward")
    return np.asarray(days.view(np.int64))
