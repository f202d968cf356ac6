"""Peers whose equity beta is in the column "beta_override"."""

import numpy as np

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error
from tests.support.peers import (
    RATES,
    compute_expected_results,
    get_headline_results,
    simulate_peer_group,
)

pytestmark = FAIL_ON_WARNING
PEERS, PRICES, INDEX = simulate_peer_group()
MIXED_PEERS = PEERS.assign(beta_override=[None, 1.3, None, 0.9, None])


def test_supplied_betas_are_not_adjusted_and_ignore_their_prices():
    prices = PRICES.drop(columns="s1").assign(s3=-1.0)
    study = capm.study(MIXED_PEERS, prices, INDEX, preset="2Y W adjusted", **RATES)
    expected = compute_expected_results(MIXED_PEERS, PRICES, INDEX, adjust=(0.67, 0.33))
    assert_close(get_headline_results(study), expected)
    assert_close(study.peers.loc["s1", ["beta", "raw_beta", "beta_se"]], [1.3, np.nan, np.nan])
    assert "supplied" in study.peers.loc["s1", "note"]


def test_standard_error_is_nan_if_only_supplied_betas_are_included():
    assert np.isnan(capm.study(MIXED_PEERS.assign(include=[0, 1, 0, 1, 0]), PRICES, INDEX).se)


def test_included_peer_without_a_supplied_beta_requires_prices():
    with expect_error(subject="prices", contains=["'s0'"]):
        capm.study(MIXED_PEERS, as_of="2018-12-31")


def test_excluded_peer_requires_no_prices():
    study = capm.study(MIXED_PEERS.assign(include=[0, 1, 0, 1, 0]), as_of="2018", unlever="none")
    assert_close(study.beta, 1.1)


def test_study_without_prices_requires_a_valuation_date():
    with expect_error(subject="as_of"):
        capm.study(PEERS.assign(beta_override=1.1))


def test_supplied_betas_have_no_other_samples():
    study = capm.study(PEERS.assign(beta_override=1.1), as_of="2018-12-31")
    assert study.sensitivity().empty
    assert study.rolling().empty
