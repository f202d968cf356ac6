"""Tests of how options and warnings are formatted for the command line."""

import warnings
from unittest import mock

import pytest

from pandas_capm import CapmWarning, Fix
from pandas_capm.cli.formatting import capture_suggestions, format_flag


@pytest.mark.parametrize(
    ("option", "value", "expected"),
    [
        ("rf_annual", 0.04, "--rf-annual 0.04"),
        ("rf", None, "--rf"),
        ("force", True, "--force"),
        ("dayfirst", False, "--monthfirst"),
        ("excess", False, "--excess none"),
        ("window", (-1, 1), "--window -1 1"),
        ("units", {"assets": "prices", "market": "log"}, "--units assets=prices,market=log"),
        ("preset", "5Y M", '--preset "5Y M"'),
        ("file", "book.xlsx::A:F", '"book.xlsx::A:F"'),
    ],
)
def test_option_is_formatted_as_shell_syntax(option, value, expected):
    assert format_flag(option, value) == expected


def test_suggestions_hold_only_the_remedies_of_warnings():
    with capture_suggestions() as suggestions:
        warnings.warn(CapmWarning("a split.", "", Fix("exclude", "split")), stacklevel=1)
        warnings.warn(CapmWarning("a problem without a remedy."), stacklevel=1)
    assert [text for _, text in suggestions] == ["Pass --exclude split."]


@pytest.mark.parametrize(
    ("platform", "has_prompt", "text", "expected"),
    [
        ("linux", False, "a.csv::$DJI", "'a.csv::$DJI'"),
        ("linux", False, "a.xlsx::S!A1:B9", "'a.xlsx::S!A1:B9'"),
        ("linux", False, "Lowe's 1", '"Lowe\'s 1"'),
        ("win32", True, "a.csv::$DJI", '"a.csv::$DJI"'),
        ("win32", False, "a.csv::$DJI's", "'a.csv::$DJI''s'"),
        ("win32", False, r"C:\data\a.csv", r'"C:\data\a.csv"'),
    ],
)
def test_value_is_quoted_for_the_shell(platform, has_prompt, text, expected):
    with (
        mock.patch("sys.platform", platform),
        mock.patch("os.environ", {"PROMPT": "$P$G"} if has_prompt else {}),
    ):
        actual = [format_flag("market", text), format_flag("file", text)]
    assert actual == [f"--market {expected}", expected]
