"""Which quote of a dated Series of rates a study uses."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.diagnostics import expect_error

PEERS = pd.DataFrame({"asset": ["A"], "debt": 1, "equity": 4, "tax": 0.25, "beta_override": 1.0})
MONTHLY_RATES = pd.Series([0.01, 0.02, 0.03], pd.date_range("2016-10-01", periods=3, freq="MS"))


@pytest.mark.parametrize(
    ("series_name", "as_of", "expected_rate"),
    [
        ("GS10", "2016-12-15", 0.02),
        ("GS10", "2016-12-30", 0.03),
        ("GS10", "2017-01-31", 0.03),
        ("Board's rate", "2016-12-15", 0.03),
    ],
)
def test_monthly_average_is_known_at_the_end_of_its_month(series_name, as_of, expected_rate):
    rates = MONTHLY_RATES.rename(series_name)
    study = capm.study(PEERS, as_of=as_of, rf_annual=rates, premium=0.05)
    assert study.cost_of_equity == pytest.approx(expected_rate + 0.05)


@pytest.mark.parametrize(("series_name", "quote_count"), [("GS10", 1), ("GS10", 3), ("^TNX", 3)])
def test_first_monthly_average_is_not_used_before_its_month_ends(series_name, quote_count):
    rates = MONTHLY_RATES[:quote_count].rename(series_name)
    with expect_error(contains=["2016-10-14"]):
        capm.study(PEERS, as_of="2016-10-14", rf_annual=rates, premium=0.05)
    study = capm.study(PEERS, as_of="2016-10-31", rf_annual=rates, premium=0.05)
    assert study.cost_of_equity == pytest.approx(0.06)


@pytest.mark.parametrize("quote_count", [1, 3])
def test_daily_series_may_start_on_the_first_day_of_a_month(quote_count):
    rates = pd.Series(0.02, pd.bdate_range("2016-11-01", periods=quote_count), name="DGS10")
    study = capm.study(PEERS, as_of="2016-11-01", rf_annual=rates, premium=0.05)
    assert study.cost_of_equity == pytest.approx(0.07)


@pytest.mark.parametrize(
    ("option", "series_name"),
    [("rf_annual", "BAA10Y"), ("cost_of_debt", "BAMLC0A4CBBB"), ("credit_spread", "DBAA")],
)
def test_spread_and_yield_cannot_replace_each_other(option, series_name):
    with expect_error(subject=option, contains=[series_name]):
        capm.study(PEERS, as_of="2016-12-30", **{option: MONTHLY_RATES.rename(series_name)})


def test_invalid_later_quotes_cause_no_error():
    dates = pd.to_datetime(["2024-12-31", "2025-01-02", "2025-01-02"])
    rates = pd.Series([0.03, "withdrawn", 0.05], dates)
    study = capm.study(PEERS, as_of="2024-12-31", rf_annual=rates, premium=0.05)
    assert study.cost_of_equity == pytest.approx(0.08)
