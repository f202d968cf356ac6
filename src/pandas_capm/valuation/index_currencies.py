"""Determine the currency of each market index, and the currency of the study."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.column_names import find_label_indices
from pandas_capm.valuation.exchange_rates import parse_currency_code
from pandas_capm.valuation.known_indexes import implies_other_currency, is_multi_currency_index
from pandas_capm.valuation.market_indexes import MarketIndexes
from pandas_capm.valuation.price_currencies import resolve_currency

# In a mapping of currencies by index name, this key stands for the default index.
_DEFAULT_INDEX_KEY = ""
# Messages show this invalid code, because a guessed currency would give a wrong beta if copied.
_CODE_PLACEHOLDER = "CODE"


class IndexCurrency(NamedTuple):
    """The currency in which a market index is quoted."""

    code: str  # "" if neither the index nor its peers have a currency
    is_assumed: bool = False  # True if `code` is that of the index's peers, and was not stated


def resolve_index_currencies(
    indexes: MarketIndexes,
    currency: Any,
    currency_by_peer: Mapping[Hashable, str],
    price_currencies: Mapping[str, str],
    *,
    has_exchange_rates: bool,
) -> dict[Hashable, IndexCurrency]:
    """Return the currency of each index that has a peer, or that the argument `currency` states.

    A local index without a stated currency has that of its peers, unless `_find_objection` objects.
    """
    stated_codes = _parse_stated_codes(currency, indexes)
    for name in indexes.prices_by_name:
        if code := resolve_currency(name, stated_codes.get(name, ""), price_currencies):
            stated_codes[name] = parse_currency_code(code, name)
    peer_codes_by_index = _collect_peer_codes(indexes, currency_by_peer)
    has_unused_rates = has_exchange_rates and not _needs_conversion(
        peer_codes_by_index, stated_codes
    )
    currencies = {name: IndexCurrency(code) for name, code in stated_codes.items()}
    objections = {}
    for name, peer_codes in peer_codes_by_index.items():
        if name in stated_codes:
            continue
        if not peer_codes:
            currencies[name] = IndexCurrency("")
        elif objection := _find_objection(name, indexes, peer_codes, has_unused_rates):
            objections[name] = objection
        else:
            currencies[name] = IndexCurrency(next(iter(peer_codes)), is_assumed=True)
    if objections:
        raise _build_missing_currency_error(objections, stated_codes, indexes)
    return currencies


def resolve_study_currency(
    currency: Any, currency_by_index: Mapping[Hashable, IndexCurrency], default_name: Hashable
) -> str:
    """Return the currency stated for the study or its default index, else that of every index.

    The result is "" if the indexes differ in currency, or have none.
    """
    default_currency = currency_by_index.get(default_name)
    if default_currency is not None and default_currency.code:
        return default_currency.code
    if (unnamed_code := _get_unnamed_code(currency)) is not None:
        return parse_currency_code(unnamed_code, "the study")
    codes = {index_currency.code for index_currency in currency_by_index.values()}
    return codes.pop() if len(codes) == 1 else ""


def _get_unnamed_code(currency: Any) -> Any:
    """Return the code that the argument `currency` gives without an index name, or None."""
    return currency.get(_DEFAULT_INDEX_KEY) if isinstance(currency, Mapping) else currency


def _find_main_index(indexes: MarketIndexes) -> Hashable:
    """Return the index that an unnamed code refers to: the default, else the only one, or None."""
    if indexes.default_name is None and len(indexes.prices_by_name) == 1:
        only_name: Hashable = next(iter(indexes.prices_by_name))
        return only_name
    return indexes.default_name


def _parse_stated_codes(currency: Any, indexes: MarketIndexes) -> dict[Hashable, str]:
    """Return the codes in the argument `currency`, by the exact name of each index."""
    codes: dict[Hashable, Any] = {}
    if (main_name := _find_main_index(indexes)) is not None:
        codes[main_name] = _get_unnamed_code(currency)
    if isinstance(currency, Mapping):
        index_names = pd.Index(list(indexes.prices_by_name), dtype=object, tupleize_cols=False)
        for key, code in currency.items():
            if key == _DEFAULT_INDEX_KEY:
                continue
            positions = find_label_indices(index_names, key)
            if not positions:
                raise CapmError(
                    f"names {key!r}, which is not a market index of this study.",
                    suggest_names(key, indexes.prices_by_name),
                    subject=("currency", None),
                )
            codes[index_names[positions[0]]] = code
    return {
        name: parse_currency_code(code, name) for name, code in codes.items() if code is not None
    }


def _collect_peer_codes(
    indexes: MarketIndexes, currency_by_peer: Mapping[Hashable, str]
) -> dict[Hashable, set[str]]:
    """Return the currencies of the peers of each index."""
    codes_by_index: dict[Hashable, set[str]] = {}
    for peer, index_name in indexes.name_by_peer.items():
        codes = codes_by_index.setdefault(index_name, set())
        if currency_by_peer[peer]:
            codes.add(parse_currency_code(currency_by_peer[peer], peer))
    return codes_by_index


def _needs_conversion(
    peer_codes_by_index: Mapping[Hashable, set[str]], stated_codes: Mapping[Hashable, str]
) -> bool:
    """Return whether some peer must be converted, whatever the unstated currencies are."""
    return any(
        len(peer_codes | {stated_codes[name]} if name in stated_codes else peer_codes) > 1
        for name, peer_codes in peer_codes_by_index.items()
    )


def _find_objection(
    index_name: Hashable, indexes: MarketIndexes, peer_codes: set[str], has_unused_rates: bool
) -> str:
    """Return why an index cannot be assumed to have its peers' currency, or "" if it can."""
    if index_name == indexes.default_name:
        return "the default index"
    if len(peer_codes) > 1:
        return "its peers differ in currency"
    if all(name == index_name for name in indexes.name_by_peer.values()):
        return "the index of every peer"
    if is_multi_currency_index(index_name):
        return "an index of that name is published in several currencies"
    if implies_other_currency(index_name, next(iter(peer_codes))):
        return "its name suggests a currency other than that of its peers"
    if has_unused_rates:
        return "exchange rates were supplied, and may be meant for its peers"
    return ""


def _build_missing_currency_error(
    objections: Mapping[Hashable, str], stated_codes: Mapping[Hashable, str], indexes: MarketIndexes
) -> CapmError:
    """Return an error whose subject is the argument `currency`, with a placeholder per index."""
    codes = {**stated_codes, **dict.fromkeys(objections, _CODE_PLACEHOLDER)}
    template: str | dict[str, str] = {str(name): code for name, code in codes.items()}
    if list(codes) == [_find_main_index(indexes)]:
        template = _CODE_PLACEHOLDER
    listed_indexes = " and ".join(f"{name!r} ({reason})" for name, reason in objections.items())
    return CapmError(
        f"is required, because the peers have a currency and none is stated for {listed_indexes}.",
        f"Replace {_CODE_PLACEHOLDER} with the three-letter code of the currency in which the "
        "index itself is quoted, which may differ from that of its peers.",
        subject=("currency", template),
    )
