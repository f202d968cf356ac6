"""Tests of whether a column that is used as rf is read as annual or as per period."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_prices, assert_close, simulate_returns
from tests.support.diagnostics import assert_contains
from tests.support.programs import run_capm
from tests.support.sample_files import to_rows

ASSET_RETURNS, MARKET_RETURNS = simulate_returns(61, 1, freq="ME")
RETURNS = ASSET_RETURNS.assign(MKT=MARKET_RETURNS)
PRICES = as_prices(RETURNS)
NOISE = pd.Series(np.random.default_rng(3).normal(size=61), RETURNS.index)
YIELDS = 0.018 + 0.0005 * NOISE.cumsum()


@pytest.fixture
def run_beta(write_rows):
    """Run `capm beta` on `table` with an added column that is named as rf."""

    def run_command(table, heading, values, *flags):
        path = write_rows(to_rows(table.assign(**{heading: values})))
        options = ["--market", "MKT", "--rf", heading, "--start", "2015-02", "--format", "json"]
        return run_capm("beta", path, *options, *flags)

    return run_command


def convert_to_monthly(annual_rates):
    return (1 + annual_rates.shift()) ** (1 / 12) - 1


def assert_fit(result, monthly_rates):
    assert result.exit_code == 0, result.stderr
    (row,) = json.loads(result.stdout)
    excess = RETURNS.sub(monthly_rates, axis=0)[1:]
    assert_close([row["beta"], row["alpha"]], np.polyfit(excess["MKT"], excess["s0"], 1))


@pytest.mark.parametrize("table", [PRICES, RETURNS], ids=["prices", "returns"])
@pytest.mark.parametrize("heading", ["10Y Treasury", "US 10Y"])
def test_persistent_bond_column_is_an_annual_yield(run_beta, table, heading):
    assert_contains(run_beta(table, heading, YIELDS).stderr, "--rf-units decimal")
    result = run_beta(table, heading, YIELDS, "--rf-units", "decimal")
    assert_fit(result, convert_to_monthly(YIELDS))


@pytest.mark.parametrize("table", [PRICES, RETURNS], ids=["prices", "returns"])
@pytest.mark.parametrize("heading", ["2Y Treasury", "2-year Treasury"])
def test_erratic_bond_column_is_a_return_per_period(run_beta, table, heading):
    bond_returns = 0.001 + 0.001 * NOISE
    assert_fit(run_beta(table, heading, bond_returns), bond_returns)


def test_negative_bond_yields_are_annual(run_beta):
    yields = YIELDS - YIELDS.median()
    assert_fit(run_beta(PRICES, "10Y Bund (%)", 100 * yields), convert_to_monthly(yields))


@pytest.mark.parametrize("flags", [(), ("--rf-units", "percent")])
@pytest.mark.parametrize("heading", ["10y UST (%)", "US 10Y", "Bills", "Rf"])
def test_percent_column_among_prices_is_annual(run_beta, heading, flags):
    assert_fit(run_beta(PRICES, heading, 100 * YIELDS, *flags), convert_to_monthly(YIELDS))


@pytest.mark.parametrize("heading", ["Bills", "Rf"])
def test_decimal_column_among_prices_is_per_period_only_if_low(run_beta, heading):
    assert_fit(run_beta(PRICES, heading, YIELDS / 12), YIELDS / 12)
    error_text = run_beta(PRICES, heading, YIELDS).stderr
    assert_contains(error_text, '"monthly"', "--rf-units decimal", "--rf-units percent")
    result = run_beta(PRICES, heading, YIELDS, "--rf-units", "decimal")
    assert_fit(result, convert_to_monthly(YIELDS))
    assert_fit(run_beta(PRICES, f"{heading} monthly", YIELDS / 2), YIELDS / 2)


@pytest.mark.parametrize(("heading", "start"), [("BIL", 91), ("10Y note", 50), ("Deposit", 1)])
def test_fund_prices_are_not_read_as_annual_rates(run_beta, heading, start):
    result = run_beta(PRICES, heading, start * (1 + YIELDS / 12).cumprod())
    assert result.exit_code == 1
    assert_contains(result.stderr, repr(heading), "look like prices")


def test_rate_above_100_percent_per_period_does_not_suggest_accept(run_beta):
    result = run_beta(RETURNS, "Rf", 100 * YIELDS)
    assert result.exit_code == 1
    assert "--accept" not in result.stderr


@pytest.mark.parametrize("heading", ["Bills", "Rf", "RF"])
@pytest.mark.parametrize(("units", "scale"), [("decimal", 1), ("percent", 100)])
def test_rf_units_apply_to_a_column_among_returns(run_beta, heading, units, scale):
    result = run_beta(RETURNS, heading, scale * YIELDS / 12, "--rf-units", units)
    assert_fit(result, YIELDS / 12)


def test_high_monthly_rate_among_returns_requires_its_period_in_the_heading(run_beta):
    arguments = (200 * YIELDS, "--rf-units", "percent")
    assert_contains(run_beta(RETURNS, "rf", *arguments).stderr, '"rf annual"', '"rf monthly"')
    assert_fit(run_beta(RETURNS, "rf annual", *arguments), convert_to_monthly(2 * YIELDS))
    assert_fit(run_beta(RETURNS, "rf monthly", *arguments, "--accept", "rate"), 2 * YIELDS)


@pytest.mark.parametrize("heading", ["rf", "RF"])
def test_rate_that_is_impossible_per_day_is_annual(write_rows, heading):
    returns, market = simulate_returns(300, 1)
    path = write_rows(to_rows(returns.assign(market=market, **{heading: 4.5})))
    flags = ["--rf-units", "percent", "--start", f"{market.index[1]:%Y-%m-%d}", "--format", "json"]
    (row,) = json.loads(run_capm("beta", path, *flags).stdout)
    daily_rate = 1.045 ** (1 / 252) - 1
    expected = np.polyfit(market[1:] - daily_rate, returns["s0"][1:] - daily_rate, 1)
    assert_close([row["beta"], row["alpha"]], expected)
