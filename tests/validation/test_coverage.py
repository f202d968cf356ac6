"""Detection of data that end too long before `as_of`, or lack too many of the market's dates."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import as_prices, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(1826)  # Business days from 2015-01-01 to 2021-12-30.
PRICES, MARKET_PRICES = as_prices(RETURNS["s2"]), as_prices(MARKET)


@pytest.mark.parametrize(
    "options", [{}, {"freq": "W"}, {"freq": "M"}, {"preset": "bloomberg"}], ids=str
)
def test_data_ending_months_before_as_of_raise(options):
    for prices, market in ((PRICES[:"2020"], MARKET_PRICES), (PRICES, MARKET_PRICES[:"2020"])):
        with expect_error(contains=["2020-12-31", "2021-03-31"], fixes=[("as_of", "2020-12-31")]):
            prices.capm.beta(market, as_of="2021-03-31", units="prices", **options)


def test_last_period_can_end_one_holiday_early_but_not_one_week_early():
    options = {"freq": "M", "as_of": "2021-12-31", "units": "prices"}
    row = PRICES.capm.summary(MARKET_PRICES, **options).iloc[0]
    assert (row["n"], row["end"]) == (83, pd.Timestamp("2021-12-31"))
    with expect_error(fixes=[("as_of", "2021-12-22")]):
        PRICES.capm.beta(MARKET_PRICES[:"2021-12-22"], **options)


def test_unmatched_dates_later_in_the_history_change_no_earlier_window():
    returns, market = simulate_returns(600)
    stock = pd.concat([returns["s0"][:200], returns["s0"][200::2]])
    expected = stock[:200].capm.rolling(60).beta(market)
    with pytest.warns(capm.CapmWarning, match="different spans"):
        betas = stock.capm.rolling(60).beta(market)
    pd.testing.assert_series_equal(betas[:200], expected, check_freq=False)


def test_unmatched_error_gives_the_beta_of_each_fix():
    stock = RETURNS["s2"][MARKET < 0]
    with expect_error() as raised:
        stock.capm.beta(MARKET)
    for fix in raised.value.fixes:
        beta = stock.capm.beta(MARKET, unmatched=fix.value, accept="all")
        assert f"(beta {beta:.2f})" in fix.purpose


@pytest.mark.filterwarnings("ignore::pandas_capm.CapmWarning")
def test_later_weekly_returns_change_no_earlier_window():
    stock = RETURNS["s2"].copy()
    stock[(stock.index > stock.index[60]) & (stock.index.day_of_week != 4)] = float("nan")
    expected = stock[:60].capm.rolling(20).beta(MARKET)
    pd.testing.assert_series_equal(stock.capm.rolling(20).beta(MARKET)[:60], expected)
