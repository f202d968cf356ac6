"""Read the assets' files, without the columns that are the market or an interest rate."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.address import format_file_name, remove_selector
from pandas_capm.io.dataset.files import ASSETS, MARKET, FileReader, resolve_path
from pandas_capm.io.dataset.regressors import Regressors, UsedRange
from pandas_capm.io.dataset.sources import Source, read_source
from pandas_capm.io.extraction.merge import (
    STACKED_COLUMNS,
    disambiguate_names,
    list_column_names,
    merge_frames,
    stack_frames,
)
from pandas_capm.io.extraction.rate_columns import (
    contains_percent_rates,
    contains_rates,
    is_among_returns,
    is_annual_rf,
    is_rf_name,
)
from pandas_capm.io.selection import TableSelection


@dataclass(frozen=True)
class AssetRequest:
    """What the user specified about the assets' files."""

    column_names: Sequence[str]
    regressor_names: tuple[str, ...]  # of the market, rf and factors that are not files or numbers
    accepts_default_rf: bool  # whether a column with a name such as "Rf" may supply annual rates
    market_frame: pd.DataFrame | None  # if the market was given as a file


class RfColumn(NamedTuple):
    """A column of the assets' files that is rf, but is annual or has its own units."""

    address: str
    is_annual: bool


@dataclass(frozen=True)
class Assets:
    """The combined series of the assets' files."""

    frame: pd.DataFrame
    panel_columns: tuple[str, ...]  # empty if `frame` is wide
    names: list[Any]  # the columns and asset ids that an argument can refer to
    sources: tuple[Source, ...]
    rf_column: RfColumn | None
    regressor_names: tuple[str, ...]  # without the name of that column


class _RateExclusion(NamedTuple):
    selection: TableSelection
    rf_column: RfColumn | None  # Its address is only a selector, without the file.


def read_assets(
    reader: FileReader, addresses: Iterable[str], request: AssetRequest, regressors: Regressors
) -> Assets:
    """Read and combine the assets' files, skipping the cells that `regressors` has used."""
    rf = regressors.arguments["rf"]
    rf_name = rf if isinstance(rf, str) else None
    has_market_returns = regressors.units.get(MARKET, "prices") != "prices"
    regressor_names = request.regressor_names
    rf_column = None
    sources = []
    for address in addresses:
        with reader.open_tables(address, ASSETS, request.column_names) as all_columns:
            unused_columns = _skip_used_columns(all_columns, address, regressors.used_ranges)
            if unused_columns is None:
                continue
            selection, file_rf_column = _skip_rate_columns(
                unused_columns,
                rf_name,
                regressor_names,
                accepts_default_rf=request.accepts_default_rf,
                rf_units=reader.rf_units,
            )
            if file_rf_column:
                rf_address = f"{remove_selector(address)}::{file_rf_column.address}"
                rf_column = file_rf_column._replace(address=rf_address)
                regressor_names = tuple(name for name in regressor_names if name != rf_name)
            sources.append(
                read_source(
                    address, selection, ASSETS, reader.units, regressor_names, has_market_returns
                )
            )
    if not sources or _is_copy_of_market(sources, request.market_frame):
        raise CapmError(
            "the only asset is the market itself, or rf.",
            "Give the assets' files first, and the index's file as the market.",
        )
    frame, panel_columns, names = _combine_sources(sources)
    return Assets(frame, panel_columns, names, tuple(sources), rf_column, regressor_names)


def _skip_used_columns(
    selection: TableSelection, address: str, used_ranges: Sequence[UsedRange]
) -> TableSelection | None:
    """Skip the market, rf and their copies. Return None if they were the only series."""
    path = resolve_path(address)
    roles_by_name = {
        info.name: used.role
        for used in used_ranges
        if used.path == path
        for info in selection.columns
        if info.table.sheet.name == used.sheet_name and info.cell_range.overlaps(used.cell_range)
    }
    if not roles_by_name:
        return selection
    updates = [
        info.mark_skipped("it is the market" if roles_by_name[info.name] == MARKET else "it is rf")
        for info in selection.series
        if info.name in roles_by_name
    ]
    selection = selection.update_columns(updates)
    if selection.requested is None:
        return selection if selection.series else None
    requested = [info for info in selection.requested if info not in updates]
    return selection.request(requested) if requested else None


def _skip_rate_columns(
    selection: TableSelection,
    rf_name: str | None,
    regressor_names: Sequence[str],
    *,
    accepts_default_rf: bool,
    rf_units: str | None,
) -> _RateExclusion:
    """Skip the columns of interest rates, and locate the one that must be read separately as rf.

    Without `rf_units`, a rate per period stays among the assets, where it is found by name.
    """
    named_rf_columns = [] if rf_name is None else selection.find_columns(rf_name)
    regressor_columns = {info for name in regressor_names for info in selection.find_columns(name)}
    wide_series = [info for info in selection.series if info.table.id_column is None]
    updates = []
    rf_column = None
    for info in wide_series if selection.requested is None else named_rf_columns:
        is_named_rf = info in named_rf_columns
        # Ken French's RF is a rate per period.
        is_french_rf = info.name == "RF" and not (rf_units and is_among_returns(selection, info))
        is_exempt = info in regressor_columns or len(wide_series) == 1 or is_french_rf
        if is_exempt and not is_named_rf:
            continue
        is_default_rf = accepts_default_rf and is_rf_name(info.name) and contains_rates(info)
        if is_named_rf or is_default_rf:
            is_annual = is_annual_rf(selection, info, rf_units)
            if is_annual or rf_units:
                rf_column = RfColumn(info.address, is_annual)
                updates.append(info.mark_skipped("it is rf"))
        elif contains_percent_rates(selection, info) or (
            contains_rates(info) and not is_rf_name(info.name)
        ):
            updates.append(info.mark_skipped("it contains rates"))
    return _RateExclusion(selection.update_columns(updates), rf_column)


def _is_copy_of_market(sources: Sequence[Source], market: pd.DataFrame | None) -> bool:
    """Return whether there is one asset, and it has the same dates and values as the market."""
    if market is None or market.shape[1] > 1 or len(sources) > 1:
        return False
    frames = sources[0].frames
    return (
        len(list_column_names(frames)) == 1
        and frames[0].index.equals(market.index)
        and bool((frames[0].to_numpy() == market.to_numpy()).all())
    )


class _CombinedSeries(NamedTuple):
    frame: pd.DataFrame
    panel_columns: tuple[str, ...]
    names: list[Any]


def _combine_sources(sources: Sequence[Source]) -> _CombinedSeries:
    """Build a wide frame for one file with one set of dates, and otherwise a long table."""
    first, *others = sources
    for other in others:
        if other.units != first.units or other.panel_columns or first.panel_columns:
            first_name, other_name = map(format_file_name, (first.address, other.address))
            raise CapmError(
                f"{first_name} and {other_name} are different kinds of table.",
                "Give several files of prices, several of returns, or one long table.",
            )
    if first.panel_columns:
        (frame,) = first.frames
        names = [*frame.columns, *frame[first.panel_columns.asset].unique()]
        return _CombinedSeries(frame, tuple(first.panel_columns), names)

    frames = disambiguate_names(
        [frame for source in sources for frame in source.frames],
        [source.default_name for source in sources for _ in source.frames],
    )
    names = list_column_names(frames)
    if not others and all(frame.index.equals(frames[0].index) for frame in frames):
        return _CombinedSeries(merge_frames(frames), (), names)
    return _CombinedSeries(stack_frames(frames), STACKED_COLUMNS, names)
