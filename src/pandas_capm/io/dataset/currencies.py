"""Describe downloaded prices whose currency differs from the market's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from pandas_capm.io.currency_units import CURRENCY_BY_SUBUNIT
from pandas_capm.io.skipped_items import format_list

_MAX_LISTED_NAMES = 3


def describe_mixed_currencies(asset_frames: Iterable[pd.DataFrame], market: Any) -> str:
    """Return a note if the known currencies of the assets and the market differ, or else ""."""
    frames = [*asset_frames, market] if isinstance(market, pd.DataFrame) else asset_frames
    currency_by_name = {
        name: CURRENCY_BY_SUBUNIT.get(code, code)
        for frame in frames
        for name, code in frame.attrs.get("currency", {}).items()
    }
    names_by_currency = defaultdict(list)
    for name, currency in currency_by_name.items():
        names_by_currency[currency].append(name)
    if len(names_by_currency) < 2:
        return ""
    groups = (
        f"{format_list(names, _MAX_LISTED_NAMES)} in {currency}"
        for currency, names in names_by_currency.items()
    )
    return (
        f"{'; '.join(groups)}. Prices are not converted, so each return is in its own currency. "
        "A study with exchange rates converts them."
    )
