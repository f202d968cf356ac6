"""Run the steps of an event study, and hold the results as arrays with one value per event."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pandas_capm.analysis.events.abnormal_returns import (
    EventRegressions,
    compute_car_standard_errors,
    fit_event_regressions,
)
from pandas_capm.analysis.events.event_table import EventTable
from pandas_capm.analysis.events.market_close import MarketClose
from pandas_capm.analysis.events.missing_market import (
    count_unmatched_price_changes,
    find_trades_on_closed_dates,
)
from pandas_capm.analysis.events.offsets import OffsetRange
from pandas_capm.analysis.events.schedule import EventSchedule, build_event_schedule
from pandas_capm.analysis.events.status import (
    apply_event_findings,
    apply_unmatched_day_limit,
    build_initial_status,
    exclude_failed_fits,
    exclude_incomplete_windows,
    exclude_trades_on_closed_dates,
    mark_overlapping_windows,
    mark_unrecognized_times,
)
from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.sample import Sample, ValidatedSample
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError, CapmWarning, Fix
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.kernels.inference import compute_degrees_of_freedom
from pandas_capm.kernels.ols_results import OLSResults
from pandas_capm.timeseries.time_index import INTRADAY
from pandas_capm.validation.analysis_policy import evaluate_event_findings, exclude_possible_splits
from pandas_capm.validation.exclusions import check_no_outlier_exclusion
from pandas_capm.validation.reporting import build_warning
from pandas_capm.validation.requirements import check_factor_collinearity

MAX_ABNORMAL_RETURNS = 50_000_000  # bounds the memory that one call uses


@dataclass(frozen=True, eq=False)
class EventStudyResult:
    """An event study. CAR is the cumulative abnormal return over the event window."""

    sample: Sample  # for its labels and options; its arrays may be shared with the caller
    validation: ValidationResult
    table: EventTable
    estimation: OffsetRange
    window: OffsetRange
    regressions: EventRegressions  # has the returns of the estimation periods only

    has_car: BoolArray  # where False, the abnormal returns, `car` and `car_se` are NaN
    notes: NDArray[np.object_]
    abnormal_returns: FloatArray  # shape (event_count, window.length)
    centered_regressors: FloatArray  # shape (term_count, event_count, window.length)
    car: FloatArray
    car_se: FloatArray

    @property
    def schedule(self) -> EventSchedule:
        return self.regressions.schedule

    @property
    def ols(self) -> OLSResults:
        return self.regressions.ols

    @property
    def degrees_of_freedom(self) -> FloatArray:
        return compute_degrees_of_freedom(self.ols)

    @property
    def car_count(self) -> int:
        """The number of events that have a CAR."""
        return int(np.count_nonzero(self.has_car))


def run_event_study(
    validated: ValidatedSample,
    source_assets: SeriesBlock,
    table: EventTable,
    estimation: OffsetRange,
    window: OffsetRange,
    close: MarketClose | None,
) -> EventStudyResult:
    """Compute each event's abnormal returns. `source_assets` has the assets before alignment."""
    sample = validated.sample
    calendar = sample.calendar
    asset_indices = table.asset_indices
    _check_event_requirements(sample, table.event_count, window)
    validated.validation.require_valid_standard_errors()

    schedule = build_event_schedule(sample, table, close)
    estimation_ranges = schedule.compute_calendar_ranges(estimation)
    window_ranges = schedule.compute_calendar_ranges(window)
    estimation_sample = exclude_possible_splits(validated)
    regressions = fit_event_regressions(estimation_sample, asset_indices, schedule, estimation)
    window_regressions = replace(regressions, data=sample.data.select_series(asset_indices))
    abnormal_returns, centered_regressors = window_regressions.compute_abnormal_returns(
        np.arange(table.event_count), window
    )

    # The order matters: an event's note gives the first reason for excluding it.
    status = build_initial_status(schedule, calendar, window)
    findings = evaluate_event_findings(
        validated, asset_indices, (estimation_ranges, window_ranges), status.has_car
    )
    status = apply_event_findings(status, findings)
    status = exclude_failed_fits(status, regressions)
    status = exclude_incomplete_windows(status, abnormal_returns, schedule, calendar, window)
    trade_indices = find_trades_on_closed_dates(window_regressions, calendar, window)
    status = exclude_trades_on_closed_dates(status, trade_indices, calendar)
    unmatched_day_counts = count_unmatched_price_changes(
        source_assets, calendar, asset_indices, window_ranges
    )
    status = apply_unmatched_day_limit(status, unmatched_day_counts)
    status = mark_overlapping_windows(status, asset_indices, schedule, window)
    status = mark_unrecognized_times(status, schedule)

    abnormal_returns[~status.has_car] = np.nan
    regressor_sums = centered_regressors.sum(axis=-1)
    car_se = compute_car_standard_errors(regressions.ols, regressor_sums, window.length)
    return EventStudyResult(
        sample=sample,
        validation=findings.validation,
        table=table,
        estimation=estimation,
        window=window,
        regressions=regressions.copy_estimation_data(),
        has_car=status.has_car,
        notes=status.notes,
        abnormal_returns=abnormal_returns,
        centered_regressors=centered_regressors,
        car=abnormal_returns.sum(axis=1),
        car_se=np.where(status.has_car, car_se, np.nan),
    )


def list_table_warnings(result: EventStudyResult) -> list[CapmWarning]:
    """Return the warnings about an uncertain date column or time of day."""
    dates = result.schedule.dates
    warnings = [result.table.date_column.warning, *(() if dates is None else dates.warnings)]
    return [warning for warning in warnings if warning is not None]


def build_event_warning(result: EventStudyResult) -> CapmWarning | None:
    """Return the warning about the findings, or else about the events without a CAR, or None."""
    validation = result.validation
    finding_warning = build_warning(
        validation.rejections, validation.warnings, "the affected events have no CAR"
    )
    if finding_warning is not None or result.has_car.all():
        return finding_warning
    event_count = result.table.event_count
    first_index = int(result.has_car.argmin())
    asset_name = result.sample.format_asset_name(result.table.asset_indices[first_index])
    return CapmWarning(
        f"{event_count - result.car_count:,} of {event_count:,} events have no CAR. For the "
        f"first, an event of {asset_name}: {result.notes[first_index]}.",
        "Each event's note gives its reason.",
    )


def _check_event_requirements(sample: Sample, event_count: int, window: OffsetRange) -> None:
    if sample.calendar.frequency == INTRADAY:
        raise CapmError(
            "events() requires daily or longer periods, but the returns are intraday.",
            "",
            Fix("freq", "D"),
        )
    return_count = event_count * window.length
    if return_count > MAX_ABNORMAL_RETURNS:
        raise CapmError(
            f"{event_count:,} events with a window of {window.length:,} periods have "
            f"{return_count:,} abnormal returns, and the maximum is {MAX_ABNORMAL_RETURNS:,}.",
            "Pass fewer events per call, or use a shorter window.",
        )
    check_no_outlier_exclusion(
        sample.options,
        "cannot be used with events, because it would exclude the events themselves.",
    )
    check_factor_collinearity(sample)
