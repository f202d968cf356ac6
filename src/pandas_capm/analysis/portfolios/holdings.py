"""Match a portfolio's weights with the assets of a sample, and validate them."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple, get_args

import numpy as np

from pandas_capm.analysis.weights import Weights, parse_weights
from pandas_capm.argument_checks import parse_choice
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.literals import MissingReturns
from pandas_capm.preprocessing.column_names import RF_NAMES, find_column_index, find_label_indices
from pandas_capm.timeseries.trading_calendar import count_trading_days

# The asset indices of the two holdings that are not fitted assets.
CASH_INDEX = -2
MARKET_INDEX = -1
# Trading days allowed between a weight's date and the holding's returns, for unknown holidays.
_MAX_UNKNOWN_HOLIDAYS = 3


class Holdings(NamedTuple):
    """Finite weights, and the series that each one refers to."""

    weights: Weights
    asset_indices: IntArray  # per holding: its index in the sample, `CASH_INDEX` or `MARKET_INDEX`
    missing_returns: str  # one of `MissingReturns`

    @property
    def held_asset_indices(self) -> IntArray:
        """The distinct indices of the sample's assets that have a nonzero weight on any date."""
        is_held = (self.weights.values != 0).any(axis=1)
        return np.unique(self.asset_indices[is_held & (self.asset_indices >= 0)])


def parse_holdings(raw_weights: Any, missing_returns: Any, sample: Sample) -> Holdings:
    """Parse the arguments of `portfolio`, within the sample's date range."""
    missing_returns = parse_choice("missing_returns", missing_returns, get_args(MissingReturns))
    weights = parse_weights(raw_weights, sample).drop_leading_empty_dates()
    values, names, dates = weights.select_from_day(sample.options.date_range.start)
    is_optional = np.zeros(len(names), bool)
    if dates is not None:
        # A missing weight means that the asset is not held, unless the date has no weights at all.
        is_missing = np.isnan(values)
        values = np.where(is_missing & ~is_missing.all(axis=0), 0, values)
        # An asset that is held only outside the date range may be absent from the sample.
        is_optional = (values == 0).all(axis=1)
    asset_indices = np.array(
        [
            _find_asset_index(sample, name, is_optional=is_name_optional)
            for name, is_name_optional in zip(names, is_optional, strict=True)
        ],
        np.int64,
    )
    if (asset_indices >= 0).all():
        names = sample.asset_labels[asset_indices]
    weights = Weights(values.copy(), names, dates)
    _check_finite_weights(weights)
    return Holdings(weights, asset_indices, missing_returns)


def _find_asset_index(sample: Sample, holding_name: Hashable, *, is_optional: bool) -> int:
    """Return a holding's asset index. An asset's exact name takes priority over cash or market.

    If `is_optional`, an unknown holding has `CASH_INDEX` instead of raising CapmError.
    """
    if not find_label_indices(sample.asset_labels, holding_name):
        normalized_name = str(holding_name).strip().casefold()
        market_name = str(sample.term_names[0]).strip().casefold()
        if normalized_name in RF_NAMES:
            return CASH_INDEX
        if normalized_name in ("market", market_name):
            return MARKET_INDEX
        if is_optional:
            return CASH_INDEX
    return find_column_index(sample.asset_labels, holding_name, "a holding")


def _check_finite_weights(weights: Weights) -> None:
    """Raise CapmError for the first weight that is NaN or infinite."""
    invalid_cells = np.argwhere(~np.isfinite(weights.values))
    if len(invalid_cells) == 0:
        return
    holding_index, column = invalid_cells[0]
    location = "" if weights.dates is None else f" {weights.dates.format_location(column)}"
    if weights.dates is not None and np.isnan(weights.values[:, column]).all():
        raise CapmError(
            f"every weight{location} is missing.",
            "Remove that date to keep the earlier weights, or set its weights to 0 to hold cash.",
        )
    raise CapmError(
        f"the holding {weights.names[holding_index]!r} has a weight of "
        f"{weights.values[holding_index, column]}{location}.",
        "Pass a finite weight, or 0 if it is not held.",
    )


def check_weight_dates(sample: Sample, holdings: Holdings) -> None:
    """Raise CapmError for the first nonzero weight that is dated outside the holding's returns.

    A weight may be dated just before the first return, or on a non-trading day after the last.
    It may also be dated in the incomplete period that follows the calendar's last one.
    """
    weights, asset_indices = holdings.weights, holdings.asset_indices
    dates, calendar = weights.dates, sample.calendar
    if dates is None:
        return
    first_indices, last_indices = _find_return_bounds(sample, asset_indices)
    period_start_days, period_end_days = calendar.compute_bounds()

    # A weight that is labeled with the start of a period may refer to any day up to its end.
    latest_weight_days = dates.days
    if dates.is_start_dated and calendar.frequency.periods_per_year:
        _, latest_weight_days = dates.compute_bounds()
    if sample.options.date_range.start is not None:
        # The weights in effect at `start` may have been set long before it.
        latest_weight_days = np.maximum(latest_weight_days, period_start_days[0])

    # The counts have a row per holding and a column per date of the weights.
    first_return_days = period_start_days[first_indices, np.newaxis]
    last_return_days = period_end_days[last_indices, np.newaxis]
    if calendar.frequency.periods_per_year:
        next_end_day = calendar.frequency.compute_end_days(calendar.ordinals[-1:] + 1)
        last_return_days[last_indices == len(calendar) - 1] = next_end_day
    days_before = count_trading_days(latest_weight_days[np.newaxis] + 1, first_return_days - 1)
    days_after = count_trading_days(last_return_days + 1, dates.days[np.newaxis])
    is_outside = (days_before > _MAX_UNKNOWN_HOLIDAYS) | (days_after > _MAX_UNKNOWN_HOLIDAYS)
    has_returns = first_indices >= 0
    is_invalid = is_outside & has_returns[:, np.newaxis] & (weights.values != 0)
    if not is_invalid.any():
        return

    column, holding_index = np.argwhere(is_invalid.T)[0]  # the earliest date
    bounds = np.array([first_indices[holding_index], last_indices[holding_index]])
    raise CapmError(
        f"the holding {weights.names[holding_index]!r} has a weight "
        f"{dates.format_location(column)}, but its returns cover only "
        f"{calendar.select_rows(bounds).format_range()}.",
        "Remove that date from the weights, or set the holding's weight on it to 0.",
    )


def _find_return_bounds(sample: Sample, asset_indices: IntArray) -> tuple[IntArray, IntArray]:
    """Return the calendar indices of each holding's first and last return.

    Cash and the market cover the full calendar. An asset without returns has the index -1.
    """
    is_asset = asset_indices >= 0
    # The first asset is a placeholder for cash and the market.
    data = sample.data.select_series(np.where(is_asset, asset_indices, 0))
    first_rows, last_rows = data.find_complete_bounds()
    first_indices = sample.layout.find_date_indices(data, first_rows)
    last_indices = sample.layout.find_date_indices(data, last_rows)
    return (
        np.where(is_asset, first_indices, 0),
        np.where(is_asset, last_indices, len(sample.calendar) - 1),
    )
