"""Load the prices, the market and the rates of a peer study."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

from pandas_capm.errors import CapmError
from pandas_capm.io.classification.column_info import ClassifiedTable
from pandas_capm.io.classification.vendor_aliases import normalize_heading
from pandas_capm.io.dataset.descriptions import (
    SourceDescription,
    describe_source,
    index_descriptions,
)
from pandas_capm.io.dataset.files import (
    ASSETS,
    COST_OF_DEBT,
    CREDIT_SPREAD,
    FX,
    MARKET,
    RF,
    FileReader,
    StatusCallback,
    is_file_address,
)
from pandas_capm.io.dataset.sources import Source, read_price_source
from pandas_capm.io.extraction.exchange_rates import extract_exchange_rates
from pandas_capm.io.extraction.merge import disambiguate_names, merge_frames
from pandas_capm.io.extraction.rates import (
    extract_rates,
    has_periodic_rates,
    request_only_series,
)
from pandas_capm.io.options import ReadOptions
from pandas_capm.io.skipped_items import format_list

_MAX_LISTED_FILES = 3


@dataclass(frozen=True)
class StudyFiles:
    """The addresses of a study's inputs, other than the peers table."""

    prices: Iterable[str]
    market: str | None = None  # an address, or a column of the prices
    fx: Sequence[str] = ()
    rates: Mapping[str, str] = field(default_factory=dict)  # by member of `RATE_ROLES`
    rate_units: Mapping[str, str | None] = field(default_factory=dict)
    # If `prices` is empty, they are sought in this file, outside the table with these headings.
    peers_file: str | None = None
    peer_headings: Collection[str] = ()


@dataclass(frozen=True)
class _LoadedInput:
    data: Any
    descriptions: Sequence[SourceDescription]


@dataclass(frozen=True)
class StudyDataset:
    """The inputs of a study that were read from files, by parameter name of `study`."""

    _inputs: Mapping[str, _LoadedInput]

    @property
    def arguments(self) -> dict[str, Any]:
        """The data of each input."""
        return {name: loaded.data for name, loaded in self._inputs.items()}

    @property
    def file_names(self) -> dict[str, str]:
        """The names of each input's files, without their directories."""
        return {
            name: format_list(
                (description.short_address for description in loaded.descriptions),
                _MAX_LISTED_FILES,
            )
            for name, loaded in self._inputs.items()
            if loaded.descriptions
        }

    def describe_files(self, valuation_date: str) -> dict[str, str]:
        """Map each short address to how it was read, with no date after `valuation_date`."""
        descriptions = (item for loaded in self._inputs.values() for item in loaded.descriptions)
        return index_descriptions(descriptions, valuation_date)


def load_study_dataset(
    files: StudyFiles, *, read_options: ReadOptions, on_status: StatusCallback
) -> StudyDataset:
    """Read the files. The prices are read last, because they take the longest."""
    reader = FileReader(read_options, on_status, "prices")
    inputs = {}
    for role, address in files.rates.items():
        name = "rf_annual" if role == RF else role
        inputs[name] = _read_rate_file(reader, address, role, files.rate_units.get(role))
    if files.fx:
        inputs[FX] = _read_exchange_rate_files(reader, files.fx)
    if files.market and is_file_address(files.market):
        inputs[MARKET] = _merge_sources([_read_price_file(reader, files.market, MARKET)])
    elif files.market:
        inputs[MARKET] = _LoadedInput(files.market, [])

    sources = [_read_price_file(reader, address, ASSETS) for address in files.prices]
    if not sources and files.peers_file:
        sources = _read_prices_beside_peers(reader, files.peers_file, files.peer_headings)
    if not sources:
        return StudyDataset(inputs)
    if files.market and not inputs[MARKET].descriptions:
        inputs[MARKET] = _LoadedInput(files.market, _find_column_sources(sources, files.market))
    return StudyDataset({"prices": _merge_sources(sources), **inputs})


def _read_price_file(reader: FileReader, address: str, role: str) -> Source:
    with reader.open_tables(address, role) as selection:
        return _merge_source_frames(read_price_source(address, selection, role))


def _merge_source_frames(source: Source) -> Source:
    return replace(source, frames=[merge_frames(source.frames)])


def _read_prices_beside_peers(
    reader: FileReader, address: str, peer_headings: Collection[str]
) -> list[Source]:
    """Return the prices in the file of the peers table, or an empty list if it has none."""
    with ExitStack() as stack:
        try:
            selection = stack.enter_context(reader.open_tables(address, ASSETS))
        except CapmError as error:
            if error.fixes:
                raise
            return []  # The file has no table with dates.
        tables = [table for table in selection.tables if not _has_headings(table, peer_headings)]
        if not tables:
            return []
        selection = replace(selection, tables=tuple(tables))
        return [_merge_source_frames(read_price_source(address, selection, ASSETS))]


def _has_headings(table: ClassifiedTable, headings: Collection[str]) -> bool:
    """Return whether the label of every numeric column of `table` is among `headings`."""
    labels = [info.column.label for info in table.columns if info.column.cells.is_numeric]
    return set(map(normalize_heading, labels)) <= set(map(normalize_heading, headings))


def _merge_sources(sources: Sequence[Source]) -> _LoadedInput:
    frames = [source.frames[0] for source in sources]
    frames = disambiguate_names(frames, [source.default_name for source in sources])
    return _LoadedInput(merge_frames(frames), [source.description for source in sources])


def _find_column_sources(sources: Sequence[Source], name: str) -> list[SourceDescription]:
    """Return the description of each source that has a column `name`."""
    return [
        source.description
        for source in sources
        if any(str(label).casefold() == name.casefold() for label in source.frames[0].columns)
    ]


def _read_rate_file(reader: FileReader, address: str, role: str, units: str | None) -> _LoadedInput:
    with reader.open_tables(address, role) as selection:
        if role != RF:
            # A column that is named as a rate may be the yield beside a premium or a spread.
            selection = request_only_series(selection, expects_yield=role == COST_OF_DEBT)
        elif has_periodic_rates(selection):
            raise CapmError(
                "the file contains returns per period, and a study requires annual rates.",
                "Pass a file of annual yields, such as FRED's DGS10, or one annual rate.",
            )
        rates = extract_rates(selection, units, is_spread=role == CREDIT_SPREAD)
    description = describe_source(address, selection, rates, "annual rates", [rates.data.index])
    return _LoadedInput(rates.data, [description])


def _read_exchange_rate_files(reader: FileReader, addresses: Sequence[str]) -> _LoadedInput:
    frames, descriptions = [], []
    for address in addresses:
        with reader.open_tables(address, FX) as selection:
            rates = extract_exchange_rates(selection)
        frames.append(rates.data)
        descriptions.append(
            describe_source(address, selection, rates, "exchange rates", [rates.data.index])
        )
    return _LoadedInput(merge_frames(frames), descriptions)
