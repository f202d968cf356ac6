"""Find the long gaps that follow an observation, including one that lasts to the last date."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_offsets,
    find_group_starts,
    index_segments,
)
from pandas_capm.kernels.backend import Kernel, jitable
from pandas_capm.kernels.regression_data import RegressionData


class GapSearch(NamedTuple):
    """What counts as a gap. The arrays have one value per column of the regressors."""

    date_indices: IntArray
    is_row_complete: BoolArray  # an observation also needs a value of `y`
    date_count: int
    min_length: int  # in dates


class Gaps(NamedTuple):
    """One value per gap, in ascending order of series and then of date."""

    series_indices: IntArray
    last_dates: IntArray  # of the observation before the gap
    next_dates: IntArray  # of the observation after it, or `date_count`
    observation_counts: IntArray  # before the gap
    first_dates: IntArray  # of the series' first observation


def find_gaps(data: RegressionData, search: GapSearch) -> Gaps:
    """Return every gap of at least `search.min_length` dates."""
    if not _KERNEL.is_selected(data.y.size, data.value_count):
        return _find_gaps_numpy(data, search)

    def scan_series(series: IntArray, offsets: IntArray, table: IntArray) -> IntArray:
        selected, counts = data.select_series(series), np.zeros(len(series), np.int64)
        segments = selected.y_start, selected.x_start, selected.length
        arguments = data.y.ravel(), *segments, *search, offsets, counts, table
        _KERNEL.run_tasks(len(series), selected.value_count, *arguments)
        return counts

    # The first scan counts the gaps, and the second records those of the series that have any.
    all_series = np.arange(data.series_count)
    counts = scan_series(all_series, all_series, np.empty((4, 0), np.int64))
    table = np.empty((4, int(counts.sum())), np.int64)
    if table.size:
        scan_series(np.flatnonzero(counts), compute_offsets(counts)[counts > 0], table)
    return Gaps(np.repeat(all_series, counts), *table)


# --- NumPy version


def _find_gaps_numpy(data: RegressionData, search: GapSearch) -> Gaps:
    series_indices, first_dates, last_dates, lengths = _find_runs(data, search)
    has_next_run = np.diff(series_indices, append=-1) == 0
    next_dates = np.where(has_next_run, np.roll(first_dates, -1), search.date_count)
    runs = np.flatnonzero(next_dates - last_dates > search.min_length)
    series_starts = find_group_starts(series_indices)
    first_runs = series_starts[np.searchsorted(series_starts, runs, side="right") - 1]
    observation_counts = np.cumsum(lengths)[runs] - compute_offsets(lengths)[first_runs]
    return Gaps(
        series_indices[runs],
        last_dates[runs],
        next_dates[runs],
        observation_counts,
        first_dates[first_runs],
    )


def _find_runs(data: RegressionData, search: GapSearch) -> tuple[IntArray, ...]:
    """Return the series, the first and last date, and the length of each run of observations."""
    is_observed = ((data.y == data.y) & search.is_row_complete).ravel()
    is_boundary = np.ones(len(is_observed) + 1, bool)
    np.not_equal(is_observed[1:], is_observed[:-1], out=is_boundary[1:-1])
    if len(data.y) == 1:  # In a long table, consecutive rows can be dates apart.
        is_boundary[1:-1] |= np.diff(search.date_indices) > 1
    is_boundary[data.y_start] = True
    is_boundary[data.y_start + data.length] = True
    boundaries = np.flatnonzero(is_boundary)
    is_run = is_observed[boundaries[:-1]]
    starts, stops = boundaries[:-1][is_run], boundaries[1:][is_run]

    first_runs = np.searchsorted(starts, data.y_start)
    run_counts = np.searchsorted(starts, data.y_start + data.length) - first_runs
    selected = index_segments(first_runs, run_counts)
    starts, stops = starts[selected], stops[selected]
    row_offsets = np.repeat(data.x_start - data.y_start, run_counts)
    return (
        np.repeat(np.arange(data.series_count), run_counts),
        search.date_indices[starts + row_offsets],
        search.date_indices[stops - 1 + row_offsets],
        stops - starts,
    )


# --- numba version


def _find_gaps_loop(
    start: int,
    stop: int,
    y: FloatArray,
    y_start: IntArray,
    x_start: IntArray,
    lengths: IntArray,
    date_indices: IntArray,
    is_row_complete: BoolArray,
    date_count: int,
    min_length: int,
    offsets: IntArray,
    out_counts: IntArray,
    out_table: IntArray,
) -> None:
    for series in range(start, stop):
        row_count = lengths[series]
        values = y[y_start[series] : y_start[series] + row_count]
        dates = date_indices[x_start[series] : x_start[series] + row_count]
        is_complete = is_row_complete[x_start[series] : x_start[series] + row_count]
        first_row = row = counted_stop = _find_observation(values, is_complete, 0)
        gap_count = observation_count = 0
        while row < row_count:
            # Skip to the farthest observation that is too near for a gap to precede it.
            next_row = min(row + min_length, row_count - 1)
            while next_row > row and not (
                _is_observed(values, is_complete, next_row)
                and dates[next_row] - dates[row] <= min_length
            ):
                next_row -= 1
            if next_row == row:
                next_row = _find_observation(values, is_complete, row + 1)
            next_date = dates[next_row] if next_row < row_count else date_count
            if next_date - dates[row] > min_length:
                if out_table.size:
                    for counted_row in range(counted_stop, next_row):
                        observation_count += _is_observed(values, is_complete, counted_row)
                    counted_stop = next_row
                    column = offsets[series] + gap_count
                    out_table[0, column] = dates[row]
                    out_table[1, column] = next_date
                    out_table[2, column] = observation_count
                    out_table[3, column] = dates[first_row]
                gap_count += 1
            row = next_row
        out_counts[series] = gap_count


@jitable
def _is_observed(values: FloatArray, is_complete: BoolArray, row: Any) -> Any:
    index = np.uint64(row)  # An unsigned index skips numba's check for a negative one.
    return (values[index] == values[index]) & is_complete[index]


@jitable
def _find_observation(values: FloatArray, is_complete: BoolArray, start_row: Any) -> Any:
    """Return the first observed row from `start_row` on, or the row count if there is none."""
    row = np.int64(start_row)
    while row < len(values) and not _is_observed(values, is_complete, row):
        row += 1
    return row


_KERNEL = Kernel(_find_gaps_loop, numpy_nanoseconds_per_value=5, relative_compile_cost=0.25)
