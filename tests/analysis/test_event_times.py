"""Day 0 of an event that has a time of day, a time zone or a row label."""

import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_long, assert_close, simulate_returns
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(500, 2)
NEW_YORK_CLOSE = "16:00 America/New_York"
THURSDAY, FRIDAY, MONDAY = "2016-07-14", "2016-07-15", "2016-07-18"


def run_events(table, **options):
    return RETURNS["s0"].capm.events(table, MARKET, **options)


def list_day0_dates(table, **options):
    return run_events(table, **options).cars["day0"].dt.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        (f"{THURSDAY} 07:00", THURSDAY),
        (f"{THURSDAY} 15:59:59", THURSDAY),
        (f"{THURSDAY} 16:00", FRIDAY),
        (f"{THURSDAY} 4:05 PM", FRIDAY),
        (f"{FRIDAY} 16:05", MONDAY),
        ("2016-07-16 10:00", MONDAY),
        ("2016-07-17 22:00", MONDAY),
    ],
)
@pytest.mark.parametrize("market_close", ["16:00", "4pm", dt.time(16), NEW_YORK_CLOSE])
def test_day0_is_the_first_close_after_the_event(time, expected, market_close):
    for cell in (time, pd.Timestamp(time)):
        actual = run_events([cell, "2016-03-01"], market_close=market_close).cars
        expected_cars = run_events([expected, "2016-03-01"]).cars
        assert actual["date"].iloc[0] == pd.Timestamp(time)
        assert actual["day0"].equals(expected_cars["day0"])
        assert_close(actual["car"], expected_cars["car"])


def test_event_after_the_friday_close_belongs_to_the_next_week():
    options = {"freq": "W", "estimation": (-60, -2), "market_close": "16:00"}
    table = [f"{FRIDAY} 15:00", f"{FRIDAY} 16:30"]
    assert list_day0_dates(table, **options) == [FRIDAY, "2016-07-22"]


def test_market_that_closes_at_midnight_moves_no_event():
    for market_close in ("00:00", "24:00"):
        assert list_day0_dates([f"{THURSDAY} 23:59"], market_close=market_close) == [THURSDAY]


@pytest.mark.parametrize("seed", range(5))
def test_times_in_any_zone_match_pandas_conversion(seed):
    rng = np.random.default_rng(seed)
    minutes = pd.to_timedelta(rng.integers(0, 200 * 24 * 60, 50), "min")
    times = pd.Timestamp("2016-02-15", tz="UTC") + minutes
    local_times = times.tz_convert("America/New_York").tz_localize(None)
    closes = RETURNS.index + pd.Timedelta(hours=16)
    expected = RETURNS.index[closes.searchsorted(local_times, side="right")]
    zones = rng.choice(["UTC", "Asia/Tokyo", "Europe/London", "America/Chicago"], len(times))
    mixed_times = [time.tz_convert(str(zone)) for time, zone in zip(times, zones, strict=True)]
    for table in (times, mixed_times, [time.isoformat() for time in mixed_times]):
        for market_close in (NEW_YORK_CLOSE, dt.time(16, tzinfo=ZoneInfo("America/New_York"))):
            cars = run_events(table, market_close=market_close).cars
            assert cars["day0"].tolist() == expected.tolist()
            assert cars["date"].tolist() == local_times.tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"time": ["15:00", "4:05 p.m."]},
        {"time": [None, dt.time(16, 5)]},
        {"ANNTIMS": pd.to_timedelta(["08:00:00", "16:05:00"])},
        {"Event time": [0.25, 2 / 3]},
        {"time": [830, 1605]},
        {"time": [np.nan, 1605.0]},
        {"time": ["083000", "160500"]},
        {"time": [8.3, 16.0]},
        {"time": ["15.59", "16.05"]},
        {"time": ["8h30", "4.05pm"]},
        {"hour": [15, 16]},
        {"time": ["4:05", "16:05"]},
        {"time": ["04:05", "4:05 PM"]},
        {"time": ["1:30", "4:05"], "AM/PM": ["PM", "PM"]},
        {"time": ["4:05", "4:05"], "session": ["BMO", "AMC"]},
        {"time": ["08:30", None], "session": [None, "AMC"]},
        {"time": ["3pm ET", "20:05Z"]},
        {"Time (UTC)": ["19:59", "20:00"]},
        {"time": ["14:59", "21:00"], "time zone": ["America/Chicago", "Europe/London"]},
    ],
    ids=str,
)
def test_time_column_is_read_and_kept(columns):
    table = pd.DataFrame({"date": THURSDAY, **columns})
    with expect_error(subject="market_close", fixes=[("market_close", "16:00")]):
        run_events(table)
    assert list_day0_dates(table, market_close=NEW_YORK_CLOSE) == [THURSDAY, FRIDAY]
    cars = run_events(table, market_close=NEW_YORK_CLOSE).cars
    assert cars[list(columns)].equals(table[list(columns)])


@pytest.mark.parametrize(
    "table",
    [
        [f"{THURSDAY} 00:00:00"],
        [f"{THURSDAY}T00:00:00+09:00"],
        [pd.Timestamp(THURSDAY, tz="UTC")],
        pd.DataFrame({"date": [THURSDAY], "time": ["00:00"]}),
        pd.DataFrame({"date": [THURSDAY], "time to maturity": [0.9]}),
        pd.DataFrame({"date": [THURSDAY], "time": ["TNS"]}),
    ],
)
@pytest.mark.parametrize("market_close", [None, "16:00", NEW_YORK_CLOSE])
def test_table_without_a_time_of_day_needs_no_market_close(table, market_close):
    assert list_day0_dates(table, market_close=market_close) == [THURSDAY]


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("BeforeAfterMarket", "AMC", FRIDAY),
        ("session", "After Market", FRIDAY),
        ("Earnings Call Time", "4:30 PM", FRIDAY),
        ("Company name", "AMC", THURSDAY),
    ],
)
def test_time_column_is_recognized_by_its_values(heading, cell, expected):
    table = pd.DataFrame({"date": [THURSDAY], heading: cell})
    assert list_day0_dates(table, market_close="16:00") == [expected]


SESSION_COLUMNS = [
    ("time", "BMO", "AMC"),
    ("Time", "AM", "PM"),
    ("Timing", "Before", "After"),
    ("Timing", "Before market open", "time-after-hours"),
    ("Time", "Bef-mkt", "Aft-mkt"),
    ("Before/After close", "Before", "After"),
    ("Session", "Pre", "Post"),
    ("When", "Before the bell", "After the bell"),
]


@pytest.mark.parametrize(("heading", "before", "after"), SESSION_COLUMNS)
@pytest.mark.parametrize("market_close", [None, "16:00"])
def test_session_code_determines_day0(heading, before, after, market_close):
    table = pd.DataFrame({"date": THURSDAY, heading: [before, after]})
    coded_dates = [f"07/14/2016 {before}", f"{THURSDAY} ({after})"]
    for events in (table, coded_dates):
        assert list_day0_dates(events, market_close=market_close) == [THURSDAY, FRIDAY]
    assert "(1 of 2)" in run_events(table).assumptions["Day 0"]


@pytest.mark.parametrize("heading", ["Regime", "Time period"])
def test_generic_word_in_another_column_is_not_a_session_code(heading):
    assert list_day0_dates(pd.DataFrame({"date": [THURSDAY], heading: "after"})) == [THURSDAY]


@pytest.mark.parametrize("cell", ["late", 2016, 1675])
def test_unrecognized_time_gives_a_note_and_a_warning(cell):
    with expect_warning(contains=[repr(cell), "1 of 1"]):
        events = run_events(pd.DataFrame({"date": [THURSDAY], "time": [cell]}))
    assert repr(cell) in events.cars["note"].iloc[0]
    assert repr(cell) in events.assumptions["Warning"]


@pytest.mark.parametrize(
    ("columns", "market_close", "expected_text"),
    [
        ({"last update": "17:00"}, "16:00", "'last update'"),
        ({"time": dt.time(4, 5)}, "16:00", "4:05"),
        ({"time": "02:00"}, "04:00", "04:00"),
    ],
)
def test_uncertain_time_gives_a_warning(columns, market_close, expected_text):
    table = pd.DataFrame({"date": [THURSDAY], **columns})
    with expect_warning(contains=[expected_text]):
        assert list_day0_dates(table, market_close=market_close) == [THURSDAY]


@pytest.mark.parametrize("market_close", ["06:00", "4:45 UTC", "03:45 UTC", "5:30 AM"])
def test_close_can_be_early_in_utc(market_close):
    table = [f"{THURSDAY} 3:00", f"{THURSDAY} 6:30"]
    assert list_day0_dates(table, market_close=market_close) == [THURSDAY, FRIDAY]


# The event's date, `market_close`, and the criteria for `expect_error`.
INVALID_TIMES = {
    "close without a zone": (
        pd.Timestamp(f"{THURSDAY} 16:05", tz="Asia/Tokyo"),
        "15:00",
        {"contains": ["Asia/Tokyo"], "fixes": [("market_close", "15:00 Asia/Tokyo")]},
    ),
    "ambiguous zone": (f"{THURSDAY} 16:05 CST", NEW_YORK_CLOSE, {"contains": ["'CST'"]}),
    "unknown zone": (THURSDAY, "16:00 America/Gotham", {"subject": "market_close"}),
    "hour as a number": (THURSDAY, 16, {"subject": "market_close"}),
    "close without PM": (
        THURSDAY,
        "4:00",
        {"fixes": [("market_close", "16:00"), ("market_close", "4:00 AM")]},
    ),
    "time without PM": (f"{THURSDAY} 4:05", "16:00", {"contains": ["4:05 PM"]}),
    "invalid hour": (THURSDAY, "25:00", {"subject": "market_close"}),
}


@pytest.mark.parametrize("case_name", INVALID_TIMES)
def test_error_identifies_the_invalid_time(case_name):
    date, market_close, criteria = INVALID_TIMES[case_name]
    with expect_error(**criteria):
        run_events([date], market_close=market_close)


@pytest.mark.parametrize("labels", [range(500), range(1, 1001, 2), [f"t{n}" for n in range(500)]])
def test_row_label_identifies_an_event_of_undated_returns(labels):
    rows, frame = [400, 300], RETURNS.assign(market=MARKET)
    expected = frame.capm.events([("s1", frame.index[row]) for row in rows]).cars
    cars = frame.set_axis(labels).capm.events([("s1", labels[row]) for row in rows]).cars
    assert_close(cars[["car", "se"]], expected[["car", "se"]])
    assert cars["date"].tolist() == cars["day0"].tolist() == [labels[row] for row in rows]


def test_period_number_identifies_an_event_of_a_panel():
    table = as_long(RETURNS, MARKET)
    table["date"] = RETURNS.index.get_indexer(table["date"]) + 7
    expected = RETURNS.capm.events([("s1", RETURNS.index[400])], MARKET).cars["car"]
    actual = table.capm.panel("id", "date", "ret").events([("s1", 407)]).cars["car"]
    assert_close(actual, expected)


def test_event_that_is_not_a_row_of_undated_returns():
    frame = RETURNS.assign(market=MARKET).reset_index(drop=True)
    with expect_warning(contains=["2 of 3", "outside the sample"]):
        frame.capm.events([("s0", -1), ("s0", 400), ("s0", 500)])
    with expect_error(contains=["no dates", THURSDAY]):
        frame.capm.events([("s0", THURSDAY)])
    with expect_error(subject="market_close", fixes=[("market_close", None)]):
        frame.capm.events([("s0", 400)], market_close="16:00")
