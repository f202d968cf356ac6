"""A worksheet for XlsxWriter's in-memory mode that is faster for long columns of numbers."""

from __future__ import annotations

import html
import math
from collections.abc import Sequence
from typing import Any

from xlsxwriter import worksheet

from pandas_capm.io.address import format_column_letters
from pandas_capm.report.tables import Column, FormatGetter

_NUMBER_CELL: Any = getattr(worksheet, "CellNumberTuple", None)
_FORMULA_CELL: Any = getattr(worksheet, "CellFormulaTuple", None)


class BufferedWorksheet(worksheet.Worksheet):  # type: ignore[misc]
    """A worksheet that skips the work that `StreamingWorksheet` skips, for cells in any order.

    The file is the same as XlsxWriter's. This uses private members of `Worksheet`;
    `can_store` returns False if a version of XlsxWriter lacks them.
    """

    def can_store(self, columns: Sequence[Column]) -> bool:
        """Return whether `store_column` accepts all of `columns`."""
        return (
            all(hasattr(self, name) for name in ("table", "_check_dimensions"))
            and None not in (_NUMBER_CELL, _FORMULA_CELL)
            and not any(column.is_text for column in columns)
        )

    def store_column(
        self, first_row: int, column_index: int, column: Column, get_format: FormatGetter
    ) -> None:
        """Add the cells of a numeric column, without validating each one."""
        formula_format = get_format(*column.style)
        constant_format = get_format(*column.constant_style)
        cells_by_row = {}
        for row, (value, formula) in enumerate(column.iter_cells(), first_row):
            if formula:
                result = value if math.isfinite(value) else ""
                cells_by_row[row] = _FORMULA_CELL(formula[1:], formula_format, result)
            elif math.isfinite(value):
                cells_by_row[row] = _NUMBER_CELL(value, constant_format)
        if cells_by_row:  # These calls extend the sheet's used range.
            self._check_dimensions(min(cells_by_row), column_index)
            self._check_dimensions(max(cells_by_row), column_index)
        for row, cell in cells_by_row.items():
            self.table[row][column_index] = cell

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        """Write the XML of a formatted number or numeric formula, and delegate other cells."""
        if type(cell) is _NUMBER_CELL and cell.format:
            content = f"<v>{cell.number:.16G}</v>"
        elif type(cell) is _FORMULA_CELL and cell.format and type(cell.value) is float:
            content = f"<f>{html.escape(cell.formula, quote=False)}</f><v>{cell.value}</v>"
        else:
            super()._write_cell(row, col, cell)
            return
        reference = f"{format_column_letters(col)}{row + 1}"
        self.fh.write(f'<c r="{reference}" s="{cell.format._get_xf_index()}">{content}</c>')
