"""Decompose each asset's return and variance by source, on the asset's own observations.

The decomposition is ``return = rf + sum(loading * factor) + rest``. The sources are rf, the market
and the factors. The parts are the sources, "rest" and "total".
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from pandas_capm.analysis.annualization import resolve_horizon
from pandas_capm.analysis.assumptions import attach_assumptions
from pandas_capm.data.labels import append_index_level, build_asset_index
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.regression_data import NO_RF, RegressionData


def build_attribution_table(result: FitResult, annualize: bool) -> pd.DataFrame:
    """Return the table of `Fit.attribution`, with one row per asset and part."""
    result.require_all_rows("attribution()")
    result.validation.require_valid_alpha()
    sample = result.sample
    horizon = resolve_horizon(sample, annualize, "attribution")

    source_data = _build_source_data(result.data)
    # The loading on rf is 1, or NaN for an asset without a beta.
    rf_loadings = np.where(np.isfinite(result.beta), 1.0, np.nan)
    loadings = np.vstack([rf_loadings, result.slopes])
    moments = _compute_moments(source_data, source_data.y)
    source_indices = range(moments.k)
    source_means = [moments.get_mean(index) for index in source_indices]
    cross_products = [moments.get_moment(index, moments.k) for index in source_indices]

    with np.errstate(all="ignore"):
        means = _split_total(moments.mean_y, source_means, loadings)
        sums_of_squares = _split_total(moments.total_ss, cross_products, loadings)
        if sample.units.looks_like_percent:
            cumulative = np.full(means.shape, np.nan)
            cumulative_description = (
                "none: the data look like percent, and their units are not declared"
            )
        else:
            unit = sample.units.return_unit
            cumulative = _split_cumulative_return(source_data, loadings, moments.n, unit)
            cumulative_description = (
                "compounded over the asset's observations, and split by Cariño's linking method"
            )
        columns = {
            "mean": horizon.period_count * means,
            "cumulative": cumulative,
            "variance": horizon.period_count * sums_of_squares / (moments.n - 1),
            "variance_share": sums_of_squares / moments.total_ss,
        }

    topics = {
        "Mean and variance": (
            f"{horizon.description}; a part's variance is its covariance with the total"
        ),
        "Cumulative": cumulative_description,
    }
    return attach_assumptions(_build_table(sample, columns), sample, result.validation, topics)


def _build_source_data(data: RegressionData) -> RegressionData:
    """Return data whose response is the total return, and whose regressors are the sources."""
    rf_by_row = np.broadcast_to(data.rf, data.x.shape[1])
    return replace(data, x=np.stack([rf_by_row, *data.x]), rf=NO_RF)


def _compute_moments(source_data: RegressionData, response: FloatArray) -> OLSResults:
    """Return the means and cross products of `response` and the sources, for each asset."""
    # The slopes are not used, so a constant source such as rf is allowed.
    return fit_ols(replace(source_data, y=response), strict=False)


def _split_total(
    total: FloatArray, source_values: list[FloatArray], loadings: FloatArray
) -> FloatArray:
    """Return a row per part: each source's value times its loading, the rest, and `total`."""
    contributions = loadings * source_values
    rest = total - contributions.sum(axis=0)
    has_no_fit = np.isnan(loadings[0])
    return np.vstack([contributions, rest, np.where(has_no_fit, np.nan, total)])


def _split_cumulative_return(
    source_data: RegressionData,
    loadings: FloatArray,
    observation_counts: FloatArray,
    unit: ReturnUnit,
) -> FloatArray:
    """Return each part's contribution to the compounded return, by Cariño's linking method.

    Each period's parts are scaled to sum to its log return, which makes them additive over time.
    Their totals are then scaled to sum to the compounded return. Where a return is 0, each scale
    factor is replaced by its limit.
    """
    returns = source_data.y
    log_returns = unit.to_log(returns)
    period_scales = np.where(returns == 0, 1 / unit.scale, log_returns / returns)

    # sum(source * scale) is their centered cross product plus n times the product of their means.
    moments = _compute_moments(source_data, period_scales)
    scaled_source_sums = [
        moments.get_moment(index, moments.k) + moments.n * moments.get_mean(index) * moments.mean_y
        for index in range(moments.k)
    ]
    log_total = observation_counts * _compute_moments(source_data, log_returns).mean_y
    total_scale = np.where(log_total == 0, unit.scale, unit.from_log(log_total) / log_total)
    return total_scale * _split_total(log_total, scaled_source_sums, loadings)


def _build_table(sample: Sample, columns: dict[str, FloatArray]) -> pd.DataFrame:
    """Arrange arrays of shape (part_count, asset_count) with one row per asset and part."""
    part_names = ["rf", *sample.term_names, "rest", "total"]
    part_labels = pd.Index(part_names, dtype=object, tupleize_cols=False)
    row_count = sample.asset_count * len(part_names)
    asset_indices, part_indices = np.divmod(np.arange(row_count), len(part_names))
    index = append_index_level(
        build_asset_index(sample), asset_indices, part_labels, part_indices, "part"
    )
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index)
