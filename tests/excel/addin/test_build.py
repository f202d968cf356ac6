"""The generated add-in file."""

import re

import pytest
from pyopenvba import ExcelFile

from pandas_capm.excel.addin.build import is_addin_current, write_addin
from pandas_capm.excel.addin.launch import LaunchSettings
from tests.support.addin import FakeDll, SimulatedExcel

NON_ASCII_LAUNCH = LaunchSettings(f"C:\\Zoë {'数' * 70}\\python.exe", "C:\\Zoë")
MAX_VBA_LINE_LENGTH = 1023
MAX_VBA_CONTINUATION_COUNT = 24


@pytest.fixture(scope="module")
def non_ascii_addin_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "test.xlam"
    write_addin(path, NON_ASCII_LAUNCH, force=False)
    return path


def test_non_ascii_path_reaches_the_dll_unchanged(non_ascii_addin_path):
    excel = SimulatedExcel(non_ascii_addin_path, FakeDll())
    excel.call_function("CAPM_RELEVER", 1.0, 0.5, 0.2)
    assert excel.dll.commands[0] == NON_ASCII_LAUNCH.command


def test_addin_is_current_only_for_its_launch_settings(non_ascii_addin_path):
    assert is_addin_current(non_ascii_addin_path, NON_ASCII_LAUNCH)
    assert not is_addin_current(non_ascii_addin_path, LaunchSettings.from_current_python())


def test_invalid_file_is_not_current(tmp_path):
    (tmp_path / "test.xlam").write_text("not a workbook")
    assert not is_addin_current(tmp_path / "test.xlam", NON_ASCII_LAUNCH)


def test_generated_code_is_within_vba_limits(non_ascii_addin_path):
    with ExcelFile(non_ascii_addin_path) as workbook:
        assert workbook.validate() == []
        source = "\n".join(workbook.vba_modules().values())
    assert max(map(len, source.splitlines())) <= MAX_VBA_LINE_LENGTH
    assert not re.search(rf"(?m)(^.* _\r\n){{{MAX_VBA_CONTINUATION_COUNT + 1}}}", source)
