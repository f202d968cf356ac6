"""The covariance matrix of the assets' excess returns that a factor model implies."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.analysis.annualization import resolve_horizon
from pandas_capm.analysis.assumptions import attach_assumptions
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.inference import compute_degrees_of_freedom


def build_covariance_matrix(result: FitResult, annualize: bool) -> pd.DataFrame:
    """Return the matrix of `Fit.covariance`, ``B F B' + diag(residual variances)``."""
    result.require_all_rows("covariance()")
    sample = result.sample
    horizon = resolve_horizon(sample, annualize, "covariance")

    # The market is the first factor.
    factor_returns = sample.compute_terms_by_date(~np.isnan(result.beta))
    factor_returns = factor_returns[:, ~np.isnan(factor_returns).any(axis=0)]
    factor_count, date_count = factor_returns.shape
    if date_count > 1:
        factor_covariance = np.atleast_2d(np.cov(factor_returns))
    else:
        factor_covariance = np.full((factor_count, factor_count), np.nan)

    loadings = result.slopes
    matrix = loadings.T @ (horizon.period_count * factor_covariance) @ loadings
    matrix = (matrix + matrix.T) / 2  # Portfolio optimizers require exact symmetry.
    residual_variances = result.regression.residual_ss / compute_degrees_of_freedom(result.ols)
    matrix[np.diag_indices(len(matrix))] += horizon.period_count * residual_variances

    table = pd.DataFrame(matrix, sample.asset_labels, sample.asset_labels, copy=False)
    topics = {
        "Covariance": (
            f"of excess returns, {horizon.description}; residuals are assumed to be uncorrelated"
        ),
        "Factors' covariance": f"estimated on the {date_count:,} dates that have an asset's return",
    }
    return attach_assumptions(table, sample, result.validation, topics)
