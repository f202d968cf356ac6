"""Remove the second price of a week or a month, as when a vendor changes its dating convention."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.timeseries.time_index import TimeIndex, check_unique_dates

# With more extra rows than this fraction, the inferred frequency is probably wrong.
_MAX_EXTRA_FRACTION = 0.05
_MIN_PERIOD_COUNT = 4
_MAX_DATES_IN_NOTE = 3


def find_extra_rows(dates: TimeIndex) -> tuple[IntArray, IntArray]:
    """Return the extra row and the retained row of each period that has two.

    The retained row is the one that is dated most like the next period's row, or like the previous
    period's at the end. Both arrays are empty unless every such period can be resolved.
    """
    firsts = np.flatnonzero(np.diff(dates.ordinals) == 0)
    if not _can_resolve_pairs(dates, firsts):
        return firsts[:0], firsts[:0]
    start_days = dates.frequency.compute_start_days(dates.ordinals)
    end_days = dates.frequency.compute_end_days(dates.ordinals)
    phases = (dates.days - start_days) / (end_days - start_days)
    neighbor_phases = phases[np.where(firsts + 2 < len(dates), firsts + 2, firsts - 1)]
    keeps_first = abs(phases[firsts] - neighbor_phases) < abs(phases[firsts + 1] - neighbor_phases)
    return firsts + keeps_first, firsts + ~keeps_first


def _can_resolve_pairs(dates: TimeIndex, firsts: IntArray) -> bool:
    """Return whether the rows `firsts`, which share a period with the next row, are isolated."""
    if dates.frequency.periods_per_year is None or len(dates) - len(firsts) < _MIN_PERIOD_COUNT:
        return False
    if len(firsts) > max(1, _MAX_EXTRA_FRACTION * len(dates)):
        return False
    intervals = np.diff(dates.days)
    # A constant interval, such as four weeks, is a frequency of its own.
    if intervals.min() in (0, intervals.max()):
        return False
    # Beside an empty period, one of the two rows may be that period's close.
    period_steps = np.pad(np.diff(dates.ordinals), 1, constant_values=1)
    return bool(((period_steps[firsts] == 1) & (period_steps[firsts + 2] == 1)).all())


def remove_extra_rows(dates: TimeIndex, values: FloatArray, data_name: str) -> TimeIndex:
    """Return an index with one row per period. Its `source_rows` select the retained input rows.

    `values` has a row per series, and a column for each of `dates`.

    Raises
    ------
    CapmError
        If `find_extra_rows` cannot resolve a period, or if an extra row has a series' only value.
    """
    extra_rows, retained_rows = find_extra_rows(dates)
    loses_value = np.isnan(values[:, retained_rows]) & ~np.isnan(values[:, extra_rows])
    if len(extra_rows) == 0 or loses_value.any():
        check_unique_dates(dates, data_name)
    unique_dates = dates.select_source_rows(np.delete(np.arange(len(dates)), extra_rows))
    return replace(unique_dates, extra_dates=format_row_pairs(dates, extra_rows, retained_rows))


def format_row_pairs(
    dates: TimeIndex, extra_rows: IntArray, retained_rows: IntArray
) -> tuple[tuple[str, str], ...]:
    """Convert the result of `find_extra_rows` to a value for `TimeIndex.extra_dates`."""
    pairs = zip(extra_rows.tolist(), retained_rows.tolist(), strict=True)
    return tuple((dates.format_row(extra), dates.format_row(retained)) for extra, retained in pairs)


def describe_extra_rows(dates: TimeIndex) -> str:
    """Return a clause that lists `dates.extra_dates`, which must not be empty."""
    listing = ", ".join(extra for extra, _ in dates.extra_dates[:_MAX_DATES_IN_NOTE])
    if len(dates.extra_dates) > _MAX_DATES_IN_NOTE:
        listing += f" and {len(dates.extra_dates) - _MAX_DATES_IN_NOTE} more"
    return f"rows removed because their {dates.frequency.description} period has another: {listing}"
