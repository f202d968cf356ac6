"""Parse portfolio weights, which are either constant or have a value for each date."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray, IntArray, find_asof_indices
from pandas_capm.numeric import convert_array
from pandas_capm.preprocessing.blocks import extract_values
from pandas_capm.preprocessing.frames import set_date_index
from pandas_capm.timeseries.bars import get_time_zone
from pandas_capm.timeseries.time_index import (
    INTRADAY,
    WEEKLY,
    DateRange,
    TimeIndex,
    build_time_index,
)

_ROLE = "the weights"  # how shared error messages refer to the argument
_LAYOUT_ADVICE = "Pass one row for each date and one column for each holding."


class Weights(NamedTuple):
    """The weights of named holdings."""

    values: FloatArray  # shape (holding_count, date_count); constant weights have one column
    names: pd.Index[Any]
    dates: TimeIndex | None = None  # None if the weights are constant

    def find_effective_columns(self, calendar: TimeIndex, days: IntArray | None = None) -> IntArray:
        """Return, for each period of `calendar`, the last column dated before it starts, or -1.

        `days` replaces the columns' day numbers, for weights that are known later than dated.
        """
        if self.dates is None:
            return np.zeros(len(calendar), np.int64)
        if self.dates.frequency == calendar.frequency == INTRADAY:
            # A return starts at the previous row's time, which is unknown for the first row.
            return np.append(-1, find_asof_indices(self.dates.ordinals, calendar.ordinals[:-1]))
        if days is None:
            days = self.dates.days
        if self.dates.frequency == WEEKLY and calendar.frequency.periods_per_year:
            # A week that is dated Sunday closed on Friday, before the next week's return started.
            weekdays = np.busday_offset(days.view("datetime64[D]"), 0, roll="backward")
            days = weekdays.view(np.int64)
        period_start_days, _ = calendar.compute_bounds()
        return find_asof_indices(days, period_start_days - 1)

    def select_from_day(self, start_day: int | None) -> Weights:
        """Return the columns from the one in effect on `start_day`, or all if it is None."""
        if self.dates is None or start_day is None:
            return self
        earlier_count = int(np.count_nonzero(self.dates.days < start_day))
        return self._select_from_column(max(earlier_count - 1, 0))

    def drop_leading_empty_dates(self) -> Weights:
        """Return the columns from the first that has a weight. A signal often starts with NaN."""
        has_weight = ~np.isnan(self.values).all(axis=0)
        return self._select_from_column(int(has_weight.argmax()))

    def _select_from_column(self, first_column: int) -> Weights:
        if self.dates is None or first_column == 0:
            return self
        columns = slice(first_column, None)
        return Weights(self.values[:, columns], self.names, self.dates.select_rows(columns))


def parse_weights(weights: Any, sample: Sample) -> Weights:
    """Parse the `weights` argument. Unlabeled weights are in the order of the sample's assets.

    Rows after `as_of` are not read, so they affect neither the inferred frequency nor any check.
    """
    asset_labels = sample.asset_labels
    if not isinstance(weights, pd.DataFrame) or weights.empty:
        return _parse_constant_weights(weights, asset_labels)

    frame = set_date_index(weights)
    dates = build_time_index(frame.index, _ROLE, allow_duplicates=True)
    if dates.is_dated:
        date_range = DateRange(as_of=sample.options.date_range.as_of)
        frequency = INTRADAY if _are_intraday_weights(dates, sample.calendar) else None
        dates = build_time_index(
            frame.index, _ROLE, date_range, allow_duplicates=True, frequency=frequency
        )
        return _parse_dated_weights(frame, dates, sample.calendar)
    if frame.shape[1] > 1:
        raise CapmError(
            f"weights has {frame.shape[1]} columns, so its rows must be labeled with dates; the "
            f"first label is {str(frame.index[0])!r}.",
            _LAYOUT_ADVICE,
        )
    if isinstance(frame.index, pd.RangeIndex):
        return _parse_constant_weights(frame.to_numpy(), asset_labels)
    return _parse_constant_weights(frame.iloc[:, 0], asset_labels)


def _are_intraday_weights(dates: TimeIndex, calendar: TimeIndex) -> bool:
    """Return whether both have times of day. Raise CapmError if only one then has a time zone."""
    labels = dates.labels
    if calendar.frequency != INTRADAY or not isinstance(labels, pd.DatetimeIndex):
        return False
    if labels.is_normalized:
        return False
    zone, calendar_zone = get_time_zone(dates), get_time_zone(calendar)
    if (zone is None) != (calendar_zone is None):
        raise CapmError(
            f"the time zone of the weights is {zone}, but that of the returns is {calendar_zone}.",
            "Give both a time zone with tz_localize, or neither.",
        )
    return True


def _parse_constant_weights(weights: Any, asset_labels: pd.Index[Any]) -> Weights:
    if isinstance(weights, Mapping | pd.Series):
        names = pd.Index(list(weights.keys()))
        values = convert_array([weight for _, weight in weights.items()], _ROLE)
    elif isinstance(weights, str):
        raise CapmError(
            f"weights must hold numbers, not the text {weights!r}.",
            "For a column of a long table, pivot it to a row for each date and a column for each "
            "holding.",
        )
    else:
        names = asset_labels
        values = convert_array(weights, _ROLE)
    if values.size == 0 or values.size != len(names):
        raise CapmError(
            f"weights must have one value for each of the {len(asset_labels)} assets; got "
            f"{values.size}.",
            'Pass them by name, such as {"AAPL": 0.6, "MSFT": 0.4}.',
        )
    return Weights(values.reshape(-1, 1), names)


def _parse_dated_weights(frame: pd.DataFrame, dates: TimeIndex, calendar: TimeIndex) -> Weights:
    if not calendar.is_dated:
        raise CapmError(
            f"weights has dates ({dates.format_range()}), but the returns have none.",
            "Index the returns by date, or pass one constant weight for each holding.",
        )
    keys = dates.ordinals if dates.frequency == calendar.frequency == INTRADAY else dates.days
    duplicate_rows = np.flatnonzero(np.diff(keys) == 0)
    if len(duplicate_rows) > 0:
        raise CapmError(
            f"weights has more than one row for {dates.format_row(duplicate_rows[0])}.",
            _LAYOUT_ADVICE,
        )
    values = extract_values(frame, _ROLE, dates.source_rows)[0]
    return Weights(values, frame.columns, dates)
