"""Resampling to a lower frequency with `freq`."""

import numpy as np
import pytest

from pandas_capm.pipeline import build_sample
from pandas_capm.preprocessing.inputs import resolve_inputs
from pandas_capm.preprocessing.panel import LongTable, PanelColumns
from pandas_capm.preprocessing.tables import WideTable
from pandas_capm.validation.options import parse_options
from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    fit_slope,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error

# For each value of `units`, a function that converts decimal returns to those units.
UNIT_CONVERTERS = {
    None: lambda returns: returns,
    "percent": lambda returns: returns * 100,
    "log": np.log1p,
}


@pytest.mark.parametrize(
    ("freq", "pandas_freq"), [("W", "W-FRI"), ("W-TUE", "W-TUE"), ("M", "ME"), ("Q", "QE")]
)
@pytest.mark.parametrize("units", UNIT_CONVERTERS)
def test_freq_compounds_only_complete_periods(freq, pandas_freq, units):
    returns, market = (data.iloc[4:] for data in simulate_returns(900))
    returns.iloc[100, 0] = np.nan
    rf = simulate_rates(market)
    convert = UNIT_CONVERTERS[units]
    # The data start on a Wednesday, so the first period is complete only for W-TUE.
    first_period = 0 if freq == "W-TUE" else 1

    def compound_periods(series):
        growth = (1 + series).resample(pandas_freq).agg(lambda period: period.prod(skipna=False))
        return convert(growth.iloc[first_period:-1] - 1)

    fit = convert(returns).capm.fit(convert(market), convert(rf), freq=freq, units=units)
    asset_excess = compound_periods(returns["s0"]) - compound_periods(rf)
    market_excess = compound_periods(market) - compound_periods(rf)
    assert_close(fit.beta()["s0"], fit_slope(asset_excess, market_excess))


def test_daily_assets_against_a_monthly_market_require_monthly_freq():
    returns, market = simulate_returns(520)
    monthly_market = (1 + market).resample("MS").prod() - 1
    with expect_error(fixes=[("freq", "M")]):
        returns.capm.beta(monthly_market)
    assert_close(returns.capm.beta(monthly_market, freq="M"), returns.capm.beta(market, freq="M"))
    with expect_error(contains=["monthly", "weekly"], fixes=[("freq", "M")]):
        returns.capm.beta(monthly_market, freq="W")


def test_all_nan_holiday_rows_do_not_invalidate_a_month():
    returns, market = simulate_returns(520)
    trading_dates = market.index.delete([30, 200])
    expected = returns.loc[trading_dates].capm.summary(market[trading_dates], freq="M")
    padded_returns = returns.loc[trading_dates].reindex(market.index)
    padded_market = market.loc[trading_dates].reindex(market.index)
    actual = padded_returns.capm.summary(padded_market, freq="M")
    columns = ["beta", "alpha", "alpha_annual", "beta_se", "n"]
    assert_close(actual[columns], expected[columns])
    assert expected["n"].iloc[0] == 23


def test_weeks_of_absent_rows_invalidate_their_month():
    returns, market = simulate_returns(520)
    incomplete_returns = returns.drop(returns.loc["2015-06-05":"2015-06-25"].index)
    assert np.isnan(incomplete_returns.capm.residuals(market, freq="M").loc["2015-06-30"]).all()


def test_weekly_prices_give_the_same_months_with_monday_or_friday_labels():
    returns, market = simulate_returns(1826)
    is_friday = market.index.day_of_week == 4
    prices, market_prices = as_prices(returns["s2"])[is_friday], as_prices(market)[is_friday]
    expected = fit_slope(
        prices.resample("ME").last().pct_change()[:-1],
        market_prices.resample("ME").last().pct_change()[:-1],
    )
    for asset_offset, market_offset in ((0, 0), (-4, -4), (0, -4)):
        relabeled_prices = prices.shift(asset_offset, "D")
        relabeled_market = market_prices.shift(market_offset, "D")
        beta = relabeled_prices.capm.beta(relabeled_market, freq="M", units="prices")
        assert_close(beta, expected)


@pytest.mark.parametrize("is_long", [False, True])
def test_auxiliary_column_is_sampled_at_each_period_close(is_long):
    returns, market = simulate_returns(1826)
    prices, market_prices = as_prices(returns).mask(returns > 0.03), as_prices(market)
    options = parse_options(
        {"freq": "M", "start": "2016", "as_of": "2016-12-31", "units": "prices"}
    )
    if is_long:
        long_table = as_long(prices, market_prices).sample(frac=1, random_state=0)
        table = LongTable(long_table, PanelColumns("id", "date", "ret"), options.date_range)
        weights = 3 * long_table["ret"]
    else:
        table = WideTable(prices, options.date_range)
        weights = 3 * prices
    sample, _ = build_sample(
        resolve_inputs(table, options, market_prices, weights=weights), options
    )
    resampled_weights = sample.layout.to_dense(sample.auxiliary.weights, sample.data)
    assert_close(resampled_weights.T, 3 * prices["2016":"2016"].resample("ME").last())
