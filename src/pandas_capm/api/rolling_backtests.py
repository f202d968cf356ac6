"""The methods of `Rolling` that apply each window's estimates to the returns after it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.signatures import (
    ParsedArguments,
    PortfolioArguments,
    SortArguments,
    WindowArguments,
    accepts_arguments,
)
from pandas_capm.argument_checks import parse_integer
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.labels import PerDate, label_rows
from pandas_capm.data.options import FitOptions
from pandas_capm.data.sample import Sample
from pandas_capm.errors import emit_warning
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.pipeline import build_window_sample, fit_rolling
from pandas_capm.preprocessing.excess_inputs import NO_EXCESS_ASSETS, find_excess_assets
from pandas_capm.timeseries.window_bounds import WindowSpec
from pandas_capm.validation.analysis_policy import exclude_rejected_holding_returns
from pandas_capm.validation.reporting import build_holding_warning

if TYPE_CHECKING:
    from pandas_capm.analysis.cross_sections import CrossSections
    from pandas_capm.analysis.portfolios.portfolio import Portfolio

# Expanding and exponentially weighted windows otherwise give a beta from two observations.
_DEFAULT_MIN_HEDGE_PERIODS = 20


class InputReader(Protocol):
    """Reads the inputs of one call from the accessor or the panel that created a `Rolling`."""

    def __call__(self, arguments: ParsedArguments, weights: Any = None) -> ModelInputs: ...


class BacktestMixin:
    """Base class of `Rolling`, with the methods whose results are out of sample."""

    _resolve_inputs: InputReader
    _spec: WindowSpec

    @property
    def _hedge_spec(self) -> WindowSpec:
        """The windows whose estimates multiply later returns, so that a wild beta distorts them."""
        if self._spec.length is None and self._spec.min_periods is None:
            return replace(self._spec, min_periods=_DEFAULT_MIN_HEDGE_PERIODS)
        return self._spec

    def _fit_previous_windows(
        self, inputs: ModelInputs, options: FitOptions
    ) -> tuple[RollingFitResult, Sample]:
        """Return the last window before each return and the returns, and issue any warning."""
        result = fit_rolling(
            build_window_sample(inputs, options), self._hedge_spec, is_for_next_period=True
        )
        sample, validation = exclude_rejected_holding_returns(
            result.unfiltered_sample, result.validation
        )
        emit_warning(build_holding_warning(validation))
        return result, sample

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def residuals(self, arguments: ParsedArguments) -> PerDate:
        """Compute each excess return minus the prediction of the last window that ended before it.

        The residual is ``y - alpha - beta * x`` minus any factor terms, where x is the market's
        excess return and y is the asset's. With `step`, a window's estimates apply until the next
        window ends. A `method` that only shrinks beta gives the least-squares residuals.

        Returns
        -------
        DataFrame or Series
            $per_date_result

        $fit_errors

        Examples
        --------
        >>> int(stock.capm.rolling(252).residuals(market).isna().sum())
        252
        """
        from pandas_capm.analysis.window_returns import compute_window_residuals

        inputs = self._resolve_inputs(arguments)
        result, sample = self._fit_previous_windows(inputs, arguments.options)
        return label_rows(sample, compute_window_residuals(result, sample), "residual")

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def hedged_returns(self, arguments: ParsedArguments) -> PerDate:
        """Compute each return minus its hedge from the last window that ended before it.

        The hedged return is ``return - beta * (market - rf)``. With factors, each loading times its
        factor is also subtracted. Alpha and rf remain in the result, except that an asset that is
        an excess return stays one. With `step`, a hedge is held until the next window ends.

        Returns
        -------
        DataFrame or Series
            $per_date_result

        $fit_errors

        Examples
        --------
        >>> abs(stock.capm.rolling(252).hedged_returns(market).capm.beta(market)) < 0.1
        True
        """
        from pandas_capm.analysis.window_returns import compute_hedged_returns

        inputs = self._resolve_inputs(arguments)
        result, sample = self._fit_previous_windows(inputs, arguments.options)
        excess_assets = NO_EXCESS_ASSETS
        if sample.rf_description:
            excess_assets = find_excess_assets(inputs.assets, arguments.options)
        hedged_returns = compute_hedged_returns(result, sample, excess_assets.indices)
        return label_rows(sample, hedged_returns, "hedged_return")

    @complete_docstring
    @accepts_arguments(PortfolioArguments)
    def portfolio(self, arguments: ParsedArguments) -> Portfolio:
        """Compute a portfolio's beta and hedge on each date from the betas known on that date.

        Constant weights give a beta and a hedge for each window. Dated weights give them for each
        of their dates, from the last window that had ended by that date.

        Parameters
        ----------
        weights : mapping, Series, DataFrame or array-like
            Weight of each holding, as for `Fit.portfolio`.

        Returns
        -------
        Portfolio
            An object with the attributes ``beta``, ``hedge``, ``holdings``, ``returns`` and
            ``hedged_returns``. The beta is NaN on a date on which a holding has none.

        $fit_errors

        Examples
        --------
        >>> portfolio = returns.capm.rolling(252).portfolio({"TECH": 0.5, "POWER": 0.5})
        >>> round(float(portfolio.hedge.loc["2024-12-31"]), 2)
        -1.01
        """
        from pandas_capm.analysis.portfolios.rolling import build_rolling_portfolio

        validated = build_window_sample(self._resolve_inputs(arguments), arguments.options)
        weights = arguments.extra.get("weights", ())
        missing_returns = arguments.extra.get("missing_returns", "nan")
        portfolio = build_rolling_portfolio(validated, self._hedge_spec, weights, missing_returns)
        emit_warning(build_holding_warning(portfolio._validation))
        return portfolio

    def _build_cross_sections(self, inputs: ModelInputs, options: FitOptions) -> CrossSections:
        """Pair each return with the betas of the last window before it, and issue any warning."""
        from pandas_capm.analysis.cross_sections import (
            build_rolling_cross_sections,
        )

        result = fit_rolling(
            build_window_sample(inputs, options), self._spec, is_for_next_period=True
        )
        cross_sections = build_rolling_cross_sections(result)
        emit_warning(build_holding_warning(cross_sections.validation))
        return cross_sections

    @complete_docstring
    @accepts_arguments(WindowArguments)
    def fama_macbeth(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Estimate risk premiums by Fama-MacBeth regressions on previously estimated betas.

        On each date, the assets' excess returns are regressed on their betas from the last window
        that ended before that period. A premium is the mean of a coefficient over the dates. At
        least three dates must each have three assets, plus one for each of `factors`.

        Returns
        -------
        DataFrame
            $fama_macbeth_result

        $fit_errors

        Examples
        --------
        >>> int(returns.capm.rolling(252).fama_macbeth().loc["market", "n"])
        1314
        """
        from pandas_capm.analysis.fama_macbeth import run_fama_macbeth

        inputs = self._resolve_inputs(arguments)
        return run_fama_macbeth(self._build_cross_sections(inputs, arguments.options))

    @complete_docstring
    @accepts_arguments(SortArguments)
    def sort(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Compute the returns of portfolios that are sorted by previously estimated beta.

        In each period, assets are ranked by their beta from the last window that ended before it,
        and divided into `n` groups of nearly equal count.

        Parameters
        ----------
        n : int, default 5
            Number of portfolios, at least 2. At least one date must have that many assets.
        weights : DataFrame, mapping, Series or column label, optional
            Weights of the assets within each portfolio. For value weights, pass market values as of
            their own dates: a DataFrame with a column per asset, or a column of a panel. Each
            return uses the last value known before its period. A mapping or a Series by asset gives
            fixed weights. The default is equal weights, rebalanced every period.

        Returns
        -------
        DataFrame
            Returns in the units of the assets, before the risk-free rate is subtracted, with one
            row per date. The columns are 1 (lowest betas) to `n`, and "low-high", the first minus
            the last. If the assets are excess returns, so are the portfolios, which are then named
            "1-RF" and so on. ``attrs["assumptions"]`` describes the calculation.

        $fit_errors

        Examples
        --------
        >>> returns.capm.rolling("1Y", step="M").sort(n=3).columns.tolist()
        [1, 2, 3, 'low-high']
        """
        from pandas_capm.analysis.sort_weights import is_panel_column
        from pandas_capm.analysis.sorts import MIN_PORTFOLIOS, compute_sorted_portfolios

        requested_count = arguments.extra.get("n", SortArguments.n)
        portfolio_count = parse_integer("n", requested_count, MIN_PORTFOLIOS)
        weights = arguments.extra.get("weights")
        inputs = self._resolve_inputs(arguments)
        if is_panel_column(weights, inputs.assets):
            # Read the panel again, so that the weights are sorted and resampled with the returns.
            inputs = self._resolve_inputs(arguments, weights)
        cross_sections = self._build_cross_sections(inputs, arguments.options)
        return compute_sorted_portfolios(cross_sections, portfolio_count, weights)
