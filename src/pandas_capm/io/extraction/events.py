"""Read a table of events from a text file or a sheet."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.errors import CapmError
from pandas_capm.io.address import FileSource
from pandas_capm.io.atomic_write import unescape_formula_text
from pandas_capm.io.detection.record_tables import (
    RecordTable,
    describe_missing_columns,
    find_closest_headings,
    find_record_table,
    is_comment_row,
    open_record_file,
)
from pandas_capm.io.formats.numerals import is_blank
from pandas_capm.io.formats.sheet import Row, cell_to_text
from pandas_capm.io.formats.source_file import SourceFile
from pandas_capm.timeseries.clock_times import split_time_zone
from pandas_capm.timeseries.parsing import check_day_month_swap, parse_dates
from pandas_capm.timeseries.session_codes import split_session_code

# Takes a role ("asset" or "date") and the headings, and returns the indices of its columns.
ColumnFinder = Callable[[str, Sequence[Any]], list[int]]
# Takes the unparsed table, and returns the index of the column that has the events' dates.
DateSelector = Callable[[pd.DataFrame], int]

_SUMMARY_LABEL_PATTERN = re.compile(r"\W*(grand )?(total|sum|mean|average|median)\W*", re.I)


def read_events(
    address: FileSource,
    find_columns: ColumnFinder,
    select_date_index: DateSelector,
    dayfirst: bool | None,
    encoding: str | None,
) -> pd.DataFrame:
    """Read the table that has columns for the asset and the date. Its index starts at 1."""

    def is_header(row: Row) -> bool:
        headings = list(map(cell_to_text, row))
        return bool(find_columns("asset", headings) and find_columns("date", headings))

    with open_record_file(address, encoding) as (file, selector):
        table = find_record_table(file, selector, is_header, "events")
        if table is None:
            raise _build_missing_column_error(file, selector, find_columns)
        frame = _build_event_frame(table, find_columns, select_date_index, dayfirst)
    frame.attrs["notes"] = [*file.encoding.notes, *frame.attrs["notes"]]
    return frame


def _build_missing_column_error(
    file: SourceFile, selector: str, find_columns: ColumnFinder
) -> CapmError:
    def list_missing_roles(headings: list[str]) -> list[str]:
        return [role for role in ("asset", "date") if not find_columns(role, headings)]

    headings = find_closest_headings(file, selector, lambda row: -len(list_missing_roles(row)))
    missing_roles = list_missing_roles(headings)
    advice = f"Add or rename the heading for {' and '.join(missing_roles)}."
    if "asset" in missing_roles:
        advice += " If this file has the prices or returns, give the file of events first."
    return CapmError(describe_missing_columns(headings, missing_roles), advice)


def _build_event_frame(
    table: RecordTable,
    find_columns: ColumnFinder,
    select_date_index: DateSelector,
    dayfirst: bool | None,
) -> pd.DataFrame:
    headings = list(map(cell_to_text, table.header))
    asset_indices = find_columns("asset", headings)
    data_rows = [row for row in table.rows if not is_comment_row(row)]
    date_index = select_date_index(pd.DataFrame(data_rows, columns=headings, dtype=object))
    key_indices = [*asset_indices, date_index]
    rows = []
    notes = []
    for row in data_rows:
        if all(is_blank(row[index]) for index in key_indices):
            continue
        label = cell_to_text(row[asset_indices[0]])
        has_date = not is_blank(row[date_index])
        if has_date or not _SUMMARY_LABEL_PATTERN.fullmatch(label):
            rows.append(row)
        else:
            notes.append(f"skipped: {label!r} (it is a summary row with no date)")
    frame = pd.DataFrame(rows, index=np.arange(len(rows)) + 1, columns=headings, dtype=object)
    for index in asset_indices:
        names = [unescape_formula_text(cell_to_text(row[index])) or None for row in rows]
        frame.isetitem(index, np.array(names, object))
    frame.isetitem(date_index, _parse_event_dates(frame.iloc[:, date_index], dayfirst, table.epoch))
    frame.attrs["notes"] = notes
    return frame.iloc[:, [index for index, heading in enumerate(headings) if heading]]


def _parse_event_dates(
    cells: pd.Series[Any], dayfirst: bool | None, epoch: dt.datetime
) -> NDArray[Any]:
    """Parse the cells that denote a day, and keep any time of day, time zone and session code.

    A month or an invalid date is left for the caller.
    """
    check_day_month_swap(cells)
    coded_cells = [split_session_code(cell) for cell in cells]
    pairs = [split_time_zone(cell) for cell, _ in coded_cells]
    local_cells = [local_cell for local_cell, _ in pairs]
    last_days = parse_dates(local_cells, dayfirst=dayfirst, serials=True, epoch=epoch)
    first_days = parse_dates(
        local_cells, dayfirst=dayfirst, serials=True, epoch=epoch, period_starts=True
    )
    is_day = first_days == last_days
    dates = np.where(is_day, last_days.astype(object), cells)
    for row, (_, zone) in enumerate(pairs):
        if zone is not None and is_day[row]:
            dates[row] = f"{dates[row]} {zone}" if isinstance(zone, str) else cells.iloc[row]
    for row, (_, code) in enumerate(coded_cells):
        if code is not None and is_day[row]:
            dates[row] = f"{dates[row]:%Y-%m-%d} {code}"
    return dates
