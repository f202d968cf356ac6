"""Apply the currencies that downloaded prices carry to the peers and the indexes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.valuation.exchange_rates import parse_currency_code


def collect_price_currencies(*tables: Any) -> dict[str, str]:
    """Return the codes in ``attrs["currency"]`` of the pandas arguments, by casefolded name."""
    return {
        str(name).casefold(): code
        for table in tables
        if isinstance(table, pd.Series | pd.DataFrame)
        for name, code in table.attrs.get("currency", {}).items()
    }


def resolve_currency(name: Hashable, stated_code: str, price_currencies: Mapping[str, str]) -> str:
    """Return the stated code of a peer or an index, or else its prices', or else "".

    A stated code that contradicts that of the prices raises a CapmError.
    """
    price_code = price_currencies.get(str(name).casefold(), "")
    if not (stated_code and price_code):
        return stated_code or price_code
    if parse_currency_code(stated_code, name) != parse_currency_code(price_code, name):
        raise CapmError(
            f"the currency of {name!r} is stated as {stated_code}, but its prices were downloaded "
            f"in {price_code}.",
            "Remove the stated currency, which is that of the prices and not of the accounts. If "
            'you converted the prices, delete their attrs["currency"].',
        )
    return stated_code
