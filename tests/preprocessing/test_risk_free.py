"""Converting the risk-free rate to each period, and subtracting it exactly once."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    fit_slope,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(36, freq="ME")
ASSET = RETURNS["s0"]
ANNUAL_QUOTES = pd.Series(
    np.random.default_rng(5).uniform(0.01, 0.08, 1200), pd.date_range("2014-12-01", periods=1200)
)
RF = 20 * simulate_rates(MARKET)
# The layout of Ken French's factor files: the market is already an excess return.
FRENCH_TABLE = pd.DataFrame({"Mkt-RF": MARKET - RF, "RF": RF})


def fit_beta_and_alpha(rf):
    """Return the reference fit of `ASSET` on `MARKET`, both in excess of the monthly `rf`."""
    return np.polyfit(MARKET - rf, ASSET - rf, 1)


def fit_alpha(rf):
    return fit_beta_and_alpha(rf)[1]


def test_scalar_annual_rate_is_converted_geometrically():
    assert_close(ASSET.capm.alpha(MARKET, rf_annual=0.05), fit_alpha(1.05 ** (1 / 12) - 1))


@pytest.mark.parametrize(
    "convert_index",
    [
        lambda index: index,
        lambda index: index.to_period("M"),
        lambda index: index.to_period("M").to_timestamp(),
    ],
    ids=["month end", "period", "month start"],
)
def test_each_period_uses_the_quote_known_at_its_start(convert_index):
    known_quotes = ANNUAL_QUOTES[MARKET.index - pd.offsets.MonthEnd()].to_numpy()
    fit = ASSET.set_axis(convert_index(ASSET.index)).capm.fit(MARKET, rf_annual=ANNUAL_QUOTES)
    assert_close([fit.beta(), fit.alpha()], fit_beta_and_alpha((1 + known_quotes) ** (1 / 12) - 1))


def test_daily_return_uses_the_quote_of_the_previous_trading_day():
    returns, market = simulate_returns(100)
    known_quotes = ANNUAL_QUOTES[market.index].shift().fillna(ANNUAL_QUOTES["2014-12-31"])
    rf = (1 + known_quotes) ** (1 / 252) - 1
    betas = returns.capm.beta(market, rf_annual=ANNUAL_QUOTES)
    assert_close(betas["s0"], fit_slope(returns["s0"] - rf, market - rf))


def test_first_panel_date_uses_the_quote_known_at_the_close_before_start():
    returns, market = simulate_returns(60, 2)
    sundays = pd.date_range("2014-12-07", periods=20, freq="W")
    quotes = pd.Series(np.linspace(0.01, 0.09, 20), sundays)
    known_quotes = quotes.reindex(market.index, method="ffill").shift()
    start = "2015-02-02"  # A Monday, so Sunday's quote is later than the previous close.
    rf = ((1 + known_quotes) ** (1 / 252) - 1)[start:]
    expected = np.polyfit(market[rf.index] - rf, returns.loc[rf.index].sub(rf, axis=0), 1)[1]
    panel = as_long(returns, market).capm.panel("id", "date", "ret")
    assert_close(panel.alpha(rf_annual=quotes, start=start), expected)


def test_only_the_first_period_can_use_a_quote_from_its_first_trading_day():
    fit = ASSET.capm.fit(MARKET, rf_annual=ANNUAL_QUOTES["2015-01-02":])
    assert "2015-01-02" in fit.assumptions["Remarks"]
    with expect_error(contains=["2015-01-20"], fixes=[("start", "2015-02-01")]):
        ASSET.capm.beta(MARKET, rf_annual=ANNUAL_QUOTES["2015-01-20":])
    # The error gives the date range of the quotes and that of the sample.
    with expect_error(contains=["2014-12-01", "2017-06-30", "2015-01-31", "2017-12-31"]):
        ASSET.capm.beta(MARKET, rf_annual=ANNUAL_QUOTES[:"2017-06"])


def test_rf_must_span_the_sample_but_can_have_missing_values():
    rf = simulate_rates(MARKET)
    with expect_error(contains=["rf", "2015-07-31", "2017-12-31", "2015-01-31"]):
        ASSET.capm.beta(MARKET, rf[6:])
    rf.iloc[5] = np.nan
    assert_close(ASSET.capm.beta(MARKET, rf), fit_slope(ASSET - rf, MARKET - rf))
    assert_close(ASSET[6:].capm.beta(MARKET, rf[6:]), fit_slope(ASSET[6:] - rf, MARKET - rf))


def test_rf_is_not_subtracted_from_an_excess_market():
    excess_market = (MARKET - RF).rename("Mkt-RF")
    expected = fit_alpha(RF)
    assert_close(ASSET.capm.alpha(excess_market, RF), expected)
    # `market_is_excess` overrides the name, in both directions.
    assert_close(ASSET.capm.alpha(excess_market.rename("x"), RF, market_is_excess=True), expected)
    assert_close(ASSET.capm.alpha(MARKET.rename("Mkt-RF"), RF, market_is_excess=False), expected)
    quarterly_alpha = ASSET.capm.alpha(MARKET, RF, freq="Q")
    assert_close(ASSET.capm.alpha(excess_market, RF, freq="Q"), quarterly_alpha)


@pytest.mark.parametrize("market_name", ["Rm \u2013 Rf", "S&P 500 Total Return - RF"])
def test_market_name_ending_in_minus_rf_means_an_excess_return(market_name):
    excess_market = (MARKET - 0.002).rename(market_name)
    assert_close(ASSET.capm.alpha(excess_market, 0.002), fit_alpha(0.002))


@pytest.mark.parametrize("name", ["HML", "smb", "ret_excess", "Food-RF", "Excess return"])
def test_rf_is_not_subtracted_from_an_excess_asset(name):
    frame = FRENCH_TABLE.assign(**{name: ASSET - RF, "total": ASSET})
    assert_close(frame.capm.alpha(), [fit_alpha(RF)] * 2)
    # `excess` overrides the name, in both directions.
    twice_subtracted_alpha = np.polyfit(MARKET - RF, ASSET - 2 * RF, 1)[1]
    assert_close(frame.capm.alpha(excess=False)[name], twice_subtracted_alpha)
    renamed_frame = frame.rename(columns={name: "fund"})
    assert_close(renamed_frame.capm.alpha(excess=["fund"]), [fit_alpha(RF)] * 2)


def test_other_columns_decide_whether_cma_is_a_factor_or_a_ticker():
    with_factor = FRENCH_TABLE.assign(CMA=ASSET - RF, HML=RETURNS["s1"])
    assert_close(with_factor.capm.alpha()["CMA"], fit_alpha(RF))
    with_ticker = FRENCH_TABLE.assign(CMA=ASSET, JPM=RETURNS["s1"])
    assert_close(with_ticker.capm.alpha()["CMA"], fit_alpha(RF))
    with expect_error(contains=["'CMA'"], fixes=[("excess", False), ("excess", True)]):
        ASSET.rename("CMA").capm.alpha(FRENCH_TABLE)


def test_alpha_against_an_excess_market_requires_rf():
    excess_market = FRENCH_TABLE["Mkt-RF"]
    assert_close(ASSET.capm.beta(excess_market), fit_slope(ASSET, MARKET - RF))
    with expect_error(fixes=[("excess", True)]):
        ASSET.capm.alpha(excess_market)
    assert_close((ASSET - RF).capm.alpha(excess_market, excess=True), fit_alpha(RF))
    assert_close(ASSET.capm.alpha(MARKET.rename("Mkt-RF + RF"), RF), fit_alpha(RF))


def test_rf_annual_replaces_the_rf_column_for_both_asset_and_market():
    assert_close(ASSET.capm.alpha(FRENCH_TABLE, rf_annual=0.04), fit_alpha(1.04 ** (1 / 12) - 1))


def test_preset_determines_whether_rf_is_allowed_or_required():
    prices, market_prices = map(as_prices, simulate_returns(1500))
    with expect_error(subject="preset", fixes=[("rf_annual", None)]):
        prices.capm.beta(market_prices, units="prices", preset="yahoo", rf_annual=0.02)
    with expect_error(subject="preset", contains=["morningstar", "excess"]):
        prices.capm.beta(market_prices, units="prices", preset="morningstar")


def test_total_return_preset_adds_rf_back_to_an_excess_market():
    options = {"preset": "yahoo", "min_obs": 36}
    summaries = [
        FRENCH_TABLE.assign(s0=ASSET).capm.summary(**options),
        ASSET.capm.summary(FRENCH_TABLE, **options),
    ]
    for summary in summaries:
        assert_close(summary.loc["s0", ["beta", "alpha"]], fit_beta_and_alpha(0))
    excess_market = (MARKET - 0.003).rename("Mkt-RF")
    assert_close(ASSET.capm.alpha(excess_market, 0.003, **options), fit_alpha(0))


def test_total_return_preset_adds_rf_back_to_excess_assets():
    frame = FRENCH_TABLE.assign(total=ASSET, excess=ASSET - RF)
    assert_close(frame.capm.alpha(preset="yahoo", min_obs=36), [fit_alpha(0)] * 2)


@pytest.mark.parametrize("rf_form", ["scalar", "series", "annual", "excess market"])
def test_rf_is_compounded_over_the_same_intervals_as_the_returns(rf_form):
    returns, market = simulate_returns(200)
    rf = pd.Series(2e-4, market.index)
    asset_dates = market.index.delete([30, 31, 90])
    compounded_asset, compounded_market, compounded_rf = (
        (1 + series).cumprod()[asset_dates].pct_change()[1:]
        for series in (returns["s0"], market, rf)
    )
    expected = np.polyfit(compounded_market - compounded_rf, compounded_asset - compounded_rf, 1)[1]
    arguments = {
        "scalar": {"market": market, "rf": 2e-4},
        "series": {"market": market, "rf": rf},
        "annual": {"market": market, "rf_annual": 1.0002**252 - 1},
        "excess market": {"market": (market - rf).rename("Mkt-RF"), "rf": rf},
    }[rf_form]
    assert_close(compounded_asset.capm.alpha(unmatched="compound", **arguments), expected)


def test_scalar_rf_with_freq_raises_if_plausible_at_both_frequencies():
    returns, market = simulate_returns(520)
    daily_reading = ("rf_annual", pytest.approx(1.0001**252 - 1, abs=1e-8))
    monthly_reading = ("rf_annual", pytest.approx(1.0001**12 - 1, abs=1e-8))
    with expect_error(contains=["2.55%", "0.12%"], fixes=[daily_reading, monthly_reading]):
        returns.capm.alpha(market, 1e-4, freq="M")
    # 0.003 is plausible only as a monthly rate.
    expected = returns.capm.alpha(market, rf_annual=1.003**12 - 1, freq="M")
    assert_close(returns.capm.alpha(market, 0.003, freq="M"), expected)


@pytest.mark.parametrize("rate_option", ["rf", "rf_annual"])
@pytest.mark.parametrize("has_daily_prices", [False, True])
@pytest.mark.parametrize(
    ("rows", "expected_options"),
    [(slice(8, None), ["start"]), (slice(30), ["as_of"]), (slice(8, 30), ["as_of", "start"])],
)
def test_fixes_limit_the_sample_to_the_dates_of_rf(
    rate_option, has_daily_prices, rows, expected_options
):
    returns, market = simulate_returns(800) if has_daily_prices else (RETURNS, MARKET)
    asset, options = returns["s0"], {}
    month_ends = pd.date_range("2014-12-31", "2018-01-31", freq="ME")
    rates = pd.Series(0.002, month_ends)[rows]
    if has_daily_prices:
        asset, market, options = (
            as_prices(asset),
            as_prices(market),
            {"units": "prices", "freq": "M"},
        )
    options[rate_option] = rates
    for expected_option in expected_options:
        with expect_error(contains=["rf covers"]) as raised:
            asset.capm.fit(market, **options)
        (fix,) = raised.value.fixes
        assert fix.option == expected_option
        options = fix.applied_to(options)
    used_months = asset.capm.fit(market, **options).summary()["n"].iloc[0]
    # The first and last quotes can belong to months that have no complete return.
    assert len(rates) - 2 <= used_months <= len(rates) + 1
