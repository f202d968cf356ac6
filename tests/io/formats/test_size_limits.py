"""Tests of the limits on a file's size and on its empty cells."""

import tracemalloc
import zipfile

import openpyxl
import pytest

from pandas_capm import read_prices
from pandas_capm.io.formats import size_limits
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, assert_frame_values, to_rows, write_workbook

VALID_TEXT = "Date,Close\n2024-03-12,10\n2024-03-13,11\n"


def test_size_limits_are_checked_before_parsing(tmp_path, monkeypatch):
    monkeypatch.setattr(size_limits, "MAX_UNPACKED_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 20_000)
    (tmp_path / "a.csv").write_text(VALID_TEXT + "," * 20_000 + "1\n" + "x\n" * 20_000)
    for name, message in {"a.xlsx": "20,000 bytes", "a.csv": "20,001 columns"}.items():
        with expect_error(contains=[name, message]):
            read_prices(tmp_path / name)
    monkeypatch.setattr(size_limits, "MAX_FILE_BYTES", 10)
    with expect_error(contains=["1 GiB"]):
        read_prices(tmp_path / "a.csv")


def test_distant_cell_raises_error_only_if_it_has_a_value(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", {"Data": to_rows(PRICES)})
    workbook = openpyxl.load_workbook(path)
    for cell in ("XFD5", "XFD1048576"):
        workbook["Data"][cell].number_format = "0.00"
    workbook.save(path)
    assert_frame_values(read_prices(path), PRICES)
    workbook["Data"]["XFD1048576"] = 1
    workbook.save(path)
    with expect_error(contains=["'Data'", "A1:XFD1048576"]):
        read_prices(path)


def test_repeated_ods_row_counts_toward_the_limit(tmp_path):
    row = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        'table:number-columns-repeated="16000" office:value-type="float" office:value="1"/>'
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="a">{row}')
    with expect_error(contains=["A1:WQJ1000000"]):
        read_prices(tmp_path / "a.ods")


@pytest.mark.parametrize("blank", ["", "," * 2000])
def test_blank_lines_under_many_columns_use_little_memory(blank, tmp_path):
    lines = ["Date" + "".join(f",S{index}" for index in range(2000))]
    lines += [f"2024-03-{date}" + f",{date}.5" * 2000 for date in (12, 13, 14)]
    (path := tmp_path / "a.csv").write_text(
        "\n".join(lines + [blank] * (2000 if blank else 60_000))
    )
    tracemalloc.start()
    shape, peak = read_prices(path).shape, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert shape == (3, 2000)
    assert peak < 10 * path.stat().st_size + 10_000_000
