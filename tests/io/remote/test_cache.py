"""The cache of replies."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest

import pandas_capm as capm
from pandas_capm.io.remote.cache import fetch_cached, get_cache_directory
from tests.support.downloads import PRICES


def fetch_value(value, *, refresh=False):
    """Return the cached value, or else download `value`."""
    return fetch_cached("test", "AAA", lambda: value, refresh=refresh).payload


def test_reply_is_reused_with_its_retrieval_time():
    first_reply = fetch_cached("test", "AAA", lambda: [1.5], refresh=False)
    assert fetch_cached("test", "AAA", lambda: [2.5], refresh=False) == first_reply


def test_refresh_replaces_the_entry():
    assert [fetch_value(1), fetch_value(2, refresh=True), fetch_value(3)] == [1, 2, 2]


@pytest.mark.parametrize("day_count", [-2, 2])
def test_entry_of_another_day_is_ignored(day_count, cache_directory):
    fetch_value(1)
    (path,) = cache_directory.iterdir()
    header, body = path.read_text().splitlines()
    time = (datetime.now(UTC) + timedelta(day_count)).isoformat()
    path.write_bytes(
        f"{json.dumps(json.loads(header) | {'retrieval_time': time})}\n{body}".encode()
    )
    assert fetch_value(2) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"\xff\0",
        lambda data: b"[]\n1",
        lambda data: data[:-1],
        lambda data: data[:-1] + b"9",
        lambda data: data.replace(b'"version": ', b'"version": 9'),
    ],
)
def test_damaged_entry_is_replaced(damage, cache_directory):
    fetch_value(1234)
    (path,) = cache_directory.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [fetch_value(2), fetch_value(3)] == [2, 2]


def test_directory_that_cannot_be_created_disables_the_cache(cache_directory):
    cache_directory.touch()
    assert [fetch_value(1), fetch_value(2)] == [1, 2]


@pytest.mark.parametrize("method", ["touch", "write_bytes", "replace"])
def test_failed_write_keeps_the_old_entry(method, cache_directory):
    fetch_value(1)
    with mock.patch.object(Path, method, side_effect=PermissionError):
        assert fetch_value(2, refresh=True) == 2
    assert fetch_value(3) == 1
    assert len(list(cache_directory.iterdir())) == 1


def test_failed_refresh_raises_and_keeps_the_old_entry():
    fetch_value(1)
    with pytest.raises(capm.CapmError):
        fetch_cached("test", "AAA", mock.Mock(side_effect=capm.CapmError("no.", "")), refresh=True)
    assert fetch_value(2) == 1


def test_default_directory_is_in_the_users_cache(monkeypatch):
    monkeypatch.delenv("CAPM_CACHE_DIR")
    assert "pandas-capm" in get_cache_directory().parts


def test_special_characters_give_distinct_portable_names(yahoo, cache_directory):
    symbols = ["^GSPC", "GSPC", "CL=F", "M&M.NS", "BRK-B", "BRK.B", "CON", "A."]
    for index, symbol in enumerate(symbols):
        yahoo.add_chart(symbol, PRICES["AAA"][:20] * 0 + index + 1)
    for _ in range(2):
        assert capm.read_prices(f"yahoo:{','.join(symbols)}").iloc[0].tolist() == [*range(1, 9)]
    assert yahoo.list_requested_symbols() == symbols
    names = {path.name.lower() for path in cache_directory.iterdir()}
    assert len(names) == len(symbols)
    assert all(re.fullmatch(r"yahoo-[\w.%-]+\.jsonl", name) for name in names)
