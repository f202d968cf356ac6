"""Selecting the sample period with `start`, `as_of` and `preset`."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_warning

RETURNS, MARKET = simulate_returns(1826)  # Business days from 2015-01-01 to 2021-12-30.
PRICES, MARKET_PRICES = as_prices(RETURNS["s2"]), as_prices(MARKET)


def test_as_of_uses_only_periods_that_have_ended():
    returns, market = simulate_returns(60, freq="MS")
    for as_of, last_month in (("2017-12-15", "2017-11"), ("2017-12-29", "2017-12")):
        expected = np.polyfit(market[:last_month], returns[:last_month], 1)[0]
        assert_close(returns.capm.beta(market, as_of=as_of), expected)


@pytest.mark.parametrize(
    ("start", "freq", "first_label"),
    [
        ("2018-03-05", None, "2018-03-05"),
        ("2018-03-05", "W", "2018-03-09"),
        ("2018-03-06", "W", "2018-03-16"),
        ("2018-01-02", "M", "2018-01-31"),
        ("2018-01-03", "M", "2018-02-28"),
        ("2018-03", "M", "2018-03-31"),
        ("2018", "Q", "2018-03-31"),
    ],
)
def test_start_keeps_only_periods_that_begin_on_or_after_it(start, freq, first_label):
    expected = fit_slope(PRICES.capm.returns(freq)[first_label:], MARKET_PRICES.capm.returns(freq))
    assert_close(PRICES.capm.beta(MARKET_PRICES, start=start, freq=freq, units="prices"), expected)
    assert_close(RETURNS["s2"].capm.beta(MARKET, start=start, freq=freq), expected)


@pytest.mark.parametrize(
    ("preset", "pandas_freq", "period_count", "beta_weight", "beta_offset"),
    [
        ("yahoo", "ME", 60, 1, 0),
        ("bloomberg", "W-FRI", 104, 0.67, 0.33),
        ("value-line", "W-FRI", 260, 0.67, 0.35),
        ("morningstar", "ME", 36, 1, 0),
    ],
)
def test_preset_sets_frequency_period_and_adjustment(
    preset, pandas_freq, period_count, beta_weight, beta_offset
):
    prices, market_prices = map(as_prices, simulate_returns(1500))
    asset_returns, market_returns = (
        series[:"2020-07-31"].resample(pandas_freq).last().pct_change()[-period_count:]
        for series in (prices["s0"], market_prices)
    )
    options = {"units": "prices", "preset": preset}
    if preset == "morningstar":
        options["rf_annual"] = 0.02
    betas = prices.capm.beta(market_prices, as_of="2020-07-31", **options)
    assert_close(betas["s0"], beta_weight * fit_slope(asset_returns, market_returns) + beta_offset)

    short_summary = prices.capm.summary(market_prices, as_of="2016-06-30", **options)
    assert short_summary["beta"].isna().all()
    assert "too few observations" in short_summary["note"].iloc[0]


def test_preset_window_ends_at_the_last_complete_period_of_the_asset():
    months = [prices[:"2021-10"].capm.returns("M")[-60:] for prices in (PRICES, MARKET_PRICES)]
    beta = PRICES[:"2021-11-17"].capm.beta(MARKET_PRICES, preset="yahoo", units="prices")
    assert_close(beta, fit_slope(*months))
    with expect_warning(kind="short", contains=["2020-12-31"]):
        PRICES[:"2020"].capm.beta(MARKET_PRICES, preset="yahoo", units="prices")


def test_excluded_periods_count_toward_the_history_that_a_preset_requires():
    frame = pd.concat([PRICES, PRICES["2017-02":].rename("recent_listing")], axis=1)
    asset_returns = PRICES[:"2021-11"].capm.returns("M")[-60:]
    market_returns = MARKET_PRICES[:"2021-11"].capm.returns("M")[-60:]
    included_returns = asset_returns.drop(asset_returns["2020-02":"2020-06"].index)
    betas = frame.capm.beta(
        MARKET_PRICES, preset="yahoo", exclude=("2020-02", "2020-06"), units="prices"
    )
    assert_close(betas, [fit_slope(included_returns, market_returns), np.nan])
