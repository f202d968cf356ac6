"""Find the market index of each peer."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.column_names import (
    MARKET_NAMES,
    find_label_indices,
    find_named_columns,
)
from pandas_capm.preprocessing.frames import normalize_price_frame


@dataclass(frozen=True)
class MarketIndexes:
    """The market indexes of a study."""

    prices_by_name: Mapping[Hashable, pd.Series[Any]]
    name_by_peer: Mapping[Hashable, Hashable]
    default_name: Hashable  # the index of peers that name none, or None if there is no such index


def resolve_market_indexes(
    prices: pd.DataFrame, market: Any, label_by_peer: Mapping[Hashable, str]
) -> MarketIndexes:
    """Look up the default index and each peer's index, first in `market` and then in `prices`.

    `label_by_peer` contains the column "market" of the peers table, where "" selects the default.
    """
    tables = [prices]
    default_label = market
    if isinstance(market, pd.Series | pd.DataFrame):
        market_table = _normalize_market_prices(market)
        tables.insert(0, market_table)
        default_label = market_table.columns[0] if market_table.shape[1] == 1 else None
    if default_label is None:
        default_label = _find_market_label(tables)

    prices_by_name: dict[Hashable, pd.Series[Any]] = {}
    default_name = None
    if default_label is not None:
        default_name, index_prices = _lookup_index(tables, default_label, "the market index")
        prices_by_name[default_name] = index_prices

    name_by_peer = {}
    for peer, label in label_by_peer.items():
        name = default_name
        if label:
            name, index_prices = _lookup_index(tables, label, f"the index of {peer!r}")
            prices_by_name[name] = index_prices
        _check_peer_index(peer, name)
        name_by_peer[peer] = name
    return MarketIndexes(prices_by_name, name_by_peer, default_name)


def _normalize_market_prices(market: pd.Series[Any] | pd.DataFrame) -> pd.DataFrame:
    if isinstance(market, pd.Series) and market.name is None:
        market = market.rename("market")
    table = normalize_price_frame(pd.DataFrame(market))
    table.attrs = market.attrs | table.attrs
    return table


def _find_market_label(tables: Sequence[pd.DataFrame]) -> Hashable:
    """Return the first column label that is one of `MARKET_NAMES`, or None."""
    for table in tables:
        if column_indices := find_named_columns(table.columns, MARKET_NAMES):
            label: Hashable = table.columns[column_indices[0]]
            return label
    return None


def _lookup_index(
    tables: Sequence[pd.DataFrame], label: Hashable, role: str
) -> tuple[Hashable, pd.Series[Any]]:
    """Return the exact name and the prices of the first column that matches `label`."""
    for table in tables:
        if column_indices := find_label_indices(table.columns, label):
            return table.columns[column_indices[0]], table.iloc[:, column_indices[0]].dropna()
    labels = [name for table in tables for name in table.columns]
    raise CapmError(
        f"there is no price column named {label!r} to use as {role}.", suggest_names(label, labels)
    )


def _check_peer_index(peer: Hashable, index_name: Hashable) -> None:
    if index_name is None:
        raise CapmError(
            f"is required, because the peers table names no index for {peer!r}.",
            "Pass the prices of a market index, or the name of their column.",
            subject=("market", None),
        )
    if str(index_name).casefold() == str(peer).casefold():
        raise CapmError(
            f"{peer!r} is both a peer and its own index.",
            "Remove it from the peers table, or use another index.",
        )
