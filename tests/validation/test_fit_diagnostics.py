"""Findings that need a fitted model and never reject it: outlier, thin and short."""

import numpy as np
import pytest

from tests.support.data import assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.validation.anomalies import DATES, MARKET, MARKET_PRICES, PRICES, RETURNS

pytestmark = FAIL_ON_WARNING


def test_influential_return_warns_and_can_be_excluded_or_accepted():
    outlier_date = MARKET[:250].idxmin()
    returns = RETURNS["s0"][:250].mask(DATES[:250] == outlier_date, 0.35)
    clean_beta = fit_slope(returns.drop(outlier_date), MARKET)
    with expect_warning(kind="outlier", contains=[f"{outlier_date:%Y-%m-%d}"]):
        fit = returns.capm.fit(MARKET)
    assert_close(fit.beta(), fit_slope(returns, MARKET))
    assert f"{outlier_date:%Y-%m-%d}" in fit.summary()["note"].iloc[0]
    assert_close(fit.check()["beta_without"], [clean_beta])
    assert_close(returns.capm.beta(MARKET, exclude="outlier"), clean_beta)
    assert_close(returns.capm.beta(MARKET, accept="outlier"), fit.beta())


@pytest.mark.parametrize(
    ("options", "weight", "shift"),
    [({}, 1, 0), ({"method": "blume"}, 2 / 3, 1 / 3), ({"preset": "1Y D adjusted"}, 0.67, 0.33)],
)
def test_outlier_detail_states_the_same_beta_as_beta_without(options, weight, shift):
    outlier_date = MARKET[:250].idxmin()
    returns = RETURNS["s0"][:250].mask(DATES[:250] == outlier_date, 0.35)
    clean_beta = weight * fit_slope(returns.drop(outlier_date), MARKET) + shift
    full_beta = weight * fit_slope(returns, MARKET) + shift
    (finding,) = returns.capm.check(MARKET[:250], **options).itertuples()
    assert_close(finding.beta_without, clean_beta)
    assert f"from {clean_beta:.2f} to {full_beta:.2f}" in finding.detail


@pytest.mark.slow
def test_prefilter_for_large_frames_misses_no_outlier():
    returns, market = simulate_returns(120, 300)
    returns += 0.01 * np.random.default_rng(0).standard_t(2, returns.shape).clip(-30, 30)
    expected_assets = []
    for name, asset in returns.items():
        candidate_dates = asset.abs().nlargest(8).index
        refitted_betas = np.array([fit_slope(asset.drop(date), market) for date in candidate_dates])
        (beta, _), covariance = np.polyfit(market, asset, 1, cov=True)
        beta_se = covariance[0, 0] ** 0.5
        if np.abs(beta - refitted_betas).max() > max(0.1, beta_se):
            expected_assets.append(name)
    actual_assets = returns.capm.check(market).query("kind == 'outlier'")["asset"].tolist()
    assert len(expected_assets) > 5
    assert actual_assets == expected_assets


def test_rolling_fit_cannot_exclude_outliers():
    with expect_error(subject="exclude", contains=["outlier", "dates"]):
        RETURNS.capm.rolling(60).beta(MARKET, exclude="outlier")


def test_thin_trading_warns_and_a_short_history_has_a_note():
    is_traded = np.random.default_rng(0).random(len(DATES)) > 0.4
    prices = PRICES.assign(s0=PRICES["s0"].where(is_traded).ffill(), s1=PRICES["s1"][-30:])
    with expect_warning(kind="thin", contains=["'s0'", "39%"]) as records:
        fit = prices.capm.fit(MARKET_PRICES, units="prices")
    assert "'s1'" not in str(records[0].message)
    assert "only 29 returns" in fit.summary().loc["s1", "note"]
    assert fit.check()[["asset", "kind"]].to_numpy().tolist() == [["s0", "thin"], ["s1", "short"]]
    assert_close(fit.beta()["s0"], fit_slope(prices["s0"].pct_change(), MARKET))
    assert prices[["s0"]].capm.check(MARKET_PRICES, units="prices", freq="M").empty
