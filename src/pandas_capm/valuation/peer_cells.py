"""Convert the cells of a peers table to text, numbers, dates and switches."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_capm.errors import CapmError
from pandas_capm.io.extraction.peers import parse_peer_dates
from pandas_capm.io.formats.missing_cells import is_missing_text
from pandas_capm.io.formats.numerals import infer_decimal_separator, parse_number
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.numeric import NUMERIC_DTYPE_KINDS, is_number
from pandas_capm.timeseries.parsing import parse_date

_TRUE_TEXTS = ("1", "yes", "y", "true", "x")
_FALSE_TEXTS = ("0", "no", "n", "false")


class NumberColumn(NamedTuple):
    """A numeric column before validation. `values` is NaN for a blank or non-numeric cell."""

    label: str  # for error messages
    cells: NDArray[Any]
    values: FloatArray
    is_blank: BoolArray


def format_cell(cell: Any) -> str:
    """Return a cell as stripped text, or "" if it is missing."""
    if isinstance(cell, str):
        return cell.strip()
    if is_number(cell):
        return "" if pd.isna(cell) else f"{float(cell):.15g}"
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell).strip()


def format_cells(cells: pd.Series[Any] | pd.Index[Any]) -> list[str]:
    """Apply `format_cell` to a column."""
    return list(map(format_cell, cells.tolist()))


def infer_decimal(columns: Iterable[pd.Series[Any]]) -> str | None:
    """Return the decimal separator of the numbers stored as text, or None if it is ambiguous."""
    cells = [cell for column in columns for cell in column.tolist()]
    try:
        return infer_decimal_separator(cells)
    except CapmError:
        # In a text file, such a number would show that the separator is a point.
        has_fraction = any(isinstance(cell, float) and cell % 1 > 0 for cell in cells)
        return "." if has_fraction else None


def parse_number_column(column: pd.Series[Any], name: str, decimal: str | None) -> NumberColumn:
    """Convert the standard column `name`. Without `decimal`, text with a separator is invalid."""
    label = f"the column {column.name!r}"
    if name:
        label = name if str(column.name).lower() == name else f"{name} ({label})"
    cells = column.to_numpy(object)
    if column.dtype.kind in NUMERIC_DTYPE_KINDS:
        values = column.to_numpy(float, na_value=np.nan)
        return NumberColumn(label, cells, values, np.isnan(values))

    def convert_cell(cell: Any) -> float | None:
        if not isinstance(cell, str):
            return float(cell) if is_number(cell) else None
        if name == "beta_override":  # It is too small to have a thousands separator.
            return parse_number(cell.replace(",", "."), ".")
        if decimal is None and ("," in cell or "." in cell):
            return None
        return parse_number(cell, decimal or ".")

    values = np.array(list(map(convert_cell, cells)), float)
    is_blank = np.isnan(values)
    is_blank[is_blank] = [is_missing_text(format_cell(cell)) for cell in cells[is_blank]]
    return NumberColumn(label, cells, values, is_blank)


def parse_day_column(column: pd.Series[Any], *, is_required: bool) -> tuple[FloatArray, list[str]]:
    """Return each cell's day number or NaN, and the text of each cell that is not a date.

    Dates whose order of day and month is unclear raise a CapmError if `is_required`, and otherwise
    count as text.
    """
    cells = [cell if isinstance(cell, Hashable) else str(cell) for cell in column.tolist()]
    try:
        dates = parse_peer_dates(cells)
    except CapmError as error:
        if is_required:
            advice = "Write them as YYYY-MM-DD."
            if any(fix.option == "dayfirst" for fix in error.fixes):  # `study` has no such option.
                advice += " The command capm study also accepts --dayfirst or --monthfirst."
            raise CapmError(
                f"in the column {column.name!r} of the peers table, {error.problem}",
                error.advice or advice,
            ) from None
        dates = parse_peer_dates([None if _has_either_order(cell) else cell for cell in cells])
    days = np.where(dates.isna(), np.nan, dates.to_numpy().astype("datetime64[D]").astype(float))
    texts = [
        format_cell(cell) if is_text else ""
        for cell, is_text in zip(cells, dates.isna(), strict=True)
    ]
    return days, ["" if is_missing_text(text) else text for text in texts]


def normalize_switch(text: str) -> str:
    """Return one spelling for all the texts that mean true, and one for false."""
    key = text.casefold()
    if key in _TRUE_TEXTS:
        return "true"
    return "false" if key in _FALSE_TEXTS else key


def parse_switches(texts: Sequence[str], peers: Sequence[Hashable], column_name: str) -> BoolArray:
    """Parse the column "include" or "exclude".

    A blank cell keeps the peer, unless the other peers are included by "x" marks. A blank among
    other true values in "include" is ambiguous, and raises a CapmError.
    """
    texts = [text.lower() for text in texts]
    for peer, text in zip(peers, texts, strict=True):
        if text not in ("", *_TRUE_TEXTS, *_FALSE_TEXTS):
            raise CapmError(
                f"{column_name} is {text!r} for {peer!r} in the peers table.",
                "Enter 1 or 0, or yes or no.",
            )
    nonblank_texts = set(texts) - {""}
    blank_value = column_name == "include" and nonblank_texts != {"x"}
    are_all_true = bool(nonblank_texts) and nonblank_texts <= set(_TRUE_TEXTS)
    if blank_value and are_all_true and "" in texts:
        raise CapmError(
            f"include is blank for {peers[texts.index('')]!r} in the peers table.",
            "Enter 1 to include the peer, or 0 to exclude it.",
        )
    return np.array([text in _TRUE_TEXTS if text else blank_value for text in texts], bool)


def _has_either_order(cell: Any) -> bool:
    parts = parse_date(cell)
    return parts is not None and parts.either_order
