"""The command that starts the add-in's Python server, and the xlwings DLL that runs it."""

from __future__ import annotations

import ctypes
import sys
from pathlib import Path
from typing import Any, NamedTuple

import xlwings

SERVER_MODULE = "pandas_capm.excel.addin.server"
# Isolated mode (-I) removes the working directory from sys.path and ignores PYTHON* variables.
INTERPRETER_FLAGS = ("-I", "-c")
# xlwings imports these if they are installed, which can double the server's startup time.
UNUSED_PACKAGES = ("matplotlib", "plotly", "polars")
# Libraries such as numba read settings from the working directory, so change it before importing.
SERVER_IMPORT_CODE = (
    "import os, sys; os.chdir(sys.prefix); "
    f"sys.modules.update(dict.fromkeys({UNUSED_PACKAGES})); "  # None makes their import fail.
    f"import {SERVER_MODULE} as server"
)
_START_IF_NOT_RUNNING = 1
_MAX_PATH_LENGTH = 32768


class LaunchSettings(NamedTuple):
    """The paths of the Python executable and of the directory that contains xlwings' DLL."""

    python_path: str
    dll_directory: str

    @classmethod
    def from_current_python(cls) -> LaunchSettings:
        """Return the settings for this environment, with pythonw.exe to avoid a console window."""
        executable = Path(sys.executable)
        windowless_executable = executable.with_name("pythonw.exe")
        if windowless_executable.exists():
            executable = windowless_executable
        return cls(_to_code_page_path(executable), sys.prefix)

    @property
    def command(self) -> str:
        """The server's command line. The DLL replaces $(CLSID), and runs one server per command."""
        code = f"{SERVER_IMPORT_CODE}; server.serve('$(CLSID)')"
        return f'"{self.python_path}" {" ".join(INTERPRETER_FLAGS)} "{code}"'

    @property
    def dll_path(self) -> Path:
        """The path of the DLL for this process's architecture."""
        return Path(self.dll_directory, format_dll_name(8 * ctypes.sizeof(ctypes.c_void_p)))


def format_dll_name(bit_width: int) -> str:
    """Return the filename of the 32-bit or 64-bit DLL of the installed xlwings version."""
    return f"xlwings{bit_width}-{xlwings.__version__}.dll"


def is_in_code_page(path: str) -> bool:
    """Return whether `path` is valid in the system code page, in which the DLL takes commands."""
    return sys.platform != "win32" or path.encode("mbcs", "replace").decode("mbcs") == path


def _to_code_page_path(path: Path) -> str:
    """Return `path`, or its 8.3 short form if the system code page cannot encode it."""
    if sys.platform == "win32" and not is_in_code_page(str(path)):
        short_path = ctypes.create_unicode_buffer(_MAX_PATH_LENGTH)
        if ctypes.windll.kernel32.GetShortPathNameW(str(path), short_path, len(short_path)):
            return short_path.value
    return str(path)


class _Variant(ctypes.Structure):
    """The memory layout of a COM VARIANT that contains a pointer."""

    _fields_ = (
        ("type_tag", ctypes.c_int64),
        ("pointer", ctypes.c_void_p),
        ("padding", ctypes.c_int64),
    )


def connect_to_server(launch: LaunchSettings) -> Any:
    """Start the server as the add-in does, and return its COM object.

    The DLL terminates the server when this process exits.
    """
    if sys.platform != "win32":
        raise OSError(f"the add-in's server requires Windows; the platform is {sys.platform!r}.")
    import pythoncom
    from win32com.client.dynamic import DumbDispatch

    pythoncom.CoInitialize()
    dll = ctypes.WinDLL(str(launch.dll_path))
    command = launch.command.encode("mbcs", "replace")
    result = _Variant()  # The DLL stores the COM object here, or an error message.
    if dll.XLPyDLLActivateAuto(ctypes.byref(result), command, _START_IF_NOT_RUNNING) != 0:
        raise OSError(ctypes.wstring_at(result.pointer).partition("Command:")[0].strip())
    return DumbDispatch(pythoncom.ObjectFromAddress(result.pointer, pythoncom.IID_IDispatch))
