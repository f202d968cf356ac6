"""Tests of naming each series."""

import pandas as pd

from pandas_capm import read_prices, read_returns
from tests.support.sample_files import (
    PRICES,
    assert_frame_values,
    build_close_rows,
    build_titled_rows,
    place_side_by_side,
    to_rows,
    write_csv,
    write_workbook,
)


def test_name_comes_from_title_then_sheet_then_file(tmp_path):
    sheets = {
        "one": build_titled_rows("AAA"),
        "2. BBB": build_close_rows("BBB", title="Daily prices"),
        "Notes": [["x"]],
    }
    assert list(read_prices(write_workbook(tmp_path / "a.xlsx", sheets))) == ["AAA", "BBB"]
    assert list(
        read_prices(write_workbook(tmp_path / "CCC.xlsx", {"Sheet1": build_close_rows("CCC")}))
    ) == ["CCC"]


def test_heading_shared_by_different_assets_is_not_a_name(tmp_path):
    sheets = {name: to_rows(PRICES[name], "Datum", "Wert") for name in PRICES}
    assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), PRICES)
    files = [write_csv(tmp_path / f"{name}.csv", rows) for name, rows in sheets.items()]
    assert_frame_values(read_prices(*files), PRICES)


def test_returns_take_the_name_and_units_implied_by_their_prices(tmp_path):
    returns = PRICES.pct_change()
    columns = [column for name in PRICES for column in (PRICES[name], 100 * returns[name])]
    rows = to_rows(
        pd.concat(columns, axis=1),
        "Date",
        "AAA",
        "Return",
        "BBB",
        "Return",
        "CCC",
        None,
        "DDD",
        "Return %",
    )
    path = write_workbook(tmp_path / "a.xlsx", {"Data": rows})
    assert_frame_values(read_prices(path), PRICES)
    assert_frame_values(read_returns(path), returns[1:])


def test_long_captions_name_adjacent_tables(write_table):
    captions = [
        f"Monthly prices of {name} Holdings Limited, from the exchange's site" for name in PRICES
    ]
    tables = map(build_close_rows, PRICES, captions)
    assert_frame_values(
        read_prices(write_table(place_side_by_side(*tables))), PRICES.set_axis(captions, axis=1)
    )


def test_sheet_named_price_data_is_not_an_asset(tmp_path):
    sheets = {"Price data": build_close_rows("AAA"), "BBB": build_close_rows("BBB")}
    assert list(read_prices(write_workbook(tmp_path / "AAA.xlsx", sheets))) == ["AAA", "BBB"]


def test_assets_may_have_different_fields_after_their_names(write_rows):
    headings = ["Alder plc - Share Pricing", "Broad 500 - Index Value"]
    rows = to_rows(PRICES[["AAA", "BBB"]], "Dates", *headings)
    assert list(read_prices(write_rows(rows))) == ["Alder plc", "Broad 500"]
