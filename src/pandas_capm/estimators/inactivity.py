"""Find the windows at whose end an asset has had no recent return, as after a delisting.

Whether a window is inactive depends only on the rows up to its end.
"""

from __future__ import annotations

import numpy as np

from pandas_capm.data.sample import Sample
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.kernels.arrays import (
    BoolArray,
    IntArray,
    compute_offsets,
    find_asof_indices,
)
from pandas_capm.kernels.gaps import Gaps, GapSearch, find_gaps
from pandas_capm.kernels.row_windows import PeriodRanges
from pandas_capm.timeseries.time_index import INTRADAY, TimeIndex

# How many consecutive periods may lack a return, for an asset that has missed none before.
# Intraday data count sessions. One missing price removes two returns.
_MAX_MISSING_PERIODS = {"W": 3, "M": 2, "Q": 2, "Y": 2}
MAX_MISSING_DAYS = 10
# A thinly traded asset is allowed this many more for each period that it misses per return.
THIN_TRADING_MULTIPLE = 10


def find_inactive_periods(sample: Sample, window_ends: IntArray) -> PeriodRanges | None:
    """Return each asset's windows at whose end its last observation is too old, or None.

    `window_ends` has the calendar index of each window's last date.
    """
    calendar = sample.calendar
    base_count = _MAX_MISSING_PERIODS.get(calendar.frequency.code, MAX_MISSING_DAYS)
    search = GapSearch(
        sample.layout.date_indices, _mark_complete_rows(sample), len(calendar), base_count + 1
    )
    gaps = find_gaps(sample.data, search)
    if len(gaps.last_dates) == 0:
        return None
    starts = _compute_expiry_dates(gaps, base_count, calendar)
    ranges = np.flatnonzero(starts < gaps.next_dates)
    range_counts = np.bincount(gaps.series_indices[ranges], minlength=sample.asset_count)
    return PeriodRanges(
        starts=np.searchsorted(window_ends, starts[ranges]),
        stops=np.searchsorted(window_ends, gaps.next_dates[ranges]),
        offsets=compute_offsets(range_counts),
        counts=range_counts,
    )


def _mark_complete_rows(sample: Sample) -> BoolArray:
    """Mark the columns of `data.x` that have a market return, rf and every factor."""
    data = sample.data
    # A one-sided beta omits the market's other returns, on which the asset is still active.
    if get_estimator(sample.options).row_filter is None:
        is_complete = ~np.isnan(data.x).any(axis=0)
    else:
        is_complete = np.ones(data.x.shape[1], bool)
    if np.isnan(data.rf).any():
        is_complete &= ~np.isnan(data.rf)
    return np.asarray(is_complete)


def _compute_expiry_dates(gaps: Gaps, base_count: int, calendar: TimeIndex) -> IntArray:
    """Return the index of the first date on which the observation before each gap is too old."""
    missing_counts = gaps.last_dates - gaps.first_dates + 1 - gaps.observation_counts
    allowed_counts = base_count + THIN_TRADING_MULTIPLE * missing_counts // gaps.observation_counts
    if calendar.frequency != INTRADAY:
        return np.asarray(gaps.last_dates + allowed_counts + 1)
    sessions = np.cumsum(np.diff(calendar.days, prepend=calendar.days[0]) != 0)
    return find_asof_indices(sessions, sessions[gaps.last_dates] + allowed_counts) + 1
