"""A three-factor model of simulated monthly returns, for the risk and performance tests."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from tests.support.data import as_long, simulate_factors, simulate_rates, simulate_returns

RETURNS, MARKET = simulate_returns(120, 3, freq="ME", missing_fraction=0.05)
RETURNS["s0"] = RETURNS["s0"].fillna(0.01)
RF, FACTORS = 20 * simulate_rates(MARKET), simulate_factors(MARKET)
FACTORS.iloc[7, 0] = np.nan
REGRESSORS = pd.concat([(MARKET - RF).rename("index"), FACTORS], axis=1)
LAYOUTS = ["wide", "long"]


def fit_factor_model(layout="wide"):
    if layout == "wide":
        accessor = RETURNS.capm
    else:
        accessor = as_long(RETURNS, MARKET).drop(columns="mkt").capm.panel("id", "date", "ret")
    return accessor.fit(MARKET, RF, factors=FACTORS)


def fit_statsmodels(asset_name, regressors=REGRESSORS):
    return sm.OLS(RETURNS[asset_name] - RF, sm.add_constant(regressors), missing="drop").fit()
