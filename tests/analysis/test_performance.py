"""Performance ratios, market-timing regressions and capture ratios."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.analysis.factor_model import (
    LAYOUTS,
    MARKET,
    REGRESSORS,
    RETURNS,
    RF,
    fit_factor_model,
    fit_statsmodels,
)
from tests.support.data import assert_close, simulate_rates, simulate_returns
from tests.support.diagnostics import expect_error


def test_ratios_and_timing_regressions_match_their_definitions():
    returns, market = simulate_returns(250, missing_fraction=0.1)
    rf = simulate_rates(market)
    asset_excess = (returns["s0"] - rf).dropna()
    market_excess = (market - rf)[asset_excess.index]
    row = returns.capm.fit(market, rf, cov="hc1").performance().loc["s0"]

    reference = sm.OLS(asset_excess, sm.add_constant(market_excess)).fit()
    alpha, beta = reference.params
    annual_excess = (1 + asset_excess).prod() ** (252 / len(asset_excess)) - 1
    assert_close(row["sharpe"], asset_excess.mean() / asset_excess.std() * 252**0.5)
    assert_close(row["appraisal_ratio"], alpha / reference.scale**0.5 * 252**0.5)
    assert_close(row["treynor"], annual_excess / beta)

    # The Treynor-Mazuy and Henriksson-Merton regressors.
    timing_terms = {"tm": market_excess**2, "hm": (-market_excess).clip(0)}
    for prefix, timing_term in timing_terms.items():
        design = sm.add_constant(pd.concat([market_excess, timing_term], axis=1))
        timing_fit = sm.OLS(asset_excess, design).fit(cov_type="HC1", use_t=True)
        assert_close(
            row[[f"{prefix}_gamma", f"{prefix}_gamma_t"]],
            [timing_fit.params.iloc[2], timing_fit.tvalues.iloc[2]],
        )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_factor_model_performance_and_capture_ratios_match_their_definitions(layout):
    row = fit_factor_model(layout).performance().loc["s1"]
    reference = fit_statsmodels("s1")
    alpha = reference.params.iloc[0]
    assert_close(row[["beta", "beta_SMB", "beta_HML"]], reference.params[1:])
    assert_close(row["jensen_alpha"], (1 + alpha) ** 12 - 1)
    assert_close(row["appraisal_ratio"], alpha / reference.scale**0.5 * 12**0.5)

    timing_fit = fit_statsmodels("s1", REGRESSORS.assign(square=REGRESSORS["index"] ** 2))
    assert_close(row["tm_gamma"], timing_fit.params["square"])
    upside_fit = fit_statsmodels("s1", REGRESSORS.where(REGRESSORS["index"] > 0, axis=0))
    assert_close(row["up_beta"], upside_fit.params["index"])

    pairs = pd.concat([RETURNS["s1"], MARKET], axis=1).loc[reference.resid.index]
    assert_close(row["tracking_error"], (pairs["s1"] - pairs["index"]).std() * 12**0.5)
    for side, months in (("up", pairs[pairs["index"] > 0]), ("down", pairs[pairs["index"] < 0])):
        geometric_mean = (1 + months).prod() ** (1 / len(months)) - 1
        assert_close(row[f"{side}_capture"], geometric_mean["s1"] / geometric_mean["index"])


def test_excess_asset_against_a_total_return_market_requires_rf():
    excess_returns = (RETURNS["s0"] - RF).rename("fund-RF")
    with expect_error(contains=["'fund-RF'"], fixes=[("market_is_excess", True)]):
        excess_returns.capm.fit(MARKET).performance()
    expected = fit_statsmodels("s0", REGRESSORS["index"]).params.iloc[0]
    assert_close(excess_returns.capm.alpha(MARKET - RF, market_is_excess=True), expected)


def test_capture_ratios_are_the_same_for_log_returns():
    actual = np.log1p(RETURNS).capm.fit(np.log1p(MARKET), units="log").performance()
    expected = RETURNS.capm.fit(MARKET).performance()
    assert_close(actual.filter(like="capture"), expected.filter(like="capture"))


def test_capture_of_half_the_market_is_about_one_half():
    _, market = simulate_returns(2500)
    table = (0.5 * market).rename("half").capm.fit(market).performance().filter(like="capture")
    assert table.columns.tolist() == ["up_capture", "down_capture"]
    assert table.iloc[0].tolist() == pytest.approx([0.5, 0.5], abs=0.01)


def test_rounding_error_gives_no_ratio_or_t_statistic():
    assets = pd.DataFrame({"tracker": MARKET * (1 + 1e-15), "deposit": (RF + 0.001) * (1 + 1e-15)})
    table = assets.capm.fit(MARKET, RF, accept="all").performance()
    assert table[["tm_gamma_t", "hm_gamma_t", "appraisal_ratio"]].isna().all(axis=None)
    assert table.loc["tracker", ["alpha_t", "information_ratio"]].isna().all()
    assert table.loc["tracker", ["tracking_error", "tm_gamma", "hm_alpha"]].tolist() == [0, 0, 0]
    assert table.loc["deposit", ["sharpe", "treynor"]].isna().all()
