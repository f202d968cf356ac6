"""Summary statistics from one pass over each series, which let detectors skip most series."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.series_summary import SeriesSummary


@dataclass(frozen=True, eq=False)
class SeriesStatistics:
    """Series stored end to end in one array, with a summary of each."""

    values: FloatArray
    offsets: IntArray  # where each series starts in `values`
    lengths: IntArray
    table: FloatArray  # one row per series and one column per field of SeriesSummary
    suspect_indices: IntArray  # the series with a statistic beyond `SuspectLimits`
    format_name: Callable[[int], str]  # names a series from its index
    format_position: Callable[[int], str]  # names a date or a cell from an index into `values`

    @property
    def summaries(self) -> SeriesSummary:
        """A summary in which each field is an array with one value per series."""
        return SeriesSummary(*self.table.T)

    def get_summary(self, series_index: int) -> SeriesSummary:
        """Return one series' summary."""
        return SeriesSummary(*self.table[series_index].tolist())

    def get_values(self, series_index: int) -> FloatArray:
        """Return one series' values, including NaN."""
        offset = self.offsets[series_index]
        return self.values[offset : offset + self.lengths[series_index]]

    def get_valid_values(self, series_index: int) -> FloatArray:
        """Return one series' values without NaN."""
        values = self.get_values(series_index)
        valid_values: FloatArray = values[~np.isnan(values)]
        return valid_values

    def format_value(self, series_index: int, row: int | np.integer) -> str:
        """Return one value and its position, for a message."""
        position = int(self.offsets[series_index] + row)
        return f"{self.values[position]:.6g} on {self.format_position(position)}"

    def format_minimum(self, series_index: int) -> str:
        """Return a series' lowest value and its position, for a message."""
        return self.format_value(series_index, np.nanargmin(self.get_values(series_index)))


@dataclass(frozen=True, eq=False)
class InputStatistics:
    """The statistics of each block of a `ModelInputs`, as the caller passed it."""

    assets: SeriesStatistics
    market: SeriesStatistics
    factors: tuple[SeriesStatistics, ...]
    rf: SeriesStatistics | None


@dataclass(frozen=True, eq=False)
class SampleStatistics:
    """Facts about a sample's source data that let detectors skip most assets."""

    max_zero_counts: FloatArray  # per asset: an upper bound on the number of zero returns
    max_abs_returns: FloatArray  # per asset: an upper bound on the absolute return
    max_abs_market_return: float
    market_row_count: int
    market_end_day: int
