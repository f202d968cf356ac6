"""Parse the `table` argument of an event study into an asset and a date for each event."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.events.headers import (
    DateColumn,
    find_role_columns,
    select_asset_column,
    select_date_column,
)
from pandas_capm.argument_checks import join_truncated
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.numeric import format_value
from pandas_capm.preprocessing.column_names import find_label_indices

_MAX_LISTED_COLUMNS = 10
_MAX_LISTED_ASSETS = 200
_MAX_SUGGESTIONS = 5
_MIN_NAME_SIMILARITY = 0.75


@dataclass(frozen=True, eq=False)
class EventTable:
    """The events, in the caller's order."""

    asset_indices: IntArray  # each event's index in the sample's assets
    date_column: DateColumn
    date_cells: pd.Series[Any]  # unparsed, since undated returns have row labels instead
    extra_columns: pd.DataFrame  # the remaining columns, with the index of the caller's table

    @property
    def event_count(self) -> int:
        return len(self.asset_indices)

    @property
    def row_labels(self) -> pd.Index[Any]:
        return self.extra_columns.index


def parse_event_table(events: Any, asset_labels: pd.Index[Any]) -> EventTable:
    """Parse a DataFrame, a Series, a mapping, or a list of pairs, records or dates.

    The asset column is optional if `asset_labels` has only one asset.
    """
    frame = _convert_to_frame(events)
    if len(frame) == 0:
        raise CapmError("the event table has no rows.", "Pass at least one asset and date.")
    date_column = select_date_column(frame)
    asset_column = select_asset_column(frame, asset_labels.name)

    if date_column is None or asset_column is None:
        missing_roles = {"date"} if date_column is None else set()
        if asset_column is None:
            missing_roles.add("asset")
        expanded_frame = _move_index_to_columns(frame, missing_roles)
        if expanded_frame is not None:
            return parse_event_table(expanded_frame, asset_labels)
    if date_column is None:
        raise _build_missing_column_error(frame, "date")

    if asset_column is not None:
        asset_indices = _find_asset_indices(frame.iloc[:, asset_column], asset_labels)
    elif len(asset_labels) > 1:
        raise _build_missing_column_error(frame, "asset")
    else:
        asset_indices = np.zeros(len(frame), np.int64)
    date_index = date_column.column_index
    date_cells = frame.iloc[:, date_index].copy()
    extra_indices = [
        index for index in range(frame.shape[1]) if index not in (date_index, asset_column)
    ]
    return EventTable(asset_indices, date_column, date_cells, frame.iloc[:, extra_indices].copy())


def describe_date_column(table: EventTable) -> dict[str, str]:
    """Return the assumption that names the date column, if the table has other columns of dates."""
    other_headers = ", ".join(map(repr, table.date_column.other_headers))
    if not other_headers:
        return {}
    return {"Event date": f"the column {table.date_cells.name!r}, not {other_headers}"}


def _convert_to_frame(events: Any) -> pd.DataFrame:
    if isinstance(events, pd.DataFrame):
        return events
    if isinstance(events, pd.Series):
        return events.to_frame("asset" if events.index.dtype.kind == "M" else "date")
    if isinstance(events, Mapping):
        are_keys_headers = all(find_role_columns(role, list(events)) for role in ("asset", "date"))
        if are_keys_headers:
            return pd.DataFrame(events)
        events = [(asset, date) for asset, dates in events.items() for date in _to_list(dates)]

    rows = _to_list(events)
    if all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(rows)
    if all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
        return pd.DataFrame(rows, columns=["asset", "date"])
    return pd.DataFrame({"date": rows})


def _to_list(value: Any) -> list[Any]:
    return list(value) if pd.api.types.is_list_like(value) else [value]


def _move_index_to_columns(frame: pd.DataFrame, missing_roles: set[str]) -> pd.DataFrame | None:
    """Return `frame` with its index as columns, or None if the index cannot fill a missing role."""
    index = frame.index
    if isinstance(index, pd.RangeIndex):
        return None
    if any(index.names):
        return frame.reset_index(allow_duplicates=True)
    role = "date" if index.dtype.kind == "M" else "asset"
    has_row_numbers = index.dtype.kind in "iu"
    if index.names == [None] and role in missing_roles and not has_row_numbers:
        return frame.rename_axis(role).reset_index(allow_duplicates=True)
    return None


def _build_missing_column_error(frame: pd.DataFrame, role: str) -> CapmError:
    headers = ", ".join(map(repr, frame.columns[:_MAX_LISTED_COLUMNS]))
    return CapmError(
        f"the event table has no column named {role!r}; its columns are {headers}.",
        "Add or rename that column, and pass the event table before the market.",
    )


def _find_asset_indices(names: pd.Series[Any], asset_labels: pd.Index[Any]) -> IntArray:
    """Return the index in `asset_labels` of each name, or raise CapmError."""
    name_codes, unique_names = pd.factorize(names)
    if name_codes.min() < 0:
        raise CapmError(
            f"row {names.index[name_codes < 0][0]} of the event table has no asset.",
            "Fill in the asset, or remove that row.",
        )
    if asset_labels.is_unique and asset_labels.nlevels == 1:
        asset_indices = asset_labels.get_indexer(unique_names)
    else:
        asset_indices = np.full(len(unique_names), -1)
    # Only names without an exact match need the slower, inexact search.
    for name_code in np.flatnonzero(asset_indices < 0).tolist():
        matches = find_label_indices(asset_labels, unique_names[name_code])
        if len(matches) == 1:
            asset_indices[name_code] = matches[0]

    unknown_names = unique_names[asset_indices < 0]
    if len(unknown_names) > 0:
        raise _build_unknown_asset_error(unknown_names, asset_labels)
    return np.asarray(asset_indices[name_codes], np.int64)


def _build_unknown_asset_error(names: pd.Index[Any], asset_labels: pd.Index[Any]) -> CapmError:
    listed_names = join_truncated(map(format_value, names), _MAX_LISTED_ASSETS)
    labels_by_text = {str(label).casefold(): label for label in asset_labels}
    suggestions = [
        f"Did you mean {labels_by_text[match]!r} for {format_value(name)}? "
        for name in names[:_MAX_SUGGESTIONS]
        for match in difflib.get_close_matches(
            str(name).casefold(), labels_by_text, n=1, cutoff=_MIN_NAME_SIMILARITY
        )
    ]
    asset_names = join_truncated(map(format_value, asset_labels), _MAX_LISTED_COLUMNS)
    return CapmError(
        f"the event table refers to {listed_names}, but the data have no unique asset of that "
        f"name (they have {asset_names}).",
        f"{''.join(suggestions)}Correct each name, add its prices or returns, or remove its rows "
        "from the event table.",
    )
