"""Addresses of files and cells, such as `book.xlsx::Sheet!A5:F300`."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeGuard, TypeVar

from pandas_capm.errors import CapmError

FilePath = str | os.PathLike[str]
FileSource = FilePath | IO[bytes] | IO[str]
_Source = TypeVar("_Source", bound=FileSource)

DOWNLOAD_ADVICE = (
    "To download data, write an address without spaces, such as yahoo:MSFT,SPY, fred:DGS10 or ecb:."
)

# Excel keeps a hidden lock file with this prefix beside each open workbook.
_LOCK_FILE_PREFIX = "~$"
_UNNAMED_FILE_NAME = "data"
_RANGE_PATTERN = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})?:\$?([A-Z]{1,3})\$?(\d{1,7})?", re.I)
_REMOTE_PREFIX_PATTERN = re.compile(r"(yahoo|fred|french|ecb):(?!:)", re.IGNORECASE)
_MAX_DISPLAYED_SYMBOLS = 4
_UNBOUNDED_LINE = 10**9
_LETTER_COUNT = 26


def is_file_object(value: object) -> TypeGuard[IO[Any]]:
    """Return whether `value` is an open binary or text file."""
    return not isinstance(value, str | os.PathLike) and callable(getattr(value, "read", None))


def is_remote_address(value: object) -> TypeGuard[str]:
    """Return whether `value` is a string with a vendor's prefix. Nothing else uses the network."""
    return isinstance(value, str) and _REMOTE_PREFIX_PATTERN.match(value) is not None


def shorten_remote_address(address: str) -> str:
    """Return a remote address without its selector, and with only its first few symbols."""
    symbols = remove_selector(address).split(",")
    if len(symbols) <= _MAX_DISPLAYED_SYMBOLS:
        return ",".join(symbols)
    hidden_count = len(symbols) - _MAX_DISPLAYED_SYMBOLS
    return f"{','.join(symbols[:_MAX_DISPLAYED_SYMBOLS])} and {hidden_count:,} more"


def format_file_name(address: FileSource) -> str:
    """Return the name of an address in messages, without its directory and its selector."""
    if is_remote_address(address):
        return shorten_remote_address(address)
    path, _ = split_address(address)
    return path.name or str(path)


def split_address(address: FileSource) -> tuple[Path, str]:
    """Split an address into the file's path and the selector, which is the text after `::`.

    A file object has no selector, and its path serves only to name it.
    """
    if isinstance(address, str | os.PathLike):
        path, _, selector = os.fspath(address).partition("::")
        return expand_home_directory(path), selector.strip()
    name = getattr(address, "name", None)  # It can also be a file descriptor.
    return Path(name if name and isinstance(name, str | os.PathLike) else _UNNAMED_FILE_NAME), ""


def expand_home_directory(path: FilePath) -> Path:
    """Expand a leading `~` or `~user` directory. An unknown user or a file name is unchanged."""
    path = Path(path)
    if len(path.parts) > 1:
        with suppress(RuntimeError, ValueError):
            return path.expanduser()
    return path


def is_lock_file(path: Path) -> bool:
    """Return whether `path` has the name of one of Excel's lock files."""
    return path.name.startswith(_LOCK_FILE_PREFIX)


def remove_lock_files(addresses: Sequence[_Source]) -> list[_Source]:
    """Remove each lock file whose workbook is also listed, as after a shell expands `*.xlsx`."""
    paths = [split_address(address)[0] for address in addresses]
    lock_paths = {path.parent / f"{_LOCK_FILE_PREFIX}{path.name}" for path in paths}
    pairs = zip(addresses, paths, strict=True)
    return [address for address, path in pairs if path not in lock_paths]


def remove_selector(address: str) -> str:
    """Return the path of an address exactly as it was written."""
    return address.partition("::")[0]


@contextmanager
def add_filename_to_errors(address: FileSource) -> Iterator[None]:
    """Prefix the file's name to any `CapmError` in the context, and convert a `MemoryError`."""
    try:
        with convert_memory_errors():
            yield
    except CapmError as error:
        raise error.add_prefix(f"{format_file_name(address).rstrip(':')}: ") from None


@contextmanager
def convert_memory_errors() -> Iterator[None]:
    """Convert a `MemoryError` to a `CapmError`."""
    try:
        yield
    except MemoryError:
        raise CapmError(
            "the data do not fit in the available memory.",
            "Use a file with fewer rows or columns, or close other programs.",
        ) from None


@functools.cache
def format_column_letters(column_index: int) -> str:
    """Convert a zero-based column index to its letters: 0 is A, and 26 is AA."""
    quotient, remainder = divmod(column_index, _LETTER_COUNT)
    prefix = format_column_letters(quotient - 1) if quotient > 0 else ""
    return prefix + chr(ord("A") + remainder)


def parse_column_letters(letters: str) -> int:
    """Convert a column's letters to its zero-based index."""
    column_number = 0
    for letter in letters.upper():
        column_number = _LETTER_COUNT * column_number + ord(letter) - ord("A") + 1
    return column_number - 1


class CellRange(NamedTuple):
    """A rectangle of cells that includes its edges. Lines count from 1, and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> CellRange | None:
        """Parse a range such as "A5:F300" or "A:F". Return None for any other text."""
        match = _RANGE_PATTERN.fullmatch(text.strip())
        if match is None:
            return None
        left, right = sorted(map(parse_column_letters, match.group(1, 3)))
        top, bottom = sorted((int(match[2] or 1), int(match[4] or _UNBOUNDED_LINE)))
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        first_cell = f"{format_column_letters(self.left)}{self.top}"
        last_cell = f"{format_column_letters(self.right)}{self.bottom}"
        return first_cell if first_cell == last_cell else f"{first_cell}:{last_cell}"

    def overlaps(self, other: CellRange) -> bool:
        """Return whether the two ranges share a cell."""
        shares_line = self.top <= other.bottom and other.top <= self.bottom
        return shares_line and self.left <= other.right and other.left <= self.right

    def transpose(self) -> CellRange:
        """Return the range with its lines and columns exchanged."""
        return CellRange(self.left + 1, self.top - 1, self.right + 1, self.bottom - 1)
