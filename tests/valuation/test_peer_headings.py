"""Vendors' headings and optional columns of the peers table, in DataFrames and in files."""

import datetime as dt

import pandas as pd
import pytest

from pandas_capm.api.study import read_peer_table
from tests.support.diagnostics import expect_error
from tests.support.peer_tables import PEERS, parse_table, select_figures, to_day
from tests.support.sample_files import write_csv, write_workbook

EXPECTED_RATIOS = [0.15, 0.22, 0.22, 0.3, 0.09]
# The headings for asset, debt, cash, equity, tax in percent and company.
VENDOR_HEADINGS = [
    "Security,SHORT_AND_LONG_TERM_DEBT,BS_CASH_NEAR_CASH_ITEM,CUR_MKT_CAP,EFF_TAX_RATE,NAME",
    "Ticker,Borrowings,Cash,HISTORICAL_MARKET_CAP,Tax %,LONG_COMP_NAME",
    "IQ_COMPANY_TICKER,IQ_TOTAL_DEBT,IQ_CASH_EQUIV,IQ_MARKETCAP,IQ_EFFECT_TAX_RATE,IQ_COMPANY_NAME",
    "Ticker,Debt [Latest] ($mm),IQ_CASH_ST_INVEST,SP_MARKETCAP,Tax Rate [LTM] (%),Entity Name",
    "Instrument,TR.TotalDebt,TR.CashAndSTInvestments,TR.CompanyMarketCap,Tax %,TR.CommonName",
    "Symbol,FF_DEBT,FF_CASH_ST,FF_MKT_VAL,FF_TAX_RATE,FF_CO_NAME",
    "symbol,totalDebt,totalCash,marketCap,tax_rate_pct,longName",
    "Peer,Interest-bearing debt,Cash,Current market cap,Corporate tax rate (%),Company name",
]


@pytest.fixture(params=["frame", "csv", "xlsx"])
def load_table(request, tmp_path):
    """Return a function that passes a DataFrame through a file, if the parameter is a format."""

    def load(table, **options):
        if request.param == "frame":
            return table
        rows = [list(table.columns), *table.astype(object).to_numpy().tolist()]
        path = tmp_path / f"peers.{request.param}"
        if request.param == "csv":
            write_csv(path, rows)
        else:
            write_workbook(path, {"Notes": [["x"]], "Peers": rows})
        return read_peer_table(path, **options)

    return load


@pytest.mark.parametrize("headings", VENDOR_HEADINGS)
def test_vendor_headings(headings, load_table):
    table = PEERS.assign(tax=25, company=PEERS["asset"] + " Inc").set_axis(
        headings.split(","), axis=1
    )
    table = load_table(table.assign(IQ_TOTAL_EQUITY=7, IQ_CASH_OPER=9))
    assert parse_table(table).data.loc["B", "company"] == "B Inc"
    peers = select_figures(table).peers
    assert peers["debt_to_equity"].tolist() == pytest.approx(EXPECTED_RATIOS)
    assert peers["tax"].tolist() == [0.25] * 5


@pytest.mark.parametrize(
    "heading",
    ["IQ_TOTAL_EQUITY", "TOT_COMMON_EQY", "TR.TotalEquity", "IQ_EQUITY", "Market cap [book]"],
)
def test_book_equity_is_not_market_value(heading):
    with expect_error(contains=["'equity'", "market value"]):
        parse_table(PEERS.rename(columns={"equity": heading}))


@pytest.mark.parametrize(
    "columns",
    [
        {"Date": ["see note", "01/02/2016", "13/02/2016", "02/13/2016", ""]},
        {"Date": "2030-01-01", "DATE (filed)": "x", "As of": 3},
        {"Source": "a", "Sources": "b", "Segments": 3, "Segmnt": 4},
        {"CUR_MKT_CAP": "1,234", "HISTORICAL_MARKET_CAP": 5},
        {"IQ_NET_DEBT": 77, "Borrowings": 1, "Leases": 9},
        {"IQ_CASH_EQUIV": 9, "CRNCY": "EUR", "EFF_TAX_RATE": 40},
        {"Beta": 85, "Instrument": list("EDCBA")},
    ],
)
def test_other_columns_do_not_change_a_complete_table(columns, load_table):
    table = load_table(PEERS.drop(columns="cash").assign(**columns))
    peers = select_figures(table).peers
    assert peers["debt_to_equity"].to_dict() == dict(zip("ABCDE", PEERS["debt"] / 100, strict=True))
    assert peers["tax"].tolist() == [0.25] * 5
    assert not parse_table(table).data[["currency", "has_beta_override"]].any(axis=None)


def test_standard_header_wins_over_an_earlier_vendor_header_and_notes_are_skipped(tmp_path):
    rows = [
        ["Ticker", "IQ_TOTAL_DEBT", "IQ_MARKETCAP", "IQ_EFFECT_TAX_RATE", ""],
        ["asset", "debt", "equity", "tax", "source"],
        ["A", 20, 100, 0.25, "Annual report"],
        ["", "", "", "", "page 12"],
        ["Note: in millions", "", "", "", "checked"],
    ]
    write_csv(tmp_path / "peers.csv", rows)
    assert select_figures(read_peer_table(tmp_path / "peers.csv")).rows["debt"].tolist() == [20]


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        ("segment", ["Division", "Business segment"]),
        ("date", ["Balance sheet date", "As of", "Period end", "asOfDate", "IQ_PERIODDATE"]),
        ("beta_override", ["Supplied beta", "Beta (override)", "Beta override"]),
        ("source", ["Data source", "Source(s)"]),
    ],
)
def test_optional_headings(name, headings):
    for heading in headings:
        assert parse_table(PEERS.assign(**{heading: 1})).headings[name] == heading


@pytest.mark.parametrize("price_labels", [[], ["A"]])
def test_supplied_betas_use_the_ticker_as_the_name(price_labels, load_table):
    table = pd.DataFrame({"Company": ["A plc", "Total SA"], "Ticker": ["A", "Total"]})
    table = load_table(table.assign(beta_override=[1.234, 1.125]), needs_balance_sheet=False)
    peers = select_figures(table, price_labels=price_labels, needs_balance_sheet=False).peers
    assert peers["beta_override"].to_dict() == {"A": 1.234, "Total": 1.125}


def test_table_with_only_names(load_table):
    names = ["A", "The Bank of New York Mellon Corporation", "Smith, Jones"]
    table = load_table(pd.DataFrame({"Name": names}), needs_balance_sheet=False)
    assert parse_table(table, needs_balance_sheet=False).data.index.tolist() == names


@pytest.mark.parametrize("columns", [{"company": "X"}, {"segment": "X"}])
def test_unnamed_index_in_a_file(columns, tmp_path):
    table = pd.DataFrame(columns, list("ABCDE")).join(PEERS.set_index("asset"))
    table.to_csv(tmp_path / "peers.csv")
    data = parse_table(read_peer_table(tmp_path / "peers.csv")).data
    assert data[next(iter(columns))].to_dict() == dict.fromkeys("ABCDE", "X")


def test_debt_columns_in_a_file(load_table):
    table = pd.DataFrame({"asset": ["A"], "Bonds": "1.200,5", "Loans": "99,5", "Equity": 2600})
    options = {"debt_columns": ["bonds", "loans"]}
    figures = select_figures(load_table(table, **options), default_tax_rate=0.2, **options)
    assert figures.peers["debt_to_equity"].tolist() == [0.5]


def test_dayfirst_resolves_dates_in_a_file(load_table, tmp_path):
    table = PEERS.head(2).assign(asset="A", date=["01/04/2015", "01/04/2016"])
    with expect_error(contains=["'date'", "'01/04/2015'", "YYYY-MM-DD"]):
        parse_table(load_table(table))
    table.to_csv(tmp_path / "dated.csv", index=False)
    rows = select_figures(read_peer_table(tmp_path / "dated.csv", dayfirst=True)).rows
    assert rows["day"].tolist() == [to_day("2015-04-01"), to_day("2016-04-01")]


def test_date_values_in_a_file(load_table):
    table = PEERS.head(2).assign(asset="A", date=[dt.date(2016, 4, 1), dt.date(2015, 4, 1)])
    assert select_figures(load_table(table)).rows["debt"].tolist() == [30, 20]


def test_vendor_currency_and_net_debt():
    table = pd.DataFrame({"Ticker": ["A"], "NET_DEBT": -5, "CUR_MKT_CAP": 100, "CRNCY": "EUR"})
    assert parse_table(table).data["currency"].tolist() == ["EUR"]
    assert select_figures(table, default_tax_rate=0.2).peers["debt_to_equity"].tolist() == [-0.05]
