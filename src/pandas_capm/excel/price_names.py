"""Name the columns of a price table, so that a spilled result has a cell for each of them."""

from collections.abc import Collection

import pandas as pd

from pandas_capm.excel.inputs import AssetName
from pandas_capm.io.selection import TableSelection


def build_column_names(
    frame: pd.DataFrame, selection: TableSelection, invalid_indices: Collection[int], role: str
) -> dict[int, AssetName]:
    """Return a name for each column of the result, in order, by its index in the sheet.

    Where a column's position or heading identifies an asset, it has a name even if it is not in
    `frame`, so that the spilled result has a cell for each input column.
    """
    headers = {info.column.index: info.name for info in selection.series if info.name in frame}
    if not invalid_indices and (len(selection.tables) > 1 or len(headers) != frame.shape[1]):
        headers = dict(enumerate(map(str, frame.columns)))
    else:
        known_headers = {
            info.column.index: info.name or info.column.heading.text for info in selection.columns
        }
        for index in invalid_indices:
            headers[index] = known_headers.get(index) or _format_default_header(index)
        if len(selection.tables) == 1:
            headers = _build_unused_headers(selection, headers, role) | headers
    return {
        index: AssetName(position, headers[index])
        for position, index in enumerate(sorted(headers), 1)
    }


def relabel_columns(frame: pd.DataFrame, names: list[AssetName]) -> pd.DataFrame:
    """Return a column for each of `names`, which is empty if `frame` has none with that header."""
    headers, frame_headers = list(map(str, names)), list(map(str, frame.columns))
    adjusted_headers = set(map(str, frame.attrs.get("adjusted", ())))
    if headers != frame_headers:
        frame = frame.set_axis(frame_headers, axis=1).reindex(columns=headers)
    frame = frame.set_axis(pd.Index(names, dtype=object), axis=1)
    frame.attrs = {"adjusted": [name for name in names if str(name) in adjusted_headers]}
    return frame


def _build_unused_headers(
    selection: TableSelection, headers: dict[int, str], role: str
) -> dict[int, str]:
    """Return a header for the columns of one table that are empty or skipped."""
    if all(header == _format_default_header(index) for index, header in headers.items()):
        first_index = min(*headers, selection.tables[0].table.date_column_index + 1)
        return {index: _format_default_header(index) for index in range(first_index, max(headers))}
    assets = [info for info in selection.series if info.column.index in headers]
    if role == "market" or any(info.has_generic_heading for info in assets):
        return {}
    return {info.column.index: f"{info.column.label} (skipped)" for info in selection.columns}


def _format_default_header(index: int) -> str:
    return f"column {index + 1}"
