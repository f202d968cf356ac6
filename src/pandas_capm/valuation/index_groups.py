"""Group the peers by market index, with their prices and exchange rates.

In identifiers, "market" is a market index, and "position" is a zero-based column number.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import Exclusion, FitOptions
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import IntArray
from pandas_capm.numeric import format_value
from pandas_capm.preprocessing.blocks import build_price_index
from pandas_capm.preprocessing.column_names import find_label_indices
from pandas_capm.preprocessing.frames import get_adjusted_names, normalize_price_frame
from pandas_capm.preprocessing.inputs import resolve_inputs
from pandas_capm.preprocessing.tables import WideTable
from pandas_capm.timeseries.sparse import detect_sparse_frequency
from pandas_capm.timeseries.time_index import build_time_index
from pandas_capm.validation.exclusions import map_exclusions
from pandas_capm.valuation.exchange_rates import (
    ConversionPath,
    ExchangeRates,
    parse_currency_code,
    parse_exchange_rates,
)
from pandas_capm.valuation.index_currencies import (
    resolve_index_currencies,
    resolve_study_currency,
)
from pandas_capm.valuation.market_indexes import resolve_market_indexes
from pandas_capm.valuation.price_currencies import collect_price_currencies, resolve_currency


@dataclass(frozen=True)
class IndexGroup:
    """Peers that have the same market index and price frequency, and so are fitted together."""

    prices: pd.DataFrame  # a column per peer, named as in the peers table
    market_prices: pd.Series[Any]
    market_currency: str  # "" if unknown
    is_market_currency_assumed: bool  # True if it is that of the peers, and was not stated
    exchange_rates: ExchangeRates
    conversion_paths: Mapping[Hashable, ConversionPath]  # only for peers in another currency
    # The rate that multiplies each cell of `prices`, or None if no peer needs conversion.
    conversion_rates: pd.DataFrame | None

    @property
    def market_name(self) -> Hashable:
        return self.market_prices.name

    def select_peer(self, peer: Hashable) -> IndexGroup:
        """Return a group that contains only `peer`."""
        paths = {name: path for name, path in self.conversion_paths.items() if name == peer}
        rates = None if self.conversion_rates is None else self.conversion_rates[[peer]]
        return replace(
            self, prices=self.prices[[peer]], conversion_paths=paths, conversion_rates=rates
        )

    def resolve_inputs(self, options: FitOptions) -> tuple[ModelInputs, FitOptions]:
        """Return the group's inputs, and the options without other groups' exclusions."""

        def filter_exclusion(exclusion: Exclusion) -> Exclusion | None:
            name = exclusion.asset_name
            return exclusion if name is None or name in self.prices else None

        options = map_exclusions(options, filter_exclusion)
        table = WideTable(self.prices, options.date_range)
        # A constant risk-free rate cannot change beta, so the regression uses a rate of 0.
        inputs = resolve_inputs(
            table, options, self.market_prices, 0, exchange_rates=self.conversion_rates
        )
        return inputs, options


@dataclass(frozen=True)
class PeerGrouping:
    """The groups of the peers that have prices, and the price columns that nothing uses."""

    groups: Sequence[IndexGroup]
    unused_columns: Sequence[Hashable]
    currency_by_peer: Mapping[Hashable, str]  # as stated, or else as downloaded, or else ""
    currency: str  # the currency of the study, or "" if it has no single one


def parse_prices(prices: Any) -> pd.DataFrame:
    """Validate the argument `prices`, and return it as a DataFrame in ascending date order."""
    if prices is None:
        return pd.DataFrame()
    if not isinstance(prices, pd.DataFrame | pd.Series):
        raise CapmError(
            f"the prices must be a DataFrame with a column per peer, not {format_value(prices)}."
        )
    table = normalize_price_frame(pd.DataFrame(prices))
    dates = build_price_index(table, "the prices")
    if not dates.is_dated:
        raise CapmError("the prices have no dates.", "Give them a date index.")
    table.attrs = prices.attrs | table.attrs
    return table if dates.source_rows is None else table.iloc[dates.source_rows]


def compute_closing_days(prices: pd.DataFrame) -> IntArray:
    """Return the day of each row's price. A period dated at its start closes at its end."""
    dates = build_time_index(prices.index, "the prices")
    return dates.compute_bounds()[1] if dates.is_start_dated else dates.days


def group_peers(
    peers: pd.DataFrame, prices: pd.DataFrame, market: Any, fx: Any, currency: Any
) -> PeerGrouping:
    """Match rows of `PeerTable.data` to prices. The other arguments are those of `study`."""
    position_by_peer = _find_price_columns(peers.index, prices)
    price_currencies = collect_price_currencies(prices, market)
    currency_by_peer = {
        peer: resolve_currency(peer, code, price_currencies)
        for peer, code in peers["currency"].items()
    }
    market_labels = {
        peer: text for peer, text in peers["market"].items() if peer in position_by_peer
    }
    markets = resolve_market_indexes(prices, market, market_labels)
    exchange_rates = parse_exchange_rates(fx)
    if fx is not None and position_by_peer and not any(currency_by_peer.values()):
        raise CapmError(
            "exchange rates were supplied, but the peers table has no currencies to convert from.",
            "Fill in the column 'currency' with the three-letter code of the currency in which "
            "each peer is priced, and add that column if the table lacks it.",
            Fix("fx", None),
        )
    currency_by_market = resolve_index_currencies(
        markets, currency, currency_by_peer, price_currencies, has_exchange_rates=fx is not None
    )

    positions_by_group: dict[tuple[Hashable, str], dict[Hashable, int]] = {}
    sparse_codes = _detect_sparse_frequency_codes(prices, list(position_by_peer.values()))
    for (peer, column_position), code in zip(position_by_peer.items(), sparse_codes, strict=True):
        group_key = (markets.name_by_peer[peer], code)
        positions_by_group.setdefault(group_key, {})[peer] = column_position

    groups = []
    for (market_name, sparse_frequency_code), positions in positions_by_group.items():
        group_prices = _select_price_columns(
            prices, positions, is_sparse=bool(sparse_frequency_code)
        )
        market_currency, is_assumed = currency_by_market[market_name]
        peer_currencies = {peer: currency_by_peer[peer] for peer in positions}
        paths = _find_conversion_paths(peer_currencies, market_currency, exchange_rates)
        group = IndexGroup(
            prices=group_prices,
            market_prices=markets.prices_by_name[market_name],
            market_currency=market_currency,
            is_market_currency_assumed=is_assumed,
            exchange_rates=exchange_rates,
            conversion_paths=paths,
            conversion_rates=_compute_conversion_rates(group_prices, paths, exchange_rates),
        )
        groups.append(group)

    used_labels = {*prices.columns[list(position_by_peer.values())], *markets.prices_by_name}
    return PeerGrouping(
        groups=groups,
        unused_columns=[label for label in prices.columns if label not in used_labels],
        currency_by_peer=currency_by_peer,
        currency=resolve_study_currency(currency, currency_by_market, markets.default_name),
    )


def _find_price_columns(peer_names: pd.Index[Any], prices: pd.DataFrame) -> dict[Hashable, int]:
    """Return the column position of each peer that has prices."""
    position_by_peer = {}
    for peer in peer_names:
        column_positions = find_label_indices(prices.columns, peer)
        if len(column_positions) > 1:
            raise CapmError(
                f"{len(column_positions)} price columns are named {peer!r}.",
                "Keep one column for each peer.",
            )
        if column_positions:
            position_by_peer[peer] = column_positions[0]
    return position_by_peer


def _detect_sparse_frequency_codes(prices: pd.DataFrame, positions: list[int]) -> Iterator[str]:
    """Yield each column's frequency code if it is weekly or monthly in a daily table, or ""."""
    if not positions:
        return
    dates = build_time_index(prices.index, "the prices")
    for has_price in prices.iloc[:, positions].notna().to_numpy().T:
        periods = detect_sparse_frequency(dates, np.flatnonzero(has_price))
        yield periods.frequency.code if periods is not None and periods.has_unique_periods else ""


def _select_price_columns(
    prices: pd.DataFrame, position_by_peer: Mapping[Hashable, int], *, is_sparse: bool
) -> pd.DataFrame:
    """Return the peers' prices under the peers' names. Sparse prices lose their empty rows."""
    adjusted_labels = get_adjusted_names(prices)
    adjusted_peers = [
        peer
        for peer, position in position_by_peer.items()
        if prices.columns[position] in adjusted_labels
    ]
    table = prices.iloc[:, list(position_by_peer.values())]
    table = table.set_axis(pd.Index(list(position_by_peer), dtype=object), axis=1)
    if is_sparse:
        table = table.dropna(how="all")
    table.attrs = {"adjusted": adjusted_peers}
    return table


def _find_conversion_paths(
    peer_currencies: Mapping[Hashable, str], market_currency: str, exchange_rates: ExchangeRates
) -> dict[Hashable, ConversionPath]:
    """Return the conversion path of each peer whose currency differs from `market_currency`."""
    paths: dict[Hashable, ConversionPath] = {}
    if not any(peer_currencies.values()):
        return paths
    for peer, text in peer_currencies.items():
        if not text:
            raise CapmError(
                f"currency is missing for {peer!r} in the peers table.",
                "Enter the three-letter code of the currency in which it is priced.",
            )
        peer_currency = parse_currency_code(text, peer)
        if peer_currency == market_currency:
            continue
        path = exchange_rates.find_path(peer_currency, market_currency)
        if path is None:
            raise CapmError(
                f"{peer!r} is priced in {peer_currency} and its index in {market_currency}, but "
                "there is no exchange rate between them.",
                "Supply exchange rates for both currencies, such as the ECB's at the address ecb:, "
                "or name the peer's local index in the column 'market'.",
            )
        paths[peer] = path
    return paths


def _compute_conversion_rates(
    prices: pd.DataFrame, paths: Mapping[Hashable, ConversionPath], exchange_rates: ExchangeRates
) -> pd.DataFrame | None:
    if not paths:
        return None
    days = compute_closing_days(prices)
    unique_paths = dict.fromkeys(paths.values())
    rates_by_path = {path: exchange_rates.compute_rates(path, days) for path in unique_paths}
    rates_by_peer = {
        peer: rates_by_path[paths[peer]] if peer in paths else np.ones(len(days))
        for peer in prices.columns
    }
    return pd.DataFrame(rates_by_peer, prices.index)
