"""Residuals, hedged returns and portfolios on windows, against pandas and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    fit_slope,
    simulate_factors,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(130, 4, missing_fraction=0.05)
RF, FACTORS = simulate_rates(MARKET), simulate_factors(MARKET)
WEIGHTS = {"s0": 0.6, "s2": 0.3}
WINDOWS = {
    "rolling": lambda data: data.rolling(30, min_periods=20),
    "expanding": lambda data: data.expanding(min_periods=20),
    "ewm": lambda data: data.ewm(halflife=15, min_periods=20),
}
METHODS = ["ols", "blume", "vasicek", "dimson", "scholes-williams", "huber", "welch", "downside"]


def compute_lines(window_name="rolling", returns=RETURNS):
    """Return pandas' alpha and beta of each asset, dated at the end of each window."""
    create_window = WINDOWS[window_name]
    alphas, betas = {}, {}
    for name, asset in returns.sub(RF, axis=0).items():
        market = (MARKET - RF).where(asset.notna())
        betas[name] = create_window(asset).cov(market) / create_window(market).var()
        alphas[name] = create_window(asset).mean() - betas[name] * create_window(market).mean()
    return pd.DataFrame(alphas), pd.DataFrame(betas)


def call_in_each_layout(call):
    """Yield the result of `call(accessor, market)` for each layout, as a wide table."""
    yield call(RETURNS.capm, MARKET)
    yield call(RETURNS.assign(index=MARKET).iloc[:, ::-1].capm, "index")[RETURNS.columns]
    yield RETURNS.apply(lambda asset: call(asset.capm, MARKET))
    for keep_missing in (False, True):
        table = as_long(RETURNS, MARKET, keep_missing=keep_missing).sample(frac=1, random_state=0)
        table["result"] = call(table.capm.panel("id", "date", "ret"), "mkt")
        yield table.pivot(index="date", columns="id", values="result").reindex(RETURNS.index)


@pytest.mark.parametrize("window_name", WINDOWS)
def test_residuals_and_hedged_returns_use_the_previous_window(window_name):
    create_window = WINDOWS[window_name]
    alphas, betas = compute_lines(window_name)
    expected = RETURNS - betas.shift().mul(MARKET - RF, axis=0)
    for actual in call_in_each_layout(
        lambda data, market: create_window(data).hedged_returns(market, RF)
    ):
        assert_close(actual, expected)
    for actual in call_in_each_layout(
        lambda data, market: create_window(data).residuals(market, RF)
    ):
        assert_close(actual, expected.sub(RF, axis=0) - alphas.shift())


def test_hedge_is_held_until_the_next_step():
    _, betas = compute_lines()
    month_end_betas = betas.groupby(betas.index.to_period("M")).tail(1)
    held_betas = month_end_betas.reindex(betas.index, method="ffill").shift()
    expected = RETURNS - held_betas.mul(MARKET - RF, axis=0)
    for actual in call_in_each_layout(
        lambda data, market: data.rolling(30, 20, "M").hedged_returns(market, RF)
    ):
        assert_close(actual, expected)
    portfolio = RETURNS.capm.rolling(30, 20, "M").portfolio(WEIGHTS, MARKET, RF)
    assert_close(portfolio.beta, month_end_betas[list(WEIGHTS)] @ pd.Series(WEIGHTS))
    assert_close(portfolio.hedged_returns, expected[list(WEIGHTS)] @ pd.Series(WEIGHTS) + 0.1 * RF)


def test_factors_are_predicted_and_hedged():
    asset = RETURNS["s1"].fillna(0.001)
    design = sm.add_constant(pd.concat([MARKET - RF, FACTORS], axis=1))
    line = sm.OLS((asset - RF).iloc[60:100], design.iloc[60:100]).fit().params
    expected_residual = (asset - RF).iloc[100] - design.iloc[100] @ line
    expected_return = expected_residual + line["const"] + RF.iloc[100]

    windows = asset.capm.rolling(40)
    assert_close(windows.residuals(MARKET, RF, factors=FACTORS).iloc[100], expected_residual)
    assert_close(windows.hedged_returns(MARKET, RF, factors=FACTORS).iloc[100], expected_return)
    portfolio = windows.portfolio([1], MARKET, RF, factors=FACTORS)
    assert_close(portfolio.hedged_returns.iloc[100], expected_return)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_uses_its_own_estimates(method):
    windows = RETURNS.capm.rolling(40)
    betas = windows.beta(MARKET, RF, method=method)
    expected = RETURNS - betas.shift().mul(MARKET - RF, axis=0)
    assert_close(windows.hedged_returns(MARKET, RF, method=method), expected)
    portfolio = windows.portfolio(WEIGHTS, MARKET, RF, method=method)
    assert_close(portfolio.beta, betas[list(WEIGHTS)] @ pd.Series(WEIGHTS))

    # Shrinkage leaves the regression line unchanged.
    line_betas = windows.beta(MARKET, RF) if method in ("blume", "vasicek") else betas
    alphas = windows.alpha(MARKET, RF, method=method)
    predictions = alphas.shift() + line_betas.shift().mul(MARKET - RF, axis=0)
    if method == "downside":
        predictions[MARKET > RF] = np.nan
    residuals = windows.residuals(MARKET, RF, method=method)
    assert_close(residuals, RETURNS.sub(RF, axis=0) - predictions)


@pytest.mark.parametrize("freq", [None, "W"])
def test_prices_give_the_results_of_their_returns(freq):
    prices, market_prices = map(as_prices, simulate_returns(300, 3))
    returns, market = prices.capm.returns(freq), market_prices.capm.returns(freq)
    betas = returns.rolling(20).cov(market).div(market.rolling(20).var(), axis=0)
    expected = (returns - betas.shift().mul(market, axis=0)).dropna()
    windows, options = prices.capm.rolling(20), {"units": "prices", "freq": freq}
    assert_close(windows.hedged_returns(market_prices, **options).dropna(), expected)
    portfolio = windows.portfolio({"s1": 1}, market_prices, **options)
    assert_close(portfolio.hedged_returns.dropna(), expected["s1"])


def test_excess_returns_stay_excess_returns():
    expected = RETURNS.capm.rolling(30).hedged_returns(MARKET, RF)
    mixed_returns = RETURNS.assign(s1=RETURNS["s1"] - RF).rename(columns={"s1": "s1-RF"})
    actual = mixed_returns.capm.rolling(30).hedged_returns(MARKET, RF)
    assert_close(actual, expected.assign(s1=expected["s1"] - RF))


def test_only_residuals_are_defined_without_the_rf_of_an_excess_market():
    windows, excess_market = RETURNS.capm.rolling(30), (MARKET - 1e-4).rename("Mkt-RF")
    assert_close(windows.residuals(excess_market), windows.residuals(MARKET, 1e-4))
    with expect_error():
        windows.hedged_returns(excess_market)


@pytest.mark.parametrize("window_name", WINDOWS)
def test_portfolio_has_the_betas_known_on_each_date(window_name):
    _, betas = compute_lines(window_name)
    weights = pd.Series(WEIGHTS)
    expected_beta = betas[weights.index] @ weights - 0.2
    expected_returns = RETURNS[weights.index] @ weights - 0.2 * MARKET + 0.3 * RF
    panel = as_long(RETURNS, MARKET).sample(frac=1, random_state=0).capm.panel("id", "date", "ret")
    for accessor, market in ((RETURNS.capm, MARKET), (panel, "mkt")):
        portfolio = WINDOWS[window_name](accessor).portfolio(WEIGHTS | {"market": -0.2}, market, RF)
        assert portfolio.beta.index.equals(RETURNS.index)
        assert_close(portfolio.hedge, -expected_beta)
        assert_close(portfolio.holdings["beta"].xs("s2", level="asset"), betas["s2"])
        assert_close(portfolio.returns, expected_returns)
        hedge_returns = -expected_beta.shift() * (MARKET - RF)
        assert_close(portfolio.hedged_returns, expected_returns + hedge_returns)


def test_dated_weights_use_the_last_window_on_or_before_their_date():
    dates = pd.to_datetime(["2015-01-09", "2015-02-28", "2015-04-15"])  # The second is a Saturday.
    weights = pd.DataFrame({"s0": [1, 0.5, 0.2], "s2": [np.nan, 0.3, 0.8]}, dates)
    _, betas = compute_lines()
    known_betas = betas[weights.columns].reindex(dates, method="ffill")
    expected_beta = (weights.fillna(0) * known_betas).sum(axis=1, skipna=False)
    portfolio = RETURNS.capm.rolling(30, 20).portfolio(weights, MARKET, RF)
    assert portfolio.beta.isna().tolist() == [True, False, False]
    assert_close(portfolio.beta, expected_beta)

    next_days = expected_beta.shift(freq="D")
    held_beta = next_days.reindex(portfolio.returns.index, method="ffill")
    hedge_returns = -held_beta * (MARKET - RF).loc[held_beta.index]
    assert_close(portfolio.hedged_returns, portfolio.returns + hedge_returns)


@pytest.mark.parametrize("label_position", ["start", "end"])
def test_weight_within_a_month_does_not_use_the_return_of_that_month(label_position):
    returns, market = simulate_returns(40, 1, freq="MS" if label_position == "start" else "ME")
    betas = returns["s0"].rolling(12).cov(market) / market.rolling(12).var()
    weights = pd.DataFrame({"s0": 1.0}, pd.to_datetime(["2016-06-15", "2016-09-30", "2017-03-02"]))
    actual = returns.capm.rolling(12).portfolio(weights, market).beta
    assert_close(actual, betas.to_period("M")[["2016-05", "2016-09", "2017-02"]])


@pytest.mark.parametrize("seed", range(12))
def test_later_rows_change_no_earlier_value(seed):
    rng = np.random.default_rng(seed)
    cutoff = RETURNS.index[rng.integers(60, 125)]
    step, method = [None, 5, "W", "M", "2M", "10D"][seed % 6], rng.choice(METHODS)
    weights = pd.DataFrame(rng.uniform(size=RETURNS.shape), RETURNS.index, RETURNS.columns)
    weights = weights.where(RETURNS.notna(), 0)

    def compute_results(end):
        windows = RETURNS[:end].capm.rolling(30, step=step)
        arguments = {"market": MARKET[:end], "rf": RF[:end], "method": method}
        portfolio = windows.portfolio(weights[:end], **arguments)
        results = [windows.residuals(**arguments), windows.hedged_returns(**arguments)]
        results += [portfolio.beta, portfolio.hedged_returns, windows.sort(**arguments, n=2)]
        return pd.concat(results, axis=1, sort=True)[:cutoff]

    assert_close(compute_results(cutoff), compute_results(None))


def test_portfolio_is_unaffected_by_later_changes_to_the_data():
    returns = RETURNS.copy()
    portfolio = returns.capm.rolling(30).portfolio(WEIGHTS, MARKET)
    expected = portfolio.returns
    returns.iloc[:, 0] = 0.0
    assert_close(portfolio.returns, expected)


def test_finding_affects_only_a_portfolio_that_holds_the_asset():
    returns = RETURNS.fillna(0.001)
    returns.iloc[70:72, 2] = [-0.99, 99]
    panel = as_long(returns, MARKET).capm.panel("id", "date", "ret")
    with expect_warning(contains=["'s2'"]):
        betas = returns.capm.rolling(30).beta(MARKET)
    for accessor, market in ((returns.capm, MARKET), (panel, "mkt")):
        windows = accessor.rolling(30)
        with expect_warning(contains=["'s2'"]):
            portfolio = windows.portfolio({"s2": 1}, market)
        assert_close(portfolio.beta, betas["s2"])
        assert np.isnan(portfolio.returns.iloc[71])
        assert_close(windows.portfolio({"s1": 1}, market).beta, betas["s1"])
        assert_close(windows.portfolio({"cash": 0.5, "market": 0.5}, market).beta, 0.5)


@pytest.mark.parametrize(("step", "window_rows"), [(None, [100, 200]), ("30min", [89, 179])])
def test_intraday_weights_use_no_later_return_of_their_day(step, window_rows):
    times = pd.date_range("2024-03-04 09:30", periods=300, freq="min")
    returns, market = (data.set_axis(times) for data in simulate_returns(300, 1))
    betas = returns["s0"].rolling(60).cov(market) / market.rolling(60).var()
    weights = pd.DataFrame({"s0": [1.0, 0.5]}, times[[100, 200]])
    windows = returns.capm.rolling(60, step=step)
    portfolio = windows.portfolio(weights, market)
    assert_close(portfolio.beta, betas.iloc[window_rows] * [1.0, 0.5])
    held_weights = weights["s0"].reindex(times).ffill().shift()
    assert_close(portfolio.returns, (held_weights * returns["s0"]).dropna())
    with expect_error(contains=["time zone", "UTC"]):
        windows.portfolio(weights.tz_localize("UTC"), market)


def test_weight_during_a_halt_does_not_depend_on_whether_trading_resumes():
    returns, market = simulate_returns(300, 2)
    returns.iloc[195:205, 0] = np.nan
    weights = pd.DataFrame({"s0": 0.5, "s1": 0.5}, returns.index[[150, 200]])
    expected = np.mean([fit_slope(returns[name].iloc[101:201], market) for name in returns])
    for stop in (201, 300):
        portfolio = returns[:stop].capm.rolling(100).portfolio(weights, market[:stop])
        assert_close(portfolio.beta.iloc[-1], expected)
