"""Convert the flags of `capm study` to keyword arguments of `study`, and to files to read."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pandas_capm import CapmError, Fix
from pandas_capm.cli import parsing
from pandas_capm.cli.numeric_flags import parse_rate_or_address
from pandas_capm.cli.study_arguments import StudyArguments

_EXAMPLE_OPTIONS = {"rf_annual": 0.04, "premium": 0.055, "currency": "USD"}
_EXAMPLE_COST_OF_DEBT = 0.06
# The flags whose values are passed to `study` without conversion.
_PASS_THROUGH_OPTIONS = (
    "as_of",
    "preset",
    "compare_to",
    "statistic",
    "selected_beta",
    "size_premium",
    "country_premium",
    "extra_premium",
    "inflation",
    "target_inflation",
    "tax_rate",
    "debt_to_equity",
    "debt_beta",
    "unlever",
    "title",
)
# The flags that take a rate or a file, with the option that each sets.
_OPTION_BY_RATE_FLAG = {
    "rf": "rf_annual",
    "premium": "premium",
    "cost_of_debt": "cost_of_debt",
    "credit_spread": "credit_spread",
}
_FLAG_BY_OPTION = {option: flag for flag, option in _OPTION_BY_RATE_FLAG.items()}
_BETA_OPTIONS = ("selected_beta", "debt_beta")
_BATCH_FILE_ADVICE = "In a batch file, write each % as %%, because cmd deletes a single one."


@dataclass(frozen=True)
class StudyOptions:
    """The parsed flags of a study."""

    values: dict[str, Any]  # the keyword arguments of `study` that need no file
    sources: dict[str, str]
    rate_addresses: dict[str, str]  # by flag
    rate_units: dict[str, str | None]  # by flag
    has_leverage: bool


def parse_study_options(arguments: StudyArguments) -> StudyOptions:
    """Parse the flags, and raise any CapmError that does not depend on the files."""
    from pandas_capm.api.study_options import validate_study_options

    values = {name: getattr(arguments, name) for name in _PASS_THROUGH_OPTIONS} | {
        "currency": parsing.parse_currencies(arguments.currency),
        "exclude": parsing.parse_exclusions(arguments.exclude),
        "accept": parsing.parse_list(arguments.accept) or None,
        "debt_columns": parsing.parse_list(arguments.debt_columns) or None,
        "segment_weights": parsing.parse_segment_weights(arguments.segment_weights),
    }
    rate_addresses, rate_units = {}, {}
    for flag, option in _OPTION_BY_RATE_FLAG.items():
        text = getattr(arguments, flag)
        rate = None if text is None else parse_rate_or_address(text)
        rate_units[flag] = getattr(arguments, f"{flag}_units")
        _check_rate_units(flag, rate_units[flag], has_file=isinstance(rate, str))
        if isinstance(rate, str):
            rate_addresses[flag] = rate
        else:
            values[option] = rate
    values = {name: value for name, value in values.items() if value is not None}

    sources = parsing.parse_sources(arguments.source)
    unread_rates = {_OPTION_BY_RATE_FLAG[flag]: pd.Series(dtype=float) for flag in rate_addresses}
    try:
        assumptions = validate_study_options({**values, **unread_rates, "sources": sources})
    except CapmError as error:
        raise _adapt_error(error, values) from None
    has_leverage = assumptions.has_leverage
    if arguments.example:
        if has_leverage and arguments.credit_spread is None:
            values.setdefault("cost_of_debt", _EXAMPLE_COST_OF_DEBT)
        values = _EXAMPLE_OPTIONS | values
    return StudyOptions(values, sources, rate_addresses, rate_units, has_leverage)


def get_flag_name(option: str) -> str:
    """Return the name of the flag that sets an option of `study`, such as "rf" for "rf_annual"."""
    return _FLAG_BY_OPTION.get(option, option)


def _adapt_error(error: CapmError, values: dict[str, Any]) -> CapmError:
    """Return `error` with the flag's name, and on Windows with advice about a lost % sign."""
    if error.subject is None:
        return error
    option, value = error.subject
    advice = error.advice
    is_rate = isinstance(values.get(option), float) and option not in _BETA_OPTIONS
    if sys.platform == "win32" and is_rate and error.problem.startswith(f"is {values[option]:g},"):
        advice = f"{advice} {_BATCH_FILE_ADVICE}"
    return CapmError(error.problem, advice, *error.fixes, subject=(get_flag_name(option), value))


def _check_rate_units(flag: str, units: str | None, *, has_file: bool) -> None:
    from pandas_capm.io.extraction.rate_units import parse_rate_units

    if units is None:
        return
    option = f"{flag}_units"
    if not has_file:
        raise CapmError(
            "applies only to a file of rates, and none was given for that rate.",
            "",
            Fix(option, None, "and write a single rate with its unit, as in 1.5% or 150bp"),
            subject=(option, units),
        )
    parse_rate_units(option, units)
