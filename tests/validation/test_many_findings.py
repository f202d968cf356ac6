"""Findings that are screened or fitted together must equal those that are computed singly."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm.kernels.ols import compute_pair_correlation
from pandas_capm.validation import impact, window_units
from tests.support.data import assert_close, simulate_returns

pytestmark = pytest.mark.filterwarnings("ignore::pandas_capm.CapmWarning")


@pytest.mark.parametrize("method", ["ols", "downside"])
@pytest.mark.parametrize("values_per_batch", [700, 1_000_000])
def test_check_gives_the_beta_without_each_finding(method, values_per_batch, monkeypatch):
    monkeypatch.setattr(impact, "_VALUES_PER_BATCH", values_per_batch)
    returns, market = simulate_returns(asset_count=4)
    for row, column in [(50, 0), (120, 0), (80, 1), (200, 3), (250, 3)]:
        returns.iloc[row : row + 2, column] = [3.0, -0.75]

    spikes = returns.capm.check(market, method=method).query("kind == 'spike'")

    assert len(spikes) == 5
    for spike in spikes.itertuples():
        is_used = (market.index < spike.start) | (market.index > spike.end)
        if method == "downside":
            is_used &= market < 0
        expected_beta = np.polyfit(market[is_used], returns.loc[is_used, spike.asset], 1)[0]
        assert_close(spike.beta_without, expected_beta)


@pytest.mark.parametrize("seed", range(10))
def test_unit_screening_skips_no_asset_that_would_be_rejected(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    returns, market = simulate_returns(150, 30, seed=seed, missing_fraction=0.05)
    for column in range(12):
        row_count = rng.choice([2, 5, 20, 70])
        scale, offset = rng.choice([(100, 0), (10, 0), (1, 1), (1, 0.2), (1, -1.1)])
        returns.iloc[:row_count, column] = scale * returns.iloc[:row_count, column] + offset
    windows = returns.capm.rolling(20, 4)
    screened_betas = windows.beta(market)

    monkeypatch.setattr(
        window_units._UnitTracer, "_screen_values", lambda _, values: np.ones(len(values), bool)
    )
    pd.testing.assert_frame_equal(screened_betas, windows.beta(market))


def test_pair_correlation_uses_the_complete_rows():
    returns, _ = simulate_returns(asset_count=2, missing_fraction=0.2)
    correlation, count = compute_pair_correlation(*returns.to_numpy().T)
    assert_close(correlation, returns.corr().iloc[0, 1])
    assert count == len(returns.dropna())


@pytest.mark.parametrize("constant", [0.0, 0.1, np.nan])
def test_pair_correlation_with_a_constant_is_nan(constant):
    correlation, _ = compute_pair_correlation(np.arange(30.0), np.full(30, constant))
    assert np.isnan(correlation)
