"""The description of how a file was read."""

import pandas as pd
import pytest

from pandas_capm.io.dataset.descriptions import SourceDescription

SPLIT_NOTE = "adjusted for splits: A 2020-01-02, B 2020-01-09"


@pytest.mark.parametrize(
    ("last_date", "expected"),
    [
        (None, f"10 rows of prices, 2020-01-01 to 2020-01-10; {SPLIT_NOTE}"),
        ("2020-01-09", f"9 rows of prices, 2020-01-01 to 2020-01-09; {SPLIT_NOTE}"),
        ("2020-01-05", "5 rows of prices, 2020-01-01 to 2020-01-05; adjusted for splits"),
        ("2019-12-31", "no rows of prices up to the valuation date; adjusted for splits"),
    ],
)
def test_text_has_no_date_after_the_last_date(last_date, expected):
    dates = pd.date_range("2020-01-01 16:00", periods=10, tz="America/New_York")
    description = SourceDescription("a.csv", "prices", [dates], [SPLIT_NOTE])
    assert description.format_text(last_date) == expected
