"""The example detector of docs/development/extending.md works once it is registered."""

import itertools
import re

import pytest

from pandas_capm.data.findings import Finding
from pandas_capm.validation import detectors, kinds, options
from pandas_capm.validation.context import InputContext
from pandas_capm.validation.price_moves import PriceMoves
from tests.support.data import ROOT, as_long, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(100, 2)
REPEATED_DATES = RETURNS.index[40:46]
RETURNS.loc[REPEATED_DATES, "s1"] = 0.05


@pytest.fixture(autouse=True)
def registered_detector(monkeypatch):
    page = (ROOT / "docs" / "development" / "extending.md").read_text(encoding="utf-8")
    (source,) = re.findall(r"```python\n(def detect_.*?)```", page, re.S)
    namespace = {name.__name__: name for name in (itertools, Finding, InputContext, PriceMoves)}
    exec(source, namespace)
    input_detectors = (*detectors.INPUT_DETECTORS, namespace["detect_repeated_returns"])
    monkeypatch.setattr(detectors, "INPUT_DETECTORS", input_detectors)
    monkeypatch.setattr(options, "KINDS", (*kinds.KINDS, "repeat"))
    monkeypatch.setattr(options, "EXCLUDABLE_KINDS", (*kinds.EXCLUDABLE_KINDS, "repeat"))


def test_finding_raises_for_a_single_asset():
    with expect_error(kind="repeat"):
        RETURNS["s1"].capm.beta(MARKET)


def test_finding_gives_nan_and_a_warning_among_several_assets():
    with expect_warning(kind="repeat"):
        assert RETURNS.capm.beta(MARKET).isna().tolist() == [False, True]


def test_finding_is_listed_with_its_dates_in_a_panel():
    findings = as_long(RETURNS, MARKET).capm.panel("id", "date", "ret").check()
    listed = findings[["asset", "kind", "start", "end"]].to_numpy().tolist()
    assert listed == [["s1", "repeat", REPEATED_DATES[0], REPEATED_DATES[-1]]]


def test_finding_can_be_accepted_or_excluded():
    stock = RETURNS["s1"]
    assert_close(stock.capm.beta(MARKET, accept="repeat"), fit_slope(stock, MARKET))
    expected = fit_slope(stock.drop(REPEATED_DATES), MARKET)
    assert_close(stock.capm.beta(MARKET, exclude="repeat"), expected)
