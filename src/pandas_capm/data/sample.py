"""The aligned returns and risk-free rate from which every model is fitted."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.layout import Layout
from pandas_capm.data.options import FitOptions
from pandas_capm.data.row_levels import ConstantLevels
from pandas_capm.data.series_block import (
    ASSETS,
    MARKET,
    AuxiliaryColumns,
    SeriesBlock,
    SeriesNames,
    format_series_name,
    to_name_index,
)
from pandas_capm.data.statistics import SampleStatistics
from pandas_capm.data.units import InferredUnits
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray, find_asof_indices
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.trading_calendar import TRADING_DAYS_PER_YEAR


@dataclass(frozen=True, eq=False)
class Sample:
    """Regression arrays with their labels, their units and the provenance that reports show."""

    # `data.y` holds the assets' total returns, `data.x[0]` the market's excess return and
    # `data.x[1:]` the factors. The kernels subtract `data.rf` from `data.y`.
    data: RegressionData
    asset_names: SeriesNames
    term_names: list[Hashable]  # the market's name, then the factors' names
    layout: Layout
    result_dates: TimeIndex  # the index of per-date results for a wide table
    options: FitOptions
    units: InferredUnits
    statistics: SampleStatistics
    auxiliary: AuxiliaryColumns
    is_single_asset: bool  # if True, results are floats instead of a value per asset
    has_per_asset_spans: bool  # if True, each asset has its own market return on a date
    # `data.x[0]` on every calendar date, where a long table's rows may not cover them all.
    market_by_date: FloatArray | None
    # The assets' trading days per year if the data include weekends; NaN if the assets differ.
    asset_days_per_year: float | None

    rf_description: str  # empty if no rf was subtracted
    market_was_excess: bool
    assets_were_excess: bool  # all of them were; `data.y` then has rf added back
    asset_prices: SeriesBlock | None  # the prices behind the returns, if the caller passed prices
    market_prices: SeriesBlock | None
    notes: tuple[str, ...]

    constant_levels: ConstantLevels | None = None  # of the index of the caller's wide table
    has_selected_rows: bool = False  # if True, the calendar does not imply a period length
    excluded_counts: FloatArray | None = None  # per asset: observations removed by exclusions
    # (start, stop) calendar ranges in which the market must not be used as a lagged regressor.
    invalid_market_ranges: tuple[tuple[int, int], ...] = ()

    @property
    def asset_labels(self) -> pd.Index[Any]:
        """The index of per-asset results."""
        return to_name_index(self.asset_names)

    @property
    def asset_count(self) -> int:
        return self.data.series_count

    @property
    def calendar(self) -> TimeIndex:
        return self.layout.dates

    @property
    def periods_per_year(self) -> float | None:
        """The annualization factor, or None if it is unknown.

        If the market trades on more weekdays than the assets, the assets' trading days count.
        """
        if self.options.periods_per_year or self.has_selected_rows:
            return self.options.periods_per_year
        calendar_periods = self.calendar.periods_per_year
        asset_days = self.asset_days_per_year
        if asset_days is None or calendar_periods is None:
            return calendar_periods
        if calendar_periods <= TRADING_DAYS_PER_YEAR[5]:
            return calendar_periods
        return None if np.isnan(asset_days) else min(asset_days, calendar_periods)

    @property
    def market_total_returns(self) -> FloatArray:
        """The market's returns before rf was subtracted."""
        total_returns: FloatArray = self.data.x[0] + self.data.rf
        return total_returns

    @property
    def min_obs(self) -> int:
        """The number of observations that a fit requires."""
        requested = self.options.min_obs
        if not requested and self.options.preset:
            requested = self.options.preset.compute_min_obs(self.calendar.periods_per_year)
        return max(requested or 0, len(self.term_names) + 1)

    @property
    def min_obs_per_asset(self) -> FloatArray | int:
        """`min_obs` for each asset. Excluded observations count toward a preset's minimum."""
        if self.options.min_obs or not self.options.preset:
            return self.min_obs
        return self.subtract_excluded(self.min_obs)

    def subtract_excluded(self, min_obs: int) -> FloatArray | int:
        """Lower `min_obs` by each asset's excluded observations, but by no more than half."""
        if self.excluded_counts is None:
            return min_obs
        return np.maximum(min_obs - self.excluded_counts, min_obs // 2)

    def format_asset_name(self, asset_index: int) -> str:
        """Return how a message refers to one asset."""
        return format_series_name(self.asset_names[asset_index], ASSETS)

    def require_periods_per_year(self, operation_name: str) -> float:
        """Return the annualization factor, or raise CapmError if it or the scale is unknown."""
        self.units.require_known_scale(operation_name)
        if self.periods_per_year is None:
            raise build_periods_per_year_error(self.calendar, operation_name)
        return self.periods_per_year

    def compute_market_by_date(self, *, strict: bool = True) -> FloatArray:
        """Return the market's excess return on each calendar date.

        If `strict`, raise CapmError when the assets have different markets.
        """
        if self.market_by_date is not None:
            return self.market_by_date
        return self.layout.reduce_to_dates(self.data.x[0], MARKET if strict else None)

    def compute_terms_by_date(self, asset_mask: BoolArray | None = None) -> FloatArray:
        """Return the market and the factors on each date, or raise CapmError if assets differ.

        With `asset_mask`, dates on which none of those assets has a return are NaN.
        """
        terms = self.layout.reduce_to_dates(self.data.x, MARKET)
        if asset_mask is None:
            return terms
        data = self.data.select_series(np.flatnonzero(asset_mask))
        return np.where(self.layout.find_dates_with_data(data), terms, np.nan)

    def find_end_indices(self) -> IntArray:
        """Return, for each asset, the index of its last calendar date that has a market return."""
        segments = find_asof_indices(self.layout.segment_offsets, self.data.x_start)
        asset_ends = self.layout.find_final_date_indices().take(segments, mode="clip")
        has_market = ~np.isnan(self.compute_market_by_date(strict=False))
        return np.asarray(np.minimum(asset_ends, np.flatnonzero(has_market).max(initial=0)))

    def select_assets(self, asset_indices: IntArray) -> Sample:
        """Return a sample of only these assets, to be fitted again."""
        return replace(
            self,
            data=self.data.select_series(asset_indices),
            asset_names=self.asset_labels[asset_indices],
            excluded_counts=None,
        )

    def copy_arrays(self) -> Sample:
        """Return a sample that is unaffected by later changes to the caller's data."""
        data = self.data
        return replace(
            self,
            data=replace(data, y=data.y.copy(), x=data.x.copy(), rf=data.rf.copy()),
            market_by_date=None if self.market_by_date is None else self.market_by_date.copy(),
            asset_prices=_copy_block(self.asset_prices),
            market_prices=_copy_block(self.market_prices),
        )


class ValidatedSample(NamedTuple):
    """A sample and the decisions about its findings."""

    sample: Sample
    validation: ValidationResult

    def copy_arrays(self) -> ValidatedSample:
        """Return a value that is unaffected by later changes to the caller's data."""
        return ValidatedSample(self.sample.copy_arrays(), self.validation)


def _copy_block(block: SeriesBlock | None) -> SeriesBlock | None:
    return None if block is None else block.replace_values(block.values.copy())


def build_periods_per_year_error(dates: TimeIndex, operation_name: str) -> CapmError:
    """Return the error for an operation that cannot annualize data with these dates."""
    frequency = dates.frequency
    problem = f"{operation_name} requires the number of periods per year, and"
    daily_fix = Fix("periods_per_year", 252, "for trading days")
    if frequency.periods_per_year is None:
        return CapmError(
            f"{problem} the data are {frequency.description}.",
            "",
            daily_fix,
            Fix("periods_per_year", 12, "for months"),
        )
    period_count = round(frequency.periods_per_year)
    return CapmError(
        f"{problem} the dates of selected rows do not show how long each return is.",
        "",
        daily_fix,
        Fix("periods_per_year", period_count, f"for {frequency.description} returns"),
    )
