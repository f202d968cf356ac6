"""The summary table of regression statistics, for full-sample and rolling fits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis import summary_notes
from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.labels import append_index_level, build_asset_index, label_dates
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.base import Estimate
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.results import FitResult, finalize_alpha
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.kernels import inference
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.loading_names import build_loading_names

_DATE_COLUMNS = ("start", "end")


def compute_summary_columns(result: FitResult, *, p_values: bool = True) -> dict[str, Any]:
    """Return the columns of `Fit.summary`, each with one value per asset."""
    sample, validation = result.sample, result.validation
    columns = compute_fit_statistics(
        sample, validation, result.ols, result.data, result.estimate, p_values=p_values
    )
    for name in _DATE_COLUMNS:
        columns[name] = label_dates(sample, columns[name])
    columns["note"] = summary_notes.format_asset_notes(sample, validation, columns["note"])
    return columns


def build_rolling_summary(result: RollingFitResult) -> pd.DataFrame:
    """Return the table of `Rolling.summary`, with one row per asset and date."""
    sample = result.sample
    columns = _compute_window_statistics(result)
    columns["note"] = summary_notes.build_window_notes(result, columns["note"])
    for name in _DATE_COLUMNS:
        columns[name] = label_dates(sample, columns[name])
    index, is_reported = build_window_index(result)
    table = pd.DataFrame(columns, index, copy=False)
    return table if is_reported.all() else table[is_reported]


def _compute_window_statistics(result: RollingFitResult) -> dict[str, Any]:
    """Return `compute_fit_statistics` for every window, computed in batches of assets."""
    sample = result.sample
    estimate = result.compute_estimate(compute_inference=True)
    column_names: list[str] = []

    def read_batch(
        ols: OLSResults, get_data: Callable[[], RegressionData], fits: slice
    ) -> list[Any]:
        batch_estimate = None if estimate is None else estimate.select_fits(fits)
        columns = compute_fit_statistics(sample, result.validation, ols, get_data(), batch_estimate)
        column_names[:] = columns.keys()  # Every batch has the same columns.
        return list(columns.values())

    column_values = result.windows.measure_in_batches(sample.data, read_batch)
    return dict(zip(column_names, column_values, strict=True))


def build_window_index(result: RollingFitResult) -> tuple[pd.MultiIndex, BoolArray]:
    """Return the (asset, date) label of each window, and whether the window is reported."""
    sample, windows = result.sample, result.windows
    dates = sample.calendar.labels[windows.bounds.result_indices]
    period_indices = windows.period_indices
    asset_indices = np.repeat(np.arange(sample.asset_count, dtype=np.int32), windows.fit_counts)

    # A row after the last step has no date. A row that is not on the calendar repeats the
    # previous window.
    has_date = period_indices < len(dates)
    is_new_period = np.diff(period_indices, prepend=-1) != 0
    is_new_asset = np.diff(asset_indices, prepend=-1) != 0
    is_reported = has_date & (is_new_period | is_new_asset)

    date_indices = np.minimum(period_indices, len(dates) - 1)
    asset_index = build_asset_index(sample)
    return append_index_level(asset_index, asset_indices, dates, date_indices, "date"), is_reported


def compute_term_errors(sample: Sample, ols: OLSResults, data: RegressionData) -> FloatArray:
    """Return the OLS standard errors for the `cov` option: a row for alpha, then one per slope."""
    options = sample.options
    return inference.compute_standard_errors(
        ols, lambda: data, options.cov, options.covariance_lags
    )


def compute_fit_statistics(
    sample: Sample,
    validation: ValidationResult,
    ols: OLSResults,
    data: RegressionData,
    estimate: Estimate | None,
    *,
    p_values: bool = True,
) -> dict[str, Any]:
    """Return the summary's columns as numeric arrays with one value per fit.

    "start" and "end" hold calendar indices, and "note" holds the codes of `summary_notes`.
    `estimate` is None if the estimator is least squares. If `p_values` is False, the columns that
    need the t distribution are omitted.
    """
    estimator = get_estimator(sample.options)
    residual_df = inference.compute_degrees_of_freedom(ols)
    ols_alpha_se, ols_beta_se, *factor_errors = compute_term_errors(sample, ols, data)
    if estimate is None:
        regression = ols
        beta = ols.beta
        beta_se = ols_beta_se
        alpha_se = ols_alpha_se
        raw_columns = {}
    else:
        regression = estimator.build_regression(ols, estimate)
        beta = _mask_undefined_fits(estimate.beta, ols.beta)
        beta_se = _mask_undefined_fits(estimate.beta_se, beta)
        alpha_se = _mask_undefined_fits(estimate.alpha_se, beta)
        raw_columns = {"raw_beta": ols.beta, "raw_beta_se": ols_beta_se}

    alpha = finalize_alpha(regression.alpha, sample, validation)
    validation.require_valid_standard_errors()
    if summary_notes.describe_missing_annual_alpha(sample):
        annual_alpha = np.full(len(alpha), np.nan)
    else:
        annual_alpha = finalize_alpha(alpha, sample, validation, annualize=True)

    with np.errstate(all="ignore"):
        # Shrinkage adds no evidence that beta differs from zero, so the OLS beta is tested.
        beta_t = ols.beta / ols_beta_se if estimator.is_shrinkage else beta / beta_se
        alpha_t = alpha / alpha_se
    beta_test_columns, alpha_test_columns = {}, {}
    if p_values:
        beta_margin = inference.compute_critical_value(residual_df) * beta_se
        beta_test_columns = {
            "beta_p": inference.compute_p_values(beta_t, residual_df),
            "beta_low": beta - beta_margin,
            "beta_high": beta + beta_margin,
        }
        alpha_test_columns = {"alpha_p": inference.compute_p_values(alpha_t, residual_df)}
    start_indices, end_indices = _find_date_bounds(sample, ols, data)
    return {
        "beta": beta,
        "beta_se": beta_se,
        "beta_t": beta_t,
        **beta_test_columns,
        **_compute_loading_columns(sample, ols, factor_errors),
        "alpha": alpha,
        "alpha_se": alpha_se,
        "alpha_t": alpha_t,
        **alpha_test_columns,
        "alpha_annual": annual_alpha,
        "r2": regression.r2,
        "adj_r2": 1 - (1 - regression.r2) * (ols.n - 1) / residual_df,
        "corr": ols.corr,
        "vol_ratio": ols.vol_ratio,
        "resid_vol": np.sqrt(regression.residual_ss / residual_df),
        "n": ols.rows_used.astype(np.int64),
        "start": start_indices,
        "end": end_indices,
        **raw_columns,
        "note": summary_notes.compute_note_codes(ols, beta, np.isnan(ols_alpha_se + ols_beta_se)),
    }


def _compute_loading_columns(
    sample: Sample, ols: OLSResults, standard_errors: list[FloatArray]
) -> dict[str, FloatArray]:
    """Return each factor's loading and its t statistic."""
    columns = {}
    name_pairs = build_loading_names(sample.term_names[1:])
    for factor_index, (loading_name, t_name) in enumerate(name_pairs):
        loadings = ols.get_slope(1 + factor_index)
        columns[loading_name] = loadings
        with np.errstate(all="ignore"):
            columns[t_name] = loadings / standard_errors[factor_index]
    return columns


def _mask_undefined_fits(values: FloatArray | None, beta: FloatArray) -> FloatArray:
    """Return `values` with NaN where `beta` is not finite, or all NaN if `values` is None."""
    if values is None:
        return np.full(len(beta), np.nan)
    return np.where(np.isfinite(beta), values, np.nan)


def _find_date_bounds(
    sample: Sample, ols: OLSResults, data: RegressionData
) -> tuple[IntArray, IntArray]:
    """Return the calendar indices of each fit's first and last observation, or -1 if none."""
    row_counts = np.where(ols.rows_used > 0, data.length, 0)
    fitted_data = data.slice_rows(np.zeros_like(row_counts), row_counts)
    first_rows, last_rows = fitted_data.find_complete_bounds()
    start_indices = sample.layout.find_date_indices(data, first_rows)
    end_indices = sample.layout.find_date_indices(data, last_rows)
    return start_indices.astype(np.int32), end_indices.astype(np.int32)
