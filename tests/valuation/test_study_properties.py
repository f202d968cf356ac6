"""Seeded property tests over random combinations of a study's options."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pandas_capm as capm
from tests.support.data import assert_close
from tests.support.peers import (
    average_dated_peers,
    build_dated_peers,
    compute_reference_build_up,
    compute_reference_summary,
    compute_reference_target,
    compute_weekly_returns,
    simulate_peer_group,
)

AS_OF = "2018-11-30"
ROW_DATES = ["2016-06-30", "2017-06-30", "2018-06-30"]
OPTION_RANGES = {
    "size_premium": (0, 0.03),
    "country_premium": (0, 0.05),
    "extra_premium": (-0.01, 0.02),
    "tax_rate": (0, 0.4),
    "debt_to_equity": (0, 1.5),
    "debt_beta": (0, 0.3),
    "selected_beta": (0.5, 1.5),
    "inflation": (0, 0.05),
}


def generate_study_inputs(seed):
    """Return dated rows of peers, their prices, the index's prices and random options."""
    rng = np.random.default_rng(seed)
    peers, prices, index_prices = simulate_peer_group(seed, 6)
    supplied_betas = np.where(rng.random(6) < 0.3, rng.uniform(0.5, 2, 6), np.nan)
    peers = peers.assign(
        segment=list("ABABAB"), include=[1, 1, *rng.integers(0, 2, 4)], beta_override=supplied_betas
    )
    options = {
        name: rng.uniform(*bounds) for name, bounds in OPTION_RANGES.items() if rng.random() < 0.5
    }
    options |= {
        "rf_annual": rng.uniform(0, 0.05),
        "premium": rng.uniform(0.03, 0.08),
        str(rng.choice(["cost_of_debt", "credit_spread"])): rng.uniform(0.01, 0.05),
        "statistic": str(rng.choice(["median", "mean"])),
        "unlever": str(rng.choice(["hamada", "harris-pringle", "none"])),
    }
    if "inflation" in options and rng.random() < 0.5:
        options["target_inflation"] = rng.uniform(0, 0.1)
    if rng.random() < 0.5:
        options["segment_weights"] = {"A": rng.uniform(2, 9), "B": rng.uniform(2, 9)}
    return build_dated_peers(peers, ROW_DATES, seed), prices, index_prices, options


@pytest.mark.parametrize("seed", range(16))
def test_summary_matches_the_reference(seed):
    rows, prices, index_prices, options = generate_study_inputs(seed)
    preset, adjust = [("2Y W", (1, 0)), ("2Y W adjusted", (0.67, 0.33))][seed % 2]
    study = capm.study(rows, prices, index_prices, as_of=AS_OF, preset=preset, **options)
    peers = average_dated_peers(rows[rows["include"] == 1], AS_OF)
    returns, market = (compute_weekly_returns(table, AS_OF) for table in (prices, index_prices))
    expected = compute_reference_summary(peers, returns, market, adjust, **options)
    assert_close(study.se, expected.pop("se"))
    if "selected_beta" not in options:
        del expected["group_unlevered"]
    if options["unlever"] == "none":
        del expected["unlevered"]
    assert study.summary()["value"].to_dict() == pytest.approx(expected, rel=1e-9)

    target = compute_reference_target(peers)
    bounds = study.summary().drop("group_unlevered", errors="ignore")
    for column, probability in (("low", 0.025), ("high", 0.975)):
        beta = study.unlevered + stats.norm.ppf(probability) * study.se
        build_up = compute_reference_build_up(beta, **(target | options))
        assert_close(bounds[column], pd.Series(build_up)[bounds.index])


@pytest.mark.parametrize("seed", range(3))
def test_data_after_the_valuation_date_change_nothing(seed):
    rows, prices, index_prices, options = generate_study_inputs(seed)
    dates = index_prices.index
    rates = pd.Series(np.linspace(0.01, 0.04, len(dates)), dates)
    options |= {"as_of": AS_OF, "compare_to": "2017-12-29"}
    options["rf_annual"] = rates[:AS_OF]
    expected = capm.study(rows, prices[:AS_OF], index_prices[:AS_OF], **options)

    # The later values would be rejected if they were used.
    factors = pd.Series(np.where(dates > AS_OF, np.resize([50, -1, 0.01], len(dates)), 1), dates)
    later_rows = rows.drop_duplicates("asset").assign(
        date=pd.Timestamp("2018-12-01"), debt=-5.0, equity=0.0, tax=7.0, beta_override=40.0
    )
    options["rf_annual"] = rates * factors
    all_rows = pd.concat([later_rows, rows], ignore_index=True)
    index_prices = (index_prices * factors).rename(index_prices.name)
    actual = capm.study(all_rows, prices.mul(factors, axis=0), index_prices, **options)
    assert actual.assumptions == expected.assumptions
    for name in ("peers", "bridge", "changes"):
        pd.testing.assert_frame_equal(getattr(actual, name), getattr(expected, name))
    for name in ("summary", "check", "sensitivity", "rolling"):
        actual_table, expected_table = getattr(actual, name)(), getattr(expected, name)()
        pd.testing.assert_frame_equal(pd.DataFrame(actual_table), pd.DataFrame(expected_table))
