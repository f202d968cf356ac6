"""Reduce a DataFrame to dated columns of data."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.row_levels import ConstantLevels
from pandas_capm.numeric import convert_frame
from pandas_capm.preprocessing.column_names import (
    ADJUSTED_CLOSE_NAMES,
    DATE_NAMES,
    find_named_columns,
)

_OPEN_HIGH_LOW = ("open", "high", "low")
# An open, high or low differs from its close by less than this many times the mean return.
_MAX_SPREAD_TO_RETURN = 3
# The number of columns that a download of one ticker's price fields can have.
_SINGLE_TICKER_COLUMN_COUNTS = range(4, 12)


def is_pandas(data: Any) -> bool:
    """Return whether `data` is a Series or a DataFrame."""
    return isinstance(data, (pd.Series, pd.DataFrame))


def get_adjusted_names(data: Any) -> frozenset[Hashable]:
    """Return the columns that a reader marked in `attrs` as adjusted for splits."""
    if not is_pandas(data):
        return frozenset()
    return frozenset(data.attrs.get("adjusted", ()))


def list_download_notes(*arguments: Any) -> tuple[str, ...]:
    """Return the sentences in which a reader stated the source of any downloaded arguments."""
    notes = (
        note for data in arguments if is_pandas(data) for note in data.attrs.get("downloads", ())
    )
    return tuple(dict.fromkeys(notes))


def drop_constant_levels(data: Any) -> tuple[Any, ConstantLevels | None]:
    """Return the data without the constant levels of a row MultiIndex, and those levels."""
    levels = ConstantLevels.from_index(data.index) if is_pandas(data) else None
    if levels is None:
        return data, None
    return data.set_axis(data.index.get_level_values(levels.varying_level), axis=0), levels


def normalize_price_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Index the frame by date and, if it is a download with several fields, keep its closes."""
    frame = set_date_index(frame)
    columns = frame.columns
    if columns.nlevels > 2:
        return frame
    if columns.nlevels == 1 and len(columns) not in _SINGLE_TICKER_COLUMN_COUNTS:
        return frame
    level = _find_field_level(frame)
    return frame if level is None else _select_closes(frame, level)


def _find_field_level(frame: pd.DataFrame) -> int | None:
    """Return the column level that names a close and other fields, or None if there is none.

    OPEN, LOW and CLOSE can also be tickers, so the values must confirm such labels.
    """
    ambiguous_levels = []
    for level in range(frame.columns.nlevels):
        labels = frame.columns.get_level_values(level)
        indices = find_named_columns(labels, ("close", *ADJUSTED_CLOSE_NAMES))
        other_indices = find_named_columns(labels, (*_OPEN_HIGH_LOW, "volume")) if indices else []
        if len(other_indices) < 2:
            continue
        field_labels = set(labels[indices + other_indices])
        if not all(map(_may_be_ticker, field_labels)):
            return level
        ambiguous_levels.append(level)
    return next((level for level in ambiguous_levels if _are_bar_prices(frame, level)), None)


def _may_be_ticker(label: str) -> bool:
    is_single_case = label.isupper() or label.islower()
    return is_single_case and label.strip().casefold() in ("close", *_OPEN_HIGH_LOW)


def _list_tickers(columns: pd.Index[Any], field_level: int) -> list[Hashable]:
    """Return the ticker of each column, which is None in the download of a single ticker."""
    if columns.nlevels == 1:
        return [None] * len(columns)
    return list(columns.get_level_values(1 - field_level).tolist())


def _are_bar_prices(frame: pd.DataFrame, level: int) -> bool:
    """Return whether the opens, highs and lows stay as near their closes as one period's move."""
    labels = frame.columns.get_level_values(level)
    tickers = _list_tickers(frame.columns, level)
    close_by_ticker = {tickers[index]: index for index in find_named_columns(labels, ("close",))}
    indices = [
        index
        for index in find_named_columns(labels, _OPEN_HIGH_LOW)
        if tickers[index] in close_by_ticker
    ]
    prices = convert_frame(frame.iloc[:, indices])
    closes = convert_frame(frame.iloc[:, [close_by_ticker[tickers[index]] for index in indices]])
    with np.errstate(all="ignore"):
        spreads = np.abs(np.log(prices) - np.log(closes))[:, 1:]
        returns = np.abs(np.diff(np.log(closes)))
    is_valid = np.isfinite(spreads + returns)
    if not is_valid.any() or (closes < 0).any():  # Returns are as near each other as this.
        return False
    return bool(spreads[is_valid].mean() <= _MAX_SPREAD_TO_RETURN * returns[is_valid].mean())


def _select_closes(frame: pd.DataFrame, level: int) -> pd.DataFrame:
    """Keep each ticker's adjusted close, or its close if the adjusted close has no values.

    yfinance adds an empty "Adj Close" for a ticker that failed, even if the others have none.
    """
    labels = frame.columns.get_level_values(level)
    tickers = _list_tickers(frame.columns, level)
    close_indices = find_named_columns(labels, ("close",))
    adjusted_indices = find_named_columns(labels, ADJUSTED_CLOSE_NAMES)
    tickers_with_close = {tickers[index] for index in close_indices}
    has_values = frame.iloc[:, adjusted_indices].notna().any().tolist()
    indices = [
        index
        for index, is_filled in zip(adjusted_indices, has_values, strict=True)
        if is_filled or tickers[index] not in tickers_with_close
    ]
    adjusted_tickers = {tickers[index] for index in indices}
    indices += [index for index in close_indices if tickers[index] not in adjusted_tickers]
    # A failed ticker keeps its position among the others.
    ranks = {tickers[index]: rank for rank, index in enumerate(close_indices)}
    indices.sort(key=lambda index: ranks.get(tickers[index], len(ranks)))
    closes = frame.iloc[:, indices]
    if frame.columns.nlevels == 2:
        closes = closes.droplevel(level, axis=1)
    closes.attrs = {"adjusted": list(closes.columns)}
    return closes


def set_date_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Move a date column into the index, unless the index already holds dates."""
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        return frame
    date_indices = [
        index
        for index, dtype in enumerate(frame.dtypes.tolist())
        if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype)
    ]
    if not date_indices:
        named_indices = find_named_columns(frame.columns, DATE_NAMES)
        date_indices = [index for index in named_indices if not _is_ticker(frame.iloc[:, index])]
    if not date_indices:
        return frame
    date_index = date_indices[0]
    data_indices = [index for index in range(frame.shape[1]) if index != date_index]
    return frame.iloc[:, data_indices].set_axis(pd.Index(frame.iloc[:, date_index]))


def _is_ticker(column: pd.Series[Any]) -> bool:
    """Return whether a column with a name such as DAY contains prices or returns, not dates."""
    labels = column.name if isinstance(column.name, tuple) else (column.name,)
    is_upper_case = any(isinstance(label, str) and label.isupper() for label in labels)
    return is_upper_case and column.dtype.kind == "f" and bool((column % 1 > 0).any())
