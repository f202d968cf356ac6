"""Tests of the conversion from flag text to library options."""

from pathlib import Path

import pytest

from pandas_capm.cli import parsing


@pytest.mark.parametrize(
    ("flag_values", "expected"),
    [
        (None, {}),
        (["split,2020-03-16"], {None: ["split", "2020-03-16"]}),
        (["2020-02-20..2020-04-30"], {None: ["2020-02-20..2020-04-30"]}),
        (["Jul 19, 2013"], {None: ["Jul 19, 2013"]}),
        (["A=split,frozen", "spike"], {"A": ["split", "frozen"], None: ["spike"]}),
        (["EURUSD=X=spike"], {"EURUSD=X": ["spike"]}),
    ],
)
def test_exclusions_are_grouped_by_asset(flag_values, expected):
    assert parsing.parse_exclusions(flag_values) == expected


@pytest.mark.parametrize(
    ("flag_values", "expected"),
    [(None, None), (["all"], True), (["none"], False), (["A,B", "C"], ["A", "B", "C"])],
)
def test_excess_is_a_boolean_or_a_list_of_assets(flag_values, expected):
    assert parsing.parse_excess(flag_values) == expected


def test_units_ignore_case_and_spaces():
    assert parsing.parse_units(" Percent ") == "percent"
    assert parsing.parse_units("Assets = prices, market=LOG") == {
        "assets": "prices",
        "market": "log",
    }


def test_currency_is_a_code_or_a_mapping_by_index():
    assert parsing.parse_currencies("EUR") == "EUR"
    assert parsing.parse_currencies("DAX=EUR,SMI=CHF") == {"DAX": "EUR", "SMI": "CHF"}


def test_wildcard_keeps_the_selector_and_skips_excel_lock_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.xlsx", "a.xlsx", "~$a.xlsx"):
        Path(name).touch()
    assert parsing.expand_wildcards(["*.xlsx::Close"]) == ["a.xlsx::Close", "b.xlsx::Close"]
