"""Risk-adjusted performance and market-timing measures.

docs/methodology/fund-measures.md defines each one.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.analysis.summary import compute_term_errors
from pandas_capm.estimators.ols import select_market_side
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.inference import compute_degrees_of_freedom
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.kernels.residuals import refine_residual_ss
from pandas_capm.loading_names import build_loading_names

# A total loss has a log return of -inf. This floor keeps sums finite, and still converts to -100%.
_MIN_LOG_RETURN = -1e100


def compute_performance_columns(result: FitResult) -> dict[str, FloatArray]:
    """Return the columns of `Fit.performance`, each with one value per asset."""
    result.require_ols("performance()", allows_factors=True)
    sample, data, ols = result.sample, result.data, result.ols
    periods_per_year = sample.require_periods_per_year("performance()")
    market = data.x[0]
    # The benchmark is the market's total return, on only the rows that have every regressor.
    benchmark = np.where(np.isnan(data.x).any(axis=0), np.nan, sample.market_total_returns)

    with np.errstate(all="ignore"):
        asset_logs = _compute_log_returns(result, data.y)
        columns = {
            **_compute_risk_adjusted_measures(result, benchmark, periods_per_year),
            **_compute_active_measures(result, asset_logs, benchmark, periods_per_year),
            "up_beta": fit_ols(select_market_side(data, 1), sample.min_obs).beta,
            "down_beta": fit_ols(select_market_side(data, -1), sample.min_obs).beta,
            **_fit_timing_model(result, "tm", market**2),  # Treynor-Mazuy
            **_fit_timing_model(result, "hm", np.maximum(0, -market)),  # Henriksson-Merton
            "up_capture": _compute_capture_ratio(result, asset_logs, benchmark, benchmark > 0),
            "down_capture": _compute_capture_ratio(result, asset_logs, benchmark, benchmark < 0),
        }
    for term_index, (name, _) in enumerate(build_loading_names(sample.term_names[1:]), start=1):
        columns[name] = ols.get_slope(term_index)

    has_no_fit = np.isnan(ols.beta)
    return {name: np.where(has_no_fit, np.nan, values) for name, values in columns.items()}


def _compute_risk_adjusted_measures(
    result: FitResult, benchmark: FloatArray, periods_per_year: float
) -> dict[str, FloatArray]:
    """Return beta, Jensen's alpha, and the ratios of excess return to risk."""
    sample, data, ols = result.sample, result.data, result.ols
    sqrt_periods = periods_per_year**0.5
    excess_logs = _compute_log_returns(result, data.compute_excess_returns())
    mean_excess_log = _compute_log_moments(result, excess_logs, benchmark).mean_y
    annual_excess_return = sample.units.return_unit.from_log(mean_excess_log * periods_per_year)
    residual_volatility = np.sqrt(ols.residual_ss / compute_degrees_of_freedom(ols))
    jensen_alpha = result.compute_alpha(annualize=True)
    result.validation.require_valid_standard_errors()
    alpha_se = compute_term_errors(sample, ols, data)[0]
    return {
        "beta": ols.beta,
        "jensen_alpha": jensen_alpha,
        "alpha_t": ols.alpha / alpha_se,
        "treynor": _compute_ratio(annual_excess_return, ols.beta),
        "sharpe": _compute_ratio(ols.mean_y, _compute_response_std(ols)) * sqrt_periods,
        "appraisal_ratio": _compute_ratio(ols.alpha, residual_volatility) * sqrt_periods,
    }


def _compute_active_measures(
    result: FitResult, asset_logs: FloatArray, benchmark: FloatArray, periods_per_year: float
) -> dict[str, FloatArray]:
    """Return the annual measures of the asset's return relative to `benchmark`."""
    data = result.data
    # The kernels subtract rf from the response, so this response is the active return.
    active_fit = fit_ols(replace(data, x=data.x[:1], rf=benchmark))
    tracking_error = _compute_response_std(active_fit) * periods_per_year**0.5
    log_moments = _compute_log_moments(result, asset_logs, benchmark)
    asset_return, benchmark_return = _compound_means(result, log_moments, periods_per_year)
    active_premium = asset_return - benchmark_return
    return {
        "tracking_error": tracking_error,
        "active_premium": active_premium,
        "information_ratio": _compute_ratio(active_premium, tracking_error),
    }


def _fit_timing_model(
    result: FitResult, prefix: str, timing_regressor: FloatArray
) -> dict[str, FloatArray]:
    """Refit with `timing_regressor` after the market. Its slope is gamma."""
    sample = result.sample
    market, *factors = result.data.x
    timing_data = result.data.replace_regressors(market, timing_regressor, *factors)
    timing_fit = fit_ols(timing_data, sample.min_obs)
    refine_residual_ss(timing_data, timing_fit)
    gamma = timing_fit.get_slope(1)
    _alpha_se, _beta_se, gamma_se = compute_term_errors(sample, timing_fit, timing_data)[:3]
    return {
        f"{prefix}_alpha": timing_fit.alpha,
        f"{prefix}_beta": timing_fit.beta,
        f"{prefix}_gamma": gamma,
        f"{prefix}_gamma_t": gamma / gamma_se,
    }


def _compute_capture_ratio(
    result: FitResult, asset_logs: FloatArray, benchmark: FloatArray, row_mask: BoolArray
) -> FloatArray:
    """Divide the asset's geometric mean return by the benchmark's, on the rows of `row_mask`."""
    unit = result.sample.units.return_unit
    log_moments = _compute_log_moments(result, asset_logs, np.where(row_mask, benchmark, np.nan))
    asset_mean, benchmark_mean = _compound_means(result, log_moments, 1)
    return _compute_ratio(unit.to_simple(asset_mean), unit.to_simple(benchmark_mean))


def _compute_log_returns(result: FitResult, returns: FloatArray) -> FloatArray:
    return np.maximum(result.sample.units.return_unit.to_log(returns), _MIN_LOG_RETURN)


def _compute_log_moments(
    result: FitResult, asset_logs: FloatArray, benchmark: FloatArray
) -> OLSResults:
    """Regress `asset_logs` on log `benchmark`, to get their means on the rows they share."""
    benchmark_logs = _compute_log_returns(result, benchmark)
    return fit_ols(result.data.replace_response(asset_logs).replace_regressors(benchmark_logs))


def _compound_means(
    result: FitResult, log_moments: OLSResults, period_count: float
) -> tuple[FloatArray, FloatArray]:
    """Compound the asset's and the benchmark's geometric mean over `period_count` periods."""
    unit = result.sample.units.return_unit
    asset_return = unit.from_log(log_moments.mean_y * period_count)
    benchmark_return = unit.from_log(log_moments.get_mean(0) * period_count)
    return asset_return, benchmark_return


def _compute_response_std(ols: OLSResults) -> FloatArray:
    """Return the standard deviation of each fit's response, or 0 if it is rounding error."""
    is_constant = np.isnan(ols.r2) & (ols.residual_ss == 0)
    return np.where(is_constant, 0.0, np.sqrt(ols.total_ss / (ols.n - 1)))


def _compute_ratio(numerators: FloatArray, denominators: FloatArray) -> FloatArray:
    """Divide, with NaN where the denominator is 0."""
    return np.where(denominators == 0, np.nan, numerators / denominators)
