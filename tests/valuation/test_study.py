"""The results of a study, compared with statsmodels on simulated and on public prices."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close, read_panel_prices
from tests.support.diagnostics import expect_error
from tests.support.peers import (
    RATES,
    compute_reference_study,
    compute_weekly_returns,
    fit_reference_ols,
    get_headline_results,
    simulate_peer_group,
)

PEERS, PRICES, INDEX = simulate_peer_group()


def test_six_utilities_match_reference_values():
    financials = {
        "debt": [16, 21, 54, 50, 17, 11],
        "equity": [24, 36, 59, 48, 26, 21],
        "tax": [0.35, 0.35, 0.35, 0.35, 0.35, 0.3],
    }
    utilities = pd.DataFrame(financials, ["XEL", "AEP", "DUK", "SO", "ED", "WEC"])
    prices, index_prices = read_panel_prices("sp500_2013_2018")
    study = capm.study(
        utilities,
        prices,
        index_prices,
        as_of="2016-12-30",
        preset="2Y W",
        rf_annual=0.025,
        premium=0.055,
        tax_rate=0.25,
        debt_to_equity=0.6,
        cost_of_debt=0.04,
    )
    actual = [study.peers.loc["XEL", "beta"], *get_headline_results(study)]
    expected = [0.194150, 0.149411, 0.082136, 0.216646, 0.036916, 0.034322]
    assert actual == pytest.approx(expected, abs=6e-7)


@pytest.mark.parametrize("seed", range(12))
def test_random_groups_and_options_match_statsmodels(seed):
    rng = np.random.default_rng(seed)
    peers, prices, index_prices = simulate_peer_group(seed, int(rng.integers(2, 9)))
    prices = prices.mask(rng.random(prices.shape) < 0.02)
    peers["include"] = [1, *rng.integers(0, 2, len(peers) - 1)]
    dates = index_prices.index
    as_of, debt_beta = dates[-rng.integers(1, 300)], rng.choice([0, 0.2])
    is_hamada, is_adjusted = rng.random(2) < 0.5
    unlever = "hamada" if is_hamada else "harris-pringle"
    study = capm.study(
        peers,
        prices,
        index_prices,
        as_of=as_of,
        debt_beta=debt_beta,
        unlever=unlever,
        preset="2Y W adjusted" if is_adjusted else "2Y W",
        **RATES,
    )

    last_week = study.assumptions["Betas"].split(" to ")[1][:10]
    assert abs(pd.Timestamp(last_week) - as_of).days < 7
    returns = compute_weekly_returns(prices[:as_of].reindex(dates), last_week)
    market = compute_weekly_returns(index_prices.mask(dates > as_of), last_week)
    expected = compute_reference_study(
        peers[peers["include"] == 1],
        returns,
        market,
        debt_beta=debt_beta,
        unlever=unlever,
        adjust=(0.67, 0.33) if is_adjusted else (1, 0),
    )
    assert_close(get_headline_results(study), expected)
    ols = fit_reference_ols(returns["s0"], market)
    assert_close(
        study.peers.loc["s0", ["raw_beta", "beta_t", "r2", "n"]],
        [ols.params.iloc[1], ols.tvalues.iloc[1], ols.rsquared, ols.nobs],
    )


def test_excluded_date_range_is_omitted_and_reported():
    start, end = "2018-03-05", "2018-03-30"
    study = capm.study(PEERS, PRICES, INDEX, exclude=[(start, end)], **RATES)
    returns, market = compute_weekly_returns(PRICES), compute_weekly_returns(INDEX)
    excluded_weeks = returns[start:end].index
    assert_close(
        get_headline_results(study),
        compute_reference_study(PEERS, returns.drop(excluded_weeks), market.drop(excluded_weeks)),
    )
    assert study.assumptions["Excluded"] == f"{start} to {end}"


def test_valuation_date_after_the_prices_raises():
    with expect_error(contains=["2019-03-20"]):
        capm.study(PEERS, PRICES, INDEX, as_of="2021-12-31")


@pytest.mark.parametrize("compare_to", ["2030-01-01", "2015-02-01"])
def test_comparison_date_outside_the_history_raises(compare_to):
    with expect_error(subject="compare_to", contains=[compare_to]):
        capm.study(PEERS, PRICES, INDEX, compare_to=compare_to)
