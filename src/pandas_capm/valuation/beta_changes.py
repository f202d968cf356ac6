"""Decompose the change in the group's unlevered beta between two dates, by peer and by period."""

from __future__ import annotations

import itertools

import numpy as np
import pandas as pd

from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.valuation.group_beta import GroupBeta
from pandas_capm.valuation.leverage import compute_unlevered_beta
from pandas_capm.valuation.sample_periods import clip_dates

# The values of the column "what" in rows that describe a period.
PERIOD_EVENTS = ("entered", "left")
_COLUMNS = ["what", "name", "then", "now", "change", "market_return", "peers_return"]
_ROUNDING_TOLERANCE = 1e-9


def build_changes_table(earlier: GroupBeta, current: GroupBeta) -> pd.DataFrame:
    """Return the table of `Study.changes`."""
    total_change = current.unlevered_beta - earlier.unlevered_beta
    group_row = pd.DataFrame(
        {
            "what": ["group"],
            "name": current.assumptions.statistic,
            "then": earlier.unlevered_beta,
            "now": current.unlevered_beta,
            "change": total_change,
        }
    )
    period_rows = _compute_period_changes(earlier, current)

    # The periods' changes are at the current leverage and with the current supplied betas.
    betas = earlier.peers["beta"].where(
        current.peers["beta_override"].isna(), current.peers["beta"]
    )
    restated_betas = compute_unlevered_beta(
        betas, current.peers["leverage"], current.assumptions.debt_beta
    )
    restated_beta = current.combine_betas(restated_betas.where(earlier.peers["included"]))
    table_change = restated_beta - earlier.unlevered_beta
    remainder = total_change - table_change - period_rows["change"].sum()
    other_rows = pd.DataFrame(
        {
            "what": "other",
            "name": ["dated values in the peers table", "peers or rows used on one date only"],
            "change": [table_change, remainder],
        }
    )
    other_rows = other_rows[other_rows["change"].abs() > _ROUNDING_TOLERANCE]
    sections = [group_row, _compute_peer_changes(earlier, current), period_rows, other_rows]
    sorted_sections = [
        rows.sort_values("change", key=abs, ascending=False, kind="stable")
        for rows in sections
        if len(rows)
    ]
    return pd.concat(sorted_sections, ignore_index=True).reindex(columns=_COLUMNS)


def _compute_peer_changes(earlier: GroupBeta, current: GroupBeta) -> pd.DataFrame:
    """Return a row for each peer that is included on at least one of the dates."""
    earlier_betas = earlier.peers["unlevered"].where(earlier.peers["included"])
    current_betas = current.peers["unlevered"].where(current.peers["included"])
    rows = pd.DataFrame(
        {
            "what": "peer",
            "name": earlier_betas.index.astype(object),
            "then": earlier_betas,
            "now": current_betas,
            "change": current_betas - earlier_betas,
        }
    )
    return rows[earlier_betas.notna() | current_betas.notna()]


def _compute_period_changes(earlier: GroupBeta, current: GroupBeta) -> pd.DataFrame:
    """Return a row for each period that entered or left the estimation window.

    The window advances by adding one new period and removing one old period in turn, so the
    changes sum to the total change of the peers that are included on both dates.
    """
    if not (earlier.peer_betas.fits and current.peer_betas.fits):
        return pd.DataFrame(columns=_COLUMNS)
    earlier_returns, current_returns = earlier.peer_betas.returns, current.peer_betas.returns
    peer_returns = _concat_periods(earlier_returns.peers, current_returns.peers)
    market_returns = _concat_periods(earlier_returns.market, current_returns.market)
    earlier_stop = len(earlier_returns.peers)
    current_start = len(peer_returns) - len(current_returns.peers)

    entries = [("entered", row) for row in range(earlier_stop, len(peer_returns))]
    exits = [("left", row) for row in range(current_start)]
    steps = [step for pair in itertools.zip_longest(entries, exits) for step in pair if step]
    events = [event for event, _ in steps]
    rows = [row for _, row in steps]

    # Window 0 is the earlier date's, and window i is the result of the first i steps.
    window_starts = np.cumsum([0, *(event == "left" for event in events)])
    window_stops = earlier_stop + np.cumsum([0, *(event == "entered" for event in events)])
    raw_betas = _fit_windows(peer_returns, market_returns, window_starts, window_stops)
    is_common = earlier.peers["included"] & current.peers["included"]
    group_betas = current.aggregate_raw_betas(raw_betas, is_common)
    dates = clip_dates(peer_returns.index[rows], current.peer_betas.valuation_day)
    return pd.DataFrame(
        {
            "what": events,
            "name": np.array([f"{date:%Y-%m-%d}" for date in dates], object),
            "then": group_betas[:-1],
            "now": group_betas[1:],
            "change": np.diff(group_betas),
            "market_return": market_returns.loc[:, is_common].mean(axis=1).to_numpy()[rows],
            "peers_return": peer_returns.loc[:, is_common].mean(axis=1).to_numpy()[rows],
        }
    )


def _concat_periods(earlier: pd.DataFrame, current: pd.DataFrame) -> pd.DataFrame:
    """Return the periods of both windows. A period that is in both is taken from `current`."""
    return pd.concat([earlier[~earlier.index.isin(current.index)], current])


def _fit_windows(
    peer_returns: pd.DataFrame, market_returns: pd.DataFrame, starts: IntArray, stops: IntArray
) -> FloatArray:
    """Return the raw betas, with a row for each window of rows and a column for each peer."""
    period_count, peer_count = peer_returns.shape
    # The peers' columns are concatenated, so each (window, peer) pair is one segment.
    offsets = (starts[:, None] + period_count * np.arange(peer_count)).ravel()
    data = RegressionData(
        y=peer_returns.to_numpy().T.reshape(1, -1),
        x=market_returns.to_numpy().T.reshape(1, -1),
        y_start=offsets,
        x_start=offsets,
        length=np.repeat(stops - starts, peer_count),
    )
    return fit_ols(data).beta.reshape(len(starts), peer_count)
