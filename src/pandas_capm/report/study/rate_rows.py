"""The rows of the build-up from the equity beta to the cost of equity and the WACC."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from pandas_capm.report.study import formulas
from pandas_capm.report.study.formulas import quote_text
from pandas_capm.report.study.input_rows import build_input_row
from pandas_capm.report.study.row_types import RATE_FORMAT, RATIO_FORMAT, BuildUpRow, FormulaRow
from pandas_capm.valuation.labels import LABELS
from pandas_capm.valuation.study import StudyResult

DEFINED_NAME_BY_OPTION = {
    "rf_annual": "Risk_free",
    "premium": "Equity_premium",
    "size_premium": "Size_premium",
    "country_premium": "Country_premium",
    "extra_premium": "Extra_premium",
}


def list_rate_rows(result: StudyResult, summary: pd.DataFrame) -> list[BuildUpRow]:
    """Return the rows in order. `summary` has a column for each result."""
    has_leverage = result.assumptions.has_leverage
    rows: list[BuildUpRow] = [
        build_input_row(result, option, defined_name, RATE_FORMAT)
        for option, defined_name in DEFINED_NAME_BY_OPTION.items()
    ]
    rows.append(
        _build_result_row(
            summary["cost_of_equity"],
            "Cost_of_equity",
            formulas.build_cost_of_equity("{Relevered_beta}"),
            "Risk-free rate + beta x equity risk premium + other premiums",
            "bold" if has_leverage else "total",
        )
    )
    if has_leverage:
        rows += [*_list_debt_rows(result), *_list_wacc_rows(summary)]
    return rows + _list_inflation_rows(result, summary)


def _list_debt_rows(result: StudyResult) -> list[BuildUpRow]:
    capital = result.cost_of_capital
    rows: list[BuildUpRow] = [build_input_row(result, "cost_of_debt", "Cost_of_debt", RATE_FORMAT)]
    if capital.assumptions.credit_spread is not None:
        rows = [
            build_input_row(result, "credit_spread", "Credit_spread", RATE_FORMAT),
            FormulaRow(
                label=LABELS["cost_of_debt"],
                defined_name="Cost_of_debt",
                expressions=['IF(COUNT(Risk_free,Credit_spread)=2,Risk_free+Credit_spread,"n/a")'],
                values=[capital.cost_of_debt],
                number_format=RATE_FORMAT,
                description=quote_text("Risk-free rate + credit spread"),
            ),
        ]
    return [
        *rows,
        FormulaRow(
            label="After-tax cost of debt",
            defined_name="Debt_after_tax",
            expressions=['IF(ISNUMBER(Cost_of_debt),Cost_of_debt*(1-Target_tax_rate),"n/a")'],
            values=[capital.after_tax_cost_of_debt],
            number_format=RATE_FORMAT,
            description=quote_text("Pre-tax cost of debt x (1 - tax rate)"),
        ),
        FormulaRow(
            label="Debt / total capital",
            defined_name="Debt_share",
            expressions=["Target_debt_to_equity/(1+Target_debt_to_equity)"],
            values=[capital.debt_weight],
            number_format=RATIO_FORMAT,
            description=quote_text("From the target debt / equity"),
        ),
    ]


def _list_wacc_rows(summary: pd.DataFrame) -> list[BuildUpRow]:
    return [
        _build_result_row(
            summary["wacc"],
            "WACC",
            formulas.build_wacc("{Cost_of_equity}"),
            "Weighted average, with the after-tax cost of debt",
            "total",
        ),
        _build_result_row(
            summary["vanilla_wacc"],
            "Vanilla_WACC",
            formulas.build_wacc("{Cost_of_equity}", "Cost_of_debt"),
            "Weighted average, with the pre-tax cost of debt",
        ),
        _build_result_row(
            summary["pretax_wacc"],
            "Pretax_WACC",
            'IF(WACC="n/a","n/a",{WACC}/(1-Target_tax_rate))',
            "WACC / (1 - tax rate). The iterated rate of IAS 36 can differ",
        ),
    ]


def _list_inflation_rows(result: StudyResult, summary: pd.DataFrame) -> list[BuildUpRow]:
    assumptions, result_name = result.assumptions, result.cost_of_capital.result_name
    if assumptions.inflation is None:
        return []
    has_leverage = assumptions.has_leverage
    rate = "{Cost_of_equity}"
    if has_leverage:
        rate = f"IF({formulas.IS_LEVERED},{{WACC}},{rate})"

    def build_row(basis: str, expression: str, description: str) -> FormulaRow:
        values, defined_name = summary[f"{basis}_{result_name}"], f"{basis.title()}_rate"
        label = formulas.select_label(
            LABELS[f"{basis}_wacc"], LABELS[f"{basis}_cost_of_equity"], has_leverage=has_leverage
        )
        return replace(
            _build_result_row(values, defined_name, expression, description), label=label
        )

    rows: list[BuildUpRow] = [
        build_input_row(result, "inflation", "Inflation", RATE_FORMAT),
        build_row(
            "real",
            f'IF(COUNT(Discount_rate,Inflation)=2,(1+{rate})/(1+Inflation)-1,"n/a")',
            "(1 + nominal rate) / (1 + inflation) - 1",
        ),
    ]
    if assumptions.target_inflation is not None:
        rows += [
            build_input_row(result, "target_inflation", "Target_inflation", RATE_FORMAT),
            build_row(
                "converted",
                "IF(COUNT(Real_rate,Target_inflation)=2,"
                '(1+{Real_rate})*(1+Target_inflation)-1,"n/a")',
                "(1 + real rate) x (1 + inflation in that currency) - 1",
            ),
        ]
    return rows


def _build_result_row(
    values: pd.Series[float], defined_name: str, expression: str, description: str, *style: str
) -> FormulaRow:
    """Return the row of a rate in the summary, with the same expression for both bounds."""
    return FormulaRow(
        label=LABELS[str(values.name)],
        defined_name=defined_name,
        expressions=[expression] * 3,
        values=values.tolist(),
        number_format=RATE_FORMAT,
        description=quote_text(description),
        style=style,
    )
