"""A simulated peer group, and a reference study computed with pandas and statsmodels only."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from tests.support.data import as_prices, simulate_returns

RATES = {"rf_annual": 0.03, "premium": 0.055, "cost_of_debt": 0.05}
WEEKLY_WINDOW = 104


def simulate_peer_group(seed=0, peer_count=5, day_count=1100):
    """Return a peers table, the peers' daily prices and the daily prices of the index."""
    returns, market = simulate_returns(day_count, peer_count, seed=seed)
    rng = np.random.default_rng(seed)
    financials = {
        "debt": rng.uniform(0, 80, peer_count),
        "cash": rng.uniform(0, 20, peer_count),
        "equity": rng.uniform(50, 150, peer_count),
        "tax": rng.uniform(0.1, 0.35, peer_count),
    }
    peers = pd.DataFrame(financials, returns.columns).round(2)
    return peers, as_prices(returns), as_prices(market)


def compute_weekly_returns(prices, as_of=None):
    """Return the returns of the last 104 complete weeks that end on or before `as_of`."""
    prices = prices[:as_of]
    closes = prices.resample("W-FRI").last()[: prices.index[-1]]
    return closes.pct_change(fill_method=None).tail(WEEKLY_WINDOW)


def fit_reference_ols(y, x):
    """Regress `y` on a constant and `x` with statsmodels, dropping missing values."""
    return sm.OLS(y, sm.add_constant(x), missing="drop").fit()


def compute_reference_summary(peers, returns, market, adjust=(1, 0), **options):
    """Return the expected values of `Study.summary` by row, and the standard error as "se".

    `peers` has one row per included peer. `adjust` is the slope and the intercept of a linear
    adjustment of the raw betas, and `options` are numeric or string options of `study`.
    """
    slope, intercept = adjust
    debt_beta, ratios = options.get("debt_beta", 0), compute_net_debt_ratios(peers)
    leverage = compute_reference_leverage(ratios, peers["tax"], options)
    betas = peers.get("beta_override", pd.Series(np.nan, peers.index)).astype(float)
    fitted_names = peers.index[betas.isna()]
    for name in fitted_names:
        betas[name] = slope * fit_reference_ols(returns[name], market).params.iloc[1] + intercept
    asset_betas = (betas + debt_beta * leverage) / (1 + leverage)

    segments = peers["segment"] if "segment_weights" in options else pd.Series("all", peers.index)
    shares = pd.Series(options.get("segment_weights", {"all": 1}))
    shares = shares / shares.sum()
    segment_betas = asset_betas.groupby(segments).agg(options.get("statistic", "median"))
    group_beta = (shares * segment_betas).sum()

    standard_error = np.nan
    if len(fitted_names):
        segments = segments[fitted_names]
        weights = segments.map(shares / segments.value_counts())
        unlevered_returns = returns[fitted_names] / (1 + leverage[fitted_names])
        portfolio = (unlevered_returns * weights).sum(axis=1, min_count=1)
        portfolio /= (unlevered_returns.notna() * weights).sum(axis=1)
        standard_error = slope * fit_reference_ols(portfolio, market).bse.iloc[1]

    target = compute_reference_target(peers)
    build_up = compute_reference_build_up(
        options.get("selected_beta", group_beta), **(target | options)
    )
    return {"group_unlevered": group_beta, "se": standard_error, **build_up}


def compute_net_debt_ratios(peers):
    """Return debt less cash, divided by equity, for each row of a peers table."""
    return (peers["debt"] - peers["cash"]) / peers["equity"]


def compute_reference_target(peers):
    """Return the defaults of the options `debt_to_equity` and `tax_rate`."""
    debt_to_equity = max(compute_net_debt_ratios(peers).median(), 0)
    return {"debt_to_equity": debt_to_equity, "tax_rate": peers["tax"].median()}


def compute_reference_leverage(debt_to_equity, tax_rate, options):
    """Return the leverage term of the formula that the option `unlever` selects."""
    factors = {"hamada": 1 - tax_rate, "harris-pringle": 1, "none": 0}
    return factors[options.get("unlever", "hamada")] * debt_to_equity


def compute_reference_build_up(asset_beta, debt_to_equity, tax_rate, **options):
    """Return the rows of `Study.summary` that follow from an unlevered beta and the rates."""
    leverage = compute_reference_leverage(debt_to_equity, tax_rate, options)
    beta = asset_beta + (asset_beta - options.get("debt_beta", 0)) * leverage
    rf = options["rf_annual"]
    premiums = [options.get(f"{kind}_premium", 0) for kind in ("size", "country", "extra")]
    cost_of_equity = rf + beta * options["premium"] + sum(premiums)
    rows = {"unlevered": asset_beta, "beta": beta, "cost_of_equity": cost_of_equity}
    rate_name = "cost_of_equity"
    if options.get("unlever") != "none":
        rate_name = "wacc"
        cost_of_debt = options.get("cost_of_debt") or rf + options["credit_spread"]
        interest = debt_to_equity * cost_of_debt
        rows["wacc"] = (cost_of_equity + interest * (1 - tax_rate)) / (1 + debt_to_equity)
        rows["vanilla_wacc"] = (cost_of_equity + interest) / (1 + debt_to_equity)
        rows["pretax_wacc"] = rows["wacc"] / (1 - tax_rate)
    if "inflation" in options:
        real_growth = (1 + rows[rate_name]) / (1 + options["inflation"])
        rows[f"real_{rate_name}"] = real_growth - 1
        if "target_inflation" in options:
            rows[f"converted_{rate_name}"] = real_growth * (1 + options["target_inflation"]) - 1
    return rows


def compute_reference_study(peers, returns, market, **options):
    """Return the expected values of `get_headline_results`. The rates default to `RATES`."""
    summary = compute_reference_summary(peers, returns, market, **(RATES | options))
    return [summary[name] for name in ("unlevered", "se", "beta", "cost_of_equity", "wacc")]


def build_supplied_peers(betas=(0.8, 1.0, 1.2), **columns):
    """Return a peers table that needs no prices. By default the peers have no debt."""
    names = [f"s{peer_index}" for peer_index in range(len(betas))]
    defaults = {"beta_override": betas, "debt": 0.0, "cash": 0.0, "equity": 100.0, "tax": 0.25}
    return pd.DataFrame(defaults | columns, names)


def build_dated_peers(peers, dates, seed=0):
    """Return a row for each peer and date, with random changes to its debt, equity and tax."""
    rng = np.random.default_rng(seed)
    rows = pd.concat([peers.assign(date=pd.Timestamp(date)) for date in dates])
    for name in ("debt", "equity", "tax"):
        rows[name] = rows[name].to_numpy() * rng.uniform(0.7, 1.3, len(rows))
    return rows.rename_axis("asset").reset_index()


def average_dated_peers(rows, as_of):
    """Return the undated table that is equivalent to `rows` for 104 weeks to a Friday."""
    known_rows = rows[rows["date"] <= as_of].sort_values("date")
    peers = known_rows.groupby("asset").last().drop(columns="date")
    start = pd.Timestamp(as_of) - pd.Timedelta(weeks=WEEKLY_WINDOW)
    window_rows = known_rows[known_rows["date"] > start]
    ratios = compute_net_debt_ratios(window_rows).groupby(window_rows["asset"]).mean()
    ratios = ratios.reindex(peers.index).fillna(compute_net_debt_ratios(peers))
    return peers.assign(debt=ratios.clip(lower=0), cash=(-ratios).clip(lower=0), equity=1.0)


def get_headline_results(study):
    """Return the unlevered beta, its standard error, the equity beta, cost of equity and WACC."""
    return [study.unlevered, study.se, study.beta, study.cost_of_equity, study.wacc]


def compute_expected_results(peers, prices, index_prices, **options):
    """Return `compute_reference_study` for daily prices and the default preset."""
    returns, market = compute_weekly_returns(prices), compute_weekly_returns(index_prices)
    return compute_reference_study(peers, returns, market, **options)


def replace_peer_value(peers, column_name, value, peer_name="s2"):
    """Return a copy of a peers table in which one cell, of any type, is replaced."""
    edited_peers = peers.astype(object)
    edited_peers.loc[peer_name, column_name] = value
    return edited_peers
