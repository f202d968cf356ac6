"""Time a call and its peers alternately, after checking that they give the same result."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from pandas_capm.kernels import backend

ROUND_COUNT = 7
SECONDS_PER_ROUND = 0.05
MAX_SECONDS_PER_CALL = 4
_SECONDS_BY_UNIT = {"s": 1, "ms": 1e-3, "µs": 1e-6}

# Among thousands of simulated assets, our checks reject a few windows by chance.
DEFAULT_MAX_REJECTED_SHARE = 1e-4


class Measurement(NamedTuple):
    """Our best time, and the name and best time of the fastest peer."""

    our_seconds: float
    peer_name: str
    peer_seconds: float

    @property
    def speedup(self):
        return self.peer_seconds / self.our_seconds


@dataclass(frozen=True)
class Case:
    """One row of the timing table.

    Attributes
    ----------
    label : str
        Description of the operation and its input, in Markdown.
    our_call : callable
        Runs the operation with pandas-capm. Like the peers' calls, it takes no arguments.
    peer_calls : dict of str to callable
        The calls to compare with, by name.
    target_speedup : float, optional
        The minimum acceptable value of the fastest peer's time divided by ours.
    extract_values : callable or None
        Converts our result to the array that the peers return. None skips the comparison, for a
        peer that is only a baseline.
    backend_name : {"numba", "numpy"}
        The kernel backend. Use "numpy" for inputs that are too small ever to be compiled.
    max_rejected_share : float
        The share of the values that our checks may make NaN where a peer has a number.
    is_published : bool
        Whether docs/methodology/speed.md includes the row.
    """

    label: str
    our_call: Callable
    peer_calls: dict[str, Callable]
    _: KW_ONLY
    target_speedup: float | None = None
    extract_values: Callable | None = np.asarray
    backend_name: str = "numba"
    max_rejected_share: float = DEFAULT_MAX_REJECTED_SHARE
    is_published: bool = False

    def check_results(self):
        """Run each call once, and raise AssertionError if a peer's result differs from ours."""
        backend.requested_backend = self.backend_name
        our_result = self.our_call()
        for peer_name, peer_call in self.peer_calls.items():
            peer_result = peer_call()
            if self.extract_values is not None:
                values = np.ravel(self.extract_values(our_result))
                peer_values = np.ravel(peer_result)
                is_rejected = np.isnan(values) & ~np.isnan(peer_values)
                if is_rejected.mean() < self.max_rejected_share:
                    values = np.where(is_rejected, peer_values, values)
                np.testing.assert_allclose(
                    values,
                    peer_values,
                    rtol=1e-6,
                    atol=1e-8,
                    err_msg=f"{peer_name} gives a different result for {self.label}",
                )

    def measure_times(self):
        """Return our seconds, and then each peer's."""
        return measure_best_times([self.our_call, *self.peer_calls.values()], self.backend_name)

    def measure_speedup(self):
        """Check the results, time the calls, and return a `Measurement`."""
        self.check_results()
        our_seconds, *peer_seconds = self.measure_times()
        fastest_peer_name = list(self.peer_calls)[np.argmin(peer_seconds)]
        return Measurement(our_seconds, fastest_peer_name, min(peer_seconds))


def measure_best_times(calls, backend_name="numba"):
    """Return each call's best time. The calls alternate, so system load affects them equally."""
    backend.requested_backend = backend_name
    best_seconds = [np.inf] * len(calls)
    total_seconds = [0.0] * len(calls)
    for call in calls:
        call()
    gc.collect()
    for _ in range(ROUND_COUNT):
        for index, call in enumerate(calls):
            if total_seconds[index] > MAX_SECONDS_PER_CALL:
                continue
            call_count = 0
            start = time.perf_counter()
            while (elapsed := time.perf_counter() - start) < SECONDS_PER_ROUND:
                call()
                call_count += 1
            best_seconds[index] = min(best_seconds[index], elapsed / call_count)
            total_seconds[index] += elapsed
    return best_seconds


def run_python(*arguments):
    """Run Python with the default backend and an empty compile cache, and return its output."""
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory, "CAPM_BACKEND": "auto"}
        # An installed package has cached bytecode.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [sys.executable, *arguments]
        process = subprocess.run(command, env=environment, capture_output=True, text=True)
    if process.returncode != 0:
        raise RuntimeError(f"{command} exited with status {process.returncode}:\n{process.stderr}")
    return process.stdout


def format_seconds(seconds):
    """Format a duration in s, ms or µs, with one decimal if the number is below 10."""
    unit = next((unit for unit, size in _SECONDS_BY_UNIT.items() if seconds >= size), "µs")
    value = seconds / _SECONDS_BY_UNIT[unit]
    decimal_count = 1 if value < 10 else 0
    return f"{value:.{decimal_count}f} {unit}"
