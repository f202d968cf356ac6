"""Tests of the selector after `::`, and of the `sheet` and `cells` options."""

import openpyxl
import pytest

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error
from tests.support.sample_files import INDEX, PRICES, assert_frame_values, to_rows, write_workbook


@pytest.mark.parametrize(
    ("selector", "options", "expected"),
    [
        ("::Peers", {}, PRICES),
        ("::bbb", {}, PRICES["BBB"]),
        ("::AAA,CCC", {}, PRICES[["AAA", "CCC"]]),
        ("::Peers!DDD", {}, PRICES["DDD"]),
        ("::Peers!A1:C31", {}, PRICES.iloc[:30, :2]),
        ("::'Peers'!$D$12:$D$31", {}, PRICES["CCC"][10:30]),
        ("::Peers!A:B", {}, PRICES["AAA"]),
        ("", {"sheet": 1, "cells": "A1:B61"}, PRICES["AAA"]),
        ("::MKT", {}, INDEX),
    ],
)
def test_selector_or_option_chooses_part_of_workbook(selector, options, expected, tmp_path):
    sheets = {"Peers": to_rows(PRICES), "MKT": to_rows(INDEX, "Date", "Close")}
    assert_frame_values(
        read_prices(f"{write_workbook(tmp_path / 'a.xlsx', sheets)}{selector}", **options), expected
    )


def test_range_below_the_data_raises_error(write_table):
    with expect_error(contains=["empty"]):
        read_prices(write_table(to_rows(PRICES)), cells="A100:E200")


def test_hidden_sheet_is_read_only_if_named(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", {"Shown": to_rows(PRICES), "Cache": to_rows(INDEX)})
    workbook = openpyxl.load_workbook(path)
    workbook["Cache"].sheet_state = "hidden"
    workbook.save(path)
    assert "'Cache' (it is hidden)" in read_prices(path).attrs["set_aside"]
    assert_frame_values(read_prices(path, sheet="Cache"), INDEX)
