"""Each asset return is paired with a market return that covers the same interval."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_long, as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import assert_contains, expect_error

RETURNS, MARKET = simulate_returns(1826)  # Business days from 2015-01-01 to 2021-12-30.
PRICES, MARKET_PRICES = as_prices(RETURNS["s2"]), as_prices(MARKET)
DATES = MARKET.index


def fit_beta_on_asset_dates(closes):
    """Return the reference beta, with the market sampled on the dates of `closes`."""
    return fit_slope(closes.pct_change(), MARKET_PRICES[closes.index].pct_change())


def select_mid_month_closes(day_of_month):
    """Return each month's last price on or before `day_of_month`."""
    candidates = PRICES[DATES.day <= day_of_month]
    return candidates.groupby(lambda date: (date.year, date.month)).tail(1)


def test_intraday_data_align_by_instant_across_time_zones():
    returns, market = simulate_returns(100)
    times = pd.date_range("2024-03-04 09:00", periods=100, freq="5min", tz="UTC")
    utc_asset = returns["s0"].set_axis(times)
    tokyo_market = market.set_axis(times.tz_convert("Asia/Tokyo"))
    assert_close(utc_asset.capm.beta(tokyo_market), fit_slope(returns["s0"], market))
    assert utc_asset.capm.summary(tokyo_market.drop(tokyo_market.index[5]))["n"].iloc[0] == 98
    with expect_error(contains=["time zone of the market"]):
        utc_asset.capm.beta(tokyo_market.tz_localize(None))


def test_years_ending_in_different_months_raise():
    returns, market = simulate_returns(20, freq="YE")
    june_returns = returns.set_axis(returns.index - pd.DateOffset(months=6))
    with expect_error(contains=["2015-06-30", "2015-12-31"], fixes=[("unmatched", "pair")]):
        june_returns.capm.beta(market)


def test_weeks_ending_on_different_weekdays_raise():
    with expect_error(contains=["2015-01-08", "2015-01-09"], fixes=[("unmatched", "pair")]):
        PRICES.capm.returns("W-THU").capm.beta(MARKET_PRICES.capm.returns("W"))


@pytest.mark.parametrize("closed_side", ["asset", "market"])
def test_each_unmatched_mode_handles_holidays_on_one_side(closed_side):
    returns, market = simulate_returns(100)
    prices = {"asset": as_prices(returns["s0"]), "market": as_prices(market)}
    prices[closed_side] = prices[closed_side].drop(market.index[[20, 50, 51]])
    asset_returns = prices["asset"].pct_change().iloc[1:]
    market_returns = prices["market"].pct_change().iloc[1:]

    # By default, the first pair after each holiday is dropped.
    fit = asset_returns.capm.fit(market_returns)
    assert_close(fit.beta(), fit_slope(asset_returns.drop(market.index[[21, 52]]), market_returns))
    assert_contains(fit.assumptions["Remarks"], "2 of 96")

    paired_beta = asset_returns.capm.beta(market_returns, unmatched="pair")
    assert_close(paired_beta, fit_slope(asset_returns, market_returns))

    common_returns = pd.DataFrame(prices).dropna().pct_change()
    compounded_beta = asset_returns.capm.beta(market_returns, unmatched="compound")
    assert_close(compounded_beta, fit_slope(common_returns["asset"], common_returns["market"]))


def test_seven_day_asset_against_a_five_day_market_requires_unmatched():
    returns, seven_day_market = simulate_returns(200, freq="D")
    market = seven_day_market[seven_day_market.index.day_of_week < 5]
    with expect_error(fixes=[("unmatched", mode) for mode in ("compound", "drop", "pair")]):
        returns.capm.beta(market)
    # Make s1 a five-day asset. Only s0 then loses its Mondays.
    returns.loc[returns.index.day_of_week > 4, "s1"] = np.nan
    betas = returns.capm.beta(market, unmatched="drop")
    assert_close(betas["s0"], fit_slope(returns["s0"], market[market.index.day_of_week > 0]))
    assert_close(betas["s1"], fit_slope(returns["s1"], market))


@pytest.mark.parametrize(
    ("weekday", "matching_freq"), [(1, "W-TUE"), (2, "W-WED"), (3, "W-THU"), (4, "W-FRI")]
)
def test_daily_side_is_sampled_on_the_weekday_of_the_weekly_side(weekday, matching_freq):
    closes = PRICES[DATES.day_of_week == weekday]
    expected = fit_beta_on_asset_dates(closes)
    assert_close(closes.capm.beta(MARKET_PRICES, freq="W", units="prices"), expected)
    assert_close(closes.pct_change().capm.beta(MARKET, freq="W"), expected)
    assert_close(PRICES.capm.beta(MARKET_PRICES[closes.index], freq="W", units="prices"), expected)
    conflicting_freq = "W-FRI" if matching_freq == "W-WED" else "W-WED"
    with expect_error(fixes=[("freq", matching_freq)]):
        closes.capm.beta(MARKET_PRICES, freq=conflicting_freq, units="prices")


def test_weekly_bars_labeled_monday_are_friday_closes():
    friday_closes = PRICES[DATES.day_of_week == 4]
    beta = friday_closes.shift(-4, "D").capm.beta(MARKET_PRICES, freq="W", units="prices")
    assert_close(beta, fit_beta_on_asset_dates(friday_closes))


@pytest.mark.parametrize("day_of_month", [10, 15, 20])
def test_mid_month_closes_align_with_a_daily_market_but_not_with_month_ends(day_of_month):
    closes = select_mid_month_closes(day_of_month)
    beta = closes.capm.beta(MARKET_PRICES, freq="M", units="prices")
    assert_close(beta, fit_beta_on_asset_dates(closes))
    first_dates = [f"{closes.index[0]:%Y-%m-%d}", "2015-01-31"]
    with expect_error(contains=first_dates, fixes=[("unmatched", "pair")]):
        closes.capm.beta(MARKET_PRICES.resample("ME").last(), units="prices")


def test_mid_month_closes_cannot_be_resampled_to_quarters():
    with expect_error(fixes=[("freq", "M")]):
        select_mid_month_closes(15).capm.beta(MARKET_PRICES, freq="Q", units="prices")


@pytest.mark.parametrize("incomplete_side", ["asset", "market", "both"])
def test_return_across_months_of_absent_rows_is_dropped(incomplete_side):
    is_present = (DATES <= "2020-01-10") | (DATES >= "2020-08-03")
    prices = PRICES if incomplete_side == "market" else PRICES[is_present]
    market_prices = MARKET_PRICES if incomplete_side == "asset" else MARKET_PRICES[is_present]

    daily_returns = RETURNS["s2"][is_present].drop(DATES[0]).drop("2020-08-03")
    assert_close(prices.capm.beta(market_prices, units="prices"), fit_slope(daily_returns, MARKET))

    monthly_returns = PRICES.capm.returns("M")
    complete_months = monthly_returns.drop(monthly_returns["2020-01":"2020-08"].index)
    expected = fit_slope(complete_months, MARKET_PRICES.capm.returns("M"))
    assert_close(prices.capm.beta(market_prices, freq="M", units="prices"), expected)


@pytest.mark.parametrize("early_freq", ["W-FRI", "BME"])
def test_lower_frequency_rows_before_daily_rows_are_dropped(early_freq):
    prices = pd.concat([PRICES, MARKET_PRICES], axis=1)
    early_prices = prices[:"2018-08-31"].resample(early_freq).last()
    mixed_prices = pd.concat([early_prices, prices["2018-09":]])
    expected = fit_slope(RETURNS["s2"]["2018-09":], MARKET)
    assert_close(mixed_prices.capm.beta("index", units="prices"), [expected])


def test_monthly_values_in_a_daily_index_are_detected():
    monthly_returns = PRICES[:"2021-11"].resample("BME").last().pct_change()
    monthly_market = MARKET_PRICES[:"2021-11"].resample("BME").last().pct_change()
    with expect_error(kind="shift", contains=["'s2'", "monthly", "daily"]):
        monthly_returns.reindex(DATES).capm.beta(MARKET)
    frame = RETURNS.assign(market=monthly_market)
    with expect_error(fixes=[("freq", "M"), ("unmatched", "pair")]):
        frame.capm.beta()
    assert_close(frame.capm.beta(freq="M")["s2"], fit_slope(monthly_returns, monthly_market))


@pytest.mark.parametrize("unmatched", ["drop", "compound"])
def test_absent_panel_row_does_not_carry_a_return_past_a_market_date(unmatched):
    returns, market = simulate_returns(200)
    dates = market.index
    market_prices = as_prices(market).mask(dates.isin(dates[[100, 102]]))
    frame = returns[["s0", "s1"]].assign(s1=returns["s1"].mask(dates.isin(dates[[101, 102]])))
    panel = as_long(frame, market_prices).capm.panel("id", "date", "ret")
    betas = panel.beta("mkt", units={"assets": "decimal", "market": "prices"}, unmatched=unmatched)
    market_returns = market_prices.dropna().pct_change().reindex(dates)
    assert_close(betas["s1"], fit_slope(frame["s1"], market_returns))


def test_price_before_first_market_return_is_used():
    returns, market = simulate_returns(40, 1)
    prices, market = as_prices(returns), market.iloc[1:]
    summary = prices.capm.summary(market, units={"assets": "prices", "market": "decimal"})
    assert summary["n"].item() == 39
    assert summary["beta"].item() == pytest.approx(np.polyfit(market, returns.iloc[1:, 0], 1)[0])
