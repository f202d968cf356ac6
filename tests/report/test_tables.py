"""Tables that are written in bulk must have the cells that XlsxWriter writes one by one."""

import math
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from xlsxwriter.worksheet import Worksheet

from pandas_capm.report.buffered_worksheet import BufferedWorksheet
from pandas_capm.report.tables import Column, StreamingWorksheet
from pandas_capm.report.writer import WorkbookWriter

NUMERIC_COLUMNS = [
    Column(np.array([1.5, math.nan, -1e-20, 12345678901234567.0]), ("0.00",)),
    Column([]),
    Column([0.1, math.nan, 3.0], ("0%",), ['=IF(A2<2,0.1,"a"&"b")', '=IF(A3>0,1,"")', ""]),
]
TEXT_COLUMN = Column(["=A1", "<r>text</r>"], ("left",))


def write_example(path, columns, temp_directory):
    """Write `columns` between two other rows, and return the sheet's cells with their formats."""
    book = WorkbookWriter(path, temp_directory=temp_directory)
    sheet = book.add_sheet("Table")
    book.write_header(sheet, 0, ["Header"])
    book.write_table(sheet, 1, columns)
    book.write_number(sheet, 5, 0, 7, "bold")
    book.close()
    return [
        (cell.coordinate, cell.value, cell.data_type, cell.number_format, cell.font.color)
        for data_only in (False, True)
        for row in openpyxl.load_workbook(path, data_only=data_only)["Table"].iter_rows()
        for cell in row
    ]


@pytest.mark.parametrize("columns", [NUMERIC_COLUMNS, [TEXT_COLUMN, *NUMERIC_COLUMNS]])
def test_streamed_table_equals_the_table_written_in_memory(columns, tmp_path):
    streamed_cells = write_example(tmp_path / "streamed.xlsx", columns, str(tmp_path))
    assert streamed_cells == write_example(tmp_path / "in_memory.xlsx", columns, None)


def test_buffered_table_has_the_xml_that_xlsxwriter_writes(tmp_path, monkeypatch):
    def read_sheet_xml(path):
        write_example(path, NUMERIC_COLUMNS, None)
        with zipfile.ZipFile(path) as archive:
            return archive.read("xl/worksheets/sheet1.xml")

    assert BufferedWorksheet().can_store(NUMERIC_COLUMNS)
    buffered_xml = read_sheet_xml(tmp_path / "buffered.xlsx")
    monkeypatch.setattr(BufferedWorksheet, "can_store", lambda *_: False)
    monkeypatch.setattr(BufferedWorksheet, "_write_cell", Worksheet._write_cell)
    assert buffered_xml == read_sheet_xml(tmp_path / "unbuffered.xlsx")


def test_streamed_rows_are_unique_and_in_order(tmp_path):
    path = tmp_path / "streamed.xlsx"
    write_example(path, NUMERIC_COLUMNS, str(tmp_path))
    with zipfile.ZipFile(path) as archive:
        xml = archive.read("xl/worksheets/sheet1.xml").decode()
    assert re.findall(r'<row r="(\d+)"', xml) == ["1", "2", "3", "4", "5", "6"]
    assert '<dimension ref="A1:C6"/>' in xml


def test_installed_xlsxwriter_supports_streaming(tmp_path):
    book = WorkbookWriter(tmp_path / "streamed.xlsx", temp_directory=str(tmp_path))
    sheet = book.add_sheet("Table")
    assert isinstance(sheet, StreamingWorksheet)
    assert sheet.can_stream_table(1, NUMERIC_COLUMNS)
    book.close()
