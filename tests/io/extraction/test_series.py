"""Tests of selecting the series of one kind, and of reporting what is skipped."""

from pandas_capm import read_prices, read_returns
from tests.support.diagnostics import expect_warning
from tests.support.sample_files import (
    PRICES,
    RETURNS,
    STATISTICS_ROWS,
    assert_frame_values,
    place_side_by_side,
    to_rows,
    write_workbook,
)


def test_skipped_items_are_listed_and_possible_assets_warn(tmp_path):
    weekly = to_rows(PRICES.resample("W-FRI").last().add_suffix("W"))
    sheets = {
        "Daily": place_side_by_side(to_rows(PRICES), STATISTICS_ROWS),
        "Weekly": weekly,
        "Ret": to_rows(RETURNS),
    }
    with expect_warning(contains=["Weekly!A1:E14", "weekly"]):
        prices = read_prices(path := write_workbook(tmp_path / "a.xlsx", sheets))
    assert_frame_values(prices, PRICES)
    assert all(item in prices.attrs["set_aside"] for item in ("Daily!G2", "Ret!A1:E61", "Weekly"))
    assert_frame_values(read_returns(path), RETURNS)
