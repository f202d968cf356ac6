"""The result of an event study."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.assumptions import describe_data_assumptions
from pandas_capm.analysis.events import significance
from pandas_capm.analysis.events.event_table import describe_date_column
from pandas_capm.analysis.events.headers import find_role_columns, select_date_column
from pandas_capm.analysis.events.results import EventStudyResult, list_table_warnings
from pandas_capm.analysis.events.schedule import describe_day0
from pandas_capm.api.display import format_result_text
from pandas_capm.api.parameter_docs import complete_docstring
from pandas_capm.data.labels import label_dates
from pandas_capm.errors import CapmError
from pandas_capm.io.address import FileSource, is_file_object
from pandas_capm.io.extraction.events import read_events
from pandas_capm.kernels.inference import run_t_test
from pandas_capm.timeseries.parsing import is_date_like

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FILE_SUFFIX_PATTERN = re.compile(r"\.[A-Za-z]{2}")


def read_event_table(
    path: FileSource, dayfirst: bool | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read a table of events from a file. ``attrs["notes"]`` describes how it was read."""
    return read_events(path, find_role_columns, _select_date_index, dayfirst, encoding)


def _select_date_index(frame: pd.DataFrame) -> int:
    date_column = select_date_column(frame)
    assert date_column is not None  # The reader requires a date header.
    return date_column.column_index


def resolve_table_argument(table: Any) -> Any:
    """Read the `table` argument of `events` if it is a file, and otherwise return it unchanged."""
    if isinstance(table, str):
        # A string may also be the date or the row label of a single event.
        is_file = not is_date_like(table) and bool(_FILE_SUFFIX_PATTERN.search(table))
    else:
        is_file = isinstance(table, PathLike) or is_file_object(table)
    if not is_file:
        return table
    try:
        return read_event_table(table)
    except CapmError as error:
        if not error.fixes:
            raise
        # The fixes are options of the reader, which `events` does not have.
        advice = "Save the file as UTF-8 with YYYY-MM-DD dates, or pass a DataFrame."
        raise CapmError(error.problem, advice) from None


class Events:
    """The result of an event study.

    Create one with `.capm.events()`. An abnormal return is an excess return minus the model's
    prediction, in the units of the returns. An event's cumulative abnormal return (CAR) is the sum
    of its abnormal returns over the event window.

    Examples
    --------
    >>> events = returns.capm.events([("TECH", "2023-07-10"), ("BANK", "2022-03-01")])
    >>> events.cars["asset"].tolist()
    ['TECH', 'BANK']
    """

    def __init__(self, result: EventStudyResult) -> None:
        self._result = result

    @cached_property
    def _mean_correlation(self) -> float:
        return significance.compute_mean_correlation(self._result)

    @property
    def cars(self) -> pd.DataFrame:
        """Tabulate the cumulative abnormal return (CAR) of each event.

        Returns
        -------
        DataFrame
            One row per event, in the order and with the index of the event table. These columns are
            followed by the other columns of that table:

            - ``asset``, ``date``: the event. A time of day is in the exchange's time zone.
            - ``day0``: the first trading day that closes after the event, or the period that
              contains that day.
            - ``car``, ``se``: the CAR and its standard error, which includes estimation error.
            - ``t``, ``p``: the t statistic and two-sided p-value of the test that it is zero.
            - ``beta``, ``n``: the beta and the number of returns in the estimation period.
            - ``note``: the reason for a missing CAR, or a caveat such as overlapping windows.

        Examples
        --------
        >>> stock.capm.events(["2023-07-08"], market).cars["day0"].dt.day_name().tolist()
        ['Monday']
        """
        result = self._result
        table = result.table
        schedule = result.schedule
        t_statistics, p_values = run_t_test(result.car, result.car_se, result.degrees_of_freedom)
        day0_indices = schedule.to_date_indices(schedule.day0_positions)
        columns = {
            "asset": result.sample.asset_labels.to_flat_index()[table.asset_indices],
            "date": table.date_cells.array if schedule.dates is None else schedule.dates.dates,
            "day0": label_dates(result.sample, np.where(schedule.has_day0, day0_indices, -1)),
            "car": result.car,
            "se": result.car_se,
            "t": t_statistics,
            "p": p_values,
            "beta": np.where(result.has_car, result.ols.beta, np.nan),
            "n": np.where(schedule.has_day0, result.ols.n, 0).astype(np.int64),
            "note": result.notes,
        }
        cars = pd.DataFrame(columns, table.row_labels)
        if len(table.extra_columns.columns) == 0:
            return cars
        extra_columns = table.extra_columns.rename(
            columns=lambda name: f"{name}_given" if name in columns else name
        )
        return pd.concat([cars, extra_columns], axis=1)

    @property
    def abnormal(self) -> pd.DataFrame:
        """Tabulate the abnormal return of each event on each day of the event window.

        Returns
        -------
        DataFrame
            Excess returns minus the model's predictions, with one row per event and one column per
            day, labeled by its offset from day 0.

        Examples
        --------
        >>> stock.capm.events(["2023-07-10"], market).abnormal.columns.tolist()
        [-1, 0, 1]
        """
        result = self._result
        days = pd.Index(result.window.offsets, name="day")
        return pd.DataFrame(result.abnormal_returns.copy(), result.table.row_labels, days)

    def summary(self) -> pd.DataFrame:
        """Test whether the mean cumulative abnormal return (CAR) of the events is zero.

        "cross-sectional t" is a t test of the CARs. "patell" standardizes each CAR by its standard
        error. "bmp" (Boehmer, Musumeci and Poulsen) also allows for volatility that the event
        causes. "kolari-pynnonen" also allows for correlation between events on the same dates, and
        is the recommended test. With one event, only "patell" is defined.

        Returns
        -------
        DataFrame
            One row per test, with the columns ``mean_car``, ``statistic``, ``p`` (two-sided) and
            ``n``, the number of events that have a CAR.

        Raises
        ------
        CapmError
            If no event has a CAR.

        Examples
        --------
        >>> stock.capm.events(["2022-03-01", "2023-07-10"], market).summary().index.tolist()
        ['cross-sectional t', 'patell', 'bmp', 'kolari-pynnonen']
        """
        table = significance.build_test_table(self._result, self._mean_correlation)
        table.attrs["assumptions"] = self.assumptions
        return table

    def path(self) -> pd.DataFrame:
        """Compute the mean cumulative abnormal return (CAR) up to each day of the event window.

        Returns
        -------
        DataFrame
            One row per day, indexed by its offset from day 0, with the column ``mean_car`` and its
            95% confidence interval, ``low`` and ``high``. The interval allows for correlation
            between events on the same dates.

        Raises
        ------
        CapmError
            If no event has a CAR.

        Examples
        --------
        >>> stock.capm.events(["2023-07-10"], market).path().shape
        (3, 3)
        """
        return significance.build_mean_car_path(self._result, self._mean_correlation)

    @property
    def assumptions(self) -> dict[str, str]:
        """Describe the data and the method that the event study used.

        Returns
        -------
        dict of str to str
            A description for each topic, such as "Events", "Day 0", "Window" and "Estimation".

        Examples
        --------
        >>> stock.capm.events(["2023-07-10"], market).assumptions["Window"]
        'periods -1 to +1'
        """
        result = self._result
        event_assumptions = {
            "Events": f"{result.car_count:,} of {result.table.event_count:,} have a CAR",
            **describe_date_column(result.table),
            "Day 0": describe_day0(result.schedule, result.sample.calendar),
            "Window": f"periods {result.window}",
            "Estimation": (
                f"least squares on periods {result.estimation}, with at least "
                f"{result.regressions.min_obs} observations; an asset's other events are not "
                "excluded"
            ),
        }
        if warnings := list_table_warnings(result):
            event_assumptions["Warning"] = "; ".join(
                warning.problem.removesuffix(".") for warning in warnings
            )
        return event_assumptions | describe_data_assumptions(result.sample, result.validation)

    @complete_docstring
    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the mean cumulative abnormal return (CAR) by day, with its 95% confidence band.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that contain the plot.

        Raises
        ------
        CapmError
            If no event has a CAR, or matplotlib is not installed.

        Examples
        --------
        >>> stock.capm.events(["2023-07-10"], market, window=(-5, 5)).plot().get_xlabel()
        'Trading days relative to the event'
        """
        from pandas_capm.plotting.events import plot_mean_car

        return plot_mean_car(self._result, self.path(), ax)

    @complete_docstring
    def to_excel(
        self,
        path: str | PathLike[str],
        *,
        force: bool = False,
        remark: str = "",
        sources: Mapping[str, str] | None = None,
    ) -> None:
        """Write an Excel workbook with the tests, the chart and the results of each event.

        At least one event must have a cumulative abnormal return.

        Returns
        -------
        None
            The workbook is written to `path`.

        $workbook_errors

        Examples
        --------
        >>> stock.capm.events(["2022-03-01", "2023-07-10"], market).to_excel("events.xlsx")
        """
        from pandas_capm.report.events.layout import EventTables
        from pandas_capm.report.events.workbook import write_events_workbook

        tables = EventTables(
            result=self._result,
            cars=self.cars,
            tests=self.summary(),
            mean_path=self.path(),
            mean_correlation=self._mean_correlation,
        )
        write_events_workbook(
            tables, self.assumptions, path, force=force, remark=remark, sources=sources or {}
        )

    def __repr__(self) -> str:
        table = self.summary() if self._result.car_count > 1 else self.cars
        return format_result_text("Event study", table, self.assumptions)
