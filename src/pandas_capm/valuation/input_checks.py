"""Check a study's inputs against each other and against its results.

An input that the data contradict, or that is probably in the wrong unit, raises a CapmError. Other
doubtful inputs are findings.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import numpy as np

from pandas_capm.argument_checks import join_truncated
from pandas_capm.errors import CapmError, Fix
from pandas_capm.validation import thresholds
from pandas_capm.valuation.arguments import ADDED_PREMIUM_NAMES
from pandas_capm.valuation.assumptions import ValuationAssumptions
from pandas_capm.valuation.check_definitions import InputFinding
from pandas_capm.valuation.cost_of_capital import CostOfCapital
from pandas_capm.valuation.equity_cost import NORMAL_CRITICAL_VALUE
from pandas_capm.valuation.group_beta import MAX_PEERS_IN_MESSAGE, GroupBeta
from pandas_capm.valuation.labels import LABELS

# The names of money-market rates, and of yields with a maturity of up to one year.
_SHORT_RATE_PATTERN = re.compile(
    r"\b([dw]?gs|usgg)(\dmo?|1(yr)?)\b|\b[dw]?tb\d|\birx\b|\bus00\d\dm|\bdff\b|fed ?funds"
    r"|\b(t[ -]?|treasury )bills?\b|sofr|sonia|\b[e€]str\b|(eur|\bl)ibor|\beffr\b|overnight"
    r"|\b([1-9]|1[0-2]|one|three|six)[ -]?(m|mo|months?)\b|\b\d\d?[ -]?weeks?\b"
    r"|\b(1|one)[ -]?(y|yr|year)\b"
)
SPREAD_DECIMALS = 10  # Rounding removes the floating-point error of a difference of rates.
_LEVERAGE_OPTIONS = ("cost_of_debt", "credit_spread", "debt_to_equity", "tax_rate", "debt_beta")


def reject_impossible_inputs(group: GroupBeta, assumptions: ValuationAssumptions) -> None:
    """Raise a CapmError for a target leverage in percent, or a debt beta above every peer's."""
    if not assumptions.has_leverage:
        return
    ratio = assumptions.debt_to_equity or 0
    is_extreme = ratio >= thresholds.MIN_AMBIGUOUS_DEBT_TO_EQUITY
    if is_extreme and _is_far_above_peers(ratio, group) and not assumptions.accepts_high_rates:
        raise CapmError(
            f"is {ratio:g}, which means that debt is {ratio / (1 + ratio):.0%} of total capital.",
            "",
            Fix("debt_to_equity", round(ratio / 100, 12), f"if it is {ratio:g}%"),
            Fix("accept", "rate", f"if debt is {ratio:g} times equity"),
            subject=("debt_to_equity", None),
        )

    peers = group.included_peers
    upper_bounds = peers["beta"] + NORMAL_CRITICAL_VALUE * peers["beta_se"].fillna(0)
    if assumptions.debt_beta > max(upper_bounds.max(), 0):
        raise CapmError(
            f"is {assumptions.debt_beta:g}, but the highest equity beta of a peer is "
            f"{peers['beta'].max():.2f}, and debt cannot be riskier than equity.",
            "Pass a lower debt beta.",
            subject=("debt_beta", None),
        )


def detect_input_findings(
    group: GroupBeta, capital: CostOfCapital, sources: Mapping[str, str]
) -> list[InputFinding]:
    """Return the findings about the rates and the target's capital structure."""
    findings = [
        *_check_equity_inputs(capital, sources),
        *_check_added_premiums(capital.assumptions),
    ]
    if capital.assumptions.has_leverage:
        findings += [*_check_capital_structure(group, capital), *_check_cost_of_debt(capital)]
        findings += _check_tax_rates(group)
    else:
        findings += _check_unused_inputs(capital.assumptions)
    return findings


def _is_far_above_peers(debt_to_equity: float, group: GroupBeta) -> bool:
    highest_ratio = max(group.included_peers["debt_to_equity"].max(), 1)
    return bool(debt_to_equity > thresholds.MAX_TARGET_LEVERAGE_MULTIPLE * highest_ratio)


def _check_equity_inputs(
    capital: CostOfCapital, sources: Mapping[str, str]
) -> Iterator[InputFinding]:
    assumptions = capital.assumptions
    rf, premium = assumptions.rf_annual, assumptions.premium
    low, high = thresholds.TYPICAL_PREMIUM_RANGE
    if premium is not None and not low <= premium <= high:
        yield InputFinding("unusual_premium", f"{premium:.2%}, against {low:.0%} to {high:.0%}")
    if rf is None:
        return
    if rf > thresholds.MAX_TYPICAL_RISK_FREE_RATE:
        yield InputFinding("high_rf", f"{rf:.2%}")
    cost_of_equity = capital.compute_cost_of_equity(capital.equity_beta)
    if cost_of_equity < rf:
        yield InputFinding("equity_below_rf", f"{cost_of_equity:.2%}, against {rf:.2%}")

    origin = assumptions.rate_origins.get("rf_annual")
    for name in (origin.series_name if origin else "", sources.get("rf_annual", "")):
        if _is_short_rate(name):
            yield InputFinding("short_rf", name)
            return


def _check_added_premiums(assumptions: ValuationAssumptions) -> Iterator[InputFinding]:
    premiums = {LABELS[name].lower(): getattr(assumptions, name) for name in ADDED_PREMIUM_NAMES}
    values = [
        f"{label} {100 * premium:.4g}%"
        for label, premium in premiums.items()
        if 0 < premium < thresholds.MIN_TYPICAL_SPREAD
        or abs(premium) >= thresholds.HIGH_ADDED_PREMIUM
    ]
    if values:
        yield InputFinding("unusual_added_premium", ", ".join(values))


def _check_tax_rates(group: GroupBeta) -> Iterator[InputFinding]:
    rates = [("the target", group.assumptions.tax_rate or 0), *group.included_peers["tax"].items()]
    values = [
        f"{rate:.2%} for {name}"
        for name, rate in rates
        if 0 < rate < thresholds.MIN_TYPICAL_TAX_RATE
    ]
    if values:
        yield InputFinding("small_tax_rate", join_truncated(values, MAX_PEERS_IN_MESSAGE))


def _is_short_rate(name: str) -> bool:
    """Return whether `name` denotes a short rate, and not a short average of a long one."""
    text = name.lower().replace("_", " ")
    has_long_maturity = re.search(r"\b([2-9]|\d\d|ten)[ -]?(y|yr|years?)\b|bond|gs\d\d", text)
    return _SHORT_RATE_PATTERN.search(text) is not None and has_long_maturity is None


def _check_capital_structure(group: GroupBeta, capital: CostOfCapital) -> Iterator[InputFinding]:
    ratio, debt_beta = capital.debt_to_equity, capital.assumptions.debt_beta
    if ratio < 0:
        yield InputFinding("negative_leverage", f"{ratio:.1%}")
    if _is_far_above_peers(ratio, group):
        highest_ratio = group.included_peers["debt_to_equity"].max()
        yield InputFinding("high_leverage", f"{ratio:.0%}, against at most {highest_ratio:.0%}")
    median_ratio = group.compute_median("debt_to_equity")
    if capital.assumptions.debt_to_equity is None and median_ratio < 0:
        yield InputFinding("net_cash_peers", f"net debt / equity of {median_ratio:.1%}")
    equity_beta = capital.equity_beta
    if debt_beta > max(equity_beta, 0):
        yield InputFinding("debt_beta_above_equity", f"{debt_beta:.2f}, against {equity_beta:.2f}")


def _check_cost_of_debt(capital: CostOfCapital) -> Iterator[InputFinding]:
    rf, spread = capital.assumptions.rf_annual, capital.assumptions.credit_spread
    cost_of_debt = capital.cost_of_debt
    if capital.debt_to_equity == 0 or rf is None or np.isnan(cost_of_debt):
        return
    if spread is None and cost_of_debt < rf:
        yield InputFinding("debt_below_rf", f"{cost_of_debt:.2%}, against {rf:.2%}")
    if spread is not None and spread < 0:
        yield InputFinding("negative_spread", f"{spread:.2%}")
    if 0 < round(cost_of_debt - rf, SPREAD_DECIMALS) < thresholds.MIN_TYPICAL_SPREAD:
        yield InputFinding("small_spread", f"{cost_of_debt:.3%}, against {rf:.3%}")
    cost_of_equity = capital.compute_cost_of_equity(capital.equity_beta)
    if cost_of_debt > cost_of_equity:
        check_name = "debt_above_equity" if spread is None else "spread_above_equity"
        yield InputFinding(check_name, f"{cost_of_debt:.2%}, against {cost_of_equity:.2%}")


def _check_unused_inputs(assumptions: ValuationAssumptions) -> Iterator[InputFinding]:
    labels = [LABELS[name].lower() for name in _LEVERAGE_OPTIONS if getattr(assumptions, name)]
    if labels:
        yield InputFinding("unused_inputs", ", ".join(labels))
