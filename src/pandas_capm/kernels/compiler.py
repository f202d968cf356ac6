"""Load numba and compile loops, safely under Ctrl-C, threads and fork."""

from __future__ import annotations

import functools
import hashlib
import logging  # noqa: F401  Its fork handler must be registered before ours, to run after it.
import os
import sys
import threading
import types
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any, TypeVar

from pandas_capm.kernels.parallel import start_thread

_Result = TypeVar("_Result")
_OPTIONS = {
    "error_model": "numpy",
    # Sums may be reordered and fused, which lets them use SIMD. NaN keeps its meaning.
    "fastmath": {"reassoc", "contract"},
    # Loops allocate nothing. Without reference counting, they compile and run faster.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

_lock = threading.RLock()
_registered_functions: set[Callable[..., Any]] = set()
_compiled_loops: dict[tuple[Any, ...], Callable[..., None]] = {}

if hasattr(os, "register_at_fork"):
    # A child that is forked during a compilation would inherit numba's locks with no thread to
    # release them, so a fork waits for the compilation to finish.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@functools.cache
def is_numba_available() -> bool:
    """Import numba, and return whether it can compile."""

    def import_numba() -> bool:
        try:
            import numba.extending
        except (ImportError, OSError):  # It is absent, or does not match NumPy or the system.
            return False
        _announce_first_compilation()
        return not numba.config.DISABLE_JIT  # Interpreted loops are far slower than NumPy.

    return _run_uninterrupted(import_numba)


def compile_loop(
    loop: Callable[..., None],
    arguments: tuple[Any, ...],
    jitable_functions: Sequence[Callable[..., Any]],
) -> Callable[..., None]:
    """Return `loop` compiled for the types of `arguments`, from numba's cache if possible."""

    def compile_once() -> Callable[..., None]:
        import numba

        for function in set(jitable_functions) - _registered_functions:
            numba.extending.register_jitable(**_OPTIONS)(function)
            _registered_functions.add(function)
        signature = tuple(map(numba.typeof, arguments))
        if (loop, signature) not in _compiled_loops:  # Another thread may have compiled it.
            _compiled_loops[loop, signature] = _compile_with_cache(loop, signature)
        return _compiled_loops[loop, signature]

    return _run_uninterrupted(compile_once)


def _run_uninterrupted(function: Callable[[], _Result]) -> _Result:
    """Call `function` under the lock, on a thread of its own.

    Python raises KeyboardInterrupt only on the main thread. Ctrl-C therefore ends the wait, but
    cannot leave numba half imported or half initialized for later calls.
    """
    results: list[_Result] = []
    errors: list[Exception] = []

    def store_outcome() -> None:
        with _lock:
            try:
                results.append(function())
            except Exception as error:
                errors.append(error)

    thread = start_thread(store_outcome)
    if thread is None:
        store_outcome()
    else:
        thread.join()
    if errors:
        raise errors[0]
    return results[0]


def _compile_with_cache(
    loop: Callable[..., None], signature: tuple[Any, ...]
) -> Callable[..., None]:
    import numba

    # numba invalidates its cache only when the loop's own file changes, so the name carries a
    # digest of the files that define the functions it calls.
    versioned_loop = types.FunctionType(loop.__code__, loop.__globals__)
    versioned_loop.__qualname__ = f"{loop.__name__}_{_compute_source_digest()}"
    compiled_loop: Callable[..., None]
    try:
        compiled_loop = numba.njit(signature, cache=True, nogil=True, **_OPTIONS)(versioned_loop)
    except Exception:  # The cache is not writable, or is damaged, which can raise anything.
        with suppress(Exception):  # With no signature yet, this only empties the cache.
            numba.njit(cache=True, nogil=True, **_OPTIONS)(versioned_loop).recompile()
        compiled_loop = numba.njit(signature, nogil=True, **_OPTIONS)(versioned_loop)
    return compiled_loop


@functools.cache
def _compute_source_digest() -> str:
    sources = sorted(files(__package__).iterdir(), key=lambda source: source.name)
    content = b"".join(source.read_bytes() for source in sources if source.name.endswith(".py"))
    return hashlib.sha256(content).hexdigest()[:8]


def _announce_first_compilation() -> None:
    """In a terminal, explain the first wait. Loading from the cache raises no compile event."""
    if sys.stderr is None or not sys.stderr.isatty():
        return
    from numba.core import event

    class CompilationListener(event.Listener):  # type: ignore[misc]
        has_announced = False

        def on_start(self, compilation: Any) -> None:
            module_name = compilation.data["dispatcher"].py_func.__module__
            if not self.has_announced and module_name.startswith(__package__):
                self.has_announced = True
                message = "pandas-capm is compiling for large data, and will cache the result."
                print(message, file=sys.stderr)

        def on_end(self, compilation: Any) -> None:
            pass

    event.register("numba:compile", CompilationListener())
