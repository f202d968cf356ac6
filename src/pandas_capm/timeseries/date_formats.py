"""Infer where the year, month, day and time are in a date string.

Inference works on a *template*: the string with every digit replaced by 0, so "31 Jan 2024" becomes
"00 Jan 0000". A column has few distinct templates, and each is analyzed once. In the regular
expressions below, 0 therefore matches any digit.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from pandas_capm.timeseries.month_names import parse_month_name

MAX_DATE_LENGTH = 50
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")
_FULL_YEAR_LENGTH = 4

# A number of up to four digits with an optional ordinal suffix, or a month name.
_COMPONENT = r"(0{1,4}|[^\W\d_]{3,12})(?:(?<=0)(?:st|nd|rd|th))?"
# Punctuation, or the boundary between digits and letters as in "31JAN2024".
_SEPARATOR = r"(?:[-/.,' ]{1,3}|(?<=0)(?!0)|(?<!0)(?=0))"
_OPTIONAL_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?"
# The time zone name and the UTC offset are matched but not captured.
_OPTIONAL_TIME = (
    r"(?:[ t,]+(?P<hour>00?):(?P<minute>00)(?::(?P<second>00(?:\.0+)?))?\s*(?P<meridiem>[ap]m)?"
    r"\s*[a-z]{0,4}(?:[+-]00:?0*)?)?"
)
# Two or three components, in groups 1 to 3.
_DATE_PATTERN = re.compile(
    rf"\s*{_OPTIONAL_WEEKDAY}{_COMPONENT}{_SEPARATOR}{_COMPONENT}(?:{_SEPARATOR}{_COMPONENT})??"
    rf"\.?{_OPTIONAL_TIME}\s*"
)
_YEAR_FIRST_QUARTER_PATTERN = re.compile(r"\s*(?P<year>0000)[- ]?q(?P<quarter>0)\s*")
_YEAR_LAST_QUARTER_PATTERN = re.compile(r"\s*q(?P<quarter>0)[- ]?(?P<year>0000)\s*")
# A single number. The lookahead excludes a month and a year such as "10.2020".
_NUMBER_PATTERN = re.compile(r"\s*(?!00?\.0000\s*$)(0+(?:\.0+)?)\s*")
# A number with an optional decimal mark and thousands separators.
_AMOUNT_PATTERN = re.compile(r"\s*(0+([.,]0+)?|0{1,3}([.,' ]000)+([.,]0+)?)\s*")
# Chinese, Japanese and Korean dates put a unit after each component. Stata writes "2020m1".
_INNER_UNIT_PATTERN = re.compile(r"[年月년월](?= ?0)|(?<=^0000)m(?=0)")
_FINAL_UNIT_PATTERN = re.compile(r"[月日월일](?!0)")


class DateFormat(NamedTuple):
    """The layout of the date strings that share a template.

    Attributes
    ----------
    spans : dict
        The (start, stop) character indices of each numeric field. The keys are among "year",
        "quarter", "month", "day", "hour", "minute" and "second". If the string is a single number
        such as 20240131, the only key is "number".
    named_month : int
        The month if the template names it, otherwise 0.
    meridiem : str or None
        "am" or "pm" for a 12-hour time.
    either_order : bool
        Whether the day could precede the month, as in 01/02/2024. `spans` assumes month first.
    """

    spans: dict[str, tuple[int, int]]
    named_month: int = 0
    meridiem: str | None = None
    either_order: bool = False


def to_template(text: str) -> str:
    """Replace every ASCII digit with 0."""
    return text.translate(_DIGITS_TO_ZERO)


def is_amount_template(template: str) -> bool:
    """Return whether the template could be a formatted number, such as "0,000.00"."""
    return _AMOUNT_PATTERN.fullmatch(template) is not None


@lru_cache(maxsize=1024)
def infer_date_format(template: str) -> DateFormat | None:
    """Return the format of the strings with this template, or None if they cannot be dates."""
    if len(template) > MAX_DATE_LENGTH:
        return None
    # Each substitution replaces one character with one, so the spans stay valid.
    normalized = _INNER_UNIT_PATTERN.sub("-", template.lower())
    normalized = _FINAL_UNIT_PATTERN.sub(" ", normalized)

    if match := _NUMBER_PATTERN.fullmatch(normalized):
        return DateFormat({"number": match.span(1)})
    for pattern in (_YEAR_FIRST_QUARTER_PATTERN, _YEAR_LAST_QUARTER_PATTERN):
        if match := pattern.fullmatch(normalized):
            return DateFormat({"year": match.span("year"), "quarter": match.span("quarter")})
    if match := _DATE_PATTERN.fullmatch(normalized):
        return _build_date_format(match)
    return None


def _build_date_format(match: re.Match[str]) -> DateFormat | None:
    """Assign the components of a `_DATE_PATTERN` match to the year, month and day."""
    words = []
    number_spans = []
    for group in (1, 2, 3):
        component = match[group]
        if component is None:
            continue
        if component.startswith("0"):
            number_spans.append(match.span(group))
        else:
            words.append(component)

    if len(words) > 1:
        return None
    named_month = 0
    if words:
        named_month = parse_month_name(words[0])
        if named_month == 0:
            return None

    first_start, first_stop = number_spans[0]
    is_year_first = first_stop - first_start == _FULL_YEAR_LENGTH
    field_names = ["year", "month", "day"] if is_year_first else ["month", "day", "year"]
    if len(words) + len(number_spans) == 2:
        field_names.remove("day")
    if named_month:
        field_names.remove("month")

    spans = dict(zip(field_names, number_spans, strict=True))
    for field_name in ("hour", "minute", "second"):
        if match[field_name]:
            spans[field_name] = match.span(field_name)
    either_order = len(number_spans) == 3 and not is_year_first
    return DateFormat(spans, named_month, match["meridiem"], either_order)
