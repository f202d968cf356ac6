"""Every fix that an error suggests leads to a result, in pandas, in the CLI and in Excel."""

import ast
import json
import re
import shlex
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from pandas_capm import excel
from pandas_capm.cli.formatting import format_flag
from tests.support import programs
from tests.support.data import as_prices, assert_close, fit_slope, simulate_returns, to_excel_cells

SIMULATED_RETURNS, MARKET = simulate_returns(700, 1)
DATES = MARKET.index
STOCK = SIMULATED_RETURNS["s0"].rename("stock") + MARKET
PRICES = as_prices(STOCK).rename("stock")
MARKET_PRICES = as_prices(MARKET)
MONTHLY_STOCK = PRICES.capm.returns("M")
MONTHLY_MARKET = MARKET_PRICES.capm.returns("M")
WEDNESDAY_PRICES = PRICES[DATES.day_of_week == 2]
FROZEN_STOCK = STOCK.mask(STOCK.index > DATES[400], 0.0)
EXCESS_MARKET = MARKET.rename("Mkt-RF")
FACTOR = simulate_returns(700, seed=3)[1]

BETA = fit_slope(STOCK, MARKET)
MONTHLY_BETA = fit_slope(MONTHLY_STOCK, MONTHLY_MARKET)
BETA_FROM_PRICES = fit_slope(STOCK[1:], MARKET)  # The first price has no return.


class ErrorCase(NamedTuple):
    """The arguments of a call that raises, and the beta that its first fix gives, if known."""

    asset: object
    market: object
    options: dict
    expected_beta: float | None = None


def build_price_case(prices, expected_beta=None, **options):
    return ErrorCase(prices, MARKET_PRICES, {"units": "prices", **options}, expected_beta)


ERROR_CASES = {
    "monthly asset, daily market": ErrorCase(MONTHLY_STOCK, MARKET, {}, MONTHLY_BETA),
    "weekly asset, daily market": build_price_case(
        WEDNESDAY_PRICES,
        fit_slope(
            WEDNESDAY_PRICES.pct_change(), MARKET_PRICES[WEDNESDAY_PRICES.index].pct_change()
        ),
    ),
    "freq on a different weekday": build_price_case(WEDNESDAY_PRICES, freq="W-FRI"),
    "preset on a different weekday": build_price_case(WEDNESDAY_PRICES, preset="bloomberg"),
    "weekly prices, monthly freq": build_price_case(WEDNESDAY_PRICES, freq="M"),
    "market on a different weekday": ErrorCase(
        WEDNESDAY_PRICES, MARKET_PRICES.resample("W-THU").last(), {"units": "prices"}
    ),
    "freq finer than the data": ErrorCase(
        MONTHLY_STOCK, MONTHLY_MARKET, {"freq": "W"}, MONTHLY_BETA
    ),
    "unmatched dates": ErrorCase(STOCK[DATES.day_of_week != 2], MARKET, {}),
    "asset ends before as_of": ErrorCase(
        STOCK[:400], MARKET, {"as_of": "2017-06-30"}, fit_slope(STOCK[:400], MARKET)
    ),
    "market ends before as_of": ErrorCase(
        STOCK, MARKET[:400], {"as_of": "2017-06-30", "freq": "M"}
    ),
    "split": build_price_case(
        PRICES.mask(PRICES.index >= DATES[99], PRICES / 2),
        fit_slope(STOCK[1:].drop(DATES[99]), MARKET),
    ),
    "price scale change": build_price_case(PRICES.mask(PRICES.index >= DATES[99], PRICES / 100)),
    "spike": ErrorCase(
        STOCK.mask(STOCK.index == DATES[99], -1.5),
        MARKET,
        {},
        fit_slope(STOCK.drop(DATES[99]), MARKET),
    ),
    "frozen": ErrorCase(FROZEN_STOCK, MARKET, {}, fit_slope(STOCK[:401], MARKET)),
    "returns shifted by a row": ErrorCase(STOCK.shift(), MARKET, {}),
    "dates shifted by a day": build_price_case(PRICES.shift(-1, "D")),
    "annual rate as rf": ErrorCase(MONTHLY_STOCK, MONTHLY_MARKET, {"rf": 0.04}),
    "annual rate as rf, prices": build_price_case(PRICES, rf=0.04),
    "scalar rf with freq": ErrorCase(STOCK, MARKET, {"rf": 0.0001, "freq": "M"}),
    "rf_annual of 4": ErrorCase(STOCK, MARKET, {"rf_annual": 4}, BETA),
    "rf_annual of 0.5": ErrorCase(STOCK, MARKET, {"rf_annual": 0.5}, BETA),
    "both rf and rf_annual": ErrorCase(STOCK, MARKET, {"rf": 0.0001, "rf_annual": 0.02}, BETA),
    "excess market without rf": ErrorCase(STOCK, EXCESS_MARKET, {}, BETA),
    "ticker or factor name": ErrorCase(STOCK.rename("CMA"), EXCESS_MARKET, {"rf": 0.0001}, BETA),
    "excess with prices": build_price_case(PRICES, excess=True),
    "market_is_excess with prices": build_price_case(PRICES, market_is_excess=True),
    "preset with rf_annual": build_price_case(PRICES, preset="bloomberg", rf_annual=0.02),
    "preset with freq": build_price_case(PRICES, preset="bloomberg", freq="M"),
    "preset with method": build_price_case(PRICES, preset="bloomberg", method="blume"),
    "vasicek without prior": ErrorCase(STOCK, MARKET, {"method": "vasicek"}),
    "unused prior": ErrorCase(STOCK, MARKET, {"prior": (1.0, 0.5)}, BETA),
    "unused lags": ErrorCase(STOCK, MARKET, {"lags": 3}, BETA),
    "ambiguous lags": ErrorCase(
        STOCK, MARKET, {"lags": 3, "method": "dimson", "cov": "newey-west"}
    ),
    "percent asset": ErrorCase(100 * STOCK, MARKET, {}, BETA),
    "percent market": ErrorCase(STOCK, 100 * MARKET, {}, BETA),
    "declared prices, percent market": ErrorCase(
        PRICES, 100 * MARKET, {"units": {"assets": "prices"}}, BETA_FROM_PRICES
    ),
    "percent with freq": ErrorCase(100 * STOCK, 100 * MARKET, {"freq": "M"}),
}
# The CLI cannot raise these errors, because its file readers resolve the inputs before the fit.
PANDAS_ONLY_ERROR_CASES = {
    "undeclared prices": ErrorCase(PRICES, MARKET_PRICES, {}, BETA_FROM_PRICES),
    "undeclared prices, percent market": ErrorCase(PRICES, 100 * MARKET, {}, BETA_FROM_PRICES),
    "undeclared market prices": ErrorCase(STOCK[1:], MARKET_PRICES, {}, BETA_FROM_PRICES),
    "percent factor": ErrorCase(STOCK, MARKET, {"factors": 100 * FACTOR}),
    "factors with method": ErrorCase(STOCK, MARKET, {"factors": FACTOR, "method": "blume"}),
    "percent with rf_annual": ErrorCase(100 * STOCK, 100 * MARKET, {"rf_annual": 0.02}, BETA),
    "undated with rf_annual": ErrorCase(
        STOCK.to_numpy(), MARKET.to_numpy(), {"rf_annual": 0.02}, BETA
    ),
    "undated with freq": ErrorCase(STOCK.to_numpy(), MARKET.to_numpy(), {"freq": "M"}, BETA),
    "undated with as_of": ErrorCase(STOCK.to_numpy(), MARKET.to_numpy(), {"as_of": "2016"}, BETA),
    "undated with welch": ErrorCase(
        STOCK[:99].to_numpy(), MARKET[:99].to_numpy(), {"method": "welch"}
    ),
}
ALL_ERROR_CASES = ERROR_CASES | PANDAS_ONLY_ERROR_CASES

# The CLI prints its fixes as prose, such as "Pass --a 1 instead of --b, or omit --c."
# The patterns below parse the output of `CapmDiagnostic.format_message`.
FIX_LIST_PATTERN = re.compile(r"(?:Or |\. )((?:[Pp]ass|[Oo]mit) --.*)")
FIX_SEPARATOR = ", or "
FIX_PURPOSE_PATTERN = re.compile(r" (to|if|for|or another) .*|\.$")
REPLACEMENT_SEPARATOR = " instead of "
REMOVAL_VERB = "omit"


def fit_beta(case, options):
    return capm.fit(case.asset, case.market, **options).summary()["beta"].iloc[0]


def fit_beta_with_retries(case, options, retry_count):
    """Fit, and after each error apply its first fix and retry, up to `retry_count` times."""
    try:
        return fit_beta(case, options)
    except capm.CapmError as error:
        if retry_count == 0:
            raise
        return fit_beta_with_retries(case, error.fixes[0].applied_to(options), retry_count - 1)


@pytest.mark.parametrize("case_name", ALL_ERROR_CASES)
def test_each_fix_resolves_the_error_in_pandas(case_name):
    case = ALL_ERROR_CASES[case_name]
    with pytest.raises(capm.CapmError) as exception_info:
        fit_beta(case, case.options)
    betas = [
        fit_beta_with_retries(case, fix.applied_to(case.options), retry_count=1)
        for fix in exception_info.value.fixes
    ]
    assert betas
    assert np.isfinite(betas).all()
    if case.expected_beta is not None:
        assert_close(betas[0], case.expected_beta)


def build_flags(options):
    """Map the name of each flag to its command-line tokens, such as ["--freq", "M"]."""
    return {
        format_flag(name, None): shlex.split(format_flag(name, value))
        for name, value in options.items()
    }


def apply_printed_fix(flags, fix_text):
    """Return `flags` after the change that one printed fix describes."""
    instruction = FIX_PURPOSE_PATTERN.sub("", fix_text)
    action, _, replaced_flag = instruction.partition(REPLACEMENT_SEPARATOR)
    verb, *tokens = shlex.split(action)
    flag_names = [token for token in (*tokens, replaced_flag) if token.startswith("--")]
    new_flags = {name: value for name, value in flags.items() if name not in flag_names}
    if verb.lower() != REMOVAL_VERB:
        new_flags[flag_names[0]] = tokens
    return new_flags


def run_beta_command(file_arguments, flags, *extra_arguments):
    flag_tokens = chain.from_iterable(flags.values())
    return programs.run_capm("beta", *file_arguments, *flag_tokens, *extra_arguments)


def run_with_printed_fixes(file_arguments, flags, retry_count):
    """Run `capm beta`, and return its beta or, after an error, one beta for each printed fix."""
    result = run_beta_command(file_arguments, flags, "--format", "json")
    if result.exit_code == 0:
        return [json.loads(result.stdout)[0]["beta"]]
    assert retry_count > 0, result.stderr
    fix_list = FIX_LIST_PATTERN.search(result.stderr)
    assert fix_list, result.stderr
    betas = []
    for fix_text in fix_list[1].split(FIX_SEPARATOR):
        new_flags = apply_printed_fix(flags, fix_text)
        betas.append(run_with_printed_fixes(file_arguments, new_flags, retry_count - 1)[0])
    return betas


@pytest.mark.parametrize("case_name", ERROR_CASES)
@pytest.mark.parametrize("use_single_file", [False, True])
def test_each_fix_resolves_the_error_in_the_cli(case_name, use_single_file, tmp_path, monkeypatch):
    case = ERROR_CASES[case_name]
    monkeypatch.chdir(tmp_path)
    case.asset.to_csv("stock.csv")
    case.market.to_csv("index.csv")
    file_arguments = ["stock.csv", "--market", "index.csv"]
    if use_single_file and case.asset.index.equals(case.market.index):
        pd.concat([case.asset, case.market], axis=1).to_csv("stock.csv")
        file_arguments[-1] = case.market.name
    flags = build_flags(case.options)
    assert run_beta_command(file_arguments, flags).exit_code == 1
    betas = run_with_printed_fixes(file_arguments, flags, retry_count=3)
    assert None not in betas
    if case.expected_beta is not None:
        assert_close(betas[0], case.expected_beta)


def test_suggested_fix_resolves_the_error_in_a_worksheet_function():
    ranges = to_excel_cells(FROZEN_STOCK), to_excel_cells(MARKET)
    assert excel.CAPM_BETA(*ranges) == "#VALUE!"
    assert '"frozen" as exclude' in excel.CAPM_CHECK(*ranges)
    assert_close(excel.CAPM_BETA(*ranges, exclude="frozen"), fit_slope(STOCK[:401], MARKET))


def test_fixes_name_only_options_that_the_method_accepts():
    # beta() would also suggest `freq`, which forecast() does not accept.
    with pytest.raises(capm.CapmError) as exception_info:
        STOCK.shift().capm.forecast(MARKET)
    assert [fix.option for fix in exception_info.value.fixes] == ["accept"]


def test_messages_do_not_hard_code_python_option_syntax():
    """Options belong in `fixes` or `subject`, which each interface formats in its own syntax."""
    option_pattern = re.compile(
        r"\b(units|freq|rf_annual|unmatched|preset|method|lags|prior|force)="
    )
    for path in Path(capm.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if not isinstance(node, ast.Call):
                continue
            if getattr(node.func, "id", "") not in ("CapmError", "Finding"):
                continue
            literals = [child.value for child in ast.walk(node) if isinstance(child, ast.Constant)]
            assert not option_pattern.search(str(literals)), (path.name, node.lineno)
