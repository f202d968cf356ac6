"""Read the prices or returns of one file in one role."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.dataset.descriptions import SourceDescription, describe_source
from pandas_capm.io.dataset.files import ASSETS, MARKET, Units
from pandas_capm.io.dataset.units import (
    choose_return_units,
    get_declared_units,
    may_contain_prices,
    should_read_prices,
)
from pandas_capm.io.extraction.long_returns import (
    PanelColumns,
    extract_long_returns,
    has_long_returns,
)
from pandas_capm.io.extraction.merge import list_column_names
from pandas_capm.io.extraction.prices import extract_prices
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.returns import extract_returns
from pandas_capm.io.extraction.roles import select_market_variant
from pandas_capm.io.extraction.series import build_column_choice_error
from pandas_capm.io.selection import TableSelection
from pandas_capm.preprocessing.column_names import MARKET_NAMES


@dataclass(frozen=True)
class Source:
    """The series that were read from one address."""

    address: str
    default_name: str  # the asset name that the file's name implies
    frames: list[pd.DataFrame]
    units: str | None  # of the frames; None for returns whose units the user did not declare
    description: SourceDescription
    panel_columns: PanelColumns | None = None  # set if the only frame is a long table


def read_source(
    address: str,
    selection: TableSelection,
    role: str,
    units: Units,
    other_names: Sequence[str] = (),
    has_market_returns: bool = False,
) -> Source:
    """Read prices or returns, as `units` declares or as the file shows.

    `other_names` are the names of the market, rf and the factors. Those columns are read along
    with the requested ones, unless they are of the opposite kind.
    """
    declared_units = get_declared_units(units, role)
    if role == ASSETS and declared_units != "prices" and _is_long_returns(selection):
        return _read_long_source(address, selection, units)

    other_columns = [info for name in other_names for info in selection.find_columns(name)]
    is_prices = should_read_prices(selection, units, role, other_columns, has_market_returns)
    if not is_prices:
        reader_units, result_units = choose_return_units(selection, units, role)
        selection = _extend_request(selection, other_columns, ColumnKind.PRICES)
        returns = extract_returns(selection, reader_units)
        result_units = "decimal" if declared_units == "decimal" else result_units
        return _build_source(address, selection, role, returns, result_units, "returns")

    selection = _extend_request(selection, other_columns, ColumnKind.RETURNS)
    if role == ASSETS and isinstance(units, dict) and not may_contain_prices(selection):
        # The estimation reports that these are not prices, with fixes for each role.
        returns = extract_returns(selection, "decimal")
        return _build_source(address, selection, role, returns, declared_units, "prices")
    return read_price_source(address, selection, role)


def read_price_source(address: str, selection: TableSelection, role: str) -> Source:
    """Read prices."""
    if role == MARKET:
        selection = select_market_variant(selection)
    return _build_source(address, selection, role, extract_prices(selection), "prices", "prices")


def _is_long_returns(selection: TableSelection) -> bool:
    requests_prices = any(info.kind is ColumnKind.PRICES for info in selection.requested or ())
    return not requests_prices and has_long_returns(selection)


def _read_long_source(address: str, selection: TableSelection, units: Units) -> Source:
    reader_units, result_units = choose_return_units(selection, units, ASSETS)
    extraction = extract_long_returns(selection, reader_units)
    frame, panel_columns = extraction.data.frame, extraction.data.panel_columns
    dates = pd.Index(frame[panel_columns.date])
    description = describe_source(address, selection, extraction, "returns", [dates])
    return Source(
        address, selection.default_name, [frame], result_units, description, panel_columns
    )


def _extend_request(
    selection: TableSelection, columns: Sequence[ColumnInfo], excluded_kind: ColumnKind
) -> TableSelection:
    """If the user requested particular columns, add those of `columns` that can be read too."""
    if selection.requested is None:
        return selection
    additions = [info for info in columns if info.kind is not excluded_kind]
    return selection.request([*selection.requested, *additions])


def _build_source(
    address: str,
    selection: TableSelection,
    role: str,
    extraction: Extraction[list[pd.DataFrame]],
    units: str | None,
    content: str,
) -> Source:
    frames = extraction.data
    if role == MARKET:
        _check_single_market([str(name) for name in list_column_names(frames)])
    date_indices = [frame.index for frame in frames]
    description = describe_source(address, selection, extraction, content, date_indices)
    return Source(address, selection.default_name, frames, units, description)


def _check_single_market(names: list[str]) -> None:
    """Raise an error if there are several series and none has a name such as "Mkt-RF"."""
    if len(names) > 1 and not any(name.strip().casefold() in MARKET_NAMES for name in names):
        raise build_column_choice_error(
            "there are several series, and one market is required", names
        )
