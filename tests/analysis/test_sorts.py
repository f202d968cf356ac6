"""Portfolios sorted on beta, against a direct loop over the dates."""

import numpy as np
import pandas as pd
import pytest

from tests.analysis.cross_section import (
    EXCESS_RETURNS,
    MARKET,
    REGRESSORS,
    RETURNS,
    RF,
    iter_layouts,
)
from tests.support.data import as_long, as_prices, assert_close, simulate_returns
from tests.support.diagnostics import expect_error, expect_warning

MARKET_CAPS = as_prices(RETURNS.fillna(0)) * np.arange(1, 24)


def compute_portfolio_returns(returns, betas, portfolio_count, weights):
    """Return the weighted mean return of each beta quantile, and the low-minus-high spread."""
    returns_by_date = {}
    for date, asset_returns in returns.iterrows():
        columns = {"return": asset_returns, "beta": betas.loc[date], "weight": weights.loc[date]}
        assets = pd.concat(columns, axis=1).dropna()
        if len(assets) >= portfolio_count:
            quantiles = pd.qcut(assets["beta"].rank(), portfolio_count, labels=False)
            returns_by_date[date] = [
                np.average(members["return"], weights=members["weight"])
                for _, members in assets.groupby(quantiles)
            ]
    portfolios = pd.DataFrame(returns_by_date).T.reindex(returns.index)
    return portfolios.assign(spread=portfolios[0] - portfolios[portfolio_count - 1])


def compute_rolling_beta(asset):
    paired_market = REGRESSORS["index"].where(asset.notna())
    return asset.rolling(24, 20).cov(paired_market) / paired_market.rolling(24, 20).var()


@pytest.mark.parametrize("portfolio_count", [2, 5])
@pytest.mark.parametrize("is_value_weighted", [False, True])
def test_sort_uses_betas_and_weights_of_the_previous_period(portfolio_count, is_value_weighted):
    if is_value_weighted:
        weights = MARKET_CAPS.iloc[::-1, ::-1]  # Reversed, to test alignment by label.
        lagged_weights = MARKET_CAPS.shift()
    else:
        weights = None
        lagged_weights = pd.DataFrame(1.0, RETURNS.index, RETURNS.columns)
    lagged_betas = EXCESS_RETURNS.apply(compute_rolling_beta).shift()
    expected = compute_portfolio_returns(RETURNS, lagged_betas, portfolio_count, lagged_weights)
    for accessor, market in iter_layouts():
        actual = accessor.rolling(24, 20).sort(market, RF, n=portfolio_count, weights=weights)
        assert_close(actual, expected)
    if is_value_weighted:
        table = as_long(RETURNS, MARKET, keep_missing=True)
        table["cap"] = MARKET_CAPS.to_numpy().T.ravel()
        panel = table.sample(frac=1, random_state=1).capm.panel("id", "date", "ret")
        assert_close(panel.rolling(24, 20).sort(rf=RF, n=portfolio_count, weights="cap"), expected)


def test_monthly_step_applies_month_end_betas_and_weights_to_the_next_month():
    returns, market = simulate_returns(200, 9)
    monthly_caps = as_prices(returns).resample("ME").last()

    def broadcast_to_next_month(monthly_values):
        lagged_values = monthly_values.to_period("M").shift()
        return lagged_values.reindex(returns.index.to_period("M")).set_axis(returns.index)

    daily_betas = returns.rolling(30).cov(market).div(market.rolling(30).var(), axis=0)
    lagged_betas = broadcast_to_next_month(daily_betas.resample("ME").last())
    lagged_caps = broadcast_to_next_month(monthly_caps)
    expected = compute_portfolio_returns(returns, lagged_betas, 3, lagged_caps)
    period_caps = monthly_caps.to_period("M")
    for weights in (monthly_caps, period_caps, period_caps.to_timestamp()):
        actual = returns.capm.rolling(30, step="M").sort(market, n=3, weights=weights)
        assert_close(actual, expected)


@pytest.mark.parametrize("method", ["ols", "dimson", "scholes-williams", "vasicek", "downside"])
def test_later_data_do_not_change_earlier_portfolio_returns(method):
    full_result = RETURNS.capm.rolling(24).sort(MARKET, method=method)
    truncated_result = RETURNS[:60].capm.rolling(24).sort(MARKET, method=method)
    assert truncated_result.count().min() > 20
    assert_close(truncated_result, full_result[:60])


def test_weekly_weights_labeled_sunday_are_friday_values():
    prices, market_prices = map(as_prices, simulate_returns(300, 6))
    rolling = prices.capm.rolling(20)
    options = {"n": 2, "units": "prices", "freq": "W"}
    expected = rolling.sort(market_prices, weights=prices.resample("W-FRI").last(), **options)
    actual = rolling.sort(market_prices, weights=prices.resample("W-SUN").last(), **options)
    assert_close(actual, expected)


def test_rf_is_subtracted_from_sorted_portfolios_exactly_once():
    portfolios = RETURNS.capm.rolling(24).sort(MARKET, RF)
    alphas = portfolios.capm.alpha(MARKET, RF)
    assert_close(alphas["low-high"], alphas[1] - alphas[5])
    excess_portfolios = EXCESS_RETURNS.capm.rolling(24).sort(MARKET, RF, excess=True)
    assert_close(excess_portfolios.capm.alpha(MARKET, RF), alphas)

    # With one asset in each portfolio, log returns pass through unchanged.
    log_returns = np.log1p(RETURNS)
    log_portfolios = log_returns.capm.rolling(24).sort(np.log1p(MARKET), units="log", n=23).dropna()
    expected = np.sort(log_returns.loc[log_portfolios.index])
    assert_close(np.sort(log_portfolios.iloc[:, :-1]), expected)


def test_only_an_impossible_return_is_omitted_from_sort_and_fama_macbeth():
    returns, market = simulate_returns(200, 10)
    anomalous_returns, masked_returns = returns.copy(), returns.copy()
    anomalous_returns.iloc[-1, :3] = [99, -1.5, -0.75]
    masked_returns.iloc[-1, :3] = [np.nan, np.nan, -0.75]
    for method_name in ("sort", "fama_macbeth"):
        with expect_warning(kind="scale", contains=["'s0'"]):
            actual = getattr(anomalous_returns.capm.rolling(60), method_name)(market)
        expected = getattr(masked_returns.capm.rolling(60), method_name)(market, accept="all")
        assert_close(actual, expected)


def test_possible_split_stays_in_the_portfolio_that_held_it():
    returns, market = simulate_returns(200, 10)
    returns.iloc[-1, 0] = -0.75
    with expect_warning(kind="split", contains=["'s0'", "kept"]):
        actual = as_prices(returns).capm.rolling(60).sort(as_prices(market), units="prices", n=2)
    assert_close(actual.iloc[-1, :2].mean(), returns.iloc[-1].mean())
    assert "kept" in " ".join(actual.attrs["assumptions"].values())


# The options of sort(), and the criteria for `expect_error`.
INVALID_OPTIONS = {
    "more portfolios than assets": ({"n": 24}, {"contains": ["24"], "fixes": [("n", 23)]}),
    "one portfolio": ({"n": 1}, {"subject": "n", "contains": ["2"]}),
    "asset without weights": ({"weights": MARKET_CAPS.drop(columns="s4")}, {"contains": ["'s4'"]}),
    "negative weights": ({"weights": -MARKET_CAPS}, {"contains": ["'s0'", "-99.2722"]}),
    "weights end early": (
        {"weights": MARKET_CAPS[:50]},
        {"contains": ["weights", "2015-01-31"], "fixes": [("as_of", "2019-02-28")]},
    ),
    "weights outside the sample": (
        {"weights": MARKET_CAPS.shift(200, "ME")},
        {"contains": ["weights", "2031-09-30", "2039-02-28"]},
    ),
    "column name in a wide table": (
        {"weights": "s0"},
        {"subject": "weights", "contains": ["panel"]},
    ),
}


@pytest.mark.parametrize("case_name", INVALID_OPTIONS)
def test_error_identifies_the_invalid_sort_option(case_name):
    options, criteria = INVALID_OPTIONS[case_name]
    with expect_error(**criteria):
        RETURNS.capm.rolling(24).sort(MARKET, **options)


def test_weights_after_as_of_do_not_change_how_earlier_weights_are_dated():
    returns, market = simulate_returns(300, 9)
    daily_caps = as_prices(returns)
    monthly_caps = daily_caps[:"2015-08"].resample("MS").last()
    mixed_caps = pd.concat([monthly_caps, daily_caps["2015-09":]])
    windows, options = returns.capm.rolling(30), {"n": 3, "as_of": "2015-08-31"}
    expected = windows.sort(market, weights=monthly_caps, **options)
    assert_close(windows.sort(market, weights=mixed_caps, **options), expected)


def test_asset_without_a_return_at_formation_joins_by_the_same_breakpoints():
    returns, market = simulate_returns(200, 9)
    betas = returns[:"2015-04"][-30:].apply(market.cov)
    second_asset = betas.sort_values().index[1]
    returns.loc["2015-05-01":"2015-05-12", second_asset] = np.nan
    quantiles = pd.qcut(betas.drop(second_asset).rank(), 3, labels=False)
    quantiles[second_asset] = 0
    expected = returns.loc["2015-05"].T.groupby(quantiles).mean().T
    actual = returns.capm.rolling(30, step="M").sort(market, n=3).loc["2015-05", [1, 2, 3]]
    assert_close(actual, expected)
