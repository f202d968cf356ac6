"""Parse numbers that are written with currency signs, grouping or a decimal comma."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.formats.missing_cells import is_missing_text
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.numeric import is_number

# A value of `decimal` for numbers below 1,000, in which any separator is the decimal separator.
ANY_DECIMAL_SEPARATOR = "any"

_DECORATION_PATTERN = re.compile(
    r"(?:US|R|C|A|HK)?[$€£¥₹]|(?<![a-z])(?:USD|EUR|GBP|CHF|kr|zł)(?![a-z])|[\s'\u2019%]"
    # Any other single non-ASCII character at either end is a currency sign, unless it is a minus
    # sign, a multiplier or part of a date.
    r"|^[^\x00-\x7f\u2212\u2013\d](?=\s?\d)|(?<=[\d ])[^\x00-\x7f\d万億亿千만억‰½¼¾年月日년월일]$",
    re.I,
)
_MAX_NUMBER_LENGTH = 60
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def _compile_number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    """Compile the pattern of a number. Inner groups may have two digits, as in India."""
    point, group = re.escape(decimal), re.escape(grouping)
    integer = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}}"
    return re.compile(
        rf"[+-]?(?:(?:{integer})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    )


_POINT_NUMBER_PATTERN = _compile_number_pattern(".", ",")
_COMMA_NUMBER_PATTERN = _compile_number_pattern(",", ".")
_NUMBER_PATTERNS = {".": _POINT_NUMBER_PATTERN, ",": _COMMA_NUMBER_PATTERN}
# A number with no decoration other than a leading "$", which is how most vendors write prices.
_SIMPLE_NUMBER_PATTERNS = {
    decimal: re.compile(rf"(?!.{{{_MAX_NUMBER_LENGTH + 1}}})\$?{pattern.pattern}")
    for decimal, pattern in _NUMBER_PATTERNS.items()
}


def _strip_decoration(text: str) -> str:
    """Remove currency signs, spaces and "%", and convert "(3)" and "3-" to "-3"."""
    if len(text) > _MAX_NUMBER_LENGTH:
        return ""
    if not text.isascii():
        text = text.translate(_FULL_WIDTH_TO_ASCII)
    text = _DECORATION_PATTERN.sub("", text).replace("\u2212", "-")
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1]
    return "-" + text[:-1] if text.endswith("-") else text


def is_numeric_text(cell: Any) -> bool:
    """Return whether the cell is a number other than NaN, or text that spells a number."""
    if isinstance(cell, str):
        digits = _strip_decoration(cell)
        return bool(
            _POINT_NUMBER_PATTERN.fullmatch(digits) or _COMMA_NUMBER_PATTERN.fullmatch(digits)
        )
    return is_number(cell) and cell == cell


def is_blank(cell: Any) -> bool:
    """Return whether the cell is None, NaN or a missing-value marker such as "n/a"."""
    if isinstance(cell, str):
        return is_missing_text(cell)
    return cell is None or cell != cell


def is_text(cell: Any) -> bool:
    """Return whether the cell is a string that is neither a number nor a missing-value marker."""
    return isinstance(cell, str) and not is_missing_text(cell) and not is_numeric_text(cell)


def infer_decimal_separator(cells: Iterable[Any], default: str | None = None) -> str:
    """Return the decimal separator of the first unambiguous cell, or else `default`.

    Raises
    ------
    CapmError
        If `default` is None and all cells with a separator are ambiguous, such as "1,234".
    """
    ambiguous_cell = ""
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            digits = _strip_decoration(cell)
            separators = [
                separator
                for separator, pattern in _NUMBER_PATTERNS.items()
                if pattern.fullmatch(digits)
            ]
            if len(separators) == 1:
                return separators[0]
            if separators and not ambiguous_cell:
                ambiguous_cell = cell
    if ambiguous_cell and default is None:
        raise CapmError(
            f"numbers such as {ambiguous_cell.strip()!r} are ambiguous: the separator can mark "
            "decimals or thousands.",
            "",
            Fix("decimal", "."),
            Fix("decimal", ","),
        )
    if default == ANY_DECIMAL_SEPARATOR:
        return "," if "," in ambiguous_cell else "."
    return default or "."


def parse_number(cell: Any, decimal: str) -> float | None:
    """Return the cell's number, NaN if it is blank, or None if it is invalid. "5%" is 0.05."""
    if is_blank(cell):
        return np.nan
    if not isinstance(cell, str):
        return float(cell) if is_number(cell) else None
    digits = _strip_decoration(cell)
    if not _NUMBER_PATTERNS[decimal].fullmatch(digits):
        return None
    number = float(_normalize_separators(digits, decimal))
    return number / 100 if "%" in cell else number


def parse_simple_numbers(texts: Sequence[str], decimal: str) -> FloatArray:
    """Parse numbers such as "1.234,5" or "$12.50" in bulk, with the results of `parse_number`.

    Any other text gives NaN, even if `parse_number` accepts it.
    """
    is_simple = list(map(bool, map(_SIMPLE_NUMBER_PATTERNS[decimal].fullmatch, texts)))
    digits = " ".join(itertools.compress(texts, is_simple)).replace("$", "")
    numbers = np.full(len(texts), np.nan)
    numbers[is_simple] = list(map(float, _normalize_separators(digits, decimal).split()))
    return numbers


def _normalize_separators(digits: str, decimal: str) -> str:
    """Remove the grouping separators, and make the decimal separator a point."""
    grouping = "," if decimal == "." else "."
    return digits.replace(grouping, "").replace(",", ".")
