"""Read the sheets of .xlsx, .xlsm, .xlsb, .ods and .xls workbooks.

The parser libraries are imported on first use, so that reading a text file does not load them.
"""

from __future__ import annotations

import io
import posixpath
import zipfile
from dataclasses import replace
from typing import Any, Protocol
from xml.etree import ElementTree

from pandas_capm.io.formats import size_limits
from pandas_capm.io.formats.file_content import ZIP_SIGNATURE, convert_parser_errors
from pandas_capm.io.formats.formula_cells import find_uncalculated_cells
from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.timeseries.parsing import EPOCH_1904, EXCEL_EPOCH

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MAX_XLS_DATE_SERIAL = 1e6
_REPAIR_ADVICE = "Remove its password, or open it in Excel and save it as .xlsx."


class Workbook(Protocol):
    """A workbook whose sheets are loaded on demand."""

    sheet_visibility: dict[str, bool]  # by sheet name, in the workbook's order

    def load_sheet(self, name: str) -> Sheet:
        """Read the cells of a sheet."""


def open_workbook(data: bytes) -> Workbook | None:
    """Open a workbook, or return None if `data` is text, which some vendors name .xls."""
    with convert_parser_errors("workbook", _REPAIR_ADVICE):
        if data.startswith(ZIP_SIGNATURE):
            return _ZippedWorkbook(data)
        if data.startswith(_COMPOUND_FILE_SIGNATURE):
            return _XlsWorkbook(data)
    return None


class _ZippedWorkbook:
    """An .xlsx, .xlsm, .xlsb or .ods workbook, read with calamine."""

    def __init__(self, data: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._archive = archive = zipfile.ZipFile(io.BytesIO(data))
        size_limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        self._sheet_paths: dict[str, str] = {}  # empty unless the sheets are XML
        self._epoch = EXCEL_EPOCH
        self._is_calculated_on_load = False
        if "xl/workbook.xml" in archive.namelist():
            workbook_xml = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            self._sheet_paths = _read_sheet_paths(archive, workbook_xml)
            self._epoch = EPOCH_1904 if _read_flag(workbook_xml, "date1904") else EXCEL_EPOCH
            self._is_calculated_on_load = _read_flag(workbook_xml, "fullCalcOnLoad")
        else:
            _check_ods_and_xlsb_extents(archive)
        self._workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.sheet_visibility = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def load_sheet(self, name: str) -> Sheet:
        from python_calamine import CellError

        with convert_parser_errors("workbook", _REPAIR_ADVICE):
            uncalculated_cells = self._scan_sheet_xml(name) if self._sheet_paths else frozenset()
            sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
        first_row, first_column = origin = sheet.start or (0, 0)
        for line, column_index in uncalculated_cells:  # Remove XlsxWriter's placeholders.
            row, column = line - 1 - first_row, column_index - first_column
            if 0 <= row < len(rows) and 0 <= column < len(rows[row]):
                rows[row][column] = None
        cells = Sheet.from_rows(
            rows, name=name, epoch=self._epoch, origin=origin, error_type=CellError
        )
        return replace(cells, uncalculated_cells=uncalculated_cells)

    def _scan_sheet_xml(self, name: str) -> frozenset[tuple[int, int]]:
        """Check the size of an .xlsx sheet, and return its uncalculated cells."""
        sheet_xml = self._archive.read(self._sheet_paths[name])
        size_limits.check_sheet_extent(size_limits.measure_xlsx_extent(io.BytesIO(sheet_xml)), name)
        return find_uncalculated_cells(sheet_xml, is_calculated_on_load=self._is_calculated_on_load)


def _read_sheet_paths(
    archive: zipfile.ZipFile, workbook_xml: ElementTree.Element
) -> dict[str, str]:
    """Map each sheet's name to the path of its XML in the archive."""
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {
        relationship.get("Id"): posixpath.join("/xl", relationship.get("Target", ""))
        for relationship in relationships
    }
    paths = {}
    for sheet in workbook_xml.iterfind("{*}sheets/{*}sheet"):
        relationship_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        paths[sheet.get("name", "")] = posixpath.normpath(targets[relationship_id]).lstrip("/")
    return paths


def _read_flag(workbook_xml: ElementTree.Element, name: str) -> bool:
    """Return whether a boolean property of the workbook is set."""
    return any(properties.get(name) in ("1", "true") for properties in workbook_xml)


def _check_ods_and_xlsb_extents(archive: zipfile.ZipFile) -> None:
    for member in archive.infolist():
        if member.filename == "content.xml":
            for extent in size_limits.measure_ods_extents(archive.open(member)):
                size_limits.check_sheet_extent(extent)
        elif posixpath.dirname(member.filename) == "xl/worksheets":
            extent = size_limits.measure_xlsb_extent(archive.open(member), member.file_size)
            size_limits.check_sheet_extent(extent)


class _XlsWorkbook:
    """An .xls workbook, read with xlrd because calamine rejects some, such as MSCI's."""

    def __init__(self, data: bytes) -> None:
        import xlrd

        self._workbook = xlrd.open_workbook(
            file_contents=data, ragged_rows=True, logfile=io.StringIO()
        )
        self.sheet_visibility = {
            sheet.name: not sheet.visibility for sheet in self._workbook.sheets()
        }

    def load_sheet(self, name: str) -> Sheet:
        sheet = self._workbook.sheet_by_name(name)
        rows = [[self._convert_cell(cell) for cell in row] for row in sheet.get_rows()]
        extent = size_limits.SheetExtent(len(rows), sheet.ncols, sum(map(len, rows)))
        size_limits.check_sheet_extent(extent, name)
        padded_rows = [row + [None] * (sheet.ncols - len(row)) for row in rows]
        epoch = EPOCH_1904 if self._workbook.datemode else EXCEL_EPOCH
        return Sheet.from_rows(padded_rows, name=name, epoch=epoch)

    def _convert_cell(self, cell: Any) -> Any:
        import xlrd

        if cell.ctype == xlrd.XL_CELL_DATE and 1 <= cell.value < _MAX_XLS_DATE_SERIAL:
            return xlrd.xldate_as_datetime(cell.value, self._workbook.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#VALUE!")
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return None if cell.value == "" else cell.value
