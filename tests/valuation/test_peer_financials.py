"""Dated rows, optional columns, text cells and components of debt in the peers table."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm.api.study import read_peer_table
from tests.support.diagnostics import expect_error
from tests.support.peer_tables import PEERS, parse_table, select_figures, to_day

DATES = ["2013-12-31", "2015-12-31", "2016-12-30", "2017-12-29"]
DATED = pd.DataFrame(
    {"asset": "A", "date": DATES, "debt": [500, 20, 60, 900], "equity": 100, "tax": 0.25}
)


@pytest.mark.parametrize("seed", range(20))
def test_dated_rows_match_pandas(seed):
    rng = np.random.default_rng(seed)
    quarters = pd.date_range("2012-01-01", periods=28, freq="QS") - pd.Timedelta(days=1)
    keys = pd.MultiIndex.from_product([list("ABCDEF"), quarters], names=["asset", "date"])
    table = keys.to_frame(index=False).sample(20, random_state=seed)
    for name, (low, high) in {"debt": (5, 80), "cash": (1, 20), "equity": (50, 150)}.items():
        table[name] = rng.uniform(low, high, len(table))
    table["tax"] = rng.uniform(0.1, 0.4, len(table))

    peers = select_figures(table).peers
    assert peers.index.tolist() == table["asset"].unique().tolist()
    for name, rows in table.sort_values("date").groupby("asset"):
        known = rows[rows["date"] <= "2016-12-30"] if len(rows) > 1 else rows
        inside = known[known["date"] >= "2015-01-01"]
        used = inside if len(inside) else known.tail(1)
        ratio = ((used["debt"] - used["cash"]) / used["equity"]).mean()
        tax = used["tax"].iloc[-1] if len(used) else np.nan
        assert peers.loc[name].tolist() == pytest.approx(
            [ratio, tax, np.nan, len(known) > 1, used.empty], nan_ok=True
        )


@pytest.mark.parametrize(
    "dates",
    [
        ["31/12/2013", "31/12/2015", "30/12/2016", "29/12/2017"],
        ["Dec 31, 2013", "31-Dec-15", "2016-12-30 18:00", dt.date(2017, 12, 29)],
        [41639, 42369, 42734.0, 43098],
        [20131231, 20151231, 20161230, 20171229],
        pd.to_datetime(DATES).tz_localize("Asia/Tokyo"),
    ],
)
def test_date_formats(dates):
    rows = select_figures(DATED.assign(date=dates)).rows
    assert rows["day"].tolist() == [to_day("2015-12-31"), to_day("2016-12-30")]


@pytest.mark.parametrize("levels", ["date", ["asset", "date"], ["date", "asset"]])
def test_dates_in_the_index(levels):
    assert select_figures(DATED.set_index(levels)).rows["debt"].tolist() == [20, 60]


def test_rows_of_a_peer_may_differ_in_case_and_accent_encoding():
    names = ["Nestl\u00e9", "NESTL\u00c9", "Nestle\u0301", " nestl\u00e9"]
    assert parse_table(DATED.assign(asset=names)).data.index.tolist() == names[:1]


def test_unused_rows_are_not_validated():
    table = DATED.assign(
        debt=["?", 20, 60, -1], tax=[9, 0.2, 0.3, 9], beta_override=[1.1, None, None, 99]
    )
    peers = select_figures(pd.concat([table, table.tail(1)])).peers
    assert peers.iloc[0, :3].tolist() == pytest.approx([0.4, 0.3, 1.1])


def test_peer_with_only_later_rows_is_missing():
    figures = select_figures(DATED.assign(source="10-K"), "2010-01-01", "2011-12-31")
    assert figures.peers["is_missing"].all()
    assert figures.rows[["day", "debt", "cash", "equity"]].isna().all(axis=None)
    assert figures.rows["source"].tolist() == [""]
    assert figures.peers[["debt_to_equity", "tax"]].isna().all(axis=None)


@pytest.mark.parametrize("row", range(4))
def test_attributes_may_be_in_one_row(row):
    attributes = {"company": "A plc", "segment": "NA", "currency": "GBP", "market": "FTSE"}
    cells = pd.DataFrame(attributes | {"include": "no", "tax": 0.3}, [row])
    table = DATED.drop(columns="tax").join(cells)
    assert parse_table(table).data.loc["A"].tolist() == [False, *attributes.values(), False]
    assert select_figures(table).peers["tax"].tolist() == [0.3]


@pytest.mark.parametrize(
    ("columns", "fragments"),
    [
        ({"date": [*DATES[:2], *DATES[1:3]]}, ["'A' on 2015-12-31", "twice"]),
        ({"date": [*DATES[:3], None]}, ["'date'", "blank", "'A'"]),
        ({"date": [*DATES[:3], "latest"]}, ["'latest'", "'A'"]),
        ({"date": ["01/04/2013", "01/04/2014", "01/04/2015", "01/04/2016"]}, ["YYYY-MM-DD"]),
        ({"asset": ["A", None, None, None]}, ["the row after 'A'", "asset"]),
        ({"currency": ["USD", "usd", None, "EUR"]}, ["'USD'", "'EUR'", "'A'"]),
        ({"include": [1, "yes", None, 0]}, ["'include'", "'1'", "'0'"]),
        ({"debt": [1, None, 3, 4]}, ["debt is missing for 'A' on 2015-12-31"]),
        ({"beta_override": [None, 85, None, None]}, ["beta_override is 85", "'A'"]),
        ({"beta_override": 0}, ["beta_override is 0", "blank"]),
    ],
)
def test_invalid_dated_table_raises(columns, fragments):
    with expect_error(contains=fragments):
        select_figures(DATED.assign(**columns))


def test_date_of_a_single_row_is_only_displayed():
    rows = select_figures(
        PEERS.assign(Date=["FY2016", "01/04/2016", "2030-06-30", "n/a", None])
    ).rows
    assert rows["date_text"].tolist() == ["FY2016", "01/04/2016", "", "", ""]
    assert rows["day"].dropna().tolist() == [to_day("2030-06-30")]
    assert rows["debt"].tolist() == PEERS["debt"].tolist()


@pytest.mark.parametrize(
    ("peer_count", "row_count", "limit"), [(1001, 1001, "1,000"), (1, 50_001, "50,000")]
)
def test_size_limits(peer_count, row_count, limit):
    table = pd.DataFrame({"asset": np.arange(row_count) % peer_count, "debt": 1, "equity": 2})
    with expect_error(contains=[limit]):
        parse_table(table)


def test_numbers_stored_as_text():
    table = PEERS.head(3).assign(
        debt=["1,200", " 300 ", "$50"],
        cash=["n/a", "-", None],
        equity=6000,
        tax=["35%", " 0.25 ", 0.3],
    )
    peers = select_figures(table).peers
    assert peers["debt_to_equity"].tolist() == pytest.approx([0.2, 0.05, 50 / 6000])
    assert peers["tax"].tolist() == pytest.approx([0.35, 0.25, 0.3])


def test_ambiguous_separator_raises_only_if_the_cell_is_used():
    table = PEERS.head(2).assign(debt=["1,200", 900], cash=0, equity=6000, tax="35%")
    with expect_error(contains=["1,200", "'A'", "separator"]):
        select_figures(table)
    assert select_figures(table.assign(include=[0, 1])).peers["debt_to_equity"]["B"] == 0.15


def test_tax_in_percent():
    table = PEERS.head(3).assign(tax=[25, 0.5, "0.5%"]).rename(columns={"tax": "Tax (%)"})
    assert select_figures(table).peers["tax"].tolist() == pytest.approx([0.25, 0.5, 0.005])


@pytest.mark.parametrize("is_file", [False, True])
def test_percent_sign_is_kept_in_a_vendor_field(is_file, tmp_path):
    table = PEERS.head(3).assign(tax=[32.1, "35%", "0.5%"]).rename(columns={"tax": "EFF_TAX_RATE"})
    if is_file:
        table.to_csv(tmp_path / "peers.csv")
        table = read_peer_table(tmp_path / "peers.csv")
    assert select_figures(table).peers["tax"].tolist() == pytest.approx([0.321, 0.35, 0.005])


@pytest.mark.parametrize("cell", [0.35, "NM"])
def test_decimal_among_a_vendors_percentages_raises(cell):
    table = PEERS.head(3).assign(tax=[32.1, cell, 25]).rename(columns={"tax": "EFF_TAX_RATE"})
    with expect_error(contains=["'B'", "enter 35 for 35%"]):
        select_figures(table)


@pytest.mark.parametrize("table", [PEERS.drop(columns="tax"), PEERS.assign(tax=None)])
def test_default_tax_rate(table):
    assert select_figures(table, default_tax_rate=0.3).peers["tax"].tolist() == [0.3] * 5
    assert "tax" not in parse_table(table, default_tax_rate=0.3).headings
    with expect_error(subject="tax_rate", contains=["'tax'"]):
        select_figures(table)


def test_default_tax_rate_does_not_fill_a_partial_column():
    with expect_error(contains=["tax is missing for 'B'"]):
        select_figures(PEERS.assign(tax=[0.2, None, 0.2, 0.2, 0.2]), default_tax_rate=0.3)


def test_balance_sheet_is_ignored_if_not_needed():
    table = PEERS.assign(debt="?", equity=-1, beta_override=["1,25", "1.234", 0.9, None, "n/a"])
    figures = select_figures(table, needs_balance_sheet=False)
    assert figures.rows[["debt", "cash", "equity", "debt_to_equity"]].isna().all(axis=None)
    assert figures.peers["beta_override"].dropna().tolist() == [1.25, 1.234, 0.9]


@pytest.mark.parametrize(
    ("headings", "debt_columns"),
    [
        (["Debt ($m)", "Leases ($m)"], ["debt", "LEASES"]),
        (["IQ_TOTAL_DEBT", "Lease liabilities"], ("debt", "leases")),
        (["Debt (long-term)", "Debt (short-term)"], ["debt (long-term)", "debt (short-term)"]),
        (["Bonds", "Pensions"], "bonds, pensions"),
    ],
)
def test_debt_columns_are_summed(headings, debt_columns):
    table = PEERS.assign(extra=5).rename(
        columns=dict(zip(["debt", "extra"], headings, strict=True))
    )
    figures = select_figures(table, debt_columns=debt_columns)
    assert figures.rows["debt"].tolist() == (PEERS["debt"] + 5).tolist()
    assert figures.debt_components.columns.tolist() == headings
    assert parse_table(table, debt_columns=debt_columns).unused_labels == []


def test_net_debt_plus_leases():
    table = PEERS.head(2).assign(**{"net debt": [-10, 30], "leases": [4, None]})
    figures = select_figures(table, debt_columns=["net debt", "leases"])
    assert figures.peers["debt_to_equity"].tolist() == pytest.approx([-0.06, 0.3])
    assert figures.debt_components.sum(axis=1).tolist() == figures.rows["debt"].tolist()


@pytest.mark.parametrize(
    "debt_columns",
    [["debt", "lesaes"], ["debt", "Debt"], ["equity"], "cash", ["debt", "net debt"], [], 5, [None]],
)
def test_invalid_debt_columns_raise(debt_columns):
    with expect_error(subject="debt_columns"):
        parse_table(PEERS.assign(**{"net debt": 1, "leases": 1}), debt_columns=debt_columns)


@pytest.mark.parametrize(
    ("columns", "fragments"),
    [
        ({"bonds": None, "leases": None}, ["'bonds' is missing for 'A'"]),
        ({"bonds": 1, "leases": -1}, ["'leases' is -1 for 'A'"]),
        ({"bonds ($m)": 1, "leases ($bn)": 1}, ["billions", "millions"]),
        ({"bonds": 2e-5, "leases": 5}, ["'bonds'", "different units"]),
    ],
)
def test_invalid_debt_components_raise(columns, fragments):
    with expect_error(contains=fragments):
        select_figures(PEERS.assign(**columns), debt_columns=["bonds", "leases"])


@pytest.mark.parametrize("heading", ["leases", "cash"])
def test_amount_on_only_some_dates_is_not_averaged_with_zeros(heading):
    columns = {"asset": "A", "debt": 40, "leases": 0, "cash": 0, "equity": 100, "tax": 0.25}
    peers = pd.DataFrame({**columns, "beta_override": 1, "date": ["2023-12-31", "2024-09-30"]})
    options = {"as_of": "2024-12-31", "debt_columns": ["debt", "leases"]}
    with pytest.raises(capm.CapmError, match=f"{heading}.* is blank for 'A' on 2023-12-31"):
        capm.study(peers.assign(**{heading: [None, 20]}), **options)
    study = capm.study(peers.assign(**{heading: [0, 20]}), **options)
    assert study.peers["debt_to_equity"]["A"] == pytest.approx(0.5 if heading == "leases" else 0.3)
