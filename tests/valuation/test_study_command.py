"""The study from files, through `capm study`."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from tests.support.data import assert_close
from tests.support.diagnostics import assert_contains
from tests.support.peers import compute_expected_results, simulate_peer_group
from tests.support.programs import run_capm
from tests.support.sample_files import to_rows, write_workbook

PEERS, PRICES, INDEX = simulate_peer_group()


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    """Enter a directory with the peers table, the index and a price file for each peer."""
    monkeypatch.chdir(tmp_path)
    PEERS.to_csv("peers.csv")
    INDEX.to_csv("index.csv")
    for name in PRICES:
        PRICES[name].rename("Close").to_csv(f"{name}.csv")


def run_study_command(arguments):
    return run_capm("study", *shlex.split(arguments))


@pytest.mark.parametrize(
    "file_arguments", ["peers.csv s?.csv --market index.csv", "book.xlsx --market index"]
)
def test_command_prints_the_reference_results(file_arguments, tmp_path):
    headings = ["Ticker", "Total Debt (m)", "Cash and equivalents", "Market Cap", "Tax rate"]
    sheets = {
        "Peers": [headings, *PEERS.itertuples(name=None)],
        "Prices": to_rows(PRICES.assign(index=INDEX)),
    }
    write_workbook(tmp_path / "book.xlsx", sheets)
    pd.Series(3.0, INDEX.index, name="DGS10").to_csv("rates.csv")
    options = "--rf rates.csv --premium 0.055 --cost-of-debt 0.05 --format json"
    output = json.loads(run_study_command(f"{file_arguments} {options}").stdout)

    asset_beta, _, *target_results = compute_expected_results(PEERS, PRICES, INDEX)
    actual = [output[name]["value"] for name in ("unlevered", "beta", "cost_of_equity", "wacc")]
    assert_close(actual, [asset_beta, *target_results])
    assert_contains(run_study_command(file_arguments).stderr, "--force")


def test_template_lists_the_assets_and_keeps_names_as_text():
    PRICES.rename(columns={"s0": "=CMD()"}).to_csv("all.csv")
    assert run_study_command("--template new.csv all.csv").exit_code == 0
    assert pd.read_csv("new.csv")["asset"].tolist() == ["'=CMD()", "s1", "s2", "s3", "s4"]
    result = run_study_command("new.csv all.csv --market index.csv")
    assert_contains(result.stderr, "debt is missing for '=CMD()'")
    assert_contains(run_study_command("--template new.csv").stderr, "--force")


def write_prices_with_splits(peer_names):
    """Halve the last 100 prices of these peers, as an unadjusted split would."""
    for name in peer_names:
        prices = PRICES[name].mask(PRICES.index >= PRICES.index[-100], PRICES[name] / 2)
        prices.rename("Close").to_csv(f"{name}.csv")


def test_rejection_of_every_peer_offers_the_fixes_of_the_findings():
    write_prices_with_splits(PRICES.columns)
    arguments = "peers.csv s?.csv --market index.csv"
    assert_contains(run_study_command(arguments).stderr, "--exclude split", "--accept split")
    assert run_study_command(f"{arguments} --exclude split").exit_code == 0


@pytest.mark.parametrize("flags", ["", "--exclude split"])
def test_each_finding_is_printed_once(flags):
    write_prices_with_splits(["s1"])
    output = run_study_command(f"peers.csv s?.csv --market index.csv {flags}").stdout
    assert output.count("2-for-1") == 1
    assert "split excluded" not in output
    assert_contains(output, "net D/E")


def test_delisted_peer_has_an_alternative_to_later_prices():
    PRICES["s1"].iloc[:-100].rename("Close").to_csv("s1.csv")
    output = run_study_command("peers.csv s?.csv --market index.csv").stdout
    assert_contains(" ".join(output.split()), "new ticker", "set include to 0")


def test_each_outlier_has_its_own_fix():
    weekly_returns = INDEX.resample("W-FRI").last().pct_change().iloc[-90:]
    for name in ("s1", "s2"):
        prices = PRICES[name].mask(PRICES.index >= weekly_returns.idxmax(), PRICES[name] * 0.6)
        prices.rename("Adj Close").to_csv(f"{name}.csv")
    output = " ".join(run_study_command("peers.csv s?.csv --market index.csv").stdout.split())
    assert_contains(output, "--exclude s1=outlier", "--exclude s2=outlier")


def test_ambiguous_peer_dates_name_the_flag():
    pd.concat([PEERS.assign(date="06/03/2017"), PEERS.assign(date="12/09/2017")]).to_csv(
        "peers.csv"
    )
    assert_contains(run_study_command("peers.csv s?.csv --market index.csv").stderr, "--dayfirst")


def test_output_states_the_target():
    output = run_study_command("peers.csv s?.csv --market index.csv --tax-rate 21%").stdout
    median_ratio = ((PEERS["debt"] - PEERS["cash"]) / PEERS["equity"]).median()
    assert f"debt to equity {median_ratio:.1%} (peer median); tax rate 21.0%" in output


def test_insignificant_beta_is_noted():
    noise = np.random.default_rng(99).normal(0, 0.02, len(PRICES))
    pd.Series(50 * np.exp(noise.cumsum()), PRICES.index, name="Close").to_csv("s1.csv")
    output = run_study_command("peers.csv s?.csv --market index.csv").stdout
    assert output.count("beta not significantly different from 0") == 1


def test_rates_in_percent_equal_decimals():
    arguments = "peers.csv s?.csv --market index.csv --force --format json"
    decimals = "--rf-annual 0.024 --premium 0.055 --cost-of-debt 0.041 --extra-premium -0.01"
    percentages = "--rf-annual 2.4% --premium=5.5% --cost-of-debt 4.1% --extra-premium -1%"
    expected = run_study_command(f"{arguments} {decimals} --tax-rate 0.21 --debt-to-equity 0.3")
    actual = run_study_command(f"{arguments} {percentages} --tax-rate 21% --debt-to-equity 30%")
    assert json.loads(actual.stdout) == json.loads(expected.stdout)
