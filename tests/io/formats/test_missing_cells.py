"""Tests of the text that stands for a missing value."""

import pytest

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, assert_frame_values, to_rows

IS_MISSING = PRICES.isin(PRICES.iloc[[0, 9, 59], [1]])


@pytest.mark.parametrize(
    "marker", ["..", "<NA>", "#NV", "#N/B", "#N/D", "#WERT!", "#¡DIV/0!", "#ZAHL!", "#ЗНАЧ!"]
)
def test_marker_is_a_missing_value(marker, write_table):
    path = write_table(to_rows(PRICES.astype(object).mask(IS_MISSING, marker)))
    assert_frame_values(read_prices(path), PRICES.mask(IS_MISSING))


def test_localized_reference_error_is_rejected(write_table):
    with expect_error(contains=["'#BEZUG!'"]):
        rows = to_rows(PRICES.astype(object).mask(IS_MISSING, "#BEZUG!"))
        read_prices(write_table(rows), column=list(PRICES))
