"""Tests of the layout of printed tables and details."""

import io

import pandas as pd
import pytest
from rich.console import Console

from pandas_capm.cli.terminal import ColumnFormat, format_value, print_details, print_table

FORMATS = {"beta": ColumnFormat("beta", "{:.2f}"), "alpha": ColumnFormat("alpha", "{:.1%}")}


def capture_lines(print_function, *arguments, width=80):
    """Return the lines that `print_function` writes to a console of `width` columns."""
    stream = io.StringIO()
    console = Console(file=stream, width=width, force_terminal=False, legacy_windows=False)
    print_function(console, *arguments)
    return stream.getvalue().strip("\n").split("\n")


def test_table_aligns_names_by_display_width():
    table = pd.DataFrame({"beta": [1.0, 12.0]}, ["トヨタ", "A"])
    assert capture_lines(print_table, table, FORMATS) == [
        "asset    beta",
        "トヨタ   1.00",
        "A       12.00",
    ]


def test_table_wider_than_the_console_continues_in_a_second_block():
    table = pd.DataFrame({"beta": [1.0], "alpha": [0.02]}, ["A"])
    one_block = ["asset  beta  alpha", "A      1.00   2.0%"]
    assert capture_lines(print_table, table, FORMATS, width=18) == one_block
    two_blocks = ["asset  beta", "A      1.00", "", "asset  alpha", "A       2.0%"]
    assert capture_lines(print_table, table, FORMATS, width=17) == two_blocks


def test_markup_and_control_characters_in_a_name_have_no_effect():
    name = "[red]A\x1b[0m:smile:"
    table_lines = capture_lines(print_table, pd.DataFrame({"beta": [1.0]}, [name]), FORMATS)
    assert table_lines[1] == "[red]A [0m:smile:  1.00"
    assert capture_lines(print_details, [(name, name)]) == ["[red]A [0m:smile:  [red]A [0m:smile:"]


def test_details_wrap_without_splitting_a_flag():
    details = [("Fix", "pass --rf-annual or --market-is-excess"), ("x" * 29, "long label")]
    assert capture_lines(print_details, details, width=35) == [
        "Fix  pass --rf-annual or",
        "     --market-is-excess",
        "x" * 29,
        "     long label",
    ]


@pytest.mark.parametrize(
    ("value", "template", "expected"),
    [(float("nan"), "{:.2f}", "-"), (1e12, "{:.2f}", "1.000e+12"), (1e12, "{:.2%}", "1.0e+14%")],
)
def test_missing_and_huge_values_stay_short(value, template, expected):
    assert format_value(value, template) == expected
