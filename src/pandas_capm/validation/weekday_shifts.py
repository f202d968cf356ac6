"""Detect daily dates that are off by one day, from the weekdays on which each series trades."""

from __future__ import annotations

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import BoolArray, FloatArray, compute_prefix_sums
from pandas_capm.preprocessing.calendars import (
    compute_weekday_shares,
    is_closed_weekday,
    is_trading_weekday,
)
from pandas_capm.timeseries.frequency import FRIDAY, MONDAY, SUNDAY
from pandas_capm.timeseries.time_index import DAILY
from pandas_capm.validation.context import SampleContext
from pandas_capm.validation.date_shifts import ACCEPT_DATES_FIX
from pandas_capm.validation.point_in_time import mark_hindsight

_FIRST_VALUE_COUNT = 30
_SATURDAY = SUNDAY - 1
_WEEKDAY_NAMES = {MONDAY: "Mondays", FRIDAY: "Fridays", _SATURDAY: "Saturdays", SUNDAY: "Sundays"}
_ADVICE = "Correct the dates. Converting local midnights to UTC has this effect."


def detect_weekday_shifts(context: SampleContext) -> list[Finding]:
    """Find Sundays where the other series has Fridays, or Saturdays where it has Mondays."""
    asset_shares = context.plan.asset_weekday_shares
    market = context.source_inputs.market
    if asset_shares is None or market.layout.is_long:
        return []
    market_shares = compute_weekday_shares(market, ~np.isnan(market.values))
    findings = _compare_weekdays(context, asset_shares, market_shares)
    if not context.is_point_in_time:
        return findings

    # Only the first observations reject windows. A shift that appears later gives a warning.
    first_shares = map(_compute_first_weekday_shares, (context.source_inputs.assets, market))
    rejections = _compare_weekdays(context, *first_shares)
    later_findings = [finding for finding in findings if finding not in rejections]
    return rejections + [mark_hindsight(f, had_valid_start=True) for f in later_findings]


def _compute_first_weekday_shares(block: SeriesBlock) -> FloatArray:
    has_value = ~np.isnan(block.values)
    counts = compute_prefix_sums(has_value)
    offsets = block.layout.segment_offsets
    earlier_counts = counts[:, :-1] - np.repeat(counts[:, offsets[:-1]], np.diff(offsets), axis=1)
    return compute_weekday_shares(block, has_value & (earlier_counts < _FIRST_VALUE_COUNT))


def _compare_weekdays(
    context: SampleContext, asset_shares: FloatArray, market_shares: FloatArray
) -> list[Finding]:
    market = context.source_inputs.market
    # Each item is the extra weekday, the missing weekday and the fixes.
    patterns: list[tuple[int, int, tuple[Fix, ...]]] = []
    # Sunday to Thursday is the trading week in some countries, and fits into a week to Friday.
    if context.sample.options.freq in (None, DAILY):
        weekly_fix = Fix("freq", "W", "if that is its trading week")
        patterns.append((SUNDAY, FRIDAY, (weekly_fix, ACCEPT_DATES_FIX)))
    patterns.append((_SATURDAY, MONDAY, (ACCEPT_DATES_FIX,)))

    findings = []
    for extra_day, missing_day, fixes in patterns:
        is_asset_shifted = _is_shifted(asset_shares, market_shares, extra_day, missing_day)
        is_market_shifted = _is_shifted(market_shares, asset_shares, extra_day, missing_day)
        for index in np.flatnonzero(is_asset_shifted | is_market_shifted).tolist():
            shifted_name = context.sample.format_asset_name(index)
            reference_name = market.format_name(0)
            if not is_asset_shifted[index]:
                shifted_name, reference_name = reference_name, shifted_name
            message = (
                f"{shifted_name} has {_WEEKDAY_NAMES[extra_day]} where {reference_name} has "
                f"{_WEEKDAY_NAMES[missing_day]}, so its dates look shifted by one day"
            )
            findings.append(Finding("shift", index, message, _ADVICE, fixes))
    return findings


def _is_shifted(
    shares: FloatArray, reference_shares: FloatArray, extra_day: int, missing_day: int
) -> BoolArray:
    """Return whether a series has `extra_day` in place of the reference's `missing_day`."""
    return (
        is_trading_weekday(shares[extra_day])
        & is_closed_weekday(shares[missing_day])
        & is_trading_weekday(reference_shares[missing_day])
        & is_closed_weekday(reference_shares[extra_day])
    )
