"""Describe the data and the method behind a result, as a dict from topic to text."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.presets import ADJUSTMENTS, Preset
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import BoolArray, compute_prefix_sums
from pandas_capm.timeseries.frequency import WEEKDAYS, format_day
from pandas_capm.timeseries.time_index import DAILY
from pandas_capm.validation.reporting import summarize_findings


def describe_fit_assumptions(result: FitResult) -> dict[str, str]:
    """Return the value of `Fit.assumptions`."""
    sample, validation = result.sample, result.validation
    fit_topics = {
        "Rows left out": _describe_omitted_rows(result),
        "Findings": summarize_findings(validation),
    }
    topics = describe_data_assumptions(sample, validation, _describe_method(sample), fit_topics)
    return {"Dates": _describe_dates(result)} | topics


def describe_data_assumptions(
    sample: Sample,
    validation: ValidationResult,
    method: str = "",
    fit_topics: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Return the assumptions that every analysis of `sample` shares, without empty topics.

    `method` is the text of the topic "Method". `fit_topics` are inserted before "Remarks".
    """
    date_range = sample.options.date_range
    topics = {
        "Frequency": _describe_frequency(sample),
        "Units": _describe_units(sample),
        "Market": _describe_market(sample),
        "Risk-free": _describe_risk_free_rate(sample, validation),
        "Factors": ", ".join(map(str, sample.term_names[1:])),
        "Method": method,
        "From": "" if date_range.start is None else format_day(date_range.start),
        "As of": "" if date_range.as_of is None else format_day(date_range.as_of),
        **(fit_topics or {}),
        "Remarks": " ".join(sample.notes),
    }
    return {topic: text for topic, text in topics.items() if text}


def attach_assumptions(
    table: pd.DataFrame,
    sample: Sample,
    validation: ValidationResult,
    analysis_topics: dict[str, str],
) -> pd.DataFrame:
    """Store `analysis_topics` and the data's assumptions in `table.attrs`, and return `table`."""
    estimator_name = get_estimator(sample.options).name
    method = "" if estimator_name == OLS.name else estimator_name
    data_topics = describe_data_assumptions(sample, validation, method)
    table.attrs["assumptions"] = analysis_topics | data_topics
    return table


def _describe_dates(result: FitResult) -> str:
    """Describe the range from the first observation of any asset to the last of any asset."""
    sample, data = result.sample, result.data
    if not sample.calendar.is_dated:
        return "none; rows are paired by position or label"
    first_rows, last_rows = data.find_complete_bounds()
    # An asset without observations has the index -1.
    start_indices = sample.layout.find_date_indices(data, first_rows)
    end_index = sample.layout.find_date_indices(data, last_rows).max()
    if end_index < 0:
        return "no usable observations"
    start_index = start_indices[start_indices >= 0].min()
    return sample.calendar.select_rows(np.array([start_index, end_index])).format_range()


def _describe_frequency(sample: Sample) -> str:
    """Describe the frequency. Worksheet functions read its name up to the first comma."""
    calendar = sample.calendar
    is_freq_requested = bool(sample.options.freq)
    text = calendar.frequency.description if calendar.is_dated else "unknown"
    if is_freq_requested and calendar.frequency.code == "W" and not calendar.is_start_dated:
        text += f" to {WEEKDAYS[calendar.modal_weekday].title()}"
    if sample.periods_per_year:
        text += f", {sample.periods_per_year:g} periods per year"
    if is_freq_requested:
        text += "; partial periods dropped"
    if is_freq_requested and sample.options.uses_own_period_close and calendar.frequency != DAILY:
        text += "; each series closes a period on its own last trading day"
    return text


def _describe_units(sample: Sample) -> str:
    declared = sample.options.units
    if declared.assets == declared.market == "prices":
        return "prices, aligned and then converted to simple returns"
    if declared.is_per_role:
        return (
            f"the assets are {_describe_declared_unit(declared.assets)} and the market is "
            f"{_describe_declared_unit(declared.market)}; results use the assets' return unit"
        )
    if declared.assets is not None:
        return _describe_declared_unit(declared.assets)
    if sample.units.looks_like_percent:
        return "returns as given, which look like percent"
    return "returns as given, assumed to be decimals"


def _describe_declared_unit(unit_name: str | None) -> str:
    if unit_name == "prices":
        return "prices"
    return f"{unit_name or 'decimal'} returns"


def _describe_market(sample: Sample) -> str:
    name = str(sample.term_names[0])
    return f"{name}, already an excess return" if sample.market_was_excess else name


def _describe_risk_free_rate(sample: Sample, validation: ValidationResult) -> str:
    if validation.alpha_finding is not None and validation.alpha_finding.kind != "overlap":
        return f"unresolved: {validation.alpha_finding.message}."
    if not sample.rf_description:
        if sample.market_was_excess:
            return "none given; the assets are also excess returns"
        return "none given; assumed to be 0"

    rf = sample.data.rf
    known_rates = rf[~np.isnan(rf)]
    mean_rate = float(known_rates.mean()) if len(known_rates) else np.nan
    unit = sample.units.apparent_unit
    text = f"{mean_rate / unit.scale:.4%} per period"
    if sample.periods_per_year:
        annual_rate = unit.to_annual_decimal(mean_rate, sample.periods_per_year)
        text = f"{annual_rate:.2%} per year ({text})"
    if len(rf) == 1:
        return f"a constant {text}"
    return f"on average {text}; {sample.rf_description}"


def _describe_method(sample: Sample) -> str:
    options = sample.options
    estimator = get_estimator(options)
    if options.preset:
        method = _describe_preset(options.preset, sample.calendar.periods_per_year)
    elif estimator.name == OLS.name:
        method = "least squares"
    else:
        method = estimator.name
    error_type = "method-specific" if estimator.has_own_standard_errors else options.cov
    text = f"{method}; {error_type} standard errors"
    if options.lags is not None:
        text += f" ({options.lags} lags)"
    return text


def _describe_preset(preset: Preset, periods_per_year: float | None) -> str:
    is_vendor_preset = preset.min_obs is not None
    name = f"in the style of {preset.name}" if is_vendor_preset else preset.name
    text = f"{name}: the last {preset.count_periods(periods_per_year)} periods"
    if preset.adjustment != "raw":
        weight, shift = ADJUSTMENTS[preset.adjustment]
        text += f", {weight} x raw beta + {shift}"
    return text


def _describe_omitted_rows(result: FitResult) -> str:
    """Count the rows that the fit does not use, by reason."""
    sample = result.sample
    data = sample.data
    # The market's excess return is also NaN where the rf subtracted from it is.
    is_market_missing = np.isnan(data.x[0])
    is_any_missing = np.isnan(data.x).any(axis=0) | np.isnan(data.rf)
    if sample.rf_description:
        market_reason = "with a missing market return or rf"
        factor_reason = "with a missing rf or factor"
    else:
        market_reason = "with a missing market return"
        factor_reason = "with a missing factor"

    descriptions = []
    if market_count := _count_dates(sample, is_market_missing):
        descriptions.append(f"{market_count:,} {market_reason}")
    if factor_count := _count_dates(sample, is_any_missing & ~is_market_missing):
        descriptions.append(f"{factor_count:,} {factor_reason}")
    if asset_description := _describe_omitted_asset_rows(result, ~is_any_missing):
        descriptions.append(asset_description)
    return "; ".join(descriptions) or "none"


def _count_dates(sample: Sample, row_mask: BoolArray) -> int:
    """Count the calendar dates on which `row_mask` selects a row."""
    marks_by_date = sample.layout.reduce_to_dates(np.where(row_mask, 1.0, np.nan))
    return int(np.count_nonzero(marks_by_date == 1))


def _describe_omitted_asset_rows(result: FitResult, has_regressors: BoolArray) -> str:
    """Describe the rows that have every regressor and rf but are unused, or return ""."""
    sample = result.sample
    data = sample.data
    cumulative_counts = compute_prefix_sums(has_regressors)
    row_counts = cumulative_counts[data.x_start + data.length] - cumulative_counts[data.x_start]
    omitted_counts = row_counts - result.ols.n
    max_count = omitted_counts.max()
    if max_count <= 0:
        return ""

    reason = "with a missing asset return"
    if result.estimator.row_filter is not None:
        reason = f"on the other side of the market or {reason}"
    if sample.excluded_counts is not None:
        reason += " or excluded"
    text = f"{max_count:,.0f} {reason}"
    if sample.asset_count > 1:
        return f"{np.count_nonzero(omitted_counts)} of {sample.asset_count} assets: up to {text}"
    return text
