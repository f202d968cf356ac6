"""Recognize the names of market indexes that may not be quoted in the currency of their peers.

A name only rules out an assumed currency. It never supplies one, because vendors also publish
each index in other currencies, under the same name.
"""

from __future__ import annotations

import re
from collections.abc import Hashable

# Each pattern matches whole words of a name, in lowercase and separated by single spaces.
# MSCI's country indexes are included, because they are usually downloaded in dollars.
_MULTI_CURRENCY_PATTERN = (
    r"msci\w*|mx(wo|wd|ef|ea|eu|ap)|(euro)?stoxx\w*|sxx[a-z]|sx 5|\w*world\w*|global\w*|"
    r"acwi|eafe|emerging|developed|europe|european|euro|eurozone|eurofirst|eurotop|euronext|n 100|"
    r"international|nordic|omxn|asia|pacific|latin america|urth|vt|vwrl|iwda|efa|eem|vgk"
)
# The names, tickers and index funds of national indexes, by the currency of their usual quotes.
_PATTERN_BY_CURRENCY = {
    "AUD": r"asx|axjo|as 51|aord|all ordinaries",
    "BRL": r"ibov\w*|bovespa|bvsp",
    "CAD": r"tsx|gsptse|sptsx",
    "CHF": r"smi|ssmi|spi",
    "CNY": r"csi|shcomp|shsz|sse|shanghai",
    "DKK": r"omxc\w*|kfx",
    "EUR": r"[cmsgh]?daxi?|tecdax|cac|fchi|sbf|aex|ibex|(ftse)?mib|bel|bfx|atx|psi|iseq|omxh\w*",
    "GBP": r"ftse (100|250|350|all share)|^ftse$|ukx|mcx|ftmc|ftas",
    "HKD": r"hsi|hang seng|hangseng|hsce\w*",
    "INR": r"nifty|nsei|sensex|bsesn",
    "JPY": r"nikkei|n 225|nky|nkx|topix|tpx",
    "KRW": r"kospi|ks 11",
    "NOK": r"obx|osebx|oseax",
    "NZD": r"nzx|nz 50",
    "PLN": r"wig",
    "SEK": r"omxs\w*",
    "SGD": r"sti|straits times",
    "TRY": r"bist|xu 100",
    "TWD": r"taiex|twii|twse",
    "USD": r"s ?(and |n)?p 500|spx\w*|gspc|inx|spy|voo|ivv|vti|sprtrn|vwretd|ixic|ndx|ccmp|"
    r"nasdaq (100|composite)|^nasdaq$|qqq|dow jones|djia?|indu|russell|rut|rty|nyse|nya|wilshire",
    "ZAR": r"jse|jalsh",
}


def is_multi_currency_index(index_name: Hashable) -> bool:
    """Return whether the name is that of a regional or global index."""
    return _matches_words(_MULTI_CURRENCY_PATTERN, index_name)


def implies_other_currency(index_name: Hashable, currency_code: str) -> bool:
    """Return whether the name has another currency's code, or is that of its national index."""
    return any(
        _matches_words(f"{code.lower()}|{pattern}", index_name)
        for code, pattern in _PATTERN_BY_CURRENCY.items()
        if code != currency_code
    )


def _matches_words(pattern: str, index_name: Hashable) -> bool:
    words = re.findall(r"[a-z]+|[0-9]+", str(index_name).lower())
    return re.search(rf"\b(?:{pattern})\b", " ".join(words)) is not None
