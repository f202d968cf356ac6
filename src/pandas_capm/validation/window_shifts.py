"""Detect shifted dates for rolling windows, from only the rows up to each checkpoint.

Each asset's history is tested at doubling lengths until it is clearly aligned with the market. Its
latest rows are then tested at regular intervals, for a shift that begins later.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray, compute_offsets
from pandas_capm.kernels.lag_screening import compare_lags
from pandas_capm.kernels.lag_sums import correlate_with_neighbors
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.validation import date_shifts, point_in_time, thresholds
from pandas_capm.validation.context import SampleContext

# These checkpoints are computed together, and the later ones only for the assets that need them.
_EARLY_CHECKPOINT_COUNT = 4


def detect_date_shifts(context: SampleContext) -> list[Finding]:
    """Find the assets that are one row out of step with the market, and since when."""
    findings = date_shifts.find_date_shifts(context)
    sample = context.sample
    if not (context.is_point_in_time and date_shifts.can_test_shifts(sample)):
        return findings
    first_dates, last_dates = (
        sample.layout.find_date_indices(sample.data, rows)
        for rows in sample.data.find_complete_bounds()
    )
    traced_findings, is_aligned = _trace_full_shifts(context, first_dates)
    traced_findings += _trace_partial_shifts(sample, first_dates, last_dates)
    return traced_findings + [
        point_in_time.mark_hindsight(
            finding, had_valid_start=bool(finding.day_range or is_aligned[finding.asset_index])
        )
        for finding in findings
    ]


def _select_dates(
    sample: Sample, asset_indices: IntArray, first_dates: IntArray, last_dates: IntArray
) -> RegressionData:
    """Return each asset's rows from `first_dates` to `last_dates`, as indices of the calendar."""
    data = sample.data.select_series(asset_indices)
    start_rows = sample.layout.count_rows_before(data, np.maximum(first_dates, 0))
    return data.slice_rows(start_rows, sample.layout.count_rows_before(data, last_dates + 1))


def _compute_correlations(data: RegressionData) -> FloatArray:
    """Like `correlate_with_neighbors`, without reading a market row outside `data`."""
    inner_data = data.slice_rows(1, np.maximum(data.length - 1, 1))
    return correlate_with_neighbors(inner_data, thresholds.SHIFT_CLIP_MULTIPLE)


def _trace_full_shifts(
    context: SampleContext, first_dates: IntArray
) -> tuple[list[Finding], BoolArray]:
    """Return the shifts that cover a history so far, and whether each asset was clearly aligned."""
    sample, calendar = context.sample, context.sample.calendar
    first_count = thresholds.FIRST_SHIFT_CHECKPOINT
    all_counts = np.fromiter(
        point_in_time.generate_doubling_counts(first_count, len(calendar)), int
    )
    is_aligned = np.zeros(sample.asset_count, bool)
    findings = []
    for counts in (all_counts[:_EARLY_CHECKPOINT_COUNT], all_counts[_EARLY_CHECKPOINT_COUNT:]):
        # These arrays have a row for each asset and a column for each checkpoint.
        check_dates = first_dates[:, None] + counts - 1
        is_tested = (check_dates < len(calendar)) & (~is_aligned & (first_dates >= 0))[:, None]
        asset_indices, columns = np.nonzero(is_tested)
        if len(asset_indices) == 0:
            break
        data = _select_dates(
            sample, asset_indices, first_dates[asset_indices], check_dates[is_tested]
        )
        correlations = _compute_correlations(data)
        z_scores = np.zeros(is_tested.shape)
        z_scores[is_tested] = compare_lags(correlations)[0]
        was_aligned = np.logical_or.accumulate(z_scores > thresholds.CLEARLY_ALIGNED_Z, axis=1)
        is_aligned |= was_aligned[:, -1]

        is_suspect = ((z_scores < 0) & ~was_aligned)[is_tested]
        for column in np.unique(columns[is_suspect]).tolist():
            suspects = np.flatnonzero(is_suspect & (columns == column))
            for finding in date_shifts.find_full_shifts(
                context,
                data.select_series(suspects),
                correlations[:, suspects],
                asset_indices[suspects],
            ):
                date = check_dates[finding.asset_index, column]
                findings.append(_set_known_range(finding, calendar, date, date + counts[column]))
    return findings, is_aligned


def _set_known_range(finding: Finding, calendar: TimeIndex, date: int, next_date: int) -> Finding:
    """Let a finding hold from its checkpoint until the next one, which replaces it."""
    dates = np.array([date, next_date])
    days = point_in_time.compute_known_days(calendar, dates[dates < len(calendar)])
    retracted_day = days[1] if len(days) > 1 else point_in_time.NEVER
    return replace(finding, known_day=days[0], retracted_day=retracted_day)


def _trace_partial_shifts(
    sample: Sample, first_dates: IntArray, last_dates: IntArray
) -> list[Finding]:
    """Return the shifts in the rows before each regular checkpoint."""
    calendar, interval = sample.calendar, thresholds.SHIFT_CHECKPOINT_INTERVAL
    final_dates = np.minimum(last_dates + interval, len(calendar) - 1)
    counts = np.where(first_dates < 0, 0, (final_dates - first_dates + 1) // interval)
    asset_indices = np.repeat(np.arange(sample.asset_count), counts)
    checkpoint_numbers = 1 + np.arange(len(asset_indices)) - compute_offsets(counts)[asset_indices]
    check_dates = first_dates[asset_indices] + interval * checkpoint_numbers - 1

    def compare_latest_rows(row_count: int) -> tuple[FloatArray, IntArray]:
        data = _select_dates(sample, asset_indices, check_dates - row_count + 1, check_dates)
        return compare_lags(_compute_correlations(data))

    # A few rows are usually enough to show that an asset is still aligned.
    z_scores, _ = compare_latest_rows(thresholds.FIRST_SHIFT_CHECKPOINT)
    is_unclear = z_scores <= thresholds.ALIGNED_SCREENING_Z
    asset_indices, check_dates = asset_indices[is_unclear], check_dates[is_unclear]
    if len(asset_indices) == 0:
        return []
    z_scores, lags = compare_latest_rows(interval)

    findings = []
    for position in np.flatnonzero(z_scores < -thresholds.SHIFTED_CHECKPOINT_Z).tolist():
        asset, date = (values[position : position + 1] for values in (asset_indices, check_dates))
        data = _select_dates(sample, asset, date - thresholds.SHIFT_HISTORY_ROWS + 1, date)
        finding = date_shifts.find_partial_shift(sample, data, int(asset[0]), int(lags[position]))
        if finding is not None and finding.day_range is not None:
            # The shift is taken to continue until the next checkpoint.
            last_day = int(calendar.days.take(date[0] + interval, mode="clip"))
            known_day = point_in_time.compute_known_days(calendar, date)[0]
            day_range = finding.day_range[0], last_day
            findings.append(replace(finding, day_range=day_range, known_day=known_day))
    return findings
