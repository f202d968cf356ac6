"""The order of the stages, which is the same for every layout and every interface.

`build_sample` turns a call's inputs into a validated sample, and `fit_sample` or `fit_rolling`
fits it. Each stage returns a new value and changes none of its arguments.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from pandas_capm.data.findings import Finding
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.return_unit import DECIMAL
from pandas_capm.data.sample import ValidatedSample
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.results import FitResult, fit_estimator
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.estimators.windows import FullSampleWindow
from pandas_capm.preprocessing.alignment import align_to_calendar
from pandas_capm.preprocessing.calendars import normalize_calendars
from pandas_capm.preprocessing.conversion import convert_units
from pandas_capm.preprocessing.excess_inputs import resolve_excess_market
from pandas_capm.preprocessing.excess_returns import compute_excess_returns
from pandas_capm.preprocessing.planning import plan_alignment
from pandas_capm.preprocessing.regressors import align_regressors
from pandas_capm.preprocessing.resampling import resample_returns
from pandas_capm.preprocessing.returns import compute_returns, compute_standalone_returns
from pandas_capm.preprocessing.sample_period import select_sample_period
from pandas_capm.preprocessing.target_periods import build_target_periods, check_can_resample
from pandas_capm.timeseries.window_bounds import WindowSpec, compute_window_bounds
from pandas_capm.validation import analysis_policy, detectors, exclusions, policy, requirements
from pandas_capm.validation.context import InputContext, SampleContext
from pandas_capm.validation.evaluation import evaluate_findings, raise_if_no_fit_remains
from pandas_capm.validation.price_anomalies import find_block_anomalies
from pandas_capm.validation.rate_levels import check_annual_rate_bounds
from pandas_capm.validation.series_statistics import (
    compute_block_statistics,
    compute_input_statistics,
)
from pandas_capm.validation.units import infer_units
from pandas_capm.validation.window_evaluation import evaluate_window_findings


def build_sample(
    raw_inputs: ModelInputs,
    options: FitOptions,
    *,
    requires_scale: bool = True,
    is_check: bool = False,
) -> ValidatedSample:
    """Convert inputs to aligned excess returns, and choose an action for each finding.

    `requires_scale` is False for a result that is the same for percent and decimals, as R² is.
    If `is_check`, assets in the wrong units are listed as findings instead of stopping the call.
    """
    # Validate the series as the caller passed them.
    statistics = compute_input_statistics(raw_inputs)
    units = infer_units(raw_inputs, statistics, options)
    input_context = InputContext(raw_inputs, statistics, units, options, requires_scale)
    findings = detectors.detect_input_findings(input_context)
    findings, units = policy.apply_input_policy(findings, input_context, is_check=is_check)

    # Convert them to returns of one frequency and one unit.
    source_inputs = normalize_calendars(raw_inputs, statistics)
    inputs, plan = plan_alignment(source_inputs, options)
    inputs = convert_units(inputs, options.units)
    inputs = resolve_excess_market(inputs, plan, options)
    source_market = inputs.market
    inputs = compute_returns(inputs, plan, options)
    inputs = resample_returns(inputs, source_market, plan, units, options.date_range.as_of)

    # Pair them by date, and subtract rf.
    aligned = align_to_calendar(inputs, plan, units, options)
    aligned = select_sample_period(aligned, source_market.dates, options)
    check_annual_rate_bounds(inputs.rf_annual)
    regressors = align_regressors(aligned, units.return_unit, options)
    sample = compute_excess_returns(aligned, regressors, plan, units, statistics, options)

    # Validate the pairs, and apply `accept` and `exclude` to all findings.
    context = SampleContext(sample, source_inputs, source_market, plan, aligned, regressors)
    findings = findings + detectors.detect_sample_findings(context)
    return policy.apply_sample_policy(findings, context)


def build_window_sample(raw_inputs: ModelInputs, options: FitOptions) -> ValidatedSample:
    """Like `build_sample`, for windows, none of which may depend on a later row."""
    return build_sample(replace(raw_inputs, is_for_windows=True), options)


def validate_full_sample(
    validated: ValidatedSample, *, raise_if_all_rejected: bool = True
) -> ValidatedSample:
    """Determine which assets are rejected in a full-sample fit."""
    estimator = get_estimator(validated.sample.options)
    requirements.check_estimator_requirements(validated, estimator)
    sample, validation = policy.exclude_outliers(validated)
    if not validation.decisions:
        return ValidatedSample(sample, validation)
    validation = evaluate_findings(FullSampleWindow(sample), validation)
    if raise_if_all_rejected:
        raise_if_no_fit_remains(sample, validation)
    return ValidatedSample(sample, validation)


def fit_sample(
    validated: ValidatedSample,
    *,
    compute_inference: bool = True,
    raise_if_all_rejected: bool = True,
) -> FitResult:
    """Fit each asset on the full sample. A rejected asset's results are NaN.

    Without `compute_inference`, only beta may be read.
    """
    validated = validate_full_sample(validated, raise_if_all_rejected=raise_if_all_rejected)
    estimator = get_estimator(validated.sample.options)
    result = fit_estimator(validated, estimator, compute_inference=compute_inference)
    if result.ols.k > 1 and (result.ols.dropped > 1).any():
        requirements.check_factor_collinearity(result.sample)
    validation = policy.apply_fit_policy(detectors.detect_fit_findings(result), result)
    return result if validation is result.validation else replace(result, validation=validation)


def fit_rolling(
    validated: ValidatedSample, spec: WindowSpec, *, is_for_next_period: bool = False
) -> RollingFitResult:
    """Set up a fit for each window. A rejected window's results are NaN.

    If `is_for_next_period`, each window is reported for the dates after it, whose returns it is
    to explain.
    """
    sample, validation = validated
    estimator = get_estimator(sample.options)
    if spec.halflife:
        requirements.check_ewm_options(sample.options, estimator)
    if isinstance(spec.length, int):
        requirements.check_window_length(spec.length, estimator)
    exclusions.check_no_outlier_exclusion(
        sample.options, "cannot be used with windows, because later rows would decide it."
    )
    requirements.check_factor_collinearity(sample)
    requirements.check_estimator_requirements(validated, estimator)

    bounds = compute_window_bounds(
        spec, sample.calendar, sample.min_obs, estimator.min_window_share
    )
    if is_for_next_period:
        bounds = bounds.shift_to_next_period(len(sample.calendar))
    filtered_sample = replace(sample, data=estimator.select_rows(sample.data))
    windows = RollingWindows.from_bounds(filtered_sample, bounds)

    if validation.decisions:
        validation = evaluate_window_findings(windows, validation)
        windows = replace(windows, rejected_mask=validation.rejected_mask)
    has_step = spec.step not in (None, 1)
    return RollingFitResult(windows, sample, validation, estimator, has_step)


def build_returns(
    prices: SeriesBlock, adjusted_names: frozenset[Hashable], options: FitOptions
) -> tuple[SeriesBlock, list[Finding]]:
    """Convert prices that have no market to returns. Also return the findings to warn about."""
    prices = replace(prices, is_prices=True)
    statistics = compute_block_statistics(prices)
    periods = None
    if options.freq is not None:
        check_can_resample(prices, options.freq, options)
        periods = build_target_periods([prices], options.freq, options)
    warnings = []
    if periods is not None:
        anomalies = find_block_anomalies(prices, statistics, DECIMAL, adjusted_names)
        warnings = analysis_policy.select_resampling_warnings(anomalies)
    return compute_standalone_returns(prices, periods, options), warnings
