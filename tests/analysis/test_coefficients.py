"""The coefficient table of a rolling fit."""

import numpy as np
import pytest

from tests.analysis.cross_section import (
    EXCESS_RETURNS,
    FACTORS,
    REGRESSORS,
    RETURNS,
    RF,
    fit_statsmodels,
    iter_layouts,
)
from tests.support.data import assert_close


@pytest.mark.parametrize("cov", ["classical", "newey-west"])
def test_rolling_coefficients_match_statsmodels(cov):
    reference = fit_statsmodels(EXCESS_RETURNS["s1"][20:60], REGRESSORS[20:60], cov)
    estimates = [reference.params, reference.bse, reference.tvalues, reference.pvalues]
    expected = np.column_stack([*estimates, reference.conf_int()])
    end_date = RETURNS.index[59]
    assert RETURNS["s1"].notna()[end_date]  # Otherwise a long table has no row to report on.
    for accessor, market in iter_layouts():
        coefficients = accessor.rolling(40).coefficients(market, RF, factors=FACTORS, cov=cov)
        coefficients = coefficients.sort_index(level=[0, 1], sort_remaining=False)
        assert_close(coefficients.xs("s1").xs(end_date), expected)
