"""A long table, with one row per asset and date, gives the same results as a wide table."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pandas_capm.kernels import backend
from tests.support.cases import build_panel
from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    fit_slope,
    simulate_factors,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error

SUMMARY_COLUMNS = ["beta", "beta_se", "alpha", "alpha_annual", "r2", "n"]
ROW_ORDERINGS = [
    lambda table: table,
    lambda table: table.sample(frac=1, random_state=1),
    lambda table: table.sort_values(["date", "id"]),
    lambda table: table.sort_values(["id", "date"], ascending=[False, True]),
    lambda table: table[::-1],
]
ID_CONVERTERS = [
    lambda ids: ids,
    lambda ids: ids.str[1].astype(int),
    lambda ids: ids.astype("category"),
    lambda ids: ids.str[1].astype(float),
    lambda ids: ids.astype(object),
]
DATE_CONVERTERS = [
    lambda dates: dates,
    lambda dates: dates.dt.tz_localize("Asia/Tokyo"),
    lambda dates: dates.astype(str),
    lambda dates: dates.dt.strftime("%Y%m%d").astype(int),
]
# Each selects a method that returns one value for each input row.
PER_ROW_METHOD_SELECTORS = [
    lambda accessor: accessor.residuals,
    lambda accessor: accessor.rolling(20).beta,
    lambda accessor: accessor.rolling("1M").alpha,
    lambda accessor: accessor.ewm(9).beta,
]


@given(
    seed=st.integers(0, 999),
    reorder=st.sampled_from(ROW_ORDERINGS),
    convert_ids=st.sampled_from(ID_CONVERTERS),
    convert_dates=st.sampled_from(DATE_CONVERTERS),
    is_market_external=st.booleans(),
)
def test_long_table_matches_wide_table(
    seed, reorder, convert_ids, convert_dates, is_market_external
):
    returns, market = simulate_returns(90, 5, seed=seed, missing_fraction=0.1)
    returns.iloc[30:55, 1] = np.nan
    rf = simulate_rates(market)
    # With an external market, an absent row means a non-trading day, so keep the NaN rows.
    source = reorder(as_long(returns, market, keep_missing=is_market_external, rate=rf))
    table = source.assign(id=convert_ids(source["id"]), date=convert_dates(source["date"]))
    arguments = (market, rf) if is_market_external else ("mkt", "rate")

    expected_summary = returns.capm.summary(market, rf)[SUMMARY_COLUMNS]
    assert_close(build_panel(table).summary(*arguments)[SUMMARY_COLUMNS], expected_summary)

    row_indices = returns.index.get_indexer(source["date"])
    column_indices = returns.columns.get_indexer(source["id"])
    for select_method in PER_ROW_METHOD_SELECTORS:
        long_result = select_method(build_panel(table))(*arguments)
        wide_result = select_method(returns.capm)(market, rf)
        assert long_result.index.equals(table.index)
        assert_close(long_result, wide_result.to_numpy()[row_indices, column_indices])


@pytest.mark.parametrize(
    "options",
    [
        {"method": "vasicek"},
        {"method": "dimson"},
        {"method": "scholes-williams"},
        {"method": "welch"},
        {"method": "frazzini-pedersen"},
        {"method": "downside"},
        {"cov": "newey-west"},
        {"freq": "M"},
        {"as_of": "2017-03-15"},
        {"rf_annual": 0.03},
        {"preset": "bloomberg", "min_obs": 50},
        {"factors": ["SMB", "HML"]},
    ],
    ids=str,
)
def test_options_have_the_same_effect_on_long_and_wide_tables(options):
    returns, market = simulate_returns(1100, 5, missing_fraction=0.01)
    factors = simulate_factors(market) if "factors" in options else pd.DataFrame(index=market.index)
    panel = build_panel(as_long(returns, market, **factors).sample(frac=1, random_state=0))
    wide_table = returns.join(factors)
    expected = wide_table.capm.summary(market, **options)
    assert expected["beta"].notna().all()
    assert_close(panel.summary("mkt", **options)[SUMMARY_COLUMNS], expected[SUMMARY_COLUMNS])
    if options.get("method") == "vasicek":  # A window's prior uses the assets that have a row.
        panel = build_panel(as_long(returns, market, keep_missing=True))
    if "preset" not in options:  # A rolling fit does not accept a preset.
        actual = panel.rolling("4Y", 10, "Q").summary("mkt", **options)
        expected = wide_table.capm.rolling("4Y", 10, "Q").summary(market, **options)
        # An asset without a row on a quarter's last day has a window that ends on its own last row.
        actual = actual[actual.index.isin(expected.index)]
        assert len(actual) > 0.9 * len(expected)
        assert_close(actual[SUMMARY_COLUMNS], expected.loc[actual.index, SUMMARY_COLUMNS])


def test_long_table_can_contain_prices():
    prices, market_prices = map(as_prices, simulate_returns(100))
    panel = build_panel(as_long(prices, market_prices))
    assert_close(panel.beta("mkt", units="prices"), prices.capm.beta(market_prices, units="prices"))
    expected = prices.capm.rolling(20).beta(market_prices, units="prices").reindex(prices.index)
    assert_close(panel.rolling(20).beta("mkt", units="prices"), expected.to_numpy().T.ravel())


@pytest.mark.parametrize("step", ["M", 7])
def test_step_reports_on_the_last_row_of_each_asset_in_the_period(step):
    returns, market = simulate_returns(130, 5, missing_fraction=0.2)
    table = as_long(returns, market)
    long_betas = build_panel(table).rolling(40, step=step).beta("mkt")
    wide_betas = returns.capm.rolling(40).beta(market)
    step_ends = returns.capm.rolling(40, step=step).beta(market).index
    last_rows = table.groupby(["id", step_ends.searchsorted(table["date"])]).tail(1)
    assert long_betas.index.equals(last_rows.index)
    row_indices = wide_betas.index.get_indexer(last_rows["date"])
    column_indices = wide_betas.columns.get_indexer(last_rows["id"])
    assert_close(long_betas, wide_betas.to_numpy()[row_indices, column_indices])


def test_external_market_can_have_different_holidays():
    returns, market = simulate_returns(100)
    asset_returns = returns.drop(market.index[70])
    external_market = market.drop(market.index[40])
    panel = build_panel(as_long(asset_returns, market))
    expected = asset_returns.capm.rolling(20).beta(external_market)
    assert_close(panel.rolling(20).beta(external_market), expected.to_numpy().T.ravel())


def test_each_asset_can_have_its_own_month_labels_and_market():
    returns, market = simulate_returns(48, freq="ME")
    table = as_long(returns, market)
    is_s1 = table["id"] == "s1"
    table.loc[is_s1, "date"] -= pd.Timedelta(days=2)
    table.loc[is_s1, "mkt"] *= 2
    panel = build_panel(table)
    assert_close(panel.beta(), np.polyfit(market, returns, 1)[0] / [1, 2, 1])
    assert panel.rolling("12M").summary()["n"].max() == 12
    with expect_error(
        contains=["market", "2015-01-31"]
    ):  # Lagging requires a single market series.
        panel.beta(method="dimson")


def test_ids_and_dates_can_be_index_levels():
    returns, market = simulate_returns(30)
    table = as_long(returns, market).set_index(["id", "date"])
    assert_close(build_panel(table).beta()["s1"], fit_slope(returns["s1"], market))


def test_error_identifies_the_invalid_part_of_a_long_table():
    table = as_long(*simulate_returns(30), rf=1e-4)
    is_row_4 = table.index == 4
    with expect_error(contains=["'s1'", "2015-01-08"]):  # A duplicate row.
        build_panel(pd.concat([table, table.iloc[[35]]])).beta()
    with expect_error(contains=["row 4", "'id'"]):
        build_panel(table.assign(id=table["id"].mask(is_row_4))).beta()
    with expect_error(contains=["'date'"]):
        build_panel(table.assign(date=table["date"].mask(is_row_4))).beta()
    with expect_error(contains=["'ret'", "'C'"]):
        build_panel(table.assign(ret=table["ret"].astype(object).mask(is_row_4, "C"))).beta()
    units_fix = ("units", {"assets": "decimal", "market": "percent"})
    with expect_error(fixes=[units_fix, ("accept", "scale")]):
        build_panel(table.assign(mkt=table["mkt"] * 100)).beta()
    with expect_error(contains=["rf", "2015-01-30", "2015-02-11"]):
        build_panel(table.assign(rf=table["rf"].mask(table["date"] > "2015-02-01"))).beta()
    with expect_error(contains=["column", "'id'"]):
        build_panel(table.drop(columns="id")).beta()


@pytest.mark.parametrize(("backend_name", "max_memory_ratio"), [("numba", 3), ("numpy", 12)])
def test_sparse_panel_is_not_converted_to_a_dense_array(
    backend_name, max_memory_ratio, monkeypatch
):
    """A dense array of assets by dates would take 375 times the memory of this table."""
    monkeypatch.setattr(backend, "requested_backend", backend_name)
    rng = np.random.default_rng(0)
    asset_count = 20_000
    dates = pd.bdate_range("1950", periods=15_000)
    # Each asset has 10 consecutive rows, from a random start date.
    date_indices = (rng.integers(0, len(dates) - 10, (asset_count, 1)) + np.arange(10)).ravel()
    market = rng.normal(0, 0.01, len(dates))[date_indices]
    table = pd.DataFrame(
        {
            "id": np.repeat(np.arange(asset_count), 10),
            "date": dates[date_indices],
            "mkt": market,
            "ret": 2 * market,
        }
    )
    build_panel(table).rolling(5).beta()  # Warm up, so that compilation is not measured.
    tracemalloc.start()
    betas = build_panel(table).rolling(5).beta()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_close(betas.dropna(), 2)
    assert betas.count() == 6 * asset_count
    assert peak_bytes < max_memory_ratio * table.memory_usage().sum()


@pytest.mark.parametrize("is_sorted_by_date", [True, False])
def test_compiled_sort_handles_a_large_panel_not_ordered_by_asset(is_sorted_by_date, monkeypatch):
    monkeypatch.setattr(backend, "requested_backend", "numba")
    returns, market = simulate_returns(900, 300, missing_fraction=0.1)
    table = as_long(returns, market)
    table = table.sort_values("date") if is_sorted_by_date else table.sample(frac=1, random_state=0)
    panel = build_panel(table)
    assert_close(panel.beta()[returns.columns], returns.apply(fit_slope, x=market))
    asset_rows = table[table["id"] == "s7"]
    coefficients = np.polyfit(asset_rows["mkt"], asset_rows["ret"], 1)
    expected_residuals = asset_rows["ret"] - np.polyval(coefficients, asset_rows["mkt"])
    assert_close(panel.residuals()[asset_rows.index], expected_residuals)
