"""The list of detectors. To add one, write a function and add it to one of these tuples.

A detector returns findings, and neither raises for them nor reads `accept` or `exclude`. If several
findings invalidate the same fit, the error reports the first in this order.
"""

from __future__ import annotations

from collections.abc import Callable

from pandas_capm.data.findings import Finding
from pandas_capm.estimators.results import FitResult
from pandas_capm.validation import (
    constant_market,
    coverage,
    fit_diagnostics,
    frequency_mismatch,
    overlap,
    price_anomalies,
    risk_free,
    weekday_shifts,
    window_shifts,
    window_units,
)
from pandas_capm.validation.context import InputContext, SampleContext

INPUT_DETECTORS: tuple[Callable[[InputContext], list[Finding]], ...] = (
    window_units.detect_wrong_units,
    price_anomalies.detect_price_anomalies,
    coverage.detect_early_ends,
    coverage.detect_outdated_market,
    frequency_mismatch.detect_sparse_returns,
)
SAMPLE_DETECTORS: tuple[Callable[[SampleContext], list[Finding]], ...] = (
    weekday_shifts.detect_weekday_shifts,
    coverage.detect_unmatched_dates,
    risk_free.detect_rate_problems,
    risk_free.detect_excess_mismatch,
    frequency_mismatch.detect_selected_rows,
    constant_market.detect_constant_market,
    overlap.detect_overlapping_returns,
    window_shifts.detect_date_shifts,
)
# These run after a full-sample fit, so their findings are notes or warnings and never reject it.
FIT_DETECTORS: tuple[Callable[[FitResult], list[Finding]], ...] = (
    fit_diagnostics.detect_thin_or_short_series,
    fit_diagnostics.detect_early_preset_windows,
    fit_diagnostics.detect_outliers,
)


def detect_input_findings(context: InputContext) -> list[Finding]:
    """Run the detectors that need the series as the caller passed them."""
    return [finding for detect in INPUT_DETECTORS for finding in detect(context)]


def detect_sample_findings(context: SampleContext) -> list[Finding]:
    """Run the detectors that need aligned returns."""
    return [finding for detect in SAMPLE_DETECTORS for finding in detect(context)]


def detect_fit_findings(result: FitResult) -> list[Finding]:
    """Run the detectors that need a full-sample fit."""
    return [finding for detect in FIT_DETECTORS for finding in detect(result)]
