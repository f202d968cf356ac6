"""The immutable result of a full-sample fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pandas_capm.api.display import format_result_html, format_result_text
from pandas_capm.api.fit_evaluation import EvaluationMixin
from pandas_capm.api.fit_output import OutputMixin
from pandas_capm.api.fit_risk import RiskMixin
from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.data.labels import PerAsset, PerDate, label_assets, label_rows
from pandas_capm.estimators.results import FitResult
from pandas_capm.loading_names import build_loading_names

if TYPE_CHECKING:
    pass

# The columns of the summary that a printed fit shows after beta and any factor loadings.
_DISPLAY_COLUMNS = ("alpha", "alpha_t", "alpha_annual", "r2", "corr", "vol_ratio", "n", "note")


@dataclass(frozen=True, repr=False)
class Fit(EvaluationMixin, RiskMixin, OutputMixin):
    """The immutable result of fitting the CAPM to the full sample.

    Create one with `.capm.fit()` or `pandas_capm.fit`. Printing it shows the main estimates and the
    assumptions. Results are per period and in the units of the returns unless a method says
    otherwise. In the formulas, x is the market's excess return and y is the asset's.

    If the risk-free rate is missing for an excess market or looks incorrect, the methods that
    depend on it, such as `alpha` and `summary`, raise `CapmError`.

    Examples
    --------
    >>> result = returns.capm.fit("market", rf_annual=0.04)
    >>> result.beta().round(2).to_dict()
    {'TECH': 1.31, 'BANK': 1.06, 'POWER': 0.55}
    """

    _result: FitResult

    def _build_asset_table(self, columns: dict[str, Any]) -> pd.DataFrame:
        return pd.DataFrame(columns, self._result.sample.asset_labels)

    def beta(self) -> PerAsset:
        """Return the beta of each asset.

        The least-squares beta is ``cov(x, y) / var(x)``, where x is the market's excess return and
        y is the asset's. The fit's `method` or `preset` can replace or adjust it.

        Returns
        -------
        Series or float
            Beta of each asset, or a float if the data were a Series.

        Examples
        --------
        >>> round(stock.capm.fit(market).beta(), 2)
        1.31
        """
        return label_assets(self._result.sample, self._result.beta, "beta")

    def adjusted_beta(self) -> PerAsset:
        """Return each beta adjusted toward 1, as ``0.67 * beta + 0.33``.

        If the fit's `method` or `preset` has already shrunk beta, it is not adjusted again.

        Returns
        -------
        Series or float
            Adjusted beta of each asset, or a float if the data were a Series.

        Examples
        --------
        >>> round(stock.capm.fit(market).adjusted_beta(), 2)
        1.21
        """
        return label_assets(self._result.sample, self._result.adjusted_beta, "beta")

    @complete_docstring
    def alpha(self, annualize: bool = False) -> PerAsset:
        """Return the alpha of each asset.

        Alpha is the mean excess return that the market does not explain,
        ``mean(y) - beta * mean(x)``, where x is the market's excess return and y is the asset's.

        Returns
        -------
        Series or float
            Alpha of each asset in the units of the returns, or a float if the data were a Series.
            It is per period unless `annualize` is True.

        Raises
        ------
        CapmError
            If the risk-free rate is required but missing, or looks incorrect. With `annualize`,
            also if the periods per year are unknown or the data look like undeclared percent.

        Examples
        --------
        >>> round(stock.capm.fit(market).alpha(annualize=True), 3)
        0.191
        """
        alpha = self._result.compute_alpha(annualize=annualize)
        return label_assets(self._result.sample, alpha, "alpha")

    def r2(self) -> PerAsset:
        """Return the fraction of each asset's variance that the model explains.

        R-squared is ``1 - sum(residual ** 2) / sum((y - mean(y)) ** 2)``, where y is the asset's
        excess return.

        Returns
        -------
        Series or float
            R-squared of each asset, from 0 to 1, or a float if the data were a Series.

        Examples
        --------
        >>> round(stock.capm.fit(market).r2(), 2)
        0.53
        """
        return label_assets(self._result.sample, self._result.regression.r2, "r2")

    @complete_docstring
    def residuals(self) -> PerDate:
        """Compute the part of each excess return that the model does not explain.

        The residual is ``y - alpha - beta * x``, in the units of the returns, where x is the
        market's excess return and y is the asset's.

        Returns
        -------
        DataFrame or Series
            $per_date_result

        Examples
        --------
        >>> bool(abs(stock.capm.fit(market).residuals().sum()) < 1e-12)
        True
        """
        return label_rows(self._result.sample, self._result.compute_residuals(), "residual")

    @complete_docstring
    def fitted(self) -> PerDate:
        """Compute the excess return that the model predicts for each date.

        The fitted value is ``alpha + beta * x`` plus any factor terms, where x is the market's
        excess return. It equals the asset's excess return minus the residual.

        Returns
        -------
        DataFrame or Series
            $per_date_result

        Examples
        --------
        >>> stock.capm.fit(market).fitted().shape == stock.shape
        True
        """
        return label_rows(self._result.sample, self._result.compute_fitted_values(), "fitted")

    @complete_docstring
    def summary(self, *, p_values: bool = True) -> pd.DataFrame:
        """Tabulate beta, alpha and their regression statistics for each asset.

        Parameters
        ----------
        p_values : bool, default True
            If False, omit the p-values and the confidence interval. A short script then avoids
            the time that it takes to import SciPy.

        Returns
        -------
        DataFrame
            One row per asset, with these columns:

            $summary_columns

        Examples
        --------
        >>> int(stock.capm.fit(market).summary().loc["TECH", "n"])
        1566
        """
        from pandas_capm.analysis.summary import compute_summary_columns

        return self._build_asset_table(compute_summary_columns(self._result, p_values=p_values))

    @complete_docstring
    def check(self) -> pd.DataFrame:
        """List suspected problems in the data of this fit, such as splits and stale prices.

        Returns
        -------
        DataFrame
            One row per finding, with these columns:

            $finding_columns

        Examples
        --------
        >>> len(stock.capm.fit(market).check())
        0
        """
        from pandas_capm.validation.reporting import build_findings_table

        return build_findings_table(self._result)

    @complete_docstring
    def coefficients(self) -> pd.DataFrame:
        """Tabulate alpha and the loadings on the market and each factor.

        Returns
        -------
        DataFrame
            One row per asset and term, with these columns:

            $coefficient_columns

        Examples
        --------
        >>> stock.capm.fit(market).coefficients().index.tolist()
        [('TECH', 'alpha'), ('TECH', 'market')]
        """
        from pandas_capm.analysis.coefficients import build_coefficients

        return build_coefficients(self._result)

    def errors(self) -> pd.DataFrame:
        """Compute four mean squared errors of each asset's regression line.

        In the formulas, A is the variance of the market's excess return, B is the variance of the
        asset's, both with the divisor n, and ``U = 1 - r2``.

        Returns
        -------
        DataFrame
            One row per asset, with these columns in squared return units:

            - ``mse``: ``B * U``, the mean squared residual.
            - ``symmetric_mse``: ``(A + B) * U / 2``, the mean of the errors from regressing the
              asset on the market and the market on the asset.
            - ``harmonic_mse``: ``U * A * B / (A + B)``.
            - ``perpendicular_mse``: ``mse / (1 + beta ** 2)``, the mean squared perpendicular
              distance from the line.

        Raises
        ------
        CapmError
            If the fit has factors or is not unadjusted least squares.

        Examples
        --------
        >>> stock.capm.fit(market).errors().columns.tolist()
        ['mse', 'symmetric_mse', 'harmonic_mse', 'perpendicular_mse']
        """
        from pandas_capm.analysis.squared_errors import compute_mean_squared_errors

        return self._build_asset_table(compute_mean_squared_errors(self._result))

    @property
    def assumptions(self) -> dict[str, str]:
        """Describe the data and the method that the fit used.

        Returns
        -------
        dict of str to str
            A description for each topic, such as "Dates", "Frequency", "Units", "Market",
            "Risk-free", "Method" and "Rows left out".

        Examples
        --------
        >>> stock.capm.fit(market).assumptions["Frequency"]
        'daily, 252 periods per year'
        """
        from pandas_capm.analysis.assumptions import describe_fit_assumptions

        return describe_fit_assumptions(self._result)

    def _build_display_table(self) -> pd.DataFrame:
        """Return the summary's main columns, or only the slopes and R² if others are rejected."""
        result = self._result
        name_pairs = build_loading_names(result.sample.term_names[1:])
        if result.validation.alpha_finding or result.validation.standard_error_finding:
            slope_names = ["beta", *(loading_name for loading_name, _ in name_pairs)]
            slopes = dict(zip(slope_names, result.slopes, strict=True))
            return self._build_asset_table(slopes | {"r2": result.regression.r2})
        loading_names = [name for name_pair in name_pairs for name in name_pair]
        table = self.summary()[["beta", "beta_se", *loading_names, *_DISPLAY_COLUMNS]]
        return table if table["note"].any() else table.drop(columns="note")

    def __repr__(self) -> str:
        return format_result_text("CAPM fit", self._build_display_table(), self.assumptions)

    def _repr_html_(self) -> str:
        return format_result_html(self._build_display_table(), self.assumptions)
