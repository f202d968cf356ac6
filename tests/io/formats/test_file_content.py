"""Tests of file objects, archives, and files that cannot be read."""

import contextlib
import gzip
import io
import tracemalloc
import zipfile
from unittest import mock

import numpy as np
import pytest

from pandas_capm import CapmError, read_prices
from pandas_capm.io.formats import size_limits
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, assert_frame_values, to_rows, write_workbook

CONTENT = PRICES.to_csv(lineterminator="\n").encode()
CLOSES = PRICES["AAA"].rename("Close").to_csv(lineterminator="\n").encode()


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("mode", ["rb", "r"])
def test_file_object_is_named_after_its_file_and_stays_open(mode, tmp_path):
    (tmp_path / "AAA.csv").write_bytes(CLOSES)
    with (tmp_path / "AAA.csv").open(mode) as file:
        assert_frame_values(read_prices(file), PRICES["AAA"])
        with expect_error(contains=["AAA.csv", "empty", "seek(0)"]):
            read_prices(file)
    with expect_error(contains=["closed file"]):
        read_prices(file)


def test_unnamed_file_objects(tmp_path):
    workbook = write_workbook(tmp_path / "a.xlsx", {"Data": to_rows(PRICES)}).read_bytes()
    for content in (CONTENT, workbook, gzip.compress(CONTENT), build_zip({"a.xlsx": workbook})):
        assert_frame_values(read_prices(io.BytesIO(content)), PRICES)
    text = CONTENT.decode().replace("AAA", "Itaú")
    assert read_prices(io.StringIO(text), encoding="cp1252").columns[0] == "Itaú"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("AAA.csv.gz", gzip.compress(CLOSES)),
        ("AAA.CSV.GZ", CLOSES),  # A browser can unpack a download and keep its name.
        ("x.zip", build_zip({"d/": "", "d/AAA.CSV": CLOSES, "__MACOSX/d/._AAA.CSV": "x"})),
        ("x.zip", build_zip({"AAA.txt": CLOSES, "README.txt": "x", "a.pdf": "x", "~$a.xlsx": "x"})),
        ("x.zip", build_zip({"AAA.csv.gz": gzip.compress(CLOSES), ".DS_Store": "x"})),
    ],
    ids=range(5),
)
def test_packed_file_names_the_asset(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert_frame_values(read_prices(tmp_path / name), PRICES["AAA"])


def test_one_of_several_members_is_selected_by_its_path(tmp_path):
    (tmp_path / "x.zip").write_bytes(build_zip({"d/all.csv": CONTENT, "AAA.csv": CLOSES}))
    with expect_error(contains=["several files", "'AAA.csv'", "x.zip/d/all.csv"]):
        read_prices(tmp_path / "x.zip")
    with expect_error(contains=["no file 'B.csv'"]):
        read_prices(tmp_path / "x.zip/B.csv")
    assert_frame_values(read_prices(tmp_path / "x.zip/d/all.csv"), PRICES)
    assert_frame_values(read_prices(f"{tmp_path}/x.zip/d/all.csv::AAA"), PRICES["AAA"])


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: build_zip({"a.csv": data})])
def test_unpacking_stops_at_the_size_limit(pack, monkeypatch):
    monkeypatch.setattr(size_limits, "MAX_FILE_BYTES", 1 << 20)
    file = io.BytesIO(pack(bytes(40 << 20)))
    tracemalloc.start()
    with expect_error(contains=["the limit is"]):
        read_prices(file)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 10 << 20


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv.gz", gzip.compress(b""), "empty"),
        ("a.csv.gz", gzip.compress(CONTENT)[:-20], "not a readable archive"),
        ("a.zip", build_zip({}), "no table"),
        ("a.zip", build_zip({"a.csv": CONTENT})[:-30], "not a readable archive"),
        ("~$a.xlsx", b"\x04user", "lock file"),
    ],
    ids=range(6),
)
def test_unreadable_file_raises_error(name, content, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    with expect_error(contains=[name, message]):
        read_prices(name)


@pytest.mark.parametrize("path", [".", "~no_such_user/a.csv", "a\0.csv", "a" * 5000], ids=range(4))
def test_invalid_path_raises_error(path):
    with pytest.raises(CapmError):
        read_prices(path)


def test_lock_file_beside_its_workbook_is_skipped(tmp_path):
    write_workbook(tmp_path / "a.xlsx", {"Data": to_rows(PRICES)})
    (tmp_path / "~$a.xlsx").write_bytes(b"\x04user")
    assert_frame_values(read_prices(*tmp_path.glob("*.xlsx")), PRICES)


def test_memory_error_is_converted():
    with (
        mock.patch("pandas.read_csv", side_effect=MemoryError),
        expect_error(contains=["available memory"]),
    ):
        read_prices(io.BytesIO(CONTENT))


@pytest.mark.parametrize("seed", range(40))
def test_corrupted_archive_is_read_exactly_or_rejected(seed):
    generator = np.random.default_rng(seed)
    data = bytearray(gzip.compress(CONTENT) if seed % 2 else build_zip({"a.csv": CONTENT}))
    data[generator.integers(-100, 100)] = generator.integers(256)
    with contextlib.suppress(CapmError):
        assert_frame_values(read_prices(io.BytesIO(data)), PRICES)
