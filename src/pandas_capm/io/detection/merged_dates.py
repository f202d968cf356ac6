"""Fill in the dates of a long table that writes each date only once, as pandas does in Excel."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.formats.sheet import Sheet, cell_to_text

_MAX_HEADER_ROWS = 20
_MAX_DATE_COLUMNS = 3
# With two assets, half of the rows have no date. A few missing dates are an error.
_MIN_UNDATED_FRACTION = 0.3


def fill_merged_dates(sheet: Sheet) -> Sheet:
    """Copy each date into the empty cells below it, if a column of asset ids is on its right."""
    if sheet.is_text:
        return sheet
    for date_index in sorted(sheet.columns)[:_MAX_DATE_COLUMNS]:
        header_row = _find_header_row(sheet, date_index)
        if header_row is None:
            continue
        rows = np.arange(len(sheet.line_numbers))
        has_date = sheet.get_filled_mask(date_index)
        has_id = sheet.get_filled_mask(date_index + 1) & (rows > header_row)
        source_rows = np.maximum.accumulate(np.where(has_date, rows, 0))
        is_merged = has_id & ~has_date & (source_rows > header_row)
        if np.count_nonzero(is_merged) > _MIN_UNDATED_FRACTION * np.count_nonzero(has_id):
            dates = sheet.columns[date_index][np.where(is_merged, source_rows, rows)]
            return replace(sheet, columns={**sheet.columns, date_index: dates})
    return sheet


def _find_header_row(sheet: Sheet, date_index: int) -> int | None:
    """Return the row in which this column has a date heading, and the next an id heading."""
    for row in range(min(len(sheet.line_numbers), _MAX_HEADER_ROWS)):
        date_text, id_text = map(cell_to_text, sheet.get_row(row, [date_index, date_index + 1]))
        if vendor_aliases.is_id_heading(id_text) and vendor_aliases.is_date_heading(date_text):
            return row
    return None
