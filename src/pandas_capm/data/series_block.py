"""A block of price, return or rate series that share one layout."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pandas_capm.data.layout import Layout
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray, RowSelector
from pandas_capm.kernels.copying import make_contiguous, take_columns
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.timeseries.time_index import TimeIndex

SeriesNames: TypeAlias = "Sequence[Hashable] | pd.Index[Any]"
RowTransform: TypeAlias = Callable[[list[FloatArray]], tuple[Layout, list[FloatArray]]]

# The roles of a block, worded as messages refer to them. The others are "rf" and "rf_annual".
ASSETS = "the returns"
MARKET = "the market"
FACTOR = "a factor"


@dataclass(frozen=True, eq=False)
class AuxiliaryColumns:
    """Optional arrays that follow a block's values through every change of rows.

    Each has the shape of the values, or one row that applies to all series. When rows are grouped
    into periods, a period takes the value at its close.
    """

    weights: FloatArray | None = None  # market values, for sorted portfolios
    exchange_rates: FloatArray | None = None  # into the market's currency
    local_prices: FloatArray | None = None  # before the currency conversion
    close_days: FloatArray | None = None  # the day on which each period's closing price was set
    # Where a return can span several dates: the ordinal of the date from which it runs.
    start_ordinals: FloatArray | None = None
    market_prices: FloatArray | None = None  # the market's price on each of the asset's rows
    market_returns: FloatArray | None = None  # the market's return over each asset return's span
    # The cumulative count of days on which the asset has a price and the market has no value.
    missing_market_counts: FloatArray | None = None

    def to_dict(self) -> dict[str, FloatArray]:
        """Return the columns that are set, by field name."""
        return {name: values for name, values in vars(self).items() if values is not None}

    def map_columns(self, transform: Callable[[FloatArray], FloatArray]) -> AuxiliaryColumns:
        """Apply `transform` to every column that is set."""
        columns = self.to_dict()
        return AuxiliaryColumns(**{name: transform(values) for name, values in columns.items()})


NO_AUXILIARY_COLUMNS = AuxiliaryColumns()


@dataclass(frozen=True, eq=False)
class SeriesBlock:
    """Series with a common role, such as all the assets. Methods return new blocks."""

    values: FloatArray  # shape (series_count, row_count), arranged as `layout` describes
    names: SeriesNames
    layout: Layout
    role: str
    # For each name, its series in a wide layout or its segment in a long one. Columns that have
    # another role stay in `values` and are skipped, which avoids a copy.
    selected_series: IntArray
    is_prices: bool = False
    auxiliary: AuxiliaryColumns = NO_AUXILIARY_COLUMNS
    source_prices: SeriesBlock | None = None  # the prices from which these returns were computed

    @classmethod
    def from_values(
        cls, values: FloatArray, names: SeriesNames, layout: Layout, role: str
    ) -> SeriesBlock:
        """Return a block in which every series is selected."""
        return cls(values, names, layout, role, np.arange(len(names)))

    @property
    def dates(self) -> TimeIndex:
        return self.layout.dates

    def format_name(self, series_index: int) -> str:
        """Return how a message refers to one series."""
        return format_series_name(self.names[series_index], self.role)

    def replace_values(self, values: FloatArray) -> SeriesBlock:
        """Return the block with other values of the same shape."""
        return replace(self, values=values)

    def relabel_dates(self, dates: TimeIndex) -> SeriesBlock:
        """Return the block with another index of the same length."""
        return replace(self, layout=self.layout.replace_dates(dates, self.layout.date_indices))

    def transform_rows(self, transform: RowTransform) -> SeriesBlock:
        """Apply one change of rows to the values and to the auxiliary columns."""
        columns = self.auxiliary.to_dict()
        layout, (values, *new_columns) = transform([self.values, *columns.values()])
        auxiliary = AuxiliaryColumns(**dict(zip(columns, new_columns, strict=True)))
        return replace(self, values=values, layout=layout, auxiliary=auxiliary)

    def select_rows(self, rows: RowSelector) -> SeriesBlock:
        """Return only these rows. Consecutive rows give a view instead of a copy."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)
            if len(rows) == self.values.shape[1]:
                return self
            if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
                rows = slice(rows[0], rows[-1] + 1)

        def select_columns(arrays: list[FloatArray]) -> tuple[Layout, list[FloatArray]]:
            if isinstance(rows, slice):
                selected = [values[:, rows] for values in arrays]
            else:
                selected = [take_columns(values, np.asarray(rows, np.int64)) for values in arrays]
            return self.layout.select_rows(rows), selected

        return self.transform_rows(select_columns)

    def drop_empty_rows(self) -> SeriesBlock:
        """Return only the rows on which a selected series has a value."""
        return self.select_rows(self.mark_rows_with_data())

    def reindex(self, calendar: TimeIndex) -> SeriesBlock:
        """Move the block onto `calendar`, discarding values on any other date."""
        if calendar is self.dates:
            return self
        return self.transform_rows(lambda arrays: self.layout.reindex(calendar, arrays))

    def align_values(self, target: Layout) -> FloatArray:
        """Return the values on the rows of `target`, with NaN on dates that the block lacks."""
        return self.layout.align_values(self.values, target)

    def align_to_dates(self, dates: TimeIndex) -> FloatArray:
        """Return the first series' value on each of `dates`, with NaN where it has none."""
        values: FloatArray = self.reduce_to_dates(strict=False).align_values(WideLayout(dates))[0]
        return values

    def reduce_to_dates(self, *, strict: bool = True) -> SeriesBlock:
        """Convert a column of a long table to one value per date.

        If `strict`, raise CapmError when the rows of a date differ.
        """
        if not self.layout.is_long:
            return self
        values = self.layout.reduce_to_dates(self.values, self.role if strict else None)
        return replace(self, values=values, layout=WideLayout(self.dates))

    def mark_rows_with_data(self) -> BoolArray:
        """Return, for each row, whether a selected series has a value."""
        is_present = ~np.isnan(self.values)
        if not self.layout.is_long:
            return np.asarray(is_present[self.selected_series].any(axis=0))
        if self.role != ASSETS:
            return np.asarray(is_present[0])
        segment_lengths = np.diff(self.layout.segment_offsets)
        is_selected = np.isin(np.arange(len(segment_lengths)), self.selected_series)
        return np.asarray(is_present[0] & is_selected.repeat(segment_lengths))

    def count_per_series(self, mask: BoolArray) -> IntArray:
        """Count the True values of each selected series. `mask` has the shape of the values."""
        offsets = self.layout.segment_offsets
        has_rows = np.diff(offsets) > 0
        counts = np.zeros((len(mask), len(offsets) - 1), np.int64)
        counts[:, has_rows] = np.add.reduceat(mask, offsets[:-1][has_rows], axis=1, dtype=np.int64)
        return counts.ravel()[self.selected_series]

    def to_regression_data(self, regressors: FloatArray | None = None) -> RegressionData:
        """Return the selected series as responses. The default regressor is a column of zeros."""
        if regressors is None:
            regressors = np.zeros((1, self.values.shape[1]))
        return RegressionData(
            make_contiguous(self.values),
            np.ascontiguousarray(regressors),
            *self.layout.locate_series(self.selected_series),
        )

    def find_data_bounds(self) -> tuple[IntArray, IntArray]:
        """Return the date index of each selected series' first and last value, or -1."""
        data = self.to_regression_data()
        first_rows, last_rows = data.find_complete_bounds()
        return (
            self.layout.find_date_indices(data, first_rows),
            self.layout.find_date_indices(data, last_rows),
        )


def format_series_name(name: Hashable, role: str) -> str:
    """Return how a message refers to the series with this name and role."""
    if isinstance(name, np.generic):
        name = name.item()
    if role == ASSETS:
        return "the asset" if name is None else repr(name)
    return role if name is None else f"{role} {name!r}"


def to_name_index(names: SeriesNames) -> pd.Index[Any]:
    """Return series names as a pandas Index, in which an unnamed series is "asset"."""
    if isinstance(names, pd.Index):
        return names
    return pd.Index(["asset" if name is None else name for name in names])
