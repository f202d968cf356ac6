"""Parse the date column of an event table: dates, times of day or row labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.analysis.events.market_close import MarketClose, convert_to_exchange_time
from pandas_capm.analysis.events.time_cells import (
    NOON_SECONDS,
    SECONDS_PER_HOUR,
    CellTimes,
    has_explicit_clock,
    has_one_digit_hour,
    is_ambiguous_hour,
)
from pandas_capm.analysis.events.time_columns import build_unused_column_warning, read_time_columns
from pandas_capm.errors import CapmError, CapmWarning, Fix
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.numeric import format_value
from pandas_capm.timeseries.clock_times import split_time_zone
from pandas_capm.timeseries.parsing import check_day_month_swap, parse_dates
from pandas_capm.timeseries.session_codes import split_session_code


@dataclass(frozen=True, eq=False)
class EventDates:
    """When each event occurred, in the exchange's local time."""

    dates: pd.DatetimeIndex  # with any time of day
    earliest_dates: pd.DatetimeIndex  # differs from `dates` where a date is a month or a year
    is_after_close: BoolArray  # whether the date's closing price cannot reflect the event
    time_notes: NDArray[np.object_]  # "" unless the event's time is not recognized
    close: MarketClose | None  # None if no event has a clock time
    warnings: tuple[CapmWarning | None, ...]


def parse_event_dates(
    cells: pd.Series[Any], other_columns: pd.DataFrame, close: MarketClose | None
) -> EventDates:
    """Parse the date column, together with any time column among `other_columns`.

    Midnight is a date without a time, unless other events have times and it has a time zone.
    """
    local_cells, zones, date_codes = _split_date_cells(cells)
    dates, earliest_dates = _parse_local_dates(local_cells)
    column_times = read_time_columns(cells.name, other_columns)
    codes = np.where(pd.isna(date_codes), column_times.codes, date_codes)
    # A time in the date's own cell takes priority over the time column.
    own_seconds = (dates - dates.normalize()).total_seconds().to_numpy()
    has_own_time = own_seconds > 0
    seconds = np.where(has_own_time, own_seconds, column_times.seconds)
    has_clock_time = seconds > 0
    is_after_close = ((codes == "after close") | (codes == "pm")) & ~has_clock_time
    notes = _build_time_notes(column_times, has_own_time)
    warnings = [_build_unrecognized_time_warning(notes, cells.index)]

    if not has_clock_time.any():
        if close is not None and pd.isna(codes).all():
            warnings.append(build_unused_column_warning(other_columns))
        return EventDates(dates, earliest_dates, is_after_close, notes, None, tuple(warnings))
    if close is None:
        raise CapmError(
            f"is required, because row {cells.index[has_clock_time][0]} of the event table has a "
            "time of day, and an event after the close affects the next day's return.",
            "",
            Fix("market_close", "16:00", "if the exchange closes at that time"),
            subject=("market_close", None),
        )

    is_instant = has_own_time.any() & ~is_after_close & (has_own_time | ~has_clock_time)
    zones[~is_instant] = None
    zones = np.where(has_clock_time & pd.isna(zones), column_times.zones, zones)
    time_cells = pd.Series(
        np.where(has_own_time, local_cells.astype(object), column_times.cells), cells.index, object
    )
    seconds = _apply_session_codes(seconds, codes, time_cells, zones)
    warnings += [close.warning, _check_ambiguous_hours(seconds, codes, time_cells, zones, close)]
    local_times = dates + pd.to_timedelta(seconds - own_seconds, "s")
    times = convert_to_exchange_time(local_times, zones, close)
    is_after_close |= times - times.normalize() >= close.time
    earliest_times = earliest_dates + (times - dates)
    return EventDates(times, earliest_times, is_after_close, notes, close, tuple(warnings))


def _build_time_notes(times: CellTimes, has_own_time: BoolArray) -> NDArray[np.object_]:
    notes = np.full(len(has_own_time), "", object)
    for row in np.flatnonzero(times.is_unrecognized & ~has_own_time):
        notes[row] = f"the time {format_value(times.cells[row])} is not recognized, and is ignored"
    return notes


def _build_unrecognized_time_warning(
    notes: NDArray[np.object_], row_labels: pd.Index[Any]
) -> CapmWarning | None:
    rows = np.flatnonzero(notes != "")
    if len(rows) == 0:
        return None
    return CapmWarning(
        f"in row {row_labels[rows[0]]} of the event table, {notes[rows[0]]}. Events with such a "
        f"time ({len(rows):,} of {len(notes):,}) are assumed to be before the close.",
        "Write a time such as 16:05, AMC for after the close, or BMO for before the open.",
    )


def _apply_session_codes(
    seconds: FloatArray,
    codes: NDArray[np.object_],
    cells: pd.Series[Any],
    zones: NDArray[np.object_],
) -> FloatArray:
    """Return the times with 12 hours added where a code such as "PM" completes one such as 4:05."""
    is_afternoon = (codes == "pm") & (seconds > 0) & (seconds < NOON_SECONDS)
    is_afternoon |= (codes == "after close") & is_ambiguous_hour(seconds)
    for row in np.flatnonzero(is_afternoon):
        is_afternoon[row] = not has_explicit_clock(cells.iloc[row], zones[row])
    return np.where(is_afternoon, seconds + NOON_SECONDS, seconds)


def _check_ambiguous_hours(
    seconds: FloatArray,
    codes: NDArray[np.object_],
    cells: pd.Series[Any],
    zones: NDArray[np.object_],
    close: MarketClose,
) -> CapmWarning | None:
    """Raise CapmError for text such as "4:05", unless other times show a 24-hour clock.

    Return a warning for a time value, which has no text to show whether its PM was omitted.
    """
    close_seconds = close.time.total_seconds()
    if close_seconds < NOON_SECONDS:  # The times are not in the exchange's local zone.
        return None
    afternoon_rows = np.flatnonzero((seconds >= NOON_SECONDS + SECONDS_PER_HOUR) & pd.isna(codes))
    if not all(has_explicit_clock(cells.iloc[row], None) for row in afternoon_rows):
        return None
    is_ambiguous = is_ambiguous_hour(seconds) & (seconds + NOON_SECONDS >= close_seconds)
    for row in np.flatnonzero(is_ambiguous & pd.isna(codes)).tolist():
        cell = cells.iloc[row]
        is_zero_padded = isinstance(cell, str) and not has_one_digit_hour(cell)
        if is_zero_padded or has_explicit_clock(cell, zones[row]):
            continue
        hour, minute = divmod(int(seconds[row]) // 60, 60)
        time_text = f"{hour}:{minute:02}"
        problem = f"row {cells.index[row]} of the event table has the time {time_text}"
        advice = f"Write {time_text} PM if it is after the close, and otherwise {time_text} AM."
        if isinstance(cell, str):
            raise CapmError(f"{problem}, which could be AM or PM.", advice)
        return CapmWarning(f"{problem}, which is assumed to be AM.", advice)
    return None


def _split_date_cells(
    cells: pd.Series[Any],
) -> tuple[pd.Series[Any], NDArray[np.object_], NDArray[np.object_]]:
    """Return the local dates and times, each cell's zone or None, and its session code or None."""
    codes = np.full(len(cells), None, object)
    if cells.dtype.kind == "M":
        dates = pd.DatetimeIndex(cells)
        local_cells = pd.Series(dates.tz_localize(None), cells.index)
        return local_cells, np.full(len(cells), dates.tz, object), codes
    date_cells, codes[:] = zip(*map(split_session_code, cells.tolist()), strict=True)
    pairs = np.empty((len(cells), 2), object)
    pairs[:, 0], pairs[:, 1] = zip(*map(split_time_zone, date_cells), strict=True)
    return pd.Series(pairs[:, 0], cells.index, dtype=object), pairs[:, 1], codes


def _parse_local_dates(cells: pd.Series[Any]) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """Return the last and the first day that each cell can mean, or raise CapmError."""
    if cells.dtype == object:
        check_day_month_swap(cells)
    try:
        if cells.dtype.kind == "M":
            dates = pd.DatetimeIndex(cells)
            earliest_dates = dates
        else:
            dates = parse_dates(cells, serials=True, period_starts=False)
            earliest_dates = parse_dates(cells, serials=True, period_starts=True)
    except CapmError as error:
        raise CapmError(
            f"in the event table, {error.problem}",
            "Convert the dates first, with pd.to_datetime and its dayfirst argument.",
        ) from None

    is_invalid = dates.isna()
    if is_invalid.any():
        row = int(is_invalid.argmax())
        raise CapmError(
            f"row {cells.index[row]} of the event table has the invalid date "
            f"{format_value(cells.iloc[row])}.",
            "Correct the date, or remove that row.",
        )
    return dates, earliest_dates
