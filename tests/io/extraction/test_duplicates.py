"""Tests of repeated rows and repeated series."""

from pandas_capm import read_prices, read_returns
from tests.support.diagnostics import expect_error
from tests.support.sample_files import (
    BARS,
    CLOSE,
    PRICES,
    RETURNS,
    assert_frame_values,
    to_long_rows,
    to_rows,
    write_workbook,
)


def test_conflicting_copies_raise_error_with_a_fix_for_each(tmp_path):
    changed = PRICES.copy()
    changed.iloc[7, 1] += 1
    path = write_workbook(tmp_path / "a.xlsx", {"New": to_rows(PRICES), "Old": to_rows(changed)})
    with expect_error(contains=["'BBB'", "New!C2:C61", "Old!C2:C61"]) as exception_info:
        read_prices(path)
    for fix, expected in zip(exception_info.value.fixes, (PRICES, changed), strict=True):
        assert_frame_values(read_prices(path, **fix.applied_to({})), expected)


def test_series_split_across_sheets_is_merged(tmp_path):
    sheets = {"2015a": to_rows(PRICES[:35]), "2015b": to_rows(PRICES[30:])}
    assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), PRICES)


def test_duplicate_row_with_equal_values_is_removed(write_rows):
    rows = to_rows(BARS)
    assert_frame_values(read_prices(write_rows([*rows, [*rows[-1][:-1], 5.0], rows[7]])), CLOSE)
    header, *rows = to_long_rows(RETURNS, "permno", "date", "ret")
    assert len(read_returns(write_rows([header, *rows, rows[3]]))) == 240
