"""The rows of the build-up from the peers' betas to the target's equity beta."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.report.formulas import build_slope_standard_error
from pandas_capm.report.study import formulas
from pandas_capm.report.study.formulas import LiveText, quote_text
from pandas_capm.report.study.input_rows import build_input_row
from pandas_capm.report.study.layout import select_adjustment
from pandas_capm.report.study.row_types import (
    BETA_FORMAT,
    RATIO_FORMAT,
    BuildUpRow,
    ChoiceRow,
    FormulaRow,
)
from pandas_capm.valuation.equity_cost import NORMAL_CRITICAL_VALUE
from pandas_capm.valuation.labels import LABELS
from pandas_capm.valuation.study import StudyResult

MEDIAN_LEVERAGE = f"MEDIAN({formulas.build_selection('Peer_debt_to_equity')})"
_LEVERAGE_FORMULAS = {
    "Hamada": "Leverage = (1 - tax rate) x debt / equity",
    "Harris-Pringle": "Leverage = debt / equity",
    "None": "Betas are not unlevered, and the result is a cost of equity",
}


def list_beta_rows(
    result: StudyResult, summary: pd.DataFrame, sample_betas: FloatArray
) -> list[BuildUpRow]:
    """Return the rows in order. `summary` has a column for each result.

    `sample_betas` are the group's betas in the sensitivity analysis.
    """
    rows = [*_list_choice_rows(result), *_list_group_rows(result, summary, sample_betas)]
    has_leverage = result.assumptions.has_leverage
    rows.append(build_input_row(result, "selected_beta", "Selected_beta", BETA_FORMAT))

    is_selected = result.assumptions.selected_beta is not None
    choices = "The selected beta", "The peer group's beta"
    chosen_beta = "IF(ISNUMBER(Selected_beta),Selected_beta,Group_beta)"
    chosen_row = FormulaRow(
        label=formulas.build_beta_label("{} beta used", has_leverage=has_leverage),
        defined_name="Unlevered_beta" if has_leverage else "Relevered_beta",
        expressions=_add_bounds(
            chosen_beta, "Unlevered_beta" if has_leverage else "Relevered_beta"
        ),
        values=summary["unlevered"].tolist(),
        number_format=BETA_FORMAT,
        description=LiveText(
            'IF(ISNUMBER(Selected_beta),"{}","{}")'.format(*choices),
            choices[0] if is_selected else choices[1],
        ),
        style=("bold",),
    )
    rows.append(chosen_row)
    if has_leverage:
        rows += _list_relevering_rows(result, summary)
    return rows


def _list_choice_rows(result: StudyResult) -> list[BuildUpRow]:
    peer_betas, assumptions = result.group.peer_betas, result.assumptions
    rows: list[BuildUpRow] = []
    if peer_betas.fits:
        weight, shift = select_adjustment(peer_betas)
        bases = {"Raw": "The regression slope", "Adjusted": f"{weight:g} x raw beta + {shift:g}"}
        basis = "Raw" if peer_betas.preset.adjustment == "raw" else "Adjusted"
        rows.append(ChoiceRow("Raw or adjusted betas", "Beta_basis", basis, bases))
    statistics = {"Median": "The middle value", "Mean": "The equal-weighted average"}
    rows.append(ChoiceRow("Peer statistic", "Statistic", assumptions.statistic.title(), statistics))
    if assumptions.has_leverage:
        formula = assumptions.unlever.title()
        rows.append(ChoiceRow("Unlevering formula", "Unlevering", formula, _LEVERAGE_FORMULAS))
    return rows


def _list_group_rows(
    result: StudyResult, summary: pd.DataFrame, sample_betas: FloatArray
) -> list[BuildUpRow]:
    group = result.group
    group_beta = formulas.build_statistic("Peer_asset_beta", "Peer_used=1")
    prefix = " of "
    if not group.segments.empty:
        group_beta = "SUMPRODUCT(Segment_share,Segment_beta)"
        prefix = " of each segment, weighted, from "
    suffix = f" included peers, out of {len(group.peers)}"
    description = LiveText(
        f'Statistic&"{prefix}"&SUM(Peer_used)&"{suffix}"',
        f"{group.assumptions.statistic.title()}{prefix}{len(group.included_peers)}{suffix}",
    )
    rows: list[BuildUpRow] = [
        FormulaRow(
            label=formulas.build_beta_label(
                "{} beta of the peers", has_leverage=group.assumptions.has_leverage
            ),
            defined_name="Group_beta",
            expressions=_add_bounds(group_beta, "Group_beta"),
            values=summary["group_unlevered"].tolist(),
            number_format=BETA_FORMAT,
            description=description,
            is_array=True,
        )
    ]

    standard_error = '"n/a"'
    basis = "Not available for supplied betas"
    if group.peer_betas.fits:
        slope_error = build_slope_standard_error("Portfolio_return", "Portfolio_index_return")
        standard_error = f'IF(SUM(Peer_weight)>0,Beta_weight*{slope_error},"n/a")'
        basis = "From the mean return of the peers whose beta is estimated"
    rows.append(
        FormulaRow(
            label="Standard error of that beta",
            defined_name="Unlevered_beta_se",
            expressions=[standard_error],
            values=[group.standard_error],
            number_format=BETA_FORMAT,
            description=quote_text(basis),
        )
    )
    if np.isfinite(sample_betas).any():
        rows.append(
            FormulaRow(
                label="Range by window and frequency",
                defined_name="",
                expressions=[
                    "",
                    *(
                        f'IF(COUNT(Sample_beta),{name}(Sample_beta),"n/a")'
                        for name in ("MIN", "MAX")
                    ),
                ],
                values=[np.nan, np.nanmin(sample_betas), np.nanmax(sample_betas)],
                number_format=BETA_FORMAT,
                description=quote_text("Lowest and highest estimate on the Sensitivity sheet"),
            )
        )
    return rows


def _list_relevering_rows(result: StudyResult, summary: pd.DataFrame) -> list[BuildUpRow]:
    capital, assumptions = result.cost_of_capital, result.assumptions
    leverage_row: BuildUpRow = FormulaRow(
        label=LABELS["debt_to_equity"],
        defined_name="Target_debt_to_equity",
        expressions=[f"MAX({MEDIAN_LEVERAGE},0)"],
        values=[capital.debt_to_equity],
        number_format=RATIO_FORMAT,
        description=quote_text("Median of the included peers, or 0 if that is negative"),
        is_array=True,
    )
    if assumptions.debt_to_equity is not None:
        leverage_row = build_input_row(
            result, "debt_to_equity", "Target_debt_to_equity", RATIO_FORMAT
        )
    tax_row: BuildUpRow = FormulaRow(
        label=LABELS["tax_rate"],
        defined_name="Target_tax_rate",
        expressions=[f"MEDIAN({formulas.build_selection('Peer_tax_rate')})"],
        values=[capital.tax_rate],
        number_format=RATIO_FORMAT,
        description=quote_text("Median of the included peers"),
        is_array=True,
    )
    if assumptions.tax_rate is not None:
        tax_row = build_input_row(result, "tax_rate", "Target_tax_rate", RATIO_FORMAT)
    return [
        leverage_row,
        tax_row,
        build_input_row(result, "debt_beta", "Beta_of_debt", BETA_FORMAT),
        FormulaRow(
            label=formulas.select_label("Relevered equity beta", "Equity beta", has_leverage=True),
            defined_name="Relevered_beta",
            expressions=[formulas.build_levered_beta("{Unlevered_beta}", has_leverage=True)] * 3,
            values=summary["beta"].tolist(),
            number_format=BETA_FORMAT,
            description=formulas.select_label(
                "Unlevered beta + (unlevered beta - debt beta) x leverage",
                "Not relevered",
                has_leverage=True,
            ),
            style=("bold",),
        ),
    ]


def _add_bounds(expression: str, defined_name: str) -> list[str]:
    """Return `expression`, and the bounds of the 95% confidence interval around its result."""
    margin = f"{NORMAL_CRITICAL_VALUE!r}*Unlevered_beta_se"
    return [expression, f"{defined_name}-{margin}", f"{defined_name}+{margin}"]
