"""Tests of the installed `capm` script and of what a new process imports."""

import subprocess
import sys
import zipfile

import pytest

import pandas_capm
from tests.support.programs import CAPM_SCRIPT, run_python

LAUNCHERS = [[CAPM_SCRIPT], [sys.executable, "-m", "pandas_capm"]]


def run_process(*arguments):
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=300)


@pytest.fixture(autouse=True)
def enter_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_launcher_prints_the_version(launcher):
    assert run_process(*launcher, "--version").stdout.strip() == pandas_capm.__version__


@pytest.mark.slow
@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_excel_no_python_writes_the_named_functions(launcher):
    process = run_process(*launcher, "excel", "--no-python")
    assert process.returncode == 0, process.stderr
    with zipfile.ZipFile("capm.xlsx") as workbook:
        assert b'name="CAPM_BETA"' in workbook.read("xl/workbook.xml")


@pytest.mark.slow
def test_excel_check_fails_without_a_traceback():
    process = run_process(CAPM_SCRIPT, "excel", "--check", "-o", "absent.xlam")
    assert process.returncode == 1
    assert "Traceback" not in process.stderr


def test_import_registers_the_accessor_in_a_script_named_capm():
    output = run_python("""
        import sys
        sys.argv = ["capm"]
        import pandas, pandas_capm
        print(hasattr(pandas.DataFrame, "capm"))
    """)
    assert output == "True"


def test_beta_table_imports_no_slow_library():
    output = run_python("""
        import sys
        sys.modules.update(dict.fromkeys(["scipy", "numba", "xlsxwriter", "chardet"]))
        from tests.support.programs import run_capm
        print(run_capm("beta", "--example").stdout)
    """)
    assert "forecast beta" in output
