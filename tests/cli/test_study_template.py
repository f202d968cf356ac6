"""Tests of `capm study --template`. tests/io/remote covers the figures."""

import json
from pathlib import Path
from unittest import mock

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pandas_capm.cli.progress import ProgressDisplay
from tests.support.data import assert_close
from tests.support.diagnostics import assert_contains
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")

DATES = pd.bdate_range("2021-01-04", "2026-05-29")
# The debt, cash and shares of each peer, in millions.
FIGURES = {"DUK": (900.0, 12.345, 8.0), "SO": (700.0, 16.125, 11.0), "AEP": (480.0, 20.001, 5.0)}
ADDRESS = "yahoo:DUK,SO,AEP"
STUDY_FLAGS = ["--market", "yahoo:SPY", "--premium", "5%", "--as-of", "2026-03-31"]


@pytest.fixture
def prices(yahoo):
    """Serve three peers and SPY, and return their closes."""
    generator = np.random.default_rng(0)
    market_returns = generator.normal(0, 0.01, len(DATES))
    returns = {name: market_returns + generator.normal(0, 0.006, len(DATES)) for name in FIGURES}
    closes = (100 * (1 + pd.DataFrame(returns | {"SPY": market_returns}, DATES)).cumprod()).round(2)
    yahoo.add_charts(closes)
    for symbol, figures in FIGURES.items():
        items = ("TotalDebt", "CashCashEquivalentsAndShortTermInvestments", "OrdinarySharesNumber")
        sheet = {item: value * 1e6 for item, value in zip(items, figures, strict=True)}
        yahoo.add_balance_sheets(symbol, {"2025-12-31": sheet}, freq="annual")
        yahoo.add_quote(symbol, marketCap=figures[2] * 1e8, regularMarketPrice=100)
    return closes


def write_template(*arguments, name="peers.csv"):
    """Return the table, and the terminal's output with single spaces."""
    result = run_capm("study", "--template", name, *arguments)
    assert result.exit_code == 0, result.stderr
    table = pd.read_csv(name) if name.endswith(".csv") else pd.read_excel(name, engine="openpyxl")
    return table.set_index("asset"), " ".join(result.stdout.split())


def assert_expected_betas(document, prices):
    """Compare a study with pandas' weekly betas, unlevered at a tax rate of 25%."""
    weekly_prices = prices[:"2026-03-27"].resample("W-FRI").last()
    returns = weekly_prices.pct_change().tail(104)
    for peer in document["peers"]:
        debt, cash, shares = FIGURES[peer["asset"]]
        leverage = (debt - cash) / (shares * prices.loc["2026-03-31", peer["asset"]])
        beta = returns[peer["asset"]].cov(returns["SPY"]) / returns["SPY"].var()
        assert_close(peer["debt_to_equity"], leverage)
        assert_close(peer["unlevered"], beta / (1 + 0.75 * leverage))


@pytest.mark.parametrize("name", ["peers.csv", "peers.xlsx"])
def test_study_reads_the_template_without_fetching_statements(yahoo, prices, name):
    table, _ = write_template(ADDRESS, "--as-of", "2026-03-31", name=name)
    assert table["tax"].isna().all()
    assert not table["source"].str.contains("UTC").any()
    assert table["retrieved"].str.endswith("UTC").all()
    yahoo.requests.clear()
    arguments = "study", name, ADDRESS, *STUDY_FLAGS, "--rf", "4%", "--format", "json", "--refresh"
    assert "--tax-rate" in run_capm(*arguments).stderr
    result = run_capm(*arguments, "--tax-rate", "25%")
    assert_expected_betas(json.loads(result.stdout), prices)
    assert {request.endpoint for request in yahoo.requests} == {"chart"}


@pytest.mark.slow
def test_template_and_study_run_as_processes(yahoo, prices, http_server):
    # Only this process uses the loopback server, so the others read its reply from the cache.
    http_server.add_fred_series("DGS10", pd.Series(4.0, DATES))
    assert run_capm("download", "fred:DGS10", "-o", "rates.csv").exit_code == 0
    result = yahoo.run_capm_process(
        "study", "--template", "peers.xlsx", ADDRESS, "--as-of", "2026-03-31"
    )
    assert (result.exit_code, result.stderr) == (0, "")
    flags = "--rf", "fred:DGS10", "--tax-rate", "25%", "--cost-of-debt", "5%", "--format", "json"
    result = yahoo.run_capm_process("study", "peers.xlsx", ADDRESS, *STUDY_FLAGS, *flags)
    document = json.loads(result.stdout)
    assert_expected_betas(document, prices)
    assert_close(document["cost_of_equity"]["value"], 0.04 + 0.05 * document["beta"]["value"])
    assert Path("wacc.xlsx").exists()


def test_default_valuation_date_is_the_last_common_date(yahoo, prices):
    yahoo.add_chart("SO", prices.loc[:"2026-05-27", "SO"])
    yahoo.add_chart("AEP", prices["AEP"].drop(pd.Timestamp("2026-05-27")))
    table, output = write_template(ADDRESS)
    assert_contains(output, "last common price date", "--as-of 2026-05-26", "Review", "UTC")
    assert_close(table.loc["DUK", "equity"], 8 * prices.loc["2026-05-26", "DUK"])


def test_delisted_peer_does_not_move_the_default_date(yahoo, prices):
    yahoo.add_chart("OLD", pd.Series(5.0, pd.bdate_range("2021-06-01", periods=9)))
    _, output = write_template("yahoo:DUK,OLD")
    assert "--as-of 2026-05-29" in output


def test_files_have_blank_rows_beside_filled_ones(prices):
    prices.loc[:"2026-04-30", ["SO", "AEP"]].to_csv("local.csv")
    table, output = write_template("yahoo:DUK", "local.csv")
    assert table["debt"].notna().to_dict() == {"DUK": True, "SO": False, "AEP": False}
    assert_contains(output, "SO, AEP Blank", "blank cash as 0", "--as-of 2026-04-30")


@pytest.mark.parametrize("market", ["SPY", "spy", "yahoo:spy", "yahoo:SPY,DUK::SPY"])
def test_market_symbol_is_not_a_peer(yahoo, prices, market):
    table, _ = write_template("yahoo:DUK,SPY", "YAHOO:so,duk", "--market", market)
    assert table.index.tolist() == yahoo.list_requested_symbols("timeseries") == ["DUK", "SO"]


@pytest.mark.parametrize("name", ["peers.csv", "peers.xlsx"])
def test_market_file_is_not_a_peer(name):
    table, _ = write_template("s0.csv", "index.csv", "s1.csv", "--market", "index.csv", name=name)
    assert table.index.tolist() == ["s0", "s1"]


def test_terminal_lists_the_reason_for_blank_cells(prices):
    table, output = write_template("yahoo:DUK,SPY")
    assert table.loc["SPY", ["debt", "cash", "equity"]].isna().all()
    assert table.loc["SPY", "note"] in output


@pytest.mark.parametrize("company", ["=1+1", '@Soci\u00e9t\u00e9; "A", B', "1234"])
@pytest.mark.parametrize("name", ["peers.csv", "peers.xlsx"])
def test_company_name_stays_text(yahoo, prices, name, company):
    yahoo.add_chart("DUK", prices["DUK"], company=company)
    table, _ = write_template(ADDRESS, "--as-of", "2026-03", name=name)
    if name.endswith(".csv"):
        assert table.loc["DUK", "company"][0] not in "=@"
    else:
        cell = openpyxl.load_workbook(name).active["I2"]
        assert (cell.value, cell.data_type) == (company, "s")
    flags = "--tax-rate", "25%", "--format", "json"
    document = json.loads(run_capm("study", name, ADDRESS, *STUDY_FLAGS, *flags).stdout)
    assert document["peers"][0]["company"] == company


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (["peers.txt"], ".csv or .xlsx"),
        (["s0.csv"], "--force"),
        (["peers.csv", "--as-of", "March"], "--as-of"),
    ],
)
def test_invalid_flag_is_rejected_before_any_request(yahoo, arguments, expected_text):
    result = run_capm("study", ADDRESS, "--template", *arguments)
    assert expected_text in result.stderr
    assert yahoo.requests == []


def test_failed_download_writes_no_file(yahoo, prices):
    yahoo.add_failure("SO", "429", "timeseries")
    result = run_capm("study", "--template", "peers.csv", ADDRESS)
    assert_contains(result.stderr, "SO", "rate limit")
    assert not Path("peers.csv").exists()


def test_refresh_downloads_again_with_a_progress_bar(yahoo, prices):
    yahoo.add_chart("QQQ", prices["SPY"])
    address = f"{ADDRESS},SPY,QQQ"
    write_template(address)
    yahoo.requests.clear()
    with mock.patch.object(ProgressDisplay, "set_status") as set_status:
        write_template(address, "--force", "--refresh")
    assert len(yahoo.list_requested_symbols("timeseries")) == 5
    assert any("4/5" in call.args[0] for call in set_status.mock_calls)
