"""Validate and convert the value of a single argument."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterable
from typing import Any

from pandas_capm.errors import CapmError, Fix
from pandas_capm.numeric import format_value, is_number

_MAX_LISTED_NAMES = 15
_INTEGER_LIMIT = 2**31  # exclusive


def suggest_names(unknown_name: object, names: Collection[Any]) -> str:
    """Return a sentence that suggests the name closest to `unknown_name`, or lists `names`."""
    import difflib  # Deferred, because only error paths need it.

    names_by_text = {str(name).casefold(): name for name in names}
    query = format_value(unknown_name).strip("'").casefold()
    matches = difflib.get_close_matches(query, names_by_text, n=1)
    if matches:
        return f"Did you mean {names_by_text[matches[0]]!r}?"

    listed_names = sorted(repr(name) for name in names_by_text.values())
    return f"Choose from {join_truncated(listed_names, _MAX_LISTED_NAMES)}."


def join_truncated(texts: Iterable[str], max_count: int) -> str:
    """Join the first `max_count` texts with commas, followed by "..." if there are more."""
    leading_texts = list(itertools.islice(texts, max_count + 1))
    if len(leading_texts) > max_count:
        leading_texts[-1] = "..."
    return ", ".join(leading_texts)


def build_value_error(option: str, value: object, expected: str, *fixes: Fix) -> CapmError:
    """Return the error "<option> must be <expected>, not <value>."."""
    problem = f"must be {expected}, not {format_value(value)}."
    return CapmError(problem, "", *fixes, subject=(option, None))


def parse_choice(
    option: str, value: object, choices: Collection[str], choices_suffix: str = ""
) -> str:
    """Return the member of `choices` that `value` names.

    Case is ignored, and an underscore or a space matches a hyphen. `choices_suffix` follows the
    list of choices in the error message, to describe other values that the caller accepts.
    """
    choice = ""
    if isinstance(value, str):
        choice = value.strip().lower().replace("_", "-").replace(" ", "-")
    if choice not in choices:
        raise build_value_error(option, value, f"one of {', '.join(choices)}{choices_suffix}")
    return choice


def parse_integer(option: str, value: Any, minimum: int) -> int:
    """Return `value` as an int of at least `minimum`. An integral float such as 3.0 is valid."""
    if is_number(value):
        if value >= _INTEGER_LIMIT:
            raise build_value_error(option, value, f"an integer less than {_INTEGER_LIMIT}")
        if value >= minimum and value == int(value):
            return int(value)
    raise build_value_error(option, value, f"an integer of at least {minimum}")


def parse_positive_number(option: str, value: Any) -> float:
    """Return `value` as a finite float greater than zero."""
    if not (is_number(value) and 0 < value < math.inf):
        raise build_value_error(option, value, "a finite number greater than 0")
    return float(value)
