"""A risk-free rate that is shorter than some of the assets."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.cases import build_panel
from tests.support.data import as_long, assert_close, fit_slope, simulate_rates, simulate_returns


@pytest.mark.parametrize("option", ["rf", "rf_annual"])
@pytest.mark.parametrize("is_long", [False, True])
def test_short_rate_rejects_only_the_uncovered_asset(option, is_long):
    returns, market = simulate_returns(400)
    returns.iloc[:200, 1:] = np.nan
    rates = simulate_rates(market)[150:]
    accessor = build_panel(as_long(returns, market)) if is_long else returns.capm
    with pytest.warns(capm.CapmWarning, match="rf covers") as records:
        summary = accessor.summary(market, **{option: rates})
    assert len(records) == 1
    assert np.isnan(summary["beta"]["s0"])
    assert "rf covers" in summary["note"]["s0"]
    expected = returns["s1"].dropna().capm.beta(market, **{option: rates})
    assert_close(summary["beta"]["s1"], expected)


@pytest.mark.filterwarnings("ignore::pandas_capm.CapmWarning")
@pytest.mark.parametrize("option", ["rf", "rf_annual"])
def test_end_of_the_rates_changes_no_earlier_window(option):
    returns, market = simulate_returns(400)
    rates = simulate_rates(market)[50:300]
    full = returns.capm.rolling(60).alpha(market, **{option: rates})
    assert full[:100].isna().all(axis=None)
    assert full[120:300].notna().all(axis=None)
    for stop in (200, 305, 350):
        truncated = (
            returns[:stop].capm.rolling(60).alpha(market[:stop], **{option: rates[: stop - 50]})
        )
        pd.testing.assert_frame_equal(truncated, full[:stop])


def test_windows_warn_about_a_short_rate():
    returns, market = simulate_returns(400)
    rates = simulate_rates(market)[:300]
    with pytest.warns(capm.CapmWarning, match="rf covers"):
        betas = returns.capm.rolling(60).beta(market, rates)["s0"]
    rows = slice(240, 300)
    assert_close(
        betas.iloc[299], fit_slope(returns["s0"][rows] - rates[rows], market[rows] - rates[rows])
    )
    assert betas[310:].isna().all()
