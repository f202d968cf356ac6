"""The Peers sheet: the rows of the peers table that the study uses, with their sources."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.report.labels import capitalize_first
from pandas_capm.report.study.formulas import build_debt_to_equity
from pandas_capm.report.study.layout import PEERS_SHEET, StudyLayout, format_peer_name
from pandas_capm.report.writer import (
    DATE_FORMAT,
    UNIX_EPOCH_SERIAL,
    WorkbookWriter,
    compute_column_width,
    to_cell_reference,
    to_column_range,
)

_FIRST_ROW = 4
_TEXT_HEADERS = ("Peer", "Status", "Index", "Currency of prices", "Source", "Date")
_STATUS_COLUMN, _INDEX_COLUMN, _CURRENCY_COLUMN, _SOURCE_COLUMN, _DATE_COLUMN = range(1, 6)
AMOUNT_HEADERS = ("Total debt", "Cash", "Market value of equity")
_FIRST_AMOUNT_COLUMN = len(_TEXT_HEADERS)
AMOUNT_FORMAT = "#,##0.0"
AMOUNT_RANGE = (0, 1e18)
_NUMBER_WIDTH = 12.5
_LATE_DATE_TEXT = "after the valuation date"


def list_leverage_ranges(layout: StudyLayout) -> list[str]:
    """Return, for each peer, the range of its rows' ratios of net debt to equity."""
    financials = layout.result.financials
    column = _FIRST_AMOUNT_COLUMN + financials.debt_components.shape[1] + len(AMOUNT_HEADERS)
    row_counts = financials.rows["peer"].value_counts().reindex(layout.peers.index).to_numpy()
    first_rows = _FIRST_ROW + np.cumsum(row_counts) - row_counts
    return [
        to_column_range(PEERS_SHEET, column, first_row, row_count)
        for first_row, row_count in zip(first_rows.tolist(), row_counts.tolist(), strict=True)
    ]


def write_peers_sheet(book: WorkbookWriter, layout: StudyLayout) -> None:
    """Add the Peers sheet."""
    sheet = book.add_sheet(PEERS_SHEET)
    financials = layout.result.financials
    subtitle = "No balance sheets are used, because the betas are not unlevered."
    if layout.has_leverage:
        subtitle = "A peer with several rows is unlevered at the mean of their ratios."
    book.write_title(sheet, "Peer data", subtitle)
    _write_header(book, sheet, layout)

    peer_indices = layout.peers.index.get_indexer(pd.Index(financials.rows["peer"]))
    records = financials.rows.to_dict("records")
    components = financials.debt_components.to_numpy(float)
    peers = [
        peer | {"name": name, "is_used_cell": layout.get_peer_cells(index)["is_used"]}
        for index, (name, peer) in enumerate(layout.peers.to_dict("index").items())
    ]
    for row, record_index in enumerate(np.argsort(peer_indices, kind="stable"), _FIRST_ROW):
        record = records[record_index]
        _write_texts(book, sheet, layout, row, peers[peer_indices[record_index]], record)
        if layout.has_leverage:
            _write_amounts(book, sheet, row, record, components[record_index].tolist())


def _write_header(book: WorkbookWriter, sheet: Any, layout: StudyLayout) -> None:
    financials, peers = layout.result.financials, layout.peers
    headers: list[object] = list(_TEXT_HEADERS)
    if layout.has_leverage:
        headers += [capitalize_first(str(heading)) for heading in financials.debt_components]
        headers += [*AMOUNT_HEADERS, "Net debt / equity"]
        largest_amount = f"{financials.rows[['debt', 'equity']].max().max():,.1f}"
        width = compute_column_width([largest_amount], _NUMBER_WIDTH, math.inf)
        sheet.set_column(_FIRST_AMOUNT_COLUMN, len(headers) - 1, width)
    book.write_header(sheet, _FIRST_ROW - 1, headers, left_aligned_count=len(_TEXT_HEADERS))

    names = map(format_peer_name, peers.index, peers["company"])
    sheet.set_column(0, 0, compute_column_width(names, 14, 45))
    sheet.set_column(_STATUS_COLUMN, _CURRENCY_COLUMN, _NUMBER_WIDTH)
    source_width = compute_column_width(financials.rows["source"], _NUMBER_WIDTH, 45)
    sheet.set_column(_SOURCE_COLUMN, _SOURCE_COLUMN, source_width)
    has_late_date = (financials.rows["day"] > layout.result.valuation_day).any()
    date_width = len(_LATE_DATE_TEXT) if has_late_date else _NUMBER_WIDTH
    sheet.set_column(_DATE_COLUMN, _DATE_COLUMN, date_width)
    sheet.repeat_rows(_FIRST_ROW - 1)
    sheet.freeze_panes(_FIRST_ROW, 1)


def _write_texts(
    book: WorkbookWriter,
    sheet: Any,
    layout: StudyLayout,
    row: int,
    peer: dict[Any, Any],
    record: dict[Any, Any],
) -> None:
    name = format_peer_name(peer["name"], peer["company"])
    book.write_text(sheet, row, 0, name, "bold", "rule", "shrink")
    formula = f'=IF({peer["is_used_cell"]}=1,"included","excluded")'
    status = "included" if peer["is_used"] else "excluded"
    book.write_formula(sheet, row, _STATUS_COLUMN, formula, status, "rule")
    text_by_column = {
        _INDEX_COLUMN: "" if pd.isna(peer["market"]) else peer["market"],
        _CURRENCY_COLUMN: peer["currency"],
        _SOURCE_COLUMN: record["source"],
        _DATE_COLUMN: record["date_text"],
    }
    if record["day"] > layout.result.valuation_day:
        text_by_column[_DATE_COLUMN] = _LATE_DATE_TEXT
    for column, text in text_by_column.items():
        book.write_text(sheet, row, column, text, "rule", "shrink")
    if record["day"] <= layout.result.valuation_day:
        serial = record["day"] + UNIX_EPOCH_SERIAL
        book.write_number(sheet, row, _DATE_COLUMN, serial, DATE_FORMAT, "rule", "left")


def _write_amounts(
    book: WorkbookWriter, sheet: Any, row: int, record: dict[Any, Any], components: list[float]
) -> None:
    amounts = [*components, record["debt"], record["cash"], record["equity"]]
    cells = [to_cell_reference(row, _FIRST_AMOUNT_COLUMN + index) for index in range(len(amounts))]
    *component_cells, debt, cash, equity = cells
    for column, (cell, amount) in enumerate(zip(cells, amounts, strict=True), _FIRST_AMOUNT_COLUMN):
        if cell == debt and components and not math.isnan(amount):
            formula = f"=SUM({component_cells[0]}:{component_cells[-1]})"
            book.write_formula(sheet, row, column, formula, amount, AMOUNT_FORMAT, "rule")
        else:
            book.write_input(sheet, row, column, amount, AMOUNT_FORMAT, AMOUNT_RANGE)

    formula = f"={build_debt_to_equity(debt, cash, equity)}"
    ratio = math.nan
    if record["equity"] > 0:
        ratio = (record["debt"] - np.nan_to_num(record["cash"])) / record["equity"]
    column = _FIRST_AMOUNT_COLUMN + len(amounts)
    book.write_formula(sheet, row, column, formula, ratio, "0.0%", "rule")
