"""Fama-MacBeth regressions, against one statsmodels fit for each asset and each date."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.analysis.cross_section import (
    EXCESS_RETURNS,
    FACTORS,
    MARKET,
    REGRESSORS,
    RETURNS,
    RF,
    STATSMODELS_COV_OPTIONS,
    fit_statsmodels,
    iter_layouts,
)
from tests.support.data import assert_close, require_public_data
from tests.support.diagnostics import expect_error

PREMIUM_COLUMNS = ["premium", "se", "t", "p", "shanken_se"]


def fit_first_pass(row_slice, regressors, min_obs=0):
    """Return the time-series slopes, with one row for each asset that has `min_obs` returns."""
    slopes = {}
    for name, asset in EXCESS_RETURNS[row_slice].items():
        if asset.count() >= min_obs:
            slopes[name] = fit_statsmodels(asset, regressors[row_slice]).params[1:]
    return pd.DataFrame(slopes).T


def fit_second_pass(betas_by_date, regressors, cov):
    """Regress each date's returns on its betas, and return the expected `PREMIUM_COLUMNS`."""
    date_count = len(betas_by_date)
    premia_by_date = pd.DataFrame(
        [
            fit_statsmodels(EXCESS_RETURNS.loc[date, betas.index], betas).params
            for date, betas in betas_by_date.items()
        ]
    )
    rows = []
    for term in premia_by_date:
        mean_fit = fit_statsmodels(premia_by_date[term], np.ones(date_count), cov)
        rows.append([*mean_fit.params, *mean_fit.bse, *mean_fit.tvalues, *mean_fit.pvalues])
    table = pd.DataFrame(rows, columns=["premium", "se", "t", "p"])

    # Shanken's correction for the estimation error in the betas.
    factor_covariance = regressors.loc[list(betas_by_date)].cov().to_numpy()
    premia = table["premium"].to_numpy()[1:]
    multiplier = 1 + premia @ np.linalg.solve(factor_covariance, premia)
    factor_mean_variance = np.append(0, np.diag(factor_covariance)) / date_count
    variance = multiplier * (table["se"] ** 2 - factor_mean_variance) + factor_mean_variance
    return table.assign(shanken_se=variance**0.5)


@pytest.mark.parametrize("cov", STATSMODELS_COV_OPTIONS)
@pytest.mark.parametrize("factor_count", [0, 2])
def test_fama_macbeth_with_full_sample_betas(cov, factor_count):
    regressors = REGRESSORS.iloc[:, : 1 + factor_count]
    factors = FACTORS if factor_count else None
    betas = fit_first_pass(slice(None), regressors)
    expected = fit_second_pass(dict.fromkeys(RETURNS.index, betas), regressors, cov)
    for accessor, market in iter_layouts():
        result = accessor.fit(market, RF, factors=factors, cov=cov).fama_macbeth()
        assert_close(result[PREMIUM_COLUMNS], expected)
        assert_close(result["predicted"], [0, *regressors.mean()])
        assert "look ahead" in repr(result).replace("-", " ")


@pytest.mark.parametrize(("step", "factor_count"), [(None, 0), (None, 2), ("Y", 0), (7, 0)])
def test_rolling_fama_macbeth_uses_betas_from_earlier_windows(step, factor_count):
    regressors = REGRESSORS.iloc[:, : 1 + factor_count]
    factors = FACTORS if factor_count else None
    end_rows = np.arange(11, 90, 12) if step == "Y" else np.arange(0, 90, step or 1)
    end_rows = end_rows[end_rows >= 19]  # Earlier windows have fewer than 20 rows.
    betas_by_end_row = {
        end_row: fit_first_pass(slice(max(end_row - 23, 0), end_row + 1), regressors, min_obs=20)
        for end_row in end_rows
    }
    betas_by_date = {}
    for row_index in range(end_rows[0] + 1, 90):
        latest_betas = betas_by_end_row[end_rows[end_rows < row_index][-1]]
        if EXCESS_RETURNS.iloc[row_index][latest_betas.index].count() > factor_count + 2:
            betas_by_date[RETURNS.index[row_index]] = latest_betas
    expected = fit_second_pass(betas_by_date, regressors, "classical")
    for accessor, market in iter_layouts():
        result = accessor.rolling(24, 20, step).fama_macbeth(market, RF, factors=factors)
        assert_close(result[PREMIUM_COLUMNS], expected, rtol=1e-7)


def test_fama_macbeth_matches_reference_values_for_49_industries():
    directory = require_public_data("downloads/french_industries")
    industries = capm.read_returns(directory / "49_Industry_Portfolios.CSV", table=1)["1970":"2015"]
    factors = capm.read_returns(directory / "F-F_Research_Data_Factors.CSV")
    result = industries.capm.fit(factors).fama_macbeth()
    expected = [[0.00790832, 0.00246414], [-0.00201242, 0.00308322]]
    assert_close(result[["premium", "se"]], expected, rtol=0, atol=5e-9)
    assert_close(result["shanken_se"].iloc[1], 0.00308500, rtol=0, atol=5e-9)


def test_fama_macbeth_requires_three_assets():
    with expect_error(contains=["3", "assets"]):
        RETURNS.iloc[:, :2].capm.fit(MARKET).fama_macbeth()
