"""The beta forecast, against a direct implementation of the formula in the manual."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from pandas_capm.analysis.forecast_formula import ERROR_DEGREES_OF_FREEDOM, compute_error_quantile
from tests.support import programs
from tests.support.data import as_long, as_prices, assert_close, simulate_rates, simulate_returns
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(700, 4, missing_fraction=0.03)
# Zero returns and one jump exercise the terms for thin trading and for clipping.
RETURNS["s0"] = RETURNS["s0"].mask(RETURNS["s0"].abs() < 0.002, 0.0)
RETURNS.iloc[-30, 1] = 0.14
# The raw slope replaces the forecast of "s4" in part, and of "s5" entirely.
RETURNS["s4"] = RETURNS["s2"] - 1.8 * MARKET
RETURNS["s5"] = RETURNS["s2"] - 5 * MARKET
RF = simulate_rates(MARKET)


def compute_reference_forecast(returns, market, rf, interval):
    """Return one asset's forecast, and the lower and upper bounds of its interval."""
    row_age = pd.Series(np.arange(len(returns))[::-1], returns.index)
    # The formula takes excess returns in percent.
    asset_excess = 100 * (returns - rf)
    is_valid = asset_excess.notna()
    market_excess = (100 * (market - rf)).where(is_valid)

    def fit_wls(y, x, weights):
        return sm.WLS(y, sm.add_constant(x), weights, missing="drop").fit()

    def fit_slope(y, x, halflife):
        weights = 0.5 ** (row_age / halflife) / (x.abs() + 0.3)
        return fit_wls(y, x, weights).params.iloc[1]

    def fit_winsorized_slope(y, x, halflife):
        winsorized = y.clip(np.minimum(-2 * x, 4 * x), np.maximum(-2 * x, 4 * x))
        return fit_slope(winsorized, x, halflife)

    def compute_ewm_mean(values, halflife):
        return values.where(is_valid).ewm(halflife=halflife).mean().iloc[-1]

    def compute_ewm_variance(values, halflife):
        return compute_ewm_mean(values**2, halflife) - compute_ewm_mean(values, halflife) ** 2

    def compute_r2(halflife):
        return fit_wls(asset_excess, market_excess, 0.5 ** (row_age / halflife)).rsquared

    def sum_five_days(values):
        return values.rolling(5, 1).sum().where(is_valid)

    daily_slope = fit_winsorized_slope(asset_excess, market_excess, 168)
    weekly_slope = fit_winsorized_slope(
        sum_five_days(asset_excess), sum_five_days(market_excess), 63
    )
    slope = 0.7 * daily_slope + 0.3 * weekly_slope

    asset_variance = compute_ewm_variance(asset_excess, 63)
    total_variance = asset_variance + compute_ewm_variance(market_excess, 63)
    residual_fraction = (1 - compute_r2(63)) * asset_variance / total_variance

    absolute_returns = (100 * returns).abs().clip(upper=10)
    long_volatility = compute_ewm_mean(absolute_returns, 168)
    short_volatility = compute_ewm_mean(absolute_returns, 21)
    volatility_trend = (short_volatility - long_volatility) / (short_volatility + long_volatility)
    zero_fraction = compute_ewm_mean((returns == 0).astype(float), 63)
    sign_agreement = compute_ewm_mean(np.sign(returns * market_excess), 63)
    target = long_volatility**0.75 * (0.65 * np.exp(-10 * zero_fraction) + sign_agreement)
    momentum = compute_ewm_mean((asset_excess - market_excess).clip(-10, 10), 63)

    target_adjustment = 0.4 * residual_fraction * np.clip(target - slope, -0.5, 0.5)
    trend_adjustment = residual_fraction * (0.85 * volatility_trend * slope + 0.35 * momentum)
    forecast = slope + target_adjustment + trend_adjustment

    raw_slope = fit_slope(asset_excess, market_excess, 168)
    residual_variance = (1 - compute_r2(168)) * compute_ewm_variance(asset_excess, 168)
    noise_ratio = residual_variance / compute_ewm_variance(market_excess, 168)
    weights = 0.5 ** (row_age[is_valid] / 168)
    slope_variance = noise_ratio * (weights**2).sum() / weights.sum() ** 2
    z_score = abs(daily_slope - raw_slope + target_adjustment) / slope_variance**0.5
    forecast += np.clip((z_score - 2) / 4, 0, 1) * (raw_slope - forecast)

    variance = (
        slope_variance
        + noise_ratio / 252
        + 0.03 * (1 - compute_r2(168)) ** 0.5 * abs(forecast) * (1 + abs(forecast - 1))
        + 0.35 * (forecast - raw_slope) ** 2
        + 0.01**2
    )
    return [forecast, *stats.t.interval(interval, 7, forecast, variance**0.5)]


@pytest.mark.parametrize("interval", [0.5, 0.8, 0.95])
def test_forecast_matches_the_formula_in_every_layout_and_unit(interval):
    expected = [compute_reference_forecast(RETURNS[name], MARKET, RF, interval) for name in RETURNS]
    assert_close(RETURNS.capm.forecast(MARKET, RF, interval=interval), expected)

    table = as_long(RETURNS, MARKET, rf=RF).sample(frac=1, random_state=0)
    assert_close(table.capm.panel("id", "date", "ret").forecast(interval=interval), expected)

    from_percent = (100 * RETURNS).capm.forecast(
        100 * MARKET, 100 * RF, units="percent", interval=interval
    )
    assert_close(from_percent, expected)

    from_excess = RETURNS.sub(RF, axis=0).capm.forecast(MARKET, RF, excess=True, interval=interval)
    assert_close(from_excess, expected)

    assert_close(RETURNS["s2"].capm.forecast(MARKET, RF), expected[2][0])


def test_absent_market_date_is_handled_the_same_in_long_and_wide_tables():
    market = MARKET.drop(MARKET.index[-10])
    table = as_long(RETURNS, MARKET, keep_missing=True).drop(columns="mkt")
    actual = table.capm.panel("id", "date", "ret").forecast(market)
    assert_close(actual, RETURNS.capm.forecast(market))


@pytest.mark.parametrize("leverage", [1, 3, 4.2, -2, -3])
@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-6), (0.0005, 0.01)])
def test_index_fund_forecast_equals_its_leverage(leverage, noise, tolerance):
    fund = leverage * MARKET + np.random.default_rng(9).normal(0, noise, len(MARKET))
    forecast, low, high = fund.capm.forecast(MARKET, interval=0.8).iloc[0]
    assert forecast == pytest.approx(leverage, abs=tolerance)
    assert low < leverage < high
    assert high - low < 0.1 * (1 + abs(leverage))


def test_min_obs_counts_the_entire_sample():
    with expect_warning(contains=["'s3'"]):
        forecasts = RETURNS.capm.forecast(MARKET, min_obs=600)
    assert forecasts.index[forecasts.isna()].tolist() == ["s3"]


def test_short_history_gives_nan_and_very_old_rows_have_no_effect():
    assert RETURNS[:50].capm.forecast(MARKET, interval=0.8).isna().all(axis=None)
    returns, market = simulate_returns(26_000, 1)
    assert_close(returns.capm.forecast(market), returns[-12_000:].capm.forecast(market))


def test_three_returns_after_years_of_missing_values_give_nan():
    returns, market = simulate_returns(1500, 2)
    returns.iloc[400:-3, 0] = np.nan
    with expect_warning(contains=["forecast", "'s0'"], fixes=[]):
        assert returns.capm.forecast(market).isna().tolist() == [True, False]


def test_finding_raises_only_if_it_changes_the_forecast():
    prices, market_prices = map(as_prices, simulate_returns(4000, 1))
    expected = prices.capm.forecast(market_prices, units="prices")
    old_split_prices = prices.copy()
    old_split_prices.iloc[:100] *= 4
    assert_close(old_split_prices.capm.forecast(market_prices, units="prices"), expected, rtol=1e-4)

    recently_frozen_prices = prices.copy()
    recently_frozen_prices.iloc[-40:] = prices.iloc[-41, 0]
    with expect_error(kind="frozen"):
        recently_frozen_prices.capm.forecast(market_prices, units="prices")


def test_panel_asset_that_ends_early_is_forecast_from_its_last_date():
    table = as_long(RETURNS, MARKET, keep_missing=True).drop(columns="mkt")
    table = table.query("id != 's1' or date < '2016-06-01'")
    with expect_warning(contains=["'s1'", "2016-05-31"]):
        forecasts = table.capm.panel("id", "date", "ret").forecast(MARKET)
    expected, _, _ = compute_reference_forecast(
        RETURNS["s1"][:"2016-05"], MARKET[:"2016-05"], 0, 0.8
    )
    assert_close(forecasts["s1"], expected)


@pytest.mark.parametrize("interval", [80, 1, 0, True, "80%"])
def test_interval_must_be_a_probability(interval):
    for call in (RETURNS.capm.forecast, RETURNS.capm.backtest):
        with expect_error(subject="interval", contains=["0.8"]):
            call(MARKET, interval=interval)


@pytest.mark.parametrize("flags", [[], ["--freq", "M"], ["--preset", "1Y D"]])
def test_cli_and_report_show_the_daily_forecast(tmp_path, flags):
    returns, market = simulate_returns(400, 2)
    prices_path, report_path = tmp_path / "prices.csv", tmp_path / "beta.xlsx"
    as_prices(returns.assign(INDEX=market)).to_csv(prices_path)
    expected = [
        compute_reference_forecast(returns[name][1:], market[1:], 0, 0.8) for name in returns
    ]

    result = programs.run_capm("beta", prices_path, "--market", "INDEX", "--format", "csv", *flags)
    printed = pd.read_csv(io.StringIO(result.stdout)).filter(like="forecast")
    assert_close(printed, [[], []] if "M" in flags else expected)

    programs.run_capm("report", prices_path, "--market", "INDEX", "-o", report_path, *flags)
    sheet = openpyxl.load_workbook(report_path)["Summary"]
    header, *rows = sheet.iter_rows(min_row=4, max_row=6, values_only=True)
    first_column = header.index("Forecast beta")
    assert_close([row[first_column : first_column + 3] for row in rows], expected)


@pytest.mark.parametrize("probability", [0.8, 0.95])
def test_error_quantile_matches_scipy(probability):
    _, expected = stats.t.interval(probability, ERROR_DEGREES_OF_FREEDOM)
    assert compute_error_quantile(probability) == pytest.approx(expected, rel=1e-9)
