"""The estimation methods that DataFrames, Series and panels share."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import pandas as pd

from pandas_capm.analysis.lag_limit import check_lag_count
from pandas_capm.api.fit import Fit
from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.signatures import (
    AlphaArguments,
    EventArguments,
    FitArguments,
    ForecastArguments,
    GridArguments,
    ParsedArguments,
    ReconcileArguments,
    accepts_arguments,
)
from pandas_capm.api.window_methods import WindowMixin
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.labels import PerAsset, PerDate, label_assets
from pandas_capm.errors import emit_warning
from pandas_capm.pipeline import build_sample, fit_sample
from pandas_capm.preprocessing.inputs import resolve_inputs
from pandas_capm.preprocessing.tables import Table
from pandas_capm.timeseries.time_index import DateRange
from pandas_capm.validation.reporting import build_findings_table, build_fit_warning

if TYPE_CHECKING:
    from pandas_capm.api.events import Events


class EstimationMixin(WindowMixin):
    """Base class of `CapmAccessor` and `Panel`, which differ in how they read the data."""

    __slots__ = ()

    @abstractmethod
    def _read_table(self, date_range: DateRange) -> Table:
        """Read the data within `date_range`."""

    def _resolve_inputs(self, arguments: ParsedArguments, weights: Any = None) -> ModelInputs:
        return resolve_inputs(
            self._read_table(arguments.options.date_range),
            arguments.options,
            arguments.market,
            arguments.rf,
            rf_annual=arguments.extra.get("rf_annual"),
            factors=arguments.extra.get("factors"),
            weights=weights,
        )

    def _fit(
        self,
        arguments: ParsedArguments,
        *,
        copy: bool = False,
        compute_inference: bool = True,
        requires_scale: bool = True,
    ) -> Fit:
        """Fit the full sample, and issue any warning.

        `copy` is needed only if the result outlives the call. `fit_sample` describes
        `compute_inference`, and `build_sample` describes `requires_scale`.
        """
        inputs = self._resolve_inputs(arguments)
        validated = build_sample(inputs, arguments.options, requires_scale=requires_scale)
        if copy:
            validated = validated.copy_arrays()
        result = fit_sample(validated, compute_inference=compute_inference)
        if arguments.options.lags is not None:
            check_lag_count(arguments.options, int(result.ols.n.max()), "observations")
        emit_warning(build_fit_warning(result))
        return Fit(result)

    @complete_docstring
    @accepts_arguments(FitArguments)
    def fit(self, arguments: ParsedArguments) -> Fit:
        """Fit the CAPM to each asset and return an object for further analysis.

        The model is ``asset - rf = alpha + beta * (market - rf) + residual``.

        Returns
        -------
        Fit
            The estimates and their assumptions. It holds a copy of the data, so later changes to
            the data do not affect it.

        $fit_errors

        Examples
        --------
        >>> returns.capm.fit("market", rf_annual=0.04).assumptions["Risk-free"]
        'a constant 4.00% per year (0.0156% per period)'
        """
        return self._fit(arguments, copy=True)

    @complete_docstring
    @accepts_arguments(FitArguments)
    def beta(self, arguments: ParsedArguments) -> PerAsset:
        """Estimate the CAPM beta of each asset.

        The least-squares beta is ``cov(x, y) / var(x)``, where x is the market's excess return and
        y is the asset's.

        Returns
        -------
        Series or float
            Beta of each asset, or a float for a Series. It is NaN if there are too few observations
            or the market is constant; `summary` gives the reason.

        $fit_errors

        Examples
        --------
        >>> returns.capm.beta("market").round(2).to_dict()
        {'TECH': 1.31, 'BANK': 1.06, 'POWER': 0.55}
        """
        return self._fit(arguments, compute_inference=False).beta()

    @complete_docstring
    @accepts_arguments(AlphaArguments)
    def alpha(self, arguments: ParsedArguments) -> PerAsset:
        """Estimate the CAPM alpha of each asset.

        Alpha is the mean excess return that the market does not explain,
        ``mean(y) - beta * mean(x)``, where x is the market's excess return and y is the asset's.

        Returns
        -------
        Series or float
            Alpha of each asset in the units of the returns, or a float for a Series. It is per
            period unless `annualize` is True.

        $fit_errors

        Examples
        --------
        >>> round(stock.capm.alpha(market, rf_annual=0.04, annualize=True), 3)
        0.205
        """
        return self._fit(arguments).alpha(annualize=arguments.extra.get("annualize", False))

    @complete_docstring
    @accepts_arguments(FitArguments)
    def r2(self, arguments: ParsedArguments) -> PerAsset:
        """Compute the fraction of each asset's variance that the model explains.

        R-squared is ``1 - sum(residual ** 2) / sum((y - mean(y)) ** 2)``, where y is the asset's
        excess return.

        Returns
        -------
        Series or float
            R-squared of each asset, from 0 to 1, or a float for a Series.

        $fit_errors

        Examples
        --------
        >>> round(stock.capm.r2(market), 2)
        0.53
        """
        options = arguments.options
        # The R² of an OLS fit is the same for returns in percent and in decimals.
        is_scale_invariant = options.method == "ols" and options.preset is None
        return self._fit(arguments, requires_scale=not is_scale_invariant).r2()

    @complete_docstring
    @accepts_arguments(FitArguments)
    def residuals(self, arguments: ParsedArguments) -> PerDate:
        """Compute the part of each excess return that the model does not explain.

        The residual is ``y - alpha - beta * x``, in the units of the returns, where x is the
        market's excess return and y is the asset's.

        Returns
        -------
        DataFrame or Series
            $per_date_result

        $fit_errors

        Examples
        --------
        >>> returns.capm.residuals().columns.tolist()
        ['TECH', 'BANK', 'POWER']
        """
        return self._fit(arguments).residuals()

    @complete_docstring
    @accepts_arguments(FitArguments)
    def summary(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Tabulate beta, alpha and their regression statistics for each asset.

        Returns
        -------
        DataFrame
            One row per asset, with these columns:

            $summary_columns

        $fit_errors

        Examples
        --------
        >>> round(float(returns.capm.summary(cov="newey-west").loc["TECH", "beta_se"]), 3)
        0.03
        """
        return self._fit(arguments).summary()

    @complete_docstring
    @accepts_arguments(FitArguments)
    def check(self, arguments: ParsedArguments) -> pd.DataFrame:
        """List suspected problems in the data, such as stock splits and stale prices.

        It takes the same arguments as `beta`, but reports findings instead of raising an error for
        them. Use `exclude` to omit the affected observations, or `accept` to keep them.

        Returns
        -------
        DataFrame
            One row per finding, with these columns:

            $finding_columns

        Raises
        ------
        CapmError
            If an argument is invalid or the inputs cannot be aligned.

        Examples
        --------
        >>> returns.capm.check().columns.tolist()
        ['asset', 'kind', 'start', 'end', 'detail', 'beta_without']
        """
        inputs = self._resolve_inputs(arguments)
        validated = build_sample(inputs, arguments.options, is_check=True)
        return build_findings_table(fit_sample(validated, raise_if_all_rejected=False))

    @complete_docstring
    @accepts_arguments(ForecastArguments)
    def forecast(self, arguments: ParsedArguments) -> PerAsset | pd.DataFrame:
        """Forecast each asset's beta over the next 252 trading days.

        The forecast needs daily data. It gives more weight to recent returns, limits the effect of
        extreme ones, and adjusts noisy estimates more strongly. For the formula and its measured
        accuracy, see docs/methodology/forecast.md.

        Parameters
        ----------
        interval : float, optional
            Probability of a prediction interval for the future beta, from 0.5 to 0.99. By default
            no interval is computed.
        min_obs : int, optional
            Minimum number of observations in the entire sample. In addition, an asset always needs
            60 returns in its last 252 days and one in its last 21.

        Returns
        -------
        Series, float or DataFrame
            The forecast for each asset, or a float for a Series. With `interval`, a DataFrame with
            one row per asset and the columns ``forecast``, ``low`` and ``high``.

        Raises
        ------
        CapmError
            If an argument is invalid, the data are not daily, or findings invalidate every
            forecast.

        Warns
        -----
        CapmWarning
            If a forecast is NaN because of a finding or too few recent returns, or if an asset's
            returns end early.

        Examples
        --------
        >>> stock.capm.forecast(market, interval=0.8).columns.tolist()
        ['forecast', 'low', 'high']
        """
        from pandas_capm.analysis.forecast import forecast_betas, parse_interval

        validated = build_sample(self._resolve_inputs(arguments), arguments.options)
        result = forecast_betas(validated)
        emit_warning(result.warning)
        interval = arguments.extra.get("interval")
        if interval is None:
            return label_assets(validated.sample, result.beta, "forecast")
        return result.build_table(parse_interval(interval))

    @complete_docstring
    @accepts_arguments(GridArguments)
    def sensitivity(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Estimate beta for each common combination of sample length and frequency.

        The samples are the last 1, 2, 3 and 5 years. Daily data are fitted at daily frequency, at
        weekly frequency ending on each of the five weekdays, and at monthly frequency. Weekly and
        monthly data are fitted at their own frequency only.

        Parameters
        ----------
        min_obs : int, optional
            Minimum number of observations for a result. In addition, a sample always needs 80% of
            its periods.

        Returns
        -------
        DataFrame
            One row per asset and combination, indexed by asset, with these columns:

            - ``freq``, ``years``: the frequency and the sample length.
            - ``beta``, ``beta_se``: the least-squares beta and its standard error, or NaN if the
              history is too short.
            - ``n``, ``start``, ``end``: the number of observations and their first and last dates.

        $fit_errors

        Examples
        --------
        >>> prices["TECH"].capm.sensitivity(prices["market"], units="prices").shape
        (28, 7)
        """
        from pandas_capm.analysis.sensitivity import build_sensitivity_table

        inputs = self._resolve_inputs(arguments)
        table, warning = build_sensitivity_table(inputs, arguments.options)
        emit_warning(warning)
        return table

    @complete_docstring
    @accepts_arguments(ReconcileArguments)
    def reconcile(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Find the presets that reproduce a published beta for one asset.

        Each combination from `sensitivity` is compared with `quoted`, both unadjusted and adjusted
        as ``0.67 * beta + 0.33``. Value Line's preset is also included.

        Parameters
        ----------
        min_obs : int, optional
            Minimum number of observations for a result. In addition, a sample always needs 80% of
            its periods.
        quoted : float
            The published beta.

        Returns
        -------
        DataFrame
            One row per preset, closest first, with these columns:

            - ``preset``: the value of `preset` that gives this beta, such as "2Y W-FRI adjusted".
            - ``beta``, ``gap``: its beta, and that beta minus `quoted`.
            - ``fits``: whether the difference is at most 0.02 in absolute value.
            - ``vendor``: the vendor with this frequency, length and adjustment, if any.
            - ``freq``, ``years``, ``adjustment``: the components of the preset.
            - ``beta_se``: the standard error of beta.
            - ``n``, ``start``, ``end``: the number of observations and their first and last dates.
            - ``note``: how many presets match, on the closest rows.

        Raises
        ------
        CapmError
            If an argument is invalid, there are several assets, or the history is too short for the
            one-year sample.

        Warns
        -----
        CapmWarning
            If a finding invalidates some of the presets.

        Examples
        --------
        >>> ranked = prices["TECH"].capm.reconcile(prices["market"], quoted=1.3, units="prices")
        >>> bool(ranked["gap"].abs().is_monotonic_increasing)
        True
        """
        from pandas_capm.analysis.reconciliation import reconcile_beta

        inputs = self._resolve_inputs(arguments)
        table, warning = reconcile_beta(inputs, arguments.options, arguments.extra.get("quoted"))
        emit_warning(warning)
        return table

    @complete_docstring
    @accepts_arguments(EventArguments)
    def events(self, arguments: ParsedArguments) -> Events:
        """Measure abnormal returns around events, such as earnings announcements.

        For each event, the model is fitted by least squares over the estimation period. An abnormal
        return is the excess return minus the model's prediction, and the cumulative abnormal return
        (CAR) is their sum over the event window. Day 0 is the first trading day on or after the
        event date, or after it if the event is at or after `market_close`. With weekly or monthly
        returns, offsets count periods.

        Parameters
        ----------
        table : DataFrame, path, list or dict
            The events: a DataFrame or a file with the columns "asset" and "date", a list of
            ``(asset, date)`` pairs, or a dict of dates by asset. For a single asset, a list of
            dates is sufficient. A time of day, or a code such as "AMC", is read from the date or
            from a column named "time". If the returns have no dates, a label of their index, such
            as a row number, takes the place of a date.
        estimation : tuple of (int, int), optional
            First and last day of the estimation period, inclusive, in trading days from day 0. The
            default is (-260, -11), or the 250 days before the event window if it would overlap
            that. For monthly or longer returns, it is the five years before the event window, and
            at least 10 periods.
        window : tuple of (int, int), default (-1, 1)
            First and last day of the event window, inclusive, in trading days from day 0. It must
            not overlap the estimation period.
        market_close : str or datetime.time, optional
            Time at which the exchange closes, such as "16:00". It is required if any event has a
            time of day. If the events have a time zone, add the exchange's, as in
            "16:00 America/New_York".
        min_obs : int, optional
            Minimum number of returns in the estimation period. The default is half its length.

        Returns
        -------
        Events
            The abnormal returns of each event, and tests across the events.

        Raises
        ------
        CapmError
            If an argument is invalid, or `table` has an unknown asset or an unreadable date.

        Warns
        -----
        CapmWarning
            If an event has no CAR because of a short history, a missing return or a finding, or
            if the date column or a time of day is uncertain.

        Examples
        --------
        >>> table = [("TECH", "2023-07-10"), ("BANK", "2022-03-01")]
        >>> returns.capm.events(table).cars["n"].tolist()
        [250, 250]
        """
        from pandas_capm.analysis.events.event_table import parse_event_table
        from pandas_capm.analysis.events.market_close import parse_market_close
        from pandas_capm.analysis.events.offsets import parse_offset_ranges
        from pandas_capm.analysis.events.results import (
            build_event_warning,
            list_table_warnings,
            run_event_study,
        )
        from pandas_capm.api.events import Events, resolve_table_argument

        # An argument that is None has its default value.
        extra = {name: value for name, value in arguments.extra.items() if value is not None}
        close = parse_market_close(extra.get("market_close"))
        inputs = self._resolve_inputs(arguments)
        validated = build_sample(inputs, arguments.options)
        estimation, window = parse_offset_ranges(
            extra.get("estimation"),
            extra.get("window", EventArguments.window),
            validated.sample.calendar.frequency,
        )
        table_argument = resolve_table_argument(extra.get("table", ()))
        table = parse_event_table(table_argument, validated.sample.asset_labels)
        result = run_event_study(validated, inputs.assets, table, estimation, window, close)
        for warning in [*list_table_warnings(result), build_event_warning(result)]:
            emit_warning(warning)
        return Events(result)
