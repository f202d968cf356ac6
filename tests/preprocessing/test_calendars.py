"""Date labels, trading calendars and the number of periods per year."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1826)  # Business days from 2015-01-01 to 2021-12-30.
PRICES, MARKET_PRICES = as_prices(RETURNS["s2"]), as_prices(MARKET)

ROW_ORDERINGS = [
    lambda data: data,
    lambda data: data[::-1],
    lambda data: data.sample(frac=1, random_state=3),
]
DAILY_INDEX_CONVERTERS = [
    lambda index: index,
    lambda index: index.tz_localize("Asia/Tokyo"),
    lambda index: (index + pd.Timedelta(hours=22)).tz_localize("America/New_York"),
    lambda index: index.to_period("D"),
]
PERIOD_INDEX_CONVERTERS = [
    lambda index, _: index,
    lambda index, freq: index.to_period(freq),
    lambda index, freq: index.to_period(freq).to_timestamp(),
    lambda index, _: index.map(pd.offsets.BDay().rollback).tz_localize("Europe/Berlin"),
]
SUMMARY_COLUMNS = ["beta", "alpha", "alpha_annual", "beta_se", "n"]
ANNUALIZED_COLUMNS = ["beta", "alpha_annual", "n"]


def build_pair_strategy(choices):
    """Draw one of `choices` for the assets and, independently, one for the market."""
    return st.tuples(st.sampled_from(choices), st.sampled_from(choices))


@given(
    seed=st.integers(0, 999),
    converters=build_pair_strategy(DAILY_INDEX_CONVERTERS),
    orderings=build_pair_strategy(ROW_ORDERINGS),
)
def test_daily_index_type_and_row_order_do_not_change_results(seed, converters, orderings):
    returns, market = simulate_returns(90, seed=seed, missing_fraction=0.05)
    new_returns, new_market = (
        reorder(data.set_axis(convert(data.index)))
        for data, convert, reorder in zip((returns, market), converters, orderings, strict=True)
    )
    expected = returns.capm.summary(market)[SUMMARY_COLUMNS]
    assert_close(new_returns.capm.summary(new_market)[SUMMARY_COLUMNS], expected)


@given(
    seed=st.integers(0, 999),
    freq=st.sampled_from(["W-FRI", "ME", "QE", "YE"]),
    converters=build_pair_strategy(PERIOD_INDEX_CONVERTERS),
    orderings=build_pair_strategy(ROW_ORDERINGS),
)
def test_period_index_type_and_row_order_do_not_change_results(seed, freq, converters, orderings):
    returns, market = simulate_returns(40, seed=seed, freq=freq)
    period_code = freq[0]
    new_returns, new_market = (
        reorder(data.set_axis(convert(data.index, period_code)))
        for data, convert, reorder in zip((returns, market), converters, orderings, strict=True)
    )
    expected = returns.capm.summary(market)[SUMMARY_COLUMNS]
    assert_close(new_returns.capm.summary(new_market)[SUMMARY_COLUMNS], expected)


@pytest.mark.parametrize(
    ("freq", "periods_per_year"),
    [("B", 252), ("D", 365), ("W-FRI", 52), ("ME", 12), ("QE", 4), ("YE", 1)],
)
def test_periods_per_year_is_inferred_from_the_dates(freq, periods_per_year):
    returns, market = simulate_returns(50, freq=freq)
    alpha = np.polyfit(market, returns, 1)[1]
    assert_close(returns.capm.alpha(market, annualize=True), (1 + alpha) ** periods_per_year - 1)


def test_annualizing_undated_data_requires_periods_per_year():
    returns, market = (data.reset_index(drop=True) for data in simulate_returns())
    summary = returns.capm.summary(market)
    assert summary["alpha_annual"].isna().all()
    assert "periods per year" in summary["note"].iloc[0].replace("_", " ")
    with expect_error(fixes=[("periods_per_year", 252), ("periods_per_year", 12)]):
        returns.capm.alpha(market, annualize=True)
    annual_alpha = returns.capm.alpha(market, annualize=True, periods_per_year=12)
    assert_close(annual_alpha, (1 + summary["alpha"]) ** 12 - 1)


def test_subset_of_months_is_still_monthly():
    stock, market = PRICES.capm.returns("M"), MARKET_PRICES.capm.returns("M")
    is_selected = market > 0.04
    alpha = np.polyfit(market[is_selected], stock[is_selected], 1)[1]
    annual_alpha = stock[is_selected].capm.alpha(market[is_selected], annualize=True)
    assert_close(annual_alpha, (1 + alpha) ** 12 - 1)


def test_market_dates_define_the_calendar_for_prices():
    all_prices, all_market_prices = map(as_prices, simulate_returns(1500))
    dates = all_market_prices.index
    prices = all_prices["s0"].drop(dates[[10, 99]])
    market_prices = all_market_prices.drop(dates[[50, 51]])

    row = prices.capm.summary(market_prices, units="prices").iloc[0]
    returns = prices.reindex(market_prices.index).pct_change(fill_method=None)
    assert_close(row["beta"], fit_slope(returns, market_prices.pct_change()))
    # The first price has no return, and each of the two absent prices removes two returns.
    assert row["n"] == len(market_prices) - 1 - 4

    combined = pd.concat([prices, market_prices], axis=1, sort=True)
    assert_close(combined.capm.beta("index", units="prices"), row["beta"])
    common_returns = combined.dropna().pct_change()
    paired_beta = prices.capm.beta(market_prices, units="prices", unmatched="pair")
    assert_close(paired_beta, fit_slope(common_returns["s0"], common_returns["index"]))


def test_forward_filled_weekends_are_not_trading_days():
    filled_market = MARKET_PRICES.resample("D").ffill()
    expected = PRICES.capm.summary(MARKET_PRICES, rf_annual=0.02, units="prices")
    for prices in (PRICES, PRICES.resample("D").ffill()):
        from_prices = prices.capm.summary(filled_market, rf_annual=0.02, units="prices")
        assert_close(from_prices[ANNUALIZED_COLUMNS], expected[ANNUALIZED_COLUMNS])
        returns = prices.pct_change()[1:]
        from_returns = returns.capm.summary(filled_market.pct_change(), rf_annual=0.02)
        assert_close(from_returns[ANNUALIZED_COLUMNS], expected[ANNUALIZED_COLUMNS])


def test_five_day_asset_has_252_periods_per_year_against_a_seven_day_market():
    seven_day_prices, market_prices = map(as_prices, simulate_returns(700, 1, freq="D"))
    stock = seven_day_prices["s0"][market_prices.index.day_of_week < 5]
    market_returns = market_prices[stock.index].pct_change()[1:]
    alpha = np.polyfit(market_returns, stock.pct_change()[1:], 1)[1]
    actual = stock.capm.alpha(market_prices, unmatched="compound", annualize=True, units="prices")
    assert_close(actual, (1 + alpha) ** 252 - 1)
    mixed_summary = seven_day_prices.assign(stock=stock).capm.summary(market_prices, units="prices")
    assert mixed_summary["alpha_annual"].isna().all()


@pytest.mark.parametrize("options", [{}, {"freq": "M"}, {"method": "dimson"}], ids=str)
def test_seven_day_column_does_not_change_five_day_asset_results(options):
    crypto_prices = as_prices(simulate_returns(2556, freq="D", seed=4)[1]).rename("crypto")
    five_day_prices = pd.concat([PRICES, MARKET_PRICES], axis=1)
    expected = five_day_prices.capm.summary("index", rf_annual=0.04, units="prices", **options)
    returns = five_day_prices.join(crypto_prices, how="outer").capm.returns()
    actual = returns.capm.summary("index", rf_annual=0.04, **options)
    assert_close(actual.loc["s2", ANNUALIZED_COLUMNS], expected.loc["s2", ANNUALIZED_COLUMNS])
