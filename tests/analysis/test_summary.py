"""Factor loadings in the summary, the limit on Newey-West lags, and exact fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.analysis.factor_model import (
    FACTORS,
    LAYOUTS,
    MARKET,
    REGRESSORS,
    RETURNS,
    RF,
    fit_factor_model,
    fit_statsmodels,
)
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error

LOADING_COLUMNS = ["beta_SMB", "beta_SMB_t", "beta_HML", "beta_HML_t"]
NEWEY_WEST = {"cov": "newey-west", "lags": 40}


def list_loadings(reference):
    return np.column_stack([reference.params, reference.tvalues])[2:].ravel()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_summary_and_display_have_each_loading_and_its_t_statistic(layout):
    fit = fit_factor_model(layout)
    assert_close(fit.summary().loc["s1", LOADING_COLUMNS], list_loadings(fit_statsmodels("s1")))
    for text in (repr(fit), fit._repr_html_()):
        assert all(name in text for name in LOADING_COLUMNS)


def test_window_summary_has_each_loading_and_its_t_statistic():
    summary = RETURNS.capm.rolling(48).summary(MARKET, RF, factors=FACTORS, cov="hc1")
    model = sm.OLS((RETURNS["s0"] - RF)[-48:], sm.add_constant(REGRESSORS)[-48:])
    expected = list_loadings(model.fit(cov_type="HC1"))
    assert_close(summary.loc["s0", LOADING_COLUMNS].iloc[-1], expected)


@pytest.mark.parametrize(
    ("factor_names", "loading_names"),
    [
        (["se", "t"], ["beta_factor_se", "beta_factor_t"]),
        (["p", "factor_p"], ["beta_factor_p", "beta_factor_factor_p"]),
        (["size", "size_t"], ["beta_size", "beta_factor_size_t"]),
    ],
)
def test_factor_name_never_replaces_another_column(factor_names, loading_names):
    fit = RETURNS.capm.fit(MARKET, RF, factors=FACTORS.set_axis(factor_names, axis=1))
    reference = fit_statsmodels("s1")
    row = fit.summary().loc["s1"]
    assert_close(row[["beta_se", "beta_t"]], [reference.bse["index"], reference.tvalues["index"]])
    assert_close(row[loading_names], reference.params[2:])
    assert_close(fit.performance().loc["s1", loading_names], reference.params[2:])


@pytest.mark.parametrize(
    "call",
    [
        lambda: RETURNS[:40].capm.summary(MARKET, **NEWEY_WEST),
        lambda: RETURNS.capm.rolling(40).summary(MARKET, **NEWEY_WEST),
        lambda: RETURNS.capm.rolling(90).fama_macbeth(MARKET, **NEWEY_WEST),
    ],
    ids=["full sample", "window", "cross-sections"],
)
def test_lags_must_be_fewer_than_the_observations(call):
    with expect_error(subject="lags", fixes=[("lags", None)]):
        call()


@pytest.mark.parametrize("method", ["ols", "blume"])
def test_only_fits_with_more_observations_than_lags_have_standard_errors(method):
    asset = RETURNS["s0"]
    assets = pd.DataFrame({"short": asset[:40], "long": asset})
    for summary in (
        assets.capm.summary(MARKET, method=method, **NEWEY_WEST),
        asset.capm.expanding().summary(MARKET, method=method, **NEWEY_WEST)[1:],
    ):
        assert summary["beta"].notna().all()
        assert summary["beta_se"].notna().equals(summary["n"] > 40)


def test_exact_fits_give_no_significant_joint_or_cross_sectional_test():
    assets = pd.DataFrame({beta: RF + beta * (MARKET - RF) for beta in (0.5, 0.7, 1.1, 1.5)})
    intercept = assets.capm.fit(MARKET, RF).fama_macbeth().loc["intercept"]
    assert intercept["premium"] == 0
    assert np.isnan(intercept["p"])
    with expect_error(contains=["rank 0"]):
        assets[1.1].capm.fit(MARKET, RF).grs()
