"""Fixtures that load the add-in into a simulated Excel."""

import pytest

from pandas_capm.excel.addin.build import write_addin
from pandas_capm.excel.addin.launch import LaunchSettings
from tests.support.addin import SimulatedExcel, create_dll


@pytest.fixture(scope="module")
def addin_path(tmp_path_factory):
    """The path of an add-in that was generated for this Python."""
    path = tmp_path_factory.mktemp("addin") / "test.xlam"
    write_addin(path, LaunchSettings.from_current_python(), force=False)
    return path


@pytest.fixture
def excel(addin_path):
    """A simulated Excel with an empty workbook. On Windows it uses the real DLL and server."""
    return SimulatedExcel(addin_path, create_dll())
