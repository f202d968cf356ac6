"""The leverage formulas."""

from hypothesis import given
from hypothesis import strategies as st

import pandas_capm as capm
from tests.support.data import assert_close


def test_relever_supports_each_formula_and_a_debt_beta():
    assert_close(capm.relever(1.0, 0.5, 0.2), 1.4)
    assert_close(capm.relever(1.0, 0.5, 0.2, method="harris-pringle"), 1.5)
    assert_close(capm.relever(1.0, 0.5, 0.2, debt_beta=0.25), 1.3)


@given(
    beta=st.floats(-1, 3),
    debt_to_equity=st.floats(0, 5),
    tax_rate=st.floats(0, 0.6),
    debt_beta=st.floats(0, 0.5),
    method=st.sampled_from(["hamada", "harris-pringle"]),
)
def test_relever_is_the_inverse_of_unlever(beta, debt_to_equity, tax_rate, debt_beta, method):
    unlevered_beta = capm.unlever(beta, debt_to_equity, tax_rate, debt_beta, method)
    assert_close(capm.relever(unlevered_beta, debt_to_equity, tax_rate, debt_beta, method), beta)
