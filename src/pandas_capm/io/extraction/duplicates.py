"""Reconcile the tables of one file, which may differ in frequency or repeat a series."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.extraction.frames import TableFrame
from pandas_capm.io.extraction.merge import list_column_names, merge_frames
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.skipped_items import SkippedItem
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.timeseries.time_index import build_time_index

_ROUNDING_DECIMALS = range(2, 9)


class _SeriesKey(NamedTuple):
    """The position of a series, and what identifies its copies."""

    table_frame: TableFrame
    position: int
    name: str  # case-folded
    content_hash: int  # of its dates and values

    @property
    def has_fallback_name(self) -> bool:
        return self.table_frame.sources[self.position].has_fallback_name


def reconcile_tables(
    table_frames: Sequence[TableFrame], skipped_items: tuple[SkippedItem, ...]
) -> Extraction[list[pd.DataFrame]]:
    """Keep the tables of the dominant frequency, and merge the copies of each series.

    The result has a frame per table, or per series if any may be copies.
    """
    notes = tuple(note for table_frame in table_frames for note in table_frame.notes)
    if len(table_frames) > 1:
        table_frames, other_frequencies = _keep_dominant_frequency(table_frames)
        skipped_items += other_frequencies
    frames = [table_frame.frame for table_frame in table_frames]
    names = [str(name).casefold() for name in list_column_names(frames)]
    may_have_renamed_copy = len(frames) > 1 and any(
        info.has_fallback_name for table_frame in table_frames for info in table_frame.sources
    )
    if may_have_renamed_copy or len(set(names)) < len(names):
        frames = _merge_copies(table_frames)
        if len(frames) < len(names):
            notes += (f"duplicate series merged: {len(names) - len(frames)}",)
    return Extraction(frames, notes, skipped_items)


def _keep_dominant_frequency(
    table_frames: Sequence[TableFrame],
) -> tuple[list[TableFrame], tuple[SkippedItem, ...]]:
    """Return the tables of the frequency that has the most values, and the other tables."""
    frequencies = {
        table_frame: build_time_index(table_frame.frame.index, "the table").frequency.description
        for table_frame in table_frames
    }
    value_counts: Counter[str] = Counter()
    for table_frame, frequency in frequencies.items():
        value_counts[frequency] += int(np.count_nonzero(~np.isnan(table_frame.frame.to_numpy())))
    dominant_frequency = max(value_counts, key=value_counts.__getitem__)
    kept_frames = []
    skipped_items = []
    for table_frame, frequency in frequencies.items():
        if frequency == dominant_frequency:
            kept_frames.append(table_frame)
        else:
            reason = f"it is {frequency} and the other tables are {dominant_frequency}"
            skipped_items.append(SkippedItem(table_frame.table.address, reason, needs_warning=True))
    return kept_frames, tuple(skipped_items)


def _iterate_series_keys(table_frames: Sequence[TableFrame]) -> Iterator[_SeriesKey]:
    for table_frame in table_frames:
        frame = table_frame.frame
        date_bytes = frame.index.to_numpy().tobytes()
        for position, (name, values) in enumerate(zip(frame, frame.to_numpy().T, strict=True)):
            content_hash = hash((date_bytes, values.tobytes()))
            yield _SeriesKey(table_frame, position, str(name).casefold(), content_hash)


def _merge_copies(table_frames: Sequence[TableFrame]) -> list[pd.DataFrame]:
    """Return a frame for each name. A series with a fallback name is dropped if it is a copy."""
    keys = list(_iterate_series_keys(table_frames))
    seen_hashes = {key.content_hash for key in keys if not key.has_fallback_name}
    seen_series: set[tuple[str, int]] = set()
    series_by_name: dict[str, TableFrame] = {}
    for key in keys:
        is_exact_copy = (key.name, key.content_hash) in seen_series or (
            key.has_fallback_name and key.content_hash in seen_hashes
        )
        if not is_exact_copy:
            series = _select_column(key.table_frame, key.position)
            if key.name in series_by_name:
                series = _merge_two_copies(series_by_name[key.name], series)
            series_by_name[key.name] = series
        seen_hashes.add(key.content_hash)
        seen_series.add((key.name, key.content_hash))
    return [series.frame for series in series_by_name.values()]


def _select_column(table_frame: TableFrame, position: int) -> TableFrame:
    if len(table_frame.sources) == 1:
        return table_frame
    frame = table_frame.frame.iloc[:, [position]]
    return replace(table_frame, frame=frame, sources=(table_frame.sources[position],))


def _merge_two_copies(first: TableFrame, second: TableFrame) -> TableFrame:
    """Fill the missing values of `first` from `second`. Raise an error if they conflict."""
    name = first.frame.columns[0]
    pair = merge_frames([first.frame, second.frame.set_axis([(name, "copy")], axis=1)])
    first_values, second_values = pair.to_numpy().T
    is_conflict = _find_conflicts(first_values, second_values)
    if is_conflict.any():
        row = int(is_conflict.argmax())
        addresses = [first.sources[0].address, second.sources[0].address]
        is_same_table = first.table is second.table
        choices = addresses if is_same_table else [first.table.address, second.table.address]
        raise CapmError(
            f"{name!r} is in {addresses[0]} and in {addresses[1]} with different values: "
            f"{first_values[row]:.10g} and {second_values[row]:.10g} on "
            f"{pair.index[row]:%Y-%m-%d}.",
            "If they are different assets, give each its own heading.",
            *(Fix("cells", choice) for choice in choices),
        )
    values = np.where(np.isnan(first_values), second_values, first_values)
    frame = pd.DataFrame({name: values}, pair.index)
    frame.attrs = first.frame.attrs
    return replace(first, frame=frame)


def _find_conflicts(first: FloatArray, second: FloatArray) -> BoolArray:
    """Return where both have a value and they differ, unless one is the other rounded."""
    is_conflict: BoolArray = ~(
        np.isnan(first + second) | np.isclose(first, second, rtol=1e-9, atol=0)
    )
    if is_conflict.any() and _differ_by_rounding(first[is_conflict], second[is_conflict]):
        return np.zeros(len(first), bool)
    return is_conflict


def _differ_by_rounding(first: FloatArray, second: FloatArray) -> bool:
    return any(
        (np.abs(first - second) <= 0.5001 * 10.0**-decimals).all()
        and (rounded.round(decimals) == rounded).all()
        for decimals in _ROUNDING_DECIMALS
        for rounded in (second, first)
    )
