"""A cost of capital in plain pandas, which is the peer of `study` and `capm study`.

Run `python -m benchmarks.pandas_study PEERS OUTPUT PRICES...` to read one file per series and save
the result with its returns. This module imports only pandas, since its startup is timed.
"""

import sys
from pathlib import Path

import pandas as pd

MARKET_NAME = "INDEX"
RATES = {"rf_annual": 0.04, "premium": 0.05, "cost_of_debt": 0.06}
_WEEK_COUNT = 104


def compute_weekly_returns(prices):
    """Return two years of returns between Fridays, without an incomplete last week."""
    closes = prices.resample("W-FRI").last().loc[: prices.index[-1]]
    return closes.pct_change(fill_method=None).tail(_WEEK_COUNT)


def compute_wacc(peers, returns):
    """Unlever each peer's beta, and relever their median at the median leverage and tax rate."""
    asset_returns = returns[peers.index]
    masked_market = (0 * asset_returns).add(returns[MARKET_NAME], axis=0)
    deviations = masked_market - masked_market.mean()
    betas = (deviations * asset_returns).sum() / (deviations**2).sum()

    ratios = peers["debt"] / peers["equity"]
    unlevered_beta = (betas / (1 + (1 - peers["tax"]) * ratios)).median()
    ratio, tax_rate = ratios.median(), peers["tax"].median()
    beta = unlevered_beta * (1 + (1 - tax_rate) * ratio)
    cost_of_equity = RATES["rf_annual"] + beta * RATES["premium"]
    return (cost_of_equity + ratio * (1 - tax_rate) * RATES["cost_of_debt"]) / (1 + ratio)


def main():
    peers_path, output_path, *price_paths = sys.argv[1:]
    closes_by_name = {
        Path(path).stem: pd.read_csv(path, index_col=0, parse_dates=True)["Adj Close"]
        for path in price_paths
    }
    returns = compute_weekly_returns(pd.DataFrame(closes_by_name))
    wacc = compute_wacc(pd.read_csv(peers_path, index_col=0), returns)
    with pd.ExcelWriter(output_path) as writer:
        pd.Series({"wacc": wacc}).to_excel(writer, sheet_name="WACC")
        returns.to_excel(writer, sheet_name="Returns")


if __name__ == "__main__":
    main()
