"""A small peers table, and calls that parse one without running a study."""

import pandas as pd

from pandas_capm.valuation.peer_financials import select_financials
from pandas_capm.valuation.peer_table import parse_peer_table

PEERS = pd.DataFrame(
    {
        "asset": list("ABCDE"),
        "debt": [20.0, 30, 25, 40, 15],
        "cash": [5.0, 8, 3, 10, 6],
        "equity": 100.0,
        "tax": 0.25,
    }
)


def to_day(date):
    return (pd.Timestamp(date) - pd.Timestamp("1970-01-01")).days


def parse_table(table, price_labels="ABCDE", **options):
    return parse_peer_table(table, price_labels, **options)


def select_figures(table, start="2015-01-01", end="2016-12-30", **options):
    return select_financials(parse_table(table, **options), to_day(start), to_day(end))
