"""Combine separate columns for the year, the month and optionally the day into one date column."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.formats.sheet import CellArray, Row, Sheet, cell_to_text
from pandas_capm.timeseries.month_names import parse_month_name

_MAX_HEADER_ROWS = 20
_MAX_HEADER_COLUMNS = 12
_MIN_DATED_FRACTION = 0.25
# The later members of DATES, such as "day" and "month", can also name a part of a date.
_FULL_DATE_HEADINGS = frozenset(vendor_aliases.DATES[: vendor_aliases.DATES.index("day")])


def combine_date_parts(sheet: Sheet) -> Sheet:
    """Replace the columns of date parts with a "Date" column, unless the header has one."""
    column_indices = sorted(sheet.columns)[:_MAX_HEADER_COLUMNS]
    for line, cells in _list_header_candidates(sheet, column_indices).items():
        indices_by_name = {
            vendor_aliases.normalize_heading(cell): index
            for index, cell in zip(column_indices, cells, strict=False)
            if isinstance(cell, str)
        }
        indices_by_part = {
            vendor_aliases.DATE_PARTS[name]: index
            for name, index in indices_by_name.items()
            if name in vendor_aliases.DATE_PARTS
        }
        has_parts = "year" in indices_by_part and "month" in indices_by_part
        if has_parts and _FULL_DATE_HEADINGS.isdisjoint(indices_by_name):
            part_indices = [
                indices_by_part[part]
                for part in ("year", "month", "day")
                if part in indices_by_part
            ]
            return _replace_date_parts(sheet, line, part_indices)
    return sheet


def _list_header_candidates(sheet: Sheet, column_indices: list[int]) -> dict[int, Row]:
    """Return the cells in these columns of each line that could be the header."""
    if sheet.leading_rows:
        return {
            line: [row[index] for index in column_indices if index < len(row)]
            for line, row in sheet.leading_rows.items()
        }
    lines = sheet.line_numbers[:_MAX_HEADER_ROWS].tolist()
    return {line: sheet.get_row(row, column_indices) for row, line in enumerate(lines)}


def _replace_date_parts(sheet: Sheet, header_line: int, part_indices: list[int]) -> Sheet:
    """Put the combined dates in the last of the columns at `part_indices`, and drop the others."""
    dates = _format_dates(sheet, header_line, part_indices)
    date_count = sum(isinstance(date, str) and date[4:5] == "-" for date in dates)
    if date_count < _MIN_DATED_FRACTION * len(dates):
        return sheet  # The month column already contains complete dates.

    date_index = max(part_indices)
    dates[sheet.line_numbers == header_line] = "Date"
    leading_rows = {
        line: [None if index in part_indices else cell for index, cell in enumerate(row)]
        for line, row in sheet.leading_rows.items()
    }
    if header_line in leading_rows:
        leading_rows[header_line][date_index] = "Date"
    columns = {index: cells for index, cells in sheet.columns.items() if index not in part_indices}
    return replace(sheet, columns=columns | {date_index: dates}, leading_rows=leading_rows)


def _format_dates(sheet: Sheet, header_line: int, part_indices: list[int]) -> CellArray:
    """Return YYYY-MM or YYYY-MM-DD for each row below the header, or its text if it is invalid."""
    dates = np.full(len(sheet.line_numbers), None, object)
    year = ""
    for row in np.flatnonzero(sheet.line_numbers > header_line).tolist():
        texts = [cell_to_text(cell).rstrip(".") for cell in sheet.get_row(row, part_indices)]
        year_text, month_text, *day_texts = texts
        year = year_text or year  # The year may be written only where it changes.
        month = int(month_text) if month_text.isdecimal() else parse_month_name(month_text.lower())
        if len(year) == 4 and year.isdecimal() and 1 <= month <= 12:
            dates[row] = "-".join([year, f"{month:02}", *(day.zfill(2) for day in day_texts)])
        else:
            dates[row] = month_text or year_text or None
    return dates
