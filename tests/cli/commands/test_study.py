"""Tests of `capm study`. tests/valuation covers the numbers and the input files."""

import io
import json

import pandas as pd
import pytest

from pandas_capm import example_file
from tests.support.data import assert_close
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")

EXAMPLE_PEERS = ["ALDER", "BIRCH", "CEDAR", "ELM", "HAZEL", "LARCH", "MAPLE"]


def test_flag_overrides_the_example_value():
    result = run_capm("study", "--example", "--premium", "0.07", "--format", "json")
    document = json.loads(result.stdout)
    assert_close(document["cost_of_equity"]["value"], 0.04 + 0.07 * document["beta"]["value"])
    assert [peer["asset"] for peer in document["peers"]] == EXAMPLE_PEERS


def test_study_without_rates_names_the_flags_for_a_wacc():
    files = example_file("peers.csv"), example_file("peer_prices.csv")
    market_flags = "--market", example_file("INDEX.csv"), "--currency", "USD"
    result = run_capm(
        "study", *files, *market_flags, "--fx", example_file("FX.csv"), "--format=csv"
    )
    assert pd.read_csv(io.StringIO(result.stdout))["asset"].tolist() == EXAMPLE_PEERS
    assert "--rf, --premium and --cost-of-debt" in result.stderr


def test_template_omits_the_market_column():
    arguments = "study", "--template", "blank.csv", example_file("peer_prices.csv")
    assert run_capm(*arguments, "--market", "ALDER").exit_code == 0
    assert pd.read_csv("blank.csv").iloc[:, 0].tolist() == EXAMPLE_PEERS[1:]
