"""The observations of many regressions, in the one form that every kernel reads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray, compute_offsets
from pandas_capm.kernels.backend import jitable
from pandas_capm.kernels.copying import make_contiguous
from pandas_capm.kernels.tiles import TileIndices, process_tiles, read_shared_tile, read_tile

NO_RF = np.zeros(1)
UNWEIGHTED = np.empty(0)
_SEARCH_WIDTH_GROWTH = 16


class RegressionTile(NamedTuple):
    """Some series of a `RegressionData`. An axis of length 1 is shared by all the series."""

    # Shape (series_count, width). It is NaN on every row that is incomplete or is padding.
    response: FloatArray
    regressors: FloatArray  # shape (term_count, series_count or 1, width)
    # A constant rf changes only the mean, so it is left in `response`, which saves a copy.
    response_offset: float
    weights: FloatArray | None  # shape (series_count or 1, width)


class RegressionArrays(NamedTuple):
    """The fields of a `RegressionData` for compiled loops, with `y` flattened."""

    y: FloatArray
    x: FloatArray
    y_start: IntArray
    x_start: IntArray
    length: IntArray
    rf: FloatArray
    weights: FloatArray


@jitable
def has_plain_response(data: RegressionArrays) -> bool:
    """Return whether a compiled loop can read `y` in place, and needs no `fill_response`."""
    return len(data.x) == 1 and len(data.rf) == 1 and bool(data.rf[0] == data.rf[0])


@jitable
def fill_response(data: RegressionArrays, series: int, out: FloatArray) -> None:
    """Write one series' response, with NaN on its incomplete rows. A constant rf is left in it."""
    y_start, x_start = np.uint64(data.y_start[series]), np.uint64(data.x_start[series])
    returns, rates, regressors = data.y, data.rf, data.x
    row_count = np.uint64(data.length[series])
    constant_rate = 0.0 if rates[0] == rates[0] else np.nan
    for row in range(row_count):
        rate = rates[x_start + row] if len(rates) > 1 else constant_rate
        out[row] = returns[y_start + row] - rate
    for term in range(len(regressors)):
        for row in range(row_count):
            out[row] = np.nan if np.isnan(regressors[term, x_start + row]) else out[row]


@dataclass(frozen=True, eq=False)
class RegressionData:
    """Each series is a segment of the flattened `y`, paired with a segment of each row of `x`.

    In a wide table, `y` has one row per asset and every `x_start` is 0. In a long table, `y` has
    one row in which the segments follow each other. In both, `x[i]` and `rf` broadcast against
    `y`. The response is `y - rf`, and a row with NaN in `y`, `x` or `rf` is not used.
    """

    y: FloatArray
    x: FloatArray
    y_start: IntArray
    x_start: IntArray
    length: IntArray
    rf: FloatArray = field(default_factory=lambda: NO_RF)  # one value, or one per column of `x`
    weights: FloatArray = field(default_factory=lambda: UNWEIGHTED)  # one per column of `x`
    noise: float = 0.0  # a standard deviation up to this size is rounding error

    @classmethod
    def from_arrays(cls, y: FloatArray, x: FloatArray) -> RegressionData:
        """Regress each row of `y` on all rows of `x`."""
        series_count, row_count = y.shape
        return cls(
            y=make_contiguous(y),
            x=np.ascontiguousarray(x),
            y_start=row_count * np.arange(series_count),
            x_start=np.zeros(series_count, np.int64),
            length=np.full(series_count, row_count),
        )

    @property
    def series_count(self) -> int:
        return len(self.length)

    @property
    def value_count(self) -> int:
        """The number of rows in all series together."""
        return int(self.length[0] if len(self.length) == 1 else self.length.sum())

    @property
    def max_length(self) -> int:
        return int(self.length.max(initial=0))

    @property
    def response_offset(self) -> float:
        """A constant rf, which kernels subtract from the mean response instead of from each row."""
        return float(self.rf[0]) if len(self.rf) == 1 and self.rf[0] == self.rf[0] else 0.0

    @property
    def arrays(self) -> RegressionArrays:
        return RegressionArrays(
            self.y.ravel(), self.x, self.y_start, self.x_start, self.length, self.rf, self.weights
        )

    def select_series(self, indices: IntArray | slice) -> RegressionData:
        """Return only these series, without copying their values."""
        return self._replace_segments(
            self.y_start[indices], self.x_start[indices], self.length[indices]
        )

    def slice_rows(self, start_rows: IntArray | int, stop_rows: IntArray) -> RegressionData:
        """Return a range of rows from each series, without copying their values."""
        return self._replace_segments(
            self.y_start + start_rows, self.x_start + start_rows, stop_rows - start_rows
        )

    def _replace_segments(
        self, y_start: IntArray, x_start: IntArray, length: IntArray
    ) -> RegressionData:
        """This is several times faster than `dataclasses.replace`, which small calls notice."""
        return RegressionData(
            self.y, self.x, y_start, x_start, length, self.rf, self.weights, self.noise
        )

    def replace_regressors(self, *regressors: FloatArray) -> RegressionData:
        """Return the same responses with other regressors, each shaped like a row of `x`."""
        return replace(self, x=np.stack(regressors))

    def replace_response(self, response: FloatArray) -> RegressionData:
        """Return data in which `response`, shaped like `y` or a row of `x`, replaces `y - rf`."""
        y_start = self.x_start if response.ndim == 1 else self.y_start
        y = np.ascontiguousarray(np.atleast_2d(response))
        return replace(self, y=y, y_start=y_start, rf=NO_RF)

    def copy_response(self) -> RegressionData:
        """Return data with a new `y` that holds only these series, end to end."""
        values = self.y.ravel()
        segments = [
            values[start : start + length]
            for start, length in zip(self.y_start.tolist(), self.length.tolist(), strict=True)
        ]
        return replace(self, y=np.concatenate(segments)[None], y_start=compute_offsets(self.length))

    def compute_excess_returns(self) -> FloatArray:
        """Return `y - rf` as a new array."""
        return self.y - self.rf

    def enumerate_rows(self) -> tuple[IntArray, IntArray]:
        """Return, for every row of every series, the series' index and the row's index in it."""
        series_indices = np.repeat(np.arange(self.series_count), self.length)
        rows = np.arange(len(series_indices)) - compute_offsets(self.length)[series_indices]
        return series_indices, rows

    def extract_series(self, index: int) -> tuple[FloatArray, FloatArray]:
        """Return one series' first regressor and response, which is NaN on incomplete rows."""
        tile = self.read_tile(slice(index, index + 1), int(self.length[index]))
        return tile.regressors[0, 0], tile.response[0] - tile.response_offset

    def read_tile(self, indices: TileIndices, width: int) -> RegressionTile:
        """Return these series as 2-D arrays, which the caller must not write to."""
        x_start, lengths = self.x_start[indices], self.length[indices]
        response = read_tile(self.y.ravel(), self.y_start[indices], lengths, width)
        regressors = read_shared_tile(self.x, x_start, lengths, width)
        if len(self.rf) > 1:
            response = response - read_shared_tile(self.rf[None], x_start, lengths, width)[0]
        elif self.rf[0] != self.rf[0]:
            response = response - self.rf
        is_missing = np.isnan(regressors)
        if np.count_nonzero(is_missing):
            response = np.where(is_missing.any(axis=0), np.nan, response)
        weights = None
        if len(self.weights):
            weights = read_shared_tile(self.weights[None], x_start, lengths, width)[0]
        return RegressionTile(response, regressors, self.response_offset, weights)

    def find_complete_bounds(self) -> tuple[IntArray, IntArray]:
        """Return each series' first and last complete row, or -1 if it has none."""
        return self._find_complete_row(from_end=False), self._find_complete_row(from_end=True)

    def _find_complete_row(self, *, from_end: bool) -> IntArray:
        """Search ever longer ranges from one end, as most series are complete right there."""
        complete_rows = np.full(self.series_count, -1)
        pending = np.flatnonzero(self.length)
        searched_count = 0
        width = _SEARCH_WIDTH_GROWTH if self.series_count < 1_000 else 1
        while len(pending):
            lengths = self.length[pending]
            stop_rows = np.minimum(searched_count + width, lengths)
            start_rows = np.full(len(pending), searched_count)
            if from_end:
                start_rows, stop_rows = lengths - stop_rows, lengths - start_rows
            rows = (
                self.select_series(pending).slice_rows(start_rows, stop_rows)._scan_rows(from_end)
            )
            is_found = rows >= 0
            complete_rows[pending[is_found]] = (start_rows + rows)[is_found]
            searched_count += width
            pending = pending[~is_found & (lengths > searched_count)]
            width *= _SEARCH_WIDTH_GROWTH
        return complete_rows

    def _scan_rows(self, from_end: bool) -> IntArray:
        """Return each series' first or last complete row, or -1, by reading all of its rows."""
        complete_rows = np.full(self.series_count, -1)

        def scan_tile(indices: TileIndices, width: int) -> None:
            is_complete = ~np.isnan(self.read_tile(indices, width).response)
            if from_end:
                rows = width - 1 - is_complete[:, ::-1].argmax(axis=1)
            else:
                rows = is_complete.argmax(axis=1)
            complete_rows[indices] = np.where(is_complete[np.arange(len(rows)), rows], rows, -1)

        process_tiles(self.length, scan_tile)
        return complete_rows
