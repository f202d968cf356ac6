"""Excluding frozen prices gives the beta of the prices that were really quoted."""

import numpy as np
import pytest

from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns


@pytest.mark.parametrize("seed", range(5))
def test_exclude_frozen_also_removes_the_return_that_catches_up(seed):
    rng = np.random.default_rng(seed)
    returns, market = simulate_returns(500, 1)
    prices = as_prices(returns.assign(market=market))
    start = rng.integers(150, 300)
    prices.iloc[start : start + rng.integers(30, 120), 0] = np.nan
    quoted_returns = prices.pct_change(fill_method=None)
    filled = prices.ffill()
    options = {"units": "prices", "exclude": "frozen"}

    expected = fit_slope(quoted_returns["s0"], quoted_returns["market"])
    assert_close(filled.capm.beta(**options)["s0"], expected)
    assert_close(filled.capm.expanding().beta(**options)["s0"].iloc[-1], expected)
