"""Tests of the error for a table of events or peers that lacks a required column."""

import pytest

from pandas_capm.api.events import read_event_table
from pandas_capm.api.study import read_peer_table
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, to_rows


def test_events_error_names_the_headings_and_the_missing_column(write_table):
    path = write_table([["Earnings"], ["Ticker", "Notice"], ["AAA", "2015-02-02"]])
    with expect_error(contains=["named date.", "'Ticker', 'Notice'"]) as error:
        read_event_table(path, None)
    assert "first" not in str(error.value)


def test_peers_error_names_the_headings_and_the_missing_column(write_table):
    path = write_table([["Ticker", "Debt", "Size"], ["AAA", 10, 90]])
    with expect_error(contains=["named equity.", "'Ticker', 'Debt', 'Size'"]) as error:
        read_peer_table(path, None)
    assert "first" not in str(error.value)


@pytest.mark.parametrize("read_table", [read_event_table, read_peer_table])
def test_error_for_a_price_file_mentions_the_file_order(read_table, write_table):
    with expect_error(contains=["'Date', 'AAA'", "first"]):
        read_table(write_table(to_rows(PRICES)), None)
