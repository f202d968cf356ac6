"""Assemble the sheets of the event study workbook."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike

from pandas_capm.errors import CapmError
from pandas_capm.io.atomic_write import write_atomically
from pandas_capm.report.events.event_sheets import write_events_sheet, write_period_sheets
from pandas_capm.report.events.layout import EventTables
from pandas_capm.report.events.summary_sheet import write_summary_sheet
from pandas_capm.report.text_sheet import add_data_remark, write_text_sheet
from pandas_capm.report.writer import WorkbookWriter

MAX_CELLS = 2_000_000
_METHOD_TEXTS = {
    "Abnormal return": "The asset's excess return minus (alpha + beta x the market's excess "
    "return), with alpha and beta from the estimation period. The abnormal returns are the blue "
    "inputs on the Abnormal sheet.",
    "CAR": "The cumulative abnormal return, which is the sum over the event window. Its standard "
    "error includes the estimation error of alpha and beta, and equals that of a regression with a "
    "dummy variable for each day of the window.",
    "Excluding an event": "Set Include to 0 on the Events sheet to recalculate the tests and the "
    "chart without that event. Do not sort the sheets, because they are matched by row. Values in "
    "italics are fixed, including the cross-event correlation.",
}


def write_events_workbook(
    tables: EventTables,
    assumptions: Mapping[str, str],
    path: str | PathLike[str],
    *,
    force: bool,
    remark: str,
    sources: Mapping[str, str],
) -> None:
    """Write the workbook of an event study. The options are documented in `Events.to_excel`."""
    cell_count = 2 * tables.result.abnormal_returns.size + tables.cars.size
    if cell_count > MAX_CELLS:
        raise CapmError(
            f"the workbook would have {cell_count:,} cells; the limit is {MAX_CELLS:,}.",
            "Use fewer events or a shorter window, or save the CARs as CSV.",
        )
    assumptions = add_data_remark(assumptions, remark)
    method_sections = {
        "Assumptions": assumptions.items(),
        "Sources": sources.items(),
        "Method": _METHOD_TEXTS.items(),
    }
    with write_atomically(path, ".xlsx", force=force) as temp_path:
        book = WorkbookWriter(temp_path, "Event study")
        write_summary_sheet(book, tables, assumptions)
        write_events_sheet(book, tables)
        write_period_sheets(book, tables)
        write_text_sheet(book, "Method", "Method and assumptions", method_sections)
        book.close()
