"""The same calculations in other libraries, each written to be fast and correct with NaN.

A correct beta uses the market's variance on only the dates where the asset has a return.
"""

import empyrical
import numbagg
import numpy as np
import pandas as pd
import polars as pl
import polars_ols
import statsmodels.api as sm


def compute_numpy_beta(returns, market):
    y = returns.to_numpy(float, na_value=np.nan)
    x = market.to_numpy()
    is_observed = ~np.isnan(y)
    powers_of_x = np.stack([np.ones_like(x), x, x * x])
    count, sum_x, sum_xx = powers_of_x @ is_observed.astype(float)
    sum_y, sum_xy = powers_of_x[:2] @ np.where(is_observed, y, 0)
    return (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x)


def _build_polars_beta_expression(return_column):
    market_variance = pl.col("mkt").filter(pl.col(return_column).is_not_null()).var()
    return pl.cov(return_column, "mkt") / market_variance


def build_array_beta_calls(returns, market):
    """Return the peers that compute an array of betas.

    The conversion to a Polars frame is not timed. The other peers start from pandas objects.
    """
    polars_table = pl.from_pandas(pd.concat([returns, market], axis=1))
    expressions = [_build_polars_beta_expression(name) for name in returns]
    return {
        "empyrical": lambda: empyrical.beta_aligned(
            returns.to_numpy(float, na_value=np.nan), market.to_numpy()
        ),
        "NumPy": lambda: compute_numpy_beta(returns, market),
        "Polars": lambda: polars_table.select(expressions).to_numpy(),
    }


def build_pandas_beta_calls(returns, market):
    """Return the peers that take and return pandas objects."""
    return {
        "pandas": lambda: returns.apply(lambda y: y.cov(market) / market[y.notna()].var()),
        "empyrical": lambda: returns.apply(empyrical.beta, args=(market,)),
    }


def _mask_market(returns, market):
    """Return a table with a copy of the market for each asset, which is NaN wherever it is."""
    # Multiplying by zero is the usual way in pandas to copy each asset's NaN to the market.
    return (0 * returns).add(market, axis=0)


def compute_pandas_rolling_beta(returns, market, window, min_obs):
    """Compute betas from rolling means, which is faster than pandas' rolling covariance."""
    x = _mask_market(returns, market)
    mean_x, mean_y, mean_xx, mean_xy = (
        table.rolling(window, min_obs).mean() for table in (x, returns, x * x, x * returns)
    )
    return (mean_xy - mean_x * mean_y) / (mean_xx - mean_x * mean_x)


def build_pandas_rolling_calls(returns, market, window, min_obs):
    """Return the peers that compute rolling betas with pandas alone."""

    def compute_beta_from_covariance():
        covariances = returns.rolling(window, min_obs).cov(market)
        return covariances / _mask_market(returns, market).rolling(window, min_obs).var()

    return {
        "pandas, `cov`": compute_beta_from_covariance,
        "pandas": lambda: compute_pandas_rolling_beta(returns, market, window, min_obs),
    }


def compute_pandas_hedged_returns(returns, market, window, min_obs):
    betas = compute_pandas_rolling_beta(returns, market, window, min_obs)
    return returns - betas.shift().mul(market, axis=0)


def compute_numpy_hedged_returns(returns, market, betas):
    """Hedge each return with the previous row of the array `betas`."""
    hedged_returns = np.empty_like(betas)
    hedged_returns[0] = np.nan
    np.multiply(betas[:-1], market.to_numpy()[1:, None], out=hedged_returns[1:])
    return np.subtract(returns.to_numpy(), hedged_returns, out=hedged_returns)


def _build_masked_arrays(returns, market):
    """Return `y` and `x` with one row per asset. `x` is NaN wherever `y` is."""
    y = returns.to_numpy().T
    return y, np.where(np.isnan(y), np.nan, market.to_numpy())


def compute_numbagg_rolling_beta(returns, market, window, min_obs):
    y, x = _build_masked_arrays(returns, market)
    betas = numbagg.move_cov(y, x, window=window, min_count=min_obs)
    betas /= numbagg.move_var(x, window=window, min_count=min_obs)
    return betas.T


def compute_numbagg_ewm_beta(returns, market, halflife):
    y, x = _build_masked_arrays(returns, market)
    alpha = 1 - 0.5 ** (1 / halflife)
    return (numbagg.move_exp_nancov(y, x, alpha=alpha) / numbagg.move_exp_nanvar(x, alpha=alpha)).T


def compute_statsmodels_newey_west_errors(returns, market):
    """Return the Newey-West standard error of each asset's beta."""
    design = sm.add_constant(market.to_numpy())
    standard_errors = []
    for y in returns.to_numpy().T:
        is_observed = ~np.isnan(y)
        lag_count = int(4 * (is_observed.sum() / 100) ** (2 / 9))
        fit = sm.OLS(y[is_observed], design[is_observed]).fit(
            cov_type="HAC", cov_kwds={"maxlags": lag_count, "use_correction": True}
        )
        standard_errors.append(fit.bse[1])
    return standard_errors


def compute_statsmodels_summary(stock, market):
    """Build a table comparable to `summary`, and return the standard error of beta from it."""
    fit = sm.OLS(stock, sm.add_constant(market), missing="drop").fit()
    table = fit.conf_int().assign(estimate=fit.params, se=fit.bse, t=fit.tvalues, p=fit.pvalues)
    return table.assign(r2=fit.rsquared)["se"].iloc[1]


def compute_polars_ols_rolling_beta(table, asset_names, window, min_obs):
    """Return rolling market betas from a Polars frame of the assets, "mkt", "SMB" and "HML"."""
    rolling_options = polars_ols.RollingKwargs(
        window_size=window, min_periods=min_obs, null_policy="drop_window"
    )
    expressions = []
    for asset_name in asset_names:
        coefficients = polars_ols.compute_rolling_least_squares(
            asset_name,
            "mkt",
            "SMB",
            "HML",
            add_intercept=True,
            mode="coefficients",
            rolling_kwargs=rolling_options,
        )
        expressions.append(coefficients.struct.field("mkt").alias(asset_name))
    return table.select(expressions).to_numpy()


def compute_polars_panel_beta(table):
    betas = table.group_by("id").agg(beta=_build_polars_beta_expression("ret"))
    return betas.sort("id")["beta"].to_numpy()


def compute_polars_panel_rolling_beta(table, window, min_obs, *, is_in_date_order):
    """Return a beta for each row. `is_in_date_order` refers to the rows of each asset."""
    window_options = {"window_size": window, "min_samples": min_obs}
    masked_market = pl.when(pl.col("ret").is_not_null()).then(pl.col("mkt"))
    covariance = pl.rolling_cov("ret", "masked_market", **window_options)
    beta = covariance / pl.col("masked_market").rolling_var(**window_options)
    beta_by_asset = beta.over("id", order_by=None if is_in_date_order else "date")
    betas = table.with_columns(masked_market=masked_market).select(beta_by_asset)
    return betas.to_series().to_numpy()
