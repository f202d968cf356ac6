"""Map the headings of a peers table to standard column names.

Users keep their tables, so every heading that is recognized must remain so, and recognizing another
heading must not change how a table that was already complete is read.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from pandas_capm.errors import CapmError
from pandas_capm.validation.thresholds import MIN_MISSPELLED_HEADING_SIMILARITY

# Each pattern matches the lowercase letters of a heading, without its unit. If several headings
# match one column, the one with the earliest pattern is used.
_PATTERNS_BY_COLUMN = {
    "asset": ("asset", "ticker|symbol", "peer|name|company(name)?"),
    "debt": ("(total|gross|financial)?debt",),
    "net debt": ("net(financial)?debt",),
    "equity": ("(market|mkt|m)cap[a-z]*|(equity)?marketvalue(ofequity)?", "equity(value)?"),
    "tax": ("(marginal|statutory|effective)?tax(rate)?",),
    "cash": ("(less|total)?cash(?!flow)[a-z]*",),
    "currency": ("currency|ccy",),
    "market": ("market|(local|own)?index",),
    "include": ("included?|use",),
    "exclude": ("excluded?",),
}
# These apply to a heading that matches none of the above, without its vendor's prefix: the fields
# of Bloomberg, Capital IQ, Refinitiv, FactSet and Yahoo, and other synonyms.
_ALIAS_PATTERNS_BY_COLUMN = {
    "debt": (
        "(tot(al)?|gross)?(interestbearing|financial)?(debt(outstanding)?|borrowings?)|debttot(al)?"
        "|short(term)?(and)?longtermdebt|(total)?loans(and)?borrowings"
        "|(total)?interestbearingliabilities",
    ),
    "net debt": ("net(interestbearing|financial)?debt",),
    "equity": (
        "(cur(rent)?|historical|company|equity)?(market|mkt)(cap(itali[sz]ation)?|val(ue)?)"
        "(curr|company|ofequity)?",
    ),
    "tax": (
        "(marginal|statutory|corporate)(income)?tax(rate)?(pct|percent)?",
        "(eff|effect|effective)?(income)?taxrate(pct|percent|forcalcs|actual)?|tax(pct|percent)",
    ),
    "cash": (
        "cash(and)?(st|shortterm)(invest(ments)?)?|cash(and)?marketablesecurities",
        "cash((and)?(cash)?equiv(alents)?|nearcashitem|only)?",
    ),
    "currency": ("crncy|(price|trading|quote|listing)currency",),
    "identifier": ("(company|bloomberg|bbg)?ticker(symbol)?|instrument|ric|security|identifier",),
    "company": (
        "(co|company|entity|issuer|peer|security|long|longcomp|(company)?common)name",
        "shortname",
    ),
    "segment": ("(business)?segments?", "divisions?|business(unit|line)"),
    "source": ("(data)?sources?",),
    "date": (
        "date",
        "balancesheet(date)?|(fiscal|financial)?(period|year|quarter)end(ed|ing)?(date)?"
        "|perioddate|latestperiodenddtfullrecord",
        "as(of|at)(date)?|(report|reporting|statement)date",
        "(fiscal|financial)?(period|year)",
    ),
    "beta_override": ("betaoverr?ide|overr?idebeta", "(supplied|manual)beta|beta(supplied|manual)"),
    "leases": (
        "(total)?(oper(ating)?|finance|capital)?lease(s|liabilit(y|ies)|obligations?)?(total)?",
    ),
    "preferred": ("(total)?(pref(erred|erence)?|pfd)(stock|stk|shares?|equity|eqy)?",),
}
DEBT_COLUMNS = ("debt", "net debt")
AMOUNT_COLUMNS = (*DEBT_COLUMNS, "cash", "equity")
BALANCE_SHEET_COLUMNS = (*AMOUNT_COLUMNS, "tax")
_VENDOR_PREFIX_PATTERN = re.compile(r"^\s*((iq|sp|ff|bs)_|tr\.(f\.)?)")
_PERCENT_FIELD_PATTERN = re.compile(r"^\s*(eff_|iq_|sp_|ff_|tr\.)|pct|percent", re.IGNORECASE)
_PATTERN_BY_SCALE = {
    "thousands": "k|000s?|thousands?",
    "millions": "m|mn|mm|mio|millions?",
    "billions": "b|bn|billions?",
}
_CURRENCY_BY_SYMBOL = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY"}
_CURRENCY_CODES = "usd|eur|gbp|jpy|chf|cad|aud|sek|nok|dkk|cny|hkd|inr|brl"
_UNIT_PATTERN = re.compile(
    rf"\(.*?\)|\b({_CURRENCY_CODES})?({'|'.join(_PATTERN_BY_SCALE.values())})?\b"
)
# A heading about cash that matches this is a ratio or a flow, and not a balance.
_CASH_RATIO_OR_FLOW_PATTERN = re.compile(
    r"%|/(?! ?(cash|equiv))|per[ _]?share|ratio|dividend|operat|cycle|margin|yield|tax|paid"
)


class HeadingMatch(NamedTuple):
    """The pattern that a heading matches. Of the matches for a column, the lowest is preferred."""

    is_alias: bool
    pattern_index: int
    column_name: str


def match_heading(heading: Hashable) -> HeadingMatch | None:
    """Return the standard column that a heading denotes by itself, or None."""
    text = str(heading).lower()
    letters = _extract_letters(_UNIT_PATTERN.sub("", text))
    if "book" in text and "debt" not in text:  # Only debt may be stated at book value.
        return None
    if "cash" in letters and _CASH_RATIO_OR_FLOW_PATTERN.search(text):
        return None
    if letters == "debt" and "(net" in text:
        letters = "netdebt"
    return _match_letters(letters, is_alias=False) or _match_alias(text)


def match_headings(headings: Iterable[Hashable]) -> dict[Hashable, HeadingMatch]:
    """Return the match of each recognized heading, the preferred ones first.

    An alias is omitted if its column has a standard heading, or if debt, equity and tax all do.
    """
    matches = {heading: match for heading in headings if (match := match_heading(heading))}
    closed_columns = {match.column_name for match in matches.values() if not match.is_alias}
    if not closed_columns.isdisjoint(DEBT_COLUMNS):
        closed_columns.update(DEBT_COLUMNS)
    if closed_columns >= {"debt", "equity", "tax"}:
        closed_columns.update(_PATTERNS_BY_COLUMN)
    return {
        heading: match
        for heading, match in sorted(matches.items(), key=lambda item: item[1])
        if not (match.is_alias and match.column_name in closed_columns)
    }


def group_headings(
    headings: Sequence[Hashable], ignored_columns: Collection[str]
) -> dict[str, list[Hashable]]:
    """Return the headings of each standard column that is present, the preferred one first."""
    headings_by_column: dict[str, list[Hashable]] = {}
    heading_by_match: dict[HeadingMatch, Hashable] = {}
    for heading, match in match_headings(headings).items():
        name = match.column_name
        if name in ignored_columns:
            continue
        if match in heading_by_match and name in _PATTERNS_BY_COLUMN and name != "asset":
            raise CapmError(
                f"the peers table has two columns for {name}: "
                f"{heading_by_match[match]!r} and {heading!r}.",
                "Remove one of them.",
            )
        heading_by_match[match] = heading
        headings_by_column.setdefault(name, []).append(heading)
    return headings_by_column


def check_for_typos(headings: Iterable[Hashable], known_columns: Collection[str]) -> None:
    """Raise a CapmError if an unrecognized heading resembles a column not in `known_columns`."""
    absent_columns = [name for name in _PATTERNS_BY_COLUMN if name not in known_columns]
    for heading in headings:
        similar_names = difflib.get_close_matches(
            str(heading).lower(), absent_columns, n=1, cutoff=MIN_MISSPELLED_HEADING_SIMILARITY
        )
        is_vendor_field = _VENDOR_PREFIX_PATTERN.match(str(heading).lower())
        if similar_names and not is_vendor_field and match_heading(heading) is None:
            raise CapmError(
                f"the peers table has an unrecognized column {str(heading)!r}.",
                f"Rename it to {similar_names[0]!r}, or remove it.",
            )


def normalize_heading(heading: Hashable) -> str:
    """Return the lowercase letters and digits of a heading, without its units and brackets."""
    text = re.sub(r"\[.*?\]|_", " ", str(heading).casefold())
    return re.sub(r"\W", "", _UNIT_PATTERN.sub("", text))


def is_percent_field(heading: Hashable) -> bool:
    """Return whether a tax heading is that of a field whose values are all in percent."""
    return bool(_PERCENT_FIELD_PATTERN.search(_UNIT_PATTERN.sub("", str(heading))))


def check_same_units(headings: Sequence[Hashable]) -> None:
    """Raise a CapmError if the headings state different scales or different currencies."""
    text = " ".join(str(heading).lower().replace("_", " ") for heading in headings)
    scales = {
        scale
        for scale, pattern in _PATTERN_BY_SCALE.items()
        if re.search(rf"(\b|{_CURRENCY_CODES})({pattern})\b", text)
    }
    currencies = {code for symbol, code in _CURRENCY_BY_SYMBOL.items() if symbol in text}
    currencies |= {code.upper() for code in re.findall(rf"\b({_CURRENCY_CODES})", text)}
    for units in (scales, currencies):
        if len(units) > 1:
            raise CapmError(
                f"the peers table mixes {' and '.join(sorted(units))} in the columns "
                f"{', '.join(map(repr, headings))}.",
                "State debt, cash and equity in the same units.",
            )


def _match_alias(text: str) -> HeadingMatch | None:
    letters = _extract_letters(normalize_heading(_VENDOR_PREFIX_PATTERN.sub("", text)))
    if letters == "beta":  # as in "Beta (override)"
        letters = _extract_letters(text)
    elif re.search(r"[(\[]net\b", text):
        letters = f"net{letters}"
    match = _match_letters(letters, is_alias=True)
    is_ratio = "%" in text or "per share" in text
    return None if match and match.column_name != "tax" and is_ratio else match


def _match_letters(letters: str, *, is_alias: bool) -> HeadingMatch | None:
    patterns_by_column = _ALIAS_PATTERNS_BY_COLUMN if is_alias else _PATTERNS_BY_COLUMN
    for column_name, patterns in patterns_by_column.items():
        for pattern_index, pattern in enumerate(patterns):
            if re.fullmatch(pattern, letters):
                return HeadingMatch(is_alias, pattern_index, column_name)
    return None


def _extract_letters(text: str) -> str:
    return re.sub("[^a-z]", "", text)
