"""An invalid argument raises a CapmError that identifies it."""

import inspect

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm import excel
from tests.support import programs
from tests.support.data import assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(80, missing_fraction=0.05)
COMPLETE_RETURNS, COMPLETE_MARKET = simulate_returns(40)
OVERFLOWING_INT = 10**400  # Too large for a float.
OVERLONG_NAME = "x" * 300  # Too long for a file name.

# A call that raises, and the criteria for `expect_error`.
INVALID_CALLS = {
    "no market": (
        lambda: RETURNS.capm.beta(),
        {"subject": "market", "contains": ["column"]},
    ),
    "misspelled market column": (
        lambda: RETURNS.capm.beta("s11"),
        {"contains": ["'s11'", "'s1'"]},
    ),
    "market array of the wrong length": (
        lambda: RETURNS.capm.beta(MARKET.to_numpy()[1:]),
        {"contains": ["80", "79"]},
    ),
    "text column": (
        lambda: RETURNS.assign(ticker="IBM").capm.beta(MARKET),
        {"contains": ["'ticker'", "'IBM'"]},
    ),
    "boolean column": (
        lambda: RETURNS.assign(flag=True).capm.beta(MARKET),
        {"contains": ["'flag'", "True"]},
    ),
    "infinite return": (
        lambda: RETURNS.assign(bad=np.inf).capm.beta(MARKET),
        {"contains": ["'bad'", "inf", "2015-01-01"]},
    ),
    "missing-value code in percent": (
        lambda: RETURNS.assign(bad=-999).capm.beta(MARKET, units="percent"),
        {"contains": ["'bad'", "missing", "-999"]},
    ),
    "missing-value code in decimals": (
        lambda: RETURNS.fillna(-0.9999).capm.beta(MARKET),
        {"contains": ["missing", "-0.9999"]},
    ),
    "empty frame": (
        lambda: RETURNS[:0].capm.beta(MARKET),
        {"contains": ["no rows"]},
    ),
    "market with several columns": (
        lambda: RETURNS.capm.beta(RETURNS),
        {"contains": ["market", "3"]},
    ),
    "undated market": (
        lambda: RETURNS.capm.beta(MARKET.reset_index(drop=True)),
        {"contains": ["dates", "market"], "fixes": []},
    ),
    "two candidate market columns": (
        lambda: RETURNS.assign(mkt=0.0, market=0.0).capm.beta(),
        {"fixes": [("market", "mkt"), ("market", "market")]},
    ),
    "misspelled option": (
        lambda: RETURNS.capm.beta(MARKET, frq="M"),
        {"contains": ["frq", "'freq'"]},
    ),
    "unknown units": (
        lambda: RETURNS.capm.beta(MARKET, units="bps"),
        {"subject": "units", "contains": ["bps", "decimal", "percent"]},
    ),
    "unused lags": (
        lambda: RETURNS.capm.beta(MARKET, lags=3),
        {"subject": "lags", "fixes": [("lags", None), ("cov", "newey-west")]},
    ),
    "both rf and rf_annual": (
        lambda: RETURNS.capm.beta(MARKET, 0, rf_annual=0.01),
        {"fixes": [("rf", None), ("rf_annual", None)]},
    ),
    "NaN rf": (
        lambda: RETURNS.capm.beta(MARKET, np.nan),
        {"subject": "rf", "contains": ["nan"]},
    ),
    "preset in a rolling fit": (
        lambda: RETURNS.capm.rolling(9).beta(MARKET, preset="yahoo"),
        {"fixes": [("preset", None)]},
    ),
    "preset with freq": (
        lambda: RETURNS.capm.beta(MARKET, preset="yahoo", freq="W"),
        {"subject": "preset", "fixes": [("freq", None), ("preset", None)]},
    ),
    "ambiguous as_of": (
        lambda: RETURNS.capm.beta(MARKET, as_of="01/02/2015"),
        {"subject": "as_of", "contains": ["01/02/2015"]},
    ),
    "NaT in the index": (
        lambda: RETURNS.set_axis(RETURNS.index.where(MARKET > -0.01)).capm.beta("s0"),
        {"contains": ["no date"]},
    ),
    "stacked frame": (
        lambda: RETURNS.stack().capm.beta(MARKET),
        {"contains": ["panel"]},
    ),
}


@pytest.mark.parametrize("case_name", INVALID_CALLS)
def test_error_identifies_the_invalid_argument(case_name):
    call, criteria = INVALID_CALLS[case_name]
    with expect_error(**criteria):
        call()


@pytest.mark.parametrize("exponent", [400, 5000])  # str() rejects an int of over 4,300 digits.
@pytest.mark.parametrize("option", inspect.signature(COMPLETE_RETURNS.capm.beta).parameters)
def test_overflowing_int_as_any_option_raises(option, exponent):
    with pytest.raises(capm.CapmError):
        COMPLETE_RETURNS.capm.beta(**{"market": COMPLETE_MARKET, option: 10**exponent})


OVERFLOWING_COLUMN = pd.Series(OVERFLOWING_INT, COMPLETE_RETURNS.index, object)
OVERSIZED_CALLS = {
    "column": lambda: COMPLETE_RETURNS.assign(s0=OVERFLOWING_COLUMN).capm.beta(COMPLETE_MARKET),
    "ols_fit": lambda: capm.ols_fit([1, 2, OVERFLOWING_INT], [1, 2, 3]),
    "market": lambda: pd.Series([0.01] * 3).capm.beta([0.01, 0.02, OVERFLOWING_INT]),
    "window": lambda: COMPLETE_RETURNS.capm.rolling(OVERFLOWING_INT),
    "halflife": lambda: COMPLETE_RETURNS.capm.ewm(OVERFLOWING_INT),
    "prior": lambda: COMPLETE_RETURNS.capm.beta(
        COMPLETE_MARKET, method="vasicek", prior=(OVERFLOWING_INT, 1)
    ),
    "weights": lambda: COMPLETE_RETURNS.capm.fit(COMPLETE_MARKET).portfolio(
        [OVERFLOWING_INT, 0, 0]
    ),
    "quoted": lambda: COMPLETE_RETURNS["s0"].capm.reconcile(
        COMPLETE_MARKET, quoted=OVERFLOWING_INT
    ),
    "unlever": lambda: capm.unlever(OVERFLOWING_INT, 0.5, 0.2),
    "cost_of_equity": lambda: capm.cost_of_equity([1, OVERFLOWING_INT], 0.04, 0.05),
    "input path": lambda: capm.read_prices(f"{OVERLONG_NAME}.csv"),
    "output path": lambda: COMPLETE_RETURNS.capm.fit(COMPLETE_MARKET).to_excel(
        f"{OVERLONG_NAME}.xlsx"
    ),
}


@pytest.mark.parametrize("case_name", OVERSIZED_CALLS)
def test_overflowing_int_or_overlong_path_raises(case_name):
    with pytest.raises(capm.CapmError):
        OVERSIZED_CALLS[case_name]()


def test_overflowing_int_in_a_cell_returns_value_error():
    assert excel.CAPM_BETA([0.01, 0.02, OVERFLOWING_INT], [0.01, 0.02, 0.03]) == "#VALUE!"
    asset = COMPLETE_RETURNS["s0"]
    beta = excel.CAPM_BETA(asset.tolist(), COMPLETE_MARKET.tolist())
    assert_close(beta, fit_slope(asset, COMPLETE_MARKET))


@pytest.mark.parametrize(
    "arguments",
    [
        f"beta {OVERLONG_NAME}.csv",
        f"beta --example --market {OVERLONG_NAME}",
        f"beta --example --rf {OVERLONG_NAME}.csv",
        f"report --example -o {OVERLONG_NAME}.xlsx",
        f"report {OVERLONG_NAME}.csv --market {OVERLONG_NAME}/index.csv",
        f"beta --example --min-obs {OVERFLOWING_INT}",
    ],
    ids=lambda arguments: arguments.replace(OVERLONG_NAME, "long")[:40],
)
def test_cli_reports_an_oversized_argument_in_one_line(arguments):
    result = programs.run_capm(*arguments.split())
    assert result.exit_code == 1
    assert len(result.stderr.splitlines()) == 1
