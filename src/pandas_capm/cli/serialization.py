"""Write result tables to standard output as CSV or JSON."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Hashable
from typing import Any

import pandas as pd

from pandas_capm.cli.arguments import OutputFormat
from pandas_capm.io.atomic_write import escape_formula_text

_DATE_COLUMNS = ["start", "end", "date", "day0"]


def write_table(table: pd.DataFrame, output_format: OutputFormat) -> None:
    """Write one CSV row or one JSON object for each row of `table`."""
    if output_format == OutputFormat.CSV:
        sys.stdout.write(_format_csv(table))
    else:
        write_json(build_records(table))


def write_json(document: object) -> None:
    """Write `document` as indented JSON. A value that has no JSON type is written as text."""
    sys.stdout.write(json.dumps(document, indent=1, ensure_ascii=False, default=str) + "\n")


def build_records(table: pd.DataFrame, index_name: str = "asset") -> list[dict[Hashable, Any]]:
    """Return a dictionary for each row, with None for missing and infinite values."""
    finite_table = _flatten_table(table, index_name).replace([math.inf, -math.inf], math.nan)
    return replace_missing_with_none(finite_table).to_dict("records")


def replace_missing_with_none(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with None in place of NaN, which JSON cannot represent."""
    return table.astype(object).where(table.notna(), None)


def _flatten_table(table: pd.DataFrame, index_name: str = "asset") -> pd.DataFrame:
    """Return a copy of `table` that has the column `index_name`, and its dates as text."""
    flat_table = (
        table.copy() if index_name in table else table.rename_axis(index_name).reset_index()
    )
    for name in flat_table.columns.intersection(_DATE_COLUMNS):
        dates = flat_table[name]
        flat_table[name] = dates.astype(str).astype(object).where(dates.notna(), None)
    return flat_table


def _format_csv(table: pd.DataFrame) -> str:
    """Format `table` as CSV, escaping any text that a spreadsheet would run as a formula."""
    flat_table = _flatten_table(table)
    # Columns are addressed by position, since an event table may repeat a column name.
    for column_index, (name, column) in enumerate(flat_table.items()):
        if column.dtype.kind == "O" or name == "asset":
            flat_table.isetitem(column_index, column.map(_escape_cell, na_action="ignore").array)
    flat_table.columns = flat_table.columns.map(escape_formula_text)
    return flat_table.to_csv(index=False, lineterminator="\n")


def _escape_cell(value: Any) -> Any:
    return escape_formula_text(value) if isinstance(value, str) else value
