"""sensitivity() and reconcile(), which refit beta over a grid of frequencies and periods."""

import statsmodels.api as sm

from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns


def fit_statsmodels(asset, market):
    return sm.OLS(asset, sm.add_constant(market), missing="drop").fit()


def test_sensitivity_matches_statsmodels_and_reconcile_identifies_the_preset():
    prices, market_prices = (as_prices(data)[:"2019-06-28"] for data in simulate_returns(1400))
    grid = prices.capm.sensitivity(market_prices, units="prices")
    grid = grid.set_index(["freq", "years"], append=True)
    weekly_returns, weekly_market = (
        series.resample("W-TUE").last()[:-1].pct_change()[-104:]
        for series in (prices["s1"], market_prices)
    )
    reference = fit_statsmodels(weekly_returns, weekly_market)
    assert_close(
        grid.loc[("s1", "W-TUE", 2), ["beta", "beta_se", "n"]],
        [reference.params.iloc[1], reference.bse.iloc[1], 104],
    )

    quoted_beta = prices["s2"].capm.beta(market_prices, units="prices", preset="bloomberg")
    ranking = prices["s2"].capm.reconcile(market_prices, quoted=quoted_beta, units="prices")
    assert ranking.loc[0, ["preset", "vendor"]].tolist() == ["2Y W-FRI adjusted", "bloomberg"]
    match_count = (ranking["gap"].abs() <= 0.02).sum()
    assert ranking.loc[0, "note"].startswith(f"{match_count} of ")

    unmatched_ranking = prices["s2"].capm.reconcile(market_prices, quoted=9, units="prices")
    assert "no preset" in unmatched_ranking.loc[0, "note"].lower()


def test_reconcile_scales_the_standard_error_of_an_adjusted_beta():
    prices, market_prices = map(as_prices, simulate_returns(600, 1))
    ranking = prices.capm.reconcile(market_prices, quoted=1, units="prices").set_index("preset")
    reference = fit_statsmodels(prices["s0"].pct_change()[-252:], market_prices.pct_change()[-252:])
    beta_se = reference.bse.iloc[1]
    assert_close(ranking.loc[["1Y D raw", "1Y D adjusted"], "beta_se"], [beta_se, 0.67 * beta_se])


def test_each_reconcile_preset_reproduces_its_row():
    returns, market = simulate_returns(1826)
    prices, market_prices = as_prices(returns["s2"]), as_prices(market)
    for row in prices.capm.reconcile(market_prices, quoted=1.5, units="prices").itertuples():
        summary = prices.capm.summary(market_prices, preset=row.preset, units="prices").iloc[0]
        assert_close(summary[["beta", "beta_se", "n"]], [row.beta, row.beta_se, row.n])
    beta = prices.capm.beta(market_prices, preset="1y d", units="prices")
    assert_close(beta, fit_slope(returns["s2"][-252:], market))
