"""The timing case for `study`, and the peer group that `capm study` is timed on too."""

import numpy as np
import pandas as pd

import pandas_capm as capm
from benchmarks import pandas_study, simulated
from benchmarks.pandas_study import MARKET_NAME, RATES
from benchmarks.price_files import compute_quoted_prices
from benchmarks.timing import Case

STUDY_DESCRIPTION = "10 peers with 1,260 days of prices"


def generate_peer_group():
    """Return a peers table, and the daily returns of its peers and of the index."""
    returns, market = simulated.generate_returns(1260, 10, missing_fraction=0)
    debts = np.linspace(100, 900, returns.shape[1]).round()
    peers = pd.DataFrame({"debt": debts, "equity": 2000, "tax": 0.25}, returns.columns)
    return peers.rename_axis("asset"), returns.assign(**{MARKET_NAME: market})


def generate_study_cases():
    peers, returns = generate_peer_group()
    prices = compute_quoted_prices(returns)

    def compute_pandas_wacc():
        return pandas_study.compute_wacc(peers, pandas_study.compute_weekly_returns(prices))

    yield Case(
        f"`study`, {STUDY_DESCRIPTION}",
        lambda: capm.study(peers, prices, MARKET_NAME, **RATES).wacc,
        {"pandas": compute_pandas_wacc},
        target_speedup=2,
        backend_name="numpy",
        is_published=True,
    )
