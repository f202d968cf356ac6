"""Align the risk-free rate with the assets' rows, from rates per period or annual quotes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.options import FitOptions
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.kernels.arrays import (
    FloatArray,
    IntArray,
    find_asof_indices,
    match_keys,
)
from pandas_capm.preprocessing.alignment import AlignedReturns, align_to_asset_rows
from pandas_capm.preprocessing.calendar_checks import check_same_frequency
from pandas_capm.preprocessing.rate_coverage import RateCoverage
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.time_index import HOLIDAY_TOLERANCE_DAYS, INTRADAY, TimeIndex
from pandas_capm.timeseries.trading_calendar import TRADING_DAYS_PER_YEAR

# The last quote stays valid for the longest step between quotes plus a long weekend, and for at
# least a week.
_QUOTE_GRACE_DAYS = 3
_MIN_QUOTE_LIFETIME_DAYS = 7


@dataclass(frozen=True, eq=False)
class AlignedRate:
    """The risk-free rate of a sample."""

    values: FloatArray  # per period, on each asset row; or one value for all rows
    periodic_rate: SeriesBlock | float  # per period, before alignment
    source_values: FloatArray  # in the caller's unit, on each calendar date; or the one constant
    is_annual: bool  # whether the caller passed `rf_annual`
    periods_per_year: float | None
    description: str  # for `Fit.assumptions`
    notes: tuple[str, ...] = ()
    coverage: RateCoverage | None = None  # None if the rate is known to cover every date

    @property
    def is_scalar(self) -> bool:
        """Whether the caller passed one number."""
        return isinstance(self.periodic_rate, float)

    def align_to_dates(self, dates: TimeIndex) -> FloatArray | float:
        """Return the rate per period on each of `dates`."""
        if isinstance(self.periodic_rate, SeriesBlock):
            return self.periodic_rate.align_to_dates(dates)
        return self.periodic_rate


def align_risk_free_rate(
    aligned: AlignedReturns,
    return_unit: ReturnUnit,
    options: FitOptions,
) -> AlignedRate | None:
    """Return the rate per period for each asset row, or None if the call has no rate."""
    inputs = aligned.inputs
    is_annual = inputs.rf_annual is not None
    rate = inputs.rf_annual if is_annual else inputs.rf
    if rate is None:
        return None
    assets = inputs.assets
    periods_per_year = options.periods_per_year
    if not periods_per_year and not inputs.has_selected_rows:
        periods_per_year = assets.dates.periods_per_year

    def convert_to_periodic(values: FloatArray) -> FloatArray:
        if not is_annual:
            return values
        # Validation rejects whatever would depend on this default.
        return return_unit.from_annual_decimal(values, periods_per_year or TRADING_DAYS_PER_YEAR[5])

    if not isinstance(rate, SeriesBlock):
        source_values = np.array([rate])
        values = convert_to_periodic(source_values)
        constant = float(values[0])
        if assets.auxiliary.start_ordinals is not None:
            values = _compound_constant_rate(constant, aligned, return_unit)
        return AlignedRate(values, constant, source_values, is_annual, periods_per_year, "constant")

    notes: tuple[str, ...] = ()
    coverage = None
    if is_annual:
        rate, coverage, notes = _select_opening_quotes(rate, aligned)
    check_same_frequency(assets, rate)
    source_values = rate.align_to_dates(assets.dates)
    if not is_annual and np.isnan(source_values[[0, -1]]).any():
        coverage = RateCoverage.from_periodic_rate(rate, assets.dates)

    description = "annual quotes" if is_annual else "rates per period"
    if rate.names[0] is not None:
        description = f"{description} from {rate.names[0]!r}"
    periodic_rate = rate.replace_values(convert_to_periodic(rate.values))
    values = align_to_asset_rows(periodic_rate, assets, return_unit)[0]
    return AlignedRate(
        values,
        periodic_rate,
        source_values,
        is_annual,
        periods_per_year,
        description,
        notes,
        coverage,
    )


def _compound_constant_rate(
    rate: float, aligned: AlignedReturns, return_unit: ReturnUnit
) -> FloatArray:
    """Compound a constant rate over the market's periods that each asset return spans."""
    dates = aligned.market_dates.fill_missing_periods()
    block = SeriesBlock.from_values(np.full((1, len(dates)), rate), [None], WideLayout(dates), "rf")
    values: FloatArray = align_to_asset_rows(block, aligned.inputs.assets, return_unit)[0]
    return values


def _select_opening_quotes(
    quotes: SeriesBlock, aligned: AlignedReturns
) -> tuple[SeriesBlock, RateCoverage, tuple[str, ...]]:
    """Give each market period the last annual quote from before it began.

    Also return the periods that this covers, and notes. The last quote is repeated beyond them, as
    any quote is until the next, so that an earlier period's rate does not depend on later quotes.
    """
    calendar = aligned.inputs.assets.dates
    dates = aligned.market_dates.fill_missing_periods()
    quotes = quotes.reduce_to_dates()
    if not dates.is_dated or not quotes.mark_rows_with_data().any():
        coverage = RateCoverage.from_periodic_rate(quotes, calendar)
        if not coverage.is_covered.any():
            coverage.require_all_dates()
        return quotes, coverage, ()

    quotes = quotes.drop_empty_rows()
    quote_days = quotes.dates.days
    opening_days = _compute_opening_days(dates)
    quote_indices = find_asof_indices(quote_days, opening_days)
    values = quotes.values[:, np.maximum(quote_indices, 0)]
    longest_step = int(np.diff(quote_days).max(initial=0))
    expiry_day = quote_days[-1] + max(_MIN_QUOTE_LIFETIME_DAYS, longest_step + _QUOTE_GRACE_DAYS)

    # The period within whose first days the quotes start may use the first quote.
    last_early_day = opening_days[quote_indices < 0].max(initial=opening_days[0] - 1)
    takes_first_quote = opening_days == last_early_day
    takes_first_quote &= quote_days[0] - opening_days <= HOLIDAY_TOLERANCE_DAYS
    has_quote = (quote_indices >= 0) | takes_first_quote
    values[:, ~has_quote] = np.nan

    notes: tuple[str, ...] = ()
    market_rows, _ = match_keys(dates.ordinals, calendar.ordinals)
    if takes_first_quote[market_rows].any():
        notes = (
            "No quote precedes the first period, so it uses the quote of its opening day, "
            f"{format_day(quote_days[0])}.",
        )
    is_covered = (has_quote & (opening_days <= expiry_day))[market_rows]
    coverage = RateCoverage("the annual rf", quotes.dates, calendar, is_covered)
    return replace(quotes, values=values, layout=WideLayout(dates)), coverage, notes


def _compute_opening_days(calendar: TimeIndex) -> IntArray:
    """Return the day at whose close each period began."""
    frequency, days = calendar.frequency, calendar.days
    if frequency == INTRADAY:
        return days - 1
    if frequency.periods_per_year is None:
        return np.append(days[0] - 1, days[:-1])
    previous_period_ends = frequency.compute_start_days(calendar.ordinals) - 1
    if calendar.is_start_dated:
        return previous_period_ends
    # If the first period closes early, such as mid-month, it also opened that much earlier.
    first_opening_day = previous_period_ends[0]
    days_early = frequency.compute_end_days(calendar.ordinals[:1])[0] - days[0]
    if days_early >= HOLIDAY_TOLERANCE_DAYS:
        first_opening_day -= days_early
    return np.append(first_opening_day, days[:-1])
