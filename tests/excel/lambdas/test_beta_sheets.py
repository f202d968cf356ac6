"""The two sheets of capm.xlsx that estimate one beta, filled in as their instructions say."""

import pytest

from tests.support.capm_workbook import CapmWorkbook, to_table_rows
from tests.support.data import assert_close
from tests.support.engines import ENGINES, read_spill
from tests.support.peers import compute_weekly_returns, fit_reference_ols, simulate_peer_group

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("engine", ENGINES)]

PRICES_SHEET = "Beta from prices"
RETURNS_SHEET = "Beta from returns"


def test_pasted_prices_replace_the_example(engine):
    _, prices, market_prices = simulate_peer_group(day_count=540)
    closes = prices["s0"].rename("Close")
    split_date = closes.index[301]
    unadjusted = closes.where(closes.index < split_date, closes / 4)
    workbook = CapmWorkbook(engine)

    workbook.paste_rows("Prices_asset", to_table_rows(unadjusted.to_frame()), row_offset=1)
    results = workbook.read_labeled_values(PRICES_SHEET)
    assert results["Beta"] == results["R²"] == "n/a"
    assert "market is still the simulated example" in results["Data check"]

    market_rows = to_table_rows(market_prices[::-1].to_frame())[1:]
    workbook.paste_rows("Prices_market", market_rows, row_offset=1)
    results = workbook.read_labeled_values(PRICES_SHEET)
    assert results["Beta"] == "n/a"
    assert "set exclude to split" in results["Data check"]
    assert workbook.read_cell(PRICES_SHEET, 1, 0) == ""

    workbook.enter_values(Prices_exclude="split")
    asset_returns = compute_weekly_returns(closes)
    asset_returns = asset_returns.drop(asset_returns[split_date:].index[0])
    market_returns = compute_weekly_returns(market_prices)[asset_returns.index]
    fit = fit_reference_ols(asset_returns, market_returns)
    results = workbook.read_labeled_values(PRICES_SHEET)
    labels = "Beta", "Standard error of raw beta", "R²", "Observations"
    expected = [fit.params.iloc[1], fit.bse.iloc[1], fit.rsquared, 103]
    assert_close([results[label] for label in labels], expected)
    points = read_spill(workbook.read_cell, "Regressions", 4, 2)
    assert_close(points, list(zip(market_returns, asset_returns, strict=True)))


def test_table_with_too_many_columns_gives_no_beta(engine):
    _, prices, market_prices = simulate_peer_group(peer_count=2, day_count=540)
    workbook = CapmWorkbook(engine)
    workbook.paste_rows("Prices_asset", to_table_rows(prices)[1:], row_offset=1)
    workbook.paste_rows("Prices_market", to_table_rows(market_prices.to_frame()), row_offset=1)
    results = workbook.read_labeled_values(PRICES_SHEET)
    assert results["Beta"] == "n/a"
    assert "too many columns" in results["Data check"]


def test_pasted_returns_do_not_inherit_the_options_of_the_example(engine):
    _, prices, market_prices = simulate_peer_group(day_count=540)
    asset_returns, market_returns = map(compute_weekly_returns, (prices["s0"], market_prices))
    workbook = CapmWorkbook(engine)
    for name, returns in (("Returns_asset", asset_returns), ("Returns_market", market_returns)):
        workbook.paste_rows(name, [[value] for value in returns], row_offset=1)
    fit = fit_reference_ols(asset_returns, market_returns)
    results = workbook.read_labeled_values(RETURNS_SHEET)
    assert_close([results["Alpha per period"], results["Beta"]], fit.params)
    assert results["Annual alpha"] == "n/a"
    assert not workbook.read_value("Returns_dates", 1)

    workbook.enter_values(Returns_rf=0.001, Returns_periods=52)
    alpha = fit_reference_ols(asset_returns - 0.001, market_returns - 0.001).params.iloc[0]
    assert_close(workbook.read_labeled_values(RETURNS_SHEET)["Annual alpha"], (1 + alpha) ** 52 - 1)

    workbook.paste_rows("Returns_dates", [[date] for date in asset_returns.index], row_offset=1)
    assert workbook.read_value("Returns_check").startswith("OK")
    workbook.enter_values(Returns_periods=252)
    results = workbook.read_labeled_values(RETURNS_SHEET)
    assert results["Annual alpha"] == "n/a"
    assert "do not match the dates" in results["Data check"]
