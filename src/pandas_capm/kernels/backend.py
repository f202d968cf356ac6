"""Choose between the NumPy and the numba version of an accumulation loop."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.kernels.parallel import run_in_parallel

BACKENDS = ("auto", "numpy", "numba")
# An input with fewer values never causes numba to be loaded, however often it is repeated.
MIN_COMPILED_VALUES = 100_000
# About what it costs to load numba and compile a simple loop that is not in its cache.
SWITCH_COST_SECONDS = 1.5

requested_backend = os.environ.get("CAPM_BACKEND", "").strip().lower() or "auto"

_Function = TypeVar("_Function", bound=Callable[..., Any])
jitable_functions: list[Callable[..., Any]] = []


def jitable(function: _Function) -> _Function:
    """Allow compiled loops to call `function`. It remains an ordinary Python function."""
    jitable_functions.append(function)
    return function


@dataclass(frozen=True)
class Buffer:
    """An argument that stands for an uninitialized array, of which each thread gets its own."""

    shape: int | tuple[int, int]
    dtype: type[np.generic] = np.float64


class Kernel:
    """A loop for numba, which is compiled once its NumPy version has cost as much as compiling.

    The loop cannot allocate arrays. It may write only to a `Buffer`, and to parameters whose names
    start with "out". It is compiled again for arguments of other types. The cost is
    estimated rather than timed, so that a script gives the same digits on every run.
    """

    def __init__(
        self,
        loop: Callable[..., None],
        numpy_nanoseconds_per_value: float,
        relative_compile_cost: float = 1,
    ) -> None:
        self._loop = loop
        self._relative_compile_cost = relative_compile_cost
        self._seconds_per_value = numpy_nanoseconds_per_value * 1e-9
        self._numpy_seconds = 0.0
        self._compiled_loop: Callable[..., None] | None = None
        parameter_names = loop.__code__.co_varnames[: loop.__code__.co_argcount]
        self._is_output = [name.startswith("out") for name in parameter_names]

    def is_selected(self, input_size: int, value_count: int | None = None) -> bool:
        """Return whether to run this loop instead of the NumPy version, whose cost is recorded.

        `value_count` is the number of values to read, if that differs from `input_size`.
        """
        if requested_backend not in BACKENDS:
            raise CapmError(
                f"the environment variable CAPM_BACKEND is {requested_backend!r}.",
                f"Set it to one of {', '.join(BACKENDS)}, or remove it.",
            )
        if requested_backend == "numpy":
            return False
        if self._compiled_loop is not None:
            return True
        if requested_backend == "auto":
            if input_size < MIN_COMPILED_VALUES:
                return False
            work = input_size if value_count is None else value_count
            self._numpy_seconds += work * self._seconds_per_value
            if self._numpy_seconds < SWITCH_COST_SECONDS * self._relative_compile_cost:
                return False
        from pandas_capm.kernels import compiler

        return compiler.is_numba_available()

    def call(self, *arguments: Any) -> None:
        """Run the loop on the calling thread. `is_selected` must have returned True."""
        self._run(self._protect_inputs(arguments))

    def run_tasks(self, task_count: int, value_count: int, *arguments: Any) -> None:
        """Run a loop whose first two parameters are a range of tasks, on several threads."""
        shared_arguments = self._protect_inputs((0, 0, *arguments))[2:]
        if self._compiled_loop is None:  # Compile before any thread starts to wait for it.
            self._run((0, 0, *shared_arguments))
        run_in_parallel(
            lambda start, stop: self._run((start, stop, *shared_arguments)), task_count, value_count
        )

    def _protect_inputs(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        """Make inputs contiguous and read-only, so that one compiled signature fits every call."""
        return tuple(
            [
                argument if is_output else _make_read_only(argument)
                for argument, is_output in zip(arguments, self._is_output, strict=True)
            ]
        )

    def _run(self, arguments: tuple[Any, ...]) -> None:
        arguments = tuple(map(_allocate_buffer, arguments))
        if self._compiled_loop is not None:
            try:
                self._compiled_loop(*arguments)
                return
            except TypeError:  # It has not run, because an argument has another type this time.
                pass
        from pandas_capm.kernels import compiler

        loop = compiler.compile_loop(self._loop, arguments, jitable_functions)
        self._compiled_loop = loop
        loop(*arguments)


def _allocate_buffer(argument: Any) -> Any:
    return np.empty(argument.shape, argument.dtype) if isinstance(argument, Buffer) else argument


def _make_read_only(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        view = np.ascontiguousarray(argument).view()
        view.setflags(write=False)
        return view
    if isinstance(argument, tuple) and hasattr(argument, "_fields"):
        return type(argument)(*map(_make_read_only, argument))
    return argument
