"""Windows in terms of each series' rows, and their construction for a long table."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray, compute_offsets, index_segments
from pandas_capm.kernels.backend import Kernel
from pandas_capm.kernels.parallel import run_in_parallel
from pandas_capm.kernels.regression_data import RegressionData

_ROWS_PER_BATCH = 100_000
_ONE = np.uint64(1)


class PeriodRanges(NamedTuple):
    """Any number of half-open ranges of reporting periods for each series."""

    starts: IntArray
    stops: IntArray
    offsets: IntArray  # per series: where its ranges start in the two arrays above
    counts: IntArray  # per series

    def select_series(self, indices: slice | IntArray) -> PeriodRanges:
        """Return the ranges of only these series."""
        return self._replace(offsets=self.offsets[indices], counts=self.counts[indices])

    def list_ranges(self) -> tuple[IntArray, IntArray, IntArray]:
        """Return the series, the start and the stop of every range."""
        ranges = index_segments(self.offsets, self.counts)
        series_indices = np.repeat(np.arange(len(self.counts)), self.counts)
        return series_indices, self.starts[ranges], self.stops[ranges]


class RowWindows(NamedTuple):
    """The windows of each series. Within a series, neither bound ever decreases.

    The series of a wide table share one list of windows.
    """

    start_rows: IntArray  # per window: its first row within the series
    stop_rows: IntArray  # per window: the row after its last
    periods: IntArray  # per window: its reporting period
    offsets: IntArray  # per series: where its windows start in the three arrays above
    window_counts: IntArray  # per series
    first_valid_periods: IntArray  # per series: earlier periods have no result
    min_obs: FloatArray  # per period
    inactive_periods: PeriodRanges | None = None  # further periods that have no result

    def select_series(self, indices: slice | IntArray) -> RowWindows:
        """Return the windows of only these series."""
        inactive_periods = self.inactive_periods
        return self._replace(
            inactive_periods=inactive_periods and inactive_periods.select_series(indices),
            offsets=self.offsets[indices],
            window_counts=self.window_counts[indices],
            first_valid_periods=self.first_valid_periods[indices],
        )

    def find_fits_without_result(self) -> IntArray | slice:
        """Return the fits that precede their series' first valid period, or are inactive."""
        series_indices = np.flatnonzero(self.first_valid_periods)
        stop_periods = self.first_valid_periods[series_indices]
        early_ranges = series_indices, np.zeros_like(stop_periods), stop_periods
        if self.inactive_periods is None:
            return self._find_fits(*early_ranges)
        return self._find_fits(*map(np.append, early_ranges, self.inactive_periods.list_ranges()))

    def find_inactive_fits(self) -> IntArray | slice:
        """Return the fits at whose end the series has had no recent value."""
        if self.inactive_periods is None:
            return slice(0)
        return self._find_fits(*self.inactive_periods.list_ranges())

    def _find_fits(
        self, series_indices: IntArray, start_periods: IntArray, stop_periods: IntArray
    ) -> IntArray | slice:
        if len(series_indices) == 0:
            return slice(0)
        start_counts = self._count_windows_before(series_indices, start_periods)
        stop_counts = self._count_windows_before(series_indices, stop_periods)
        first_fits = compute_offsets(self.window_counts)[series_indices] + start_counts
        return index_segments(first_fits, stop_counts - start_counts)

    def _count_windows_before(self, series_indices: IntArray, periods: IntArray) -> IntArray:
        """Return how many windows each of these series has before the corresponding period."""
        offsets, upper_counts = self.offsets[series_indices], self.window_counts[series_indices]
        if not offsets.any() and (upper_counts == len(self.periods)).all():
            return np.searchsorted(self.periods, periods)
        # A binary search within each series' windows, for all series at once.
        counts = np.zeros_like(upper_counts)
        while (is_open := counts < upper_counts).any():
            middle = (counts + upper_counts) // 2
            is_earlier = self.periods.take(offsets + middle, mode="clip") < periods
            counts = np.where(is_open & is_earlier, middle + 1, counts)
            upper_counts = np.where(is_open & ~is_earlier, middle, upper_counts)
        return counts

    def to_regression_data(self, data: RegressionData) -> RegressionData:
        """Return each window of `data` as a series of its own."""
        series_indices = np.repeat(np.arange(data.series_count), self.window_counts)
        windows = index_segments(self.offsets, self.window_counts)
        return data.select_series(series_indices).slice_rows(
            self.start_rows[windows].astype(np.int64), self.stop_rows[windows].astype(np.int64)
        )


class PeriodBounds(NamedTuple):
    """Windows in terms of a calendar's dates."""

    period_by_date: IntArray
    window_by_date: IntArray  # the window that a row uses if it is its series' last in a period
    first_dates: IntArray  # per window: the index of its first date
    last_dates: IntArray


def compute_row_windows(
    date_indices: IntArray, starts: IntArray, lengths: IntArray, bounds: PeriodBounds
) -> tuple[IntArray, IntArray]:
    """Give each row of a long table a window, or only a series' last row in each period.

    Return the number of windows of each series, and a table with one column per window. Its rows
    are `start_rows`, `stop_rows` and `periods`, and the row of the long table that it belongs to.
    """
    has_step = bool(bounds.period_by_date[-1] != len(bounds.period_by_date) - 1)
    window_counts = _count_periods(date_indices, starts, lengths, bounds) if has_step else lengths
    offsets = compute_offsets(window_counts)
    table = np.empty((4, int(window_counts.sum())), np.int32)
    if _KERNEL.is_selected(len(date_indices)):
        segments = _Segments(starts, lengths, offsets)
        _KERNEL.run_tasks(
            len(starts), len(date_indices), date_indices, segments, bounds, has_step, table
        )
        return window_counts, table

    def process_batch(start: int, stop: int) -> None:
        batch = _build_windows_numpy(
            date_indices, starts[start:stop], lengths[start:stop], bounds, has_step
        )
        table[:, offsets[start] : offsets[start] + len(batch[0])] = batch

    if len(starts):
        batch_count = len(date_indices) // _ROWS_PER_BATCH
        run_in_parallel(process_batch, len(starts), len(date_indices), batch_count)
    return window_counts, table


def _find_period_ends(periods: IntArray, lengths: IntArray) -> IntArray:
    """Return the last row of each series in each period, for series that are stored end to end."""
    is_end = np.ones(len(periods), bool)
    is_end[:-1] = periods[1:] != periods[:-1]
    is_end[np.cumsum(lengths)[lengths > 0] - 1] = True
    return np.flatnonzero(is_end)


def _count_periods(
    date_indices: IntArray, starts: IntArray, lengths: IntArray, bounds: PeriodBounds
) -> IntArray:
    counts = np.zeros(len(starts), np.int64)

    def process_batch(start: int, stop: int) -> None:
        batch_lengths = lengths[start:stop]
        dates = date_indices[index_segments(starts[start:stop], batch_lengths)]
        period_ends = _find_period_ends(bounds.period_by_date.take(dates), batch_lengths)
        counts[start:stop] = np.diff(
            np.searchsorted(period_ends, batch_lengths.cumsum()), prepend=0
        )

    batch_count = len(date_indices) // _ROWS_PER_BATCH
    run_in_parallel(process_batch, len(starts), len(date_indices), batch_count)
    return counts


# --- NumPy version


def _build_windows_numpy(
    date_indices: IntArray,
    starts: IntArray,
    lengths: IntArray,
    bounds: PeriodBounds,
    has_step: bool,
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    dates = date_indices[index_segments(starts, lengths)]
    rows = np.arange(len(dates))
    if has_step:
        rows = _find_period_ends(bounds.period_by_date.take(dates), lengths)
    series_by_row = np.repeat(np.arange(len(starts)), lengths)
    # These keys ascend through all the series, so one search serves them all.
    series_keys = series_by_row << 32
    row_keys = series_keys + dates
    periods = bounds.window_by_date.take(dates[rows])
    series_keys, series_indices = series_keys[rows], series_by_row[rows]

    stop_rows = np.searchsorted(row_keys, series_keys + bounds.last_dates[periods], side="right")
    stop_rows = np.maximum.accumulate(np.minimum(stop_rows, rows + 1))
    start_rows = np.searchsorted(row_keys, series_keys + bounds.first_dates[periods])
    start_rows = np.maximum.accumulate(np.minimum(start_rows, stop_rows))
    first_rows = compute_offsets(lengths)[series_indices]
    table_rows = starts[series_indices] + rows - first_rows
    return start_rows - first_rows, stop_rows - first_rows, periods, table_rows


# --- numba version


class _Segments(NamedTuple):
    starts: IntArray
    lengths: IntArray
    window_offsets: IntArray


def _build_windows_loop(
    start: int,
    stop: int,
    date_indices: IntArray,
    segments: _Segments,
    bounds: PeriodBounds,
    has_step: bool,
    out: IntArray,
) -> None:
    for series in range(start, stop):
        first_row = segments.starts[series]
        dates = date_indices[first_row : first_row + segments.lengths[series]]
        window = np.uint64(segments.window_offsets[series])
        # Unsigned indices skip numba's check for negative ones.
        row_count, start_row, stop_row = np.uint64(len(dates)), np.uint64(0), np.uint64(0)
        for row in range(row_count):
            period = bounds.period_by_date[np.uint64(dates[row])]
            next_row = row + _ONE
            has_next_row = has_step and next_row < row_count
            if has_next_row and bounds.period_by_date[dates[next_row]] == period:
                continue
            period = bounds.window_by_date[np.uint64(dates[row])]
            first_date = bounds.first_dates[np.uint64(period)]
            last_date = bounds.last_dates[np.uint64(period)]
            while stop_row < next_row and dates[stop_row] <= last_date:
                stop_row += _ONE
            while start_row < stop_row and dates[start_row] < first_date:
                start_row += _ONE
            out[0, window] = start_row
            out[1, window] = stop_row
            out[2, window] = period
            out[3, window] = first_row + np.int64(row)
            window += _ONE


_KERNEL = Kernel(_build_windows_loop, numpy_nanoseconds_per_value=30)
