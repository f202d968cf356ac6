"""Detection of weekly and monthly series among daily rows."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm.timeseries.sparse import detect_sparse_frequency, is_sparse
from pandas_capm.timeseries.time_index import build_time_index

DATES = pd.bdate_range("2018-01-01", "2020-12-31")
TIME_INDEX = build_time_index(DATES, "the table")


@pytest.mark.parametrize(("pandas_alias", "code"), [("W-WED", "W"), ("BME", "M"), ("BQE", "Q")])
def test_detects_periodic_series(pandas_alias, code):
    series_dates = pd.date_range(DATES[0], DATES[-1], freq=pandas_alias)
    periods = detect_sparse_frequency(TIME_INDEX, DATES.get_indexer(series_dates))
    assert periods.frequency.code == code
    assert periods.timestamps.tolist() == series_dates.tolist()


@pytest.mark.parametrize(
    "value_indices",
    [
        pytest.param(np.arange(0), id="empty"),
        pytest.param(np.arange(len(DATES)), id="daily"),
        pytest.param(np.arange(700, 720), id="short daily history"),
        pytest.param(np.arange(0, 35, 5), id="only seven weeks"),
        pytest.param(np.arange(0, len(DATES), 10), id="every two weeks"),
        pytest.param(np.r_[0:20, 700:720], id="long suspension"),
    ],
)
def test_other_series_have_no_sparse_frequency(value_indices):
    assert detect_sparse_frequency(TIME_INDEX, value_indices) is None


def test_two_values_in_one_period_are_allowed():
    value_indices = np.append(np.arange(0, 100, 5), 96)
    periods = detect_sparse_frequency(TIME_INDEX, value_indices)
    assert periods.frequency.code == "W"
    assert not periods.has_unique_periods


def test_is_sparse_thresholds_apply_elementwise():
    value_counts = np.array([7, 8, 8])
    row_counts = np.array([1000, 28, 29])
    assert is_sparse(value_counts, row_counts).tolist() == [False, False, True]
