"""The CAPM cost of equity."""

import numpy as np

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error


def test_cost_of_equity_with_beta_se_has_a_confidence_interval():
    expected = 0.1 + np.array([0, -1, 1]) * 0.0195996398
    assert_close(capm.cost_of_equity(1.2, 0.04, 0.05, beta_se=0.2), expected)


def test_implausible_rate_raises_unless_accepted():
    with expect_error(subject="rf", contains=["0.3"], fixes=[("accept", "rate")]):
        capm.cost_of_equity(1.2, 0.3, 0.05)
    assert_close(capm.cost_of_equity(1.2, 0.3, 0.05, accept="rate"), 0.36)
