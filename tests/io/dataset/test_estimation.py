"""Tests of resolving files and names to the assets, the market, rf and the factors."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from tests.support.data import (
    assert_close,
    fit_slope,
)
from tests.support.programs import run_capm
from tests.support.sample_files import (
    INDEX,
    PRICES,
    place_side_by_side,
    to_rows,
    write_csv,
    write_workbook,
)

ASSET_RETURNS, MARKET_RETURNS = PRICES.pct_change(), INDEX.pct_change()
BETAS = {name: fit_slope(ASSET_RETURNS[name], MARKET_RETURNS) for name in PRICES}
RATES = pd.DataFrame({"1 Mo": 2.0, "3 Mo": 4.0}, PRICES.index)


@pytest.fixture(autouse=True)
def write_sample_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index = to_rows(INDEX, "Date", "Close")
    write_workbook(
        tmp_path / "book.xlsx", {"Peers": to_rows(PRICES), "Index": index, "Rates": to_rows(RATES)}
    )
    write_csv(tmp_path / "peers.csv", to_rows(PRICES))
    write_csv(tmp_path / "index.csv", index)
    write_csv(
        tmp_path / "two.csv", to_rows(pd.DataFrame({"Broad": INDEX, "Narrow": PRICES["DDD"]}))
    )


def run_beta(command):
    result = run_capm("beta", *shlex.split(command), "--format", "json")
    assert result.exit_code == 0, result.stderr
    return {row["asset"]: row for row in json.loads(result.stdout)}


def estimate_betas(command):
    return {name: row["beta"] for name, row in run_beta(command).items()}


@pytest.mark.parametrize(
    "command",
    [
        "book.xlsx --market Index",
        "book.xlsx --market book.xlsx::Index",
        "book.xlsx::Peers --market Index",
        "book.xlsx --sheet Peers --market book.xlsx::Index!A1:B61",
        "book.xlsx::Peers!A1:C61 book.xlsx::CCC,DDD --market index.csv",
        "peers.csv --market two.csv::Broad",
        "pe*.csv::A:E --market two.csv::B2:B61",
    ],
)
def test_assets_and_market_can_be_any_parts_of_files(command):
    assert estimate_betas(command) == pytest.approx(BETAS)


@pytest.mark.parametrize("rf", ["book.xlsx::3 Mo", "book.xlsx::Rates!3 Mo", "book.xlsx::Rates!C:C"])
def test_rf_can_be_a_column_of_the_assets_workbook(rf):
    actual, daily = run_beta(f"book.xlsx --market Index --rf '{rf}'"), 1.04 ** (1 / 252) - 1
    assert list(actual) == list(PRICES)
    assert_close(
        actual["AAA"]["alpha"],
        np.polyfit(MARKET_RETURNS[1:] - daily, ASSET_RETURNS["AAA"][1:] - daily, 1)[1],
    )


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("peers.csv --market two.csv", "--market"),
        ("peers.csv --market index.csv --rf book.xlsx", "--rf"),
    ],
)
def test_fix_names_the_file_in_its_role(command, flag):
    arguments = shlex.split(command)
    suggested_address = re.search(rf'Pass {flag} "(.*?)"', run_capm("beta", *arguments).stderr)[1]
    arguments[arguments.index(flag) + 1] = suggested_address
    assert estimate_betas(shlex.join(arguments)) == pytest.approx(BETAS)


def test_fix_for_conflicting_copies_gives_a_valid_address(tmp_path):
    write_workbook(tmp_path / "b.xlsx", {"New": to_rows(PRICES), "Old": to_rows(PRICES + 1)})
    suggested_address = re.search(
        r"""pass ["'](.*?)["'] as the file""",
        run_capm("beta", "b.xlsx", "--market", "index.csv").stderr,
    )
    assert estimate_betas(f"{suggested_address[1]} --market index.csv") == pytest.approx(BETAS)


def test_each_sheet_keeps_its_own_dates(tmp_path):
    sheets = {
        "AAA": to_rows(PRICES["AAA"].drop(PRICES.index[[7, 30]])),
        "BBB": to_rows(PRICES["BBB"]),
    }
    write_workbook(tmp_path / "b.xlsx", sheets)
    combined_betas = estimate_betas("b.xlsx --market index.csv --unmatched compound")
    for name in sheets:
        assert_close(
            combined_betas[name],
            estimate_betas(f"b.xlsx::{name} --market index.csv --unmatched compound")[name],
        )


def test_market_returns_can_be_next_to_asset_prices(tmp_path):
    frame = pd.DataFrame({"Price": PRICES["AAA"], "Market Return": MARKET_RETURNS})
    write_csv(tmp_path / "AAA.csv", to_rows(frame))
    assert estimate_betas("AAA.csv --market 'Market Return'") == pytest.approx(
        {"AAA": BETAS["AAA"]}
    )
    write_csv(tmp_path / "AAA.csv", to_rows(frame.assign(Return=2 * ASSET_RETURNS["AAA"])))
    assert_close(
        list(estimate_betas("AAA.csv --market 'Market Return'").values()), 2 * BETAS["AAA"]
    )


def test_positive_cash_returns_are_not_read_as_prices(tmp_path):
    cash = 1e-4 + MARKET_RETURNS.abs() / 1000
    write_csv(tmp_path / "returns.csv", to_rows(MARKET_RETURNS))
    for heading, market in (("Return", "index.csv"), ("Fund", "returns.csv")):
        write_csv(tmp_path / "fund.csv", to_rows(cash, "Date", heading))
        assert_close(
            list(estimate_betas(f"fund.csv --market {market}").values()),
            fit_slope(cash, MARKET_RETURNS),
        )
    assert "--units prices" in run_capm("beta", "fund.csv", "--market", "index.csv").stderr


def test_factors_can_be_in_the_rf_file(tmp_path):
    factors = pd.DataFrame(
        {"Mkt-RF": MARKET_RETURNS, "SMB": ASSET_RETURNS["DDD"] - ASSET_RETURNS["CCC"], "RF": 1e-4}
    )[1:]
    write_csv(tmp_path / "french.csv", to_rows(100 * factors))
    actual = estimate_betas("peers.csv::AAA --market index.csv --rf french.csv --factors SMB")
    design = np.column_stack([MARKET_RETURNS[1:] - 1e-4, factors["SMB"], np.ones(59)])
    assert_close(
        actual["AAA"], np.linalg.lstsq(design, ASSET_RETURNS["AAA"][1:] - 1e-4, rcond=None)[0][0]
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("index.csv --market index.csv", "the market itself"),
        ("book.xlsx::Index --market index.csv", "the market itself"),
        ("peers.csv --market index.csv --freq W --freq M", "--freq was given 2 times"),
        ("peers.csv --market=index.csv --market two.csv", "--market was given 2 times"),
        ("peers.csv --market index.csv --dayfirst --monthfirst", "2 times"),
        ("book.xlsx::Peer --market index.csv", "Did you mean 'Peers'"),
    ],
)
def test_invalid_combination_exits_with_error(command, message):
    result = run_capm("beta", *command.split())
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


def test_every_address_from_inspect_is_readable(tmp_path):
    tables = (to_rows(PRICES[name], "Date", "Close", title=name) for name in PRICES)
    write_workbook(
        tmp_path / "b.xlsx", {"My data": place_side_by_side(*tables, [["Beta", 1.2]] * 3)}
    )
    output = run_capm("inspect", "b.xlsx").stdout
    tables = re.findall(r"""^["'](.*?)["']  60 daily rows""", output, re.M)
    columns = re.findall(r"prices +\w+ +(.*)", output)
    for name, *addresses in zip(
        PRICES, tables, (f"b.xlsx::{item}" for item in columns), strict=True
    ):
        for address in addresses:
            assert estimate_betas(f"'{address}' --market index.csv") == pytest.approx(
                {name: BETAS[name]}
            )
    assert "Skipped: columns M, N" in output


def test_progress_bar_appears_only_on_a_terminal(tmp_path, monkeypatch):
    names = [
        write_csv(tmp_path / f"S{index}.csv", to_rows(PRICES["AAA"], "Date", "Close"))
        for index in range(6)
    ]
    assert "0/6" not in run_capm("beta", *names, "--market", "index.csv").stderr
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "0/6" in run_capm("beta", *names, "--market", "index.csv").stderr
