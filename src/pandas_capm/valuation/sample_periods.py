"""The valuation date and the lengths of the samples that a study uses."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pandas_capm.analysis.sensitivity import SAMPLE_YEARS
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import Preset
from pandas_capm.timeseries.frequency import format_day

MAX_DAYS_PER_YEAR = 366
ROLLING_YEARS = 3  # the span of valuation dates for which the rolling beta is estimated
SENSITIVITY_YEARS = max(SAMPLE_YEARS)  # the longest sample that a sensitivity analysis always has
LONG_SAMPLE_YEARS = 10  # a further sample, if the prices allow it


def get_preset(options: FitOptions) -> Preset:
    """Return the preset, which a study's options always have."""
    assert options.preset is not None
    return options.preset


def get_valuation_day(options: FitOptions) -> int:
    """Return the day number of the valuation date, which `run_study` always sets."""
    assert options.date_range.as_of is not None
    return options.date_range.as_of


def clip_dates(period_ends: pd.Index[Any], valuation_day: int) -> pd.DatetimeIndex:
    """Return dates to display, where a period that ends in holidays ends on `valuation_day`."""
    dates, valuation_date = pd.DatetimeIndex(period_ends), pd.Timestamp(format_day(valuation_day))
    return pd.DatetimeIndex(dates.where(dates <= valuation_date, valuation_date))
