"""The bottom-up beta."""

import numpy as np
import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error


def test_bottom_up_beta_matches_damodaran_example():
    result = capm.bottom_up_beta([1.22], 0.2045, 0.35, cash_to_firm_value=0.0075)
    assert_close([result.unlevered, result.cash_corrected], [1.0768, 1.0850], rtol=0, atol=1e-4)


def test_bottom_up_beta_reports_intermediate_values():
    result = capm.bottom_up_beta(
        [1.0, 1.2, 1.7, 1.3], [0.1, 0.3, 0.5, 3.0], 0.25, 0.8, beta_se=[0.2, 0.4, 0.3, 0.3]
    )
    assert_close(
        [result.mean_beta, result.median_debt_to_equity, result.unlevered, result.beta],
        [1.3, 0.4, 1.0, 1.6],
    )
    assert_close(result.se, 0.3 / 1.3 * 1.6)


@pytest.mark.parametrize(
    ("betas", "debt_to_equity", "parameter_name"),
    [
        ([], 0.2, "betas"),
        (1.1, [], "debt_to_equity"),
        ([1.0, 1.2], [0.2, np.nan], "debt_to_equity"),
    ],
)
def test_empty_or_incomplete_argument_raises(betas, debt_to_equity, parameter_name):
    with expect_error(subject=parameter_name):
        capm.bottom_up_beta(betas, debt_to_equity, 0.25)
