"""Load the data and the keyword arguments of an estimation call."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.address import DOWNLOAD_ADVICE, is_remote_address, remove_selector
from pandas_capm.io.dataset.assets import AssetRequest, Assets, read_assets
from pandas_capm.io.dataset.currencies import describe_mixed_currencies
from pandas_capm.io.dataset.descriptions import SourceDescription, index_descriptions
from pandas_capm.io.dataset.files import (
    ASSETS,
    MARKET,
    RF,
    FileReader,
    StatusCallback,
    Units,
    is_file_address,
    resolve_path,
)
from pandas_capm.io.dataset.regressors import Regressors, read_factors, read_market, read_rf
from pandas_capm.io.options import ReadOptions


@dataclass(frozen=True)
class Dataset:
    """The data and the keyword arguments that a set of files determines."""

    frame: pd.DataFrame
    # The asset, date and value columns if `frame` is a long table; empty if it is wide.
    panel_columns: tuple[Any, ...]
    arguments: dict[str, Any]
    # A description of how each file was read, by its short address, and any note on currencies.
    sources: dict[str, str]


def load_dataset(
    asset_addresses: Iterable[str],
    *,
    columns: Sequence[str],
    market: str | None,
    rf: str | None,
    factors: list[str],
    has_annual_rate: bool,
    units: Units,
    rf_units: str | None,
    read_options: ReadOptions,
    on_status: StatusCallback,
) -> Dataset:
    """Read the assets, the market, rf and the factors, and determine their units.

    `market` and `rf` are each the address of a file or the name of a series, and `rf` may also
    be a number. `has_annual_rate` means that the caller supplies `rf_annual` itself.
    """
    _check_factor_names(factors)
    reader = FileReader(read_options, on_status, units, rf_units)
    file_addresses = [name for name in (market, rf) if name and is_file_address(name)]
    regressors = Regressors({"market": market, "rf": _parse_rf(rf), "factors": factors or None})
    market_frame = None
    if market in file_addresses:
        regressors = regressors.merge(read_market(reader, market))
        market_frame = regressors.arguments["market"]
    if rf in file_addresses:
        regressors = regressors.merge(read_rf(reader, rf))

    names = [name for name in (market, rf) if name and name not in file_addresses]
    request = AssetRequest(
        column_names=columns,
        regressor_names=(*(name for name in names if not _is_number(name)), *factors),
        accepts_default_rf=rf is None and not has_annual_rate,
        market_frame=market_frame,
    )
    assets = read_assets(reader, asset_addresses, request, regressors)
    descriptions = [*regressors.descriptions, *(source.description for source in assets.sources)]
    # From here on, `regressors` collects only the descriptions that follow the assets'.
    regressors = replace(regressors, descriptions=())
    if assets.rf_column:
        address, is_annual = assets.rf_column
        regressors = regressors.merge(read_rf(reader, address, is_annual=is_annual))
    named_regressors = _read_named_regressors(reader, regressors, assets, file_addresses)
    regressors = regressors.merge(named_regressors)
    descriptions += regressors.descriptions

    if _overlaps_asset_files(named_regressors, assets):
        # The market or rf may have been read as an asset, so read the assets again without it.
        addresses = [source.address for source in assets.sources]
        request = replace(request, regressor_names=assets.regressor_names)
        descriptions = _remove_asset_descriptions(descriptions, assets)
        assets = read_assets(reader, addresses, request, regressors)
        descriptions += [source.description for source in assets.sources]

    _check_names_beside_downloads(regressors, assets)
    _check_rf_units_apply(rf_units, regressors)
    arguments = _build_arguments(regressors, units, assets.sources[0].units)
    sources = index_descriptions(descriptions)
    asset_frames = (frame for source in assets.sources for frame in source.frames)
    if currency_note := describe_mixed_currencies(asset_frames, arguments["market"]):
        sources["Currencies"] = currency_note
    return Dataset(assets.frame, assets.panel_columns, arguments, sources)


def _check_names_beside_downloads(regressors: Regressors, assets: Assets) -> None:
    """Raise an error if the market or rf is a symbol without a prefix, beside only downloads."""
    if not all(is_remote_address(source.address) for source in assets.sources):
        return
    market = regressors.arguments["market"]
    market_names = market.columns if isinstance(market, pd.DataFrame) else ()
    loaded_names = {str(name).casefold() for name in (*assets.names, *market_names)}
    for role in (MARKET, RF):
        name = regressors.arguments[role]
        if isinstance(name, str) and name.strip().casefold() not in loaded_names:
            problem = "is not among the downloaded series."
            raise CapmError(problem, DOWNLOAD_ADVICE, subject=(role, name))


def _check_factor_names(factors: Sequence[str]) -> None:
    if address := next(filter(is_remote_address, factors), None):
        raise CapmError(
            "is an address, and not the name of a column such as SMB.",
            "Factors are read by name from the data of the assets, the market or rf.",
            subject=("factors", address),
        )


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _parse_rf(rf: str | None) -> float | str | None:
    return float(rf) if rf and _is_number(rf) else rf


def _read_named_regressors(
    reader: FileReader, regressors: Regressors, assets: Assets, other_addresses: list[str]
) -> Regressors:
    """Read the named series that are not among the assets or in the market's frame.

    Such a series may be on another sheet, or be returns in a file that was read as prices. The
    market is looked for in the assets' files, and rf and the factors also in `other_addresses`.
    """
    market, rf, factors = (regressors.arguments[name] for name in ("market", "rf", "factors"))
    market_names = market.columns if isinstance(market, pd.DataFrame) else ()
    loaded_names = {str(name).strip().casefold() for name in (*assets.names, *market_names)}

    def is_missing(name: object) -> bool:
        return isinstance(name, str) and name.strip().casefold() not in loaded_names

    asset_addresses = [source.address for source in assets.sources]
    all_addresses = asset_addresses + other_addresses
    result = Regressors({})
    if is_missing(market) and (path := _find_file(reader, asset_addresses, [market])):
        result = result.merge(read_market(reader, f"{path}::{market}"))
    if is_missing(rf) and (path := _find_file(reader, all_addresses, [rf])):
        result = result.merge(read_rf(reader, f"{path}::{rf}"))
    if any(map(is_missing, factors or ())) and (path := _find_file(reader, all_addresses, factors)):
        result = result.merge(read_factors(reader, path, factors))
    return result


def _find_file(reader: FileReader, addresses: list[str], names: Sequence[str]) -> str | None:
    """Return the path of the first file that has all the named series, on any sheet."""
    for path in dict.fromkeys(map(remove_selector, addresses)):
        # As a selector, a single name can also match a sheet.
        address, column_names = (f"{path}::{names[0]}", ()) if len(names) == 1 else (path, names)
        try:
            with reader.open_tables(address, MARKET, column_names):
                return path
        except CapmError:
            continue
    return None


def _overlaps_asset_files(regressors: Regressors, assets: Assets) -> bool:
    asset_paths = (resolve_path(source.address) for source in assets.sources)
    used_paths = {used.path for used in regressors.used_ranges}
    return bool(used_paths) and not used_paths.isdisjoint(asset_paths)


def _remove_asset_descriptions(
    descriptions: list[SourceDescription], assets: Assets
) -> list[SourceDescription]:
    addresses = {source.description.short_address for source in assets.sources}
    return [
        description for description in descriptions if description.short_address not in addresses
    ]


def _check_rf_units_apply(rf_units: str | None, regressors: Regressors) -> None:
    if rf_units and not any(used.role == RF for used in regressors.used_ranges):
        raise CapmError(
            "applies only to a file or a column of rates, and none was read.",
            "",
            Fix("rf_units", None),
            subject=("rf_units", None),
        )


def _build_arguments(
    regressors: Regressors, declared_units: Units, asset_units: str | None
) -> dict[str, Any]:
    """Return the keyword arguments, with one value of `units` or with a value for each role."""
    arguments = dict(regressors.arguments)
    is_declared_by_role = isinstance(declared_units, dict)
    # A market that is among the assets has their units.
    defaults = declared_units if isinstance(declared_units, dict) else {MARKET: asset_units}
    units_by_role = {**defaults, **regressors.units, ASSETS: asset_units}
    if isinstance(arguments["rf"], pd.Series) and units_by_role.get(MARKET) == "percent":
        # It was read as decimals, and the estimation expects it in the market's units.
        arguments["rf"] = 100 * arguments["rf"]
    if is_declared_by_role or len(set(units_by_role.values())) > 1:
        arguments["units"] = {role: units for role, units in units_by_role.items() if units}
    else:
        arguments["units"] = asset_units
    return arguments
