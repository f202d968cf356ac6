"""Recognize columns of interest rates, and tell annual rates from rates per period."""

from __future__ import annotations

import numpy as np

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.classification.column_relations import is_persistent, select_history
from pandas_capm.io.classification.value_rules import MAX_YIELD_QUOTE
from pandas_capm.io.extraction.rate_units import parse_rate_units
from pandas_capm.io.extraction.return_units import has_percent_heading
from pandas_capm.io.selection import TableSelection
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.preprocessing.column_names import RF_NAMES
from pandas_capm.validation.thresholds import MAX_PLAUSIBLE_RATE

# Larger values are the prices of a fund of bills or bonds.
_MAX_RATE_QUOTE = 60
# Among prices, a column is assumed to be per period only up to this equivalent annual rate.
_MAX_ASSUMED_ANNUAL_RATE = 0.10
# Rates per period do not sum to more than this in a year.
_MAX_POSSIBLE_ANNUAL_RATE = 4.0


def is_rf_name(name: str) -> bool:
    """Return whether `name` is one that the estimation functions recognize as rf."""
    return name.casefold() in RF_NAMES


def find_periodic_rf_column(selection: TableSelection) -> ColumnInfo | None:
    """Find a rate per period: one that is headed as such, or is named rf and is among returns."""
    candidates = selection.columns if selection.requested is None else selection.requested
    for info in candidates:
        label = info.column.label
        is_periodic = vendor_aliases.is_annual_rate_name(label) is False
        if is_periodic and vendor_aliases.is_rate_name(label) and not info.is_skipped:
            return info
        if is_rf_name(label) and is_among_returns(selection, info):
            return info
        if selection.requested is not None and _contains_bond_returns(info):
            return info
    return None


def has_rate_name(info: ColumnInfo) -> bool:
    """Return whether the column's heading or its asset name denotes a rate."""
    return info.kind is ColumnKind.RATES or vendor_aliases.is_rate_name(info.name)


def contains_rates(info: ColumnInfo) -> bool:
    """Return whether both the name and the values of the column are those of a rate."""
    name = vendor_aliases.normalize_heading(info.name)
    if has_rate_name(info):
        return not (info.column.values > _MAX_RATE_QUOTE).any()
    if info.kind is not ColumnKind.RETURNS and vendor_aliases.BOND_PATTERN.fullmatch(name):
        return bool(np.nanmax(info.column.values, initial=0) < MAX_YIELD_QUOTE)
    return False


def is_among_returns(selection: TableSelection, info: ColumnInfo) -> bool:
    """Return whether another column in the table of `info` contains returns."""
    return ColumnKind.RETURNS in _collect_sibling_kinds(selection, info)


def contains_percent_rates(selection: TableSelection, info: ColumnInfo) -> bool:
    """Return whether the column has a rate's name and values above 1, and no returns beside it."""
    if is_among_returns(selection, info):
        return False
    return contains_rates(info) and bool((info.column.values > 1).any())


def is_annual_rf(selection: TableSelection, info: ColumnInfo, rf_units: str | None) -> bool:
    """Return whether a column that is used as rf contains annual rates, not rates per period.

    `rf_units` are the units that the user declared for it, if any.

    Raises
    ------
    CapmError
        If its values may be prices, or may be either kind of rate.
    """
    is_annual_by_name = vendor_aliases.is_annual_rate_name(info.name)
    if is_annual_by_name is False or _contains_bond_returns(info):
        return False
    if is_annual_by_name:
        return True
    is_bond_yield = vendor_aliases.has_maturity_in_years(info.name)
    sibling_kinds = _collect_sibling_kinds(selection, info)
    is_among_prices = ColumnKind.PRICES in sibling_kinds and ColumnKind.RETURNS not in sibling_kinds
    if not (is_bond_yield or is_among_prices):
        if contains_percent_rates(selection, info):
            return True
        return rf_units is not None and _is_annual_by_level(info, rf_units)
    if rf_units:
        return True
    values = select_history(info.table, info.column)
    if (values > 1).any():
        _check_not_prices(info, values)
        return True
    if not is_bond_yield and len(values) > 0:
        _check_plausible_per_period(info, values)
    return is_bond_yield


def _is_annual_by_level(info: ColumnInfo, rf_units: str) -> bool:
    """Return whether rates in declared units are impossibly high as rates per period.

    Raise an error if they are high but possible, as monthly rates under high inflation are.
    """
    values = select_history(info.table, info.column)
    periods_per_year = info.table.build_time_index().periods_per_year
    if not (len(values) and periods_per_year):
        return False
    divisor = parse_rate_units("rf_units", rf_units)
    mean_rate = float(values.mean()) / (1 if info.column.cells.has_percent_signs else divisor)
    if mean_rate * periods_per_year <= MAX_PLAUSIBLE_RATE:
        return False
    if mean_rate * periods_per_year > _MAX_POSSIBLE_ANNUAL_RATE:
        return True
    label = info.column.label
    raise CapmError(
        f"column {label!r} is used as rf, and its mean, {mean_rate:.2%}, could be an annual rate "
        "or a rate per period.",
        f'Change its heading to "{label} annual", or to "{label} monthly" or the period that '
        "applies, and pass that heading as rf.",
    )


def _check_not_prices(info: ColumnInfo, values: FloatArray) -> None:
    """Raise an error if `values` may be the prices of a fund, rather than rates in percent."""
    if has_rate_name(info) or has_percent_heading(info):
        may_be_prices = values.max() > _MAX_RATE_QUOTE
    else:
        # A cash index rises in every period.
        may_be_prices = values.max() > MAX_YIELD_QUOTE or (np.diff(values) > 0).all()
    if may_be_prices:
        raise CapmError(
            f"column {info.column.label!r} is used as rf, but its values, from {values.min():g} "
            f"to {values.max():g}, look like prices.",
            "Convert the prices to returns.",
            Fix("rf_units", "percent", "if they are annual rates in percent"),
        )


def _check_plausible_per_period(info: ColumnInfo, values: FloatArray) -> None:
    """Raise an error if `values` are so high for decimals per period that they may be annual."""
    periods_per_year = info.table.build_time_index().periods_per_year
    mean_rate = float(values.mean())
    if periods_per_year and abs(mean_rate) * periods_per_year > _MAX_ASSUMED_ANNUAL_RATE:
        raise CapmError(
            f"column {info.column.label!r} is used as rf, and its mean, {mean_rate:.4g}, could be "
            "an annual rate or a rate per period.",
            'If it is a decimal per period, add "daily", "weekly" or "monthly" to its heading.',
            Fix("rf_units", "decimal", f"if it means {mean_rate:.2%} a year"),
            Fix("rf_units", "percent", f"if it means {mean_rate:.4g}% a year"),
        )


def _contains_bond_returns(info: ColumnInfo) -> bool:
    """Return whether a bond's column contains its returns, since yields would be persistent."""
    if has_rate_name(info) or not vendor_aliases.has_maturity_in_years(info.name):
        return False
    return not is_persistent(select_history(info.table, info.column))


def _collect_sibling_kinds(selection: TableSelection, info: ColumnInfo) -> set[ColumnKind]:
    """Return the kinds of the other columns in the table of `info`."""
    return {
        sibling.kind for sibling in selection.get_table_columns(info.table) if sibling is not info
    }
