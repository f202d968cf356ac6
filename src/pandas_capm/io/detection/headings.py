"""Parse the heading of one column into a ticker and a field."""

from __future__ import annotations

import re
from typing import NamedTuple

from pandas_capm.io.classification import vendor_aliases

_TICKER_PATTERN = re.compile(
    r"[\^.@]?(?=[^a-z]*[A-Z])[A-Z0-9][A-Z0-9.\-=&:/]{0,11}"
    r"( [A-Z]{2})?( (Equity|Index|Curncy|Comdty))?"
)
_BRACKETED_SUFFIX_PATTERN = re.compile(r"(.+?) ?\((.+)\)")
_TUPLE_PATTERN = re.compile(r"\('([^']*)', '([^']*)'\)")
_DELIMITER_PATTERN = re.compile(r" [-|] |[._ ]")
# In "Return (daily)", these describe the asset's own return. Other words name another series.
_RETURN_QUALIFIER_PATTERN = re.compile(
    "gross|net|stock|asset|share|daily|weekly|monthly|simple|total"
)
# These are too common in asset names to be split off as a field.
_INSEPARABLE_FIELDS = frozenset((*vendor_aliases.RETURNS, "net", "flow"))


class Heading(NamedTuple):
    """The heading of a column."""

    text: str = ""  # as written
    ticker: str = ""  # set only if the heading names both an asset and a field
    field: str = ""  # a member of `vendor_aliases.FIELDS`, or empty

    @property
    def detail(self) -> str:
        """The text without the ticker."""
        text, ticker = self.text, self.ticker
        if not ticker:
            return text
        is_ticker_first = text.startswith(ticker) and not text[len(ticker) :][:1].isalnum()
        remainder = (
            text.removeprefix(ticker) if is_ticker_first else "".join(text.rsplit(ticker, 1))
        )
        return remainder.strip()


def is_ticker_like(text: str) -> bool:
    """Return whether `text` has the form of a ticker, such as "^GSPC" or "VOD LN Equity"."""
    if _TICKER_PATTERN.fullmatch(text) is None:
        return False
    return len(text) <= 3 or not vendor_aliases.is_generic_name(text)


def may_be_short_ticker(text: str) -> bool:
    """Return whether a word such as "LOW", "net" or "PI" can be a ticker as well as a field."""
    return len(text) <= vendor_aliases.MAX_SHORT_TICKER_LENGTH and (
        text.isupper() or text.islower()
    )


def parse_field(text: str) -> str:
    """Return the member of `vendor_aliases.FIELDS` that `text` names, or an empty string.

    Text in brackets is ignored as a unit or a comment, except in a heading such as
    "Return (S&P 500)", where it names the series.
    """
    full_name = vendor_aliases.normalize_text(text)
    if full_name in vendor_aliases.FIELDS:
        return full_name
    name = vendor_aliases.normalize_heading(text)
    if name not in vendor_aliases.FIELDS:
        return ""
    bracketed_text = full_name.removeprefix(name)
    if name in vendor_aliases.RETURNS and not _RETURN_QUALIFIER_PATTERN.match(bracketed_text):
        return name if bracketed_text in vendor_aliases.UNITS else ""
    return name


def split_heading(text: str) -> Heading:
    """Parse a heading such as "AAPL.Adjusted", "Close_AAPL" or "AAPL(RI)"."""
    field = parse_field(text)
    if text.isalnum() or not text:
        return Heading(text, "", field)
    heading = _split_tuple(text) or _split_at_brackets(text)
    if heading is None and not field:
        heading = _split_at_delimiter(text)
    return heading or Heading(text, "", field)


def _split_tuple(text: str) -> Heading | None:
    """Parse "('Close', 'AAPL')", which pandas writes for flattened columns of two levels."""
    match = _TUPLE_PATTERN.fullmatch(text[:200])
    if match is None:
        return None
    field_text, ticker = match.groups()
    if not parse_field(field_text) or (parse_field(ticker) and field_text.isupper()):
        field_text, ticker = ticker, field_text
    return Heading(f"{ticker} {field_text}".strip(), ticker, parse_field(field_text))


def _split_at_brackets(text: str) -> Heading | None:
    """Parse "AAPL(RI)" or "Close (AAPL)"."""
    match = _BRACKETED_SUFFIX_PATTERN.fullmatch(text[:200])
    if match is None:
        return None
    outer_text, inner_text = match.groups()
    outer_field = parse_field(outer_text)
    inner_name = vendor_aliases.normalize_text(inner_text)
    if not outer_field:
        is_field = inner_name in vendor_aliases.FIELDS
        return Heading(text, outer_text, inner_name) if is_field else None
    is_ticker = is_ticker_like(inner_text) and inner_name not in vendor_aliases.UNITS
    if is_ticker and outer_field not in vendor_aliases.RETURNS:
        return Heading(text, inner_text, outer_field)
    return None


def _split_at_delimiter(text: str) -> Heading | None:
    """Parse "Apple Inc. - Share Pricing" or "Close_AAPL", preferring a trailing field."""
    spans = [match.span() for match in _DELIMITER_PATTERN.finditer(text[:120])]
    ticker_first = [(text[:start], text[end:]) for start, end in spans]
    ticker_last = [(text[end:], text[:start]) for start, end in reversed(spans)]
    if is_ticker_like(text):
        # "LOW US Equity" and "OPEN.O" start with their ticker.
        ticker_last = [pair for pair in ticker_last if not may_be_short_ticker(pair[1])]
    for ticker, remainder in ticker_first + ticker_last:
        field = parse_field(remainder)
        # One or two letters are more often a share class or an exchange than a field.
        if ticker and len(field) > 2 and field not in _INSEPARABLE_FIELDS:
            return Heading(text, ticker, field)
    return None
