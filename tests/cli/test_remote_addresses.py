"""The commands, the workbooks and the studies on downloaded data."""

import re
from pathlib import Path

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close, fit_slope, require_public_data
from tests.support.diagnostics import expect_error
from tests.support.downloads import (
    EURO_RATES,
    PRICES,
    YIELDS,
    compute_beta,
    read_sheet_texts,
    run_beta,
    run_successfully,
)
from tests.support.programs import run_capm

PEERS = pd.DataFrame({"debt": [10, 20], "equity": [90, 80], "tax": 0.25}, ["AAA", "BBB"])
STUDY_OPTIONS = {"premium": 0.05, "as_of": "2020-03-31"}
STUDY_FLAGS = ["--premium", "5%", "--as-of", "2020-03-31", "-o", "out.xlsx"]
MARKET_FLAGS = ["--market", "yahoo:SPY", "--rf", "fred:DGS10"]
ARGUMENTS_BY_COMMAND = {
    "beta": ["yahoo:AAA,BBB", *MARKET_FLAGS],
    "check": ["yahoo:AAA,BBB", *MARKET_FLAGS],
    "report": ["yahoo:AAA,BBB", *MARKET_FLAGS, "--freq", "M", "-o", "out.xlsx", "--force"],
    "events": ["events.csv", "yahoo:AAA,BBB", *MARKET_FLAGS, "-o", "out.xlsx", "--force"],
    "study": ["peers.csv", "yahoo:AAA,BBB", *MARKET_FLAGS, *STUDY_FLAGS, "--force"],
    "inspect": ["yahoo:AAA,BBB"],
    "download": ["yahoo:AAA,BBB", "fred:DGS10", "-o", "out.xlsx", "--force"],
}


@pytest.fixture(autouse=True)
def serve_data(yahoo, http_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yahoo.add_charts(PRICES)
    for symbol in ("DGS10", "DTB3"):
        http_server.add_fred_series(symbol, YIELDS)
    http_server.add_ecb_rates(EURO_RATES)
    PEERS.to_csv("peers.csv", index_label="asset")
    Path("events.csv").write_text("asset,date\nAAA,2019-03-05\nBBB,2019-09-10\n")


def count_retrieval_notes(text):
    """Return the number of notes on Yahoo Finance and on FRED."""
    vendors = re.findall(
        r"downloaded from ([\w ]+) at [-\d]+ \d\d:\d\d UTC", " ".join(text.split())
    )
    return vendors.count("Yahoo Finance"), vendors.count("FRED")


def run_python_study(prices, market="SPY", peers=PEERS, **options):
    return capm.study(peers, prices, market, **{"rf_annual": 0.03} | STUDY_OPTIONS | options)


def test_five_year_monthly_beta():
    flags = ["--market", "yahoo:SPY", "--preset", "5Y M"]
    returns = PRICES[:"2020-04"].resample("ME").last().pct_change()[-60:]
    expected = [fit_slope(returns[symbol], returns["SPY"]) for symbol in ("AAA", "BBB")]
    assert_close(run_beta("yahoo:AAA,BBB", *flags)["beta"], expected)
    assert_close(run_beta("yahoo:AAA,BBB", *flags, "--rf", "fred:DTB3")["beta"], expected, 0.01)
    prices = capm.read_prices("yahoo:AAA,BBB,SPY")
    assert_close(prices.capm.beta("SPY", units="prices", preset="5Y M"), expected)


def test_process_prints_only_its_result(yahoo):
    yahoo.add_recordings("AAPL", "VFINX")
    result = yahoo.run_capm_process("beta", "yahoo:AAPL", "--market", "yahoo:VFINX")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "0.8936" in result.stdout


def test_saved_workbook_gives_identical_results():
    run_successfully("download", "yahoo:AAA,BBB", "fred:DTB3", "yahoo:SPY", "-o", "all.xlsx")
    expected = run_beta("yahoo:AAA,BBB", "--market", "yahoo:SPY", "--rf", "fred:DTB3")
    for address in ("all.xlsx::yahoo", "all.xlsx"):
        actual = run_beta(address, "--market", "SPY", "--rf", "all.xlsx::fred")
        pd.testing.assert_frame_equal(actual, expected, check_exact=True)


@pytest.mark.parametrize("name", ["F-F_Research_Data_Factors", "F-F_Research_Data_Factors_daily"])
def test_french_file_supplies_the_market_rf_and_factors(name, http_server):
    path = require_public_data(f"downloads/french_factors/{name}.CSV")
    http_server.add_french_file(name, path.read_bytes())
    flags = ["--factors", "SMB,HML", "--freq", "M"]
    actual, expected = (
        run_beta("yahoo:AAA", "--market", source, "--rf", source, *flags)
        for source in (f"french:{name}", path)
    )
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)
    assert len(http_server.requested_paths) == 1


def test_factors_must_be_names(yahoo):
    result = run_capm("beta", *ARGUMENTS_BY_COMMAND["beta"], "--factors", "french:Momentum")
    assert '"french:Momentum" is an address' in result.stderr
    assert yahoo.requests == []


def test_study_reads_a_monthly_yield_and_a_spread(http_server):
    months = pd.date_range("2019-01", "2020-04", freq="MS")
    http_server.add_fred_series("GS10", pd.Series(2.5, months).mask(months > "2020-03-31", 9))
    http_server.add_fred_series("BAA10Y", YIELDS * 0 + 1.75)
    arguments = ["study", "peers.csv", "yahoo:AAA,BBB,SPY", "--market", "SPY", *STUDY_FLAGS]
    arguments += ["--debt-to-equity", "0.3", "--tax-rate", "25%", "--force"]
    actual = run_successfully(*arguments, "--rf", "fred:GS10", "--credit-spread", "fred:BAA10Y")
    expected = run_successfully(*arguments, "--rf", "2.5%", "--credit-spread", "1.75%")
    pattern = r"(?m)^(?:WACC|Cost of equity) +\d+\.\d+%"
    assert re.findall(pattern, actual) == re.findall(pattern, expected) != []


@pytest.mark.parametrize("command", ARGUMENTS_BY_COMMAND)
def test_command_uses_the_cache_unless_refreshed(command, yahoo, http_server):
    capm.read_prices("yahoo:AAA,BBB,SPY")
    capm.read_rates("fred:DGS10")
    yahoo.requests.clear()
    run_successfully(command, *ARGUMENTS_BY_COMMAND[command])
    assert (yahoo.requests, len(http_server.requested_paths)) == ([], 1)

    run_successfully(command, *ARGUMENTS_BY_COMMAND[command], "--refresh")
    assert {"AAA", "BBB"} <= set(yahoo.list_requested_symbols())
    assert len(http_server.requested_paths) == (1 if command == "inspect" else 2)


@pytest.mark.parametrize("command", ARGUMENTS_BY_COMMAND)
def test_command_reports_a_failure_and_writes_nothing(command, yahoo):
    yahoo.add_failure("BBB", "429")
    result = run_capm(command, *ARGUMENTS_BY_COMMAND[command])
    assert result.exit_code == 1
    assert "the request for BBB exceeded the rate limit" in result.stderr
    assert not Path("out.xlsx").exists()


@pytest.mark.parametrize("command", ARGUMENTS_BY_COMMAND)
def test_help_mentions_addresses(command):
    assert "yahoo:" in run_successfully(command, "--help")


@pytest.mark.parametrize(
    ("command", "expected"), [("beta", (2, 1)), ("events", (2, 1)), ("inspect", (1, 0))]
)
def test_output_states_each_source_once(command, expected):
    output = run_successfully(command, *ARGUMENTS_BY_COMMAND[command])
    assert count_retrieval_notes(output) == expected


@pytest.mark.parametrize("command", ["report", "events", "study"])
def test_workbook_states_each_source_once(command):
    run_successfully(command, *ARGUMENTS_BY_COMMAND[command])
    texts = read_sheet_texts(Path("out.xlsx"))
    assert count_retrieval_notes("\n".join(texts)) == (2, 1)
    assert "UTC" not in texts[0]


def test_python_workbooks_state_each_source_once():
    prices, rates = capm.read_prices("yahoo:AAA,BBB,SPY"), capm.read_rates("fred:DGS10")
    prices.capm.fit("SPY", units="prices", freq="M", rf_annual=rates).to_excel("fit.xlsx")
    run_python_study(prices, rf_annual=rates).to_excel("study.xlsx")
    fit_texts, study_texts = map(read_sheet_texts, (Path("fit.xlsx"), Path("study.xlsx")))
    assert count_retrieval_notes("\n".join(fit_texts[1:])) == (1, 1)
    assert count_retrieval_notes("\n".join(study_texts)) == (1, 1)
    assert "UTC" not in study_texts[0]


@pytest.mark.parametrize(
    "arguments",
    [["yahoo:AAA,BBB", "--market", "yahoo:SPY"], ["yahoo:AAA", "yahoo:BBB,SPY", "--market", "SPY"]],
)
def test_beta_states_mixed_currencies(arguments, yahoo):
    assert "Currencies" not in run_successfully("beta", *arguments)
    yahoo.add_chart("AAA", PRICES["AAA"], currency="GBp")
    assert "AAA in GBP; BBB, SPY in USD" in run_successfully("beta", *arguments, "--refresh")


def test_pence_and_pounds_are_one_currency(yahoo):
    yahoo.add_chart("AAA", PRICES["AAA"], currency="GBp")
    yahoo.add_chart("SPY", PRICES["SPY"], currency="GBP")
    assert "Currencies" not in run_successfully("beta", "yahoo:AAA", "--market", "yahoo:SPY")


@pytest.mark.parametrize(
    "select",
    [
        lambda prices: (prices, "SPY"),
        lambda prices: (prices[["AAA", "BBB"]], prices["SPY"]),
        lambda prices: (prices.drop(columns="SPY").loc["2016":], prices[["SPY"]]),
    ],
)
def test_study_converts_mixed_currencies(select, yahoo):
    dollars_per_pound = EURO_RATES["USD"] / EURO_RATES["GBP"]
    yahoo.add_chart("AAA", 100 * PRICES["AAA"] / dollars_per_pound, currency="GBp")
    arguments = select(capm.read_prices("yahoo:AAA,BBB,SPY"))
    with expect_error(contains=["AAA", "GBP", "USD"]):
        run_python_study(*arguments)
    study = run_python_study(*arguments, fx=capm.read_fx("ecb:"))
    expected = run_python_study(PRICES, currency="USD")
    assert study.cost_of_equity == pytest.approx(expected.cost_of_equity, rel=1e-9)


def test_study_command_converts_mixed_currencies(yahoo):
    expected = run_successfully("study", *ARGUMENTS_BY_COMMAND["study"])
    yahoo.add_chart("AAA", PRICES["AAA"] / EURO_RATES["USD"], currency="EUR")
    arguments = ["study", *ARGUMENTS_BY_COMMAND["study"], "--refresh"]
    assert "no exchange rate" in run_capm(*arguments).stderr
    actual = run_successfully(*arguments, "--fx", "ecb:")
    assert re.findall(r"\d+\.\d+%", actual) == re.findall(r"\d+\.\d+%", expected)


@pytest.mark.parametrize("options", [{"currency": "EUR"}, {"peers": PEERS.assign(currency="EUR")}])
def test_study_rejects_a_contradicting_currency(options):
    with expect_error(contains=["stated as EUR", "downloaded in USD"]):
        run_python_study(capm.read_prices("yahoo:AAA,BBB,SPY"), **options)


def test_market_in_another_time_zone_keeps_its_dates(yahoo):
    yahoo.add_chart("AAA", PRICES["AAA"], time_zone="Australia/Sydney")
    actual = run_beta("yahoo:AAA", "--market", "yahoo:SPY")["beta"]
    assert_close(actual, [compute_beta(PRICES["AAA"], PRICES["SPY"])])


@pytest.mark.parametrize(
    "arguments",
    [
        ["AAA", "--market", "yahoo:SPY"],
        ["yahoo:AAA", "--market", "SPY"],
        ["yahoo:AAA", "--market", "yahoo:SPY", "--rf", "DTB3"],
    ],
)
def test_symbol_without_a_prefix_gets_advice_and_is_not_requested(arguments, yahoo):
    assert "yahoo:MSFT" in run_capm("beta", *arguments).stderr
    assert set(yahoo.list_requested_symbols()) <= {name[6:] for name in arguments if ":" in name}


def test_price_of_a_stock_is_not_a_rate(yahoo):
    yahoo.add_chart("PENNY", YIELDS)
    with expect_error(contains=["PENNY", "not an interest rate"]):
        capm.read_rates("yahoo:PENNY")
