"""The dates that a series of risk-free rates covers, and the report of those that it lacks."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.time_index import TimeIndex

COVERAGE_ADVICE = "Use a series of rates that covers the sample."


class RateCoverage(NamedTuple):
    """The range of a calendar that has rates. A missing value inside that range is covered."""

    label: str  # how a message refers to the rate
    rate_dates: TimeIndex  # the dates on which the rate has a value
    calendar: TimeIndex
    is_covered: BoolArray  # per calendar date

    @classmethod
    def from_periodic_rate(cls, rate: SeriesBlock, calendar: TimeIndex) -> RateCoverage:
        """Return the coverage of a rate that has the calendar's frequency."""
        has_rate = rate.reduce_to_dates(strict=False).mark_rows_with_data()
        rate_dates = rate.dates.select_rows(has_rate)
        is_covered = np.zeros(len(calendar), bool)
        if len(rate_dates):
            first_ordinal, last_ordinal = rate_dates.ordinals[[0, -1]]
            is_covered = (calendar.ordinals >= first_ordinal) & (calendar.ordinals <= last_ordinal)
        return cls("rf", rate_dates, calendar, is_covered)

    def describe_shortfall(self, sample_name: str, first_index: int, last_index: int) -> str:
        """Compare the rate's range with that of a sample between these calendar indices."""
        description = (
            f"{self.label} covers {self.rate_dates.format_range()}, but {sample_name} runs from "
            f"{self.calendar.format_row(first_index)} to {self.calendar.format_row(last_index)}"
        )
        rate_start_days = self.rate_dates.days[:1]
        starts_in_time = (rate_start_days <= self.calendar.days[first_index]).any()
        if starts_in_time and not self.is_covered[first_index]:
            return f"{description}, and its first return needs a rate from before that period"
        return description

    def build_fixes(self, first_index: int, last_index: int) -> tuple[Fix, ...]:
        """Return the option that limits a sample between these indices to the covered dates."""
        covered_indices = first_index + np.flatnonzero(
            self.is_covered[first_index : last_index + 1]
        )
        if not self.calendar.is_dated or len(covered_indices) == 0:
            return ()
        start_days, end_days = self.calendar.compute_bounds()
        # If both ends are uncovered, the corrected call reports the other end.
        if self.is_covered[last_index]:
            first_day = format_day(start_days[covered_indices[0]])
            return (Fix("start", first_day, "to omit the earlier returns"),)
        last_day = format_day(end_days[covered_indices[-1]])
        return (Fix("as_of", last_day, "to omit the later returns"),)

    def require_all_dates(self) -> None:
        """Raise CapmError unless the whole calendar is covered."""
        if not self.is_covered.all():
            last_index = len(self.calendar) - 1
            problem = f"{self.describe_shortfall('the sample', 0, last_index)}."
            raise CapmError(problem, COVERAGE_ADVICE, *self.build_fixes(0, last_index))
