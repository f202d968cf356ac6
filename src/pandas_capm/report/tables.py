"""The columns of long tables, and a worksheet that streams numeric tables to its file."""

from __future__ import annotations

import html
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from xlsxwriter.worksheet import Worksheet

from pandas_capm.io.address import format_column_letters

FormatGetter = Callable[..., Any]  # `WorkbookWriter.get_format`
RowCallback = Callable[[int], None]  # receives the index of a finished row within its table


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table. Its values are all numbers or all strings; NaN leaves a cell blank.

    `formulas` has one formula per value, and may be a lazy iterator. The value is then stored as
    the formula's result. Where the formula is "", the value is written as a constant. Formulas
    start with "=", and use neither arrays nor functions that are newer than Excel 2007.
    """

    values: Collection[Any]
    style: tuple[str, ...] = ()
    formulas: Iterable[str] | None = None

    @property
    def is_text(self) -> bool:
        return isinstance(next(iter(self.values), None), str)

    @property
    def constant_style(self) -> tuple[str, ...]:
        """The style of a cell without a formula. Among formulas, it is marked as an input."""
        return self.style if self.formulas is None else (*self.style, "input")

    def iter_cells(self) -> Iterator[tuple[Any, str]]:
        """Yield the value and the formula of each row."""
        values = self.values if self.is_text else map(float, self.values)
        formulas = itertools.repeat("") if self.formulas is None else self.formulas
        return zip(values, formulas, strict=False)


class StreamingWorksheet(Worksheet):  # type: ignore[misc]
    """A worksheet for XlsxWriter's constant-memory mode that writes numeric tables in bulk.

    XlsxWriter validates each cell, searches each formula for new functions and builds its XML
    attribute by attribute. A `Column` of numbers needs none of that, so `stream_table` formats the
    same XML directly. This uses private members of `Worksheet`; `can_stream_table` returns False
    if a version of XlsxWriter lacks them.
    """

    _REQUIRED_MEMBERS = ("fh", "previous_row", "_check_dimensions", "_write_single_row")

    def can_stream_table(self, first_row: int, columns: Sequence[Column]) -> bool:
        """Return whether the table is numeric and starts below every row that has cells."""
        return (
            all(hasattr(self, name) for name in self._REQUIRED_MEMBERS)
            and first_row > self.previous_row
            and not any(column.is_text for column in columns)
        )

    def stream_table(
        self,
        first_row: int,
        first_column: int,
        columns: Sequence[Column],
        get_format: FormatGetter,
        on_row: RowCallback | None,
    ) -> None:
        """Write complete rows, to which no cell can be added afterwards."""
        row_count = max(len(column.values) for column in columns)
        if row_count == 0:
            return
        # These calls extend the sheet's used range, and flush the row that XlsxWriter buffers.
        self._check_dimensions(first_row, first_column)
        self._check_dimensions(first_row + row_count - 1, first_column + len(columns) - 1)
        self._write_single_row(first_row + row_count)

        cell_iterators = [
            _iter_cell_xml(column, first_row, column_index, get_format)
            for column_index, column in enumerate(columns, first_column)
        ]
        for row_index, cells in enumerate(itertools.zip_longest(*cell_iterators, fillvalue="")):
            self.fh.write(f'<row r="{first_row + row_index + 1}">{"".join(cells)}</row>')
            if on_row is not None:
                on_row(row_index)


def _iter_cell_xml(
    column: Column, first_row: int, column_index: int, get_format: FormatGetter
) -> Iterator[str]:
    """Yield the XML element of each cell of a numeric column, or "" for a blank cell."""
    start_tag = f'<c r="{format_column_letters(column_index)}'
    formula_style = f'" s="{get_format(*column.style)._get_xf_index()}">'
    constant_style = f'" s="{get_format(*column.constant_style)._get_xf_index()}">'
    for row_number, (value, formula) in enumerate(column.iter_cells(), first_row + 1):
        if formula:
            expression = html.escape(formula[1:], quote=False)
            result = value if math.isfinite(value) else ""
            yield f"{start_tag}{row_number}{formula_style}<f>{expression}</f><v>{result}</v></c>"
        elif math.isfinite(value):
            yield f"{start_tag}{row_number}{constant_style}<v>{value:.16G}</v></c>"
        else:
            yield ""
