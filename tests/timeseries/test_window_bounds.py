"""Window bounds, compared with the windows of pandas' `rolling` and `ewm`."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm.errors import CapmError
from pandas_capm.timeseries.time_index import build_time_index
from pandas_capm.timeseries.window_bounds import WindowSpec, compute_window_bounds

MIN_OBS = 3


def drop_random_rows(dates):
    return dates[np.random.default_rng(0).random(len(dates)) < 0.9]


BUSINESS_DAYS = pd.bdate_range("2019-01-01", "2020-06-30")
DAYS = drop_random_rows(BUSINESS_DAYS)
HOURS = drop_random_rows(pd.date_range("2020-01-01", periods=400, freq="h"))
MONTH_ENDS = pd.date_range("2015-01-31", periods=40, freq="ME")


def compute_bounds(index, **arguments):
    spec = WindowSpec.from_arguments(**arguments)
    return compute_window_bounds(spec, build_time_index(index, "the assets"), MIN_OBS)


@pytest.mark.parametrize(
    ("dates", "window", "pandas_window"),
    [
        (DAYS, 20, 20),
        (DAYS, "10D", "10D"),
        (DAYS, "6W", "42D"),
        (HOURS, "2D", "2D"),
        (MONTH_ENDS, "1Y", 12),
        (pd.date_range("2015-01-02", periods=80, freq="W-FRI"), "1Y", 52),
    ],
)
def test_rolling_windows_match_pandas(dates, window, pandas_window):
    bounds = compute_bounds(dates, window=window)
    row_windows = pd.Series(np.arange(len(dates)), dates).rolling(pandas_window, min_periods=1)
    np.testing.assert_array_equal(bounds.first_indices, row_windows.min())
    np.testing.assert_array_equal(bounds.last_indices, row_windows.max())


def test_month_window_starts_after_date_offset():
    bounds = compute_bounds(DAYS, window="2M")
    expected = [np.argmax(date - pd.DateOffset(months=2) < DAYS) for date in DAYS]
    assert bounds.first_indices.tolist() == expected


def test_monthly_step_covers_complete_calendar_months():
    bounds = compute_bounds(DAYS, window="3M", step="M")
    rows_by_month = pd.Series(np.arange(len(DAYS))).groupby(DAYS.to_period("M"))
    np.testing.assert_array_equal(bounds.last_indices, rows_by_month.max())
    np.testing.assert_array_equal(bounds.first_indices, rows_by_month.min().shift(2, fill_value=0))


def test_default_requires_full_history_and_half_of_rows():
    bounds = compute_bounds(MONTH_ENDS, window=11, step=10)
    assert bounds.last_indices.tolist() == [0, 10, 20, 30]
    assert bounds.required_start_indices.tolist() == [-10, 0, 10, 20]
    assert bounds.min_obs.tolist() == [6, 6, 6, 6]


@pytest.mark.parametrize(("min_periods", "expected"), [(0, MIN_OBS), (5, 5)])
def test_min_periods_replaces_default_requirements(min_periods, expected):
    bounds = compute_bounds(MONTH_ENDS, window=11, min_periods=min_periods)
    assert bounds.required_start_indices is None
    assert (bounds.min_obs == expected).all()


def test_data_may_start_on_second_business_day_of_window():
    bounds = compute_bounds(BUSINESS_DAYS, window="3M", step="M")
    is_august_window = BUSINESS_DAYS[bounds.last_indices] == "2019-08-30"
    # The window starts on Saturday 1 June.
    assert BUSINESS_DAYS[bounds.required_start_indices[is_august_window]] == "2019-06-04"


@pytest.mark.parametrize(("dates", "halflife"), [(DAYS, 7.5), (DAYS, "30D"), (HOURS, "2D")])
def test_ages_reproduce_pandas_exponential_weights(dates, halflife):
    values = pd.Series(np.random.default_rng(1).normal(size=len(dates)))
    times = dates if isinstance(halflife, str) else None
    expected = values.ewm(halflife=halflife, times=times).mean().iloc[-1]
    bounds = compute_bounds(dates, halflife=halflife)
    assert not bounds.first_indices.any()
    assert np.average(values, weights=2**bounds.ages) == pytest.approx(expected)


def test_trim_windows_adjusts_rows_and_min_obs():
    bounds = compute_bounds(MONTH_ENDS, window=11, step=10)
    trimmed = bounds.trim_windows(2, 1, None)
    assert trimmed.first_indices.tolist() == [0, 2, 12, 22]
    assert trimmed.last_indices.tolist() == [-1, 9, 19, 29]
    assert trimmed.min_obs.tolist() == [3, 3, 3, 3]

    limited = bounds.trim_windows(0, 0, 4)
    assert limited.first_indices.tolist() == [0, 7, 17, 27]
    assert limited.min_obs.tolist() == [0, 0, 0, 0]


def test_shifted_windows_are_reported_one_step_later():
    bounds = compute_bounds(MONTH_ENDS, window=11, step=10).shift_to_next_period(len(MONTH_ENDS))
    assert bounds.result_indices.tolist() == [0, 10, 20, 30, 39]
    assert bounds.last_indices[1:].tolist() == [0, 10, 20, 30]
    assert bounds.min_obs[0] > len(MONTH_ENDS)


@pytest.mark.parametrize(
    ("index", "arguments", "message"),
    [
        (DAYS, {"window": 1}, "window must be an integer of at least 2, not 1"),
        (DAYS, {"window": 2**31}, "window must be an integer less than 2147483648"),
        (DAYS, {"window": "300Y"}, "up to 250 years .*, not '300Y'"),
        (DAYS, {"window": 5, "min_periods": 6}, "min_periods=6 exceeds the window length of 5"),
        (DAYS, {"halflife": 0}, "halflife must be a finite number greater than 0, not 0"),
        (MONTH_ENDS, {"window": "4W"}, 'window="4W" spans fewer than 2 monthly periods'),
        (pd.RangeIndex(50), {"window": "1Y"}, 'window="1Y" requires dates'),
        (pd.RangeIndex(50), {"step": "M"}, 'step="M" requires dates'),
        (pd.RangeIndex(50), {"halflife": "1Y"}, 'halflife="1Y" requires dates'),
    ],
)
def test_invalid_arguments_raise(index, arguments, message):
    with pytest.raises(CapmError, match=message):
        compute_bounds(index, **arguments)
