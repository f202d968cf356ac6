"""Group rows into periods, and count the rows that a period lacks."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.layout import Layout
from pandas_capm.data.series_block import ASSETS, SeriesBlock
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.kernels.closes import find_last_valid
from pandas_capm.kernels.copying import make_contiguous
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.trading_calendar import count_trading_days, infer_weekmask

# By frequency: how many unknown holidays can end a period.
MAX_UNKNOWN_HOLIDAYS = {"D": 0, "W": 2, "M": 3, "Q": 3, "Y": 3, "irregular": 0}


@dataclass(frozen=True, eq=False)
class PeriodGroups:
    """The consecutive rows that each segment of a layout has in each period."""

    periods: TimeIndex
    first_rows: IntArray
    last_rows: IntArray
    period_indices: IntArray

    @classmethod
    def from_layout(cls, layout: Layout, periods: TimeIndex) -> PeriodGroups:
        """Group the rows of `layout`."""
        return cls.from_period_indices(layout, periods, find_period_indices(layout.dates, periods))

    @classmethod
    def from_period_indices(
        cls, layout: Layout, periods: TimeIndex, period_by_date: IntArray
    ) -> PeriodGroups:
        """Group the rows of `layout`, given the index in `periods` of each of its dates."""
        period_by_row = layout.broadcast_to_rows(period_by_date.astype(np.int32))
        is_group_start = layout.mark_segment_starts()
        is_group_start[1:] |= period_by_row[1:] != period_by_row[:-1]
        first_rows = np.flatnonzero(is_group_start)
        last_rows = np.append(first_rows, len(period_by_row))[1:] - 1
        return cls(periods, first_rows, last_rows, period_by_row[first_rows])

    def build_block(self, block: SeriesBlock, values: FloatArray) -> SeriesBlock:
        """Return `block` with one row per group, holding `values`.

        Auxiliary columns take their value on each group's last row.
        """
        layout = block.layout.select_rows(self.last_rows)
        return replace(
            block,
            values=values,
            layout=layout.replace_dates(self.periods, self.period_indices),
            auxiliary=block.auxiliary.map_columns(lambda column: column[:, self.last_rows]),
        )

    def select_last_values(self, block: SeriesBlock) -> tuple[SeriesBlock, IntArray]:
        """Return `block` with each group's last value that is not NaN, and that value's row or -1.

        Auxiliary columns take their value on the same row.
        """
        values = make_contiguous(block.values)
        last_values, rows = find_last_valid(values, np.append(self.first_rows, values.shape[1]))
        valid_rows = np.maximum(rows, 0)

        def select_at_rows(column: FloatArray) -> FloatArray:
            return np.take_along_axis(np.broadcast_to(column, values.shape), valid_rows, axis=1)

        auxiliary = block.auxiliary.map_columns(select_at_rows)
        return replace(self.build_block(block, last_values), auxiliary=auxiliary), rows


def find_period_indices(dates: TimeIndex, periods: TimeIndex) -> IntArray:
    """Return the index of the period in which each date closes."""
    _, end_days = dates.compute_bounds()
    return np.searchsorted(periods.days, end_days)


def count_expected_rows(dates: TimeIndex, first_days: IntArray, last_days: IntArray) -> IntArray:
    """Return how many rows data like `dates` would have in each inclusive range of days.

    For monthly and longer data the result is a number of days, so only its sign is meaningful.
    """
    if dates.frequency.periods_per_year is None:
        return count_trading_days(first_days, last_days, infer_weekmask(dates.days))
    day_counts = np.maximum(last_days - first_days + 1, 0)
    return day_counts // 7 if dates.frequency.code == "W" else day_counts


def resolve_close_day(block: SeriesBlock, market_dates: TimeIndex, as_of: int | None) -> int | None:
    """Return the day up to which a block's periods are known to have closed, or None.

    That is `as_of`. Without it, the market's last date shows which of an asset's periods are over,
    even if the asset's exchange is closed on that date.
    """
    if as_of is not None or block.role != ASSETS or len(market_dates) == 0:
        return as_of
    # The last row of a weekly or monthly market may be for a period that has not closed.
    return None if market_dates.frequency.periods_per_year else int(market_dates.days[-1])


def mark_closed_periods(block: SeriesBlock, periods: TimeIndex, close_day: int | None) -> BoolArray:
    """Mark the periods that have ended by the block's last date, or by `close_day` for assets."""
    last_day = block.dates.compute_bounds()[1][-1]
    is_closed = periods.days <= last_day
    if close_day is not None and block.role == ASSETS:
        is_closed |= count_trading_days(close_day + 1, periods.days) == 0
    return np.asarray(is_closed)


def count_allowed_holidays(
    block: SeriesBlock, periods: TimeIndex, close_day: int | None
) -> IntArray:
    """Return how many trading days each period may lack at its end and still be complete.

    `close_day` is the result of `resolve_close_day`. An asset has the allowance in every period
    that has closed, so that later dates do not take it away. Other series have it only in the last.
    """
    if close_day is None:
        return np.zeros(len(periods), np.int64)
    is_allowed = count_trading_days(close_day + 1, periods.days) == 0
    if block.role != ASSETS:
        is_allowed[:-1] &= ~is_allowed[1:]
    return np.where(is_allowed, MAX_UNKNOWN_HOLIDAYS[periods.frequency.code], 0)
