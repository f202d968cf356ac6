"""Write rows of values to a workbook that has no formulas."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

_DEFAULT_COLUMN_WIDTH = 14


def write_plain_workbook(
    path: Path,
    rows_by_sheet_name: Mapping[str, Iterable[Sequence[str | float]]],
    column_widths: Sequence[float] = (_DEFAULT_COLUMN_WIDTH,),
) -> None:
    """Write each text as text and "" as a blank cell. `column_widths` are the first columns'."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        for sheet_name, rows in rows_by_sheet_name.items():
            sheet = workbook.add_worksheet(sheet_name)
            for column_index, width in enumerate(column_widths):
                sheet.set_column(column_index, column_index, width)
            for row_index, row in enumerate(rows):
                for column_index, cell in enumerate(row):
                    if not isinstance(cell, str):
                        sheet.write_number(row_index, column_index, cell)
                    elif cell:
                        sheet.write_string(row_index, column_index, cell)
    path.write_bytes(buffer.getvalue())
