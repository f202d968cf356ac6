"""The loadings of a portfolio's holdings, from the full sample or from windows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.portfolios.holdings import MARKET_INDEX, Holdings
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Loadings:
    """Each holding's slopes on the market and the factors."""

    values: FloatArray  # shape (term_count, holding_count, column_count)
    # The labels of the portfolio's betas, or None if it has only one. A single column of `values`
    # or of the weights applies to all of them.
    date_labels: pd.Index[Any] | None
    effective_columns: IntArray  # per calendar date: the column that hedges its return, or -1
    description: str

    @property
    def betas(self) -> FloatArray:
        """The slopes on the market, which broadcast against the weights."""
        betas: FloatArray = self.values[0]
        return betas

    def expand_to_dates(self, term_index: int) -> FloatArray:
        """Return the slopes that hedge each date's return, with a row per holding."""
        return select_columns(self.values[term_index], self.effective_columns)


def select_columns(values: FloatArray, columns: IntArray) -> FloatArray:
    """Select along the last axis, with NaN for a column of -1."""
    selected = values.take(columns, axis=-1)
    selected[..., columns < 0] = np.nan
    return selected


def arrange_by_holding(asset_slopes: FloatArray, holdings: Holdings) -> FloatArray:
    """Insert cash and the market into slopes that have a row for each of the other holdings.

    The shape of `asset_slopes` is (term_count, asset_holding_count, column_count).
    """
    term_count, _, column_count = asset_slopes.shape
    values = np.zeros((term_count, len(holdings.asset_indices), column_count))
    values[0, holdings.asset_indices == MARKET_INDEX] = 1.0
    values[:, holdings.asset_indices >= 0] = asset_slopes
    return values


def build_full_sample_loadings(result: FitResult, holdings: Holdings) -> Loadings:
    """Return one column of loadings, which applies to every date."""
    asset_indices = holdings.asset_indices[holdings.asset_indices >= 0]
    dates = holdings.weights.dates
    return Loadings(
        values=arrange_by_holding(result.slopes[:, asset_indices, np.newaxis], holdings),
        date_labels=None if dates is None else dates.labels,
        effective_columns=np.zeros(len(result.sample.calendar), np.int64),
        description="full-sample betas",
    )
