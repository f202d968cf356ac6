"""Literal types for options.

This module imports no other, so the command line can list the names without loading pandas.
"""

from typing import Literal

Method = Literal[
    "ols",
    "blume",
    "vasicek",
    "dimson",
    "scholes-williams",
    "welch",
    "frazzini-pedersen",
    "upside",
    "downside",
    "huber",
]
MissingReturns = Literal["nan", "cash"]
PeriodClose = Literal["market", "own"]
Preset = Literal["yahoo", "bloomberg", "value-line", "morningstar"]
