"""Parse and check a call's options."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import (
    build_value_error,
    parse_choice,
    parse_integer,
    parse_positive_number,
)
from pandas_capm.data.options import DEFAULT_OPTIONS, Exclusion, FitOptions, Unmatched
from pandas_capm.data.presets import Preset, parse_preset
from pandas_capm.data.units import DeclaredUnits, Role, Unit
from pandas_capm.errors import CapmError, Fix
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.kernels.inference import Covariance
from pandas_capm.literals import PeriodClose
from pandas_capm.numeric import is_number
from pandas_capm.timeseries.frequency import Frequency, format_day, to_day_number
from pandas_capm.timeseries.intervals import parse_interval
from pandas_capm.timeseries.parsing import parse_dates
from pandas_capm.timeseries.time_index import DateRange
from pandas_capm.validation.kinds import EXCLUDABLE_KINDS, KINDS

_RANGE_SEPARATOR = ".."


def parse_options(arguments: Mapping[str, Any]) -> FitOptions:
    """Convert keyword arguments, other than data, to `FitOptions`. None means the default."""
    if not arguments:
        return DEFAULT_OPTIONS
    values = {}
    for name, argument in arguments.items():
        if argument is not None:
            parser = _PARSERS.get(name)
            values[name] = argument if parser is None else parser(argument)

    start, as_of = values.pop("start", None), values.pop("as_of", None)
    if start is not None and as_of is not None and start > as_of:
        raise CapmError(
            f"is after the end of the sample, {format_day(as_of)}.",
            "Choose an earlier date.",
            subject=("start", arguments["start"]),
        )
    freq_text = arguments.get("freq")
    preset = values.get("preset")
    if preset is not None:
        _check_preset_conflicts(preset, values, arguments)
        freq_text = preset.freq
        values["freq"] = Frequency.from_alias(preset.freq)
    interval = parse_interval(freq_text)
    allows_any_weekday = interval is None or not interval.anchor
    uses_own_period_close = values.pop("period_close", None) == "own"
    return FitOptions(
        **values,
        date_range=DateRange(start, as_of),
        allows_any_weekday=allows_any_weekday,
        uses_own_period_close=uses_own_period_close,
    )


def check_estimator_options(options: FitOptions, *, has_factors: bool) -> None:
    """Raise CapmError if `factors`, `prior`, `cov` or `lags` does not apply to the estimator."""
    estimator = get_estimator(options)
    is_passed = {"factors": has_factors, "prior": options.prior is not None}
    for name, supporting_method in (("factors", None), ("prior", "vasicek")):
        if is_passed[name] and name not in estimator.supported_options:
            fixes = [Fix(name, None)]
            if options.preset is None:
                fixes.append(Fix("method", supporting_method))
            problem = f"cannot be used with the method {estimator.name!r}."
            raise CapmError(problem, "", *fixes, subject=(name, None))
    if estimator.has_own_standard_errors and options.cov != "classical":
        raise CapmError(
            f"cannot be used with the method {estimator.name!r}, which has its own standard "
            "errors.",
            "",
            Fix("cov", None),
            Fix("method", None),
            subject=("cov", options.cov),
        )
    if options.lags is not None:
        _check_lags(options, "lags" in estimator.supported_options)


def _check_lags(options: FitOptions, method_uses_lags: bool) -> None:
    cov_uses_lags = options.cov == "newey-west"
    if method_uses_lags and cov_uses_lags:
        problem = "is ambiguous, because both Newey-West errors and Dimson's beta take lags."
        cov_fix = Fix("cov", None)
    elif not method_uses_lags and not cov_uses_lags:
        problem = (
            "requires either Newey-West errors or Dimson's beta, but the covariance type is "
            f"{options.cov!r} and the method is {options.method!r}."
        )
        cov_fix = Fix("cov", "newey-west")
    else:
        return
    raise CapmError(problem, "", Fix("lags", None), cov_fix, subject=("lags", options.lags))


def parse_day_range(option: str, value: Any) -> tuple[int, int]:
    """Return the first and the last day of a date, a month or a year."""
    error = build_value_error(option, value, "an unambiguous date, written like 2018-12-31")
    try:
        first = parse_dates([value], serials=True, period_starts=True)[0]
        last = parse_dates([value], serials=True, period_starts=False)[0]
    except (CapmError, TypeError, ValueError):
        raise error from None
    if pd.isna(last):
        raise error
    return to_day_number(first), to_day_number(last)


def _check_preset_conflicts(
    preset: Preset, values: Mapping[str, Any], arguments: Mapping[str, Any]
) -> None:
    preset_settings = [
        ("freq", "frequency", Frequency.from_alias(preset.freq)),
        ("method", "method", "ols"),
    ]
    for name, description, preset_value in preset_settings:
        if values.get(name, preset_value) != preset_value:
            raise CapmError(
                f"determines the {description}, which conflicts with the {description} "
                f"{arguments[name]!r} that was also passed.",
                "",
                Fix(name, None),
                Fix("preset", None),
                subject=("preset", preset.name),
            )


def _parse_units(value: Any) -> DeclaredUnits:
    if isinstance(value, Mapping):
        role_units = {
            parse_choice("units", role, get_args(Role)): parse_choice("units", unit, get_args(Unit))
            for role, unit in value.items()
        }
        return DeclaredUnits(**role_units, is_per_role=True)
    unit = parse_choice("units", value, get_args(Unit))
    if unit == "prices":  # Factors are returns even then.
        return DeclaredUnits(assets=unit, market=unit, is_per_role=True)
    return DeclaredUnits(assets=unit, market=unit, factors=unit)


def _parse_market_is_excess(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise build_value_error("market_is_excess", value, "True or False")
    return bool(value)


def _parse_prior(value: Any) -> tuple[float, float]:
    if np.shape(value) != (2,) or not is_number(value[0]) or not math.isfinite(value[0]):
        raise build_value_error("prior", value, "a mean and a standard deviation")
    return float(value[0]), parse_positive_number("prior", value[1])


def _parse_accept(value: Any) -> tuple[str, ...]:
    kinds = tuple(parse_choice("accept", kind, (*KINDS, "all")) for kind in _to_list(value))
    return KINDS if "all" in kinds else kinds


def _parse_exclude(value: Any) -> tuple[Exclusion, ...]:
    items_by_asset = value if isinstance(value, Mapping) else {None: value}
    exclusions = []
    for asset_name, items in items_by_asset.items():
        if _is_date_pair(items):
            items = [items]
        exclusions += [_parse_exclusion(asset_name, item) for item in _to_list(items)]
    return tuple(exclusions)


def _parse_exclusion(asset_name: Hashable, item: Any) -> Exclusion:
    if _is_word(item):
        return Exclusion(asset_name, parse_choice("exclude", item, EXCLUDABLE_KINDS, ", or dates"))
    first, last = _split_date_range(item)
    first_day, _ = parse_day_range("exclude", first)
    _, last_day = parse_day_range("exclude", last)
    if first_day > last_day:
        raise build_value_error("exclude", item, "a range with the earlier date first")
    return Exclusion(asset_name, first_day=first_day, last_day=last_day)


def _split_date_range(item: Any) -> tuple[Any, Any]:
    """Return the two ends of a pair, of the text "FIRST..LAST", or of a single date."""
    ends = item.split(_RANGE_SEPARATOR) if isinstance(item, str) else item
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        return item, item
    if isinstance(item, str) and not all(end.strip() for end in ends):
        raise build_value_error("exclude", item, "a range with both ends, like 2020-03..2020-04")
    return ends[0], ends[1]


def _to_list(value: Any) -> list[Any]:
    return list(value) if pd.api.types.is_list_like(value) else [value]


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and value.strip().isalpha()


def _is_date_pair(value: Any) -> bool:
    """Return whether a tuple is one range of dates rather than two separate items."""
    if not isinstance(value, tuple) or len(value) != 2:
        return False
    return not any(_is_word(item) or _is_date_range(item) for item in value)


def _is_date_range(value: Any) -> bool:
    return isinstance(value, tuple | list) or (isinstance(value, str) and _RANGE_SEPARATOR in value)


# Options without a parser, such as `method` and `excess`, are checked where they are used.
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "accept": _parse_accept,
    "as_of": lambda value: parse_day_range("as_of", value)[1],
    "cov": lambda value: parse_choice("cov", value, get_args(Covariance)),
    "exclude": _parse_exclude,
    "freq": Frequency.from_alias,
    "lags": lambda value: parse_integer("lags", value, 0),
    "market_is_excess": _parse_market_is_excess,
    "min_obs": lambda value: parse_integer("min_obs", value, 0),
    "period_close": lambda value: parse_choice("period_close", value, get_args(PeriodClose)),
    "periods_per_year": partial(parse_positive_number, "periods_per_year"),
    "preset": parse_preset,
    "prior": _parse_prior,
    "start": lambda value: parse_day_range("start", value)[0],
    "units": _parse_units,
    "unmatched": lambda value: parse_choice("unmatched", value, get_args(Unmatched)),
}
