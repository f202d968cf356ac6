"""The CAPM_ functions on returns, called with lists of rows."""

import numpy as np
import pytest
import statsmodels.api as sm

from pandas_capm import excel
from tests.excel.finding_cases import CHECK_MESSAGES, build_case, build_return_ranges
from tests.support.data import (
    assert_close,
    fit_slope,
    read_dated_csv,
    simulate_factors,
    simulate_rates,
    simulate_returns,
    to_excel_cells,
)
from tests.support.diagnostics import assert_contains

RETURNS, MARKET = simulate_returns(missing_fraction=0.05)
STOCK = RETURNS["s0"]
STOCK_CELLS = to_excel_cells(STOCK)
MARKET_CELLS = to_excel_cells(MARKET)
BETA = fit_slope(STOCK, MARKET)


def test_alpha_and_beta_match_published_values():
    table = read_dated_csv("reference/CAPMuniverse.csv")
    ranges = [to_excel_cells(table[name]) for name in ("YHOO", "MARKET", "CASH")]
    assert round(excel.CAPM_ALPHA(*ranges), 4) == 0.0001
    assert round(excel.CAPM_BETA(*ranges), 4) == 1.6543


def test_rf_is_subtracted_after_pairing():
    rf = simulate_rates(MARKET)
    expected = sm.OLS(STOCK - rf, sm.add_constant(MARKET - rf), missing="drop").fit()
    ranges = STOCK_CELLS, MARKET_CELLS, to_excel_cells(rf)
    assert_close([excel.CAPM_ALPHA(*ranges), excel.CAPM_BETA(*ranges)], expected.params)
    assert_close(excel.CAPM_R2(*ranges), expected.rsquared)
    assert_close(excel.CAPM_ALPHA(*ranges, 252), (1 + expected.params.iloc[0]) ** 252 - 1)

    residuals = [cell for (cell,) in excel.CAPM_RESIDUALS(*ranges)]
    assert [cell == "#N/A" for cell in residuals] == STOCK.isna().tolist()
    assert_close([cell for cell in residuals if cell != "#N/A"], expected.resid)

    summary = dict(excel.CAPM_SUMMARY(*ranges))
    assert_close([summary["alpha_se"], summary["beta_se"]], expected.bse)
    assert summary["n"] == expected.nobs


def test_rolling_beta_is_aligned_with_its_input_rows():
    rows = excel.CAPM_ROLLING_BETA([["s0"], *STOCK_CELLS], [["index"], *MARKET_CELLS], 60)
    assert len(rows) == 301
    assert rows[0] == ["s0"]
    assert rows[59] == ["#N/A"]
    assert_close(rows[200][0], fit_slope(STOCK[140:200], MARKET))


@pytest.mark.parametrize(
    ("window", "fragment"), [(None, "blank"), ([[60], [120]], "2 rows"), (0, "0")]
)
def test_invalid_window_is_an_error(window, fragment):
    result = excel.CAPM_ROLLING_BETA(STOCK_CELLS, MARKET_CELLS, window)
    assert result == "#VALUE!"
    assert_contains(result.message, "window", fragment)


def test_factor_loadings_match_statsmodels():
    factors = simulate_factors(MARKET)
    design = sm.add_constant(factors.assign(index=MARKET)[["index", "SMB", "HML"]])
    expected = sm.OLS(STOCK, design, missing="drop").fit(cov_type="HC3")
    factor_cells = [["SMB", "HML"], *to_excel_cells(factors)]
    header, *rows = excel.CAPM_FACTORS(STOCK_CELLS, MARKET_CELLS, factor_cells, None, "hc3")
    assert header == ["asset", "term", "estimate", "se", "t", "p", "low", "high"]
    assert [row[1] for row in rows] == ["alpha", "market", "SMB", "HML"]
    assert_close([row[2:4] for row in rows], np.column_stack([expected.params, expected.bse]))


def test_annual_rf_invalidates_alpha_but_not_beta():
    assert_close(excel.CAPM_BETA(STOCK_CELLS, MARKET_CELLS, 0.04), BETA)
    assert excel.CAPM_ALPHA(STOCK_CELLS, MARKET_CELLS, 0.04) == "#VALUE!"
    assert_contains(excel.CAPM_CHECK(STOCK_CELLS, MARKET_CELLS, 0.04), "rf", "0.04", "per period")
    assert excel.CAPM_CHECK(STOCK_CELLS, MARKET_CELLS).startswith(f"OK: {STOCK.count()} pairs")


def test_method_selects_the_estimator():
    assert_close(excel.CAPM_BETA(STOCK_CELLS, MARKET_CELLS, None, "blume"), 2 / 3 * BETA + 1 / 3)


def test_welch_method_rejects_monthly_returns():
    returns, market = simulate_returns(130, freq="ME")
    ranges = to_excel_cells(returns["s0"]), to_excel_cells(market)
    assert excel.CAPM_BETA(*ranges, None, "welch") == "#VALUE!"


def test_r2_of_constant_asset_is_explained():
    result = excel.CAPM_R2([[0.01]] * len(MARKET), MARKET_CELLS)
    assert result == "#DIV/0!"
    assert_contains(result.message, "Problem:", "r2", "the asset does not vary")


def test_residuals_without_a_beta_are_one_error():
    assert excel.CAPM_RESIDUALS(STOCK_CELLS, [[0.01]] * len(STOCK)) == "#DIV/0!"


@pytest.mark.parametrize(("case_name", "expected_parts"), CHECK_MESSAGES.items())
def test_check_explains_each_kind_of_finding(case_name, expected_parts):
    ranges = build_return_ranges(case_name)
    prefix, description, remedy = expected_parts
    message = excel.CAPM_CHECK(*ranges)
    assert message.startswith(prefix)
    assert_contains(message, description, remedy)
    if prefix == "Warning:":
        assert description in dict(excel.CAPM_SUMMARY(*ranges))["note"]
        kind = remedy.split('"')[1]
        assert excel.CAPM_CHECK(*ranges, accept=kind).startswith("OK:")


@pytest.mark.parametrize(("case_name", "span"), [("two-row overlap", 2), ("21-row overlap", 21)])
def test_following_the_message_on_overlapping_returns_gives_newey_west_errors(case_name, span):
    asset, market = build_case(case_name, row_count=1000)
    ranges = build_return_ranges(case_name, row_count=1000)
    result = excel.CAPM_SUMMARY(*ranges)
    assert result == "#VALUE!"
    assert '"newey-west" as cov' in result.message
    assert "lags" not in result.message

    expected = sm.OLS(asset, sm.add_constant(market)).fit(
        cov_type="HAC", cov_kwds={"maxlags": span, "use_correction": True}
    )
    summary = dict(excel.CAPM_SUMMARY(*ranges, cov="newey-west"))
    assert_close([summary["alpha_se"], summary["beta_se"]], expected.bse)
    factor_cells = to_excel_cells(simulate_factors(market))
    assert excel.CAPM_FACTORS(*ranges, factor_cells) == "#VALUE!"
    assert len(excel.CAPM_FACTORS(*ranges, factor_cells, cov="newey-west")) == 5


@pytest.mark.parametrize("cov", [None, "newey-west"])
def test_message_on_an_unknown_span_offers_neither_cov_nor_lags(cov):
    result = excel.CAPM_SUMMARY(*build_return_ranges("21-row overlap", row_count=60), cov=cov)
    assert_contains(result.message, "several rows", "do not overlap", '"overlap" as accept')
    assert "newey-west" not in result.message
    assert "lags" not in result.message


def test_empty_asset_does_not_hide_the_beta_of_overlapping_returns():
    asset, market = build_case("21-row overlap")
    cells = to_excel_cells(asset.to_frame().assign(empty=np.nan))
    [[beta, error]] = excel.CAPM_BETA(cells, to_excel_cells(market))
    assert_close(beta, fit_slope(asset, market))
    assert error == "#DIV/0!"
    assert "asset 2 has no beta" in error.message
