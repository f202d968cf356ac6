"""The Summary sheet: the tests across events, and the mean CAR by period with its chart."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pandas_capm.data.chart_labels import describe_event_axis
from pandas_capm.report import chart_style
from pandas_capm.report.events.layout import EventTables
from pandas_capm.report.labels import CONFIDENCE_BOUND_HEADERS
from pandas_capm.report.styles import GRAY, NAVY
from pandas_capm.report.writer import WorkbookWriter, to_cell_reference

_MEAN_ROW = 3
_COUNT_ROW = 4
_CORRELATION_ROW = 5
_FIRST_TEST_ROW = 8
_BMP_TEST_ROW = _FIRST_TEST_ROW + 2
_WARNING_ROW = _FIRST_TEST_ROW + 4
_CHART_ROW = 13
_FIRST_PATH_ROW = 32
_VALUE_COLUMN = 1
_MAX_AXIS_STEP_COUNT = 20
_AXIS_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)  # periods

_CORRELATION_REMARK = (
    "Fixed at its value for all events; not recalculated when an event is excluded"
)
_EXCLUSION_WARNING = (
    "Kolari-Pynnönen and the bounds are approximate. For exact values, rerun the study without the "
    "excluded events."
)
_COUNT_CELL = f"$B${_COUNT_ROW + 1}"
_CORRELATION_CELL = f"$B${_CORRELATION_ROW + 1}"
# The factor by which correlation between the events increases the standard error of their mean.
_CORRELATION_FACTOR = f"SQRT((1+({_COUNT_CELL}-1)*{_CORRELATION_CELL})/(1-{_CORRELATION_CELL}))"


class _SignificanceTest(NamedTuple):
    """One row of the table of tests."""

    name: str
    description: str
    statistic: str  # an array expression
    is_normal: bool = False  # False if the statistic has Student's t distribution


def write_summary_sheet(
    book: WorkbookWriter, tables: EventTables, assumptions: Mapping[str, str]
) -> None:
    """Add the Summary sheet."""
    sheet = book.add_sheet("Summary")
    market_name = tables.result.sample.term_names[0]
    subtitle = f"{assumptions['Events']}. Window: {assumptions['Window']}."
    if "Data" in assumptions:
        subtitle += f" {assumptions['Data']}"
    book.write_title(sheet, f"Event study against {market_name}", subtitle)
    sheet.set_portrait()
    sheet.set_column(0, 0, 27)
    sheet.set_column(1, 3, 11)
    sheet.set_column(4, 4, 52)
    _write_overview(book, sheet, tables)
    _write_tests(book, sheet, tables)
    _write_exclusion_warning(book, sheet, tables)
    _write_mean_path(book, sheet, tables)
    sheet.insert_chart(_CHART_ROW, 0, _create_path_chart(book, sheet.name, tables))


def _build_inclusion_mask(tables: EventTables) -> str:
    """Return an array expression that is 1 for each event that is switched on and has a CAR."""
    return f"({tables.get_event_range('include')}=1)*ISNUMBER({tables.get_event_range('car')})"


def _build_aggregate(function_name: str, values: str, tables: EventTables) -> str:
    """Return an array expression that applies a function to the included events' `values`."""
    return f"{function_name}(IF({_build_inclusion_mask(tables)},{values}))"


def _write_overview(book: WorkbookWriter, sheet: Any, tables: EventTables) -> None:
    labels = {
        _MEAN_ROW: "Mean CAR",
        _COUNT_ROW: "Events included",
        _CORRELATION_ROW: "Cross-event correlation",
    }
    for row, label in labels.items():
        book.write_text(sheet, row, 0, label, "bold", "rule")
    mean_car, event_count = tables.tests[["mean_car", "n"]].iloc[0]
    mean_formula = f"{{={_build_aggregate('AVERAGE', tables.get_event_range('car'), tables)}}}"
    count_formula = f"=SUMPRODUCT({_build_inclusion_mask(tables)})"
    return_format, column = tables.get_return_format(), _VALUE_COLUMN
    book.write_formula(sheet, _MEAN_ROW, column, mean_formula, mean_car, return_format, "total")
    book.write_formula(sheet, _COUNT_ROW, column, count_formula, event_count, "#,##0", "rule")
    correlation = tables.mean_correlation
    book.write_number(sheet, _CORRELATION_ROW, column, correlation, "0.0000", "rule", "italic")
    book.write_text(
        sheet, _CORRELATION_ROW, column + 1, _CORRELATION_REMARK, "muted", "indent", "small"
    )


def _list_tests(tables: EventTables) -> list[_SignificanceTest]:
    """Return the tests in the order of the rows of `tables.tests`."""

    def build_t_statistic(values: str) -> str:
        mean = _build_aggregate("AVERAGE", values, tables)
        return f"{mean}/{_build_aggregate('STDEV', values, tables)}*SQRT({_COUNT_CELL})"

    standardized_cars = tables.get_event_range("t")
    degrees_of_freedom = f"({tables.get_event_range('n')}-{tables.parameter_count})"
    patell_sum = _build_aggregate("SUM", standardized_cars, tables)
    variances = f"{degrees_of_freedom}/({degrees_of_freedom}-2)"
    return [
        _SignificanceTest(
            "Cross-sectional t",
            "The mean CAR divided by its cross-sectional standard error",
            build_t_statistic(tables.get_event_range("car")),
        ),
        _SignificanceTest(
            "Patell",
            "Standardizes each CAR; assumes no event-induced variance",
            f"{patell_sum}/SQRT({_build_aggregate('SUM', variances, tables)})",
            is_normal=True,
        ),
        _SignificanceTest(
            "Boehmer-Musumeci-Poulsen",
            "Robust to event-induced variance",
            build_t_statistic(standardized_cars),
        ),
        _SignificanceTest(
            "Kolari-Pynnönen",
            "Also robust to cross-correlation from shared dates (recommended)",
            f"{to_cell_reference(_BMP_TEST_ROW, _VALUE_COLUMN)}/{_CORRELATION_FACTOR}",
        ),
    ]


def _write_tests(book: WorkbookWriter, sheet: Any, tables: EventTables) -> None:
    headers = ["Test of a zero mean CAR", "Statistic", "p-value", "", ""]
    book.write_header(sheet, _FIRST_TEST_ROW - 1, headers, height=20)
    rows = zip(_list_tests(tables), tables.tests["statistic"], tables.tests["p"], strict=True)
    for row, (test, statistic, p_value) in enumerate(rows, _FIRST_TEST_ROW):
        magnitude = f"ABS({to_cell_reference(row, _VALUE_COLUMN)})"
        if test.is_normal:
            p_expression = f"2*NORMSDIST(-{magnitude})"
        else:
            p_expression = f"TDIST({magnitude},{_COUNT_CELL}-1,2)"
        statistic_formula = f'{{=IFERROR({test.statistic},"n/a")}}'
        p_formula = f'=IFERROR({p_expression},"n/a")'
        book.write_text(sheet, row, 0, test.name, "rule")
        book.write_formula(sheet, row, _VALUE_COLUMN, statistic_formula, statistic, "0.00", "rule")
        book.write_formula(sheet, row, 2, p_formula, p_value, "0.0000", "rule")
        sheet.merge_range(row, 3, row, 4, "", book.get_format("rule"))
        book.write_text(sheet, row, 3, test.description, "rule", "muted", "indent", "small")


def _write_exclusion_warning(book: WorkbookWriter, sheet: Any, tables: EventTables) -> None:
    """Write a formula below the last test that shows a warning if any event is switched off."""
    formula = f'=IF({_COUNT_CELL}={tables.result.car_count},"","{_EXCLUSION_WARNING}")'
    book.write_formula(sheet, _WARNING_ROW, 0, formula, "", "bold", "small")


def _write_mean_path(book: WorkbookWriter, sheet: Any, tables: EventTables) -> None:
    """Write the mean CAR up to each period of the event window, with its confidence interval."""
    book.write_header(sheet, _FIRST_PATH_ROW - 1, ["Day", "Mean CAR", *CONFIDENCE_BOUND_HEADERS])
    style = tables.get_return_format(), "rule"
    # One event's interval comes from its estimation period, which is not in the workbook.
    has_fixed_bounds = np.count_nonzero(tables.result.has_car) == 1
    for period_index, (day, mean, low, high) in enumerate(tables.mean_path.itertuples()):
        row, cars = _FIRST_PATH_ROW + period_index, tables.get_cumulative_range(period_index)
        mean_formula = f"{{={_build_aggregate('AVERAGE', cars, tables)}}}"
        book.write_number(sheet, row, 0, day, "left", "rule")
        book.write_formula(sheet, row, _VALUE_COLUMN, mean_formula, mean, *style)
        margin = (
            f"TINV(0.05,{_COUNT_CELL}-1)*{_build_aggregate('STDEV', cars, tables)}"
            f"/SQRT({_COUNT_CELL})*{_CORRELATION_FACTOR}"
        )
        for column, (sign, bound) in enumerate([("-", low), ("+", high)], _VALUE_COLUMN + 1):
            if has_fixed_bounds:
                book.write_number(sheet, row, column, bound, *style, "italic")
            else:
                formula = (
                    f'{{=IFERROR({to_cell_reference(row, _VALUE_COLUMN)}{sign}{margin},"n/a")}}'
                )
                book.write_formula(sheet, row, column, formula, bound, *style)


def _build_period_axis(tables: EventTables) -> dict[str, Any]:
    """Return a numeric axis whose labels are whole periods, and include 0 if the window does."""
    first_period, last_period = tables.mean_path.index[[0, -1]]
    if first_period == last_period:
        first_period, last_period = first_period - 1, last_period + 1
    min_step = (last_period - first_period) / _MAX_AXIS_STEP_COUNT
    step = next((step for step in _AXIS_STEPS if step >= min_step), _AXIS_STEPS[-1])
    return chart_style.build_axis(
        describe_event_axis(tables.result.sample),
        "0",
        min=step * math.floor(first_period / step),
        max=step * math.ceil(last_period / step),
        major_unit=step,
    )


def _create_path_chart(book: WorkbookWriter, sheet_name: str, tables: EventTables) -> Any:
    period_count = len(tables.mean_path)
    last_row = _FIRST_PATH_ROW + period_count - 1
    mean_line = {"color": NAVY, "width": 2}
    bound_line = {"color": GRAY, "width": 1, "dash_type": "dash"}
    chart = book.workbook.add_chart({"type": "scatter", "subtype": "straight"})
    for column, line in enumerate([mean_line, bound_line, bound_line], _VALUE_COLUMN):
        chart.add_series(
            {
                "name": [sheet_name, _FIRST_PATH_ROW - 1, column],
                "categories": [sheet_name, _FIRST_PATH_ROW, 0, last_row, 0],
                "values": [sheet_name, _FIRST_PATH_ROW, column, last_row, column],
                "line": line,
                "marker": {"type": "circle" if period_count == 1 else "none"},
            }
        )
    unit_scale = tables.result.sample.units.apparent_unit.scale
    y_format = chart_style.select_return_axis_format(tables.mean_path.to_numpy(), unit_scale)
    chart.set_x_axis(_build_period_axis(tables))
    chart.set_y_axis(chart_style.build_axis("", y_format, has_gridlines=True))
    title = "Mean cumulative abnormal return (CAR)"
    chart_style.apply_chart_frame(chart, title, 800, 330, has_legend=True)
    return chart
