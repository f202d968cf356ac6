"""Checks that a sample meets the requirements of an estimator or a kind of window."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.options import FitOptions
from pandas_capm.data.sample import Sample, ValidatedSample
from pandas_capm.errors import CapmError, Fix
from pandas_capm.estimators.base import Estimator
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.validation import thresholds

# A term that explains less than this share of a collinear factor is not named in the message.
_MIN_REPORTED_VARIANCE_SHARE = 1e-9


def check_estimator_requirements(validated: ValidatedSample, estimator: Estimator) -> None:
    """Raise CapmError unless the sample has the frequency, units and rf that are required."""
    if estimator.requires_daily_data:
        check_daily_data(validated.sample, f"the method {estimator.name!r}")
    if estimator.requires_scale:
        validated.sample.units.require_known_scale(f"the method {estimator.name!r}")
    if estimator.requires_rf_level:
        validated.validation.require_valid_alpha()


def check_daily_data(sample: Sample, operation_name: str) -> None:
    """Raise CapmError unless the returns are daily."""
    if _is_daily(sample):
        return
    calendar = sample.calendar
    fixes = [] if calendar.is_dated else [Fix("periods_per_year", 252, "if they are daily")]
    raise CapmError(
        f"{operation_name} requires daily returns, and these are {calendar.frequency.description}.",
        "Use daily data.",
        *fixes,
    )


def _is_daily(sample: Sample) -> bool:
    if sample.calendar.is_dated:
        return sample.calendar.frequency.code == "D"
    periods_per_year = sample.options.periods_per_year
    if periods_per_year:
        return (
            thresholds.MIN_DAILY_PERIODS_PER_YEAR
            <= periods_per_year
            <= thresholds.MAX_DAILY_PERIODS_PER_YEAR
        )
    sizes = np.abs(sample.compute_market_by_date(strict=False)) / sample.units.apparent_unit.scale
    sizes = sizes[~np.isnan(sizes)]
    if len(sizes) < thresholds.MIN_UNDATED_DAILY_OBS:
        return False
    return float(np.median(sizes)) < thresholds.MAX_DAILY_MEDIAN_ABS_RETURN


def check_ewm_options(options: FitOptions, estimator: Estimator) -> None:
    """Raise CapmError for standard errors or a method that exponential weights do not support."""
    if options.cov != "classical":
        option, value = "cov", options.cov
    elif not estimator.supports_ewm:
        option, value = "method", options.method
    else:
        return
    raise CapmError(
        "cannot be used with ewm().",
        "Use rolling() or expanding().",
        Fix(option, None),
        subject=(option, value),
    )


def check_window_length(row_count: int, estimator: Estimator) -> None:
    """Raise CapmError if the estimator can have no result in a window of `row_count` rows."""
    min_row_count = estimator.min_window_length
    if row_count < min_row_count:
        raise CapmError(
            f"requires a window of at least {min_row_count} periods; got {row_count}.",
            "Use a longer window, or expanding().",
            subject=("method", estimator.name),
        )


def check_factor_collinearity(sample: Sample) -> None:
    """Raise CapmError if a factor is constant or collinear over the whole sample, and name it."""
    if len(sample.term_names) == 1:
        return
    terms = sample.data.x
    full_fit = _regress_term(sample, 0, len(terms))
    factor_index = int(full_fit.dropped[0]) - 1
    if factor_index < 1 or full_fit.n[0] <= len(terms):
        return

    fit = _regress_term(sample, factor_index, factor_index)
    if np.isnan(fit.r2[0]):
        problem = "is constant"
    else:
        min_explained_ss = _MIN_REPORTED_VARIANCE_SHARE * fit.total_ss[0]
        names = [
            repr(sample.term_names[index])
            for index in range(factor_index)
            if fit.get_slope(index)[0] ** 2 * fit.get_moment(index, index)[0] > min_explained_ss
        ]
        problem = f"is collinear with {' and '.join(names)}"
    raise CapmError(
        f"the factor {sample.term_names[factor_index]!r} {problem}.", "Remove it from the factors."
    )


def _regress_term(sample: Sample, term_index: int, regressor_count: int) -> OLSResults:
    """Regress one term on the first `regressor_count` terms, over rows that have every term."""
    terms = sample.data.x
    response: FloatArray = np.where(np.isnan(terms).any(axis=0), np.nan, terms[term_index])
    data = RegressionData.from_arrays(response[None], terms[:regressor_count])
    return fit_ols(replace(data, noise=sample.data.noise), strict=False)
