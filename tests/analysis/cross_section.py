"""Simulated monthly returns of 23 assets, shared by the cross-sectional tests."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from tests.support.data import as_long, simulate_factors, simulate_rates, simulate_returns

RETURNS, MARKET = simulate_returns(90, 23, freq="ME", missing_fraction=0.08)
RETURNS.iloc[70:, 3] = np.nan  # A delisting.
RF, FACTORS = 10 * simulate_rates(MARKET), simulate_factors(MARKET)
EXCESS_RETURNS = RETURNS.sub(RF, axis=0)
REGRESSORS = pd.concat([(MARKET - RF).rename("index"), FACTORS], axis=1)

# For each value of `cov`, the equivalent arguments of statsmodels' fit().
STATSMODELS_COV_OPTIONS = {
    "classical": {},
    "hc1": {"cov_type": "HC1"},
    "hc3": {"cov_type": "HC3"},
    "newey-west": {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}},
}


def iter_layouts(returns=RETURNS, market=MARKET):
    """Yield an accessor and its `market` argument, for a wide table and for two long tables."""
    shuffled_table = as_long(returns, market).sample(frac=1, random_state=0)
    table_with_nan = as_long(returns, market, keep_missing=True).drop(columns="mkt")
    yield returns.capm, market
    yield shuffled_table.capm.panel("id", "date", "ret"), "mkt"
    yield table_with_nan.capm.panel("id", "date", "ret"), market


def fit_statsmodels(response, regressors, cov="classical"):
    model = sm.OLS(response, sm.add_constant(regressors), missing="drop")
    return model.fit(use_t=True, **STATSMODELS_COV_OPTIONS[cov])
