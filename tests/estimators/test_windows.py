"""Rolling, expanding and exponentially weighted fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import pandas_capm as capm
from tests.support.data import (
    assert_close,
    fit_slope,
    simulate_factors,
    simulate_rates,
    simulate_returns,
)

SUMMARY_COLUMNS = ["beta", "beta_se", "beta_p", "alpha", "alpha_se", "r2", "corr", "resid_vol", "n"]
WINDOW_DURATIONS = {"6W": pd.DateOffset(weeks=6), "2M": pd.DateOffset(months=2)}


def select_window_rows(returns, end_row, window):
    """Return the rows of the window that ends at `end_row`. None means an expanding window."""
    history = returns[: end_row + 1]
    if window is None:
        return history
    if isinstance(window, int):
        return history[-window:]
    return history[history.index > history.index[-1] - WINDOW_DURATIONS[window]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cov": "newey-west"},
        {"cov": "hc3"},
        {"factors": True},
        {"factors": True, "cov": "hc1"},
        {"method": "blume"},
        {"method": "vasicek"},
        {"method": "dimson"},
        {"method": "scholes-williams"},
        {"method": "welch"},
        {"method": "upside"},
    ],
    ids=str,
)
@pytest.mark.parametrize("window", [25, "6W", "2M", None])
def test_each_window_matches_a_separate_fit_of_its_rows(window, options):
    returns, market = simulate_returns(120, missing_fraction=0.15)
    rf = simulate_rates(market)
    if "factors" in options:
        options = options | {"factors": simulate_factors(market)}
    windows = returns.capm.rolling(window, min_periods=6) if window else returns.capm.expanding(6)
    summary = windows.summary(market, rf, **options)
    statistic_names = ["beta", "alpha", "r2"]
    statistics = [getattr(windows, name)(market, rf, **options) for name in statistic_names]
    for end_row in range(45, 120, 9):
        end_date = market.index[end_row]
        window_rows = select_window_rows(returns, end_row, window)
        expected = window_rows.capm.summary(market, rf, min_obs=6, **options)
        actual = summary.xs(end_date, level="date")
        assert_close(actual[SUMMARY_COLUMNS], expected[SUMMARY_COLUMNS], rtol=1e-8)
        assert actual["start"].tolist() == expected["start"].tolist()
        actual_statistics = [statistic.loc[end_date] for statistic in statistics]
        assert_close(actual_statistics, expected[statistic_names].T, rtol=1e-8)


@given(seed=st.integers(0, 999), window=st.integers(3, 40), missing_fraction=st.floats(0, 0.7))
def test_rolling_beta_matches_pandas_with_missing_values(seed, window, missing_fraction):
    returns, market = simulate_returns(90, seed=seed, missing_fraction=missing_fraction)
    market = market.mask(np.random.default_rng(seed + 1).random(90) < missing_fraction / 3)
    paired_market = returns.apply(lambda asset: market.where(asset.notna()))
    covariance = returns.rolling(window, 3).cov(paired_market)
    expected = covariance / paired_market.rolling(window, 3).var()
    rolling = returns.capm.rolling(window, 3)
    assert_close(rolling.beta(market), expected, rtol=1e-7)
    assert_close(rolling.summary(market)["beta"], expected.T.to_numpy().ravel(), rtol=1e-7)


@given(
    seed=st.integers(0, 999),
    cutoff_row=st.integers(20, 99),
    method=st.sampled_from(["ols", "vasicek", "scholes-williams", "welch"]),
)
def test_later_data_do_not_change_earlier_windows(seed, cutoff_row, method):
    returns, market = simulate_returns(100, seed=seed, missing_fraction=0.1)
    later_returns, later_market = simulate_returns(100, seed=seed + 1)
    changed_returns = pd.concat([returns[:cutoff_row], 3 * later_returns[cutoff_row:]])
    changed_market = pd.concat([market[:cutoff_row], 3 * later_market[cutoff_row:]])
    for build_windows in (
        lambda frame: frame.capm.rolling(15),
        lambda frame: frame.capm.rolling("1M"),
        lambda frame: frame.capm.expanding(),
    ):
        expected = build_windows(returns).beta(market, method=method)[:cutoff_row]
        actual = build_windows(changed_returns).beta(changed_market, method=method)[:cutoff_row]
        pd.testing.assert_frame_equal(expected, actual, check_exact=True, check_freq=False)


@pytest.mark.parametrize("outlier", [1e4, 1e12])
def test_outlier_causes_no_rounding_error_in_later_windows(outlier):
    returns, market = simulate_returns(60)
    outlier_returns, outlier_market = returns.copy(), market.copy()
    outlier_returns.iloc[9] = outlier
    outlier_market.iloc[9] = outlier
    clean_alphas = returns.capm.rolling(10).alpha(market, units="decimal")
    outlier_alphas = outlier_returns.capm.rolling(10).alpha(outlier_market, units="decimal")
    assert_close(clean_alphas[19:], outlier_alphas[19:], rtol=0, atol=0)


def test_series_longer_than_a_kernel_tile_matches_pandas():
    returns, market = (data.reset_index(drop=True) for data in simulate_returns(20_000, 1))
    for window in (50, 9000):
        expected = returns["s0"].rolling(window).cov(market) / market.rolling(window).var()
        assert_close(returns["s0"].capm.rolling(window).beta(market), expected, rtol=1e-8)


def test_default_window_must_start_within_the_history_and_be_half_full():
    returns, market = simulate_returns(60, 1)
    asset = returns["s0"].copy()
    asset.iloc[:10] = np.nan
    asset.iloc[40:] = np.nan
    valid_rows = np.flatnonzero(asset.capm.rolling(10).beta(market).notna())
    assert (valid_rows[0], valid_rows[-1]) == (19, 44)
    assert asset.capm.rolling(500).beta(market).isna().all()


def test_absent_months_do_not_extend_a_window():
    returns, market = simulate_returns(40, freq="ME")
    absent_months = market.index[[20, 21]]
    expected = fit_slope(returns["s0"][14:26].drop(absent_months), market)
    incomplete_returns = returns.drop(absent_months)
    for window in (12, "12M", "1Y"):
        betas = incomplete_returns.capm.rolling(window).beta(market.drop(absent_months))
        assert betas.index.equals(incomplete_returns.index)
        assert_close(betas.loc[market.index[25], "s0"], expected)


@pytest.mark.parametrize("month_count", [1, 12])
def test_window_in_months_contains_complete_calendar_months(month_count):
    returns, market = simulate_returns(1826)
    betas = returns["s2"].capm.rolling(f"{month_count}M", 15, "M").beta(market)
    months = market.index.to_period("M")
    expected = []
    for last_month in betas.index.to_period("M"):
        is_in_window = (months > last_month - month_count) & (months <= last_month)
        expected.append(fit_slope(returns["s2"][is_in_window], market))
    assert_close(betas, expected)


@pytest.mark.parametrize("step", [7, "M", "W"])
def test_step_selects_rows_of_the_full_result(step):
    returns, market = simulate_returns(150, missing_fraction=0.1)
    all_betas = returns.capm.rolling(40, step=None).beta(market)
    stepped_betas = returns.capm.rolling(40, step=step).beta(market)
    if step == 7:
        expected_dates = all_betas.index[::7]
    else:
        pandas_freq = "ME" if step == "M" else "W-FRI"
        expected_dates = all_betas.index.to_series().resample(pandas_freq).max()
    assert stepped_betas.index.tolist() == list(expected_dates)
    assert_close(stepped_betas, all_betas.loc[stepped_betas.index])


def test_result_has_the_sorted_asset_index_when_holidays_differ():
    returns, market = simulate_returns(100)
    reversed_returns = returns.drop(market.index[[30, 42]])[::-1]
    betas = reversed_returns.capm.rolling(20).beta(market.drop(market.index[60]))
    assert betas.index.equals(reversed_returns.index[::-1])
    assert_close(betas.loc[market.index[60]], betas.loc[market.index[59]])
    assert len(reversed_returns.capm.rolling(20, step="M").beta(market)) == 5


def test_ewm_matches_pandas_and_weighted_least_squares():
    returns, market = simulate_returns(150, missing_fraction=0.1)
    asset, factors = returns["s2"], simulate_factors(market)
    paired_market = market.where(asset.notna())
    covariance = asset.ewm(halflife=20, min_periods=10).cov(paired_market)
    variance = paired_market.ewm(halflife=20, min_periods=10).var()
    assert_close(asset.capm.ewm(20, min_periods=10).beta(market), covariance / variance)

    weights = 0.5 ** ((market.index[-1] - market.index).days.to_numpy() / 28)
    design = sm.add_constant(pd.concat([market, factors], axis=1))
    reference = sm.WLS(asset, design, weights, missing="drop").fit()
    row = asset.capm.ewm("4W").summary(market, factors=factors).iloc[-1]
    expected = [*reference.params[:2], reference.rsquared, reference.nobs]
    assert_close(row[["alpha", "beta", "r2", "n"]], expected)

    # The standard error uses the effective sample size, minus the four coefficients.
    valid_weights = weights[asset.notna()]
    effective_size = valid_weights.sum() ** 2 / (valid_weights**2).sum()
    correction = (reference.df_resid / (effective_size - 4)) ** 0.5
    assert_close(row["beta_se"], reference.bse.iloc[1] * correction)


INVALID_WINDOW_CALLS = {
    "one row": lambda returns, _: returns.capm.rolling(1),
    "unparsable duration": lambda returns, _: returns.capm.rolling("soon"),
    "fractional rows": lambda returns, _: returns.capm.rolling(2.5),
    "min_periods above window": lambda returns, _: returns.capm.rolling(5, min_periods=6),
    "zero halflife": lambda returns, _: returns.capm.ewm(0),
    "ewm with cov": lambda returns, market: returns.capm.ewm(5).summary(market, cov="hc1"),
    "duration without dates": lambda returns, market: (
        returns.reset_index(drop=True).capm.rolling("1Y").beta(market.to_numpy())
    ),
}


@pytest.mark.parametrize("case_name", INVALID_WINDOW_CALLS)
def test_invalid_window_raises(case_name):
    returns, market = simulate_returns(30)
    with pytest.raises(capm.CapmError):
        INVALID_WINDOW_CALLS[case_name](returns, market)
