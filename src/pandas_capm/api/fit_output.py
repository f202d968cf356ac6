"""The methods of `Fit` that draw plots and write workbooks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Literal

import pandas as pd

from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.estimators.results import FitResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class OutputMixin:
    """Base class of `Fit`, with the methods that draw plots and write workbooks."""

    _result: FitResult

    @complete_docstring
    def plot(
        self,
        kind: Literal["scatter", "residuals", "sml"] | None = None,
        asset: Hashable = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Plot an asset's regression, its residuals, or the security market line.

        Parameters
        ----------
        kind : {"scatter", "residuals", "sml"}, optional
            "scatter" plots one asset's excess returns against the market's, with the fitted line.
            "residuals" plots one asset's residuals over time. "sml" plots the security market line
            with all assets. The default is "sml" if there are several assets and `asset` is not
            given, and "scatter" otherwise.
        asset : column label, optional
            Asset to plot. "scatter" and "residuals" require it if the fit has several assets, and
            "sml" does not accept it.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that contain the plot.

        Raises
        ------
        CapmError
            If `kind` or `asset` is invalid, or matplotlib is not installed.

        Examples
        --------
        >>> stock.capm.fit(market).plot().get_xlabel()
        'Return of market'
        """
        from pandas_capm.plotting.fit import plot_fit

        return plot_fit(self._result, kind, asset, ax)

    @complete_docstring
    def to_excel(
        self,
        path: str | PathLike[str],
        *,
        force: bool = False,
        remark: str = "",
        sources: Mapping[str, str] | None = None,
        sensitivity: pd.DataFrame | None = None,
        forecast: pd.DataFrame | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        """Write an Excel report with the estimates, charts, assumptions and data.

        Least-squares results are formulas that recalculate without Python. For the sheets, see
        docs/guide/reports.md.

        Parameters
        ----------
        sensitivity : DataFrame, optional
            A result of `.capm.sensitivity()`, which is written to an additional sheet.
        forecast : DataFrame, optional
            A result of ``.capm.forecast(interval=0.8)`` to show on the summary sheet. By default a
            daily fit without factors or a preset shows its own forecast.
        progress : callable, optional
            A function that is called repeatedly with the fraction of data rows written, from 0 to
            1.

        Returns
        -------
        None
            The workbook is written to `path`.

        $workbook_errors

        Examples
        --------
        >>> stock.capm.fit(market).to_excel("beta.xlsx")
        """
        from pandas_capm.report.beta.workbook import write_beta_report

        write_beta_report(
            self._result,
            path,
            force=force,
            remark=remark,
            sources=sources or {},
            sensitivity=sensitivity,
            forecast=forecast,
            progress=progress,
        )
