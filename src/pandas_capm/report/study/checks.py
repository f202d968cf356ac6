"""The findings that the WACC sheet lists, each with the condition under which it applies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pandas_capm.argument_checks import join_truncated
from pandas_capm.report.study import formulas
from pandas_capm.report.study.beta_rows import MEDIAN_LEVERAGE
from pandas_capm.report.study.build_up_section import build_is_unchanged
from pandas_capm.report.study.formulas import LiveText
from pandas_capm.report.study.rate_rows import DEFINED_NAME_BY_OPTION
from pandas_capm.report.study.wacc_grid import MAX_LIVE_TEXT_LENGTH, WaccGrid
from pandas_capm.validation import thresholds
from pandas_capm.valuation.arguments import ADDED_PREMIUM_NAMES, get_valid_range
from pandas_capm.valuation.assumptions import ValuationAssumptions
from pandas_capm.valuation.check_definitions import CHECKS
from pandas_capm.valuation.equity_cost import NORMAL_CRITICAL_VALUE
from pandas_capm.valuation.group_beta import MAX_PEERS_IN_MESSAGE
from pandas_capm.valuation.input_checks import SPREAD_DECIMALS
from pandas_capm.valuation.study import StudyResult

_SPARE_ROW_COUNT = 2  # for findings that arise from edits
_NO_FINDINGS = "The checks of the inputs and the prices found nothing."
_LOW_PREMIUM, _HIGH_PREMIUM = thresholds.TYPICAL_PREMIUM_RANGE
_USED_BETAS = formulas.build_selection("Peer_asset_beta")
USED_RATIOS = formulas.build_selection("Peer_debt_to_equity")
DEBT_SHARE_TEXT = (
    "Debt / total capital was overtyped, but beta is relevered at the target debt / equity. "
    "Change that ratio instead."
)
DEBT_SHARE_CONDITION = (
    f"AND({formulas.IS_LEVERED},"
    f"ABS(Debt_share-Target_debt_to_equity/(1+Target_debt_to_equity))>{formulas.TOLERANCE})"
)
_UNUSUAL_ADDED_PREMIUMS = [
    f"AND(N({name})>0,N({name})<{thresholds.MIN_TYPICAL_SPREAD}),"
    f"ABS(N({name}))>={thresholds.HIGH_ADDED_PREMIUM}"
    for name in map(DEFINED_NAME_BY_OPTION.get, ADDED_PREMIUM_NAMES)
]
_SPREAD = f"ROUND(N(Cost_of_debt)-N(Risk_free),{SPREAD_DECIMALS})"

# Each list holds the terms of an AND, for the check of that name in `CHECKS`.
_EQUITY_CONDITIONS = {
    "equity_below_rf": ["ISNUMBER(Cost_of_equity)", "Cost_of_equity<Risk_free"],
    "high_rf": ["ISNUMBER(Risk_free)", f"Risk_free>{thresholds.MAX_TYPICAL_RISK_FREE_RATE}"],
    "unusual_premium": [
        "ISNUMBER(Equity_premium)",
        f"OR(Equity_premium<{_LOW_PREMIUM},Equity_premium>{_HIGH_PREMIUM})",
    ],
    "unusual_added_premium": [f"OR({','.join(_UNUSUAL_ADDED_PREMIUMS)})"],
    "unusual_selection": [
        "ISNUMBER(Selected_beta)",
        f"OR(Selected_beta<MIN({_USED_BETAS}),Selected_beta>MAX({_USED_BETAS}))",
    ],
    "insignificant_beta": [f"ABS(Group_beta)<{NORMAL_CRITICAL_VALUE!r}*N(Unlevered_beta_se)"],
    "few_peers": [f"SUM(Peer_used)<{thresholds.MIN_PEER_COUNT}"],
    "late_peer_data": ["SUM(Peer_used*(Peer_data_age<0))>0"],
    "old_peer_data": [f"SUM(Peer_used*(Peer_data_age>{thresholds.MAX_PEER_DATA_AGE_DAYS}))>0"],
}
_HAS_DEBT_RATES = [formulas.IS_LEVERED, "Debt_share<>0", "COUNT(Cost_of_debt,Risk_free)=2"]
_BELOW_RF = [*_HAS_DEBT_RATES, "Cost_of_debt<Risk_free"]
_ABOVE_EQUITY = [*_HAS_DEBT_RATES, "ISNUMBER(Cost_of_equity)", "Cost_of_debt>Cost_of_equity"]
_COST_OF_DEBT_CONDITIONS = {"debt_below_rf": _BELOW_RF, "debt_above_equity": _ABOVE_EQUITY}
_IS_FROM_SPREAD = formulas.build_is_formula("Cost_of_debt")
_SPREAD_CONDITIONS = {
    "negative_spread": [*_BELOW_RF, _IS_FROM_SPREAD],
    "spread_above_equity": [*_ABOVE_EQUITY, _IS_FROM_SPREAD],
    "debt_below_rf": [*_BELOW_RF, f"NOT({_IS_FROM_SPREAD})"],
    "debt_above_equity": [*_ABOVE_EQUITY, f"NOT({_IS_FROM_SPREAD})"],
}
_LEVERAGE_CONDITIONS = {
    "debt_beta_above_equity": [formulas.IS_LEVERED, "Beta_of_debt>MAX(Relevered_beta,0)"],
    "high_leverage": [
        formulas.IS_LEVERED,
        f"Target_debt_to_equity>{thresholds.MAX_TARGET_LEVERAGE_MULTIPLE}*MAX(1,{USED_RATIOS})",
    ],
    "high_peer_leverage": [
        formulas.IS_LEVERED,
        f"{MEDIAN_LEVERAGE}>{thresholds.MAX_TYPICAL_PEER_DEBT_TO_EQUITY}",
        f"Group_beta<{thresholds.MIN_TYPICAL_UNLEVERED_BETA}",
    ],
    "peer_leverage_outlier": [
        formulas.IS_LEVERED,
        f"MAX({USED_RATIOS})>{thresholds.MAX_TYPICAL_PEER_DEBT_TO_EQUITY}",
        f"MAX({USED_RATIOS})>{thresholds.MAX_PEER_LEVERAGE_MULTIPLE}*{MEDIAN_LEVERAGE}",
    ],
    "small_spread": [
        *_HAS_DEBT_RATES,
        f"{_SPREAD}>0",
        f"{_SPREAD}<{thresholds.MIN_TYPICAL_SPREAD}",
    ],
    "small_tax_rate": [
        formulas.IS_LEVERED,
        f"(Target_tax_rate>0)*(Target_tax_rate<{thresholds.MIN_TYPICAL_TAX_RATE})"
        f"+SUM(Peer_used*(Peer_tax_rate>0)*(Peer_tax_rate<{thresholds.MIN_TYPICAL_TAX_RATE}))>0",
    ],
    "negative_leverage": [formulas.IS_LEVERED, "Target_debt_to_equity<0"],
    "net_cash_peers": [
        formulas.IS_LEVERED,
        formulas.build_is_formula("Target_debt_to_equity"),
        f"{MEDIAN_LEVERAGE}<0",
    ],
}


class WorkbookCheck(NamedTuple):
    """A finding that is listed while its condition is true."""

    text: str | LiveText
    condition: str  # an array expression
    is_active: bool


def build_check_conditions(assumptions: ValuationAssumptions) -> dict[str, str]:
    """Return the condition of each check in `CHECKS` that a workbook can evaluate."""
    terms_by_check = dict(_EQUITY_CONDITIONS)
    if assumptions.has_leverage:
        has_spread = assumptions.credit_spread is not None
        terms_by_check |= _SPREAD_CONDITIONS if has_spread else _COST_OF_DEBT_CONDITIONS
        terms_by_check |= _LEVERAGE_CONDITIONS
    return {name: f"AND({','.join(terms)})" for name, terms in terms_by_check.items()}


def list_checks(result: StudyResult) -> list[WorkbookCheck]:
    """Return the checks that can apply to this study, in the order in which they are listed."""
    conditions = build_check_conditions(result.assumptions)
    values_by_check = dict(result.input_findings)
    checks = []
    for name, check in CHECKS.items():
        if name in conditions:  # The numbers can change, so the text has none.
            is_active = name in values_by_check
            checks.append(WorkbookCheck(check.format_message(), conditions[name], is_active))
        elif name in values_by_check:
            condition = build_is_unchanged("Risk_free") if name == "short_rf" else "TRUE"
            checks.append(
                WorkbookCheck(check.format_message(values_by_check[name]), condition, True)
            )
    checks += [WorkbookCheck(text, "TRUE", True) for text in _describe_price_problems(result)]
    return _list_edit_checks(result) + checks


def _list_edit_checks(result: StudyResult) -> list[WorkbookCheck]:
    """Return the checks that only an edit can fail. In Python, most of them are errors."""
    condition_by_text = {}
    if result.assumptions.has_leverage:
        low, high = get_valid_range("debt_to_equity")
        condition_by_text = {
            DEBT_SHARE_TEXT: DEBT_SHARE_CONDITION,
            "A peer's net debt / equity is implausible. Check the units on the Peers sheet.": (
                f"AND({formulas.IS_LEVERED},OR(MIN({USED_RATIOS})<{low},MAX({USED_RATIOS})>{high}))"
            ),
            "The target's tax rate or debt / equity is blank, and so counts as 0.": (
                f"AND({formulas.IS_LEVERED},COUNT(Target_tax_rate,Target_debt_to_equity)<2)"
            ),
        }
    if not result.group.segments.empty:
        text = "A segment has a weight but no included peer. Include one, or set its weight to 0."
        condition_by_text[text] = "SUM((Segment_weight>0)*(Segment_peer_count=0))>0"
    if result.group.peer_betas.fits:
        text = (
            "A price or a raw beta was changed. The range by window and frequency, and the betas "
            "on the Sensitivity sheet, still use the original prices."
        )
        changes = "IFERROR(ABS(Peer_raw_beta-Peer_original_raw_beta),0)"
        condition_by_text[text] = f"SUM({changes})>{formulas.TOLERANCE}"
    return [WorkbookCheck(text, condition, False) for text, condition in condition_by_text.items()]


def _describe_price_problems(result: StudyResult) -> list[str]:
    peers, findings = result.group.peers, result.group.peer_betas.findings
    names_by_problem = {
        "Some peers could not be estimated": peers.index[
            peers["include"] & (peers["reason"] != "")
        ],
        "Some prices have findings": findings["asset"].unique(),
    }
    return [
        f"{problem} ({join_truncated(map(str, names), MAX_PEERS_IN_MESSAGE)}). The sheet Findings "
        "and method has the details."
        for problem, names in names_by_problem.items()
        if len(names)
    ]


def count_finding_rows(checks: Sequence[WorkbookCheck]) -> int:
    """Return the number of rows that a study reserves for its findings."""
    return sum(check.is_active for check in checks) + _SPARE_ROW_COUNT


def write_findings(
    grid: WaccGrid, title_row: int, checks: Sequence[WorkbookCheck], row_count: int
) -> None:
    """Write a title, and `row_count` rows that show the findings that apply."""
    texts = [formulas.get_text(check.text) for check in checks if check.is_active]
    has_live_text = any(isinstance(check.text, LiveText) for check in checks)
    overflow = f"Findings: the first {row_count} are below, and all are on the Calculations sheet"
    title = f'=IF(MAX(Check_rank)>{row_count},"{overflow}","Findings")'
    grid.book.write_formula(grid.sheet, title_row, 0, title, "Findings", "section")
    for rank in range(1, row_count + 1):
        fallback = _NO_FINDINGS if rank == 1 else ""
        text = LiveText(
            f'IFERROR(INDEX(Check_text,MATCH({rank},Check_rank,0)),"{fallback}")',
            texts[rank - 1] if rank <= len(texts) else fallback,
        )
        min_length = MAX_LIVE_TEXT_LENGTH if has_live_text and rank == 1 else 0
        grid.write_to_last_column(title_row + rank, 0, text, min_length=min_length)
