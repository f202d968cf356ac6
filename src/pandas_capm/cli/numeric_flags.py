"""Validate the values of numeric flags before Typer parses them, and convert percentages.

Typer's own errors name neither the value nor a remedy, and they differ between its versions.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from pandas_capm import CapmError, Fix


class _NumberFormat(NamedTuple):
    """The syntax of a flag's values."""

    parse: Callable[[str], float | str]  # raises ValueError for invalid text
    description: str
    advice: str


_DIVISOR_BY_SUFFIX = {"%": 100, "bp": 10_000, "bps": 10_000}
_COMMA_NUMBER_PATTERN = re.compile(r"[+-]?[\d.]*,[\d.,]+\s*(%|bps?)?", re.IGNORECASE)


def parse_rate(text: str) -> float:
    """Parse "0.024", "2.4%", "2.4 %" or "240bp". Raise ValueError for any other text."""
    text = text.strip().lower().replace("\N{MINUS SIGN}", "-")
    for suffix, divisor in _DIVISOR_BY_SUFFIX.items():
        if text.endswith(suffix):
            # Dividing a float could give a different float from typing the decimal.
            return float(Decimal(str(float(text.removesuffix(suffix)))) / divisor)
    return float(text)


def parse_rate_or_address(text: str) -> float | str:
    """Return the rate in `text`, or else `text` if it is the address of a file."""
    try:
        return parse_rate(text)
    except ValueError:
        from pandas_capm.io.dataset.files import is_file_address

        if is_file_address(text):
            return text
        raise


def describe_comma_error(text: str) -> str:
    """Return advice for a number that has a comma, or "" if `text` is not one."""
    if not _COMMA_NUMBER_PATTERN.fullmatch(text.strip()):
        return ""
    advice = "Use a point as the decimal separator, and no thousands separator"
    is_decimal_comma = text.count(",") == 1 and not re.search(r"\.|[1-9]\d*,\d{3}(?!\d)", text)
    return (
        f"{advice}: {''.join(text.replace(',', '.').split())}."
        if is_decimal_comma
        else f"{advice}."
    )


_DECIMAL_ADVICE = "Write only digits, with a point as the decimal separator."
_PAIR_ADVICE = "Separate the two numbers with a space."
_RATE_ADVICE = "Write a decimal, a percentage or basis points, as in 0.015, 1.5% or 150bp."
_RATE_FORMAT = _NumberFormat(parse_rate, "a decimal or a percentage", _RATE_ADVICE)
_FLOAT_FORMAT = _NumberFormat(float, "a number", _DECIMAL_ADVICE)
# A flag's metavar determines its format.
FORMAT_BY_METAVAR = {
    "RATE": _RATE_FORMAT,
    "RATE_OR_FILE": _NumberFormat(parse_rate_or_address, "a rate or a file", _RATE_ADVICE),
    "RATIO": _RATE_FORMAT,
    "BETA": _FLOAT_FORMAT,
    "N": _FLOAT_FORMAT,
    "COUNT": _NumberFormat(int, "an integer", "Write only digits."),
    "MEAN SD": _NumberFormat(float, "two numbers", _PAIR_ADVICE),
    "FIRST LAST": _NumberFormat(int, "two integers", _PAIR_ADVICE),
}
# Two numbers in one token, such as "-5,5", "(-5, 5)", "-5:5" or "-5..5".
_JOINED_PAIR_PATTERN = re.compile(r"[(\[]?([+-]?[\d.]*\d)(?:[,;: ]+|\.\.)([+-]?[\d.]*\d)[)\]]?")


def normalize_numeric_flags(parameters: Iterable[Any], tokens: Sequence[str]) -> list[str]:
    """Return `tokens` with each numeric flag's values as plain numbers, or raise CapmError.

    `parameters` are the Typer parameters of the command that `tokens` invoke.
    """
    parameter_by_flag = {
        flag: parameter
        for parameter in parameters
        if parameter.metavar in FORMAT_BY_METAVAR
        for flag in parameter.opts
    }
    normalized_tokens = []
    remaining_tokens = list(tokens)
    while remaining_tokens and remaining_tokens[0] != "--":
        token = remaining_tokens.pop(0)
        flag, equals_sign, attached_value = token.partition("=")
        parameter = parameter_by_flag.get(flag)
        if parameter is None:
            normalized_tokens.append(token)
            continue
        if equals_sign:
            remaining_tokens.insert(0, attached_value)
        if len(remaining_tokens) > 1 and remaining_tokens[1] in _DIVISOR_BY_SUFFIX:
            remaining_tokens[:2] = ["".join(remaining_tokens[:2])]  # The shell has split "2.4 %".
        numbers = _parse_values(parameter, remaining_tokens[: parameter.nargs])
        normalized_tokens += [flag, *map(str, numbers)]
        del remaining_tokens[: parameter.nargs]
    return normalized_tokens + remaining_tokens


def _parse_values(parameter: Any, texts: Sequence[str]) -> list[float | str]:
    """Parse the tokens that follow a flag. Typer reports any that are missing."""
    number_format = FORMAT_BY_METAVAR[parameter.metavar]
    numbers = []
    for text in texts:
        try:
            numbers.append(number_format.parse(text))
        except ValueError:
            problem = f"must be followed by {number_format.description}, not {text!r}."
            subject = (parameter.name, None)
            if parameter.nargs == 2 and (pair := _split_pair(text, number_format)):
                raise CapmError(problem, "", Fix(parameter.name, pair), subject=subject) from None
            is_single_float = parameter.nargs == 1 and number_format.parse is not int
            advice = describe_comma_error(text) if is_single_float else ""
            raise CapmError(problem, advice or number_format.advice, subject=subject) from None
    return numbers


def _split_pair(text: str, number_format: _NumberFormat) -> tuple[float | str, ...]:
    """Return the two valid numbers that `text` joins with a separator, or an empty tuple."""
    match = _JOINED_PAIR_PATTERN.fullmatch(text)
    try:
        return tuple(map(number_format.parse, match.groups())) if match else ()
    except ValueError:
        return ()
