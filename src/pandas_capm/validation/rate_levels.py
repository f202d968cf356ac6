"""Tests of whether the values of a risk-free rate are plausible in their declared units."""

from __future__ import annotations

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.validation import thresholds

_ACCEPT_RATE_FIX = Fix("accept", "rate", "if the rate is correct")
_MONTHS_PER_YEAR = 12
_FIX_DECIMALS = 12  # removes floating-point noise from a proposed rate
_MAX_DISPLAYED_RATE = 1e4
# A higher decimal rate per period would dominate both excess returns, and make every beta 1.
_MAX_ACCEPTABLE_PERIODIC_RATE = 1.0


def check_annual_rate_bounds(rf_annual: SeriesBlock | float | None) -> None:
    """Raise CapmError if `rf_annual` is empty, or has a value that cannot be a decimal rate."""
    if rf_annual is None:
        return
    if isinstance(rf_annual, SeriesBlock):
        values = rf_annual.reduce_to_dates().values
    else:
        values = np.array([rf_annual])
    rates = values[~np.isnan(values)]
    if len(rates) == 0:
        raise CapmError(
            "contains only missing values.", "Pass at least one rate.", subject=("rf_annual", None)
        )
    if rates.min() >= thresholds.MIN_ANNUAL_RATE and rates.max() <= thresholds.MAX_ANNUAL_RATE:
        return

    extreme = float(rates[np.abs(rates).argmax()])
    fixes = []
    could_be_percent = thresholds.MIN_ANNUAL_RATE < extreme / 100 < thresholds.MAX_PLAUSIBLE_RATE
    if values.size == 1 and could_be_percent:
        fixes.append(
            Fix("rf_annual", round(extreme / 100, _FIX_DECIMALS), f"if you meant {extreme:g}%")
        )
    advice = "If the rate really is that extreme, convert it to a rate per period."
    if not fixes:
        advice = f"Write rates as decimals, such as 0.04 for 4%. {advice}"
    raise CapmError(
        f"contains {extreme:.6g}, which would be {extreme * 100:.6g}% a year.",
        advice,
        *fixes,
        subject=("rf_annual", None),
    )


def find_implausible_annual_rate(
    rates: FloatArray, periods_per_year: float | None
) -> Finding | None:
    """Find annual rates that are below 1 but still look like percent. `rates` has no NaN."""
    if len(rates) == 1 and rates[0] > thresholds.MAX_PLAUSIBLE_RATE:
        rate = float(rates[0])
        percent_fix = Fix("rf_annual", round(rate / 100, _FIX_DECIMALS), f"for {rate:g}%")
        message = f"an annual rate of {rate:g} is {rate:.0%}, which is implausibly high"
        return Finding("rate", None, message, fixes=(percent_fix, _ACCEPT_RATE_FIX))
    if _has_repeated_jumps(rates, periods_per_year or thresholds.UNDATED_RATE_PERIODS_PER_YEAR):
        message = (
            f"the annual rates, which range from {rates.min():.4g} to {rates.max():.4g}, change "
            "more than interest rates do, so they look like percent"
        )
        return Finding("rate", None, message, "Divide them by 100.", (_ACCEPT_RATE_FIX,))
    return None


def find_implausible_periodic_rate(
    rates: FloatArray,
    return_unit: ReturnUnit,
    periods_per_year: float | None,
    market_returns: FloatArray,
    *,
    is_scalar: bool,
) -> Finding | None:
    """Find rates that are too high or too erratic to be per period. `rates` has no NaN."""
    if len(rates) == 0 or np.isnan(market_returns).all():
        return None
    rate = float(rates.mean())
    if periods_per_year is None:
        evidence = _describe_high_undated_rate(rate, return_unit, market_returns)
    else:
        evidence = _describe_high_rate(rate, return_unit, periods_per_year, is_scalar)
    if not evidence:
        assumed_periods = periods_per_year or thresholds.UNDATED_RATE_PERIODS_PER_YEAR
        if not _has_repeated_jumps(rates / return_unit.scale * assumed_periods, assumed_periods):
            return None
        evidence = "and changes more than interest rates do"

    fixes = []
    annual_rate = round(rate / 100 if rate > thresholds.MAX_PLAUSIBLE_RATE else rate, _FIX_DECIMALS)
    if is_scalar and thresholds.MIN_SUGGESTED_RATE <= annual_rate <= thresholds.MAX_PLAUSIBLE_RATE:
        fixes.append(Fix("rf_annual", annual_rate, f"for {annual_rate:.2%} a year", replaces="rf"))
    message = (
        f"rf is {rate:.4g} per period{'' if is_scalar else ' on average'}, {evidence}, so it "
        "looks like an annual rate or percent"
    )
    advice = "Convert it to a rate per period, in the units of the returns."
    if not is_scalar:
        advice += " Annual quotes in decimals can instead be passed as the annual rate."
    if rate / return_unit.scale < _MAX_ACCEPTABLE_PERIODIC_RATE:
        fixes.append(_ACCEPT_RATE_FIX)
    return Finding("rate", None, message, advice, tuple(fixes))


def _describe_high_rate(
    rate: float, return_unit: ReturnUnit, periods_per_year: float, is_scalar: bool
) -> str:
    """Return a clause that says why a rate is too high, or "" if it is not."""
    annual_rate = return_unit.to_annual_decimal(rate, periods_per_year)
    max_rate = thresholds.MAX_PLAUSIBLE_SCALAR_RATE if is_scalar else thresholds.MAX_PLAUSIBLE_RATE
    if annual_rate > _MAX_DISPLAYED_RATE:
        return f"which is {_MAX_DISPLAYED_RATE:,.0%} or more a year"
    return f"which is {annual_rate:,.0%} a year" if annual_rate > max_rate else ""


def _describe_high_undated_rate(
    rate: float, return_unit: ReturnUnit, market_returns: FloatArray
) -> str:
    """Like `_describe_high_rate`, where the length of a period is unknown."""
    max_rate, max_share = thresholds.MAX_UNDATED_RATE, thresholds.MAX_UNDATED_RATE_STD_SHARE
    if len(market_returns) > thresholds.MAX_UNDATED_MONTHLY_ROWS:
        max_rate = thresholds.MAX_UNDATED_DAILY_RATE
        max_share = thresholds.MAX_UNDATED_DAILY_RATE_STD_SHARE
    if rate / return_unit.scale > max_rate and rate > max_share * np.nanstd(market_returns):
        return "which is large relative to the market's volatility"
    return ""


def find_decimal_rate(
    rates: FloatArray, market_returns: FloatArray, *, is_scalar: bool
) -> Finding | None:
    """Find a decimal rf beside returns that look like percent. `rates` has no NaN."""
    sizes = np.abs(rates)
    rounded_sizes = sizes.round(thresholds.MAX_PERCENT_RATE_DECIMALS)
    is_rounded = np.allclose(sizes, rounded_sizes, rtol=0, atol=thresholds.RATE_ROUNDING_ERROR)
    if is_rounded and not is_scalar:
        return None
    max_size = sizes.max(initial=0)
    if not 0 < max_size < thresholds.MIN_PERCENT_RATE_STD_SHARE * np.nanstd(market_returns):
        return None
    message = f"the returns look like percent, but rf, at most {max_size:.4g}, looks like a decimal"
    return Finding("rate", None, message, "Convert them to the same units.", (_ACCEPT_RATE_FIX,))


def _has_repeated_jumps(annual_rates: FloatArray, periods_per_year: float) -> bool:
    """Compare monthly means, because one day's interest can cover a weekend."""
    month_length = max(1, round(periods_per_year / _MONTHS_PER_YEAR))
    month_count = len(annual_rates) // month_length
    monthly_rates = (
        annual_rates[: month_count * month_length].reshape(-1, month_length).mean(axis=1)
    )
    changes = np.abs(np.diff(monthly_rates))
    levels = np.minimum(monthly_rates[1:], monthly_rates[:-1])
    is_jump = (changes > thresholds.MIN_RATE_JUMP) & (
        changes > thresholds.MIN_RATE_JUMP_SHARE * levels
    )
    return int(np.count_nonzero(is_jump)) > thresholds.MAX_RATE_JUMP_COUNT
