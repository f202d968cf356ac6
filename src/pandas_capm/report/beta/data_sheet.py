"""The Data sheet: the aligned returns, and the excess returns that other sheets refer to."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping

from pandas_capm.analysis.price_history import extract_price_history
from pandas_capm.io.address import format_column_letters
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.report.beta.data_layout import (
    DATA_SHEET,
    FIRST_DATA_ROW,
    FIRST_MARKET_COLUMN,
    DataLayout,
)
from pandas_capm.report.prices_sheet import (
    PriceSeries,
    PricesTable,
    build_prices_table,
    write_prices_sheet,
)
from pandas_capm.report.tables import Column
from pandas_capm.report.writer import (
    MAX_COLUMNS,
    UNIX_EPOCH_SERIAL,
    WorkbookWriter,
)

# The limits up to which a report has a Prices sheet. A series takes up to three columns there.
_MAX_RETURNS_WITH_PRICES = 500_000
_MAX_ASSETS_WITH_PRICES = MAX_COLUMNS // 3 - 1
_FIRST_VALID_SERIAL = 61  # 1900-03-01; Excel's earlier serial numbers are off by one


def write_data_sheets(
    book: WorkbookWriter, data: DataLayout, progress: Callable[[float], None] | None
) -> None:
    """Add the Data sheet and, if the returns were computed from prices, the Prices sheet."""
    sheet = book.add_sheet(DATA_SHEET, gridlines=True)
    series_by_column = _find_price_series(data)
    prices = build_prices_table(series_by_column.values())
    if prices is not None:
        write_prices_sheet(book, prices)

    headers = _list_headers(data)
    book.write_header(sheet, FIRST_DATA_ROW - 1, headers)
    book.format_long_table(sheet, FIRST_DATA_ROW, len(headers))
    sheet.set_column(0, 0, len(data.date_format) + 2)
    columns = [
        Column(data.dates, (data.date_format, "left")),
        *_build_input_columns(data, prices, series_by_column),
        *_build_excess_return_columns(data),
    ]

    def report_progress(row_index: int) -> None:
        if progress is not None:
            progress((row_index + 1) / data.row_count)

    book.write_table(sheet, FIRST_DATA_ROW, columns, on_row=report_progress)


def _find_price_series(data: DataLayout) -> dict[int, PriceSeries]:
    """Return the prices from which each column's returns were computed, by column index."""
    sample, returns = data.sample, data.asset_returns
    if returns.size > _MAX_RETURNS_WITH_PRICES or len(returns) > _MAX_ASSETS_WITH_PRICES:
        return {}
    history = extract_price_history(sample)
    if history is None or history.period_end_days[0] + UNIX_EPOCH_SERIAL < _FIRST_VALID_SERIAL:
        return {}
    series_by_column = {}
    if history.market is not None:
        market = PriceSeries(sample.term_names[0], history, history.market)
        series_by_column[FIRST_MARKET_COLUMN] = market
    for asset_index, name in enumerate(sample.asset_labels):
        series = PriceSeries(name, history, history.assets, asset_index)
        series_by_column[data.first_asset_column + asset_index] = series
    return series_by_column


def _list_headers(data: DataLayout) -> list[object]:
    sample = data.sample
    market_name, *factor_names = sample.term_names
    asset_names = [str(name) for name in sample.asset_labels]
    suffixes = [""] if data.market_count == 1 else [f" for {name}" for name in asset_names]
    market_names = [f"{market_name}{suffix}" for suffix in suffixes]
    leading_headers = ["Date" if sample.calendar.is_dated else "Row", *market_names, *factor_names]
    if data.risk_free_rates is None:
        return [*leading_headers, *asset_names]
    rate_headers = [f"Risk-free rate{suffix}" for suffix in suffixes]
    excess_headers = [f"{name} excess" for name in market_names + asset_names]
    return [*leading_headers, *rate_headers, *asset_names, *excess_headers]


def _build_input_columns(
    data: DataLayout, prices: PricesTable | None, series_by_column: Mapping[int, PriceSeries]
) -> list[Column]:
    """Return the columns from the markets to the assets. Returns from prices are formulas."""
    market_returns, rates = data.market_excess_returns, data.risk_free_rates
    # A market that was passed as excess returns is shown so, and does not depend on the rate.
    if rates is not None and not data.sample.market_was_excess:
        market_returns = market_returns + rates
    rate_rows = [] if rates is None else list(rates)
    all_values = [*market_returns, *data.factor_returns, *rate_rows, *data.asset_returns]

    columns = []
    for column_index, values in enumerate(all_values, FIRST_MARKET_COLUMN):
        is_rate = data.first_risk_free_column <= column_index < data.first_asset_column
        number_format = data.get_return_format(decimals=4 if is_rate else 2)
        if prices is not None and column_index in series_by_column:
            formulas = prices.iter_return_formulas(series_by_column[column_index], values)
            columns.append(Column(values, (number_format,), formulas))
        else:
            columns.append(Column(values, (number_format, "input")))
    return columns


def _build_excess_return_columns(data: DataLayout) -> list[Column]:
    """Return the columns of the markets' and the assets' excess returns, if there is a rate."""
    if data.risk_free_rates is None:
        return []

    def build_columns(returns: FloatArray, first_source: int, *, is_excess: bool) -> list[Column]:
        columns = []
        for series_index, values in enumerate(returns):
            rate_column = data.first_risk_free_column + data.get_market_index(series_index)
            formulas = _iter_excess_formulas(first_source + series_index, rate_column, is_excess)
            columns.append(Column(values, (data.get_return_format(),), formulas))
        return columns

    market_columns = build_columns(
        data.market_excess_returns, FIRST_MARKET_COLUMN, is_excess=data.sample.market_was_excess
    )
    asset_columns = build_columns(
        data.asset_excess_returns, data.first_asset_column, is_excess=False
    )
    return market_columns + asset_columns


def _iter_excess_formulas(return_column: int, rate_column: int, is_excess: bool) -> Iterator[str]:
    """Yield each row's excess return formula. If `is_excess`, the rate is not subtracted."""
    return_letters, rate_letters = (
        format_column_letters(return_column),
        format_column_letters(rate_column),
    )
    for row_number in itertools.count(FIRST_DATA_ROW + 1):
        return_cell, rate_cell = f"{return_letters}{row_number}", f"${rate_letters}{row_number}"
        excess_return = return_cell if is_excess else f"{return_cell}-{rate_cell}"
        # Without the test, Excel would treat a blank cell as zero.
        yield f'=IF(COUNT({return_cell},{rate_cell})=2,{excess_return},"")'
