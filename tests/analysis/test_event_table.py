"""The `table` argument of an event study: its date column, its asset names and its file."""

import io

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import simulate_returns
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(500, 2)
EVENT_DATE, OTHER_DATE = "2016-07-14", "2016-08-30"


def run_events(table, **options):
    return RETURNS.capm.events(table, MARKET, **options)


def build_table(event_header, other_header):
    return pd.DataFrame({"Ticker": ["s0"], other_header: OTHER_DATE, event_header: EVENT_DATE})


@pytest.fixture(params=["frame", "file"])
def convert_table(request):
    """Return a function that gives a table as a DataFrame, or as a CSV file object."""
    if request.param == "frame":
        return lambda table: table
    return lambda table: io.StringIO(table.to_csv(index=False))


@pytest.mark.parametrize(
    "headers",
    [
        ("Announced", "Completion date"),
        ("Announced", "Fiscal period end date"),
        ("Announcement Date", "Effective date"),
        ("Earnings date", "Quarter end"),
        ("rdq", "datadate"),
        ("Report date", "Period end date"),
        ("Event date", "Date"),
        ("date", "Completion date"),
    ],
    ids=str,
)
def test_event_date_column_is_selected_and_named(headers, convert_table):
    events = run_events(convert_table(build_table(*headers)))
    assert events.cars["day0"].tolist() == [pd.Timestamp(EVENT_DATE)]
    assert events.cars[headers[1]].tolist() == [OTHER_DATE]
    assert events.assumptions["Event date"] == "the column {!r}, not {!r}".format(*headers)


@pytest.mark.parametrize(
    "headers",
    [("Date", "Announcement Date"), ("Ex date", "Announced"), ("Completion date", "Signed")],
    ids=str,
)
def test_plausible_alternative_to_the_date_column_gives_a_warning(headers, convert_table):
    with expect_warning(contains=[*map(repr, headers), "event date"]):
        events = run_events(convert_table(build_table(*headers)))
    assert events.cars["day0"].tolist() == [pd.Timestamp(EVENT_DATE)]


def test_equally_likely_date_columns_are_rejected(convert_table):
    with expect_error(contains=["'Ex date'", "'Announcement date'", "event date"]):
        run_events(convert_table(build_table("Ex date", "Announcement date")))


@pytest.mark.parametrize("cell", ["yes", 5000, "2016Q2"])
def test_announcement_column_without_days_is_ignored(cell, convert_table):
    table = pd.DataFrame({"Ticker": ["s0"], "Announced": cell, "Completion date": EVENT_DATE})
    events = run_events(convert_table(table))
    assert events.cars["day0"].tolist() == [pd.Timestamp(EVENT_DATE)]
    assert "Event date" not in events.assumptions


@pytest.mark.parametrize(
    ("cell", "expected"),
    [(42565, "2016-07-14"), (42565.75, "2016-07-15"), ("07/14/2016 AMC", "2016-07-15")],
)
def test_serial_date_and_coded_date_are_read(cell, expected, convert_table):
    table = convert_table(pd.DataFrame({"asset": ["s0"], "date": cell}))
    assert run_events(table, market_close="16:00").cars["day0"].tolist() == [pd.Timestamp(expected)]


def test_path_of_a_file_with_a_title_is_read():
    path = capm.example_file("events.csv")
    prices = capm.read_prices(
        *(capm.example_file(f"{name}.csv") for name in ("TECH", "BANK", "POWER", "INDEX"))
    )
    expected = prices.capm.events(pd.read_csv(path, skiprows=1), "INDEX", units="prices").cars
    for table in (path, str(path)):
        cars = prices.capm.events(table, "INDEX", units="prices").cars
        assert cars["car"].tolist() == expected["car"].tolist()


@pytest.mark.parametrize("date", [EVENT_DATE, "14.Jul.2016"])
def test_single_date_is_not_a_path(date):
    assert RETURNS["s0"].capm.events(date, MARKET).cars["day0"][0] == pd.Timestamp(EVENT_DATE)


def test_error_lists_every_unknown_asset():
    names = [f"UNKNOWN{number}" for number in range(8)]
    with expect_error(contains=[*names, "remove its rows"]):
        run_events([(name, EVENT_DATE) for name in ["s0", *names]])


def test_default_estimation_period_ends_before_a_long_window():
    table = [("s0", EVENT_DATE)]
    expected = run_events(table, window=(-20, 20), estimation=(-270, -21)).cars
    assert run_events(table, window=(-20, 20)).cars.equals(expected)


def test_event_after_the_sample_has_no_observations():
    with expect_warning(contains=["outside the sample"]):
        assert run_events([("s0", "2030-01-07")]).cars["n"].tolist() == [0]
