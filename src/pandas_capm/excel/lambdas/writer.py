"""A writer for workbooks that contain the named formulas."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from pandas_capm.excel.lambdas.definitions import load_definitions
from pandas_capm.excel.lambdas.encoding import encode_formula
from pandas_capm.report.styles import CELL_STYLES, LIGHT_GRAY
from pandas_capm.report.writer import WorkbookWriter, to_cell_reference

# A fixed date in the document properties makes every build of a workbook identical.
CREATION_DATE = dt.datetime(2027, 1, 1)
_SPILLED_CELL_MARKER = "spilled"


class _SpillWorksheet(Worksheet):  # type: ignore[misc]
    """A worksheet that can store the text in a formula's spill range as Excel does.

    Such a cell has the type of a formula's result, but no formula. XlsxWriter has no public API for
    this, so a private method is overridden.
    """

    def write_spilled_value(self, row: int, column: int, value: Any, cell_format: Any) -> None:
        if isinstance(value, str):
            self.write_formula(row, column, _SPILLED_CELL_MARKER, cell_format, value)
        else:
            self.write_number(row, column, value, cell_format)

    def _xml_formula_element(self, formula: str, result: Any, attributes: Any = ()) -> None:
        if formula != _SPILLED_CELL_MARKER:
            super()._xml_formula_element(formula, result, attributes)
            return
        value_by_attribute = dict(attributes)
        value_by_attribute.setdefault("t", "str")  # XlsxWriter omits the type of an empty text.
        self._xml_start_tag("c", list(value_by_attribute.items()))
        self._xml_data_element("v", result)
        self._xml_end_tag("c")


class _CommentedNamesWorkbook(xlsxwriter.Workbook):  # type: ignore[misc]
    """A workbook whose defined names can have comments, which Excel shows as their help.

    XlsxWriter has no public API for this, so a private method is overridden.
    """

    name_comments: dict[str, str]

    def _write_defined_name(self, defined_name: list[Any]) -> None:
        name, _, formula, *_ = defined_name
        if name in self.name_comments:
            attributes = [("name", name), ("comment", self.name_comments[name])]
            self._xml_data_element("definedName", formula, attributes)
        else:
            super()._write_defined_name(defined_name)


class LambdaWorkbookWriter(WorkbookWriter):
    """A `WorkbookWriter` whose workbook defines every named LAMBDA."""

    workbook_class = _CommentedNamesWorkbook

    def __init__(self, path: Path, title: str = "") -> None:
        super().__init__(path, title)
        self._worksheet_class = _SpillWorksheet
        self.workbook.set_properties({"created": CREATION_DATE})
        self.workbook.name_comments = {}
        for definition in load_definitions():
            self.workbook.name_comments[definition.name] = definition.help_text
            self.workbook.define_name(definition.name, f"={encode_formula(definition.formula)}")

    def write_spill_formula(
        self, sheet: Any, row: int, column: int, formula: str, cached_value: Any, *style: str
    ) -> None:
        """Write a dynamic array formula. Only its first cell's value, `cached_value`, is stored."""
        sheet.write_dynamic_array_formula(
            row, column, row, column, encode_formula(formula), self.get_format(*style), cached_value
        )

    def write_spill_table(
        self,
        sheet: Any,
        first_row: int,
        first_column: int,
        formula: str,
        rows: Sequence[Sequence[Any]],
        column_styles: Sequence[tuple[str, ...]] = (),
        style_by_row: Mapping[int, tuple[str, ...]] | None = None,
    ) -> None:
        """Write a dynamic array formula, and store `rows` as its result."""

        def get_cell_format(row_index: int, column_index: int) -> Any:
            column_style = column_styles[column_index] if column_styles else ()
            return self.get_format(*column_style, *(style_by_row or {}).get(row_index, ()))

        last_row, last_column = first_row + len(rows) - 1, first_column + len(rows[0]) - 1
        cell_range = first_row, first_column, last_row, last_column
        sheet.write_dynamic_array_formula(
            *cell_range, encode_formula(formula), get_cell_format(0, 0), rows[0][0]
        )
        for row_index, cells in enumerate(rows):
            for column_index, value in enumerate(cells):
                if row_index or column_index:
                    position = first_row + row_index, first_column + column_index
                    cell_format = get_cell_format(row_index, column_index)
                    sheet.write_spilled_value(*position, value, cell_format)

    def write_named_formula(
        self, sheet: Any, row: int, label_column: int, name: str, formula: str, value: object
    ) -> None:
        """Write `name` as a label, and beside it a formula whose one cell has that name."""
        self.write_text(sheet, row, label_column, name.replace("_", " "))
        self.write_spill_formula(sheet, row, label_column + 1, formula, value)
        self.define_name(name, sheet, row, label_column + 1)

    def write_block(
        self,
        sheet: Any,
        rows: tuple[int, int],
        columns: tuple[int, int],
        text: str,
        formula: str = "",
    ) -> None:
        """Write wrapped text in merged cells, so that no row has to be higher than the others.

        `rows` and `columns` are inclusive. With `formula`, `text` is its stored result.
        """
        sheet.merge_range(rows[0], columns[0], rows[1], columns[1], "", self.get_format("wrap"))
        if formula:
            self.write_formula(sheet, rows[0], columns[0], formula, text, "wrap")
        else:
            self.write_text(sheet, rows[0], columns[0], text, "wrap")

    def highlight_problem_text(self, sheet: Any, row: int, column: int) -> None:
        """Show a cell's text in red unless it starts with OK."""
        rule = {
            "type": "formula",
            "criteria": f'=LEFT({to_cell_reference(row, column)},2)<>"OK"',
            "format": self.workbook.add_format(CELL_STYLES["alert"]),
        }
        sheet.conditional_format(row, column, row, column, rule)

    def add_working_sheet(self, name: str) -> Any:
        """Add a sheet on which a user enters nothing."""
        sheet = self.add_sheet(name, gridlines=True)
        self.mark_working_sheet(sheet)
        return sheet

    def mark_working_sheet(self, sheet: Any) -> None:
        """Give a sheet a gray tab, and leave its contents out of a printout."""
        sheet.set_tab_color(LIGHT_GRAY)
        self.exclude_from_printout(sheet.name)
