"""The first call in a new process, with default settings and an empty compile cache.

Each call is timed in a separate process, after the imports and after its data have been built.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import empyrical
import numpy as np

from benchmarks import peers, simulated
from benchmarks.timing import DEFAULT_MAX_REJECTED_SHARE, Case, run_python
from pandas_capm import CapmWarning
from tests.support.data import PANELS, read_panel_prices

PROCESS_COUNT = 7
OUR_NAME = "pandas-capm"


def _build_beta_calls(row_count, asset_count, freq):
    returns, market = simulated.generate_returns(row_count, asset_count, freq=freq)
    return {
        OUR_NAME: lambda: returns.capm.beta(market),
        "NumPy": lambda: peers.compute_numpy_beta(returns, market),
    }


def _build_rolling_calls():
    returns, market = simulated.generate_returns(1260, 1000)
    return {
        OUR_NAME: lambda: returns.capm.rolling(252, 126).beta(market),
        **peers.build_pandas_rolling_calls(returns, market, 252, 126),
    }


def _build_hedging_calls():
    returns, market = simulated.generate_returns(1260, 1000)
    return {
        OUR_NAME: lambda: returns.capm.rolling(252, 126).hedged_returns(market),
        "pandas": lambda: peers.compute_pandas_hedged_returns(returns, market, 252, 126),
    }


def _build_real_hedging_calls():
    prices, market_prices = read_panel_prices(PANELS[0])
    prices = prices.copy()  # This joins the columns into one block, which is faster for both.

    def run_pandas():
        returns, market = (table / table.shift() - 1 for table in (prices, market_prices))
        return peers.compute_pandas_hedged_returns(returns, market, 252, 252).iloc[1:]

    windows = prices.capm.rolling(252, 252)
    return {
        OUR_NAME: lambda: windows.hedged_returns(market_prices, units="prices"),
        "pandas": run_pandas,
    }


def _build_series_calls():
    returns, market = simulated.generate_returns(60, 1, missing_fraction=0, freq="ME")
    stock = returns.iloc[:, 0]
    return {
        OUR_NAME: lambda: stock.capm.beta(market),
        "empyrical": lambda: empyrical.beta(stock, market),
    }


class _Workload(NamedTuple):
    """`build_calls` simulates the data, and returns our call and the peers' calls by name."""

    build_calls: Callable[[], dict[str, Callable]]
    target_speedup: float
    max_rejected_share: float = DEFAULT_MAX_REJECTED_SHARE


_WORKLOADS = {
    "`beta`, 1,260 days by 1,000 assets": _Workload(
        partial(_build_beta_calls, 1260, 1000, "B"), target_speedup=0.5
    ),
    "rolling `beta`, 1,260 days by 1,000 assets": _Workload(_build_rolling_calls, target_speedup=4),
    "rolling `hedged_returns`, 1,260 days by 1,000 assets": _Workload(
        _build_hedging_calls, target_speedup=2
    ),
    "rolling `hedged_returns`, 12 years of 591 real stocks' prices": _Workload(
        _build_real_hedging_calls, target_speedup=2, max_rejected_share=0.01
    ),
    "`beta`, 60 months by 20,000 assets": _Workload(
        partial(_build_beta_calls, 60, 20_000, "ME"), target_speedup=0.4
    ),
    "`beta`, one 60-row Series": _Workload(_build_series_calls, target_speedup=1.5),
}


class FirstCallCase(Case):
    """A case whose calls are each timed once per process."""

    def measure_times(self):
        seconds = [
            [self._measure_in_new_process(name) for name in (OUR_NAME, *self.peer_calls)]
            for _ in range(PROCESS_COUNT)
        ]
        return np.min(seconds, axis=0).tolist()

    def _measure_in_new_process(self, call_name):
        return float(run_python("-m", "benchmarks.first_calls", self.label, call_name))


def generate_first_call_cases():
    for label, workload in _WORKLOADS.items():
        calls = workload.build_calls()
        our_call = calls.pop(OUR_NAME)
        yield FirstCallCase(
            label,
            our_call,
            calls,
            target_speedup=workload.target_speedup,
            backend_name="numpy",
            max_rejected_share=workload.max_rejected_share,
            is_published=True,
        )


def print_first_call_seconds(label, call_name):
    """Time one call of one workload. This is the entry point of the child process."""
    warnings.simplefilter("ignore", CapmWarning)
    call = _WORKLOADS[label].build_calls()[call_name]
    start = time.perf_counter()
    call()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    print_first_call_seconds(*sys.argv[1:])
