"""Resolve a call's arguments to the assets, the market, rf and the factors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.long_layout import LongLayout
from pandas_capm.data.options import FitOptions
from pandas_capm.data.series_block import (
    FACTOR,
    MARKET,
    AuxiliaryColumns,
    SeriesBlock,
    to_name_index,
)
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.kernels.copying import make_contiguous
from pandas_capm.numeric import format_value, is_number
from pandas_capm.preprocessing.blocks import check_single_column
from pandas_capm.preprocessing.column_names import (
    MARKET_NAMES,
    RF_NAMES,
    build_missing_column_error,
    find_column_index,
    find_label_indices,
    find_named_columns,
    is_column_label,
    is_excess_name,
)
from pandas_capm.preprocessing.frames import get_adjusted_names, is_pandas, list_download_notes
from pandas_capm.preprocessing.rf_column import is_stock_column
from pandas_capm.preprocessing.tables import ColumnSource, Table
from pandas_capm.timeseries.extra_rows import describe_extra_rows
from pandas_capm.timeseries.time_index import build_shared_period_error

WEIGHTS = "the weights"


def resolve_inputs(
    table: Table,
    options: FitOptions,
    market: Any,
    rf: Any = None,
    *,
    rf_annual: Any = None,
    factors: Any = None,
    weights: Any = None,
    exchange_rates: Any = None,
) -> ModelInputs:
    """Give each series its role. Columns of `table` that get no other role are the assets.

    Each data argument is a label, a pandas object or an array; the two rates may also be numbers.
    `weights` and `exchange_rates` have the shape of the assets and become auxiliary columns.
    """
    if rf is not None and rf_annual is not None:
        raise CapmError(
            "two risk-free rates were passed, one per period and one annual.",
            "",
            Fix("rf", None),
            Fix("rf_annual", None),
        )
    resolver = _InputResolver(table)
    market_block = resolver.resolve_market(market)

    periodic_rate = annual_rate = None
    if rf_annual is not None:
        annual_rate = resolver.resolve_rate(rf_annual, "rf_annual")
    elif rf is not None:
        periodic_rate = resolver.resolve_rate(rf, "rf")
    else:
        periodic_rate = resolver.find_default_rf(market_block, options)
    if rf_annual is not None or (rf is not None and not is_column_label(rf)):
        market_block = resolver.add_own_rf_to_market(market_block, options)
    factor_blocks = [] if factors is None else resolver.resolve_factors(factors)

    assets = table.assets
    if weights is not None or exchange_rates is not None:
        auxiliary = AuxiliaryColumns(
            weights=resolver.resolve_auxiliary(weights, WEIGHTS),
            exchange_rates=resolver.resolve_auxiliary(exchange_rates, "the exchange rates"),
        )
        assets = replace(assets, auxiliary=auxiliary)
    if resolver.non_asset_indices:
        assets = _remove_series(assets, resolver.non_asset_indices)
    if market_block.layout.is_long:
        # A market column defines the trading days of every asset in the table.
        assert isinstance(assets.layout, LongLayout)
        assets = replace(assets, layout=replace(assets.layout, has_per_asset_calendar=False))

    units = options.units
    inputs = ModelInputs(
        assets=_apply_declared_unit(assets, units.assets),
        market=_apply_declared_unit(market_block, units.market),
        factors=tuple([_apply_declared_unit(block, units.factors) for block in factor_blocks]),
        rf=periodic_rate,
        rf_annual=annual_rate,
        is_rf_explicit=rf is not None,
        is_single_asset=table.is_single_asset,
        constant_levels=table.constant_levels,
        adjusted_names=table.adjusted_names | get_adjusted_names(market),
        notes=tuple(
            dict.fromkeys(
                table.download_notes + list_download_notes(market, rf, rf_annual, factors)
            )
        ),
    )
    return _report_extra_rows(inputs)


def _report_extra_rows(inputs: ModelInputs) -> ModelInputs:
    """Add a note on prices that shared a period. Raise CapmError if returns did."""
    for block in (inputs.assets, inputs.market, *inputs.factors):
        dates = block.dates
        if not dates.extra_dates:
            continue
        if not block.is_prices:
            first_label, second_label = sorted(dates.extra_dates[0])
            raise build_shared_period_error(first_label, second_label, dates.frequency, block.role)
        note = f"Price {describe_extra_rows(dates)}."
        if note not in inputs.notes:
            inputs = inputs.add_note(note)
    return inputs


def _remove_series(assets: SeriesBlock, indices: set[int]) -> SeriesBlock:
    remaining = np.delete(np.arange(len(assets.names)), list(indices))
    if len(remaining) == 0:
        raise CapmError(
            "the data have no asset: every column is the market, rf or a factor "
            f"({format_value(list(assets.names))}).",
            "Add a column for the asset.",
        )
    return replace(
        assets,
        names=to_name_index(assets.names)[remaining],
        selected_series=assets.selected_series[remaining],
    )


def _apply_declared_unit(block: SeriesBlock, unit_name: str | None) -> SeriesBlock:
    """Mark a block of prices as such, and store each series contiguously for the kernels."""
    is_prices = unit_name == "prices"
    if not is_prices and block.values.flags.c_contiguous:
        return block
    return replace(block, values=make_contiguous(block.values), is_prices=is_prices)


class _InputResolver:
    """Converts arguments to blocks, and records which of the table's assets they use."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._sources = table.list_column_sources()
        # Set if `market` is a table such as Ken French's, which also offers rf and factors.
        self._market_source: ColumnSource | None = None
        self.non_asset_indices: set[int] = set()

    def resolve_market(self, market: Any) -> SeriesBlock:
        """Return the market: the argument, or else a column with a conventional name."""
        if market is None:
            return self._find_default_market()
        block = self._resolve_argument(market, MARKET)
        if len(block.names) > 1 and isinstance(block.names, pd.Index):
            self._market_source = ColumnSource.from_block(block)
            self._sources.append(self._market_source)
            indices = find_named_columns(block.names, MARKET_NAMES)
            if indices:
                return self._extract_only_column(self._market_source, indices, MARKET)
        check_single_column(len(block.names), MARKET)
        return block

    def resolve_rate(self, rate: Any, role: str) -> SeriesBlock | float:
        """Return a constant rate or one series of rates."""
        if is_number(rate):
            return float(rate)
        block = self._resolve_argument(rate, role)
        check_single_column(len(block.names), role)
        return block

    def find_default_rf(self, market: SeriesBlock, options: FitOptions) -> SeriesBlock | None:
        """Return the column named rf or cash, unless there is none or it holds a stock."""
        for source in self._sources:
            is_prices = source.contains_assets and options.units.assets == "prices"
            indices = []
            for index in find_named_columns(source.labels, RF_NAMES):
                column = source.extract_column(index, "rf")
                if not is_stock_column(column, market, is_prices=is_prices):
                    indices.append(index)
            if indices:
                return self._extract_only_column(source, indices, "rf")
        return None

    def add_own_rf_to_market(self, market: SeriesBlock, options: FitOptions) -> SeriesBlock:
        """Turn Mkt-RF into a total return with its table's RF, so that another rf can be used."""
        source = self._market_source
        if source is None or options.market_is_excess is not None or options.ignores_rf:
            return market
        indices = find_named_columns(source.labels, RF_NAMES)
        if len(indices) != 1 or not is_excess_name(market.names[0]):
            return market
        rf = source.extract_column(indices[0], "rf")
        name = f"{market.names[0]} + {rf.names[0]}"
        return replace(market, values=market.values + rf.values, names=[name])

    def resolve_factors(self, factors: Any) -> list[SeriesBlock]:
        """Return one block for each label, Series, DataFrame or array in `factors`."""
        if isinstance(factors, Mapping):
            blocks = []
            for name, factor in factors.items():
                block = self._resolve_argument(factor, FACTOR)
                blocks.append(replace(block, names=[name]) if len(block.names) == 1 else block)
            return blocks
        is_list_of_factors = isinstance(factors, list | tuple | pd.Index) and all(
            is_column_label(item) or is_pandas(item) or isinstance(item, np.ndarray)
            for item in factors
        )
        if is_list_of_factors:
            return [self._resolve_argument(factor, FACTOR) for factor in factors]
        return [self._resolve_argument(factors, FACTOR)]

    def resolve_auxiliary(self, argument: Any, role: str) -> FloatArray | None:
        """Return an optional argument's values on the assets' rows."""
        if argument is None:
            return None
        return self._resolve_argument(argument, role).align_values(self._table.assets.layout)

    def _resolve_argument(self, argument: Any, role: str) -> SeriesBlock:
        """Convert data, or look up a label in the first source that has it."""
        if _is_data(argument):
            return self._table.convert_argument(argument, role)
        if not self._sources:
            raise CapmError(
                f"{role} is {format_value(argument)}, but the data have no columns to look it "
                "up in.",
                "Pass the series itself.",
            )
        for source in self._sources:
            if find_label_indices(source.labels, argument):
                index = find_column_index(source.labels, argument, role)
                return self._extract_column(source, index, role)
        all_labels = [label for source in self._sources for label in source.labels]
        columns = pd.Index(all_labels, dtype=object, tupleize_cols=False)
        raise build_missing_column_error(columns, argument, role)

    def _find_default_market(self) -> SeriesBlock:
        for source in self._sources:
            indices = find_named_columns(source.labels, MARKET_NAMES)
            if indices:
                return self._extract_only_column(source, indices, MARKET)
        raise CapmError(
            "is required.",
            "Pass the market's data or the label of its column, or name that column "
            '"market", "mkt" or "mkt-rf".',
            subject=("market", None),
        )

    def _extract_only_column(
        self, source: ColumnSource, indices: list[int], role: str
    ) -> SeriesBlock:
        """Return the one candidate for `role`, or raise CapmError if there are several."""
        if len(indices) > 1:
            first_label, second_label = source.labels[indices[:2]]
            option = "market" if role == MARKET else role
            raise CapmError(
                f"both {first_label!r} and {second_label!r} could be {role}.",
                "",
                Fix(option, first_label),
                Fix(option, second_label),
            )
        return self._extract_column(source, indices[0], role)

    def _extract_column(self, source: ColumnSource, index: int, role: str) -> SeriesBlock:
        if source.contains_assets:
            self.non_asset_indices.add(index)
        return source.extract_column(index, role)


def _is_data(argument: Any) -> bool:
    """Return whether an argument is data rather than a label, which may be any scalar."""
    if is_pandas(argument):
        return True
    return not is_column_label(argument) and np.asarray(argument, dtype=object).ndim > 0
