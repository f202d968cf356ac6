"""Read the market, rf and the factors from their files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pandas_capm.io.address import CellRange
from pandas_capm.io.classification.column_info import ColumnInfo, ColumnKind
from pandas_capm.io.dataset.descriptions import SourceDescription, describe_source
from pandas_capm.io.dataset.files import FACTORS, MARKET, RF, FileReader, resolve_path
from pandas_capm.io.dataset.sources import read_source
from pandas_capm.io.extraction.merge import merge_frames
from pandas_capm.io.extraction.rate_columns import find_periodic_rf_column
from pandas_capm.io.extraction.rates import extract_rates, request_rate_columns
from pandas_capm.io.extraction.returns import extract_returns
from pandas_capm.io.selection import TableSelection


class UsedRange(NamedTuple):
    """Cells that were read as the market or as rf, and are therefore not an asset."""

    path: Path
    sheet_name: str
    cell_range: CellRange
    role: str


@dataclass(frozen=True)
class Regressors:
    """What is known so far about the market, rf and the factors."""

    # The keyword arguments `market`, `rf`, `rf_annual` and `factors`: data, or else names.
    arguments: Mapping[str, Any]
    units: Mapping[str, str | None] = field(default_factory=dict)  # by role
    used_ranges: tuple[UsedRange, ...] = ()
    descriptions: tuple[SourceDescription, ...] = ()

    def merge(self, other: Regressors) -> Regressors:
        """Combine two results. The arguments and units of `other` take precedence."""
        return Regressors(
            {**self.arguments, **other.arguments},
            {**self.units, **other.units},
            self.used_ranges + other.used_ranges,
            self.descriptions + other.descriptions,
        )


def read_market(reader: FileReader, address: str) -> Regressors:
    """Read the market's prices or returns."""
    with reader.open_tables(address, MARKET) as selection:
        source = read_source(address, selection, MARKET, reader.units)
    return Regressors(
        arguments={"market": merge_frames(source.frames)},
        units={MARKET: source.units},
        used_ranges=_list_used_ranges(address, selection.requested or selection.columns, MARKET),
        descriptions=(source.description,),
    )


def read_factors(reader: FileReader, address: str, names: Sequence[str]) -> Regressors:
    """Read the named factors from a file."""
    with reader.open_tables(address, FACTORS, names) as selection:
        source = read_source(f"{address}::{','.join(names)}", selection, FACTORS, reader.units)
    return Regressors(
        arguments={"factors": merge_frames(source.frames)},
        units={FACTORS: source.units or "decimal"},
        descriptions=(source.description,),
    )


def read_rf(reader: FileReader, address: str, *, is_annual: bool | None = None) -> Regressors:
    """Read a rate per period as `rf` if the file has one, or else annual rates as `rf_annual`.

    Pass `is_annual` if `address` selects one column whose kind of rate is already known.
    """
    with reader.open_tables(address, RF) as selection:
        if is_annual is None or selection.requested is None:
            rf_column = find_periodic_rf_column(selection)
        else:
            rf_column = None if is_annual else selection.requested[0]
        if rf_column is None:
            return read_annual_rates(address, selection, reader.rf_units)
        # The units are inferred from the whole table, since rf alone is too small to show them.
        table_series = [info for info in selection.series if info.table is rf_column.table]
        if rf_column.kind is ColumnKind.RETURNS:
            table_series = [info for info in table_series if info.kind is not ColumnKind.PRICES]
        returns = extract_returns(selection.request(table_series), reader.rf_units)
        rates = merge_frames(returns.data)[rf_column.name]
    return Regressors(
        arguments={"rf": rates},
        used_ranges=_list_used_ranges(address, [rf_column], RF),
        descriptions=(describe_source(address, selection, returns, "returns", [rates.index]),),
    )


def read_annual_rates(address: str, selection: TableSelection, units: str | None) -> Regressors:
    """Read annual rates as `rf_annual`, in place of `rf`."""
    selection = request_rate_columns(selection)
    rates = extract_rates(selection, units)
    description = describe_source(address, selection, rates, "annual rates", [rates.data.index])
    return Regressors(
        arguments={"rf": None, "rf_annual": rates.data},
        used_ranges=_list_used_ranges(address, selection.requested or (), RF),
        descriptions=(description,),
    )


def _list_used_ranges(
    address: str, columns: Iterable[ColumnInfo], role: str
) -> tuple[UsedRange, ...]:
    path = resolve_path(address)
    return tuple(UsedRange(path, info.table.sheet.name, info.cell_range, role) for info in columns)
