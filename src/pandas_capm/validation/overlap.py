"""Detect returns that each span several rows, such as `pct_change(21)` on daily prices."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import Affects, Finding
from pandas_capm.data.sample import Sample
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import SampleContext
from pandas_capm.validation.unit_evidence import annualize_std

_ACCEPT_FIX = Fix("accept", "overlap", "if each return covers only its own row")
_MAX_ROWS_READ = 50_000
_ADVICE = "Use returns that do not overlap."


def detect_overlapping_returns(context: SampleContext) -> list[Finding]:
    """Find a market whose returns overlap, and the results for which the options do not allow.

    Beta is still consistent. Alpha is for the whole span, and the errors are autocorrelated.
    """
    overlap = _measure_overlap(context)
    if overlap is None:
        return []
    autocorrelation, span = overlap
    market_name = context.source_inputs.market.format_name(0)
    message = (
        f"the returns of {market_name} look as if they overlap, each covering {span or 'several'} "
        f"rows (autocorrelation {autocorrelation:.2f})"
    )
    finding = Finding("overlap", None, message, _ADVICE, (_ACCEPT_FIX,))
    if context.plan.target_periods is not None:  # Compounding would count each move repeatedly.
        return [finding]
    sample = context.sample
    return _check_alpha(finding, span, sample) + _check_standard_errors(finding, span, sample)


def _check_alpha(finding: Finding, span: int | None, sample: Sample) -> list[Finding]:
    """Alpha would be annualized, and an annual rf converted, as if each return covered one row."""
    rows_per_year = sample.calendar.periods_per_year
    if sample.options.periods_per_year or not rows_per_year:
        return []
    finding = replace(finding, affects=Affects.ALPHA)
    if span is None:
        advice = f"{_ADVICE} If they must, set the periods per year to the number of such spans."
        return [replace(finding, advice=advice)]
    fix = Fix("periods_per_year", round(rows_per_year / span, 4), "if they do")
    return [replace(finding, fixes=(fix, _ACCEPT_FIX))]


def _check_standard_errors(finding: Finding, span: int | None, sample: Sample) -> list[Finding]:
    options = sample.options
    message = f"{finding.message}, which makes the standard errors too small"
    finding = replace(finding, message=message, affects=Affects.ERRORS)
    if options.cov != "newey-west":
        return [replace(finding, fixes=(Fix("cov", "newey-west", "if they do"), _ACCEPT_FIX))]
    if span is not None and (options.lags or 0) < span - 1:
        return [replace(finding, fixes=(Fix("lags", span, "if they do"), _ACCEPT_FIX))]
    if span is None and options.lags is None:
        advice = f"{_ADVICE} If they must, set the lags to the number of rows in each."
        return [replace(finding, advice=advice)]
    return []


def _measure_overlap(context: SampleContext) -> tuple[float, int | None] | None:
    """Return the market's autocorrelation and any clear span, or None if it does not overlap."""
    market = context.source_inputs.market
    if market.is_prices:
        return None
    returns = market.values[0]
    if market.layout.is_long:  # The longest asset's rows are enough, and are much faster to read.
        offsets = market.layout.segment_offsets
        segment = int(np.diff(offsets).argmax())
        returns = returns[offsets[segment] : offsets[segment + 1]]
    returns = returns[-_MAX_ROWS_READ:]
    deviations = _compute_deviations(returns[~np.isnan(returns)])
    if deviations is None:
        return None
    autocorrelation = float(deviations[1:] @ deviations[:-1] / (deviations @ deviations))
    min_significant = thresholds.MIN_OVERLAP_Z / len(deviations) ** 0.5
    if autocorrelation < max(min_significant, thresholds.MIN_OVERLAP_AUTOCORRELATION):
        return None

    span, reversal = _find_span(deviations)
    if reversal >= thresholds.MIN_OVERLAP_REVERSAL:
        return autocorrelation, span if reversal > min_significant else None
    return (autocorrelation, None) if _may_hide_span(deviations, autocorrelation, context) else None


def _compute_deviations(returns: FloatArray) -> FloatArray | None:
    """Return the deviations from the mean, or None if they are too few or are all zero."""
    if len(returns) < thresholds.MIN_OBS_FOR_ANOMALIES:
        return None
    deviations = returns - np.add.reduce(returns) / len(returns)
    return deviations if deviations @ deviations > 0 else None


def _may_hide_span(deviations: FloatArray, autocorrelation: float, context: SampleContext) -> bool:
    """Return whether dated returns are too few to show the span that their smoothness implies."""
    dates = context.source_inputs.market.dates
    if not dates.is_dated or autocorrelation < thresholds.MIN_HIDDEN_SPAN_AUTOCORRELATION:
        return False
    std = float(deviations.std()) / context.sample.units.apparent_unit.scale
    if annualize_std(std, dates.periods_per_year) < thresholds.MAX_CASH_VOLATILITY:
        return False
    span_count = len(deviations) * (1 - autocorrelation)
    return span_count < thresholds.MIN_SPANS_TO_SHOW_OVERLAP


def _find_span(deviations: FloatArray) -> tuple[int, float]:
    """Return the lag at which changes in the returns reverse most, and the size of that reversal.

    A move enters an overlapping return, and leaves it one span later, so the autocorrelation of the
    changes is -0.5 at that lag. A series that is merely smooth or sorted has no such lag.
    """
    changes = np.diff(deviations)
    changes -= changes.mean()
    spectrum = np.fft.rfft(changes, 2 * len(changes))
    autocovariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(changes) // 2]
    span = 2 + int(autocovariances[2:].argmin())
    if autocovariances[0] <= thresholds.MIN_OVERLAP_CHANGE_SHARE * (deviations @ deviations):
        return span, 0.0
    return span, float(-autocovariances[span] / autocovariances[0])
