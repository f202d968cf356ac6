"""Estimate risk premiums by Fama and MacBeth's cross-sectional regressions."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.analysis.assumptions import attach_assumptions
from pandas_capm.analysis.cross_sections import CrossSections
from pandas_capm.analysis.lag_limit import check_lag_count
from pandas_capm.errors import CapmError
from pandas_capm.kernels import inference
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.long_run_variance import compute_long_run_covariance
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData

# The name of the result's column axis, which is printed with the table.
_FULL_SAMPLE_LABEL = "full-sample betas, with look-ahead bias"
_ROLLING_LABEL = "last period's betas"

_BETA_TOLERANCE = 1e-9  # A smaller standard deviation across assets is rounding error.
_MIN_DATES = 3


def run_fama_macbeth(cross_sections: CrossSections) -> pd.DataFrame:
    """Return the table of `fama_macbeth`: the mean of each coefficient over the dates."""
    sample = cross_sections.sample
    options = sample.options
    cross_sections.validation.require_valid_alpha()
    cross_sections.validation.require_valid_standard_errors()

    # An intercept and the slopes, plus one residual degree of freedom.
    min_asset_count = len(cross_sections.betas) + 2
    ols = _fit_each_date(cross_sections, min_asset_count)
    factor_returns = sample.compute_terms_by_date()
    is_complete = ~np.isnan(ols.alpha) & ~np.isnan(factor_returns).any(axis=0)
    date_indices = np.flatnonzero(is_complete)
    date_count = len(date_indices)
    if date_count < _MIN_DATES:
        raise _build_date_count_error(cross_sections, date_count, min_asset_count)

    coefficients = np.stack([ols.alpha, *map(ols.get_slope, range(ols.k))])[:, date_indices]
    # A coefficient that is rounding error on every date must not look significant.
    coefficients[np.abs(coefficients).max(axis=1) <= sample.data.noise] = 0.0
    factor_returns = factor_returns[:, date_indices]
    premiums = coefficients.mean(axis=1)
    check_lag_count(options, date_count, "dates that have a cross-section")
    lag_count = int(inference.choose_lag_count(options.cov, options.lags, date_count))
    variances = _compute_premium_variances(coefficients - premiums[:, None], options.cov, lag_count)
    standard_errors = np.sqrt(variances)
    t_statistics, p_values = inference.run_t_test(
        premiums, standard_errors, np.array(date_count - 1.0)
    )

    columns = {
        "premium": premiums,
        "se": standard_errors,
        "shanken_se": _compute_shanken_errors(premiums, variances, factor_returns),
        "t": t_statistics,
        "p": p_values,
        "predicted": np.append(0, factor_returns.mean(axis=1)),
        "n": date_count,
    }
    terms = pd.Index(
        ["intercept", *sample.term_names], dtype=object, name="term", tupleize_cols=False
    )
    beta_label = _FULL_SAMPLE_LABEL if cross_sections.has_look_ahead else _ROLLING_LABEL
    table = pd.DataFrame(columns, terms).rename_axis(columns=beta_label)

    asset_counts = ols.n[date_indices]
    covariance_name = f"{options.cov}, {lag_count} lags" if lag_count else options.cov
    assumptions = {
        "Betas": beta_label,
        "Dates": f"{date_count:,}, {sample.calendar.select_rows(date_indices).format_range()}",
        "Assets on a date": f"{asset_counts.min():,.0f} to {asset_counts.max():,.0f}",
        "Errors": f"{covariance_name}; t and p are computed from se",
    }
    return attach_assumptions(table, sample, cross_sections.validation, assumptions)


def _fit_each_date(cross_sections: CrossSections, min_asset_count: int) -> OLSResults:
    """Regress each date's excess returns on the assets' betas."""
    order = cross_sections.order
    rf = cross_sections.sample.data.rf
    is_constant_rf = len(rf) == 1
    date_starts = order.date_offsets[:-1]
    data = RegressionData(
        y=cross_sections.returns[None],
        x=cross_sections.betas,
        y_start=date_starts,
        x_start=date_starts,
        length=np.diff(order.date_offsets),
        rf=rf if is_constant_rf else rf[order.x_indices],
        noise=_BETA_TOLERANCE,
    )
    return fit_ols(data, min_asset_count)


def _compute_premium_variances(deviations: FloatArray, cov: str, lag_count: int) -> FloatArray:
    """Return the variance of each premium, from its coefficient's deviation on each date."""
    date_count = deviations.shape[1]
    if cov == "hc3":
        # HC3 divides by 1 - leverage, and in a mean each date has the leverage 1 / date_count.
        scores = deviations / (date_count - 1)
        correction = 1.0
    else:
        scores = deviations / date_count
        correction = date_count / (date_count - 1)
    return np.diag(compute_long_run_covariance(scores, lag_count)) * correction


def _compute_shanken_errors(
    premiums: FloatArray, variances: FloatArray, factor_returns: FloatArray
) -> FloatArray:
    """Return standard errors with Shanken's correction for estimation error in the betas."""
    factor_covariance = np.atleast_2d(np.cov(factor_returns))
    factor_premiums = premiums[1:]
    squared_sharpe_ratio = factor_premiums @ np.linalg.pinv(factor_covariance) @ factor_premiums
    # The variance of each factor's mean is not scaled. The intercept has no such component.
    mean_variances = np.append(0, np.diag(factor_covariance)) / factor_returns.shape[1]
    corrected_variances = (1 + squared_sharpe_ratio) * (variances - mean_variances) + mean_variances
    with np.errstate(invalid="ignore"):
        return np.asarray(np.sqrt(corrected_variances))


def _build_date_count_error(
    cross_sections: CrossSections, date_count: int, min_asset_count: int
) -> CapmError:
    is_rolling = not cross_sections.has_look_ahead
    return CapmError(
        f"fama_macbeth() requires {_MIN_DATES} dates that have {min_asset_count} or more assets "
        f"with different betas, but the sample has {date_count}.",
        "Add assets, or use a window that gives more of them a beta."
        if is_rolling
        else "Add assets.",
    )
