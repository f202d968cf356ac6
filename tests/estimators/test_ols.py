"""OLS coefficients and standard errors, with and without factors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tests.support.data import assert_close, simulate_factors, simulate_rates, simulate_returns
from tests.support.diagnostics import expect_error

# s2 has no returns in the first 50 rows.
RETURNS, MARKET = simulate_returns(250, missing_fraction=0.1)
RF, FACTORS = simulate_rates(MARKET), simulate_factors(MARKET)


def fit_statsmodels(response, regressors, cov, lags):
    model = sm.OLS(response, sm.add_constant(regressors), missing="drop")
    if cov == "newey-west":
        max_lags = int(4 * (model.nobs / 100) ** (2 / 9)) if lags is None else lags
        cov_options = {"maxlags": max_lags, "use_correction": True}
        return model.fit(cov_type="HAC", cov_kwds=cov_options, use_t=True)
    return model.fit(cov_type="nonrobust" if cov == "classical" else cov.upper(), use_t=True)


@pytest.mark.parametrize("factors", [None, FACTORS])
@pytest.mark.parametrize(
    ("cov", "lags"),
    [("classical", None), ("hc1", None), ("hc3", None), ("newey-west", None), ("newey-west", 9)],
)
def test_ols_matches_statsmodels(cov, lags, factors):
    market = MARKET.mask(MARKET.index.day == 9)
    regressors = pd.concat([market - RF, factors], axis=1)
    fit = RETURNS.capm.fit(market, RF, factors=factors, cov=cov, lags=lags)
    for name, asset in RETURNS.items():
        reference = fit_statsmodels(asset - RF, regressors, cov, lags)
        estimates = [reference.params, reference.bse, reference.tvalues, reference.pvalues]
        expected_coefficients = np.column_stack([*estimates, reference.conf_int()])
        assert_close(fit.coefficients().loc[name], expected_coefficients, rtol=1e-9, atol=0)

        row = fit.summary().loc[name]
        beta_columns = ["beta", "beta_se", "beta_t", "beta_p", "beta_low", "beta_high"]
        assert_close(row[beta_columns], expected_coefficients[1], rtol=1e-9, atol=0)
        assert_close(
            row[["r2", "adj_r2", "resid_vol", "n"]],
            [reference.rsquared, reference.rsquared_adj, reference.scale**0.5, reference.nobs],
        )
        assert (row["start"], row["end"]) == (reference.resid.index[0], reference.resid.index[-1])
        assert_close(fit.residuals()[name].dropna(), reference.resid)


def test_columns_named_as_factors_are_not_assets():
    coefficients = RETURNS.join(FACTORS).capm.fit(MARKET, factors=["SMB", "HML"]).coefficients()
    assert coefficients.loc["s2"].index.tolist() == ["alpha", "index", "SMB", "HML"]
    assert len(coefficients) == 12


def test_error_names_collinear_or_constant_factors():
    with expect_error(contains=["'both'", "collinear", "'SMB'", "'HML'"]):
        RETURNS.capm.beta(MARKET, factors=FACTORS.assign(both=FACTORS.sum(axis=1)))
    with expect_error(contains=["'flat'", "constant"]):
        RETURNS.capm.rolling(30).beta(MARKET, factors=FACTORS.assign(flat=0.001))


def test_factor_that_is_constant_for_one_asset_gives_nan_and_a_note():
    factors = FACTORS.assign(HML=FACTORS["HML"].where(np.arange(250) < 40, 0))
    summary = RETURNS.capm.summary(MARKET, factors=factors)
    assert summary["beta"].isna().tolist() == [False, False, True]
    assert "'HML'" in summary.loc["s2", "note"]


def test_standard_error_is_nan_with_zero_degrees_of_freedom():
    row = pd.Series([0.01, -0.03]).capm.summary([0.01, -0.01], cov="hc1").iloc[0]
    assert_close(row[["beta", "beta_se", "beta_p"]], [2, np.nan, np.nan])
    assert "degrees of freedom" in row["note"]


def test_asset_with_fewer_than_min_obs_rows_gives_nan():
    assert RETURNS.capm.beta(MARKET, min_obs=200).isna().tolist() == [False, False, True]
