"""The Returns sheet: the peers' and indexes' returns, and the means that give the group's error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.analysis.price_history import extract_price_history
from pandas_capm.report.prices_sheet import (
    PriceSeries,
    PricesTable,
    build_prices_table,
    write_prices_sheet,
)
from pandas_capm.report.study.layout import (
    FIRST_RETURN_ROW,
    INDEX_NUMBER_ROW,
    LEVERAGE_ROW,
    MEAN_INDEX_RETURN_COLUMN,
    MEAN_PEER_RETURN_COLUMN,
    RETURNS_SHEET,
    SPACER_COLUMN,
    TOTAL_WEIGHT_COLUMN,
    WEIGHT_ROW,
    StudyLayout,
)
from pandas_capm.report.writer import (
    DATE_FORMAT,
    WorkbookWriter,
    to_cell_reference,
    to_excel_serials,
)
from pandas_capm.valuation.paired_returns import build_period_end_index

_LEADING_HEADERS = (
    "Period ending",
    "Total weight",
    "Mean unlevered return",
    "Mean index return",
    "",
)
_RETURN_FORMAT = "0.00%"
_COLUMN_BY_DEFINED_NAME = {
    "Portfolio_return": MEAN_PEER_RETURN_COLUMN,
    "Portfolio_index_return": MEAN_INDEX_RETURN_COLUMN,
}


class _PriceSource(NamedTuple):
    """The prices behind one column of returns."""

    series: PriceSeries
    period_indices: Any  # for each date of the series' sample, its position among all the periods


def write_returns_sheets(book: WorkbookWriter, layout: StudyLayout) -> None:
    """Add the Returns sheet, and the Prices sheet that its formulas refer to."""
    sheet = book.add_sheet(RETURNS_SHEET, gridlines=True)
    subtitle = "A blank cell is a period that was excluded or that has a missing price."
    book.write_title(sheet, "Returns", subtitle)
    headers = [*_LEADING_HEADERS, *layout.index_names, *layout.peers.index]
    book.write_header(sheet, FIRST_RETURN_ROW - 1, headers, height=47)
    book.format_long_table(sheet, FIRST_RETURN_ROW, len(headers))
    sheet.set_column(SPACER_COLUMN, SPACER_COLUMN, 2)
    dates = to_excel_serials(layout.peer_betas.period_end_dates)
    book.write_column(sheet, FIRST_RETURN_ROW, 0, dates, DATE_FORMAT, "left")

    source_by_column = _find_price_sources(layout)
    prices = build_prices_table(
        (source.series for source in source_by_column.values()), layout.result.valuation_day
    )
    _write_peer_attributes(book, sheet, layout)
    _write_returns(book, sheet, layout, prices, source_by_column)
    _write_mean_returns(book, sheet, layout)
    if prices is not None:
        write_prices_sheet(book, prices)


def _find_price_sources(layout: StudyLayout) -> dict[int, _PriceSource]:
    """Return the prices of each column that has them, in column order."""
    source_by_column: dict[int, _PriceSource] = {}
    peer_index_by_name = {name: index for index, name in enumerate(layout.peers.index)}
    for fit in layout.peer_betas.fits:
        sample = fit.result.sample
        history = extract_price_history(sample)
        if history is None:
            continue
        all_periods = layout.peer_betas.returns.peers.index
        period_indices = all_periods.get_indexer(build_period_end_index(sample))

        # Several fits can share an index. The longest sample supplies its prices.
        index_column = layout.get_index_column(fit.group.market_name)
        previous = source_by_column.get(index_column)
        is_longest = previous is None or len(period_indices) > len(previous.period_indices)
        if history.market is not None and is_longest:
            series = PriceSeries(fit.group.market_name, history, history.market)
            source_by_column[index_column] = _PriceSource(series, period_indices)

        for asset_index, peer in enumerate(sample.asset_labels):
            path = fit.group.conversion_paths.get(peer)
            rate_header = f"{path[-1]} per {path[0]}" if path else ""
            series = PriceSeries(peer, history, history.assets, asset_index, rate_header)
            peer_column = layout.get_peer_column(peer_index_by_name[peer])
            source_by_column[peer_column] = _PriceSource(series, period_indices)
    return dict(sorted(source_by_column.items()))


def _write_peer_attributes(book: WorkbookWriter, sheet: Any, layout: StudyLayout) -> None:
    """Write each peer's index number, portfolio weight and leverage above its returns."""
    labels = {INDEX_NUMBER_ROW: "Index", WEIGHT_ROW: "Weight", LEVERAGE_ROW: "Leverage"}
    for row, label in labels.items():
        book.write_text(sheet, row, 0, label, "muted")
    number_by_index_name = {name: number for number, name in enumerate(layout.index_names, 1)}
    for peer_index, peer in enumerate(layout.peers.to_dict("records")):
        column, cells = layout.get_peer_column(peer_index), layout.get_peer_cells(peer_index)
        index_number = number_by_index_name.get(peer["market"], 0)
        book.write_number(sheet, INDEX_NUMBER_ROW, column, index_number, '"no. "0', "muted")
        formula, weight = f"={cells['portfolio_weight']}", peer["portfolio_weight"]
        book.write_formula(sheet, WEIGHT_ROW, column, formula, weight, "0.00", "muted")
        formula, leverage = f"=N({cells['leverage']})", np.nan_to_num(peer["leverage"])
        book.write_formula(sheet, LEVERAGE_ROW, column, formula, leverage, "0.00", "muted")


def _write_returns(
    book: WorkbookWriter,
    sheet: Any,
    layout: StudyLayout,
    prices: PricesTable | None,
    source_by_column: Mapping[int, _PriceSource],
) -> None:
    for column, series in _get_returns_by_column(layout).items():
        returns = series.to_numpy(float)
        formulas = np.full(len(returns), "", object)
        if prices is not None and column in source_by_column:
            price_series, periods = source_by_column[column]
            formulas[periods] = list(prices.iter_return_formulas(price_series, returns[periods]))
        book.write_column(
            sheet, FIRST_RETURN_ROW, column, returns, _RETURN_FORMAT, formulas=formulas
        )


def _get_returns_by_column(layout: StudyLayout) -> dict[int, pd.Series[float]]:
    peer_betas, peers = layout.peer_betas, layout.peers
    returns_by_column = {
        layout.get_peer_column(peer_index): peer_betas.returns.peers[peer]
        for peer_index, peer in enumerate(peers.index)
    }
    for name in layout.index_names:
        # The peers' copies of the index's returns differ only in their missing values.
        copies = peer_betas.returns.market[peers.index[peers["market"] == name]]
        returns_by_column[layout.get_index_column(name)] = copies.max(axis=1)
    return returns_by_column


def _write_mean_returns(book: WorkbookWriter, sheet: Any, layout: StudyLayout) -> None:
    """Write `GroupBeta.compute_portfolio_returns`, and define the names of the two means."""
    portfolio = layout.result.group.compute_portfolio_returns(layout.peer_betas.returns)
    for defined_name, column in _COLUMN_BY_DEFINED_NAME.items():
        book.workbook.define_name(defined_name, f"={layout.get_returns_range(column)}")
    for row, period in enumerate(portfolio.to_dict("records"), FIRST_RETURN_ROW):
        formulas = _build_mean_formulas(layout, row)
        formula = formulas[TOTAL_WEIGHT_COLUMN]
        book.write_formula(sheet, row, TOTAL_WEIGHT_COLUMN, formula, period["weight"], "0.00")
        for column, name in zip(_COLUMN_BY_DEFINED_NAME.values(), ("peers", "market"), strict=True):
            value = period[name] if period["weight"] else ""
            book.write_formula(sheet, row, column, formulas[column], value, _RETURN_FORMAT)


def _build_mean_formulas(layout: StudyLayout, row: int) -> dict[int, str]:
    """Return one period's formulas for the total weight and the two means, by column."""
    weights = layout.get_peer_row_range(WEIGHT_ROW)
    leverages = layout.get_peer_row_range(LEVERAGE_ROW)
    index_numbers = layout.get_peer_row_range(INDEX_NUMBER_ROW)
    returns = layout.get_peer_row_range(row).replace("$", "")
    total_cell = to_cell_reference(row, TOTAL_WEIGHT_COLUMN)
    present_weights = f"ISNUMBER({returns})*{weights}"
    peer_mean = f"SUMPRODUCT({returns},{weights}/(1+{leverages}))/{total_cell}"

    index_cells = [
        to_cell_reference(row, layout.get_index_column(name)) for name in layout.index_names
    ]
    if len(index_cells) == 1:
        index_mean = index_cells[0]
    else:  # Each index is weighted like its peers.
        weighted_returns = [
            f"SUMPRODUCT({present_weights}*({index_numbers}={number}))*N({cell})"
            for number, cell in enumerate(index_cells, 1)
        ]
        index_mean = f"({'+'.join(weighted_returns)})/{total_cell}"
    return {
        TOTAL_WEIGHT_COLUMN: f"=SUMPRODUCT({present_weights})",
        MEAN_PEER_RETURN_COLUMN: f'=IF({total_cell}=0,"",{peer_mean})',
        MEAN_INDEX_RETURN_COLUMN: f'=IF({total_cell}=0,"",{index_mean})',
    }
