"""Tests of the validation of numeric flags."""

import re
from typing import get_type_hints

import pytest
import typer

from pandas_capm.cli.app import app
from pandas_capm.cli.numeric_flags import FORMAT_BY_METAVAR, normalize_numeric_flags
from tests.support.diagnostics import expect_error
from tests.support.programs import run_capm

COMMANDS = typer.main.get_command(app).commands
PARAMETERS = [*COMMANDS["events"].params, *COMMANDS["beta"].params]


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("a.csv --rf-annual 2.4% --freq M", "a.csv --rf-annual 0.024 --freq M"),
        ("--rf-annual=-0.5%", "--rf-annual -0.005"),
        ("--rf-annual 2.79 % a.csv", "--rf-annual 0.0279 a.csv"),
        ("--rf-annual 150bp", "--rf-annual 0.015"),
        ("--rf-annual 7.5BPS", "--rf-annual 0.00075"),
        ("--window=-5 5 a.csv", "--window -5 5 a.csv"),
        ("-- --rf-annual 2%", "-- --rf-annual 2%"),
    ],
)
def test_values_are_converted_to_plain_numbers(command_line, expected):
    assert normalize_numeric_flags(PARAMETERS, command_line.split()) == expected.split()


@pytest.mark.parametrize(
    ("command_line", "fixes"),
    [
        ("--rf-annual 2,4%", []),
        ("--rf-annual %", []),
        ("--lags 1.5", []),
        ("--periods-per-year daily", []),
        ("--window -5,5", [("window", (-5, 5))]),
        ("--window -5.5,5", []),
        ("--estimation -60..-2 a.csv", [("estimation", (-60, -2))]),
        ("--prior 1,0.5", [("prior", (1.0, 0.5))]),
    ],
)
def test_invalid_value_is_named(command_line, fixes):
    flag, value, *_ = tokens = command_line.split()
    with expect_error(subject=flag[2:].replace("-", "_"), contains=[repr(value)], fixes=fixes):
        normalize_numeric_flags(PARAMETERS, tokens)


@pytest.mark.parametrize(
    ("text", "ending"),
    [("2,79 %", ": 2.79%."), ("0,028", ": 0.028."), ("1,500bp", "no thousands separator.")],
)
def test_comma_is_corrected_only_if_it_is_a_decimal_comma(text, ending):
    with expect_error(subject="rf_annual") as raised:
        normalize_numeric_flags(PARAMETERS, ["--rf-annual", text])
    assert raised.value.advice.endswith(ending)


def test_exactly_the_numeric_flags_have_a_format():
    for command in COMMANDS.values():
        annotations = get_type_hints(command.callback)
        for parameter in command.params:
            is_numeric = re.search(r"\b(int|float)\b", str(annotations[parameter.name])) is not None
            is_numeric |= parameter.metavar == "RATE_OR_FILE"
            assert (parameter.metavar in FORMAT_BY_METAVAR) == is_numeric, parameter.name


def test_percentage_as_rf_suggests_the_annual_flag():
    result = run_capm("beta", "--example", "--rf", "4%")
    assert result.exit_code == 1
    assert "--rf-annual" in result.stderr
