"""Extract the year, month, day and time from whole columns of strings, numbers or dates."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray, RowSelector
from pandas_capm.numeric import format_value
from pandas_capm.timeseries.date_formats import (
    MAX_DATE_LENGTH,
    DateFormat,
    infer_date_format,
    is_amount_template,
)
from pandas_capm.timeseries.frequency import MONTHS_PER_PERIOD, UNIX_EPOCH

DatetimeArray: TypeAlias = NDArray[np.datetime64]

MIN_YEAR = 1700
MAX_YEAR = 2199
MONTHS_PER_YEAR = 12
SECONDS_PER_DAY = 86_400
# Exclusive bounds on an Excel serial date: 1908 to 2119. Smaller numbers are years or row numbers.
MIN_SERIAL = 3_000
MAX_SERIAL = 80_000

# An integer is YYYY below the first bound, YYYYMM below the second, and otherwise YYYYMMDD.
_MIN_YYYYMM = 10_000
_MIN_YYYYMMDD = 1_000_000
# One character more than a date can have, so that a truncated string is still too long.
_TRUNCATED_LENGTH = MAX_DATE_LENGTH + 1
_ZERO_CODE_POINT = ord("0")
_NINE_CODE_POINT = ord("9")


@dataclass(frozen=True, slots=True)
class DateFields:
    """Parallel arrays with one element for each cell, which are filled in place.

    The fields are not validated against each other, so the day may be 30 in February. They are
    floats because a cell can contain a number of any size.
    """

    year: FloatArray  # 0 if the cell is not a date
    month: FloatArray
    day: FloatArray
    seconds: FloatArray  # since midnight
    # The length in months if the cell is a month, quarter or year, otherwise 0. For such a period,
    # `month` is its last month, and `day` is undefined until `resolve_periods` sets it.
    period_months: FloatArray
    either_order: BoolArray  # whether `month` and `day` may have to be swapped

    @classmethod
    def allocate_empty(cls, cell_count: int) -> DateFields:
        """Return the fields of `cell_count` cells that are not dates."""
        return cls(
            year=np.zeros(cell_count),
            month=np.zeros(cell_count),
            day=np.zeros(cell_count),
            seconds=np.zeros(cell_count),
            period_months=np.zeros(cell_count),
            either_order=np.zeros(cell_count, dtype=bool),
        )

    def set_dates(self, rows: RowSelector, dates: DatetimeArray) -> None:
        """Set the year, month and day of `rows` from datetime64[D] values."""
        months = dates.astype("datetime64[M]")
        year_offsets, month_offsets = np.divmod(months.view(np.int64), MONTHS_PER_YEAR)
        self.year[rows] = UNIX_EPOCH.year + year_offsets
        self.month[rows] = month_offsets + 1
        self.day[rows] = (dates - months).view(np.int64) + 1
        self.period_months[rows] = 0

    def resolve_periods(self, *, period_starts: bool) -> None:
        """Replace each period with its first or last day, and clear out-of-range years."""
        self.year[(self.year < MIN_YEAR) | (self.year > MAX_YEAR)] = 0
        is_period = self.period_months > 0
        if not is_period.any():
            return
        self.year[is_period & ((self.month < 1) | (self.month > MONTHS_PER_YEAR))] = 0
        if period_starts:
            self.month[is_period] -= self.period_months[is_period] - 1
            self.day[is_period] = 1
        else:
            month_starts = _compute_month_starts(self.year, self.month)
            month_lengths = _compute_month_starts(self.year, self.month + 1) - month_starts
            self.day[is_period] = month_lengths[is_period].astype(np.int64)

    def to_timestamps(self) -> DatetimeArray:
        """Return datetime64[us] values, with NaT where the fields are not a valid date."""
        day_offsets = (self.day - 1).astype(np.int64).view("timedelta64[D]")
        dates = _compute_month_starts(self.year, self.month) + day_offsets
        is_valid = (self.year > 0) & (self.month >= 1) & (self.month <= MONTHS_PER_YEAR)
        is_valid &= (self.day >= 1) & (dates < _compute_month_starts(self.year, self.month + 1))
        times = np.round(self.seconds * 1e6).astype(np.int64).view("timedelta64[us]")
        timestamps = dates.astype("datetime64[us]") + times
        return np.where(is_valid, timestamps, np.datetime64("NaT", "us"))


def format_cell(cell: Any) -> str:
    """Return the text to parse for a cell of any type. A datetime loses its time zone."""
    if isinstance(cell, dt.datetime) and cell is not pd.NaT:
        return cell.replace(tzinfo=None).isoformat()
    # `str` raises ValueError for an int with thousands of digits.
    text = format_value(cell) if isinstance(cell, int) else str(cell)
    return text[:_TRUNCATED_LENGTH]


def extract_number_fields(numbers: FloatArray, *, serial_epoch: dt.datetime | None) -> DateFields:
    """Read finite numbers as YYYY, YYYYMM or YYYYMMDD.

    If `serial_epoch` is not None, a number in the range of serial dates counts days from it.
    """
    fields = DateFields.allocate_empty(len(numbers))
    _fill_from_numbers(fields, np.arange(len(numbers)), numbers, serial_epoch)
    return fields


def extract_text_fields(text: str, *, serial_epoch: dt.datetime | None) -> DateFields:
    """Read a single string."""
    fields = DateFields.allocate_empty(1)
    _fill_from_texts(fields, np.arange(1), [text], serial_epoch, allow_amounts=True)
    return fields


def extract_cell_fields(
    cells: list[Any], *, serial_epoch: dt.datetime | None, allow_amounts: bool
) -> DateFields:
    """Read cells of any type.

    Unless `allow_amounts`, a cell that could be a formatted number is not a date.
    """
    fields = DateFields.allocate_empty(len(cells))

    # Worksheets supply many `date` objects, and formatting them as text would be slow.
    ordinals = np.array([cell.toordinal() if type(cell) is dt.date else 0 for cell in cells])
    is_date_object = ordinals > 0
    text_rows = np.flatnonzero(~is_date_object)
    text_cells = cells
    if is_date_object.any():
        day_numbers = ordinals[is_date_object] - UNIX_EPOCH.toordinal()
        fields.set_dates(is_date_object, day_numbers.astype("datetime64[D]"))
        text_cells = [cells[row] for row in text_rows.tolist()]

    if text_cells:
        texts = [cell if type(cell) is str else format_cell(cell) for cell in text_cells]
        _fill_from_texts(fields, text_rows, texts, serial_epoch, allow_amounts=allow_amounts)
    return fields


def _fill_from_texts(
    fields: DateFields,
    rows: IntArray,
    texts: list[str],
    serial_epoch: dt.datetime | None,
    *,
    allow_amounts: bool,
) -> None:
    """Fill `rows` of `fields` from `texts`, with one vectorized pass for each template."""
    width = max(1, min(max(map(len, texts)), _TRUNCATED_LENGTH))
    string_dtype = f"U{width}"
    code_points = np.array(texts, dtype=string_dtype).view(np.int32).reshape(-1, width)

    # This is `to_template` for all the strings at once.
    is_digit = (code_points >= _ZERO_CODE_POINT) & (code_points <= _NINE_CODE_POINT)
    template_code_points = np.where(is_digit, _ZERO_CODE_POINT, code_points).astype(np.int32)
    templates = template_code_points.view(string_dtype).ravel().astype(object)

    template_ids, unique_templates = pd.factorize(templates)
    sort_order = np.argsort(template_ids, kind="stable")
    group_offsets = np.searchsorted(template_ids[sort_order], np.arange(len(unique_templates) + 1))

    for template_id, template in enumerate(unique_templates.tolist()):
        if not allow_amounts and is_amount_template(template):
            continue
        date_format = infer_date_format(template)
        if date_format is None:
            continue
        text_indices = sort_order[group_offsets[template_id] : group_offsets[template_id + 1]]
        digits = code_points[text_indices] - _ZERO_CODE_POINT
        values = {
            field_name: _parse_digits(digits, template, span)
            for field_name, span in date_format.spans.items()
        }
        if "number" in values:
            _fill_from_numbers(fields, rows[text_indices], values["number"], serial_epoch)
        else:
            _fill_from_components(fields, rows[text_indices], values, date_format)


def _parse_digits(digits: IntArray, template: str, span: tuple[int, int]) -> FloatArray:
    """Return the decimal number within `span` of each row of `digits`."""
    start, stop = span
    digit_columns = [column for column in range(start, stop) if template[column] == "0"]
    powers_of_ten = 10.0 ** np.arange(len(digit_columns))[::-1]
    _, _, fraction = template[start:stop].partition(".")
    numbers: FloatArray = digits[:, digit_columns] @ powers_of_ten / 10.0 ** len(fraction)
    return numbers


def _fill_from_components(
    fields: DateFields, rows: IntArray, values: dict[str, FloatArray], date_format: DateFormat
) -> None:
    """Fill `rows` of `fields` from `values`, which has the keys of `date_format.spans`."""
    year_start, year_stop = date_format.spans["year"]
    if year_stop - year_start == 2:
        fields.year[rows] = expand_two_digit_years(values["year"])
    else:
        fields.year[rows] = values["year"]

    if "quarter" in values:
        fields.month[rows] = values["quarter"] * MONTHS_PER_PERIOD["Q"]
        fields.period_months[rows] = MONTHS_PER_PERIOD["Q"]
        return

    fields.month[rows] = values.get("month", date_format.named_month)
    if "day" in values:
        fields.day[rows] = values["day"]
    else:
        fields.period_months[rows] = MONTHS_PER_PERIOD["M"]
    fields.either_order[rows] = date_format.either_order

    if "hour" in values:
        hours = values["hour"]
        if date_format.meridiem == "am":
            hours = hours % 12
        elif date_format.meridiem == "pm":
            hours = hours % 12 + 12
        fields.seconds[rows] = 3600 * hours + 60 * values["minute"] + values.get("second", 0)


def expand_two_digit_years(years: FloatArray) -> FloatArray:
    """Choose the 2000s up to next year, and the 1900s otherwise."""
    next_year = dt.date.today().year + 1
    return np.where(2000 + years <= next_year, 2000 + years, 1900 + years)


def _fill_from_numbers(
    fields: DateFields, rows: IntArray, numbers: FloatArray, serial_epoch: dt.datetime | None
) -> None:
    """Fill `rows` of `fields` as `extract_number_fields` describes."""
    integers = np.where(numbers % 1 == 0, numbers, 0)
    has_day = integers >= _MIN_YYYYMMDD
    has_month = integers >= _MIN_YYYYMM

    year_months = np.where(has_month, integers, 100 * integers + MONTHS_PER_YEAR)
    year_months = np.where(has_day, integers // 100, year_months)
    fields.year[rows] = year_months // 100
    fields.month[rows] = year_months % 100
    fields.day[rows] = integers % 100
    period_months = np.where(has_month, MONTHS_PER_PERIOD["M"], MONTHS_PER_PERIOD["Y"])
    fields.period_months[rows] = np.where(has_day, 0, period_months)

    if serial_epoch is None:
        return
    is_serial = (numbers > MIN_SERIAL) & (numbers < MAX_SERIAL)
    if is_serial.any():
        serial_rows = rows[is_serial]
        total_seconds = np.round(numbers[is_serial] * SECONDS_PER_DAY)
        days, seconds = np.divmod(total_seconds, SECONDS_PER_DAY)
        dates = np.datetime64(serial_epoch, "D") + days.astype(np.int64).view("timedelta64[D]")
        fields.set_dates(serial_rows, dates)
        fields.seconds[serial_rows] = seconds


def _compute_month_starts(year: FloatArray, month: FloatArray) -> DatetimeArray:
    """Return the first day of each month. Month 13 is January of the next year."""
    month_ordinals = MONTHS_PER_YEAR * (year - UNIX_EPOCH.year) + month - 1
    return month_ordinals.astype(np.int64).view("datetime64[M]").astype("datetime64[D]")
