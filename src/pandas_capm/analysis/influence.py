"""Find the observations that have the largest leave-one-out effect on beta or alpha."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.data.labels import append_index_level, build_asset_index
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels import inference
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.influence import compute_leave_one_out_effects

# Indices of the regression's terms.
_ALPHA_TERM = 0
_BETA_TERM = 1


def build_influence_table(result: FitResult, top: int, by: str) -> pd.DataFrame:
    """Return the table of `Fit.influence`, with up to `top` dates per asset."""
    sample, data, ols = result.sample, result.data, result.ols
    if not (result.estimator.is_shrinkage or result.estimator.is_least_squares):
        result.require_ols("influence()")
    if by == "alpha":
        result.validation.require_valid_alpha()

    beta_effects = compute_leave_one_out_effects(data, ols, _BETA_TERM).ravel()
    if result.validation.alpha_finding is None:
        alpha_effects = compute_leave_one_out_effects(data, ols, _ALPHA_TERM).ravel()
    else:
        alpha_effects = np.full(len(beta_effects), np.nan)
    asset_indices, rows = _select_influential_rows(result, alpha_effects, beta_effects, top, by)

    selected_data = data.select_series(asset_indices)
    y_indices = selected_data.y_start + rows
    x_indices = selected_data.x_start + rows
    # Shrinkage by a fixed weight scales each effect. Vasicek's weight depends on the data, so
    # its adjustment is the identity and the table shows the OLS beta.
    weight, shift = result.estimator.adjustment
    betas = weight * ols.beta[asset_indices] + shift
    beta_changes = weight * beta_effects[y_indices]
    columns = {
        "asset_return": data.y.ravel()[y_indices],
        "market_return": sample.market_total_returns[x_indices],
        "beta_without": betas - beta_changes,
        "beta_change": beta_changes,
        "alpha_change": alpha_effects[y_indices],
    }
    date_indices = sample.layout.find_date_indices(selected_data, rows)
    index = append_index_level(
        build_asset_index(sample), asset_indices, sample.calendar.timestamps, date_indices, "date"
    )
    return pd.DataFrame(columns, index)


def _select_influential_rows(
    result: FitResult, alpha_effects: FloatArray, beta_effects: FloatArray, top: int, by: str
) -> tuple[IntArray, IntArray]:
    """Return the asset index of each selected observation, and its row within that asset.

    The effects are indexed like the flattened `result.data.y`.
    """
    data, ols = result.data, result.ols
    residual_df = inference.compute_degrees_of_freedom(ols)
    standard_errors = inference.compute_classical_errors(ols, residual_df)
    starts = data.y_start.tolist()
    stops = (data.y_start + data.length).tolist()

    rows_by_asset = []
    for asset_index, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        alpha_sizes = np.abs(alpha_effects[start:stop])
        beta_sizes = np.abs(beta_effects[start:stop])
        if by == "alpha":
            scores = alpha_sizes
        elif by == "beta":
            scores = beta_sizes
        else:
            # Measure each effect in standard errors, so that the two are comparable.
            with np.errstate(all="ignore"):
                scores = np.fmax(
                    alpha_sizes / standard_errors[_ALPHA_TERM, asset_index],
                    beta_sizes / standard_errors[_BETA_TERM, asset_index],
                )
        rows_by_asset.append(_find_largest_indices(scores, top))

    row_counts = [len(rows) for rows in rows_by_asset]
    return np.repeat(np.arange(data.series_count), row_counts), np.concatenate(rows_by_asset)


def _find_largest_indices(scores: FloatArray, max_count: int) -> IntArray:
    """Return the indices of up to `max_count` scores, largest first, ignoring NaN."""
    sort_keys = -scores  # NumPy sorts in ascending order, with NaN last.
    if len(scores) > max_count:
        indices = np.argpartition(sort_keys, max_count)[:max_count]
    else:
        indices = np.arange(len(scores))
    indices = indices[np.argsort(sort_keys[indices], kind="stable")]
    return indices[~np.isnan(scores[indices])]
