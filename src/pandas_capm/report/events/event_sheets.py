"""The sheets with a row per event: Events, Abnormal and Cumulative."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.io.address import format_column_letters
from pandas_capm.report.events.layout import (
    ABNORMAL_SHEET,
    CUMULATIVE_SHEET,
    EVENT_COLUMNS,
    EVENT_HEADERS,
    EVENTS_SHEET,
    FIRST_EVENT_ROW,
    FIRST_PERIOD_COLUMN,
    EventTables,
)
from pandas_capm.report.writer import (
    DATE_FORMAT,
    WorkbookWriter,
    to_cell_reference,
    to_excel_serials,
)

_MAX_TEXT_COLUMN_WIDTH = 70
_DATETIME_FORMAT = f"{DATE_FORMAT} hh:mm"


def write_events_sheet(book: WorkbookWriter, tables: EventTables) -> None:
    """Add the Events sheet: each event's CAR and test, its note and the caller's other columns."""
    cars = tables.cars
    sheet = _add_event_sheet(book, EVENTS_SHEET, list(EVENT_HEADERS.values()), cars)
    sheet.set_landscape()
    sheet.set_column(EVENT_COLUMNS["n"], EVENT_COLUMNS["n"], 13)
    _write_dates(book, sheet, EVENT_COLUMNS["day0"], cars["day0"])
    _write_estimates(book, sheet, tables)
    extra_columns = cars.iloc[:, list(cars.columns).index("note") :]
    for column, (name, cells) in enumerate(extra_columns.items(), len(EVENT_HEADERS)):
        _write_extra_column(book, sheet, column, "Note" if name == "note" else name, cells)


def write_period_sheets(book: WorkbookWriter, tables: EventTables) -> None:
    """Add the Abnormal sheet of inputs, and the Cumulative sheet of their running sums."""
    result, return_format = tables.result, tables.get_return_format()
    period_headers = [f"Day {offset}" for offset in result.window.offsets]
    headers = [EVENT_HEADERS["asset"], EVENT_HEADERS["date"], *period_headers]
    abnormal_sheet = _add_event_sheet(book, ABNORMAL_SHEET, headers, tables.cars)
    cumulative_sheet = _add_event_sheet(book, CUMULATIVE_SHEET, headers, tables.cars)
    cumulative_returns = result.abnormal_returns.cumsum(axis=1)
    for period_index in range(len(period_headers)):
        column = FIRST_PERIOD_COLUMN + period_index
        returns = result.abnormal_returns[:, period_index]
        book.write_column(abnormal_sheet, FIRST_EVENT_ROW, column, returns, return_format, "input")
        formulas = [
            _build_running_sum(row, column) if has_car else ""
            for row, has_car in enumerate(result.has_car.tolist(), FIRST_EVENT_ROW)
        ]
        sums = cumulative_returns[:, period_index]
        book.write_column(
            cumulative_sheet, FIRST_EVENT_ROW, column, sums, return_format, formulas=formulas
        )


def _build_running_sum(row: int, column: int) -> str:
    first_cell = f"${format_column_letters(FIRST_PERIOD_COLUMN)}{row + 1}"
    return f"=SUM({ABNORMAL_SHEET}!{first_cell}:{to_cell_reference(row, column)})"


def _add_event_sheet(
    book: WorkbookWriter, sheet_name: str, headers: list[str], cars: pd.DataFrame
) -> Any:
    """Add a sheet with a header row, and with each event's asset and date in the first columns."""
    sheet = book.add_sheet(sheet_name)
    book.write_header(sheet, FIRST_EVENT_ROW - 1, headers)
    book.format_long_table(sheet, FIRST_EVENT_ROW, len(headers))
    for row, asset in enumerate(cars["asset"], FIRST_EVENT_ROW):
        book.write_text(sheet, row, EVENT_COLUMNS["asset"], asset, "bold")
    _write_dates(book, sheet, EVENT_COLUMNS["date"], cars["date"])
    return sheet


def _write_dates(book: WorkbookWriter, sheet: Any, column: int, dates: pd.Series[Any]) -> None:
    """Write a column of dates with any times of day, or of the row labels of undated returns."""
    if dates.dtype.kind in "iuf":
        book.write_column(sheet, FIRST_EVENT_ROW, column, dates.to_numpy(float), "General")
    elif dates.dtype.kind == "M":
        # These are NaN for a missing date.
        day_fractions = ((dates - dates.dt.normalize()) / pd.Timedelta(days=1)).to_numpy()
        date_format = DATE_FORMAT
        if (day_fractions > 0).any():
            date_format = _DATETIME_FORMAT
            sheet.set_column(column, column, len(date_format) + 1)
        serials = to_excel_serials(dates) + day_fractions
        book.write_column(sheet, FIRST_EVENT_ROW, column, serials, date_format)
    else:
        for row, label in enumerate(dates.fillna(""), FIRST_EVENT_ROW):
            book.write_text(sheet, row, column, label)


def _write_estimates(book: WorkbookWriter, sheet: Any, tables: EventTables) -> None:
    """Write the columns from "include" to "n" for each event that has a CAR."""
    return_format = tables.get_return_format()
    styles = {
        "include": ("0", "editable"),
        "car": (return_format, "bold"),
        "se": (return_format, "italic"),
        "t": ("0.00",),
        "p": ("0.0000",),
        "beta": ("0.00", "italic"),
        "n": ("#,##0", "italic"),
    }
    last_period_column = FIRST_PERIOD_COLUMN + len(tables.result.window.offsets) - 1
    estimates = tables.cars[["car", "se", "t", "p", "beta", "n"]].assign(include=1)
    estimate_rows = estimates[list(styles)].to_numpy(float).tolist()
    for event_index in np.flatnonzero(tables.result.has_car).tolist():
        row = FIRST_EVENT_ROW + event_index
        cells = {name: to_cell_reference(row, EVENT_COLUMNS[name]) for name in styles}
        formulas = {
            "car": f"={CUMULATIVE_SHEET}!{to_cell_reference(row, last_period_column)}",
            "t": f"={cells['car']}/{cells['se']}",
            "p": f"=TDIST(ABS({cells['t']}),{cells['n']}-{tables.parameter_count},2)",
        }
        for (name, style), value in zip(styles.items(), estimate_rows[event_index], strict=True):
            formula = formulas.get(name, "")
            book.write_number(sheet, row, EVENT_COLUMNS[name], value, *style, formula=formula)


def _write_extra_column(
    book: WorkbookWriter, sheet: Any, column: int, header: object, cells: pd.Series[Any]
) -> None:
    """Write a column of any type. Numbers stay numbers, and other values become text."""
    book.write_text(sheet, FIRST_EVENT_ROW - 1, column, header, "header", "indent")
    texts = [
        "" if is_missing else str(cell)
        for cell, is_missing in zip(cells, cells.isna(), strict=True)
    ]
    longest_length = max(len(str(header)), *map(len, texts))
    sheet.set_column(column, column, min(_MAX_TEXT_COLUMN_WIDTH, longest_length + 4))
    for row, (cell, text) in enumerate(zip(cells, texts, strict=True), FIRST_EVENT_ROW):
        if not text:
            continue
        if isinstance(cell, float | int) and not isinstance(cell, bool):
            book.write_number(sheet, row, column, cell)
        else:
            book.write_text(sheet, row, column, text, "indent")
