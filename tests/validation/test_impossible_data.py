"""Data that cannot be real give no number, however much of a series is affected."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import assert_close, fit_slope
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.validation.anomalies import DATES, MARKET, MARKET_PRICES, PRICES, RETURNS

pytestmark = FAIL_ON_WARNING


@pytest.mark.parametrize("corrupted_share", [0.01, 0.1, 0.3, 0.5])
@pytest.mark.parametrize("max_ratio", [2.5, 30])
@pytest.mark.parametrize("is_prices", [False, True])
def test_more_corruption_does_not_hide_the_finding(corrupted_share, max_ratio, is_prices):
    rng = np.random.default_rng(0)
    is_corrupted = rng.random(len(DATES)) < corrupted_share
    prices = PRICES["s1"] * np.where(is_corrupted, rng.uniform(2, max_ratio, len(DATES)), 1)
    with expect_error():
        if is_prices:
            prices.capm.beta(MARKET_PRICES, units="prices")
        else:
            prices.pct_change().capm.beta(MARKET, units="decimal")


@pytest.mark.parametrize("value", [500, 1e10])
def test_huge_daily_return_is_rejected(value):
    with expect_error(kind="spike"):
        RETURNS["s1"].mask(DATES[700] == DATES, value).capm.beta(MARKET)


@pytest.mark.parametrize("decimals", [2, 4, 6])
@pytest.mark.parametrize("rf", [None, 1e-4 * (1 + np.sin(np.arange(len(DATES)) / 50))])
def test_benchmark_of_constant_growth_gives_no_beta(decimals, rf):
    benchmark = pd.Series(100 * 1.02 ** (np.arange(len(DATES)) / 252), DATES).round(decimals)
    rates = None if rf is None else pd.Series(rf, DATES)
    summary = PRICES.capm.summary(benchmark, rates, units="prices")
    assert summary["beta"].isna().all()
    assert summary["note"].str.contains("does not vary").all()
    assert PRICES.capm.rolling(60).beta(benchmark, rates, units="prices").isna().all(axis=None)


def test_benchmark_of_treasury_bills_gives_a_beta():
    bill_returns = pd.Series(1e-4 * (1.2 + np.sin(np.arange(len(DATES)) / 200)), DATES)
    fund_returns = 0.9 * bill_returns + 1e-4 * RETURNS["utility"]
    assert_close(fund_returns.capm.beta(bill_returns), fit_slope(fund_returns, bill_returns))


def test_later_percent_rows_reject_only_the_later_windows():
    returns = RETURNS["s1"].mask(DATES[400] <= DATES, 100 * RETURNS["s1"])
    with expect_warning():
        betas = returns.capm.rolling(60).beta(MARKET)
    expected = RETURNS["s1"].rolling(60).cov(MARKET) / MARKET.rolling(60).var()
    assert_close(betas[:400], expected[:400])
    assert betas[405:].isna().all()


@pytest.mark.parametrize(
    ("returns", "kind"), [(100 * RETURNS["s1"], "scale"), (RETURNS["s1"].shift(), "shift")]
)
def test_series_that_is_faulty_from_its_start_raises_in_windows(returns, kind):
    with expect_error(kind=kind):
        returns.capm.rolling(60).beta(MARKET)


def test_crash_is_rejected_only_until_later_rows_show_that_it_was_real():
    returns = RETURNS["s1"].copy()
    returns.iloc[700:704] = [-0.7867, 0.3, -0.2, 0.25]
    with expect_warning(kind="split", contains=["later data suggest otherwise"]):
        betas = (1 + returns).cumprod().capm.rolling(60).beta(MARKET_PRICES, units="prices")
    expected = returns.rolling(60).cov(MARKET) / MARKET.rolling(60).var()
    expected[DATES[700]] = np.nan
    assert_close(betas[DATES[60] :], expected[DATES[60] :])
