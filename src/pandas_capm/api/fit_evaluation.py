"""The methods of `Fit` that evaluate the assets and the model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.argument_checks import parse_choice, parse_integer
from pandas_capm.estimators.results import FitResult

if TYPE_CHECKING:
    from pandas_capm.analysis.grs import Grs


class EvaluationMixin:
    """Base class of `Fit`, with the methods that evaluate the assets and the model."""

    _result: FitResult

    def performance(self) -> pd.DataFrame:
        """Compute risk-adjusted performance and market-timing measures for each asset.

        In the formulas, x is the market's excess return, y is the asset's, and P is the number of
        periods per year. For the details, see docs/methodology/fund-measures.md.

        Returns
        -------
        DataFrame
            One row per asset, with these columns:

            - ``beta``, ``jensen_alpha``, ``alpha_t``: beta, annualized alpha and its t statistic.
            - ``treynor``: the annual geometric mean of y, divided by beta.
            - ``sharpe``: ``mean(y) / std(y) * sqrt(P)``.
            - ``appraisal_ratio``: ``alpha / resid_vol * sqrt(P)``.
            - ``tracking_error``: ``std(asset - market) * sqrt(P)``.
            - ``active_premium``: the asset's annual geometric mean return minus the market's.
            - ``information_ratio``: the active premium divided by the tracking error.
            - ``up_beta``, ``down_beta``: the slopes for positive x and for negative x.
            - ``tm_alpha``, ``tm_beta``, ``tm_gamma``, ``tm_gamma_t``: the Treynor-Mazuy regression,
              per period, where gamma is the slope on ``x ** 2``. A positive gamma indicates
              successful market timing.
            - ``hm_alpha``, ``hm_beta``, ``hm_gamma``, ``hm_gamma_t``: the Henriksson-Merton
              regression, per period, where gamma is the slope on ``max(0, -x)``.
            - ``up_capture``, ``down_capture``: the asset's geometric mean return divided by the
              market's, over the periods in which the market rose or fell.
            - ``beta_<factor>``: the loading on each factor, if there are factors.

        Raises
        ------
        CapmError
            If the fit is not unadjusted least squares, or the periods per year are unknown.

        Examples
        --------
        >>> round(float(stock.capm.fit(market).performance().loc["TECH", "tracking_error"]), 2)
        0.22
        """
        from pandas_capm.analysis.performance import compute_performance_columns

        columns = compute_performance_columns(self._result)
        return pd.DataFrame(columns, self._result.sample.asset_labels)

    def grs(self) -> Grs:
        """Test whether all alphas are jointly zero, with the Gibbons-Ross-Shanken test.

        For N assets, K factors including the market, and the T dates that all assets share, the
        statistic is ``(T - N - K) / N * a' inv(S) a / (1 + m' inv(W) m)``. Here a contains the
        alphas, S is the residual covariance, and m and W are the mean and covariance of the
        factors; both covariances have the divisor T. It is compared with ``F(N, T - N - K)``. If
        the fit has a robust `cov`, the corresponding Wald test is used; see
        docs/methodology/portfolios.md.

        Returns
        -------
        Grs
            A named tuple of `statistic`, `p`, `df_num`, `df_denom` and `n`.

        Raises
        ------
        CapmError
            If the assets share too few dates or are collinear, if a finding invalidates an asset,
            or if the fit's `method` does not use the least-squares alphas of all observations.

        Examples
        --------
        >>> returns.capm.fit().grs().df_num
        3
        """
        from pandas_capm.analysis.grs import run_grs_test

        return run_grs_test(self._result)

    @complete_docstring
    def fama_macbeth(self) -> pd.DataFrame:
        """Estimate risk premiums by Fama-MacBeth regressions on the full-sample betas.

        On each date, the assets' excess returns are regressed on their betas. A premium is the mean
        of a coefficient over the dates. Full-sample betas have look-ahead bias, which
        `Rolling.fama_macbeth` avoids.

        Returns
        -------
        DataFrame
            $fama_macbeth_result

        Raises
        ------
        CapmError
            If fewer than three dates have enough assets: three, plus one for each factor.

        Examples
        --------
        >>> returns.capm.fit().fama_macbeth().index.tolist()
        ['intercept', 'market']
        """
        from pandas_capm.analysis.cross_sections import build_full_sample_cross_sections
        from pandas_capm.analysis.fama_macbeth import run_fama_macbeth

        return run_fama_macbeth(build_full_sample_cross_sections(self._result))

    @complete_docstring
    def influence(
        self, top: int = 10, by: Literal["both", "beta", "alpha"] = "both"
    ) -> pd.DataFrame:
        """List the dates that have the largest effect on each asset's beta or alpha.

        The effect of a date is the estimate minus the estimate without that date.

        Parameters
        ----------
        top : int, default 10
            Maximum number of dates per asset, at least 1.
        by : {"both", "beta", "alpha"}, default "both"
            The effect by which to rank dates. "both" uses the larger of the two, each measured in
            standard errors.

        Returns
        -------
        DataFrame
            One row per asset and date, with each asset's largest effect first:

            - ``asset_return``, ``market_return``: the returns on that date.
            - ``beta_without``: beta without that date.
            - ``beta_change``, ``alpha_change``: the effects on beta and on alpha per period.

        Raises
        ------
        CapmError
            If an argument is invalid, or the fit's `method` is not least squares or an adjustment
            of it.

        Examples
        --------
        >>> stock.capm.fit(market).influence(3).shape
        (3, 5)
        """
        from pandas_capm.analysis.influence import build_influence_table

        ranking = parse_choice("by", by, ("both", "beta", "alpha"))
        max_date_count = parse_integer("top", top, 1)
        return build_influence_table(self._result, max_date_count, ranking)
