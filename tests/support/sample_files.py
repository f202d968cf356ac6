"""Sample workbooks and CSV files, written with other libraries than the readers use."""

import csv

import numpy as np
import openpyxl
import pandas as pd

from pandas_capm.io.extraction.prices import extract_prices
from pandas_capm.io.steps import read_file
from tests.support.data import as_prices, simulate_returns

RETURNS, MARKET = simulate_returns(60, 4)
RETURNS.columns = ["AAA", "BBB", "CCC", "DDD"]
PRICES = as_prices(RETURNS).mul([1, 2, 0.5, 3]).round(4)
INDEX = (40 * as_prices(MARKET)).round(4).rename("MKT")
CLOSE = PRICES["AAA"]
STATISTICS_ROWS = [["Mean", 612.5], ["Beta", 0.9], [], [None, 0.25, 3.5]]


def _simulate_bars():
    """Simulate the open, high, low and volume that go with `CLOSE`."""
    generator = np.random.default_rng(5)
    opens = (CLOSE.shift().bfill() * (1 + generator.normal(0, 0.002, 60))).round(4)
    highs = (np.maximum(opens, CLOSE) * (1 + generator.uniform(0, 0.01, 60))).round(4)
    lows = (np.minimum(opens, CLOSE) * (1 - generator.uniform(0, 0.01, 60))).round(4)
    volumes = generator.lognormal(14, 0.4, 60).round()
    return pd.DataFrame(
        {"open": opens, "high": highs, "low": lows, "close": CLOSE, "volume": volumes}
    )


BARS = _simulate_bars()


def to_rows(frame, *headings, title=None):
    """Convert `frame` to rows of cells: an optional title, a header and one row per date."""
    frame = pd.DataFrame(frame)
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [] if title is None else [[title]]
    rows.append(list(headings or ["Date", *frame]))
    for timestamp, row in zip(frame.index, values, strict=True):
        rows.append([timestamp.to_pydatetime(), *row])
    return rows


def to_long_rows(frame, *headings):
    """Convert `frame` to a header and one row of name, date and value per asset and date."""
    rows = [[name, *row] for name in frame for row in to_rows(frame[name])[1:]]
    return [list(headings), *rows]


def build_close_rows(name, title=None):
    """Return one column of `PRICES` under a heading that does not name the asset."""
    return to_rows(PRICES[name], "Date", "Adj Close", title=title)


def build_titled_rows(name):
    """Return one column of `PRICES`, with the asset's name as the title."""
    return build_close_rows(name, title=name)


def place_side_by_side(*tables, gap=1):
    """Join lists of rows horizontally, with `gap` empty columns after each table."""
    joined_rows = [[] for _ in range(max(map(len, tables)))]
    for rows in tables:
        width = max(map(len, rows)) + gap
        for row_index, joined_row in enumerate(joined_rows):
            cells = list(rows[row_index]) if row_index < len(rows) else []
            joined_row += cells + [None] * (width - len(cells))
    return joined_rows


def write_workbook(path, sheets):
    """Write a mapping from sheet name to rows as an .xlsx file, and return `path`."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def write_csv(path, rows):
    """Write `rows` as a UTF-8 CSV file with ISO dates, and return `path`."""

    def format_cell(cell):
        return f"{cell:%Y-%m-%d}" if hasattr(cell, "year") else cell

    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([format_cell(cell) for cell in row] for row in rows)
    return path


def assert_frame_values(actual, expected):
    """Assert equal column names, dates and values, ignoring the name and unit of the index."""
    expected = pd.DataFrame(expected)
    assert list(actual) == list(expected)
    assert actual.index.tolist() == expected.index.tolist()
    pd.testing.assert_frame_equal(
        actual.reset_index(drop=True), expected.reset_index(drop=True), check_column_type=False
    )


def read_price_notes(path):
    """Return the notes on how the prices in a file are read, joined into one string."""
    return "; ".join(read_file(path, {}, (), extract_prices).notes)
