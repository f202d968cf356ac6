"""Infer the market's units, and detect assets and factors whose units differ from them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.findings import Affects, Finding
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.return_unit import get_return_unit
from pandas_capm.data.statistics import InputStatistics, SeriesStatistics
from pandas_capm.data.units import DeclaredUnits, InferredUnits
from pandas_capm.errors import CapmError, Fix
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import InputContext
from pandas_capm.validation.series_statistics import select_first_values
from pandas_capm.validation.unit_evidence import (
    annualize_std,
    compute_robust_std,
    find_percent_evidence,
    is_decimal_like,
    is_price_like,
)


@dataclass(frozen=True, eq=False)
class MarketReference:
    """What an asset or a factor is compared with."""

    statistics: SeriesStatistics
    percent_evidence: str
    volatility: float  # annual
    declared_units: DeclaredUnits
    asset_periods_per_year: float | None
    requires_scale: bool

    @property
    def unit_name(self) -> str:
        return self.declared_units.market or ("percent" if self.percent_evidence else "decimal")


def infer_units(
    inputs: ModelInputs, statistics: InputStatistics, options: FitOptions
) -> InferredUnits:
    """Return the unit of the results, and whether an undeclared market looks like percent.

    Raise CapmError if the market's values contradict its role, as no result could then be valid.
    """
    declared = options.units
    return_unit = get_return_unit(declared.assets)
    if declared.market is not None or not _needs_unit_checks(statistics, declared):
        return InferredUnits(return_unit)

    market = statistics.market
    if inputs.is_for_windows:
        market = select_first_values(market, 0, thresholds.MARKET_UNIT_COUNT)
    market_periods = inputs.market.dates.periods_per_year or options.periods_per_year
    if is_price_like(market, 0, market_periods):
        role_units = {"market": "prices"}
        asset_periods = inputs.assets.dates.periods_per_year or options.periods_per_year
        if declared.assets is None and is_price_like(statistics.assets, 0, asset_periods):
            role_units["assets"] = "prices"
        raise _build_prices_finding(market, 0, declared, role_units).to_error()

    evidence = find_percent_evidence(market, 0, market_periods)
    if evidence and declared.is_per_role:
        raise CapmError(
            f"{market.format_name(0)} looks like percent ({evidence}).",
            "",
            declared.build_fix("if it is percent", market="percent"),
            declared.build_fix("if it is decimal", market="decimal"),
        )
    return InferredUnits(return_unit, evidence)


def find_wrong_units(context: InputContext) -> list[Finding]:
    """Find factors and assets that look like prices, or whose scale differs from the market's."""
    declared, statistics = context.options.units, context.statistics
    if not _needs_unit_checks(statistics, declared):
        return []
    market = build_market_reference(context)

    findings = []
    for factor in statistics.factors:
        for index in range(len(factor.offsets)):
            finding = _check_series(factor, index, "factors", market)
            if finding is not None:
                findings.append(replace(finding, asset_index=None, affects=Affects.CALL))
    if not context.inputs.assets.is_prices:
        findings += _check_assets(statistics.assets, market)
    return findings


def needs_asset_unit_checks(context: InputContext) -> bool:
    """Return whether the assets are returns that may be in the wrong units."""
    is_suspect = _needs_unit_checks(context.statistics, context.options.units)
    return is_suspect and not context.inputs.assets.is_prices


def check_asset(
    statistics: SeriesStatistics, asset_index: int, market: MarketReference
) -> list[Finding]:
    """Return any finding about the one asset in `statistics`, which others do not share."""
    finding = _check_series(statistics, 0, "assets", market)
    return (
        [] if finding is None else [_advise_conversion(replace(finding, asset_index=asset_index))]
    )


def _needs_unit_checks(statistics: InputStatistics, declared: DeclaredUnits) -> bool:
    if declared.assets in ("decimal", "log") and not declared.is_per_role:
        return False
    has_suspects = len(statistics.assets.suspect_indices) or len(statistics.market.suspect_indices)
    return bool(has_suspects or statistics.factors)


def build_market_reference(context: InputContext, count: int | None = None) -> MarketReference:
    """Describe the market, or only its first `count` values."""
    inputs, options = context.inputs, context.options
    declared, market = options.units, context.statistics.market
    if count is not None and not inputs.market.is_prices:
        market = select_first_values(market, 0, count)
    market_periods = inputs.market.dates.periods_per_year or options.periods_per_year

    percent_evidence = context.units.percent_evidence
    if declared.market is not None and not declared.is_per_role:
        percent_evidence = find_percent_evidence(market, 0, market_periods)
    volatility = thresholds.DEFAULT_MARKET_VOLATILITY
    if not inputs.market.is_prices:
        volatility = annualize_std(compute_robust_std(market, 0), market_periods)
        if declared.is_per_role:
            volatility /= get_return_unit(declared.market).scale

    has_rf = inputs.rf is not None or inputs.rf_annual is not None
    return MarketReference(
        statistics=market,
        percent_evidence=percent_evidence,
        volatility=volatility,
        declared_units=declared,
        asset_periods_per_year=inputs.assets.dates.periods_per_year or options.periods_per_year,
        requires_scale=context.requires_scale or has_rf or options.freq is not None,
    )


def _check_assets(assets: SeriesStatistics, market: MarketReference) -> list[Finding]:
    summaries = assets.summaries
    is_candidate = np.asarray(summaries.valid_count > 0)
    if not market.percent_evidence:
        is_candidate &= (
            (summaries.nonpositive_count == 0)
            | (summaries.mean_abs_value > thresholds.MIN_PERCENT_MEAN_ABS)
            | (summaries.impossible_loss_count > 0)
        )
    findings = []
    for index in np.flatnonzero(is_candidate).tolist():
        finding = _check_series(assets, index, "assets", market)
        if finding is not None:
            findings.append(finding)
    if len(findings) == np.count_nonzero(summaries.valid_count):
        return findings
    return [_advise_conversion(finding) for finding in findings]


def _advise_conversion(finding: Finding) -> Finding:
    """Remove the first fix. It declares a unit for all assets, which would be wrong for others."""
    return replace(finding, advice="Convert all assets to the same units.", fixes=finding.fixes[1:])


def _check_series(
    statistics: SeriesStatistics, index: int, role: str, market: MarketReference
) -> Finding | None:
    """Compare one series, whose `role` is "assets" or "factors", with the market."""
    declared = market.declared_units
    is_declared = getattr(declared, role) is not None
    is_market_percent = bool(market.percent_evidence)
    if not is_declared and is_price_like(
        statistics, index, market.asset_periods_per_year, is_market_percent=is_market_percent
    ):
        role_units = {role: "prices", "market": market.unit_name}
        return _build_prices_finding(statistics, index, declared, role_units)
    if not market.requires_scale or (is_declared and declared.is_per_role):
        return None
    if is_market_percent:
        return _check_beside_percent_market(statistics, index, role, market, is_declared)
    return _check_beside_decimal_market(statistics, index, role, market, is_declared)


def _check_beside_decimal_market(
    statistics: SeriesStatistics, index: int, role: str, market: MarketReference, is_declared: bool
) -> Finding | None:
    min_ratio = thresholds.MIN_PERCENT_VOLATILITY_RATIO
    evidence = find_percent_evidence(
        statistics, index, market.asset_periods_per_year, min_ratio * market.volatility
    )
    if not evidence:
        return None
    if is_declared:
        market_std = compute_robust_std(market.statistics, 0)
        if compute_robust_std(statistics, index) < min_ratio * market_std:
            return None
    message = (
        f"{statistics.format_name(index)} looks like percent ({evidence}) but "
        f"{market.statistics.format_name(0)} does not"
    )
    role_units = {"market": "decimal" if is_declared else market.unit_name, role: "percent"}
    return _build_mismatch_finding(index, message, market.declared_units, role_units)


def _check_beside_percent_market(
    statistics: SeriesStatistics, index: int, role: str, market: MarketReference, is_declared: bool
) -> Finding | None:
    max_ratio = thresholds.MAX_DECIMAL_VOLATILITY_RATIO
    if is_declared:
        max_ratio = thresholds.MAX_DECLARED_DECIMAL_VOLATILITY_RATIO
    max_volatility = max_ratio * market.volatility
    if not is_decimal_like(statistics, index, market.asset_periods_per_year, max_volatility):
        return None
    message = (
        f"{market.statistics.format_name(0)} looks like percent ({market.percent_evidence}) but "
        f"{statistics.format_name(index)} looks like decimals"
    )
    role_units = {"assets": "percent", "market": "percent", role: "decimal"}
    return _build_mismatch_finding(index, message, market.declared_units, role_units)


def _build_mismatch_finding(
    index: int, message: str, declared: DeclaredUnits, role_units: dict[str, str]
) -> Finding:
    fixes = (
        replace(declared, factors=None).build_fix("if their units differ", **role_units),
        Fix("accept", "scale", "if they have the same units"),
    )
    return Finding("scale", index, message, fixes=fixes)


def _build_prices_finding(
    statistics: SeriesStatistics, index: int, declared: DeclaredUnits, role_units: dict[str, str]
) -> Finding:
    returns_fix = Fix("units", "decimal", "if they are returns")
    if declared.is_per_role:
        undeclared = {role: "decimal" for role in role_units if not getattr(declared, role)}
        returns_fix = declared.build_fix("if they are returns", **undeclared)
    message = (
        f"{statistics.format_name(index)} looks like prices or 1 + returns: it is always "
        f"positive, with a median of {np.median(statistics.get_valid_values(index)):.4g}"
    )
    prices_fix = declared.build_fix("if they are prices", **role_units)
    advice = "If they are 1 + returns, subtract 1."
    return Finding("scale", index, message, advice, (prices_fix, returns_fix))
