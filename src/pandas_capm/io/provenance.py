"""The lines above a downloaded table, which state its source and the currencies of its prices.

Users keep the files that `capm download` saves, so these lines must remain readable.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

_SOURCE_PATTERN = re.compile(r"downloaded from ([a-z' ]+) at (\d{4}-\d\d-\d\d \d\d:\d\d) utc")
_CURRENCIES_PATTERN = re.compile(r"currencies:((?: \S+ in [a-z]{3}\b)+)")
VENDOR_NAMES = {
    "yahoo": "Yahoo Finance",
    "fred": "FRED",
    "french": "Kenneth French's data library",
    "ecb": "the European Central Bank",
}


class Provenance(NamedTuple):
    """What the lines above a table state. Both fields are empty for an ordinary file."""

    retrieval_note: str  # such as "downloaded from FRED at 2024-06-30 12:00 UTC"
    currency_by_symbol: Mapping[str, str]


def format_retrieval_time(retrieval_time: datetime) -> str:
    """Format a time in UTC, to the minute."""
    return f"{retrieval_time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def format_provenance_lines(
    vendor_name: str, retrieval_time: datetime, currency_by_symbol: Mapping[str, str]
) -> list[str]:
    """Return the lines. They contain no separator, so each is one cell."""
    lines = [f"Downloaded from {vendor_name} at {format_retrieval_time(retrieval_time)}"]
    currencies = [f"{symbol} in {code}" for symbol, code in currency_by_symbol.items() if code]
    if currencies:
        lines.append(f"Currencies: {' '.join(currencies)}")
    return lines


def parse_provenance(preamble: str) -> Provenance:
    """Parse the text above a table, which is in lower case."""
    source = _SOURCE_PATTERN.search(preamble)
    vendor_names = [name for name in VENDOR_NAMES.values() if source and name.lower() == source[1]]
    if source is None or not vendor_names:
        return Provenance("", {})
    currencies = _CURRENCIES_PATTERN.search(preamble)
    words = currencies[1].upper().split() if currencies else []
    currency_by_symbol = dict(zip(words[::3], words[2::3], strict=True))
    note = f"downloaded from {vendor_names[0]} at {source[2]} UTC"
    if currency_by_symbol:
        note += f", quoted in {' and '.join(dict.fromkeys(currency_by_symbol.values()))}"
    return Provenance(note, currency_by_symbol)
