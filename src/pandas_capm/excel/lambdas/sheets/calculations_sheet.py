"""The Calculations sheet: the intermediate values and the checks behind the WACC sheet."""

from __future__ import annotations

from typing import Any

from pandas_capm.excel.lambdas.sheets import wacc_checks
from pandas_capm.excel.lambdas.sheets.example import Example
from pandas_capm.excel.lambdas.sheets.peer_layout import MAX_PEER_COUNT, PeerLayout
from pandas_capm.excel.lambdas.sheets.peer_returns_sheet import FORMULA_CELL, get_result_cell
from pandas_capm.excel.lambdas.sheets.peers_sheet import INSIGNIFICANT_FLAG, build_layout_problem
from pandas_capm.excel.lambdas.writer import LambdaWorkbookWriter
from pandas_capm.report.study import calculations_sheet as study_sheet
from pandas_capm.report.study.calculations_sheet import Scalar
from pandas_capm.report.study.formulas import IS_LEVERED
from pandas_capm.report.study.layout import FIRST_CALCULATION_ROW
from pandas_capm.report.study.wacc_sheet import WaccContent
from pandas_capm.report.writer import to_cell_reference
from pandas_capm.timeseries.date_fields import MIN_SERIAL
from pandas_capm.valuation.equity_cost import NORMAL_CRITICAL_VALUE

_FIELD_BY_DEFINED_NAME = {
    "Peer_include": "include_input",
    "Peer_in_portfolio": "is_in_portfolio",
    "Peer_flags": "flags",
    "Peer_beta_bound": "beta_bound",
}
_COMPARED_ROW_COUNT = 3  # of the example's prices, to recognize them
_INPUT_MESSAGES = f"ZCAPM_CHECK_PEER_INPUTS(Input_table,Peers_index,Selected_tax_rate,{IS_LEVERED})"
_PEER_PROBLEM = (
    'IF(OR(Input_message<>""),"a row of the Peers sheet is incomplete or invalid. Its data check '
    f'has the reason.",IF({IS_LEVERED},ZCAPM_CHECK_AMOUNT_UNITS(Input_table,Input_message),""))'
)
_HAS_SMALL_AMOUNT = (
    f'IF({IS_LEVERED},IF(ZCAPM_HAS_SMALL_AMOUNT(Input_table,Input_message,"{{label}}"),1,0),0)'
)


def write_calculations_sheet(
    writer: LambdaWorkbookWriter, example: Example, layout: PeerLayout, content: WaccContent
) -> None:
    """Add the sheet, and define the names by which the WACC sheet refers to it."""
    sheet = study_sheet.add_calculations_sheet(writer, layout)
    writer.mark_working_sheet(sheet)
    writer.write_text(sheet, 2, 1, "#N/A marks a point that the chart omits.", "muted")
    peers = layout.peers.to_dict("records")
    templates = [_build_templates(layout, peer_index) for peer_index in range(MAX_PEER_COUNT)]
    study_sheet.write_peer_table(writer, sheet, layout, peers, templates)
    for defined_name, field in _FIELD_BY_DEFINED_NAME.items():
        writer.workbook.define_name(defined_name, f"={layout.get_field_range(field)}")
    _write_input_messages(writer, sheet, len(layout.calculation_fields))

    row = FIRST_CALCULATION_ROW + MAX_PEER_COUNT + 1
    row = study_sheet.write_scalars(writer, sheet, _list_scalars(example, layout), row)
    for defined_name, (formula, value) in _list_lambda_scalars(layout).items():
        writer.write_named_formula(sheet, row, 0, defined_name, formula, value)
        row += 1

    # The problems are the first checks, so the highest of their ranks is their count.
    header_row = row + 2
    problem_count = len(wacc_checks.list_problems(content.build_up_rows))
    ranks = [to_cell_reference(header_row + offset, 1) for offset in (1, problem_count)]
    count = Scalar(f"=MAX({':'.join(ranks)})", 0)
    study_sheet.write_scalars(writer, sheet, {"Problem_count": count}, row)
    study_sheet.write_checks(writer, sheet, content.checks, header_row)


def _build_templates(layout: PeerLayout, peer_index: int) -> dict[str, str]:
    """Return a study's formulas for a fitted peer, extended to a row that may have no beta."""
    templates = study_sheet.build_templates(layout, {"is_fitted": True})
    name, message = get_result_cell("name", peer_index), get_result_cell("message", peer_index)
    margin = templates["beta_margin_of_error"].removeprefix("=")
    label = templates["chart_label"].removeprefix("=")
    standard_error = "IF(ISNUMBER({supplied_beta}),0,Beta_weight*N({raw_beta_se}))"
    is_insignificant = "AND({is_used}=1,ABS(N({raw_beta}))*Beta_weight<{beta_margin_of_error})"
    flags = f'IF({message}<>"","see Peers",IF({is_insignificant},"{INSIGNIFICANT_FLAG}",""))'
    is_entered = f"ISNUMBER(INDEX(Input_supplied_beta,{peer_index + 1}))"
    typed_beta = templates["supplied_beta"].removeprefix("=")
    return templates | {
        "name": f'={name}&""',
        "supplied_beta": f"=IF({is_entered},{{beta}},{typed_beta})",
        "flags": f'=IF(ISNUMBER({{supplied_beta}}),"",{flags})',
        "beta_bound": f"=IF({{is_used}}=1,{{beta}}+{NORMAL_CRITICAL_VALUE!r}*{standard_error},0)",
        "chart_label": f'=IF({{name}}="","",{label})',
        "chart_beta": "=IF(ISNUMBER({beta}),{beta},NA())",
        "chart_asset_beta": "=IF(ISNUMBER({unlevered}),{unlevered},NA())",
        "beta_margin_of_error": f"=IF(ISNUMBER({{raw_beta_se}}),{margin},0)",
        "group_beta": '=IF(AND({name}<>"",ISNUMBER(Group_beta)),Group_beta,NA())',
    }


def _write_input_messages(writer: LambdaWorkbookWriter, sheet: Any, column: int) -> None:
    writer.write_header(sheet, FIRST_CALCULATION_ROW - 1, ["Input error"], column)
    sheet.set_column(column, column, 40)
    messages = [[""]] * MAX_PEER_COUNT
    writer.write_spill_table(sheet, FIRST_CALCULATION_ROW, column, _INPUT_MESSAGES, messages)
    writer.define_name("Input_message", sheet, FIRST_CALCULATION_ROW, column, MAX_PEER_COUNT)


def _list_scalars(example: Example, layout: PeerLayout) -> dict[str, Scalar]:
    comparisons = [
        f"INDEX(Peer_price_area,{row_number},2)=INDEX(Example_prices,{row_number},2)"
        for row_number in range(1, _COMPARED_ROW_COUNT + 1)
    ]
    dates = "INDEX(Peers_exclude,2)"
    iso_date = f'YEAR({dates})&"-"&RIGHT(100+MONTH({dates}),2)&"-"&RIGHT(100+DAY({dates}),2)'
    excluded = f'TRIM(INDEX(Peers_exclude,1)&" "&IF(N({dates})>{MIN_SERIAL},{iso_date},{dates}))'
    policy_text = (
        f'=IF(COUNTA(Peers_exclude)=0,"","Excluded: "&{excluded}&". ")'
        '&IF(Peers_accept="","","Accepted: "&Peers_accept&". ")'
    )
    return study_sheet.list_adjustment_scalars(layout) | {
        "Peers_are_example": Scalar(f"=IFERROR(IF(AND({','.join(comparisons)}),1,0),0)", 1),
        "Policy_text": Scalar(policy_text, ""),
        "Price_problem": Scalar(wacc_checks.build_price_problem(1 + example.prices.shape[1]), ""),
    }


def _list_lambda_scalars(layout: PeerLayout) -> dict[str, Scalar]:
    """Return the named values whose formulas call the LAMBDAs, and so have no leading "="."""
    results = f"ANCHORARRAY({FORMULA_CELL})"
    standard_error = f"ZCAPM_ESTIMATE_GROUP_ERROR({results},Peer_in_portfolio,Peer_leverage)"
    return {
        "Peer_problem": Scalar(build_layout_problem(_PEER_PROBLEM), ""),
        "Has_small_debt": Scalar(_HAS_SMALL_AMOUNT.format(label="debt"), 0),
        "Has_small_cash": Scalar(_HAS_SMALL_AMOUNT.format(label="cash"), 0),
        "Accepts_high_rates": Scalar(
            'IF(ZCAPM_IS_ACCEPTED(ZCAPM_PARSE_POLICY("",Peers_accept),"rate"),1,0)', 0
        ),
        "Group_standard_error": Scalar(
            f'IF(SUM(Peer_in_portfolio)=0,"n/a",Beta_weight*{standard_error})',
            layout.result.group.standard_error,
        ),
    }
