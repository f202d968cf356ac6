"""Timing cases for betas and summaries, on tables of different sizes and layouts."""

from dataclasses import replace
from functools import partial
from operator import itemgetter

import empyrical
import numpy as np
import pandas as pd
import polars as pl
from scipy import stats

import pandas_capm as capm
from benchmarks import peers, simulated
from benchmarks.timing import Case

WINDOW = 252
MIN_OBS = 126
HALFLIFE = 126
# Exponentially weighted and multi-factor betas are compared on only these rows, where every asset
# has a long history.
COMPARED_ROWS = slice(-2000, None)


def _build_beta_case(description, returns, market, target_speedup=2, is_published=False):
    return Case(
        f"`beta`, {description}",
        lambda: returns.capm.beta(market),
        peers.build_array_beta_calls(returns, market),
        target_speedup=target_speedup,
        is_published=is_published,
    )


def _build_rolling_case(
    description, returns, market, window=WINDOW, target_speedup=2, is_published=False
):
    min_obs = window // 2
    return Case(
        f"rolling `beta`, {description}",
        lambda: returns.capm.rolling(window, min_obs).beta(market),
        {"numbagg": lambda: peers.compute_numbagg_rolling_beta(returns, market, window, min_obs)},
        target_speedup=target_speedup,
        is_published=is_published,
    )


def _build_rolling_factor_case(returns, market):
    factors = simulated.generate_factors(market)
    polars_table = pl.from_pandas(pd.concat([returns, market, factors], axis=1))

    def run_polars_ols():
        betas = peers.compute_polars_ols_rolling_beta(
            polars_table, returns.columns, WINDOW, MIN_OBS
        )
        return betas[COMPARED_ROWS]

    return Case(
        "rolling `beta`, three factors",
        lambda: returns.capm.rolling(WINDOW, MIN_OBS).beta(market, factors=factors),
        {"polars-ols": run_polars_ols},
        target_speedup=10,
        extract_values=itemgetter(COMPARED_ROWS),
        is_published=True,
    )


def _build_ewm_case(returns, market):
    def run_numbagg():
        return peers.compute_numbagg_ewm_beta(returns, market, HALFLIFE)[COMPARED_ROWS]

    return Case(
        "exponentially weighted `beta`",
        lambda: returns.capm.ewm(HALFLIFE).beta(market),
        {"numbagg": run_numbagg},
        target_speedup=2,
        extract_values=itemgetter(COMPARED_ROWS),
    )


def generate_wide_table_cases():
    returns, market = simulated.generate_returns()
    yield _build_beta_case(
        "5,040 days by 2,000 assets", returns, market, target_speedup=5, is_published=True
    )
    yield _build_rolling_case(
        "252-day window", returns, market, target_speedup=2.3, is_published=True
    )
    yield Case(
        "`summary`, Newey-West",
        lambda: returns.capm.summary(market, cov="newey-west"),
        {"statsmodels": lambda: peers.compute_statsmodels_newey_west_errors(returns, market)},
        target_speedup=20,
        extract_values=itemgetter("beta_se"),
        is_published=True,
    )
    yield _build_rolling_factor_case(returns, market)
    yield _build_ewm_case(returns, market)


def generate_long_table_cases():
    sorted_table = simulated.build_long_table(*simulated.generate_returns())
    tables = {
        "sorted by asset": sorted_table,
        "string identifiers": sorted_table.assign(id="S" + sorted_table["id"].astype(str)),
        "sorted by date": sorted_table.sort_values("date", kind="stable", ignore_index=True),
        "shuffled rows": simulated.shuffle_rows(sorted_table).reset_index(drop=True),
    }
    for description, table in tables.items():
        panel = table.capm.panel("id", "date", "ret")
        polars_table = pl.from_pandas(table)
        is_published = description != "string identifiers"
        yield Case(
            f"panel `beta`, {description}",
            panel.beta,
            {"Polars": partial(peers.compute_polars_panel_beta, polars_table)},
            target_speedup=2,
            is_published=is_published,
        )
        polars_rolling_call = partial(
            peers.compute_polars_panel_rolling_beta,
            polars_table,
            WINDOW,
            MIN_OBS,
            is_in_date_order=description != "shuffled rows",
        )
        yield Case(
            f"panel rolling `beta`, {description}",
            panel.rolling(WINDOW, MIN_OBS).beta,
            {"Polars": polars_rolling_call},
            target_speedup=2,
            is_published=is_published,
        )


def generate_other_shape_cases():
    """Yield cases for other memory layouts, many missing values and extreme aspect ratios."""
    returns, market = simulated.generate_returns(3000, 1500)
    row_major_returns = pd.DataFrame(
        np.ascontiguousarray(returns), returns.index, returns.columns, copy=False
    )
    fragmented_returns = pd.concat([column.copy() for _, column in returns.items()], axis=1)
    yield _build_beta_case("row-major layout", row_major_returns, market)
    yield _build_beta_case("one pandas block per column", fragmented_returns, market)
    yield _build_beta_case("Arrow dtypes", returns.astype("float64[pyarrow]"), market)
    yield _build_beta_case(
        "shuffled rows", simulated.shuffle_rows(returns), simulated.shuffle_rows(market)
    )

    incomplete_data = simulated.generate_returns(3000, 1500, missing_fraction=0.3)
    yield _build_beta_case("30% missing values", *incomplete_data)
    yield _build_rolling_case("30% missing values", *incomplete_data)
    yield _build_rolling_case("row-major layout", row_major_returns, market)

    monthly_data = simulated.generate_returns(60, 20_000, freq="ME")
    yield _build_beta_case(
        "60 months by 20,000 assets", *monthly_data, target_speedup=1, is_published=True
    )
    yield _build_rolling_case(
        "36-month window, 60 months by 20,000 assets", *monthly_data, window=36
    )

    minute_data = simulated.generate_returns(1_000_000, 1, freq="min")
    yield _build_beta_case(
        "1,000,000 minutes of one asset", *minute_data, target_speedup=1, is_published=True
    )
    yield _build_rolling_case("1,000,000 minutes of one asset", *minute_data)


def _generate_single_series_cases():
    returns, market = simulated.generate_returns(60, 1, missing_fraction=0, freq="ME")
    stock = returns.iloc[:, 0]
    yield Case(
        "`beta`, one 60-row Series",
        lambda: stock.capm.beta(market),
        {"empyrical": lambda: empyrical.beta(stock, market)},
        target_speedup=1.5,
        is_published=True,
    )
    yield Case(
        "`summary`, one 60-row Series",
        lambda: stock.capm.summary(market),
        {"statsmodels": lambda: peers.compute_statsmodels_summary(stock, market)},
        target_speedup=2,
        extract_values=itemgetter("beta_se"),
    )
    x = market.to_numpy()
    y = stock.to_numpy()
    yield Case(
        "`ols_fit`, 60 rows",
        lambda: capm.ols_fit(x, y)[1],
        {"SciPy": lambda: stats.linregress(x, y).slope, "NumPy": lambda: np.polyfit(x, y, 1)[0]},
        target_speedup=2,
    )


def _generate_ten_asset_cases():
    returns, market = simulated.generate_returns(1260, 10)
    yield Case(
        "`beta`, 1,260 days by 10 assets",
        lambda: returns.capm.beta(market),
        peers.build_pandas_beta_calls(returns, market),
        target_speedup=2,
        is_published=True,
    )
    yield Case(
        "rolling `beta`, 1,260 days by 10 assets",
        lambda: returns.capm.rolling(WINDOW, MIN_OBS).beta(market),
        peers.build_pandas_rolling_calls(returns, market, WINDOW, MIN_OBS),
        target_speedup=2,
        is_published=True,
    )
    yield _build_beta_case(
        "1,260 days by 10 assets, against array functions", returns, market, target_speedup=None
    )


def generate_small_call_cases():
    """Yield the cases whose inputs are too small ever to be compiled."""
    for case in (*_generate_single_series_cases(), *_generate_ten_asset_cases()):
        yield replace(case, backend_name="numpy")
