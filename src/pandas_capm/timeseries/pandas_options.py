"""Check the arguments that `rolling`, `expanding` and `ewm` accept only because pandas has them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.numeric import format_value
from pandas_capm.timeseries.time_index import TimeIndex
from pandas_capm.timeseries.window_arguments import Duration


class _Support(NamedTuple):
    values: tuple[Any, ...]  # those for which pandas defines the same windows as this package
    reason: str
    advice: str


_SHARED_OPTIONS = {
    "axis": _Support(
        (0, "index", "rows"),
        "windows run along the rows",
        "Transpose the data, so that each row is a date.",
    ),
    "method": _Support(
        ("single", "table"),
        "here it is pandas' execution method",
        'Pass an estimator to the window\'s own method, as in .beta(method="blume").',
    ),
}
_OPTIONS_BY_METHOD = {
    "rolling": {
        "center": _Support(
            (False,),
            "a centered window uses later rows",
            "To date each result at its window's center, call .shift(-((window - 1) // 2)) on it.",
        ),
        "closed": _Support(
            (None, "right"),
            "a window includes its end and not its start",
            "To exclude each date's own row, call .shift() on the result. To include the start, "
            "lengthen the window by one period.",
        ),
        "on": _Support(
            (None,),
            "windows use the data's own dates",
            "Call .set_index() with that column first, or .capm.panel() for a long table.",
        ),
        "win_type": _Support(
            (None, "boxcar"),
            "the rows of a rolling window have equal weights",
            "Use ewm() for exponential weights.",
        ),
        **_SHARED_OPTIONS,
    },
    "expanding": _SHARED_OPTIONS,
    "ewm": {
        "adjust": _Support(
            (True,),
            "the weights are those of adjust=True, without extra weight on the first row",
            "Omit it. The two results converge after several half-lives.",
        ),
        "ignore_na": _Support(
            (False,),
            "an observation's age counts all periods, including those with missing values",
            "Omit it.",
        ),
        **_SHARED_OPTIONS,
    },
}


def check_pandas_options(method_name: str, options: Mapping[str, Any]) -> None:
    """Raise CapmError for an unknown option, or for a value that defines other windows."""
    supported_options = _OPTIONS_BY_METHOD[method_name]
    for name, value in options.items():
        if name not in supported_options:
            raise CapmError(
                f"{method_name}() has no argument {name!r}.",
                "Check its spelling. Options of the fit belong in the next call, such as .beta().",
            )
        support = supported_options[name]
        if not pd.api.types.is_scalar(value) or value is pd.NA or value not in support.values:
            raise CapmError(
                f"cannot be {format_value(value)} in {method_name}(), because {support.reason}.",
                support.advice,
                subject=(name, None),
            )


def check_times(times: Any, dates: TimeIndex, halflife: float | Duration | None) -> None:
    """Raise CapmError unless `times` are the data's dates and `halflife` is a duration."""
    if not isinstance(halflife, Duration):
        raise CapmError(
            "requires a duration as halflife.",
            'Pass a duration such as halflife="20D".',
            Fix("times", None, "to count the market's periods"),
            subject=("times", None),
        )
    is_vector = pd.api.types.is_list_like(times) and getattr(times, "ndim", 1) == 1
    if not is_vector or set(pd.Index(times).unique()) != set(dates.labels):
        raise CapmError(
            "differs from the dates of the data, on which a duration as halflife is measured.",
            "Index the data by those times, and omit the argument.",
            subject=("times", None),
        )
