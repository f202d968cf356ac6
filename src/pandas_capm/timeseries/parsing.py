"""Parse dates from the cells of files, worksheets and arguments.

A column may mix formats. Whether the day precedes the month is decided once for the whole column.
`date_formats` recognizes the formats, and `date_fields` extracts their values.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.timeseries.compact_dates import (
    COMPACT_FORMATS,
    PERIOD_FORMATS,
    extract_compact_fields,
)
from pandas_capm.timeseries.date_fields import (
    MAX_SERIAL,
    MAX_YEAR,
    MIN_SERIAL,
    MIN_YEAR,
    MONTHS_PER_YEAR,
    SECONDS_PER_DAY,
    DateFields,
    DatetimeArray,
    expand_two_digit_years,
    extract_cell_fields,
    extract_number_fields,
    extract_text_fields,
    format_cell,
)
from pandas_capm.timeseries.date_formats import infer_date_format, to_template
from pandas_capm.timeseries.regularity import find_regular_frequency

# The day that serial number 0 denotes in each of Excel's two date systems.
EXCEL_EPOCH = dt.datetime(1899, 12, 30)
EPOCH_1904 = dt.datetime(1904, 1, 1)

# No date format has more than the eight digits of YYYYMMDD.
_MAX_DATE_NUMBER = 1e9
_NAT = np.datetime64("NaT", "us")
_ISO_TEMPLATE = "0000-00-00"
_MIN_TIMESTAMP = np.datetime64(f"{MIN_YEAR}-01-01", "us")
_MAX_TIMESTAMP = np.datetime64(f"{MAX_YEAR}-12-31", "us")
_COMPACT_DATE_PATTERN = re.compile(r"\s*([0-9]{3,8}(\.0+)?|[0-9]{4}\.[0-9]{1,2})\s*")
_SHORT_DATE_PATTERN = re.compile(r"\s*\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)")
# Groups 1 and 2 are the day and the month, in either order.
_YEAR_LAST_PATTERN = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d")
# A comma separates items unless it is between a day ("Jul 19", "19th") and a four-digit year.
_ITEM_SEPARATOR_PATTERN = re.compile(
    r"(?<![a-z.] \d)(?<![a-z.] \d\d)(?<!\d(?:st|nd|rd|th)),|,(?!\s*\d{4}\b)", re.IGNORECASE
)


class DateParts(NamedTuple):
    """The fields of one date. `month` and `day` are not validated."""

    year: int
    month: int
    day: int
    seconds: float = 0.0  # since midnight
    either_order: bool = False  # whether the month and day, parsed in that order, may be swapped


def is_date_like(cell: Any) -> bool:
    """Return whether the cell has a date format. This is fast, as it ignores the digits' values."""
    return infer_date_format(to_template(format_cell(cell))) is not None


def parse_date(cell: Any, *, serials: bool = False) -> DateParts | None:
    """Return the fields of one cell's date, or None if it is not a date.

    A month, quarter or year denotes its last day. If `serials` is true, a number between
    `MIN_SERIAL` and `MAX_SERIAL` is an Excel serial date, and any other number is read in the
    first compact format in which it is valid.
    """
    if not is_date_like(cell):
        return None
    text = format_cell(cell)
    fields = extract_text_fields(text, serial_epoch=EXCEL_EPOCH if serials else None)
    fields.resolve_periods(period_starts=False)
    if serials and fields.year[0] == 0 and _COMPACT_DATE_PATTERN.fullmatch(text):
        numbers = np.array([float(text)])
        candidates = (
            extract_compact_fields(numbers, name) for name in COMPACT_FORMATS + PERIOD_FORMATS
        )
        fields = next(
            (item for item in candidates if not np.isnat(item.to_timestamps()[0])), fields
        )
    if fields.year[0] == 0:
        return None
    return DateParts(
        year=int(fields.year[0]),
        month=int(fields.month[0]),
        day=int(fields.day[0]),
        seconds=float(fields.seconds[0]),
        either_order=bool(fields.either_order[0]),
    )


def parse_dates(
    cells: Iterable[Any],
    *,
    dayfirst: bool | None = None,
    serials: bool = False,
    period_starts: bool = False,
    numbers: bool = True,
    epoch: dt.datetime = EXCEL_EPOCH,
) -> pd.DatetimeIndex:
    """Parse a column of dates.

    Parameters
    ----------
    cells : array-like
        Strings, numbers, dates or datetimes, in any mix.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February. Ignored if any cell determines the order.
    serials : bool
        Whether a number between `MIN_SERIAL` and `MAX_SERIAL` counts days from `epoch`.
    period_starts : bool
        Whether a month, quarter or year denotes its first day instead of its last.
    numbers : bool
        Whether a cell that could be an amount, such as "20240131" or "10.2020", can be a date.
        Ignored for a float array.
    epoch : datetime
        The day that serial number 0 denotes.

    Returns
    -------
    DatetimeIndex
        Local times without a time zone, and NaT for each cell that is not a valid date.

    Raises
    ------
    CapmError
        If the cells mix day-first and month-first dates, or if the order is ambiguous and
        `dayfirst` is None.
    """
    serial_epoch = epoch if serials else None

    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        # The comparison is also false for NaN and infinity, and 0 is not a date.
        finite_numbers = np.where(np.abs(cells) < _MAX_DATE_NUMBER, cells, 0)
        fields = extract_number_fields(finite_numbers, serial_epoch=serial_epoch)
        fields.resolve_periods(period_starts=period_starts)
        return pd.DatetimeIndex(fields.to_timestamps())

    # A long table repeats each date, so parse only the unique cells.
    unique_indices, unique_cells = pd.factorize(np.asarray(cells, dtype=object))
    cell_list = unique_cells.tolist()
    if _are_iso_dates(cell_list):
        timestamps = _parse_iso_dates(unique_cells)
    else:
        fields = extract_cell_fields(cell_list, serial_epoch=serial_epoch, allow_amounts=numbers)
        fields.resolve_periods(period_starts=period_starts)
        _resolve_day_month_order(fields, unique_cells, dayfirst)
        timestamps = fields.to_timestamps()
    # `factorize` gives a missing cell the index -1, which selects the appended NaT.
    return pd.DatetimeIndex(np.append(timestamps, _NAT)[unique_indices])


def check_day_month_swap(cells: Iterable[Any]) -> None:
    """Raise an error if Excel appears to have parsed the column with the wrong locale.

    Excel then converts 03/04/2016 with the day and month swapped, and leaves 25/03/2016 as text.
    So every converted date has a day of at most 12, and every text date has a day above 12.
    """
    cells = list(cells)
    converted_dates = [cell for cell in cells if isinstance(cell, dt.date) and not pd.isna(cell)]
    if any(date.day > MONTHS_PER_YEAR for date in converted_dates):
        return
    swappable_dates = [date for date in converted_dates if date.day != date.month]
    if not swappable_dates:
        return

    text_dates = []
    for cell in cells:
        if isinstance(cell, str) and (match := _YEAR_LAST_PATTERN.match(cell)):
            if max(int(match[1]), int(match[2])) <= MONTHS_PER_YEAR:
                return  # Excel would have converted this cell in any locale.
            text_dates.append(cell)
    if text_dates:
        raise CapmError(
            f"{text_dates[0]!r} is stored as text among date values such as "
            f"{swappable_dates[0]:%Y-%m-%d}, whose day and month Excel may have swapped.",
            "Check the dates against their source, and write them all as YYYY-MM-DD.",
        )


def split_at_commas(text: str) -> list[str]:
    """Split a comma-separated list, keeping a date such as "Jul 19, 2013" as one item."""
    return [item.strip() for item in _ITEM_SEPARATOR_PATTERN.split(text)]


def convert_serial_date(epoch: dt.datetime, cell: Any) -> Any:
    """Convert an Excel serial date to a datetime, and return any other cell unchanged."""
    if isinstance(cell, float | int) and MIN_SERIAL < cell < MAX_SERIAL:
        return epoch + dt.timedelta(seconds=round(SECONDS_PER_DAY * cell))
    return cell


def _are_iso_dates(cells: list[Any]) -> bool:
    """Return whether every cell is a string of exactly the form YYYY-MM-DD.

    `pd.to_datetime` cannot decide this: even with a format, it accepts "today" and non-ASCII
    digits, and rejects surrounding spaces.
    """
    if not cells or type(cells[0]) is not str or to_template(cells[0]) != _ISO_TEMPLATE:
        return False
    if set(map(type, cells)) != {str}:
        return False
    # One comparison of the joined cells is much faster than one for each cell.
    return to_template("\n".join(cells)) == "\n".join([_ISO_TEMPLATE] * len(cells))


def _parse_iso_dates(cells: NDArray[Any]) -> DatetimeArray:
    """Parse YYYY-MM-DD strings with pandas, which is faster than the general parser."""
    dates = pd.to_datetime(cells, format="%Y-%m-%d", errors="coerce", cache=False)
    timestamps = dates.to_numpy().astype("datetime64[us]")
    is_in_range = (timestamps >= _MIN_TIMESTAMP) & (timestamps <= _MAX_TIMESTAMP)
    return np.where(is_in_range, timestamps, _NAT)


def _resolve_day_month_order(
    fields: DateFields, cells: NDArray[np.object_], dayfirst: bool | None
) -> None:
    """Reorder the `either_order` dates in place, if the column is day-first or year-first."""
    rows = np.flatnonzero(fields.either_order & (fields.year > 0))
    if len(rows) == 0:
        return
    first_numbers = fields.month[rows]
    second_numbers = fields.day[rows]
    if _SHORT_DATE_PATTERN.match(str(cells[rows[0]])) and _is_year_first(fields, rows):
        fields.day[rows] = fields.year[rows] % 100
        fields.month[rows] = second_numbers
        fields.year[rows] = expand_two_digit_years(first_numbers)
    elif _is_day_first(cells[rows], first_numbers, second_numbers, dayfirst):
        fields.day[rows] = first_numbers
        fields.month[rows] = second_numbers


def _is_year_first(fields: DateFields, rows: IntArray) -> bool:
    """Return whether dates such as 10/01/04 form a calendar only if they are read as YY/MM/DD."""
    first, second, third = fields.month[rows], fields.day[rows], fields.year[rows]

    def build_dates(years: FloatArray, months: FloatArray, days: FloatArray) -> DatetimeArray:
        reading = DateFields.allocate_empty(len(rows))
        reading.year[:], reading.month[:], reading.day[:] = years, months, days
        return reading.to_timestamps()

    def is_calendar(dates: DatetimeArray) -> bool:
        return not np.isnat(dates).any() and find_regular_frequency(dates) is not None

    year_last_readings = (build_dates(third, first, second), build_dates(third, second, first))
    year_first_dates = build_dates(expand_two_digit_years(first), second, third % 100)
    return is_calendar(year_first_dates) and not any(map(is_calendar, year_last_readings))


def _is_day_first(
    cells: NDArray[np.object_],
    first_numbers: FloatArray,
    second_numbers: FloatArray,
    default: bool | None,
) -> bool:
    """Infer the order from the numbers above 12, or return `default` if there are none."""
    first_can_be_month = first_numbers <= MONTHS_PER_YEAR
    second_can_be_month = second_numbers <= MONTHS_PER_YEAR
    day_first_cells = cells[second_can_be_month & ~first_can_be_month]
    month_first_cells = cells[first_can_be_month & ~second_can_be_month]
    if len(day_first_cells) > 0 and len(month_first_cells) > 0:
        raise CapmError(
            f"the dates mix two orders: {day_first_cells[0]!r} is day-first and "
            f"{month_first_cells[0]!r} is month-first.",
            "Write all dates in one format, such as YYYY-MM-DD.",
        )
    if len(day_first_cells) > 0:
        return True
    if len(month_first_cells) > 0:
        return False

    ambiguous_cells = cells[first_numbers != second_numbers]
    if len(ambiguous_cells) > 0 and default is None:
        raise CapmError(
            f"dates such as {ambiguous_cells[0]!r} are ambiguous: they can be day-first or "
            "month-first.",
            "",
            Fix("dayfirst", True),
            Fix("dayfirst", False),
        )
    return bool(default)
