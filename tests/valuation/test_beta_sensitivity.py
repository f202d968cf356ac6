"""The group's unlevered beta by frequency and sample length, and by end date."""

import pytest

import pandas_capm as capm
from pandas_capm.valuation.beta_sensitivity import estimate_sensitivity_grid
from tests.support.data import assert_close
from tests.support.diagnostics import expect_warning
from tests.support.peers import (
    compute_expected_results,
    compute_reference_study,
    simulate_peer_group,
)

PEERS, PRICES, INDEX = simulate_peer_group()


def test_sensitivity_equals_a_study_with_each_preset():
    grid = capm.study(PEERS, PRICES, INDEX).sensitivity()
    for years, freq in ((1, "D"), (2, "W"), (3, "M")):
        expected = capm.study(PEERS, PRICES, INDEX, preset=f"{years}Y {freq}").unlevered
        assert_close(grid.loc[freq, years], expected)


def test_long_exclusion_applies_to_the_sensitivity_and_the_rolling_beta():
    study = capm.study(PEERS, PRICES, INDEX, exclude=[("2018-02-01", "2018-07-31")])
    assert_close(study.sensitivity().loc["W", 2], study.unlevered)
    assert_close(study.rolling().iloc[-1], study.unlevered)


@pytest.mark.parametrize("method_name", ["rolling", "sensitivity"])
def test_peer_with_a_short_history_causes_a_warning(method_name):
    study = capm.study(PEERS, PRICES.assign(s0=PRICES["s0"].iloc[-540:]), INDEX)
    with expect_warning(contains=["fewer peers", "'s0'"]):
        getattr(study, method_name)()


@pytest.mark.parametrize(("day_count", "is_complete"), [(1262, False), (1360, True)])
def test_every_frequency_agrees_on_a_short_history(day_count, is_complete):
    """These histories have 4.8 and 5.2 years."""
    group = capm.study(*simulate_peer_group(peer_count=3, day_count=day_count))._result.group
    grid = estimate_sensitivity_grid(group, has_weekday_mean=False)
    assert (grid.is_complete.xs(5, level="years") == is_complete).all(axis=None)


def test_ten_year_sample_matches_statsmodels():
    peers, prices, index_prices = simulate_peer_group(peer_count=3, day_count=2800)
    as_of = "2025-06-30"
    grid = capm.study(peers, prices, index_prices, as_of=as_of).sensitivity()
    month_ends = prices[:as_of].groupby(prices[:as_of].index.to_period("M")).tail(1).index[-121:]
    returns, market = prices.loc[month_ends].pct_change(), index_prices[month_ends].pct_change()
    assert_close(grid.loc["M", 10], compute_reference_study(peers, returns, market)[0])


@pytest.mark.parametrize(("as_of", "longest_years"), [("2022-12-16", 5), ("2023-01-13", 10)])
def test_ten_year_sample_requires_eight_years_of_prices(as_of, longest_years):
    study = capm.study(*simulate_peer_group(peer_count=2, day_count=2800), as_of=as_of)
    assert study.sensitivity().columns[-1] == longest_years


def test_other_samples_use_the_segments_the_statistic_and_supplied_betas():
    peers = PEERS.assign(segment=list("ABABA"), beta_override=[1.3, None, None, None, None])
    options = {"segment_weights": {"A": 3, "B": 7}, "statistic": "mean", "debt_beta": 0.1}
    study = capm.study(peers, PRICES, INDEX, **options)
    expected, *_ = compute_expected_results(peers, PRICES, INDEX, **options)
    assert_close(study.sensitivity().loc["W", 2], expected)
    date = "2018-06-29"
    expected, *_ = compute_expected_results(peers, PRICES[:date], INDEX[:date], **options)
    assert_close(study.rolling()[date], expected)
