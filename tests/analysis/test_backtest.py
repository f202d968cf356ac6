"""The backtest, which scores each estimator against the next year's realized beta."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import assert_close, read_dated_csv, read_panel_prices, simulate_returns


def find_forecast_rows(dates):
    """Return the quarter-end rows that have two years of history and one year of later data."""
    return [
        row_index
        for row_index in range(503, len(dates) - 252)
        if dates[row_index].quarter != dates[row_index + 1].quarter
    ]


def fit_realized_betas(returns, market, forecast_row):
    """Return the OLS betas over the 252 rows after `forecast_row`."""
    next_year = slice(forecast_row + 1, forecast_row + 253)
    return pd.Series(np.polyfit(market[next_year], returns[next_year], 1)[0], returns.columns)


def test_backtest_uses_only_data_available_on_each_forecast_date():
    returns, market = simulate_returns(1000, 4)
    scores = returns.capm.backtest(market)
    predictors = {
        "ols": lambda history: history[-252:].capm.beta(market),
        "welch": lambda history: history.capm.beta(market, method="welch"),
        "forecast": lambda history: history.capm.forecast(market),
        "60 months": lambda history: history.capm.beta(market, freq="M"),
    }
    for name, predict in predictors.items():
        errors = np.array(
            [
                predict(returns[: row_index + 1]) - fit_realized_betas(returns, market, row_index)
                for row_index in find_forecast_rows(market.index)
            ]
        )
        expected = [np.sqrt((errors**2).mean()), np.abs(errors).mean(), errors.mean(), errors.size]
        assert_close(scores.loc[name, :"n"], expected)


def test_coverage_is_the_fraction_of_realized_betas_inside_the_interval():
    returns, market = simulate_returns(1000, 12)
    is_covered = []
    for row_index in find_forecast_rows(market.index):
        forecast = returns[: row_index + 1].capm.forecast(market, interval=0.5)
        realized_betas = fit_realized_betas(returns, market, row_index)
        is_covered.append(realized_betas.between(forecast["low"], forecast["high"]))
    scores = returns.capm.backtest(market, interval=0.5)
    assert_close(scores.loc["forecast", "coverage"], np.mean(is_covered))


@pytest.mark.parametrize(
    ("panel_name", "expected_rmse"),
    [
        ("sp500_2000_2012", [0.651, 0.333, 0.338, 0.321, 0.302]),
        ("sp500_2013_2018", [0.441, 0.288, 0.286, 0.288, 0.273]),
    ],
)
@pytest.mark.slow
def test_backtest_matches_an_independent_implementation(panel_name, expected_rmse):
    prices, market_prices = read_panel_prices(panel_name)
    rmse = prices.capm.backtest(market_prices, units="prices")["rmse"]
    estimator_names = ["60 months", "104 weeks, adjusted", "ols", "vasicek", "welch"]
    assert_close(rmse[estimator_names], expected_rmse, rtol=0.011)
    assert rmse["forecast"] < 0.95 * rmse["welch"]


@pytest.mark.slow
def test_forecast_outperforms_welch_on_held_out_stocks():
    prices = read_dated_csv("panels/us_all_2000_2019/prices.csv.gz")
    market_prices = read_dated_csv("panels/us_all_2000_2019/index.csv")["GSPC"]
    held_out_tickers = sorted(prices)[1::4]
    scores = prices[held_out_tickers].capm.backtest(market_prices, units="prices")
    assert scores.loc["forecast", "rmse"] < 0.95 * scores.loc["welch", "rmse"]
    assert 0.75 < scores.loc["forecast", "coverage"] < 0.85


@pytest.mark.parametrize("leverage", [-3, -1, 2, 3])
@pytest.mark.slow
def test_interval_covers_leveraged_funds_of_real_stocks(leverage):
    prices, market_prices = read_panel_prices("sp500_2000_2012")
    returns = (prices / prices.shift() - 1).clip(-0.3, 0.3)
    # Each fund holds every 60th stock, about ten in all.
    funds = pd.DataFrame({index: returns.iloc[:, index::60].mean(axis=1) for index in range(60)})
    scores = (leverage * funds).capm.backtest(market_prices.pct_change(), accept="all")
    assert scores.loc["forecast", "coverage"] > 0.75
    assert abs(scores.loc["forecast", "bias"]) < 0.1 * abs(leverage)
