"""The CAPM_ functions for leverage and the cost of equity, which work element by element."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pandas_capm import cost_of_equity, relever, unlever
from pandas_capm.excel.cells import (
    NA,
    VALUE,
    CellError,
    ParsedRange,
    pad_with_nan,
    parse_error_code,
    read_single_cell,
)
from pandas_capm.excel.register import register_function
from pandas_capm.excel.results import to_number_grid

_LEVERAGE_HELP = {
    "debt_to_equity": "The debt-to-equity ratio at market values, such as 0.25 or 25%.",
    "tax_rate": "The marginal tax rate, such as 0.35 or 35%.",
    "debt_beta": "Optional. The beta of the debt. The default is 0.",
    "method": 'Optional. The leverage formula: "hamada" (the default), or "harris-pringle", which '
    "has no tax term.",
}


@register_function(beta="The equity (levered) beta.", **_LEVERAGE_HELP)
def CAPM_UNLEVER(
    beta: Any, debt_to_equity: Any, tax_rate: Any, debt_beta: Any = None, method: Any = None
) -> Any:
    """Convert an equity (levered) beta to an unlevered (asset) beta.

    Returns the unlevered (asset) beta. With a debt beta of 0, it is beta / (1 + (1 - tax) * D/E).

    Returns
    -------
    float, list of lists or str
        The unlevered beta, or a range of them if an argument is a range.
        $valuation_error_values

    Examples
    --------
    >>> round(CAPM_UNLEVER(1.4, 0.5, 0.2), 6)
    1.0
    """
    return _apply_leverage_formula(unlever, beta, debt_to_equity, tax_rate, debt_beta, method)


@register_function(beta="The unlevered (asset) beta.", **_LEVERAGE_HELP)
def CAPM_RELEVER(
    beta: Any, debt_to_equity: Any, tax_rate: Any, debt_beta: Any = None, method: Any = None
) -> Any:
    """Convert an unlevered (asset) beta to an equity (levered) beta.

    Returns the equity (levered) beta, beta + (beta - debt beta) * (1 - tax) * D/E.

    Returns
    -------
    float, list of lists or str
        The equity beta, or a range of them if an argument is a range.
        $valuation_error_values

    Examples
    --------
    >>> round(CAPM_RELEVER(1.0, 0.5, 0.2), 6)
    1.4
    """
    return _apply_leverage_formula(relever, beta, debt_to_equity, tax_rate, debt_beta, method)


@register_function(
    beta="The equity beta.",
    rf="The annual risk-free rate, such as 0.04 or 4%.",
    premium="The annual equity risk premium, such as 0.05 or 5%.",
    accept='Optional. Pass "rate" to confirm an annual rf or premium above 25%.',
)
def CAPM_COST_OF_EQUITY(beta: Any, rf: Any, premium: Any, accept: Any = None) -> Any:
    """Compute the CAPM cost of equity.

    Returns the annual cost of equity, rf + beta * premium.

    Returns
    -------
    float, list of lists or str
        The annual cost of equity as a decimal, or a range of them if an argument is a range.
        $valuation_error_values

    Examples
    --------
    >>> round(CAPM_COST_OF_EQUITY(1.2, 0.04, 0.05), 6)
    0.1
    """
    formula = partial(cost_of_equity, accept=read_single_cell(accept, "accept"))
    return _apply_elementwise(formula, beta=beta, rf=rf, premium=premium)


def _apply_leverage_formula(
    formula: Callable[..., Any],
    beta: Any,
    debt_to_equity: Any,
    tax_rate: Any,
    debt_beta: Any,
    method: Any,
) -> Any:
    """Apply `unlever` or `relever`, with the defaults for omitted arguments."""
    return _apply_elementwise(
        partial(formula, method=read_single_cell(method, "method") or "hamada"),
        beta=beta,
        debt_to_equity=debt_to_equity,
        tax_rate=tax_rate,
        debt_beta=0.0 if debt_beta is None else debt_beta,
    )


def _apply_elementwise(formula: Callable[..., Any], **arguments: Any) -> Any:
    """Call `formula` on ranges of one shape, broadcasting each argument that is one cell."""
    ranges = {
        name: ParsedRange.from_argument(argument, name) for name, argument in arguments.items()
    }
    for name, cells in ranges.items():
        _check_numeric(cells, name)
    column_count = _check_same_shape(ranges)[1]

    cell_count = max(len(cells.numbers) for cells in ranges.values())
    operands = [
        cells.numbers[0] if cells.size == 1 else pad_with_nan(cells.numbers, cell_count)
        for cells in ranges.values()
    ]
    # A blank cell gives #N/A even if the formula ignores it, as Harris-Pringle does the tax rate.
    has_blank_operand = np.isnan(sum(operands))
    values = np.where(has_blank_operand, np.nan, formula(*operands))
    grid = to_number_grid(values.reshape(-1, column_count))
    return grid[0][0] if cell_count == 1 else grid


def _check_numeric(cells: ParsedRange, name: str) -> None:
    """Raise an error if a cell is neither a number nor blank, or if the only cell is blank."""
    if cells.non_numeric_cells:
        index, cell = next(iter(cells.non_numeric_cells.items()))
        error_code = parse_error_code(cell) or VALUE
        raise CellError(error_code, f"{cells.describe_cell(index, name)}.", "Enter a number.")
    if cells.size == 1 and math.isnan(cells.numbers[0]):
        raise CellError(NA, f"{name} is blank.", "Enter a number.")


def _check_same_shape(ranges: dict[str, ParsedRange]) -> tuple[int, int]:
    """Return the common shape of the arguments that are not one cell, or raise an error."""
    shapes = {cells.shape for cells in ranges.values() if cells.size != 1}
    if len(shapes) > 1 or any(cells.size == 0 for cells in ranges.values()):
        descriptions = ", ".join(
            f"{name} is {cells.format_shape()}" for name, cells in ranges.items() if cells.size != 1
        )
        raise CellError(
            NA,
            f"the ranges have incompatible shapes: {descriptions}.",
            "Pass single cells, or ranges of the same shape.",
        )
    return shapes.pop() if shapes else (1, 1)
