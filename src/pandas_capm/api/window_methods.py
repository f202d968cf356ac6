"""The methods that define rolling, expanding and exponentially weighted windows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.api.rolling import Rolling
from pandas_capm.api.signatures import ParsedArguments
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.tables import Table
from pandas_capm.timeseries.intervals import IntervalLike
from pandas_capm.timeseries.pandas_options import check_pandas_options, check_times
from pandas_capm.timeseries.time_index import UNBOUNDED, DateRange
from pandas_capm.timeseries.window_arguments import resolve_halflife
from pandas_capm.timeseries.window_bounds import WindowSpec


class WindowMixin(ABC):
    """The window methods of DataFrames, Series and panels."""

    __slots__ = ()

    @abstractmethod
    def _read_table(self, date_range: DateRange) -> Table:
        """Read the data within `date_range`."""

    @abstractmethod
    def _resolve_inputs(self, arguments: ParsedArguments, weights: Any = None) -> ModelInputs:
        """Read the data, and identify the assets, the market, rf and the factors."""

    @complete_docstring
    def rolling(
        self,
        window: int | IntervalLike,
        min_periods: int | None = None,
        step: int | IntervalLike | None = None,
        **pandas_options: Any,
    ) -> Rolling:
        """Define moving windows of a fixed length, for estimates that vary over time.

        Parameters
        ----------
        window : int, str, timedelta or offset
            Length of each window: a number of market periods, at least 2, or a duration such as
            "2h", "90D", "104W", "60M" or "5Y". Missing values do not extend a window.
        min_periods : int, optional
            Minimum number of observations in a window; with fewer, the result is NaN. By default a
            window must start within the asset's history and have data for half of its periods, or a
            quarter for upside and downside betas.
        **pandas_options : dict
            The other arguments of ``DataFrame.rolling``, such as `center` and `closed`. A value
            that would define other windows than pandas' default raises CapmError.

        Returns
        -------
        Rolling
            An object whose methods, such as `beta` and `summary`, fit each window.

        Raises
        ------
        CapmError
            If an argument is invalid, or `min_periods` exceeds an integer `window`.

        Examples
        --------
        >>> returns.capm.rolling("1Y", step="Q").beta().shape
        (24, 3)
        """
        check_pandas_options("rolling", pandas_options)
        if window is None:
            raise CapmError(
                "rolling() requires a window, but got window=None.",
                'Pass a length such as 252 or "1Y", or use expanding() for all earlier rows.',
            )
        return Rolling(self._resolve_inputs, WindowSpec.from_arguments(window, min_periods, step))

    @complete_docstring
    def expanding(
        self,
        min_periods: int | None = None,
        step: int | IntervalLike | None = None,
        **pandas_options: Any,
    ) -> Rolling:
        """Define windows that contain all observations up to each date.

        Parameters
        ----------
        **pandas_options : dict
            The other arguments of ``DataFrame.expanding``, which have no effect.

        Returns
        -------
        Rolling
            An object whose methods, such as `beta` and `summary`, fit each window.

        Raises
        ------
        CapmError
            If `min_periods` or `step` is invalid.

        Examples
        --------
        >>> round(float(stock.capm.expanding().beta(market).iloc[-1]), 2)
        1.31
        """
        check_pandas_options("expanding", pandas_options)
        return Rolling(self._resolve_inputs, WindowSpec.from_arguments(None, min_periods, step))

    @complete_docstring
    def ewm(
        self,
        halflife: float | IntervalLike | None = None,
        min_periods: int | None = None,
        step: int | IntervalLike | None = None,
        *,
        span: float | None = None,
        alpha: float | None = None,
        com: float | None = None,
        times: Any = None,
        **pandas_options: Any,
    ) -> Rolling:
        """Define exponentially weighted windows over all observations up to each date.

        An observation has the weight ``0.5 ** (age / halflife)``. Pass exactly one of `halflife`,
        `span`, `alpha` and `com`. Unlike in pandas, the first positional argument is `halflife`.
        These windows support only classical standard errors, and not every `method`; see
        docs/guide/rolling-betas.md.

        Parameters
        ----------
        halflife : float, str, timedelta or offset, optional
            Age at which an observation's weight is halved: a positive number of market periods, or
            a duration such as "30min" or "6M".
        span : float, optional
            Decay as a span greater than 1, which means ``alpha = 2 / (span + 1)``.
        alpha : float, optional
            Smoothing factor between 0 and 1. Each period multiplies a weight by ``1 - alpha``.
        com : float, optional
            Decay as a positive center of mass, which means ``alpha = 1 / (1 + com)``.
        times : array-like of datetime, optional
            The data's own dates, as pandas requires with a duration as `halflife`. They are also
            the default.
        **pandas_options : dict
            The other arguments of ``DataFrame.ewm``, such as `adjust` and `ignore_na`. A value that
            would give other weights than pandas' default raises CapmError.

        Returns
        -------
        Rolling
            An object whose methods, such as `beta` and `summary`, fit each window.

        Raises
        ------
        CapmError
            If an argument is invalid, or the decay is not given exactly once.

        Examples
        --------
        >>> round(float(stock.capm.ewm(halflife=126).beta(market).iloc[-1]), 2)
        1.44
        """
        check_pandas_options("ewm", pandas_options)
        halflife = resolve_halflife(halflife, span, alpha, com)
        spec = WindowSpec.from_arguments(None, min_periods, step, halflife)
        if times is not None:
            check_times(times, self._read_table(UNBOUNDED).assets.dates, spec.halflife)
        return Rolling(self._resolve_inputs, spec)
