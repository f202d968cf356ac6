"""Read the peers table from a text file or a sheet."""

from __future__ import annotations

import contextlib
import datetime as dt
from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.address import FileSource
from pandas_capm.io.atomic_write import unescape_formula_text
from pandas_capm.io.detection.record_tables import (
    MAX_RECORD_COLUMNS,
    RecordTable,
    describe_missing_columns,
    find_closest_headings,
    find_record_table,
    is_comment_row,
    open_record_file,
)
from pandas_capm.io.formats.numerals import infer_decimal_separator, is_text, parse_number
from pandas_capm.io.formats.sheet import Row, cell_to_text
from pandas_capm.io.formats.source_file import SourceFile
from pandas_capm.timeseries.parsing import EXCEL_EPOCH, check_day_month_swap, parse_dates

NO_BALANCE_SHEET_FIX = Fix("unlever", "none", "if the peers are banks or insurers")
_NUMERIC_COLUMNS = ("debt", "net debt", "equity", "tax", "cash")
# A row is a record if it has a value in one of these columns.
_KEY_COLUMNS = ("asset", *_NUMERIC_COLUMNS, "currency", "market", "include", "exclude")


class PeerSchema(Protocol):
    """The meaning of the headings of a peers table."""

    @property
    def needs_balance_sheet(self) -> bool:
        """Whether the table must have debt and equity."""

    @property
    def header_ranks(self) -> Sequence[int]:
        """The results of `rank_header` that denote a header, the most certain first."""

    def rank_header(self, headings: Sequence[str]) -> int | None:
        """Return how certainly a row is the header, or None if it is not."""

    def classify_headings(self, headings: Sequence[str]) -> list[str | None]:
        """Return the standard name of each column, or None if it has none."""


def read_peers(
    address: FileSource,
    schema: PeerSchema,
    *,
    decimal: str | None,
    encoding: str | None,
    dayfirst: bool | None,
) -> pd.DataFrame:
    """Read the table whose header has the best rank."""

    def has_rank(rank: int, row: Row) -> bool:
        headings = [cell_to_text(cell) for cell in row[:MAX_RECORD_COLUMNS] if is_text(cell)]
        return schema.rank_header(headings) == rank

    with open_record_file(address, encoding) as (file, selector):
        tables = (
            find_record_table(file, selector, partial(has_rank, rank), "peers")
            for rank in schema.header_ranks
        )
        table = next(filter(None, tables), None)
        if table is None:
            raise _build_missing_column_error(file, selector, schema)
        frame = _build_peer_frame(table, schema, decimal, dayfirst)
    frame.attrs["notes"] = file.encoding.notes
    return frame


def parse_peer_dates(
    cells: Sequence[Any], dayfirst: bool | None = None, epoch: dt.datetime = EXCEL_EPOCH
) -> pd.DatetimeIndex:
    """Return the date of each cell, or NaT. An unclear order of day and month is a CapmError."""
    check_day_month_swap(cells)
    return parse_dates(pd.Series(cells, dtype=object), dayfirst=dayfirst, serials=True, epoch=epoch)


def _build_missing_column_error(file: SourceFile, selector: str, schema: PeerSchema) -> CapmError:
    def collect_names(headings: list[str]) -> set[str]:
        return set(filter(None, schema.classify_headings(headings))) - {"date"}

    headings = find_closest_headings(file, selector, lambda row: len(collect_names(row)))
    names = collect_names(headings)
    if "net debt" in names:
        names.add("debt")
    if schema.needs_balance_sheet:
        missing_names = [name for name in ("debt", "equity") if name not in names]
        advice = "Add or rename headings, so that the peers table has asset, debt, equity and tax."
    else:
        missing_names, advice = ["asset"], "Put that heading above the names of the peers."
    if names.isdisjoint(_NUMERIC_COLUMNS):
        advice += " If this file has the prices, give the peers table first."
    fixes = [NO_BALANCE_SHEET_FIX] if "asset" in names and len(missing_names) > 1 else []
    return CapmError(describe_missing_columns(headings, missing_names), advice, *fixes)


def _build_peer_frame(
    table: RecordTable, schema: PeerSchema, default_decimal: str | None, dayfirst: bool | None
) -> pd.DataFrame:
    headings = list(map(cell_to_text, table.header))
    names = schema.classify_headings(headings)
    if (index := _find_unnamed_index(table, headings, names)) is not None:
        headings[index] = names[index] = "identifier" if "asset" in names else "asset"
    rows = _select_records(table.rows, names, schema.needs_balance_sheet)

    numeric_indices = _find_indices(names, _NUMERIC_COLUMNS) if schema.needs_balance_sheet else []
    numeric_cells = (row[index] for row in rows for index in numeric_indices)
    decimal = infer_decimal_separator(numeric_cells, default_decimal)

    def parse_numeric_cell(cell: Any) -> Any:
        number = parse_number(cell, decimal)
        if number is None:
            return cell
        # The sign is kept, because other numbers in the column can be in percent without one.
        return f"{100 * number:.15g}%".replace(".", decimal or ".") if "%" in str(cell) else number

    def parse_column(index: int) -> list[Any]:
        cells = [row[index] for row in rows]
        if index in numeric_indices:
            return [parse_numeric_cell(cell) for cell in cells]
        if names[index] == "date":
            return _convert_dates(cells, dayfirst, table.epoch)
        if names[index] == "beta_override":
            return cells
        return [unescape_formula_text(cell_to_text(cell)) for cell in cells]

    columns = {index: parse_column(index) for index, heading in enumerate(headings) if heading}
    frame = pd.DataFrame(columns, dtype=object).set_axis(list(filter(None, headings)), axis=1)
    frame.attrs["decimal"] = decimal
    return frame


def _find_indices(names: Sequence[str | None], selected_names: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(names) if name in selected_names]


def _find_unnamed_index(
    table: RecordTable, headings: Sequence[str], names: Sequence[str | None]
) -> int | None:
    """Return the column of names that has no heading, which is how pandas writes an index."""
    if "asset" not in names:
        index = min(_find_indices(names, _NUMERIC_COLUMNS), default=0) - 1
        if index >= 0 and not headings[index]:
            return index
    if headings[0] or "identifier" in names:
        return None
    return 0 if all(is_text(row[0]) for row in table.rows) else None


def _select_records(
    rows: Sequence[Row], names: Sequence[str | None], needs_balance_sheet: bool
) -> list[Row]:
    """Drop the blank rows and the comments."""
    key_indices = _find_indices(names, _KEY_COLUMNS)
    if "asset" not in names:
        key_indices += _find_indices(names, ("identifier", "company"))
    if not needs_balance_sheet and "date" in names:  # A dated beta without a name is an error.
        key_indices += _find_indices(names, ("beta_override",))
    allows_long_name = not needs_balance_sheet
    return [
        row
        for row in rows
        if not is_comment_row(
            (row[index] for index in key_indices), allows_long_name=allows_long_name
        )
    ]


def _convert_dates(cells: list[Any], dayfirst: bool | None, epoch: dt.datetime) -> list[Any]:
    """Replace the cells that are dates. Whether the others are errors depends on their use."""
    with contextlib.suppress(CapmError):
        dates = parse_peer_dates(cells, dayfirst, epoch)
        return [cell if pd.isna(date) else date for cell, date in zip(cells, dates, strict=True)]
    return cells
