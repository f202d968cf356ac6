"""Detect a risk-free rate that is implausible, ambiguous, or missing where it is required."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import Affects, Finding
from pandas_capm.data.return_unit import PERCENT
from pandas_capm.data.sample import build_periods_per_year_error
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.preprocessing.column_names import is_net_of_rf_name
from pandas_capm.preprocessing.risk_free import AlignedRate
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import SampleContext
from pandas_capm.validation.kinds import UNUSABLE_RF_KIND
from pandas_capm.validation.rate_levels import (
    find_decimal_rate,
    find_implausible_annual_rate,
    find_implausible_periodic_rate,
)

_MISSING_RF_ADVICE = "Pass the risk-free rate."
_FIX_DECIMALS = 8


def detect_rate_problems(context: SampleContext) -> list[Finding]:
    """Find an rf whose level is implausible, or that cannot be converted to the returns' period.

    An error in a constant rf does not change beta, so it affects only alpha.
    """
    rf = context.regressors.rf
    if rf is None:
        return []
    rates = rf.source_values[~np.isnan(rf.source_values)]
    if rf.is_annual:
        level_finding = find_implausible_annual_rate(rates, rf.periods_per_year)
        conversion_finding = _check_annual_conversion(context, rf)
    else:
        level_finding = _check_periodic_level(context, rf, rates)
        conversion_finding = None if level_finding else _check_scalar_period(context, rf)

    is_compounded = context.sample.auxiliary.start_ordinals is not None
    changes_beta = is_compounded or bool((rates != rates[:1]).any())
    findings = []
    if conversion_finding is not None:
        affects = Affects.CALL if changes_beta else Affects.ALPHA
        findings.append(replace(conversion_finding, affects=affects))
    if level_finding is not None:
        affects = Affects.FITS if changes_beta else Affects.ALPHA
        findings.append(replace(level_finding, affects=affects, series_name="rf"))
    return findings


def _check_periodic_level(
    context: SampleContext, rf: AlignedRate, rates: FloatArray
) -> Finding | None:
    units, market_returns = context.sample.units, context.regressors.market[0]
    finding = find_implausible_periodic_rate(
        rates, units.apparent_unit, rf.periods_per_year, market_returns, is_scalar=rf.is_scalar
    )
    is_market_percent = context.sample.options.units.market == "percent"
    if finding is not None or not (is_market_percent or units.looks_like_percent):
        return finding
    # With units by role, the market and rf have already been converted to the assets' unit.
    to_percent = PERCENT.scale / units.apparent_unit.scale
    return find_decimal_rate(
        rates * to_percent, market_returns * to_percent, is_scalar=rf.is_scalar
    )


def _check_annual_conversion(context: SampleContext, rf: AlignedRate) -> Finding | None:
    """Converting an annual rate requires the length of a period and the scale of the returns."""
    sample = context.sample
    if rf.periods_per_year is None:
        return _convert_error(build_periods_per_year_error(sample.calendar, "an annual rf"))
    if sample.units.looks_like_percent:
        return _convert_error(sample.units.build_scale_error("an annual rf"))
    return None


def _convert_error(error: CapmError) -> Finding:
    return _build_finding(error.problem.removesuffix("."), error.advice, *error.fixes)


def _build_finding(message: str, advice: str, *fixes: Fix) -> Finding:
    return Finding(UNUSABLE_RF_KIND, None, message, advice, fixes, affects=Affects.ALPHA)


def _check_scalar_period(context: SampleContext, rf: AlignedRate) -> Finding | None:
    """Beside compounded returns, a scalar rf could be for the original or the new period."""
    source_periods, sample = context.plan.source_periods_per_year, context.sample
    if not (rf.is_scalar and source_periods and rf.periods_per_year):
        return None
    rate = float(rf.source_values[0])
    return_unit = sample.units.return_unit
    rate_if_source_period = return_unit.to_annual_decimal(rate, source_periods)
    rate_if_target_period = return_unit.to_annual_decimal(rate, rf.periods_per_year)
    if rate == 0 or abs(rate_if_source_period) > thresholds.MAX_PLAUSIBLE_RATE:
        return None
    target_period = f"{sample.calendar.frequency.description} period"
    return _build_finding(
        f"an rf of {rate:g} could be for the data's own period, which is "
        f"{rate_if_source_period:.2%} a year, or for the {target_period}, which is "
        f"{rate_if_target_period:.2%}",
        "",
        Fix(
            "rf_annual",
            round(rate_if_source_period, _FIX_DECIMALS),
            "if it is for the data's period",
            "rf",
        ),
        Fix(
            "rf_annual",
            round(rate_if_target_period, _FIX_DECIMALS),
            f"if it is {sample.calendar.frequency.description}",
            "rf",
        ),
    )


def detect_excess_mismatch(context: SampleContext) -> list[Finding]:
    """Find an excess return on only one side of the regression, with no rf to reconcile them."""
    if context.sample.market_was_excess:
        return _check_assets_beside_excess_market(context)
    if context.regressors.rf is None:
        return _check_market_beside_excess_assets(context)
    return []


def _check_assets_beside_excess_market(context: SampleContext) -> list[Finding]:
    sample = context.sample
    excess_fixes = []
    if sample.options.units.assets != "prices":
        excess_fixes.append(Fix("excess", True, "for excess or long-short returns"))
    if context.regressors.rf is None and not sample.assets_were_excess:
        message = "the market is an excess return, and there is no rf to subtract from the assets"
        return [_build_finding(message, _MISSING_RF_ADVICE, *excess_fixes)]
    ambiguous_indices = context.regressors.excess_assets.ambiguous_indices
    if ambiguous_indices:
        name = sample.format_asset_name(ambiguous_indices[0])
        message = f"{name} could be a stock or the long-short factor of that name"
        return [_build_finding(message, "", Fix("excess", False, "for a stock"), *excess_fixes)]
    return []


def _check_market_beside_excess_assets(context: SampleContext) -> list[Finding]:
    sample, options = context.sample, context.sample.options
    is_market_prices = options.units.market == "prices"
    if options.excess is None:
        is_mismatch = options.units.assets != "prices" and all(
            map(is_net_of_rf_name, sample.asset_names)
        )
    else:  # Beside declared excess returns, only a market of prices is surely a total return.
        is_mismatch = options.excess is True and is_market_prices
    if not is_mismatch:
        return []
    message = (
        f"{sample.format_asset_name(0)} is an excess return, and there is no rf to subtract from "
        "the market"
    )
    if is_market_prices:
        return [_build_finding(message, _MISSING_RF_ADVICE)]
    fix = Fix("market_is_excess", True, "if the market is an excess return too")
    return [_build_finding(message, _MISSING_RF_ADVICE, fix)]
