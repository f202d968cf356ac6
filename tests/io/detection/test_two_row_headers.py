"""Tests of headers with two rows."""

import pandas as pd
import pytest

from pandas_capm import read_prices, read_returns
from tests.support.sample_files import (
    BARS,
    CLOSE,
    INDEX,
    PRICES,
    RETURNS,
    assert_frame_values,
    to_rows,
)


def build_rows(upper_text, lower_text, *columns):
    """Build a table under two header rows, whose cells are separated by "|"."""
    header = [[cell or None for cell in text.split("|")] for text in (upper_text, lower_text)]
    return header + to_rows(pd.concat(columns, axis=1))[1:]


@pytest.mark.parametrize("split_cells", [{}, {PRICES.index[0]: "2 for 1"}])
def test_name_over_a_nearly_empty_field_labels_the_following_fields(split_cells, write_table):
    splits = pd.Series(split_cells, PRICES.index, object)
    columns = [INDEX, INDEX.pct_change(), splits, CLOSE, CLOSE.pct_change()]
    rows = build_rows("|MKT||AAA||", "Date|index|Return|Split|Price|Return", *columns)
    assert_frame_values(read_prices(write_table(rows)), {"MKT": INDEX, "AAA": CLOSE})


@pytest.mark.parametrize("upper_text", ["|AAA|||BBB||", "||AAA|||BBB|", "|||AAA|||BBB"])
def test_name_may_be_anywhere_over_its_fields(upper_text, write_table):
    columns = [PRICES["AAA"], BARS["volume"], RETURNS["AAA"]]
    columns += [PRICES["BBB"], BARS["volume"], RETURNS["BBB"]]
    rows = build_rows(upper_text, "Date" + 2 * "|Price|Volume|Return", *columns)
    assert_frame_values(read_prices(write_table(rows)), PRICES[["AAA", "BBB"]])


def test_assets_may_have_different_fields(write_table):
    rows = build_rows("|AAA||MKT", "Date|Price|Volume|Level", CLOSE, BARS["volume"], INDEX)
    assert_frame_values(read_prices(write_table(rows)), {"AAA": CLOSE, "MKT": INDEX})


def test_unknown_field_that_each_asset_has_is_skipped(write_table):
    columns = [PRICES["AAA"], 0.2 * PRICES["CCC"], PRICES["BBB"], 0.2 * PRICES["DDD"]]
    rows = build_rows("|AAA||BBB|", "Date|Close|P/E ratio|Close|P/E ratio", *columns)
    assert_frame_values(read_prices(write_table(rows)), PRICES[["AAA", "BBB"]])


@pytest.mark.parametrize(
    ("lower_text", "names"),
    [
        ("Date|P1|P2|P1|P2", ["North P1", "North P2", "South P1", "South P2"]),
        ("Date|Low|High|Low|High", ["North Low", "North High", "South Low", "South High"]),
        ("Date|AAA|BBB|CCC|DDD", ["AAA", "BBB", "CCC", "DDD"]),
        ("Date|AAA|BBB||DDD", ["AAA", "BBB", "South", "DDD"]),
    ],
)
def test_group_label_qualifies_only_repeated_names(lower_text, names, write_table):
    rows = build_rows("|North||South|", lower_text, RETURNS.round(6))
    assert_frame_values(read_returns(write_table(rows)), RETURNS.round(6).set_axis(names, axis=1))


@pytest.mark.parametrize(
    "upper_text", ["|Stock prices||Daily returns|", "|Kurse||Renditen|", "Date|Prices||Returns|"]
)
def test_groups_of_prices_and_returns_keep_the_assets_names(upper_text, write_table):
    prices = PRICES[["AAA", "BBB"]]
    returns = prices.pct_change()
    path = write_table(build_rows(upper_text, "|AAA|BBB|AAA|BBB", prices, returns))
    assert_frame_values(read_prices(path), prices)
    assert_frame_values(read_returns(path), returns[1:])


def test_field_wrapped_over_both_rows_is_not_a_name(write_rows):
    rows = build_rows("|Adj|Daily", "Date|Close|Return", CLOSE, CLOSE.pct_change())
    assert_frame_values(read_prices(write_rows(rows)), CLOSE)


def test_comments_over_one_assets_fields_are_not_names(write_rows):
    rows = build_rows("|Source:|Exchange|||", "Date|Open|High|Low|Close|Volume", BARS)
    assert_frame_values(read_prices(write_rows(rows)), CLOSE)


def test_column_with_no_heading_does_not_take_the_name_on_its_left(write_table):
    rows = build_rows("|AAA||BBB", "Date|Close||Close", CLOSE, INDEX, PRICES["BBB"])
    with pytest.warns(match="no heading"):
        assert_frame_values(read_prices(write_table(rows)), PRICES[["AAA", "BBB"]])
