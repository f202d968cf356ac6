"""Tests of extracting returns."""

import pytest

from pandas_capm import read_returns
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error
from tests.support.sample_files import RETURNS, to_long_rows, to_rows, write_workbook


def test_decimals_under_percent_heading_in_workbook_raise_error(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", {"Data": to_rows(RETURNS["AAA"], "Date", "Fund %")})
    with expect_error(
        contains=["'Fund %'"], fixes=[("units", "decimal"), ("units", "percent")]
    ) as exception_info:
        read_returns(path)
    assert_close(
        read_returns(path, **exception_info.value.fixes[0].applied_to({})).squeeze(), RETURNS["AAA"]
    )


@pytest.mark.parametrize(
    ("last_return", "delisting", "total"), [(0.1, -0.5, -0.45), ("B", -0.3, -0.3), (0.1, -55, 0.1)]
)
def test_crsp_delisting_return_is_compounded_once(last_return, delisting, total, write_rows):
    header, *rows = to_long_rows(RETURNS[["AAA"]], "PERMNO", "date", "RET", "DLRET")
    actual = read_returns(write_rows([header, *rows[:-1], [*rows[-1][:2], last_return, delisting]]))
    assert_close(actual["RET"], [*RETURNS["AAA"][:-1], total])
    assert "DLRET" not in actual
