"""Write the template of a peers table, as a CSV file or a workbook."""

from __future__ import annotations

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.atomic_write import escape_formula_text, write_atomically
from pandas_capm.io.plain_workbook import write_plain_workbook
from pandas_capm.io.provenance import format_retrieval_time

_SUFFIXES = (".csv", ".xlsx")
_WIDTH_BY_COLUMN = {
    "asset": 14,
    "debt": 14,
    "equity": 14,
    "tax": 8,
    "cash": 14,
    "currency": 10,
    "market": 10,
    "include": 8,
    "company": 32,
    "date": 12,
    "source": 80,
}
# Only a template with downloaded figures has these columns. A study does not read them.
_WIDTH_BY_DOWNLOAD_COLUMN = {"retrieved": 22, "note": 100}


@dataclass(frozen=True)
class PeerRow:
    """One peer of a template. A row that has only `asset` is for the user to fill in."""

    asset: str
    company: str = ""
    currency: str = ""
    statement_date: date | None = None
    # Those of "debt", "cash" and "equity" that are known, in millions of `currency`.
    amounts: Mapping[str, float] = field(default_factory=dict)
    source: str = ""
    note: str = ""
    retrieval_time: datetime | None = None


def parse_template_suffix(path: Path) -> str:
    """Return the extension of `path` in lower case, which must be that of a supported format."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise CapmError(f"{path} does not end in {' or '.join(_SUFFIXES)}.", "Choose another name.")
    return suffix


def format_price_source(price_date: date) -> str:
    """Return the part of a row's source that states the date of its market value."""
    return f"close of {price_date}"


def find_price_date(source: str) -> pd.Timestamp | None:
    """Return the date that `format_price_source` put in `source`, or None."""
    match = re.search(r"close of (\d{4}-\d\d-\d\d)", source)
    price_date = pd.to_datetime(match[1], errors="coerce") if match else None
    return None if pd.isna(price_date) else price_date


def write_peers_template(path: Path, rows: Sequence[PeerRow], *, force: bool) -> None:
    """Write `rows` in the format of the extension of `path`. No text becomes a formula."""
    width_by_column = _WIDTH_BY_COLUMN
    if any(row.retrieval_time for row in rows):
        width_by_column = _WIDTH_BY_COLUMN | _WIDTH_BY_DOWNLOAD_COLUMN
    table: list[Sequence[str | float]] = [list(width_by_column)]
    for cell_by_column in map(_build_cells, rows):
        table.append([cell_by_column.get(column, "") for column in width_by_column])

    suffix = parse_template_suffix(path)
    with write_atomically(path, suffix, force=force) as temporary_path:
        if suffix == ".xlsx":
            write_plain_workbook(temporary_path, {"Peers": table}, list(width_by_column.values()))
        else:
            with temporary_path.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(map(_format_csv_cell, cells) for cells in table)


def _build_cells(row: PeerRow) -> dict[str, str | float]:
    return {
        "asset": row.asset,
        **row.amounts,
        "currency": row.currency,
        "include": 1,
        "company": row.company,
        "date": row.statement_date.isoformat() if row.statement_date else "",
        "source": row.source,
        "retrieved": format_retrieval_time(row.retrieval_time) if row.retrieval_time else "",
        "note": row.note,
    }


def _format_csv_cell(cell: str | float) -> str:
    return escape_formula_text(cell) if isinstance(cell, str) else f"{cell:.15g}"
