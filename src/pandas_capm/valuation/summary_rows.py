"""Find the rows of a peers table that hold a statistic of the peers, such as "Peer average".

Some words in a name denote only statistics. Others are also tickers or parts of company names, such
as LOW and "Total SA", so the row's figures must confirm them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import BoolArray

STATISTIC_WORDS = (
    *("mean", "average", "averages", "median", "medians", "subtotal"),
    *("quartile", "percentile", "decile", "q1", "q3"),
    *("deviation", "stdev", "stddev", "std dev", "st dev"),
    *("peer avg", "peers avg", "group avg", "weighted avg", "wtd avg"),
)
EXTREME_WORDS = ("high", "highest", "max", "maximum", "low", "lowest", "min", "minimum")
SUM_WORDS = ("total", "totals", "sum")
MEAN_WORDS = ("avg", "mean", "average")
# A name with one of these words, such as "Median Technologies", is a company's.
COMPANY_WORDS = ("inc", "corp", "ltd", "plc", "sa", "ag", "nv", "holdings", "technologies")
SUMMARY_TOLERANCE = 0.005  # relative, for rounding
_WORDS_BY_STATISTIC = {"sum": SUM_WORDS, "mean": MEAN_WORDS, "median": ("median",)}


def find_summary_rows(
    names: Sequence[str], figures: pd.DataFrame, has_prices: BoolArray, is_unnamed: BoolArray
) -> BoolArray:
    """Return whether each row summarizes the peers.

    `names` are in lowercase. `figures` has the column "beta_override", and "equity" if a balance
    sheet is needed. Where `is_unnamed`, the row has no asset name, and `names` has its company.
    """
    keywords = (*STATISTIC_WORDS, *EXTREME_WORDS, *SUM_WORDS, *MEAN_WORDS)
    is_candidate_by_name = {
        name: _has_word(name, keywords) and not _has_word(name, COMPANY_WORDS)
        for name in set(names)
    }
    is_summary_row = np.array([is_candidate_by_name[name] for name in names], bool)
    for row in np.flatnonzero(is_summary_row).tolist():
        name, values, peers = names[row], figures.iloc[row], figures[~is_summary_row]
        if has_prices[row]:
            is_summary_row[row] = _matches_aggregate(name, values.filter(["equity"]), peers)
            continue
        is_bare_sum = name in SUM_WORDS and not is_unnamed[row]
        is_summary_row[row] = (
            _has_word(name, STATISTIC_WORDS)
            or (is_bare_sum and np.isnan(values["beta_override"]))
            or ("equity" in values and values.isna().all())
            or _matches_aggregate(name, values, peers)
            or _matches_extreme(name, values, peers)
        )
    return is_summary_row


def _has_word(name: str, words: Iterable[str]) -> bool:
    padded_name = re.sub(r"[\W_]+", " ", f" {name} ")
    return any(f" {word} " in padded_name for word in words)


def _matches_aggregate(name: str, values: pd.Series[float], peers: pd.DataFrame) -> bool:
    """Return whether the row's equity, or else its beta, is the statistic that `name` denotes."""
    column_name = values.first_valid_index()
    if column_name is None or peers[column_name].count() < 2:
        return False
    return any(
        _has_word(name, words)
        and np.isclose(values[column_name], peers[column_name].agg(statistic), SUMMARY_TOLERANCE)
        for statistic, words in _WORDS_BY_STATISTIC.items()
    )


def _matches_extreme(name: str, values: pd.Series[float], peers: pd.DataFrame) -> bool:
    """Return whether `name` denotes a maximum or a minimum, and the row repeats the peers' figures.

    They can be the extremes of a subset of the peers. Two peers often have the same rounded beta,
    so a row with no equity must have the highest or the lowest beta.
    """
    values = values.dropna()
    if values.empty or not _has_word(name, EXTREME_WORDS):
        return False
    if "equity" not in values:
        peers = peers.agg(["min", "max"])
    return bool((peers[values.index] == values).any().all())
