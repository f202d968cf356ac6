"""A daily series is compounded between the dates of a table, such as first trading days."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.cases import build_panel
from tests.support.data import as_long, as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1500)
RF = pd.Series(np.linspace(1e-5, 2e-4, 1500), MARKET.index)
PRICES = (1 + RETURNS[["s0", "s1"]].assign(market=MARKET, rf=RF)).cumprod()
CLOSES = {
    "months": PRICES.groupby(PRICES.index.to_period("M")).head(1)[1:],
    "quarters": PRICES.groupby(PRICES.index.to_period("Q")).head(1)[1:],
    "mondays": PRICES[PRICES.index.day_of_week == 0],
    "irregular": PRICES.iloc[np.cumsum(np.random.default_rng(0).integers(9, 16, 100))],
}
MONTHLY_RETURNS = CLOSES["months"].pct_change().dropna()


@pytest.mark.parametrize("dates", CLOSES)
@pytest.mark.parametrize("is_daily_prices", [True, False])
@pytest.mark.parametrize("unmatched", ["compound", "pair"])
def test_prices_are_paired_with_the_daily_series_between_their_dates(
    dates, is_daily_prices, unmatched
):
    closes = CLOSES[dates]
    expected = fit_slope(closes["s0"].pct_change(), closes["market"].pct_change())
    daily, unit = (PRICES, "prices") if is_daily_prices else (PRICES.pct_change()[1:], "decimal")
    units = {"assets": "prices", "market": unit}
    assert_close(
        closes["s0"].capm.beta(daily["market"], units=units, unmatched=unmatched), expected
    )
    units = {"assets": unit, "market": "prices"}
    assert_close(
        daily["s0"].capm.beta(closes["market"], units=units, unmatched=unmatched), expected
    )


@pytest.mark.parametrize("dates", ["months", "quarters", "mondays"])
@pytest.mark.parametrize("market_form", ["returns", "excess", "prices"])
def test_returns_are_paired_with_the_market_and_rf_between_their_dates(dates, market_form):
    returns = CLOSES[dates].pct_change().dropna()
    market, units = {
        "returns": (MARKET, None),
        "excess": ((MARKET - RF).rename("Mkt-RF"), None),
        "prices": (PRICES["market"], {"market": "prices"}),
    }[market_form]
    excess = returns[1:].sub(returns["rf"][1:], axis=0)
    beta, alpha = np.polyfit(excess["market"], excess["s0"], 1)
    period_count = {"months": 12, "quarters": 4, "mondays": 52}[dates]
    panel = build_panel(as_long(returns[["s0", "s1"]], returns["market"]))
    for accessor in (returns[["s0", "s1"]].capm, panel):
        summary = accessor.summary(market, RF, units=units, unmatched="compound")
        assert_close(
            summary.loc["s0", ["beta", "alpha_annual", "n"]].astype(float),
            [beta, (1 + alpha) ** period_count - 1, len(excess)],
        )


def test_return_after_an_absent_row_is_left_out():
    index = MONTHLY_RETURNS.index
    kept = MONTHLY_RETURNS.drop(index[[0, 20, 21]])
    beta = MONTHLY_RETURNS["s0"].drop(index[20]).capm.beta(MARKET, unmatched="compound")
    assert_close(beta, fit_slope(kept["s0"], kept["market"]))


def test_start_keeps_only_periods_that_begin_on_or_after_it():
    kept = MONTHLY_RETURNS["2016-04":]
    beta = MONTHLY_RETURNS["s0"].capm.beta(MARKET, unmatched="compound", start="2016-03-01")
    assert_close(beta, fit_slope(kept["s0"], kept["market"]))


def test_annual_rate_is_the_quote_at_the_previous_close():
    quotes = RF * 252
    rf = ((1 + quotes[MONTHLY_RETURNS.index]) ** (1 / 12) - 1).shift()
    excess = MONTHLY_RETURNS.sub(rf, axis=0).dropna()
    _, expected = np.polyfit(excess["market"], excess["s0"], 1)
    alpha = MONTHLY_RETURNS["s0"].capm.alpha(MARKET, rf_annual=quotes, unmatched="compound")
    assert_close(alpha, expected)


def test_windows_equal_pandas_with_or_without_later_rows():
    stock, market = MONTHLY_RETURNS["s0"], MONTHLY_RETURNS["market"][1:]
    expected = stock.rolling(24).cov(market) / market.rolling(24).var()
    for end in (stock.index[40], stock.index[-1]):
        betas = stock[:end].capm.rolling(24).beta(MARKET[:end], unmatched="compound")
        assert_close(betas, expected[:end])


def test_panel_whose_assets_close_on_different_days_raises_an_error():
    table = as_long(MONTHLY_RETURNS[["s0", "s1"]], MONTHLY_RETURNS["market"])
    table.loc[table["id"] == "s1", "date"] += pd.Timedelta(days=14)
    with expect_error(contains=["several dates in one monthly period"]):
        build_panel(table).beta(MARKET, unmatched="compound")


def test_factor_of_calendar_months_raises_an_error():
    factor = RETURNS["s1"].resample("ME").sum()
    with expect_error(contains=["Use daily data for a factor"]):
        MONTHLY_RETURNS["s0"].capm.beta(MARKET, factors=factor, unmatched="compound")


@pytest.mark.parametrize("options", [{}, {"freq": "M"}])
@pytest.mark.parametrize("is_prices", [True, False])
def test_advice_leads_to_the_closes_on_their_own_dates(options, is_prices):
    stock = (CLOSES["months"] if is_prices else MONTHLY_RETURNS)["s0"]
    options = {**options, "units": {"assets": "prices"} if is_prices else None}
    with pytest.raises(capm.CapmError) as raised:
        stock.capm.beta(MARKET, **options)
    (fix,) = [fix for fix in raised.value.fixes if fix.value == "compound"]
    kept = MONTHLY_RETURNS if is_prices else MONTHLY_RETURNS[1:]
    beta = stock.capm.beta(MARKET, **fix.applied_to(options))
    assert_close(beta, fit_slope(kept["s0"], kept["market"]))


def test_advice_leads_back_to_calendar_months():
    returns = as_prices(RETURNS.assign(market=MARKET)).resample("MS").last().pct_change()[1:-1]
    with pytest.raises(capm.CapmError) as raised:
        returns["s0"].capm.beta(MARKET, unmatched="compound")
    options = raised.value.fixes[0].applied_to({"unmatched": "compound"})
    beta = returns["s0"].capm.beta(MARKET, **options)
    assert_close(beta, fit_slope(returns["s0"], returns["market"]))
