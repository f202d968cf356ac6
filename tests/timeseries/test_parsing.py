"""Date parsing. The expected dates are literals, or the dates that `strftime` formatted."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pandas_capm.errors import CapmError, Fix
from pandas_capm.timeseries.parsing import (
    EPOCH_1904,
    check_day_month_swap,
    parse_date,
    parse_dates,
    split_at_commas,
)

DATE_FORMATS = [
    "%Y-%m-%d",
    "%Y%m%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d-%b-%y",
    "%d%b%Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
    "%A %d %B %Y",
    " %Y-%m-%d 00:00:00+09:00 ",
    "%Y-%m-%dT00:00:00.000Z",
    "%d/%m/%Y 12:00 AM",
]
DATE_LISTS = st.lists(st.dates(dt.date(1975, 1, 1), dt.date(2024, 12, 31)), min_size=1, max_size=20)


def list_representations(date):
    excel_serial = float((date - dt.date(1899, 12, 30)).days)
    texts = [date.strftime(date_format) for date_format in DATE_FORMATS]
    return [*texts, date, pd.Timestamp(date), excel_serial]


@given(DATE_LISTS, st.randoms())
def test_mixed_formats_round_trip(dates, random):
    cells = [random.choice(list_representations(date)) for date in dates]
    assert parse_dates(cells, dayfirst=True, serials=True).date.tolist() == dates


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Feb 2020", "2020-02-29"),
        ("202002", "2020-02-29"),
        ("10.2020", "2020-10-31"),
        ("2020Q3", "2020-09-30"),
        ("Q3 2020", "2020-09-30"),
        ("2020", "2020-12-31"),
        ("3rd Sept 2020", "2020-09-03"),
        ("3. März 2020", "2020-03-03"),
        ("3. Mrz 2020", "2020-03-03"),
        ("3 juil. 2020", "2020-07-03"),
        ("maj 31, 2020", "2020-05-31"),
        ("3 października 2020", "2020-10-03"),
        ("3 января 2020", "2020-01-03"),
        ("2020年3月3日", "2020-03-03"),
        ("2020m3", "2020-03-31"),
        ("2020-03-03 1:05:30.5 PM", "2020-03-03 13:05:30.5"),
        (43893.75, "2020-03-03 18:00"),
    ],
)
def test_parses_periods_month_names_and_times(cell, expected):
    assert parse_dates([cell], serials=True)[0] == pd.Timestamp(expected)


def test_period_starts_selects_first_day():
    dates = parse_dates(["Feb 2020", "2020Q3", "2020", "2020-05-17"], period_starts=True)
    expected = pd.to_datetime(["2020-02-01", "2020-07-01", "2020-01-01", "2020-05-17"])
    assert dates.tolist() == expected.tolist()


def test_float_array_is_parsed_with_given_epoch():
    numbers = np.array([42431.0, 20200303.0, np.nan, np.inf])
    dates = parse_dates(numbers, serials=True, epoch=EPOCH_1904)
    assert dates.tolist() == [pd.Timestamp("2020-03-03")] * 2 + [pd.NaT] * 2


@pytest.mark.parametrize(
    "cell",
    [
        "Decile 10",
        "Market 2020",
        "Junk 12",
        "Octane 95",
        "Month 1 2020",
        "Setup 2020",
        "2020-13",
        "2020Q5",
        "jui 2020",
        "",
        "1" * 60,
        12,
        10**400,
        None,
        True,
        # `pd.to_datetime` accepts these, so the ISO fast path must not defer to it.
        "today",
        "1699-12-31",
        "2200-01-01",
        "\N{FULLWIDTH DIGIT TWO}020-01-02",
    ],
    ids=lambda cell: str(cell)[:20],
)
def test_non_date_cell_is_rejected(cell):
    assert parse_date(cell, serials=True) is None
    assert parse_dates(["2020-01-02", cell], serials=True).isna().tolist() == [False, True]


@pytest.mark.parametrize("cells", [["2021-02-29", "2020-02-29"], ["29 Feb 2021", "29 Feb 2020"]])
def test_day_beyond_month_end_is_nat(cells):
    assert parse_dates(cells).isna().tolist() == [True, False]


def test_iso_column_keeps_duplicates_missing_values_and_range_limits():
    cells = ["2199-12-31", None, "1700-01-01", "2199-12-31"]
    expected = pd.DatetimeIndex(np.array(cells, dtype="datetime64[us]"))
    pd.testing.assert_index_equal(parse_dates(cells), expected)


def test_unambiguous_cell_overrides_dayfirst():
    assert parse_dates(["01/02/2024", "13/02/2024"], dayfirst=False)[0].month == 2
    assert parse_dates(["01/02/2024", "02/13/2024"], dayfirst=True)[0].month == 1


def test_ambiguous_order_raises_with_both_fixes():
    with pytest.raises(CapmError, match="'01/02/2024' are ambiguous") as error_info:
        parse_dates(["01/01/2024", "01/02/2024"])
    assert error_info.value.fixes == (Fix("dayfirst", True), Fix("dayfirst", False))


def test_mixed_orders_raise():
    with pytest.raises(CapmError, match="'13/02/2024' is day-first and '02/14/2024' is month"):
        parse_dates(["13/02/2024", "02/14/2024"], dayfirst=True)


def test_partially_converted_column_raises():
    with pytest.raises(CapmError, match="'25/03/2016' is stored as text"):
        check_day_month_swap([dt.date(2016, 1, 3), pd.NaT, "25/03/2016"])
    check_day_month_swap([dt.date(2016, 1, 13), "25/03/2016"])
    check_day_month_swap([dt.date(2016, 1, 3), "25/03/2016", "04/03/2016"])


def test_comma_inside_date_does_not_split():
    assert split_at_commas("Jul 19, 2013, 2014,frozen") == ["Jul 19, 2013", "2014", "frozen"]
