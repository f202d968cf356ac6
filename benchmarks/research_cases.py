"""Timing cases for Fama-MacBeth regressions, event studies and Huber regression."""

from operator import itemgetter

import numpy as np
import pandas as pd
import statsmodels.api as sm
from linearmodels import FamaMacBeth

import pandas_capm  # noqa: F401
from benchmarks import simulated
from benchmarks.timing import Case

EVENT_COUNT = 10_000
# The default estimation period is from 260 to 11 days before the event.
ESTIMATION_START_OFFSET = 260
ESTIMATION_STOP_OFFSET = 10


def _build_linearmodels_call(returns, betas):
    """Time only the second pass. The betas and the long table are prepared in advance."""
    columns = {"return": returns.T.stack(), "intercept": 1.0, "beta": betas.T.stack()}
    table = pd.DataFrame(columns).dropna()
    return lambda: FamaMacBeth(table["return"], table[["intercept", "beta"]]).fit().params


def _generate_fama_macbeth_cases():
    returns, market = simulated.generate_returns(600, 2000, freq="MS")
    constant_betas = pd.DataFrame(returns.capm.beta(market).to_dict(), returns.index)
    yield Case(
        "`fama_macbeth`, 600 months by 2,000 assets",
        lambda: returns.capm.fit(market).fama_macbeth()["premium"],
        {"linearmodels": _build_linearmodels_call(returns, constant_betas)},
        target_speedup=20,
        is_published=True,
    )
    windows = returns.capm.rolling(60)
    yield Case(
        "rolling `fama_macbeth`, 600 months by 2,000 assets",
        lambda: windows.fama_macbeth(market)["premium"],
        {"linearmodels": _build_linearmodels_call(returns, windows.beta(market).shift())},
        target_speedup=20,
    )


def _build_event_study_case():
    returns, market = simulated.generate_returns(missing_fraction=0)
    row_count, asset_count = returns.shape
    rng = np.random.default_rng(0)
    asset_indices = rng.integers(asset_count, size=EVENT_COUNT)
    event_rows = rng.integers(ESTIMATION_START_OFFSET, row_count - 10, EVENT_COUNT)
    event_table = pd.DataFrame(
        {"asset": returns.columns[asset_indices], "date": returns.index[event_rows]}
    )
    y = returns.to_numpy().T
    design = sm.add_constant(market.to_numpy())

    def compute_statsmodels_car(asset_index, event_row):
        """Return the three-day cumulative abnormal return and its standard error."""
        estimation = slice(event_row - ESTIMATION_START_OFFSET, event_row - ESTIMATION_STOP_OFFSET)
        event_window = slice(event_row - 1, event_row + 2)
        fit = sm.OLS(y[asset_index, estimation], design[estimation]).fit()
        regressor_sums = design[event_window].sum(axis=0)
        car = y[asset_index, event_window].sum() - regressor_sums @ fit.params
        variance = 3 * fit.scale + regressor_sums @ fit.cov_params() @ regressor_sums
        return car, variance**0.5

    def run_statsmodels():
        return list(map(compute_statsmodels_car, asset_indices, event_rows))

    return Case(
        "`events`, 10,000 events in 2,000 assets",
        lambda: returns.capm.events(event_table, market).cars,
        {"statsmodels, on arrays": run_statsmodels},
        target_speedup=50,
        extract_values=itemgetter(["car", "se"]),
        is_published=True,
    )


def _build_huber_case():
    returns, market = simulated.generate_returns(1260, 500)
    design = sm.add_constant(market.to_numpy())

    def run_statsmodels():
        return [sm.RLM(y, design, missing="drop").fit().params[1] for y in returns.to_numpy().T]

    return Case(
        '`beta`, `method="huber"`, 1,260 days by 500 assets',
        lambda: returns.capm.beta(market, method="huber"),
        {"statsmodels": run_statsmodels},
        target_speedup=10,
        is_published=True,
    )


def generate_research_cases():
    yield from _generate_fama_macbeth_cases()
    yield _build_event_study_case()
    yield _build_huber_case()
