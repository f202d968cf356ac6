"""The result of `.rolling()`, `.expanding()` and `.ewm()`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from pandas_capm.analysis.lag_limit import check_lag_count
from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.rolling_backtests import BacktestMixin, InputReader
from pandas_capm.api.signatures import (
    ParsedArguments,
    PlotArguments,
    WindowAlphaArguments,
    WindowArguments,
    accepts_arguments,
)
from pandas_capm.data.labels import PerDate
from pandas_capm.errors import emit_warning
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.pipeline import build_window_sample, fit_rolling
from pandas_capm.timeseries.window_bounds import WindowSpec
from pandas_capm.validation.reporting import build_window_warning

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Rolling(BacktestMixin):
    """CAPM estimates over rolling, expanding or exponentially weighted windows.

    Create one with `.capm.rolling()`, `.capm.expanding()` or `.capm.ewm()`. Each estimate is
    labeled with the last date of its window and uses no later returns.

    The methods take the options of a full-sample fit, except `preset` and ``exclude="outlier"``.

    Examples
    --------
    >>> windows = returns.capm.rolling("1Y", step="Q")
    >>> windows.beta("market").shape
    (24, 3)
    """

    def __init__(self, resolve_inputs: InputReader, spec: WindowSpec) -> None:
        self._resolve_inputs = resolve_inputs
        self._spec = spec

    def __repr__(self) -> str:
        return f"Rolling({self._spec}); call .beta(), .alpha(), .r2() or .summary()"

    def _fit(self, arguments: ParsedArguments) -> RollingFitResult:
        """Set up the fit of each window, and issue any warning."""
        if isinstance(self._spec.length, int):
            check_lag_count(arguments.options, self._spec.length, "periods in a window")
        validated = build_window_sample(self._resolve_inputs(arguments), arguments.options)
        result = fit_rolling(validated, self._spec)
        emit_warning(build_window_warning(result.validation))
        return result

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def beta(self, arguments: ParsedArguments) -> PerDate:
        """Estimate each asset's beta in each window.

        The least-squares beta is ``cov(x, y) / var(x)``, where x is the market's excess return and
        y is the asset's.

        Returns
        -------
        DataFrame or Series
            $window_result

        $fit_errors

        Examples
        --------
        >>> returns.capm.rolling(252).beta().columns.tolist()
        ['TECH', 'BANK', 'POWER']
        """
        result = self._fit(arguments)
        return result.label_values(result.compute_beta(), "beta")

    @complete_docstring
    @accepts_arguments(WindowAlphaArguments)
    def alpha(self, arguments: ParsedArguments) -> PerDate:
        """Estimate each asset's alpha in each window.

        Alpha is ``mean(y) - beta * mean(x)``, where x is the market's excess return and y is the
        asset's. It is in the units of the returns, and per period unless `annualize` is True.

        Returns
        -------
        DataFrame or Series
            $window_result

        $fit_errors

        Examples
        --------
        >>> int(stock.capm.rolling(252).alpha(market).isna().sum())
        251
        """
        result = self._fit(arguments)
        alphas = result.compute_alpha(annualize=arguments.extra.get("annualize", False))
        return result.label_values(alphas, "alpha")

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def r2(self, arguments: ParsedArguments) -> PerDate:
        """Compute the fraction of each asset's variance that the model explains in each window.

        R-squared is ``1 - sum(residual ** 2) / sum((y - mean(y)) ** 2)``, where y is the asset's
        excess return.

        Returns
        -------
        DataFrame or Series
            $window_result

        $fit_errors

        Examples
        --------
        >>> bool(stock.capm.rolling(252).r2(market).max() < 1)
        True
        """
        result = self._fit(arguments)
        return result.label_values(result.compute_r2(), "r2")

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def summary(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Tabulate beta, alpha and their regression statistics for each asset and window.

        Returns
        -------
        DataFrame
            One row per asset and date, with these columns:

            $summary_columns

        $fit_errors

        Examples
        --------
        >>> returns.capm.rolling("1Y", step="M").summary().index.names
        FrozenList(['asset', 'date'])
        """
        from pandas_capm.analysis.summary import build_rolling_summary

        return build_rolling_summary(self._fit(arguments))

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def coefficients(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Tabulate alpha and the loadings on the market and each factor in each window.

        Returns
        -------
        DataFrame
            One row per asset, date and term, with these columns:

            $coefficient_columns

        $fit_errors

        Examples
        --------
        >>> returns.capm.rolling("1Y", step="M").coefficients(factors="POWER").index.names
        FrozenList(['asset', 'date', 'term'])
        """
        from pandas_capm.analysis.coefficients import build_rolling_coefficients

        return build_rolling_coefficients(self._fit(arguments))

    @complete_docstring
    @accepts_arguments(PlotArguments)
    def plot(self, arguments: ParsedArguments) -> Axes:
        """Plot a coefficient over time with its 95% confidence band.

        Up to three lines have confidence bands, and up to ten are drawn without them. For more
        assets, the plot shows their median and the bands from the 25th to the 75th and from the
        5th to the 95th percentile. This method requires matplotlib.

        Parameters
        ----------
        term : str or column label, optional
            Coefficient to plot: "alpha", "beta" or the name of a factor. The default is beta, or
            all loadings for a single asset with `factors`.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that contain the plot.

        $fit_errors

        Examples
        --------
        >>> stock.capm.rolling(252).plot(market).get_ylabel()
        'Beta'
        """
        from pandas_capm.plotting.rolling import plot_rolling_fit

        result = self._fit(arguments)
        term, ax = arguments.extra.get("term"), arguments.extra.get("ax")
        return plot_rolling_fit(result, self._spec, term, ax)
