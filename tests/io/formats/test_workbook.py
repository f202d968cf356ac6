"""Tests of the workbook formats."""

import datetime as dt
import struct
import zipfile

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from pyopenvba import ExcelFile

from pandas_capm import read_prices
from tests.support.diagnostics import expect_error
from tests.support.programs import convert_with_libreoffice
from tests.support.sample_files import (
    PRICES,
    assert_frame_values,
    to_rows,
    write_csv,
    write_workbook,
)


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["xls", "ods"])
def test_xls_and_ods_saved_by_libreoffice_are_read(extension, tmp_path):
    sheets = {"One": to_rows(PRICES[["AAA", "BBB"]]), "Two": to_rows(PRICES[["CCC", "DDD"]])}
    assert_frame_values(
        read_prices(
            convert_with_libreoffice(write_workbook(tmp_path / "a.xlsx", sheets), extension)
        ),
        PRICES,
    )


def test_text_file_with_workbook_extension_is_read(tmp_path):
    assert_frame_values(read_prices(write_csv(tmp_path / "a.xls", to_rows(PRICES))), PRICES)


def replace_archive_member(source, target, name, transform):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(
                member, transform(old.read(member)) if member == name else old.read(member)
            )
    return target


def write_xlsb(tmp_path, rows):
    """Write an .xlsb file of numbers, with the records that its specification defines."""

    def encode_record(kind, data=b""):
        number = bytes([kind & 127 | 128, kind >> 7]) if kind > 127 else bytes([kind])
        return number + bytes([len(data)]) + data

    last_column = max(column for cells in rows.values() for column in cells)
    records = [
        encode_record(129),
        encode_record(148, struct.pack("<4I", 0, max(rows), 0, last_column)),
    ]
    records.append(encode_record(145))
    for row, cells in rows.items():
        records.append(encode_record(0, struct.pack("<I", row) + bytes(13)))
        records += [
            encode_record(5, struct.pack("<IId", index, 0, value)) for index, value in cells.items()
        ]
    sheet = b"".join([*records, encode_record(146), encode_record(130)])
    ExcelFile.create_new(blank := tmp_path / "blank.xlsb").close()
    return replace_archive_member(
        blank, tmp_path / "AAA.xlsb", "xl/worksheets/sheet1.bin", lambda _: sheet
    )


def test_xlsb_is_read_and_its_extent_is_checked(tmp_path):
    serials = (date.toordinal() - 693594 for date in PRICES.index)
    rows = {index: {0: date, 1: PRICES["AAA"].iloc[index]} for index, date in enumerate(serials)}
    assert_frame_values(read_prices(write_xlsb(tmp_path, rows)), PRICES["AAA"])
    with expect_error(contains=["A1:XFD1048576"]):
        read_prices(write_xlsb(tmp_path, rows | {1048575: {16383: 1.0}}))


@pytest.mark.parametrize("has_date_format", [False, True])
def test_1904_date_system_is_applied(has_date_format, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.epoch = CALENDAR_MAC_1904
    header, *rows = to_rows(PRICES)
    workbook.active.append(header)
    for date, *values in rows:
        workbook.active.append(
            [date if has_date_format else (date - dt.datetime(1904, 1, 1)).days, *values]
        )
    workbook.save(tmp_path / "a.xlsx")
    assert_frame_values(read_prices(tmp_path / "a.xlsx"), PRICES)


def test_missing_corrupt_and_unsupported_files_raise_errors(tmp_path):
    files = {
        "a.xlsx": (b"PK\x03\x04 cut short", "not a readable workbook"),
        "a.xls": (b"\xd0\xcf\x11\xe0 cut short", "not a readable workbook"),
        "b.xls": (b"<html><table>", "web page"),
        "a.zip": (b"PK\x03\x04", "Unpack"),
    }
    for name, (content, message) in files.items():
        (tmp_path / name).write_bytes(content)
        with expect_error(contains=[name, message]):
            read_prices(tmp_path / name)
    with expect_error(contains=["absent.csv", "cannot be opened"]):
        read_prices(tmp_path / "absent.csv")
