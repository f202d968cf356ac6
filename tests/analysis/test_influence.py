"""influence(), which ranks observations by the effect of removing each one."""

import numpy as np
import pandas as pd

from tests.support.data import as_prices, assert_close, fit_slope, read_dated_csv, simulate_returns
from tests.support.diagnostics import FAIL_ON_WARNING


def test_influence_ranks_an_unadjusted_split_first():
    returns, market = simulate_returns(250, missing_fraction=0.1)
    asset = returns["s0"].copy()
    split_date = market[asset.notna()].idxmax()
    asset[split_date] = -0.5
    influence = asset.capm.fit(market).influence(4).loc["s0"]
    assert influence.index[0] == split_date
    expected = [fit_slope(asset.drop(date), market) for date in influence.index]
    assert_close(influence["beta_without"], expected)


@FAIL_ON_WARNING
def test_influence_ranks_a_split_that_affects_only_alpha_and_supports_presets():
    returns, market = simulate_returns(1300)
    prices, market_prices = as_prices(returns["s0"]), as_prices(market)
    # On a date when the market return is near zero, a split changes alpha but not beta.
    split_row = 800 + market[800:].abs().argmin()
    split_date = market.index[split_row]
    split_prices = prices.copy()
    split_prices.iloc[split_row:] *= 1 / 7
    split_returns = split_prices.pct_change()[1:]
    alpha_with_split, alpha_without_split = (
        np.polyfit(market[asset.index], asset, 1)[1]
        for asset in (split_returns, split_returns.drop(split_date))
    )
    fit = split_prices.capm.fit(market_prices, units="prices", accept="all")
    influence = fit.influence(3).loc["s0"]
    assert influence.index[0] == split_date
    assert_close(influence["alpha_change"].iloc[0], alpha_with_split - alpha_without_split)
    assert split_date not in fit.influence(3, by="beta").loc["s0"].index

    preset_fit = prices.capm.fit(market_prices, units="prices", preset="bloomberg")
    top_row = preset_fit.influence(1).loc["s0"]
    weekly_returns = prices.capm.returns("W")[-104:]
    weekly_market = market_prices.capm.returns("W")[-104:]
    raw_beta = fit_slope(weekly_returns.drop(top_row.index), weekly_market)
    assert_close(top_row["beta_without"], [0.67 * raw_beta + 0.33])


@FAIL_ON_WARNING
def test_influence_ranks_the_2005_aapl_split_first():
    closes = read_dated_csv("panels/sp500_unadjusted/closes.csv.gz")
    market_prices = read_dated_csv("panels/sp500_2000_2012/index.csv")["SPY"]
    fit = closes["AAPL"]["2003":"2007"].capm.fit(market_prices, units="prices", accept="all")
    assert fit.influence(1).index[0][1] == pd.Timestamp("2005-02-28")
