"""Decide whether a file is read as prices or as returns, and in which units."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.classification.column_relations import find_return_scale
from pandas_capm.io.dataset.files import ASSETS, FACTORS, Units
from pandas_capm.io.extraction.returns import extract_returns
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import format_list

_MAX_COMPARED_COLUMNS = 30


class ReturnUnits(NamedTuple):
    """How a file's returns are converted."""

    reader_units: str | None  # the `units` argument of the extraction
    result_units: str | None  # the units of the extracted values, if the user declared them


def get_declared_units(units: Units, role: str) -> str | None:
    """Return the units that the user declared for a role."""
    return units.get(role) if isinstance(units, dict) else units


def choose_return_units(selection: TableSelection, units: Units, role: str) -> ReturnUnits:
    """Decide whether the reader converts the returns, or leaves that to the estimation.

    Declared returns stay as they are written, so that the estimation can check the units of
    each input against the others.
    """
    declared_units = get_declared_units(units, role)
    # Ken French's files are in percent, whatever the units of the assets.
    if declared_units in (None, "prices") or (role != ASSETS and selection.is_french_library):
        return ReturnUnits(None, None)
    if declared_units == "percent":
        if any(info.column.cells.has_percent_signs for info in selection.series):
            return ReturnUnits("percent", None)
    # An error's fix can declare a role "decimal" to describe what the reader made of its file.
    elif declared_units == "decimal" and isinstance(units, dict) and _has_known_units(selection):
        return ReturnUnits(None, None)
    return ReturnUnits("decimal", declared_units)


def _has_known_units(selection: TableSelection) -> bool:
    try:
        extract_returns(selection)
    except CapmError:
        return False
    return True


def should_read_prices(
    selection: TableSelection,
    units: Units,
    role: str,
    other_columns: Sequence[ColumnInfo],
    has_market_returns: bool,
) -> bool:
    """Return whether to read prices rather than returns.

    `other_columns` are those in `selection` that the user named as the market, rf or a factor.
    `has_market_returns` means that the market was read from another file, as returns.
    """
    declared_units = get_declared_units(units, role)
    if declared_units and (isinstance(units, dict) or role == ASSETS):
        return declared_units == "prices" or _has_only_price_fields(selection)
    return role != FACTORS and _infer_prices(selection, other_columns, has_market_returns)


def may_contain_prices(selection: TableSelection) -> bool:
    """Return False if every series that would be read is classified as returns."""
    if selection.requested and selection.requested[0].is_skipped:
        return True
    columns = selection.requested or selection.columns
    return any(info.kind is not ColumnKind.RETURNS for info in columns if not info.is_skipped)


def _has_only_price_fields(selection: TableSelection) -> bool:
    """Return whether no column is requested, and the headings name a close but no return."""
    kinds = {info.kind for info in selection.columns if info.field}
    is_price_file = ColumnKind.PRICES in kinds and ColumnKind.RETURNS not in kinds
    return selection.requested is None and is_price_file


def _infer_prices(
    selection: TableSelection, other_columns: Sequence[ColumnInfo], has_market_returns: bool
) -> bool:
    """Decide from the kinds of the assets' columns, or else of all columns, or else the values."""
    columns = selection.requested or selection.series
    asset_columns = [info for info in columns if info not in other_columns]
    for candidates in (asset_columns, columns):
        prices = [info for info in candidates if info.kind is ColumnKind.PRICES]
        returns = [info for info in candidates if info.kind is ColumnKind.RETURNS]
        if prices and returns:
            return _prefer_prices(selection, prices, returns, other_columns)
        if prices or returns:
            return bool(prices)

    if columns and all(
        info.kind is ColumnKind.PRICES_OR_RETURNS and info.statistics.is_small for info in columns
    ):
        # Their size and the market's kind must both suggest the same reading.
        look_like_returns = all(info.statistics.is_tiny for info in columns)
        if look_like_returns != has_market_returns:
            raise CapmError(
                f"{format_list(repr(info.name) for info in columns)} could be low prices, or "
                "returns that are never negative.",
                "",
                *(Fix("units", units) for units in ("prices", "decimal", "percent")),
            )
        return not look_like_returns
    return not any((info.column.values < 0).any() for info in columns)


def _prefer_prices(
    selection: TableSelection,
    prices: list[ColumnInfo],
    returns: list[ColumnInfo],
    other_columns: Sequence[ColumnInfo],
) -> bool:
    """Choose for a file that has both. Prices are preferred to returns computed from them."""
    other_returns = [info for info in other_columns if info.kind is ColumnKind.RETURNS]
    has_other_prices = any(info.kind is ColumnKind.PRICES for info in other_columns)
    matched_count = _count_prices_with_returns(selection, prices, returns + other_returns)
    if other_returns and not has_other_prices and matched_count == len(prices):
        return False  # These are the returns that the file's author regressed on the market's.
    price_names = {info.name for info in prices}
    return matched_count > 0 or len(price_names) >= len({info.name for info in returns})


def _count_prices_with_returns(
    selection: TableSelection, prices: list[ColumnInfo], returns: list[ColumnInfo]
) -> int:
    """Count the `prices` whose returns are among `returns`, in any table."""
    names_by_column = {info.column: info.name for info in selection.columns}
    asset_names = {names_by_column[info.source_prices or info.column] for info in returns}
    unlinked_returns = [info for info in returns if not info.source_prices][:_MAX_COMPARED_COLUMNS]

    def has_unlinked_returns(price: ColumnInfo) -> bool:
        return any(
            find_return_scale(info.table, info.column, price.table, price.column)
            for info in unlinked_returns
        )

    return sum(
        price.name in asset_names
        or (position < _MAX_COMPARED_COLUMNS and has_unlinked_returns(price))
        for position, price in enumerate(prices)
    )
