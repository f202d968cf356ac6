"""The rolling beta chart and the scatter charts, and the hidden sheet of formulas behind them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pandas_capm.data.chart_labels import shorten_unique_labels
from pandas_capm.data.wide_layout import WideLayout
from pandas_capm.estimators.results import FitResult
from pandas_capm.estimators.rolling_windows import RollingWindows
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.report import chart_style
from pandas_capm.report.beta.data_layout import DATA_SHEET, FIRST_DATA_ROW, DataLayout
from pandas_capm.report.beta.summary_sheet import FIRST_ASSET_ROW
from pandas_capm.report.styles import SERIES_COLORS
from pandas_capm.report.tables import Column
from pandas_capm.report.writer import WorkbookWriter, to_cell_reference
from pandas_capm.timeseries.window_bounds import WindowSpec, compute_window_bounds

MAX_CHARTED_ASSETS = len(SERIES_COLORS)
_CHART_DATA_SHEET = "Chart data"
_WINDOW_BY_FREQUENCY = {"D": 252, "W": 52, "M": 36}
_DEFAULT_WINDOW = 60
_MIN_OBS = 3
_MAX_STORED_POINTS = 1000  # per series; a chart is fewer than half as many pixels wide
_CHART_WIDTH = 458  # pixels
_CHART_HEIGHT = 300
_CHART_SPACING = 12
_CHARTS_PER_ROW = 2
_SHEET_ROWS_PER_CHART = 16


class _ChartWithData(NamedTuple):
    """A chart, and the columns that it needs on the chart data sheet."""

    chart: Any
    columns: list[Column]


def write_charts(
    book: WorkbookWriter, sheet: Any, first_row: int, ols_result: FitResult, data: DataLayout
) -> None:
    """Insert charts of the first assets that have a beta into `sheet`, from `first_row` down."""
    has_beta = ~np.isnan(ols_result.regression.beta)
    asset_indices = np.flatnonzero(has_beta)[:MAX_CHARTED_ASSETS].tolist()
    if not asset_indices:
        return
    window = _select_window(data)
    data_sheet = _add_chart_data_sheet(book, data, asset_indices, window)
    rolling_chart, rolling_columns = _create_rolling_chart(book, data, asset_indices, window)
    charts, columns = [rolling_chart], [*rolling_columns, Column([])]
    first_title_column = len(columns) + 2 * len(asset_indices)
    for title_column, asset_index in enumerate(asset_indices, first_title_column):
        chart, pair_columns = _create_scatter_chart(book, data, asset_index, len(columns))
        formula, title = _build_scatter_title(ols_result, data, asset_index)
        book.write_formula(data_sheet, 0, title_column, formula, title)
        title_cell = [_CHART_DATA_SHEET, 0, title_column]
        chart_style.apply_chart_frame(
            chart, title_cell, _CHART_WIDTH, _CHART_HEIGHT, stored_title=title
        )
        charts.append(chart)
        columns += pair_columns
    book.write_table(data_sheet, 1, columns)
    _insert_charts(sheet, first_row, charts)


def _build_scatter_title(
    ols_result: FitResult, data: DataLayout, asset_index: int
) -> tuple[str, str]:
    """Return the formula and the text of a title. It states the slope, since the axes differ."""
    name_cell = to_cell_reference(FIRST_ASSET_ROW + asset_index, 0)
    y_range, x_range = data.get_regression_ranges(asset_index)
    formula = f'=Summary!{name_cell}&": OLS beta "&FIXED(SLOPE({y_range},{x_range}),2)'
    name, beta = data.sample.asset_labels[asset_index], ols_result.regression.beta[asset_index]
    return formula, f"{name}: OLS beta {beta:,.2f}"


def _select_window(data: DataLayout) -> int:
    """Return the usual rolling window for the frequency, but at most half of the sample."""
    default = _WINDOW_BY_FREQUENCY.get(data.sample.calendar.frequency.code, _DEFAULT_WINDOW)
    return max(_MIN_OBS, min(default, data.row_count // 2))


def _add_chart_data_sheet(
    book: WorkbookWriter, data: DataLayout, asset_indices: Sequence[int], window: int
) -> Any:
    """Add the sheet with its headers: the rolling betas, a blank column and the scatter pairs."""
    sheet = book.add_sheet(_CHART_DATA_SHEET, gridlines=True)
    names = [data.sample.asset_labels[asset_index] for asset_index in asset_indices]
    book.write_header(sheet, 0, [f"End of {window}-period window", *shorten_unique_labels(names)])
    pair_headers = [f"{name}: {axis}" for name in names for axis in ("market", "asset")]
    first_pair_column = len(names) + 2
    book.write_header(sheet, 0, pair_headers, first_column=first_pair_column, left_aligned_count=0)
    sheet.freeze_panes(1, 0)
    sheet.hide()
    sheet.set_column(0, 0, 18)
    sheet.set_column(1, first_pair_column + len(pair_headers) - 1, 12)
    return sheet


def _insert_charts(sheet: Any, first_row: int, charts: Sequence[Any]) -> None:
    for chart_index, chart in enumerate(charts):
        grid_row, grid_column = divmod(chart_index, _CHARTS_PER_ROW)
        position = {"x_offset": (_CHART_WIDTH + _CHART_SPACING) * grid_column}
        sheet.insert_chart(first_row + _SHEET_ROWS_PER_CHART * grid_row, 0, chart, position)
    sheet.set_portrait()
    grid_rows_on_first_page = 3 if first_row == 0 else 2
    if len(charts) > _CHARTS_PER_ROW * grid_rows_on_first_page:
        sheet.set_h_pagebreaks([first_row + _SHEET_ROWS_PER_CHART * grid_rows_on_first_page])


def _create_rolling_chart(
    book: WorkbookWriter, data: DataLayout, asset_indices: Sequence[int], window: int
) -> _ChartWithData:
    window_starts = _select_window_starts(data.row_count - window + 1)
    window_ends = window_starts + window - 1
    dates = [data.dates[row] for row in window_ends]
    last_row = max(1, len(dates))
    chart = book.workbook.add_chart({"type": "line"})
    columns = [Column(dates, (data.date_format, "left"))]
    names = shorten_unique_labels(data.sample.asset_labels[asset_indices].tolist())
    for asset_index, name, color in zip(asset_indices, names, SERIES_COLORS, strict=False):
        betas = _compute_rolling_betas(data, asset_index, window)[window_ends].tolist()
        formulas = [
            "" if math.isnan(beta) else _build_slope_formula(data, asset_index, start, window)
            for start, beta in zip(window_starts.tolist(), betas, strict=True)
        ]
        column_index = len(columns)
        columns.append(Column(betas, ("0.00",), formulas))
        chart.add_series(
            {
                "name": [_CHART_DATA_SHEET, 0, column_index],
                "name_data": [name],
                "categories": [_CHART_DATA_SHEET, 1, 0, last_row, 0],
                "categories_data": dates,
                "values": [_CHART_DATA_SHEET, 1, column_index, last_row, column_index],
                "values_data": [None if math.isnan(beta) else beta for beta in betas],
                "line": {"color": color, "width": 1.5},
            }
        )
    chart.set_x_axis(chart_style.build_date_axis(dates, data.date_format))
    chart.set_y_axis(chart_style.build_axis("", "0.00", has_gridlines=True))
    calendar = data.sample.calendar
    unit = f"{calendar.frequency.description} returns" if calendar.is_dated else "returns"
    title = f"Rolling beta over {window} {unit}"
    if len(asset_indices) < data.sample.asset_count:
        title += f" ({len(asset_indices)} of {data.sample.asset_count:,} assets)"
    chart_style.apply_chart_frame(chart, title, _CHART_WIDTH, _CHART_HEIGHT, has_legend=True)
    return _ChartWithData(chart, columns)


def _select_window_starts(window_count: int) -> IntArray:
    """Return the first rows of evenly spaced windows, which include the last one."""
    step = 1 + max(window_count, 0) // _MAX_STORED_POINTS
    return np.arange(window_count - 1, -1, -step)[::-1]


def _build_slope_formula(data: DataLayout, asset_index: int, start: int, window: int) -> str:
    y_range, x_range = data.get_regression_ranges(asset_index, start, window)
    return f"=SLOPE({y_range},{x_range})"


def _compute_rolling_betas(data: DataLayout, asset_index: int, window: int) -> FloatArray:
    """Return the values of SLOPE for the window that ends on each date of the Data sheet."""
    market_returns = data.market_excess_returns[data.get_market_index(asset_index)]
    asset_returns = data.asset_excess_returns[asset_index]
    regression_data = RegressionData.from_arrays(asset_returns[None], market_returns[None])
    regression_data = replace(regression_data, noise=data.sample.data.noise)
    sample = replace(data.sample, data=regression_data, layout=WideLayout(data.sample.calendar))
    bounds = compute_window_bounds(WindowSpec(window), sample.calendar, _MIN_OBS)
    return RollingWindows.from_bounds(sample, bounds).compute_betas(regression_data)


def _create_scatter_chart(
    book: WorkbookWriter, data: DataLayout, asset_index: int, first_column: int
) -> _ChartWithData:
    """Return an asset's scatter chart, whose two columns start at `first_column`.

    A chart draws an empty string as zero. If there are missing values between the complete pairs,
    it therefore refers to copies of those pairs, and otherwise directly to the Data sheet.
    """
    x_values = data.market_excess_returns[data.get_market_index(asset_index)]
    y_values = data.asset_excess_returns[asset_index]
    date_indices = np.flatnonzero(~np.isnan(x_values) & ~np.isnan(y_values))
    point_count, rows = len(date_indices), (FIRST_DATA_ROW + date_indices).tolist()
    is_contiguous = rows[-1] - rows[0] == point_count - 1
    sources = {
        "categories": (data.get_regressor_column(asset_index), x_values[date_indices]),
        "values": (data.get_response_column(asset_index), y_values[date_indices]),
    }

    series_options: dict[str, Any] = {}
    columns: list[Column] = []
    for option_name, (source_column, values) in sources.items():
        if is_contiguous:
            cell_range = [DATA_SHEET, rows[0], source_column, rows[-1], source_column]
            columns.append(Column([]))
        else:
            copy_column = first_column + len(columns)
            cell_range = [_CHART_DATA_SHEET, 1, copy_column, point_count, copy_column]
            formulas = [f"={DATA_SHEET}!{to_cell_reference(row, source_column)}" for row in rows]
            columns.append(Column(values, (data.get_return_format(),), formulas))
        series_options[option_name] = cell_range
        if point_count <= _MAX_STORED_POINTS:  # Only file previews use the points in the chart.
            series_options[f"{option_name}_data"] = values.tolist()

    chart = chart_style.create_scatter_chart(book, point_count, **series_options)
    quantity = "return" if data.risk_free_rates is None else "excess return"
    unit_scale = data.sample.units.apparent_unit.scale
    x_format = chart_style.select_return_axis_format(x_values[date_indices], unit_scale)
    y_format = chart_style.select_return_axis_format(y_values[date_indices], unit_scale)
    chart.set_x_axis(chart_style.build_axis(f"Market {quantity}", x_format))
    chart.set_y_axis(chart_style.build_axis(f"Asset {quantity}", y_format))
    return _ChartWithData(chart, columns)
