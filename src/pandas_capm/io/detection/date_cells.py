"""Find and parse the dates in one column of a sheet."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.swapped_dates import undo_complete_swap, undo_partial_swap
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.io.formats.sheet import CellArray, Sheet
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.timeseries.compact_dates import choose_reading, list_best_readings
from pandas_capm.timeseries.date_fields import DatetimeArray
from pandas_capm.timeseries.parsing import is_date_like, parse_date, parse_dates

_NAT = np.datetime64("NaT", "us")
# A number that denotes a date this far from the other dates is more likely an amount.
_MAX_DATE_GAP = np.timedelta64(400, "D")
_MAX_HEADING_SEARCH_CELLS = 500
_MAX_CELLS_TO_TEST_SINGLY = 20
_LEADING_CELL_COUNT = 12


@dataclass(frozen=True, eq=False)
class DateColumn:
    """The dated cells of a sheet's column, or of the part of it that belongs to one table."""

    column_index: int
    rows: IntArray
    dates: pd.DatetimeIndex
    is_numeric: bool  # whether most of the dates are written as plain numbers
    error: CapmError | None  # raised only if the table is used
    heading: str = ""
    notes: tuple[str, ...] = ()

    def overlaps(self, other: DateColumn) -> bool:
        """Return whether the two ranges of rows overlap."""
        return bool(self.rows[0] <= other.rows[-1] and other.rows[0] <= self.rows[-1])


class _ParsedDates(NamedTuple):
    timestamps: DatetimeArray  # NaT for any other cell, and placeholders if there is an error
    notes: tuple[str, ...] = ()
    error: CapmError | None = None


def is_likely_serial_date(number: float) -> bool:
    """Return whether `number` is the Excel serial number of a day from 1954 to 2064."""
    return 20_000 < number < 60_000 and number % 1 == 0


def parse_date_cells(
    sheet: Sheet, column_index: int, *, is_first_column: bool, dayfirst: bool | None
) -> DateColumn | None:
    """Parse the dates in a column. Return None if it has none."""
    cells = sheet.columns[column_index]
    unique_cells = cells[:0]
    if cells.dtype == object:
        non_float_rows = sheet.find_non_float_rows(column_index)
        codes, unique_cells = pd.factorize(cells[non_float_rows])
    has_heading = _has_date_heading(sheet, column_index, unique_cells)
    may_have_formatted_dates = len(unique_cells) > _MAX_CELLS_TO_TEST_SINGLY or any(
        map(is_date_like, unique_cells.tolist())
    )
    may_have_numeric_dates = (
        has_heading or is_first_column or _starts_with_numeric_dates(sheet, column_index)
    )
    if not (may_have_formatted_dates or may_have_numeric_dates):
        return None

    timestamps = np.full(len(cells), _NAT)
    notes: tuple[str, ...] = ()
    error = None
    if may_have_formatted_dates:
        unique_timestamps, notes, error = _parse_formatted_dates(unique_cells, dayfirst)
        timestamps[non_float_rows] = unique_timestamps[codes]
    formatted_dates = timestamps[~np.isnat(timestamps)]
    other_rows = np.flatnonzero(sheet.get_filled_mask(column_index) & np.isnat(timestamps))
    if len(other_rows) > 0 and may_have_numeric_dates:
        timestamps[other_rows], numeric_notes, numeric_error = _parse_numeric_dates(
            sheet, cells[other_rows], formatted_dates, has_heading, is_first_column, dayfirst
        )
        notes += numeric_notes
        error = error or numeric_error
        if numeric_notes and not has_heading:
            error = error or _find_leading_date_error(sheet, column_index)

    rows = np.flatnonzero(~np.isnat(timestamps))
    if len(rows) == 0:
        return None
    is_numeric = 2 * len(formatted_dates) < len(rows)
    dates = pd.DatetimeIndex(timestamps[rows])
    if len(formatted_dates) > 0 and not sheet.is_text and not _is_monotonic(timestamps[rows]):
        is_converted = np.array([not isinstance(cell, str) for cell in cells[rows]])
        dates, swap_notes = undo_partial_swap(dates, is_converted)
        notes += swap_notes
    if not (notes or error):
        dates, notes = undo_complete_swap(dates)
    return DateColumn(column_index, rows, dates, is_numeric, error, notes=notes)


def _find_leading_date_error(sheet: Sheet, column_index: int) -> CapmError | None:
    """Return an error if a text file's first compact dates were taken for lines of its header."""
    line = max(sheet.leading_rows, default=0)
    cells = sheet.leading_rows.get(line, [])[column_index : column_index + 1]
    if not any(map(is_numeric_text, cells)):
        return None
    return CapmError(
        f"line {line} has {cells[0]!r}, which may be a date, but its column has no date heading.",
        'Give that column the heading "Date".',
    )


def _has_date_heading(sheet: Sheet, column_index: int, unique_cells: CellArray) -> bool:
    cells = [row[column_index] for row in sheet.leading_rows.values() if column_index < len(row)]
    cells += unique_cells[:_MAX_HEADING_SEARCH_CELLS].tolist()
    for cell in cells:
        # The comparison quickly excludes dates and numbers.
        if isinstance(cell, str) and cell[:1] > "9" and vendor_aliases.is_date_heading(cell):
            return True
    return False


def _starts_with_numeric_dates(sheet: Sheet, column_index: int) -> bool:
    """Return whether the first two numbers are YYYYMMDD, or serial dates in a workbook."""
    first_row = int(sheet.get_filled_mask(column_index).argmax())
    date_count = 0
    for cell in sheet.columns[column_index][first_row : first_row + _LEADING_CELL_COUNT].tolist():
        if cell != cell or not (type(cell) is float or str(cell).isdecimal()):
            continue
        number = float(cell)
        is_yyyymmdd = 19e6 < number < 22e6 and number % 1 == 0
        if not is_yyyymmdd and (sheet.is_text or not is_likely_serial_date(number)):
            return False
        date_count += 1
        if date_count == 2:
            break
    return date_count > 0


def _parse_formatted_dates(cells: CellArray, dayfirst: bool | None) -> _ParsedDates:
    """Parse the cells that cannot be amounts.

    If the order of day and month is unknown, return placeholder dates and the error, because the
    error matters only if the table is used.
    """
    try:
        return _ParsedDates(parse_dates(cells, dayfirst=dayfirst, numbers=False).to_numpy())
    except CapmError as error:
        if error.fixes and (monthly_dates := _parse_in_monthly_order(cells)):
            return monthly_dates
        is_date = [parse_date(cell) is not None and not is_numeric_text(cell) for cell in cells]
        placeholders = np.datetime64("2000-01-01", "us") + np.arange(len(cells)).astype("m8[D]")
        return _ParsedDates(np.where(is_date, placeholders, _NAT), error=error)


def _parse_in_monthly_order(cells: CellArray) -> _ParsedDates | None:
    """Parse dates such as 01/02/2024 in the only order that gives a calendar, if there is one."""
    day_first = parse_dates(cells, dayfirst=True, numbers=False)
    month_first = parse_dates(cells, dayfirst=False, numbers=False)
    for order, dates, swapped_dates in (
        ("day-first", day_first, month_first),
        ("month-first", month_first, day_first),
    ):
        if undo_complete_swap(swapped_dates.dropna())[0].equals(dates.dropna()):
            note = f"dates read as {order}, the only order that makes them regular"
            return _ParsedDates(dates.to_numpy(), (note,))
    return None


def _parse_numeric_dates(
    sheet: Sheet,
    cells: CellArray,
    formatted_dates: DatetimeArray,
    has_heading: bool,
    is_first_column: bool,
    dayfirst: bool | None,
) -> _ParsedDates:
    """Parse cells that could be either dates or amounts."""
    no_dates = _ParsedDates(np.full(len(cells), _NAT))
    if cells.dtype == object:
        if len(cells) < _MAX_CELLS_TO_TEST_SINGLY and not any(map(is_numeric_text, cells)):
            return no_dates
        if not sheet.is_text:
            is_float = np.array([type(cell) is float for cell in cells.tolist()])
            if not any(map(is_numeric_text, cells[~is_float])):
                cells = np.where(is_float, cells, np.nan).astype(np.float64)

    allows_serials = has_heading or not sheet.is_text
    dates = parse_dates(cells, dayfirst=True, serials=allows_serials, epoch=sheet.epoch).to_numpy()
    if 2 * len(formatted_dates) < len(cells) and (
        compact_dates := _parse_compact_dates(cells, dates, has_heading, dayfirst)
    ):
        return compact_dates
    if 0 < np.count_nonzero(~np.isnat(dates)) <= len(formatted_dates):
        earliest = formatted_dates.min() - _MAX_DATE_GAP
        latest = formatted_dates.max() + _MAX_DATE_GAP
        return _ParsedDates(np.where((dates > earliest) & (dates < latest), dates, _NAT))
    if has_heading or _is_plausible_date_sequence(cells, dates, is_first_column):
        return _ParsedDates(dates)
    return no_dates


def _parse_compact_dates(
    cells: CellArray, standard_dates: DatetimeArray, has_heading: bool, dayfirst: bool | None
) -> _ParsedDates | None:
    """Parse a format such as YYMMDD. Return None if `standard_dates` are more plausible."""
    codes, unique_cells = pd.factorize(cells)
    numbers = np.array(pd.to_numeric(unique_cells, errors="coerce"), np.float64)
    positions = np.flatnonzero(np.isfinite(numbers))
    if len(positions) == 0:
        return None
    unique_dates = np.full(len(unique_cells) + 1, _NAT)  # The last is for the code -1.
    unique_dates[codes] = standard_dates
    numbers = numbers[positions]
    readings = list_best_readings(numbers, unique_dates[positions], has_date_heading=has_heading)
    if not readings:
        return None
    try:
        reading, error = choose_reading(readings, numbers[0], dayfirst), None
    except CapmError as ambiguity:
        reading, error = readings[0], ambiguity
    unique_dates[positions] = reading.dates
    return _ParsedDates(unique_dates[codes], (f"dates read as {reading.date_format}",), error)


def _is_plausible_date_sequence(
    cells: CellArray, timestamps: DatetimeArray, is_first_column: bool
) -> bool:
    """Return whether numbers without a date heading are ordered or repeated as dates are."""
    is_date = ~np.isnat(timestamps)
    amount_count = sum(map(is_numeric_text, cells[~is_date].tolist()))
    dates = timestamps[is_date]
    if len(dates) == 0 or 4 * amount_count > len(dates):
        return False
    if _is_monotonic(dates) and (is_first_column or len(dates) > 2):
        return is_first_column or bool(np.median(np.abs(np.diff(dates))) < _MAX_DATE_GAP)
    if not (dates == dates.astype("M8[D]")).all():
        return False
    return is_first_column or len(np.unique(dates)) < 0.75 * len(dates)


def _is_monotonic(dates: DatetimeArray) -> bool:
    return bool((dates[1:] >= dates[:-1]).all() or (dates[1:] <= dates[:-1]).all())
