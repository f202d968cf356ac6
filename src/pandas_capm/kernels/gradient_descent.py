"""Gradient descent on the squared error of a line."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols_results import OLSResults

_TOLERANCE = 1e-13
_COST_INCREASE_TOLERANCE = 1e-12
# On standardized x, a step of 1 converges at once. Half of that gives a cost curve to look at.
_STANDARD_STEP = 0.5


@dataclass(frozen=True)
class Descent:
    """The result of `gradient_descent`.

    Attributes
    ----------
    alpha : float
        Intercept after the last iteration, or NaN if the line is undefined.
    beta : float
        Slope after the last iteration, or NaN if the line is undefined.
    costs : ndarray
        Half the mean squared error, at the start and after each iteration.
    converged : bool
        Whether the gradient fell below the tolerance within `max_iter` iterations.
    """

    alpha: float
    beta: float
    costs: FloatArray
    converged: bool


class _Moments(NamedTuple):
    """All that the cost and its gradient depend on, so an iteration never reads the data."""

    mean_x: float
    mean_y: float
    variance_x: float
    covariance: float
    variance_y: float


def run_gradient_descent(ols: OLSResults, step: float | None, max_iter: int) -> Descent:
    """Minimize the squared error of the one fit in `ols`. Without `step`, x is standardized."""
    if np.isnan(ols.beta[0]):
        return Descent(np.nan, np.nan, np.empty(0), False)
    row_count = float(ols.n[0])
    moments = _Moments(
        mean_x=float(ols.get_mean(0)[0]),
        mean_y=float(ols.mean_y[0]),
        variance_x=float(ols.get_moment(0, 0)[0]) / row_count,
        covariance=float(ols.get_moment(0, 1)[0]) / row_count,
        variance_y=float(ols.total_ss[0]) / row_count,
    )
    if step is not None:
        return _run_iterations(moments, step, max_iter)

    std_x = moments.variance_x**0.5
    standardized = moments._replace(
        mean_x=0.0, variance_x=1.0, covariance=moments.covariance / std_x
    )
    result = _run_iterations(standardized, _STANDARD_STEP, max_iter)
    beta = result.beta / std_x
    return Descent(result.alpha - beta * moments.mean_x, beta, result.costs, result.converged)


def _run_iterations(moments: _Moments, step: float, max_iter: int) -> Descent:
    mean_x, mean_y, variance_x, covariance, variance_y = moments
    tolerance = _TOLERANCE * (variance_y + mean_y**2) ** 0.5
    alpha = beta = 0.0
    costs: list[float] = []
    while True:
        mean_error = alpha + beta * mean_x - mean_y
        error_covariance = beta * variance_x - covariance  # between the errors and x
        squared_error = (
            mean_error * mean_error + beta * (error_covariance - covariance) + variance_y
        )
        costs.append(max(0.0, squared_error) / 2)
        if len(costs) > 1 and not costs[-1] <= costs[-2] + _COST_INCREASE_TOLERANCE * costs[0]:
            stable_step = float(f"{1 / (1 + mean_x**2 + variance_x):.2g}")
            raise CapmError(
                f"is too large: the cost rose at iteration {len(costs) - 1}.",
                "",
                Fix("step", stable_step, "for a smaller step"),
                Fix("step", None),
                subject=("step", step),
            )
        converged = max(abs(mean_error), abs(error_covariance) / variance_x**0.5) <= tolerance
        if converged or len(costs) > max_iter:
            return Descent(alpha, beta, np.array(costs), converged)
        alpha -= step * mean_error
        beta -= step * (error_covariance + mean_x * mean_error)
