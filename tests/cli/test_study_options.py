"""The flags of `capm study`, from their text to the printed results and the workbook."""

import json
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from pandas_capm.cli.formatting import format_flag
from pandas_capm.cli.parsing import parse_segment_weights, parse_sources
from tests.support.data import assert_close, fit_slope
from tests.support.diagnostics import assert_contains
from tests.support.peers import compute_weekly_returns, simulate_peer_group
from tests.support.programs import run_capm
from tests.support.sample_files import to_rows, write_workbook

PEERS, PRICES, INDEX = simulate_peer_group()
RAW_BETAS = pd.Series(
    {
        name: fit_slope(returns, compute_weekly_returns(INDEX))
        for name, returns in compute_weekly_returns(PRICES).items()
    }
)
FILES = "peers.csv prices.csv --market index.csv"
EQUITY_RATES = "--rf 3% --premium 5.5%"
EARLIER_DATE = f"{PRICES.index[-200]:%Y-%m-%d}"


@pytest.fixture(autouse=True)
def write_input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PEERS.assign(leases=10, segment=["A", "A", "B, C", "B, C", "B, C"]).to_csv("peers.csv")
    PRICES.to_csv("prices.csv")
    INDEX.to_csv("index.csv")


def run_study(arguments):
    return run_capm("study", "--force", *shlex.split(arguments))


def read_document(arguments):
    result = run_study(f"{arguments} --format json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def read_workbook_text():
    sheets = openpyxl.load_workbook("wacc.xlsx", data_only=True)
    return "\n".join(str(cell) for sheet in sheets for row in sheet.values for cell in row if cell)


def write_rates(path, **columns):
    pd.DataFrame(columns, INDEX.index).rename_axis("Date").to_csv(path)


def test_build_up_flags_give_each_basis_of_the_wacc():
    flags = (
        "--size-premium 1% --country-premium 200bp --credit-spread 150bp --inflation 2% "
        "--target-inflation 5% --selected-beta 0.8 --debt-to-equity 25% --tax-rate 20%"
    )
    document = read_document(f"{FILES} {EQUITY_RATES} {flags}")
    cost_of_equity = 0.03 + 0.8 * 1.2 * 0.055 + 0.01 + 0.02
    wacc = 0.8 * cost_of_equity + 0.2 * 0.045 * 0.8
    expected = {
        "wacc": wacc,
        "pretax_wacc": wacc / 0.8,
        "real_wacc": (1 + wacc) / 1.02 - 1,
        "converted_wacc": (1 + wacc) * 1.05 / 1.02 - 1,
    }
    assert_close([document[name]["value"] for name in expected], list(expected.values()))
    output = run_study(f"{FILES} {EQUITY_RATES} {flags}").stdout
    assert_contains(output, "Real WACC", *(f"{value:.2%}" for value in expected.values()))


def test_segments_and_debt_columns():
    flags = "--segment-weights 'A=60%, B, C=40%' --debt-columns debt,leases --statistic mean"
    ratios = (PEERS["debt"] + 10 - PEERS["cash"]) / PEERS["equity"]
    betas = RAW_BETAS / (1 + (1 - PEERS["tax"]) * ratios)
    expected = [betas.iloc[:2].mean(), betas.iloc[2:].mean()]
    segments = pd.DataFrame(read_document(f"{FILES} {flags}")["segments"])
    assert segments["segment"].tolist() == ["A", "B, C"]
    assert_close(segments["unlevered"], expected)
    assert re.search(rf"B, C +40.0% +3 +{expected[1]:.4f}", run_study(f"{FILES} {flags}").stdout)


def test_bridge_sums_to_the_change_in_wacc():
    write_rates("spread.csv", BAA10Y=pd.Series(range(len(INDEX)), INDEX.index) / 1000 + 1)
    arguments = f"{FILES} {EQUITY_RATES} --credit-spread spread.csv"
    earlier = read_document(f"{arguments} --as-of {EARLIER_DATE}")
    current = read_document(f"{arguments} --compare-to {EARLIER_DATE}")
    change = current["wacc"]["value"] - earlier["wacc"]["value"]
    assert_close(sum(row["change"] for row in current["bridge"]), change)
    output = run_study(f"{arguments} --compare-to {EARLIER_DATE}").stdout
    assert re.search(rf"WACC +{earlier['wacc']['value']:.2%} .*{change:.2%}", output)
    assert "bridge" not in read_document(f"{FILES} --compare-to {EARLIER_DATE}")


def test_bank_table_needs_only_tickers():
    Path("peers.csv").write_text("\n".join(["ticker", *PEERS.index]))
    arguments = f"{FILES} --unlever none {EQUITY_RATES}"
    cost_of_equity = read_document(arguments)["cost_of_equity"]["value"]
    assert_close(cost_of_equity, 0.03 + 0.055 * RAW_BETAS.median())
    assert not re.search("D/E|WACC|unlevered beta", run_study(arguments).stdout)
    assert "pass --premium, or" in run_study(f"{FILES} --unlever none --rf 3%").stdout


@pytest.mark.parametrize("columns", [{}, {"date": "2020-06-30"}])
def test_supplied_betas_need_no_prices(columns):
    PEERS.assign(beta_override=1.1, debt=0, cash=0, **columns).to_csv("peers.csv")
    assert_close(read_document("peers.csv --as-of 2020-06-30")["beta"]["value"], 1.1)
    assert "raw beta" not in run_study("peers.csv --as-of 2020-06-30").stdout
    assert_contains(run_study("peers.csv").stderr, "--as-of is required")


def test_dated_peers_in_a_workbook_are_not_prices(tmp_path):
    rows = [
        [name, date.to_pydatetime(), 0, 100 + row, 0.2]
        for row, date in enumerate(PRICES.index[-300::100])
        for name in PEERS.index
    ]
    sheets = {
        "Peers": [["Ticker", "Date", "Debt", "Equity", "Tax"], *rows],
        "Prices": to_rows(PRICES.assign(index=INDEX)),
    }
    write_workbook(tmp_path / "book.xlsx", sheets)
    assert_close(read_document("book.xlsx --market index")["beta"]["value"], RAW_BETAS.median())


def test_doubtful_input_is_printed_once():
    result = run_study(f"{FILES} {EQUITY_RATES} --cost-of-debt 1%")
    assert (result.stdout + result.stderr).count("below the risk-free rate") == 1


def test_workbook_has_the_sources_and_no_later_date(tmp_path):
    write_rates("rates.csv", DGS10=3.0)
    run_study(
        f"{FILES} --rf {shlex.quote(str(tmp_path / 'rates.csv'))} --premium 5% --cost-of-debt 5% "
        f"--as-of {EARLIER_DATE} --title Acme --source 'cost-of-debt=YTM = 5%, 2031 notes'"
    )
    text = read_workbook_text()
    assert_contains(text, "Acme", "YTM = 5%, 2031 notes", "rates.csv", "DGS10")
    assert tmp_path.name not in text
    assert max(re.findall(r"\d{4}-\d\d-\d\d", text)) == EARLIER_DATE


@pytest.mark.parametrize(
    ("flag", "columns", "expected_fix"),
    [
        ("--credit-spread", {"BBB": 18.0}, "--credit-spread-units bp"),
        ("--credit-spread", {"Spread": 150.0}, "--credit-spread-units bp"),
        ("--credit-spread", {"Yield": 5.0, "Spread": 2.0}, '--credit-spread "rates.csv::Spread"'),
        ("--credit-spread", {"DBAA": 5.0}, "--credit-spread is the series"),
        ("--cost-of-debt", {"BAA10Y": 2.0}, "--cost-of-debt is the series"),
        ("--premium", {"ERP": 0.05}, "--premium-units decimal"),
        ("--rf", {"Mkt-RF": 100 * INDEX.pct_change(), "RF": 0.01}, "annual yields"),
    ],
)
def test_ambiguous_rate_file_is_rejected_with_its_flag(flag, columns, expected_fix):
    write_rates("rates.csv", **columns)
    assert_contains(run_study(f"{FILES} {flag} rates.csv").stderr, expected_fix)


def test_units_flag_reads_basis_points():
    write_rates("rates.csv", BBB=18.0)
    arguments = f"{FILES} {EQUITY_RATES} --credit-spread"
    document = read_document(f"{arguments} rates.csv --credit-spread-units bp")
    assert document["wacc"] == read_document(f"{arguments} 0.0018")["wacc"]


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        ("--premium 5,5%", "5.5%"),
        ("--premium high", "--premium must be followed by a rate or a file"),
        ("--rf 4", "--rf is 4,"),
        ("--country-premium 0.25", "--country-premium is 0.25,"),
        ("--premium 5.5", "--premium is 5.5"),
        ("--premium 5 --premium-units percent", "--premium-units percent applies only"),
        ("--rf a.csv --rf-units pct", "--rf-units"),
        ("--credit-spread a.csv --cost-of-debt 5%", "--cost-of-debt, or omit --credit-spread"),
        ("--target-inflation 5%", "--inflation is required"),
        ("--statistic average", "--statistic"),
        ("--compare-to soon", "--compare-to"),
        ("--segment-weights A,B", "SEGMENT=WEIGHT"),
        ("--segment-weights A=60,5%,B=39,5%", "60.5%"),
        ("--segment-weights A=60%,B=40", "after every weight"),
        ("--segment-weights A=50%,A=50%", "twice"),
        ("--segment-weights A=50%,B=40%", "--segment-weights sums to 0.9"),
        ("--source Kroll", "--source Kroll must name an input"),
        ("--source premum=Kroll", "--source names 'premum'"),
        ("--source rf=a --source rf-annual=b", "twice"),
    ],
)
def test_invalid_flag_is_rejected_before_any_file_is_read(flags, expected_text):
    result = run_study(f"absent.csv {flags}")
    (message,) = result.stderr.splitlines()
    assert expected_text in message


@pytest.mark.parametrize("platform", ["win32", "linux"])
@pytest.mark.parametrize("flags", ["--rf 4", "--tax-rate 21", "--country-premium 0.25"])
def test_error_for_a_bare_percentage_mentions_batch_files_on_windows(flags, platform, monkeypatch):
    monkeypatch.setattr("pandas_capm.cli.study_options.sys", SimpleNamespace(platform=platform))
    assert ("%%" in run_study(f"absent.csv {flags}").stderr) == (platform == "win32")


def test_missing_prices_are_not_described_as_a_flag():
    assert_contains(run_study("peers.csv --market index.csv").stderr, "a price file")


def test_formatted_mappings_parse_to_the_same_value():
    weights = {"Parks, Resorts": 0.4, "R&D": 0.6}
    _, text = shlex.split(format_flag("segment_weights", weights))
    assert parse_segment_weights(text) == weights
    sources = {"premium": "a=b, c", "cost_of_debt": "Bank quote"}
    assert parse_sources(shlex.split(format_flag("sources", sources))[1::2]) == sources
