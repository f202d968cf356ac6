"""The options that all readers accept."""

from collections.abc import Callable
from typing import NamedTuple, TypedDict

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError


class ReadOptions(TypedDict, total=False):
    """The location and the format of the data. Sheets and tables are numbered from 1."""

    sheet: str | int | None
    cells: str | None
    table: str | int | None
    asset: str | None
    dayfirst: bool | None
    decimal: str | None
    encoding: str | None
    refresh: bool


class DownloadOptions(NamedTuple):
    """How a remote address is fetched."""

    refresh: bool = False  # whether to bypass the cache
    # Shows a line of progress. Without it, a download of many symbols shows its own bar.
    on_status: Callable[[str], object] | None = None


def check_option_names(options: ReadOptions) -> None:
    """Raise an error if `options` has a key that `ReadOptions` does not define."""
    valid_names = ReadOptions.__optional_keys__
    for name in options:
        if name not in valid_names:
            raise CapmError(f"there is no option {name!r}.", suggest_names(name, valid_names))
