"""Join the frames of several tables or files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.detection.headings import is_ticker_like
from pandas_capm.timeseries.time_index import TimeIndex, build_time_index

STACKED_COLUMNS = ("asset", "date", "value")


def list_column_names(frames: Sequence[pd.DataFrame]) -> list[Any]:
    """Return the column names of all the frames, in order."""
    return [name for frame in frames for name in frame.columns.tolist()]


def disambiguate_names(
    frames: Sequence[pd.DataFrame], file_names: Sequence[str]
) -> list[pd.DataFrame]:
    """Name single columns after their files if they share a heading, which must be a field."""
    heading_counts = Counter(frame.columns[0] for frame in frames if frame.shape[1] == 1)

    def rename_column(frame: pd.DataFrame, file_name: str) -> pd.DataFrame:
        heading = frame.columns[0]
        if frame.shape[1] > 1 or heading_counts[heading] < 2 or is_ticker_like(str(heading)):
            return frame
        renamed = frame.set_axis([file_name], axis=1)
        is_adjusted = heading in frame.attrs.get("adjusted", ())
        renamed.attrs = frame.attrs | {"adjusted": [file_name] if is_adjusted else []}
        return renamed

    return [rename_column(frame, name) for frame, name in zip(frames, file_names, strict=True)]


def merge_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Outer-join frames by date. Weeks and months are joined by period, whatever their labels."""
    if len(frames) == 1:
        return frames[0]
    time_indices = _build_compatible_indices(frames)
    all_periods = np.concatenate([time_index.ordinals for time_index in time_indices])
    all_dates = np.concatenate([frame.index.to_numpy() for frame in frames])
    periods, first_positions = np.unique(all_periods, return_index=True)
    blocks = []
    for frame, time_index in zip(frames, time_indices, strict=True):
        block = np.full((len(periods), frame.shape[1]), np.nan)
        block[periods.searchsorted(time_index.ordinals)] = frame.to_numpy()
        blocks.append(block)
    merged = pd.DataFrame(
        np.hstack(blocks),
        index=pd.DatetimeIndex(all_dates[first_positions], name="date"),
        columns=pd.Index(list_column_names(frames), tupleize_cols=False),
    )
    merged.attrs = _merge_attrs(frames)
    return merged


def stack_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Build a long table with `STACKED_COLUMNS`, in which each series keeps its own dates."""
    _build_compatible_indices(frames)  # This raises an error if they cannot be combined.
    names = list_column_names(frames)
    row_counts = [len(frame) for frame in frames for _ in frame.columns]
    assets = pd.Categorical.from_codes(
        np.repeat(np.arange(len(names)), row_counts), pd.Index(names)
    )
    dates = np.concatenate([np.tile(frame.index, frame.shape[1]) for frame in frames])
    values = np.concatenate([frame.to_numpy().T.ravel() for frame in frames])
    stacked = pd.DataFrame(dict(zip(STACKED_COLUMNS, (assets, dates, values), strict=True)))
    stacked.attrs = _merge_attrs(frames)
    return stacked


def _merge_attrs(frames: Sequence[pd.DataFrame]) -> dict[Any, Any]:
    attrs = {
        "adjusted": [name for frame in frames for name in frame.attrs.get("adjusted", ())],
        "currency": dict(
            item for frame in frames for item in frame.attrs.get("currency", {}).items()
        ),
    }
    return {key: value for key, value in attrs.items() if value}


def _build_compatible_indices(frames: Sequence[pd.DataFrame]) -> list[TimeIndex]:
    """Build each frame's time index. Raise an error if names repeat or the periods differ."""
    names = pd.Index(list_column_names(frames), tupleize_cols=False)
    if names.has_duplicates:
        raise CapmError(
            f"the series {names[names.duplicated()][0]!r} occurs twice.", "Omit one, or rename it."
        )
    time_indices = [build_time_index(frame.index, "the table") for frame in frames]
    first_index, first_name = time_indices[0], frames[0].columns[0]
    for frame, time_index in zip(frames, time_indices, strict=True):
        name = frame.columns[0]
        if time_index.frequency != first_index.frequency:
            raise CapmError(
                f"{first_name!r} is {first_index.frequency.description} but {name!r} is "
                f"{time_index.frequency.description}.",
                "Use one frequency at a time.",
            )
        if mismatch := first_index.describe_close_mismatch(time_index):
            raise CapmError(
                f"the periods of {first_name!r} and {name!r} end {mismatch}.", "Use daily data."
            )
    return time_indices
