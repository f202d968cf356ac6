"""The peers' returns, each paired with the returns of its index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.data.sample import Sample
from pandas_capm.timeseries.frequency import to_datetime_index


class PairedReturns(NamedTuple):
    """Two tables with a row per period and a column per peer, and NaN where a fit omits the row."""

    peers: pd.DataFrame
    market: pd.DataFrame


def build_period_end_index(sample: Sample) -> pd.DatetimeIndex:
    """Return the last day of each period of `sample`."""
    return to_datetime_index(sample.calendar.compute_bounds()[1])


def extract_paired_returns(sample: Sample) -> PairedReturns:
    """Return each peer's returns and its index's, with NaN in both where either is missing."""
    peer_returns = sample.layout.to_dense(sample.data.y, sample.data)
    market_returns = sample.data.x[0]
    is_missing = np.isnan(peer_returns) | np.isnan(market_returns)
    dates = build_period_end_index(sample)
    peer_frame, market_frame = (
        pd.DataFrame(np.where(is_missing, np.nan, returns).T, dates, sample.asset_labels)
        for returns in (peer_returns, market_returns)
    )
    return PairedReturns(peer_frame, market_frame)


def merge_paired_returns(
    parts: Sequence[PairedReturns], has_beta: pd.Series[bool]
) -> PairedReturns:
    """Join returns by date. The columns are the index of `has_beta`, and NaN where it is false."""

    def merge_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
        if not frames:
            return pd.DataFrame(index=pd.DatetimeIndex([]), columns=has_beta.index, dtype=float)
        returns = pd.concat(frames, axis=1, sort=True).reindex(columns=has_beta.index)
        values = np.where(has_beta.to_numpy(), returns, np.nan)
        return pd.DataFrame(values, returns.index, returns.columns)

    return PairedReturns(
        merge_frames([part.peers for part in parts]), merge_frames([part.market for part in parts])
    )
