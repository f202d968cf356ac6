"""A writer for the workbooks that call the add-in's functions."""

import datetime as dt
import math
import re

from openpyxl.utils import range_boundaries

from pandas_capm import excel
from pandas_capm.excel.lambdas.writer import CREATION_DATE
from pandas_capm.report.writer import DATE_FORMAT, WorkbookWriter
from workbooks.addin_link import ADDIN_FILE_NAME, add_addin_link, qualify_addin_calls

ADD_IN_NOTICE = (
    "Requires the pandas-capm add-in; docs/guide/excel-formulas.md explains how to install it."
)
_LINK_REMEDIES = (
    "If Excel warns about links, click Enable Content or Update. This workbook has one link, to "
    f"the add-in's file, {ADDIN_FILE_NAME}. If Excel cannot update it, click Continue.",
    "If a cell shows #NAME?, click Enable Editing and press Ctrl+Alt+F9. If it remains, select "
    "Data > Workbook Links (or Edit Links) > Change Source, and open "
    rf"%APPDATA%\Microsoft\Excel\XLSTART\{ADDIN_FILE_NAME}. If that also fails, close Excel and "
    "run: capm excel --check",
)
# A longer text is left-aligned, so that it overflows into the blank cells to its right.
_MAX_LABEL_LENGTH = 20
_CALL_PATTERN = re.compile(r"=(?P<function_name>\w+)\((?P<arguments>.*)\)")


class AddInWorkbookWriter(WorkbookWriter):
    """A writer that records cell values, so that it can compute and store a formula's result."""

    def __init__(self, path):
        super().__init__(path)
        self.workbook.set_properties({"created": CREATION_DATE})
        self._values = {}  # by sheet name, row and column

    def close(self):
        """Write the workbook with its external link to the add-in."""
        super().close()
        add_addin_link(self._path)

    def write_link_remedies(self, sheet, first_row, last_column, line_length):
        """Write a paragraph on Excel's prompt about links, and below it one on #NAME?."""
        for row, text in enumerate(_LINK_REMEDIES, first_row):
            self.write_paragraph(sheet, row, text, last_column, line_length, "muted")

    def write_value(self, sheet, row, column, value, *style):
        """Write and record a date, text, number or logical value. None leaves the cell blank."""
        self._values[sheet.name, row, column] = value
        if isinstance(value, dt.datetime):
            sheet.write_datetime(row, column, value, self.get_format(DATE_FORMAT, "left", *style))
        elif isinstance(value, str):
            self.write_text(sheet, row, column, value, *style)
        elif value is not None:
            sheet.write(row, column, value, self.get_format(*style))

    def write_dated_frame(self, sheet, first_column, frame, number_format):
        """Write `frame` from the first row, with a header and its dates in the first column."""
        headers = ["Date", *frame.columns]
        self.write_header(sheet, 0, headers, first_column=first_column)
        sheet.set_column(first_column, first_column + len(headers) - 1, 11)
        for column, header in enumerate(headers, first_column):
            self._values[sheet.name, 0, column] = header
        for row, (date, *values) in enumerate(frame.itertuples(), 1):
            self.write_value(sheet, row, first_column, date.to_pydatetime())
            for column, value in enumerate(values, first_column + 1):
                if not math.isnan(value):
                    self.write_value(sheet, row, column, value, number_format, "input")

    def write_call(self, sheet, first_row, first_column, formula, *style):
        """Write a call of one add-in function with its result, and return the result's height.

        The arguments can be constants and references to recorded cells, but not expressions.
        """
        rows = self._evaluate_call(sheet, formula)
        last_row = first_row + len(rows) - 1
        last_column = first_column + len(rows[0]) - 1
        cell_format = self.get_format(*style)
        stored_formula = qualify_addin_calls(formula)
        sheet.write_dynamic_array_formula(
            first_row, first_column, last_row, last_column, stored_formula, cell_format, rows[0][0]
        )
        for row, values in enumerate(rows, first_row):
            for column, value in enumerate(values, first_column):
                if (row, column) == (first_row, first_column):
                    self._values[sheet.name, row, column] = value
                elif _is_count(value):
                    self.write_value(sheet, row, column, value, *style, "0")
                elif isinstance(value, str) and len(value) > _MAX_LABEL_LENGTH:
                    self.write_value(sheet, row, column, value, *style, "left")
                else:
                    self.write_value(sheet, row, column, value, *style)
        return len(rows)

    def _evaluate_call(self, sheet, formula):
        match = _CALL_PATTERN.fullmatch(formula)
        arguments = [self._parse_argument(sheet, text) for text in match["arguments"].split(",")]
        result = getattr(excel, match["function_name"])(*arguments)
        return result if isinstance(result, list) else [[result]]

    def _parse_argument(self, sheet, text):
        """Return the value that Excel would pass for one argument of a formula on `sheet`."""
        if text == "":
            return None
        if text == "TRUE":
            return True
        if text.startswith('"'):
            return text.strip('"')
        if re.fullmatch(r"[\d.]+", text):
            return float(text)
        sheet_name, _, address = text.replace("$", "").rpartition("!")
        sheet_name = sheet_name or sheet.name
        left, top, right, bottom = range_boundaries(address)
        return [
            [self._values.get((sheet_name, row, column)) for column in range(left - 1, right)]
            for row in range(top - 1, bottom)
        ]


def _is_count(value):
    return isinstance(value, float) and value >= 1 and value.is_integer()
