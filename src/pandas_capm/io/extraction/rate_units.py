"""Determine the units in which a column of annual rates is quoted."""

from __future__ import annotations

import re
from collections.abc import Sequence

import pandas as pd

from pandas_capm.argument_checks import parse_choice
from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo
from pandas_capm.io.extraction.return_units import DECIMAL_FIX, PERCENT_FIX, has_percent_heading

_DIVISOR_BY_UNITS = {"percent": 100, "decimal": 1, "bp": 10_000}
DIVISOR_NOTES = {
    100: "annual percent",
    1000: "ten times the yield in percent",
    10_000: "basis points",
}
# A cell that displays 4.5% stores 0.045, whatever its heading says.
_MAX_FORMATTED_RATE = 0.2
# A spread whose median quote is higher may be in percent or in basis points.
_MAX_UNAMBIGUOUS_SPREAD_QUOTE = 5.0
# FRED and the Bank of England use these date headings, and quote every rate in percent.
_CENTRAL_BANK_DATE_HEADINGS = ("observation_date", "DATE")
_GENERIC_RATE_HEADINGS = (
    "RATE",
    "RF",
    "YIELD",
    "CLOSE",
    "VALUE",
    "SPREAD",
    "PREMIUM",
    "ERP",
    "MRP",
)
# "BP" alone is a unit only in brackets or as a lowercase suffix, because it is also an issuer.
_BASIS_POINTS_PATTERN = re.compile(r"(?i:(?<![a-z])bps\b|basis[ _-]?points?|[(\[]bp[)\]])|[ _]bp$")
_SPREAD_NAME_PATTERN = re.compile(r"spread|(?<![a-z])(oas|cds)(?![a-z])", re.IGNORECASE)


def parse_rate_units(option: str, units: str) -> int:
    """Validate the value of `option`, and return the divisor that converts quotes to decimals."""
    name = "bp" if str(units).lower() == "bps" else units
    return _DIVISOR_BY_UNITS[parse_choice(option, name, _DIVISOR_BY_UNITS)]


def find_bill_maturity(codes: Sequence[str]) -> int:
    """Return the days to maturity of a bill that is quoted at a discount, or 0 for other rates.

    `codes` are the normalized names of the series, starting with its heading.
    """
    if match := vendor_aliases.TREASURY_DISCOUNT_PATTERN.fullmatch(codes[0]):
        return 7 * int(match[1])
    return max(vendor_aliases.DISCOUNT_RATES.get(code, 0) for code in codes)


def infer_divisor(
    info: ColumnInfo, codes: Sequence[str], quotes: pd.Series[float], *, is_spread: bool
) -> int:
    """Return the number that converts the quotes to decimals, or raise an error if unknown."""
    if any(code in vendor_aliases.CBOE_YIELDS for code in codes):
        return _infer_cboe_divisor(info)
    max_quote = float(quotes.abs().max())
    if _BASIS_POINTS_PATTERN.search(info.column.heading.text) and max_quote > 1:
        return _DIVISOR_BY_UNITS["bp"]
    if is_spread or _SPREAD_NAME_PATTERN.search(info.name):
        _check_not_basis_points(info, codes, float(quotes.abs().median()))
    may_be_formatted = not info.table.sheet.is_text and max_quote < _MAX_FORMATTED_RATE
    if max_quote > 1 or (_is_quoted_in_percent(info, codes) and not may_be_formatted):
        return 100
    raise CapmError(
        f"the highest rate, {max_quote:g}, could mean {max_quote:g}% or {max_quote:.1%} a year.",
        "",
        PERCENT_FIX,
        DECIMAL_FIX,
    )


def _check_not_basis_points(info: ColumnInfo, codes: Sequence[str], median_quote: float) -> None:
    """Raise an error if a spread is large enough for basis points, and not marked as percent."""
    if median_quote <= _MAX_UNAMBIGUOUS_SPREAD_QUOTE or _is_labeled_as_percent(info, codes):
        return
    fixes = [Fix("units", "bp", f"if it means {median_quote / 100:g}%")]
    if median_quote < 100:
        fixes.append(Fix("units", "percent", f"if it means {median_quote:g}%"))
    raise CapmError(
        f"the spread {info.name!r} has a median of {median_quote:g}, and its units are not stated.",
        "",
        *fixes,
    )


def _is_labeled_as_percent(info: ColumnInfo, codes: Sequence[str]) -> bool:
    return any(map(vendor_aliases.is_percent_rate_code, codes)) or has_percent_heading(info)


def _is_quoted_in_percent(info: ColumnInfo, codes: Sequence[str]) -> bool:
    """Return whether the rate's code, its source or the file's text implies percent."""
    label = info.column.label
    is_central_bank_series = (
        info.table.date_heading in _CENTRAL_BANK_DATE_HEADINGS
        and label.isupper()
        and label not in _GENERIC_RATE_HEADINGS
    )
    return (
        is_central_bank_series
        or find_bill_maturity(codes) > 0
        or _is_labeled_as_percent(info, codes)
        or "percent" in info.table.preamble
    )


def _infer_cboe_divisor(info: ColumnInfo) -> int:
    """Tell Nasdaq's download of a Cboe yield index from Yahoo's, by their columns."""
    fields = {column.heading.field for column in info.table.columns}
    if "closelast" in fields:
        return 1000
    if info.name.startswith("^") or fields & {"adjclose", "stocksplits"}:
        return 100
    raise CapmError(
        f"{info.name} is quoted as the yield by Yahoo, and as ten times the yield by Cboe and "
        "Nasdaq.",
        "If 4.5% is written 45, divide the column by 10 first.",
        Fix("units", "percent", "if it is written 4.5"),
    )
