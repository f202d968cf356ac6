"""Read worksheet ranges of dates and prices with the same steps as the tables of a file."""

from __future__ import annotations

import datetime as dt
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.excel.cells import (
    NA,
    CellError,
    ParsedRange,
    count_used_rows,
    get_date_epoch,
    normalize_to_rows,
    parse_error_code,
    strip_timezone,
)
from pandas_capm.excel.inputs import AssetName, WorksheetInputs
from pandas_capm.excel.invalid_prices import (
    CellErrors,
    assign_cell_errors,
    check_prices_are_positive,
    find_unreadable_columns,
)
from pandas_capm.excel.long_prices import is_long_table, remove_invalid_tickers
from pandas_capm.excel.price_errors import add_role, check_no_asset_is_skipped, translate_errors
from pandas_capm.excel.price_names import build_column_names, relabel_columns
from pandas_capm.io.extraction.merge import merge_frames
from pandas_capm.io.extraction.prices import extract_prices
from pandas_capm.io.extraction.roles import select_market_variant, skip_yields
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.io.formats.sheet import Row, Sheet
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.skipped_items import describe_skipped_items, format_list
from pandas_capm.io.steps import analyze_sheets

_DETECTION_ROW_COUNT = 60


class _PriceTable(NamedTuple):
    frame: pd.DataFrame  # with an `AssetName` for each column
    invalid_assets: dict[AssetName, CapmError]
    notes: str  # a sentence on how it was read, with a leading space, or empty

    @property
    def asset_names(self) -> list[AssetName]:
        return cast(list[AssetName], self.frame.columns.tolist())


def is_price_table(argument: Any) -> bool:
    """Return whether a range contains dates and at least one other column."""
    rows = [
        list(map(strip_timezone, row))
        for row in normalize_to_rows(argument)[:_DETECTION_ROW_COUNT]
        if isinstance(row, list | tuple)
    ]
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    try:
        return bool(analyze_sheets([Sheet.from_rows(rows, decimal=".")], "", {}).tables)
    except CapmError:
        return False


def read_price_tables(asset_table: Any, market_table: Any) -> WorksheetInputs:
    """Read the prices of the assets and of the market, each from a range with its own dates."""
    assets = _remove_nonpositive_prices(_read_price_table(asset_table, "asset"))
    market = _read_price_table(market_table, "market")
    if market.invalid_assets:
        raise next(iter(market.invalid_assets.values()))
    if market.frame.shape[1] > 1:
        listing = format_list(map(repr, market.frame.columns))
        raise CapmError(f"the market table has several series: {listing}.", "Select one.")
    market_prices = market.frame.set_axis(list(map(str, market.asset_names)), axis=1)
    market_prices.attrs["adjusted"] = list(map(str, market.frame.attrs["adjusted"]))
    # A constant rate cannot change beta, so zero is enough for a preset that requires rf.
    arguments = {"market": market_prices, "rf": 0, "units": "prices"}
    return WorksheetInputs(
        assets.frame,
        assets.asset_names,
        arguments,
        notes=assets.notes + market.notes,
        invalid_assets=assets.invalid_assets,
    )


def _read_price_table(argument: Any, role: str) -> _PriceTable:
    """Read one range. `role` is "asset" or "market"."""
    rows, cell_errors = _read_rows(argument, role)
    sheet = Sheet.from_rows(rows, decimal=".", epoch=get_date_epoch(argument))
    with translate_errors(role, cell_errors.values()):
        selection = skip_yields(analyze_sheets([sheet], role, {}), needs_warning=False)
        if role == "market":
            selection = select_market_variant(selection)
    if role == "asset" and is_long_table(selection):
        return _read_long_table(selection, cell_errors)
    errors_by_index = assign_cell_errors(selection, cell_errors)
    if role == "asset":
        for index, error in find_unreadable_columns(selection).items():
            errors_by_index.setdefault(index, add_role(error, role))
    errors_by_index = dict(sorted(errors_by_index.items()))

    invalid_columns = [info for info in selection.columns if info.column.index in errors_by_index]
    valid_selection = selection.update_columns(
        [info.mark_skipped("it has an invalid cell") for info in invalid_columns]
    )
    frame, notes = _extract_frame(valid_selection, role, errors_by_index.values())
    names_by_index = build_column_names(frame, selection, errors_by_index, role)
    valid_names = [name for index, name in names_by_index.items() if index not in errors_by_index]
    invalid_assets = {names_by_index[index]: error for index, error in errors_by_index.items()}
    return _PriceTable(relabel_columns(frame, valid_names), invalid_assets, notes)


def _read_long_table(selection: TableSelection, cell_errors: CellErrors) -> _PriceTable:
    """Read an asset table that has a row per ticker and date."""
    with translate_errors("asset", cell_errors.values()):
        selection, errors_by_ticker = remove_invalid_tickers(selection, cell_errors)
    errors = {
        ticker: error if error in cell_errors.values() else add_role(error, "asset")
        for ticker, error in errors_by_ticker.items()
        if error is not None
    }
    frame, notes = _extract_frame(selection, "asset", errors.values())
    headers = list(map(str, frame.columns))
    if errors:
        if set(headers) != errors_by_ticker.keys() - errors.keys():  # A ticker has several series.
            raise next(iter(errors.values()))
        headers = list(errors_by_ticker)
    names = [AssetName(position, header) for position, header in enumerate(headers, 1)]
    invalid_assets = {name: errors[str(name)] for name in names if str(name) in errors}
    valid_names = [name for name in names if name not in invalid_assets]
    return _PriceTable(relabel_columns(frame, valid_names), invalid_assets, notes)


def _extract_frame(
    selection: TableSelection, role: str, causes: Iterable[CapmError]
) -> tuple[pd.DataFrame, str]:
    """Return the prices and `_PriceTable.notes`. `causes` is as for `translate_errors`."""
    with translate_errors(role, causes):
        prices = extract_prices(selection)
        frame = merge_frames(prices.data)
        check_no_asset_is_skipped(prices.skipped_items)
    clauses = list(dict.fromkeys(prices.notes))
    clauses += [f"skipped: {text}" for text in describe_skipped_items(prices.skipped_items)]
    return frame, f" In the {role} table: {'; '.join(clauses)}." if clauses else ""


def _remove_nonpositive_prices(table: _PriceTable) -> _PriceTable:
    """Move each asset that has a price at or below zero to `invalid_assets`."""
    errors = {}
    is_invalid = np.asarray((table.frame.to_numpy() <= 0).any(axis=0))
    for name in itertools.compress(table.asset_names, is_invalid):
        try:
            check_prices_are_positive(table.frame[name])
        except CapmError as error:
            errors[name] = add_role(error, "asset")
    if not errors:
        return table
    frame = table.frame.drop(columns=list(errors)).dropna(how="all")
    invalid_assets = table.invalid_assets | errors
    if frame.empty:
        raise invalid_assets[min(invalid_assets)]
    return _PriceTable(frame, invalid_assets, table.notes)


def _read_rows(argument: Any, role: str) -> tuple[list[Row], CellErrors]:
    """Return the used rows, and an error for each error value or number stored as text.

    Those cells are blank in the rows.
    """
    parsed_range = ParsedRange.from_argument(argument)
    all_rows = normalize_to_rows(argument)
    rows = all_rows[: count_used_rows(all_rows)]

    def format_location(flat_index: int) -> str:
        return f"{parsed_range.format_location(flat_index)} of the {role} table"

    errors: dict[tuple[int, int], CapmError] = {}
    replacements: dict[tuple[int, int], Any] = {}
    for flat_index, cell in parsed_range.non_numeric_cells.items():
        row, column = divmod(flat_index, parsed_range.shape[1])
        if isinstance(cell, dt.date):
            replacements[row, column] = strip_timezone(cell)
        elif (error_code := parse_error_code(cell)) == NA and parsed_range.size > 1:
            replacements[row, column] = None  # Data add-ins mark a holiday with #N/A.
        elif error_code:
            errors[row, column] = CellError(
                error_code,
                f"{format_location(flat_index)} contains the error {error_code}.",
                "Replace it with a price, or clear the cell.",
            )
        elif row > 0 and column > 0 and isinstance(cell, str) and is_numeric_text(cell):
            errors[row, column] = CapmError(
                f"{format_location(flat_index)} is a number stored as text, {cell[:40]!r}.",
                "Convert it to a number.",
            )
    return _replace_cells(rows, replacements | dict.fromkeys(errors)), errors


def _replace_cells(rows: Sequence[Row], replacements: Mapping[tuple[int, int], Any]) -> list[Row]:
    """Return `rows` with the cells in `replacements`, and copy only the rows that change."""
    changed_rows = {row: list(rows[row]) for row in {row for row, _ in replacements}}
    for (row, column), cell in replacements.items():
        changed_rows[row][column] = cell
    return [changed_rows.get(row, cells) for row, cells in enumerate(rows)]
