"""Compute the returns of portfolios that are sorted by previously estimated beta."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.assumptions import attach_assumptions
from pandas_capm.analysis.cross_sections import CrossSections
from pandas_capm.analysis.sort_weights import compute_observation_weights
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray, IntArray, find_asof_indices

MIN_PORTFOLIOS = 2
_NO_PORTFOLIO = -1


def compute_sorted_portfolios(
    cross_sections: CrossSections, portfolio_count: int, weights: Any
) -> pd.DataFrame:
    """Return the table of `Rolling.sort`, with a row per date and a column per portfolio."""
    sample = cross_sections.sample
    order = cross_sections.order
    betas = cross_sections.betas[0]
    returns = cross_sections.returns
    if sample.assets_were_excess and sample.rf_description:
        # The sample has rf added back, but the result is in the same form as the input.
        returns = returns - sample.data.rf.take(order.x_indices, mode="clip")
    weight_values, weight_description = compute_observation_weights(cross_sections, weights)

    has_return_and_beta = ~np.isnan(returns) & ~np.isnan(betas)
    observations = np.flatnonzero(has_return_and_beta & (weight_values > 0))
    portfolios, max_asset_count = _assign_portfolios(cross_sections, observations, portfolio_count)
    if max_asset_count < portfolio_count:
        raise _build_asset_count_error(portfolio_count, max_asset_count, weights is not None)
    is_assigned = portfolios != _NO_PORTFOLIO
    observations = observations[is_assigned]
    portfolios = portfolios[is_assigned]

    # There is one bin for each date and portfolio.
    bins = order.date_indices[observations].astype(np.int64) * portfolio_count + portfolios
    bin_count = len(sample.calendar) * portfolio_count
    holding_weights = np.broadcast_to(weight_values, len(returns))[observations]
    weight_sums = np.bincount(bins, holding_weights, bin_count)

    def compute_portfolio_means(values: FloatArray) -> FloatArray:
        weighted_sums = np.bincount(bins, holding_weights * values[observations], bin_count)
        with np.errstate(invalid="ignore"):
            return np.asarray((weighted_sums / weight_sums).reshape(-1, portfolio_count))

    unit = sample.units.return_unit
    portfolio_returns = unit.from_simple(compute_portfolio_means(unit.to_simple(returns)))
    table = _label_portfolio_returns(portfolio_returns, sample)

    mean_betas = pd.DataFrame(compute_portfolio_means(betas)).mean()
    unweighted_count = np.count_nonzero(has_return_and_beta & np.isnan(weight_values))
    if unweighted_count:
        weight_description += f"; {unweighted_count:,} returns without a weight are excluded"
    return_description = "excess returns" if sample.assets_were_excess else "before rf"
    assumptions = {
        "Portfolios": (
            f"{portfolio_count} of equal asset count, sorted by the previous period's betas; "
            "1 has the lowest"
        ),
        "Mean beta when sorted": ", ".join(f"{beta:.2f}" for beta in mean_betas),
        "Weights": weight_description,
        "Returns": f"{return_description}, as in the input",
    }
    return attach_assumptions(table, sample, cross_sections.validation, assumptions)


def _assign_portfolios(
    cross_sections: CrossSections, observations: IntArray, portfolio_count: int
) -> tuple[IntArray, int]:
    """Return each observation's portfolio index, and the largest asset count of a date.

    Portfolios are formed on the first date of a holding period that has enough assets, and the
    index is `_NO_PORTFOLIO` before it. An asset that lacks a return on that date joins later by
    the same breakpoints, so no return affects the portfolios of an earlier date.
    """
    order = cross_sections.order
    asset_indices = order.asset_indices[observations]
    betas = cross_sections.betas[0, observations]
    date_offsets = np.searchsorted(observations, order.date_offsets)
    asset_counts = np.diff(date_offsets)

    eligible_dates = np.flatnonzero(asset_counts >= portfolio_count)
    period_starts = cross_sections.holding_period_starts
    periods, first_positions = np.unique(
        find_asof_indices(period_starts, eligible_dates), return_index=True
    )
    formation_dates = eligible_dates[first_positions]
    stop_dates = np.append(period_starts[1:], len(asset_counts))[periods]
    offsets = date_offsets[np.column_stack([formation_dates, formation_dates + 1, stop_dates])]

    portfolios = np.full(len(observations), _NO_PORTFOLIO, np.int32)
    portfolio_by_asset = np.empty(cross_sections.sample.asset_count, np.int32)
    for start, formation_stop, stop in offsets.tolist():
        ranked = start + np.argsort(betas[start:formation_stop])
        portfolio_by_rank = _split_ranks(len(ranked), portfolio_count)
        portfolios[ranked] = portfolio_by_rank
        if stop > formation_stop:
            portfolio_by_asset.fill(_NO_PORTFOLIO)
            portfolio_by_asset[asset_indices[ranked]] = portfolio_by_rank
            portfolios[start:stop] = portfolio_by_asset[asset_indices[start:stop]]
            unranked = start + np.flatnonzero(portfolios[start:stop] == _NO_PORTFOLIO)
            ranks = np.searchsorted(betas[ranked], betas[unranked])
            portfolios[unranked] = portfolio_by_rank.take(ranks, mode="clip")
    return portfolios, int(asset_counts.max())


@lru_cache(maxsize=8)  # Consecutive dates usually have the same number of assets.
def _split_ranks(asset_count: int, portfolio_count: int) -> IntArray:
    """Return the portfolio index of each rank, with the same breakpoints as `pd.qcut`."""
    ranks = np.arange(asset_count)
    return np.maximum(ranks * portfolio_count - 1, 0) // (asset_count - 1)


def _label_portfolio_returns(portfolio_returns: FloatArray, sample: Sample) -> pd.DataFrame:
    """Label the returns, and add the lowest-beta portfolio minus the highest."""
    numbers = range(1, portfolio_returns.shape[1] + 1)
    names = [f"{number}-RF" if sample.assets_were_excess else number for number in numbers]
    spread_returns = portfolio_returns[:, 0] - portfolio_returns[:, -1]
    return pd.DataFrame(
        np.column_stack([portfolio_returns, spread_returns]),
        sample.calendar.labels,
        pd.Index([*names, "low-high"], name="portfolio"),
    )


def _build_asset_count_error(
    portfolio_count: int, max_asset_count: int, has_weights: bool
) -> CapmError:
    requirement = "a beta and a weight" if has_weights else "a beta"
    problem = (
        f"requires {portfolio_count} assets with {requirement} on one date, but no date has more "
        f"than {max_asset_count}."
    )
    subject = ("n", portfolio_count)
    if max_asset_count >= MIN_PORTFOLIOS:
        return CapmError(problem, "", Fix("n", max_asset_count), subject=subject)
    return CapmError(
        problem, "Add assets, or use a window that gives more of them a beta.", subject=subject
    )
