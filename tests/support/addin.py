"""Run the add-in's VBA code in pyOpenVBA's interpreter, on its object model of Excel.

The interpreter cannot call a DLL. On Windows, those calls are forwarded to `RealDll`. Elsewhere
they go to `FakeDll`, which calls the server's function in this process.
"""

import sys
from pathlib import Path

from pyopenvba import ExcelFile
from pyopenvba.apps.excel import Application, ExcelApplication, Workbook
from pyopenvba.interpreter import (
    EMPTY,
    MISSING,
    VBAArray,
    VBAErrorValue,
    VBAInt,
    VBAObject,
    method,
)
from pyopenvba.interpreter._objects import MemberSpec

from pandas_capm.excel.addin import server
from pandas_capm.excel.cells import ERROR_NUMBERS

ERROR_CODES_BY_NUMBER = {number: code for code, number in ERROR_NUMBERS.items()}
# pywin32 reads an error value as a signed 32-bit HRESULT: this offset plus the error's number.
COM_ERROR_OFFSET = 0x800A0000 - 2**32
# These procedures replace the add-in's Declare statements.
_DLL_ADAPTER_SOURCE = """
Private dll As Object
Sub BindDll(dllObject)
    Set dll = dllObject
End Sub
Function StrPtr(text)
    StrPtr = text
End Function
Function LoadLibraryExW(fileName, reserved, flags)
    LoadLibraryExW = dll.LoadLibrary(fileName, flags)
End Function
Function XLPyDLLActivateAuto(ByRef result, ByVal commandLine As String, ByVal mode As Long) As Long
    result = dll.StartServer(commandLine, mode)
    If result = "" Then Set result = dll Else XLPyDLLActivateAuto = -1
End Function
"""


class ExcelError(str):
    """An error value in a cell. It is not equal to text with the same characters."""

    def __eq__(self, other):
        return isinstance(other, ExcelError) and str.__eq__(self, other)

    __hash__ = str.__hash__


def _add_property(vba_class, name, getter):
    """Add a read-only property that pyOpenVBA's object model lacks."""
    vba_class.vba_add_member(MemberSpec(name=name, kind="property", getter=getter))


_add_property(Application, "Caller", lambda application: application.calling_cell)
_add_property(Workbook, "Date1904", lambda workbook: getattr(workbook, "uses_1904_dates", False))


class FakeDll(VBAObject):
    """An in-process replacement for xlwings' DLL and server, with pywin32's type conversions.

    On Windows the same tests use `RealDll`, which verifies these conversions.
    """

    def __init__(self):
        self.commands = []
        self.last_request = None

    @method
    def LoadLibrary(self, path, flags):
        """Return a nonzero handle, as LoadLibraryExW does on success."""
        return VBAInt(1, "Long")

    @method
    def StartServer(self, command, mode):
        """Record the command, and return the error message, which is empty on success."""
        self.commands.append(command)
        return ""

    @method
    def CallUDF(self, module_name, function_name, request):
        """Call the server's function, and convert its response to a VBA array."""
        self.last_request = request
        function = getattr(sys.modules[module_name], function_name)
        error_count, grid = function(*_to_pywin32_value(request))
        cells = [
            VBAInt(cell, "Long") if isinstance(cell, int) else cell
            for column in zip(*grid, strict=True)
            for cell in column
        ]
        vba_grid = VBAArray([(0, len(grid) - 1), (0, len(grid[0]) - 1)], items=cells)
        return VBAArray([(0, 1)], items=[VBAInt(error_count, "Long"), vba_grid])


def create_dll():
    """Return the real DLL on Windows, and a `FakeDll` elsewhere."""
    if sys.platform != "win32":
        return FakeDll()
    from tests.support.real_dll import RealDll

    return RealDll()


class SimulatedExcel:
    """An Excel application with the add-in loaded. `workbook` is the one that methods use."""

    def __init__(self, addin_path: Path, dll):
        self.app = ExcelApplication()
        self.dll = dll
        self.workbook = self.app.add_workbook()
        with ExcelFile(addin_path) as addin:
            for name, kind in (("PythonServer", "class"), ("Runtime", "standard")):
                module = self.app.add_module(addin.get_module(name), name=name, kind=kind)
                module.parsed.declares.clear()
            self.app.add_module(addin.get_module("Module1"), name="Module1")
        self.app.add_module(_DLL_ADAPTER_SOURCE, name="DllAdapter")
        self.app.run("BindDll", dll)

    def get_range(self, address, workbook=None):
        """Return the range at `address`, which may start with a sheet name."""
        sheet_name, _, cell_address = address.rpartition("!")
        sheet = self.app.sheet(sheet_name or 1, workbook=workbook or self.workbook).sheet
        return sheet.vba_get("Range", [cell_address])

    def write_rows(self, address, rows, workbook=None):
        """Write `rows` with their first cell at `address`, and return their range."""
        target = self.get_range(address, workbook).vba_get("Resize", [len(rows), len(rows[0])])
        target.vba_set("Value2", to_vba_array(rows))
        return target

    def call_function(self, name, *arguments, address="Z1"):
        """Evaluate a formula in the cell at `address`. An argument of None is omitted."""
        cell = self.get_range(address)
        self.app.application.calling_cell = cell
        vba_arguments = [MISSING if value is None else _to_vba_value(value) for value in arguments]
        # In this object model a cell's formula is its value, and the formula is part of the cell's
        # key. The second call therefore records its error under the final key.
        for _ in range(2):
            result = self.app.interpreter.run(name, vba_arguments)
            cell.vba_set("Value2", result.items[0] if isinstance(result, VBAArray) else result)
        return _to_python_result(result)


def to_vba_array(rows):
    """Convert a list of rows to a 1-based VBA array, which is stored in column-major order."""
    cells = [_to_vba_value(cell) for column in zip(*rows, strict=True) for cell in column]
    return VBAArray([(1, len(rows)), (1, len(rows[0]))], items=cells)


def _to_vba_value(value):
    if isinstance(value, ExcelError):
        return VBAErrorValue(ERROR_NUMBERS[str(value)])
    return EMPTY if value is None else value


def _to_pywin32_value(value):
    """Convert a VBA value to the Python object that pywin32 passes to the server."""
    if isinstance(value, VBAArray):
        items = tuple(map(_to_pywin32_value, value.items))
        return items if value.dimensions == 1 else tuple(_split_rows(value, items))
    if isinstance(value, VBAErrorValue):
        return COM_ERROR_OFFSET + value.number
    if value is MISSING:
        return server.OMITTED_ARGUMENT
    return None if value is EMPTY else value


def _to_python_result(value):
    """Convert a VBA function's result to a scalar or a list of rows."""
    if isinstance(value, VBAArray):
        return _split_rows(value, list(map(_to_python_result, value.items)))
    if isinstance(value, VBAErrorValue):
        return ExcelError(ERROR_CODES_BY_NUMBER[value.number])
    return value


def _split_rows(array, items):
    """Split `items`, which are in the column-major order of `array`, into rows."""
    first_row, last_row = array.bounds[0]
    row_count = last_row - first_row + 1
    return [items[row_index::row_count] for row_index in range(row_count)]
