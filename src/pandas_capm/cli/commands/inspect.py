"""`capm inspect`: list the tables and columns that are detected in a file."""

from typing import TYPE_CHECKING, Annotated

from rich.console import Console

from pandas_capm.cli import terminal
from pandas_capm.cli.arguments import (
    SELECTOR_HELP,
    DayfirstFlag,
    DecimalFlag,
    EncodingFlag,
    RefreshFlag,
)
from pandas_capm.cli.flags import declare_argument
from pandas_capm.cli.formatting import quote_argument, sanitize_text
from pandas_capm.cli.progress import show_progress
from pandas_capm.io.address import remove_selector

if TYPE_CHECKING:
    from pandas_capm.io.dataset import FileContents, TableSummary

_HEADINGS = ("", "heading", "values", "content", "asset", "selector")
_MAX_NAME_LENGTH = 40


def run_inspect(
    file: Annotated[str, declare_argument(f"The file to describe. {SELECTOR_HELP}", "FILE")],
    dayfirst: DayfirstFlag = None,
    decimal: DecimalFlag = None,
    encoding: EncodingFlag = None,
    refresh: RefreshFlag = False,
) -> None:
    """List the tables and columns detected in a file.

    The output shows how each column is interpreted, and the selector that reads it alone.
    FILE may also be an address such as yahoo:MSFT,AAPL.

    Example: capm inspect TECH.csv
    """
    from pandas_capm.io.dataset import inspect_file

    with show_progress() as progress:
        contents = inspect_file(
            file,
            read_options={
                "dayfirst": dayfirst,
                "decimal": decimal,
                "encoding": encoding,
                "refresh": refresh,
            },
            on_status=progress.set_status,
        )
    _print_contents(terminal.create_console(), remove_selector(file), contents)


def _print_contents(console: Console, path: str, contents: "FileContents") -> None:
    """Print each table, the skipped items, and how to select a table or a column."""
    for table in contents.tables:
        quoted_address = quote_argument(f"{path}::{table.address}")
        console.out(sanitize_text(f"{quoted_address}  {table.dates}"), style="bold")
        for line in (*_format_columns(table), *map(sanitize_text, table.notes)):
            console.out(f"  {line}")
        console.out()
    for item in contents.skipped_items:
        console.out(sanitize_text(f"Skipped: {item.description} ({item.reason})."))
    if contents.skipped_items:
        console.out("To read a skipped item, append :: and its name to the file name.")
    console.out("To read one table, pass its quoted address as the file.")
    asset_columns = [
        column for table in contents.tables for column in table.columns if column.asset
    ]
    if asset_columns:
        address = quote_argument(f"{path}::{asset_columns[0].address}")
        console.out(sanitize_text(f"To read one column, append its selector, as in {address}."))


def _format_columns(table: "TableSummary") -> list[str]:
    """Return aligned lines: the headings, and then one line for each column of `table`."""
    rows = [
        (
            column.letter,
            column.heading[:_MAX_NAME_LENGTH],
            f"{column.value_count:,}",
            column.content,
            column.asset[:_MAX_NAME_LENGTH],
            column.address,
        )
        for column in table.columns
    ]
    aligned_fields = [
        terminal.align_left([sanitize_text(cell) for cell in cells])
        for cells in zip(_HEADINGS, *rows, strict=True)
    ]
    return [
        terminal.COLUMN_SEPARATOR.join(row).rstrip() for row in zip(*aligned_fields, strict=True)
    ]
