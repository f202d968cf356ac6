"""The checks of the WACC sheet. A problem prevents the results, and a finding does not."""

from __future__ import annotations

from collections.abc import Sequence

from pandas_capm.excel.lambdas.sheets.messages import (
    NO_LAMBDA_REMEDY,
    PEER_SHEET_PHRASES,
    SPILL_REMEDY,
    build_reworded_message,
)
from pandas_capm.excel.lambdas.sheets.peer_returns_sheet import FORMULA_CELL, get_result_cell
from pandas_capm.report.study.beta_rows import MEDIAN_LEVERAGE
from pandas_capm.report.study.checks import (
    DEBT_SHARE_CONDITION,
    DEBT_SHARE_TEXT,
    USED_RATIOS,
    WorkbookCheck,
    build_check_conditions,
)
from pandas_capm.report.study.formulas import IS_LEVERED, LiveText, build_first_message
from pandas_capm.report.study.rate_rows import DEFINED_NAME_BY_OPTION
from pandas_capm.report.study.row_types import RATE_FORMAT, BuildUpRow, ChoiceRow, InputRow
from pandas_capm.validation import thresholds
from pandas_capm.valuation.arguments import get_max_plausible_rate
from pandas_capm.valuation.assumptions import ValuationAssumptions
from pandas_capm.valuation.check_definitions import CHECKS

_PREFIX = "Problem: "
_DATED_CHECKS = ("late_peer_data", "old_peer_data")  # The Peers sheet has no dates.
_OPTION_BY_DEFINED_NAME = {name: option for option, name in DEFINED_NAME_BY_OPTION.items()}
_RATE_REMEDY = "If it is correct, select rate as Accept on the Peers sheet."


def list_problems(build_up_rows: Sequence[BuildUpRow]) -> list[WorkbookCheck]:
    """Return the checks for what is an error in Python. None may depend on a result."""
    problems = [_build_live_problem(name) for name in ("Price_problem", "Peer_problem")]
    condition_by_text: dict[str, str] = {}
    for row in build_up_rows:
        if isinstance(row, InputRow):
            condition_by_text |= _build_input_conditions(row)
        elif isinstance(row, ChoiceRow):
            comparisons = [
                f'{row.defined_name}<>"{choice}"' for choice in row.description_by_choice
            ]
            text = f"{row.label} is not a value from its list. Select one."
            condition_by_text[text] = f"AND({','.join(comparisons)})"
    condition_by_text |= _build_peer_group_conditions()
    for text, condition in condition_by_text.items():
        problems.append(WorkbookCheck(f"{_PREFIX}{text}", condition, False))
    return problems


def list_findings(assumptions: ValuationAssumptions) -> list[WorkbookCheck]:
    """Return the checks that are findings in Python. They apply only if there is no problem."""
    conditions = build_check_conditions(assumptions)
    conditions["net_cash_peers"] = (
        f"AND({IS_LEVERED},NOT(ISNUMBER(Selected_debt_to_equity)),{MEDIAN_LEVERAGE}<0)"
    )
    for label in ("debt", "cash"):
        conditions[f"small_{label}"] = f"Has_small_{label}=1"
    valuation_date = get_result_cell("valuation_date")
    condition_by_text = {
        DEBT_SHARE_TEXT: DEBT_SHARE_CONDITION,
        "The valuation date on WACC was overtyped, and is not used. Enter it on Peers instead.": (
            f"Displayed_date<>{valuation_date}"
        ),
        "A raw beta on Peers was overtyped, and is not used. Enter it as the supplied beta.": (
            "SUM(1*(Input_raw_beta<>Peer_raw_beta))>0"
        ),
        "A beta on WACC was overtyped, and stays in its row if the peers change.": (
            "SUM(1*(Peer_supplied_beta<>Input_supplied_beta))>0"
        ),
        "The result is an error value. Undo any typing over a formula.": "ISERROR(Discount_rate)",
        "Some peers have no beta, and are excluded. The data check on Peers has the reasons.": (
            "SUM(Peer_include)>SUM(Peer_used)"
        ),
        "Some included peers have a warning. The data check on Peers has the details.": (
            'SUM(Peer_used*(Peer_flags<>""))>0'
        ),
        "The WACC sheet needs the risk-free rate, the equity risk premium and the cost of debt.": (
            'Discount_rate="n/a"'
        ),
    }
    for name, check in CHECKS.items():
        if name in conditions and name not in _DATED_CHECKS:
            condition_by_text[check.format_message()] = conditions[name]
    return [
        WorkbookCheck(text, f"AND(Problem_count=0,{condition})", False)
        for text, condition in condition_by_text.items()
    ]


def build_price_problem(example_column_count: int) -> str:
    """Return the formula of Price_problem, which is about the sheet Peer prices or its options."""
    has_added_columns = f"COUNTA(INDEX(Peer_price_area,1,0))>{example_column_count}"
    message_by_condition = {
        "ISERROR(INDEX(Peer_price_area,1,1))": "cell C1 of the sheet Peer prices shows an error. "
        + SPILL_REMEDY,
        "COUNTA(Peer_price_margin)>0": "column B of the sheet Peer prices is not empty. Clear the "
        "prices, and paste them into cell C1.",
        f"AND(Peers_are_example=1,{has_added_columns})": "the sheet Peer prices has your prices "
        "beside the simulated example. Delete the formula in its cell C1.",
        f"ISERROR({FORMULA_CELL})": f"the sheet Peer returns shows an error. {NO_LAMBDA_REMEDY}",
    }
    fallback = build_reworded_message(get_result_cell("message"), PEER_SHEET_PHRASES)
    return f"={build_first_message(message_by_condition, fallback)}"


def _build_live_problem(defined_name: str) -> WorkbookCheck:
    text = LiveText(f'IF({defined_name}="","","{_PREFIX}"&{defined_name})', "")
    return WorkbookCheck(text, f'{defined_name}<>""', False)


def _build_input_conditions(row: InputRow) -> dict[str, str]:
    name, (low, high) = row.defined_name, row.valid_range
    unit = "%" if row.number_format.endswith("%") else ""
    scale = 100 if unit else 1
    text = f"{row.label} must be a number from {scale * low:g}{unit} to {scale * high:g}{unit}."
    if unit:
        text += " Type it with a % sign."
    is_out_of_range = f'IF(ISNUMBER({name}),OR({name}<{low},{name}>{high}),{name}<>"")'
    condition_by_text = {text: f"IFERROR({is_out_of_range},TRUE)"}
    if row.number_format == RATE_FORMAT:
        limit = get_max_plausible_rate(_OPTION_BY_DEFINED_NAME.get(name, ""))
        text = f"{row.label} exceeds {limit:.0%}, so its unit may be wrong. {_RATE_REMEDY}"
        condition_by_text[text] = (
            f"AND(NOT({is_out_of_range}),ABS(N({name}))>{limit},Accepts_high_rates=0)"
        )
    return condition_by_text


def _build_peer_group_conditions() -> dict[str, str]:
    """Return the conditions of `reject_impossible_inputs`, and those for the peers' betas."""
    min_ratio = thresholds.MIN_AMBIGUOUS_DEBT_TO_EQUITY
    max_ratio = f"{thresholds.MAX_TARGET_LEVERAGE_MULTIPLE}*MAX(1,{USED_RATIOS})"
    is_extreme = f"N(Selected_debt_to_equity)>={min_ratio},Selected_debt_to_equity>{max_ratio}"
    min_beta, max_beta = thresholds.BETA_OVERRIDE_LIMITS
    return {
        f"A beta that is typed as Beta used must be from {min_beta:g} to {max_beta:g}.": (
            f"OR(MIN(Peer_supplied_beta)<{min_beta},MAX(Peer_supplied_beta)>{max_beta})"
        ),
        "No included peer has a beta. The data check on Peers has the reasons.": (
            'AND(Price_problem&Peer_problem="",SUM(Peer_used)=0)'
        ),
        f"Selected debt / equity is far above every peer's. {_RATE_REMEDY}": (
            f"AND({IS_LEVERED},{is_extreme},Accepts_high_rates=0)"
        ),
        "Debt beta is above every peer's equity beta. Enter a lower one.": (
            f"AND({IS_LEVERED},SUM(Peer_used)>0,N(Beta_of_debt)>MAX(0,Peer_beta_bound))"
        ),
    }
