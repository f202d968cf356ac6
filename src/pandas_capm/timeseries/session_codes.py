"""Parse the codes that give an event's time relative to the trading session, such as "AMC"."""

from __future__ import annotations

import re
from typing import Any, Literal

SessionCode = Literal["after close", "before close", "pm", "am"]

# These patterns match the whole of a result of `normalize_text`.
_MARKET = r"(the )?(market|mkt|trading)"
_SPECIFIC_PATTERNS: dict[SessionCode, str] = {
    "after close": (
        rf"amc|(time )?(after|aft|post) ?({_MARKET}|({_MARKET}|the)? ?(hours|hrs|clos(e|ing)|bell))"
    ),
    "before close": (
        r"bmo|dmh|dmt|(time )?(before|bef|pre|during) ?"
        rf"({_MARKET}|({_MARKET}|the)? ?(hours|hrs|open(ing)?|close|bell))"
    ),
}
# These have other meanings too, as in "before" and "after" a change of law.
_GENERIC_PATTERNS: dict[SessionCode, str] = {
    "after close": r"after|aft|post|ah|ac|evening|night",
    "before close": r"before|bef|pre|bo|bto|during|intraday|morning|midday|noon|(market )?open",
    "pm": r"p ?m",
    "am": r"a ?m",
}
# A date that does not end in a time, and then words.
_CODED_DATE_PATTERN = re.compile(
    r"(?P<date>[^:]{4,30}(?:\d{4}|[-/.]\d\d?))[\s,(]+(?P<code>[a-z][a-z .-]{1,30})\)?\s*",
    re.IGNORECASE,
)


def normalize_text(value: Any) -> str:
    """Return a header or a code in lowercase, with single spaces instead of punctuation."""
    return re.sub(r"[\s_.()\[\]-]+", " ", str(value)).strip().casefold()


def parse_session_code(cell: Any, *, allow_generic: bool = True) -> SessionCode | None:
    """Return the meaning of a code, or None. `allow_generic` accepts words such as "after"."""
    text = normalize_text(cell)
    patterns = list(_SPECIFIC_PATTERNS.items())
    if allow_generic:
        patterns += _GENERIC_PATTERNS.items()
    return next((code for code, pattern in patterns if re.fullmatch(pattern, text)), None)


def split_session_code(cell: Any) -> tuple[Any, SessionCode | None]:
    """Split text such as "04/28/2016 AMC" into the date and the code, which may be None."""
    match = _CODED_DATE_PATTERN.fullmatch(cell) if isinstance(cell, str) else None
    if match and (code := parse_session_code(match["code"])):
        return match["date"], code
    return cell, None
