"""A progress display on standard error, which is shown only on a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich import progress
from rich.console import Console

from pandas_capm.cli.formatting import sanitize_text

_MIN_FILES_FOR_BAR = 5


class ProgressDisplay:
    """A spinner and a status text, with a progress bar for the steps that can be measured."""

    def __init__(self, display: progress.Progress) -> None:
        self._display = display
        self._status_column = progress.TextColumn("{task.description}", markup=False)
        self._set_leading_columns()
        self._task_id = display.add_task("Starting", total=None)
        self._percent: int | None = None

    def set_status(self, text: str) -> None:
        """Show `text` as the current step."""
        self._display.update(self._task_id, description=sanitize_text(text))

    def set_fraction(self, fraction: float) -> None:
        """Show a bar with the completed `fraction` of the current step."""
        if self._percent is None:
            self._set_leading_columns(progress.BarColumn(), progress.TaskProgressColumn())
        percent = round(100 * fraction)
        if percent != self._percent:
            self._percent = percent
            # At 100%, Rich would stop the spinner while the file is still being saved.
            self._display.update(self._task_id, total=100, completed=min(percent, 99))

    def track_files(self, addresses: list[str]) -> Iterator[str]:
        """Yield `addresses`, and count them in a bar if there are many."""
        if len(addresses) >= _MIN_FILES_FOR_BAR:
            self._set_leading_columns(progress.BarColumn(), progress.MofNCompleteColumn())
            self._display.update(self._task_id, total=len(addresses), refresh=True)
        for address in addresses:
            yield address
            self._display.advance(self._task_id)

    def _set_leading_columns(self, *columns: progress.ProgressColumn) -> None:
        """Show `columns` before the spinner and the status text."""
        self._display.columns = (*columns, progress.SpinnerColumn("line"), self._status_column)


@contextmanager
def show_progress() -> Iterator[ProgressDisplay]:
    """Show a progress display, and erase it on exit."""
    console = Console(stderr=True)
    display = progress.Progress(console=console, transient=True)
    # Some versions of Rich print a blank line when a display stops, even a disabled one.
    with display if console.is_terminal else nullcontext():
        yield ProgressDisplay(display)
