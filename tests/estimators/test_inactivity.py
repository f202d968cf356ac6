"""Windowed results end with an asset's returns, and no later row decides when."""

import numpy as np
import pandas as pd
import pytest

from tests.support.cases import build_panel
from tests.support.data import as_long, as_prices, assert_close, fit_slope, simulate_returns

WINDOW_FACTORIES = [
    lambda accessor: accessor.rolling(120),
    lambda accessor: accessor.rolling(120, min_periods=20),
    lambda accessor: accessor.rolling("6M"),
    lambda accessor: accessor.expanding(),
    lambda accessor: accessor.ewm(30),
]


@pytest.mark.parametrize("create_windows", WINDOW_FACTORIES)
@pytest.mark.parametrize("method", ["ols", "dimson", "upside"])
def test_results_end_ten_days_after_the_last_return(create_windows, method):
    returns, market = simulate_returns(400)
    returns.iloc[300:, 0] = np.nan
    betas = create_windows(returns.capm).beta(market, method=method)
    assert betas["s0"].last_valid_index() == returns.index[309]
    assert betas["s1"].last_valid_index() == returns.index[-1]
    panel = build_panel(as_long(returns, market, keep_missing=True))
    assert_close(create_windows(panel).beta("mkt", method=method), betas.to_numpy().T.ravel())


def test_note_gives_the_reason():
    returns, market = simulate_returns(400)
    returns.iloc[300:, 0] = np.nan
    notes = returns.capm.rolling(120).summary(market).loc["s0", "note"]
    assert notes.iloc[[309, 310, -1]].tolist() == ["", "no recent return", "no recent return"]


def test_results_resume_with_the_returns():
    returns, market = simulate_returns(400)
    stock = returns["s0"].copy()
    stock.iloc[300:330] = np.nan
    betas = stock.capm.expanding().beta(market)
    assert np.flatnonzero(betas[2:].isna()).tolist() == list(range(308, 328))
    assert_close(betas.iloc[330], fit_slope(stock[:331], market[:331]))


def test_monthly_results_end_after_two_months():
    returns, market = simulate_returns(100, freq="ME")
    returns.iloc[70:, 0] = np.nan
    assert returns.capm.rolling(60).beta(market)["s0"].last_valid_index() == returns.index[71]


def test_thinly_traded_asset_keeps_its_results():
    returns, market = simulate_returns(1500)
    stock = returns["s0"].where(np.random.default_rng(0).random(1500) < 0.15)
    assert stock.capm.expanding().beta(market, accept="all")[100:].notna().all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("freq", [None, "W", "M"])
@pytest.mark.parametrize("step", [None, "Q"])
def test_later_rows_change_no_result_of_assets_with_gaps(seed, freq, step):
    rng = np.random.default_rng(seed)
    prices, market = map(as_prices, simulate_returns(700, 6, seed=seed))
    for column in range(6):
        for start in rng.integers(100, 700, 5):
            prices.iloc[start : start + rng.integers(1, 60), column] = np.nan
    options = {"units": "prices", "freq": freq, "accept": "all"}

    def compute_betas(end):
        return prices[:end].capm.rolling(8, step=step).beta(market[:end], **options)

    full = compute_betas(None)
    for cutoff in rng.choice(full.index[len(full) // 2 :], 6):
        truncated = compute_betas(cutoff)
        pd.testing.assert_frame_equal(truncated[:cutoff], full[: truncated[:cutoff].index[-1]])


def test_panel_step_of_a_delisted_asset_ends_on_its_last_row():
    returns, market = simulate_returns(300)
    returns.iloc[205:, 0] = np.nan
    table = as_long(returns, market)
    last_row = table.index[table["id"] == "s0"][-1]
    expected = fit_slope(returns["s0"][145:205], market[145:205])
    for end in (returns.index[204], returns.index[207], returns.index[-1]):
        betas = build_panel(table[table["date"] <= end]).rolling(60, step="Q").beta("mkt")
        assert_close(betas[last_row], expected)
