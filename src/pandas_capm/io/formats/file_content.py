"""Read the bytes of a path or a file object, and unpack them if they are compressed."""

from __future__ import annotations

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from pandas_capm.errors import CapmError
from pandas_capm.io.address import (
    DOWNLOAD_ADVICE,
    FileSource,
    is_file_object,
    is_lock_file,
    split_address,
)
from pandas_capm.io.formats import size_limits
from pandas_capm.io.skipped_items import format_list

ZIP_SIGNATURE = b"PK\x03\x04"
_EMPTY_ZIP_SIGNATURE = b"PK\x05\x06"
_GZIP_SIGNATURE = b"\x1f\x8b"
_TEXT_EXTENSIONS = (".csv", ".tsv", ".txt")
_WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
FILE_EXTENSIONS = (*_TEXT_EXTENSIONS, *_WORKBOOK_EXTENSIONS, ".parquet", ".gz", ".zip")
_UNSUPPORTED_EXTENSIONS = (".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".pdf", ".numbers")
_SYMBOL_PATTERN = re.compile(r"[\w^&=,-]+(\.[A-Z]{1,2})?")  # such as MSFT, ^GSPC or BP.L
_CHUNK_BYTES = 1 << 20
# The parts by which a workbook differs from other zip archives.
_WORKBOOK_MEMBER_PATTERN = re.compile(r"xl/.*|content\.xml|\[Content_Types\]\.xml")
# Directories, documentation, and the files that operating systems and Excel add.
_IGNORED_MEMBER_PATTERN = re.compile(
    r"/$|(^|/)(__MACOSX/|\.[^./]|~\$|(readme|license|thumbs|desktop)(\.\w+)?$)", re.IGNORECASE
)


class FileContent(NamedTuple):
    """The unpacked bytes of a file."""

    name: str  # the file's name without ".gz", or the name of the archive's member
    data: bytes
    is_decoded: bool = False  # whether it is from a text file object, and therefore UTF-8


def read_content(address: FileSource) -> FileContent:
    """Read and unpack a file. A path such as `prices.zip/AAPL.csv` denotes an archive's member."""
    path, _ = split_address(address)
    member_name = None
    try:
        if is_file_object(address):
            content = _read_stream(address, path.name)
        else:
            _check_file_name(path)
            path, member_name = _split_member_name(path)
            content = _read_path(path)
    except (OSError, ValueError) as error:
        if isinstance(error, CapmError):
            raise
        reason = getattr(error, "strerror", None) or error
        advice = "Open it in binary mode." if is_file_object(address) else "Check its path."
        if isinstance(error, FileNotFoundError) and _SYMBOL_PATTERN.fullmatch(str(path)):
            advice += f" {DOWNLOAD_ADVICE}"
        raise CapmError(f"the file cannot be opened ({reason}).", advice) from None

    with convert_parser_errors("archive", "Unpack it yourself, or download it again."):
        content = _unpack_gzip(_unpack_zip(content, member_name))
    if not content.data:
        advice = "Rewind it with seek(0)." if is_file_object(address) else "Save or download it."
        raise CapmError("the file is empty.", advice)
    return content


@contextmanager
def convert_parser_errors(format_name: str, advice: str) -> Iterator[None]:
    """Convert any failure of a parser library to a `CapmError`."""
    try:
        yield
    except (CapmError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine's Rust code is not an Exception.
        reason = " ".join(str(error).split())[:100]
        raise CapmError(f"the file is not a readable {format_name} ({reason}).", advice) from None


def _check_file_name(path: Path) -> None:
    if is_lock_file(path):
        raise CapmError(
            "this is the lock file that Excel creates for an open workbook, and it has no data.",
            f"Pass {path.name[2:]} instead.",
        )
    if path.is_dir():
        raise CapmError("this is a directory.", "Pass the files in it.")
    if path.suffix.lower() in _UNSUPPORTED_EXTENSIONS:
        raise CapmError(
            f"{path.suffix} files are not supported.", "Unpack or save it as .csv or .xlsx."
        )


def _split_member_name(path: Path) -> tuple[Path, str | None]:
    """Return the archive that `path` passes through and the member's name, or `path` and None."""
    for parent in path.parents:
        if parent.suffix.lower() == ".zip" and parent.is_file():
            return parent, path.relative_to(parent).as_posix()
    return path, None


def _read_path(path: Path) -> FileContent:
    byte_count = path.stat().st_size  # It is 0 for a pipe.
    size_limits.check_file_size(byte_count)
    with path.open("rb") as file:
        return _read_stream(file, path.name, max(byte_count, _CHUNK_BYTES))


def _read_stream(
    stream: IO[Any] | gzip.GzipFile, name: str, first_chunk_bytes: int = _CHUNK_BYTES
) -> FileContent:
    """Read to the end of a binary or text stream, and stop as soon as it exceeds the limit."""
    chunk = stream.read(first_chunk_bytes)
    is_text = isinstance(chunk, str)
    # `BytesIO` copies neither its initial value nor its result.
    buffer = io.BytesIO(chunk.encode() if isinstance(chunk, str) else chunk)
    buffer.seek(0, io.SEEK_END)
    while chunk:
        size_limits.check_file_size(buffer.tell())
        if chunk := stream.read(_CHUNK_BYTES):
            buffer.write(chunk.encode() if isinstance(chunk, str) else chunk)
    return FileContent(name, buffer.getvalue(), is_text)


def _unpack_gzip(content: FileContent) -> FileContent:
    content = content._replace(name=re.sub(r"(?i)(?<=.)\.gz$", "", content.name))
    if not content.data.startswith(_GZIP_SIGNATURE):
        return content
    return _read_stream(gzip.GzipFile(fileobj=io.BytesIO(content.data)), content.name)


def _unpack_zip(content: FileContent, member_name: str | None) -> FileContent:
    """Return the requested member, or else the only table. Any other content is unchanged."""
    if member_name is None and (
        not content.data.startswith((ZIP_SIGNATURE, _EMPTY_ZIP_SIGNATURE))
        or content.name.lower().endswith(_WORKBOOK_EXTENSIONS)
    ):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content.data))
    if any(map(_WORKBOOK_MEMBER_PATTERN.fullmatch, archive.namelist())):
        return content
    member = archive.getinfo(_choose_member(archive.namelist(), member_name, content.name))
    size_limits.check_file_size(member.file_size)
    # With any other method, `zipfile` does not limit the size of an unpacked chunk.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CapmError(
            f"{member.filename!r} is not compressed with the Deflate method.",
            "Unpack the archive with another program.",
        )
    with archive.open(member.filename) as file:
        return _read_stream(file, PurePosixPath(member.filename).name)


def _choose_member(all_names: list[str], requested_name: str | None, archive_name: str) -> str:
    if requested_name in all_names:
        return requested_name
    names = [name for name in all_names if not _IGNORED_MEMBER_PATTERN.search(name)]
    names = [name for name in names if name.lower().endswith(FILE_EXTENSIONS)] or names
    if not names:
        raise CapmError("the archive has no table.", "Pass a text file or a workbook.")
    if requested_name is None and len(names) == 1:
        return names[0]
    problem = "several files" if requested_name is None else f"no file {requested_name!r}"
    raise CapmError(
        f"the archive has {problem}. It contains {format_list(map(repr, names))}.",
        f"Append one name to the archive's path, as in {archive_name}/{names[0]}.",
    )
