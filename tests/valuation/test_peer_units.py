"""Debt, cash and equity in different units, and real groups that resemble them."""

import numpy as np
import pandas as pd
import pytest

from tests.support.diagnostics import expect_error
from tests.support.peer_tables import PEERS, select_figures

LAYOUTS = {
    "cash": PEERS,
    "no cash": PEERS.drop(columns="cash"),
    "net debt": PEERS.drop(columns="cash").rename(columns={"debt": "net debt"}),
}


def scale_cells(table, rows, column_name, factor):
    table = table.copy()
    table.loc[rows, column_name] *= factor
    return table


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("factor", [1e-6, 1e-3, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("rows", [[2], [2, 3, 4], [0, 1, 2, 3, 4]])
def test_equity_in_other_units_raises(layout, factor, rows):
    with expect_error(contains=["debt", "equity", "same units", repr("ABCDE"[rows[0]])]):
        select_figures(scale_cells(LAYOUTS[layout], rows, "equity", factor))


@pytest.mark.parametrize("factor", [1e-6, 1e-3, 1e3])
@pytest.mark.parametrize("column_name", ["debt", "cash", "equity"])
def test_one_column_or_one_dated_row_in_other_units_raises(column_name, factor):
    with expect_error(contains=[column_name, "same units"]):
        select_figures(scale_cells(PEERS, PEERS.index, column_name, factor))
    dated = pd.concat(
        [PEERS.assign(date="2015-12-31"), PEERS.assign(date="2016-06-30")], ignore_index=True
    )
    with expect_error(contains=[column_name, "same units", "'C' on 2016-06-30"]):
        select_figures(scale_cells(dated, [7], column_name, factor))


@pytest.mark.parametrize("column_name", ["debt", "cash"])
def test_one_amount_in_millions_raises_unless_the_peer_is_excluded(column_name):
    table = scale_cells(PEERS, [2], column_name, 1e-6)
    with expect_error(contains=[column_name, "equity", "'C'", "enter 0"]):
        select_figures(table)
    select_figures(table.assign(include=[1, 1, 0, 1, 1]))


@pytest.mark.parametrize(
    ("debt", "cash"),
    [
        ([0, 0, 0, 0, 0], 0),
        ([0, 0.0005, 0, 0.1, 0.02], [12, 8, 20, 5, 9]),  # software companies
        ([0.05, 0.2, 0.1, 0.8, 0.03], [12, 8, 20, 5, 9]),  # leases only
        ([0, 0, 0.02, 0.1, 15], 0),
        ([20, 30, 0.03, 40, 15], [5, 8, 3, 10, 6]),  # one peer has almost no debt
        ([40, 25, 30, 45, 22], [0.07, 0.03, 0.0005, 0.9, 0.3]),  # water utilities
        ([20, 30, 25, 40, 15], [12, 8, 100 * 3 / 11_605, 10, 9]),  # one peer has almost no cash
        ([20, 30, 0.03, 40, 15], 0),  # one peer has almost no debt, and no cash is entered
        ([20, 30, 0.0008, 40, 15], [5, 8, 3, 10, 6]),  # one small lease
    ],
)
def test_real_small_amounts_are_accepted(debt, cash):
    table = PEERS.assign(debt=debt, cash=cash)
    expected = (table["debt"] - table["cash"]) / 100
    assert select_figures(table).peers["debt_to_equity"].tolist() == expected.tolist()


def test_single_peer_with_ordinary_debt_may_have_almost_no_cash():
    figures = select_figures(PEERS[:1].assign(debt=4000, cash=1, equity=11_605))
    assert figures.peers["debt_to_equity"].tolist() == [3999 / 11_605]


def test_each_peer_may_have_its_own_units():
    select_figures(scale_cells(PEERS, [2], ["debt", "cash", "equity"], 1e6))


@pytest.mark.parametrize("seed", range(5))
def test_large_group_with_a_continuous_range_of_debt_is_accepted(seed):
    debt = np.random.default_rng(seed).lognormal(-2, 1.8, 500).clip(max=10)
    select_figures(pd.DataFrame({"asset": range(500), "debt": debt, "equity": 1, "tax": 0.25}))
