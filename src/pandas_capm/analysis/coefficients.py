"""The table of alpha and the slopes with their inference, for full-sample and rolling fits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.summary import (
    build_window_index,
    compute_fit_statistics,
    compute_term_errors,
)
from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.labels import append_index_level, build_asset_index
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.base import Estimate
from pandas_capm.estimators.results import FitResult, finalize_alpha
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.kernels import inference
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import RegressionData

_COLUMN_NAMES = ("estimate", "se", "t", "p", "low", "high")


def build_coefficients(result: FitResult) -> pd.DataFrame:
    """Return the table of `Fit.coefficients`, with one row per asset and term."""
    sample = result.sample
    columns = _compute_columns(sample, result.validation, result.ols, result.data, result.estimate)
    return _build_table(sample, build_asset_index(sample), columns)


def build_rolling_coefficients(result: RollingFitResult) -> pd.DataFrame:
    """Return the table of `Rolling.coefficients`, with one row per asset, date and term."""
    sample = result.sample
    estimate = result.compute_estimate(compute_inference=True)

    def read_batch(
        ols: OLSResults, get_data: Callable[[], RegressionData], fits: slice
    ) -> list[FloatArray]:
        batch_estimate = None if estimate is None else estimate.select_fits(fits)
        columns = _compute_columns(sample, result.validation, ols, get_data(), batch_estimate)
        # `measure_in_batches` requires 1-D arrays, so each column is split by term.
        return [term_values for column in columns for term_values in column]

    arrays = result.windows.measure_in_batches(sample.data, read_batch)
    window_index, is_reported = build_window_index(result)
    term_count = 1 + len(sample.term_names)  # including alpha
    columns = [
        np.stack(arrays[start : start + term_count])[:, is_reported]
        for start in range(0, len(arrays), term_count)
    ]
    return _build_table(sample, window_index[is_reported], columns)


def _compute_columns(
    sample: Sample,
    validation: ValidationResult,
    ols: OLSResults,
    data: RegressionData,
    estimate: Estimate | None,
) -> list[FloatArray]:
    """Return an array of shape (term_count, fit_count) for each of `_COLUMN_NAMES`."""
    residual_df = inference.compute_degrees_of_freedom(ols)
    if estimate is None:
        alpha = finalize_alpha(ols.alpha, sample, validation)
        validation.require_valid_standard_errors()
        slopes = [ols.get_slope(term_index) for term_index in range(ols.k)]
        coefficients = np.stack([alpha, *slopes])
        standard_errors = compute_term_errors(sample, ols, data)
        t_statistics, p_values = inference.run_t_test(coefficients, standard_errors, residual_df)
    else:
        # Only least squares supports factors, so the terms are alpha and beta.
        statistics = compute_fit_statistics(sample, validation, ols, data, estimate)
        coefficients = np.stack([statistics["alpha"], statistics["beta"]])
        standard_errors = np.stack([statistics["alpha_se"], statistics["beta_se"]])
        t_statistics = np.stack([statistics["alpha_t"], statistics["beta_t"]])
        p_values = np.stack([statistics["alpha_p"], statistics["beta_p"]])
    margins = inference.compute_critical_value(residual_df) * standard_errors
    lower_bounds = coefficients - margins
    upper_bounds = coefficients + margins
    return [coefficients, standard_errors, t_statistics, p_values, lower_bounds, upper_bounds]


def _build_table(
    sample: Sample, fit_labels: pd.Index[Any], columns: list[FloatArray]
) -> pd.DataFrame:
    """Arrange the result of `_compute_columns` with one row per fit and term."""
    term_labels = pd.Index(["alpha", *sample.term_names], dtype=object, tupleize_cols=False)
    row_count = len(fit_labels) * len(term_labels)
    fit_indices, term_indices = np.divmod(np.arange(row_count), len(term_labels))
    index = append_index_level(fit_labels, fit_indices, term_labels, term_indices, "term")
    flat_columns = {
        name: values.T.ravel() for name, values in zip(_COLUMN_NAMES, columns, strict=True)
    }
    return pd.DataFrame(flat_columns, index, copy=False)
