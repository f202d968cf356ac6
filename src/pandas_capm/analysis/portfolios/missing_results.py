"""Warn about the periods in which a holding's missing return or beta makes a result NaN.

Dropping such periods from a backtest would omit the returns of every other holding in them.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import join_truncated
from pandas_capm.errors import CapmWarning, Fix
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.timeseries.time_index import TimeIndex

_MAX_LISTED_HOLDINGS = 5


def build_missing_result_warning(
    lacks_return: BoolArray,
    lacks_beta: BoolArray,
    has_result: BoolArray,
    names: pd.Index[Any],
    calendar: TimeIndex,
) -> CapmWarning | None:
    """Return the warning for a portfolio's NaN periods after its first result, or None.

    `lacks_return` and `lacks_beta` have a row per holding and a column per period. Earlier periods
    only delay the start, as the first window does, so they are reported only if there is no result.
    """
    first_index = int(has_result.argmax())
    is_counted = np.arange(len(calendar)) >= first_index
    lacks_return, lacks_beta = lacks_return & is_counted, lacks_beta & is_counted
    problems, advice, fixes = [], [], []
    if lacks_return.any():
        problems.append(_describe_periods(lacks_return, "return", names, calendar))
        advice.append("If a return is missing by mistake, correct the data.")
        fixes.append(Fix("missing_returns", "cash", "if such a holding was delisted or suspended"))
    if lacks_beta.any():
        problems.append(_describe_periods(lacks_beta, "beta", names, calendar))
        advice.append("For a beta on more dates, lower min_periods or resolve any finding.")
    if not problems:
        return None
    problem = (
        f"the portfolio's return is NaN in {', and in '.join(problems)}. "
        "Dropping those periods would bias its performance."
    )
    return CapmWarning(problem, " ".join(advice), *fixes)


def _describe_periods(
    is_missing: BoolArray, value_name: str, names: pd.Index[Any], calendar: TimeIndex
) -> str:
    period_indices = np.flatnonzero(is_missing.any(axis=0))
    missing_names = names[np.flatnonzero(is_missing.any(axis=1))]
    listed_names = join_truncated(map(repr, missing_names), _MAX_LISTED_HOLDINGS)
    first_location = calendar.format_location(period_indices[0])
    count = f"{len(period_indices):,} periods, first {first_location},"
    if len(period_indices) == 1:
        count = f"the period {first_location},"
    return f"{count} because a holding has no {value_name} ({listed_names})"
