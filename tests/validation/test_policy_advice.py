"""Following the advice of a finding gives the beta that it states, and loses nothing else."""

import pytest

import pandas_capm as capm
from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error, expect_warning


def test_excluding_splits_keeps_a_crash_that_matches_no_ratio():
    returns, market = simulate_returns(400, 1)
    returns = returns["s0"].copy()
    crash_date, split_date = returns.index[[100, 300]]
    returns[crash_date] = -0.6
    prices, index = as_prices(returns), as_prices(market)
    prices[split_date:] /= 4
    clean_beta = fit_slope(returns.drop(split_date).iloc[1:], market)
    raw_beta = fit_slope(prices.pct_change(), market)
    with expect_error(kind="split", contains=[f"beta {clean_beta:.2f}", f"beta {raw_beta:.2f}"]):
        prices.capm.beta(index, units="prices")

    fixes = [("exclude", ["split", f"{crash_date:%Y-%m-%d}"]), ("accept", "split")]
    with expect_warning(fixes=fixes):
        assert_close(prices.capm.beta(index, units="prices", exclude="split"), clean_beta)
    beta = prices.capm.beta(index, units="prices", exclude=fixes[0][1])
    assert_close(beta, fit_slope(returns.drop([crash_date, split_date]).iloc[1:], market))


@pytest.mark.parametrize("option", ["exclude", "accept"])
def test_fix_for_a_second_finding_keeps_the_first_fix(option):
    returns, market = simulate_returns(400, 1)
    prices = as_prices(returns["s0"].mask(returns.index >= returns.index[340], 0))
    prices[returns.index[100] :] /= 4
    options = {"units": "prices"}
    for _ in range(2):
        with pytest.raises(capm.CapmError) as error_info:
            prices.capm.beta(as_prices(market), **options)
        (fix,) = (fix for fix in error_info.value.fixes if fix.option == option)
        options = fix.applied_to(options)
    assert options[option] == ["split", "frozen"]
    assert f"beta {prices.capm.beta(as_prices(market), **options):.2f}" in fix.purpose


def test_shift_error_gives_the_beta_of_each_reading():
    returns, market = simulate_returns(400, 2)
    late_returns = returns["s1"].shift()
    betas = fit_slope(returns["s1"][:-1], market), fit_slope(late_returns, market)
    with expect_error(kind="shift", contains=[f"{beta:.2f}" for beta in betas]):
        late_returns.capm.beta(market)


def test_error_for_gross_returns_says_to_subtract_one():
    returns, market = simulate_returns()
    with expect_error(contains=["subtract 1"]):
        (1 + returns).capm.beta(1 + market)
