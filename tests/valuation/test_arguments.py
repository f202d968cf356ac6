"""Validation of the valuation functions' numeric arguments."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error

CALLS_WITH_PERCENT = {
    "tax_rate": lambda: capm.unlever(1.2, 0.3, 35),
    "debt_to_equity": lambda: capm.relever(1.2, 45, 0.35),
    "rf": lambda: capm.cost_of_equity(1.2, 4, 0.05),
    "premium": lambda: capm.cost_of_equity(1.2, 0.04, 5),
    "target_tax_rate": lambda: capm.bottom_up_beta([1.0], 0.2, 0.3, target_tax_rate=21),
}


@pytest.mark.parametrize("parameter_name", CALLS_WITH_PERCENT)
def test_argument_in_percent_raises(parameter_name):
    # The message shows how to write a percentage as a decimal.
    with expect_error(subject=parameter_name, contains=["divide it by 100"]):
        CALLS_WITH_PERCENT[parameter_name]()


def test_series_arguments_align_by_label():
    betas = pd.Series({"a": 1.4, "b": 2.0})
    debt_to_equity = pd.Series({"b": 1.25, "a": 0.5})
    assert_close(capm.unlever(betas, debt_to_equity, 0.2)[["a", "b"]], [1, 1])


def test_series_with_different_labels_raise():
    with expect_error(contains=["debt_to_equity", "'c'"]):
        capm.unlever(pd.Series({"a": 1.4, "b": 2.0}), pd.Series({"a": 0.5, "c": 0.1}), 0.2)


def test_sequences_of_different_lengths_raise():
    with expect_error(contains=["beta has 2", "tax_rate has 3"]):
        capm.relever([1.0, 1.1], 0.5, [0.2, 0.3, 0.4])


FUNCTIONS = [capm.unlever, capm.relever, capm.cost_of_equity, capm.bottom_up_beta]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("convert", [pd.DataFrame, np.array, list])
def test_table_with_several_rows_and_columns_raises(function, convert):
    with expect_error(contains=["beta", "(2, 3)"]):
        function(convert([[1.0, 1.1, 1.2], [0.7, 0.8, 0.9]]), 0.02, 0.05)


@pytest.mark.parametrize("is_row", [False, True])
def test_frame_with_one_row_or_column_aligns_by_label(is_row):
    betas = pd.DataFrame({"beta": {"a": 1.4, "b": 2.0}})
    debt_to_equity = pd.Series({"b": 1.25, "a": 0.5})
    result = capm.unlever(betas.T if is_row else betas, debt_to_equity, 0.2)
    assert_close(result[["a", "b"]], [1, 1])


def test_zero_dimensional_array_is_a_scalar():
    assert_close(capm.unlever(np.array(1.4), 0.5, 0.2), 1)


@pytest.mark.parametrize(
    ("value", "fragments"),
    [
        ("50%", ["'50%'", "0.5"]),
        (None, ["None"]),
        ({"a": 0.5}, ["{'a': 0.5}", "Series"]),
        ([[0.5], [0.5, 0.6]], ["[[0.5], [0.5, 0.6]]"]),
    ],
)
def test_non_numeric_argument_is_named(value, fragments):
    with expect_error(subject="debt_to_equity", contains=fragments):
        capm.unlever(1.2, value, 0.25)


def test_result_object_as_beta_suggests_its_attribute():
    with expect_error(subject="beta", contains=["BottomUp", ".beta"]):
        capm.cost_of_equity(capm.bottom_up_beta([1.0, 1.2], 0.2, 0.25), 0.04, 0.05)


def test_invalid_element_is_located():
    with expect_error(subject="debt_to_equity", contains=["25 for 'b'", "0.25"]):
        capm.unlever(1.2, pd.Series({"a": 0.2, "b": 25}), 0.25)
    with expect_error(subject="debt_to_equity", contains=["element 2 of 3"]):
        capm.unlever(1.2, [0.2, 25, 0.3], 0.25)
    with expect_error(subject="betas", contains=["'b'"]):
        capm.bottom_up_beta(pd.Series({"a": 1.0, "b": np.nan}), 0.2, 0.25)
    with expect_error(subject="rf", contains=["0.9 for 'b'"], kind="rate"):
        capm.cost_of_equity(1.2, pd.Series({"a": 0.02, "b": 0.9}), 0.05)


@pytest.mark.parametrize(
    ("parameter_name", "call"),
    [
        ("beta_se", lambda: capm.cost_of_equity(1.2, 0.04, 0.05, beta_se=-0.1)),
        ("debt_to_equity", lambda: capm.relever(1, -1.5, 0.25)),
        ("tax_rate", lambda: capm.relever(1, 0.5, -0.25)),
    ],
)
def test_negative_value_is_not_called_a_percentage(parameter_name, call):
    with expect_error(subject=parameter_name) as raised:
        call()
    assert "%" not in str(raised.value)
