"""The returns of a portfolio, with and without its hedge."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_capm.analysis.portfolios.holdings import MARKET_INDEX, Holdings
from pandas_capm.analysis.portfolios.loadings import Loadings
from pandas_capm.analysis.portfolios.missing_results import build_missing_result_warning
from pandas_capm.analysis.weights import Weights
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError, emit_warning
from pandas_capm.kernels.arrays import FloatArray, IntArray

# Absolute weights with a larger sum are probably amounts instead of fractions.
_MAX_GROSS_LEVERAGE = 20


def compute_portfolio_returns(
    sample: Sample, holdings: Holdings, hedge_loadings: Loadings | None = None
) -> pd.Series[float]:
    """Return the portfolio's return in each period that has weights.

    With `hedge_loadings`, each holding's exposure to the market and the factors is removed. Warn
    if a holding's missing return or beta makes a period NaN.
    """
    _check_gross_leverage(holdings.weights)
    rf = _compute_simple_rf(sample)
    holding_returns = _compute_holding_returns(sample, holdings.asset_indices, rf)
    excess_returns = holding_returns - rf
    lacks_return = np.isnan(holding_returns) & ~np.isnan(rf)
    lacks_beta = np.zeros_like(lacks_return)
    if hedge_loadings is not None:
        excess_returns -= _compute_exposures(sample, holdings, hedge_loadings, rf)
        lacks_beta = np.isnan(hedge_loadings.expand_to_dates(0)) & ~lacks_return
    if holdings.missing_returns == "cash":
        excess_returns[lacks_return] = 0
        lacks_return[:] = False

    weight_columns = holdings.weights.find_effective_columns(sample.calendar)
    has_weights = weight_columns >= 0
    weights = holdings.weights.values.take(weight_columns, axis=1)
    simple_returns = rf + multiply_by_weights(excess_returns, weights).sum(axis=0)
    is_held = (weights != 0) & has_weights
    emit_warning(
        build_missing_result_warning(
            lacks_return & is_held,
            lacks_beta & is_held,
            has_result=has_weights & ~np.isnan(simple_returns),
            names=holdings.weights.names,
            calendar=sample.calendar,
        )
    )
    values = sample.units.return_unit.from_simple(simple_returns)

    # The suffix "-RF" makes a later fit recognize the series as an excess return.
    is_excess = sample.market_was_excess and not sample.rf_description
    name = "portfolio-RF" if is_excess else "portfolio"
    return pd.Series(values, sample.calendar.labels, name=name)[has_weights]


def multiply_by_weights(values: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the products, which are 0 for a weight of 0 even if the value is NaN."""
    return np.where(weights == 0, 0, weights * values)


def _compute_exposures(
    sample: Sample, holdings: Holdings, loadings: Loadings, simple_rf: FloatArray
) -> FloatArray:
    """Return the sum of the loadings times the terms, with a row per holding and a column per date.

    The terms are simple returns, over the same span as the holding's return.
    """
    unit, data = sample.units.return_unit, sample.data
    is_asset = holdings.asset_indices >= 0
    asset_data = data.select_series(holdings.asset_indices[is_asset])
    market = unit.to_simple(sample.market_total_returns) - unit.to_simple(data.rf)

    exposures = np.zeros((len(is_asset), len(sample.calendar)))
    for term_index, term_returns in enumerate([market, *unit.to_simple(data.x[1:])]):
        returns_by_date = term_returns
        if sample.layout.is_long:
            returns_by_date = sample.layout.to_dense(term_returns[np.newaxis], asset_data)
        exposures[is_asset] += loadings.expand_to_dates(term_index)[is_asset] * returns_by_date

    is_market = holdings.asset_indices == MARKET_INDEX
    if is_market.any():
        exposures[is_market] = _compute_market_returns(sample, simple_rf) - simple_rf
    return exposures


def _compute_simple_rf(sample: Sample) -> FloatArray:
    """Return rf on each calendar date as a simple return."""
    rf = sample.data.rf
    if len(rf) != 1:
        rf = sample.layout.reduce_to_dates(rf, "rf")
    return np.broadcast_to(sample.units.return_unit.to_simple(rf), len(sample.calendar))


def _compute_holding_returns(
    sample: Sample, asset_indices: IntArray, simple_rf: FloatArray
) -> FloatArray:
    """Return simple total returns with a row per holding and a column per calendar date."""
    unit = sample.units.return_unit
    returns = np.tile(simple_rf, (len(asset_indices), 1))  # The rows of cash keep this value.

    is_asset = asset_indices >= 0
    asset_data = sample.data.select_series(asset_indices[is_asset])
    returns[is_asset] = unit.to_simple(sample.layout.to_dense(sample.data.y, asset_data))

    is_market = asset_indices == MARKET_INDEX
    if is_market.any():
        returns[is_market] = _compute_market_returns(sample, simple_rf)
    return returns


def _compute_market_returns(sample: Sample, simple_rf: FloatArray) -> FloatArray:
    """Return the market's simple total return on each calendar date."""
    unit = sample.units.return_unit
    return unit.to_simple(sample.compute_market_by_date() + unit.from_simple(simple_rf))


def _check_gross_leverage(weights: Weights) -> None:
    """Raise CapmError if the weights are too large to be fractions of the portfolio's value."""
    gross_leverage = np.abs(weights.values).sum(axis=0).max()
    if gross_leverage > _MAX_GROSS_LEVERAGE:
        raise CapmError(
            f"the absolute weights sum to {gross_leverage:,.0f}, which exceeds "
            f"{_MAX_GROSS_LEVERAGE}, so they look like amounts instead of fractions.",
            "To compute the portfolio's returns, divide the weights by its total value.",
        )
