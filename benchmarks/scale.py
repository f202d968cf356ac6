"""Measure how time and peak memory grow with the size of the input.

Run on Linux: python -m benchmarks.scale. It prints the figures in docs/methodology/speed.md.
"""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import pandas_capm  # noqa: F401
from benchmarks import simulated
from benchmarks.timing import format_seconds, measure_best_times

BYTES_PER_MEGABYTE = 1e6
HISTORY_BETA = 1.2


class Workload(NamedTuple):
    """A call without arguments, and the table that it reads."""

    label: str
    input_table: pd.DataFrame
    call: Callable


class CallProfile(NamedTuple):
    """`peak_bytes` is the peak resident memory during the call, less that before it."""

    result: pd.Series | pd.DataFrame
    seconds: float
    peak_bytes: int


def read_process_memory(field_name):
    """Return a memory field of /proc/self/status, in bytes."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.search(rf"{field_name}:\s*(\d+)", status)[1])


def count_bytes(table):
    return np.sum(table.memory_usage(index=False))


def format_megabytes(byte_count):
    return f"{byte_count / BYTES_PER_MEGABYTE:,.0f} MB"


def measure_time_and_memory(call):
    """Run `call` once, and return its `CallProfile`."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Return free heap memory to the operating system.
    Path("/proc/self/clear_refs").write_text("5")  # Reset the peak, VmHWM.
    initial_bytes = read_process_memory("VmRSS")
    start = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - start
    return CallProfile(result, seconds, read_process_memory("VmHWM") - initial_bytes)


def generate_workloads(row_count):
    # Bypass the cache, so that the memory is released afterwards.
    returns, market = simulated.generate_returns.__wrapped__(row_count, 2000)
    factors = simulated.generate_factors(market)
    sorted_table = simulated.build_long_table(returns, market)
    shuffled_table = simulated.shuffle_rows(sorted_table).reset_index(drop=True)
    windows = returns.capm.rolling(252, 126)
    wide_calls = {
        "`beta`": lambda: returns.capm.beta(market),
        "`summary`, Newey-West": lambda: returns.capm.summary(market, cov="newey-west"),
        "rolling `beta`": lambda: windows.beta(market),
        "rolling `beta`, three factors": lambda: windows.beta(market, factors=factors),
    }
    for label, call in wide_calls.items():
        yield Workload(label, returns, call)
    for row_order, table in {"sorted": sorted_table, "shuffled": shuffled_table}.items():
        panel = table.capm.panel("id", "date", "ret")
        yield Workload(f"panel `beta`, {row_order}", table, panel.beta)
        yield Workload(f"panel rolling `beta`, {row_order}", table, panel.rolling(252, 126).beta)


def print_scaling_table(row_count=2520):
    """Print each workload's memory use, and its time ratio for ten times as many rows."""
    print("| Operation | Input | Output | Memory | Time for ten times the rows |")
    print("|---|--:|--:|--:|--:|")
    small_workloads = generate_workloads(row_count)
    large_workloads = generate_workloads(10 * row_count)
    for small, large in zip(small_workloads, large_workloads, strict=True):
        small_seconds, large_seconds = measure_best_times([small.call, large.call])
        profile = measure_time_and_memory(small.call)
        cells = [
            small.label,
            format_megabytes(count_bytes(small.input_table)),
            format_megabytes(count_bytes(profile.result)),
            format_megabytes(profile.peak_bytes),
            f"{large_seconds / small_seconds:.1f}x",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def simulate_us_history(asset_count=26_000, day_count=25_000, row_count=100_000_000):
    """Simulate a sorted daily panel of about the size of all US stock history."""
    rng = np.random.default_rng(0)
    history_lengths = rng.multinomial(row_count, rng.dirichlet(np.full(asset_count, 8)))
    first_day_indices = rng.integers(0, day_count - history_lengths)
    first_row_indices = history_lengths.cumsum() - history_lengths
    row_offsets = first_row_indices - first_day_indices
    day_indices = np.arange(row_count) - np.repeat(row_offsets, history_lengths)
    market = rng.normal(0.0004, 0.011, day_count)[day_indices]
    columns = {
        "id": np.repeat(np.arange(asset_count), history_lengths),
        "date": pd.bdate_range("1926-01-01", periods=day_count)[day_indices],
        "ret": HISTORY_BETA * market + rng.normal(0, 0.02, row_count),
        "mkt": market,
    }
    return pd.DataFrame(columns, copy=False)


def print_history_profiles(table):
    """Print the time and memory of monthly rolling fits to a table from `simulate_us_history`."""
    windows = table.capm.panel("id", "date", "ret").rolling("12M", step="M")
    print(f"\n{len(table):,} rows, {format_megabytes(count_bytes(table))}")
    for method in (windows.beta, windows.summary):
        result, seconds, peak_bytes = measure_time_and_memory(method)
        betas = result["beta"] if result.ndim == 2 else result
        assert abs(betas.mean() - HISTORY_BETA) < 0.001
        print(
            f"{method.__name__}: {len(result):,} rows, {format_seconds(seconds)}, "
            f"+{format_megabytes(peak_bytes)}"
        )


def main():
    print_scaling_table()
    print_history_profiles(simulate_us_history())


if __name__ == "__main__":
    main()
