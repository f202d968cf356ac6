"""The options `title` and `sources` of a study."""

import pytest

import pandas_capm as capm
from tests.support.diagnostics import expect_error
from tests.support.peers import RATES, build_supplied_peers

OPTIONS = {"peers": build_supplied_peers(debt=20), "as_of": "2024-12-31", **RATES}


def test_title_and_sources_change_no_number():
    sources = {"premium": "Survey", "RF": "Central bank", "cost-of-debt": "Loan agreement"}
    study = capm.study(**OPTIONS, title=" Alder Water ", sources=sources)
    assert study.assumptions["Entity"] == "Alder Water"
    assert study.summary().equals(capm.study(**OPTIONS).summary())


@pytest.mark.parametrize(
    ("option", "value", "fragments"),
    [
        ("title", 2024, ["2024"]),
        ("sources", "Survey", ["Survey"]),
        ("sources", {"premum": "Survey"}, ["'premum'", "premium"]),
        ("sources", {"premium": 0.05}, ["0.05", "premium"]),
    ],
)
def test_invalid_text_raises(option, value, fragments):
    with expect_error(subject=option, contains=fragments):
        capm.study(**OPTIONS, **{option: value})
