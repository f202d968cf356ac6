"""Parse the estimation period and the event window, which are ranges of offsets from day 0."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import build_value_error
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.numeric import is_number
from pandas_capm.timeseries.frequency import Frequency

_MAX_OFFSET = 5_000
MIN_ESTIMATION_LENGTH = 10
_DEFAULT_ESTIMATION_MONTHS = 60  # for monthly or longer periods


@dataclass(frozen=True)
class OffsetRange:
    """An inclusive range of trading periods, relative to an event's day 0."""

    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def offsets(self) -> IntArray:
        return np.arange(self.first, self.last + 1)

    def overlaps(self, other: OffsetRange) -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        return f"{_format_offset(self.first)} to {_format_offset(self.last)}"


_DEFAULT_ESTIMATION = OffsetRange(-260, -11)


def parse_offset_ranges(
    estimation: Any, window: Any, frequency: Frequency
) -> tuple[OffsetRange, OffsetRange]:
    """Return the estimation period and the event window, which must not overlap.

    If `estimation` is None, its default depends on the `frequency` of the returns.
    """
    window_range = _parse_offset_range("window", window)
    if estimation is None:
        return _select_default_estimation(frequency, window_range), window_range
    estimation_range = _parse_offset_range("estimation", estimation)
    if estimation_range.length < MIN_ESTIMATION_LENGTH:
        expected = f"at least {MIN_ESTIMATION_LENGTH} periods long"
        raise build_value_error("estimation", estimation, expected)
    if estimation_range.overlaps(window_range):
        preceding_range = (window_range.first - estimation_range.length, window_range.first - 1)
        raise CapmError(
            f"the event window, {window_range}, overlaps the estimation period, "
            f"{estimation_range}.",
            "",
            Fix("estimation", preceding_range),
        )
    return estimation_range, window_range


def _select_default_estimation(frequency: Frequency, window: OffsetRange) -> OffsetRange:
    if frequency.month_count > 0:
        length = max(_DEFAULT_ESTIMATION_MONTHS // frequency.month_count, MIN_ESTIMATION_LENGTH)
    elif _DEFAULT_ESTIMATION.overlaps(window):
        length = _DEFAULT_ESTIMATION.length
    else:
        return _DEFAULT_ESTIMATION
    stop = min(window.first, 0)
    return OffsetRange(stop - length, stop - 1)


def _parse_offset_range(option: str, value: Any) -> OffsetRange:
    bounds = list(value) if pd.api.types.is_list_like(value) else []
    if len(bounds) != 2 or not all(map(_is_valid_offset, bounds)) or bounds[0] > bounds[1]:
        expected = (
            f"a first and a last day in ascending order, as integers within {_MAX_OFFSET:,} of "
            "day 0"
        )
        raise build_value_error(option, value, expected)
    return OffsetRange(int(bounds[0]), int(bounds[1]))


def _is_valid_offset(value: Any) -> bool:
    return bool(is_number(value) and abs(value) <= _MAX_OFFSET and value == int(value))


def _format_offset(offset: int) -> str:
    return "0" if offset == 0 else f"{offset:+}"
