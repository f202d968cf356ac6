"""The CAPM_ functions for leverage and the cost of equity."""

import pytest

from pandas_capm.excel import CAPM_COST_OF_EQUITY, CAPM_RELEVER, CAPM_UNLEVER
from tests.support.data import assert_close
from tests.support.diagnostics import assert_contains


def test_range_argument_gives_one_result_per_cell():
    assert_close(CAPM_UNLEVER([[1.4], [2.8]], 0.5, 0.2), [[1], [2]])


def test_harris_pringle_method_ignores_tax_rate():
    assert_close(CAPM_RELEVER(1, 0.5, 0.2, 0.2, "harris-pringle"), 1.4)


def test_blank_cell_gives_no_result_even_if_formula_ignores_it():
    assert CAPM_RELEVER(1, 0.5, [[0.2], [None]], None, "harris-pringle") == [[1.5], ["#N/A"]]


def test_percentages_entered_as_numbers_are_errors():
    assert CAPM_UNLEVER(1.2, 0.5, 35) == "#VALUE!"
    assert CAPM_COST_OF_EQUITY(1.2, 4, 5) == "#VALUE!"
    assert CAPM_COST_OF_EQUITY(0.7, 0.9, 0.055) == "#VALUE!"
    assert CAPM_COST_OF_EQUITY(0.7, 0.009, 0.4) == "#VALUE!"
    assert_close(CAPM_COST_OF_EQUITY(0.7, 0.009, 0.055), 0.0475)


def test_accept_allows_a_high_rate():
    assert_close(CAPM_COST_OF_EQUITY(1, 0.3, 0.08, "rate"), 0.38)


@pytest.mark.parametrize(
    ("beta", "rf", "code", "fragments"),
    [
        ("#DIV/0!", 0.04, "#DIV/0!", ["beta is #DIV/0!"]),
        ([[1.0], ["high"]], 0.04, "#VALUE!", ["cell 2 of beta", "'high'"]),
        (1.0, None, "#N/A", ["rf is blank"]),
        ([[1.0, 1.1]], [[0.04], [0.05]], "#N/A", ["beta is 1 row by 2", "rf is 2 rows by 1"]),
    ],
)
def test_error_names_the_argument_and_its_value(beta, rf, code, fragments):
    result = CAPM_COST_OF_EQUITY(beta, rf, 0.05)
    assert result == code
    assert_contains(result.message, *fragments)
