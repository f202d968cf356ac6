"""The factor covariance matrix, and the attribution of return and variance."""

import numpy as np
import pandas as pd
import pytest

from tests.analysis.factor_model import (
    LAYOUTS,
    MARKET,
    REGRESSORS,
    RETURNS,
    RF,
    fit_factor_model,
    fit_statsmodels,
)
from tests.support.data import assert_close


@pytest.mark.parametrize("layout", LAYOUTS)
def test_covariance_is_factor_covariance_plus_residual_variance(layout):
    references = [fit_statsmodels(name) for name in RETURNS]
    loadings = np.array([reference.params[1:] for reference in references])
    factor_covariance = REGRESSORS.dropna().cov().to_numpy()
    residual_variances = [reference.scale for reference in references]
    expected = loadings @ factor_covariance @ loadings.T + np.diag(residual_variances)
    fit = fit_factor_model(layout)
    assert_close(fit.covariance(), expected)
    assert_close(fit.covariance(annualize=True), 12 * expected)
    assert fit.covariance().equals(fit.covariance().T)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("asset_name", RETURNS)
def test_attribution_matches_reference_and_sums_to_the_total(layout, asset_name):
    reference = fit_statsmodels(asset_name)
    total_returns = RETURNS[asset_name][reference.resid.index]
    factor_returns = REGRESSORS * reference.params[1:]
    specific_returns = reference.resid + reference.params.iloc[0]
    components = pd.concat([RF, factor_returns, specific_returns, total_returns], axis=1).dropna()
    cumulative_return = (1 + total_returns).prod() - 1
    # Logarithmic linking makes the components sum to the compounded return.
    period_coefficients = np.log1p(total_returns) / total_returns
    linking_weights = period_coefficients * cumulative_return / np.log1p(cumulative_return)
    variances = components.apply(total_returns.cov)
    expected = np.column_stack(
        [
            components.mean(),
            linking_weights @ components,
            variances,
            variances / total_returns.var(),
        ]
    )
    attribution = fit_factor_model(layout).attribution().loc[asset_name]
    assert_close(attribution, expected)
    expected_totals = [total_returns.mean(), cumulative_return, total_returns.var(), 1]
    assert_close(attribution.iloc[:-1].sum(), expected_totals)


def test_attribution_supports_percent_and_log_returns():
    expected = RETURNS.capm.fit(MARKET).attribution()
    percent_attribution = (100 * RETURNS).capm.fit(100 * MARKET, units="percent").attribution()
    assert_close(percent_attribution / [100, 100, 1e4, 1], expected)
    undeclared_attribution = (100 * RETURNS).capm.fit(100 * MARKET).attribution()
    assert undeclared_attribution["cumulative"].isna().all()
    log_attribution = np.log1p(RETURNS).capm.fit(np.log1p(MARKET), units="log").attribution()
    assert_close(log_attribution.xs("total", level="part")["cumulative"], np.log1p(RETURNS).sum())
