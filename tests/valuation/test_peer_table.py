"""The headings, layouts and values of the peers table."""

import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error
from tests.support.peers import (
    RATES,
    compute_expected_results,
    get_headline_results,
    replace_peer_value,
    simulate_peer_group,
)
from tests.support.sample_files import write_csv, write_workbook

PEERS, PRICES, INDEX = simulate_peer_group()
EXPECTED = compute_expected_results(PEERS, PRICES, INDEX)
RECORDS = list(PEERS.itertuples(name=None))  # (name, debt, cash, equity, tax)

# Users keep their tables, so every one of these layouts must remain readable.
SAVED_LAYOUTS = {
    "template": [
        ["asset", "debt", "equity", "tax", "cash", "currency", "market", "include"],
        *([name, debt, equity, tax, cash, "", "", 1] for name, debt, cash, equity, tax in RECORDS),
    ],
    "alternative headings": [
        ["Ticker", "Total Debt (m)", "Cash and equivalents", "Market Cap", "Tax rate"],
        *RECORDS,
    ],
    "company name, book equity and total row": [
        ["Company", "Ticker", "Debt", "Cash & ST investments", "Equity", "Mkt cap", "Tax rate (%)"],
        *(
            [f"{name} plc", name, debt, cash, 5, equity, 100 * tax]
            for name, debt, cash, equity, tax in RECORDS
        ),
        ["Total", "Total", 1, 2, 3, 4, None],
    ],
    "net debt": [
        ["Peer", "Debt (net)", "Cash", "Market capitalisation", "Tax", "Exclude"],
        *(
            [name, debt - cash, cash, equity, tax, None]
            for name, debt, cash, equity, tax in RECORDS
        ),
        ["delisted", 1, 1, 1, 0, "yes"],
    ],
    "title, blank rows and percent text": [
        ["Peer group"],
        [],
        ["PEER", "DEBT", "CASH", "EQUITY", "TAX"],
        *([name.upper(), *amounts, f"{tax:.0%}"] for name, *amounts, tax in RECORDS),
        [],
        ["Source: annual reports"],
    ],
}


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
@pytest.mark.parametrize("layout", SAVED_LAYOUTS)
def test_saved_layout_gives_the_reference_results(layout, extension, tmp_path):
    path, rows = tmp_path / f"peers.{extension}", SAVED_LAYOUTS[layout]
    if extension == "csv":
        write_csv(path, rows)
    else:
        write_workbook(path, {"Notes": [["x"]], "Peers": rows})
    assert_close(get_headline_results(capm.study(path, PRICES, INDEX, **RATES)), EXPECTED)


def test_workbook_with_two_peers_tables_requires_a_sheet_name(tmp_path):
    sheets = dict.fromkeys(["US", "EU"], SAVED_LAYOUTS["alternative headings"])
    path = write_workbook(tmp_path / "book.xlsx", sheets)
    with expect_error(contains=["'US'", "'EU'"]):
        capm.study(path, PRICES, INDEX)
    assert_close(capm.study(f"{path}::EU", PRICES, INDEX).unlevered, EXPECTED[0])


def test_formula_without_a_stored_value_raises(tmp_path):
    header = [None, "asset", "debt", "equity", "tax", "cash"]
    rows = [[None, name, 10, 50, 0.25, "=2+3" if name == "s1" else None] for name in PEERS.index]
    path = write_workbook(tmp_path / "peers.xlsx", {"Peers": [[], header, *rows]})
    with expect_error(contains=["formula", "'s1'"]):
        capm.study(path, PRICES, INDEX)


@pytest.mark.parametrize(
    ("column_name", "value", "fragments"),
    [
        ("equity", 0, ["0"]),
        ("equity", -5, ["-5"]),
        ("tax", 35, ["35", "0.35"]),
        ("debt", None, ["missing"]),
        ("debt", 1e6, ["same units"]),
        ("include", "maybe", ["'maybe'"]),
        ("include", None, ["blank"]),
    ],
)
def test_invalid_cell_raises(column_name, value, fragments):
    peers = replace_peer_value(PEERS.assign(include=1), column_name, value)
    with expect_error(contains=[column_name, "'s2'", *fragments]):
        capm.study(peers, PRICES, INDEX)


@pytest.mark.parametrize(
    ("headings", "fragments"),
    [
        ({"equity": "Equity (book)"}, ["'equity'", "market value"]),
        ({"debt": "Debt ($bn)", "cash": "Cash $m"}, ["billions", "millions"]),
        ({"debt": "Debt (EUR m)", "equity": "Equity USDm"}, ["EUR and USD"]),
        ({"tax": "comment"}, ["'tax'"]),
        ({"cash": "curency"}, ["'curency'", "'currency'"]),
        ({"cash": "gross debt"}, ["'debt'", "'gross debt'"]),
    ],
)
def test_invalid_headings_raise(headings, fragments):
    with expect_error(contains=fragments):
        capm.study(PEERS.rename(columns=headings), PRICES, INDEX)


def test_duplicate_peer_raises():
    with expect_error(contains=["'s0'", "twice", "'date'"]):
        capm.study(PEERS.rename(index={"s1": "S0"}), PRICES, INDEX)


@pytest.mark.parametrize("heading", ["Cash per share", "Cash (% of assets)", "Cash/Firm value"])
def test_cash_ratio_is_not_subtracted_from_debt(heading):
    peers = PEERS.drop(columns="cash").assign(**{heading: 3})
    assert_close(
        get_headline_results(capm.study(peers, PRICES, INDEX, **RATES)),
        compute_expected_results(PEERS.assign(cash=0), PRICES, INDEX),
    )
