"""Tests of `capm events`. tests/report covers the contents of the workbook."""

import datetime as dt
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.cli.sample_data import MARKET, RETURNS
from tests.support.data import assert_close
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")


def write_events(row_indices):
    """Write events.csv with an event for "s0" on each of these rows, and return the table."""
    event_table = pd.DataFrame({"asset": "s0", "date": RETURNS.index[row_indices]})
    event_table.to_csv("events.csv", index=False)
    return event_table


def test_percent_returns_give_decimal_cars():
    event_table = write_events([300, 400])
    (100 * RETURNS.assign(market=MARKET)).to_csv("percent.csv")
    result = run_capm("events", "events.csv", "percent.csv", "--units=percent", "--format=json")
    expected = RETURNS.capm.events(event_table, MARKET).cars[["car", "se"]]
    assert_close(pd.DataFrame(json.loads(result.stdout))[["car", "se"]], expected)


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
def test_command_fails_if_no_event_has_a_car(output_format):
    write_events([20, 30])
    result = run_capm(
        "events", "events.csv", "s0.csv", "--market", "index.csv", "--format", output_format
    )
    assert (result.exit_code, result.stdout) == (1, "")


def test_many_events_print_the_tests_and_a_limited_number_of_notes():
    # The first 35 events have too little history, and therefore a note.
    write_events([*range(10, 115, 3), 300, 400])
    output = run_capm("events", "events.csv", "s0.csv", "--market", "index.csv").stdout
    assert output.startswith("test")
    assert output.count("too few observations") == 30
    assert "5 more" in output


def test_event_table_without_data_files_is_rejected():
    write_events([300])
    result = run_capm("events", "events.csv", "--market", "index.csv")
    assert result.exit_code == 1
    assert "events.csv" in result.stderr


def check_event_counts_from_the_next_day(file_name, market_close):
    """Check a file whose only event is on Thursday 2016-04-14, at 16:05 in New York."""
    arguments = ["events", file_name, "s0.csv", "--market", "index.csv", "--format=json"]
    result = run_capm(*arguments)
    assert result.exit_code == 1
    assert "--market-close" in result.stderr

    (event,) = json.loads(run_capm(*arguments, "--market-close", market_close).stdout)
    assert (event["date"], event["day0"]) == ("2016-04-14 16:05:00", "2016-04-15")
    book = openpyxl.load_workbook("events.xlsx")
    assert book["Events"]["B2"].value == dt.datetime(2016, 4, 14, 16, 5)
    assert any(market_close in str(row) for row in book["Method"].values)


@pytest.mark.parametrize(
    ("text", "market_close"),
    [
        ("asset,date\ns0,2016-04-14 16:05", "16:00"),
        ("asset,date\ns0,14/04/2016 4:05 PM", "16:00"),
        ("asset,date,time\ns0,2016-04-14,16:05", "16:00"),
        ("asset,timestamp\ns0,2016-04-14T20:05:00Z", "16:00 America/New_York"),
        ("asset,date\ns0,2016-04-15 05:05 Asia/Tokyo", "16:00 America/New_York"),
    ],
)
def test_time_of_day_in_a_text_file_determines_day0(text, market_close):
    Path("times.csv").write_text(text, encoding="utf-8")
    check_event_counts_from_the_next_day("times.csv", market_close)


@pytest.mark.parametrize(
    "cells", [[dt.datetime(2016, 4, 14, 16, 5)], [dt.date(2016, 4, 14), dt.time(16, 5)]]
)
def test_time_of_day_in_a_workbook_determines_day0(cells):
    book = openpyxl.Workbook()
    book.active.append(["asset", "date", "time"])
    book.active.append(["s0", *cells])
    book.save("times.xlsx")
    check_event_counts_from_the_next_day("times.xlsx", "16:00")
