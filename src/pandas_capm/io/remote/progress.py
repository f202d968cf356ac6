"""Fetch several symbols in turn, with a progress bar, and report all the failures at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from pandas_capm.errors import CapmError
from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.remote.failures import SymbolError

_Result = TypeVar("_Result")

_MIN_SYMBOLS_FOR_BAR = 5
_BAR_WIDTH = 20
_MAX_LISTED_FAILURES = 10


def fetch_each(
    symbols: Sequence[str], fetch: Callable[[str], _Result], options: DownloadOptions
) -> dict[str, _Result]:
    """Return each symbol's result. After an unknown symbol, the others are still fetched."""
    results, errors = {}, []
    for symbol in _track_symbols(symbols, options.on_status):
        try:
            results[symbol] = fetch(symbol)
        except SymbolError as error:
            errors.append(error)
    if errors:
        problems = [error.problem for error in errors[:_MAX_LISTED_FAILURES]]
        if len(errors) > _MAX_LISTED_FAILURES:
            problems.append(f"{len(errors) - _MAX_LISTED_FAILURES:,} more symbols failed.")
        raise CapmError(" ".join(problems), errors[0].advice)
    return results


def _track_symbols(
    symbols: Sequence[str], on_status: Callable[[str], object] | None
) -> Iterable[str]:
    if on_status is not None:
        return _report_status(symbols, on_status)
    if len(symbols) < _MIN_SYMBOLS_FOR_BAR:
        return symbols

    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        return symbols
    return track(symbols, "Downloading", console=console, transient=True)


def _report_status(symbols: Sequence[str], on_status: Callable[[str], object]) -> Iterator[str]:
    """Yield `symbols`, and draw the bar in the caller's own status line."""
    for index, symbol in enumerate(symbols):
        status = f"Downloading {symbol}"
        if len(symbols) >= _MIN_SYMBOLS_FOR_BAR:
            bar = ("#" * (_BAR_WIDTH * index // len(symbols))).ljust(_BAR_WIDTH, "-")
            status = f"[{bar}] {index}/{len(symbols)} {status}"
        on_status(status)
        yield symbol
