"""The NumPy and the numba version of each accumulation loop give the same results.

The random inputs have ragged series, missing values, weights, several regressors and uneven
windows.
"""

from dataclasses import replace

import numpy as np
import pytest

from pandas_capm.kernels import (
    backend,
    fit_table,
    key_ranks,
    panel_sort,
    rolling_ols,
    tiles,
    window_batches,
    window_loops,
)
from pandas_capm.kernels.arrays import compute_offsets, compute_prefix_sums
from pandas_capm.kernels.gaps import GapSearch, find_gaps
from pandas_capm.kernels.influence import find_most_influential_rows
from pandas_capm.kernels.lag_screening import LagScreeningLimits, screen_lags
from pandas_capm.kernels.long_run_variance import sum_long_run_variances
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.kernels.outlier_screening import find_outlier_suspects
from pandas_capm.kernels.regression_data import RegressionData
from pandas_capm.kernels.row_windows import PeriodBounds, RowWindows, compute_row_windows
from pandas_capm.kernels.series_summary import SuspectLimits, summarize_series
from tests.support.data import assert_close


@pytest.fixture(params=range(40))
def rng(request, monkeypatch):
    """With odd seeds, tiles and batches are so small that every input has several.

    Never patch a constant that a compiled loop reads, as numba would store it in its cache.
    """
    if request.param % 2:
        monkeypatch.setattr(tiles, "TILE_VALUE_COUNT", 300)
        monkeypatch.setattr(window_batches, "_VALUES_PER_BATCH", 70)
        monkeypatch.setattr(window_loops, "_FITS_PER_BATCH", 70)
    return np.random.default_rng(request.param)


@pytest.fixture
def run_both(monkeypatch):
    def run_with_each_backend(function, *arguments):
        results = []
        for name in ("numpy", "numba"):
            monkeypatch.setattr(backend, "requested_backend", name)
            results.append(function(*arguments))
        return results

    return run_with_each_backend


def add_missing_values(rng, values):
    values = np.where(rng.random(values.shape) < rng.choice([0, 0.02, 0.4]), np.nan, values)
    start = rng.integers(values.shape[-1] + 1)
    values[..., start : start + rng.choice([0, 0, 25])] = np.nan
    return values


def simulate_data(rng):
    """Return a wide or a long table, whose series are selected in any order."""
    series_count, term_count = rng.choice([1, 3, 21]), rng.choice([1, 1, 3])
    if rng.random() < 0.5:
        row_count = int(rng.choice([5, 60, 330]))
        y_shape = series_count, row_count
        lengths = np.full(series_count, row_count)
        x_start = np.zeros(series_count, np.int64)
    else:
        lengths = rng.integers(0, 250, series_count)
        lengths[0] += 2
        row_count = int(lengths.sum())
        y_shape = 1, row_count
        x_start = compute_offsets(lengths)
    x = rng.normal(rng.choice([0, 5]), 0.01, (term_count, row_count))
    y = add_missing_values(rng, np.roll(x[0], rng.choice([0, 0, 1])) + rng.normal(0, 0.01, y_shape))
    x[-1] = add_missing_values(rng, x[-1]) if rng.random() < 0.3 else x[-1]
    rf = rng.uniform(0, 1e-3, rng.choice([1, row_count]))
    data = RegressionData(y, x, compute_offsets(lengths), x_start, lengths, rf, noise=1e-13)
    return data.select_series(rng.permutation(series_count)) if rng.random() < 0.3 else data


def add_weights(rng, data):
    if rng.random() < 0.3:
        return replace(data, weights=rng.uniform(1, 3, data.x.shape[1]))
    return data


def simulate_windows(rng, data, *, is_expanding=False):
    is_shared = len(data.y) == data.series_count
    max_length = 10_000 if is_expanding else rng.choice([8, 40, 10_000])
    start_rows, stop_rows = [], []
    for row_count in data.length[:1] if is_shared else data.length:
        stops = np.sort(rng.integers(0, row_count + 1, rng.choice([row_count, row_count // 7])))
        starts = np.maximum(stops - max_length + rng.integers(0, 9, len(stops)), 0)
        if rng.random() < 0.3:  # one window of a fixed length for each row
            stops = np.arange(1, row_count + 1)
            starts = np.maximum(stops - max_length, 0)
        start_rows.append(np.minimum(np.maximum.accumulate(starts), stops))
        stop_rows.append(stops)
    counts = np.resize([len(stops) for stops in stop_rows], data.series_count)
    zeros = np.zeros(data.series_count, np.int64)
    start_rows = np.concatenate(start_rows).astype(np.int32)
    stop_rows = np.concatenate(stop_rows).astype(np.int32)
    offsets = zeros if is_shared else compute_offsets(counts)
    return RowWindows(start_rows, stop_rows, 0 * stop_rows, offsets, counts, zeros, np.array([7.0]))


def assert_same_fits(actual, expected):
    """Compare the fits that have enough rows. The others only have to be undefined in both."""
    is_defined = ~np.isnan(expected[fit_table.ALPHA])
    assert np.array_equal(~np.isnan(actual[fit_table.ALPHA]), is_defined)
    assert_close(actual[fit_table.SIZE], expected[fit_table.SIZE])
    assert_close(actual[:, is_defined], expected[:, is_defined], rtol=1e-8, atol=1e-10)


def test_full_sample_fits(rng, run_both):
    data = add_weights(rng, simulate_data(rng))
    numpy_fits, numba_fits = run_both(fit_ols, data, 7)
    assert_same_fits(numpy_fits.table, numba_fits.table)


def test_rolling_fits_equal_a_separate_fit_of_each_window(rng, run_both):
    data = add_weights(rng, simulate_data(rng))
    windows = simulate_windows(rng, data)
    expected = fit_ols(windows.to_regression_data(data), 7)
    for table in run_both(rolling_ols.fit_ols_windows, data, windows):
        assert_same_fits(table, expected.table)
    beta_row = fit_table.get_swept_row(len(data.x), 0, len(data.x))
    for (betas,) in run_both(rolling_ols.fit_ols_windows, data, windows, [beta_row]):
        assert_close(betas, expected.beta, rtol=1e-8, atol=1e-10)
    for (alphas,) in run_both(rolling_ols.fit_ols_windows, data, windows, [fit_table.ALPHA]):
        assert_close(alphas, expected.alpha, rtol=1e-8, atol=1e-10)


def test_exponentially_weighted_fits(rng, run_both):
    data = simulate_data(rng)
    windows = simulate_windows(rng, data, is_expanding=True)
    decay_factors = rng.uniform(0.9, 1, data.x.shape[1])
    tables = run_both(rolling_ols.fit_ols_windows, data, windows, None, decay_factors)
    assert_same_fits(*tables)
    for row in (fit_table.ALPHA, fit_table.get_swept_row(len(data.x), 0, len(data.x))):
        for (values,) in run_both(rolling_ols.fit_ols_windows, data, windows, [row], decay_factors):
            assert_close(values, tables[0][row], rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize("is_prices", [False, True])
def test_series_summaries(rng, run_both, is_prices):
    data = simulate_data(rng)
    values = add_missing_values(rng, rng.normal(0, 0.01, data.y.size)).round(rng.choice([2, 6]))
    values[rng.integers(len(values), size=3)] = rng.choice([-99.99, -1.5, 0.9], 3)
    start = rng.integers(len(values))
    values[start : start + 14] *= 0
    if is_prices:
        values += 1
    limits = SuspectLimits(0.05, 0.5, 4, -1.02)
    results = run_both(summarize_series, values, data.y_start, data.length, is_prices, limits)
    (numpy_table, numpy_suspects), (numba_table, numba_suspects) = results
    assert_close(numpy_table, numba_table)
    assert numpy_suspects.tolist() == numba_suspects.tolist()


def test_outlier_screening_keeps_every_series_with_an_influential_row(rng, run_both):
    data = simulate_data(rng)
    noise = 0.003 * rng.standard_t(2, data.y.shape)
    data = replace(data, x=data.x[:1], y=data.y + noise)
    ols = fit_ols(data, 7)
    max_abs_response = np.nan_to_num(np.abs(data.y - data.rf)).max()
    max_abs_regressor = np.nan_to_num(np.abs(data.x)).max()
    numpy_suspects, numba_suspects = run_both(
        find_outlier_suspects, data, ols, 0.05, max_abs_response, max_abs_regressor
    )
    assert numpy_suspects.tolist() == numba_suspects.tolist()
    _, rows = find_most_influential_rows(data, ols, 0.05)
    assert set(np.flatnonzero(rows >= 0)) <= set(numpy_suspects)


def test_gaps(rng, run_both):
    data = simulate_data(rng)
    row_count = data.x.shape[1]
    date_indices = np.arange(row_count)
    if len(data.y) == 1:
        date_indices = np.cumsum(rng.integers(0, 4, row_count))
    is_complete = rng.random(row_count) < rng.choice([0.2, 0.8])
    date_count = int(date_indices.max(initial=0)) + 1
    search = GapSearch(date_indices, is_complete, date_count, int(rng.integers(2, 12)))
    for numpy_values, numba_values in zip(*run_both(find_gaps, data, search), strict=True):
        assert numpy_values.tolist() == numba_values.tolist()


def test_lag_screening(rng, run_both):
    numpy_result, numba_result = run_both(
        screen_lags, simulate_data(rng), LagScreeningLimits(5.0, 0.6, 3.5, 0.2)
    )
    assert_close(numpy_result.correlations, numba_result.correlations, rtol=1e-6, atol=1e-7)
    assert numpy_result.end_lags.tolist() == numba_result.end_lags.tolist()


def test_long_run_variances(rng, monkeypatch):
    monkeypatch.setattr(backend, "requested_backend", "numba")
    scores = add_missing_values(rng, rng.normal(size=(5, rng.choice([1, 4, 90]))))
    lag_counts = rng.integers(0, rng.choice([1, 9]), 5)
    numpy_result = sum_long_run_variances(scores, lag_counts, is_compiled=False)
    assert_close(numpy_result, sum_long_run_variances(scores, lag_counts, is_compiled=True))


def test_panel_sort_equals_lexsort(rng, run_both, monkeypatch):
    monkeypatch.setattr(panel_sort, "_MIN_CHUNK_SIZE", 64)
    asset_codes = rng.integers(0, 7, 900).astype(np.int32)
    date_indices = rng.permutation(900).astype(np.int32)
    if rng.random() < 0.5:
        date_indices.sort()
    expected = np.lexsort((date_indices, asset_codes))
    values = rng.normal(size=900)
    for order, dates, row_counts in run_both(
        panel_sort.sort_by_asset_and_date, asset_codes, date_indices, 8
    ):
        assert order.tolist() == expected.tolist()
        assert dates.tolist() == date_indices[expected].tolist()
        offsets = compute_prefix_sums(row_counts)
        for gathered in run_both(panel_sort.gather_segments, values, order, offsets):
            assert gathered.tolist() == values[expected].tolist()


def test_key_ranks_equal_unique(rng, run_both):
    keys = 1000 * rng.integers(-200, 200, rng.choice([1, 500, 70_000]))
    expected_keys, expected_ranks = np.unique(keys, return_inverse=True)
    for distinct_keys, ranks in run_both(key_ranks.rank_keys, keys, 1000):
        assert distinct_keys.tolist() == expected_keys.tolist()
        assert ranks.tolist() == expected_ranks.tolist()
    for colliding_keys in ([0, 1], [np.iinfo(np.int64).max]):
        assert run_both(key_ranks.rank_keys, np.append(keys, colliding_keys), 1000) == [None, None]


def test_row_windows(rng, run_both):
    lengths = rng.integers(0, 60, 6)
    date_indices = np.concatenate([np.sort(rng.integers(0, 80, count)) for count in lengths])
    step = rng.choice([1, 8])
    last_dates = np.arange(step - 1, 80, step)
    first_dates = np.maximum(last_dates - rng.integers(0, 30), 0)
    periods = np.arange(80) // step
    bounds = PeriodBounds(periods, periods, first_dates, last_dates - rng.integers(2))
    order = rng.permutation(6)
    starts = compute_offsets(lengths)[order]
    numpy_result, numba_result = run_both(
        compute_row_windows, date_indices.astype(np.int32), starts, lengths[order], bounds
    )
    assert numpy_result[0].tolist() == numba_result[0].tolist()
    assert numpy_result[1].tolist() == numba_result[1].tolist()
