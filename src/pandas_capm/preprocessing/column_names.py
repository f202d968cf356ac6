"""Look up columns by label, and recognize the names of special columns."""

from __future__ import annotations

import re
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.numeric import format_value

MARKET_NAMES = ("market", "mkt", "mkt-rf", "mkt_rf", "mktrf")
RF_NAMES = ("rf", "cash")
DATE_NAMES = ("date", "dates", "datetime", "timestamp", "time", "day", "month", "period", "year")
ADJUSTED_CLOSE_NAMES = ("adj close", "adj_close", "adjclose", "adjusted close", "adjusted")
LONG_SHORT_FACTORS = frozenset({"smb", "hml", "rmw", "umd", "wml", "qmj", "st_rev", "lt_rev"})
FACTORS_OR_TICKERS = frozenset({"cma", "mom", "bab"})

_LONG_SHORT_PATTERN = "long.?short|low-high|high-low"
_EXCESS_PATTERN = re.compile(
    r"(mkt|market|rm)[-_. ]*(minus[-_ ])?rf|excess|\w\s*(-|[_ ]minus[_ ])\s*rf\b|"
    + _LONG_SHORT_PATTERN
    + r"|\b(ex|xs)_?ret|(market|mkt|risk)[-_ ]?premium$"
)
_TOTAL_RETURN_PATTERN = re.compile(r"(\+|plus)[\s_]*rf|total(?!.*-\s*rf$)")
# Above this many columns, one search of the joined names is faster than a loop over them.
_MIN_COLUMNS_FOR_JOINED_SEARCH = 50


def is_excess_name(name: Hashable) -> bool:
    """Return whether a column name denotes an excess or long-short return."""
    text = str(name).casefold().replace("\u2013", "-").replace("\u2212", "-")
    # Every match contains one of these substrings, and testing for them is much faster.
    if not ("rf" in text or "x" in text or "short" in text or "prem" in text or "low" in text):
        return False
    return bool(_EXCESS_PATTERN.search(text)) and not _TOTAL_RETURN_PATTERN.search(text)


def is_net_of_rf_name(name: Hashable) -> bool:
    """Return whether a name denotes a return minus rf, as opposed to a long-short return."""
    return is_excess_name(name) and not re.search(_LONG_SHORT_PATTERN, str(name).casefold())


def classify_excess_names(names: Any) -> tuple[list[int], list[int]]:
    """Return the indices of names that denote excess returns, and of names that are ambiguous.

    CMA, MOM and BAB are both factors and tickers. They are factors beside another factor, tickers
    beside other assets, and ambiguous alone.
    """
    texts = [str(name).strip().casefold() for name in names]
    excess_indices = [
        index
        for index, text in enumerate(texts)
        if text in LONG_SHORT_FACTORS or is_excess_name(text)
    ]
    ambiguous_indices = [index for index, text in enumerate(texts) if text in FACTORS_OR_TICKERS]
    if any(texts[index] in LONG_SHORT_FACTORS for index in excess_indices):
        return excess_indices + ambiguous_indices, []
    if len(texts) == 1:
        return excess_indices, ambiguous_indices
    return excess_indices, []


def is_column_label(value: object) -> bool:
    """Return whether an argument is a label rather than data."""
    if isinstance(value, tuple):
        return any(isinstance(part, str) for part in value)
    return isinstance(value, str)


def find_label_indices(columns: pd.Index[Any], label: Any) -> list[int]:
    """Return the indices of the columns with this label, falling back to any letter case."""
    try:
        return list(np.atleast_1d(np.arange(len(columns))[columns.get_loc(label)]))
    except (KeyError, TypeError, OverflowError, pd.errors.InvalidIndexError):
        text = label if isinstance(label, str) else format_value(label)
        text = text.strip().casefold()
        if columns.dtype.kind in "iu" and text.isdecimal():
            columns = columns.astype(str)
        return find_named_columns(columns, (text,))


def find_column_index(columns: pd.Index[Any], label: Any, role: str) -> int:
    """Return the index of the one column with this label, or raise CapmError naming `role`."""
    indices = find_label_indices(columns, label)
    if len(indices) == 0:
        raise build_missing_column_error(columns, label, role)
    if len(indices) > 1:
        raise CapmError(
            f"{len(indices)} columns are named {label!r}, so {role} is ambiguous.",
            "Rename them, or pass the column itself.",
        )
    return int(indices[0])


def build_missing_column_error(columns: pd.Index[Any], label: Any, role: str) -> CapmError:
    """Return the error for a label that is not among `columns`."""
    return CapmError(
        f"there is no column {format_value(label)} to use as {role}.", suggest_names(label, columns)
    )


def find_named_columns(columns: pd.Index[Any], names: tuple[str, ...]) -> list[int]:
    """Return the indices of the columns that have one of these lowercase names at any level."""
    if isinstance(columns, pd.MultiIndex):
        indices: set[int] = set()
        for level in range(columns.nlevels):
            indices.update(find_named_columns(columns.get_level_values(level), names))
        return sorted(indices)
    if columns.dtype.kind in "iuf":
        return []
    labels = np.asarray(columns, dtype=object).tolist()
    if len(labels) > _MIN_COLUMNS_FOR_JOINED_SEARCH:
        with suppress(TypeError):  # Labels that are not strings cannot be joined.
            joined_labels = "".join(labels).casefold()
            if not any(name in joined_labels for name in names):
                return []
    return [
        index
        for index, label in enumerate(labels)
        if isinstance(label, str) and label.strip().casefold() in names
    ]
