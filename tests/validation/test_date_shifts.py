"""Detection of asset and market data whose dates are offset from each other."""

import pandas as pd
import pytest

from pandas_capm import excel
from tests.support.data import assert_close, fit_slope, simulate_returns, to_excel_cells
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.validation.anomalies import DATES, MARKET, MARKET_PRICES, PRICES, RETURNS


def test_monthly_returns_labeled_with_the_next_month_raise():
    returns, market = simulate_returns(60, freq="ME")
    relabeled_returns = returns.set_axis(returns.index + pd.Timedelta(days=1))
    with expect_error(kind="shift"):
        relabeled_returns.capm.beta(market)
    betas = relabeled_returns.capm.beta(market, unmatched="pair")
    assert_close(betas["s0"], fit_slope(returns["s0"].shift(), market))


@FAIL_ON_WARNING
@pytest.mark.parametrize("asset_name", ["s2", "utility"])
@pytest.mark.parametrize("row_offset", [1, -1])
def test_one_row_shift_raises_unless_accepted(row_offset, asset_name):
    shifted_returns = RETURNS[asset_name].shift(row_offset)
    with expect_error(kind="shift"):
        shifted_returns.capm.beta(MARKET)
    assert excel.CAPM_BETA(to_excel_cells(shifted_returns), to_excel_cells(MARKET)) == "#VALUE!"
    accepted_beta = shifted_returns.capm.beta(MARKET, accept="shift")
    assert_close(accepted_beta, fit_slope(shifted_returns, MARKET))


@FAIL_ON_WARNING
def test_asset_that_lags_the_market_passes_with_dimson_or_weekly_returns():
    lagged_returns = RETURNS["s2"].shift()  # The true beta is 1.6.
    assert lagged_returns.capm.beta(MARKET, method="dimson") == pytest.approx(1.6, abs=0.1)
    # Four of the five days in each week overlap.
    assert lagged_returns.capm.beta(MARKET, freq="W") == pytest.approx(0.8 * 1.6, abs=0.25)


@FAIL_ON_WARNING
@pytest.mark.parametrize(("day_offset", "weekday_name"), [(-1, "Sunday"), (1, "Saturday")])
def test_one_day_offset_is_detected_from_weekend_dates(day_offset, weekday_name):
    prices = PRICES["utility"]
    with expect_error(kind="shift", contains=[weekday_name]):
        prices.shift(day_offset, "D").capm.beta(MARKET_PRICES, units="prices")
    with expect_error(kind="shift", contains=[weekday_name]):
        prices.capm.beta(MARKET_PRICES.shift(day_offset, "D"), units="prices")


@FAIL_ON_WARNING
def test_sunday_to_thursday_trading_week_is_not_a_shift():
    prices, market_prices = PRICES["s0"].shift(-1, "D"), MARKET_PRICES.shift(-1, "D")
    expected = fit_slope(RETURNS["s0"][1:], MARKET)
    assert_close(prices.capm.beta(market_prices, units="prices"), expected)
    expected_weekly = PRICES["s0"].capm.beta(MARKET_PRICES, units="prices", freq="W")
    for market in (market_prices, MARKET_PRICES):
        weekly_beta = prices.capm.beta(market, units="prices", freq="W")
        assert weekly_beta == pytest.approx(expected_weekly, abs=0.01)


@FAIL_ON_WARNING
@pytest.mark.parametrize("shifted_rows", [slice(0, 400), slice(900, 1300)], ids=["head", "tail"])
def test_partial_shift_invalidates_windows_once_it_is_known(shifted_rows):
    returns = RETURNS["s2"].copy()
    returns.iloc[shifted_rows] = RETURNS["s2"].shift().iloc[shifted_rows]
    with expect_error(fixes=[("exclude", "shift"), ("accept", "shift")]):
        returns.capm.beta(MARKET)
    with expect_warning(kind="shift"):
        betas = returns.capm.rolling(100).beta(MARKET)
    # A shift is known at the first checkpoint after it has produced enough evidence.
    assert betas[shifted_rows.start + 100 : shifted_rows.stop].isna().all()
    assert_close(betas[780:880], RETURNS["s2"].capm.rolling(100).beta(MARKET)[780:880])
    assert returns.capm.beta(MARKET, exclude="shift") == pytest.approx(1.6, abs=0.06)


@pytest.mark.parametrize("first_row", range(0, 960, 80))
def test_shift_of_half_of_a_short_history_raises(first_row):
    returns = RETURNS["s1"].iloc[first_row : first_row + 320].copy()
    returns.iloc[160:] = returns.shift().iloc[160:]
    with expect_error(kind="shift"):
        returns.capm.beta(MARKET)


@FAIL_ON_WARNING
@pytest.mark.parametrize("asset_name", ["s0", "s2"])
def test_first_trading_day_closes_are_not_treated_as_month_ends(asset_name):
    closes = PRICES[asset_name].groupby(DATES.to_period("M")).head(1)
    for unmatched in (None, "pair"):
        with expect_error(fixes=[("unmatched", "compound"), ("accept", "shift")]):
            closes.capm.beta(MARKET_PRICES, units="prices", freq="M", unmatched=unmatched)
    market_closes = MARKET_PRICES[closes.index]
    expected = fit_slope(closes.pct_change(), market_closes.pct_change())
    assert_close(closes.capm.beta(market_closes, units="prices", accept="outlier"), expected)
    assert_close(closes.capm.beta(MARKET_PRICES, units="prices", unmatched="pair"), expected)


@FAIL_ON_WARNING
def test_monday_closes_are_not_treated_as_friday_closes():
    closes = PRICES["s0"][DATES.day_of_week == 0]
    with expect_error(fixes=[("freq", "W-MON"), ("accept", "shift")]):
        closes.capm.beta(MARKET_PRICES, units="prices", freq="W")
    expected = fit_slope(closes.pct_change(), MARKET_PRICES[closes.index].pct_change())
    assert_close(closes.capm.beta(MARKET_PRICES, units="prices", freq="W-MON"), expected)


@FAIL_ON_WARNING
def test_daily_returns_of_fridays_are_not_treated_as_weekly_returns():
    friday_returns = RETURNS["s2"][DATES.day_of_week == 4]
    with expect_error(fixes=[("freq", "W"), ("unmatched", "pair")]):
        friday_returns.capm.beta(MARKET)
    with expect_error(fixes=[("unmatched", "pair"), ("accept", "shift")]):
        friday_returns.capm.beta(MARKET, freq="W")
    beta = friday_returns.reindex(DATES).capm.beta(MARKET, accept="shift")
    assert_close(beta, fit_slope(friday_returns, MARKET))
