"""Keep each valid reply on disk until the end of the local day on which it was retrieved."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import platformdirs

from pandas_capm.errors import CapmError
from pandas_capm.io.atomic_write import write_atomically

_FORMAT_VERSION = 1
_SUFFIX = ".jsonl"
_PRIVATE_DIRECTORY_MODE = 0o700  # A list of peers can be confidential.


class Reply(NamedTuple):
    """Data from a vendor, and when they arrived."""

    payload: Any  # anything that JSON can represent
    retrieval_time: datetime


def get_cache_directory() -> Path:
    """Return CAPM_CACHE_DIR, or else the package's directory in the user's cache."""
    if configured_path := os.environ.get("CAPM_CACHE_DIR"):
        return Path(configured_path).expanduser()
    return platformdirs.user_cache_path("pandas-capm", appauthor=False)


def fetch_cached(kind: str, symbol: str, download: Callable[[], Any], *, refresh: bool) -> Reply:
    """Return today's cached reply, or else call `download`, which raises for an invalid one."""
    path = get_cache_directory() / f"{kind}-{quote(symbol, safe='')}{_SUFFIX}"
    reply = None if refresh else _read_reply(path)
    if reply is None:
        reply = Reply(download(), datetime.now(UTC))
        _write_reply(path, reply)
    return reply


def _read_reply(path: Path) -> Reply | None:
    """Return the stored reply, or None if it is absent, damaged or not from today."""
    with suppress(OSError, ValueError, KeyError, TypeError, OverflowError):
        header_line, _, body = path.read_bytes().partition(b"\n")
        header = json.loads(header_line)
        retrieval_time = datetime.fromisoformat(header["retrieval_time"])
        is_from_today = retrieval_time.astimezone().date() == datetime.now().date()
        if is_from_today and header == _build_header(retrieval_time, body):
            return Reply(json.loads(body), retrieval_time)
    return None


def _write_reply(path: Path, reply: Reply) -> None:
    """Store a reply. If the directory is read-only or full, the next call downloads it again."""
    body = json.dumps(reply.payload).encode()
    header_line = json.dumps(_build_header(reply.retrieval_time, body)).encode()
    with suppress(OSError, CapmError):
        path.parent.mkdir(_PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
        with write_atomically(path, _SUFFIX, force=True) as temporary_path:
            temporary_path.write_bytes(header_line + b"\n" + body)


def _build_header(retrieval_time: datetime, body: bytes) -> dict[str, Any]:
    """Return the first line of an entry. The checksum reveals damage that leaves valid JSON."""
    return {
        "version": _FORMAT_VERSION,
        "retrieval_time": retrieval_time.isoformat(),
        "checksum": zlib.crc32(body),
    }
