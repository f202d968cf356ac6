"""The `.capm` accessor of DataFrames and Series, and its counterpart for long tables."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import pandas as pd

from pandas_capm.api.estimation import EstimationMixin
from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.signatures import BacktestArguments, ParsedArguments, accepts_arguments
from pandas_capm.data.labels import PerDate
from pandas_capm.data.series_block import to_name_index
from pandas_capm.errors import CapmError, emit_warning
from pandas_capm.pipeline import build_returns
from pandas_capm.preprocessing.panel import LongTable, PanelColumns
from pandas_capm.preprocessing.tables import Table, WideTable
from pandas_capm.timeseries.intervals import IntervalLike
from pandas_capm.timeseries.time_index import UNBOUNDED, DateRange
from pandas_capm.validation.options import parse_options
from pandas_capm.validation.reporting import build_warning


class Panel(EstimationMixin):
    """CAPM estimates for a long table, which has one row per asset and date in any order.

    Create one with `CapmAccessor.panel`. It has the methods of the accessor except `returns`,
    `panel` and `backtest`. Results per asset are indexed by the asset identifiers, and results per
    date are Series on the rows of the table.

    If the market is a column of the table, an absent row is a missing value. If the market is a
    separate Series or one of the identifiers, an absent row is a day without trading.

    Examples
    --------
    >>> long = returns.reset_index().melt(["date", "market"], var_name="id", value_name="ret")
    >>> panel = long.capm.panel(asset="id", date="date", returns="ret")
    >>> panel.rolling(252).beta("market").index.equals(long.index)
    True
    """

    def __init__(self, frame: pd.DataFrame, columns: PanelColumns) -> None:
        self._frame = frame
        self._columns = columns

    def _read_table(self, date_range: DateRange) -> Table:
        return LongTable(self._frame, self._columns, date_range)


@pd.api.extensions.register_dataframe_accessor("capm")
@pd.api.extensions.register_series_accessor("capm")
class CapmAccessor(EstimationMixin):
    """CAPM estimates for a DataFrame or a Series, available as its `.capm` attribute.

    The methods never modify the data. They align inputs by date and omit missing values separately
    for each asset. They also check the data for problems such as stock splits, stale prices and
    mixed units; each suspected problem is called a finding.

    ``help(pandas_capm)`` defines the variables that the examples use.

    Parameters
    ----------
    data : DataFrame or Series
        Returns with a row per date: a column per asset, or a Series for one asset. For prices, pass
        ``units="prices"`` to the method.

    Examples
    --------
    >>> returns.capm.beta("market").round(2).to_dict()
    {'TECH': 1.31, 'BANK': 1.06, 'POWER': 0.55}
    >>> round(stock.capm.beta(market), 2)
    1.31
    """

    __slots__ = ("_data",)

    def __init__(self, data: pd.DataFrame | pd.Series[Any]) -> None:
        self._data = data

    def _read_table(self, date_range: DateRange) -> Table:
        return WideTable(self._data, date_range)

    @complete_docstring
    def returns(self, freq: IntervalLike | None = None) -> PerDate:
        """Convert prices to simple returns.

        The return of a period is ``price / previous_price - 1``. To estimate beta, prefer passing
        the prices with ``units="prices"``: a stock split cannot be distinguished from a loss once
        prices are converted to weekly or monthly returns.

        Parameters
        ----------
        freq : str, timedelta or offset, optional
            Frequency of the returns: "D", "W" (weeks ending on Friday), a week with another last
            day such as "W-WED", "M", "Q", "Y", a fiscal period such as "Q-NOV", or intraday bars
            such as "5min". Incomplete periods are dropped. The default is the frequency of the
            prices.

        Returns
        -------
        DataFrame or Series
            Returns as decimals, with a row per period and a column per asset.

        Raises
        ------
        CapmError
            If a price is zero, negative or not numeric, or if `freq` is invalid for the data.

        Warns
        -----
        CapmWarning
            If converting to a lower frequency would hide a suspected split or other price error.

        Examples
        --------
        >>> len(prices.capm.returns("M"))
        72
        """
        table = self._read_table(UNBOUNDED)
        options = parse_options({"freq": freq})
        returns, findings = build_returns(table.assets, table.adjusted_names, options)
        emit_warning(build_warning(rejections=(), warnings=findings))
        dates = returns.dates.labels
        if table.constant_levels is not None:
            dates = table.constant_levels.restore(dates)
        if isinstance(self._data, pd.Series):
            return pd.Series(returns.values[0], dates, name=self._data.name, copy=False)
        return pd.DataFrame(returns.values.T, dates, to_name_index(returns.names), copy=False)

    @complete_docstring
    def panel(self, asset: Hashable, date: Hashable, returns: Hashable) -> Panel:
        """Interpret the DataFrame as a long table, with one row per asset and date.

        Parameters
        ----------
        asset : column label
            Column or index level that identifies the asset.
        date : column label
            Column or index level that contains the dates.
        returns : column label
            Column that contains the returns, or the prices if ``units="prices"`` is passed later.

        Returns
        -------
        Panel
            An object with the estimation methods of the accessor, such as `beta` and `rolling`.

        Raises
        ------
        CapmError
            If the data are a Series. The labels are checked when a method of the panel is called.

        Examples
        --------
        >>> long = returns.reset_index().melt(["date", "market"], var_name="id", value_name="ret")
        >>> round(float(long.capm.panel(asset="id", date="date", returns="ret").beta()["TECH"]), 2)
        1.31
        """
        if not isinstance(self._data, pd.DataFrame):
            raise CapmError(
                f"panel() requires a DataFrame, but the data are a {type(self._data).__name__}.",
                "Call .reset_index() first, to convert the index levels to columns.",
            )
        return Panel(self._data, PanelColumns(asset, date, returns))

    @complete_docstring
    @accepts_arguments(BacktestArguments)
    def backtest(self, arguments: ParsedArguments) -> pd.DataFrame:
        """Measure how well each estimator predicted the beta of the following year.

        At each quarter end after two years of history, each estimate is compared with the
        least-squares beta of the next 252 trading days. An asset needs 200 returns in the year
        before and in the year after that date, and no daily return of 100% or more in either.

        Parameters
        ----------
        interval : float, default 0.8
            Probability of the forecast interval whose coverage is measured, from 0.5 to 0.99.

        Returns
        -------
        DataFrame
            One row per estimator, including "forecast", in ascending order of ``rmse``:

            - ``rmse``, ``mae``: the root mean squared error and the mean absolute error.
            - ``bias``: the mean of the estimate minus the realized beta.
            - ``n``: the number of predictions.
            - ``coverage``: the fraction of realized betas inside the forecast interval. It is NaN
              except in the "forecast" row.

        Raises
        ------
        CapmError
            If an argument is invalid, or the data are not dated, daily and over three years long.

        Warns
        -----
        CapmWarning
            If observations are omitted because of findings.

        Examples
        --------
        >>> returns.capm.backtest().columns.tolist()
        ['rmse', 'mae', 'bias', 'n', 'coverage']
        """
        from pandas_capm.analysis.backtest import run_backtest
        from pandas_capm.analysis.forecast import DEFAULT_INTERVAL, parse_interval

        requested_interval = arguments.extra.get("interval")
        interval = (
            DEFAULT_INTERVAL if requested_interval is None else parse_interval(requested_interval)
        )
        table, warning = run_backtest(self._resolve_inputs(arguments), arguments.options, interval)
        emit_warning(warning)
        return table
