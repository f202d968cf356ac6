"""Parse and validate a remote address, before anything is sent to a vendor."""

from __future__ import annotations

import re
from typing import NamedTuple

from pandas_capm.errors import CapmError
from pandas_capm.io.address import remove_selector
from pandas_capm.io.provenance import VENDOR_NAMES

MAX_SYMBOL_COUNT = 1000
# No pattern allows a character that would change the meaning of a URL's path.
_SYMBOL_PATTERNS = {
    "yahoo": re.compile(r"\^?[A-Z0-9][A-Z0-9.&=^_-]{0,39}"),
    "fred": re.compile(r"[A-Z0-9_]{1,40}"),
    "french": re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}"),
}
_EXAMPLES = {
    "yahoo": "yahoo:MSFT,BRK-B,^GSPC",
    "fred": "fred:DGS10",
    "french": "french:F-F_Research_Data_Factors",
    "ecb": "ecb:",
}
# The parts of a French file's name that the download adds.
_FRENCH_SUFFIX_PATTERN = re.compile(r"(_CSV)?(\.zip|\.csv)?$", re.IGNORECASE)


class RemoteAddress(NamedTuple):
    """A vendor's prefix, and the distinct symbols that follow it."""

    prefix: str
    symbols: tuple[str, ...]  # empty for the ECB, which has one file

    @property
    def vendor_name(self) -> str:
        return VENDOR_NAMES[self.prefix]

    def __str__(self) -> str:
        return f"{self.prefix}:{','.join(self.symbols)}"


def parse_remote_address(text: str) -> RemoteAddress:
    """Parse an address for which `is_remote_address` is true. A selector is ignored."""
    prefix, _, symbol_list = remove_selector(text).partition(":")
    prefix = prefix.lower()
    names = [name.strip() for name in symbol_list.split(",") if name.strip()]
    advice = f"Write an address such as {_EXAMPLES[prefix]}."
    if prefix == "ecb":
        if names:
            raise CapmError("the ECB's file has every currency, so it takes no symbols.", advice)
        return RemoteAddress(prefix, ())

    if prefix == "french":
        symbols = [_FRENCH_SUFFIX_PATTERN.sub("", name, count=1) for name in names]
    else:
        symbols = list(dict.fromkeys(name.upper() for name in names))
    max_count = 1 if prefix == "french" else MAX_SYMBOL_COUNT
    if not 0 < len(symbols) <= max_count:
        expected = "one name" if max_count == 1 else f"from 1 to {max_count:,} symbols"
        raise CapmError(f"the address must have {expected}, not {len(symbols):,}.", advice)
    for symbol in symbols:
        if not _SYMBOL_PATTERNS[prefix].fullmatch(symbol):
            raise CapmError(f"{symbol!r} is not a valid symbol of {VENDOR_NAMES[prefix]}.", advice)
    return RemoteAddress(prefix, tuple(symbols))
