"""Answers from NIST, R, MATLAB, statsmodels and exact arithmetic."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import pandas_capm as capm
from pandas_capm import excel
from tests.support.data import (
    ABSENT_DATA_REASON,
    BUNDLED_DATA_DIRECTORY,
    PUBLIC_DATA_DIRECTORY,
    assert_close,
    read_dated_csv,
    read_nist_coefficients,
    read_nist_dataset,
    read_panel_prices,
    require_public_data,
    to_excel_cells,
)

pytestmark = pytest.mark.usefixtures("each_backend")

MARKET = [0.010, -0.005, 0.004, 0.012, -0.008, 0.003, -0.002, 0.007, 0.001, -0.004]
ASSET = [0.013, -0.004, 0.007, 0.016, -0.011, 0.004, -0.001, 0.011, 0.002, -0.007]


def test_published_worked_example():
    alpha, beta = capm.ols_fit(MARKET, ASSET)
    assert (round(beta, 4), round(alpha, 5)) == (1.3271, 0.00061)
    assert round(capm.r_squared(MARKET, ASSET), 4) == 0.9785
    assert round(capm.capm_alpha_beta(ASSET, MARKET, 0.0001)[0], 6) == 0.000644
    errors = pd.Series(ASSET).capm.fit(MARKET).errors().iloc[0]
    assert_close(errors, [1.527351e-6, 1.187987e-6, 5.455218e-7, 5.531496e-7], 1e-6)


def test_acme_equals_r():
    row = pd.read_csv(BUNDLED_DATA_DIRECTORY / "acme.csv").capm.summary().loc["acme"]
    assert_close(row[["alpha", "beta", "beta_se"]], [-0.01101309, 1.13265746, 0.22914299], 0, 5e-9)


def test_nist_norris_to_12_digits():
    y, x = read_nist_dataset("Norris")
    row = pd.Series(y).capm.summary(x, units="decimal").iloc[0]
    certified = {
        "alpha": -0.262323073774029,
        "alpha_se": 0.232818234301152,
        "beta": 1.00211681802045,
        "beta_se": 0.429796848199937e-3,
        "resid_vol": 0.884796396144373,
        "r2": 0.999993745883712,
    }
    assert_close(row[list(certified)], list(certified.values()), 1e-12, 0)


def test_nist_longley_to_10_digits():
    y, *regressors = read_nist_dataset("Longley")
    certified = read_nist_coefficients("Longley")
    table = (
        pd.Series(y).capm.fit(regressors[0], factors=regressors[1:], units="decimal").coefficients()
    )
    assert_close(table[["estimate", "se"]], certified, 1e-10, 0)
    grid = excel.OLS_LINEST(to_excel_cells(y), np.transpose(regressors).tolist(), True, True)
    assert_close(np.transpose(grid[:2])[::-1], certified, 1e-10, 0)


@pytest.mark.parametrize(
    ("name", "certified"),
    [
        ("NoInt1", [2.07438016528926, 0.165289256198347e-1, 0.999365492298663, 3.56753034006338]),
        ("NoInt2", [0.727272727272727, 0.420827318078432e-1, 0.993348115299335, 0.369274472937998]),
    ],
)
def test_nist_without_intercept(name, certified):
    y, x = read_nist_dataset(name)
    grid = excel.OLS_LINEST(to_excel_cells(y), to_excel_cells(x), False, True)
    assert_close([grid[0][0], grid[1][0], *grid[2]], certified, 1e-10, 0)


def test_matlab_universe_through_every_interface():
    table = pd.read_csv(require_public_data("reference/CAPMuniverse.csv"))
    y, x = table["YHOO"] - table["CASH"], table["MARKET"] - table["CASH"]
    ranges = [to_excel_cells(table[name]) for name in ("YHOO", "MARKET", "CASH")]
    descent = capm.gradient_descent(x, y)
    for alpha, beta in (
        (table.capm.alpha()["YHOO"], table.capm.beta()["YHOO"]),
        (excel.CAPM_ALPHA(*ranges), excel.CAPM_BETA(*ranges)),
        (descent.alpha, descent.beta),
    ):
        assert (round(alpha, 6), round(beta, 6)) == (0.000128, 1.654319)
    google = table.capm.summary().loc["GOOG"]
    assert (round(google["beta"], 6), google["n"]) == (0.374188, 308)


def test_managers_equal_performance_analytics():
    managers = read_dated_csv("reference/managers.csv")
    fit = managers.capm.fit("SP500 TR", "US 3m TR")
    row = fit.summary().loc["HAM1"]
    assert_close(row[["beta", "alpha"]], [0.390071248399483, 0.00577472877485089], 1e-12)
    assert (round(row["alpha_annual"], 4), round(row["alpha_se"], 6)) == (0.0715, 0.001697)
    robust = managers.capm.summary("SP500 TR", "US 3m TR", cov="newey-west", lags=4)
    assert round(robust.loc["HAM1", "alpha_se"], 7) == 0.0019555
    expected = pd.read_csv(require_public_data("reference/managers_results_r.csv"), index_col=0)
    performance = fit.performance().loc[expected.index]
    columns = [
        "treynor",
        "tracking_error",
        "active_premium",
        "information_ratio",
        "tm_alpha",
        "tm_beta",
        "tm_gamma",
        "hm_alpha",
        "hm_beta",
    ]
    assert_close(performance[columns], expected[columns])
    assert_close(performance[["up_beta", "down_beta"]], expected[["bull", "bear"]])
    assert_close(
        performance["hm_gamma"], -expected["hm_gamma"]
    )  # Version 2.0.8 has the opposite sign.
    assert_close(
        managers.capm.beta("SP500 TR", "US 3m TR", method="upside")[expected.index],
        expected["bull"],
    )


def test_591_stocks_equal_statsmodels():
    prices, index = read_panel_prices("sp500_2000_2012")
    returns, market = prices / prices.shift() - 1, index / index.shift() - 1
    summary = returns.capm.summary(market, accept="all")  # The data contain real errors.
    assert len(summary) == 591
    for name, column in returns.items():
        reference = sm.OLS(column, sm.add_constant(market), missing="drop").fit()
        expected = [*reference.params, *reference.bse, reference.rsquared, reference.nobs]
        assert_close(
            summary.loc[name, ["alpha", "beta", "alpha_se", "beta_se", "r2", "n"]],
            expected,
            1e-10,
            1e-16,
        )


def test_microsoft_from_prices():
    stock, index = (
        read_dated_csv(f"downloads/yahoo_daily/{name}.csv")["Adj Close"]
        for name in ("MSFT", "^GSPC")
    )
    assert round(stock.capm.beta(index, units="prices"), 6) == 1.080745
    options = {"units": "prices", "as_of": "2018-12-31"}
    assert round(stock.capm.beta(index, preset="yahoo", **options), 6) == 1.249771
    row = stock.capm.summary(index, preset="bloomberg", **options).iloc[0]
    assert_close(row[["raw_beta", "beta", "n"]], [1.102536, 0.67 * 1.102536 + 0.33, 104], 0, 1e-6)


def build_series(spec):
    kind, labels = spec["index_type"], spec["index"]
    if kind.startswith("period"):
        index = pd.PeriodIndex(labels, freq="M")
    elif ", " in kind:
        index = pd.to_datetime(labels, utc=True).tz_convert(kind.split(", ")[1][:-1])
    else:
        index = pd.to_datetime(labels)
    return pd.Series([np.inf if v == "inf" else v for v in spec["values"]], index, spec["dtype"])


HARD_CASES_PATH = PUBLIC_DATA_DIRECTORY / "reference" / "hard_cases.json"


def read_hard_cases():
    if not HARD_CASES_PATH.exists():
        return [pytest.param(None, marks=pytest.mark.skip(ABSENT_DATA_REASON))]
    return json.loads(HARD_CASES_PATH.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "case", read_hard_cases(), ids=lambda case: case["id"] if isinstance(case, dict) else ""
)
def test_hard_case(case):
    asset, market, expected = (
        build_series(case["asset"]),
        build_series(case["market"]),
        case["expect"],
    )
    call = asset.capm.rolling(case["window"]).beta if "window" in case else asset.capm.summary
    if expected == "refuse":  # the file's term for an error
        with pytest.raises(capm.CapmError):
            call(market, **case["options"])
        return
    result = call(market, **case["options"])
    if expected == "nan":
        assert np.isnan(result["beta"].iloc[0])
        assert result["note"].iloc[0]
    elif "window" in case:
        assert list(map(str, result.index)) == list(expected)
        assert_close(result, list(expected.values()), 1e-11, 0)
    else:
        assert_close(result.iloc[0][list(expected)], list(expected.values()), 1e-11, 0)
