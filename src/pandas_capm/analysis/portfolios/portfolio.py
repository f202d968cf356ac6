"""The beta, market hedge and returns of a portfolio of fitted assets, cash and the market."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.portfolios.holdings import Holdings, check_weight_dates, parse_holdings
from pandas_capm.analysis.portfolios.loadings import Loadings, build_full_sample_loadings
from pandas_capm.analysis.portfolios.returns import compute_portfolio_returns, multiply_by_weights
from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.labels import PerAsset
from pandas_capm.data.sample import Sample
from pandas_capm.errors import CapmError
from pandas_capm.estimators.results import FitResult
from pandas_capm.kernels.arrays import FloatArray


@dataclass(frozen=True, repr=False, eq=False)
class Portfolio:
    """The beta, market hedge and returns of a portfolio.

    `Fit.portfolio` returns one with the betas of the full sample. `Rolling.portfolio` returns one
    with the betas that were known on each date, and its results are by date.

    Attributes
    ----------
    holdings : DataFrame
        The ``weight``, ``beta`` and ``contribution`` of each holding.
    beta : float or Series
        Sum of the weights times the betas, by date if either is dated.
    hedge : float or Series
        Additional position in the market that makes the portfolio's beta zero.
    returns : Series
        Return of the portfolio in each period.
    hedged_returns : Series
        Return of the portfolio and its hedge in each period.
    """

    _sample: Sample
    _validation: ValidationResult
    _holdings: Holdings
    _loadings: Loadings

    @property
    def _contributions(self) -> FloatArray:
        return multiply_by_weights(self._loadings.betas, self._holdings.weights.values)

    @property
    def holdings(self) -> pd.DataFrame:
        """Tabulate each holding's contribution to the portfolio's beta.

        Returns
        -------
        DataFrame
            One row per holding, or per date and holding if the weights or the betas are dated. The
            columns are ``weight``, ``beta`` and their product, ``contribution``.

        Examples
        --------
        >>> portfolio = returns.capm.fit().portfolio({"TECH": 0.5, "cash": 0.5})
        >>> portfolio.holdings["contribution"].round(2).to_dict()
        {'TECH': 0.65, 'cash': 0.0}
        """
        weights, contributions = self._holdings.weights, self._contributions
        columns = {
            "weight": np.broadcast_to(weights.values, contributions.shape),
            "beta": np.broadcast_to(self._loadings.betas, contributions.shape),
            "contribution": contributions,
        }
        index = weights.names
        if self._loadings.date_labels is not None:
            levels = [self._loadings.date_labels.to_flat_index(), weights.names.to_flat_index()]
            index = pd.MultiIndex.from_product(levels, names=["date", "asset"])
        return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index)

    @property
    def beta(self) -> PerAsset:
        """Compute the portfolio's beta, ``sum(weight * beta)``.

        Returns
        -------
        float or Series
            The beta, by date if the weights or the betas are dated. Cash has a beta of 0, and the
            market of 1. A date is NaN if a holding has no beta on it.

        Examples
        --------
        >>> round(returns.capm.fit().portfolio({"TECH": 0.5, "POWER": 0.5}).beta, 2)
        0.93
        """
        betas = self._contributions.sum(axis=0)
        date_labels = self._loadings.date_labels
        if date_labels is None:
            return float(betas[0])
        return pd.Series(betas, date_labels, name="beta")

    @property
    def hedge(self) -> PerAsset:
        """Compute the additional position in the market that makes the portfolio's beta zero.

        Returns
        -------
        float or Series
            The position in the units of the weights, by date if the weights or the betas are dated.
            A negative value is a short position.

        Examples
        --------
        >>> round(returns.capm.fit().portfolio({"TECH": 0.5, "POWER": 0.5}).hedge, 2)
        -0.93
        """
        beta = self.beta
        return -beta if isinstance(beta, float) else -beta.rename("hedge")

    @property
    def returns(self) -> pd.Series[float]:
        """Compute the portfolio's return in each period, ``rf + sum(weight * (return - rf))``.

        If the weights do not sum to 1, the remainder is cash. The portfolio is rebalanced every
        period to the last weights dated before that period.

        Returns
        -------
        Series
            Returns by date, in the units of the assets' returns. A period is NaN if a holding's
            return is missing, unless `missing_returns` is "cash".

        Raises
        ------
        CapmError
            If the absolute weights sum to more than 20, which suggests amounts instead of
            fractions, or if the risk-free rate is required but missing, or looks incorrect.

        Warns
        -----
        CapmWarning
            If a holding makes any period after the first result NaN.

        Examples
        --------
        >>> len(returns.capm.fit().portfolio({"TECH": 0.5, "POWER": 0.5}).returns)
        1566
        """
        self._validation.require_valid_alpha()
        return compute_portfolio_returns(self._sample, self._holdings)

    @property
    def hedged_returns(self) -> pd.Series[float]:
        """Compute the return of the portfolio together with its hedge, in each period.

        It is ``returns + hedge * (market - rf)``, with the last hedge dated before the period. With
        factors, the portfolio's loading on each one is hedged in the same way.

        Returns
        -------
        Series
            Returns on the dates of `returns`. A period is also NaN if it has no hedge.

        Raises
        ------
        CapmError
            In the same cases as `returns`.

        Warns
        -----
        CapmWarning
            In the same cases as `returns`.

        Examples
        --------
        >>> portfolio = returns.capm.rolling(252).portfolio({"TECH": 0.5, "POWER": 0.5})
        >>> abs(portfolio.hedged_returns.capm.beta(market)) < 0.05
        True
        """
        self._validation.require_valid_alpha()
        return compute_portfolio_returns(self._sample, self._holdings, self._loadings)

    def __repr__(self) -> str:
        if self._loadings.date_labels is not None:
            table = pd.DataFrame({"beta": self.beta, "hedge": self.hedge}).round(4)
            return f"{table}\n\nEach date's weights times {self._loadings.description}."
        return f"{self.holdings.round(4)}\n\nbeta {self.beta:.4f}; market hedge {self.hedge:.4f}"


def build_portfolio(result: FitResult, raw_weights: Any, missing_returns: Any) -> Portfolio:
    """Parse and validate the arguments of `Fit.portfolio`, and return the portfolio."""
    sample = result.sample
    holdings = parse_holdings(raw_weights, missing_returns, sample)
    loadings = build_full_sample_loadings(result, holdings)
    portfolio = Portfolio(sample, result.validation, holdings, loadings)
    _check_holding_betas(portfolio._contributions, holdings.weights.names)
    check_weight_dates(sample, holdings)
    return portfolio


def _check_holding_betas(contributions: FloatArray, names: pd.Index[Any]) -> None:
    """Raise CapmError for the first holding that has a nonzero weight and no beta."""
    holding_indices = np.flatnonzero(np.isnan(contributions).any(axis=1))
    if len(holding_indices) > 0:
        raise CapmError(
            f"the holding {names[holding_indices[0]]!r} has no beta.",
            "See its note in summary() for the reason, or set its weight to 0.",
        )
