"""One asset's closes in order of date, on which corporate actions are detected and applied."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pandas_capm.io.detection.table import DetectedTable
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.timeseries.date_fields import DatetimeArray

_MAX_DECIMALS = 6
# Whole multiples of a tick size such as 0.05 make up half of all prices.
_MIN_ROUNDED_FRACTION = 0.7
_MEDIAN_TO_STD = 1.4826
# A lower bound on the volatility of a series that seldom changes.
_MIN_VOLATILITY = 1e-3


@dataclass(frozen=True, eq=False)
class PriceHistory:
    """The rows of one asset. A *step* is the change from one of `priced_rows` to the next."""

    rows: IntArray  # all of the asset's rows in the table, in order of date
    row_dates: DatetimeArray
    priced_rows: IntArray  # the first row with a positive close on each date
    dates: DatetimeArray
    closes: FloatArray

    @classmethod
    def from_rows(cls, table: DetectedTable, rows: IntArray, values: FloatArray) -> PriceHistory:
        """Select the closes at `rows` of `values`, which has an element for each table row."""
        row_dates = table.dates.to_numpy()[rows]
        positions = np.flatnonzero((values[rows] > 0) & np.isfinite(values[rows]))
        dates, first_positions = np.unique(row_dates[positions], return_index=True)
        priced_rows = rows[positions[first_positions]]
        return cls(rows, row_dates, priced_rows, dates, values[priced_rows])

    @cached_property
    def log_returns(self) -> FloatArray:
        """The log return of each step."""
        return np.diff(np.log(self.closes))

    @cached_property
    def rounding_errors(self) -> FloatArray:
        """The most by which the rounding of the closes can change each of `log_returns`."""
        return compute_rounding_errors(self.closes)

    def list_events(self, values: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return the step and the value of each date on which `values` is positive.

        An event on a date without a close belongs to the step that spans it.
        """
        positions = np.flatnonzero(values[self.rows] > 0)
        dates, first_positions = np.unique(self.row_dates[positions], return_index=True)
        steps = self.dates.searchsorted(dates) - 1
        is_inside = (steps >= 0) & (steps < len(self.dates) - 1)
        return steps[is_inside], values[self.rows[positions[first_positions]]][is_inside]

    def sum_by_step(self, amounts: FloatArray | None) -> FloatArray:
        """Return the total of a column of cash amounts in each step, or zeros if it is None."""
        totals = np.zeros(len(self.log_returns))
        if amounts is not None:
            np.add.at(totals, *self.list_events(amounts))
        return totals

    def compute_multipliers(self, corrections: FloatArray) -> FloatArray:
        """Return the factor for each of `rows` that adds `corrections` to the log returns.

        The last close is unchanged.
        """
        later_totals = np.append(np.cumsum(corrections[::-1])[::-1], [0.0, 0.0])
        return np.asarray(np.exp(-later_totals[self.dates.searchsorted(self.row_dates)]))


def list_asset_rows(table: DetectedTable) -> list[IntArray]:
    """Return the rows of each asset, in order of date."""
    if table.id_column is None:
        return [table.history_rows]
    asset_codes = table.id_column.cells.asset_ids.codes
    rows = np.lexsort((table.dates.asi8, asset_codes))
    return np.split(rows, np.flatnonzero(np.diff(asset_codes[rows])) + 1)


def infer_rounding_error(values: FloatArray) -> float:
    """Return half a unit in the last decimal place to which most finite `values` are rounded."""
    values = values[np.isfinite(values) & (values != 0)]
    for decimals in range(_MAX_DECIMALS):
        # The relative tolerance allows for numbers that were once stored in single precision.
        is_rounded = np.abs(values - values.round(decimals)) <= 2e-7 * np.abs(values)
        if np.count_nonzero(is_rounded) >= _MIN_ROUNDED_FRACTION * len(values):
            return 0.5 * 10.0**-decimals
    return 0.5 * 10.0**-_MAX_DECIMALS


def compute_rounding_errors(prices: FloatArray) -> FloatArray:
    """Return the most by which rounding can change each log return of `prices`."""
    return infer_rounding_error(prices) * (1 / prices[1:] + 1 / prices[:-1])


def estimate_volatility(log_returns: FloatArray) -> float:
    """Return a standard deviation that ignores jumps, and days without a trade."""
    magnitudes = np.abs(log_returns[log_returns != 0])
    if len(magnitudes) == 0:
        return _MIN_VOLATILITY
    return max(_MIN_VOLATILITY, _MEDIAN_TO_STD * float(np.median(magnitudes)))
