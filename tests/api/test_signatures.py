"""The parameters of the public methods."""

import inspect
from typing import get_args

import pandas_capm as capm
from pandas_capm.data.presets import PRESETS
from pandas_capm.estimators.registry import ESTIMATORS
from pandas_capm.literals import Method, Preset
from tests.support.data import simulate_returns


def test_signature_lists_only_the_options_that_the_method_accepts():
    returns, _ = simulate_returns()
    beta_parameters = inspect.signature(returns.capm.beta).parameters
    rolling_parameters = inspect.signature(returns.capm.rolling(9).beta).parameters
    forecast_parameters = inspect.signature(returns.capm.forecast).parameters
    assert list(beta_parameters)[:2] == ["market", "rf"]
    assert beta_parameters.keys() - rolling_parameters.keys() == {"preset"}
    assert "freq" not in forecast_parameters
    assert "newey-west" in str(beta_parameters["cov"].annotation)


def test_literal_types_match_the_registries():
    assert list(get_args(Method)) == list(ESTIMATORS)
    assert list(get_args(Preset)) == list(PRESETS)


def test_fit_accepts_data_as_keyword_arguments():
    returns, market = simulate_returns()
    assert capm.fit(returns=returns, market=market).beta().equals(returns.capm.beta(market))
