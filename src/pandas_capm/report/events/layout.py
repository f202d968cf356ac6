"""The tables of an event study, and the ranges by which its sheets refer to each other."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from pandas_capm.analysis.events.results import EventStudyResult
from pandas_capm.report.styles import get_return_format
from pandas_capm.report.writer import to_column_range

EVENTS_SHEET = "Events"
ABNORMAL_SHEET = "Abnormal"
CUMULATIVE_SHEET = "Cumulative"
FIRST_EVENT_ROW = 1  # on each of those sheets, which list the events in the same order
FIRST_PERIOD_COLUMN = 2  # on the Abnormal and Cumulative sheets
# The columns of the Events sheet, up to the notes.
EVENT_HEADERS = {
    "asset": "Asset",
    "date": "Event date",
    "day0": "Day 0",
    "include": "Include",
    "car": "CAR",
    "se": "Standard error",
    "t": "t statistic",
    "p": "p-value",
    "beta": "Beta",
    "n": "Observations",
}
EVENT_COLUMNS = {name: column for column, name in enumerate(EVENT_HEADERS)}


@dataclass(frozen=True)
class EventTables:
    """An event study, with the tables that `Events` derives from it."""

    result: EventStudyResult
    cars: pd.DataFrame
    tests: pd.DataFrame
    mean_path: pd.DataFrame
    mean_correlation: float

    @property
    def parameter_count(self) -> int:
        """The number of coefficients in each estimation-period regression, including alpha."""
        return self.result.ols.k + 1

    def get_return_format(self) -> str:
        """Return a percentage format for the units of this study."""
        return get_return_format(self.result.sample.units.apparent_unit.scale)

    def get_event_range(self, column_name: str) -> str:
        """Return the range of one of `EVENT_COLUMNS`."""
        column = EVENT_COLUMNS[column_name]
        return to_column_range(EVENTS_SHEET, column, FIRST_EVENT_ROW, len(self.cars))

    def get_cumulative_range(self, period_index: int) -> str:
        """Return the range of the events' CARs up to one period of the event window."""
        column = FIRST_PERIOD_COLUMN + period_index
        return to_column_range(CUMULATIVE_SHEET, column, FIRST_EVENT_ROW, len(self.cars))
