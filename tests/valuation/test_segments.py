"""The weighting of a target's segments."""

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import expect_error
from tests.support.peers import (
    build_supplied_peers,
    compute_weekly_returns,
    fit_reference_ols,
    simulate_peer_group,
)

AS_OF = "2024-12-31"
PEERS = build_supplied_peers([0.5, 0.6, 1.0, 1.4], segment=["Grid", "Grid", " grid", "Retail"])


@pytest.mark.parametrize(("statistic", "grid_beta"), [("median", 0.6), ("mean", 0.7)])
@pytest.mark.parametrize(
    "weights", [{"Grid": 0.75, "Retail": 0.25}, pd.Series({"Grid": 900, "RETAIL": 300})]
)
def test_beta_is_the_weighted_mean_of_the_segments(weights, statistic, grid_beta):
    study = capm.study(PEERS, as_of=AS_OF, segment_weights=weights, statistic=statistic)
    assert_close(study.unlevered, 0.75 * grid_beta + 0.25 * 1.4)
    assert_close(study.segments, [[0.75, 3, grid_beta], [0.25, 1, 1.4]])


def test_rounded_fractions_are_normalized():
    peers = build_supplied_peers([0.6, 0.9, 1.5], segment=[1, 2, 3])
    study = capm.study(peers, as_of=AS_OF, segment_weights={1: 0.33, 2: 0.33, 3: 0.33})
    assert_close(study.unlevered, 1)


def test_segment_without_weight_needs_no_peers():
    weights = {"Grid": 1, "Retail": 0, "Mining": 0}
    assert_close(capm.study(PEERS, as_of=AS_OF, segment_weights=weights).unlevered, 0.6)


def test_standard_error_is_that_of_the_weighted_portfolio():
    peers, prices, index_prices = simulate_peer_group()
    peers = peers.assign(segment=list("AAAAB"))
    weights = {"A": 0.2, "B": 0.8}
    study = capm.study(peers, prices, index_prices, segment_weights=weights, unlever="none")
    portfolio = compute_weekly_returns(prices) @ np.array([0.05, 0.05, 0.05, 0.05, 0.8])
    ols = fit_reference_ols(portfolio, compute_weekly_returns(index_prices))
    assert_close(study.se, ols.bse.iloc[1])


@pytest.mark.parametrize(
    ("weights", "fragments"),
    [
        ({"Grid": 0.6, "Retail": 0.3}, ["0.9"]),
        ({"Grid": 0.6, "Retail": 0.42}, ["1.02"]),
        ({"Grid": 0, "Retail": 0}, ["0"]),
        ({"Grid": 1.2, "Retail": -0.2}, ["-0.2", "'Retail'"]),
        ({"Grid": 1, "Retail": np.nan}, ["'Retail'"]),
        ({"Grid": "half", "Retail": 0.5}, ["half"]),
        ({"Grid": 0.5, "Retial": 0.5}, ["'Retial'", "Retail"]),
        ({"Grid": 0.5, "GRID": 0.5}, ["'GRID'"]),
        ({"Grid": 1}, ["'Retail'", "'s3'"]),
        ({}, []),
        ([0.5, 0.5], []),
        (dict.fromkeys(range(13), 5), ["13", "12"]),
    ],
)
def test_invalid_weights_raise(weights, fragments):
    with expect_error(subject="segment_weights", contains=fragments):
        capm.study(PEERS, as_of=AS_OF, segment_weights=weights)


@pytest.mark.parametrize(
    ("peers", "fragment"),
    [
        (PEERS.drop(columns="segment"), "'segment'"),
        (PEERS.assign(segment=["Grid", None, "Grid", "Retail"]), "'s1'"),
        (PEERS.assign(include=[1, 1, 1, 0]), "'Retail'"),
    ],
)
def test_peers_that_do_not_match_the_weights_raise(peers, fragment):
    with expect_error(contains=[fragment]):
        capm.study(peers, as_of=AS_OF, segment_weights={"Grid": 0.5, "Retail": 0.5})


def test_segments_table_requires_weights():
    study = capm.study(PEERS, as_of=AS_OF)
    assert_close(study.unlevered, 0.8)
    with expect_error(subject="segment_weights"):
        _ = study.segments


def test_segment_without_weight_does_not_affect_the_target():
    peers = build_supplied_peers([1, 1, 1], debt=[20, 150, 150], segment=list("ABB"))
    study = capm.study(peers, as_of=AS_OF, segment_weights={"A": 1, "B": 0})
    assert_close(study.beta, 1)
    assert study.peers["included"].tolist() == [True, False, False]
