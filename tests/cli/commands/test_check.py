"""Tests of `capm check`."""

import json

import pytest

from tests.cli.sample_data import MARKET, RETURNS
from tests.support.data import as_prices, fit_slope
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")


def test_valid_data_have_no_findings():
    arguments = "check", "s0.csv", "--market", "index.csv"
    assert run_capm(*arguments).stdout.startswith("OK")
    assert json.loads(run_capm(*arguments, "--format", "json").stdout) == []


def test_split_is_listed_with_the_beta_that_excludes_it():
    split_date = RETURNS.index[300]
    prices = as_prices(RETURNS["s0"])
    prices[split_date:] /= 7
    prices.rename("Close").to_csv("unadjusted.csv")
    result = run_capm("check", "unadjusted.csv", "--market", "index.csv")

    expected_beta = fit_slope(RETURNS["s0"][1:].drop(split_date), MARKET)
    assert result.exit_code == 0
    for expected_text in ("split", f"{split_date:%Y-%m-%d}", f"{expected_beta:.4f}"):
        assert expected_text in result.stdout
