"""Rows that were filtered, sampled or grouped before the call."""

import numpy as np
import pandas as pd
import pytest

from tests.support.cases import build_panel
from tests.support.data import as_long, as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1500)


@pytest.mark.parametrize(
    "stock",
    [
        RETURNS["s0"][RETURNS.index.day_of_week == 2],
        RETURNS["s0"][MARKET < 0],
        RETURNS["s0"].sample(200, random_state=0),
    ],
    ids=["weekday", "condition", "sample"],
)
def test_advice_pairs_selected_rows(stock):
    with expect_error(contains=['unmatched="pair" if the rows were selected']):
        stock.capm.beta(MARKET)
    expected = fit_slope(stock, MARKET[stock.index])
    assert_close(stock.capm.beta(MARKET, unmatched="pair"), expected)
    assert_close(RETURNS["s0"].capm.beta(MARKET[stock.index], unmatched="pair"), expected)


def test_monthly_prices_dated_on_first_trading_days_have_a_fix_for_each_reading():
    prices = as_prices(RETURNS[["s0"]].assign(market=MARKET))[:"2019"]
    months = prices.groupby(prices.index.to_period("M"))
    first_closes = months.head(1)
    last_closes = months.last().set_axis(first_closes.index)
    for table, fix_index in [(last_closes, 0), (first_closes, 1)]:
        with expect_error(fixes=[("freq", "M"), ("unmatched", "compound")]) as raised:
            table["s0"].capm.beta(prices["market"], units="prices")
        options = raised.value.fixes[fix_index].applied_to({"units": "prices"})
        expected = fit_slope(table["s0"].pct_change(), table["market"].pct_change())
        assert_close(table["s0"].capm.beta(prices["market"], **options), expected)
        fit = table["s0"].capm.fit(prices["market"], **options)
        assert "monthly" in fit.assumptions["Frequency"]


@pytest.mark.parametrize("layout", ["frame", "series", "panel"])
@pytest.mark.parametrize("is_weekly", [True, False], ids=["mondays", "month_ends"])
def test_annual_figures_of_selected_rows_require_periods_per_year(layout, is_weekly):
    is_selected = RETURNS.index.day_of_week == 0 if is_weekly else RETURNS.index.is_month_end
    stock, market = RETURNS.loc[is_selected, ["s0"]], MARKET[is_selected]
    accessor, argument = {
        "frame": (stock.assign(mkt=market).capm, "mkt"),
        "series": (stock["s0"].capm, market),
        "panel": (build_panel(as_long(stock, market)), "mkt"),
    }[layout]
    beta = fit_slope(stock["s0"], market)
    assert_close(accessor.beta(argument, unmatched="pair"), beta)
    for options in ({"rf_annual": 0.03}, {"annualize": True}):
        with expect_error(contains=["selected rows", "periods_per_year=252"]):
            accessor.alpha(argument, unmatched="pair", **options)
    rf = 1.03 ** (1 / 252) - 1
    expected = stock["s0"].mean() - rf - beta * (market.mean() - rf)
    alpha = accessor.alpha(argument, rf_annual=0.03, unmatched="pair", periods_per_year=252)
    assert_close(alpha, expected)


def test_daily_rf_shows_that_selected_rows_are_daily():
    mondays = RETURNS[["s0"]].assign(mkt=MARKET)[RETURNS.index.day_of_week == 0]
    rf = pd.Series(1e-4, RETURNS.index)
    _, alpha = np.polyfit(mondays["mkt"] - 1e-4, mondays["s0"] - 1e-4, 1)
    annual_alpha = mondays.capm.alpha("mkt", rf, unmatched="pair", annualize=True)
    assert_close(annual_alpha, (1 + alpha) ** 252 - 1)


def test_results_per_date_keep_the_constant_levels():
    stacked = RETURNS.rename_axis(index="date", columns="ticker").stack()
    groups = stacked.groupby("ticker", group_keys=False)
    betas = groups.apply(lambda group: group.capm.rolling(60).beta(MARKET))
    assert_close(betas.unstack(), RETURNS.capm.rolling(60).beta(MARKET))


def test_panel_on_index_levels_keeps_the_index():
    table = as_long(RETURNS, MARKET).set_index(["date", "id"])
    assert build_panel(table).rolling(60).beta("mkt").index.equals(table.index)
