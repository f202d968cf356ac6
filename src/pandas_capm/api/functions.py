"""Top-level functions. Those that take `x` and `y` are general regressions without unit checks."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.api.accessor import CapmAccessor
from pandas_capm.api.fit import Fit
from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.signatures import FitArguments, ParsedArguments, accepts_arguments
from pandas_capm.argument_checks import parse_integer, parse_positive_number
from pandas_capm.errors import CapmError
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.gradient_descent import Descent, run_gradient_descent
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.residuals import compute_residuals
from pandas_capm.numeric import format_value
from pandas_capm.preprocessing.blocks import check_single_column, extract_values


@complete_docstring
@accepts_arguments(FitArguments)
def fit(returns: Any, arguments: ParsedArguments) -> Fit:
    """Fit the CAPM to each asset of a DataFrame, a Series or an array.

    The model is ``asset - rf = alpha + beta * (market - rf) + residual``. This function is
    equivalent to ``returns.capm.fit(...)``, and is also visible to type checkers.

    Parameters
    ----------
    returns : DataFrame, Series or array-like
        Returns with a row per date and a column per asset, or prices with ``units="prices"``.

    Returns
    -------
    Fit
        The estimates and their assumptions. It holds a copy of the data, so later changes to the
        data do not affect it.

    $fit_errors

    Examples
    --------
    >>> result = fit(returns, "market", rf_annual=0.04)
    >>> round(float(result.beta()["TECH"]), 2)
    1.31
    """
    return CapmAccessor(returns)._fit(arguments, copy=True)


def _pair_observations(x: Any, y: Any) -> RegressionData:
    """Align two Series on the index of `y`, and pair other inputs by position."""
    if isinstance(x, pd.Series) and isinstance(y, pd.Series):
        x = _align_x_to_y(x, y)
    x_values, _ = extract_values(x, "x")
    y_values, _ = extract_values(y, "y")
    _check_regression_variable(x_values, "x")
    _check_regression_variable(y_values, "y")
    if x_values.size != y_values.size:
        raise CapmError(
            f"x has {x_values.size} values, but y has {y_values.size}.",
            "Pass sequences of equal length.",
        )
    return RegressionData.from_arrays(y_values, x_values)


def _align_x_to_y(x: pd.Series[Any], y: pd.Series[Any]) -> pd.Series[Any]:
    if x.index.equals(y.index):
        return x
    if not x.index.is_unique:
        duplicate_label = x.index[x.index.duplicated()][0]
        problem = f"the index of x has the duplicate label {format_value(duplicate_label)}"
    elif not y.index.isin(x.index).any():
        problem = "their indexes have no label in common"
    else:
        return x.reindex(y.index)
    raise CapmError(
        f"x and y cannot be aligned, because {problem}.",
        "Pass x.to_numpy() and y.to_numpy() to pair the values by position.",
    )


def _check_regression_variable(values: FloatArray, name: str) -> None:
    """Raise CapmError unless `values` has one series and no infinite value."""
    check_single_column(len(values), name)
    is_infinite = np.isinf(values)
    if is_infinite.any():
        position = is_infinite.argmax()
        raise CapmError(
            f"{name} has the value {values.flat[position]} at position {position}.",
            "Replace infinite values with NaN to omit those pairs.",
        )


def _fit_simple_regression(x: Any, y: Any) -> OLSResults:
    return fit_ols(_pair_observations(x, y))


@complete_docstring
def ols_fit(x: Any, y: Any) -> tuple[float, float]:
    """Fit the line ``y = alpha + beta * x`` by ordinary least squares.

    The slope is ``cov(x, y) / var(x)`` and the intercept is ``mean(y) - beta * mean(x)``. Units are
    not checked; use `capm_alpha_beta` for returns.

    Returns
    -------
    alpha : float
        The intercept, or NaN if `x` is constant or there are fewer than two pairs.
    beta : float
        The slope, or NaN in the same cases.

    $regression_errors

    Examples
    --------
    >>> ols_fit([1, 2, 3], [3, 5, 7])
    (1.0, 2.0)
    """
    ols = _fit_simple_regression(x, y)
    return float(ols.alpha[0]), float(ols.beta[0])


@complete_docstring
def r_squared(x: Any, y: Any) -> float:
    """Compute the fraction of the variance of `y` that the least-squares line explains.

    R-squared is ``1 - sum(residual ** 2) / sum((y - mean(y)) ** 2)``.

    Returns
    -------
    float
        R-squared, from 0 to 1, or NaN if `x` or `y` is constant.

    $regression_errors

    Examples
    --------
    >>> r_squared([1, 2, 3], [1, 3, 2])
    0.25
    """
    return float(_fit_simple_regression(x, y).r2[0])


@complete_docstring
def residuals(x: Any, y: Any) -> FloatArray | pd.Series[float]:
    """Compute the residuals of the least-squares line, ``y - alpha - beta * x``.

    Returns
    -------
    Series or ndarray
        Residuals in the units of `y`, with NaN for omitted pairs. It is a Series if `y` is one.

    $regression_errors

    Examples
    --------
    >>> residuals([1, 2, 3], [1, 3, 2]).tolist()
    [-0.5, 1.0, -0.5]
    """
    data = _pair_observations(x, y)
    values: FloatArray = compute_residuals(data, fit_ols(data))[0]
    if isinstance(y, pd.Series):
        return pd.Series(values, y.index, name=y.name)
    return values


@complete_docstring
@accepts_arguments(FitArguments)
def capm_alpha_beta(asset: Any, arguments: ParsedArguments) -> tuple[float, float]:
    """Estimate the CAPM alpha and beta of one asset.

    The model is ``asset - rf = alpha + beta * (market - rf) + residual``. The data are checked in
    the same way as by `fit`.

    Parameters
    ----------
    asset : Series, DataFrame or array-like
        Returns of one asset, or its prices with ``units="prices"``.

    Returns
    -------
    alpha : float
        Alpha per period, in the units of the returns.
    beta : float
        Beta.

    Raises
    ------
    CapmError
        If an argument is invalid, there are several assets, the inputs cannot be aligned, or a
        finding invalidates the result.

    Warns
    -----
    CapmWarning
        If a finding makes the result unreliable.

    Examples
    --------
    >>> alpha, beta = capm_alpha_beta([0.03, -0.01, 0.05], [0.01, -0.01, 0.02], rf=0.001)
    >>> round(alpha, 6), round(beta, 6)
    (0.011, 2.0)
    """
    # In this function, the integer 0 is equivalent to omitting rf.
    if isinstance(arguments.rf, int) and arguments.rf == 0:
        arguments = arguments._replace(rf=None)
    result = CapmAccessor(asset)._fit(arguments)
    alphas = np.ravel(result.alpha())
    betas = np.ravel(result.beta())
    check_single_column(len(betas), "the asset")
    return float(alphas[0]), float(betas[0])


@complete_docstring
def gradient_descent(x: Any, y: Any, step: float | None = None, max_iter: int = 10_000) -> Descent:
    """Fit the line ``y = alpha + beta * x`` by gradient descent.

    Starting from ``alpha = beta = 0``, it minimizes the cost
    ``sum((alpha + beta * x - y) ** 2) / (2 * m)`` over the m pairs. `ols_fit` computes the same
    line directly.

    Parameters
    ----------
    step : float, optional
        Learning rate, a positive number that multiplies the gradient for `x` as given. By default
        `x` is standardized and a learning rate that converges is used.
    max_iter : int, default 10000
        Maximum number of iterations, at least 1.

    Returns
    -------
    Descent
        An object with the attributes `alpha`, `beta`, `costs` and `converged`.

    Raises
    ------
    CapmError
        If an argument is invalid, or `step` is so large that the cost increases.

    Warns
    -----
    RuntimeWarning
        If the descent has not converged after `max_iter` iterations.

    Examples
    --------
    >>> descent = gradient_descent([1, 2, 3], [3, 5, 7])
    >>> round(descent.alpha, 9), round(descent.beta, 9), descent.converged
    (1.0, 2.0, True)
    """
    ols = _fit_simple_regression(x, y)
    learning_rate = None if step is None else parse_positive_number("step", step)
    descent = run_gradient_descent(ols, learning_rate, parse_integer("max_iter", max_iter, 1))
    if not descent.converged and not np.isnan(descent.beta):
        warnings.warn(
            f"gradient descent has not converged after max_iter={max_iter} iterations. "
            "Increase max_iter, or omit step.",
            RuntimeWarning,
            stacklevel=2,
        )
    return descent
