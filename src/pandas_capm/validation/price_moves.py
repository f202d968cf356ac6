"""One series' consecutive price moves, in which jumps and frozen prices are detected."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.series_block import ASSETS, SeriesBlock, format_series_name
from pandas_capm.data.statistics import SeriesStatistics
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.validation import thresholds
from pandas_capm.validation.point_in_time import compute_known_days

_MIN_GROSS_RETURN = 1e-9  # keeps the logarithm of a total loss finite


@dataclass(frozen=True, eq=False)
class PriceMoves:
    """The moves of one series of prices or returns, without its missing values."""

    block: SeriesBlock
    series_index: int
    series_name: Hashable
    gross_returns: FloatArray  # 1 + the return
    log_returns: FloatArray
    date_indices: IntArray
    first_value: float  # the series' first price or return

    @classmethod
    def from_series(
        cls,
        block: SeriesBlock,
        statistics: SeriesStatistics,
        series_index: int,
        return_unit: ReturnUnit,
    ) -> PriceMoves:
        """Compute the moves of one series of `block`."""
        values = statistics.get_values(series_index)
        rows = np.flatnonzero(~np.isnan(values))
        values = values[rows]
        first_row = statistics.offsets[series_index] % block.values.shape[1]
        date_indices = block.layout.date_indices[first_row + rows]
        with np.errstate(all="ignore"):
            if block.is_prices:
                gross_returns, date_indices = values[1:] / values[:-1], date_indices[1:]
            elif return_unit.is_log:
                gross_returns = np.exp(values)
            else:
                gross_returns = 1 + values / return_unit.scale
            log_returns = np.log(np.maximum(gross_returns, _MIN_GROSS_RETURN))
        series_name, first_value = block.names[series_index], float(values[0])
        return cls(
            block, series_index, series_name, gross_returns, log_returns, date_indices, first_value
        )

    @cached_property
    def robust_std(self) -> float:
        """The robust standard deviation of `log_returns`."""
        stride = len(self.log_returns) // thresholds.MAX_MOVES_FOR_MEDIAN + 1
        return compute_nonzero_std(self.log_returns[::stride])

    @property
    def series_label(self) -> str:
        """How a message refers to the series."""
        return format_series_name(self.series_name, self.block.role)

    def select_range(self, start: int, stop: int) -> PriceMoves:
        """Return only the moves from index `start` up to `stop`."""
        return PriceMoves(
            self.block,
            self.series_index,
            self.series_name,
            self.gross_returns[start:stop],
            self.log_returns[start:stop],
            self.date_indices[start:stop],
            self.first_value,
        )

    def get_known_day(self, index: int) -> float:
        """Return the `known_day` of a finding that one move reveals."""
        return float(compute_known_days(self.block.dates, self.date_indices[index : index + 1])[0])

    def build_finding(
        self,
        kind: str,
        first_move: int,
        last_move: int,
        description: str,
        advice: str,
        cause: str = "",
    ) -> Finding:
        """Return a finding for the moves from index `first_move` to `last_move`, inclusive.

        The message is the series' name, `description`, the dates, and then any `cause`.
        """
        block, dates = self.block, self.block.dates
        first_index, last_index = self.date_indices[first_move], self.date_indices[last_move]
        if first_index == last_index:
            location = dates.format_location(first_index)
        else:
            location = f"from {dates.format_row(first_index)} to {dates.format_row(last_index)}"
        message = f"{self.series_label} {description} {location}"
        return Finding(
            kind=kind,
            asset_index=self.series_index if block.role == ASSETS else None,
            message=f"{message}, {cause}" if cause else message,
            advice=advice,
            fixes=(
                Fix("exclude", kind, "to exclude those returns"),
                Fix("accept", kind, "if they are real"),
            ),
            day_range=(int(dates.days[first_index]), int(dates.days[last_index])),
            series_name=self.series_name,
        )


def compute_nonzero_std(log_returns: FloatArray) -> float:
    """Estimate a standard deviation from the median size of the nonzero moves, or return 0."""
    nonzero_count = np.count_nonzero(log_returns)
    if nonzero_count == 0:
        return 0.0
    sizes = np.abs(log_returns)
    sizes.sort()
    zero_count = len(sizes) - nonzero_count
    return float(sizes[zero_count + nonzero_count // 2]) / thresholds.NORMAL_MEDIAN_ABS
