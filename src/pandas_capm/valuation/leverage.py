"""Convert between equity (levered) and unlevered (asset) betas.

`unlever` and `relever` validate their arguments. The `compute_` functions are the formulas alone,
and accept anything that broadcasts.
"""

from __future__ import annotations

from typing import Any

from pandas_capm.argument_checks import parse_choice
from pandas_capm.docstrings import insert_shared_docs, parse_parameter_entries
from pandas_capm.valuation.arguments import parse_elementwise_arguments

LEVERAGE_METHODS = ("hamada", "harris-pringle")

_SHARED_PARAMETERS = """
debt_to_equity : float, Series or array-like
    Debt divided by equity at market values, from -0.99 to 20: 0.25 means 25%. A negative value
    represents net cash.
tax_rate : float, Series or array-like
    Marginal tax rate as a decimal, from 0 to 1.
debt_beta : float, Series or array-like, default 0.0
    Beta of the debt.
method : {"hamada", "harris-pringle"}, default "hamada"
    Leverage formula. "harris-pringle" omits the factor ``1 - tax_rate``.
"""
_SHARED_FRAGMENTS = {
    "valuation_errors": """
Raises
------
CapmError
    If a value is not numeric or is out of range, if an input has several rows and several columns,
    if the inputs' lengths or labels differ, or if `method` is invalid.
""",
}
complete_leverage_docstring = insert_shared_docs(
    parse_parameter_entries(_SHARED_PARAMETERS), _SHARED_FRAGMENTS
)


def compute_leverage(debt_to_equity: Any, tax_rate: Any, method: str) -> Any:
    """Return the leverage term L of one of `LEVERAGE_METHODS`, or 0 for any other `method`."""
    if method == "hamada":
        return (1 - tax_rate) * debt_to_equity
    if method == "harris-pringle":
        return debt_to_equity
    return 0.0


def compute_unlevered_beta(equity_beta: Any, leverage: Any, debt_beta: Any) -> Any:
    """Return the unlevered beta that corresponds to `equity_beta`."""
    return (equity_beta + debt_beta * leverage) / (1 + leverage)


def compute_levered_beta(asset_beta: Any, leverage: Any, debt_beta: Any) -> Any:
    """Return the equity beta that corresponds to `asset_beta`."""
    return asset_beta + (asset_beta - debt_beta) * leverage


@complete_leverage_docstring
def unlever(
    beta: Any, debt_to_equity: Any, tax_rate: Any, debt_beta: Any = 0.0, method: str = "hamada"
) -> Any:
    """Convert an equity (levered) beta to an unlevered (asset) beta.

    The unlevered beta is ``(beta + debt_beta * L) / (1 + L)``, where
    ``L = (1 - tax_rate) * debt_to_equity``.

    Parameters
    ----------
    beta : float, Series or array-like
        Equity beta.

    Returns
    -------
    float, Series or ndarray
        Unlevered beta, computed element by element. It is a Series if an input is one.

    $valuation_errors

    Examples
    --------
    >>> round(unlever(1.22, 0.2045, 0.35), 4)
    1.0769
    """
    return compute_unlevered_beta(
        *_parse_arguments(beta, debt_to_equity, tax_rate, debt_beta, method)
    )


@complete_leverage_docstring
def relever(
    beta: Any, debt_to_equity: Any, tax_rate: Any, debt_beta: Any = 0.0, method: str = "hamada"
) -> Any:
    """Convert an unlevered (asset) beta to an equity (levered) beta.

    The equity beta is ``beta + (beta - debt_beta) * (1 - tax_rate) * debt_to_equity``. This is the
    inverse of `unlever`.

    Parameters
    ----------
    beta : float, Series or array-like
        Unlevered beta.

    Returns
    -------
    float, Series or ndarray
        Equity beta, computed element by element. It is a Series if an input is one.

    $valuation_errors

    Examples
    --------
    >>> round(relever(1.0, 0.5, 0.2), 4)
    1.4
    """
    return compute_levered_beta(
        *_parse_arguments(beta, debt_to_equity, tax_rate, debt_beta, method)
    )


def _parse_arguments(
    beta: Any, debt_to_equity: Any, tax_rate: Any, debt_beta: Any, method: str
) -> tuple[Any, Any, Any]:
    """Validate the arguments of `unlever` or `relever`, and return (beta, leverage, debt_beta)."""
    beta, debt_to_equity, tax_rate, debt_beta = parse_elementwise_arguments(
        beta=beta, debt_to_equity=debt_to_equity, tax_rate=tax_rate, debt_beta=debt_beta
    )
    method = parse_choice("method", method, LEVERAGE_METHODS)
    return beta, compute_leverage(debt_to_equity, tax_rate, method), debt_beta
