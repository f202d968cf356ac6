"""Tests of the errors for rows that have an invalid date or value."""

import pytest

from pandas_capm import CapmError, read_prices
from tests.support.sample_files import PRICES, RETURNS, assert_frame_values, to_rows, write_workbook

ROWS = to_rows(PRICES)


@pytest.mark.parametrize(
    ("rows", "pattern"),
    [
        ([*ROWS[:9], [None, *ROWS[9][1:]], *ROWS[10:]], "10 has values, but no date"),
        ([*ROWS, ["2015-13-45", 5.0]], "62 has values, but '2015-13-45'"),
        ([ROWS[0], ["2015-13-45", 5.0], *ROWS[1:]], "2 has values, but '2015-13-45'"),
        ([*ROWS[:40], *([None, *row[1:]] for row in ROWS[40:])], "41 has values, but no"),
        ([*ROWS[:9], [*ROWS[9][:3], "#REF!", "#REF!"], *ROWS[10:]], "10 has '#REF!'"),
        ([*ROWS, [ROWS[5][0], 1.0, 2.0, 3.0, 4.0]], "more than once.*6 and .*62"),
    ],
)
def test_error_names_the_malformed_row(rows, pattern, write_table):
    with pytest.raises(CapmError, match=pattern):
        read_prices(write_table(rows))


def test_malformed_row_in_unused_table_is_ignored(tmp_path):
    malformed_rows = [*to_rows(RETURNS)[:9], [None, 0.01], *to_rows(RETURNS)[10:]]
    assert_frame_values(
        read_prices(
            write_workbook(tmp_path / "a.xlsx", {"P": to_rows(PRICES), "R": malformed_rows})
        ),
        PRICES,
    )
