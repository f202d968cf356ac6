"""Sort a long table's rows by asset and date."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.long_layout import LongLayout
from pandas_capm.errors import CapmError
from pandas_capm.kernels import panel_sort
from pandas_capm.kernels.arrays import IntArray, compute_prefix_sums, find_group_ends
from pandas_capm.kernels.key_ranks import rank_keys
from pandas_capm.timeseries.extra_rows import find_extra_rows, format_row_pairs
from pandas_capm.timeseries.time_index import (
    TICKS_PER_DAY,
    UNBOUNDED,
    DateRange,
    build_time_index,
    build_undated_index,
)

MAX_PANEL_ROWS = 2**31 - 1  # Row indices are 32-bit integers.
# pandas would otherwise size its hash table for the row count, not for the distinct values.
_FACTORIZE_SIZE_HINT = 1 << 16


def build_long_layout(
    asset_ids: pd.Series[Any], dates: pd.Series[Any], date_range: DateRange
) -> tuple[pd.Index[Any], LongLayout]:
    """Return the asset of each segment, and the layout of the rows within `date_range`."""
    if not 0 < len(asset_ids) <= MAX_PANEL_ROWS:
        raise CapmError(
            f"the table has {len(asset_ids):,} rows, but a panel requires 1 to {MAX_PANEL_ROWS:,}.",
            "Split the table by asset." if len(asset_ids) else "Pass a table that is not empty.",
        )
    distinct_dates, date_indices = _rank_dates(dates)

    source_rows = None
    segments = _find_sorted_segments(asset_ids, date_indices)
    if segments is None:
        asset_codes, names = _factorize_assets(asset_ids)
        source_rows, date_indices, segment_lengths = panel_sort.sort_by_asset_and_date(
            asset_codes, date_indices, len(names)
        )
    else:
        names, segment_lengths = segments

    column_label = f"column {dates.name!r}"
    time_index = build_time_index(distinct_dates, column_label, allow_duplicates=True)
    segment_offsets = compute_prefix_sums(segment_lengths)
    layout = LongLayout(time_index, date_indices, segment_offsets, asset_ids.index, source_rows)
    if date_range != UNBOUNDED:
        if not time_index.is_dated:
            build_undated_index(0, column_label, date_range)  # Raises, as a range requires dates.
        requested = date_range.find_rows(time_index.days, column_label)
        is_requested = (date_indices >= requested.start) & (date_indices < requested.stop)
        layout = layout.select_rows(is_requested)

    merged = _merge_dates_by_period(layout, column_label)
    extra_dates = merged.dates.extra_dates
    if source_rows is not None or merged.date_indices is not layout.date_indices:
        _check_one_row_per_date(merged, names)
    complete_count = date_range.count_complete_rows(merged.dates, column_label)
    if complete_count < len(merged.dates):
        merged = merged.select_rows(merged.date_indices < complete_count)
    if extra_dates:
        merged = replace(merged, dates=replace(merged.dates, extra_dates=extra_dates))
    return names.rename(asset_ids.name), merged


def _rank_dates(dates: pd.Series[Any]) -> tuple[pd.Index[Any], IntArray]:
    """Return the distinct dates, oldest first, and each row's index among them."""
    if isinstance(dates.array, pd.arrays.DatetimeArray):
        ranked = _rank_timestamps(pd.DatetimeIndex(dates.array, name=dates.name, copy=False))
        if ranked is not None:
            return ranked

    codes, labels = pd.factorize(dates, size_hint=_FACTORIZE_SIZE_HINT)
    if codes.min() < 0:
        raise CapmError(
            f"row {dates.index[codes < 0][0]} has no date in column {dates.name!r}.",
            "Remove that row.",
        )
    distinct: pd.Index[Any] = labels.rename(dates.name)
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.astype(distinct.categories.dtype)

    time_index = build_time_index(distinct, f"column {dates.name!r}", allow_duplicates=True)
    if time_index.is_dated:
        order = np.arange(len(distinct))
        if time_index.source_rows is not None:
            order = order[time_index.source_rows]
        sorted_dates = time_index.labels
    elif distinct.dtype.kind in "iuf":
        order = distinct.argsort()
        sorted_dates = distinct[order]
    else:
        raise CapmError(
            f"column {dates.name!r} contains {distinct[0]!r}, which is not a date.",
            "Name a column of dates or period numbers.",
        )
    ranks = np.argsort(order).astype(np.int32)
    return sorted_dates, ranks[codes]


def _rank_timestamps(index: pd.DatetimeIndex) -> tuple[pd.Index[Any], IntArray] | None:
    """Rank timestamps without hashing, or return None if they are too closely spaced."""
    shortest_day = TICKS_PER_DAY[index.unit] * 23 // 24  # when daylight saving time begins
    ranked = rank_keys(np.ascontiguousarray(index.asi8), shortest_day)
    if ranked is None:
        return None
    distinct_ticks, date_indices = ranked
    distinct = pd.DatetimeIndex(distinct_ticks.view(f"M8[{index.unit}]"), name=index.name)
    if index.tz is not None:
        distinct = distinct.tz_localize("UTC").tz_convert(index.tz)
    return distinct, date_indices


def _has_integer_dtype(column: pd.Series[Any]) -> bool:
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"


def _to_int64(column: pd.Series[Any]) -> IntArray:
    return np.ascontiguousarray(column.to_numpy().astype(np.int64, copy=False))


def _factorize_assets(asset_ids: pd.Series[Any]) -> tuple[IntArray, pd.Index[Any]]:
    """Return each row's asset code, and the identifier that each code stands for."""
    if _has_integer_dtype(asset_ids):
        ranked = rank_keys(_to_int64(asset_ids), 1)
        if ranked is not None:
            distinct_ids, asset_codes = ranked
            return asset_codes, pd.Index(distinct_ids.astype(asset_ids.to_numpy().dtype))
    codes, names = pd.factorize(asset_ids, size_hint=_FACTORIZE_SIZE_HINT)
    if codes.min() < 0:
        raise CapmError(
            f"row {asset_ids.index[codes < 0][0]} has no value in column {asset_ids.name!r}.",
            "Remove that row.",
        )
    return codes.astype(np.int32), names


def _find_sorted_segments(
    asset_ids: pd.Series[Any], date_indices: IntArray
) -> tuple[pd.Index[Any], IntArray] | None:
    """Return the assets and their row counts if the table needs no sorting, or else None."""
    segment_starts = _find_segment_starts(asset_ids)
    if segment_starts is None:
        return None
    names = pd.Index(asset_ids.iloc[segment_starts])
    if not names.is_unique:
        return None
    segment_lengths = np.diff(segment_starts, append=len(asset_ids))
    if len(panel_sort.find_unordered_segments(date_indices, segment_starts)):
        return None
    return names, segment_lengths


def _find_segment_starts(asset_ids: pd.Series[Any]) -> IntArray | None:
    """Return the rows at which the asset changes, or None if it changes on most rows."""
    if not _has_integer_dtype(asset_ids) and asset_ids.hasnans:
        return None
    if isinstance(asset_ids.dtype, pd.CategoricalDtype):
        asset_ids = asset_ids.cat.codes
    max_segment_count = len(asset_ids) // 2
    if _has_integer_dtype(asset_ids):
        return panel_sort.find_segment_starts(_to_int64(asset_ids), max_segment_count)
    values = asset_ids.to_numpy() if asset_ids.dtype == object else asset_ids.array
    is_change = np.asarray(values[1:] != values[:-1], dtype=bool)
    if np.count_nonzero(is_change) > max_segment_count:
        return None
    return np.append(0, np.flatnonzero(is_change) + 1)


def _merge_dates_by_period(layout: LongLayout, column_label: str) -> LongLayout:
    """Merge dates that fall in the same week or month.

    Assets may date the same period differently, so the frequency is inferred from the longest
    asset alone.
    """
    labels = layout.dates.labels
    offsets = layout.segment_offsets
    longest = int(np.diff(offsets).argmax())
    reference_indices = layout.date_indices[offsets[longest] : offsets[longest + 1]]
    reference_labels = labels[reference_indices]
    if len(reference_labels) <= 2:
        reference_labels = labels
    frequency = build_time_index(reference_labels, column_label, allow_duplicates=True).frequency

    dates = build_time_index(labels, column_label, allow_duplicates=True, frequency=frequency)
    if dates.has_unique_periods:
        return replace(layout, dates=dates)
    reference_dates = dates.select_rows(reference_indices)
    extra_rows, retained_rows = find_extra_rows(reference_dates)
    label_indices = find_group_ends(dates.ordinals)
    period_indices = np.searchsorted(label_indices, np.arange(len(dates))).astype(np.int32)
    retained_indices = reference_indices[retained_rows]
    label_indices[period_indices[retained_indices]] = retained_indices
    periods = dates.select_rows(label_indices)
    merged = replace(
        layout,
        dates=periods,
        date_indices=layout.broadcast_to_rows(period_indices),
        has_merged_dates=True,
    )
    if len(extra_rows) == 0:
        return merged

    # An asset that has only the extra date in a period keeps it.
    shares_period = np.append(False, np.diff(merged.date_indices) == 0)
    shares_period &= ~merged.mark_segment_starts()
    shares_period |= np.roll(shares_period, -1)
    is_extra = shares_period & np.isin(layout.date_indices, reference_indices[extra_rows])
    merged = merged.select_rows(~is_extra)
    extra_dates = format_row_pairs(reference_dates, extra_rows, retained_rows)
    return replace(merged, dates=replace(merged.dates, extra_dates=extra_dates))


def _check_one_row_per_date(layout: LongLayout, names: pd.Index[Any]) -> None:
    offsets = layout.segment_offsets
    segments = panel_sort.find_unordered_segments(layout.date_indices, offsets[:-1])
    if len(segments) == 0:
        return
    segment = segments[0]
    date_indices = layout.date_indices[offsets[segment] : offsets[segment + 1]]
    date = layout.dates.format_row(date_indices[np.argmax(np.diff(date_indices) == 0)])
    if layout.dates.frequency.periods_per_year:
        date = f"the period of {date}"
    raise CapmError(
        f"asset {names.tolist()[segment]!r} has more than one row for {date}.",
        "Keep one row for each asset and date.",
    )
