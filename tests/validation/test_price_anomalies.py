"""Detection of splits, scale changes, spikes and frozen prices."""

import warnings

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from benchmarks import findings as findings_benchmark
from tests.support.data import (
    as_prices,
    assert_close,
    fit_slope,
    require_public_data,
    simulate_returns,
)
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.validation.anomalies import (
    ANOMALIES,
    ANOMALY_DATE,
    DATES,
    MARKET,
    MARKET_PRICES,
    PRICES,
    RETURNS,
    insert_anomaly,
    scale_prices,
)

pytestmark = FAIL_ON_WARNING


@pytest.mark.parametrize("asset_name", ["s2", "utility"])
@pytest.mark.parametrize("anomaly_name", ANOMALIES)
def test_anomaly_raises_is_listed_and_can_be_excluded_or_accepted(anomaly_name, asset_name):
    insert, kind, invalid_rows = ANOMALIES[anomaly_name]
    prices = insert(PRICES[asset_name])
    first_date, last_date = DATES[invalid_rows[0]], DATES[invalid_rows[-1]]
    clean_beta = fit_slope(RETURNS[asset_name].drop(DATES[[0, *invalid_rows]]), MARKET)

    with expect_error(kind=kind, contains=[f"{first_date:%Y-%m-%d}"]):
        prices.capm.beta(MARKET_PRICES, units="prices")

    (finding,) = prices.capm.check(MARKET_PRICES, units="prices").itertuples(index=False)
    assert finding[:4] == (asset_name, kind, first_date, last_date)
    assert_close(finding.beta_without, clean_beta)

    for exclude in (kind, {asset_name: [kind]}, (first_date, last_date)):
        assert_close(prices.capm.beta(MARKET_PRICES, units="prices", exclude=exclude), clean_beta)

    accepted_beta = prices.capm.beta(MARKET_PRICES, units="prices", accept=kind)
    assert_close(accepted_beta, fit_slope(prices.pct_change(), MARKET))


def test_crash_in_returns_or_adjusted_prices_only_warns(tmp_path):
    prices = insert_anomaly(PRICES["s0"], "2-for-1 split")
    prices.rename("Adj Close").to_csv(tmp_path / "s0.csv")
    expected = fit_slope(prices.pct_change(), MARKET)
    with expect_warning(contains=[f"{ANOMALY_DATE:%Y-%m-%d}"]):
        assert_close(prices.capm.returns().capm.beta(MARKET), expected)
    with expect_warning(kind="split", contains=[f"{ANOMALY_DATE:%Y-%m-%d}"]):
        adjusted_prices = capm.read_prices(tmp_path / "s0.csv")
        assert_close(adjusted_prices.capm.beta(MARKET_PRICES, units="prices"), expected)


@pytest.mark.parametrize("unit_scale", [1, 100])
def test_loss_of_100_percent_or_more_raises(unit_scale):
    options = {"units": "percent"} if unit_scale == 100 else {}
    # A spreadsheet formula that is filled one row past the last price gives a return of -100%.
    extra_row = pd.Series({DATES[104]: -1.0})
    asset = unit_scale * pd.concat([RETURNS["utility"][:104], extra_row])
    market = unit_scale * pd.concat([MARKET[:104], extra_row])
    with expect_error(kind="spike", contains=["market", "-100.0%"]):
        asset.capm.beta(market, **options)
    expected = fit_slope(RETURNS["utility"][:104], MARKET)
    assert_close(asset.capm.beta(market, exclude="spike", **options), expected)

    for loss in (-1.0, -1.5):
        asset = unit_scale * RETURNS["s0"].mask(DATES == ANOMALY_DATE, loss)
        with expect_error(kind="spike", contains=["'s0'", f"{loss:.1%}"]):
            asset.capm.beta(unit_scale * MARKET, **options)


def test_cash_and_cryptocurrency_pass_but_a_stock_with_zero_returns_raises():
    bill_returns = pd.Series(np.where(DATES.year > 2016, 0, 1e-4), DATES)
    assert_close(bill_returns.capm.beta(MARKET), fit_slope(bill_returns, MARKET))

    # A strategy that holds cash only once looks like a frozen price.
    strategy_returns = RETURNS["s0"].mask(DATES.year == 2017, 0)
    with expect_error(kind="frozen"):
        strategy_returns.capm.beta(MARKET)
    accepted_beta = strategy_returns.capm.beta(MARKET, accept="frozen")
    assert_close(accepted_beta, fit_slope(strategy_returns, MARKET))

    _, seven_day_market = simulate_returns(1300, freq="D")
    for seed in range(20):
        noise = 0.04 * np.random.default_rng(seed).standard_t(4, 1300)
        crypto_returns = np.expm1(seven_day_market + noise)
        with warnings.catch_warnings(action="ignore"):
            beta = as_prices(crypto_returns).capm.beta(as_prices(seven_day_market), units="prices")
        assert_close(beta, fit_slope(crypto_returns[1:], seven_day_market))


def test_one_anomaly_does_not_mask_another():
    market_prices = scale_prices(MARKET_PRICES, 300, None, 10)
    market_prices = scale_prices(market_prices, 700, 701, 10)
    with expect_error(kind="spike", contains=[f"{date:%Y-%m-%d}" for date in DATES[700:702]]):
        RETURNS["s0"].capm.beta(market_prices.pct_change())
    rescaled_market = scale_prices(MARKET_PRICES, 700, 760, 0.01).pct_change()
    expected = fit_slope(RETURNS["s0"].drop(DATES[[0, 700, 760]]), MARKET)
    assert_close(RETURNS["s0"].capm.beta(rescaled_market, exclude="scale"), expected)


def test_frozen_price_detection_depends_only_on_earlier_rows():
    frozen_prices = PRICES["s2"].copy()
    frozen_prices.iloc[300:340] = frozen_prices.iloc[299]
    row_indices = np.arange(1300)
    later_thinly_traded = frozen_prices.where((row_indices < 600) | (row_indices % 9 == 0)).ffill()
    for prices in (frozen_prices, later_thinly_traded):
        assert DATES[300] in prices.capm.check(MARKET_PRICES, units="prices")["start"].tolist()


def test_factor_prices_are_checked():
    factor_prices = insert_anomaly(PRICES["s1"], "7-for-1 split")
    units = dict.fromkeys(["assets", "market", "factors"], "prices")
    findings = PRICES["s0"].capm.check(MARKET_PRICES, factors=factor_prices, units=units)
    assert findings[["asset", "kind"]].to_numpy().tolist() == [["s1", "split"]]


def test_monthly_returns_warn_about_a_split_in_daily_prices():
    returns, _ = simulate_returns(700)
    prices = as_prices(returns)
    with expect_warning(contains=[f"{prices.index[400]:%Y-%m-%d}", "4-for-1"]) as records:
        scale_prices(prices["s0"], 400, None, 1 / 4).capm.returns("M")
    assert records[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        prices.capm.returns("M")


@pytest.mark.slow
def test_detection_and_false_positive_rates_on_real_prices():
    require_public_data("panels/us_all_2000_2019")
    rates = findings_benchmark.compute_rejection_rates()
    rejection_rates = rates["rejected"]
    assert rejection_rates["unadjusted, with a split"] >= 0.92
    assert rejection_rates["adjusted, most traded"] <= 0.015
    assert rejection_rates["adjusted, all"] <= 0.04
    assert rates.loc["adjusted, most traded", "warned"] <= 0.05
    assert rejection_rates[["injected: 100-fold jump", "injected: dates one day early"]].eq(1).all()
    assert rejection_rates.filter(like="injected").min() >= 0.9


@pytest.mark.parametrize("value", [1e15, 1e20, 9.97e36, 8.99e307])
@pytest.mark.parametrize("units", ["decimal", "prices"])
def test_huge_missing_value_code_is_a_spike(value, units):
    series, market = (PRICES, MARKET_PRICES) if units == "prices" else (RETURNS, MARKET)
    series = series["s0"].copy()
    series[ANOMALY_DATE] = np.nan
    expected = series.capm.beta(market, units=units)
    series[ANOMALY_DATE] = value
    with expect_error(kind="spike"):
        series.capm.beta(market, units=units)
    assert_close(series.capm.beta(market, units=units, exclude="spike"), expected)


def test_index_level_left_in_the_first_row_of_returns_is_a_spike():
    returns, market = RETURNS["s0"].dropna(), MARKET.dropna()
    expected = fit_slope(returns[1:], market[1:])
    returns, market = returns.copy(), market.copy()
    returns.iloc[0], market.iloc[0] = 37.4, 1848.0
    with expect_error(kind="spike", contains=["price"]):
        returns.capm.beta(market)
    assert_close(returns.capm.beta(market, exclude="spike"), expected)


def test_error_and_warning_on_the_same_date_do_not_hide_each_other():
    returns, market = RETURNS["s0"].copy(), MARKET.copy()
    returns[ANOMALY_DATE] = 9.0  # A possible reverse split, which is a warning in returns.
    market[ANOMALY_DATE] = -3.0  # An impossible loss, which is an error.
    with expect_error(kind="spike"):
        returns.capm.beta(market)
    with expect_warning(kind="spike"):
        betas = returns.capm.rolling(60).beta(market)
    assert betas[ANOMALY_DATE:][:60].isna().all()


SMALL_SPLIT_PRICES = scale_prices(
    as_prices(0.9 * MARKET.mask(DATES == ANOMALY_DATE, 0)), 700, None, 2 / 3
)


def test_three_for_two_split_warns_and_can_be_excluded():
    with expect_warning(kind="split", contains=["3-for-2", f"{ANOMALY_DATE:%Y-%m-%d}"]):
        beta = SMALL_SPLIT_PRICES.capm.beta(MARKET_PRICES, units="prices")
    assert_close(beta, fit_slope(SMALL_SPLIT_PRICES.pct_change(), MARKET))
    assert_close(SMALL_SPLIT_PRICES.capm.beta(MARKET_PRICES, units="prices", exclude="split"), 0.9)
    with expect_warning(contains=["3-for-2"]):
        SMALL_SPLIT_PRICES.capm.rolling(252).beta(MARKET_PRICES, units="prices")


@pytest.mark.parametrize(
    "prices",
    [
        SMALL_SPLIT_PRICES.rename("Adj Close"),
        scale_prices(SMALL_SPLIT_PRICES, 700, None, 1.1),  # another ratio
        scale_prices(SMALL_SPLIT_PRICES, 702, 704, 1.1),  # volatile after the fall
        scale_prices(SMALL_SPLIT_PRICES, 698, None, 1.5),  # The fall reverses a rise.
    ],
)
def test_other_fall_of_a_third_is_not_a_split(prices):
    assert "split" not in prices.capm.check(MARKET_PRICES, units="prices")["kind"].tolist()


def test_constant_price_raises_unless_accepted():
    prices = pd.Series(37.5, DATES)
    with expect_error(contains=["constant price of 37.5"]):
        prices.capm.beta(MARKET_PRICES, units="prices")
    assert prices.capm.beta(MARKET_PRICES, units="prices", accept="frozen") == 0


def test_constant_series_that_may_be_cash_has_a_beta_of_zero():
    assert pd.Series(1.0, DATES).capm.beta(MARKET_PRICES, units="prices") == 0
    with expect_warning(contains=["constant price of 100"]):
        assert pd.Series(100.0, DATES).capm.beta(MARKET_PRICES, units="prices") == 0
    with expect_warning(contains=["only zero returns"]):
        assert pd.Series(0.0, DATES).capm.beta(MARKET) == 0


@pytest.mark.parametrize("row_count", [500, 1300])
def test_windows_before_the_first_price_change_are_nan(row_count):
    prices = insert_anomaly(PRICES[["s0"]], "backward fill").assign(s1=PRICES["s1"])[:row_count]
    with expect_warning(contains=["'s0'"]):
        betas = prices.capm.rolling(252).beta(MARKET_PRICES, units="prices")
    assert betas["s0"][:700].isna().all()
    assert betas["s1"][260:].notna().all()
