"""Fund returns beside a factor file that has other units or an earlier end."""

import pytest

import pandas_capm as capm
from tests.support.data import assert_close, fit_slope, simulate_factors, simulate_returns
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning

pytestmark = FAIL_ON_WARNING

RETURNS, MARKET = simulate_returns(96, 1, freq="ME")
FUND, MARKET = 4 * RETURNS["s0"], 4 * MARKET
RF = (0.003 + MARKET.rolling(12, min_periods=1).mean() / 100).round(4).rename("RF")


@pytest.mark.parametrize(
    ("fund", "units"),
    [(100 * FUND, "percent"), (FUND, {"assets": "decimal", "market": "percent"})],
)
def test_decimal_rf_is_rejected_beside_a_market_that_is_declared_as_percent(fund, units):
    with expect_error(kind="rate"):
        fund.capm.alpha(100 * MARKET, RF, units=units)
    beta = fund.capm.beta(100 * MARKET, 100 * RF, units=units)
    assert_close(beta, fit_slope(FUND - RF, MARKET - RF))


def test_published_percent_rates_near_zero_are_accepted():
    rf = (RF * 0).where(RF.index.month > 6, 0.001)
    beta = (100 * FUND).capm.beta(100 * MARKET, rf, units="percent")
    assert_close(beta, fit_slope(100 * FUND - rf, 100 * MARKET - rf))


def test_factors_that_end_before_as_of_are_rejected():
    factors = simulate_factors(MARKET).iloc[:80]
    last_date = f"{factors.index[-1]:%Y-%m-%d}"
    with expect_error(fixes=[("as_of", last_date)]):
        FUND.capm.alpha(MARKET, factors=factors, as_of=FUND.index[-1])
    assert FUND.capm.summary(MARKET, factors=factors, as_of=last_date)["n"].item() == 80


def test_preset_warns_only_if_the_market_ends_long_before_the_asset():
    with expect_warning(kind="short", contains=[f"{MARKET.index[71]:%Y-%m-%d}"]):
        beta = FUND.capm.beta(MARKET.iloc[:72], preset="3Y M")
    assert_close(beta, fit_slope(FUND.iloc[36:72], MARKET.iloc[36:72]))
    beta = FUND.capm.beta(MARKET.iloc[:94], preset="3Y M")
    assert_close(beta, fit_slope(FUND.iloc[58:94], MARKET.iloc[58:94]))


def test_grid_of_years_by_months_is_rejected(tmp_path):
    grid = (100 * FUND).round(2).groupby([FUND.index.year, FUND.index.strftime("%b")]).first()
    path = tmp_path / "grid.csv"
    grid.unstack().rename_axis("Year").to_csv(path)
    with expect_error(contains=["column for each month"]):
        capm.read_returns(path)
