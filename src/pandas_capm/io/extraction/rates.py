"""Extract annual interest rates, following the quoting convention of each source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.classification.column_relations import compute_median_magnitude, select_history
from pandas_capm.io.extraction.duplicates import reconcile_tables
from pandas_capm.io.extraction.frames import TableFrame, build_frame
from pandas_capm.io.extraction.missing_values import read_levels
from pandas_capm.io.extraction.rate_columns import find_periodic_rf_column, has_rate_name
from pandas_capm.io.extraction.rate_units import (
    DIVISOR_NOTES,
    find_bill_maturity,
    infer_divisor,
    parse_rate_units,
)
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.series import (
    build_column_choice_error,
    check_has_series,
    select_series,
)
from pandas_capm.io.provenance import parse_provenance
from pandas_capm.io.selection import TableSelection
from pandas_capm.validation.thresholds import MAX_ANNUAL_RATE, MIN_ANNUAL_RATE

# The median change of a rate in percent, annualized, is about 0.6. That of a share price of 10 with
# a volatility of 25% is 1.7.
_MAX_ANNUALIZED_RATE_CHANGE = 1.5


def has_periodic_rates(selection: TableSelection) -> bool:
    """Return whether the rates are returns per period, as in a Ken French factor file."""
    is_factor_file = len(selection.series) > 1 and "mkt-rf" in selection.tables[0].table.preamble
    if is_factor_file and selection.requested is None:
        return True
    return find_periodic_rf_column(selection) is not None


def request_rate_columns(selection: TableSelection) -> TableSelection:
    """Unless columns are requested, request the only rate, or else the only series."""
    if selection.requested is not None:
        return selection
    if has_periodic_rates(selection):
        raise CapmError(
            "the file contains returns per period, not annual rates.", "Read it as returns."
        )
    check_has_series(selection)
    rates = list(filter(has_rate_name, selection.series))
    yields = list(filter(_has_yield_name, rates))
    if not rates:
        return request_only_series(selection, expects_yield=True)
    _check_single_name(yields or rates)
    return selection.request(yields or rates)


def request_only_series(selection: TableSelection, *, expects_yield: bool) -> TableSelection:
    """Unless columns are requested, request the only series, whatever its name.

    If there are several, `expects_yield` determines which of them the error lists first.
    """
    if selection.requested is not None:
        return selection
    check_has_series(selection)
    levels = [info for info in selection.series if info.source_prices is None]
    columns = levels or selection.series
    _check_single_name(sorted(columns, key=lambda info: _has_yield_name(info) != expects_yield))
    return selection.request(columns)


def _has_yield_name(info: ColumnInfo) -> bool:
    return has_rate_name(info) and not is_spread_code(info.name)


def is_spread_code(name: str) -> bool:
    """Return whether `name` is a vendor's code of a spread, such as BAA10Y."""
    return bool(
        vendor_aliases.SPREAD_CODE_PATTERN.fullmatch(vendor_aliases.normalize_heading(name))
    )


def is_yield_code(name: str) -> bool:
    """Return whether `name` is a vendor's code of a bond yield, such as DBAA."""
    return bool(vendor_aliases.YIELD_CODE_PATTERN.fullmatch(vendor_aliases.normalize_heading(name)))


def extract_rates(
    selection: TableSelection, units: str | None = None, *, is_spread: bool = False
) -> Extraction[pd.Series[float]]:
    """Extract one series of effective annual rates, as decimals.

    `is_spread` means that the series is a spread even if its name does not say so.
    """
    selection = request_rate_columns(selection)
    columns_by_table, skipped_items = select_series(selection, ColumnKind.RATES)
    table_frames = []
    for columns in columns_by_table.values():
        _check_single_name(columns)
        table_frames.append(
            _extract_table_rates(columns[0], selection.default_name, units, is_spread)
        )
    extraction = reconcile_tables(table_frames, skipped_items)
    if len(extraction.data) > 1:
        raise _build_multiple_series_error(selection.requested or ())
    return Extraction(extraction.data[0].iloc[:, 0], extraction.notes, extraction.skipped_items)


def _check_single_name(columns: Sequence[ColumnInfo]) -> None:
    if len({info.name for info in columns}) > 1:
        raise _build_multiple_series_error(columns)


def _build_multiple_series_error(columns: Sequence[ColumnInfo]) -> CapmError:
    names = [info.name for info in columns]
    return build_column_choice_error("there are several series, and one rate is required", names)


def _extract_table_rates(
    info: ColumnInfo, file_name: str, units: str | None, is_spread: bool
) -> TableFrame:
    table_frame = build_frame([info], *read_levels([info]), ColumnKind.RATES)
    rates = table_frame.frame
    if rates.shape[1] > 1:
        raise CapmError(
            f"the long table has {rates.shape[1]} series, and one rate is required.",
            "Keep the rows of one of them.",
        )
    # Quandl's files and FRED's older ones name the series only in the file name.
    has_value_heading = info.name.casefold() == "value" and info.table.sheet.is_text
    if has_value_heading:
        rates = rates.set_axis([file_name], axis=1)
    names = [info.column.label, info.name]
    if info.has_generic_heading or has_value_heading:
        names.append(file_name)
    codes = [vendor_aliases.normalize_heading(name) for name in names]
    maturity_days = find_bill_maturity(codes)

    notes = list(table_frame.notes)
    if not info.column.cells.has_percent_signs:
        if units is None:
            _check_not_downloaded_price(info)
            _check_not_share_prices(info, codes)
            divisor = infer_divisor(info, codes, rates.iloc[:, 0], is_spread=is_spread)
        else:
            divisor = parse_rate_units("units", units)
        rates = rates / divisor
        if divisor in DIVISOR_NOTES:
            notes.append(DIVISOR_NOTES[divisor])
    if not MIN_ANNUAL_RATE < rates.min().min() <= rates.max().max() <= MAX_ANNUAL_RATE:
        raise CapmError(
            f"column {info.column.label!r} would reach {rates.abs().max().max():.0%} a year, so "
            "its values are not rates.",
            "Check the file and its units.",
        )
    if maturity_days:
        rates = (1 - rates * maturity_days / 360) ** (-365 / maturity_days) - 1
        notes.append("discount rates converted to annual yields")
    return replace(table_frame, frame=rates, notes=tuple(notes))


def _check_not_downloaded_price(info: ColumnInfo) -> None:
    """Raise an error for a Yahoo symbol that is not an index, since all of its yields are."""
    is_from_yahoo = info.name in parse_provenance(info.table.preamble).currency_by_symbol
    if is_from_yahoo and not info.name.startswith("^"):
        raise CapmError(
            f"{info.name} is the price of a security, and not an interest rate.",
            "Use a yield, such as yahoo:^TNX or fred:DGS10.",
        )


def _check_not_share_prices(info: ColumnInfo, codes: Sequence[str]) -> None:
    """Raise an error for a series with a trading volume, or for the prices of the ticker RF."""
    if any(map(vendor_aliases.is_quoted_rate_code, codes)):
        return
    if _has_trading_volume(info):
        evidence = "has a trading volume"
    elif info.name == "RF" and _has_large_changes(info):
        evidence = "changes too quickly for a rate"
    else:
        return
    raise CapmError(
        f"{info.name!r} {evidence}, so it looks like the price of a security.",
        "Use a series of interest rates.",
        Fix("units", "percent", "if it is an annual rate in percent"),
    )


def _has_trading_volume(info: ColumnInfo) -> bool:
    """Return whether the column is a field such as the close, beside a mostly positive volume."""
    return bool(info.field) and any(
        column.heading.field == "volume" and np.mean(column.values > 0) > 0.5
        for column in info.table.columns
    )


def _has_large_changes(info: ColumnInfo) -> bool:
    changes = np.diff(select_history(info.table, info.column))
    periods_per_year = info.table.build_time_index().periods_per_year
    if not (len(changes) and periods_per_year):
        return False
    annualized_change = compute_median_magnitude(changes) * np.sqrt(periods_per_year)
    return bool(annualized_change > _MAX_ANNUALIZED_RATE_CHANGE)
