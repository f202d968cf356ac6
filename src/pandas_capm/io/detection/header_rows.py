"""One of the rows above a table's data."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.io.formats.sheet import Row, cell_to_text


@dataclass(frozen=True)
class HeaderRow:
    """A row above the data, as text."""

    index: int
    texts: list[str]
    date_position: int  # the index of the date column in `texts`
    other_texts: list[str]  # the non-empty texts outside the date column
    has_date_value: bool  # whether a cell outside the date column is stored as a date

    @classmethod
    def from_cells(cls, index: int, cells: Row, date_position: int) -> HeaderRow:
        """Convert the cells of the row at `index` among the rows above the data."""
        texts = [cell_to_text(cell) for cell in cells]
        other_texts = list(filter(None, remove_item(texts, date_position)))
        has_date = any(isinstance(cell, dt.date) for cell in remove_item(cells, date_position))
        return cls(index, texts, date_position, other_texts, has_date)

    @property
    def label(self) -> str:
        """The text in the date column, which says what the row contains."""
        return self.texts[self.date_position]

    @property
    def has_id_label(self) -> bool:
        """Whether the label is a word such as "Ticker"."""
        return vendor_aliases.is_id_heading(self.label)

    @property
    def has_numbers(self) -> bool:
        """Whether a cell outside the date column is a number."""
        return any(map(is_numeric_text, self.other_texts))


def remove_item(row: Row, position: int) -> Row:
    """Return `row` without the item at `position`."""
    return [*row[:position], *row[position + 1 :]]
