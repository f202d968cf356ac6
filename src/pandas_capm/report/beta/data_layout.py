"""A sample as dense arrays, and the position of each series on the Data sheet."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.report.styles import get_return_format
from pandas_capm.report.writer import DATE_FORMAT, MAX_COLUMNS, MAX_ROWS, to_column_range
from pandas_capm.timeseries.parsing import EXCEL_EPOCH

DATA_SHEET = "Data"
FIRST_DATA_ROW = 1
FIRST_MARKET_COLUMN = 1
MAX_REPORT_CELLS = 10_000_000
# Excel has no earlier dates, and its calendar for this year has a February 29 that never existed.
_EXCEL_FIRST_YEAR = 1900


@dataclass(frozen=True)
class DataLayout:
    """The series of the Data sheet. Each array has a row per series and a column per date.

    The sheet's columns are the date, the markets, the factors, the risk-free rates and the assets.
    With a risk-free rate, the excess returns of the markets and of the assets follow. There is one
    market and one rate, or one of each per asset if they differ between assets.
    """

    sample: Sample
    asset_returns: FloatArray
    market_excess_returns: FloatArray
    risk_free_rates: FloatArray | None
    factor_returns: FloatArray

    @property
    def row_count(self) -> int:
        return len(self.sample.calendar)

    @property
    def market_count(self) -> int:
        return len(self.market_excess_returns)

    @cached_property
    def asset_excess_returns(self) -> FloatArray:
        if self.risk_free_rates is None:
            return self.asset_returns
        return self.asset_returns - self.risk_free_rates

    @cached_property
    def dates(self) -> list[Any]:
        """Excel's serial number of each date, or else text if Excel cannot represent them all."""
        timestamps = self.sample.calendar.timestamps
        if not isinstance(timestamps, pd.DatetimeIndex) or timestamps[0].year <= _EXCEL_FIRST_YEAR:
            return [str(label).removesuffix(" 00:00:00") for label in timestamps]
        return list(((timestamps.tz_localize(None) - EXCEL_EPOCH) / pd.Timedelta(days=1)).tolist())

    @property
    def date_format(self) -> str:
        is_intraday = self.sample.calendar.frequency.code == "intraday"
        return f"{DATE_FORMAT} hh:mm" if is_intraday else DATE_FORMAT

    @property
    def first_risk_free_column(self) -> int:
        return FIRST_MARKET_COLUMN + self.market_count + len(self.factor_returns)

    @property
    def first_asset_column(self) -> int:
        rate_count = 0 if self.risk_free_rates is None else self.market_count
        return self.first_risk_free_column + rate_count

    def get_return_format(self, decimals: int = 2) -> str:
        """Return a percentage format for the units of this sample."""
        return get_return_format(self.sample.units.apparent_unit.scale, decimals)

    def get_market_index(self, asset_index: int) -> int:
        """Return the index of the asset's market, which is also that of its risk-free rate."""
        return 0 if self.market_count == 1 else asset_index

    def get_regressor_column(self, asset_index: int) -> int:
        """Return the column of the market excess returns on which the asset is regressed."""
        first_column = FIRST_MARKET_COLUMN
        if self.risk_free_rates is not None:
            first_column = self.first_asset_column + len(self.asset_returns)
        return first_column + self.get_market_index(asset_index)

    def get_response_column(self, asset_index: int) -> int:
        """Return the column of the asset's excess returns."""
        if self.risk_free_rates is None:
            return self.first_asset_column + asset_index
        return self.get_regressor_column(0) + self.market_count + asset_index

    def get_regression_ranges(
        self, asset_index: int, start: int = 0, row_count: int | None = None
    ) -> tuple[str, str]:
        """Return the asset's (y, x) ranges, for all dates or for `row_count` dates from `start`."""
        rows = FIRST_DATA_ROW + start, row_count or self.row_count
        return (
            to_column_range(DATA_SHEET, self.get_response_column(asset_index), *rows),
            to_column_range(DATA_SHEET, self.get_regressor_column(asset_index), *rows),
        )


def build_data_layout(sample: Sample) -> DataLayout:
    """Convert a sample to dense arrays, or raise a CapmError if it is too large for a report."""
    data, layout = sample.data, sample.layout
    market_and_rate = np.stack([data.x[0], np.broadcast_to(data.rf, data.x[0].shape)])
    values_by_date = layout.reduce_to_dates(market_and_rate, None)
    is_present = ~np.isnan(market_and_rate)
    is_market_shared = np.allclose(
        layout.broadcast_to_rows(values_by_date)[is_present],
        market_and_rate[is_present],
        rtol=1e-9,
        atol=1e-12,
    )
    _check_size(sample, market_count=1 if is_market_shared else data.series_count)

    if is_market_shared:
        market_returns, rates = values_by_date[:, None]
    else:
        market_returns, rates = (layout.to_dense(values[None], data) for values in market_and_rate)
    has_rows = data.length[:, None] > 0
    return DataLayout(
        sample=sample,
        asset_returns=np.where(has_rows, layout.to_dense(data.y, data), np.nan),
        market_excess_returns=market_returns,
        risk_free_rates=rates if sample.rf_description else None,
        factor_returns=layout.reduce_to_dates(data.x, None)[1:],
    )


def _check_size(sample: Sample, market_count: int) -> None:
    row_count, asset_count = len(sample.calendar), sample.data.series_count
    factor_count = len(sample.term_names) - 1
    column_count = FIRST_MARKET_COLUMN + market_count + factor_count + asset_count
    if sample.rf_description:  # Each market adds a rate and excess returns, each asset the latter.
        column_count += 2 * market_count + asset_count
    if (
        FIRST_DATA_ROW + row_count > MAX_ROWS
        or column_count > MAX_COLUMNS
        or row_count * column_count > MAX_REPORT_CELLS
    ):
        raise CapmError(
            f"the report would need {row_count:,} rows of {column_count:,} columns; the limits are "
            f"{MAX_ROWS - FIRST_DATA_ROW:,} rows, {MAX_COLUMNS:,} columns and "
            f"{MAX_REPORT_CELLS:,} cells.",
            "Use fewer assets, or a lower frequency.",
        )
