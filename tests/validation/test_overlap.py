"""Overlapping returns give a beta, but no alpha or standard error until the options allow."""

import pytest
import statsmodels.api as sm

import pandas_capm as capm
from tests.support.data import as_long, assert_close, fit_slope
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error
from tests.validation.anomalies import MARKET_PRICES, PRICES

pytestmark = FAIL_ON_WARNING


def build_overlapping_returns(span):
    return PRICES["s1"].pct_change(span).dropna(), MARKET_PRICES.pct_change(span).dropna()


@pytest.mark.parametrize("span", [2, 5, 21, 63])
def test_following_the_first_fixes_gives_the_newey_west_regression(span):
    asset, market = build_overlapping_returns(span)
    assert_close(asset.capm.beta(market, accept="shift"), fit_slope(asset, market))
    options = {}
    for _ in range(3):
        with pytest.raises(capm.CapmError, match="overlap") as error_info:
            asset.capm.summary(market, **options)
        options = error_info.value.fixes[0].applied_to(options)
    assert options == {"periods_per_year": 252 / span, "cov": "newey-west", "lags": span}

    row = asset.capm.summary(market, **options).iloc[0]
    reference = sm.OLS(asset, sm.add_constant(market)).fit(
        cov_type="HAC", cov_kwds={"maxlags": span, "use_correction": True}
    )
    assert_close(row[["alpha_se", "beta_se"]], reference.bse)
    assert_close(row["alpha_annual"], (1 + reference.params["const"]) ** (252 / span) - 1)


@pytest.mark.parametrize("span", [63, 126, 252])
def test_overlap_is_detected_in_a_sample_of_few_spans(span):
    asset, market = build_overlapping_returns(span)
    for start in range(0, 800, 100):
        rows = slice(start, start + 250)
        with pytest.raises(capm.CapmError, match="overlap"):
            asset[rows].capm.alpha(market[rows], units="decimal", annualize=True)


def test_alpha_requires_only_the_periods_per_year():
    asset, market = build_overlapping_returns(21)
    with expect_error(fixes=[("periods_per_year", 12), ("accept", "overlap")]):
        asset.capm.alpha(market, rf_annual=0.04, annualize=True)
    rate = 1.04 ** (1 / 12) - 1
    alpha = sm.OLS(asset - rate, sm.add_constant(market - rate)).fit().params["const"]
    assert_close(asset.capm.alpha(market, rf_annual=0.04, periods_per_year=12), alpha)


def test_every_result_with_a_standard_error_is_rejected():
    asset, market = build_overlapping_returns(21)
    assets = asset.to_frame().assign(other=PRICES["s0"].pct_change(21))
    fit = assets.capm.fit(market, periods_per_year=12)
    panel = as_long(assets, market).capm.panel("id", "date", "ret")
    calls = [
        fit.summary,
        fit.coefficients,
        fit.performance,
        fit.grs,
        fit.fama_macbeth,
        lambda: assets.capm.rolling(252).summary(market, periods_per_year=12),
        lambda: panel.summary(periods_per_year=12),
    ]
    for call in calls:
        with expect_error(kind="overlap"):
            call()
    assert "beta" in repr(fit)
    assert set(fit.check()["kind"]) == {"overlap"}


def test_overlapping_returns_are_not_compounded():
    asset, market = build_overlapping_returns(5)
    with expect_error(kind="overlap"):
        asset.capm.beta(market, freq="M")


@pytest.mark.filterwarnings("ignore::pandas_capm.CapmWarning")
def test_crash_and_rally_in_overlapping_returns_are_not_repeated_jumps():
    prices = PRICES["s1"].copy()
    prices.iloc[500:] *= 0.45
    prices.iloc[600:] *= 2.3
    asset, market = prices.pct_change(21), MARKET_PRICES.pct_change(21)
    assert_close(asset.capm.beta(market), fit_slope(asset, market))
