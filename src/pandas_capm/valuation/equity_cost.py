"""The CAPM cost of equity and its confidence interval."""

from __future__ import annotations

from typing import Any, NamedTuple

from pandas_capm.validation.options import parse_options
from pandas_capm.validation.policy import is_accepted
from pandas_capm.valuation.arguments import check_rates_are_decimal, parse_elementwise_arguments

# The half-width of a 95% confidence interval of a normal variable, in standard errors.
NORMAL_CRITICAL_VALUE = 1.959963984540054


class CostRange(NamedTuple):
    """A cost of equity with its 95% confidence interval, as annual decimals.

    Attributes
    ----------
    cost : float, Series or ndarray
        The cost of equity.
    low : float, Series or ndarray
        Lower bound, ``cost - 1.96 * beta_se * abs(premium)``.
    high : float, Series or ndarray
        Upper bound, ``cost + 1.96 * beta_se * abs(premium)``.
    """

    cost: Any
    low: Any
    high: Any


def cost_of_equity(
    beta: Any, rf: Any, premium: Any, beta_se: Any = None, *, accept: Any = None
) -> Any:
    """Compute the CAPM cost of equity, ``rf + beta * premium``.

    Parameters
    ----------
    beta : float, Series or array-like
        Equity beta.
    rf : float, Series or array-like
        Annual risk-free rate as a decimal, from -0.1 to 1: 0.04 means 4%.
    premium : float, Series or array-like
        Annual equity risk premium as a decimal, from -0.5 to 0.5.
    beta_se : float, Series or array-like, optional
        Standard error of `beta`. If it is passed, the result includes a 95% confidence interval,
        which reflects only the uncertainty of beta.
    accept : str or list of str, optional
        Pass "rate" to allow an `rf` or a `premium` above 0.25 in absolute value. By default such a
        value is rejected, because it is usually a percentage entered by mistake.

    Returns
    -------
    float, Series, ndarray or CostRange
        Annual cost of equity as a decimal, computed element by element. With `beta_se`, a named
        tuple of `cost`, `low` and `high`.

    Raises
    ------
    CapmError
        If a value is not numeric or is out of range, if an input has several rows and several
        columns, or if the inputs' lengths or labels differ.

    Examples
    --------
    >>> round(cost_of_equity(1.2, 0.04, 0.05), 4)
    0.1
    >>> [round(value, 4) for value in cost_of_equity(1.2, 0.04, 0.05, beta_se=0.1)]
    [0.1, 0.0902, 0.1098]
    """
    beta, rf, premium, standard_error = parse_elementwise_arguments(
        beta=beta, rf=rf, premium=premium, beta_se=0.0 if beta_se is None else beta_se
    )
    if not is_accepted("rate", parse_options({"accept": accept})):
        check_rates_are_decimal(rf=rf, premium=premium)
    cost = rf + beta * premium
    if beta_se is None:
        return cost
    margin = NORMAL_CRITICAL_VALUE * standard_error * abs(premium)
    return CostRange(cost, cost - margin, cost + margin)
