"""Excel expressions for the formulas of `valuation`.

They use the workbook's defined names. A name such as Risk_free is a row of the build-up, and a name
such as Peer_leverage is a column with a row per peer.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from pandas_capm.report.labels import capitalize_first

IS_LEVERED = 'Unlevering<>"None"'
TOLERANCE = "0.00000001"  # for telling an edit from the rounding of a recalculation


class LiveText(NamedTuple):
    """An expression whose result is a text, and its current result."""

    expression: str
    value: str


def get_text(text: LiveText | str) -> str:
    """Return a constant text, or the current result of a live one."""
    return text.value if isinstance(text, LiveText) else text


def quote_text(text: str) -> LiveText:
    """Return the expression of a constant, which must not come from the user."""
    return LiveText(f'"{text}"', text)


def build_first_message(message_by_condition: Mapping[str, str], fallback: str) -> str:
    """Return an expression for the constant of the first true condition, or else `fallback`."""
    expression = fallback
    for condition, message in reversed(list(message_by_condition.items())):
        expression = f'IF({condition},"{message}",{expression})'
    return expression


def build_is_formula(cell: str) -> str:
    """Return an expression that is false if `cell` has been overtyped."""
    return f"_xlfn.ISFORMULA({cell})"


def build_debt_to_equity(debt: str, cash: str, equity: str) -> str:
    """Return the expression of a peer's net debt to equity, or "n/a" without debt or equity."""
    has_amounts = f"AND(COUNT({debt},{equity})=2,N({equity})>0)"
    return f'IF({has_amounts},({debt}-N({cash}))/{equity},"n/a")'


def build_leverage(debt_to_equity: str, tax_rate: str) -> str:
    """Return the expression of `compute_leverage` for the formulas other than "None"."""
    return f'IF(Unlevering="Hamada",1-{tax_rate},1)*{debt_to_equity}'


def build_unlevered_beta(equity_beta: str, leverage: str, *, has_leverage: bool) -> str:
    """Return the expression of `compute_unlevered_beta`."""
    if not has_leverage:
        return equity_beta
    return f"({equity_beta}+Beta_of_debt*{leverage})/(1+{leverage})"


def build_levered_beta(asset_beta: str, *, has_leverage: bool) -> str:
    """Return the expression of `CostOfCapital.relever_beta`."""
    if not has_leverage:
        return asset_beta
    leverage = build_leverage("Target_debt_to_equity", "Target_tax_rate")
    return f"{asset_beta}+IF({IS_LEVERED},({asset_beta}-Beta_of_debt)*{leverage},0)"


def build_selection(values: str, condition: str = "Peer_used=1") -> str:
    """Return an array expression for `values`, with "" where they do not meet `condition`.

    Every spreadsheet program's statistics ignore text, but not all of them ignore FALSE.
    """
    return f'IF({condition},{values},"")'


def build_statistic(values: str, condition: str) -> str:
    """Return an array expression for the selected statistic of `values` that meet `condition`."""
    selection = build_selection(values, condition)
    return f'IF(Statistic="Mean",AVERAGE({selection}),MEDIAN({selection}))'


def build_group_beta_formula(raw_betas: str, segment_count: int, *, has_leverage: bool) -> str:
    """Return the array formula of `GroupBeta.aggregate_raw_betas`, for a column of raw betas."""
    is_supplied = "ISNUMBER(Peer_supplied_beta)"
    betas = f"IF({is_supplied},Peer_supplied_beta,Beta_weight*{raw_betas}+Beta_shift)"
    asset_betas = build_unlevered_beta(betas, "Peer_leverage", has_leverage=has_leverage)
    is_used = f"Peer_used*({is_supplied}+ISNUMBER({raw_betas}))"
    terms = []
    for number in range(1, segment_count + 1):
        share = f"INDEX(Segment_share,{number})"
        statistic = build_statistic(asset_betas, f"{is_used}*(Peer_segment={number})")
        terms.append(f"IF({share}=0,0,{share}*{statistic})")
    return f'{{=IFERROR({"+".join(terms) or build_statistic(asset_betas, is_used)},"n/a")}}'


def build_cost_of_equity(equity_beta: str, premium: str = "Equity_premium") -> str:
    """Return the expression of `CostOfCapital.compute_cost_of_equity`, or "n/a" without rates."""
    cost = f"Risk_free+{equity_beta}*{premium}+Size_premium+Country_premium+Extra_premium"
    return f'IF(COUNT(Risk_free,Equity_premium)=2,{cost},"n/a")'


def build_wacc(cost_of_equity: str, cost_of_debt: str = "Debt_after_tax") -> str:
    """Return the weighted average of the two costs, or "n/a" without rates or leverage."""
    has_rates = f'Cost_of_equity<>"n/a",OR(Debt_share=0,COUNT({cost_of_debt})=1)'
    average = f"(1-Debt_share)*{cost_of_equity}+Debt_share*N({cost_of_debt})"
    return f'IF(AND({IS_LEVERED},{has_rates}),{average},"n/a")'


def build_discount_rate(
    equity_beta: str, premium: str = "Equity_premium", *, has_leverage: bool
) -> str:
    """Return the expression of `CostOfCapital.compute_discount_rate`."""
    cost_of_equity = build_cost_of_equity(equity_beta, premium)
    if not has_leverage:
        return cost_of_equity
    return f"IF({IS_LEVERED},{build_wacc(cost_of_equity)},{cost_of_equity})"


def select_label(levered_text: str, unlevered_text: str, *, has_leverage: bool) -> LiveText:
    """Return the constant for a study with a leverage formula, or the one for "None"."""
    if not has_leverage:
        return quote_text(unlevered_text)
    return LiveText(f'IF({IS_LEVERED},"{levered_text}","{unlevered_text}")', levered_text)


def build_result_label(suffix: str = "", *, has_leverage: bool) -> LiveText:
    """Return the name of the discount rate, followed by the constant `suffix`."""
    return select_label(f"WACC{suffix}", f"Cost of equity{suffix}", has_leverage=has_leverage)


def build_beta_label(template: str, *, has_leverage: bool) -> LiveText:
    """Return `template` with "unlevered" or "equity" as the kind of beta, and a capital letter."""
    kinds = ("unlevered", "equity")
    levered, unlevered = (capitalize_first(template.format(kind)) for kind in kinds)
    return select_label(levered, unlevered, has_leverage=has_leverage)
