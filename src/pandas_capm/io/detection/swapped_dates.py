"""Correct dates whose day and month Excel swapped, because it parsed them with the wrong locale."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.timeseries.date_fields import MONTHS_PER_YEAR, DatetimeArray
from pandas_capm.timeseries.regularity import find_regular_frequency

_MIN_DATE_COUNT = 4
_MIN_COUNT_FOR_NOTE = 6


def undo_partial_swap(
    dates: pd.DatetimeIndex, is_converted: BoolArray
) -> tuple[pd.DatetimeIndex, tuple[str, ...]]:
    """Return the corrected dates and a note, if exactly the days up to 12 `is_converted`.

    Excel swaps the day and the month of those, and leaves the other dates as text.
    """
    is_mixed = is_converted.any() and not is_converted.all()
    if not is_mixed or not ((dates.day <= MONTHS_PER_YEAR) == is_converted).all():
        return dates, ()
    timestamps = dates.to_numpy().copy()
    timestamps[is_converted] = _swap_day_and_month(timestamps[is_converted])
    note = "day and month swapped back in the dates that Excel had converted"
    return pd.DatetimeIndex(timestamps), (note,)


def undo_complete_swap(dates: pd.DatetimeIndex) -> tuple[pd.DatetimeIndex, tuple[str, ...]]:
    """Return the corrected dates and a note, if they are monthly or quarterly only when swapped.

    The first days of the months of a year become 1 to 12 January. Within a single month, such dates
    are also valid daily data, so they are not changed.
    """
    timestamps = dates.to_numpy()
    # The leading dates quickly exclude most columns.
    if (
        dates[: MONTHS_PER_YEAR * 2].day.max() > MONTHS_PER_YEAR
        or dates.day.max() > MONTHS_PER_YEAR
    ):
        return dates, ()
    unique_dates = np.unique(timestamps)
    if len(unique_dates) < _MIN_DATE_COUNT or not _has_every_period(
        _swap_day_and_month(unique_dates)
    ):
        return dates, ()
    frequency_code = find_regular_frequency(unique_dates)
    if frequency_code is None:
        note = f"day and month swapped back in every date, as in {_format_example(unique_dates)}"
        return pd.DatetimeIndex(_swap_day_and_month(timestamps)), (note,)
    if frequency_code == "D" and len(unique_dates) >= _MIN_COUNT_FOR_NOTE:
        note = (
            "dates read as daily, although they would be monthly with day and month swapped, as in "
            f"{_format_example(unique_dates)}"
        )
        return dates, (note,)
    return dates, ()


def _has_every_period(dates: DatetimeArray) -> bool:
    """Return whether unique `dates` are monthly or quarterly, with at most 5% of them missing."""
    month_steps = np.diff(np.sort(dates.astype("M8[M]").view(np.int64)))
    period_months = month_steps.min()
    return bool(
        period_months in (1, 3) and month_steps.sum() <= 1.05 * period_months * len(month_steps)
    )


def _swap_day_and_month(timestamps: DatetimeArray) -> DatetimeArray:
    """Swap the day, which must be at most 12, and the month. The time of day is unchanged."""
    years = timestamps.astype("M8[Y]")
    months = timestamps.astype("M8[M]")
    days = timestamps.astype("M8[D]")
    new_months = years + (days - months).astype(np.int64).astype("m8[M]")
    new_days = new_months + (months - years).astype(np.int64).astype("m8[D]")
    return np.asarray(new_days + (timestamps - days))


def _format_example(dates: DatetimeArray) -> str:
    """Format the first date that swapping changes, before and after."""
    swapped_dates = _swap_day_and_month(dates)
    position = np.argmax(swapped_dates != dates)
    return f"{dates[position].astype('M8[D]')} to {swapped_dates[position].astype('M8[D]')}"
