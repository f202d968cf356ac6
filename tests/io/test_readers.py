"""Tests of the public readers on small synthetic files in each vendor's layout."""

import datetime as dt
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm import read_prices, read_rates, read_returns
from tests.support.data import (
    assert_close,
)
from tests.support.diagnostics import expect_error

DATES = pd.to_datetime(["2024-03-12", "2024-03-13", "2024-03-14"])
CLOSES = [1010.5, 1020.25, 990.0]


def format_lines(template, *, reverse=False):
    lines = [template.format(d=date, p=price) for date, price in zip(DATES, CLOSES, strict=True)]
    return "\n".join(lines[::-1] if reverse else lines) + "\n"


def swap_separators(text):
    return text.translate(str.maketrans(",.", ".,"))


LAYOUTS = {
    "yahoo": "Date,Open,Close,Adj Close,Volume\n2024-03-11,null,null,null,null\n"
    + format_lines("{d:%Y-%m-%d},1,2,{p},9"),
    "yfinance, price first": "Price,Close,Volume\nTicker,XYZ,XYZ\nDate,,\n"
    + format_lines("{d:%Y-%m-%d},{p},9"),
    "yfinance, ticker first": "Ticker,XYZ,XYZ\nPrice,Close,Adj Close\nDate,,\n"
    + format_lines("{d:%Y-%m-%d} 00:00:00+00:00,2,{p}"),
    "a zone east of UTC": "Date,Close\n" + format_lines("{d:%Y-%m-%d} 00:00:00+09:00,{p}"),
    "investing": '"Date","Price","Open","Change %"\n'
    + format_lines('"{d:%m/%d/%Y}","{p:,.2f}","1.00","0.5%"', reverse=True),
    "investing, Portuguese": '"Data","Último","Abertura"\n'
    + swap_separators(format_lines('"{d:%d,%m,%Y}"."{p:,.2f}"."1.00"')),
    "nasdaq": "Date,Close/Last,Volume,Open\n"
    + format_lines("{d:%m/%d/%Y},${p},--,$1", reverse=True),
    "stooq, short rows": "Data,Otwarcie,Zamkniecie,Wolumen\n" + format_lines("{d:%Y-%m-%d},1,{p}"),
    "nordic": "sep=;\nDate;Bid;Closing price;\n"
    + swap_separators(format_lines("{d:%Y-%m-%d};1.5;{p};")),
    "titles and a total": "Prices at 2024-03-14\n\nDATE\tCLOSE\n\n"
    + format_lines("{d:%d-%b-%y}\t{p}")
    + "\nAverage\t5\n",
    "a row of units": "Date,Close,Adj Close,Volume\n,USD,(USD),-\n"
    + format_lines("{d:%Y-%m-%d},2,{p},9"),
    "a wrapped heading": 'A 5" title\nDate,Close,"Adj\nClose"\n'
    + format_lines("{d:%Y-%m-%d},2,{p}"),
    "no header": format_lines("{d:%Y%m%d},{p}"),
    "long": "symbol,date,close\n" + format_lines('XYZ,"{d:%B %d, %Y}",{p}'),
}
FRENCH_TEXT = """This file was created using the 202401 CRSP database.

  Value Weighted Returns -- Monthly
,Food ,Mines
202310,   1.50, -99.99
202311,  -2.25,   4.00
202312,   3.00,  -5.00

  Value Weighted Returns -- Annual
,Food ,Mines
  2022,  10.00, -20.00
  2023,  30.00,  40.00

Copyright 2024
"""


def assert_sample_prices(frame):
    assert frame.to_dict() == {"XYZ": dict(zip(DATES, CLOSES, strict=True))}
    assert frame.index.is_monotonic_increasing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_vendor_layout_is_read_in_each_encoding(layout, encoding, write_text):
    newline = "\n" if encoding == "utf-8" else "\r\n"
    assert_sample_prices(
        read_prices(write_text(LAYOUTS[layout].replace("\n", newline), encoding=encoding))
    )


def test_table_below_title_rows_on_second_sheet_is_found(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes only"])
    sheet = workbook.create_sheet("Prices")
    leading_rows = [
        ["Start Date", dt.datetime(2024, 3, 12)],
        ["Currency", "USD"],
        [],
        ["Date", "PX_LAST"],
    ]
    for row in [*leading_rows, *zip(DATES, CLOSES, strict=True)]:
        sheet.append(row)
    workbook.save(tmp_path / "XYZ.xlsx")
    assert_sample_prices(read_prices(tmp_path / "XYZ.xlsx"))
    assert_sample_prices(read_prices(tmp_path / "XYZ.xlsx", sheet="prices"))
    with expect_error(contains=["'Price'", "'Prices'"]):
        read_prices(tmp_path / "XYZ.xlsx", sheet="Price")


def test_monthly_files_are_joined_by_period(write_text):
    month_starts = write_text("Date,Close\n2024-01-01,1\n2024-02-01,2\n2024-03-01,3\n", "A.csv")
    month_ends = write_text("Date,Close\n2024-02-29,20\n2024-03-28,30\n2024-04-30,40\n", "B.csv")
    assert_close(
        read_prices(month_starts, month_ends), [[1, np.nan], [2, 20], [3, 30], [np.nan, 40]]
    )


def test_french_library_tables_are_read_as_percent(write_text):
    monthly = read_returns(write_text(FRENCH_TEXT))
    assert (list(monthly), monthly.index[-1]) == (["Food", "Mines"], pd.Timestamp("2023-12-31"))
    assert_close(monthly, [[0.015, np.nan], [-0.0225, 0.04], [0.03, -0.05]])
    assert_close(read_returns(write_text(FRENCH_TEXT), table="annual"), [[0.1, -0.2], [0.3, 0.4]])


def test_crsp_file_stays_long_for_panel(write_text):
    lines = [
        "1,31JAN2011,NA,C,0.01",
        "1,28FEB2011,NA,0.04,0.02",
        "1,31MAR2011,NA,-0.02,-0.01",
        "1,29APR2011,NA,-66,0.03",
    ]
    table = read_returns(write_text("\n".join(["PERMNO,date,TICKER,RET,sprtrn", *lines])))
    assert table["TICKER"].tolist() == ["NA"] * 4
    assert_close(table.capm.panel(asset="PERMNO", date="date", returns="RET").beta("sprtrn"), [2])


def test_rates_are_annual_decimals_and_discounts_become_yields(write_text):
    quotes = "2024-03-12,5.25\n2024-03-13,.\n2024-03-14,0.10\n"
    assert_close(read_rates(write_text("observation_date,DGS3MO\n" + quotes)), [0.0525, 0.001])
    bills = read_rates(write_text("DATE,DTB3\n" + quotes))
    price = 100 * (1 - 0.0525 * 91 / 360)
    assert_close(bills.iloc[0], (100 / price) ** (365 / 91) - 1)


@pytest.mark.parametrize(
    ("read", "text", "option", "expected"),
    [
        (
            read_prices,
            "Date,Close\n01/02/2024,1\n02/02/2024,2\n05/02/2024,3\n",
            {"dayfirst": True},
            [1, 2, 3],
        ),
        (
            read_prices,
            "Date;Close\n2024-03-12;1,234\n2024-03-13;1,250\n",
            {"decimal": ","},
            [1.234, 1.25],
        ),
        (
            read_returns,
            "Date,A\n2024-03-12,-2.5\n2024-03-13,1.5\n",
            {"units": "percent"},
            [-0.025, 0.015],
        ),
        (
            read_rates,
            "Date,rate\n2024-03-12,0.05\n2024-03-13,0.06\n",
            {"units": "decimal"},
            [0.05, 0.06],
        ),
    ],
)
def test_ambiguous_file_error_suggests_the_option_that_resolves_it(
    read, text, option, expected, write_text
):
    with expect_error(contains=["XYZ.csv"]) as exception_info:
        read(write_text(text))
    assert option in [{fix.option: fix.value} for fix in exception_info.value.fixes]
    assert_close(np.ravel(read(write_text(text), **option)), expected)


def test_invalid_paths_and_option_names_raise_errors(write_text):
    path = write_text(LAYOUTS["yahoo"])
    with expect_error(contains=["read_prices()"]):
        read_prices()
    with expect_error(contains=["read_fx()", "list"]):
        capm.read_fx([path])
    with expect_error(contains=["'sheets'", "'sheet'"]):
        read_prices(path, sheets=1)


def test_ascii_csv_does_not_import_optional_parsers(write_text):
    code = "import sys, pandas_capm; pandas_capm.read_prices(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, write_text(LAYOUTS["yahoo"])]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"babel", "chardet", "python_calamine", "xlrd"}.isdisjoint(modules)
