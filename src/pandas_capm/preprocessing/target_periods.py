"""Choose the weeks, months or other periods into which finer series are grouped."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pandas_capm.data.options import FitOptions
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError, Fix
from pandas_capm.timeseries.frequency import FRIDAY, MONDAY, WEEKDAYS, Frequency
from pandas_capm.timeseries.time_index import DAILY, HOLIDAY_TOLERANCE_DAYS, MONTHLY, TimeIndex


def is_finer(block: SeriesBlock, frequency: Frequency) -> bool:
    """Return whether a block must be grouped. `check_can_resample` has rejected coarser ones."""
    return block.dates.frequency.code != frequency.code


def check_can_resample(block: SeriesBlock, frequency: Frequency, options: FitOptions) -> None:
    """Raise CapmError unless the block's rows fit into periods of `frequency`."""
    source_frequency = block.dates.frequency
    if not block.dates.is_dated:
        option = "preset" if options.preset else "freq"
        raise CapmError(
            f"requires dates, but the rows of {block.role} have no dates.",
            "",
            Fix(option, None),
            subject=(option, None),
        )
    if frequency.is_coarser_than(source_frequency) and block.dates.days_before_period_end:
        raise CapmError(
            f"the periods of {block.role} close mid-month, so they do not fit into "
            f"{frequency.description} periods.",
            "Use daily data.",
            build_frequency_fix(options, source_frequency.code),
        )
    if source_frequency.is_coarser_than(frequency):
        usable_freq = "M" if source_frequency.code == "irregular" else source_frequency.code
        raise CapmError(
            f"the dates of {block.role} are {source_frequency.description}, which is too low a "
            f"frequency for {frequency.description} returns.",
            f"Use data that are at least {frequency.description}.",
            build_frequency_fix(options, usable_freq),
        )


def build_frequency_fix(options: FitOptions, freq: str) -> Fix:
    """Return a fix that changes `freq`, or the preset if that is what sets the frequency."""
    preset = options.preset
    if preset is None:
        return Fix("freq", freq)
    return Fix("preset", f"{preset.years}Y {freq} {preset.adjustment}")


def build_target_periods(
    blocks: Sequence[SeriesBlock], frequency: Frequency, options: FitOptions
) -> TimeIndex | None:
    """Return every period that the blocks touch, dated at its close, or None if none is finer.

    A block that already has `frequency` determines the closing days for the others.
    """
    periodic_blocks = [block for block in blocks if not is_finer(block, frequency)]
    if frequency.code == "W":
        for index, block in enumerate(periodic_blocks):
            if index == 0 and options.allows_any_weekday:
                frequency = _infer_week_frequency(block.dates)
            else:
                _check_week_end(block, frequency, options)
    if frequency.months_early and periodic_blocks:
        for block in periodic_blocks:
            _check_closing_month(block, frequency)
        frequency = Frequency(frequency.code)
    if len(periodic_blocks) == len(blocks):
        return None

    boundary_days = np.concatenate([block.dates.days[[0, -1]] for block in blocks])
    boundary_ordinals = frequency.compute_ordinals(boundary_days)
    ordinals = np.arange(boundary_ordinals.min() - 1, boundary_ordinals.max() + 2)
    periods = TimeIndex.from_periods(ordinals, frequency)
    if not periodic_blocks or frequency == DAILY or periodic_blocks[0].dates.is_start_dated:
        return periods
    return _adopt_closing_days(periods, periodic_blocks[0].dates)


def _infer_week_frequency(dates: TimeIndex) -> Frequency:
    """Return the weeks of weekly data. A Monday label is the start of a week, not its close."""
    weekday = dates.modal_weekday
    return Frequency("W", dates.closing_weekday if weekday == MONDAY else weekday)


def _check_week_end(weekly: SeriesBlock, requested: Frequency, options: FitOptions) -> None:
    closing_weekday = weekly.dates.closing_weekday
    if requested.week_end_day == weekly.dates.modal_weekday:
        return
    if min(requested.week_end_day, FRIDAY) == closing_weekday:
        return
    raise CapmError(
        f"the weeks of {weekly.role} end on {WEEKDAYS[closing_weekday].title()}, so they cannot "
        f"be regrouped to end on {WEEKDAYS[requested.week_end_day].title()}.",
        "Use daily data.",
        build_frequency_fix(options, Frequency("W", closing_weekday).alias),
    )


def _check_closing_month(block: SeriesBlock, requested: Frequency) -> None:
    """Raise CapmError unless quarterly or annual rows are dated in the months that end periods."""
    end_days = requested.compute_end_days(requested.compute_ordinals(block.dates.days[:1]))
    if MONTHLY.compute_ordinals(end_days) != MONTHLY.compute_ordinals(block.dates.days[:1]):
        raise CapmError(
            f"does not match the {requested.description} periods of {block.role}, of which the "
            f"first is dated {block.dates.format_row(0)}.",
            "Use daily or monthly data.",
            Fix("freq", requested.code, "to use its own periods"),
            subject=("freq", requested.alias),
        )


def _adopt_closing_days(periods: TimeIndex, reference: TimeIndex) -> TimeIndex:
    """Move each period's close to the day on which `reference` closes it."""
    frequency = periods.frequency
    days_early = _count_days_before_period_end(reference, frequency)
    close_days = periods.days - days_early
    if frequency.code == "W" or days_early:
        period_indices = reference.ordinals - periods.ordinals[0]
        is_near = np.abs(reference.days - close_days[period_indices]) < HOLIDAY_TOLERANCE_DAYS
        close_days[period_indices[is_near]] = reference.days[is_near]
    return TimeIndex(periods.ordinals, close_days, frequency)


def _count_days_before_period_end(dates: TimeIndex, frequency: Frequency) -> int:
    """Return how many days before the calendar period's end these periods usually close."""
    is_fiscal = frequency.month_count > 1 and dates.closing_month != frequency.month_count - 1
    if is_fiscal:
        return int(np.median(frequency.compute_end_days(dates.ordinals) - dates.days))
    return dates.days_before_period_end
