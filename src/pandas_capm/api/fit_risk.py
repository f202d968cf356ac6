"""The methods of `Fit` for risk, attribution and portfolios."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.estimators.results import FitResult
from pandas_capm.literals import MissingReturns

if TYPE_CHECKING:
    from pandas_capm.analysis.portfolios.portfolio import Portfolio


class RiskMixin:
    """Base class of `Fit`, with the methods for risk, attribution and portfolios."""

    _result: FitResult

    @complete_docstring
    def covariance(self, annualize: bool = False) -> pd.DataFrame:
        """Compute the covariance matrix of excess returns that the model implies.

        The matrix is ``B F B' + diag(resid_vol ** 2)``, where B contains the loadings and F is the
        covariance of the market and the factors. Residuals are assumed to be uncorrelated, which
        understates the risk of assets from the same industry.

        Parameters
        ----------
        annualize : bool, default False
            If True, multiply the matrix by the number of periods per year.

        Returns
        -------
        DataFrame
            A symmetric matrix with a row and a column per asset, in squared return units. An asset
            without a beta is NaN. ``attrs["assumptions"]`` describes the calculation.

        Raises
        ------
        CapmError
            If the fit's `method` uses only some observations, as an upside beta does, or if
            `annualize` is True and the periods per year are unknown.

        Examples
        --------
        >>> returns.capm.fit().covariance(annualize=True).shape
        (3, 3)
        """
        from pandas_capm.analysis.risk import build_covariance_matrix

        return build_covariance_matrix(self._result, annualize)

    @complete_docstring
    def attribution(self, annualize: bool = False) -> pd.DataFrame:
        """Decompose each asset's return and variance by source.

        The decomposition is ``return = rf + sum(loading * factor) + rest``, where the market is the
        first factor. For a least-squares fit, the mean of the rest is alpha.

        Parameters
        ----------
        annualize : bool, default False
            If True, multiply the means and variances by the number of periods per year.

        Returns
        -------
        DataFrame
            One row per asset and part. The parts are "rf", the market, each factor, "rest" and
            their sum, "total". ``attrs["assumptions"]`` describes the calculation. The columns are:

            - ``mean``: the arithmetic mean of the part.
            - ``cumulative``: its contribution to the compounded return, by Cariño's linking method.
              It is NaN if the data look like undeclared percent.
            - ``variance``: its covariance with the total return, which can be negative.
            - ``variance_share``: that covariance divided by the total variance.

        Raises
        ------
        CapmError
            If the fit's `method` uses only some observations, as an upside beta does, or if
            `annualize` is True and the periods per year are unknown.

        Examples
        --------
        >>> stock.capm.fit(market).attribution().loc["TECH"].index.tolist()
        ['rf', 'market', 'rest', 'total']
        """
        from pandas_capm.analysis.attribution import build_attribution_table

        return build_attribution_table(self._result, annualize)

    @complete_docstring
    def portfolio(self, weights: Any, *, missing_returns: MissingReturns = "nan") -> Portfolio:
        """Compute the beta, the market hedge and the returns of a portfolio of the assets.

        The portfolio's beta is ``sum(weight * beta)``, with the full-sample betas. They were not
        known on earlier dates, so use `Rolling.portfolio` for a backtest.

        Parameters
        ----------
        weights : mapping, Series, DataFrame or array-like
            Weight of each holding, by name or in the order of the assets. A DataFrame has a row per
            date and a column per holding; its weights apply to the periods that start after each
            date. The holding "cash" has a beta of 0, and "market" has a beta of 1. Weights are not
            normalized.

        Returns
        -------
        Portfolio
            An object with the attributes ``beta``, ``hedge``, ``holdings``, ``returns`` and
            ``hedged_returns``.

        Raises
        ------
        CapmError
            If a holding is unknown, has no beta or no finite weight, or has a weight on a date
            outside its return history.

        Examples
        --------
        >>> round(returns.capm.fit().portfolio({"TECH": 0.5, "POWER": 0.5}).hedge, 2)
        -0.93
        """
        from pandas_capm.analysis.portfolios.portfolio import build_portfolio

        return build_portfolio(self._result, weights, missing_returns)
