"""Tests on workbooks that have rates, returns and formulas next to the assets' data."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from tests.support.data import assert_close, fit_slope
from tests.support.programs import run_capm
from tests.support.sample_files import (
    INDEX,
    PRICES,
    place_side_by_side,
    to_rows,
    write_csv,
    write_workbook,
)

MONTHS = pd.date_range("2015-01-31", periods=len(PRICES), freq="ME")
MONTHLY_PRICES = PRICES[["AAA", "BBB"]].assign(MKT=INDEX).set_axis(MONTHS)
MONTHLY_RETURNS = MONTHLY_PRICES.pct_change().iloc[1:]
BETAS = {name: fit_slope(MONTHLY_RETURNS[name], MONTHLY_RETURNS["MKT"]) for name in ("AAA", "BBB")}
ANNUAL_RATES = pd.Series(np.linspace(1.5, 4.5, len(MONTHLY_PRICES)), MONTHLY_PRICES.index).round(2)


@pytest.fixture
def fit_workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_beta(sheets, flags="--market MKT"):
        write_workbook(
            tmp_path / "book.xlsx", sheets if isinstance(sheets, dict) else {"Data": sheets}
        )
        result = run_capm("beta", "book.xlsx", *shlex.split(flags), "--format", "json")
        assert result.exit_code == 0, result.stderr
        return pd.DataFrame(json.loads(result.stdout)).set_index("asset")

    return run_beta


def assert_betas(actual, expected=BETAS):
    assert list(actual.index) == list(expected)
    assert_close(actual["beta"], list(expected.values()))


def build_asset_sheets(extra=lambda name: [[]]):
    return {
        name: place_side_by_side(to_rows(MONTHLY_PRICES[name], "Date", "Close"), extra(name))
        for name in MONTHLY_PRICES
    }


def add_header_rows(*rows_above, frame):
    return [*map(list, rows_above), *to_rows(frame)[1:]]


def build_date_part_rows(month):
    rows = zip(MONTHLY_RETURNS.index, MONTHLY_RETURNS.to_numpy().tolist(), strict=True)
    return [
        ["Year", "Month", *MONTHLY_RETURNS],
        *([*month(date), *values] for date, values in rows),
    ]


WORKBOOKS = {
    "a sheet of recent returns": build_asset_sheets()
    | {"Regression": to_rows(MONTHLY_RETURNS.tail(24), "Date", "One", "Another", "Benchmark")},
    "dividends next to each asset": build_asset_sheets(
        lambda name: to_rows(pd.Series(0.25, MONTHLY_PRICES.index[::3]), "Date", "Dividends")
    ),
    "returns next to each asset": build_asset_sheets(
        lambda name: to_rows(MONTHLY_RETURNS[name], "Date", "Return")
    ),
    "growth": to_rows(
        MONTHLY_RETURNS.join(100 * (1 + MONTHLY_RETURNS).cumprod().add_suffix(" wealth"))
    ),
    "one plus": to_rows(MONTHLY_RETURNS.join((1 + MONTHLY_RETURNS).add_prefix("1+R "))),
    "squares": to_rows(MONTHLY_RETURNS.join((MONTHLY_RETURNS**2).add_suffix("^2"))),
    "deviations": to_rows(
        MONTHLY_RETURNS.join((MONTHLY_RETURNS - MONTHLY_RETURNS.mean()).add_suffix(" - avg"))
    ),
    "logarithms": to_rows(MONTHLY_PRICES.join(np.log(MONTHLY_PRICES).add_suffix(" ln"))),
    "prices and returns under merged cells": add_header_rows(
        [None, "Prices", None, None, "Returns"],
        ["Date", *MONTHLY_PRICES, *MONTHLY_PRICES],
        frame=MONTHLY_PRICES.join(MONTHLY_RETURNS.add_suffix("r")),
    ),
    "fields spelled out": add_header_rows(
        [None, *MONTHLY_PRICES],
        [None, *["Last Price"] * 3],
        ["Dates", *["PX_LAST"] * 3],
        frame=MONTHLY_PRICES,
    ),
    "months by number": build_date_part_rows(lambda date: (date.year, date.month)),
    "each year written once": build_date_part_rows(
        lambda date: (
            date.year if date.month == 1 or date == MONTHLY_RETURNS.index[0] else None,
            f"{date:%B}",
        )
    ),
    "each id written once": [["Stock", "Date", "Close"]]
    + [
        [None if index else name, *row]
        for name in MONTHLY_PRICES
        for index, row in enumerate(to_rows(MONTHLY_PRICES[name])[1:])
    ],
    **{
        f"{name} next to the prices": to_rows(MONTHLY_PRICES.assign(**{name: ANNUAL_RATES}))
        for name in ("Risk Free Rate", "10-year yield", "10Y Treasury", "DGS10", "Risikoloser Zins")
    },
    "a sheet of rates": build_asset_sheets()
    | {"Risk free": to_rows(ANNUAL_RATES, "Date", "Close")},
}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_only_the_assets_get_betas(fit_workbook, name):
    assert_betas(fit_workbook(WORKBOOKS[name]))


def test_market_named_by_its_title_is_not_an_asset(fit_workbook):
    tables = [
        to_rows(MONTHLY_PRICES[n], "Date", "PX_LAST", title=f"{n} US Equity")
        for n in MONTHLY_PRICES
    ]
    for market in ("MKT", '"MKT US Equity"'):
        actual = fit_workbook(place_side_by_side(*tables), f"--market {market}")
        assert_betas(actual, {f"{name} US": beta for name, beta in BETAS.items()})


def compute_excess_betas(rf):
    excess = MONTHLY_RETURNS.sub(rf, axis=0).dropna()
    return {name: fit_slope(excess[name], excess["MKT"]) for name in BETAS}


@pytest.mark.parametrize(
    ("heading", "flag"),
    [("Rf", ""), ("DGS10", "--rf DGS10"), ("Rf (annual)", "--rf 'Rf (annual)'")],
)
def test_annual_rate_column_is_read_as_annual(fit_workbook, heading, flag):
    actual = fit_workbook(
        to_rows(MONTHLY_PRICES.assign(**{heading: ANNUAL_RATES})), f"--market MKT {flag}"
    )
    assert_betas(actual, compute_excess_betas((1 + ANNUAL_RATES.shift() / 100) ** (1 / 12) - 1))


def test_rf_file_takes_precedence_over_rf_column(fit_workbook, tmp_path):
    bill_rates = 3 * ANNUAL_RATES[::-1].set_axis(MONTHS)
    write_csv(tmp_path / "bills.csv", to_rows(bill_rates, "Date", "DGS3MO"))
    rows = to_rows(MONTHLY_PRICES.assign(Rf=ANNUAL_RATES))
    actual = fit_workbook(rows, "--market MKT --rf bills.csv")
    assert_betas(actual, compute_excess_betas((1 + bill_rates.shift() / 100) ** (1 / 12) - 1))


def test_monthly_rate_sheet_is_read_as_monthly(fit_workbook):
    sheets = {
        "Data": to_rows(MONTHLY_PRICES),
        "Rf": to_rows(ANNUAL_RATES / 1200, "Date", "Monthly Rf"),
    }
    assert_betas(
        fit_workbook(sheets, "--market MKT --rf book.xlsx::Rf"),
        compute_excess_betas(ANNUAL_RATES / 1200),
    )


def test_rf_is_not_subtracted_from_market_risk_premium(fit_workbook):
    rf = (ANNUAL_RATES / 1200).iloc[1:]
    frame = MONTHLY_RETURNS[["AAA", "BBB"]].assign(
        **{"Risk Premium": MONTHLY_RETURNS["MKT"] - rf, "Rf": rf}
    )
    assert_betas(
        fit_workbook(to_rows(frame), "--market 'Risk Premium' --rf Rf"), compute_excess_betas(rf)
    )
