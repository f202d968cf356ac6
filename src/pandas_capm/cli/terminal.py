"""Print aligned tables and labeled details.

The text is aligned here, because a Rich table takes a second per thousand rows.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from pandas_capm.cli.arguments import OutputFormat
from pandas_capm.cli.formatting import Detail, sanitize_text

COLUMN_SEPARATOR = "  "
# A longer number is printed in scientific notation.
_MAX_NUMBER_WIDTH = 11
_MAX_LABEL_WIDTH = 28
_MIN_TEXT_WIDTH = 20


class ColumnFormat(NamedTuple):
    """The heading of a printed column, and the `str.format` template of its values."""

    heading: str
    template: str = "{}"


def create_console(output_format: OutputFormat = OutputFormat.TABLE) -> Console:
    """Return a console on standard output, or on standard error if CSV or JSON goes there."""
    return Console(stderr=output_format != OutputFormat.TABLE, highlight=False)


def print_table(
    console: Console,
    table: pd.DataFrame,
    formats: Mapping[str, ColumnFormat],
    index_heading: str = "asset",
) -> None:
    """Print the index of `table`, and those columns named in `formats` that it has.

    Columns that exceed the console's width continue in another block, which repeats the index.
    """
    index_cells = align_left([index_heading, *map(sanitize_text, table.index)])
    columns = [
        _align_right([heading, *(format_value(value, template) for value in table[name])])
        for name, (heading, template) in formats.items()
        if name in table
    ]
    for block in _split_columns(columns, console.width - cell_len(index_cells[0])):
        header, *rows = map(COLUMN_SEPARATOR.join, zip(index_cells, *block, strict=True))
        console.out(header, style="bold")
        console.out(*rows, "", sep="\n")


def print_details(console: Console, details: Iterable[Detail]) -> None:
    """Print each detail's label, with its text wrapped beside it or, for a long label, below it."""
    rows = [(sanitize_text(label), sanitize_text(text)) for label, text in details]
    label_widths = (cell_len(label) for label, _ in rows)
    label_width = max((width for width in label_widths if width <= _MAX_LABEL_WIDTH), default=0)
    indent = " " * label_width + COLUMN_SEPARATOR
    # Flags and paths are never split, so that they can be copied.
    wrapper = textwrap.TextWrapper(
        max(console.width - len(indent), _MIN_TEXT_WIDTH),
        break_long_words=False,
        break_on_hyphens=False,
    )
    output = Text()
    for label, text in rows:
        output.append(label, style="dim")
        fits_column = cell_len(label) <= label_width
        output.append(indent[cell_len(label) :] if fits_column else f"\n{indent}")
        output.append(f"\n{indent}".join(wrapper.wrap(text)) + "\n")
    console.print(output, end="", soft_wrap=True)


def format_value(value: Any, template: str) -> str:
    """Format one cell, with "-" for a missing value and scientific notation for a huge one."""
    if pd.isna(value):
        return "-"
    if isinstance(value, str):
        return sanitize_text(value)
    text = template.format(value)
    if len(text) <= _MAX_NUMBER_WIDTH:
        return text
    return f"{100 * value:.1e}%" if text.endswith("%") else f"{value:.3e}"


def align_left(cells: list[str]) -> list[str]:
    """Pad `cells` to the same display width. An East Asian character is two columns wide."""
    width = max(map(cell_len, cells))
    return [cell + " " * (width - cell_len(cell)) for cell in cells]


def _align_right(cells: list[str]) -> list[str]:
    width = max(map(cell_len, cells))
    return [" " * (width - cell_len(cell)) + cell for cell in cells]


def _split_columns(columns: list[list[str]], max_width: int) -> list[list[list[str]]]:
    """Group aligned columns into blocks that fit `max_width`, with at least one in each."""
    blocks: list[list[list[str]]] = []
    remaining_width = 0
    for column in columns:
        column_width = len(COLUMN_SEPARATOR) + cell_len(column[0])
        if column_width > remaining_width:
            blocks.append([])
            remaining_width = max_width
        blocks[-1].append(column)
        remaining_width -= column_width
    return blocks
