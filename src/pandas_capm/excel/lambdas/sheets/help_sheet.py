"""The Help sheet of capm.xlsx: the sheets, the self-check's result and the list of functions."""

from __future__ import annotations

import math
from typing import Any

from pandas_capm.excel.lambdas.definitions import HELPER_PREFIX, get_description, list_public_names
from pandas_capm.excel.lambdas.sheets.self_check import NOT_RUN, OVERALL_RESULT_FORMULA
from pandas_capm.excel.lambdas.writer import LambdaWorkbookWriter
from pandas_capm.excel.register import FUNCTIONS

_INSTRUCTIONS = {
    "Requirements": "Microsoft 365 or Excel 2024, on Windows, a Mac or the web; older versions "
    "show #NAME?. If a yellow bar offers Enable Editing, click it. There are no macros.",
    "One beta": "Use the sheet Beta from prices, or Beta from returns. Each starts with a "
    "simulated example, which is a formula in the first row of the data. Pasting over that formula "
    "removes the whole example. Before you paste a second time, clear your earlier data.",
    "Cost of capital": "Paste prices on the sheet Peer prices, enter each peer's debt, cash, "
    "equity and tax rate on Peers, and enter the rates on WACC. Everything must be in one "
    "currency. The sheets with gray tabs hold calculations and simulated data; do not edit them.",
    "Findings": "Suspect data, such as an unadjusted 2-for-1 stock split, give no result. The data "
    "check then names the kind of finding. If the data are wrong, correct them or select that kind "
    "as Exclude. If they are correct, select it as Accept. To name several kinds, type them with "
    "commas between them. A 3-for-2 split in daily prices usually gives only a warning.",
    "Your own formulas": "The functions below are stored in this file, and work on any sheet that "
    "you add to it. A recipient needs no add-in. If a CAPM_ function returns an error, CAPM_CHECK "
    "with the same two ranges states the cause and the remedy.",
}
_LIMITATIONS = (
    'method can be "ols" or "blume", and cov can be "classical". Other values require the add-in, '
    f"and return #VALUE! here. Names that begin with {HELPER_PREFIX} are internal helpers; do not "
    "delete them."
)
_FIRST_ROW = 3
_TOPIC_WIDTH = 24
_TEXT_WIDTH = 100  # in characters
_LINE_HEIGHT = 15  # in points
_ROW_PADDING = 4


def write_help_sheet(writer: LambdaWorkbookWriter) -> None:
    """Add the Help sheet."""
    sheet = writer.add_sheet("Help")
    sheet.set_portrait()
    sheet.set_column(0, 0, _TOPIC_WIDTH)
    sheet.set_column(1, 1, _TEXT_WIDTH)
    writer.write_title(sheet, "Help", "CAPM beta, alpha and the cost of capital, with no add-in.")

    row = _write_entries(writer, sheet, _FIRST_ROW, _INSTRUCTIONS)
    writer.write_text(sheet, row, 0, "Self-check", "bold", "rule")
    writer.write_formula(sheet, row, 1, OVERALL_RESULT_FORMULA, NOT_RUN, "bold", "rule")

    writer.write_text(sheet, row + 2, 0, "Functions", "section")
    functions = {name: _describe_function(name) for name in list_public_names()}
    _write_entries(writer, sheet, row + 3, functions | {"Limitations": _LIMITATIONS})


def _describe_function(name: str) -> str:
    """Return a function's parameters and, on a second line, its description."""
    parameters = [
        parameter.name if parameter.default is parameter.empty else f"[{parameter.name}]"
        for parameter in FUNCTIONS[name].arguments
    ]
    return f"({', '.join(parameters)})\n{get_description(name)}"


def _write_entries(
    writer: LambdaWorkbookWriter, sheet: Any, first_row: int, texts_by_topic: dict[str, str]
) -> int:
    """Write a row for each topic, high enough for its text, and return the next free row."""
    for row, (topic, text) in enumerate(texts_by_topic.items(), first_row):
        writer.write_text(sheet, row, 0, topic, "bold", "wrap", "rule")
        writer.write_text(sheet, row, 1, text, "wrap", "rule")
        line_count = sum(math.ceil(len(line) / _TEXT_WIDTH) for line in text.split("\n"))
        sheet.set_row(row, _ROW_PADDING + _LINE_HEIGHT * line_count)
    return first_row + len(texts_by_topic)
